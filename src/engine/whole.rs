//! Chooses the form of an input that is held in memory.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LazyLock, OnceLock};
use std::thread;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::cut::{OMISSION_PAYS, Offer};
use super::{INTERNAL_ERROR, Report};
use crate::formats::{Document, Lossless, plain};
use crate::select::{self, Draft, Fitted, Room};
use crate::store::Entry;
use crate::{Format, Options, Store, marker, sniff, tokens};

/// A lossless form is less familiar than the input, so it has to save this many tokens...
const FORM_PAYS: usize = 25;
/// ...and this share of them.
const FORM_PAYS_SHARE: f64 = 0.04;

/// For an input of fewer bytes, a second thread costs more than it saves.
const THREAD_PAYS: usize = 8 * 1024;

/// A candidate for the output. No text means the input as it came.
struct Form {
    text: Option<String>,
    tokens: usize,
}

/// The output for this input, and the report on it.
pub fn shorten<'a>(
    input: &'a [u8],
    options: &Options,
    store: Option<&mut Store>,
) -> (Cow<'a, [u8]>, Report) {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(input);
    // A byte-order mark is no part of the text, but it is printed with an input that passes.
    let marked = (input.len() != text.len()).then(|| str::from_utf8(input).ok()).flatten();
    let printed = marked.unwrap_or(&text);
    let untouched =
        |tokens| Report::unchanged(Format::Text, tokens, text.len() > tokens::EXACT_LIMIT);
    let mut job = Job { input, text: &text, printed, malformed, options, report: untouched(0) };
    let Ok(form) = catch_unwind(AssertUnwindSafe(|| job.run(store))) else {
        let warnings = vec![format!("{INTERNAL_ERROR}; the input passes unchanged")];
        return (Cow::Borrowed(input), Report { warnings, ..untouched(tokens::measure(printed)) });
    };
    let report = Report { tokens_out: form.tokens, ..job.report };
    let report = if report.store_failed { report } else { report.over_budget(options) };
    // A model cannot read UTF-16, so that is the one thing not passed as it came.
    let recoded = encoding != encoding_rs::UTF_8 && !malformed && report.format != Format::Binary;
    match form.text.or_else(|| recoded.then(|| text.into_owned())) {
        Some(text) => (Cow::Owned(text.into_bytes()), report),
        None => (Cow::Borrowed(input), report),
    }
}

struct Job<'a> {
    input: &'a [u8],
    text: &'a str,
    /// The text as it is printed if it passes.
    printed: &'a str,
    /// Whether decoding replaced some bytes, so that the text is not the whole content.
    malformed: bool,
    options: &'a Options,
    report: Report,
}

impl<'a> Job<'a> {
    /// A second thread counts and re-encodes while this one looks for a digest. Whichever thread
    /// needs a result first makes it, so the output is the same with one.
    fn run(&mut self, store: Option<&mut Store>) -> Form {
        let (text, printed, malformed, options) =
            (self.text, self.printed, self.malformed, self.options);
        let ours = marker::is_ours(text);
        let tokens_in = LazyLock::new(|| tokens::measure(printed));
        let parsed = LazyLock::new(|| {
            let mut warnings = Vec::new();
            let asked = if ours { Some(Format::Text) } else { options.format };
            (sniff::read(text, asked, &mut warnings), warnings)
        });
        let forms = OnceLock::new();
        let re_encode = || {
            forms.get_or_init(
                || if malformed { [None, None] } else { lossless_forms(&*parsed.0.1) },
            );
        };
        let (store, offer) = thread::scope(|scope| {
            if text.len() >= THREAD_PAYS {
                let _ = thread::Builder::new().spawn_scoped(scope, || (*tokens_in, re_encode()));
            }
            let (format, document) = &parsed.0;
            let mut store = store.filter(|_| !options.lossless && *format != Format::Binary);
            let offer =
                store.as_mut().filter(|_| !ours && text.len() > OMISSION_PAYS).and_then(|store| {
                    let allowance = document.allowance(&options.focus)?;
                    Some(self.offer(&**document, Some(allowance), store))
                });
            re_encode();
            (store, offer)
        });
        let ((format, document), warnings) = &*parsed;
        (self.report.format, self.report.tokens_in) = (*format, *tokens_in);
        self.report.warnings.clone_from(warnings);
        let whole = self.least(forms.into_inner().unwrap_or_default());
        let Some(store) = store else {
            return whole;
        };
        let over_budget = options.budget.filter(|&budget| !fits(&whole, text, budget));
        let offer = match offer.filter(|_| whole.tokens > OMISSION_PAYS) {
            Some(offer) => offer,
            None if over_budget.is_some() => self.offer(&**document, None, store),
            None => return whole,
        };
        match offer.and_then(|offer| self.digest(offer, &whole, over_budget, store)) {
            Ok(digest) => digest.unwrap_or(whole),
            Err(error) => {
                self.report = self.report.clone().after_store_failure(&error);
                whole
            }
        }
    }

    fn offer<'d>(
        &self,
        document: &'d dyn Document,
        allowance: Option<usize>,
        store: &mut Store,
    ) -> Result<Offer<'d>> {
        Offer::new(
            document,
            allowance,
            Sha256::digest(self.input).into(),
            &self.options.focus,
            store,
        )
    }

    /// The shortest of the input, its minified form and its lossless form, where each pays.
    fn least(&mut self, [minified, lossless]: [Option<Form>; 2]) -> Form {
        let mut best = Form { text: None, tokens: self.report.tokens_in };
        let pays = |best: &Form, form: &Form| {
            let margin = FORM_PAYS.max((best.tokens as f64 * FORM_PAYS_SHARE) as usize);
            // Any saving is worth having if it spares a cut.
            let spares_cut = self
                .options
                .budget
                .is_some_and(|budget| (form.tokens..best.tokens).contains(&budget));
            form.tokens + margin <= best.tokens || spares_cut
        };
        if let Some(minified) = minified {
            self.report.minify_saved = best.tokens.saturating_sub(minified.tokens);
            if pays(&best, &minified) {
                best = minified;
            }
        }
        lossless.filter(|form| pays(&best, form)).unwrap_or(best)
    }

    /// A digest that pays or that the budget forces, with its original safely stored.
    fn digest<'d>(
        &mut self,
        mut offer: Offer<'d>,
        whole: &Form,
        over_budget: Option<usize>,
        store: &mut Store,
    ) -> Result<Option<Form>>
    where
        'a: 'd,
    {
        let focus = &self.options.focus;
        let mut fitted = offer.choose(whole.tokens, over_budget, self.options);
        let Offer { sha, name, mut draft, .. } = offer;
        if let Some(budget) =
            over_budget.filter(|_| fitted.as_ref().is_none_or(|fitted| fitted.is_cut))
        {
            let cut = |draft: &dyn Draft| select::fit(draft, focus, Room::Budget(budget), &name);
            // Units too large for the budget leave it unused, and smaller ones do better.
            let fallback = plain::Plain(self.text);
            for finer in 0..2 {
                if fitted.as_ref().is_some_and(|fitted| fitted.tokens * 5 >= budget * 2) {
                    break;
                }
                let other: Box<dyn Draft + 'd> = match finer {
                    0 => Box::new(fallback.lines(focus)),
                    _ => Box::new(fallback.crumbs(focus)),
                };
                if let Some(better) = cut(&*other)
                    .filter(|new| fitted.as_ref().is_none_or(|old| new.tokens > old.tokens))
                {
                    (draft, fitted) = (other, Some(better));
                }
            }
        }
        let Some(Fitted { text, tokens, kept, .. }) = fitted else {
            return Ok(None);
        };
        let entry = Entry {
            sha,
            name: &name,
            format: self.report.format,
            tokens_in: self.report.tokens_in,
            tokens_out: tokens,
            output: &text,
            dropped: &draft.dropped(&kept),
        };
        store.put(self.input, &entry)?;
        self.report.hash = Some(name);
        Ok(Some(Form { text: Some(text), tokens }))
    }
}

/// The document minified, and in its lossless form.
fn lossless_forms(document: &dyn Document) -> [Option<Form>; 2] {
    let noticed = |form: Lossless| marker::notice(form.form.name(), &form.legend) + &form.body;
    let counted = |text: String| Form { tokens: tokens::measure(&text), text: Some(text) };
    [document.minified(), document.lossless().map(noticed)].map(|text| text.map(counted))
}

/// A budget is counted exactly, even where the form's size was only sampled.
fn fits(form: &Form, input: &str, budget: usize) -> bool {
    let text = form.text.as_deref().unwrap_or(input);
    if text.len() <= tokens::EXACT_LIMIT {
        return form.tokens <= budget;
    }
    form.tokens / 2 <= budget && tokens::count(text) <= budget
}
