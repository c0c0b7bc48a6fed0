//! What `--follow` prints at the end of a period: the repeats as counts, and what has shifted.

use std::fmt::Write;

use super::notation::Notation;
use super::shift::Teller;
use super::template::{self, Piece};
use crate::judge::events::Watch;
use crate::mine::column::Column;
use crate::mine::kind::Kind;
use crate::text;

/// The kinds that a tally names, and the bytes it gives to each.
const TALLIED: usize = 20;
const TEMPLATE_BYTES: usize = 300;

/// Ends the watch's period.
pub fn tally(watch: &mut Watch) -> String {
    let mut tally = String::new();
    let (repeats, forgotten) = watch.repeats();
    let (named, others) = repeats.split_at(TALLIED.min(repeats.len()));
    let notation = Notation::for_kinds(named.iter().map(|&(kind, _)| kind));
    for (kind, repeats) in named {
        let line = measured(kind, &repeats.columns, notation);
        let _ = writeln!(tally, "×{} {}", repeats.count, text::clip(&line, TEMPLATE_BYTES));
    }
    let others = forgotten + others.iter().map(|(_, repeats)| repeats.count).sum::<usize>();
    if others > 0 {
        let _ = writeln!(tally, "… {} of other kinds", text::counted(others, "line"));
    }
    if let noise @ 1.. = watch.noise() {
        let _ = writeln!(tally, "… {} dropped by your rules", text::counted(noise, "line"));
    }
    tally
}

/// What has shifted since this was last asked, each under its kind's template.
pub fn shifted(watch: &mut Watch) -> String {
    let mut said = String::new();
    let mut say = |kind: Option<&Kind>, shift: String| {
        if let Some(kind) = kind {
            let line = template::line(kind, Notation::for_kinds([kind].into_iter()));
            let _ = write!(said, "{}\n  ", text::clip(&line, TEMPLATE_BYTES));
        }
        let _ = writeln!(said, "{shift}");
    };
    let (log, rates) = watch.rates();
    let teller = Teller { log, lines_before: 0, until: "so far" };
    for (kind, rates) in rates {
        let subject = if kind.is_some() { "rate" } else { "the rate of all events" };
        say(kind, format!("shift in {subject}: {}", teller.rates(&rates)));
    }
    let (latest, lines_before) = watch.latest();
    let teller = Teller { log: &latest, lines_before, until: "so far" };
    for shift in watch.shifts(&latest, lines_before) {
        say(Some(&latest.kinds.all[shift.kind]), teller.shift(&shift));
    }
    said
}

/// The kind's template, with the range and the median of each place that measures something.
fn measured(kind: &Kind, columns: &[Column<()>], notation: Notation) -> String {
    let [header, message] = template::pieces(kind, &[], notation);
    let mut line = template::tidy_header(&template::brief(&header), notation);
    for piece in message {
        let column = match piece {
            Piece::Value { slot, .. } if slot.measures(kind) => {
                kind.slots.iter().zip(columns).find(|(it, _)| std::ptr::eq(*it, slot))
            }
            _ => None,
        };
        match column {
            Some((_, column)) if column.count() > 0 => {
                line += &notation.around(&column.describe(1))
            }
            _ => line += piece.brief(),
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::select::Focus;

    /// What is said of rates, and in which second, if five minutes are followed in periods of ten
    /// seconds. `retries` gives their number per second, beside ten requests.
    fn followed(seed: u64, retries: impl Fn(usize) -> f64) -> Vec<(usize, String)> {
        let (mut rng, mut watch, mut said) = (Rng::with_seed(seed), Watch::new(), Vec::new());
        for end in (10..=300).step_by(10) {
            let mut lines = Vec::new();
            for tick in (end - 10) * 50..end * 50 {
                let second = tick / 50;
                for (message, rate) in [("served a page", 10.0), ("retrying", retries(second))] {
                    if rng.f64() * 50.0 < rate {
                        let (minute, second) = (second / 60, second % 60);
                        lines
                            .push(format!("2029-07-14T09:{minute:02}:{second:02}Z INFO {message}"));
                    }
                }
            }
            watch.judge(&lines.iter().map(String::as_str).collect::<Vec<_>>(), &Focus::default());
            let (log, rates) = watch.rates();
            let teller = Teller { log, lines_before: 0, until: "so far" };
            said.extend(
                rates.iter().filter(|it| it.0.is_some()).map(|it| (end, teller.rates(&it.1))),
            );
            assert!(retries(0) != retries(150) || rates.iter().all(|it| it.0.is_some()), "{seed}");
        }
        said
    }

    #[test]
    fn even_rates_have_no_findings_however_often_they_are_looked_at() {
        let has_finding =
            |&seed: &u64| !followed(seed, |_| [0.1, 0.5, 3.0, 12.0][seed as usize % 4]).is_empty();
        let false_findings: Vec<u64> = (0..100).filter(has_finding).collect();
        assert!(false_findings.len() <= 1, "{false_findings:?}");
    }

    #[test]
    fn a_surge_or_a_stop_is_told_once_as_it_begins_and_once_as_it_ends() {
        for seed in 0..20 {
            let (usual, odd) = [(1.0, 8.0), (4.0, 0.0)][seed as usize % 2];
            let said = followed(seed, |at| if (120..200).contains(&at) { odd } else { usual });
            let [(121..=150, onset), (201..=230, end)] = &said[..] else {
                panic!("{seed}: {said:?}")
            };
            assert!(onset.ends_with("so far") && end.contains("back to"), "{said:?}");
        }
    }
}
