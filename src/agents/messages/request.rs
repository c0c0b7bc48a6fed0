//! Finds the tool results in a request, and pairs each with its call. It knows the shapes of
//! OpenAI's, Anthropic's, Google's and Amazon Bedrock's APIs.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;

use super::Role;
use super::call::{Call, ReplyCall, is_from_program};
use crate::agents::splice::{self, Node, Object, Replacement};

/// The members by which a request goes on from turns that the server keeps.
const CONTINUATIONS: [&str; 5] =
    ["previous_response_id", "previous_interaction_id", "conversation", "thread", "cachedContent"];

#[derive(Default)]
pub struct Request<'a> {
    pub results: Vec<ToolResult<'a>>,
    /// The texts of the roles that are to be shortened too.
    pub role_texts: Vec<Node<'a>>,
    pub tools: Node<'a>,
    /// Whether the server has earlier turns that this request does not.
    pub is_continued: bool,
    /// Whether the server may drop old results before the model reads the request.
    pub is_trimmed_by_server: bool,
}

pub struct ToolResult<'a> {
    pub id: String,
    /// If the request lacks the call, this has no arguments, and only what the result says of it.
    pub call: Call<'a>,
    /// How many calls had been made when it came. The results of parallel calls share the number.
    pub round: usize,
    /// Whether the server puts a summary in place of all results before this one.
    pub follows_compaction: bool,
    pub fields: Vec<Field<'a>>,
}

/// A value of a result that may be replaced by a shorter text.
#[derive(Clone, Copy)]
pub enum Field<'a> {
    /// A string, or data that may become one.
    Value(Node<'a>),
    /// Data in an object, which must stay an object: the text goes under `key`.
    Object { object: Node<'a>, data: Node<'a>, key: &'static str },
}

impl<'a> Field<'a> {
    pub fn content(self) -> Node<'a> {
        match self {
            Self::Value(data) | Self::Object { data, .. } => data,
        }
    }

    pub fn is_data(self) -> bool {
        self.content().is_object() || self.content().is_array()
    }

    /// What the model reads: the string, or the data's JSON.
    pub fn text(self) -> Option<String> {
        if self.is_data() { Some(self.content().json.to_owned()) } else { self.content().string() }
    }

    /// What puts `text` in its place.
    pub fn edit(self, text: &str) -> Replacement<'a> {
        match self {
            Self::Value(value) => Replacement::string(value, text),
            Self::Object { object, key, .. } => {
                Replacement { old: object, json: format!("{{\"{key}\":{}}}", splice::quote(text)) }
            }
        }
    }
}

impl<'a> Request<'a> {
    /// `reply_calls` has calls that the body may lack.
    pub fn read(body: &'a str, roles: &[Role], reply_calls: &'a [ReplyCall]) -> Result<Self> {
        let mut root = Object::parse(body).context("the body is not a JSON object")?;
        // Google's Code Assist and `countTokens` put the request inside another object.
        let nested = root.first(&["request", "generateContentRequest"]);
        if nested.is_object() {
            root = nested.object();
        }
        let turns = root.first(&["messages", "input", "contents"]);
        ensure!(
            turns.is_array() || turns.exists() && !root.get("messages").exists(),
            "the body has no `messages`, `input` or `contents`"
        );
        let bedrock_tools = root.get("toolConfig").get("tools");
        let request = Self {
            tools: if bedrock_tools.exists() {
                bedrock_tools
            } else {
                root.first(&["tools", "functions"])
            },
            is_continued: root.first(&CONTINUATIONS).exists(),
            is_trimmed_by_server: root.text("truncation") == "auto"
                || root.get("context_management").json.contains("clear_tool_uses"),
            ..Self::default()
        };
        let mut walk = Walk { request, roles, reply_calls, ..Walk::default() };
        walk.role_text("system", root.first(&["system", "instructions"]));
        walk.role_text(
            "system",
            root.first(&["systemInstruction", "system_instruction"]).get("parts"),
        );
        if !turns.is_array() {
            walk.role_text("user", turns);
        }
        turns.objects().iter().for_each(|turn| walk.turn(turn));
        Ok(walk.request)
    }
}

#[derive(Default)]
struct Walk<'a, 'r> {
    request: Request<'a>,
    roles: &'r [Role],
    reply_calls: &'a [ReplyCall],
    /// The calls that await results, by id. Gemini's calls can share one.
    waiting: HashMap<String, VecDeque<Call<'a>>>,
    calls_made: usize,
    is_compacted: bool,
}

impl<'a> Walk<'a, '_> {
    fn turn(&mut self, turn: &Object<'a>) {
        let (role, content) = (turn.text("role"), turn.first(&["content", "parts"]));
        if matches!(&*role, "tool" | "function") && turn.get("content").exists() {
            return self.result(turn.text("tool_call_id"), turn, texts(content));
        }
        self.item(turn);
        for call in turn.get("tool_calls").objects() {
            self.call(call.text("id"), &call.first(&["function", "custom"]).object());
        }
        if turn.get("function_call").exists() {
            self.call(String::new(), &turn.get("function_call").object());
        }
        self.role_text(&role, content);
        let parts = content.objects();
        let last_thought = parts.iter().rposition(|part| part.text("type").ends_with("thinking"));
        for (at, part) in parts.iter().enumerate() {
            // The model has thought about this result as it is, and the thought is signed.
            let is_signed = part.text("type") == "mcp_tool_result" && Some(at) < last_thought;
            if is_signed {
                self.result(part.text("tool_use_id"), part, Vec::new());
            } else {
                self.item(part);
            }
        }
    }

    /// An item of a list of inputs, or a part of a message.
    fn item(&mut self, item: &Object<'a>) {
        let id = || item.first(&["call_id", "tool_use_id", "id"]).string().unwrap_or_default();
        let output = item.get("output");
        match item.text("type").as_str() {
            "function_call" | "custom_tool_call" | "shell_call" | "local_shell_call"
            | "apply_patch_call" | "tool_use" | "mcp_tool_use" => self.call(id(), item),
            "function_call_output"
            | "custom_tool_call_output"
            | "local_shell_call_output"
            | "apply_patch_call_output" => self.result(id(), item, texts(output)),
            "shell_call_output" => {
                let entries = output.objects().into_iter();
                let streams = entries.flat_map(|entry| [entry.get("stdout"), entry.get("stderr")]);
                self.result(id(), item, streams.map(Field::Value).collect());
            }
            "tool_result" | "mcp_tool_result" => {
                self.result(id(), item, texts(item.get("content")))
            }
            "function_result" => self.result(id(), item, texts(item.get("result"))),
            "compaction" => self.is_compacted = true,
            "" => self.untyped_part(item),
            _ => {}
        }
    }

    /// Gemini's and Bedrock's parts have no type, but one member that is named for it.
    fn untyped_part(&mut self, part: &Object<'a>) {
        // Gemini's ids are optional, and then a response goes by its function's name.
        let id =
            |item: &Object| item.first(&["toolUseId", "id", "name"]).string().unwrap_or_default();
        let call = part.first(&["functionCall", "function_call", "toolUse"]);
        let gemini = part.first(&["functionResponse", "function_response"]);
        let bedrock = part.get("toolResult");
        // In a message, `function_call` is OpenAI's older form of a call.
        if call.exists() && !part.get("role").exists() {
            let call = call.object();
            self.call(id(&call), &call);
        } else if gemini.exists() {
            let result = gemini.object();
            self.result(id(&result), &result, gemini_fields(result.get("response")));
        } else if bedrock.exists() {
            let result = bedrock.object();
            let fields = result.get("content").items().into_iter().map(bedrock_field);
            self.result(id(&result), &result, fields.collect());
        }
    }

    fn call(&mut self, id: String, call: &Object<'a>) {
        self.calls_made += 1;
        self.waiting.entry(id).or_default().push_back(Call::read(call));
    }

    fn result(&mut self, id: String, result: &Object<'a>, mut fields: Vec<Field<'a>>) {
        let call = self.waiting.get_mut(&id).and_then(VecDeque::pop_front).or_else(|| {
            let known =
                self.reply_calls.iter().rfind(|call| self.request.is_continued && call.id == id)?;
            Some(Call::read(&Object::parse(&known.json).ok()?))
        });
        let call = call.unwrap_or_else(|| Call { tool: result.text("name"), ..Call::default() });
        // The model never reads such a result, so it is no baseline either.
        if call.is_from_program || is_from_program(result) {
            fields.clear();
        }
        self.request.results.push(ToolResult {
            id,
            call,
            round: self.calls_made,
            follows_compaction: std::mem::take(&mut self.is_compacted),
            fields,
        });
    }

    fn role_text(&mut self, role: &str, content: Node<'a>) {
        let role = match role {
            "system" | "developer" => Role::System,
            "assistant" | "model" => Role::Assistant,
            "user" => Role::User,
            _ => return,
        };
        if self.roles.contains(&role) {
            self.request.role_texts.extend(texts(content).into_iter().map(Field::content));
        }
    }
}

/// The strings of a content: itself, or the text of its text parts.
fn texts(content: Node) -> Vec<Field> {
    let is_text = |part: &Object| match part.text("type").as_str() {
        // Gemini's parts have no type, and a signed one must go back as it came.
        "" => !part.first(&["thought", "thoughtSignature", "thought_signature"]).exists(),
        kind => matches!(kind, "text" | "input_text" | "output_text"),
    };
    let parts = content.objects().into_iter().filter(is_text);
    let strings = parts.map(|part| part.get("text")).chain([content]);
    strings.filter(|value| value.is_string()).map(Field::Value).collect()
}

fn gemini_fields(response: Node) -> Vec<Field> {
    // The API puts a media part in place of each `$ref`, so the object has to stay one.
    if response.json.contains("\"$ref\"") {
        return Vec::new();
    }
    let object = response.object();
    let named = ["output", "error"].map(|key| object.get(key));
    if named.iter().any(|value| value.exists()) {
        return named.map(Field::Value).to_vec();
    }
    // The whole object is the result. It is either a text under some other key, or data.
    let is_the_text =
        |value: &Node| value.is_string() && value.json.len() * 2 > response.json.len();
    let whole = Field::Object { object: response, data: response, key: "output" };
    vec![response.children().into_iter().find(is_the_text).map_or(whole, Field::Value)]
}

fn bedrock_field(block: Node) -> Field {
    match block.get("json") {
        data if data.exists() => Field::Object { object: block, data, key: "text" },
        _ => Field::Value(block.get("text")),
    }
}
