//! Digests a log of any size in bounded memory. It is mined on other threads while this one
//! reads, hashes and stores it.

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use anyhow::{Result, anyhow};
use encoding_rs::Decoder;
use sha2::{Digest, Sha256};

use super::cut::Offer;
use super::{INTERNAL_ERROR, Report, stream};
use crate::formats::Document;
use crate::formats::log::Miner;
use crate::store::{CHUNK, Entry, Pending};
use crate::{Format, Options, Store, tokens};

/// The chunks that may wait for the miner.
const BACKLOG: usize = 8;
/// The miner gets this many bytes at a time: several blocks, so that it can work on two at once.
const BATCH: usize = 6 << 20;

/// Prints the log's digest. If that cannot be done, all of the log is printed: first what the
/// store had taken, then the rest.
pub fn digest(
    input: &mut dyn Read,
    options: &Options,
    store: &mut Store,
    out: &mut dyn Write,
) -> io::Result<Report> {
    let mut pending = match store.begin() {
        Ok(pending) => pending,
        Err(error) => return Ok(stream::pass(input, Format::Log, out)?.after_store_failure(&error)),
    };
    let (sender, chunks) = sync_channel::<Arc<Vec<u8>>>(BACKLOG);
    let (mut sha, mut stored, mut unstored) = (Sha256::new(), Ok(()), Arc::default());
    let mined = std::thread::scope(|scope| {
        let miner = scope.spawn(|| {
            let mut reader = Reader::new(options);
            chunks.into_iter().for_each(|chunk| reader.read(&chunk));
            reader
        });
        for chunk in std::iter::from_fn(|| read_chunk(input).transpose()) {
            let chunk = Arc::new(chunk?);
            let is_mined = sender.send(Arc::clone(&chunk)).is_ok();
            stored = store.append(&mut pending, &chunk);
            if stored.is_err() {
                unstored = chunk;
                break;
            }
            sha.update(&*chunk);
            if !is_mined {
                break;
            }
        }
        drop(sender);
        io::Result::Ok(miner.join().map_err(|_| anyhow!(INTERNAL_ERROR)))
    })?;
    let finish = || finish(stored.and(mined)?, sha.finalize().into(), options, store, &pending);
    let failure = match catch_unwind(AssertUnwindSafe(finish))
        .unwrap_or_else(|_| Err(anyhow!(INTERNAL_ERROR)))
    {
        Ok(Some((text, report))) => return out.write_all(text.as_bytes()).map(|()| report),
        Ok(None) => None,
        Err(error) => Some(error),
    };
    let report = stream::pass(
        &mut store.salvage(&pending).chain(unstored.as_slice()).chain(input),
        Format::Log,
        out,
    )?;
    store.abandon(pending);
    Ok(match failure {
        Some(error) => report.after_store_failure(&error),
        None => report,
    })
}

fn read_chunk(input: &mut dyn Read) -> io::Result<Option<Vec<u8>>> {
    let mut chunk = Vec::with_capacity(CHUNK);
    Ok((input.take(CHUNK as u64).read_to_end(&mut chunk)? > 0).then_some(chunk))
}

/// The digest and its report, with the original committed, unless no digest pays.
fn finish(
    mut reader: Reader,
    sha: [u8; 32],
    options: &Options,
    store: &mut Store,
    pending: &Pending,
) -> Result<Option<(String, Report)>> {
    reader.decode(&[], true);
    let (mined, tokens_in) = (reader.miner.finish(&reader.text), reader.tokens);
    let mut offer =
        Offer::new(&mined, mined.allowance(&options.focus), sha, &options.focus, store)?;
    let over_budget = options.budget.filter(|&budget| budget < tokens_in);
    let Some(fitted) = offer.choose(tokens_in, over_budget, options) else {
        return Ok(None);
    };
    let Offer { name, draft, .. } = offer;
    let (format, tokens_out, dropped) = (Format::Log, fitted.tokens, &draft.dropped(&fitted.kept));
    store.commit(
        pending,
        &Entry { sha, name: &name, format, tokens_in, tokens_out, output: &fitted.text, dropped },
    )?;
    let report =
        Report { hash: Some(name), tokens_out, ..Report::unchanged(format, tokens_in, true) };
    Ok(Some((fitted.text, report)))
}

/// Turns chunks into text for the miner.
struct Reader {
    decoder: Decoder,
    miner: Miner,
    /// What the miner has not taken yet.
    text: String,
    /// The miner is offered the text again at this length, so that a long line is not searched often.
    due: usize,
    tokens: usize,
}

impl Reader {
    fn new(options: &Options) -> Self {
        Self {
            decoder: encoding_rs::UTF_8.new_decoder(),
            miner: Miner::new(&options.focus),
            text: String::new(),
            due: 0,
            tokens: 0,
        }
    }

    fn decode(&mut self, bytes: &[u8], last: bool) {
        let start = self.text.len();
        self.text.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = self.decoder.decode_to_string(bytes, &mut self.text, last);
        self.tokens += tokens::estimate(&self.text[start..]);
    }

    fn read(&mut self, chunk: &[u8]) {
        self.decode(chunk, false);
        if self.text.len() >= self.due {
            let taken = self.miner.feed(&self.text);
            self.text.drain(..taken);
            self.due = BATCH.max(self.text.len() + self.text.len() / 2);
        }
    }
}
