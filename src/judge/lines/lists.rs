//! Lines that have as many words as one another are records, and are judged as a table's rows are.

use std::collections::BTreeMap;

use super::{Fold, Tree, Verdict};
use crate::judge::ALLOWANCE;
use crate::judge::records::{Crowd, Records};
use crate::rules::Label;
use crate::select::Unit;
use crate::signals::rarity;
use crate::tokens;

/// Fewer lines than this have no rule that one of them could break.
const FEWEST: usize = 20;
/// A line of more words is a sentence.
const MOST_WORDS: usize = 16;

/// The lines of each list, in order.
fn lists(tree: &Tree, verdict: &Verdict) -> impl Iterator<Item = Vec<usize>> + use<> {
    let mut lists: BTreeMap<(usize, u32), Vec<usize>> = BTreeMap::new();
    for (at, line) in tree.lines.iter().enumerate() {
        let words = line.body().split_ascii_whitespace().take(MOST_WORDS + 1).count();
        if verdict.stays(at) && words <= MOST_WORDS && !line.is_branch {
            lists.entry((words, line.depth)).or_default().push(at);
        }
    }
    lists.into_values().filter(|list| list.len() >= FEWEST)
}

fn records<'a>(tree: &'a Tree, list: &'a [usize]) -> Records<'a> {
    let words = |row: usize| tree.lines[list[row]].body().split_ascii_whitespace();
    let names = vec![String::new(); words(0).count()];
    Records::new(names, list.len(), move |row, field| words(row).nth(field))
}

/// The lines that have a rare word or a number far from the rest, each with its claim.
pub fn exceptions(tree: &Tree, verdict: &Verdict) -> Vec<(usize, Unit)> {
    let of_list = |list: Vec<usize>| {
        let picks = records(tree, &list).exceptions();
        let claim = |(row, &at): (usize, &usize)| Some((at, picks.get(row)?.unit));
        list.iter().enumerate().filter_map(claim).collect::<Vec<_>>()
    };
    lists(tree, verdict).flat_map(of_list).collect()
}

/// Where nearly all of the text is a crowd, names its lines while the allowance lasts and counts the rest.
pub fn count_crowd(tree: &Tree, verdict: &mut Verdict) {
    let staying = verdict.folds.iter().filter(|fold| fold.is_none()).count();
    let is_most = |count: usize| rarity::is_usual(count, staying);
    let Some(list) = lists(tree, verdict).find(|list| is_most(list.len())) else { return };
    let Some(Crowd { state, rows, .. }) = records(tree, &list).crowd() else { return };
    // Beside much else, the list is one section of a reference and no roll of like things.
    if !rarity::is_rare(staying - rows.len(), rows.len()) {
        return;
    }
    let is_free = |&at: &usize| {
        tree.lines[at].label == Label::Content
            && tree.block_of(at).is_none()
            && tree.parents.get(at + 1) != Some(&Some(at))
    };
    let mut spent = 0;
    let has_room = |&at: &usize| {
        spent += tokens::measure(&tree.lines[at].text) + 1;
        spent <= ALLOWANCE
    };
    let members = rows.into_iter().map(|row| list[row]).filter(is_free);
    let counted: Vec<usize> = members.skip_while(has_room).collect();
    // A list that nearly fits is shorter whole, with what its lines share said once.
    if is_most(counted.len()) {
        counted.into_iter().for_each(|at| verdict.folds[at] = Some(Fold::Crowd));
        verdict.state = state;
    }
}
