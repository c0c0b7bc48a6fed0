//! A reply's body on its way back. Each chunk goes on at once and untouched, and a copy is read
//! for the provider's usage and the model's calls.

use std::error::Error;
use std::io::{self, Write};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use hyper::HeaderMap;
use hyper::body::{Body, Bytes, Frame, Incoming, SizeHint};
use hyper::header::{CONTENT_LENGTH, TRANSFER_ENCODING};

use super::encoding::Encoding;
use super::usage::Tally;
use super::worker::Handle;
use crate::agents::messages::ReplyCall;
use crate::agents::splice::Node;

/// A longer event, or a longer reply that is not streamed, is not searched for usage.
const COPY_LIMIT: usize = 32 << 20;

pub struct Reply {
    body: Incoming,
    /// Whether only the end of the connection marks the end of the body.
    ends_at_close: bool,
    copy: Option<Box<dyn Write + Send>>,
}

impl Reply {
    /// When the reply ends, or is cut short, `worker` gets the usage that it has reported.
    pub fn new(body: Incoming, headers: &HeaderMap, worker: Option<Handle>) -> Self {
        let copy = worker.and_then(|worker| {
            let observer =
                Observer { held: Vec::new(), is_stream: None, tally: Tally::default(), worker };
            Encoding::of(headers).and_then(|encoding| encoding.writer(observer)).ok()
        });
        let ends_at_close =
            !headers.contains_key(CONTENT_LENGTH) && !headers.contains_key(TRANSFER_ENCODING);
        Self { body, ends_at_close, copy }
    }
}

/// Many servers close a connection without TLS's last message, and their clients accept that.
fn is_bare_close(error: &hyper::Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::UnexpectedEof)
}

impl Body for Reply {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context))
            .filter(|frame| !(self.ends_at_close && frame.as_ref().is_err_and(is_bare_close)));
        let chunk = frame.as_ref().and_then(|frame| frame.as_ref().ok()?.data_ref());
        if let (Some(chunk), Some(copy)) = (chunk, &mut self.copy)
            && copy.write_all(chunk).and_then(|()| copy.flush()).is_err()
        {
            self.copy = None;
        }
        // The worker must hear of a reply's calls before the client can answer them.
        if frame.is_none() || self.body.is_end_stream() {
            self.copy = None;
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// Reads a reply that is either one JSON document or server-sent events.
struct Observer {
    /// The document so far, or the line that has not ended.
    held: Vec<u8>,
    /// Told from the first byte, as some servers name no content type.
    is_stream: Option<bool>,
    tally: Tally,
    worker: Handle,
}

impl Observer {
    fn read_held(&mut self) {
        let held = std::mem::take(&mut self.held);
        let json = str::from_utf8(held.strip_prefix(b"data:").unwrap_or(&held)).unwrap_or_default();
        // Nearly all events are pieces of text. Those that give the whole response have its usage.
        let Some(root) = json.contains("\"usage").then(|| Node::parse(json).ok()).flatten() else {
            return;
        };
        // Without `alt=sse`, Gemini streams one array of events.
        for event in root.objects().into_iter().chain([root.object()]) {
            let inner = event.first(&["message", "response", "interaction"]).object();
            for holder in [event, inner] {
                self.tally.read(&holder);
                if holder.get("output").is_array() && holder.get("store").json != "false" {
                    self.worker.expect(ReplyCall::all_in(&holder));
                }
            }
        }
    }
}

impl Write for Observer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let first = bytes.trim_ascii_start().first();
        self.is_stream = self.is_stream.or(first.map(|first| !b"{[".contains(first)));
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.held.extend_from_slice(line);
            if self.is_stream == Some(true) && line.ends_with(b"\n") {
                self.read_held();
            }
        }
        if self.held.len() > COPY_LIMIT {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.read_held();
        if let Some(usage) = self.tally.usage() {
            self.worker.record(usage);
        }
    }
}
