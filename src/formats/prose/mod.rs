//! Prose and Markdown: unchanged unless asked, then whole sentences under their headings.

mod blocks;
mod sentences;

use std::ops::Range;

use foldhash::HashSet;

use super::{Document, Parsed, Sample, plain};
use crate::select::{Draft, Excerpt, Focus, Need, Unit};
use crate::signals::shape::{self, is_wordy};
use blocks::{Block, Kind};

/// An answer often stands beside the sentence that matches, under a pronoun. These are the
/// shares of its paragraph's match, and of the sentences before and after, that a sentence gets.
const FROM_PARAGRAPH: f32 = 0.6;
const FROM_PREVIOUS: f32 = 0.2;
const FROM_NEXT: f32 = 0.1;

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
    shapes.len() * 2 > sample.lines.len() || sample.share(|line| line.contains(". ")) > 0.5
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
    let fenced = sample.share(|line| line.starts_with("```")) > 0.0;
    (sample.share(is_heading) > 0.0 || opens && fenced)
        && sample.share(is_markup) > 0.0
        && sample.share(|line| line.starts_with(char::is_alphabetic) && is_wordy(line)) > 0.03
}

pub fn parse(text: &str) -> Parsed<'_> {
    Ok(Box::new(Prose(text)))
}

struct Prose<'a>(&'a str);

impl Document for Prose<'_> {
    fn allowance(&self, focus: &Focus) -> Option<usize> {
        focus.query.as_ref().map(|_| plain::QUERY_ALLOWANCE)
    }

    fn draft<'a>(&'a self, focus: &Focus, _lines_before: usize) -> Box<dyn Draft + 'a> {
        Box::new(draft(self.0, focus))
    }
}

/// Offers Markdown or plain text as headings, sentences, and whole code blocks and tables.
pub fn draft<'a>(text: &'a str, focus: &Focus) -> Excerpt<'a> {
    let blocks = blocks::of(text);
    let mut excerpt = Excerpt::new(text);
    // The open headings by level, and the units of each block.
    let mut headings: Vec<(usize, usize)> = Vec::new();
    let mut members: Vec<Range<usize>> = Vec::new();
    let mut into_section = 0.0;
    for Block { kind, span } in &blocks {
        if let Kind::Heading(level) = kind {
            headings.retain(|heading| heading.0 < *level);
            into_section = 0.0;
        }
        let spans = match kind {
            Kind::Text => sentences::of(text, span.clone()),
            Kind::Heading(_) | Kind::Whole => vec![span.clone()],
        };
        let first = members.last().map_or(0, |units| units.end);
        members.push(first..first + spans.len());
        // With nothing to look for, openings say the most: of the text, a section, a paragraph.
        let early = 2.0 / (1.0 + span.start as f32 / 400.0);
        for (nth, span) in spans.into_iter().enumerate() {
            let score = match kind {
                Kind::Heading(level) => 3.5 - *level as f32 / 4.0,
                Kind::Text => (1.0 + 2.0 / (1.0 + into_section)) / (1.0 + nth as f32),
                Kind::Whole => 0.6,
            };
            let parent = headings.last().map(|heading| heading.1);
            excerpt.push(span, Unit::scored(Need::Spare, (score + early) / 4.0).under(parent));
        }
        match kind {
            Kind::Heading(level) => headings.push((*level, first)),
            Kind::Text | Kind::Whole => into_section += 1.0,
        }
    }
    excerpt.focus(focus);
    if let Some(query) = &focus.query {
        let scores = query.scores(blocks.iter().map(|block| &text[block.span.clone()]));
        spread(excerpt.units_mut(), &members, &scores);
    }
    excerpt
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
            units[at].relevance = (own[at] + around) / best + FROM_PARAGRAPH * block / best_block;
        }
    }
}
