//! Anthropic caches only at breakpoints, and clients set theirs on the last turn. One more, where
//! the next batch will begin, saves that batch from losing all of the conversation's cache.

use crate::agents::messages::conversation::Conversation;
use crate::agents::splice::{self, Replacement};

/// The most that a request may have.
const LIMIT: usize = 4;

/// What sets a breakpoint after this many results, if the request uses the cache.
pub fn after<'a>(
    results: usize,
    conversation: &Conversation<'a>,
    body: &'a str,
) -> Option<Vec<Replacement<'a>>> {
    let Conversation { root, breakpoints, .. } = conversation;
    let anchor = conversation.results.get(results.checked_sub(1)?)?.anchor;
    if !anchor.exists() || breakpoints.iter().any(|it| it.results == results) {
        return None;
    }
    // Longer lives must come first, so it takes that of the next.
    let automatic = root.get("cache_control");
    let next = breakpoints.iter().find(|it| it.results > results).map(|it| it.control);
    let control = next.or(automatic.exists().then_some(automatic))?;
    let json = format!("{},\"cache_control\":{}", anchor.json, control.json);
    let mut edits = vec![Replacement { old: anchor, json }];

    let blocks = ["system", "tools"].into_iter().flat_map(|name| root.get(name).objects());
    let at_the_top = blocks.filter(|block| block.get("cache_control").exists()).count();
    let on_turns = breakpoints.len() + usize::from(automatic.exists());
    if at_the_top + on_turns >= LIMIT {
        // Of two on the turns the earlier is a spare, as the provider looks back from the later.
        if on_turns < 2 {
            return None;
        }
        edits.push(splice::without_member(body, "cache_control", breakpoints[0].control)?);
    }
    Some(edits)
}
