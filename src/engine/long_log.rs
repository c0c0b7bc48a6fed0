//! Digests a log of any size in bounded memory. It is mined and hashed on other threads while
//! this one reads and stores it.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use anyhow::{Context, Result, anyhow};

use super::cut::{Cut, Cutter, Size};
use super::{INTERNAL_ERROR, Report, guard, masking, stream};
use crate::mine::line;
use crate::mine::miner::{Mined, Miner};
use crate::secrets::Masked;
use crate::select::Heading;
use crate::store::{CHUNK, Entry, Pending, Sha256};
use crate::text::{self, Decoder, Slice};
use crate::{Format, Options, Store, tokens};

/// The chunks that may wait for the miner, or to be hashed. They keep both at work while the
/// store waits for the disk.
const BACKLOG: usize = 14;
/// The miner gets this many bytes at a time: several blocks, so that it can work on two at once.
const BATCH: usize = 6 << 20;
/// Once a line is this long, its rest is counted and not held.
const LINE_LIMIT: usize = 4 << 20;

type Chunk = Arc<Vec<u8>>;

/// Prints the log's digest. If that cannot be done, all of the log is printed: first what the
/// store had taken, then the rest.
pub fn digest(
    input: &mut dyn Read,
    options: &Options,
    store: &mut Store,
    out: &mut dyn Write,
) -> io::Result<Report> {
    let (to_miner, unmined) = sync_channel::<Chunk>(BACKLOG);
    let (to_hasher, unhashed) = sync_channel::<Chunk>(BACKLOG);
    let (mut sha, mut backup) = (Sha256::new(), Backup::default());
    let mined = std::thread::scope(|scope| {
        let miner = scope.spawn(|| {
            let mut reader = Reader::new(options);
            unmined.into_iter().for_each(|chunk| reader.read(&chunk));
            reader
        });
        scope.spawn(|| unhashed.into_iter().for_each(|chunk| sha.update(&chunk)));
        // The senders end with the chunks, and both threads with them. A miner that has panicked
        // takes no more, and is found out when it is joined.
        let share = move |chunk: &Chunk| {
            let _ = [&to_miner, &to_hasher].map(|sender| sender.send(Arc::clone(chunk)));
        };
        let chunks = std::iter::from_fn(|| read_chunk(input).transpose()).fuse();
        let stored = backup.write(chunks.map(move |chunk| chunk.inspect(&share)), store)?;
        // The miner still has its backlog to read meanwhile.
        let stored = stored.inspect(|()| store.flush());
        io::Result::Ok(stored.and(miner.join().map_err(|_| anyhow!(INTERNAL_ERROR))))
    })?;
    let Backup { pending, unstored } = backup;
    let finish = || {
        let (reader, pending) = (mined?, pending.as_ref().context(INTERNAL_ERROR)?);
        finish(reader, sha.finish(), options, store, pending)
    };
    let failure = match guard(finish).flatten() {
        Ok(Some((text, report))) => return out.write_all(text.as_bytes()).map(|()| report),
        Ok(None) => None,
        Err(error) => Some(error),
    };
    let unstored: Vec<u8> = unstored.iter().flat_map(|chunk| chunk.iter().copied()).collect();
    let mut rest = unstored.as_slice().chain(input);
    let report = match pending {
        Some(pending) => {
            let report = stream::pass(&mut store.salvage(&pending).chain(rest), Format::Log, out)?;
            store.abandon(pending);
            report
        }
        None => stream::pass(&mut rest, Format::Log, out)?,
    };
    Ok(match failure {
        Some(error) => report.after_store_failure(&error),
        None => report,
    })
}

/// What has been read of the log: first what the store has, and then what it has not.
#[derive(Default)]
struct Backup {
    pending: Option<Pending>,
    unstored: VecDeque<Chunk>,
}

impl Backup {
    /// Stores the chunks until they end. The outer error is the input's, and the inner the store's.
    fn write(
        &mut self,
        mut chunks: impl Iterator<Item = io::Result<Chunk>>,
        store: &mut Store,
    ) -> io::Result<Result<()>> {
        // The store's first write may wait for the disk, so the other threads get a start.
        self.unstored = chunks.by_ref().take(BACKLOG).collect::<io::Result<_>>()?;
        let pending = match store.begin() {
            Ok(pending) => self.pending.insert(pending),
            Err(error) => return Ok(Err(error)),
        };
        while let Some(chunk) = self.unstored.front() {
            if let Err(error) = store.append(pending, chunk) {
                return Ok(Err(error));
            }
            self.unstored.pop_front();
            if self.unstored.is_empty() {
                self.unstored.extend(chunks.next().transpose()?);
            }
        }
        Ok(Ok(()))
    }
}

fn read_chunk(input: &mut dyn Read) -> io::Result<Option<Chunk>> {
    let mut chunk = Vec::with_capacity(CHUNK);
    Ok((input.take(CHUNK as u64).read_to_end(&mut chunk)? > 0).then(|| Arc::new(chunk)))
}

/// The digest and its report, with the original committed, unless no digest pays.
fn finish(
    reader: Reader,
    sha: [u8; 32],
    options: &Options,
    store: &mut Store,
    pending: &Pending,
) -> Result<Option<(String, Report)>> {
    let warnings = Vec::from_iter(reader.decoder.is_malformed.then(|| text::NOT_UTF8.to_owned()));
    let (mined, tokens_in) = reader.finish();
    let (name, format, budget) = (store.name_for(&sha)?, Format::Log, options.budget);
    let is_over = budget.is_some_and(|budget| budget < tokens_in);
    let digest = |mined: &Mined, options: &Options| {
        let cutter = Cutter {
            document: mined,
            format,
            text: None,
            lines_before: 0,
            focus: &options.focus,
            heading: &|| Heading::Marker(&name),
        };
        cutter.choose(cutter.own(), Size { whole: tokens_in, budget: options.budget, is_over })
    };
    let mut cut = digest(&mined, options);
    if let Some(redaction) = cut.as_ref().and_then(|it| masking::needed(&it.text, format, options))
    {
        let mut masked = Masked::new(store.salvage(pending), &redaction);
        let mut reader = Reader::new(options);
        while let Some(chunk) = read_chunk(&mut masked)? {
            reader.read(&chunk);
        }
        cut = digest(&reader.finish().0, &masking::options(options)).map(masking::noted);
    }
    let Some(Cut { text, tokens: tokens_out, dropped }) = cut else { return Ok(None) };
    // Freeing a long log's values takes as long as writing its digest, and nothing waits for it.
    let _ = std::thread::Builder::new().spawn(move || drop(mined));
    let (output, dropped) = (&text, &dropped);
    store.commit(
        pending,
        &Entry { sha, name: &name, format, tokens_in, tokens_out, output, dropped },
    )?;
    let report = Report {
        hash: Some(name),
        tokens_out,
        warnings,
        ..Report::unchanged(format, tokens_in, true)
    };
    Ok(Some((text, report)))
}

/// Turns chunks into text for the miner.
struct Reader {
    decoder: Decoder,
    miner: Miner,
    /// What the miner has not taken yet.
    text: String,
    /// The miner is offered the text again at this length, so that a long line is not searched often.
    due: usize,
    /// Where the line that has not ended starts in the text.
    line_start: usize,
    /// The characters of that line which are not held, if it has passed the limit.
    unheld: Option<usize>,
    /// Whether lines end in a lone CR, once there has been text to tell by.
    ends_in_cr: Option<bool>,
    tokens: usize,
}

impl Reader {
    fn new(options: &Options) -> Self {
        Self {
            decoder: Decoder::default(),
            miner: Miner::new(&options.focus),
            text: String::with_capacity(BATCH + 4 * CHUNK),
            due: 0,
            line_start: 0,
            unheld: None,
            ends_in_cr: None,
            tokens: 0,
        }
    }

    fn decode(&mut self, bytes: &[u8], last: bool) {
        let start = self.text.len();
        self.decoder.push(bytes, &mut self.text, last);
        self.tokens += tokens::estimate(self.text.span(start..));
        if *self.ends_in_cr.get_or_insert_with(|| text::ends_lines_with_cr(&self.text)) {
            let piece = self.text.split_off(start);
            self.text += &piece.replace('\r', "\n");
        }
        self.limit_line(start, last);
    }

    /// Keeps an endless line from being held. The text from `start` on is new.
    fn limit_line(&mut self, start: usize, last: bool) {
        if let Some(unheld) = &mut self.unheld {
            let end = self.text.span(start..).find('\n').map(|end| start + end);
            let skipped = start..end.unwrap_or(self.text.len());
            *unheld += self.text.span(skipped.clone()).chars().count();
            let has_ended = last || end.is_some();
            let note = if has_ended { line::unread_note(*unheld) } else { String::new() };
            self.text.replace_range(skipped, &note);
            if has_ended {
                self.unheld = None;
            }
        }
        if let Some(end) = self.text.span(start..).rfind('\n') {
            self.line_start = start + end + 1;
        }
        if self.text.len() - self.line_start > LINE_LIMIT && !last {
            let held = self.text.floor_char_boundary(self.line_start + line::READ_LIMIT);
            self.unheld = Some(self.text.span(held..).chars().count());
            self.text.truncate(held);
        }
    }

    fn read(&mut self, chunk: &[u8]) {
        self.decode(chunk, false);
        if self.text.len() >= self.due {
            let taken = self.miner.feed(&self.text);
            self.text.drain(..taken);
            self.line_start -= taken;
            self.due = BATCH.max(self.text.len() + self.text.len() / 2);
        }
    }

    /// The mined log, and about how many tokens it had.
    fn finish(mut self) -> (Mined, usize) {
        self.decode(&[], true);
        (self.miner.finish(&self.text), self.tokens)
    }
}
