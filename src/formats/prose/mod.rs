//! Prose and Markdown: unchanged unless asked, then whole sentences under their headings.

mod blocks;
mod sentences;

use std::ops::Range;

use foldhash::HashSet;

use super::{Document, Parsed, Sample};
use crate::select::{Draft, Excerpt, Focus, Merit, Need, Unit};
use crate::signals::shape::{self, is_wordy};
use crate::text::{self, Slice};
use blocks::{Block, BlockKind};

/// An answer often stands beside the sentence that matches, under a pronoun. These are the
/// shares of its paragraph's match, and of the sentences before and after, that a sentence gets.
const FROM_PARAGRAPH: f32 = 0.6;
const FROM_PREVIOUS: f32 = 0.2;
const FROM_NEXT: f32 = 0.1;

/// In a longer text, short neighbours are offered together, so that memory stays in proportion.
const MOST_UNITS: usize = 100_000;
/// A table of more bytes is offered row by row, under its header.
const LARGEST_WHOLE_TABLE: usize = 2000;
/// Headings down to this level go before any section's text.
const MAIN_LEVEL: usize = 2;

pub fn recognises(sample: &Sample) -> bool {
    if is_markdown(sample) {
        return true;
    }
    let bytes = |test: &dyn Fn(&str) -> bool| -> usize {
        sample.lines.iter().filter(|line| test(line)).map(|line| line.len()).sum()
    };
    if bytes(&is_wordy) * 5 <= bytes(&|_| true) * 2 {
        return false;
    }
    // A tool's messages can be wordy too, but they are short and repeat.
    let shapes: HashSet<u64> = sample.lines.iter().map(|line| shape::of(line)).collect();
    shapes.len() * 2 > sample.lines.len() || sample.exceeds(0.5, has_full_stop)
}

/// Whether a sentence ends inside the line or, in a script whose stop no tool prints, anywhere.
fn has_full_stop(line: &str) -> bool {
    line.contains(". ") || line.contains(['。', '！', '？', '।'])
}

/// Whether the text has headings and other Markdown around running words.
pub fn is_markdown(sample: &Sample) -> bool {
    let is_heading =
        |line: &str| line.starts_with("##") && line.trim_start_matches('#').starts_with(' ');
    let is_markup = |line: &str| {
        line.starts_with("```")
            || line.contains("](")
            || line.starts_with(['-', '*']) && is_wordy(line)
    };
    let opens = sample.lines.first().is_some_and(|line| line.starts_with("# "));
    let fenced = sample.has(|line| line.starts_with("```"));
    (sample.has(is_heading) || opens && fenced)
        && sample.has(is_markup)
        && sample.exceeds(0.03, |line| line.starts_with(char::is_alphabetic) && is_wordy(line))
}

pub fn parse(text: &str) -> Parsed<'_> {
    Ok(Box::new(Prose(text)))
}

struct Prose<'a>(&'a str);

impl Document for Prose<'_> {
    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        Box::new(draft(self.0, focus).after(lines_before))
    }
}

/// A heading whose section has not ended.
struct Heading {
    level: usize,
    unit: usize,
}

/// Offers Markdown or plain text as headings, sentences, and whole code blocks and tables.
pub fn draft<'a>(text: &'a str, focus: &Focus) -> Excerpt<'a> {
    let shortest = text.len() / MOST_UNITS;
    let blocks = blocks::of(text, shortest);
    let mut excerpt = Excerpt::new(text);
    let mut headings: Vec<Heading> = Vec::new();
    // The units of each block.
    let mut members: Vec<Range<usize>> = Vec::new();
    let (mut into_section, mut has_opened) = (0, false);
    for block in &blocks {
        if let BlockKind::Heading(level) = block.kind {
            headings.retain(|heading| heading.level < level);
            into_section = 0;
        }
        let spans = spans(text, block, shortest);
        let first = members.last().map_or(0, |units| units.end);
        members.push(first..first + spans.len());
        for (nth, span) in spans.into_iter().enumerate() {
            // With nothing to look for, openings say the most: of the text, a section, a paragraph.
            let merit = match block.kind {
                BlockKind::Heading(level) if level <= MAIN_LEVEL => Merit::Outline,
                BlockKind::Heading(_) => Merit::Sample,
                BlockKind::Text if !has_opened && nth == 0 => Merit::Summary,
                BlockKind::Text if into_section == 0 && nth == 0 => Merit::Sample,
                BlockKind::Text if nth == 0 => Merit::Context,
                BlockKind::Text | BlockKind::Whole | BlockKind::Table => Merit::Routine,
            };
            let parent = match block.kind {
                BlockKind::Table if nth > 0 => Some(first),
                _ => headings.last().map(|heading| heading.unit),
            };
            let nearness = 1.0 / (1 + into_section + nth) as f32;
            excerpt.push(span, Unit::new(Need::Spare, merit).ranked(nearness).under(parent));
        }
        match block.kind {
            BlockKind::Heading(level) => headings.push(Heading { level, unit: first }),
            BlockKind::Text => (into_section, has_opened) = (into_section + 1, true),
            BlockKind::Whole | BlockKind::Table => into_section += 1,
        }
    }
    excerpt.focus(focus);
    if let Some(query) = &focus.query {
        let scores = query.scores(blocks.iter().map(|block| text.span(block.span.clone())));
        spread(excerpt.units_mut(), &members, &scores);
    }
    excerpt
}

/// The parts in which a block is offered. One of fewer bytes than `shortest` takes in the next.
fn spans(text: &str, block: &Block, shortest: usize) -> Vec<Range<usize>> {
    let Range { start, end } = block.span;
    let mut spans = match block.kind {
        BlockKind::Text => sentences::of(text, start..end),
        BlockKind::Table if end - start > LARGEST_WHOLE_TABLE => {
            // The first part is the header with its rule.
            let ends = text::lines(text.span(start..end)).skip(1).map(|(_, next)| next);
            let mut from = start;
            let row = |next: usize| std::mem::replace(&mut from, end.min(start + next))..from;
            ends.map(row).collect()
        }
        BlockKind::Heading(_) | BlockKind::Whole | BlockKind::Table => vec![block.span.clone()],
    };
    spans.dedup_by(|next, last| {
        let is_short = last.len() < shortest;
        if is_short {
            last.end = next.end;
        }
        is_short
    });
    spans
}

/// Lets each unit share in the matches around it. With no match at all, the openings are wanted.
fn spread(units: &mut [Unit], members: &[Range<usize>], block_scores: &[f32]) {
    let own: Vec<f32> = units.iter().map(|unit| unit.relevance).collect();
    let best = own.iter().copied().fold(0.0, f32::max);
    let best_block = block_scores.iter().copied().fold(0.0, f32::max);
    if best <= 0.0 || best_block <= 0.0 {
        units.iter_mut().for_each(|unit| unit.need = unit.need.max(Need::Wanted));
        return;
    }
    for (members, block) in members.iter().zip(block_scores) {
        for at in members.clone() {
            let previous = at.checked_sub(1).map_or(0.0, |previous| own[previous]);
            let next = own.get(at + 1).unwrap_or(&0.0);
            let heading = units[at].parent.map_or(0.0, |heading| own[heading]);
            let around = FROM_PREVIOUS * (previous + heading) + FROM_NEXT * next;
            // The question decides now, and not the place in the text.
            units[at].merit = Merit::Routine;
            units[at].relevance = (own[at] + around) / best + FROM_PARAGRAPH * block / best_block;
        }
    }
}
