//! What `ls` and `ls -R` print into a pipe: a name to a line, under a heading for each directory.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::groups::{Groups, Layout};
use super::{is_list, listing, path};

const NAME_SHARE: f32 = 0.9;
/// Fewer words could be in order by chance.
const FEWEST_NAMES: usize = 8;

#[derive(Clone, Copy)]
pub enum Line<'a> {
    /// A directory's path, without the colon.
    Heading(&'a str),
    /// The blank line that comes before every heading but the first line.
    Separator,
    Name(&'a str),
    Other(&'a str),
}

pub fn read<'a>(lines: &'a [Cow<str>]) -> impl Iterator<Item = Line<'a>> {
    let heading_at = |at: usize| {
        let is_set_apart = at == 0 || at > 1 && lines[at - 1].is_empty();
        if is_set_apart { heading(lines.get(at)?) } else { None }
    };
    lines.iter().enumerate().map(move |(at, line)| match heading_at(at) {
        Some(directory) => Line::Heading(directory),
        None if heading_at(at + 1).is_some() => Line::Separator,
        None if is_name(line) => Line::Name(line),
        None => Line::Other(line),
    })
}

fn heading(line: &str) -> Option<&str> {
    let is_path = |path: &&str| {
        path::is_possible(path) || path.contains('/') && path::is_possible(&path.replace(' ', "_"))
    };
    line.strip_suffix(':').filter(|path| !path.starts_with(' ')).filter(is_path)
}

fn is_name(line: &str) -> bool {
    // `ls -F` marks directories and programs.
    let name = line.strip_suffix(['/', '*']).unwrap_or(line);
    // A sentence in a script without spaces has punctuation of its own.
    let is_sentence = name.ends_with(|c: char| !c.is_ascii() && !c.is_alphanumeric());
    path::is_possible(name)
        && !name.contains(['/', '='])
        && !is_sentence
        && !listing::is_entry(line)
}

/// Whether nearly all the lines are names, in the order that `ls` gives them.
pub fn shows(lines: &[Cow<str>]) -> bool {
    if !is_list(lines, NAME_SHARE, |at| is_name(&lines[at]) || heading(&lines[at]).is_some()) {
        return false;
    }
    let (mut pairs, mut ordered, mut wordlike) = (0, 0, 0);
    for pair in lines.windows(2).filter(|pair| is_name(&pair[0]) && is_name(&pair[1])) {
        pairs += 1;
        ordered += usize::from(pair[0] < pair[1] || by_letters(&pair[0], &pair[1]).is_lt());
        // Rows of values are in order too, but have commas or only digits.
        wordlike += usize::from(pair[0].contains(char::is_alphabetic) && !pair[0].contains(','));
    }
    pairs >= FEWEST_NAMES && ordered as f32 >= NAME_SHARE * pairs as f32 && wordlike * 2 > pairs
}

/// The order of most locales, which pass over case and punctuation.
pub fn by_letters(a: &str, b: &str) -> Ordering {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    letters(a).cmp(letters(b))
}

pub fn groups<'a>(lines: &'a [Cow<str>]) -> Groups<'a> {
    let mut groups = Groups::new(lines, Layout::Names);
    let mut directory = "";
    for (at, line) in read(lines).enumerate() {
        match line {
            Line::Heading(heading) => directory = heading,
            Line::Separator => {}
            Line::Name(_) => groups.push(directory, at..at + 1, 0),
            Line::Other(_) => {
                // It may stand for a stretch that was cut out, with other headings in it.
                directory = "";
                groups.push_aside(at);
            }
        }
    }
    groups
}
