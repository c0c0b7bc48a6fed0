//! A kind's lines as one line: what they share as text, and what varies as values.

use std::ops::Range;

use super::notation::Notation;
use crate::mine::kind::{Kind, Slot};
use crate::mine::scan::Role;
use crate::signals::severity::Severity;
use crate::signals::shape;
use crate::text::{self, Slice};

/// A place with this many different words lists them even in the briefest form...
const FEW_WORDS: usize = 4;
/// ...and one whose words stand in a sentence, this many.
const FEW_BARE_WORDS: usize = 12;
/// A constant with this many digits takes many tokens, and is left out until there is room for it.
const LONG_DIGITS: usize = 5;
const VALUE_BYTES: usize = 120;
/// Few headers or messages have more pieces.
const USUAL_PIECES: usize = 16;

pub enum Piece<'a> {
    Text(&'a str),
    /// A cell that the briefest form does not show in full.
    Value {
        slot: &'a Slot,
        brief: String,
    },
}

impl Piece<'_> {
    pub fn brief(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Value { brief, .. } => brief,
        }
    }
}

/// The header's pieces, without the time, and the message's. The bytes in `skipped` are left out.
pub fn pieces<'a>(
    kind: &'a Kind,
    skipped: &[Range<usize>],
    notation: Notation,
) -> [Vec<Piece<'a>>; 2] {
    let (line, header_end, body_start) =
        (&*kind.first.text, kind.header_end, kind.first.body_start);
    let start = match kind.slots.iter().find(|slot| slot.cell.role != Role::Source) {
        Some(first) if first.cell.role == Role::Time && first.cell.span().end <= header_end => {
            let after = line.span(first.cell.span().end..header_end);
            header_end - after.trim_start_matches([']', ')', ' ', '\t', ',', '|', ':']).len()
        }
        _ => body_start,
    };
    // The lines that continue an event have its source.
    let source = if kind.parent.is_none() { 0..kind.first.source_end } else { 0..0 };
    let [mut source, header, message] =
        [source, start..header_end, header_end..line.len()].map(|part| {
            let (mut pieces, mut at) = (Vec::with_capacity(USUAL_PIECES), part.start);
            let mut slots =
                kind.slots.iter().filter(|slot| part.contains(&slot.cell.span().start)).peekable();
            for skip in skipped
                .iter()
                .filter(|skip| part.contains(&skip.start))
                .chain([&(part.end..part.end)])
            {
                while let Some(slot) = slots.next_if(|slot| slot.cell.span().start < skip.start) {
                    let span = slot.cell.span();
                    if span.start >= at
                        && let Some(brief) = stand_in(kind, slot, notation)
                    {
                        pieces.extend([
                            Piece::Text(line.span(at..span.start)),
                            Piece::Value { slot, brief },
                        ]);
                        at = span.end;
                    }
                }
                pieces.push(Piece::Text(line.span(at.min(skip.start)..skip.start)));
                at = skip.end;
            }
            pieces
        });
    source.extend(header);
    [source, message]
}

pub fn brief(pieces: &[Piece]) -> String {
    let mut text = String::with_capacity(pieces.iter().map(|piece| piece.brief().len()).sum());
    text.extend(pieces.iter().map(Piece::brief));
    text
}

/// The whole template in its briefest form.
pub fn line(kind: &Kind, notation: Notation) -> String {
    let [header, message] = pieces(kind, &[], notation).map(|pieces| brief(&pieces));
    tidy_header(&header, notation) + &message
}

/// A header without its padding, and with one mark for a run of values that are not shown.
pub fn tidy_header(header: &str, notation: Notation) -> String {
    let (mut tidy, mut last) = (String::with_capacity(header.len() + 1), "");
    for word in header.split_ascii_whitespace() {
        if std::mem::replace(&mut last, word) != word || !word.chars().eq([notation.blank]) {
            tidy.extend([word, " "]);
        }
    }
    if !header.ends_with([' ', '\t']) {
        tidy.pop();
    }
    tidy
}

/// The cell's briefest form, unless that is its text.
fn stand_in(kind: &Kind, slot: &Slot, notation: Notation) -> Option<String> {
    let blank = notation.blank;
    let (span, line) = (slot.cell.span(), &*kind.first.text);
    let (first, in_header) = (line.span(span.clone()), slot.is_unnamed_header(kind));
    let is_grave = kind.alarm.severity > Severity::Routine;
    if slot.cell.role == Role::Time {
        return Some(blank.to_string());
    }
    let Some(column) = &slot.column else {
        if in_header && let Some(class) = class_name(first) {
            return Some(format!("{blank}.{class}"));
        }
        let digits = digits(first);
        // Ids in a header would keep its kinds from sharing it.
        let is_id = in_header
            && slot.cell.role != Role::Outcome
            && digits > 0
            && (slot.cell.skeleton == 0 || digits > 1);
        let is_long = is_id || digits >= LONG_DIGITS && slot.cell.role != Role::Outcome;
        let is_masked = is_long && slot.cell.role != Role::Source;
        // A warning's one value may turn out to be where it concentrates.
        let is_place = is_grave && slot.is_named(kind) && !slot.fixed;
        return if is_masked {
            Some(undigited(first, blank))
        } else {
            is_place.then(|| first.to_owned())
        };
    };
    let values = || column.values().iter().map(|value| &*value.text);
    let is_common = |part: &str| digits(part) == 0 && values().all(|value| value.contains(part));
    if slot.cell.role == Role::Source && (is_grave || column.values().len() <= FEW_WORDS) {
        let names =
            if is_grave { column.list(FEW_WORDS) } else { values().collect::<Vec<_>>().join("|") };
        if is_grave || !slot.uniform {
            return Some(notation.around(&names));
        }
    }
    // The name of a month or a day is a word, and yet lines that differ in one count as uniform.
    if slot.uniform && (slot.cell.skeleton != 0 || shape::words(first).next().is_none()) {
        return Some(mask(first, blank, |_| true, is_common));
    }
    let is_bare = !in_header
        && values().all(|value| {
            value.len() <= 32 && !value.contains(|c: char| !c.is_alphabetic() && !"_.-".contains(c))
        });
    let limit = if is_bare { FEW_BARE_WORDS } else { FEW_WORDS };
    let mut forms: Vec<String> = Vec::new();
    for value in values() {
        let is_cheap = digits(value) < LONG_DIGITS && column.values().len() <= limit;
        let form = if is_cheap { value.to_owned() } else { undigited(value, blank) };
        if !forms.contains(&form) {
            forms.push(form);
        }
        if forms.len() > limit {
            break;
        }
    }
    let is_listed = column.distinct().is_some()
        && forms.len() <= limit
        && forms.iter().map(String::len).sum::<usize>() <= VALUE_BYTES;
    Some(match forms.as_slice() {
        [only] if is_listed => only.clone(),
        _ if is_listed => notation.around(&forms.join("|")),
        _ => Some(mask(first, blank, is_common, is_common))
            .filter(|pattern| column.distinct().is_some() && pattern.contains(['/', '.']))
            .filter(|pattern| values().all(|value| fits(pattern, value, blank)))
            .unwrap_or_else(|| blank.to_string()),
    })
}

/// The class in a logger's name such as `org.example.shop.Cart`.
fn class_name(name: &str) -> Option<&str> {
    let (package, class) = name.rsplit_once('.')?;
    let is_package = package.bytes().filter(|&byte| byte == b'.').count() >= 2
        && package.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.'));
    (is_package && class.starts_with(char::is_uppercase)).then_some(class)
}

/// Whether the value is the pattern with some text for each mark.
fn fits(pattern: &str, value: &str, blank: char) -> bool {
    let Some((start, rest)) = pattern.split_once(blank) else { return pattern == value };
    let (middle, end) = rest.rsplit_once(blank).unwrap_or(("", rest));
    let inside = value.strip_prefix(start).and_then(|value| value.strip_suffix(end));
    let found = |inside| {
        middle
            .split(blank)
            .try_fold(inside, |rest: &str, part| rest.split_once(part).map(|(_, after)| after))
    };
    inside.and_then(found).is_some()
}

fn undigited(value: &str, blank: char) -> String {
    mask(value, blank, |_| true, |gap| digits(gap) == 0)
}

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

/// The value's words that are shown, with a mark for each stretch between them that does not stay.
fn mask(
    value: &str,
    blank: char,
    shown: impl Fn(&str) -> bool,
    stays: impl Fn(&str) -> bool,
) -> String {
    let (mut masked, mut at) = (String::with_capacity(value.len()), 0);
    for (start, word) in
        shape::words(value).filter(|(_, word)| shown(word)).chain([(value.len(), "")])
    {
        let gap = value.span(at..start);
        if gap.is_empty() || stays(gap) && gap.len() < value.len() {
            masked += gap;
        } else {
            let is_mark = |c: &char| c.is_ascii_punctuation() || *c == ' ';
            masked.extend(
                gap.chars()
                    .next()
                    .filter(|c| is_mark(c) && (at > 0 || *c == '/') && stays(gap.span(..1))),
            );
            masked.push(blank);
            masked.extend(
                gap.chars().next_back().filter(|c| is_mark(c) && !word.is_empty() && gap.len() > 1),
            );
        }
        masked += word;
        at = start + word.len();
    }
    text::clip(&masked, VALUE_BYTES * 2).into_owned()
}
