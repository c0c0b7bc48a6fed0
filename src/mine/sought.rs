//! The lines that `--query` and `--keep` ask for, gathered in bounded memory.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::line::{Line, Row};
use crate::select::{Collection, Focus, Hits};
use crate::signals::terminal;
use crate::text::Slice;

/// Lines with the same terms of the query rank alike, so only the first of them are kept...
const ALIKE_LIMIT: usize = 60;
/// ...for this many different sets of terms.
const SET_LIMIT: usize = 500;
/// The bytes of `--keep` matches that are held.
const PINNED_LIMIT: usize = 32 << 20;

#[derive(Default)]
pub struct Sought {
    pub pinned: Vec<Arc<Line>>,
    /// The `--keep` matches past the limit.
    pub unheld: usize,
    pinned_bytes: usize,
    collection: Collection,
    matches: BTreeMap<Vec<usize>, Vec<(Arc<Line>, Hits)>>,
}

/// A row's text without its stamp, whose numbers would match those in a name such as `app-52`.
fn without_time<'a>(row: &'a Row) -> Cow<'a, str> {
    match &row.stamp {
        Some(stamp) if stamp.span.start == 0 => row.text.span(stamp.span.end..).into(),
        Some(stamp) => {
            [row.text.span(..stamp.span.start), row.text.span(stamp.span.end..)].join(" ").into()
        }
        None => Cow::Borrowed(&row.text),
    }
}

impl Sought {
    /// `whole` is the row's line before it was cut to length.
    pub fn add(&mut self, row: &Row, whole: &str, focus: &Focus) {
        if !focus.keep.is_empty() && (focus.pins(&row.text) || focus.pins(whole)) {
            self.pinned_bytes += whole.len();
            if self.pinned_bytes > PINNED_LIMIT {
                self.unheld += 1;
            } else {
                self.pinned.push(Arc::new(Line {
                    head: None,
                    source_end: row.prefix.end,
                    body_start: row.body_start,
                    number: row.number,
                    text: terminal::visible(whole).into(),
                }));
            }
        }
        let Some(query) = &focus.query else { return };
        let hits = query.hits(&without_time(row));
        self.collection.add(&hits);
        let terms: Vec<usize> = hits.found.iter().map(|hit| hit.term).collect();
        if !terms.is_empty()
            && (self.matches.len() < SET_LIMIT || self.matches.contains_key(&terms))
        {
            let alike = self.matches.entry(terms).or_default();
            if alike.len() < ALIKE_LIMIT {
                alike.push((row.remember(), hits));
            }
        }
    }

    /// The score of a text that may have terms which no line had outside its stamp.
    pub fn score(&self, hits: &Hits) -> f32 {
        let is_known = |term: &usize| self.matches.keys().any(|terms| terms.contains(term));
        let is_scored = !hits.found.is_empty() && hits.found.iter().all(|hit| is_known(&hit.term));
        if is_scored { self.collection.score(hits) } else { 0.0 }
    }

    /// The lines that match the query, with their scores.
    pub fn matches(&self) -> impl Iterator<Item = (&Arc<Line>, f32)> {
        self.matches.values().flatten().map(|(line, hits)| (line, self.collection.score(hits)))
    }
}
