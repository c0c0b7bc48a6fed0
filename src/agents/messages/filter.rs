//! Puts one text of a result through the filter, less what the client wrapped it in.

use std::ops::Range;

use super::reads::ShortRead;
use crate::agents::envelope::{Framed, texts_in_json};
use crate::agents::splice::{self, Node, Replacement};
use crate::select::{Omission, Reason};
use crate::session::Session;
use crate::store::{Entry, Sent};
use crate::{Compressed, Format, Options, Report, marker, sniff, tokens};

/// A form of our own making must save this many tokens, net of its marker.
const LEAST_SAVING: usize = 10;

pub struct Filter<'s> {
    pub session: &'s mut Session,
    /// Once the store has failed, a request does not wait for it again.
    store_failed: bool,
}

/// What a text is, which decides what may be done to it.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Output,
    /// A JSON value in the request, and not a string. The API drops its white space by itself.
    Data,
    /// A run's output among files. It may lose stretches, but is never re-encoded.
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
    /// As in [`Sent`].
    pub folded: Option<Vec<Range<usize>>>,
}

impl Outcome {
    /// For a file read that goes as it came.
    pub fn whole_read() -> Self {
        Self { folded: Some(Vec::new()), ..Self::default() }
    }

    pub fn sent(&self) -> Sent {
        let original = self.report.as_ref().and_then(|report| report.hash.clone());
        Sent { text: self.text.clone(), original, folded: self.folded.clone(), ..Sent::default() }
    }

    /// Puts a body's outcome back in its frame.
    fn within(self, framed: &Framed) -> Self {
        Self { text: self.text.map(|body| framed.with_body(&body)), ..self }
    }
}

impl<'s> Filter<'s> {
    pub fn new(session: &'s mut Session) -> Self {
        Self { session, store_failed: false }
    }

    pub fn shorten(&mut self, text: &str, content: Content, options: &Options) -> Outcome {
        match (content, texts_in_json(text)) {
            (Content::Data, _) => self.bare(text, content, options),
            (Content::Output, Some(strings)) => self.in_json(text, &strings, options),
            _ => self.framed(text, content, options),
        }
    }

    /// Sends a read in its shorter form, if that pays.
    pub fn read(&mut self, framed: &Framed, short: ShortRead) -> Outcome {
        let print = |original: &str| short.under_marker(original);
        let outcome = self
            .replace(framed.body, &Omission::all(short.folded.clone(), &Reason::Seen), &print)
            .within(framed);
        let folded = if outcome.text.is_some() { short.folded } else { Vec::new() };
        Outcome { folded: Some(folded), ..outcome }
    }

    /// Stores a text, and gives what `print` makes of its name in the store, if that pays.
    /// `dropped` has the lines that this does not show.
    pub fn replace(
        &mut self,
        text: &str,
        dropped: &[Omission],
        print: &dyn Fn(&str) -> String,
    ) -> Outcome {
        if self.store_failed {
            return Outcome::default();
        }
        let Some(store) = self.session.store.as_mut() else {
            return Outcome::default();
        };
        let mut report = Compressed::unchanged(text.as_bytes()).report;
        let (format, tokens_in) = (sniff::likeliest(text), report.tokens_in);
        let stored = store.prepare(text.as_bytes()).and_then(|prepared| {
            let (sha, name, output) = (prepared.sha, &prepared.name, print(&prepared.name));
            let tokens_out = tokens::measure(&output);
            if tokens_out + LEAST_SAVING > tokens_in {
                return Ok(None);
            }
            let entry =
                Entry { sha, name, format, tokens_in, tokens_out, output: &output, dropped };
            store.put(&prepared, &entry)?;
            (report.format, report.hash) = (format, Some(name.clone()));
            report.tokens_out = tokens_out;
            Ok(Some(output))
        });
        match stored {
            Ok(None) => Outcome::default(),
            Ok(text) => Outcome { text, report: Some(report), folded: None },
            Err(error) => {
                self.store_failed = true;
                Outcome { report: Some(report.after_store_failure(&error)), ..Outcome::default() }
            }
        }
    }

    /// Shortens the strings of a JSON result, and leaves it JSON.
    fn in_json(&mut self, json: &str, strings: &[Node], options: &Options) -> Outcome {
        let (mut edits, mut reports) = (Vec::new(), Vec::new());
        for &string in strings {
            let text = string.string().unwrap_or_default();
            let outcome = self.framed(&text, Content::Output, options);
            edits.extend(outcome.text.map(|text| Replacement::string(string, &text)));
            reports.extend(outcome.report);
        }
        Outcome {
            text: (!edits.is_empty()).then(|| splice::replace(json, edits)),
            report: reports.into_iter().reduce(sum),
            folded: None,
        }
    }

    fn framed(&mut self, text: &str, content: Content, options: &Options) -> Outcome {
        let framed = Framed::new(text);
        if framed.body.is_empty() {
            return Outcome::default();
        }
        self.bare(framed.body, content, options).within(&framed)
    }

    fn bare(&mut self, text: &str, content: Content, options: &Options) -> Outcome {
        let options = options.clone().lossless(options.lossless || self.store_failed);
        let short = self.session.compress(text.as_bytes(), &options);
        self.store_failed |= short.report.store_failed;
        let is_allowed = match content {
            Content::Output => true,
            Content::Data => marker::is_ours(&short.text()),
            Content::Mixed => short.report.hash.is_some(),
            Content::Unknown => matches!(short.report.format, Format::Log | Format::Build),
        };
        Outcome {
            text: (is_allowed && short.output != text.as_bytes())
                .then(|| short.text().into_owned()),
            // A failure is reported even so, for its warning.
            report: (is_allowed || short.report.store_failed).then_some(short.report),
            folded: None,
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
