//! Filters a stream that does not end: news is printed at once, and repeats as periodic counts.

use std::io::{self, Write};
use std::ops::Range;

use anyhow::Result;
use encoding_rs::{Decoder, Encoding};

use super::{Report, guard};
use crate::formats::log;
use crate::judge::events::Watch;
use crate::mine::pieces;
use crate::select::{BY_LINES, Omission, Reason};
use crate::store::{CHUNK, Entry};
use crate::{Format, Options, Store, marker, text, tokens};

/// How the marker above a period's counts ends.
const REPEATS: &str = " were repeats";

/// The lines since the last count, and what became of them.
#[derive(Default)]
pub struct Follower {
    /// Turns UTF-16, which a model cannot read, into UTF-8. All other bytes stay as they came.
    decoder: Option<Decoder>,
    has_bytes: bool,
    has_lines: bool,
    /// Nothing once the miner or the store has failed, or the stream has turned out to be our own
    /// output: every line is then printed.
    watch: Option<Watch>,
    /// The period's lines, then the start of a line that has not ended.
    bytes: Vec<u8>,
    /// The length of the period's lines.
    judged: usize,
    lines: Vec<Line>,
    /// The tokens that earlier periods saved.
    saved: usize,
    warnings: Vec<String>,
}

struct Line {
    bytes: Range<usize>,
    is_shown: bool,
}

impl Follower {
    pub fn new(can_omit: bool) -> Self {
        Self { watch: can_omit.then(Watch::new), ..Self::default() }
    }

    /// Takes what has arrived and prints the news in it. No bytes mean that the stream has ended.
    pub fn read(&mut self, bytes: &[u8], options: &Options, out: &mut dyn Write) -> io::Result<()> {
        let start = self.bytes.len();
        self.append(bytes);
        let end = match memchr::memrchr(b'\n', &self.bytes[start..]) {
            _ if bytes.is_empty() => self.bytes.len(),
            Some(end) => self.before_pieces(start + end + 1),
            None if self.bytes.len() - self.judged > CHUNK => self.bytes.len(),
            None => return Ok(()),
        };
        self.print_news(end, options, out)
    }

    /// Judges the whole lines that wait for the last piece of one of them, which may never come.
    pub fn stop_waiting(&mut self, options: &Options, out: &mut dyn Write) -> io::Result<()> {
        let whole = memchr::memrchr(b'\n', &self.bytes[self.judged..]).map_or(0, |end| end + 1);
        self.print_news(self.judged + whole, options, out)
    }

    fn print_news(&mut self, end: usize, options: &Options, out: &mut dyn Write) -> io::Result<()> {
        if end == self.judged {
            return Ok(());
        }
        let mut from = std::mem::replace(&mut self.judged, end);
        let (whole, mut printed) = (from..end, Vec::new());
        let news = self.judge(whole.clone(), options);
        for (at, line) in self.bytes[whole].split_inclusive(|&byte| byte == b'\n').enumerate() {
            let is_shown = news.as_ref().is_none_or(|news| news[at]);
            printed.extend_from_slice(if is_shown { line } else { &[] });
            self.lines.push(Line { bytes: from..from + line.len(), is_shown });
            from += line.len();
        }
        out.write_all(&printed)
    }

    /// Moves the end of some lines back to before any pieces of a line that has not ended.
    fn before_pieces(&self, end: usize) -> usize {
        if end - self.judged > CHUNK {
            return end;
        }
        let waiting = self.bytes[self.judged..end].split_inclusive(|&byte| byte == b'\n');
        let mut lines: Vec<_> = waiting.map(|line| (text::escaped(line), line.len())).collect();
        while pieces::are_unfinished(lines.iter().rev().map(|(line, _)| line.trim_end())) {
            lines.pop();
        }
        self.judged + lines.iter().map(|(_, length)| length).sum::<usize>()
    }

    fn append(&mut self, bytes: &[u8]) {
        if !std::mem::replace(&mut self.has_bytes, true) {
            let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
            self.decoder = marked.filter(|&it| it != encoding_rs::UTF_8).map(Encoding::new_decoder);
        }
        let Some(decoder) = &mut self.decoder else { return self.bytes.extend_from_slice(bytes) };
        let room = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default();
        let mut text = String::with_capacity(room);
        let _ = decoder.decode_to_string(bytes, &mut text, bytes.is_empty());
        self.bytes.extend_from_slice(text.as_bytes());
    }

    /// For each line in these bytes whether it is news, unless all are to be printed.
    fn judge(&mut self, bytes: Range<usize>, options: &Options) -> Option<Vec<bool>> {
        let watch = self.watch.as_mut()?;
        let text = text::escaped(&self.bytes[bytes]);
        let lines = text::lines(&text).map(|(line, _)| line.trim_start_matches('\u{feff}'));
        let lines: Vec<&str> = lines.collect();
        let is_first = !std::mem::replace(&mut self.has_lines, true);
        // A digest opens with its marker, and a stream that was followed has one for each period.
        let is_ours = is_first && lines.first().is_some_and(|line| marker::is_ours(line))
            || lines.iter().any(|line| {
                line.starts_with('[') && line.contains(REPEATS) && marker::is_ours(line)
            });
        let news = (!is_ours).then(|| guard(|| watch.judge(&lines, &options.focus)));
        if let Some(Err(error)) = &news {
            self.warnings.push(format!("{error}; every line passes from here on"));
        }
        let news = news.and_then(Result::ok);
        if news.is_none() {
            self.watch = None;
        }
        news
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
        let period: Vec<u8> = self.bytes.drain(..std::mem::take(&mut self.judged)).collect();
        let lines = std::mem::take(&mut self.lines);
        let Some(last) = lines.last() else { return Ok(None) };
        let hidden = lines.iter().filter(|line| !line.is_shown);
        let hidden = hidden.map(|line| &period[line.bytes.clone()]).collect::<Vec<_>>().concat();
        let measure = |bytes: &[u8]| tokens::measure(&String::from_utf8_lossy(bytes));
        let (tokens_in, hidden_tokens) = (measure(&period), measure(&hidden));
        let mut report = Report {
            warnings: std::mem::take(&mut self.warnings),
            ..Report::unchanged(Format::Log, tokens_in, period.len() > tokens::EXACT_LIMIT)
        };
        let counts = self.watch.as_mut().map(log::tally);
        let shifted = self.watch.as_mut().map(log::shifted).unwrap_or_default();
        let counts = if hidden.is_empty() { None } else { counts.map(|it| it + &shifted) };
        let folded = counts.zip(store).map(|(counts, store)| {
            fold(&period, &lines, &counts, hidden_tokens, &mut report, store)
        });
        let text = match folded {
            Some(Ok(Some(text))) => text.into_bytes(),
            Some(Err(error)) => {
                (report, self.watch) = (report.after_store_failure(&error), None);
                hidden
            }
            _ => self.with_shifts(hidden, &shifted, &mut report),
        };
        self.saved = (self.saved + report.tokens_in).saturating_sub(report.tokens_out);
        if last.is_shown && !period.ends_with(b"\n") && !text.is_empty() {
            out.write_all(b"\n")?;
        }
        out.write_all(&text)?;
        Ok(Some(report))
    }

    /// The repeats of a period that is too quiet to fold, and what has shifted. Earlier periods pay
    /// for that, so that the stream as a whole never grows.
    fn with_shifts(&self, mut repeats: Vec<u8>, shifted: &str, report: &mut Report) -> Vec<u8> {
        let feed = if repeats.last().is_some_and(|&last| last != b'\n') { "\n" } else { "" };
        let said = [feed, &marker::remark("what has shifted"), shifted].concat();
        let cost = tokens::count(&said);
        if !shifted.is_empty() && cost < self.saved {
            report.tokens_out += cost;
            repeats.extend(said.bytes());
        }
        repeats
    }
}

/// The marker and the counts, with the period's lines stored, unless the repeats are shorter.
fn fold(
    period: &[u8],
    lines: &[Line],
    counts: &str,
    hidden_tokens: usize,
    report: &mut Report,
    store: &mut Store,
) -> Result<Option<String>> {
    let dropped: Vec<_> = lines
        .iter()
        .zip(0..)
        .filter(|(line, _)| !line.is_shown)
        .map(|(_, at)| at..at + 1)
        .collect();
    let prepared = store.prepare(period)?;
    let omitted =
        format!("{} of the last {}{REPEATS}", dropped.len(), text::counted(lines.len(), "line"));
    let output = marker::marker(&omitted, &prepared.name, BY_LINES) + counts;
    let Some(saved) = hidden_tokens.checked_sub(tokens::count(&output)) else { return Ok(None) };
    let (tokens_in, tokens_out) = (report.tokens_in, report.tokens_in.saturating_sub(saved));
    let dropped = &Omission::all(text::merged(dropped.into_iter()), &Reason::Counted);
    let (sha, name, format) = (prepared.sha, &prepared.name, Format::Log);
    store.put(
        &prepared,
        &Entry { sha, name, format, tokens_in, tokens_out, output: &output, dropped },
    )?;
    (report.tokens_out, report.hash) = (tokens_out, Some(prepared.name));
    Ok(Some(output))
}
