//! Puts one text of a result through the filter, less what the client wrapped it in.

use crate::agents::envelope::{Framed, texts_in_json};
use crate::agents::splice::{self, Node, Replacement};
use crate::session::Session;
use crate::{Format, Options, Report, marker};

pub struct Filter<'s> {
    pub session: &'s mut Session,
    /// Once the store has failed, a request does not wait for it again.
    store_failed: bool,
}

/// What a text is, which decides what may be done to it.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Output,
    /// A JSON value in the request, and not a string. The API drops its white space by itself.
    Data,
    /// It may lose stretches, but is never re-encoded.
    File,
    /// The same, but it has a run's output among its files.
    Mixed,
    /// The server has its call, so it may be a file. Only what nobody edits may change.
    Unknown,
}

/// A text after the filter.
#[derive(Default)]
pub struct Outcome {
    /// `None` if it goes as it came.
    pub text: Option<String>,
    /// `None` if there is nothing to book.
    pub report: Option<Report>,
}

impl<'s> Filter<'s> {
    pub fn new(session: &'s mut Session) -> Self {
        Self { session, store_failed: false }
    }

    pub fn shorten(&mut self, text: &str, kind: Kind, options: &Options) -> Outcome {
        match (kind, texts_in_json(text)) {
            (Kind::Data, _) => self.bare(text, kind, options),
            (Kind::Output, Some(strings)) => self.in_json(text, &strings, options),
            _ => self.framed(text, kind, options),
        }
    }

    /// Shortens the strings of a JSON result, and leaves it JSON.
    fn in_json(&mut self, json: &str, strings: &[Node], options: &Options) -> Outcome {
        let (mut edits, mut reports) = (Vec::new(), Vec::new());
        for &string in strings {
            let outcome = self.framed(&string.string().unwrap_or_default(), Kind::Output, options);
            edits.extend(outcome.text.map(|text| Replacement::string(string, &text)));
            reports.extend(outcome.report);
        }
        Outcome {
            text: (!edits.is_empty()).then(|| splice::replace(json, edits)),
            report: reports.into_iter().reduce(sum),
        }
    }

    fn framed(&mut self, text: &str, kind: Kind, options: &Options) -> Outcome {
        let framed = Framed::new(text);
        let outcome = self.bare(framed.body, kind, options);
        Outcome { text: outcome.text.map(|body| framed.with_body(&body)), ..outcome }
    }

    fn bare(&mut self, text: &str, kind: Kind, options: &Options) -> Outcome {
        let options = options.clone().lossless(options.lossless || self.store_failed);
        let short = self.session.compress(text.as_bytes(), &options);
        self.store_failed |= short.report.store_failed;
        let is_allowed = match kind {
            Kind::Output => true,
            Kind::Data => marker::is_ours(&short.text()),
            Kind::File | Kind::Mixed => short.report.hash.is_some(),
            Kind::Unknown => matches!(short.report.format, Format::Log | Format::Build),
        };
        Outcome {
            text: (is_allowed && short.output != text.as_bytes())
                .then(|| short.text().into_owned()),
            // A failure is reported even so, for its warning.
            report: (is_allowed || short.report.store_failed).then_some(short.report),
        }
    }
}

/// The report on two texts of one result. It names the format and the original of the larger.
fn sum(one: Report, other: Report) -> Report {
    let (mut large, small) =
        if one.tokens_in < other.tokens_in { (other, one) } else { (one, other) };
    large.tokens_in += small.tokens_in;
    large.tokens_out += small.tokens_out;
    large.store_failed |= small.store_failed;
    large.hash = large.hash.or(small.hash);
    large.warnings.extend(small.warnings);
    large
}
