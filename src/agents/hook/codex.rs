//! What a hook can learn from Codex's transcript, and what it may do for a call from a script.
//!
//! Most of Codex's models call tools from JavaScript. The script gets a command's real output
//! whatever a hook replies afterwards, so only a rewrite can shorten it. That is safe only if the
//! script hands the output to the model, and does not read it itself.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use regex::Regex;
use serde_json::Value;

/// How much of the end of a transcript is searched. A command takes up to 200 KB there.
const TRANSCRIPT_TAIL: u64 = 2_000_000;

pub fn is_from_script(request: &Value) -> bool {
    request["tool_use_id"].as_str().is_some_and(|id| id.starts_with("exec-"))
}

/// Whether the output of `line` reaches the model and no program.
pub fn goes_to_model(request: &Value, line: &str) -> bool {
    if !is_from_script(request) {
        return true;
    }
    let script = latest(request, "custom_tool_call", |payload| {
        (payload["type"] == "custom_tool_call")
            .then(|| payload["input"].as_str().map(str::to_owned))?
    });
    // An earlier script may still be running, and be the one that makes this call.
    let quoted = Value::from(line).to_string();
    let has_line = |script: &str| script.contains(line) || script.contains(&quoted);
    script.is_some_and(|script| has_line(&script) && only_relays(&script))
}

/// A replacement drops the heading that has the exit code, and only the transcript repeats it.
pub fn exit_code(request: &Value) -> Option<i64> {
    let id = request["tool_use_id"].as_str()?;
    latest(request, id, |payload| {
        (payload["item"]["id"] == id).then(|| payload["item"]["exit_code"].as_i64())?
    })
}

/// What `find` gives for the last event that it gives anything for, among those with this text.
fn latest<T>(request: &Value, text: &str, find: impl Fn(&Value) -> Option<T>) -> Option<T> {
    let mut file = File::open(request["transcript_path"].as_str()?).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(TRANSCRIPT_TAIL);
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(start)).and_then(|_| file.read_to_end(&mut tail)).ok()?;
    let tail = String::from_utf8_lossy(&tail);
    let mut events = tail.lines().rev().filter(|line| line.contains(text));
    events.find_map(|line| find(&serde_json::from_str::<Value>(line).ok()?["payload"]))
}

/// Whether the script only runs commands that it spells out, and prints their results.
fn only_relays(script: &str) -> bool {
    let string = r#"(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\$]|\\.|\$[^{`])*`)"#;
    let name = "[A-Za-z0-9_]+";
    let argument = format!("(?:{name}|{string}) *: *(?:{string}|[0-9]+|true|false)");
    let call = format!(r"await tools\.exec_command\( *\{{(?: *{argument} *,?)* *\}} *\)");
    let result = format!(r"(?:{name}|{call}|\({call}\))(?:\.output|\.exit_code)?");
    let template = format!(r"`(?:[^`\\$]|\\.|\$\{{{result}\}})*`");
    let shown = format!(r"(?:{result}|JSON\.stringify\({result}\)|{string}|{template})");
    let statement =
        format!(r"(?:const|let) {name} *= *{call}|text\( *{shown}(?: *\+ *{shown})* *\)");
    let whole = format!(r"^(?: |;|//[^\n]*\n|{statement})*$").replace(' ', "[[:space:]]");
    Regex::new(&whole).is_ok_and(|whole| whole.is_match(script))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_that_reads_its_output_is_told_from_one_that_prints_it() {
        for (script, relays) in [
            ("const r = await tools.exec_command({cmd: 'make'}); text(r.output);", true),
            ("text(await tools.exec_command({\"cmd\": \"a \\\"b\\\"\", yield_time_ms: 9}))", true),
            (
                "// @exec: {}\nlet r = await tools.exec_command({\n cmd: `ls`,\n})\ntext(`${r.exit_code}: ` + r.output)",
                true,
            ),
            (
                "const r = await tools.exec_command({cmd: 'ls'}); text(JSON.parse(r.output).id);",
                false,
            ),
            ("const r = await tools.exec_command({cmd: 'ls'}); text(r.output.slice(-900));", false),
            ("const r = await tools.exec_command({cmd: 'ls'}); if (r.output) text('yes');", false),
            ("const r = await tools.exec_command({cmd: 'ls'}); store('files', r.output);", false),
            (
                "let r = await tools.exec_command({cmd: 'ls'}); text(await tools.exec_command({cmd: `wc ${r.output}`}))",
                false,
            ),
        ] {
            assert_eq!(only_relays(script), relays, "{script}");
        }
    }
}
