//! Shortens the tool results in a chat request. A result's new bytes depend only on itself and on
//! what comes before it, so they are the same on every later turn.

mod call;
mod conversation;
mod earlier;
mod filter;
mod memo;
mod request;
mod tools;

use anyhow::{Context, Result};

use super::{Policy, Verdict, splice};
use crate::session::Session;
use crate::{Options, engine, tokens};
pub use call::ReplyCall;
use conversation::Conversation;
use earlier::Indexes;
use memo::Digests;
use request::{Field, Request};

/// How many of the latest calls are kept for results that may come without them.
const CALLS_KEPT: usize = 1000;

/// Whose text is shortened besides the tools'.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    System,
    User,
    Assistant,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::System, Self::User, Self::Assistant];

    pub fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

/// When the model is taken to be able to redeem a marker.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Retrieval {
    /// If it has a shell or our own tool.
    IfToolSeen,
    /// The same, or if the request does not list its tools.
    #[default]
    UnlessToolsLackIt,
    Always,
}

/// How every request is shortened.
#[derive(Default)]
pub struct Settings {
    pub options: Options,
    pub policy: Policy,
    pub roles: Vec<Role>,
    /// Whether a file read loses the stretches that an earlier result has.
    pub rereads: bool,
    pub retrieval: Retrieval,
}

/// What a process that sees turn after turn keeps between them. Its settings must not change.
#[derive(Default)]
pub struct Turns {
    indexes: Indexes,
    digests: Digests,
    reply_calls: Vec<ReplyCall>,
}

impl Turns {
    /// The body with its tool results shortened, and every other byte as it was.
    pub fn shorten(
        &mut self,
        body: &[u8],
        settings: &Settings,
        session: &mut Session,
    ) -> Result<String> {
        engine::guard(|| {
            let body = str::from_utf8(body).context("the body is not UTF-8")?;
            let request = Request::read(body, &settings.roles, &self.reply_calls)?;
            let Self { indexes, digests, .. } = self;
            let edits = Conversation::new(&request, settings, session, indexes, digests).shorten();
            Ok(splice::replace(body, edits))
        })?
    }

    /// Takes note of a reply's calls, as their results may come without them.
    pub fn expect(&mut self, calls: Vec<ReplyCall>) {
        self.reply_calls.extend(calls);
        self.reply_calls.drain(..self.reply_calls.len().saturating_sub(CALLS_KEPT));
    }
}

/// [`Turns::shorten`] for a request that stands by itself.
pub fn shorten(body: &[u8], settings: &Settings, session: &mut Session) -> Result<String> {
    Turns::default().shorten(body, settings, session)
}

/// Whether this is a request body in a shape that we know.
pub fn is_request(body: &str) -> bool {
    Request::read(body, &[], &[]).is_ok()
}

/// A tool result's size, and what the policy says of its call.
pub struct ResultSize {
    pub verdict: Verdict,
    pub tokens: usize,
}

/// The sizes of a body's tool results, in order.
pub fn result_sizes(body: &str, policy: &Policy) -> Result<Vec<ResultSize>> {
    let count = |field: &Field| tokens::measure(&field.text().unwrap_or_default());
    let sizes = Request::read(body, &[], &[])?.results.into_iter().map(|result| ResultSize {
        verdict: result.call.verdict(policy),
        tokens: result.fields.iter().map(count).sum(),
    });
    Ok(sizes.collect())
}
