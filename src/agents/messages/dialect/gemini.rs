//! The parts of Google's `generateContent`, which have no type but one member that is named for
//! it, and the results of its Interactions API.

use super::{Call, Field, Node, Object, Reader, id, texts};

/// Ids are optional, and then a response goes by its function's name.
const IDS: [&str; 2] = ["id", "name"];

pub fn item<'a>(reader: &mut Reader<'a>, part: &Object<'a>, kind: &str) -> bool {
    let call = part.first(&["functionCall", "function_call"]);
    let response = part.first(&["functionResponse", "function_response"]);
    match kind {
        "function_result" => {
            reader.result(id(part, &["call_id", "id"]), part, texts(part.get("result")));
        }
        "thought" => reader.thought(part.get("summary"), part.get("signature"), None),
        // In a message, `function_call` is OpenAI's older form of a call.
        "" if call.exists() && !part.get("role").exists() => {
            let call = call.object();
            reader.call(id(&call, &IDS), Call::read(&call));
        }
        "" if response.exists() => {
            let result = response.object();
            reader.result(id(&result, &IDS), &result, fields(result.get("response")));
        }
        _ => return false,
    }
    true
}

fn fields(response: Node) -> Vec<Field> {
    // The API puts a media part in place of each `$ref`, so the object has to stay one.
    if response.json.contains("\"$ref\"") {
        return Vec::new();
    }
    let object = response.object();
    let named = ["output", "error"].map(|key| object.get(key));
    if named.iter().any(|value| value.exists()) {
        return named.map(Field::Value).to_vec();
    }
    // The whole object is the result. It is either a text under some other key, or data.
    let is_the_text =
        |value: &Node| value.is_string() && value.json.len() * 2 > response.json.len();
    let whole = Field::Object { object: response, data: response, opening: r#"{"output":"# };
    vec![response.children().into_iter().find(is_the_text).map_or(whole, Field::Value)]
}
