//! Reads a request body as a [`Conversation`]. Gateways mix the APIs' shapes, so each message and
//! each of its parts is offered to every dialect in turn.

mod ai_sdk;
mod anthropic;
mod bedrock;
mod gemini;
mod langchain;
mod openai;

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use super::Role;
use super::call::{Call, ReplyCall, is_from_program};
use super::conversation::{
    Breakpoint, Conversation, Entry, Field, Pause, Place, Thought, ToolResult,
};
use crate::agents::splice::{Node, Object};

/// The members by which a request goes on from turns that the server keeps.
const CONTINUATIONS: [&str; 5] =
    ["previous_response_id", "previous_interaction_id", "conversation", "thread", "cachedContent"];
const NO_TURNS: &str = "the body has no `messages`, `input` or `contents` in a shape that we know";

/// Takes in an item, given its `type`, and says whether it knew it.
type Dialect = for<'a> fn(&mut Reader<'a>, &Object<'a>, &str) -> bool;
const DIALECTS: [Dialect; 5] =
    [anthropic::item, openai::item, gemini::item, bedrock::item, ai_sdk::item];

/// `reply_calls` has calls that the body may lack.
pub fn read<'a>(body: &'a str, reply_calls: &'a [ReplyCall]) -> Result<Conversation<'a>> {
    let mut reader = Reader { conversation: outline(body)?, reply_calls, ..Reader::default() };
    let (root, turns) = (&reader.conversation.root, reader.conversation.turns);
    let instructions = root.first(&["systemInstruction", "system_instruction"]).get("parts");
    for content in [root.first(&["system", "instructions"]), instructions] {
        texts(content).into_iter().for_each(|text| reader.text(Role::System, text.content()));
    }
    if turns.is_string() {
        reader.text(Role::User, turns);
    }
    let mut knows_a_turn = false;
    for turn in turns.objects() {
        let is_known = reader.turn(turn);
        reader.conversation.has_unknown_items |= !is_known;
        knows_a_turn |= is_known;
        reader.turns += 1;
    }
    let is_empty_request = reader.turns == 0 && reader.conversation.root.has_members();
    ensure!(knows_a_turn || is_empty_request, NO_TURNS);
    reader.pause();
    Ok(reader.conversation)
}

/// All but the turns' content.
fn outline(body: &str) -> Result<Conversation<'_>> {
    if body.trim_start_matches('\u{feff}').trim_start().starts_with('[') {
        let turns = Node::parse(body).context("the body is not JSON")?;
        return Ok(Conversation { turns, ..Conversation::default() });
    }
    let mut root = Object::parse(body).context("the body is not a JSON object")?;
    let mut model = root.text("model");
    // Google's Code Assist and `countTokens` put the request inside another object.
    let nested = root.first(&["request", "generateContentRequest"]);
    if nested.is_object() {
        root = nested.object();
    }
    if model.is_empty() && root.get("contents").exists() {
        // Its full name is in the URL.
        "gemini".clone_into(&mut model);
    }
    let turns = root.first(&["messages", "input", "contents", "prompt"]);
    ensure!(turns.is_array() || root.first(&["input", "contents"]).exists(), NO_TURNS);
    let tool_lists = [root.first(&["tools", "functions"]), root.get("toolConfig").get("tools")];
    let edits = root.get("context_management").json;
    Ok(Conversation {
        model,
        turns,
        tool_lists: tool_lists.into_iter().filter(|list| list.exists()).collect(),
        is_continued: root.first(&CONTINUATIONS).exists(),
        is_trimmed_by_server: root.text("truncation") == "auto"
            || edits.contains("clear_tool_uses"),
        has_signed_compaction: edits.contains("\"compact_") || root.get("compaction").exists(),
        root,
        ..Conversation::default()
    })
}

/// What the dialects tell of a request's items, in order.
#[derive(Default)]
struct Reader<'a> {
    conversation: Conversation<'a>,
    reply_calls: &'a [ReplyCall],
    /// The calls that await results, by id. Gemini's calls can share one.
    waiting: HashMap<String, VecDeque<Call<'a>>>,
    calls_made: usize,
    /// How many turns have been read, and the role of the present one.
    turns: usize,
    role: Option<Role>,
    /// Where the present part stands, and whether a thought comes later in its message.
    place: Place<'a>,
    precedes_thought: bool,
    /// What the client has sent since the model last spoke.
    has_words: bool,
    has_results: bool,
    is_compacted: bool,
    has_signed_summary: bool,
    has_signed_thought: bool,
}

impl<'a> Reader<'a> {
    /// Takes in a message or an input item, and says whether its shape is known.
    fn turn(&mut self, turn: Object<'a>) -> bool {
        let (turn, role) = langchain::message(turn);
        let (kind, content) = (turn.text("type"), turn.first(&["content", "parts"]));
        let parts = content.objects();
        self.role = match role.as_str() {
            "system" | "developer" => Some(Role::System),
            "assistant" | "model" | "ai" => Some(Role::Assistant),
            "user" | "human" => Some(Role::User),
            _ => None,
        };
        let is_tools = matches!(&*role, "tool" | "function");
        if is_tools && turn.get("content").exists() && !ai_sdk::has_results(&parts) {
            self.conversation.has_unknown_items |= parts.iter().any(is_about_a_tool);
            self.result(turn.text("tool_call_id"), &turn, texts(content));
            self.breakpoints(&parts);
            return true;
        }
        match self.role {
            Some(Role::Assistant) => self.pause(),
            Some(Role::User) => self.has_words = true,
            _ => {}
        }
        let mut is_known = self.item(&turn, &kind) || self.role.is_some() || is_tools;
        openai::message(self, &turn);
        if let Some(role) = self.role
            && content.is_string()
        {
            self.text(role, content);
        }
        let kinds: Vec<String> = parts.iter().map(|part| part.text("type")).collect();
        let last_thought = kinds.iter().rposition(|kind| kind.ends_with("thinking"));
        for (index, (part, kind)) in parts.iter().zip(&kinds).enumerate() {
            self.place = Place { list: content, index, turn: Some(self.turns) };
            self.precedes_thought = Some(index) < last_thought;
            if self.item(part, kind) {
                is_known = true;
            } else if let Some(text) = text_of(part) {
                is_known = true;
                self.role.into_iter().for_each(|role| self.text(role, text));
            } else {
                self.conversation.has_unknown_items |= is_about_a_tool(part);
            }
            self.breakpoints(std::slice::from_ref(part));
        }
        is_known
    }

    fn item(&mut self, item: &Object<'a>, kind: &str) -> bool {
        DIALECTS.iter().any(|dialect| dialect(self, item, kind))
    }

    /// The model speaks, so a request has ended here if the client spoke last.
    fn pause(&mut self) {
        if self.has_words || self.has_results {
            let pause = Pause { turns: self.turns, is_persons: !self.has_results };
            self.conversation.entries.push(Entry::Pause(pause));
        }
        (self.has_words, self.has_results) = (false, false);
    }

    fn text(&mut self, role: Role, text: Node<'a>) {
        self.has_words |= role == Role::User;
        self.conversation.entries.push(Entry::Text(role, text));
    }

    /// `encrypted` is the base64 that stands for all of the thought, where `text` may sum it up.
    fn thought(&mut self, text: Node, encrypted: Node, signed: Option<Place<'a>>) {
        self.pause();
        self.has_signed_thought |= signed.is_some();
        let bytes = text.json.len().max(encrypted.json.len() / 4 * 3);
        self.conversation.entries.push(Entry::Thought(Thought { bytes, signed }));
    }

    fn breakpoints(&mut self, blocks: &[Object<'a>]) {
        let results = self.conversation.results.len();
        let controls = blocks.iter().map(|block| block.get("cache_control"));
        let breakpoints =
            controls.filter(|it| it.exists()).map(|control| Breakpoint { control, results });
        self.conversation.breakpoints.extend(breakpoints);
    }

    fn call(&mut self, id: String, call: Call<'a>) {
        self.pause();
        self.calls_made += 1;
        self.conversation.entries.push(Entry::Call(call.arguments));
        self.waiting.entry(id).or_default().push_back(call);
    }

    fn result(
        &mut self,
        id: String,
        result: &Object<'a>,
        mut fields: Vec<Field<'a>>,
    ) -> &mut ToolResult<'a> {
        let call = self.waiting.get_mut(&id).and_then(VecDeque::pop_front);
        let call = call.or_else(|| self.call_in_reply(&id)).unwrap_or_else(|| Call {
            tool: result.first(&["name", "toolName"]).string().unwrap_or_default(),
            ..Call::default()
        });
        // The model never reads such a result, so it is no baseline either.
        if call.is_from_program || is_from_program(result) {
            fields.clear();
        }
        self.has_results |= self.role != Some(Role::Assistant);
        let Conversation { entries, results, .. } = &mut self.conversation;
        let index = results.len();
        entries.push(Entry::Result(index));
        results.push(ToolResult {
            id,
            call,
            round: self.calls_made,
            follows_compaction: std::mem::take(&mut self.is_compacted),
            is_after_signed_summary: self.has_signed_summary,
            is_after_signed_thought: self.has_signed_thought,
            anchor: Node::default(),
            fields,
        });
        &mut results[index]
    }

    fn call_in_reply(&self, id: &str) -> Option<Call<'a>> {
        if !self.conversation.is_continued {
            return None;
        }
        let known = self.reply_calls.iter().rfind(|call| call.id == id)?;
        Some(Call::read(&Object::parse(&known.json).ok()?))
    }
}

/// The id that ties a call to its result: the first of these members.
fn id(item: &Object, names: &[&str]) -> String {
    item.first(names).string().unwrap_or_default()
}

/// The strings of a content: itself, or the text of its text parts.
fn texts(content: Node) -> Vec<Field> {
    let parts = content.objects();
    let strings = parts.iter().filter_map(text_of).chain(content.is_string().then_some(content));
    strings.map(Field::Value).collect()
}

fn text_of<'a>(part: &Object<'a>) -> Option<Node<'a>> {
    let is_text = match part.text("type").as_str() {
        // Gemini's parts have no type, and a signed one must go back as it came.
        "" => !part.first(&["thought", "thoughtSignature", "thought_signature"]).exists(),
        kind => matches!(kind, "text" | "input_text" | "output_text"),
    };
    Some(part.get("text")).filter(|text| is_text && text.is_string())
}

/// Whether a part that no dialect knows seems to be a call or a result.
fn is_about_a_tool(part: &Object) -> bool {
    let kind = id(part, &["type", "part_kind", "kind"]).to_lowercase();
    kind.contains("tool") || kind.contains("function")
}
