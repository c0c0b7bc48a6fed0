//! The parts of the AI SDK's messages: those for a model, and those for a user interface.

use super::{Call, Field, Node, Object, Reader, texts};

/// Whether a tool's message holds results, and is not itself one.
pub fn has_results(parts: &[Object]) -> bool {
    parts.iter().any(|part| part.text("type").starts_with("tool-"))
}

pub fn item<'a>(reader: &mut Reader<'a>, part: &Object<'a>, kind: &str) -> bool {
    let id = || part.text("toolCallId");
    match kind {
        "tool-call" => reader.call(id(), Call::read(part)),
        // A result in the model's own message is from a tool that the provider ran.
        "tool-result" if reader.role.is_some() => {}
        "tool-result" => {
            // Before version 5 the value stood by itself, as `result`.
            let output = part.get("output");
            let fields = if output.exists() {
                fields(output)
            } else {
                vec![Field::Value(part.get("result"))]
            };
            reader.result(id(), part, fields);
        }
        "reasoning" => {
            let anthropic = part.first(&["providerOptions", "providerMetadata"]).get("anthropic");
            let is_signed = anthropic.exists() || part.get("signature").exists();
            reader.thought(part.get("text"), anthropic, is_signed.then_some(reader.place));
        }
        "tool-approval-request" | "tool-approval-response" => {}
        // An interface has a call and its result in one part, whose type may name the tool.
        _ if part.get("toolCallId").exists() && part.get("state").exists() => {
            let call = Call::read(part);
            let tool = call.tool.trim_start_matches("tool-").to_owned();
            reader.call(id(), Call { tool, ..call });
            // A tool may expect its own shape of data back.
            reader.result(id(), part, texts(part.get("output")));
        }
        _ => return false,
    }
    true
}

fn fields(output: Node) -> Vec<Field> {
    let members = output.object();
    let value = members.get("value");
    let as_text = |opening| match output.children().len() {
        // Any other member, such as a provider's options, would be lost.
        2 => vec![Field::Object { object: output, data: value, opening }],
        _ => vec![Field::Value(value)],
    };
    match members.text("type").as_str() {
        "json" => as_text(r#"{"type":"text","value":"#),
        "error-json" => as_text(r#"{"type":"error-text","value":"#),
        _ => texts(value),
    }
}
