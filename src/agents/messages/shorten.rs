//! The first pass: goes through a request's results in order, and decides once what is sent for each.

use std::cell::OnceCell;

use super::conversation::{Conversation, Field, ToolResult};
use super::earlier::{Earlier, Indexes, numbers_in};
use super::filter::{Content, Filter, Outcome};
use super::memo::{Digests, Key, KeyMaker, Keys};
use super::numbers::Numbering;
use super::reads::ShortRead;
use super::{Reads, Retrieval, Settings, tools};
use crate::agents::envelope::{Framed, without_idle_lines};
use crate::agents::policy::{Verdict, runs};
use crate::select::MayOmit;
use crate::session::Session;
use crate::store::Sent;
use crate::{Options, marker};

/// The ledger's name for a text that no known program or tool printed.
const UNNAMED: &str = "messages";
/// The memo's note on a text that refers to earlier results.
const REFERS: &str = "refers";
/// What the model is told of results that have kept their references through a compaction.
const STRANDED: &str = "gaps in these results name calls from before the summary; their lines";

/// One text of a result, and what is sent for it.
pub struct Text<'r> {
    pub result: &'r ToolResult<'r>,
    /// The place of its result in the request, from 1.
    pub number: usize,
    pub field: Field<'r>,
    /// Stands for this text wherever it is.
    pub key: Key,
    /// Stands for the conversation up to and with this text.
    pub history: Key,
    pub sent: Sent,
    pub is_retired: bool,
}

impl Text<'_> {
    /// The numbers of the results that it may refer to.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        match &self.sent.text {
            Some(text) if self.sent.note == REFERS => numbers_in(text),
            _ => numbers_in(""),
        }
    }

    pub fn bytes(&self) -> usize {
        self.sent.text.as_ref().map_or(self.field.content().json.len(), String::len)
    }

    /// What the model reads.
    pub fn shown(&self) -> String {
        self.sent.text.clone().or_else(|| self.field.text()).unwrap_or_default()
    }
}

pub struct Shortener<'r> {
    pub conversation: &'r Conversation<'r>,
    pub settings: &'r Settings,
    pub filter: Filter<'r>,
    /// The options for the text in hand.
    options: Options,
    pub texts: Vec<Text<'r>>,
    key_maker: KeyMaker<'r>,
    earlier: Earlier<'r>,
    /// The results that were sent with references, in the round before and in this one.
    folded: Vec<&'r ToolResult<'r>>,
    /// The round of the latest result.
    round: usize,
    /// How to fetch each result whose references a compaction has cut, until the model is told.
    stranded: Vec<String>,
    has_called_retrieving_tool: bool,
    lists_retrieving_tool: OnceCell<bool>,
}

impl<'r> Shortener<'r> {
    pub fn new(
        conversation: &'r Conversation,
        settings: &'r Settings,
        session: &'r mut Session,
        indexes: &'r mut Indexes,
        digests: &'r mut Digests,
    ) -> Self {
        Self {
            conversation,
            settings,
            options: settings.options.clone(),
            filter: Filter::new(session),
            texts: Vec::new(),
            key_maker: KeyMaker::new(settings, digests),
            earlier: Earlier::new(indexes),
            folded: Vec::new(),
            round: 0,
            stranded: Vec::new(),
            has_called_retrieving_tool: false,
            lists_retrieving_tool: OnceCell::new(),
        }
    }

    /// Adds the texts of the result with this index.
    pub fn result(&mut self, index: usize) {
        let result = &self.conversation.results[index];
        self.enter(result);
        // The texts of one result are no baseline for each other.
        let mut texts = Vec::new();
        for &field in &result.fields {
            let Some(keys) = self.key_maker.keys(&result.id, field) else { continue };
            let sent = self
                .recall(result, &keys)
                .unwrap_or_else(|| self.first_sight(result, field, &keys));
            if !self.stranded.is_empty()
                && sent.text.as_ref().is_some_and(|it| it.contains(STRANDED))
            {
                self.stranded.clear();
            }
            if sent.note == REFERS {
                self.folded.push(result);
            }
            let history = self.key_maker.advance(&keys, sent.text.as_deref());
            let (number, key) = (index + 1, keys.anywhere);
            texts.push(Text { result, number, field, key, history, sent, is_retired: false });
        }
        self.texts.extend(texts);
    }

    /// The user asked for this text to be shortened, so it needs neither a call nor a baseline.
    pub fn role_text(&mut self, field: Field) -> Option<String> {
        let key = self.key_maker.keys("", field)?.anywhere;
        if let Some(sent) = self.filter.session.recall(&key) {
            return sent.text;
        }
        let options = self.filter.session.config.options_for(&self.settings.options, |_| false);
        let outcome = self.filter.shorten(&field.text()?, Content::Output, &options);
        let session = &mut *self.filter.session;
        session.remember(&key, outcome.sent(), outcome.report.as_ref(), Some(UNNAMED)).text
    }

    /// Takes note that the batch with this key has retired some of the texts.
    pub fn after_batch(&mut self, batch: &Key) {
        self.key_maker.rewrite(batch);
        self.earlier.start_anew(self.key_maker.history());
    }

    pub fn finish(self) -> Vec<Text<'r>> {
        self.earlier.finish();
        self.texts
    }

    pub fn can_retrieve(&self) -> bool {
        let (lists, retrieval) = (&self.conversation.tool_lists, self.settings.retrieval);
        let lists_one = || lists.iter().any(|&list| tools::any_can_retrieve(list));
        retrieval == Retrieval::Always
            || retrieval == Retrieval::UnlessToolsLackIt && lists.is_empty()
            || self.has_called_retrieving_tool
            || *self.lists_retrieving_tool.get_or_init(lists_one)
    }

    fn enter(&mut self, result: &ToolResult) {
        self.key_maker.enter(result);
        self.has_called_retrieving_tool =
            self.has_called_retrieving_tool || tools::can_retrieve(&result.call.tool);
        if result.follows_compaction {
            self.earlier.forget(self.texts.len(), self.key_maker.history());
        }
        if result.round != self.round {
            self.folded.retain(|folded| folded.round == self.round);
            self.round = result.round;
        }
    }

    /// What was sent for this text before, if that is still right for this request.
    fn recall(&mut self, result: &ToolResult, keys: &Keys) -> Option<Sent> {
        let session = &mut *self.filter.session;
        if self.conversation.is_continued {
            return session.recall(&keys.continued).or_else(|| {
                let anywhere = session.recall(&keys.anywhere).filter(|sent| sent.note != REFERS)?;
                Some(session.remember(&keys.continued, anywhere, None, None))
            });
        }
        let sent = session.recall(&keys.in_place).or_else(|| session.recall(&keys.continued));
        if sent.is_some() || !result.is_after_signed_summary {
            return sent;
        }
        // Other bytes would void the thinking after it, so even its references stay.
        let kept = session.recall(&keys.anywhere)?;
        if kept.note == REFERS {
            let (original, label) = (kept.original.as_ref()?, result.call.label());
            self.stranded.push(format!("`{label}` with headroom retrieve {original}"));
        }
        Some(kept)
    }

    /// Shortens a text that is new in this place, books it if it is new altogether, and remembers it.
    fn first_sight(&mut self, result: &ToolResult, field: Field, keys: &Keys) -> Sent {
        let text = &field.text().unwrap_or_default();
        let is_named = |name: &str| runs(name, &result.call.tool, &result.call.lines());
        self.options = self.filter.session.config.options_for(&self.settings.options, is_named);
        let verdict = match self.options.is_left_alone {
            true => Verdict::Leave,
            false => result.call.verdict(&self.settings.policy),
        };
        let outcome = self.shorten(result, &verdict, text, field.is_data());
        let mut sent = outcome.sent();
        if sent.text.as_ref().is_some_and(|text| self.earlier.is_named_in(text)) {
            REFERS.clone_into(&mut sent.note);
        }
        let is_exact = self.options.lossless
            || self.settings.reads == Some(Reads::Exact) && sent.folded.is_some();
        if verdict != Verdict::Leave && !field.is_data() && !is_exact {
            let repeats_command = !result.call.lines().is_empty();
            let shown = sent.text.as_deref().unwrap_or(text);
            sent.text = without_idle_lines(shown, repeats_command).or(sent.text);
        }
        if !self.stranded.is_empty() && !field.is_data() {
            let remark = marker::remark(&format!("{STRANDED}: {}", self.stranded.join(", ")));
            sent.text = Some(format!("{}\n{remark}", sent.text.as_deref().unwrap_or(text)));
        }
        let command = match &verdict {
            Verdict::Shorten(name) | Verdict::LogRead(name) if !name.is_empty() => name,
            _ => UNNAMED,
        };
        let session = &mut *self.filter.session;
        session.remember(&keys.anywhere, sent.clone(), outcome.report.as_ref(), Some(command));
        let key = if self.conversation.is_continued { &keys.continued } else { &keys.in_place };
        session.remember(key, sent, None, None)
    }

    fn shorten(
        &mut self,
        result: &ToolResult,
        verdict: &Verdict,
        text: &str,
        is_data: bool,
    ) -> Outcome {
        let is_unknown = self.conversation.is_continued && result.call.tool.is_empty();
        match (verdict.shortens(Framed::new(text).body), verdict) {
            (Some(_), _) if is_data => self.output(result, text, Content::Data),
            (Some(_), _) if is_unknown => self.output(result, text, Content::Unknown),
            (Some(_), _) => self.output(result, text, Content::Output),
            (None, _) if is_data => Outcome::default(),
            (None, Verdict::Leave) => Outcome::whole_read(),
            (None, Verdict::Mixed) if self.can_retrieve() => {
                let mut options = self.options.capped(None);
                (options.focus.query, options.focus.may_omit) = (None, MayOmit::RunNoise);
                let outcome = self.filter.shorten(text, Content::Mixed, &options);
                if outcome.report.is_some() { outcome } else { self.read(result, text) }
            }
            (None, _) => self.read(result, text),
        }
    }

    fn output(&mut self, result: &ToolResult, text: &str, content: Content) -> Outcome {
        let mut options = self.options.clone();
        if !self.can_retrieve() {
            options.focus.may_omit = MayOmit::Noise;
        }
        if self.may_refer(result) {
            options.focus.baseline = self.earlier.index(&self.texts).baseline();
        }
        self.filter.shorten(text, content, &options)
    }

    fn read(&mut self, result: &ToolResult, text: &str) -> Outcome {
        let (options, reads, framed) =
            (self.options.clone(), &self.settings.reads, Framed::new(text));
        if marker::is_ours(framed.body) {
            return Outcome::default();
        }
        if *reads == Some(Reads::Exact) || options.lossless {
            return Outcome::whole_read();
        }
        let files = self.may_refer(result).then(|| &self.earlier.index(&self.texts).files);
        let must_show = |line: &str| options.focus.keep.iter().any(|keep| keep.is_match(line));
        match ShortRead::of(framed.body, Numbering::of(&result.call), files, &must_show) {
            Some(short) => self.filter.read(&framed, short),
            None => Outcome::whole_read(),
        }
    }

    /// Whether this result may name earlier ones in place of their lines.
    fn may_refer(&self, result: &ToolResult) -> bool {
        let Conversation { is_continued, is_trimmed_by_server, has_signed_compaction, .. } =
            *self.conversation;
        // A model that got references and asks again at once wants the text.
        let asks_again = (self.folded.iter())
            .any(|folded| folded.round != result.round && folded.call.repeats(&result.call));
        // A compaction that nothing announced would leave it no way to the lines.
        let may_be_stranded = result.is_after_signed_thought && !self.can_retrieve();
        !(is_continued
            || is_trimmed_by_server
            || has_signed_compaction
            || asks_again
            || may_be_stranded)
    }
}
