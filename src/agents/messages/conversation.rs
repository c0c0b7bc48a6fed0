//! One model of a chat request, whichever API it is for. Every value is a slice of the body, so
//! that an edit leaves all other bytes as they were.

use super::Role;
use super::call::Call;
use crate::agents::splice::{self, Node, Object, Replacement};

#[derive(Default)]
pub struct Conversation<'a> {
    /// The request's own members. A bare list of messages has none.
    pub root: Object<'a>,
    pub model: String,
    /// The list of messages, or of input items.
    pub turns: Node<'a>,
    /// What the model reads, in order.
    pub entries: Vec<Entry<'a>>,
    pub results: Vec<ToolResult<'a>>,
    /// The lists of tools that are offered.
    pub tool_lists: Vec<Node<'a>>,
    /// Anthropic's cache breakpoints among the turns.
    pub breakpoints: Vec<Breakpoint<'a>>,
    /// Whether the server has earlier turns that this request does not.
    pub is_continued: bool,
    /// Whether the server may drop old results before the model reads the request.
    pub is_trimmed_by_server: bool,
    /// Whether the server has compacted it or is asked to, after which kept turns may not change.
    pub has_signed_compaction: bool,
    /// Whether the provider's tool search has been used.
    pub has_searched_tools: bool,
    /// Whether some message or result is in a shape that no dialect knows.
    pub has_unknown_items: bool,
}

pub enum Entry<'a> {
    Text(Role, Node<'a>),
    /// A call's arguments.
    Call(Node<'a>),
    Thought(Thought<'a>),
    /// The result with this index.
    Result(usize),
    Pause(Pause),
}

/// A place where the client has had its say, and so a request has ended.
#[derive(Clone, Copy)]
pub struct Pause {
    /// How many turns that request had.
    pub turns: usize,
    /// Whether it ends in a person's words, with no call in progress.
    pub is_persons: bool,
}

#[derive(Clone, Copy)]
pub struct Thought<'a> {
    /// About how long it is as text. Often only an encrypted form is at hand.
    pub bytes: usize,
    /// Where it stands, if its signature ties it to everything before it.
    pub signed: Option<Place<'a>>,
}

/// An item of a list in a message.
#[derive(Clone, Copy, Default)]
pub struct Place<'a> {
    pub list: Node<'a>,
    pub index: usize,
    /// The message's index, if the list is its content, which may not be left empty.
    pub turn: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Breakpoint<'a> {
    /// The value of `cache_control`.
    pub control: Node<'a>,
    /// How many results come before it or hold it.
    pub results: usize,
}

#[derive(Default)]
pub struct ToolResult<'a> {
    pub id: String,
    /// If the request lacks the call, this has no arguments, and only what the result says of it.
    pub call: Call<'a>,
    /// How many calls had been made when it came. The results of parallel calls share the number.
    pub round: usize,
    /// Whether the server puts a summary in place of all results before this one.
    pub follows_compaction: bool,
    /// Whether a signed summary comes before it, so that it must keep any bytes that it has had.
    pub is_after_signed_summary: bool,
    /// Whether signed thinking comes before it.
    pub is_after_signed_thought: bool,
    /// A member's value after which a cache breakpoint can be added, if the API has them.
    pub anchor: Node<'a>,
    pub fields: Vec<Field<'a>>,
}

/// A value of a result that may be replaced by a shorter text.
#[derive(Clone, Copy)]
pub enum Field<'a> {
    /// A string, or data that may become one.
    Value(Node<'a>),
    /// Data in an object, which must stay an object: the text goes between `opening` and `}`.
    Object { object: Node<'a>, data: Node<'a>, opening: &'static str },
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
            Self::Object { object, opening, .. } => {
                Replacement { old: object, json: format!("{opening}{}}}", splice::quote(text)) }
            }
        }
    }
}
