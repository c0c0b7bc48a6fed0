//! When a digest is printed in place of the whole content.

use anyhow::Result;

use super::cut::OMISSION_PAYS;
use crate::formats::Document;
use crate::select::{self, Draft, Fitted, Focus, Room};
use crate::{Options, Store};

/// All of a digest that can be made before the size of the whole content is known.
pub struct Offer<'a> {
    pub sha: [u8; 32],
    /// The original's name in the marker.
    pub name: String,
    pub draft: Box<dyn Draft + 'a>,
    /// The digest that the format would make of its own accord.
    own: Option<Fitted>,
}

impl<'a> Offer<'a> {
    pub fn new(
        document: &'a dyn Document,
        allowance: Option<usize>,
        sha: [u8; 32],
        focus: &Focus,
        store: &mut Store,
    ) -> Result<Self> {
        let (name, draft) = (store.name_for(&sha)?, document.draft(focus, 0));
        let own =
            allowance.and_then(|aim| select::fit(&*draft, focus, Room::Allowance(aim), &name));
        Ok(Self { sha, name, draft, own })
    }

    /// The format's own digest if it pays and fits, or else one that fills a budget which the
    /// content, at `whole` tokens, is over.
    pub fn choose(
        &mut self,
        whole: usize,
        over_budget: Option<usize>,
        options: &Options,
    ) -> Option<Fitted> {
        (self.own.take())
            .filter(|fitted| fitted.tokens + OMISSION_PAYS <= whole)
            .filter(|fitted| options.budget.is_none_or(|budget| fitted.tokens <= budget))
            .or_else(|| {
                select::fit(&*self.draft, &options.focus, Room::Budget(over_budget?), &self.name)
            })
    }
}
