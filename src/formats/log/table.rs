//! The lossless form of a short log: each template once, over a row of values for each line.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use crate::formats::lines::{self, Restored};
use crate::formats::{Format, Lossless};
use crate::mine::kinds::Kinds;
use crate::mine::layout::Layout;
use crate::mine::line::Row;
use crate::mine::scan::{Cell, Role};
use crate::mine::style::is_indented;
use crate::text::Slice;

const HOLE: &str = "<*>";
const LEGEND: &str =
    "lines; under each = template, a row has a line's number, then its values for the <*>";
/// The form puts lines out of order, so it has to save this share of the bytes.
const WORTH: f32 = 0.25;
/// A longer log is no longer read as a table.
const SIZE_LIMIT: usize = 2 << 20;
const LINE_LIMIT: usize = 16 * 1024;

pub fn write(text: &str) -> Option<Lossless> {
    if text.len() > SIZE_LIMIT {
        return None;
    }
    let lines = lines::read(text);
    let (layout, mut cells) = (Layout::literal(&lines), Vec::new());
    let readable = lines.iter().zip(1..).filter(|(line, _)| {
        !line.trim().is_empty() && line.len() <= LINE_LIMIT && !line.contains(HOLE)
    });
    let rows: Vec<Row> = readable
        .map(|(line, number)| Row::new(number, Cow::Borrowed(line.trim_end()), &layout, &mut cells))
        .collect();
    // Regrouped, a line would no longer stand under its heading, or beside the rest of its event.
    if rows.iter().any(Row::is_heading) {
        return None;
    }
    let is_alone = |at: usize| {
        rows[at].opens_event
            && rows.get(at + 1).is_none_or(|next| next.opens_event || !is_indented(next.body()))
    };
    let rows: Vec<&Row> = (0..rows.len()).filter(|&at| is_alone(at)).map(|at| &rows[at]).collect();
    let mut known = Kinds::default();
    let kinds = known.assign(&rows.iter().map(|&row| (row, None)).collect::<Vec<_>>(), &cells);
    let mut groups: Vec<Vec<&Row>> = vec![Vec::new(); known.all.len()];
    kinds.into_iter().zip(rows).for_each(|(kind, row)| groups[kind].push(row));
    groups.retain(|group| group.len() > 1);
    groups.sort_by_key(|group| group[0].number);

    let (mut tables, mut in_table) = (String::new(), vec![false; lines.len()]);
    for group in &groups {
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

/// One template with its rows, and the numbers of the lines that they stand for.
fn table(group: &[&Row], cells: &[Cell]) -> (String, Vec<usize>) {
    let value = |row: &Row, at: usize| cells[row.cells.start + at].span();
    let first = group[0];
    // Each hole is a cell, less a start that all its values share.
    let mut holes: Vec<(usize, usize)> = Vec::new();
    for at in 0..first.cells.len() {
        let own = first.text.span(value(first, at));
        if group.iter().any(|row| row.text.span(value(row, at)) != own) {
            let date = match (&first.stamp, cells[first.cells.start + at].role) {
                (Some(stamp), Role::Time) => {
                    Some(first.text.span(stamp.span.start..stamp.clock.start))
                }
                _ => None,
            };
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
        if fill(&texts, &values).is_some_and(|line| is_same(&line, row)) {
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

/// Whether the line is the row's. Spaces may differ only in the header, where they are padding.
fn is_same(line: &str, row: &Row) -> bool {
    let (header, message) = row.text.split_at(row.header_end);
    line.strip_suffix(message).is_some_and(|own| lines::same_words(own, header))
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
    rows.sort_by_key(|&(number, ..)| number);
    let mut restored = Restored::new(body);
    for (number, template, row) in rows {
        restored.entries += 1;
        if number != restored.entries {
            return None;
        }
        restored.line(&[&fill(&templates[template], row)?])?;
    }
    restored.finish(legend)
}
