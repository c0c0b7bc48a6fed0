//! Shortens an input of several formats: each part by its own, under one marker and one budget.

use std::convert::Infallible;

use super::cut::{Cut, Cutter};
use super::form::{Form, Forms};
use crate::select::{BY_LINES, Focus, Heading, Omission, SharedBudget};
use crate::sniff::Part;
use crate::text;
use crate::{marker, tokens};

pub struct Parts<'a> {
    parts: &'a [Part<'a>],
    /// Each part's shortest form that omits nothing.
    forms: Vec<Form>,
}

impl<'a> Parts<'a> {
    pub fn new(parts: &'a [Part<'a>]) -> Self {
        let least =
            |part: &Part| Forms::of(part, marker::part).least(tokens::measure(part.text), None);
        Self { parts, forms: parts.iter().map(least).collect() }
    }

    /// The input with nothing omitted, unless that is the input itself.
    pub fn whole(&self) -> Option<Form> {
        self.forms.iter().any(|form| form.text.is_some()).then(|| {
            let has_notice = self.forms.iter().any(|form| form.has_notice);
            let notice = if has_notice { marker::notice(marker::PARTS, "") } else { String::new() };
            Form::new(notice + &self.join(&[]), has_notice)
        })
    }

    /// The input with what pays, or what the budget forces, left out of each part.
    pub fn cut<'n>(
        &self,
        focus: &Focus,
        may_cut_content: bool,
        budget: Option<usize>,
        name: impl Fn() -> &'n str,
    ) -> Option<Cut> {
        let cut = |at: usize, budget: Option<usize>| {
            let part = &self.parts[at];
            let cutter = Cutter {
                document: &*part.document,
                format: part.format,
                text: Some(part.text),
                lines_before: part.lines_before,
                focus,
                heading: &|| Heading::Part(part.format),
            };
            let own = may_cut_content.then(|| cutter.own()).flatten();
            cutter.choose(own, self.forms[at].size(part.text, budget))
        };
        let mut cuts: Vec<_> = (0..self.parts.len()).map(|at| cut(at, None)).collect();
        let free = self.marked(&cuts, &name);
        let size = |at: usize, cuts: &[Option<Cut>]| {
            cuts[at].as_ref().map_or(self.forms[at].tokens, |cut| cut.tokens)
        };
        let Some(budget) = budget.filter(|&most| free.as_ref().is_none_or(|it| it.tokens > most))
        else {
            return free;
        };
        let plain_title = tokens::count(&marker::plain_part());
        let frame = tokens::count(&self.marker(self.lines(), name())) + plain_title * cuts.len();
        let shared_budget = Some(SharedBudget::new(budget.saturating_sub(frame)))
            .filter(|it| it.serves(cuts.len()))?;
        let sizes: Vec<u64> = (0..cuts.len()).map(|at| size(at, &cuts) as u64).collect();
        let Ok(()) = shared_budget.split(&sizes, |at, share| {
            if size(at, &cuts) > share {
                cuts[at] = cut(at, Some(share));
            }
            Ok::<_, Infallible>(size(at, &cuts))
        });
        self.marked(&cuts, name).filter(|cut| tokens::count(&cut.text) <= budget)
    }

    /// All of the parts under one marker, if any of them is cut.
    fn marked<'n>(&self, cuts: &[Option<Cut>], name: impl Fn() -> &'n str) -> Option<Cut> {
        let dropped = self.parts.iter().zip(cuts).flat_map(|(part, cut)| {
            cut.iter().flat_map(|cut| &cut.dropped).map(|Omission { lines, reason }| Omission {
                lines: part.lines_before + lines.start..part.lines_before + lines.end,
                reason: reason.clone(),
            })
        });
        let dropped: Vec<Omission> = dropped.collect();
        cuts.iter().any(Option::is_some).then(|| {
            let hidden = dropped.iter().map(|it| it.lines.len()).sum();
            let text = self.marker(hidden, name()) + &self.join(cuts);
            Cut { tokens: tokens::measure(&text), text, dropped }
        })
    }

    fn marker(&self, hidden: usize, name: &str) -> String {
        marker::marker(&format!("{hidden} of {} lines folded", self.lines()), name, BY_LINES)
    }

    fn lines(&self) -> usize {
        self.parts.last().map_or(0, |last| last.lines_before + text::lines(last.text).count())
    }

    /// Each part's cut if it has one, and else its form. A part needs a title if it is not plain
    /// text, or follows one that is not.
    fn join(&self, cuts: &[Option<Cut>]) -> String {
        let (mut body, mut follows_title) = (String::new(), false);
        for (at, (part, form)) in self.parts.iter().zip(&self.forms).enumerate() {
            let cut = cuts.get(at).and_then(Option::as_ref);
            let has_title = cut.is_some() || form.has_notice;
            if !body.is_empty() && !body.ends_with('\n') {
                body.push('\n');
            }
            if std::mem::replace(&mut follows_title, has_title) && !has_title {
                body += &marker::plain_part();
            }
            body += cut.map(|cut| cut.text.as_str()).or(form.text.as_deref()).unwrap_or(part.text);
        }
        body
    }
}
