//! The keys under which the store remembers what was sent for a text.
//!
//! A key is made only of what the client sent and of what the user asked for, never of anything
//! that we work out, so a newer release finds what an older one sent.

use foldhash::HashMap;

use super::conversation::{Field, ToolResult};
use super::{Reads, Retrieval, Settings};
use crate::store::Sha256;

pub type Key = [u8; 32];

/// The keys of one text.
pub struct Keys {
    /// The text after exactly these earlier results. Only here may what was sent refer to them.
    /// After a compaction this key is another, so the text is shortened anew.
    pub in_place: Key,
    /// The text wherever it stands. It is set when the text is first sent, and booked.
    pub anywhere: Key,
    /// The text as it was sent to a server that keeps the conversation. A later replay of the
    /// whole conversation has its call and earlier results, and must still get the same bytes.
    pub continued: Key,
}

/// The digests of the last request's texts. The next turn sends them all again, and comparing a
/// text is several times faster than decoding and hashing it.
#[derive(Default)]
pub struct Digests(HashMap<Box<str>, Digested>);

/// What is known of a text, which is filed under its JSON.
struct Digested {
    id: String,
    digest: Key,
}

/// Makes the keys of a request's texts, which it is given in order.
pub struct KeyMaker<'d> {
    settings: Key,
    /// Stands for the settings and every text so far, with its call and what was sent for it.
    history: Key,
    /// How often each text has come with the same id. Without ids, a repeated run looks the same.
    counts: HashMap<Key, u64>,
    last_turn: Digests,
    this_turn: &'d mut Digests,
}

impl<'d> KeyMaker<'d> {
    /// Puts this request's digests in place of the last one's.
    pub fn new(settings: &Settings, digests: &'d mut Digests) -> Self {
        let flags = flags(settings);
        let settings = digest(&flags.iter().map(String::as_bytes).collect::<Vec<_>>());
        Self {
            settings,
            history: settings,
            counts: HashMap::default(),
            last_turn: std::mem::take(digests),
            this_turn: digests,
        }
    }

    /// Starts on the texts of a result.
    pub fn enter(&mut self, ToolResult { call, follows_compaction, .. }: &ToolResult) {
        let (tool, arguments) = (call.tool.as_bytes(), call.arguments.json.as_bytes());
        self.history = digest(&[&self.history, tool, arguments, &[u8::from(*follows_compaction)]]);
    }

    /// The keys of the next text, unless it is empty or no text. `id` is its call's.
    pub fn keys(&mut self, id: &str, field: Field) -> Option<Keys> {
        let json = field.content().json;
        let known = self.last_turn.0.remove_entry(json).filter(|(_, known)| known.id == id);
        let (json, known) = known.or_else(|| {
            let text = field.text().filter(|text| !text.is_empty())?;
            let digest = digest(&[&self.settings, id.as_bytes(), text.as_bytes()]);
            Some((json.into(), Digested { id: id.to_owned(), digest }))
        })?;
        let text = known.digest;
        self.this_turn.0.insert(json, known);
        let count = self.counts.entry(text).and_modify(|count| *count += 1).or_default();
        let anywhere = digest(&[&text, &count.to_le_bytes()]);
        Some(Keys {
            in_place: digest(&[&anywhere, &self.history]),
            continued: digest(&[&anywhere, b"continued"]),
            anywhere,
        })
    }

    /// Takes note of what is sent for a text: `None` if it goes as it came. The key that it gives
    /// stands for the conversation up to here.
    pub fn advance(&mut self, keys: &Keys, sent: Option<&str>) -> Key {
        self.history = digest(&[&keys.in_place, sent.unwrap_or_default().as_bytes()]);
        self.history
    }

    /// Takes note that a batch has changed what was sent for earlier texts.
    pub fn rewrite(&mut self, batch: &Key) {
        self.history = digest(&[&self.history, batch]);
    }

    pub fn history(&self) -> Key {
        self.history
    }
}

/// The settings as the flags that give them. One at its default adds nothing, so a release that
/// gains a flag keeps its keys. Nor does one that leaves a new result as it would have been.
fn flags(Settings { options, policy, roles, reads, retrieval, .. }: &Settings) -> Vec<String> {
    let mut flags = policy.flags();
    flags.extend(crate::agents::option_flags(options));
    flags.extend(options.focus.query.iter().map(|query| format!("--query={}", query.question())));
    flags.extend(options.format.map(|format| format!("--format={}", format.name())));
    flags.extend(roles.iter().map(|role| format!("--role={}", role.name())));
    flags.extend(reads.map(|reads| match reads {
        Reads::Folded => "--rereads".to_owned(),
        Reads::Exact => "--exact-reads".to_owned(),
    }));
    flags.extend(match retrieval {
        Retrieval::IfToolSeen => Some("proxy".to_owned()),
        Retrieval::UnlessToolsLackIt => None,
        Retrieval::Always => Some("--can-retrieve".to_owned()),
    });
    flags
}

pub fn digest(parts: &[&[u8]]) -> Key {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finish()
}
