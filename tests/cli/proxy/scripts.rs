//! Codex: commands that it runs from JavaScript, and the heading that it puts above their output.

use serde_json::json;

use super::talk::sent;
use crate::inputs::request_log;
use crate::sandbox::Sandbox;

/// Whether what the script printed is changed.
fn changes(flags: &[&str], script: &str, printed: &str) -> bool {
    let parts = ["Script completed\nWall time 0.1 seconds\nOutput:\n", printed];
    let items = [
        json!({"type": "additional_tools", "tools": [{"type": "custom", "name": "exec"}]}),
        json!({"type": "custom_tool_call", "name": "exec", "call_id": "a", "input": script}),
        json!({"type": "custom_tool_call_output", "call_id": "a",
            "output": parts.map(|text| json!({"type": "input_text", "text": text}))}),
    ];
    let sent = sent(&Sandbox::new(), flags, &json!({"input": items}));
    assert_eq!(sent["input"][2]["output"][0]["text"], "Script completed\nOutput:\n");
    sent["input"][2]["output"][1]["text"] != printed
}

fn running(commands: &[&str]) -> String {
    let run = |command| format!("text((await tools.exec_command({{cmd: {command:?}}})).output);\n");
    commands.iter().map(run).collect()
}

#[test]
fn a_command_in_a_script_is_judged_as_any_other() {
    let (log, data) = (request_log(1, 300), serde_json::to_string_pretty(&[[1; 20]; 20]).unwrap());
    assert!(changes(&[], &running(&["curl api"]), &data));
    assert!(!changes(&[], &running(&["cat package.json"]), &data));
    assert!(!changes(&[], &running(&["curl api", "cat package.json"]), &data));
    assert!(changes(&[], &running(&["tail app.log"]), &log));
    assert!(changes(&["--include", "kubectl"], &running(&["kubectl logs api"]), &log));
    assert!(changes(&["--exclude", "make"], &running(&["kubectl logs api"]), &log));
    for flags in [["--exclude", "kubectl logs"], ["--include", "make"]] {
        let items = json!([
            {"type": "custom_tool_call", "name": "exec", "call_id": "a", "input": running(&["kubectl logs api"])},
            {"type": "custom_tool_call_output", "call_id": "a", "output": log},
        ]);
        assert_eq!(sent(&Sandbox::new(), &flags, &items), items);
    }
}

#[test]
fn the_output_of_a_script_that_cannot_be_read_may_be_a_file() {
    let script = "for (const cmd of commands) text((await tools.exec_command({cmd})).output)";
    for printed in [request_log(1, 300), serde_json::to_string_pretty(&[[1; 20]; 20]).unwrap()] {
        assert!(!changes(&[], script, &printed));
    }
}

#[test]
fn a_heading_keeps_only_the_lines_that_say_something() {
    let shown = |arguments: &str, output: &str| {
        let items = json!([
            {"type": "function_call", "name": "exec_command", "call_id": "a", "arguments": arguments},
            {"type": "function_call_output", "call_id": "a", "output": output},
        ]);
        sent(&Sandbox::new(), &[], &items)[1]["output"].take()
    };
    let command = "Command: zsh -lc 'make\nls'\n";
    let heading = |seconds, status| {
        format!(
            "{command}Chunk ID: 4f\nWall time: {seconds} seconds\n{status}\nOriginal token count: 3\nOutput:\nChunk ID: 7\n"
        )
    };
    assert_eq!(
        shown(r#"{"cmd": "make\nls"}"#, &heading("0.0500", "Process exited with code 3")),
        "Process exited with code 3\nOutput:\nChunk ID: 7\n"
    );
    assert_eq!(
        shown(r#"{"session_id": 9}"#, &heading("10.5", "Process running with session ID 9")),
        format!(
            "{command}Wall time: 10.5 seconds\nProcess running with session ID 9\nOutput:\nChunk ID: 7\n"
        )
    );
    assert_eq!(shown(r#"{"cmd": "cat a"}"#, "Chunk ID: 7\nmore\n"), "Chunk ID: 7\nmore\n");
}
