//! The savings ledger: one row for each call, each retrieval and each reply from a provider.

use anyhow::Result;
use rusqlite::{Connection, params};
use serde::Serialize;

use super::{Original, Store, now};
use crate::Format;

/// One input that went through the filter.
pub struct Call<'a> {
    pub format: Format,
    /// A program's name, never its arguments.
    pub command: Option<&'a str>,
    /// The stored original's name, if anything was omitted.
    pub original: Option<&'a str>,
    pub tokens_in: usize,
    pub tokens_out: usize,
    /// What plain JSON minifying would have saved.
    pub minify_saved: usize,
    pub estimated: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Grouping {
    Day,
    Format,
    Command,
}

/// Sums over some of the ledger's rows.
#[derive(Debug, Serialize)]
pub struct Totals {
    pub calls: i64,
    pub retrievals: i64,
    pub tokens_in: i64,
    pub tokens_out: i64,
    pub tokens_retrieved: i64,
    /// In, less out, less retrieved. Negative if so.
    pub tokens_saved: i64,
    /// The part of the saving that minifying JSON would have given.
    pub tokens_saved_by_minifying: i64,
    /// The most that one call saved, which shows when one input makes the total.
    pub tokens_saved_by_largest_call: i64,
    /// Whether any count was sampled.
    pub estimated: bool,
}

/// The sums for one day, format or command.
#[derive(Serialize)]
pub struct Group<T = Totals> {
    #[serde(flatten)]
    pub totals: T,
    pub name: String,
}

/// The tokens of one request and its reply, as the provider counted them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Usage {
    /// As the reply names it.
    pub model: Option<String>,
    /// All of the input, with the next two included.
    pub input: u64,
    /// Read from the provider's cache.
    pub cached: u64,
    pub cache_write: u64,
    /// The part of `cache_write` that lasts an hour, and costs more.
    pub cache_write_hour: u64,
    pub output: u64,
}

/// The sums of one model's replies.
#[derive(Debug, Serialize)]
pub struct ModelTotals {
    pub replies: u64,
    #[serde(flatten)]
    pub usage: Usage,
}

/// A call, or the retrievals of one original, that stands out in the ledger.
#[derive(Debug, Serialize)]
pub struct Notable {
    /// The original's name, if anything was omitted.
    pub hash: Option<String>,
    pub format: String,
    pub command: Option<String>,
    /// How many calls or retrievals it was.
    pub times: i64,
    /// What they printed in all.
    pub tokens: i64,
}

impl Store {
    pub(crate) fn record_call(&mut self, call: &Call) -> Result<()> {
        self.write(|connection| book(connection, call))
    }

    /// Charges a retrieval to the original, and to the format and the command that it came from.
    pub(crate) fn record_retrieval(
        &mut self,
        original: &Original,
        tokens: usize,
        estimated: bool,
    ) -> Result<()> {
        let Original { format, command, name, .. } = original;
        self.note(|connection| {
            let insert = "INSERT INTO ledger VALUES (?, ?, ?, 0, 0, 0, ?, ?, ?)";
            connection.execute(insert, params![now(), format, command, tokens, estimated, name])?;
            Ok(())
        })
    }

    pub(crate) fn record_usage(&mut self, usage: &Usage) -> Result<()> {
        // A count that no model could reach is a server's fault, and could overflow the sums.
        let [input, cached, cache_write, hour, output] =
            [usage.input, usage.cached, usage.cache_write, usage.cache_write_hour, usage.output]
                .map(u32::try_from);
        let row = (now(), &usage.model, input?, cached?, cache_write?, hour?, output?);
        let insert = "INSERT INTO usage (at, model, input, cached, cache_write, cache_write_hour,
            output) VALUES (?, ?, ?, ?, ?, ?, ?)";
        self.write(|connection| {
            connection.prepare_cached(insert)?.execute(row)?;
            Ok(())
        })
    }

    /// What providers reported over the last `seconds`, or over all time, the most input first.
    pub(crate) fn totals_by_model(&mut self, seconds: Option<u64>) -> Result<Vec<ModelTotals>> {
        let select = "SELECT count(*), model, sum(input), sum(cached), sum(cache_write),
            sum(cache_write_hour), sum(output) FROM usage WHERE at >= ?
            GROUP BY model ORDER BY 3 DESC, model";
        self.read(|connection| {
            let mut statement = connection.prepare(select)?;
            let rows = statement.query_map([since(seconds)], |row| {
                let (replies, model, input, cached, cache_write, cache_write_hour, output) =
                    row.try_into()?;
                let usage = Usage { model, input, cached, cache_write, cache_write_hour, output };
                Ok(ModelTotals { replies, usage })
            })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    /// The calls that printed the most tokens.
    pub(crate) fn most_unsaved(
        &mut self,
        seconds: Option<u64>,
        limit: usize,
    ) -> Result<Vec<Notable>> {
        let select = "SELECT original, format, command, 1, tokens_out FROM ledger
            WHERE at >= ? AND tokens_retrieved IS NULL ORDER BY tokens_out DESC, at DESC LIMIT ?";
        self.notable(select, seconds, limit)
    }

    /// The originals that were retrieved most often.
    pub(crate) fn most_retrieved(
        &mut self,
        seconds: Option<u64>,
        limit: usize,
    ) -> Result<Vec<Notable>> {
        let select = "SELECT original, format, command, count(*), sum(tokens_retrieved)
            FROM ledger WHERE at >= ? AND tokens_retrieved NOT NULL AND original NOT NULL
            GROUP BY original ORDER BY 4 DESC, 5 DESC, original LIMIT ?";
        self.notable(select, seconds, limit)
    }

    fn notable(
        &mut self,
        select: &str,
        seconds: Option<u64>,
        limit: usize,
    ) -> Result<Vec<Notable>> {
        self.read(|connection| {
            let mut statement = connection.prepare(select)?;
            let rows = statement.query_map((since(seconds), limit), |row| {
                let (hash, format, command, times, tokens) = row.try_into()?;
                Ok(Notable { hash, format, command, times, tokens })
            })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }

    /// The totals over the last `seconds`, or over all time.
    pub(crate) fn totals(&mut self, seconds: Option<u64>) -> Result<Totals> {
        Ok(self.sums(seconds, "''", "")?.remove(0).totals)
    }

    /// The totals of each group: days in order, and other groups by their saving.
    pub(crate) fn totals_by(&mut self, seconds: Option<u64>, by: Grouping) -> Result<Vec<Group>> {
        let (key, order) = match by {
            Grouping::Day => ("date(at, 'unixepoch', 'localtime')", "name"),
            Grouping::Format => ("format", "saved DESC, name"),
            Grouping::Command => ("coalesce(command, '(piped)')", "saved DESC, name"),
        };
        self.sums(seconds, key, &format!("GROUP BY name ORDER BY {order}"))
    }

    fn sums(&mut self, seconds: Option<u64>, key: &str, grouping: &str) -> Result<Vec<Group>> {
        let select = format!(
            "SELECT {key} AS name, count(*) - count(tokens_retrieved), count(tokens_retrieved),
                coalesce(sum(tokens_in), 0), coalesce(sum(tokens_out), 0), coalesce(sum(tokens_retrieved), 0),
                coalesce(sum(tokens_in - tokens_out - coalesce(tokens_retrieved, 0)), 0) AS saved,
                coalesce(sum(minify_saved), 0), coalesce(max(tokens_in - tokens_out), 0), coalesce(max(estimated), 0)
            FROM ledger WHERE at >= ? {grouping}"
        );
        self.read(|connection| {
            let mut statement = connection.prepare(&select)?;
            let rows = statement.query_map([since(seconds)], |row| {
                let totals = Totals {
                    calls: row.get(1)?,
                    retrievals: row.get(2)?,
                    tokens_in: row.get(3)?,
                    tokens_out: row.get(4)?,
                    tokens_retrieved: row.get(5)?,
                    tokens_saved: row.get(6)?,
                    tokens_saved_by_minifying: row.get(7)?,
                    tokens_saved_by_largest_call: row.get(8)?,
                    estimated: row.get(9)?,
                };
                Ok(Group { totals, name: row.get(0)? })
            })?;
            Ok(rows.collect::<Result<_, _>>()?)
        })
    }
}

pub fn book(connection: &Connection, call: &Call) -> Result<()> {
    let &Call { format, command, original, tokens_in, tokens_out, minify_saved, estimated } = call;
    let insert = "INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?, NULL, ?, ?)";
    let row =
        (now(), format.name(), command, tokens_in, tokens_out, minify_saved, estimated, original);
    connection.prepare_cached(insert)?.execute(row)?;
    if let (Some(name), Some(command)) = (original, command) {
        let update =
            "UPDATE originals SET command = ?2 WHERE hash BETWEEN ?1 AND ?1 || 'g' AND name = ?1";
        connection.prepare_cached(update)?.execute([name, command])?;
    }
    Ok(())
}

/// The time that was `seconds` ago, or the earliest time.
fn since(seconds: Option<u64>) -> i64 {
    seconds.map_or(i64::MIN, |seconds| now().saturating_sub_unsigned(seconds))
}
