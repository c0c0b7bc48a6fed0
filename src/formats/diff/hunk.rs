//! Finds where a hunk ends. Its counts say so, since a removed `-- comment` looks like the next
//! file, and the text after a patch may look like context.

use super::cursor::Cursor;
use super::sections;

/// Lines of context that git shows after the last change.
const CONTEXT: usize = 3;

pub struct Hunk<'a> {
    pub end: Cursor<'a>,
    /// `None` where lines are not added and removed one by one: in a merge, a binary patch or a
    /// word diff.
    pub changes: Option<Changes>,
    /// Whether it ends before its counts say.
    pub is_cut: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Changes {
    pub added: usize,
    pub removed: usize,
}

/// The lines of the old and the new file that a hunk has yet to show.
#[derive(Clone, Copy)]
struct Left {
    old: usize,
    new: usize,
}

impl Left {
    fn read(heading: &str) -> Option<Self> {
        let (old, rest) = heading.strip_prefix("@@ -")?.split_once(" +")?;
        let length = |range: &str| range.split_once(',').map_or(Some(1), |(_, n)| n.parse().ok());
        Some(Self { old: length(old)?, new: length(rest.split_once(" @@")?.0)? })
    }

    /// Counts off a line of either file or both, if there is one left.
    fn take(&mut self, old: bool, new: bool) -> bool {
        let less = self.old.checked_sub(old.into()).zip(self.new.checked_sub(new.into()));
        less.map(|(old, new)| *self = Self { old, new }).is_some()
    }

    fn is_none(self) -> bool {
        self.old == 0 && self.new == 0
    }
}

/// The hunk that starts here.
pub fn read<'a>(start: &Cursor<'a>) -> Option<Hunk<'a>> {
    let mut end = start.clone();
    let heading = end.next()?;
    if heading.starts_with("@@@") {
        end.take_all(|line| line.starts_with([' ', '+', '-', '\\']));
    } else if heading == "GIT binary patch" {
        end.take_all(|line| {
            !line.contains(' ') || line.starts_with("literal ") || line.starts_with("delta ")
        });
    } else {
        let left = Left::read(&heading)?;
        let by_lines = by_lines(end.clone(), left);
        let is_sound = !by_lines.is_cut && by_lines.changes != Some(Changes::default());
        match (!is_sound).then(|| by_words(end, left)).flatten() {
            Some(after_words) => end = after_words,
            None => return Some(by_lines),
        }
    }
    Some(Hunk { end, changes: None, is_cut: false })
}

fn by_lines(mut end: Cursor, mut left: Left) -> Hunk {
    let mut changes = Changes::default();
    end.take_all(|line| match line.bytes().next() {
        // Editors and mailers strip the space from an empty line of context.
        Some(b' ') | None => left.take(true, true),
        Some(b'-') if left.take(true, false) => {
            changes.removed += 1;
            true
        }
        Some(b'+') if left.take(false, true) => {
            changes.added += 1;
            true
        }
        Some(first) => first == b'\\',
    });
    Hunk { end, changes: Some(changes), is_cut: !left.is_none() }
}

/// The end of a hunk of `--word-diff`. Its lines have no signs and may join lines of either file,
/// so the counts give only the most that it can have.
fn by_words(mut at: Cursor, left: Left) -> Option<Cursor> {
    let mut room = left.old.saturating_add(left.new);
    let (mut end, mut context, mut is_porcelain) = (None, 0, false);
    while room > 0 && !at.is_done() {
        if sections::opens(&at) || at.peek()?.starts_with("@@ -") {
            return end.and(Some(at));
        }
        let before = at.clone();
        let line = at.next()?;
        // `--word-diff=porcelain` gives each word a line, and ends a file's line with a tilde.
        is_porcelain |= line == "~";
        room -= usize::from(!is_porcelain || line == "~");
        let has = |open, close| line.split_once(open).is_some_and(|(_, it)| it.contains(close));
        // `--color-words` shows changes by colour alone, in red and green.
        let raw = before.until(&at).raw;
        let is_painted = !line.starts_with(['+', '-'])
            && before.margin == 0
            && (raw.contains("\x1b[31m") || raw.contains("\x1b[32m"));
        if line == "~" || has("[-", "-]") || has("{+", "+}") || is_painted {
            (end, context) = (Some(at.clone()), if is_porcelain { 0 } else { CONTEXT });
        } else if context > 0 {
            (end, context) = (Some(at.clone()), context - 1);
        }
    }
    end
}
