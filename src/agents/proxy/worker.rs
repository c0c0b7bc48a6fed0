//! The thread that shortens bodies and writes to the store, so that no stream waits for either.
//! It takes one body at a time, so two requests with the same new result get the same bytes.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Error, Result, anyhow, ensure};
use hyper::body::Bytes;
use tokio::sync::oneshot;

use super::encoding::Encoding;
use crate::agents::messages::{NewBatch, ReplyCall, Settings, Shortened, Turns};
use crate::session::{Session, warn};
use crate::store::Usage;

/// A larger body, as sent or as decoded, is not held in memory. Anthropic takes half as much.
pub const BODY_LIMIT: usize = 64 << 20;

const REFUSED: &str = "the provider refused a request with newly retired results; it is sent again \
    as it was, and no more are retired in that conversation";

enum Job {
    Shorten {
        body: Bytes,
        encoding: Encoding,
        reply: oneshot::Sender<Option<Shortened>>,
    },
    /// A request is relayed as it came, for this reason.
    Passed(Error),
    Refused(NewBatch),
    Record(Usage),
    Expect(Vec<ReplyCall>),
    Stop,
}

/// Dropping it waits for the jobs that it has been given.
pub struct Worker {
    handle: Handle,
    thread: Option<JoinHandle<()>>,
}

#[derive(Clone)]
pub struct Handle {
    jobs: mpsc::Sender<Job>,
    was_used: Arc<AtomicBool>,
    /// `HEADROOM_DISABLE`: every request is relayed as it came.
    pub is_disabled: bool,
    /// Whether a chat request may go on only once it has been masked.
    pub redacts: bool,
}

impl Worker {
    pub fn start(settings: Settings, session: Session) -> Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let redacts = session.config.options(&settings.options)?.redaction.is_everywhere;
        let handle =
            Handle { jobs, redacts, was_used: Arc::default(), is_disabled: session.disabled };
        // The parsers' limits on depth are set for a main thread's stack.
        let thread = thread::Builder::new().stack_size(8 << 20);
        let thread = thread.spawn(move || work(&queue, &settings, session, redacts))?;
        Ok(Self { handle, thread: Some(thread) })
    }

    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.handle.jobs.send(Job::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

impl Handle {
    /// The new body, not encoded, or `None` if the old one is to be sent.
    pub async fn shorten(&self, body: Bytes, encoding: Encoding) -> Option<Shortened> {
        self.was_used.store(true, Ordering::Relaxed);
        let (reply, answer) = oneshot::channel();
        self.jobs.send(Job::Shorten { body, encoding, reply }).ok()?;
        answer.await.ok()?
    }

    pub fn passed(&self, cause: Error) {
        let _ = self.jobs.send(Job::Passed(cause));
    }

    /// The provider has refused the request that had this batch.
    pub fn refused(&self, batch: NewBatch) {
        let _ = self.jobs.send(Job::Refused(batch));
    }

    pub fn record(&self, usage: Usage) {
        let _ = self.jobs.send(Job::Record(usage));
    }

    pub fn expect(&self, calls: Vec<ReplyCall>) {
        let _ = self.jobs.send(Job::Expect(calls));
    }

    pub fn was_used(&self) -> bool {
        self.was_used.load(Ordering::Relaxed)
    }
}

pub fn too_large() -> Error {
    anyhow!("its body is over {} MiB", BODY_LIMIT >> 20)
}

fn work(queue: &mpsc::Receiver<Job>, settings: &Settings, mut session: Session, redacts: bool) {
    let (mut turns, mut told) = (Turns::default(), HashSet::new());
    // Only our own words are printed, each once: a parser's message could quote the body.
    let mut tell = |message: String| {
        if told.insert(message.clone()) {
            warn(&message);
        }
    };
    let fate = if redacts { "refused, as it cannot be masked" } else { "relayed as it came" };
    let relayed = |cause: Error| format!("a request is {fate}: {cause}");
    for job in queue {
        match job {
            Job::Shorten { reply, .. } if reply.is_closed() => {}
            Job::Shorten { body, encoding, reply } => {
                let short = decoded(&body, encoding).and_then(|body| {
                    let short = turns.shorten(&body, settings, &mut session)?;
                    short.warning.iter().for_each(|&warning| tell(warning.to_owned()));
                    Ok((redacts || short.body.as_bytes() != &*body).then_some(short))
                });
                let _ = reply.send(short.map_err(|cause| tell(relayed(cause))).ok().flatten());
            }
            Job::Passed(cause) => tell(relayed(cause)),
            Job::Refused(batch) => {
                batch.refuse(&mut session);
                tell(REFUSED.to_owned());
            }
            Job::Record(usage) => session.record_usage(&usage),
            Job::Expect(calls) => turns.expect(calls),
            Job::Stop => break,
        }
    }
}

fn decoded(body: &[u8], encoding: Encoding) -> Result<Cow<'_, [u8]>> {
    if encoding == Encoding::Identity {
        return Ok(Cow::Borrowed(body));
    }
    let mut decoded = Vec::new();
    let read = encoding.reader(body)?.take(BODY_LIMIT as u64 + 1).read_to_end(&mut decoded);
    ensure!(read.context("its body cannot be decoded")? <= BODY_LIMIT, too_large());
    Ok(Cow::Owned(decoded))
}
