//! Gives back an original, or the part of it that was asked for.

mod grep;
mod lines;
mod request;
mod source;
mod sql;
mod window;

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::formats::{json, xml, yaml};
use crate::select::{self, Room};
use crate::store::Original;
use crate::tokens::{self, Meter};
use crate::{Format, Options, Store, engine, sniff};
use lines::Style;
use request::Wanted;
pub use request::{Arguments, Request};
pub use source::Source;

/// The size of the answer to `--query` or `--sql`, unless a budget is given.
const ANSWER_TOKENS: usize = 2000;

/// How a retrieval ended.
pub enum Outcome {
    Written {
        warnings: Vec<String>,
    },
    /// The original has no such part, and this is why.
    Absent(String),
}

impl Outcome {
    const WRITTEN: Self = Self::Written { warnings: Vec::new() };

    /// With the warnings of an earlier step first.
    fn after(mut self, earlier: Self) -> Self {
        if let (Self::Written { warnings }, Self::Written { warnings: first }) =
            (&mut self, earlier)
        {
            warnings.splice(..0, first);
        }
        self
    }
}

/// Writes what was asked for, and charges it to the ledger.
pub fn retrieve(
    store: &mut Store,
    hash: &str,
    request: &Request,
    out: &mut dyn Write,
) -> Result<Outcome> {
    let original = match store.find(hash) {
        Ok(original) => original,
        // `list` shows such texts too, and the user must be able to see what one holds.
        Err(unknown) => {
            out.write_all(store.read_loose_text(hash).ok_or(unknown)?.as_bytes())?;
            return Ok(Outcome::WRITTEN);
        }
    };
    let mut out = Meter::new(out);
    let outcome = answer(store, &original, request, &mut out)?;
    // A store that can only be read still gives its originals.
    let _ = store.record_retrieval(&original, out.tokens(), out.is_estimated());
    Ok(outcome)
}

fn answer(
    store: &mut Store,
    original: &Original,
    request: &Request,
    out: &mut dyn Write,
) -> Result<Outcome> {
    let mut source = Source::new(store, original);
    if let Some(name) = &request.source {
        source.narrow_to_source(name)?;
    }
    let room = request.budget.unwrap_or(ANSWER_TOKENS);
    if let Some(path) = &request.path {
        let text = source.whole("--path")?;
        let tree = tree(&text).context("--path needs an original that is JSON, YAML or XML")?;
        let values = tree.find(path)?;
        if values.is_empty() {
            return Ok(Outcome::Absent(format!("the original has no value at {path}")));
        }
        let is_text = values.iter().all(|value| value.text.starts_with('"'));
        let listed = || values.iter().flat_map(|value| [value.text, "\n"]).collect();
        let inner = match &request.part {
            Wanted::Whole => listed(),
            Wanted::Sql(query) if !is_text && request.window.is_none() => {
                return sql::on_records(&tree, Some(path), query, room, out);
            }
            _ => tree.carried_text(path)?.unwrap_or_else(listed),
        };
        source.narrow(inner);
    }
    let window = request.window.as_ref().map(|bounds| bounds.resolve(&mut source)).transpose()?;
    let selection = match &request.part {
        Wanted::Sql(query) => return sql::on_source(&mut source, window, query, room, out),
        Wanted::Query(question) => return best_matches(&mut source, question, room, out),
        Wanted::Whole => return whole(&mut source, request.budget, out),
        Wanted::Lines(selection) => selection,
    };
    let Some(budget) = request.budget else {
        let style = if request.all { Style::Listing } else { Style::Capped };
        return selection.write(&mut source, window.as_ref(), style, out);
    };
    let mut lines = Vec::new();
    let outcome = selection.write(&mut source, window.as_ref(), Style::Listing, &mut lines)?;
    if matches!(outcome, Outcome::Absent(_)) || fits(&lines, budget) {
        out.write_all(&lines)?;
        return Ok(outcome);
    }
    // Numbers before the lines would hide their format.
    lines.clear();
    selection.write(&mut source, window.as_ref(), Style::Bare, &mut lines)?;
    Ok(shorten(&lines, &mut source, budget, out)?.after(outcome))
}

fn tree(text: &str) -> Option<json::Tree<'_>> {
    json::tree(text).or_else(|| xml::tree(text)).or_else(|| yaml::tree(text))
}

fn whole(source: &mut Source, budget: Option<usize>, out: &mut dyn Write) -> Result<Outcome> {
    let Some(budget) = budget else {
        let is_empty = io::copy(&mut source.bytes()?, out)? == 0;
        let empty = || Outcome::Absent("the original is empty".to_owned());
        return Ok(if is_empty { empty() } else { Outcome::WRITTEN });
    };
    let mut bytes = Vec::new();
    source.bytes()?.read_to_end(&mut bytes)?;
    if fits(&bytes, budget) {
        out.write_all(&bytes)?;
        return Ok(Outcome::WRITTEN);
    }
    shorten(&bytes, source, budget, out)
}

fn fits(bytes: &[u8], budget: usize) -> bool {
    let text = String::from_utf8_lossy(bytes);
    // Counting is slow, so a text that is far too long is not counted.
    tokens::estimate(&text) / 4 <= budget && tokens::count(&text) <= budget
}

/// Filters a part as an input of its own, so that its marker leads to the rest of that part.
fn shorten(
    part: &[u8],
    source: &mut Source,
    budget: usize,
    out: &mut dyn Write,
) -> Result<Outcome> {
    let mut options = Options::default().budget(budget)?;
    // Any lines of these formats are of that format. Some lines of a JSON document are not JSON.
    options.format = source.format().filter(|format| matches!(format, Format::Log | Format::Build));
    let short = engine::compress(part, &options, Some(source.store()));
    if let Some(part) = &short.report.hash {
        let whole = source.name().to_owned();
        source.store().note_part(&whole, part)?;
    }
    out.write_all(&short.output)?;
    Ok(Outcome::Written { warnings: short.report.warnings })
}

fn best_matches(
    source: &mut Source,
    question: &str,
    room: usize,
    out: &mut dyn Write,
) -> Result<Outcome> {
    let focus = Options::default().query(question).focus;
    let text = source.whole("--query")?;
    let document = sniff::read(&text, source.format(), &mut Vec::new()).1;
    let draft = document.draft(&focus, 0);
    let Some(matches) = select::fit(&*draft, &focus, Room::Matches(room), source.name()) else {
        let cause = source.note().map(|note| format!("; {note}")).unwrap_or_default();
        return Ok(Outcome::Absent(format!("nothing in the original matches the query{cause}")));
    };
    out.write_all(matches.text.as_bytes())?;
    Ok(Outcome::WRITTEN)
}
