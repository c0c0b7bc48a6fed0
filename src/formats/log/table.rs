//! The lossless form of a short log: each template once, over a row of values for each line.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use foldhash::HashSet;

use crate::formats::lines::{self, Restored};
use crate::formats::{Format, Lossless};
use crate::mine::kinds::Kinds;
use crate::mine::layout::Layout;
use crate::mine::line::Row;
use crate::mine::scan::{Cell, Role};
use crate::text::{self, Slice};

const HOLE: &str = "<*>";
const LEGEND: &str =
    "lines; under each = template, a row has a line's number, then its values for the <*>";
/// The form puts lines out of order, so it has to save this share of the bytes.
const WORTH: f32 = 0.25;
/// A longer log is no longer read as a table.
const SIZE_LIMIT: usize = 2 << 20;
const LINE_LIMIT: usize = 16 * 1024;
/// A number with this many digits may be a date and a time, which a table writes apart.
const COMPACT_STAMP: usize = 14;

pub fn write(text: &str) -> Option<Lossless> {
    if text.len() > SIZE_LIMIT {
        return None;
    }
    let lines = lines::read(text);
    let (layout, mut cells) = (Layout::learn(&lines), Vec::new());
    let readable = lines.iter().zip(1..).filter(|(line, _)| {
        !line.trim().is_empty() && line.len() <= LINE_LIMIT && !line.contains(HOLE)
    });
    let rows: Vec<Row> = readable
        .map(|(line, number)| Row::new(number, Cow::Borrowed(line.trim_end()), &layout, &mut cells))
        .collect();
    let kinds = Kinds::default().assign(
        &rows.iter().map(|row| (row, None)).collect::<Vec<_>>(),
        &cells,
        &layout,
    );
    let mut sorted: Vec<(usize, &Row)> = kinds.into_iter().zip(&rows).collect();
    sorted.sort_by_key(|&(kind, _)| kind);
    let mut groups: Vec<Vec<&Row>> = sorted
        .chunk_by(|a, b| a.0 == b.0)
        .map(|group| group.iter().map(|member| member.1).collect())
        .collect();
    groups.sort_by_key(|group| group[0].number);

    let (mut tables, mut in_table) = (String::new(), vec![false; lines.len()]);
    for group in groups.iter().filter(|group| group.len() > 1) {
        let (table, members) = table(group, &cells);
        if table.len() + 8 < members.iter().map(|&number| lines[number - 1].len()).sum() {
            tables += &table;
            members.iter().for_each(|number| in_table[number - 1] = true);
        }
    }
    let mut body = String::new();
    for ((line, number), _) in lines.iter().zip(1..).zip(in_table).filter(|(_, in_table)| !in_table)
    {
        let _ = writeln!(body, "{}", format!("{number}: {line}").trim_end());
    }
    body += &tables;
    let plain: usize = lines.iter().map(|line| line.len() + 1).sum();
    let form = Lossless { form: Format::Log, legend: format!("{} {LEGEND}", lines.len()), body };
    (form.body.len() as f32 <= (1.0 - WORTH) * plain as f32)
        .then(|| lines::verified(form, &lines, expand))?
}

/// A size that the text's table cannot be below, found at a tenth of the cost of writing it.
/// Each line takes a number and a line end, and a colon apart from these unless it repeats another.
/// Each different word and number is written at least once, and no token joins letters and digits,
/// goes on into a capital, or has more than three digits.
pub fn least_tokens(text: &str) -> usize {
    let bytes = text.as_bytes();
    if text.len() > SIZE_LIMIT || memchr::memchr(0x1b, bytes).is_some() {
        return 0;
    }
    let is_letter = |byte: &&u8| byte.is_ascii_alphabetic() || !byte.is_ascii() || **byte == b'\'';
    let lines = || text::lines(text).map(|(line, _)| line.trim_end()).filter(|it| !it.is_empty());
    let mut tokens = 2 * lines().count() + lines().collect::<HashSet<_>>().len();
    let (mut seen, mut rest) = (HashSet::default(), bytes);
    while let Some(gap) = rest.iter().position(|byte| byte.is_ascii_digit() || is_letter(&byte)) {
        rest = &rest[gap..];
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let length = if digits > 0 { digits } else { rest.iter().take_while(is_letter).count() };
        let run = &rest[..length];
        rest = &rest[length..];
        if !seen.insert(run) {
            continue;
        }
        if (1..COMPACT_STAMP).contains(&digits) {
            // The space or the punctuation before a number is in a token of its own.
            tokens += digits.div_ceil(3) + usize::from(gap > 0);
        } else if run.iter().all(u8::is_ascii_alphabetic) {
            let is_hump =
                |pair: &&[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
            tokens += 1 + run.windows(2).filter(is_hump).count();
        }
    }
    tokens
}

/// One template with its rows, and the numbers of the lines that they stand for.
fn table(group: &[&Row], cells: &[Cell]) -> (String, Vec<usize>) {
    let value = |row: &Row, at: usize| cells[row.cells.start + at].span();
    let first = group[0];
    // Each hole is a cell, less a start that all its values share.
    let mut holes: Vec<(usize, usize)> = Vec::new();
    for at in 0..first.cells.len() {
        let own = first.text.span(value(first, at));
        if group.iter().any(|row| row.text.span(value(row, at)) != own) {
            let date = first
                .stamp
                .as_ref()
                .filter(|_| cells[first.cells.start + at].role == Role::Time)
                .map(|stamp| first.text.span(stamp.span.start..stamp.clock.start));
            let shared = date.filter(|date| {
                group.iter().all(|row| {
                    row.text
                        .span(value(row, at))
                        .strip_prefix(date)
                        .is_some_and(|rest| !rest.is_empty())
                })
            });
            holes.push((at, shared.map_or(0, str::len)));
        }
    }
    let spans = |row: &Row| -> Vec<Range<usize>> {
        holes
            .iter()
            .map(|&(at, shared)| value(row, at).start + shared..value(row, at).end)
            .collect()
    };
    let (mut texts, mut at) = (Vec::new(), 0);
    for span in spans(first) {
        texts.push(first.text.span(std::mem::replace(&mut at, span.end)..span.start));
    }
    texts.push(first.text.span(at..));
    let template = texts.join(HOLE);
    let texts: Vec<&str> = template.split(HOLE).collect();
    let (mut table, mut members) = (format!("= {template}\n"), Vec::new());
    for row in group {
        let values: Vec<&str> = spans(row).into_iter().map(|span| row.text.span(span)).collect();
        let has_spaces = values.iter().rev().skip(1).any(|value| value.contains(' '));
        let values = values.join(if has_spaces { "\t" } else { " " });
        if fill(&texts, &values).is_some_and(|line| lines::same_words(&line, &row.text)) {
            let _ = writeln!(
                table,
                "{}:{}{values}",
                row.number,
                if values.is_empty() { "" } else { " " }
            );
            members.push(row.number);
        }
    }
    (table, members)
}

/// The line that a row stands for. `texts` are the template's, around its holes.
fn fill(texts: &[&str], row: &str) -> Option<String> {
    let (first, rest) = texts.split_first()?;
    let mut values = row.splitn(rest.len(), if row.contains('\t') { '\t' } else { ' ' });
    rest.iter().try_fold((*first).to_owned(), |line, text| Some(line + values.next()? + text))
}

pub fn expand(legend: &str, body: &str) -> Option<String> {
    // The rows before any template are whole lines.
    let (mut templates, mut rows) = (vec![vec!["", ""]], Vec::new());
    for line in body.lines() {
        if let Some(text) = line.strip_prefix("= ") {
            templates.push(text.split(HOLE).collect());
        } else {
            let (number, row) = line.split_once(':')?;
            rows.push((
                number.parse::<usize>().ok()?,
                templates.len() - 1,
                row.strip_prefix(' ').unwrap_or(row),
            ));
        }
    }
    rows.sort_by_key(|row| row.0);
    let mut restored = Restored::new(body);
    for (number, template, row) in rows {
        restored.entries += 1;
        restored
            .line(&[&fill(&templates[template], row).filter(|_| number == restored.entries)?])?;
    }
    restored.finish(legend)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_table_is_smaller_than_its_floor() {
        let mut rng = fastrand::Rng::with_seed(1);
        let words =
            ["it's", "getUser", "é", "-", "0x", "id=", "\"a\\nb\"", "[main]", " ", " ", ":"];
        for _ in 0..100 {
            let phrase: String =
                (0..rng.usize(30..60)).map(|_| words[rng.usize(..words.len())]).collect();
            let (bits, letters) = (rng.u32(..60), rng.usize(..8));
            let line = |nth: usize| {
                let name: String = (0..letters).map(|_| rng.alphanumeric()).collect();
                let number = rng.u64(..1 << bits);
                format!("203103091403{:02} INFO {phrase} n={number} user=u{name}\n", nth % 60)
            };
            let log: String = (0..80).map(line).collect();
            let size = crate::tokens::count(&write(&log).expect("the lines are alike").body);
            assert!((160..=size).contains(&least_tokens(&log)), "{log}");
        }
    }
}
