//! `--retire`

use std::sync::mpsc::channel;

use serde_json::{Value, json};

use super::http::{Proxy, post, serve};
use super::talk::{Talk, blocks, code, results, sent};
use crate::sandbox::{BIN, Sandbox, assert_shows, hashes};

const FLAG: [&str; 1] = ["--retire"];

fn is_stub(result: &str) -> bool {
    result.contains("[headroom: old result")
}

fn stubs(body: &Value) -> usize {
    results(body).iter().filter(|result| is_stub(result)).count()
}

/// Reads a file of its own for each of these seeds.
fn work(talk: &mut Talk, seeds: std::ops::Range<usize>) -> &mut Talk {
    for seed in seeds {
        talk.run(&format!("cat {seed}.go"), &code(seed, 20));
    }
    talk
}

#[test]
fn a_stub_has_the_marker_and_the_names_and_recent_results_stay() {
    let (sandbox, mut talk) = (Sandbox::new(), Talk::new());
    let results = work(&mut talk, 0..60).results(&sandbox, &FLAG);
    insta::assert_snapshot!(results[0]);
    assert_eq!(sandbox.text(&["retrieve", hashes(&results[0])[0]], ""), code(0, 20));
    assert_eq!(results[56..], Vec::from_iter((56..60).map(|seed| code(seed, 20))));
    assert_eq!(talk.sent(&sandbox, &[]), talk.body);
}

#[test]
fn between_batches_every_byte_stays_from_one_process_to_the_next() {
    let (sandbox, mut talk) = (Sandbox::new(), Talk::new());
    let (mut before, mut batches) = (talk.body.clone(), 0);
    for seed in 0..70 {
        let now = work(&mut talk, seed..seed + 1).sent(&sandbox, &FLAG);
        let [old, new] = [&before, &now].map(|body| body["messages"].as_array().unwrap());
        assert_eq!(new.starts_with(old), stubs(&now) == stubs(&before), "at {seed}");
        batches += usize::from(stubs(&now) > stubs(&before));
        before = now;
    }
    assert!((2..10).contains(&batches), "{batches}");
}

#[test]
fn signed_thinking_goes_only_at_a_persons_turn_and_then_all_of_it() {
    let (sandbox, mut talk) = (Sandbox::new(), Talk::thinking());
    assert_eq!(work(&mut talk, 0..60).sent(&sandbox, &FLAG), talk.body);
    let thought = json!({"type": "redacted_thinking", "data": "x"});
    talk.messages().push(json!({"role": "assistant", "content": [thought]}));
    talk.messages().push(json!({"role": "user", "content": "Go on."}));
    let batch = talk.sent(&sandbox, &FLAG);
    assert!(stubs(&batch) > 40 && !batch.to_string().contains("thinking"), "{batch}");
    let messages = batch["messages"].as_array().unwrap();
    assert!(messages.iter().all(|message| message["content"] != json!([])));

    let later = work(&mut talk, 60..130).sent(&sandbox, &FLAG);
    assert!(later["messages"].as_array().unwrap().starts_with(messages));
    assert_eq!(blocks(&later, "thinking").len(), 70);
}

#[test]
fn what_the_model_still_works_by_is_never_retired() {
    let mut talk = Talk::new();
    for (seed, tool) in
        ["Skill", "ExitPlanMode", "TodoWrite", "AskUserQuestion", "Agent"].iter().enumerate()
    {
        talk.call(tool, json!({}), &code(100 + seed, 20));
    }
    talk.run("cat AGENTS.md", &code(110, 20)).read("/home/me/.claude/plans/a.md", &code(111, 20));
    talk.run("make", &format!("The user doesn't want to proceed. {}", "No. ".repeat(200)));
    talk.run("terraform plan", &"A line that the user excluded.\n".repeat(50));
    talk.read("/src/a.go", &code(112, 20)).call("Edit", json!({"file_path": "/src/a.go"}), "ok");
    talk.run("sed -n 1,99p b.go", &code(113, 20)).run("sed -n 1,99p b.go", &code(114, 20));
    talk.call("apply_patch", json!({"input": "*** Update File: /src/b.go\n@@\n"}), "ok");
    work(&mut talk, 0..90).call("Edit", json!({"file_path": "/src/a.go"}), "ok");
    talk.run("sed -i s/a/b/ b.go", "");
    let results =
        work(&mut talk, 90..95).results(&Sandbox::new(), &["--retire", "--exclude", "terraform"]);
    let retired: Vec<_> = (0..15).filter(|&nth| is_stub(&results[nth])).collect();
    assert_eq!(retired, [11, 14]);
}

#[test]
fn no_reference_points_into_a_stub() {
    let (sandbox, mut talk) = (Sandbox::new(), Talk::new());
    let results = work(&mut talk, 0..60).run("cat ./0.go", &code(0, 20)).results(&sandbox, &FLAG);
    assert_shows(&results[60], ["call 1 "]);
    assert!(!is_stub(&results[0]) && is_stub(&results[1]));
    let results = talk.run("cat ./1.go", &code(1, 20)).results(&sandbox, &FLAG);
    assert_eq!(results[61], code(1, 20));
}

#[test]
fn nothing_is_retired_that_could_not_be_fetched() {
    let mut talk = Talk::new();
    for seed in 0..60 {
        talk.read(&format!("{seed}.go"), &code(seed, 20));
    }
    let broken = Sandbox::new();
    std::fs::write(broken.path("state"), "").unwrap();
    assert_eq!(talk.sent(&broken, &FLAG), talk.body);
    for flag in ["--no-store", "--lossless"] {
        assert_eq!(talk.sent(&Sandbox::new(), &["--retire", flag]), talk.body);
    }
    talk.body["tools"] = json!([{"name": "Read"}]);
    assert_eq!(talk.sent(&Sandbox::new(), &FLAG), talk.body);
}

#[test]
fn openai_and_gemini_keep_their_reasoning_and_signatures() {
    let (mut chat, mut items, mut contents) = (Vec::new(), Vec::new(), Vec::new());
    for seed in 0..60 {
        let (id, output) = (format!("call_{seed}"), code(seed, 20));
        let args = json!({"command": format!("cat {seed}.go")});
        let function = json!({"name": "shell", "arguments": args.to_string()});
        chat.push(json!({"role": "assistant", "tool_calls": [{"id": id, "function": function}]}));
        chat.push(json!({"role": "tool", "tool_call_id": id, "content": output}));
        items.push(json!({"type": "reasoning", "encrypted_content": "x"}));
        items.push(json!({"type": "function_call", "call_id": id, "name": "shell", "arguments": args.to_string()}));
        items.push(json!({"type": "function_call_output", "call_id": id, "output": output}));
        let call =
            json!({"functionCall": {"name": "shell", "args": args}, "thoughtSignature": "x"});
        let response =
            json!({"functionResponse": {"name": "shell", "response": {"output": output}}});
        contents.push(json!({"role": "model", "parts": [call]}));
        contents.push(json!({"role": "user", "parts": [response]}));
    }
    for (name, turns, step) in
        [("messages", chat, 2), ("input", items, 3), ("contents", contents, 2)]
    {
        let sent = sent(&Sandbox::new(), &FLAG, &json!({name: turns}));
        for (nth, turn) in turns.iter().enumerate().take(40 * step) {
            let is_result = nth % step == step - 1;
            let sent = &sent[name][nth];
            assert!(if is_result { is_stub(&sent.to_string()) } else { sent == turn }, "{sent}");
        }
    }
}

#[test]
fn a_breakpoint_stands_where_the_next_batch_will_begin() {
    let control = json!({"type": "ephemeral", "ttl": "1h"});
    let block = json!({"type": "text", "text": "You code.", "cache_control": control});
    for (at_the_top, on_turns) in [(1, 1), (2, 2)] {
        let mut talk = Talk::new();
        work(&mut talk, 0..90).body["system"] = vec![block.clone(); at_the_top].into();
        for message in talk.messages().iter_mut().rev().step_by(2).take(on_turns) {
            message["content"][0]["cache_control"] = control.clone();
        }
        let sent = talk.sent(&Sandbox::new(), &FLAG);
        let results = blocks(&sent, "tool_result");
        let marked: Vec<_> =
            (0..90).filter(|&nth| results[nth]["cache_control"] == control).collect();
        assert_eq!(marked, [stubs(&sent) - 1, 89]);
    }
}

#[test]
fn a_cache_that_has_expired_is_written_again_without_the_old_results() {
    let record = |minute: u32, message: &Value| {
        let (time, mut message) = (format!("2031-03-09T10:{minute:02}:00Z"), message.clone());
        message["model"] = "claude-opus-5".into();
        format!("{}\n", json!({"type": message["role"], "timestamp": time, "message": message}))
    };
    let mut talk = Talk::new();
    let messages = work(&mut talk, 0..6).say("Back again.").messages();
    let (last, earlier) = messages.split_last().unwrap();
    let saved = |minute| {
        let earlier: String = earlier.iter().map(|message| record(0, message)).collect();
        let savings =
            Sandbox::new().report(&["savings", "--replay", "-"], earlier + &record(minute, last));
        savings["bill"]["saved_with_retire"].as_i64().unwrap()
    };
    assert!(saved(4) == 0 && saved(6) > 500);
}

#[test]
fn stubs_stay_when_a_signed_compaction_takes_the_turns_before_them() {
    let (sandbox, mut talk) = (Sandbox::new(), Talk::thinking());
    work(&mut talk, 0..60).say("Go on.").sent(&sandbox, &FLAG);
    let before = work(&mut talk, 60..62).sent(&sandbox, &FLAG);
    let summary = json!({"type": "compaction", "content": "So far", "signature": "s"});
    talk.messages().splice(..41, [json!({"role": "assistant", "content": [summary]})]);
    let after = talk.sent(&sandbox, &FLAG);
    assert!(stubs(&after) > 20);
    assert_eq!(
        after["messages"].as_array().unwrap()[1..],
        before["messages"].as_array().unwrap()[41..]
    );
}

#[test]
fn a_refused_batch_is_taken_back_and_no_other_follows() {
    let (sender, requests) = channel();
    let url = serve(move |request, wire| {
        let body: Value = serde_json::from_slice(&request.body).unwrap();
        let status = if stubs(&body) > 0 { "400 Bad Request" } else { "200 OK" };
        sender.send(body).unwrap();
        wire.send(&format!("HTTP/1.1 {status}"), "{}");
    });
    let (sandbox, mut talk) = (Sandbox::new(), Talk::thinking());
    for (seeds, refusals) in [(0..60, 1), (60..120, 0)] {
        let proxy = Proxy::start_with(sandbox.program(BIN), &url, &FLAG);
        let mut wire = proxy.connect();
        wire.send(&post("/v1/messages", ""), work(&mut talk, seeds).say("Go on.").body.to_string());
        assert_eq!(wire.message().unwrap().first_line, "HTTP/1.1 200 OK");
        let bodies: Vec<_> = requests.try_iter().collect();
        assert_eq!(bodies[refusals..], [talk.body.clone()]);
        assert_eq!(proxy.stop().matches("refused").count(), refusals);
    }
}

#[test]
fn one_stub_keeps_a_reminder_that_the_agent_repeats_and_each_keeps_its_exit_code() {
    let (mut talk, reminder) = (Talk::new(), "<system-reminder>\nBe careful.\n</system-reminder>");
    for seed in 0..60 {
        talk.run(&format!("cat {seed}.go"), &format!("Exit code 1\n{}{reminder}", code(seed, 20)));
    }
    let results = talk.results(&Sandbox::new(), &FLAG);
    assert!(results[..40].iter().all(|it| is_stub(it) && it.starts_with("Exit code 1\n")));
    assert_eq!([0, 1].map(|nth| results[nth].ends_with(reminder)), [true, false]);
}

#[test]
fn a_result_with_a_line_that_the_user_keeps_stays() {
    let flags = ["--retire", "--keep", "only_in_1$"];
    let results = work(&mut Talk::new(), 0..60).results(&Sandbox::new(), &flags);
    assert!(is_stub(&results[0]) && results[1] == code(1, 20));
}

#[test]
fn a_running_proxy_stores_an_original_again_that_has_been_forgotten() {
    let (sandbox, (url, requests)) = (Sandbox::new(), super::recorder());
    let proxy = Proxy::start_with(sandbox.program(BIN), &url, &FLAG);
    let body = work(&mut Talk::new(), 0..40).body.to_string();
    let ask = || {
        let mut wire = proxy.connect();
        wire.send(&post("/v1/messages", ""), &body);
        results(&serde_json::from_slice(&requests.recv().unwrap().body).unwrap())
    };
    let [first, _, third] = [ask(), ask(), ask()];
    let hash = hashes(&first[0])[0];
    sandbox.text(&["forget", hash], "");
    assert_eq!([&third, &ask()], [&first; 2]);
    assert_eq!(sandbox.text(&["retrieve", hash], ""), code(0, 20));
}
