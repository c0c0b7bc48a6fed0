//! Shortens a chat request. A dialect reads it as a `Conversation`, and passes over that make
//! edits to its bytes. A result's new bytes depend only on itself and on what comes before it, so
//! they are the same on every later turn, until `--retire` makes it a stub.

mod bill;
mod call;
mod conversation;
mod defer;
mod dialect;
mod earlier;
mod filter;
mod memo;
mod numbers;
mod prices;
mod reads;
mod redact;
mod retire;
mod script;
mod shorten;
mod tools;

use anyhow::{Context, Result};

use super::{Policy, splice};
use crate::session::Session;
use crate::{Options, Store, engine};
use bill::Account;
pub use bill::{Bill, Expense, Recorded, ResultSize};
pub use call::ReplyCall;
use conversation::{Entry, Field, Pause};
use earlier::Indexes;
use memo::Digests;
pub use prices::{Prices, WRITE_FOR_AN_HOUR};
pub use retire::NewBatch;
use retire::{Purposes, Retirement};
use shorten::Shortener;

/// How many of the latest calls are kept for results that may come without them.
const CALLS_KEPT: usize = 1000;

/// Who speaks, other than a tool.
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

/// What may be done to a file read.
#[derive(Clone, Copy, PartialEq)]
pub enum Reads {
    /// It loses copies of earlier reads, and most of its line numbers.
    Folded,
    Exact,
}

/// How every request is shortened.
#[derive(Default)]
pub struct Settings {
    /// From flags alone. A memo's key has these, and must not change with a file of settings.
    pub options: Options,
    pub policy: Policy,
    /// Whose text is shortened besides the tools'.
    pub roles: Vec<Role>,
    /// What the user has asked for, if anything. Reads are folded by default.
    pub reads: Option<Reads>,
    pub retrieval: Retrieval,
    pub retire: bool,
    pub defer_tools: bool,
}

/// A request's new body.
pub struct Shortened {
    pub body: String,
    pub new_batch: Option<NewBatch>,
    /// What the user should be told of it.
    pub warning: Option<&'static str>,
}

/// What we would have done to a recorded conversation.
pub struct Replayed {
    pub results: Vec<ResultSize>,
    /// As it was, by default, and with `--retire`.
    pub bills: [Bill; 3],
}

/// What a process that sees turn after turn keeps between them. Its settings must not change.
#[derive(Default)]
pub struct Turns {
    indexes: Indexes,
    digests: Digests,
    purposes: Purposes,
    reply_calls: Vec<ReplyCall>,
}

impl Turns {
    /// The body with its tool results shortened, and every other byte as it was.
    pub fn shorten(
        &mut self,
        body: &[u8],
        settings: &Settings,
        session: &mut Session,
    ) -> Result<Shortened> {
        engine::guard(|| {
            let Self { indexes, digests, purposes, reply_calls } = self;
            session.store.iter_mut().for_each(Store::begin_request);
            let body = str::from_utf8(body).context("the body is not UTF-8")?;
            let redaction = session.config.redaction(&settings.options);
            let masked = redact::masked(body, reply_calls, &settings.roles, &redaction)?;
            let body = masked.as_deref().unwrap_or(body);
            let conversation = &dialect::read(body, reply_calls)?;
            let deferred = settings.defer_tools.then(|| defer::edits(body, conversation, session));
            let mut edits = deferred.flatten().unwrap_or_default();

            let mut shortener = Shortener::new(conversation, settings, session, indexes, digests);
            let mut retirement =
                settings.retire.then(|| Retirement::new(conversation, purposes)).flatten();
            // Every pause but the last was some earlier request's.
            walk(&mut shortener, retirement.as_mut(), |is_last, _| is_last.then(retire::now));
            for entry in &conversation.entries {
                if let Entry::Text(role, text) = *entry
                    && settings.roles.contains(&role)
                {
                    let field = Field::Value(text);
                    edits.extend(shortener.role_text(field).map(|short| field.edit(&short)));
                }
            }
            let texts = shortener.finish();
            edits.extend(texts.iter().filter_map(|it| Some(it.field.edit(it.sent.text.as_ref()?))));
            edits.extend(retirement.iter().flat_map(|retirement| retirement.edits(body, &texts)));
            Ok(Shortened {
                body: splice::replace(body, edits),
                new_batch: retirement.and_then(|retirement| retirement.new_batch),
                warning: conversation.has_unknown_items.then_some(
                    "a message or a tool result in a shape that we do not know passes unchanged",
                ),
            })
        })?
    }

    /// Takes note of a reply's calls, as their results may come without them.
    pub fn expect(&mut self, calls: Vec<ReplyCall>) {
        self.reply_calls.extend(calls);
        self.reply_calls.drain(..self.reply_calls.len().saturating_sub(CALLS_KEPT));
    }
}

/// Takes the entries through both passes at once, as a batch changes what later results may refer
/// to. `time` gives the time of a pause that is to be decided, given whether it is the last entry.
fn walk<'r>(
    shortener: &mut Shortener<'r>,
    mut retirement: Option<&mut Retirement<'r>>,
    time: impl Fn(bool, Pause) -> Option<u64>,
) {
    let entries = &shortener.conversation.entries;
    for (at, entry) in entries.iter().enumerate() {
        let before = shortener.texts.len();
        if let Entry::Result(index) = *entry {
            shortener.result(index);
        }
        let Some(retirement) = &mut retirement else { continue };
        match *entry {
            Entry::Pause(pause) => {
                retirement.pause(at, pause, time(at + 1 == entries.len(), pause), shortener);
            }
            _ => retirement.note(entry, &shortener.texts, shortener.texts.len() - before),
        }
    }
}

/// Sends a conversation request by request, in thought only. `recorded` has an item for each turn.
pub fn replay(
    body: &str,
    recorded: &[Recorded],
    settings: &Settings,
    session: &mut Session,
) -> Result<Replayed> {
    engine::guard(|| {
        let conversation = &dialect::read(body, &[])?;
        let Turns { indexes, digests, purposes, .. } = &mut Turns::default();
        let time = |_, pause: Pause| Some(bill::time_of(pause.turns, recorded).unwrap_or(0));

        let mut shortener = Shortener::new(conversation, settings, session, indexes, digests);
        walk(&mut shortener, None, time);
        let texts = shortener.finish();
        let account = Account::new(conversation, &texts, recorded, settings);
        let (results, by_default) = (account.result_sizes(&texts), account.as_sent(&texts, &[]));

        let mut shortener = Shortener::new(conversation, settings, session, indexes, digests);
        let mut retirement = Retirement::new(conversation, purposes);
        walk(&mut shortener, retirement.as_mut(), time);
        let batches = retirement.map(|retirement| retirement.batches).unwrap_or_default();
        let retired = account.as_sent(&shortener.finish(), &batches);
        Ok(Replayed { results, bills: [account.as_recorded(), by_default, retired] })
    })?
}

/// Whether this is a request body in a shape that we know.
pub fn is_request(body: &str) -> bool {
    dialect::read(body, &[]).is_ok()
}
