//! What tells a table's header from a line of a log, of build output or of code.

use unicode_normalization::UnicodeNormalization;

use super::Table;

const LONGEST_NAME: usize = 80;
/// The rows that are compared with the header.
const COMPARED_ROWS: usize = 50;

/// Whether these could be the names of columns. Years may be, but not in the first place, where a
/// log has its time.
pub fn are_names<T: AsRef<str>>(cells: &[T]) -> bool {
    let names = || cells.iter().map(|cell| cell.as_ref().trim()).filter(|name| !name.is_empty());
    let is_code = |name: &str| {
        name.contains(['=', ';', '{', '}', '"'])
            || name.ends_with(':')
            || name.matches('(').count() != name.matches(')').count()
    };
    let is_value = |name: &str| {
        let is_year = name.len() == 4 && name.bytes().all(|byte| byte.is_ascii_digit());
        name.bytes().filter(u8::is_ascii_digit).count() * 2 > name.len() && !is_year
    };
    names().filter(|name| name.nfkc().any(char::is_alphanumeric)).count() >= 2
        && names().all(|name| name.len() <= LONGEST_NAME && !is_code(name))
        && names().next().is_some_and(|first| {
            !first.starts_with(|c: char| c.is_ascii_digit() || "['".contains(c))
        })
        && names().filter(|name| is_value(name)).count() * 4 < names().count()
}

/// Whether the header differs from its rows, as a first row of data would not.
pub fn differs_from_rows(table: &Table) -> bool {
    let rows = table.row_count().min(COMPARED_ROWS);
    table.header().cells().enumerate().all(|(column, name)| {
        let echoes = table.rows().take(rows).filter(|row| row.cell(column) == name).count();
        // `top` has a column S in which most processes are S.
        let is_initial = name.len() <= usize::from(column > 0);
        is_initial || echoes * 8 <= rows || echoes < 2
    })
}

/// Whether a name has a letter, if only inside a sign such as `℃` or `㎡`.
pub fn has_letter(name: &str) -> bool {
    name.nfkc().any(char::is_alphabetic)
}

/// Whether the line only draws a rule, such as `----+----`.
pub fn is_rule(line: &str) -> bool {
    let is_stroke = |c: char| "-=".contains(c) || ('─'..='╿').contains(&c) && c != '│';
    line.chars().all(|c| is_stroke(c) || " \u{a0}+|│:".contains(c))
        && line.chars().filter(|&c| is_stroke(c)).count() >= 3
}
