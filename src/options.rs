//! What the caller asks of [`compress`](crate::compress).

use regex::Regex;

use crate::select::{Focus, Query};
use crate::{Error, ErrorKind, Format};

pub(crate) use crate::select::MIN_BUDGET;

/// How to compress. The default is what the command does with no flags.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) focus: Focus,
    pub(crate) budget: Option<usize>,
    pub(crate) lossless: bool,
    pub(crate) format: Option<Format>,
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
