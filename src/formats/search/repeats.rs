//! Finds the hits that need no line of their own, as an earlier hit or file says the same.

use foldhash::{HashMap, HashSet};

use super::hits::{Found, Line};
use super::long_line;

/// Joins the numbers of the lines that have one text. `135,672` would read as one number, or as a range.
pub const AND: &str = "&";
/// A shorter text costs little more than the sign in its place.
const SHORTEST_SHARED: usize = 16;
/// Sharing has to spare this many bytes, to pay for its words in the legend.
const SHARING_PAYS: usize = 200;
/// A file is given as a copy if its hits take this many bytes more than the other file's path.
const COPY_PAYS: usize = 100;

/// A place is an index among all the lines.
#[derive(Default)]
pub struct Repeats<'a> {
    /// By the place of the first hit with a text in its file: its number and those of the others.
    pub numbers: HashMap<usize, String>,
    /// By the place of a file's first hit: the earlier file that has the very same hits.
    pub copies: HashMap<usize, &'a str>,
    /// The places of the hits that these stand for, in order.
    said: Vec<usize>,
}

/// Neighbouring hits in one file.
struct Run<'r, 'a> {
    start: usize,
    hits: Vec<&'r Found<'a>>,
}

impl<'a> Repeats<'a> {
    /// Every hit must have a number, and there must be no lines of context.
    pub fn find(read: &[Line<'a>], cuts_indents: bool) -> Self {
        let (mut repeats, mut spared) = (Self::default(), 0);
        repeats.find_copies(read);
        let copied = repeats.said.len();
        for run in runs(read) {
            if !repeats.copies.contains_key(&run.start) {
                spared += repeats.share(&run, cuts_indents);
            }
        }
        if spared < SHARING_PAYS {
            repeats.numbers.clear();
            repeats.said.truncate(copied);
        }
        repeats.said.sort_unstable();
        repeats
    }

    pub fn is_said(&self, at: usize) -> bool {
        self.said.binary_search(&at).is_ok()
    }

    fn find_copies(&mut self, read: &[Line<'a>]) {
        // No run has all the hits of a file that a warning interrupts.
        let mut seen = HashSet::default();
        let split: HashSet<&str> =
            runs(read).map(|run| run.hits[0].path).filter(|path| !seen.insert(*path)).collect();
        let mut originals: HashMap<Vec<(&str, &str)>, &str> = HashMap::default();
        for Run { start, hits } in runs(read) {
            let (path, size) = (hits[0].path, hits.iter().map(|hit| hit.text.len()).sum::<usize>());
            if size < COPY_PAYS
                || split.contains(path)
                || hits.iter().any(|hit| long_line::is_cut(hit.text))
            {
                continue;
            }
            let content = hits.iter().map(|hit| (hit.number, hit.text)).collect();
            let original = *originals.entry(content).or_insert(path);
            if original != path && size >= original.len() + COPY_PAYS {
                self.copies.insert(start, original);
                self.said.extend(start + 1..start + hits.len());
            }
        }
    }

    /// Puts the hits that have one text on the line of the first, and gives the bytes spared.
    fn share(&mut self, Run { start, hits }: &Run, cuts_indents: bool) -> usize {
        // `expand` puts the hits back in the order of their numbers.
        let is_sorted =
            hits.is_sorted_by(|a, b| a.position().is_some() && a.position() < b.position());
        if hits.len() < 2 || !is_sorted {
            return 0;
        }
        let (mut firsts, mut spared) = (HashMap::default(), 0);
        for (at, hit) in hits.iter().enumerate() {
            // Neighbouring lines are read together, and stay together.
            let has_neighbour = at > 0 && hit.follows(hits[at - 1])
                || hits.get(at + 1).is_some_and(|next| next.follows(hit));
            let text = if cuts_indents { hit.text.trim_start() } else { hit.text };
            if has_neighbour || text.trim_start().len() < SHORTEST_SHARED {
                continue;
            }
            // A cut indent leaves a space, which tells the line from one that had none.
            let first = *firsts.entry((text, text.len() < hit.text.len())).or_insert(at);
            if first < at && !long_line::is_cut(text) {
                let numbers = self.numbers.entry(start + first);
                numbers.or_insert_with(|| hits[first].number.into()).extend([AND, hit.number]);
                self.said.push(start + at);
                spared += text.len();
            }
        }
        spared
    }
}

fn runs<'r, 'a>(read: &'r [Line<'a>]) -> impl Iterator<Item = Run<'r, 'a>> {
    let mut end = 0;
    let chunks = read.chunk_by(|a, b| a.found().map(|it| it.path) == b.found().map(|it| it.path));
    let run = move |lines: &'r [Line<'a>]| {
        end += lines.len();
        Run { start: end - lines.len(), hits: lines.iter().filter_map(Line::found).collect() }
    };
    chunks.map(run).filter(|run| !run.hits.is_empty())
}
