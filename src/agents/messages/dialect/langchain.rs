//! LangChain's messages, as `model_dump`, `messages_to_dict` and `dumpd` write them. Inside, they
//! are much like OpenAI's.

use super::Object;

const ROLES: [&str; 5] = ["system", "human", "ai", "tool", "function"];

/// Any message without the wrapping that LangChain may have given it, and its role.
pub fn message(turn: Object) -> (Object, String) {
    let (role, kind) = (turn.text("role"), turn.text("type"));
    if !role.is_empty() {
        return (turn, role);
    }
    let (class, inner) = match kind.as_str() {
        "constructor" => {
            let class = turn.get("id").items().pop().and_then(|name| name.string());
            (class.unwrap_or_default(), turn.get("kwargs"))
        }
        _ => (kind, turn.get("data")),
    };
    let name = class.trim_end_matches("Chunk").trim_end_matches("Message").to_lowercase();
    match (ROLES.contains(&name.as_str()), inner.is_object()) {
        (true, true) => (inner.object(), name),
        (true, false) => (turn, name),
        (false, _) => (turn, role),
    }
}
