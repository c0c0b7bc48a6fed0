//! Finds the passages that strings under one key repeat, such as the hunk in each comment of a
//! review or the footer of each mail, and says where each was first.

use foldhash::{HashMap, HashSet};

use crate::text::Slice;

/// A shorter passage is read more easily again than looked up.
const SHORTEST: usize = 300;
/// So many lines are remembered, which bounds the memory.
const MOST_LINES: usize = 200_000;

/// A string that has been shown, or that names where its passages are.
struct Earlier<'a> {
    pointer: String,
    noun: &'static str,
    lines: Vec<&'a str>,
}

#[derive(Default)]
pub struct Passages<'a> {
    strings: Vec<Earlier<'a>>,
    /// For a key and a line, the latest string that has it and its place there.
    places: HashMap<(&'a str, &'a str), (usize, usize)>,
    /// A string that recurs whole is given a name when the document is written.
    whole: HashSet<&'a str>,
    remembered: usize,
}

impl<'a> Passages<'a> {
    /// The string with a note for each passage that an earlier one has, if there is any. Its first
    /// and last lines stay, as they say what it is about.
    pub fn shorten(
        &mut self,
        key: &'a str,
        string: &'a str,
        pointer: impl FnOnce() -> String,
    ) -> Option<String> {
        if string.len() < SHORTEST || self.remembered > MOST_LINES || !self.whole.insert(string) {
            return None;
        }
        let (noun, end) =
            if string.contains("\\n") { ("lines", "\\n") } else { ("sentences", ". ") };
        let lines = split(string, end);
        let (mut short, mut at) = (String::new(), 0);
        while at < lines.len() {
            let inner = if at == 0 { &[] } else { &lines[at..lines.len() - 1] };
            let (length, note) = self.passage(key, inner, noun);
            match note {
                Some(note) => short.extend([&note, end.trim_start_matches('.')]),
                None => short.extend(lines[at..at + length].iter().copied()),
            }
            at += length;
        }
        let places =
            lines.iter().enumerate().map(|(at, &it)| ((key, it), (self.strings.len(), at)));
        self.places.extend(places);
        self.remembered += lines.len();
        self.strings.push(Earlier { pointer: pointer(), noun, lines });
        (short.len() < string.len()).then_some(short)
    }

    /// How many of the opening lines go together, and their note if they are a repeated passage.
    fn passage(&self, key: &str, lines: &[&str], noun: &str) -> (usize, Option<String>) {
        let Some(&(string, start)) = lines.first().and_then(|&line| self.places.get(&(key, line)))
        else {
            return (1, None);
        };
        let earlier = &self.strings[string];
        let same =
            lines.iter().zip(&earlier.lines[start..]).take_while(|(own, other)| own == other);
        let (count, bytes) =
            same.fold((0, 0), |(count, bytes), (it, _)| (count + 1, bytes + it.len()));
        let pays = bytes >= SHORTEST + earlier.pointer.len() && earlier.noun == noun;
        let note =
            || format!("(… as {noun} {}-{} of {})", start + 1, start + count, earlier.pointer);
        (count, pays.then(note))
    }
}

/// The parts of a string's content that end with `end`. An escaped backslash before `n` ends none.
fn split<'a>(string: &'a str, end: &str) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in string.match_indices(end) {
        let backslashes =
            string.span(start..at).bytes().rev().take_while(|&it| it == b'\\').count();
        if backslashes % 2 == 0 {
            parts.push(string.span(start..at + end.len()));
            start = at + end.len();
        }
    }
    parts.extend((start < string.len()).then(|| string.span(start..)));
    parts
}
