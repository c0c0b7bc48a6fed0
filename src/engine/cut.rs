//! Decides what may go from one document: noise first, then content, and last whatever a budget
//! has no room for.

use crate::Format;
use crate::formats::{Document, build, plain};
use crate::judge::ALLOWANCE;
use crate::select::{self, Draft, Focus, Heading, MayOmit, Omission, Room};

/// A retrieval costs a whole model turn, so cutting content has to save this many tokens.
pub const OMISSION_PAYS: usize = 1000;
/// Nobody retrieves noise, but any omission can be wrong. On 1,218 outputs, those that gained under
/// 500 tokens were 0.12% of the saving and a third of the faults.
pub const FOLDING_PAYS: usize = 200;

/// A digest, and the document's lines that it does not show.
pub struct Cut {
    pub text: String,
    pub tokens: usize,
    pub dropped: Vec<Omission>,
}

/// How large a document is, and how large it may be.
#[derive(Clone, Copy)]
pub struct Size {
    /// The tokens of its shortest form that omits nothing.
    pub whole: usize,
    pub budget: Option<usize>,
    /// Whether that form is over the budget.
    pub is_over: bool,
}

impl Size {
    pub fn forcing_budget(self) -> Option<usize> {
        if self.is_over { self.budget } else { None }
    }
}

pub struct Cutter<'a> {
    pub document: &'a dyn Document,
    pub format: Format,
    /// The document's text, if it is held.
    pub text: Option<&'a str>,
    pub lines_before: usize,
    pub focus: &'a Focus,
    /// Called only once a digest is made, as the original's name takes a hash and the store.
    pub heading: &'a dyn Fn() -> Heading<'a>,
}

/// The digest that a format makes of its own accord, and the draft behind it.
pub struct Digested<'a> {
    draft: Box<dyn Draft + 'a>,
    allowance: usize,
    pub cut: Option<Cut>,
}

impl<'a> Cutter<'a> {
    /// All of the work that can be done before the document's size is known.
    pub fn own(&self) -> Option<Digested<'a>> {
        let allowance = self.document.allowance(self.focus)?;
        let draft = self.document.draft(self.focus, self.lines_before);
        Some(Digested { cut: self.fit(&*draft, Room::Allowance(allowance)), draft, allowance })
    }

    /// The least drastic digest that pays, or that the budget forces.
    pub fn choose(&self, own: Option<Digested<'a>>, size: Size) -> Option<Cut> {
        let fits = |cut: &Cut| size.budget.is_none_or(|budget| cut.tokens <= budget);
        let allowance = own.as_ref().map_or(0, |own| own.allowance.min(ALLOWANCE));
        let (draft, own) = own.map_or((None, None), |own| (Some(own.draft), own.cut));
        let pays = |cut: &Cut, before: usize, margin: usize| {
            fits(cut) && (cut.tokens + margin <= before || size.is_over && before == size.whole)
        };
        let folded = self.folded().filter(|cut| pays(cut, size.whole, FOLDING_PAYS));
        let before = folded.as_ref().map_or(size.whole, |cut| cut.tokens);
        let own = own
            .filter(|cut| pays(cut, before, OMISSION_PAYS) && (before > allowance || size.is_over));
        own.or(folded).or_else(|| {
            let budget = size.forcing_budget()?;
            let draft = draft.unwrap_or_else(|| self.document.draft(self.focus, self.lines_before));
            self.forced(&*draft, budget)
        })
    }

    /// The document less its noise, and less what the baseline has.
    fn folded(&self) -> Option<Cut> {
        let Self { focus, lines_before, .. } = *self;
        let verbatim = self.text.and_then(|text| build::Verbatim::new(text, self.format, focus));
        let copies =
            verbatim.and_then(|it| self.fit(&it.draft(focus, lines_before)?, Room::Unlimited));
        if focus.may_omit < MayOmit::Noise {
            return copies;
        }
        let denoised = self.document.denoised(focus, lines_before);
        let denoised = denoised.and_then(|draft| self.fit(&*draft, Room::Unlimited));
        copies.into_iter().chain(denoised).min_by_key(|cut| cut.tokens)
    }

    /// Units too large for a budget leave most of it unused, and plain lines or words do better.
    fn forced(&self, draft: &dyn Draft, budget: usize) -> Option<Cut> {
        let mut best = self.fit(draft, Room::Budget(budget));
        // A patch's lines mean nothing without their file.
        if best.is_some() && self.format == Format::Diff {
            return best;
        }
        let Some(text) = self.text else { return best };
        for part in [plain::LINE, plain::FEW_WORDS] {
            let used = best.as_ref().map_or(0, |cut| cut.tokens);
            if used * 5 >= budget * 2 {
                break;
            }
            let finer = plain::in_parts(text, part, self.focus).after(self.lines_before);
            let finer = finer.noting(self.format.once_cut());
            best = self.fit(&finer, Room::Budget(budget)).filter(|cut| cut.tokens > used).or(best);
        }
        best
    }

    fn fit(&self, draft: &dyn Draft, room: Room) -> Option<Cut> {
        let fitted = select::fit_under(draft, self.focus, room, (self.heading)())?;
        Some(Cut {
            dropped: draft.omissions(&fitted.kept),
            text: fitted.text,
            tokens: fitted.tokens,
        })
    }
}
