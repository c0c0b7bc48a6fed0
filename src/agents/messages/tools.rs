//! Whether a client's tools let the model redeem a marker.

use crate::agents::reading::spaced;
use crate::agents::shell::lists;
use crate::agents::splice::{Node, Object};

/// A shell's name has one of these words...
const SHELL_WORDS: &str = "bash cmd command commands exec powershell pwsh sh shell terminal zsh";
/// ...and no others but these. Any other, as in `send_device_command` or `mcp__ssh__exec`, may
/// mean that it runs where our store is not.
const NEUTRAL_WORDS: &str = "a call developer execute in launch local mcp run tool tools";

/// Whether a tool of this name is a shell, or one of ours.
pub fn can_retrieve(name: &str) -> bool {
    let spaced = spaced(name).replace("power shell", "powershell");
    let words = || spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    spaced.contains("headroom")
        || words().any(|word| lists(SHELL_WORDS, word))
            && words().all(|word| lists(SHELL_WORDS, word) || lists(NEUTRAL_WORDS, word))
}

/// Whether a request's list of tools has such a tool.
pub fn any_can_retrieve(tools: Node) -> bool {
    // A list may hold lists, one level down: Gemini's declarations, and OpenAI's namespaces.
    let inner = ["functionDeclarations", "function_declarations", "tools"];
    let is_or_holds_one = |tool: &Object| {
        can_retrieve(&name(tool))
            || tool.first(&inner).objects().iter().any(|tool| can_retrieve(&name(tool)))
    };
    tools.objects().iter().any(is_or_holds_one)
}

/// A tool's name, or the type of one that the provider defines.
pub fn name(tool: &Object) -> String {
    let declared = tool.first(&["function", "custom", "toolSpec"]).get("name");
    declared.string().or_else(|| tool.first(&["name", "type"]).string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_is_told_from_other_tools_that_take_commands() {
        let shells = "Bash PowerShell exec exec_command run_shell_command run_terminal_cmd \
            runInTerminal local_shell bash_20250124 developer__shell mcp__h__headroom_retrieve";
        let others =
            "send_device_command run_sql_command mcp__ssh__exec KillShell SlashCommand run";
        assert_eq!(shells.split(' ').find(|name| !can_retrieve(name)), None);
        assert_eq!(others.split(' ').find(|name| can_retrieve(name)), None);
    }
}
