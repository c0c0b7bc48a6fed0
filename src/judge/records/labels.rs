//! Finds, by their values, the fields that say which thing a record is and how it stands.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::{LISTED, Sampled};
use crate::signals::{id, number, shape, time};

/// The most fields that are labels, and the most that are states.
const MOST: usize = 3;
/// A longer value is a text.
const LONGEST_LABEL: usize = 120;
const LONGEST_STATE: usize = 32;

/// A name that people would use, and the shortest id. Where there is no such id and the name is
/// shared, as many more fields as it takes to tell the records apart.
pub fn labels(fields: &[Sampled]) -> Vec<usize> {
    let is_short = |value: &str| value.len() <= LONGEST_LABEL && !is_filler(value);
    let mut candidates: Vec<usize> = (0..fields.len())
        .filter(|&at| fields[at].is_full() && fields[at].varies() && fields[at].mostly(is_short))
        .filter(|&at| !fields[at].mostly(time::is_time))
        .collect();
    candidates.sort_by_cached_key(|&at| {
        let field = &fields[at];
        (!field.mostly(is_worded), Reverse(field.distinct()), field.name.matches('.').count())
    });
    let is_unique_id =
        |&at: &usize| fields[at].is_id() && fields[at].distinct() == fields[at].values.len();
    let size = |&at: &usize| (fields[at].name.matches('.').count(), fields[at].values[0].len());
    let id = candidates.iter().copied().filter(is_unique_id).min_by_key(size);
    let (mut labels, mut told_apart) = (Vec::new(), 1);
    for at in
        candidates.into_iter().filter(|&at| !fields[at].is_numeric() || fields[at].is_grouping())
    {
        labels.push(at);
        let rows = 0..fields[at].values.len();
        let of_row = |row| labels.iter().map(|&at| fields[at].values.get(row)).collect::<Vec<_>>();
        let distinct = rows.clone().map(of_row).collect::<HashSet<_>>().len();
        if distinct <= told_apart {
            labels.pop();
        }
        told_apart = told_apart.max(distinct);
        if id.is_some() || distinct == rows.len() || labels.len() == MOST {
            break;
        }
    }
    labels.extend(id.filter(|id| !labels.contains(id)));
    labels
}

/// Fields of one word that take a few values, the shallowest first.
pub fn states(fields: &[Sampled]) -> Vec<usize> {
    let is_word = |value: &str| {
        value.len() <= LONGEST_STATE
            && value.chars().all(|c| c.is_alphabetic() || "_-".contains(c))
            && !matches!(value, "true" | "false")
            && !is_filler(value)
    };
    let is_state = |field: &Sampled| {
        let few = LISTED.min(field.values.len() / 2);
        field.is_full() && field.mostly(is_word) && (2..=few).contains(&field.distinct())
    };
    let mut states: Vec<usize> = (0..fields.len()).filter(|&at| is_state(&fields[at])).collect();
    states.sort_by_key(|&at| fields[at].name.matches('.').count());
    states.truncate(MOST);
    states
}

/// Whether a value seldom answers a question: it is empty, a link, or encoded for a program.
pub fn is_filler(value: &str) -> bool {
    matches!(value, "" | "null" | "[]" | "{}")
        || value.contains("://") && !value.contains(' ')
        || is_encoded(value)
}

/// Whether the value is like Base64, in which capitals are far commoner than in any name.
fn is_encoded(value: &str) -> bool {
    let count = |test: fn(&u8) -> bool| value.bytes().filter(test).count();
    value.len() >= 12
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-".contains(&byte))
        && count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase)) * 4 > value.len()
}

fn is_worded(value: &str) -> bool {
    shape::words(value).next().is_some()
        && !matches!(value, "true" | "false")
        && !id::is_name(value)
        && number::parse(value).is_none()
}
