//! The messages of OpenAI's Chat Completions API, and the items of its Responses API.

use super::{Call, Field, Object, Place, Reader, id, texts};

/// Where gateways put Claude's signed thinking in a message: LiteLLM's name, and OpenRouter's.
const THOUGHT_LISTS: [&str; 2] = ["thinking_blocks", "reasoning_details"];

/// What a message has beside its content.
pub fn message<'a>(reader: &mut Reader<'a>, message: &Object<'a>) {
    let list = message.first(&THOUGHT_LISTS);
    for (index, thought) in list.objects().iter().enumerate() {
        let format = thought.text("format");
        let is_claudes = format.is_empty() || format.starts_with("anthropic");
        let (text, encrypted) = (["thinking", "text", "summary"], ["signature", "data"]);
        let (text, encrypted) = (thought.first(&text), thought.first(&encrypted));
        let place = Place { list, index, turn: None };
        reader.thought(text, encrypted, (is_claudes && encrypted.exists()).then_some(place));
    }
    for call in message.get("tool_calls").objects() {
        let inner = call.first(&["function", "custom"]);
        // LangChain has the name and the arguments in the call itself.
        let read = if inner.exists() { Call::read(&inner.object()) } else { Call::read(&call) };
        reader.call(call.text("id"), read);
    }
    if message.get("function_call").exists() {
        reader.call(String::new(), Call::read(&message.get("function_call").object()));
    }
}

pub fn item<'a>(reader: &mut Reader<'a>, item: &Object<'a>, kind: &str) -> bool {
    let (call_id, output) = (|| id(item, &["call_id", "id"]), item.get("output"));
    match kind {
        "function_call" | "custom_tool_call" | "shell_call" | "local_shell_call"
        | "apply_patch_call" => reader.call(call_id(), Call::read(item)),
        "function_call_output"
        | "custom_tool_call_output"
        | "local_shell_call_output"
        | "apply_patch_call_output" => {
            reader.result(call_id(), item, texts(output));
        }
        "shell_call_output" => {
            let entries = output.objects().into_iter();
            let streams = entries.flat_map(|entry| [entry.get("stdout"), entry.get("stderr")]);
            reader.result(call_id(), item, streams.map(Field::Value).collect());
        }
        // The AI SDK's part of this type has `text`.
        "reasoning" if !item.get("text").exists() => {
            reader.thought(item.get("summary"), item.get("encrypted_content"), None);
        }
        "additional_tools" => reader.conversation.tool_lists.push(item.get("tools")),
        "tool_search_call" | "tool_search_output" => reader.conversation.has_searched_tools = true,
        // The server runs the other calls, and a computer's output is a picture.
        _ => {
            return kind.ends_with("_call")
                || kind.starts_with("mcp_")
                || matches!(kind, "computer_call_output" | "item_reference");
        }
    }
    true
}
