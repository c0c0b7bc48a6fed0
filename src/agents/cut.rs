//! Keeps output inside an agent's own cut, which counts bytes and drops text blindly.

use super::Agent;
use crate::options::MIN_BUDGET;
use crate::session::Session;
use crate::{Compressed, Options, tokens};

/// Each try aims this far under the cut, as bytes for a token vary with what is kept.
const AIM: f64 = 0.95;
const TRIES: usize = 5;

pub struct Fitted {
    pub short: Compressed,
    /// The budget that gives `short`.
    pub budget: Option<usize>,
}

/// The shorter form within `bytes`, unless nothing may be omitted.
pub fn within(
    session: &mut Session,
    options: &Options,
    agent: Agent,
    input: &[u8],
    bytes: usize,
) -> Fitted {
    let (mut best, mut budget) = (session.compress(input, options), options.budget);
    for _ in 0..TRIES {
        let weight = agent.weight(&best.output);
        if weight <= bytes || best.report.store_failed {
            break;
        }
        let share = AIM * bytes as f64 / weight as f64;
        let tighter = MIN_BUDGET.max((best.report.tokens_out as f64 * share) as usize);
        let next = session.compress(input, &options.capped(Some(tighter)));
        if agent.weight(&next.output) >= weight {
            break;
        }
        (best, budget) = (next, Some(tighter));
    }
    Fitted { short: best, budget }
}

/// The tokens that the agent would have shown of this output without us, if it would have cut it.
/// `room` is what is left of its cut.
pub fn tokens_shown(agent: Agent, output: &[u8], room: usize) -> Option<usize> {
    let weight = agent.weight(output);
    (weight > room).then(|| {
        let bytes = output.len() as f64 * room as f64 / weight as f64;
        tokens::measure(&String::from_utf8_lossy(&output[..bytes as usize]))
    })
}
