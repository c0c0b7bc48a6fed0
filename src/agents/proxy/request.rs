//! A request's body on its way upstream: shortened if it can be, and else as it came.

use std::pin::{Pin, pin};
use std::task::{Context, Poll};
use std::time::Duration;

use anyhow::anyhow;
use http_body_util::BodyExt;
use hyper::HeaderMap;
use hyper::body::{Body, Bytes, Frame, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_LENGTH};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::encoding::Encoding;
use super::worker::{BODY_LIMIT, Handle, too_large};
use crate::agents::messages::NewBatch;

/// How many bytes of bodies may wait to be shortened. Further clients wait before they send more.
const QUEUE_LIMIT: u32 = 16 << 20;
/// What a body of unknown length counts for.
const USUAL_SIZE: u32 = 1 << 20;
/// So much of a body is read before it needs a place in the queue. With more, the buffers of waiting
/// clients grow.
const UNQUEUED: usize = 4 * 1024;
/// A body crosses loopback in milliseconds. One that takes longer than this gives its place to the
/// next client, so that a stalled upload holds up nobody.
const UPLOAD_TIME: Duration = Duration::from_millis(100);
static QUEUE: Semaphore = Semaphore::const_new(QUEUE_LIMIT as usize);

/// The part of a body that has been read, and then the rest as it arrives.
pub struct Outgoing {
    start: Option<Bytes>,
    rest: Option<Incoming>,
    pub fallback: Option<Fallback>,
    pub is_as_it_came: bool,
}

/// A request as it came, kept while the provider judges the batch that it has just retired.
pub struct Fallback {
    headers: HeaderMap,
    body: Bytes,
    encoding: Encoding,
    batch: NewBatch,
}

impl Fallback {
    /// The request as it would have been without that batch.
    pub async fn take(mut self, worker: &Handle) -> (HeaderMap, Outgoing) {
        worker.refused(self.batch);
        let body = shorten_whole(&mut self.headers, self.body, self.encoding, worker).await;
        (self.headers, body)
    }
}

impl From<Incoming> for Outgoing {
    fn from(body: Incoming) -> Self {
        Self { start: None, rest: Some(body), fallback: None, is_as_it_came: true }
    }
}

impl Body for Outgoing {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        match (self.start.take(), &mut self.rest) {
            (Some(start), _) => Poll::Ready(Some(Ok(Frame::data(start)))),
            (None, Some(rest)) => Pin::new(rest).poll_frame(context),
            (None, None) => Poll::Ready(None),
        }
    }

    fn is_end_stream(&self) -> bool {
        self.start.is_none() && self.rest.as_ref().is_none_or(Body::is_end_stream)
    }
}

/// Reads a chat request's body and shortens it. `headers` are made to describe the new one.
pub async fn shorten(
    headers: &mut HeaderMap,
    mut body: Incoming,
    worker: &Handle,
) -> hyper::Result<Outgoing> {
    let length = body.size_hint().exact();
    let encoding = match Encoding::of(headers) {
        Ok(_) if length.is_some_and(|length| length > BODY_LIMIT as u64) => Err(too_large()),
        Ok(_) if is_signed(headers) => Err(anyhow!("its body is signed")),
        encoding => encoding,
    };
    let Ok(encoding) = encoding.map_err(|cause| worker.passed(cause)) else {
        return Ok(body.into());
    };
    let mut read = Vec::new();
    let mut _place = None;
    if read_past(UNQUEUED, &mut body, &mut read).await? {
        let share = length.map_or(USUAL_SIZE, |length| length as u32).min(QUEUE_LIMIT / 4);
        _place = Some(QUEUE.acquire_many(share).await);
        read.reserve_exact((share as usize).saturating_sub(read.len()));
        let mut rest = pin!(read_past(BODY_LIMIT, &mut body, &mut read));
        if let Ok(arrived) = timeout(UPLOAD_TIME, &mut rest).await {
            arrived?;
        } else {
            _place = None;
            rest.await?;
        }
    }
    if read.len() > BODY_LIMIT {
        worker.passed(too_large());
        return Ok(Outgoing { start: Some(read.into()), ..body.into() });
    }
    Ok(shorten_whole(headers, read.into(), encoding, worker).await)
}

async fn shorten_whole(
    headers: &mut HeaderMap,
    mut body: Bytes,
    encoding: Encoding,
    worker: &Handle,
) -> Outgoing {
    let mut fallback = None;
    let short = worker.shorten(body.clone(), encoding).await;
    let is_as_it_came = short.is_none();
    if let Some(short) = short {
        let as_it_came = std::mem::replace(&mut body, short.body.into());
        fallback = (short.new_batch).map(|batch| Fallback {
            headers: headers.clone(),
            body: as_it_came,
            encoding,
            batch,
        });
        headers.remove(CONTENT_ENCODING);
    }
    headers.insert(CONTENT_LENGTH, body.len().into());
    Outgoing { start: Some(body), rest: None, fallback, is_as_it_came }
}

/// Reads on until more than `limit` bytes are held, and says whether there were so many.
async fn read_past(limit: usize, body: &mut Incoming, read: &mut Vec<u8>) -> hyper::Result<bool> {
    while read.len() <= limit {
        let Some(frame) = body.frame().await else { return Ok(false) };
        read.extend_from_slice(&frame?.into_data().unwrap_or_default());
    }
    Ok(true)
}

/// Whether a header vouches for the body's bytes, so that the server would refuse others.
fn is_signed(headers: &HeaderMap) -> bool {
    headers.get(AUTHORIZATION).is_some_and(|value| value.as_bytes().starts_with(b"AWS4-"))
        || ["content-digest", "content-md5", "digest"]
            .iter()
            .any(|&name| headers.contains_key(name))
}
