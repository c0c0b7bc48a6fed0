//! Whether a line looks like source code, in any language.

use super::{frame, shape};

/// Words that open a statement or a declaration in some common language.
const KEYWORDS: &str = "import from package use using require include module namespace def class fn \
    func fun function pub impl struct enum trait interface type typedef let var val const static \
    export local public private protected return if elif else for while case when try except do \
    done fi esac end then echo set raise async await defmodule defp SELECT INSERT CREATE ALTER \
    UPDATE WHERE VALUES FROM COPY ENV ARG WORKDIR";

/// How a source file may open, and no log or tool output does.
const OPENINGS: [&str; 17] = [
    "#!", "//", "/*", "\"\"\"", "r\"\"\"", "'''", "<?", "#include", "#pragma", "#if", "#[",
    "import ", "package ", "use ", "using ", "'use ", "\"use ",
];

pub fn opens_file(line: &str) -> bool {
    OPENINGS.iter().any(|opening| line.starts_with(opening))
        || line.starts_with("from ") && line.contains(" import ")
}

pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "*/", "# ", "-- ", ";;"].iter().any(|opening| line.starts_with(opening))
        || matches!(line, "#" | "*")
}

pub fn is_statement(line: &str) -> bool {
    let line = line.trim();
    // A plan or a report of differences marks its lines with a sign.
    let is_change = ["~ ", "+ ", "- "].iter().any(|sign| line.starts_with(sign));
    if is_comment(line) || is_change || line.starts_with("{\"") || frame::is_frame(line) {
        return false;
    }
    let line = line
        .split(" # ")
        .next()
        .and_then(|code| code.split(" //").next())
        .unwrap_or(line)
        .trim_end();
    let name_length = line.find(|c: char| !c.is_alphanumeric() && !"_.$-@".contains(c));
    let (name, rest) = line.split_at(name_length.unwrap_or(line.len()));
    // A line number opens a compiler's quotation of source.
    if name.starts_with(|c: char| c.is_ascii_digit()) && !rest.starts_with([',', ':']) {
        return false;
    }
    let operator = rest.trim_start();
    let assigns = !name.is_empty()
        && ["=", ":=", "+=", "?=", "<-"].iter().any(|sign| operator.starts_with(sign))
        && (rest.starts_with(' ') || rest.matches('=').count() == 1);
    let is_keyword = (rest == ":" || !rest.starts_with(':'))
        && KEYWORDS.split(' ').any(|keyword| keyword == name)
        && !shape::is_wordy(line);
    let is_bracketed = |open, close| line.starts_with(open) && line.ends_with(close);
    assigns
        || is_keyword
        || line.ends_with([';', '{', '}', '(', '[', ',', '\\']) && !shape::is_wordy(line)
        || rest.starts_with('(') && line.ends_with([')', ':'])
        || line.starts_with([')', ']', '}', '@'])
        || ["#include", "#define", "#if", "#endif", "#["].iter().any(|it| line.starts_with(it))
        || is_bracketed('<', '>')
        || is_bracketed('[', ']') && !line.contains(' ')
}
