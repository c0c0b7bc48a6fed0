//! Trees drawn with box characters, written with a space for each level instead.
//!
//! The drawing follows from the levels. Where it does not, as in a tree that was cut off, a row
//! keeps its own branch.

use super::Restored;

const OPENING: &str = "[tree of ";
const MIDDLE: &str = " lines, indented in place of ";
/// Text before the drawing, such as a log's tag, is at most this long.
const LONGEST_MARGIN: usize = 40;

/// How a tool draws.
struct Style {
    /// What stands below a node that has later siblings. Below others there are as many spaces.
    trunk: &'static str,
    /// The branch to a node with later siblings, and to the last one.
    branches: [&'static str; 2],
    /// The same two for a node with children.
    forks: [&'static str; 2],
}

const fn style(trunk: &'static str, branches: [&'static str; 2]) -> Style {
    Style { trunk, branches, forks: branches }
}

const STYLES: [Style; 10] = [
    style("│   ", ["├── ", "└── "]),
    style("│\u{a0}\u{a0} ", ["├── ", "└── "]),
    Style {
        trunk: "│ ", branches: ["├── ", "└── "], forks: ["├─┬ ", "└─┬ "]
    },
    style("│  ", ["├─ ", "└─ "]),
    style("│ ", ["├─", "└─"]),
    style("|   ", ["|-- ", "`-- "]),
    style("| ", ["+-- ", "`-- "]),
    style("| ", ["|-", "`-"]),
    style("|  ", ["+- ", "\\- "]),
    style("|    ", ["+--- ", "\\--- "]),
];

#[derive(Clone, Copy, PartialEq)]
struct Branch {
    drawn: &'static str,
    is_last: bool,
}

struct Node<'a> {
    depth: usize,
    /// `None` in a row that leaves it to be inferred.
    branch: Option<Branch>,
    label: &'a str,
}

impl Style {
    fn take_branch(&self, rest: &mut &str) -> Option<Branch> {
        let mut all = self.branches.iter().chain(&self.forks).enumerate();
        all.find_map(|(nth, drawn)| {
            *rest = rest.strip_prefix(drawn)?;
            Some(Branch { drawn, is_last: nth % 2 == 1 })
        })
    }

    /// What stands below a node, on the lines of its descendants.
    fn below(&self, branch: Branch) -> &'static str {
        const SPACES: &str = "     ";
        if branch.is_last { SPACES.split_at(self.trunk.chars().count()).0 } else { self.trunk }
    }

    /// The branch that each node has in a complete tree.
    fn infer(&self, nodes: &[Node]) -> Vec<Branch> {
        // The depths at which a later sibling waits, shallowest first.
        let mut waiting: Vec<usize> = Vec::new();
        let infer = |node: &Node| {
            let has_children = waiting.last().is_some_and(|&depth| depth > node.depth);
            waiting.truncate(waiting.partition_point(|&depth| depth <= node.depth));
            let is_last = waiting.last() != Some(&node.depth);
            waiting.extend(is_last.then_some(node.depth));
            let drawn = if has_children { self.forks } else { self.branches };
            Branch { drawn: drawn[usize::from(is_last)], is_last }
        };
        let mut branches: Vec<Branch> = nodes.iter().rev().map(infer).collect();
        branches.reverse();
        branches
    }

    /// The nodes that open these lines, for as long as each is drawn below its ancestors.
    fn read<'a>(&self, margin: &str, lines: &'a [impl AsRef<str>]) -> Vec<Node<'a>> {
        let mut ancestors: Vec<Branch> = Vec::new();
        let read = |line: &'a str| {
            let mut rest = line.strip_prefix(margin)?;
            let mut passes = |above: &&Branch| {
                rest.strip_prefix(self.below(**above)).map(|after| rest = after).is_some()
            };
            let depth = ancestors.iter().take_while(&mut passes).count();
            let branch = self.take_branch(&mut rest)?;
            ancestors.truncate(depth);
            ancestors.push(branch);
            Some(Node { depth, branch: Some(branch), label: rest })
        };
        lines.iter().map(AsRef::as_ref).map_while(read).collect()
    }
}

pub struct Tree<'a> {
    style: &'static Style,
    margin: &'a str,
    nodes: Vec<Node<'a>>,
}

/// The tree that opens these lines, in the style that explains the most of them.
pub fn read(lines: &[impl AsRef<str>]) -> Option<Tree<'_>> {
    let first = lines.first()?.as_ref();
    let opens = |&(_, c): &(usize, char)| matches!(c, '├' | '└' | '|' | '+' | '`' | '\\');
    let (at, _) = first.char_indices().take(LONGEST_MARGIN).find(opens)?;
    let (margin, _) = first.split_at(at);
    let trees = STYLES.iter().map(|style| Tree { style, margin, nodes: style.read(margin, lines) });
    trees.rev().max_by_key(Tree::len).filter(|tree| tree.len() > 1)
}

impl Tree<'_> {
    /// The number of its lines.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn write(&self) -> String {
        let Self { style, margin, nodes } = self;
        let (count, trunk, branch) = (nodes.len(), style.trunk, style.branches[0]);
        let mut short = format!("{OPENING}{count}{MIDDLE}{margin}{trunk}{branch}]\n");
        for (node, inferred) in nodes.iter().zip(style.infer(nodes)) {
            let misleads =
                node.label.starts_with(' ') || style.take_branch(&mut { node.label }).is_some();
            let own = node.branch.filter(|&own| own != inferred || misleads);
            short.extend(std::iter::repeat_n(' ', node.depth + 1));
            short.extend([own.map_or("", |own| own.drawn), node.label, "\n"]);
        }
        short
    }
}

/// The line that opens a tree's rows.
pub struct Heading<'a> {
    count: usize,
    style: &'static Style,
    margin: &'a str,
}

pub fn read_heading(line: &str) -> Option<Heading<'_>> {
    let (count, drawing) = line.strip_prefix(OPENING)?.strip_suffix(']')?.split_once(MIDDLE)?;
    let count = count.parse().ok()?;
    STYLES.iter().find_map(|style| {
        let margin = drawing.strip_suffix(style.branches[0])?.strip_suffix(style.trunk)?;
        Some(Heading { count, style, margin })
    })
}

impl Heading<'_> {
    pub fn expand<'r>(
        &self,
        rows: &mut impl Iterator<Item = &'r str>,
        restored: &mut Restored,
    ) -> Option<()> {
        let read = |row: &'r str| {
            let mut label = row.trim_start_matches(' ');
            let depth = (row.len() - label.len()).checked_sub(1)?;
            Some(Node { depth, branch: self.style.take_branch(&mut label), label })
        };
        let nodes: Vec<Node> = rows.take(self.count).map(read).collect::<Option<_>>()?;
        let mut parts = vec![self.margin];
        for (node, inferred) in nodes.iter().zip(self.style.infer(&nodes)) {
            let branch = node.branch.unwrap_or(inferred);
            parts.truncate(node.depth + 1);
            parts.extend([branch.drawn, node.label]);
            restored.line(&parts)?;
            parts.truncate(parts.len() - 2);
            parts.push(self.style.below(branch));
        }
        Some(())
    }
}
