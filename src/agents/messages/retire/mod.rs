//! `--retire`: old results become stubs, in batches, as each batch breaks the prompt cache.
//!
//! Wherever a request has ended, the store remembers when that was and what it retired. Later
//! requests pass the same pauses and do the same, so only the last pause decides anything.

mod breakpoint;
mod needed;
mod schedule;
mod stub;

use std::time::{SystemTime, UNIX_EPOCH};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::conversation::{Conversation, Entry, Pause, Place, Thought};
use super::memo::{Key, digest};
use super::prices::Cache;
use super::shorten::{Shortener, Text};
use crate::agents::splice::{self, Replacement};
use crate::session::Session;
use crate::store::Sent;
pub use needed::Purposes;
use schedule::{Item, Schedule};
use stub::Stubs;

/// An id this long was drawn at random, so no other conversation has it.
const UNIQUE_ID: usize = 16;

/// What happened at a pause, as the store remembers it.
#[derive(Default, Serialize, Deserialize)]
struct Step {
    /// Seconds since the epoch.
    at: u64,
    /// The texts that were retired, by the start of their keys.
    retired: Vec<u64>,
}

/// A batch that has been applied.
pub struct Batch {
    /// The index of its pause among the entries.
    pub entry: usize,
    /// The indexes of the texts that it retired, and what was sent for them until then.
    pub retired: Vec<(usize, Sent)>,
}

/// Names the batch that a request is the first to carry, in case the provider refuses it.
#[derive(Clone, Copy)]
pub struct NewBatch(Key);

impl NewBatch {
    /// From now on this batch is left out, and its conversation gets no other.
    pub fn refuse(self, session: &mut Session) {
        session.remember(&self.refusal(), Sent::default(), None, None);
    }

    fn refusal(self) -> Key {
        digest(&[&self.0, b"refused"])
    }
}

pub struct Retirement<'r> {
    pub batches: Vec<Batch>,
    pub new_batch: Option<NewBatch>,
    conversation: &'r Conversation<'r>,
    purposes: &'r mut Purposes,
    stubs: Stubs,
    /// What the model has read so far, in order.
    items: Vec<Item>,
    /// The signed thoughts so far, and how many of them have gone.
    thoughts: Vec<Place<'r>>,
    thoughts_gone: usize,
    pauses: usize,
    pauses_since_text: usize,
    /// How many pauses had passed at the last batch, and the first item that it found too recent.
    last_batch: usize,
    edge: usize,
    last_request: Option<u64>,
    is_stopped: bool,
}

impl<'r> Retirement<'r> {
    /// Gives `None` where the server decides what the model sees.
    pub fn new(conversation: &'r Conversation, purposes: &'r mut Purposes) -> Option<Self> {
        (!conversation.is_continued && !conversation.is_trimmed_by_server).then(|| Self {
            batches: Vec::new(),
            new_batch: None,
            conversation,
            purposes,
            stubs: Stubs::default(),
            items: Vec::new(),
            thoughts: Vec::new(),
            thoughts_gone: 0,
            pauses: 0,
            pauses_since_text: 0,
            last_batch: 0,
            edge: 0,
            last_request: None,
            is_stopped: false,
        })
    }

    /// Takes note of an entry other than a pause, of which the last `new` of `texts` are the texts.
    pub fn note(&mut self, entry: &Entry<'r>, texts: &[Text], new: usize) {
        let born = self.pauses;
        match *entry {
            Entry::Text(_, node) | Entry::Call(node) => {
                self.items.push(Item::fixed(node.json.len(), born));
            }
            Entry::Thought(Thought { bytes, signed: None }) => {
                self.items.push(Item::fixed(bytes, born));
            }
            Entry::Thought(Thought { bytes, signed: Some(place) }) => {
                self.items.push(Item::signed_thought(bytes, born));
                self.thoughts.push(place);
            }
            Entry::Result(_) | Entry::Pause(_) => {}
        }
        for (index, text) in texts.iter().enumerate().skip(texts.len() - new) {
            self.items.push(Item { text: Some(index), ..Item::fixed(text.bytes(), born) });
            self.pauses_since_text = 0;
        }
    }

    /// Does what was done at the pause with this index among the entries. If no request has ended
    /// there before and one does `now`, it decides what that is.
    pub fn pause(
        &mut self,
        entry: usize,
        pause: Pause,
        now: Option<u64>,
        shortener: &mut Shortener,
    ) {
        if let Some(key) = shortener.texts.last().map(|last| self.key(last, pause)) {
            let step = recall(shortener.filter.session, &key).or_else(|| {
                let step = self.decide(entry, pause, now?, shortener);
                let note = serde_json::to_string(&step).ok()?;
                let session = &mut *shortener.filter.session;
                session.remember(&key, Sent { note, ..Sent::default() }, None, None);
                // A batch that is not remembered would be undone by the next request.
                recall(session, &key)
            });
            self.new_batch = None;
            if let Some(step) = step {
                self.last_request = Some(step.at);
                self.apply(entry, &step, key, shortener);
            }
        }
        self.pauses += 1;
        self.pauses_since_text += 1;
    }

    /// Stands for a pause. It goes by the last result alone if it can, so that turns keep their
    /// bytes when the client drops those before them.
    fn key(&self, last: &Text, pause: Pause) -> Key {
        let id = &last.result.id;
        let is_unique = id.len() >= UNIQUE_ID && *id != last.result.call.tool;
        let place = if is_unique { &last.key } else { &last.history };
        let since = (self.pauses_since_text as u64).to_le_bytes();
        digest(&[place, &since, &[u8::from(pause.is_persons)], b"pause"])
    }

    fn decide(&mut self, entry: usize, pause: Pause, now: u64, shortener: &mut Shortener) -> Step {
        let mut step = Step { at: now, retired: Vec::new() };
        // The thinking of the turn in progress must stay, and a batch would void it.
        let is_bound = self.thoughts.len() > self.thoughts_gone && !pause.is_persons;
        let may_omit = shortener.can_retrieve() && !shortener.settings.options.lossless;
        if self.is_stopped || is_bound || !may_omit {
            return step;
        }
        let cache = Cache::of(self.conversation);
        let schedule = Schedule {
            items: &self.items,
            pauses: self.pauses,
            last_batch: self.last_batch,
            edge: self.edge,
            prices: cache.prices,
            is_cold: self.last_request.is_some_and(|last| now.saturating_sub(last) > cache.life),
        };
        let entries = &self.conversation.entries[..entry];
        let spare = self.purposes.spare(shortener, entries, schedule.old_texts());
        let due = schedule.due(&spare);
        if !due.is_empty() {
            self.stubs.note_names(entries);
        }
        let mut stays: HashSet<usize> = HashSet::default();
        let stubbed: Vec<usize> =
            due.into_iter().filter(|&index| self.stubs.make(index, shortener).is_some()).collect();
        // A text whose stub could not be made stays, and so must those that it refers to.
        for (index, text) in shortener.texts.iter().enumerate().rev() {
            if stubbed.binary_search(&index).is_ok() && !stays.contains(&text.number) {
                step.retired.push(short_key(text));
            } else {
                stays.extend(text.sources());
            }
        }
        step
    }

    fn apply(&mut self, entry: usize, step: &Step, key: Key, shortener: &mut Shortener) {
        if step.retired.is_empty() {
            return;
        }
        if shortener.filter.session.recall(&NewBatch(key).refusal()).is_some() {
            self.is_stopped = true;
            return;
        }
        let (keys, mut retired): (HashSet<_>, _) = (step.retired.iter().collect(), Vec::new());
        for item in &mut self.items {
            if item.is_signed {
                *item = Item::fixed(0, item.born);
            }
            let Some(index) = item.text else { continue };
            if keys.contains(&short_key(&shortener.texts[index]))
                && let Some(stub) = self.stubs.make(index, shortener)
            {
                let text = &mut shortener.texts[index];
                retired.push((index, std::mem::replace(&mut text.sent, stub)));
                text.is_retired = true;
                *item = Item::fixed(text.bytes(), item.born);
            }
        }
        (self.last_batch, self.thoughts_gone) = (self.pauses, self.thoughts.len());
        self.edge = self.items.partition_point(|item| item.is_old(self.pauses));
        self.batches.push(Batch { entry, retired });
        self.new_batch = Some(NewBatch(key));
        shortener.after_batch(&key);
    }

    /// What removes the thinking that the batches have voided, and sets a cache breakpoint.
    pub fn edits(&self, body: &'r str, texts: &[Text<'r>]) -> Vec<Replacement<'r>> {
        let (mut edits, mut emptied) = (Vec::new(), Vec::new());
        let is_same_list = |a: &Place, b: &Place| std::ptr::eq(a.list.json, b.list.json);
        for places in self.thoughts[..self.thoughts_gone].chunk_by(is_same_list) {
            let Place { list, turn, .. } = places[0];
            match turn {
                Some(turn) if list.items().len() == places.len() => emptied.push(turn),
                _ => {
                    let indexes: Vec<usize> = places.iter().map(|place| place.index).collect();
                    edits.extend(splice::without_items(list, &indexes));
                }
            }
        }
        if !emptied.is_empty() {
            edits.extend(splice::without_items(self.conversation.turns, &emptied));
        }
        if !self.batches.is_empty() {
            let recent = self.items[self.edge..].iter().find_map(|item| item.text);
            let results = recent.map_or(self.conversation.results.len(), |it| texts[it].number - 1);
            edits.extend(breakpoint::after(results, self.conversation, body).unwrap_or_default());
        }
        edits
    }
}

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}

fn recall(session: &mut Session, key: &Key) -> Option<Step> {
    serde_json::from_str(&session.recall(key)?.note).ok()
}

fn short_key(text: &Text) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|at| text.key[at]))
}
