//! A browser's accessibility tree, as automation tools print it: a line for each node, indented
//! under its parent, with perhaps other text around.

use std::ops::Range;

use super::{Document, Parsed, Refusal, Sample, bulk, lines};
use crate::judge::Kinds;
use crate::rules::{self, Label, Mark, Subject};
use crate::select::{BY_LINES, Digest, Draft, Focus, Gaps, Merit, Need, Omission, Reason, Unit};
use crate::{text, tokens};

/// More than this share of a snapshot's lines are nodes with a reference. Texts and addresses have none.
const NODE_SHARE: f32 = 0.3;
/// Very many lines that average fewer bytes are read as plain lines, to bound the memory.
const SHORT_LINE: usize = 24;
/// The share of a match's relevance that goes to the nodes inside it and beside it.
const NEARBY: f32 = 0.6;

struct Node<'a> {
    line: &'a str,
    indent: usize,
    parent: Option<usize>,
    found: rules::Found,
}

struct Snapshot<'a> {
    nodes: Vec<Node<'a>>,
}

pub fn recognises(sample: &Sample) -> bool {
    sample.exceeds(NODE_SHARE, |line| {
        rules::of(Subject::Page, line.trim_start()).marks.has(Mark::Node)
    })
}

pub fn parse(text: &str) -> Parsed<'_> {
    if lines::is_crowded(text, SHORT_LINE) {
        return Err(Refusal::Whole);
    }
    let (mut nodes, mut open): (Vec<Node>, Vec<usize>) = Default::default();
    for (whole, _) in text::lines(text) {
        let line = whole.trim_start_matches(' ');
        let indent = whole.len() - line.len();
        open.truncate(open.partition_point(|&outer| nodes[outer].indent < indent));
        let parent = open.last().copied();
        open.push(nodes.len());
        nodes.push(Node { line, indent, parent, found: rules::of(Subject::Page, line.trim_end()) });
    }
    Ok(Box::new(Snapshot { nodes }))
}

impl Document for Snapshot<'_> {
    fn denoised<'a>(&'a self, focus: &Focus, lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        let tree = Pruned::new(self, focus, Need::Wanted, lines_before);
        (tree.shown.len() < self.nodes.len()).then(|| Box::new(tree) as Box<dyn Draft>)
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        let need = if focus.query.is_some() { Need::Spare } else { Need::Wanted };
        Box::new(Pruned::new(self, focus, need, lines_before))
    }
}

/// The tree without the wrappers that hold one node or none. One that holds several says that they
/// belong together.
struct Pruned<'a> {
    nodes: &'a [Node<'a>],
    /// For each unit, its node and its new indentation.
    shown: Vec<(usize, usize)>,
    units: Vec<Unit>,
    gaps: Gaps,
}

impl<'a> Pruned<'a> {
    fn new(snapshot: &'a Snapshot, focus: &Focus, need: Need, lines_before: usize) -> Self {
        let nodes = &snapshot.nodes;
        // For each node, how many would be directly inside it.
        let (mut inside, mut stays) = (vec![0_u32; nodes.len()], vec![false; nodes.len()]);
        for (at, node) in nodes.iter().enumerate().rev() {
            stays[at] |= node.found.label() != Label::Wrapper
                || inside[at] > 1
                || bulk::is_pinned(focus, node.line);
            if let Some(parent) = node.parent {
                inside[parent] += if stays[at] { 1 } else { inside[at] };
                // A bare text can only be clicked by the reference of the node that holds it.
                stays[parent] |= stays[at] && !node.found.marks.has(Mark::Node);
            }
        }
        let (mut shown, mut units, mut alarms) = (Vec::new(), Vec::new(), Kinds::default());
        // For each node, the nearest unit at or above it, and the indentation that it has lost.
        let mut places: Vec<(Option<usize>, usize)> = Vec::with_capacity(nodes.len());
        for (at, node) in nodes.iter().enumerate() {
            let (above, mut lost) = node.parent.map_or((None, 0), |parent| places[parent]);
            if let Some(wrapper) = node.parent.filter(|&parent| !stays[parent]) {
                lost += node.indent - nodes[wrapper].indent;
            }
            places.push((if stays[at] { Some(units.len()) } else { above }, lost));
            if stays[at] {
                shown.push((at, node.indent - lost));
                units.push(node.unit(need, &mut alarms).under(above));
            }
        }
        focus.mark(&mut units, |unit| nodes[shown[unit].0].line);
        spread(&mut units);
        Self { nodes, shown, units, gaps: Gaps { lines_before } }
    }
}

impl Node<'_> {
    fn unit(&self, need: Need, alarms: &mut Kinds) -> Unit {
        match (alarms.alarm(self.line), self.found.label()) {
            (Some(standing), _) => standing.unit(Need::Wanted),
            // It shows nothing by itself, and comes as the parent of what it holds.
            (_, Label::Wrapper) => Unit::new(Need::Spare, Merit::Noise).ranked(f32::MIN),
            _ if self.indent == 0 => Unit::new(Need::Wanted, Merit::Outline),
            _ if self.found.marks.has(Mark::Node) => Unit::new(need, Merit::Sample),
            _ => Unit::new(need, Merit::Routine),
        }
    }
}

/// A product's button and price stand beside its name, and a link's address inside it.
fn spread(units: &mut [Unit]) {
    let mut best: Vec<f32> = units.iter().map(|unit| unit.relevance).collect();
    for unit in &*units {
        if let Some(parent) = unit.parent {
            best[parent] = best[parent].max(unit.relevance);
        }
    }
    for unit in units {
        unit.relevance =
            unit.relevance.max(NEARBY * unit.parent.map_or(0.0, |parent| best[parent]));
    }
}

impl Draft for Pruned<'_> {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, unit: usize) -> usize {
        2 + tokens::measure(self.nodes[self.shown[unit].0].line)
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let (mut body, mut gap) = (String::new(), None);
        for (&(at, indent), &is_kept) in self.shown.iter().zip(kept) {
            if !is_kept {
                gap.get_or_insert(at..at).end = at + 1;
                continue;
            }
            self.gaps.write(&mut body, gap.take().unwrap_or_default(), "");
            body.extend(std::iter::repeat_n(' ', indent));
            body.extend([self.nodes[at].line, "\n"]);
        }
        self.gaps.write(&mut body, gap.unwrap_or_default(), "");
        let (total, shown) = (self.nodes.len(), kept.iter().filter(|&&is_kept| is_kept).count());
        let wrappers = total - self.shown.len();
        let omitted = match kept.contains(&false) {
            true => format!(
                "{} of {total} lines omitted, {wrappers} of them empty wrappers",
                total - shown
            ),
            false => format!(
                "{wrappers} of {total} lines folded: nameless wrappers around one node or none"
            ),
        };
        Digest { body, omitted, hint: BY_LINES }
    }

    fn dropped(&self, kept: &[bool]) -> Vec<Range<usize>> {
        let shown = self.shown.iter().zip(kept).filter(|(_, kept)| **kept).map(|(&(at, _), _)| at);
        let mut next = 0;
        let before = |at: usize| std::mem::replace(&mut next, at + 1)..at;
        text::merged(shown.chain([self.nodes.len()]).map(before))
    }

    fn omissions(&self, kept: &[bool]) -> Vec<Omission> {
        let wrappers =
            self.nodes.iter().enumerate().filter(|(_, it)| it.found.label() == Label::Wrapper);
        let known = wrappers.map(|(at, node)| Omission {
            lines: at..at + 1,
            reason: bulk::reason("empty wrappers", node.found),
        });
        bulk::explained(self.dropped(kept), known.collect(), &Reason::NoRoom)
    }
}
