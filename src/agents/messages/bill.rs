//! Prices a recorded conversation, request by request, as a provider with a prompt cache would.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::conversation::{Conversation, Entry, Pause, Thought};
use super::prices::Cache;
use super::retire::Batch;
use super::shorten::Text;
use super::{Role, Settings};
use crate::agents::policy::Verdict;
use crate::agents::splice::Node;
use crate::tokens;

/// Thinking is often recorded only in an encrypted form, whose tokens cannot be counted.
const BYTES_PER_TOKEN: usize = 4;

/// What a transcript says of one turn.
#[derive(Clone, Copy, Default)]
pub struct Recorded {
    /// Seconds since the epoch.
    pub at: Option<u64>,
    /// The provider's count of the request that this turn answered.
    pub input_tokens: Option<usize>,
}

/// What tokens are spent on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expense {
    FileReads,
    OtherResults,
    Calls,
    Thinking,
    Messages,
    Unrecorded,
    Output,
}

impl Expense {
    pub fn name(self) -> &'static str {
        match self {
            Self::FileReads => "file reads",
            Self::OtherResults => "other results",
            Self::Calls => "call arguments",
            Self::Thinking => "thinking sent again",
            Self::Messages => "messages",
            Self::Unrecorded => "system prompt, tools, unrecorded",
            Self::Output => "output",
        }
    }
}

/// Tokens, each weighted by its price.
pub type Bill = BTreeMap<Expense, f64>;

/// A tool result's tokens as it came and as it was first sent, and what the policy says of its call.
pub struct ResultSize {
    pub verdict: Verdict,
    pub tokens_in: usize,
    pub tokens_out: usize,
}

/// A stretch of what the model reads.
#[derive(Clone, Copy)]
struct Charge {
    expense: Expense,
    tokens: usize,
    /// The index of its entry.
    entry: usize,
    /// Its index among the results' texts, if it is one.
    text: Option<usize>,
    is_signed: bool,
}

/// A conversation as it was recorded, with every stretch counted.
pub struct Account {
    charges: Vec<Charge>,
    /// Each request's last entry, and whether it found the cache expired.
    requests: Vec<(usize, bool)>,
    /// What the policy says of each result's call.
    verdicts: Vec<Verdict>,
    /// The tokens of all the charges, and of those that the model wrote.
    input: usize,
    output: usize,
    cache: Cache,
}

impl Account {
    pub fn new(
        conversation: &Conversation,
        texts: &[Text],
        recorded: &[Recorded],
        settings: &Settings,
    ) -> Self {
        let cache = Cache::of(conversation);
        let (charges, requests, verdicts) = Default::default();
        let mut account = Self { charges, requests, verdicts, input: 0, output: 0, cache };
        let (mut texts, mut last_time) = (texts.iter().enumerate().peekable(), None);
        for (at, entry) in conversation.entries.iter().enumerate() {
            let plain = |expense, tokens| Charge {
                expense,
                tokens,
                entry: at,
                text: None,
                is_signed: false,
            };
            match *entry {
                Entry::Text(role, node) => {
                    account.add(plain(Expense::Messages, count(node)), role == Role::Assistant);
                }
                Entry::Call(node) => account.add(plain(Expense::Calls, count(node)), true),
                Entry::Thought(Thought { bytes, signed }) => {
                    let charge = plain(Expense::Thinking, bytes / BYTES_PER_TOKEN);
                    account.add(Charge { is_signed: signed.is_some(), ..charge }, true);
                }
                Entry::Result(index) => {
                    let verdict = conversation.results[index].call.verdict(&settings.policy);
                    let is_read = matches!(verdict, Verdict::FileRead | Verdict::Mixed);
                    let expense = if is_read { Expense::FileReads } else { Expense::OtherResults };
                    while let Some((nth, text)) = texts.next_if(|(_, it)| it.number == index + 1) {
                        let charge = plain(expense, count(text.field.content()));
                        account.add(Charge { text: Some(nth), ..charge }, false);
                    }
                    account.verdicts.push(verdict);
                }
                Entry::Pause(Pause { turns, .. }) => {
                    let time = time_of(turns, recorded);
                    let idle = time.zip(last_time).map(|(now, last)| now.saturating_sub(last));
                    account.requests.push((at, idle > Some(cache.life)));
                    last_time = time;
                    let input = recorded.get(turns).and_then(|turn| turn.input_tokens);
                    let unrecorded = input.unwrap_or(0).saturating_sub(account.input);
                    account.add(plain(Expense::Unrecorded, unrecorded), false);
                }
            }
        }
        account
    }

    fn add(&mut self, charge: Charge, is_output: bool) {
        self.input += charge.tokens;
        self.output += if is_output { charge.tokens } else { 0 };
        self.charges.push(charge);
    }

    /// The bill as it was.
    pub fn as_recorded(&self) -> Bill {
        self.priced(self.charges.clone(), &[], &[])
    }

    /// The bill if these texts had been sent, and these batches made.
    pub fn as_sent(&self, texts: &[Text], batches: &[Batch]) -> Bill {
        let retired = batches.iter().flat_map(|batch| &batch.retired);
        let first_sent: HashMap<_, _> = retired.map(|(text, sent)| (*text, sent)).collect();
        let mut charges = self.charges.clone();
        for charge in &mut charges {
            let Some(index) = charge.text else { continue };
            let sent = first_sent.get(&index).copied().unwrap_or(&texts[index].sent);
            charge.tokens = sent.text.as_deref().map_or(charge.tokens, tokens::measure);
        }
        self.priced(charges, texts, batches)
    }

    fn priced(&self, mut charges: Vec<Charge>, texts: &[Text], batches: &[Batch]) -> Bill {
        let prices = self.cache.prices;
        let mut bill = Bill::from([(Expense::Output, self.output as f64 * prices.output)]);
        // How many charges are in the cache, and their tokens.
        let (mut cached, mut in_cache) = (0, BTreeMap::<Expense, usize>::new());
        let mut batches = batches.iter().peekable();
        for &(entry, is_cold) in &self.requests {
            let end = charges.partition_point(|charge| charge.entry <= entry);
            let batch = batches.next_if(|batch| batch.entry == entry);
            let changed = batch.and_then(|batch| retire(&mut charges[..end], batch, texts));
            if is_cold || changed.is_some() {
                cached = if is_cold { 0 } else { cached.min(changed.unwrap_or(cached)) };
                in_cache.clear();
                for charge in &charges[..cached] {
                    *in_cache.entry(charge.expense).or_default() += charge.tokens;
                }
            }
            for (&expense, &tokens) in &in_cache {
                *bill.entry(expense).or_default() += tokens as f64 * prices.read;
            }
            for charge in &charges[cached..end] {
                *bill.entry(charge.expense).or_default() += charge.tokens as f64 * prices.write;
                *in_cache.entry(charge.expense).or_default() += charge.tokens;
            }
            cached = end;
        }
        bill
    }

    /// The sizes of the results, in order.
    pub fn result_sizes(&self, texts: &[Text]) -> Vec<ResultSize> {
        let verdicts = self.verdicts.iter().cloned();
        let mut sizes: Vec<_> =
            verdicts.map(|verdict| ResultSize { verdict, tokens_in: 0, tokens_out: 0 }).collect();
        for charge in &self.charges {
            let Some(text) = charge.text.map(|index| &texts[index]) else { continue };
            let size = &mut sizes[text.number - 1];
            size.tokens_in += charge.tokens;
            size.tokens_out += text.sent.text.as_deref().map_or(charge.tokens, tokens::measure);
        }
        sizes
    }
}

fn count(value: Node) -> usize {
    value.string().map_or_else(|| tokens::measure(value.json), |text| tokens::measure(&text))
}

/// When the request with this many turns was sent.
pub fn time_of(turns: usize, recorded: &[Recorded]) -> Option<u64> {
    recorded.get(turns.checked_sub(1)?)?.at
}

/// Applies a batch, and gives the first charge that it changes.
fn retire(charges: &mut [Charge], batch: &Batch, texts: &[Text]) -> Option<usize> {
    let mut first = None;
    for (at, charge) in charges.iter_mut().enumerate() {
        let is_retired =
            |&text: &usize| batch.retired.binary_search_by_key(&text, |it| it.0).is_ok();
        if let Some(text) = charge.text.filter(is_retired) {
            charge.tokens = tokens::measure(&texts[text].shown());
        } else if std::mem::take(&mut charge.is_signed) {
            charge.tokens = 0;
        } else {
            continue;
        }
        first.get_or_insert(at);
    }
    first
}
