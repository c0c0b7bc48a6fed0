//! Whether a client's tools let the model redeem a marker.

use crate::agents::splice::Node;

/// How the names of shell tools end, without punctuation: `Bash`, `run_shell_command`, `exec`.
const SHELL_ENDINGS: [&str; 8] =
    ["bash", "shell", "terminal", "command", "commands", "cmd", "exec", "shellcall"];

/// Whether a tool of this name is a shell, or one of ours.
pub fn can_retrieve(name: &str) -> bool {
    let letters = name.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    letters == "sh"
        || letters.contains("headroom")
        || SHELL_ENDINGS.iter().any(|ending| letters.ends_with(ending))
}

/// Whether a request's list of tools has such a tool.
pub fn any_can_retrieve(tools: Node) -> bool {
    let mut lists = vec![tools];
    // A list may hold lists, one level down: Gemini's declarations, and OpenAI's namespaces.
    let inner = ["functionDeclarations", "function_declarations", "tools"];
    lists.extend(tools.items().into_iter().map(|tool| tool.object().first(&inner)));
    lists.into_iter().flat_map(Node::items).any(|tool| {
        let tool = tool.object();
        let declared = tool.first(&["function", "custom", "toolSpec"]).get("name");
        let name = declared.string().or_else(|| tool.first(&["name", "type"]).string());
        name.is_some_and(|name| can_retrieve(&name))
    })
}
