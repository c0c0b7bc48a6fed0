//! An input, and the evidence that a reader would look for in it.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::samples::Sample;

pub struct Case {
    pub name: String,
    pub input: Vec<u8>,
    /// Each is kept if one of its spellings is in the output.
    signals: Vec<Vec<String>>,
    /// Log templates. Each is kept if its words stand on one line, or on two neighbours.
    events: Vec<String>,
}

impl From<Sample> for Case {
    fn from(sample: Sample) -> Self {
        let signals = sample.evidence.into_iter().map(|signal| vec![signal]).collect();
        Self { name: sample.name.into(), input: sample.text.into(), signals, events: Vec::new() }
    }
}

/// Every file in the folder but the labels and a licence, by name.
pub fn read(folder: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?
    {
        let (path, name) =
            entry.map(|entry| (entry.path(), entry.file_name().display().to_string()))?;
        if !path.is_file()
            || [".signals", ".events", "LICENSE"].iter().any(|end| name.ends_with(end))
        {
            continue;
        }
        let labels = |kind| fs::read_to_string(path.with_extension(kind)).ok();
        let signals = labels("signals").map(|labels| serde_json::from_str(&labels)).transpose();
        let signals =
            signals.with_context(|| format!("the signals of {name} are not a list of lists"))?;
        let events = labels("events").unwrap_or_default().lines().map(String::from).collect();
        cases.push(Case {
            name,
            input: fs::read(&path)?,
            signals: signals.unwrap_or_default(),
            events,
        });
    }
    ensure!(!cases.is_empty(), "no files in {}", folder.display());
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(cases)
}

impl Case {
    pub fn save(&self, folder: &Path) -> Result<()> {
        let path = folder.join(&self.name);
        fs::create_dir_all(folder)?;
        fs::write(path.with_extension("signals"), serde_json::to_string(&self.signals)?)?;
        Ok(fs::write(path, &self.input)?)
    }

    /// What a saving is measured against: the input, minified if it is JSON.
    pub fn baseline(&self) -> String {
        let text = String::from_utf8_lossy(&self.input);
        serde_json::from_str::<serde_json::Value>(&text)
            .map_or(text.into(), |json| json.to_string())
    }

    /// The labels that the output shows, out of those that the input does, if it shows any.
    pub fn kept(&self, output: &str) -> Option<(usize, usize)> {
        let before = self.shown(&String::from_utf8_lossy(&self.input));
        let after = self.shown(output).into_iter().zip(&before).filter(|&(is, &was)| is && was);
        Some((after.count(), before.iter().filter(|&&was| was).count())).filter(|kept| kept.1 > 0)
    }

    fn shown(&self, text: &str) -> Vec<bool> {
        let flat = plain(text);
        let signals = self
            .signals
            .iter()
            .map(|signal| signal.iter().any(|spelling| flat.contains(&plain(spelling))));
        let lines: Vec<HashSet<&str>> =
            text.lines().chain([""]).map(|line| words(line).collect()).collect();
        let events = self.events.iter().map(|event| {
            let holds = |pair: &[HashSet<&str>]| {
                words(event).all(|word| pair.iter().any(|line| line.contains(word)))
            };
            words(event).next().is_some() && lines.windows(2).any(holds)
        });
        signals.chain(events).collect()
    }
}

/// The text without colour codes or padding.
fn plain(text: &str) -> String {
    let text = anstream::adapter::strip_str(text).to_string();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| word.len() >= 3)
}
