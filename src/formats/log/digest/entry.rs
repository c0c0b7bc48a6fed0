//! The entry for one kind of line: its count, its template and its times.

use super::page::{Entry, Fragment};
use super::values::Context;
use super::{Builder, lines_for_length, verbatim};
use crate::formats::log::shift;
use crate::formats::log::template::{self, Piece};
use crate::judge::events::{SPARE, Verdict};
use crate::mine::kind::Kind;
use crate::mine::pace::Pace;
use crate::select::{Merit, Need, Unit};
use crate::text::{self, Slice};

/// A template is offered in stretches, so that its start fits any budget and its tail need not.
/// The first ends near this many bytes, and each of the others at three times the one before...
const OPENING_BYTES: usize = 72;
/// ...or after this many more.
const STRETCH_BYTES: usize = 700;
/// The stretches after this many are shown only while the allowance lasts.
const ESSENTIAL_STRETCHES: usize = 3;
/// A stretch ends between words, unless the word has this many bytes.
const LONGEST_WORD: usize = 40;
const HEADING_BYTES: usize = 80;

impl<'a> Builder<'a> {
    /// The entry of the log's nth kind. `above` is the unit of the event that its lines belong to.
    pub(super) fn entry(&mut self, nth: usize, above: Option<usize>) -> Entry {
        let (kind, verdict) = (&self.log.kinds.all[nth], self.events.verdicts[nth]);
        let [header, message] = template::pieces(kind, &self.shared.skipped(kind), self.notation);
        let is_alone = kind.count == 1 && kind.exact;
        let mut label = match is_alone {
            true => format!("{}:", self.page.lines_before + kind.first.number),
            false => format!("×{}{}", kind.count, if kind.exact { "" } else { "+" }),
        };
        let note = self.past(nth);
        label.extend(note.iter().map(|note| format!(" ({note})")));

        let header_unit = self.header_unit(&template::brief(&header));
        let words = template::brief(&message);
        let stretches = stretches(message);
        let opening = format!(" {label} {}\n", template::brief(&stretches[0]));
        // Every kind gets its opening before any of its merit gets more. Among failures, the
        // earlier goes first.
        let rank = |depth: usize| match (depth, verdict.words.merit) {
            (0, merit) if merit < Merit::Failure => lines_for_length(kind.count, &words),
            _ => -(depth as f32),
        };
        let under = if verdict.is_grave() { above.or(header_unit) } else { above };
        let unit = self.unit(verdict.words.ranked(rank(0)).under(under), &opening, "");
        self.firsts.push((unit, &kind.first));

        let mut context = Context::new(kind, unit, verdict);
        let mut entry = Entry {
            unit,
            label,
            lines: kind.count,
            only_line: (is_alone && note.is_none()).then_some(kind.first.number),
            is_usual: verdict.words.need == Need::Spare,
            is_part: above.is_some(),
            header_unit,
            header: header.iter().map(|piece| self.part(piece, &mut context)).collect(),
            ..Entry::default()
        };
        for (depth, stretch) in stretches.iter().enumerate() {
            if depth > 0 {
                let (text, before) = (template::brief(stretch), context.unit);
                let more =
                    if depth < ESSENTIAL_STRETCHES { verdict.words } else { verdict.details };
                context.unit = self.unit(more.ranked(rank(depth)).under(Some(before)), &text, "");
                let fuller = vec![(context.unit, String::new())];
                entry.message.push(Fragment {
                    gate: Some(before),
                    text: "…".into(),
                    fuller,
                    is_in_rows: false,
                });
            }
            for piece in stretch {
                let part = self.part(piece, &mut context);
                entry.message.push(Fragment { gate: Some(context.unit), ..part });
            }
        }
        self.roster(kind, &mut entry, context.unit, verdict);
        entry.lists = std::mem::take(&mut context.lists);
        self.when(nth, &mut entry);
        self.notes(nth, &mut entry);
        self.traces(kind, &mut entry, verdict);
        if above.is_none() && note.is_none() {
            self.first_line(kind, context.unit, verdict, &words);
        }
        entry
    }

    /// What an entry's label says of its kind in the baseline.
    fn past(&self, nth: usize) -> Option<String> {
        let (changes, parent) = (self.events.changes.as_ref()?, self.log.kinds.all[nth].parent);
        let is_in_new_event = parent.is_some_and(|parent| changes.earlier.twin(parent).is_none());
        match changes.earlier.twin(nth) {
            None => (changes.earlier.is_complete() && !is_in_new_event).then(|| "new".to_owned()),
            Some(_) if parent.is_some() && changes.is_usual(nth) => None,
            Some(twin) => Some(format!("was ×{}", twin.count)),
        }
    }

    /// A header is shared by many kinds, and they can be read without it.
    fn header_unit(&mut self, header: &str) -> Option<usize> {
        let header = template::tidy_header(header, self.notation);
        if header.is_empty() {
            return None;
        }
        let need = if self.events.changes.is_some() { Need::Wanted } else { Need::Essential };
        let known = self.headers.get(&header).copied();
        let unit = known.unwrap_or_else(|| {
            self.unit(Unit::new(need, Merit::Sample).ranked(f32::MAX), &header, "")
        });
        self.headers.insert(header, unit);
        Some(unit)
    }

    /// A kind's first line, which says everything if there is no other. `entry` is the unit that
    /// completes the template.
    fn first_line(&mut self, kind: &'a Kind, entry: usize, verdict: Verdict, template: &str) {
        // A line that would be cut says less than its template does.
        let replaces = kind.count == 1 && !verbatim::is_long(&kind.first.text);
        let unit = if replaces { verdict.line } else { Unit { need: Need::Spare, ..verdict.line } };
        let shown = self.line(&kind.first, unit.ranked(lines_for_length(1, template)), 0);
        if replaces && self.page.units[shown].parent.is_none() {
            self.page.units[shown].parent = Some(entry);
            template.clone_into(&mut self.page.costs[shown].replaced);
        }
    }

    /// When a kind was first and last seen, and where it bunches.
    fn when(&mut self, nth: usize, entry: &mut Entry) {
        let (kind, verdict) = (&self.log.kinds.all[nth], self.events.verdicts[nth]);
        let (first, last, timeline) = (kind.first.number, kind.last_number, &self.log.timeline);
        let before = self.page.lines_before;
        let text = match kind.times.span() {
            Some(span) => format!(" @{}", timeline.spell_span(span.first, span.last)),
            None if kind.count > 1 && kind.parent.is_none() => {
                format!(" (lines {}-{})", before + first, before + last)
            }
            None => return,
        };
        let (pace, claim) = &self.events.paces[nth];
        let bursts = if claim.need == Need::Spare { &pace.bursts[..] } else { &[] };
        let bunches = bursts.iter().map(|burst| {
            format!(", {} of them {}", burst.events, timeline.spell_span(burst.first, burst.last))
        });
        let bunches: String = bunches.collect();
        // The times of a routine kind that runs all through the log are the log's own.
        let is_throughout = kind
            .times
            .span()
            .zip(timeline.times.span())
            .map_or((last - first) * 10 > self.log.lines * 9, |(own, all)| {
                own.seconds() * 20 > all.seconds() * 19
            });
        let is_told = is_throughout && bunches.is_empty() && !verdict.is_grave();
        let unit = if is_told { SPARE } else { verdict.facts };
        let mut under = Some(entry.unit);
        for text in [text, bunches].into_iter().filter(|text| !text.is_empty()) {
            let part =
                self.gated(unit.ranked(lines_for_length(kind.count, &text)).under(under), text);
            under = part.gate;
            entry.message.push(part);
        }
    }

    /// The lines beneath an entry that say where it stood and what changed in it.
    fn notes(&mut self, nth: usize, entry: &mut Entry) {
        let (events, teller) = (self.events, self.teller());
        let (kind, verdict) = (&self.log.kinds.all[nth], events.verdicts[nth]);
        let mut notes = Vec::new();
        // One heading is the whole log's, and a routine kind that is under many belongs to none.
        if self.log.headings > 1
            && kind.parent.is_none()
            && (verdict.is_grave() || kind.headings.len() == 1)
        {
            let unit = if verdict.is_grave() { verdict.origin } else { verdict.details };
            notes.extend(self.headings(kind).map(|text| (unit, text)));
        }
        if let (Pace { rates: Some(rates), .. }, unit) = &events.paces[nth] {
            notes.push((*unit, format!("shift in rate: {}", teller.rates(rates))));
        }
        let shifts = events.shifts.iter().filter(|(shift, _)| shift.kind == nth);
        notes.extend(shifts.map(|(shift, unit)| (*unit, teller.shift(shift))));
        for (slot, difference) in events.changes.iter().flat_map(|it| &it.differences[nth]) {
            notes.push((
                Unit::new(Need::Essential, Merit::Odd),
                shift::difference(kind, slot, difference),
            ));
        }
        for (unit, text) in notes {
            let part = self.gated(unit.under(Some(entry.unit)), text + "\n");
            entry.notes.push(part);
        }
    }

    /// `×3 under "===== web-2" (line 125)`
    fn headings(&self, kind: &Kind) -> Option<String> {
        let under = kind.headings.iter().map(|(heading, count)| {
            let count = if *count == kind.count { String::new() } else { format!("×{count} ") };
            let (text, number) = (text::clip(&heading.text, HEADING_BYTES), heading.number);
            format!("{count}under \"{text}\" (line {})", self.page.lines_before + number)
        });
        let elsewhere = kind.count - kind.headings.iter().map(|(_, count)| count).sum::<usize>();
        let elsewhere = (elsewhere > 0).then(|| format!("×{elsewhere} elsewhere"));
        (!kind.headings.is_empty()).then(|| under.chain(elsewhere).collect::<Vec<_>>().join(", "))
    }
}

/// The pieces in one stretch or more. A short remainder stays with the stretch before it.
fn stretches(pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    let total: usize = pieces.iter().map(|piece| piece.brief().len()).sum();
    let next = |end: &usize| Some((end * 3).min(end + STRETCH_BYTES));
    let is_worth_a_cut = |end: &usize| end + (end / 2).min(STRETCH_BYTES / 2) < total;
    let mut ends =
        std::iter::successors(Some(OPENING_BYTES), next).take_while(is_worth_a_cut).peekable();
    let (mut stretches, mut stretch, mut length) = (Vec::new(), Vec::new(), 0);
    for mut piece in pieces {
        while let Some(end) = ends.next_if(|&end| length + piece.brief().len() > end) {
            if let Piece::Text(text) = &mut piece {
                let head = text.span(..end.saturating_sub(length));
                let gap = head.rfind([' ', ',']).filter(|gap| head.len() - gap < LONGEST_WORD);
                let head = gap.map_or(head, |gap| head.span(..=gap));
                stretch.push(Piece::Text(head));
                (*text, length) = (text.span(head.len()..), length + head.len());
            }
            stretches.push(std::mem::take(&mut stretch));
        }
        length += piece.brief().len();
        stretch.push(piece);
    }
    stretches.push(stretch);
    stretches
}
