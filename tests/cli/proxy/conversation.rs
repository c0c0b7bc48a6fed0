//! A conversation's results through `headroom messages`: each against those before it.

use rusqlite::Connection;
use serde_json::{Value, json};

use super::http::{Proxy, post};
use crate::inputs::request_log;
use crate::sandbox::{BIN, Sandbox, assert_shows, hashes};

/// A call of the shell, and what it printed.
#[derive(Clone, Copy)]
struct Step<'a> {
    id: &'a str,
    command: &'a str,
    output: &'a str,
}

fn step<'a>(id: &'a str, command: &'a str, output: &'a str) -> Step<'a> {
    Step { id, command, output }
}

impl Step<'_> {
    fn call(self) -> Value {
        let arguments = json!({"cmd": self.command}).to_string();
        json!({"type": "function_call", "call_id": self.id, "name": "shell", "arguments": arguments})
    }

    fn result(self) -> Value {
        json!({"type": "function_call_output", "call_id": self.id, "output": self.output})
    }
}

fn request(steps: &[Step]) -> Value {
    json!({"input": steps.iter().flat_map(|step| [step.call(), step.result()]).collect::<Vec<_>>()})
}

/// The results that the model gets.
fn sent(sandbox: &Sandbox, flags: &[&str], request: &Value) -> Vec<String> {
    let body = sandbox.text(&[&["messages"], flags].concat(), request.to_string());
    let body: Value = serde_json::from_str(&body).unwrap();
    let outputs =
        body["input"].as_array().unwrap().iter().filter_map(|item| item["output"].as_str());
    outputs.map(str::to_owned).collect()
}

/// Output in which no line is noise, or like another.
fn findings(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut word = || (0..random.usize(3..9)).map(|_| random.lowercase()).collect::<String>();
    (0..40).map(|n| (0..4 + n % 5).map(|_| word()).collect::<Vec<_>>().join(" ") + "\n").collect()
}

fn source() -> String {
    (0..60).map(|n| format!("def f{n}(x):\n    return x + {n}\n\n")).collect()
}

#[test]
fn a_file_among_a_runs_output_stays_while_the_run_folds() {
    let file = "check:  \n\tlint src \n\tpass\n".to_owned()
        + &"\tprintf 'the same line again'\n".repeat(30);
    let errors: String = (1..60)
        .map(|at| {
            format!("src/a.c:{at}:5: error: 'depth' undeclared\n  {at:3} |     depth += {at};\n")
        })
        .collect();
    let output = format!("{file}{errors}");
    let results = sent(&Sandbox::new(), &[], &request(&[step("a", "cat Makefile; make", &output)]));
    assert_shows(&results[0], [&file, "[same 58 more times, at src/a.c:2:5 :3:5"]);
    let results =
        sent(&Sandbox::new(), &[], &request(&[step("a", "cat Makefile errors.txt", &output)]));
    assert_eq!(results[0], output);
}

#[test]
fn what_an_earlier_call_printed_is_not_said_again() {
    let (sandbox, old) = (Sandbox::new(), findings(1));
    let new = format!("{old}error: the gasket is missing\n");
    let steps = [step("a", "cd /work && ./inspect --all", &old), step("b", "./inspect", &new)];
    let results = sent(&sandbox, &[], &request(&steps));
    assert_eq!(results[0], old);
    assert_shows(&results[1], ["call 1 `./inspect --all`", "error: the gasket is missing"]);
    assert!(results[1].len() < new.len() / 3, "{}", results[1]);
    assert_eq!(sandbox.text(&["retrieve", hashes(&results[1])[0]], ""), new);
}

#[test]
fn the_lines_come_back_when_the_earlier_result_has_gone() {
    let (sandbox, text) = (Sandbox::new(), findings(2));
    let [first, second] = [step("a", "./one", &text), step("b", "./two", &text)];
    let folded = sent(&sandbox, &[], &request(&[first, second]));
    assert_ne!(folded[1], text);

    let cleared = request(&[Step { output: "[cleared]", ..first }, second]);
    let summary = json!({"type": "compaction", "encrypted_content": "x"});
    let compacted =
        json!({"input": [first.call(), first.result(), summary, second.call(), second.result()]});
    for request in [request(&[second]), cleared, compacted] {
        assert_eq!(sent(&sandbox, &[], &request).pop().unwrap(), text);
    }
    assert_eq!(sent(&sandbox, &[], &request(&[first, second])), folded);
}

#[test]
fn nothing_refers_to_results_that_the_model_may_not_see() {
    let text = findings(3);
    let whole = request(&[step("a", "./one", &text), step("b", "./two", &text)]);
    let mut requests = [whole.clone(), whole.clone(), whole];
    requests[0]["truncation"] = json!("auto");
    requests[1]["context_management"] = json!({"edits": [{"type": "clear_tool_uses_20250919"}]});
    requests[2]["input"][0]["caller"] = json!({"type": "program"});
    for request in requests {
        assert_eq!(sent(&Sandbox::new(), &[], &request), [text.as_str(); 2]);
    }
}

#[test]
fn a_call_repeated_straight_after_references_gets_the_text() {
    let text = findings(4);
    let steps = ["a", "b", "c", "d"].map(|id| step(id, "./inspect", &text));
    let results = sent(&Sandbox::new(), &[], &request(&steps));
    assert_eq!(
        Vec::from_iter(results.iter().map(|result| *result == text)),
        [true, false, true, false]
    );
}

#[test]
fn a_model_that_cannot_retrieve_loses_no_content() {
    let (sandbox, log) = (Sandbox::new(), request_log(5, 900));
    let with_tool = |name: &str| {
        let call =
            json!({"type": "function_call", "call_id": name, "name": "logs", "arguments": "{}"});
        json!({"tools": [{"type": "function", "name": name}], "input": [call, step(name, "", &log).result()]})
    };
    let whole = sent(&sandbox, &[], &with_tool("logs")).remove(0);
    assert_eq!(sandbox.text(&["expand"], whole), log);
    for (flags, tool) in [
        (&["--can-retrieve"][..], "logs"),
        (&[], "run_shell_command"),
        (&[], "mcp__h__headroom_retrieve"),
    ] {
        assert_eq!(hashes(&sent(&sandbox, flags, &with_tool(tool))[0]).len(), 1, "{tool}");
    }
}

#[test]
fn a_whole_request_that_lists_no_tools_loses_no_content() {
    let (sandbox, log) = (Sandbox::new(), request_log(5, 900));
    let bare = json!({"input": [step("a", "", &log).result()]});
    assert_eq!(hashes(&sent(&sandbox, &[], &bare)[0]).len(), 1);
    assert_eq!(sandbox.text(&["expand"], sent(&sandbox, &["--as-proxy"], &bare).remove(0)), log);
}

#[test]
fn a_result_keeps_its_bytes_with_or_without_its_call() {
    let (log, data) = (request_log(6, 900), serde_json::to_string_pretty(&[[1; 20]; 20]).unwrap());
    for last in [step("b", "./serve", &log), step("b", "cat data.json", &data)] {
        let whole = request(&[step("a", "pwd", "/srv\n"), last]);
        let continued = json!({"previous_response_id": "r", "input": [last.result()]});
        for [first, second] in [[&whole, &continued], [&continued, &whole]] {
            let sandbox = Sandbox::new();
            let bytes = sent(&sandbox, &[], first).pop();
            assert_eq!(sent(&sandbox, &[], second).pop(), bytes);
            assert_eq!(bytes == Some(data.clone()), last.output == data);
        }
    }
}

#[test]
fn a_result_that_had_references_is_shortened_without_them_where_the_server_has_the_rest() {
    let (sandbox, log) = (Sandbox::new(), request_log(6, 900));
    let last = step("b", "./serve", &log);
    let whole = request(&[step("a", "./serve --once", &request_log(6, 30)), last]);
    assert_shows(&sent(&sandbox, &[], &whole)[1], ["call 1"]);
    let continued = json!({"previous_response_id": "r", "input": [last.result()]});
    let alone = sent(&sandbox, &[], &continued).remove(0);
    assert!(hashes(&alone).len() == 1 && !alone.contains("call 1"), "{alone}");
}

#[test]
fn a_locked_store_changes_nothing_that_was_sent() {
    let (sandbox, logs) = (Sandbox::new(), [request_log(8, 900), request_log(9, 900)]);
    let steps = [step("a", "./one", &logs[0]), step("b", "./two", &logs[1])];
    let before = sent(&sandbox, &[], &request(&steps[..1]));
    let lock = Connection::open(sandbox.store()).unwrap();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    let during = sent(&sandbox, &[], &request(&steps));
    drop(lock);
    assert_eq!(during[0], before[0]);
    assert_eq!([hashes(&during[0]).len(), hashes(&during[1]).len()], [1, 0]);
    assert_eq!(sent(&sandbox, &[], &request(&steps)), during);
}

#[test]
fn a_result_is_booked_once_wherever_it_is_sent() {
    let (sandbox, logs) = (Sandbox::new(), [request_log(10, 900), request_log(11, 900)]);
    let steps = [step("a", "./one", &logs[0]), step("b", "./two", &logs[1])];
    for steps in [&steps[..1], &steps, &steps, &steps[1..]] {
        sent(&sandbox, &[], &request(steps));
    }
    assert_eq!(sandbox.report(&["savings"], "")["calls"], 2);
}

#[test]
fn the_bytes_depend_on_the_earlier_turns_and_not_on_the_store() {
    let texts =
        [findings(12), findings(13), findings(12) + &findings(14), source(), request_log(15, 120)];
    let (used, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    for _ in 0..6 {
        let steps = ["a", "b", "c", "d", "e"].map(|id| {
            step(
                id,
                random.choice(["./one", "./two", "cat f.py"]).unwrap(),
                random.choice(&texts).unwrap(),
            )
        });
        let whole = sent(&Sandbox::new(), &[], &request(&steps));
        for turns in [random.usize(1..5), 5] {
            assert_eq!(sent(&used, &[], &request(&steps[..turns])), whole[..turns]);
        }
    }
}

#[test]
fn a_proxy_that_sees_every_turn_of_two_conversations_sends_what_messages_prints() {
    let (sandbox, (url, requests)) = (Sandbox::new(), super::recorder());
    let (proxy, texts) = (Proxy::start(sandbox.program(BIN), &url), [20, 21, 22].map(findings));
    let conversations = [[0, 1, 0, 2, 1], [0, 2, 1, 2, 0]].map(|order| {
        Vec::from_iter(
            ["a", "b", "c", "d", "e"]
                .into_iter()
                .zip(order)
                .map(|(id, at)| step(id, id, &texts[at])),
        )
    });
    for turns in 1..=5 {
        for body in conversations.iter().map(|steps| request(&steps[..turns]).to_string()) {
            let mut wire = proxy.connect();
            wire.send(&post("/v1/responses", ""), &body);
            assert_eq!(
                String::from_utf8(requests.recv().unwrap().body).unwrap(),
                Sandbox::new().text(&["messages"], body)
            );
        }
    }
}
