//! `--defer-tools`: switches on the provider's own tool search, so that the model loads a tool's
//! schema only when it needs the tool.

use super::conversation::{Conversation, Entry};
use super::memo::digest;
use super::prices::version;
use super::{Role, tools};
use crate::agents::reading::is_reading_tool;
use crate::agents::splice::{self, Node, Object, Replacement};
use crate::session::Session;
use crate::store::Sent;

/// A search costs a step, which pays from about 10,000 tokens of schemas.
const LEAST_BYTES: usize = 40_000;

/// The APIs that have tool search.
#[derive(Clone, Copy)]
enum Api {
    Anthropic,
    Responses,
}

impl Api {
    /// The API, if it and the model can search.
    fn of(conversation: &Conversation, tools: &[Object]) -> Option<Self> {
        let is_since =
            |family, first| version(&conversation.model, family).is_none_or(|it| it >= first);
        if tools.iter().any(|tool| tool.get("input_schema").exists()) {
            is_since("claude", (4, 5)).then_some(Self::Anthropic)
        } else {
            (conversation.root.get("input").exists() && is_since("gpt", (5, 4)))
                .then_some(Self::Responses)
        }
    }

    /// The search tool's members.
    fn search(self) -> &'static str {
        match self {
            Self::Anthropic => {
                r#""type":"tool_search_tool_bm25_20251119","name":"tool_search_tool_bm25""#
            }
            Self::Responses => r#""type":"tool_search""#,
        }
    }
}

/// What defers the tools of this request, if its conversation's first request had them deferred.
pub fn edits<'a>(
    body: &'a str,
    conversation: &Conversation<'a>,
    session: &mut Session,
) -> Option<Vec<Replacement<'a>>> {
    let list = conversation.root.get("tools");
    let tools = list.objects();
    let api = Api::of(conversation, &tools)?;
    let can_search = |tool: &Object| {
        let name = tools::name(tool).to_lowercase().replace('_', "");
        name.contains("toolsearch") || tool.text("type").starts_with("tool_search")
    };
    if tools.iter().any(can_search) || list.json.contains("\"defer_loading\"") {
        return None;
    }
    let deferred = deferred(list, conversation.root.get("tool_choice"));
    let is_long = deferred.iter().map(|tool| tool.json.len()).sum::<usize>() >= LEAST_BYTES;
    if deferred.is_empty() || !is_chosen(conversation, list, is_long, session) {
        return None;
    }
    let (mut edits, mut search) = (Vec::new(), api.search().to_owned());
    let mut moved = Node::default();
    for tool in deferred {
        let (name, control) = (tool.get("name"), tool.get("cache_control"));
        edits
            .push(Replacement { old: name, json: format!("{},\"defer_loading\":true", name.json) });
        // A deferred tool may not have a breakpoint, and the search tool ends the list.
        if control.is_object() {
            edits.extend(splice::without_member(body, "cache_control", control));
            moved = control;
        }
    }
    if moved.exists() {
        search.extend([",\"cache_control\":", moved.json]);
    }
    edits.push(splice::with_item(list, &format!("{{{search}}}")));
    Some(edits)
}

/// The tools to defer: those of MCP servers if their names tell them, and else all that the model
/// does not need at every step.
fn deferred<'a>(list: Node<'a>, choice: Node) -> Vec<Node<'a>> {
    let mut tools = Vec::new();
    for tool in list.items() {
        let members = tool.object();
        let is_mcp = members.text("name").contains("__");
        match members.text("type").as_str() {
            "namespace" => {
                tools.extend(members.get("tools").items().into_iter().map(|it| (it, is_mcp)));
            }
            "" | "custom" | "function" => tools.push((tool, is_mcp)),
            _ => {}
        }
    }
    let has_mcp = tools.iter().any(|&(_, is_mcp)| is_mcp);
    let may_wait = |&(tool, is_mcp): &(Node, bool)| {
        let name = tool.text("name");
        let is_everyday = if has_mcp { !is_mcp } else { is_reading_tool(&name) };
        let is_demanded = choice.json.contains(&splice::quote(&name));
        !(name.is_empty() || is_everyday || is_demanded || tools::can_retrieve(&name))
    };
    tools.iter().filter(|tool| may_wait(tool)).map(|&(tool, _)| tool).collect()
}

/// Whether this conversation has its tools deferred. Changing that midway would void its cache and
/// its thinking, so its first request decides, and the store remembers.
fn is_chosen(
    conversation: &Conversation,
    list: Node,
    is_long: bool,
    session: &mut Session,
) -> bool {
    let opening = conversation.entries.iter().take_while(|it| !matches!(it, Entry::Pause(_)));
    let words = opening.filter_map(|entry| match entry {
        Entry::Text(Role::User, text) => text.string(),
        _ => None,
    });
    let by_words = digest(&[b"deferred after", words.collect::<String>().as_bytes()]);
    // Where the server has the first turn, only the tools tell the conversation.
    let by_tools = digest(&[b"deferred", list.json.as_bytes()]);
    let mut entries = conversation.entries.iter().skip_while(|it| !matches!(it, Entry::Pause(_)));
    let is_first = entries.nth(1).is_none() && !conversation.is_continued;
    if is_first && !is_long {
        return false;
    }
    if is_first {
        for key in [by_words, by_tools] {
            session.remember(&key, Sent::default(), None, None);
        }
    }
    let key = if conversation.is_continued { by_tools } else { by_words };
    conversation.has_searched_tools || is_long && session.recall(&key).is_some()
}
