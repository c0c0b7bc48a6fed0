//! The stack traces beneath a kind of line. The innermost frame and the application's own go first.

use super::page::{Entry, Frames};
use super::{Builder, LINE_BYTES};
use crate::judge::events::Verdict;
use crate::mine::kind::Kind;
use crate::select::{Merit, Need, Unit};
use crate::signals::frame::is_library;
use crate::text::{self, Slice};

/// This many of the application's frames are shown without a budget to fill.
const OWN_FRAMES: usize = 4;

impl Builder<'_> {
    pub(super) fn traces(&mut self, kind: &Kind, entry: &mut Entry, verdict: Verdict) {
        for (variant, trace) in kind.traces.iter().enumerate() {
            // A frame's source line stays under its place, and its carets under what they mark.
            let indent = |line: &str| line.len() - line.trim_start().len();
            let margin = trace.frames.iter().map(|line| indent(line.body())).min().unwrap_or(0);
            let mut own = 0;
            for (depth, frame) in trace.innermost_first().into_iter().enumerate() {
                let is_own = !is_library(frame[0].body());
                own += usize::from(is_own);
                let unit = match depth {
                    _ if (depth == 0 || is_own && own == 1) && variant == 0 => verdict.origin,
                    0 => verdict.details,
                    _ if is_own && own <= OWN_FRAMES => verdict.details,
                    _ => Unit::new(Need::Spare, Merit::Context),
                };
                let mut unit =
                    unit.ranked(1.0 / (1 + variant + depth) as f32).under(Some(entry.unit));
                for line in frame {
                    let whole = line.body().span(margin..);
                    let mut part = self.gated(unit, text::clip(whole, LINE_BYTES).into_owned());
                    // The lines of one frame hang on its first, which names the place.
                    unit = unit.under(part.gate);
                    part.gate.inspect(|&unit| self.page.costs[unit].added += "\n  …\n");
                    if part.text.len() < whole.len() {
                        let rest = Unit::new(Need::Spare, Merit::Routine).under(part.gate);
                        part.fuller.push((self.unit(rest, whole, &part.text), whole.to_owned()));
                    }
                    self.page.frames.insert(line.number, part);
                }
            }
            let label = (trace.count < kind.count).then(|| format!("in {} of them:", trace.count));
            let lines = trace.frames.iter().map(|frame| frame.number).collect();
            entry.traces.push(Frames { label, lines });
        }
    }
}
