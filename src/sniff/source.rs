//! Tells source code, in any language, by the look of its lines.

use crate::formats::{Sample, build, log, prose};
use crate::signals::source::{is_comment, is_statement};

/// How a source file may open, and no log or tool output does.
const OPENINGS: [&str; 17] = [
    "#!", "//", "/*", "\"\"\"", "r\"\"\"", "'''", "<?", "#include", "#pragma", "#if", "#[",
    "import ", "package ", "use ", "using ", "'use ", "\"use ",
];

pub fn is_source(sample: &Sample) -> bool {
    let statements = sample.share(is_statement);
    let code = statements / (1.0 - sample.share(is_comment)).max(0.05);
    if code < 0.15 || prose::is_markdown(sample) {
        return false;
    }
    // Licence headers come first, and doc strings may be most of what follows.
    let first = sample.lines.iter().find(|line| !line.starts_with("# ") && line.trim() != "#");
    let opens = first.is_some_and(|line| {
        OPENINGS.iter().any(|opening| line.starts_with(opening))
            || line.starts_with("from ") && line.contains(" import ")
    });
    let stamped = sample.share(|line| log::is_stamped(line) && !line.starts_with("INSERT"));
    if opens {
        return stamped < 0.2;
    }
    code >= 0.5 && stamped < 0.01 && !build::recognises(sample)
}
