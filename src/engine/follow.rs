//! Filters a stream that does not end: news is printed at once, and repeats as periodic counts.

use std::io::{self, Write};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use encoding_rs::Decoder;
use sha2::{Digest, Sha256};

use super::{INTERNAL_ERROR, Report};
use crate::formats::log::Watch;
use crate::select::BY_LINES;
use crate::store::{CHUNK, Entry};
use crate::{Format, Options, Store, marker, text, tokens};

/// The lines since the last count, and what became of them.
pub struct Follower {
    decoder: Decoder,
    /// Nothing once the miner or the store has failed: every line is then printed.
    watch: Option<Watch>,
    /// The period's lines, then the start of a line that has not ended.
    text: String,
    /// The length of the period's lines.
    judged: usize,
    /// Each line's place in the text, and whether it was printed.
    lines: Vec<(Range<usize>, bool)>,
    warnings: Vec<String>,
}

impl Follower {
    pub fn new(can_omit: bool) -> Self {
        let (decoder, watch) = (encoding_rs::UTF_8.new_decoder(), can_omit.then(Watch::new));
        Self {
            decoder,
            watch,
            text: String::new(),
            judged: 0,
            lines: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Takes what has arrived and prints the news in it. No bytes mean that the stream has ended.
    pub fn read(&mut self, bytes: &[u8], options: &Options, out: &mut dyn Write) -> io::Result<()> {
        let start = self.text.len();
        self.text.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = self.decoder.decode_to_string(bytes, &mut self.text, bytes.is_empty());
        let end = match self.text[start..].rfind('\n') {
            _ if bytes.is_empty() => self.text.len(),
            Some(end) => start + end + 1,
            None if self.text.len() - self.judged > CHUNK => self.text.len(),
            None => return Ok(()),
        };
        let start = std::mem::replace(&mut self.judged, end);
        let (lines, ends): (Vec<&str>, Vec<usize>) = text::lines(&self.text[start..end]).unzip();
        let news = self.watch.as_mut().and_then(|watch| {
            catch_unwind(AssertUnwindSafe(|| watch.judge(&lines, &options.focus))).ok()
        });
        if news.is_none() && self.watch.take().is_some() {
            self.warnings.push(format!("{INTERNAL_ERROR}; every line passes from here on"));
        }
        let (mut printed, mut from) = (String::new(), start);
        for (at, line_end) in ends.into_iter().enumerate() {
            let span = std::mem::replace(&mut from, end.min(start + line_end))..from;
            let is_news = news.as_ref().is_none_or(|news| news[at]);
            printed += if is_news { &self.text[span.clone()] } else { "" };
            self.lines.push((span, is_news));
        }
        out.write_all(printed.as_bytes())
    }

    /// Whether the period holds as much as one original should.
    pub fn is_full(&self) -> bool {
        self.judged >= 8 * CHUNK
    }

    /// Ends the period. Its repeats are printed as counts if that is shorter, and else as they are.
    pub fn tally(
        &mut self,
        store: Option<&mut Store>,
        out: &mut dyn Write,
    ) -> io::Result<Option<Report>> {
        let period: String = self.text.drain(..std::mem::take(&mut self.judged)).collect();
        let lines = std::mem::take(&mut self.lines);
        let Some((_, last_shown)) = lines.last() else { return Ok(None) };
        let hidden: String = lines
            .iter()
            .filter(|(_, shown)| !shown)
            .map(|(span, _)| &period[span.clone()])
            .collect();
        let (tokens_in, hidden_tokens) = (tokens::measure(&period), tokens::measure(&hidden));
        let mut report = Report {
            warnings: std::mem::take(&mut self.warnings),
            ..Report::unchanged(Format::Log, tokens_in, period.len() > tokens::EXACT_LIMIT)
        };
        let counts = self.watch.as_mut().map(Watch::tally).filter(|_| !hidden.is_empty());
        let folded = counts.zip(store).map(|(counts, store)| {
            fold(&period, &lines, &counts, hidden_tokens, &mut report, store)
        });
        let text = match folded {
            Some(Ok(Some(text))) => text,
            Some(Err(error)) => {
                (report, self.watch) = (report.after_store_failure(&error), None);
                hidden
            }
            _ => hidden,
        };
        if *last_shown && !period.ends_with('\n') && !text.is_empty() {
            out.write_all(b"\n")?;
        }
        out.write_all(text.as_bytes())?;
        Ok(Some(report))
    }
}

/// The marker and the counts, with the period's lines stored, unless the repeats are shorter.
fn fold(
    period: &str,
    lines: &[(Range<usize>, bool)],
    counts: &str,
    hidden_tokens: usize,
    report: &mut Report,
    store: &mut Store,
) -> Result<Option<String>> {
    let dropped: Vec<_> =
        lines.iter().zip(0..).filter(|((_, shown), _)| !shown).map(|(_, at)| at..at + 1).collect();
    let sha = Sha256::digest(period).into();
    let name = store.name_for(&sha)?;
    let omitted = format!(
        "{} of the last {} were repeats",
        dropped.len(),
        text::counted(lines.len(), "line")
    );
    let output = marker::marker(&omitted, &name, BY_LINES) + counts;
    let Some(saved) = hidden_tokens.checked_sub(tokens::count(&output)) else { return Ok(None) };
    let (tokens_in, tokens_out) = (report.tokens_in, report.tokens_in.saturating_sub(saved));
    let dropped = &text::merged(dropped.into_iter());
    store.put(
        period.as_bytes(),
        &Entry {
            sha,
            name: &name,
            format: Format::Log,
            tokens_in,
            tokens_out,
            output: &output,
            dropped,
        },
    )?;
    (report.tokens_out, report.hash) = (tokens_out, Some(name));
    Ok(Some(output))
}
