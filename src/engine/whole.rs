//! Chooses the form of an input that is held in memory.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::aside::aside;
use super::cut::{self, OMISSION_PAYS};
use super::{INTERNAL_ERROR, Report};
use crate::formats::{self, Document, Lossless, Refusal, Sample, plain};
use crate::select::{self, Draft, Fitted, Room};
use crate::store::Entry;
use crate::{Format, Options, Store, marker, tokens};

/// A lossless form is less familiar than the input, so it has to save this many tokens...
const FORM_PAYS: usize = 25;
/// ...and this share of them.
const FORM_PAYS_SHARE: f64 = 0.04;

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

/// Parses the text as the format asked for, or else as the first that the sniffer can confirm.
pub fn read<'a>(
    text: &'a str,
    asked: Option<Format>,
    warnings: &mut Vec<String>,
) -> (Format, Box<dyn Document + 'a>) {
    let sample = Sample::new(text);
    let sniffed = asked.is_none().then(|| formats::candidates(&sample));
    for format in asked.into_iter().chain(sniffed.into_iter().flatten()) {
        match format.parse(text) {
            Ok(document) => return (format, document),
            Err(Refusal::Limit(limit)) => {
                warnings.push(format!("{limit}; it is read as plain text"));
                break;
            }
            Err(Refusal::Mismatch) if asked.is_some() => {
                warnings
                    .push(format!("the input is not {}; it is read as plain text", format.name()));
            }
            Err(Refusal::Mismatch) => {}
        }
    }
    (Format::Text, Box::new(plain::Plain(text)))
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
    /// Counting, opening the store and re-encoding each go on beside the search for a digest.
    fn run(&mut self, store: Option<&mut Store>) -> Form {
        let (text, printed, options) = (self.text, self.printed, self.options);
        let ours = marker::is_ours(text);
        let store = store.filter(|_| !options.lossless);
        let may_omit = store.is_some() && !ours && text.len() > OMISSION_PAYS;
        thread::scope(|scope| {
            let counted = aside(scope, text.len(), move || {
                let store = store.map(|store| match may_omit {
                    true => store.open().map(|()| store),
                    false => Ok(store),
                });
                (tokens::measure(printed), store)
            });
            let asked = if ours { Some(Format::Text) } else { options.format };
            let (format, document) = read(text, asked, &mut self.report.warnings);
            let (may_omit, is_content) = (may_omit && format != Format::Binary, !self.malformed);
            let (forms, allowance, draft) = thread::scope(|scope| {
                let forms =
                    aside(scope, text.len(), || is_content.then(|| lossless_forms(&*document)));
                let allowance = may_omit.then(|| document.allowance(&options.focus)).flatten();
                let draft = allowance.map(|_| document.draft(&options.focus));
                (forms().unwrap_or_default(), allowance, draft)
            });
            let (tokens_in, store) = counted();
            (self.report.format, self.report.tokens_in) = (format, tokens_in);
            let whole = self.least(forms);
            let Some(store) = store.filter(|_| format != Format::Binary) else {
                return whole;
            };
            let over_budget = options.budget.filter(|&budget| !fits(&whole, text, budget));
            let allowance = allowance.filter(|_| whole.tokens > OMISSION_PAYS);
            if allowance.is_none() && over_budget.is_none() {
                self.report.store_failed = store.is_err();
                return whole;
            }
            let draft = draft.unwrap_or_else(|| document.draft(&options.focus));
            match store.and_then(|store| self.digest(draft, allowance, &whole, over_budget, store))
            {
                Ok(digest) => digest.unwrap_or(whole),
                Err(error) => {
                    self.report = self.report.clone().after_store_failure(&error);
                    whole
                }
            }
        })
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
        mut draft: Box<dyn Draft + 'd>,
        allowance: Option<usize>,
        whole: &Form,
        over_budget: Option<usize>,
        store: &mut Store,
    ) -> Result<Option<Form>>
    where
        'a: 'd,
    {
        let focus = &self.options.focus;
        let sha = Sha256::digest(self.input).into();
        let name = store.name_for(&sha)?;
        let mut fitted =
            cut::choose(&*draft, allowance, whole.tokens, over_budget, self.options, &name);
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
