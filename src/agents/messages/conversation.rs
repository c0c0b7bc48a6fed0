//! Goes through a request's results in order, and decides what is sent for each.

use std::cell::OnceCell;

use super::earlier::{Earlier, Indexes, Seen};
use super::filter::{Filter, Kind, Outcome};
use super::memo::{Digests, KeyMaker, Keys};
use super::request::{Field, Request, ToolResult};
use super::{Retrieval, Settings, tools};
use crate::Options;
use crate::agents::envelope::Framed;
use crate::agents::policy::Verdict;
use crate::agents::splice::Replacement;
use crate::select::MayOmit;
use crate::session::Session;
use crate::store::Sent;

/// The ledger's name for a text that no known program or tool printed.
const UNNAMED: &str = "messages";
/// The memo's note on a text that refers to earlier results.
const REFERS: &str = "refers";

pub struct Conversation<'r> {
    request: &'r Request<'r>,
    settings: &'r Settings,
    filter: Filter<'r>,
    key_maker: KeyMaker<'r>,
    earlier: Earlier<'r>,
    /// The results that were sent with references, in the round before and in this one.
    folded: Vec<&'r ToolResult<'r>>,
    /// The round of the latest result.
    round: usize,
    has_called_retrieving_tool: bool,
    lists_retrieving_tool: OnceCell<bool>,
}

impl<'r> Conversation<'r> {
    pub fn new(
        request: &'r Request,
        settings: &'r Settings,
        session: &'r mut Session,
        indexes: &'r mut Indexes,
        digests: &'r mut Digests,
    ) -> Self {
        Self {
            request,
            settings,
            filter: Filter::new(session),
            key_maker: KeyMaker::new(settings, digests),
            earlier: Earlier::new(indexes),
            folded: Vec::new(),
            round: 0,
            has_called_retrieving_tool: false,
            lists_retrieving_tool: OnceCell::new(),
        }
    }

    pub fn shorten(mut self) -> Vec<Replacement<'r>> {
        let mut edits = Vec::new();
        for (result, number) in self.request.results.iter().zip(1..) {
            self.enter(result);
            edits.extend(self.result(result, number));
        }
        for &string in &self.request.role_texts {
            let short = self.role_text(Field::Value(string));
            edits.extend(short.map(|text| Replacement::string(string, &text)));
        }
        self.earlier.finish();
        edits
    }

    fn enter(&mut self, result: &ToolResult) {
        self.key_maker.enter(result);
        self.has_called_retrieving_tool |= tools::can_retrieve(&result.call.tool);
        if result.follows_compaction {
            self.earlier.clear();
        }
        if result.round != self.round {
            self.folded.retain(|folded| folded.round == self.round);
            self.round = result.round;
        }
    }

    fn result(&mut self, result: &'r ToolResult, number: usize) -> Vec<Replacement<'r>> {
        let (mut edits, mut seen) = (Vec::new(), Vec::new());
        for &field in &result.fields {
            let Some(keys) = self.key_maker.keys(&result.id, field) else { continue };
            let sent = self.recall(&keys).unwrap_or_else(|| self.first_sight(result, field, &keys));
            let history = self.key_maker.advance(&keys, sent.text.as_deref());
            if sent.note == REFERS {
                self.folded.push(result);
            }
            edits.extend(sent.text.as_deref().map(|short| field.edit(short)));
            seen.push(Seen { history, number, call: &result.call, field, short: sent.text });
        }
        self.earlier.extend(seen);
        edits
    }

    /// The user asked for this text to be shortened, so it needs neither a call nor a baseline.
    fn role_text(&mut self, field: Field) -> Option<String> {
        let key = self.key_maker.keys("", field)?.anywhere;
        if let Some(sent) = self.filter.session.recall(&key) {
            return sent.text;
        }
        let outcome = self.filter.shorten(&field.text()?, Kind::Output, &self.settings.options);
        self.filter
            .session
            .remember(&key, sent(&outcome), outcome.report.as_ref(), Some(UNNAMED))
            .text
    }

    /// What was sent for this text before, if that is still right for this request.
    fn recall(&mut self, keys: &Keys) -> Option<Sent> {
        let session = &mut *self.filter.session;
        if !self.request.is_continued {
            return session.recall(&keys.in_place).or_else(|| session.recall(&keys.continued));
        }
        session.recall(&keys.continued).or_else(|| {
            let anywhere = session.recall(&keys.anywhere).filter(|sent| sent.note != REFERS)?;
            Some(session.remember(&keys.continued, anywhere, None, None))
        })
    }

    /// Shortens a text that is new in this place, books it if it is new altogether, and remembers it.
    fn first_sight(&mut self, result: &ToolResult, field: Field, keys: &Keys) -> Sent {
        let text = &field.text().unwrap_or_default();
        let verdict = result.call.verdict(&self.settings.policy);
        let outcome = match self.kind(result, &verdict, text, field.is_data()) {
            Some(kind) => {
                let options = self.options(result, kind);
                self.filter.shorten(text, kind, &options)
            }
            None => Outcome::default(),
        };
        let command = match &verdict {
            Verdict::Shorten(name) if !name.is_empty() => name,
            _ => UNNAMED,
        };
        let (mut here, mut anywhere) = (sent(&outcome), sent(&outcome));
        if outcome.text.as_ref().is_some_and(|text| self.earlier.is_named_in(text)) {
            REFERS.clone_into(&mut here.note);
            // In any other place the references would point at nothing, so it is shortened anew.
            anywhere = Sent { note: REFERS.to_owned(), ..Sent::default() };
        }
        let session = &mut *self.filter.session;
        session.remember(&keys.anywhere, anywhere, outcome.report.as_ref(), Some(command));
        let key = if self.request.is_continued { &keys.continued } else { &keys.in_place };
        session.remember(key, here, None, None)
    }

    /// What the text is, or `None` if it must stay as it is.
    fn kind(
        &mut self,
        result: &ToolResult,
        verdict: &Verdict,
        text: &str,
        is_data: bool,
    ) -> Option<Kind> {
        match verdict {
            Verdict::Leave => None,
            Verdict::LogRead(_) if verdict.shortens(Framed::new(text).body).is_some() => {
                Some(Kind::Output)
            }
            Verdict::Mixed if !is_data && self.can_retrieve() => Some(Kind::Mixed),
            Verdict::FileRead | Verdict::LogRead(_) | Verdict::Mixed => {
                (self.settings.rereads && !is_data).then_some(Kind::File)
            }
            Verdict::Shorten(_) if is_data => Some(Kind::Data),
            Verdict::Shorten(_) if self.request.is_continued && result.call.tool.is_empty() => {
                Some(Kind::Unknown)
            }
            Verdict::Shorten(_) => Some(Kind::Output),
        }
    }

    fn options(&mut self, result: &ToolResult, kind: Kind) -> Options {
        let mut options = self.settings.options.clone();
        if matches!(kind, Kind::File | Kind::Mixed) {
            (options.budget, options.focus.query) = (None, None);
            options.focus.may_omit =
                if kind == Kind::File { MayOmit::Copies } else { MayOmit::RunNoise };
        } else if !self.can_retrieve() {
            options.focus.may_omit = MayOmit::Noise;
        }
        // A reference counts calls from the first, and the model must still be able to read them.
        let sees_all = !self.request.is_continued && !self.request.is_trimmed_by_server;
        // A model that got references and asks again at once wants the text.
        let asks_again = (self.folded.iter())
            .any(|folded| folded.round != result.round && folded.call.repeats(&result.call));
        options.focus.baseline =
            (sees_all && !asks_again && (kind != Kind::Mixed || self.settings.rereads))
                .then(|| self.earlier.baseline())
                .flatten();
        options
    }

    fn can_retrieve(&self) -> bool {
        let (tools, retrieval) = (self.request.tools, self.settings.retrieval);
        retrieval == Retrieval::Always
            || retrieval == Retrieval::UnlessToolsLackIt && !tools.exists()
            || self.has_called_retrieving_tool
            || *self.lists_retrieving_tool.get_or_init(|| tools::any_can_retrieve(tools))
    }
}

fn sent(Outcome { text, report }: &Outcome) -> Sent {
    let original = report.as_ref().and_then(|report| report.hash.clone());
    Sent { text: text.clone(), original, note: String::new() }
}
