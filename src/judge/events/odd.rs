//! The lines of a log that are worth showing as they are, and why.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::verdict::RARE_EVENT;
use super::{Changes, Field, Form, Verdict, finding};
use crate::mine::kind::Kind;
use crate::mine::line::Line;
use crate::mine::miner::Mined;
use crate::mine::pace::Pace;
use crate::select::{Merit, Need, Unit};
use crate::signals::severity::Severity;
use crate::signals::shape;

/// The events before this many kinds of error are shown, and this many for each.
const ONSETS: usize = 2;
const LEAD_UP: usize = 2;
/// An event leads up to an error that comes within this many seconds or, without times, lines.
const NEAR_SECONDS: i64 = 600;
const NEAR_LINES: usize = 20;
/// The events that ended this many runs of failures are shown.
const SEQUELS: usize = 3;
/// If a field has no more rare values than this, all their lines are offered.
const FEW_VALUES: usize = 3;
/// Of a value that came more often than this, one line is as good an example as several.
const EXAMPLED: usize = 30;

pub struct OddLine<'a> {
    pub line: &'a Line,
    pub unit: Unit,
    /// Where to look in it.
    pub offset: usize,
    pub why: Why<'a>,
}

#[derive(Clone, Copy)]
pub enum Why<'a> {
    /// A word or a number that the line shows by itself.
    Plain,
    /// It has a value that only so many of its kind have.
    RareValue { value: &'a str, count: usize },
    /// It came shortly before errors began in this line.
    Before { onset: usize, seconds: Option<i64> },
    /// It is the first news of a value that so many failures had.
    After { value: &'a str, failures: usize },
}

/// A line that stands out among its like.
struct Exception<'a> {
    /// How many lines have shown what is odd about the same field.
    earlier: usize,
    /// In bits.
    surprise: f32,
    line: &'a Line,
    offset: usize,
    why: Why<'a>,
}

pub fn lines<'a>(
    log: &'a Mined,
    verdicts: &[Verdict],
    paces: &[(Pace, Unit)],
    changes: Option<&Changes>,
) -> Vec<OddLine<'a>> {
    let mut all = lead_up(log, paces);
    let sequels = log.sequels.iter().take(SEQUELS).map(|sequel| OddLine {
        line: &sequel.line,
        unit: Unit::new(Need::Essential, Merit::Odd),
        offset: 0,
        why: Why::After { value: &sequel.value, failures: sequel.failures },
    });
    all.extend(sequels);

    let words = log.oddities.iter().map(|oddity| Exception {
        earlier: 0,
        surprise: oddity.surprise,
        line: &oddity.line,
        offset: oddity.offset,
        why: Why::Plain,
    });
    let mut found: Vec<Exception> = Vec::new();
    for (nth, kind) in log.kinds.all.iter().enumerate().filter(|(_, kind)| !kind.has_all_lines()) {
        for slot in &kind.slots {
            let Some(column) = &slot.column else { continue };
            found.extend(in_field(&Field::new(kind, slot, column, verdicts[nth]), nth, changes));
        }
    }
    found.extend(words);
    let known = changes.iter().flat_map(|changes| &changes.earlier.log.oddities);
    let known: Vec<u64> = known.map(|oddity| shape::of(&oddity.line.text)).collect();
    found.retain(|odd| known.is_empty() || !known.contains(&shape::of(&odd.line.text)));
    found.sort_by(|a, b| {
        let by_surprise = b.surprise.total_cmp(&a.surprise);
        a.earlier.cmp(&b.earlier).then(by_surprise).then(a.line.number.cmp(&b.line.number))
    });
    let mut seen = HashSet::default();
    found.retain(|odd| seen.insert(odd.line.number));
    all.extend(found.into_iter().enumerate().map(|(nth, Exception { line, offset, why, .. })| {
        OddLine { line, unit: finding(nth), offset, why }
    }));
    all
}

/// The lines that hold a field's rare values and its outliers, unless the baseline had them.
fn in_field<'a>(field: &Field<'a>, nth: usize, changes: Option<&Changes>) -> Vec<Exception<'a>> {
    let &Field { slot, column, .. } = field;
    if field.is_idle() {
        return Vec::new();
    }
    let (offset, lines) = (slot.cell.span().start, column.count() as f32);
    let mut found = Vec::new();
    for (value, count, witnesses) in column.exceptions(field.form == Form::Measure) {
        if !changes.is_some_and(|changes| changes.had_value(nth, slot, value)) {
            let (surprise, why) =
                ((lines / count as f32).log2() - 1.0, Why::RareValue { value, count });
            let lines = witnesses.iter().take(if count > EXAMPLED { 1 } else { count }).enumerate();
            found.extend(lines.map(|(earlier, line)| Exception {
                earlier,
                surprise,
                line,
                offset,
                why,
            }));
        }
    }
    // The first line of each value goes before a second of any. Trouble has its summary to name
    // them all.
    found.sort_by(|a, b| a.earlier.cmp(&b.earlier).then(b.surprise.total_cmp(&a.surprise)));
    let values = found.iter().filter(|odd| odd.earlier == 0).count();
    found.truncate(if field.kind.alarm.severity > Severity::Routine {
        1
    } else if values > FEW_VALUES {
        FEW_VALUES
    } else {
        usize::MAX
    });
    found.iter_mut().enumerate().for_each(|(earlier, odd)| odd.earlier = earlier);
    if let (Form::Measure, Some(numbers)) = (field.form, column.measure()) {
        let mut far: Vec<_> = numbers.outliers().collect();
        far.retain(|&(distance, _)| !changes.is_some_and(|it| it.had_outlier(nth, slot, distance)));
        far.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        // The summary has the next highest, so one line is enough unless they lie both ways.
        for (earlier, (distance, line)) in far.into_iter().take(2).enumerate() {
            // No line is more surprising than the one in all of its kind's.
            let surprise = (distance as f32).powi(2).min(lines).log2();
            found.push(Exception { earlier, surprise, line, offset, why: Why::Plain });
        }
    }
    found
}

/// The last rare events before the commonest errors begin, one of which is often their cause.
fn lead_up<'a>(log: &'a Mined, paces: &[(Pace, Unit)]) -> Vec<OddLine<'a>> {
    if log.timeline.is_newest_first() {
        return Vec::new();
    }
    let events = || log.kinds.all.iter().zip(paces).filter(|(kind, _)| kind.parent.is_none());
    let is_error = |kind: &Kind| kind.alarm.severity >= Severity::Error;
    let mut errors: Vec<_> = events().filter(|(kind, _)| is_error(kind)).collect();
    errors.sort_by_key(|(kind, _)| Reverse(kind.count));
    let mut lines = Vec::new();
    for (error, (pace, _)) in errors.into_iter().take(ONSETS) {
        let from = pace.onset().unwrap_or(i64::MIN);
        let start = error.times.periods().iter().find(|period| period.first.time.seconds >= from);
        let onset = start.map_or(error.first.number, |start| start.first.line);
        let ahead =
            |kind: &Kind| Some(start?.first.time.seconds - kind.times.span()?.first.time.seconds);
        // What is nearer to the log's start than to the error, as a start-up line is, tells nothing.
        let calm = start.zip(log.timeline.times.span());
        let calm = calm.map_or(0, |(start, all)| start.first.time.seconds - all.first.time.seconds);
        let is_near = |kind: &Kind| {
            let is_just_above =
                (kind.first.number + 1..=kind.first.number + NEAR_LINES).contains(&onset);
            let most = if is_just_above { NEAR_SECONDS } else { NEAR_SECONDS.min(calm / 2) };
            match ahead(kind) {
                Some(0) => kind.first.number < onset,
                Some(seconds) => (0..=most).contains(&seconds),
                None => is_just_above,
            }
        };
        let rare = events().map(|(kind, _)| kind).filter(|kind| kind.count <= RARE_EVENT);
        let mut rare: Vec<&Kind> = rare.filter(|kind| !is_error(kind) && is_near(kind)).collect();
        // What stands under another heading happened somewhere else.
        let heading = |kind: &Kind| kind.headings.first().map(|(heading, _)| heading.number);
        rare.retain(|kind| heading(kind) == heading(error));
        rare.sort_by_key(|kind| (ahead(kind), Reverse(kind.first.number)));
        let claims =
            [Unit::new(Need::Essential, Merit::Odd), Unit::new(Need::Wanted, Merit::Sample)];
        for (kind, unit) in rare.into_iter().take(LEAD_UP).zip(claims) {
            let why = Why::Before { onset, seconds: ahead(kind) };
            lines.push(OddLine { line: &kind.first, unit, offset: 0, why });
        }
    }
    lines
}
