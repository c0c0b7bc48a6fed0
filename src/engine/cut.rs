//! When a digest is printed in place of the whole content.

use crate::Options;
use crate::select::{self, Draft, Fitted, Room};

/// A retrieval costs a whole model turn, so an omission has to save this many tokens.
pub const OMISSION_PAYS: usize = 1000;

/// The format's own digest if it pays and fits, or else one that fills a budget which the
/// content, at `whole` tokens, is over.
pub fn choose(
    draft: &dyn Draft,
    allowance: Option<usize>,
    whole: usize,
    over_budget: Option<usize>,
    options: &Options,
    name: &str,
) -> Option<Fitted> {
    allowance
        .and_then(|allowance| select::fit(draft, &options.focus, Room::Allowance(allowance), name))
        .filter(|fitted| fitted.tokens + OMISSION_PAYS <= whole)
        .filter(|fitted| options.budget.is_none_or(|budget| fitted.tokens <= budget))
        .or_else(|| select::fit(draft, &options.focus, Room::Budget(over_budget?), name))
}
