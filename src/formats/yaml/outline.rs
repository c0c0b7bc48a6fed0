//! Offers YAML as its own lines, each under the keys that lead to it.

use super::read::{is_vacant, item};
use crate::select::{Excerpt, Focus, Need, Unit};

/// The share of a match's relevance that goes to the lines inside it.
const INHERITED: f32 = 0.7;
/// Settings come before the comments about them, down to this many levels.
const COMMENT_LOSS: f32 = 6.0;

pub fn draft<'a>(text: &'a str, focus: &Focus) -> Excerpt<'a> {
    let mut excerpt = Excerpt::new(text);
    // The lines that the next may be inside, each with its column and its unit.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let span = start..start + line.len();
        start = span.end;
        if line.trim().is_empty() {
            continue;
        }
        let content = line.trim_start();
        // A dash may stand right under its key, and is inside it all the same.
        let column = line.len() - content.len() + usize::from(item(content.trim_end()).is_some());
        let depth = open.partition_point(|outer| outer.0 < column);
        let loss = depth as f32 + if is_vacant(content) { COMMENT_LOSS } else { 0.0 };
        let unit =
            Unit::scored(Need::Spare, 10.0 - loss).under(open[..depth].last().map(|it| it.1));
        let unit = excerpt.push(span, unit);
        if !is_vacant(content) {
            open.truncate(depth);
            open.push((column, unit));
        }
    }
    excerpt.focus(focus);
    let units = excerpt.units_mut();
    for at in 0..units.len() {
        let above = units[at].parent.map_or(0.0, |parent| units[parent].relevance);
        units[at].relevance = units[at].relevance.max(INHERITED * above);
    }
    excerpt
}
