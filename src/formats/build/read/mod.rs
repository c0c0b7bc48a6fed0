//! Reads a command's output: what each line is, and how the lines stand under one another.

mod context;
pub mod line;
mod outline;
pub mod polls;
mod report;
pub mod runner;

use crate::judge::lines::{Line, Tree};
use crate::rules::Label;
use crate::signals::source;
use crate::text::LineIndex;

/// Classes and their functions are indented this far at most.
const OUTER_DEPTH: u32 = 4;

pub fn output(text: &str) -> Tree<'_> {
    let mut lines = line::read(text);
    let texts: Vec<&str> = lines.iter().map(|line| &*line.text).collect();
    for at in polls::superseded(&texts) {
        line::replace(&mut lines[at], Label::Superseded);
    }
    context::relabel(&mut lines);
    let (parents, blocks) = outline::of(&lines);
    Tree { jobs: runner::jobs(&lines), lines, parents, blocks, total: LineIndex::new(text).count() }
}

/// Reads any text as lines that stand under one another, and mean nothing more.
pub fn verbatim(text: &str) -> Tree<'_> {
    let lines = line::verbatim(text);
    let mut parents = outline::by_indentation(&lines);
    // A statement is placed by its function or class. The loops around it add little.
    let is_inner = |line: &Line| line.depth > OUTER_DEPTH && source::is_statement(line.body());
    for at in 0..parents.len() {
        if let Some(parent) = parents[at].filter(|&parent| is_inner(&lines[parent])) {
            parents[at] = parents[parent];
        }
    }
    let total = LineIndex::new(text).count();
    Tree { lines, parents, blocks: Vec::new(), jobs: Vec::new(), total }
}
