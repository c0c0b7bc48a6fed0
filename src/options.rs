//! What the caller asks of [`compress`](crate::compress).

use regex::Regex;

use crate::rules::{Label, UserRule};
use crate::secrets::Redaction;
use crate::select::{Focus, Query};
use crate::text::Slice;
use crate::{Error, ErrorKind, Format};

pub(crate) use crate::select::MIN_BUDGET;

/// The id of the rule that `--drop` makes.
pub(crate) const DROP: &str = "--drop";

/// How to compress. The default is what the command does with no flags.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) focus: Focus,
    pub(crate) budget: Option<usize>,
    pub(crate) lossless: bool,
    pub(crate) format: Option<Format>,
    pub(crate) redaction: Redaction,
    /// Whether the settings say that this command's output is not to be shortened.
    pub(crate) is_left_alone: bool,
}

impl Options {
    /// Favours what bears on this question.
    #[must_use]
    pub fn query(mut self, question: &str) -> Self {
        self.focus.query = (!question.trim().is_empty()).then(|| Query::new(question));
        self
    }

    /// Caps the output at this many tokens, markers included.
    ///
    /// # Errors
    /// If the budget is too small to hold a marker.
    pub fn budget(mut self, tokens: usize) -> Result<Self, Error> {
        if tokens < MIN_BUDGET {
            return Err(ErrorKind::Budget.saying(format!(
                "a budget of {tokens} tokens cannot hold a marker and some content; use {MIN_BUDGET} or more"
            )));
        }
        self.budget = Some(tokens);
        Ok(self)
    }

    /// Always keeps the lines or records that match this regular expression.
    ///
    /// # Errors
    /// If the pattern is not a valid regular expression.
    pub fn keep(mut self, pattern: &str) -> Result<Self, Error> {
        self.focus.keep.push(regex(pattern)?);
        Ok(self)
    }

    /// Takes the lines or records that match this regular expression for noise. [`Self::keep`] wins.
    ///
    /// # Errors
    /// If the pattern is not a valid regular expression.
    pub fn drop(mut self, pattern: &str) -> Result<Self, Error> {
        let pattern = regex(pattern)?;
        self.focus.rules.push(UserRule { id: DROP.into(), label: Label::Noise, pattern });
        Ok(self)
    }

    /// Masks credentials before the output or the store sees the input. Without this, only
    /// digests mask them, and the store has them.
    #[must_use]
    pub fn redact(mut self, redact: bool) -> Self {
        self.redaction.is_everywhere = redact;
        self
    }

    /// Only re-encodes: nothing is omitted, even over a budget.
    #[must_use]
    pub fn lossless(mut self, lossless: bool) -> Self {
        self.lossless = lossless;
        self
    }

    /// Reads the input as this format, whatever it looks like.
    #[must_use]
    pub fn format(mut self, format: Format) -> Self {
        self.format = Some(format);
        self
    }

    /// The same options with another budget.
    pub(crate) fn capped(&self, budget: Option<usize>) -> Self {
        Self { budget, ..self.clone() }
    }
}

/// Compiles a user's pattern. `^` and `$` match at each line, whatever its line end.
pub(crate) fn regex(pattern: &str) -> Result<Regex, Error> {
    let compiled = regex::RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
    compiled.map_err(|error| {
        // The lines above the last only repeat the pattern.
        let error = error.to_string();
        let reason = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let literal = regex::escape(pattern);
        ErrorKind::Pattern.saying(format!(
            "bad regular expression: {reason} (to match it literally, use '{literal}')"
        ))
    })
}

/// Reads a number of bytes, such as `500M`.
pub(crate) fn size(text: &str) -> anyhow::Result<u64> {
    let bare = text.trim_end_matches(['b', 'B']).trim_end_matches('i');
    quantity(bare, &[("", 1), ("k", 1 << 10), ("m", 1 << 20), ("g", 1 << 30), ("t", 1 << 40)])
        .ok_or_else(|| anyhow::anyhow!("give a size such as 500M or 2G"))
}

/// Reads a number with one of these units after it, in any letter case.
pub fn quantity(text: &str, units: &[(&str, u64)]) -> Option<u64> {
    let text = text.trim().replace([',', '_'], "");
    let number = text.trim_end_matches(char::is_alphabetic);
    let (_, scale) =
        units.iter().find(|(unit, _)| unit.eq_ignore_ascii_case(text.span(number.len()..)))?;
    let number: f64 = number.trim().parse().ok().filter(|number| *number >= 0.0)?;
    Some((number * *scale as f64) as u64)
}
