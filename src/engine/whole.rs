//! Shortens an input that is held in memory.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use super::cut::{Cut, Cutter, FOLDING_PAYS, OMISSION_PAYS};
use super::form::{self, Form, Forms};
use super::parts::Parts;
use super::{Report, masking};
use crate::select::{Heading, MayOmit};
use crate::sniff::{self, Part};
use crate::store::Entry;
use crate::{Format, Options, Store, marker, text, tokens};

/// Without a budget, an input of fewer tokens loses only noise.
const SMALL: usize = 3000;
/// For an input of fewer bytes, a second thread costs more than it saves.
const THREAD_PAYS: usize = 8 * 1024;
/// From this many tokens on, a log's lossless table is written only if its digest might not beat it.
const LONG_LOG: usize = 9000;
/// The rows of few tables take less than one in this many of their log's tokens.
const BEST_TABLE: usize = 3;

/// The output for this input, unless that is the input itself, and the report on it.
pub fn shorten(
    input: &[u8],
    options: &Options,
    store: Option<&mut Store>,
) -> (Option<Vec<u8>>, Report) {
    let text::Decoded { text, is_utf16, is_malformed } = text::decode(input);
    // An input that passes is printed with its byte-order mark and its own line ends.
    let is_as_read = matches!(text, Cow::Borrowed(text) if text.len() == input.len());
    let printed = (!is_as_read).then(|| str::from_utf8(input).ok()).flatten().unwrap_or(&text);
    let mut job = Job {
        input,
        text: &text,
        printed,
        may_re_encode: !is_malformed && options.focus.may_omit > MayOmit::RunNoise,
        options,
        report: Report::unchanged(Format::Text, 0, text.len() > tokens::EXACT_LIMIT),
    };
    let form = job.run(if options.lossless { None } else { store });
    let mut report = Report { tokens_out: form.tokens, ..job.report };
    if is_malformed && !is_utf16 && form.text.is_some() {
        report.warnings.push(text::NOT_UTF8.to_owned());
    }
    let report = if report.store_failed { report } else { report.over_budget(options) };
    // A model cannot read UTF-16, so that is the one thing not passed as it came.
    let recoded = is_utf16 && !is_malformed && report.format != Format::Binary;
    (form.text.or_else(|| recoded.then(|| text.into_owned())).map(String::into_bytes), report)
}

struct Job<'a> {
    input: &'a [u8],
    text: &'a str,
    /// The text as it is printed if it passes.
    printed: &'a str,
    /// False if the text is not the whole content, as decoding replaced some bytes.
    may_re_encode: bool,
    options: &'a Options,
    report: Report,
}

/// Gives the original's name in the store. Where there is none to give, nothing is omitted.
type Name<'f, 'n> = &'f (dyn Fn() -> &'n str + Sync);

/// What an input can become.
struct Outcome {
    /// `None` if it was not worth writing beside the cut.
    whole: Option<Form>,
    cut: Option<Cut>,
}

impl Job<'_> {
    fn run(&mut self, store: Option<&mut Store>) -> Form {
        let Some(store) = store.map(Mutex::new) else { return self.or_written(None) };
        let (input, store) = (self.input, || store.lock().unwrap_or_else(PoisonError::into_inner));
        let prepared = LazyLock::new(|| store().prepare(input));
        let name = || prepared.as_ref().map_or("", |prepared| &prepared.name);
        let Outcome { whole, cut } = self.outcome(Some(&name));
        let cut = cut.and_then(|cut| self.without_secrets(cut, &name));
        let Some(Cut { text, tokens, dropped }) = cut else { return self.or_written(whole) };
        let prepared = prepared.as_ref().map_err(|error| anyhow::anyhow!("{error:#}"));
        let stored = prepared.and_then(|prepared| {
            let entry = Entry {
                sha: prepared.sha,
                name: &prepared.name,
                format: self.report.format,
                tokens_in: self.report.tokens_in,
                tokens_out: tokens,
                output: &text,
                dropped: &dropped,
            };
            store().put(prepared, &entry)
        });
        match stored {
            Ok(()) => {
                self.report.hash = Some(name().to_owned());
                Form { text: Some(text), tokens, has_notice: true }
            }
            Err(error) => {
                let whole = self.or_written(whole);
                self.report = self.report.clone().after_store_failure(&error);
                whole
            }
        }
    }

    /// The cut, or if it may show a secret, one that is made from masked text.
    fn without_secrets(&self, cut: Cut, name: Name) -> Option<Cut> {
        let redaction = masking::needed(&cut.text, self.report.format, self.options);
        let Some(text) = &redaction.and_then(|it| it.masked(self.text)) else { return Some(cut) };
        let again = |options: &Options| {
            let mut job =
                Job { text, printed: text, options, report: self.report.clone(), ..*self };
            job.outcome(Some(name)).cut.map(masking::noted)
        };
        let options = masking::options(self.options);
        again(&options).or_else(|| {
            let room = self.report.tokens_in.min(self.options.budget.unwrap_or(usize::MAX));
            let whole = masking::whole(text, name());
            if whole.tokens <= room {
                return Some(whole);
            }
            again(&masking::options(&options.capped(Some(cut.tokens))))
        })
    }

    /// The form that omits nothing, which is written now if it has not been.
    fn or_written(&mut self, whole: Option<Form>) -> Form {
        let whole = whole.or_else(|| self.outcome(None).whole);
        whole.unwrap_or(Form::unchanged(self.report.tokens_in))
    }

    /// A second thread counts, hashes and re-encodes while this one looks for a digest. Whichever thread
    /// is free first re-encodes, so the output is the same with one.
    fn outcome(&mut self, name: Option<Name>) -> Outcome {
        let (text, printed, options) = (self.text, self.printed, self.options);
        let (is_ours, may_re_encode) = (marker::is_ours(text), self.may_re_encode);
        let sniffed =
            if is_ours { sniff::unread(text) } else { sniff::sniff(text, options.format) };
        let Part { format, document, .. } = &sniffed.whole;
        let name = if *format == Format::Binary { None } else { name };
        self.report.format = sniffed.main_format();
        self.report.warnings.clone_from(&sniffed.warnings);

        let tokens_in = LazyLock::new(|| tokens::measure(printed));
        let is_large = || *tokens_in >= SMALL;
        let may_cut_content = options.focus.may_omit == MayOmit::Content && !is_ours;
        if !sniffed.parts.is_empty() && may_re_encode {
            self.report.tokens_in = *tokens_in;
            let outcome = self.in_parts(&sniffed.parts, may_cut_content && is_large(), name);
            if let Some(outcome) = outcome {
                return outcome;
            }
        }
        let is_taken = AtomicBool::new(!may_re_encode || is_ours || !sniffed.parts.is_empty());
        let re_encode = || {
            let is_mine = !is_taken.swap(true, Ordering::Relaxed);
            is_mine.then(|| Forms::of(&sniffed.whole, marker::notice))
        };
        // A large log always gets a digest, which needs the original's name.
        let log_name = || match name {
            Some(name) if may_cut_content && sniffed.is_log() && is_large() => Some(name),
            _ => None,
        };
        let is_plain_call = options.budget.is_none() && options.focus.baseline.is_none();
        let is_long_log = || is_plain_call && log_name().is_some() && *tokens_in >= LONG_LOG;
        let help = || {
            LazyLock::force(&tokens_in);
            if let Some(name) = log_name() {
                name();
            }
            (!is_long_log()).then(re_encode)?
        };
        let cutter = Cutter {
            document: &**document,
            format: *format,
            text: Some(text),
            lines_before: 0,
            focus: &options.focus,
            heading: &|| Heading::Marker(name.map_or("", |name| name())),
        };
        let outcome = thread::scope(|scope| {
            let spawn = || thread::Builder::new().spawn_scoped(scope, help);
            let second = (text.len() >= THREAD_PAYS).then(spawn).and_then(Result::ok);
            // A long text is seldom small, so its digest is begun before its tokens are counted.
            let is_begun = may_cut_content && (text.len() >= 2 * THREAD_PAYS || is_large());
            let mut own = if is_begun && name.is_some() { cutter.own() } else { None };
            let beats_table = |cut: &mut Cut| {
                // The table spells out every kind too, which is about half of a digest.
                is_long_log() && cut.tokens / 2 + OMISSION_PAYS <= *tokens_in / BEST_TABLE
            };
            if let Some(cut) = own.as_mut().and_then(|own| own.cut.take_if(beats_table)) {
                return Outcome { whole: None, cut: Some(cut) };
            }
            let forms = re_encode().or_else(|| second?.join().ok()?).unwrap_or_default();
            self.report.minify_saved = forms.minify_saved(*tokens_in);
            let whole = forms.least(*tokens_in, options.budget);
            let size = whole.size(text, options.budget);
            if name.is_none() || is_ours && !size.is_over {
                return Outcome { whole: Some(whole), cut: None };
            }
            let cut = cutter.choose(if is_large() { own } else { None }, size);
            Outcome { whole: Some(whole), cut }
        });
        self.report.tokens_in = *tokens_in;
        outcome
    }

    /// Gives `None` for a budget that is too small to share, and is better spent on one text.
    fn in_parts(
        &self,
        parts: &[Part],
        may_cut_content: bool,
        name: Option<Name>,
    ) -> Option<Outcome> {
        let (parts, tokens_in, budget) =
            (Parts::new(parts), self.report.tokens_in, self.options.budget);
        let whole = parts.whole().filter(|form| form::pays(form.tokens, tokens_in, budget));
        let whole = whole.unwrap_or(Form::unchanged(tokens_in));
        let Some(name) = name else { return Some(Outcome { whole: Some(whole), cut: None }) };
        let size = whole.size(self.text, budget);
        let cut = parts.cut(&self.options.focus, may_cut_content, size.forcing_budget(), name);
        let cut = cut.filter(|cut| size.is_over || cut.tokens + FOLDING_PAYS <= size.whole);
        (cut.is_some() || !size.is_over).then_some(Outcome { whole: Some(whole), cut })
    }
}
