//! Chooses the shortest form of a text that omits nothing.

use std::borrow::Cow;

use super::cut::Size;
use crate::formats::Lossless;
use crate::sniff::Part;
use crate::{Format, text, tokens};

/// A lossless form is less familiar than the input, so it has to save this many tokens...
const FORM_PAYS: usize = 25;
/// ...and one in this many.
const FORM_PAYS_ONE_IN: usize = 25;

pub struct Form {
    /// No text means the input as it came.
    pub text: Option<String>,
    pub tokens: usize,
    /// Whether its first line says how to read the rest.
    pub has_notice: bool,
}

impl Form {
    pub fn unchanged(tokens: usize) -> Self {
        Self { text: None, tokens, has_notice: false }
    }

    pub fn new(text: String, has_notice: bool) -> Self {
        Self { tokens: tokens::measure(&text), text: Some(text), has_notice }
    }

    /// A budget is counted exactly, even where the form's size was only sampled.
    pub fn size(&self, input: &str, budget: Option<usize>) -> Size {
        let text = self.text.as_deref().unwrap_or(input);
        let is_over = budget.is_some_and(|budget| match text.len() <= tokens::EXACT_LIMIT {
            true => self.tokens > budget,
            false => self.tokens / 2 > budget || tokens::count(text) > budget,
        });
        Size { whole: self.tokens, budget, is_over }
    }
}

/// The other ways to write one part.
#[derive(Default)]
pub struct Forms {
    uncoloured: Option<Form>,
    minified: Option<Form>,
    lossless: Option<Form>,
}

impl Forms {
    /// `notice` makes a lossless form's first line from its name and its legend.
    pub fn of(part: &Part, notice: fn(&str, &str) -> String) -> Self {
        let noticed = |form: Lossless| notice(form.form.name(), &form.legend) + &form.body;
        let uncoloured = match part.format {
            Format::Binary | Format::Code | Format::Diff | Format::Prose => None,
            _ => match text::uncoloured(part.text) {
                Cow::Owned(text) => Some(Form::new(text, false)),
                Cow::Borrowed(_) => None,
            },
        };
        Self {
            uncoloured,
            minified: part.document.minified().map(|text| Form::new(text, false)),
            lossless: part.document.lossless().map(|form| Form::new(noticed(form), true)),
        }
    }

    /// What minifying alone would save of a part with so many tokens.
    pub fn minify_saved(&self, tokens: usize) -> usize {
        self.minified.as_ref().map_or(0, |form| tokens.saturating_sub(form.tokens))
    }

    /// The shortest form that pays, for a part with so many tokens.
    pub fn least(self, tokens: usize, budget: Option<usize>) -> Form {
        let plain = self.uncoloured.filter(|form| form.tokens < tokens);
        let others = [self.minified, self.lossless].into_iter().flatten();
        others.fold(plain.unwrap_or(Form::unchanged(tokens)), |best, form| {
            if pays(form.tokens, best.tokens, budget) { form } else { best }
        })
    }
}

/// Whether a form of `after` tokens is worth having in place of one of `before`.
pub fn pays(after: usize, before: usize, budget: Option<usize>) -> bool {
    let spares_cut = budget.is_some_and(|budget| (after..before).contains(&budget));
    after + FORM_PAYS.max(before / FORM_PAYS_ONE_IN) <= before || spares_cut
}
