//! Shortens the tool results in a chat request. A result's new bytes depend only on itself and on
//! what comes before it, so they are the same on every later turn.

mod call;
mod conversation;
mod earlier;
mod envelope;
mod filter;
mod memo;
mod request;
mod tools;

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, anyhow};

use super::{Policy, splice};
use crate::Options;
use crate::session::Session;
use conversation::Conversation;
use request::Request;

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

/// The body with its tool results shortened, and every other byte as it was.
pub fn shorten(body: &[u8], settings: &Settings, session: &mut Session) -> Result<String> {
    let work = AssertUnwindSafe(|| {
        let body = str::from_utf8(body).context("the body is not UTF-8")?;
        let request = Request::read(body, &settings.roles)?;
        let edits = Conversation::new(&request, settings, session).shorten();
        Ok(splice::replace(body, edits))
    });
    catch_unwind(work).unwrap_or_else(|_| Err(anyhow!("internal error")))
}
