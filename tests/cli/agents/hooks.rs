//! `headroom hook`, with requests in the shapes that the agents send.

use std::fs;

use serde_json::{Value, json};

use crate::inputs::request_log;
use crate::sandbox::{BIN, Sandbox, assert_shows, hashes};

/// The reply, or null for none.
fn ask(sandbox: &Sandbox, args: &[&str], request: &Value) -> Value {
    let reply = sandbox.text(&[&["hook"], args].concat(), request.to_string());
    if reply.is_empty() { Value::Null } else { serde_json::from_str(&reply).unwrap() }
}

fn before(command: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}})
}

fn after(command: &str, response: Value) -> Value {
    let mut request = before(command);
    (request["hook_event_name"], request["tool_response"]) = ("PostToolUse".into(), response);
    request
}

fn rewritten(args: &[&str], command: &str) -> Option<String> {
    let reply = ask(&Sandbox::new(), &[&["claude"], args].concat(), &before(command));
    let line = reply["hookSpecificOutput"]["updatedInput"]["command"].as_str()?;
    Some(line.replace(&*shlex::try_quote(BIN).unwrap(), "H").replace(" --fit claude", ""))
}

fn is_shortened(args: &[&str], command: &str) -> bool {
    let request = after(command, json!({"stdout": request_log(1, 200), "stderr": ""}));
    !ask(&Sandbox::new(), &[&["claude", "-b300"], args].concat(), &request).is_null()
}

#[test]
fn plain_commands_are_wrapped() {
    let lines =
        ["ls -l 'a b' \"$HOME\" *.rs", "cd src && CI=1 ./test || ls; ls # all", "env A=1 ls"];
    let wrapped = lines.map(|line| rewritten(&[], line).unwrap()).join("\n");
    insta::assert_snapshot!(wrapped, @r#"
    H run -- ls -l 'a b' "$HOME" *.rs
    cd src && CI=1 H run -- ./test || H run -- ls; H run -- ls # all
    H run -- env A=1 ls
    "#);
    assert_eq!(rewritten(&["-b900", "--lossless"], "ls").unwrap(), "H run -b900 --lossless -- ls");
    assert_eq!(rewritten(&[], "ls \\\n-l").unwrap(), "H run -- ls \\\n-l");
    assert_eq!(rewritten(&["--no-store"], "ls").unwrap(), "H run --no-store -- ls");
}

#[test]
fn nothing_that_feeds_a_program_or_needs_the_shell_is_rewritten() {
    let lines = [
        "ls | wc -l",
        "ls > out",
        "ls 2>&1",
        "sort < in",
        "ls $(ls)",
        "ls \"`ls`\"",
        "X=$(ls) ls",
        "ls ${X:-$(ls)}",
        "sort <(ls)",
        "sort <<EOF\na\nEOF",
        "sort <<< a",
        "ls &",
        "ls & ls",
        "(ls)",
        "! ls",
        "if ls; then ls; fi",
        "f() { ls; }; f",
        "export A=1; ls",
        ". ./env && ls",
        "cd src",
        "time ls",
        "echo hi",
        "$TOOL x",
        "ls 'open",
        "an-alias-or-function",
        "",
        "cat a.json",
        "grep -r x .",
        "git diff",
        "rm -r build",
        "timeout 5 rm x",
        "ls && git push --force",
        "git -C . push",
        "git -c a=b --no-pager reset --hard",
        "git --no-pager diff --exit-code",
        "git $VERB",
        "env -C . git push",
        "env -S 'rm x'",
        "timeout -s KILL 5 rm x",
        "sh -c 'ls; git -C . push'",
        "bash -c -o pipefail 'rm x'",
        "bash -ceo pipefail 'rm x'",
        "git pu\\\nsh",
        "A=a\\\nls ls",
        "HEADROOM_DISABLE=1 ls",
        "/bin/headroom run -- ls",
        "ls && headroom retrieve 0123",
    ];
    for line in lines {
        assert_eq!(rewritten(&[], line), None, "{line}");
    }
}

#[test]
fn a_rewrite_keeps_other_arguments_and_approves_nothing() {
    let sandbox = Sandbox::new();
    let input = json!({"command": "ls", "timeout": 9});
    let named =
        |event, tool| json!({"hook_event_name": event, "tool_name": tool, "tool_input": input});
    let requests = [
        ("claude", named("PreToolUse", "Bash")),
        ("codex", named("PreToolUse", "Bash")),
        ("gemini", named("BeforeTool", "run_shell_command")),
        ("copilot", json!({"toolName": "bash", "toolArgs": input.to_string()})),
        ("cursor", named("preToolUse", "Shell")),
    ];
    let replies = requests.map(|(agent, request)| ask(&sandbox, &[agent], &request).to_string());
    insta::assert_snapshot!(replies.join("\n").replace(&*shlex::try_quote(BIN).unwrap(), "H"), @r#"
    {"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"command":"H run --fit claude -- ls","timeout":9}}}
    {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","updatedInput":{"command":"H run --fit codex -- ls","timeout":9}}}
    {"hookSpecificOutput":{"hookEventName":"BeforeTool","tool_input":{"command":"H run --fit gemini -- ls","timeout":9}}}
    {"modifiedArgs":{"command":"H run --fit copilot -- ls","timeout":9}}
    null
    "#);
}

#[test]
fn background_calls_and_cursors_use_of_claudes_settings_are_left_alone() {
    let (mut background, mut foreign) = (before("ls"), before("ls"));
    background["tool_input"]["run_in_background"] = true.into();
    foreign["cursor_version"] = "3.0".into();
    for request in [background, foreign] {
        assert_eq!(ask(&Sandbox::new(), &["claude"], &request), Value::Null);
    }
}

#[test]
fn file_reads_and_retrievals_stay_whole() {
    for line in [
        "cat orders.jsonl",
        "cd src && sed -n 1,900p a.json",
        "nl -ba a | sed -n 1,90p",
        "sudo tail a",
        "git show HEAD~1:package.json",
        "git -C ../lib --no-pager show HEAD:package.json",
        "bash -lc 'cd src && cat a.json'",
        "sudo -u bob timeout -s KILL 5 cat a",
        "cd src && cat a 2>/dev/null | head -n 900",
        "find . -name '*.json' | xargs cat",
        "cat <<EOF > a\nx\nEOF\nmake && cat b",
        "headroom retrieve 0123 | sort",
        "sh -c 'headroom retrieve 0123'",
        "HEADROOM_DISABLE=1 make",
    ] {
        assert!(!is_shortened(&[], line), "{line}");
    }
    for line in [
        "make 2>&1 | tail -n 900",
        "sed -i s/a/b/ f && make",
        "cat a > b; make $(cat c)",
        "git show --format=%h:%s",
        "git log show a:b",
        "cat <<'EOF' > x.py\nprint(1)\nEOF\npython x.py",
        "cat > x.py <<EOF && python x.py\nprint(1)\nEOF",
        "cd src && cat a >> b\nmake",
        "sed -Ei s/a/b/ f; make",
        "bash -c 'make | tail -n 900'",
        "bash -c 'cat a' | sort",
    ] {
        assert!(is_shortened(&[], line), "{line}");
    }
}

#[test]
fn users_include_and_exclude_commands() {
    assert!(!is_shortened(&["--exclude", "make,git show"], "cd x && /usr/bin/git show HEAD"));
    assert!(is_shortened(&["--exclude", "make,git show"], "git log"));
    assert!(is_shortened(&["--include", "cat"], "cat orders.jsonl"));
    assert!(!is_shortened(&["--include", "cat"], "make"));
    assert_eq!(rewritten(&["--include", "ls"], "date && ls").unwrap(), "date && H run -- ls");
}

#[test]
fn claudes_saved_output_is_read_whole_and_fits_its_cut() {
    let (sandbox, log) = (Sandbox::new(), request_log(2, 3000) + "FATAL at the end\n");
    fs::write(sandbox.path("saved"), &log).unwrap();
    let response = json!({
        "stdout": log[..30_000], "stderr": "note", "interrupted": false,
        "persistedOutputPath": sandbox.path("saved"), "persistedOutputSize": log.len(),
    });
    let reply = ask(&sandbox, &["claude"], &after("make", response));
    let updated = &reply["hookSpecificOutput"]["updatedToolOutput"];
    let stdout = updated["stdout"].as_str().unwrap();
    assert_eq!(*updated, json!({"stdout": stdout, "stderr": "note", "interrupted": false}));
    assert!(stdout.len() < 30_000 && stdout.contains("FATAL at the end"));
    assert_eq!(sandbox.text(&["retrieve", hashes(stdout)[0]], ""), log);
}

#[test]
fn codex_never_loses_the_exit_code() {
    let sandbox = Sandbox::new();
    let mut request = after("make", request_log(3, 300).into());
    request["tool_use_id"] = "call_1".into();
    assert_eq!(ask(&sandbox, &["codex", "-b300"], &request), Value::Null);

    let ended = |id, code| json!({"payload": {"item": {"id": id, "exit_code": code}}});
    let transcript = format!("{}\n{}\n", ended("call_1", 3), ended("call_10", 0));
    fs::write(sandbox.path("transcript"), transcript).unwrap();
    request["transcript_path"] = json!(sandbox.path("transcript"));
    let reply = ask(&sandbox, &["codex", "-b300"], &request);
    assert!(reply["reason"].as_str().unwrap().starts_with("Process exited with code 3\n[headroom"));
}

#[test]
fn a_call_from_a_codex_script_is_not_booked_and_is_rewritten_only_if_the_script_just_prints() {
    let (sandbox, call) = (Sandbox::new(), "const r = await tools.exec_command({cmd: 'ls'});");
    let mut request = after("ls", request_log(3, 300).into());
    request["tool_use_id"] = "exec-1".into();
    request["transcript_path"] = json!(sandbox.path("transcript"));
    let mut ask_in = |event: &str, rest: &str| {
        let script = json!({"type": "custom_tool_call", "input": format!("{call} {rest}")});
        let ended = json!({"item": {"id": "exec-1", "exit_code": 0}});
        let lines = [script, ended].map(|payload| format!("{}\n", json!({"payload": payload})));
        fs::write(sandbox.path("transcript"), lines.concat()).unwrap();
        request["hook_event_name"] = event.into();
        ask(&sandbox, &["codex"], &request)
    };
    assert_eq!(ask_in("PostToolUse", "text(r.output)"), Value::Null);
    assert!(!sandbox.store().exists());
    assert!(ask_in("PreToolUse", "text(r.output)").to_string().contains("run --fit codex"));
    assert_eq!(ask_in("PreToolUse", "text(r.output.length)"), Value::Null);
}

#[test]
fn what_the_agent_wrote_around_the_output_survives() {
    let (sandbox, log) = (Sandbox::new(), request_log(4, 300));
    let tail = "Exit Code: 3\nProcess Group PGID: 7\n</untrusted_context>";
    let content = json!({"llmContent": format!("<untrusted_context>\nOutput: {log}{tail}")});
    let reply = ask(&sandbox, &["gemini", "-b60"], &after("make", content));
    let reason = reply["reason"].as_str().unwrap();
    assert_shows(reason, ["the command ran", "<untrusted_context>\nOutput:\n[headroom", tail]);
    assert_eq!(sandbox.text(&["retrieve", hashes(reason)[0]], ""), log);

    let tail = "<shellId: 0 completed with exit code 3>";
    let result = json!({"resultType": "success", "textResultForLlm": format!("{log}{tail}")});
    let request =
        json!({"toolName": "bash", "toolArgs": {"command": "make"}, "toolResult": result});
    let reply = ask(&sandbox, &["copilot", "-b60"], &request);
    assert_shows(
        reply["modifiedResult"]["textResultForLlm"].as_str().unwrap(),
        ["[headroom", tail],
    );

    let tail = "<shell_metadata>\ntimed out\n</shell_metadata>";
    let reply = ask(&sandbox, &["opencode", "-b60"], &after("make", json!({"output": log + tail})));
    assert_shows(reply["output"].as_str().unwrap(), ["[headroom", tail]);
}

#[test]
fn output_cannot_name_a_file_for_the_hook_to_read() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("private"), "private").unwrap();
    let path = sandbox.path("private").display().to_string();
    let text = format!("Output too large to read at once (1 KB). Saved to: {path}\n");
    let result = json!({"resultType": "success", "textResultForLlm": text});
    let request =
        json!({"toolName": "bash", "toolArgs": {"command": "make"}, "toolResult": result});
    assert_eq!(ask(&sandbox, &["copilot"], &request), Value::Null);
}

#[test]
fn cursor_has_its_mcp_results_shortened() {
    let output = json!({"content": [{"type": "text", "text": request_log(5, 300)}]}).to_string();
    let reply = |tool| {
        let request = json!({"tool_name": tool, "tool_output": output, "cursor_version": "3.0"});
        ask(&Sandbox::new(), &["cursor", "-b200"], &request)
    };
    let text = &reply("MCP:logs")["updated_mcp_tool_output"]["content"][0]["text"];
    assert_eq!(hashes(text.as_str().unwrap()).len(), 1);
    assert_eq!([reply("MCP:headroom_retrieve"), reply("Shell")], [Value::Null, Value::Null]);
}

#[test]
fn a_hook_with_nothing_to_say_is_silent_and_never_blocks() {
    let sandbox = Sandbox::new();
    let small = after("make", json!({"stdout": "ok\n"})).to_string();
    for request in ["", "not json", "[]", r#"{"tool_name":"Bash","tool_input":7}"#, &small] {
        for agent in ["claude", "codex", "gemini", "copilot", "cursor", "opencode", "unknown"] {
            assert_eq!(sandbox.text(&["hook", agent], request), "");
        }
    }
    let long = after("make", json!({"stdout": request_log(6, 3000)})).to_string();
    assert_eq!(
        sandbox.text(&["hook", "claude", "--no-store"], &long).matches("retrieve").count(),
        0
    );
    for request in [long, before("ls").to_string()] {
        let mut command = sandbox.command(&["hook", "claude"]);
        command.env("HEADROOM_DISABLE", "1").write_stdin(request).assert().success().stdout("");
    }
}

#[test]
fn options_before_a_subcommand_do_not_hide_it_from_the_users_lists() {
    assert!(!is_shortened(&["--exclude", "kubectl logs"], "kubectl -n prod logs api"));
    assert!(!is_shortened(&["--exclude", "make"], "sh -c 'make all'"));
    assert!(is_shortened(&["--exclude", "kubectl logs"], "kubectl get logs"));
    assert!(is_shortened(&["--include", "kubectl logs"], "kubectl --context=a logs api"));
    assert_eq!(rewritten(&["--include", "git log"], "git -C log push"), None);
    assert_eq!(rewritten(&[], "git -C . log").unwrap(), "H run -- git -C . log");
}

#[test]
fn tools_that_show_files_or_memories_are_told_by_their_names() {
    let is_shortened = |tool: &str| {
        let output = json!({"content": [{"type": "text", "text": request_log(1, 400)}]});
        let request =
            json!({"tool_name": format!("MCP:{tool}"), "tool_output": output.to_string()});
        !ask(&Sandbox::new(), &["cursor"], &request).is_null()
    };
    let reading =
        ["mcp__fs__read_text_file", "get_file_contents", "viewFile", "mcp__x__read", "memory"];
    assert_eq!(reading.map(is_shortened), [false; 5]);
    assert_eq!(["read_logs", "search_files", "mcp__k8s__get_profile"].map(is_shortened), [true; 3]);
}

#[test]
fn half_of_an_emoji_in_a_request_does_not_stop_the_hook() {
    let log = request_log(1, 400) + "FATAL cut HALF\n";
    let request = after("make", json!({"stdout": log, "stderr": ""})).to_string();
    let reply = Sandbox::new().text(&["hook", "claude"], request.replace("HALF", r"\ud83d"));
    assert_shows(&reply, ["headroom retrieve", "FATAL cut \u{fffd}"]);
}
