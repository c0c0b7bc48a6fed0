//! Replays recorded runs of an agent: what is saved over whole tasks, and whether the names that
//! the agent used next are still there.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::filter::{Filter, tokens};
use crate::percent;

/// A command line of nothing but these reads a file, and `cd` and `echo` may stand beside them.
const READERS: [&str; 5] = ["cat", "sed", "nl", "head", "tail"];

#[derive(Deserialize)]
struct Run {
    task: String,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    thought: String,
    command: String,
    output: String,
}

/// Tokens, summed over results.
#[derive(Default)]
struct Sums {
    raw: usize,
    alone: usize,
    in_conversation: usize,
    with_rereads: usize,
}

pub fn replay(folder: &Path, filter: &Filter) -> Result<()> {
    let (mut commands, mut all) = (Sums::default(), Sums::default());
    let (mut runs, mut used, mut kept) = (0, 0, 0);
    let quoted = Regex::new(r#"'[^']*'|"[^"]*""#)?;
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?
    {
        let path = entry?.path();
        let run: Run = serde_json::from_slice(&fs::read(&path)?)
            .with_context(|| format!("{} is not a recorded run", path.display()))?;
        let (within, rereads) =
            (results(&run, filter, &["--exact-reads"])?, results(&run, filter, &[])?);
        let names = used_next(&run);
        for (at, step) in run.steps.iter().enumerate() {
            let is_read = reads_file(&quoted.replace_all(&step.command, "''"));
            let alone = if is_read {
                step.output.clone()
            } else {
                filter.output(step.output.as_bytes(), &[])?
            };
            for sums in [Some(&mut all), (!is_read).then_some(&mut commands)].into_iter().flatten()
            {
                sums.raw += tokens(&step.output);
                sums.alone += tokens(&alone);
                sums.in_conversation += tokens(&within[at]);
                sums.with_rereads += tokens(&rereads[at]);
            }
            for name in names[at].iter().filter(|_| !is_read) {
                used += 1;
                kept += usize::from(alone.contains(name) && within[at].contains(name));
            }
        }
        runs += 1;
    }
    println!(
        "{runs} runs {:>25} {:>13} {:>13} {:>13}",
        "tokens in", "call by call", "--exact-reads", "conversation"
    );
    for (title, sums) in [("command output", commands), ("all results", all)] {
        let saved = [sums.alone, sums.in_conversation, sums.with_rereads];
        let [alone, within, rereads] = saved.map(|after| 100.0 - percent((after, sums.raw)));
        println!("{title:20} {:12} {alone:12.1}% {within:12.1}% {rereads:12.1}%", sums.raw);
    }
    println!("names used next that were kept: {kept} of {used}");
    Ok(())
}

fn reads_file(command: &str) -> bool {
    let lines = command.split(['&', '|', ';', '\n']);
    let programs: Vec<&str> = lines.filter_map(|line| line.split_whitespace().next()).collect();
    programs.iter().any(|program| READERS.contains(program))
        && programs
            .iter()
            .all(|program| READERS.contains(program) || ["cd", "echo"].contains(program))
}

/// Each step's result after `headroom messages`.
fn results(run: &Run, filter: &Filter, flags: &[&str]) -> Result<Vec<String>> {
    let turns = run.steps.iter().enumerate().flat_map(|(at, step)| {
        let function =
            json!({"name": "bash", "arguments": json!({"command": step.command}).to_string()});
        let call = json!({"id": format!("call_{at}"), "type": "function", "function": function});
        [
            json!({"role": "assistant", "content": step.thought, "tool_calls": [call]}),
            json!({"role": "tool", "tool_call_id": format!("call_{at}"), "content": step.output}),
        ]
    });
    let messages: Vec<Value> =
        [json!({"role": "user", "content": run.task})].into_iter().chain(turns).collect();
    let body =
        filter.messages(&json!({"model": "any", "messages": messages}).to_string(), flags)?;
    let body: Value = serde_json::from_str(&body)?;
    let results =
        body["messages"].as_array().into_iter().flatten().filter(|turn| turn["role"] == "tool");
    Ok(results.map(|turn| turn["content"].as_str().unwrap_or_default().to_owned()).collect())
}

/// For each output, the identifiers that nothing before it had and that the agent's next turn has.
fn used_next(run: &Run) -> Vec<Vec<&str>> {
    let mut seen: HashSet<&str> = words(&run.task).collect();
    let mut used = vec![Vec::new(); run.steps.len()];
    for (pair, used) in run.steps.windows(2).zip(&mut used) {
        let (step, next) = (&pair[0], &pair[1]);
        seen.extend(words(&step.thought).chain(words(&step.command)));
        let typed = words(&next.command).filter(|word| is_identifier(word) || word.len() > 5);
        let said: HashSet<&str> =
            words(&next.thought).filter(|word| is_identifier(word)).chain(typed).collect();
        used.extend(words(&step.output).filter(|word| seen.insert(word) && said.contains(word)));
    }
    used
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word.len() >= 3)
}

fn is_identifier(word: &str) -> bool {
    let has_hump = word
        .as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    has_hump || word.contains(char::is_numeric) || word.trim_matches('_').contains('_')
}
