//! Cuts an input into parts, at the ends of stretches that really are of another format.

use std::ops::Range;

use super::{Part, likeliest, read, source};
use crate::formats::{Sample, diff, json, log, search};
use crate::select::LineCounts;
use crate::signals::source::{is_comment, is_statement, opens_file};
use crate::signals::{frame, place, shape};
use crate::text::Slice;
use crate::{Format, marker};

/// An input that changes format more often than this is one format, whose entries hold others.
const MOST_PARTS: usize = 16;
/// A shorter stretch has too little to save to pay for its title. Patches count at any size, as
/// they must stay whole.
const LEAST_BYTES: usize = 400;
const LEAST_LINES: usize = 8;
/// A pasted log of fewer bytes is too short for a digest, and stays as its author quoted it.
const LEAST_LOG: usize = 6000;
const MOST_OPENING_LINES: usize = 200;

/// The parts of a text that reads as `whole` in one piece, or none if it has only one.
pub fn of(text: &str, whole: Format) -> Vec<Part<'_>> {
    let titles = file_titles(text, whole);
    let islands = if titles.is_empty() { islands(text, whole) } else { titles.clone() };
    let covered: usize = islands.iter().map(Range::len).sum();
    // A log's events carry small dumps, and a manual gives examples.
    let is_enough = match whole {
        _ if !titles.is_empty() => true,
        Format::Log => covered * 10 >= text.len(),
        Format::Prose => covered * 2 >= text.len(),
        _ => covered > 0,
    };
    if !is_enough {
        return Vec::new();
    }
    let mut ends: Vec<usize> =
        islands.iter().flat_map(|island| [island.start, island.end]).collect();
    ends.push(text.len());
    // Blank lines go with the part before them.
    let mut spans: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for end in ends {
        match spans.last_mut() {
            _ if !text.span(start..end).trim().is_empty() => spans.push(start..end),
            Some(last) => last.end = end,
            None => continue,
        }
        start = end;
    }
    if !(2..=MOST_PARTS + titles.len()).contains(&spans.len())
        || text.lines().any(|it| marker::read_part(it).is_some())
    {
        return Vec::new();
    }
    let index = LineCounts::new(text);
    let part = |span: Range<usize>| {
        let (text, lines_before) = (text.span(span.clone()), index.lines(text, span).start);
        let (format, document) = read(text, None, &mut Vec::new());
        Part { format, document, text, lines_before }
    };
    spans.into_iter().map(part).collect()
}

/// The lines `==> name <==` that `head` and `tail` put above each of several files.
fn file_titles(text: &str, whole: Format) -> Vec<Range<usize>> {
    let starts = memchr::memmem::find_iter(text.as_bytes(), "==> ")
        .filter(|&at| at == 0 || text.as_bytes()[at - 1] == b'\n');
    let titles = starts
        .map(|at| at..at + line_length(text.span(at..)))
        .filter(|line| text.span(line.clone()).trim_end().ends_with(" <=="));
    let titles: Vec<Range<usize>> = titles.take(MOST_PARTS + 1).collect();
    let is_cut = whole != Format::Code && (2..=MOST_PARTS).contains(&titles.len());
    if is_cut { titles } else { Vec::new() }
}

/// What a look for one format at the head of a text found.
#[derive(Default)]
struct Found {
    /// The bytes of the stretch, or 0 if there is none.
    length: usize,
    /// How far it read. It is not tried again before there, so that the whole search is linear.
    reached: usize,
}

type Finder = fn(&str) -> Found;

fn islands(text: &str, whole: Format) -> Vec<Range<usize>> {
    let finders: &[Finder] = match whole {
        Format::Log if is_pasted(text) => &[log_at],
        Format::Log => &[json_at],
        Format::Prose => &[json_at, patch_at, log_at],
        // A run's diagnostics look like hits, and its lists like paths.
        Format::Build => &[json_at, patch_at, source_at],
        Format::Diff | Format::Text => &[json_at, patch_at, source_at, hits_at, log_at],
        Format::Search => &[patch_at, source_at],
        _ => &[],
    };
    let (mut islands, mut reached, mut at) = (Vec::new(), vec![0; finders.len()], 0);
    while at < text.len() && !finders.is_empty() && islands.len() <= MOST_PARTS {
        let rest = text.span(at..);
        let untried = finders.iter().zip(&mut reached).filter(|(_, reached)| **reached <= at);
        let mut lengths = untried.map(|(find, reached)| {
            let found = find(rest);
            *reached = at + found.reached;
            found.length
        });
        let length = lengths.find(|&length| length > 0);
        islands.extend(length.map(|length| at..at + length));
        at += length.unwrap_or_else(|| line_length(rest));
    }
    islands
}

fn line_length(text: &str) -> usize {
    memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |end| end + 1)
}

fn json_at(text: &str) -> Found {
    if !text.starts_with(['{', '[']) {
        return Found::default();
    }
    let json::Extent { length, reached } = json::extent(text);
    let end = text.span(..length).trim_end().len();
    let tail = text.span(end..end + line_length(text.span(end..)));
    let is_island = length >= LEAST_BYTES && tail.trim().is_empty();
    Found { length: if is_island { end + tail.len() } else { 0 }, reached }
}

/// A test's report of expected and actual text may look like a patch too, but opens with `---`.
fn patch_at(text: &str) -> Found {
    let opens = text.starts_with("diff ") || text.starts_with("commit ");
    let length = opens.then(|| diff::length(text)).flatten().unwrap_or(0);
    Found { length, reached: length }
}

fn source_at(text: &str) -> Found {
    if !opens_file(text.span(..line_length(text))) {
        return Found::default();
    }
    let is_source = |line: &str| {
        let is_inner = line.starts_with([' ', '\t']) && !frame::is_frame(line);
        place::leading(line).is_none()
            && (is_inner || is_comment(line) || is_statement(line) || opens_file(line))
    };
    stretch(text, is_source, |sample| {
        source::opens_as_source(sample) && source::is_mostly_source(sample)
    })
}

/// Whether a log opens with somebody's sentences, and goes on with one stretch of events.
fn is_pasted(text: &str) -> bool {
    let is_sentence =
        |line: &str| shape::is_wordy(line) && line.trim_end().ends_with(['.', '?', ':']);
    let mut opening = text.split_inclusive('\n').take(MOST_OPENING_LINES);
    let (mut at, mut has_sentence) = (0, false);
    while let Some(line) = opening.next().filter(|line| !shape::is_stamped(line)) {
        (at, has_sentence) = (at + line.len(), has_sentence || is_sentence(line));
    }
    has_sentence && log_at(text.span(at..)).length * 2 > text.len()
}

/// A log that was pasted into a message, with the lines that continue its events.
fn log_at(text: &str) -> Found {
    if !shape::is_stamped(text.span(..line_length(text))) {
        return Found::default();
    }
    let is_event = |line: &str| shape::is_stamped(line) || line.starts_with([' ', '\t']);
    let found =
        stretch(text, is_event, |sample| sample.text.len() >= LEAST_LOG && log::recognises(sample));
    let is_log = found.length > 0 && likeliest(text.span(..found.length)) == Format::Log;
    Found { length: if is_log { found.length } else { 0 }, ..found }
}

fn hits_at(text: &str) -> Found {
    let is_hit = |line: &str| !line.starts_with(' ') && place::leading(line).is_some();
    stretch(text, is_hit, search::recognises)
}

/// The opening lines that `belong`, if they are enough and `confirm` agrees. Blank lines and a
/// lone other line may stand among them.
fn stretch(text: &str, belongs: impl Fn(&str) -> bool, confirm: fn(&Sample) -> bool) -> Found {
    let (mut length, mut count, mut at, mut follows_other) = (0, 0, 0, true);
    for line in text.split_inclusive('\n') {
        at += line.len();
        match line.trim_end() {
            "" if count > 0 => {}
            line if belongs(line) => (length, count, follows_other) = (at, count + 1, false),
            _ if follows_other => break,
            _ => follows_other = true,
        }
    }
    let is_island =
        count >= LEAST_LINES && length >= LEAST_BYTES && confirm(&Sample::new(text.span(..length)));
    Found { length: if is_island { length } else { 0 }, reached: length }
}
