//! What the text of a query shows before SQLite reads it.

use regex::{Captures, Regex};

use crate::text::Slice;

/// A string, a quoted name, a comment, a bare name with any dots in it, a comparison, or one other
/// character.
const TOKEN: &str = r#"(?s)'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|[@\w]+(?:\.[@\w]+)*|[<>=!]+|\S"#;

/// Functions that count with their argument.
const COUNTING: [&str; 9] =
    ["sum", "total", "avg", "min", "max", "median", "percentile", "round", "abs"];
const OPERATORS: [&str; 10] = ["<", "<=", ">", ">=", "between", "+", "-", "*", "/", "%"];
/// Functions that take their first argument as text.
const SPELLING: [&str; 9] =
    ["replace", "substr", "substring", "trim", "ltrim", "rtrim", "instr", "length", "capture"];

/// What a query does with a column. Where it does several things, the last of these counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    Shown,
    Sorted,
    /// In arithmetic, a sum, a maximum or a comparison of size.
    Computed,
    /// Compared with a string, or taken apart as one.
    AsText,
}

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
        self.tokens.iter().any(|token| names(token, column))
    }

    pub fn use_of(&self, column: &str) -> Use {
        let token = |at: usize| self.tokens.get(at).map_or("", String::as_str);
        // The word before each bracket that is open.
        let (mut calls, mut is_in_order_by, mut found) = (Vec::new(), false, Use::Shown);
        for (at, word) in self.tokens.iter().enumerate() {
            let before = token(at.wrapping_sub(1));
            match word.as_str() {
                "(" => calls.push(before),
                ")" => _ = calls.pop(),
                "by" => is_in_order_by = before == "order",
                "select" | "from" | "limit" => is_in_order_by = false,
                _ => {}
            }
            if !names(word, column) {
                continue;
            }
            let is_link =
                |word: &&str| ["=", "==", "!=", "<>", "is", "not", "in", "("].contains(word);
            let links = (at + 1..).map(token).take_while(is_link).count();
            let other = token(at + 1 + links);
            let is_text = links > 0 && other.starts_with('\'')
                || ["like", "glob", "regexp"].contains(&other)
                || before == "(" && calls.last().is_some_and(|call| SPELLING.contains(call));
            let is_tested = links > 0 || calls.last() == Some(&"count");
            let is_counted = !is_tested && calls.iter().any(|call| COUNTING.contains(call))
                || OPERATORS.contains(&before)
                || OPERATORS.contains(&token(at + 1));
            let usage = match (is_text, is_counted, is_in_order_by) {
                (true, _, _) => Use::AsText,
                (_, true, _) => Use::Computed,
                (_, _, true) => Use::Sorted,
                _ => Use::Shown,
            };
            found = found.max(usage);
        }
        found
    }

    /// A string that is no number, and that the column is compared with by size: `took > '5s'`.
    pub fn ranks_against_text(&self, column: &str) -> Option<&str> {
        self.tokens.windows(3).find_map(|tokens| {
            let [left, operator, right] = tokens else { return None };
            let is_ranked = names(left, column) && OPERATORS.contains(&operator.as_str());
            let is_text =
                right.starts_with('\'') && right.trim_matches('\'').parse::<f64>().is_err();
            (is_ranked && is_text).then_some(right.as_str())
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

/// Whether a token is this column's name, alone or after a table's.
fn names(token: &str, column: &str) -> bool {
    token.eq_ignore_ascii_case(column)
        || token.split_once('.').is_some_and(|(_, name)| name.eq_ignore_ascii_case(column))
}

/// The query with a column's collation after its `min` and `max`, which would otherwise be compared
/// as bytes.
pub fn with_collated_extremes(sql: &str, column: &str, collate: &str) -> String {
    let query = Query::new(sql);
    let (mut out, mut copied) = (String::new(), 0);
    for (at, found) in query.token.find_iter(sql).enumerate().skip(3) {
        let is_window =
            query.tokens.get(at + 1).is_some_and(|next| next == "over" || next == "filter");
        if let [function, open, argument, close] = &query.tokens[at - 3..=at]
            && matches!((&**function, &**open, &**close), ("min" | "max", "(", ")"))
            && names(argument, column)
            && !is_window
        {
            out.extend([sql.span(copied..found.end()), collate]);
            copied = found.end();
        }
    }
    out + sql.span(copied..)
}

/// The query with any character allowed between the date and the time in a pattern such as
/// `time LIKE '2031-03-09 09:%'`, since `LIKE` heeds no collation.
pub fn with_any_separator(sql: &str, column: &str) -> String {
    let query = Query::new(sql);
    let mut out = sql.to_owned();
    for (at, found) in query.token.find_iter(sql).enumerate().skip(2) {
        let before = query.tokens[..at].iter().rev().filter(|token| *token != "not").take(2);
        let is_pattern = matches!(Vec::from_iter(before)[..], [like, name] if like == "like" && names(name, column));
        if is_pattern
            && let [b'\'', _, _, _, _, b'-', _, _, b'-', _, _, b' ' | b'T', ..] =
                found.as_str().as_bytes()
        {
            let separator = found.start() + "'2031-03-09".len();
            out.replace_range(separator..=separator, "_");
        }
    }
    out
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
