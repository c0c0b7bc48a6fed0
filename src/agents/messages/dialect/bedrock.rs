//! The blocks of Amazon Bedrock's Converse API, each of which has one member that is named for it.

use super::{Call, Field, Node, Object, Reader};

pub fn item<'a>(reader: &mut Reader<'a>, block: &Object<'a>, _: &str) -> bool {
    let [call, result, thought] =
        ["toolUse", "toolResult", "reasoningContent"].map(|name| block.get(name));
    if call.exists() {
        let call = call.object();
        reader.call(call.text("toolUseId"), Call::read(&call));
    } else if result.exists() {
        let result = result.object();
        let fields = result.get("content").items().into_iter().map(field).collect();
        reader.result(result.text("toolUseId"), &result, fields);
    } else if thought.exists() {
        reader.thought(Node::default(), thought, Some(reader.place));
    } else {
        return false;
    }
    true
}

fn field(block: Node) -> Field {
    match block.get("json") {
        data if data.exists() => Field::Object { object: block, data, opening: r#"{"text":"# },
        _ => Field::Value(block.get("text")),
    }
}
