//! What the text of a query shows before SQLite reads it.

use regex::{Captures, Regex};

/// A string, a quoted name, a comment, a bare name with any dots in it, or one other character.
const TOKEN: &str = r#"(?s)'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|[@\w]+(?:\.[@\w]+)*|\S"#;

pub struct Query<'a> {
    sql: &'a str,
    token: Regex,
    /// In lower case, and without the quotes of names.
    tokens: Vec<String>,
}

impl<'a> Query<'a> {
    pub fn new(sql: &'a str) -> Self {
        let token = Regex::new(TOKEN).expect("a fixed pattern");
        let tokens =
            token.find_iter(sql).map(|found| unquoted(found.as_str()).to_ascii_lowercase());
        Self { sql, tokens: tokens.collect(), token }
    }

    /// Whether the query names this column, alone or after a table's name.
    pub fn mentions(&self, column: &str) -> bool {
        self.tokens.iter().any(|token| {
            token.eq_ignore_ascii_case(column)
                || token.split_once('.').is_some_and(|(_, name)| name.eq_ignore_ascii_case(column))
        })
    }

    /// Whether the query uses columns that it does not name.
    pub fn takes_all(&self) -> bool {
        self.tokens.windows(2).any(|pair| {
            pair[0] == "natural"
                || pair[1] == "*" && matches!(&*pair[0], "select" | "distinct" | "all" | "," | ".")
        })
    }

    /// The query with quotes around columns such as `user.name`, which SQLite would take for a
    /// table and its column.
    pub fn with_quotes_around(&self, columns: &[String]) -> String {
        let needs_quotes = |name: &str| {
            name.contains(['.', '@']) && columns.iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        let replace = |found: &Captures| match found[0].split_once('.') {
            _ if needs_quotes(&found[0]) => quoted(&found[0]),
            Some((table, name)) if needs_quotes(name) => format!("{table}.{}", quoted(name)),
            _ => found[0].to_owned(),
        };
        self.token.replace_all(self.sql, replace).into_owned()
    }
}

fn unquoted(token: &str) -> String {
    let inside = |open, close| token.strip_prefix(open)?.strip_suffix(close);
    match inside('"', '"') {
        Some(name) => name.replace("\"\"", "\""),
        None => inside('`', '`').or_else(|| inside('[', ']')).unwrap_or(token).to_owned(),
    }
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// A column's name as a query has to write it.
pub fn spelled(name: &str) -> String {
    let is_bare = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    if is_bare { name.to_owned() } else { quoted(name) }
}
