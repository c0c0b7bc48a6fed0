//! Patches and `git log`. A patch passes byte for byte, so that it applies, unless bulk is folded
//! or the user asks for less.

mod bulk;
mod commits;
mod cursor;
mod draft;
mod history;
mod hunk;
mod packages;
mod parts;
mod sections;
mod summary;

use super::{Document, Lossless, Parsed, Refusal, Sample};
use crate::select::{Draft, Focus, Gaps};
pub use commits::expand;
use cursor::Cursor;
use history::History;
use parts::Patch;
use sections::Sections;

/// A patch starts within this many lines; what comes before may be `git status` or a warning.
const OPENING_LINES: usize = 40;

pub fn recognises(sample: &Sample) -> bool {
    let places = std::iter::successors(Some(Cursor::new(sample.text)), Cursor::after_line);
    places.take(OPENING_LINES).any(|at| sections::opens(&at)) || history::shows(&sample.lines)
}

/// The length in bytes of the patch or log that opens this text, if one does. Only its own lines
/// and a few more are read.
pub fn length(text: &str) -> Option<usize> {
    let mut sections = Sections::new(text);
    let own = std::iter::from_fn(|| sections.next_own());
    sections::opens(&Cursor::new(text)).then(|| own.map(|section| section.lines.raw.len()).sum())
}

pub fn parse(text: &str) -> Parsed<'_> {
    match Patch::read(text) {
        Some(patch) => Ok(Box::new(patch)),
        None if history::shows(&Sample::new(text).lines) => Ok(Box::new(History(text))),
        None => Err(Refusal::Mismatch),
    }
}

/// One file's hunks with no header, as an API gives them. One of `names` may be the file's path.
pub fn parse_hunks<'a>(text: &'a str, names: &[String]) -> Parsed<'a> {
    Ok(Box::new(Patch::of_hunks(text, names).ok_or(Refusal::Mismatch)?))
}

impl Document for Patch<'_> {
    fn lossless(&self) -> Option<Lossless> {
        let has_files = self.parts.iter().any(|part| part.kind == parts::PatchPartKind::Header);
        if has_files { None } else { commits::write(self.text) }
    }

    fn denoised<'a>(&'a self, focus: &Focus, lines_before: usize) -> Option<Box<dyn Draft + 'a>> {
        self.parts.iter().any(|part| part.is_bulk).then(|| self.draft(focus, lines_before))
    }

    fn draft<'a>(&'a self, focus: &Focus, lines_before: usize) -> Box<dyn Draft + 'a> {
        Box::new(draft::Outline::new(self, focus, Gaps { lines_before }))
    }
}

#[cfg(test)]
mod tests {
    use super::length;

    const PATCH: &str =
        "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n same\n-old\n+new\n";
    const COMMIT: &str = "commit 1a2b3c4d\nAuthor: Ana\nDate:   Sun Mar 9\n\n    Mend it\n\n";

    #[test]
    fn a_patch_ends_where_its_counts_say() {
        let words = PATCH.replace(" same\n-old\n+new\n", "same\n[-old-]{+new+}\n");
        let log = [COMMIT, PATCH, "\n", COMMIT, PATCH].concat();
        for own in [PATCH, COMMIT, &log] {
            for after in ["", "error: no such file\n", "src/a.ts(3,1): error TS2322\n"] {
                assert_eq!(length(&[own, after].concat()), Some(own.len()), "{own}{after}");
            }
        }
        assert_eq!(length(&[PATCH, " M src/a.rs\n+ make\n"].concat()), Some(PATCH.len()));
        assert_eq!(length(&[&words, PATCH].concat()), Some(words.len() + PATCH.len()));
    }

    #[test]
    fn a_patch_goes_on_after_a_stretch_that_was_cut_out() {
        let cut =
            PATCH.replace("+new\n", "... 812 characters elided ...\nlf of a line\n+b\n") + PATCH;
        assert_eq!(length(&cut), Some(cut.len()));
    }

    #[test]
    fn only_a_patch_at_the_very_head_counts() {
        assert_eq!(length(&["On branch main\n", PATCH].concat()), None);
        assert_eq!(length("--- FAIL: TestCart\n"), None);
    }
}
