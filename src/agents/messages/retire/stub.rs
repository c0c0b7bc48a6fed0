//! What stands for a retired result: its marker, and the names that it held. A model that wants
//! one of them can then use it, or tell which original to fetch.

use foldhash::HashSet;

use crate::agents::envelope::Framed;
use crate::agents::messages::conversation::Entry;
use crate::agents::messages::memo::digest;
use crate::agents::messages::shorten::Shortener;
use crate::select::{Omission, Reason};
use crate::store::Sent;
use crate::{marker, text};

/// A shorter name is as likely a word, and a longer one is data.
const NAME_BYTES: std::ops::RangeInclusive<usize> = 6..=80;
/// The names take at most one in this many of a result's bytes.
const NAMES_SHARE: usize = 4;

#[derive(Default)]
pub struct Stubs {
    /// The names that the model can read in what is never retired, which no stub need repeat.
    known: HashSet<String>,
    /// The reminders that an agent has put below results, each of which one stub keeps.
    reminders: HashSet<String>,
    /// How many entries the names were gathered from.
    entries: usize,
    /// The stubs whose names and reminders have yet to be gathered. Most requests make no new one.
    waiting: Vec<String>,
}

impl Stubs {
    /// Gathers the names in the calls and messages among these entries.
    pub fn note_names(&mut self, entries: &[Entry]) {
        for entry in entries.iter().skip(self.entries) {
            if let Entry::Text(_, node) | Entry::Call(node) = entry {
                let text = node.json.replace("\\n", " ").replace("\\t", " ");
                self.known.extend(names(&text).map(str::to_owned));
            }
        }
        self.entries = entries.len();
    }

    /// The stub for the text with this index. It is made once, after its original is stored.
    pub fn make(&mut self, index: usize, shortener: &mut Shortener) -> Option<Sent> {
        let text = &shortener.texts[index];
        let key = digest(&[&text.key, b"stub"]);
        if let Some(stub) = shortener.filter.session.recall(&key) {
            self.waiting.extend(stub.text.clone());
            return Some(stub);
        }
        for stub in self.waiting.drain(..) {
            self.known.extend(names(&stub).map(str::to_owned));
            self.reminders.insert(Framed::new(&stub).tail.to_owned());
        }
        let (original, shown) = (text.field.text()?, text.shown());
        let (original, mut shown) = (Framed::new(&original).body, Framed::new(&shown));
        if shown.tail.starts_with("<system-reminder>") && self.reminders.contains(shown.tail) {
            shown.tail = "";
        }
        let (lines, names) = (original.lines().count(), self.list(shown.body));
        let omitted = format!("old result, {} omitted", text::counted(lines, "line"));
        let print = |name: &str| marker::marker(&omitted, name, "") + &names;
        let reason = Reason::Noise { what: "an old result, retired", rule: None };
        let outcome =
            shortener.filter.replace(original, &[Omission { lines: 0..lines, reason }], &print);
        // The model has read it, so nothing is booked as saved.
        outcome.report.iter().for_each(|report| shortener.filter.session.warn_of(report));
        let stub = Sent { text: Some(shown.with_body(outcome.text.as_ref()?)), ..outcome.sent() };
        self.waiting.extend(stub.text.clone());
        Some(shortener.filter.session.remember(&key, stub, None, None))
    }

    /// The line that lists a text's new names, if it has any.
    fn list(&self, text: &str) -> String {
        let mut seen = HashSet::default();
        let lines = text.lines().filter(|line| !line.starts_with(marker::OPENING));
        let new =
            lines.flat_map(names).filter(|&name| !self.known.contains(name) && seen.insert(name));
        let (mut listed, mut unlisted) = (String::new(), 0);
        for name in new {
            if listed.len() < text.len() / NAMES_SHARE {
                listed.extend([" ", name]);
            } else {
                unlisted += 1;
            }
        }
        match (listed.is_empty(), unlisted) {
            (true, _) => listed,
            (false, 0) => format!("new names in it:{listed}\n"),
            (false, _) => format!("new names in it:{listed} and {unlisted} more\n"),
        }
    }
}

/// The names of files, and the identifiers and hashes that nobody could guess.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c));
    let words = words.map(|word| word.trim_end_matches(['.', '-']).trim_start_matches('-'));
    let names = words.flat_map(|word| {
        let is_file = is_file_name(word);
        let parts = word.split(move |c| !is_file && (c == '.' || c == '-'));
        parts.filter(move |part| is_file || is_identifier(part) || is_hash(part))
    });
    names.filter(|name| NAME_BYTES.contains(&name.len()))
}

fn is_file_name(word: &str) -> bool {
    let ending = word.rsplit_once('.').map_or("", |(_, ending)| ending);
    (1..=5).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn is_identifier(word: &str) -> bool {
    let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    word.trim_matches('_').contains('_') || word.as_bytes().windows(2).any(is_hump)
}

fn is_hash(word: &str) -> bool {
    word.len() > 6 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}
