//! The blocks of Anthropic's Messages API.

use super::{Call, Object, Reader, id, texts};

pub fn item<'a>(reader: &mut Reader<'a>, block: &Object<'a>, kind: &str) -> bool {
    let (call_id, content) = (|| id(block, &["tool_use_id", "id"]), block.get("content"));
    match kind {
        "tool_use" | "mcp_tool_use" => reader.call(call_id(), Call::read(block)),
        // The model has thought about this result as it is, and the thought is signed.
        "mcp_tool_result" if reader.precedes_thought => {
            reader.result(call_id(), block, Vec::new());
        }
        "tool_result" | "mcp_tool_result" => {
            reader.result(call_id(), block, texts(content)).anchor = block.get("tool_use_id");
            if content.is_array() && content.json.contains("\"cache_control\"") {
                reader.breakpoints(&content.objects());
            }
        }
        "thinking" | "redacted_thinking" => {
            let encrypted = block.first(&["signature", "data"]);
            reader.thought(block.get("thinking"), encrypted, Some(reader.place));
        }
        // OpenAI's has the same type, and no signature.
        "compaction" => {
            reader.is_compacted = true;
            reader.has_signed_summary |= block.get("signature").exists();
            reader.conversation.has_signed_compaction |= reader.has_signed_summary;
        }
        "tool_search_tool_result" => reader.conversation.has_searched_tools = true,
        // The server runs these, and they go back as they came.
        _ => return kind == "server_tool_use" || kind.ends_with("_tool_result"),
    }
    true
}
