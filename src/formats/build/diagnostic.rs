//! Diagnostics: messages tied to a place, which a tool may repeat for hundreds of places.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::kind::{self, Kind};
use super::line::Line;
use crate::signals::severity::{self, Severity};

/// A message at fewer places is clearer as the tool wrote it.
const FEWEST_PLACES: usize = 3;
/// This many warnings that differ only in a quoted name are said once too. Errors never are.
const FEWEST_NAMES: usize = 10;
/// The most lines that one diagnostic is taken to have.
const LONGEST: usize = 40;

/// A file and a position in it, as the tool spelt them: `src/a.c` and `:3:14`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place<'a> {
    pub file: &'a str,
    pub position: &'a str,
}

pub struct Diagnostic<'a> {
    pub lines: Range<usize>,
    pub place: Place<'a>,
    /// The name that a warning quotes, with its quotes, if the rest of its group has others.
    pub name: Option<&'a str>,
}

/// The place that one of a line's first words names.
pub fn place(body: &str) -> Option<Place<'_>> {
    body.split_ascii_whitespace().take(2).find_map(|word| {
        let word = word.trim_start_matches("##[error]").trim_start_matches("##[warning]");
        let word = word.trim_end_matches(':');
        let file = word.trim_end_matches(|c: char| c.is_ascii_digit() || ":,()[]".contains(c));
        let position = &word[file.len()..];
        let extension = file.rsplit_once('.')?.1;
        let is_file = (1..=6).contains(&extension.len())
            && extension.bytes().all(|b| b.is_ascii_alphabetic());
        let is_position =
            position.starts_with([':', '(']) && position.contains(|c: char| c.is_ascii_digit());
        (is_file && is_position && !file.starts_with("http")).then_some(Place { file, position })
    })
}

/// A bare `12:5`, which belongs to the file named above it.
fn position(body: &str) -> Option<&str> {
    let word = body.split_ascii_whitespace().next()?;
    let (line, column) = word.split_once(':')?;
    (line.parse::<u32>().is_ok() && column.parse::<u32>().is_ok()).then_some(word)
}

/// Whether the line gives a place and then a level or a rule's code.
pub fn is_diagnostic(body: &str) -> bool {
    let is_level = |word: &str| {
        let code = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
        severity::level(word.trim_end_matches(':')) > Some(Severity::Routine)
            || code.len() < word.len()
                && code.len() >= 3
                && code.trim_end_matches(':').parse::<u16>().is_ok()
    };
    body.starts_with("--> ") && place(body).is_some()
        || (place(body).is_some() || position(body).is_some())
            && body.split_ascii_whitespace().skip(1).take(2).any(is_level)
}

/// For each line that gives only a position, the line that names its file.
pub fn files(lines: &[Line]) -> Vec<Option<usize>> {
    let mut file = None;
    let of_line = |(at, line): (usize, &Line)| {
        if line.indent() == 0 && !line.text.starts_with("##[") {
            file = (!line.body().contains(' ') && line.body().contains('.')).then_some(at);
        }
        file.filter(|_| position(line.body()).is_some())
    };
    lines.iter().enumerate().map(of_line).collect()
}

/// The diagnostics that share their message with others, in order of first appearance.
pub fn groups<'a>(lines: &'a [Line], files: &[Option<usize>]) -> Vec<Vec<Diagnostic<'a>>> {
    let (mut all, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let found = starting_at(lines, at, files[at]);
        at = found.as_ref().map_or(at + 1, |diagnostic| diagnostic.lines.end);
        all.extend(found);
    }
    let mut names: HashMap<Vec<&str>, HashSet<&str>> = HashMap::default();
    for diagnostic in all.iter().filter(|diagnostic| diagnostic.name.is_some()) {
        names.entry(message(lines, diagnostic)).or_default().extend(diagnostic.name);
    }
    let mut groups: Vec<Vec<Diagnostic>> = Vec::new();
    let mut by_message: HashMap<Vec<&str>, usize> = HashMap::default();
    for mut diagnostic in all {
        diagnostic.name =
            diagnostic.name.filter(|_| names[&message(lines, &diagnostic)].len() >= FEWEST_NAMES);
        let group = *by_message.entry(message(lines, &diagnostic)).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(diagnostic);
    }
    groups.retain(|group| {
        group.iter().map(|it| it.place).collect::<HashSet<_>>().len() >= FEWEST_PLACES
    });
    groups
}

fn starting_at<'a>(lines: &'a [Line], at: usize, file: Option<usize>) -> Option<Diagnostic<'a>> {
    let (head, body) = (&lines[at], lines[at].body());
    if !matches!(head.kind, Kind::Failure | Kind::Warning) && !is_diagnostic(body) {
        return None;
    }
    let below =
        || place(lines.get(at + 1).map(Line::body).filter(|next| next.starts_with("--> "))?);
    let listed = || Some(Place { file: lines[file?].body(), position: position(body)? });
    // `FAILED tests/a.py::test_b - the reason`
    let test = || {
        let test = body.split_once(" - ")?.0.split_once(' ')?.1;
        (test.contains("::") || test.contains('/') && !test.contains(' '))
            .then_some(Place { file: test, position: "" })
    };
    let place = below().or_else(listed).or_else(|| place(body)).or_else(test)?;
    let continues = |pair: &[Line]| {
        let (line, body) = (&pair[1], pair[1].body());
        quotes(place, body)
            || line.number == pair[0].number + 1
                && !line.kind.is_noise()
                && (line.indent() > head.indent()
                    || kind::is_quotation(body)
                    || body.starts_with("help: ")
                    || body == "...")
    };
    let length =
        1 + lines[at..].windows(2).take(LONGEST).take_while(|pair| continues(pair)).count();
    let name = quoted_name(body).filter(|_| head.kind == Kind::Warning);
    (!body.starts_with("--> ")).then_some(Diagnostic { lines: at..at + length, place, name })
}

fn quoted_name(body: &str) -> Option<&str> {
    let is_quoted = |word: &&str| {
        word.len() > 2 && word.starts_with(['`', '\'', '‘']) && word.ends_with(['`', '\'', '’'])
    };
    body.split(' ').find(is_quoted)
}

/// Whether the line quotes source after nothing but the place's line number.
fn quotes(place: Place, body: &str) -> bool {
    let number = place.position.split(|c: char| !c.is_ascii_digit()).find(|part| !part.is_empty());
    number.and_then(|number| body.strip_prefix(number)).is_some_and(|rest| rest.starts_with(' '))
}

/// The diagnostic's words, without its place and the source that it quotes from there.
fn message<'a>(lines: &'a [Line], diagnostic: &Diagnostic) -> Vec<&'a str> {
    let Place { file, position } = diagnostic.place;
    let name = diagnostic.name.map(|name| name.trim_matches(['`', '\'', '‘', '’']));
    let is_name = |word: &str| {
        word.starts_with(['`', '\'', '‘']) && name.is_some_and(|name| word.contains(name))
    };
    let said = lines[diagnostic.lines.clone()].iter().map(Line::body);
    said.filter(|body| {
        !kind::is_quotation(body)
            && !quotes(diagnostic.place, body)
            && !body.starts_with("= note: `#[")
    })
    .flat_map(str::split_ascii_whitespace)
    .filter(|&word| !word.contains(file) && word != position && !is_name(word))
    .filter(|word| !word.bytes().all(|byte| b"^~|".contains(&byte)))
    .collect()
}
