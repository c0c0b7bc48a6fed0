//! Drives one input through the pipeline: text, sniff, format, select, store, print.

mod cut;
mod follow;
mod form;
mod long_log;
mod masking;
pub(crate) mod merge;
mod parts;
mod stream;
mod whole;

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Format, Options, Store, tokens};
pub(crate) use follow::Follower;
pub(crate) use stream::{PARSE_LIMIT, filter, pass};

const INTERNAL_ERROR: &str = "internal error";

/// The one panic boundary: a bug costs the savings, and never the output.
pub(crate) fn guard<T>(work: impl FnOnce() -> T) -> anyhow::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| anyhow::anyhow!(INTERNAL_ERROR))
}

/// What was done to one input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    pub format: Format,
    /// The original's name in the store, if the output omits anything.
    pub hash: Option<String>,
    pub tokens_in: usize,
    pub tokens_out: usize,
    /// Whether the counts are sampled, as they are past 8 MB.
    pub estimated: bool,
    /// Why less was saved than could have been, such as an unusable store.
    pub warnings: Vec<String>,
    /// What plain JSON minifying would have saved.
    pub(crate) minify_saved: usize,
    /// Whether the store failed, and is not worth waiting for again.
    pub(crate) store_failed: bool,
}

impl Report {
    /// The report on an input that is printed as it came.
    fn unchanged(format: Format, tokens: usize, estimated: bool) -> Self {
        Self {
            format,
            hash: None,
            tokens_in: tokens,
            tokens_out: tokens,
            estimated,
            warnings: Vec::new(),
            minify_saved: 0,
            store_failed: false,
        }
    }

    pub(crate) fn after_store_failure(mut self, error: &anyhow::Error) -> Self {
        self.store_failed = true;
        self.warnings.push(format!("{error:#}; nothing was omitted"));
        self
    }

    /// Says why a budget was not kept, if it was not.
    fn over_budget(mut self, options: &Options) -> Self {
        if let Some(budget) = options.budget.filter(|&budget| budget < self.tokens_out) {
            let cause = match self.format {
                Format::Binary => "binary input stays whole",
                _ if options.lossless => "--lossless omits nothing",
                _ => "with no store, it omits nothing",
            };
            self.warnings.push(format!("over the budget of {budget} tokens: {cause}"));
        }
        self
    }
}

/// The result of [`compress`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compressed {
    /// What to show the model. It is UTF-8 unless input that was not has passed unchanged.
    pub output: Vec<u8>,
    pub report: Report,
}

impl Compressed {
    pub(crate) fn unchanged(input: &[u8]) -> Self {
        let tokens = tokens::measure(&String::from_utf8_lossy(input));
        Self {
            output: input.to_vec(),
            report: Report::unchanged(Format::Text, tokens, input.len() > tokens::EXACT_LIMIT),
        }
    }

    /// The output as text.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.output)
    }
}

/// Shortens one input. It cannot fail: without a usable store nothing is omitted, and
/// [`Report::warnings`] says why.
pub fn compress(input: &[u8], options: &Options, store: Option<&mut Store>) -> Compressed {
    let input = &*options.redaction.apply(input);
    let (mut output, mut warnings) = (Vec::new(), Vec::new());
    let report =
        stream::filter_as_read(&mut { input }, options, store, &mut output, &mut |limit| {
            warnings.push(limit.to_owned())
        });
    let Ok(mut report) = report else {
        // Memory is read and written without errors, so the store lost what it had taken.
        let Compressed { output, report } = Compressed::unchanged(input);
        return Compressed {
            output,
            report: report.after_store_failure(&anyhow::anyhow!("cannot read the store")),
        };
    };
    report.warnings.extend(warnings);
    Compressed { output, report }
}
