//! Reads JSON in place and edits parts of it, so that every other byte stays as it was.

use std::fmt;
use std::ops::Range;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::json::without_lone_surrogates;
use crate::text::Slice;

/// A value, as a slice of its document. A missing one is empty, and has nothing in it.
#[derive(Clone, Copy, Default)]
pub struct Node<'a> {
    pub json: &'a str,
}

impl<'a> From<&'a RawValue> for Node<'a> {
    fn from(value: &'a RawValue) -> Self {
        Self { json: value.get() }
    }
}

impl<'a> Node<'a> {
    pub fn parse(document: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str::<&RawValue>(document.trim_start_matches('\u{feff}')).map(Self::from)
    }

    pub fn exists(self) -> bool {
        !self.json.is_empty()
    }

    pub fn is_object(self) -> bool {
        self.json.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.json.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.json.starts_with('"')
    }

    /// The members, read once for many look-ups. Anything but an object has none.
    pub fn object(self) -> Object<'a> {
        // The parser would describe a wrong value in its error, which copies a long string.
        let is_object = self.json.trim_start().starts_with('{');
        is_object.then(|| Object::parse(self.json).ok()).flatten().unwrap_or_default()
    }

    /// Half of a surrogate pair is read as U+FFFD.
    pub fn string(self) -> Option<String> {
        if !self.is_string() {
            return None;
        }
        let mended = || serde_json::from_slice(&without_lone_surrogates(self.json.into()));
        serde_json::from_str(self.json).or_else(|_| mended()).ok()
    }

    /// The member of this name, even if it is null.
    pub fn get(self, name: &str) -> Self {
        self.object().find(name)
    }

    /// The string of this name, or an empty one.
    pub fn text(self, name: &str) -> String {
        self.get(name).string().unwrap_or_default()
    }

    pub fn items(self) -> Vec<Self> {
        if !self.is_array() {
            return Vec::new();
        }
        let items: Vec<&RawValue> = serde_json::from_str(self.json).unwrap_or_default();
        items.into_iter().map(Self::from).collect()
    }

    /// An array's items as objects. Most often they all are, and one pass over the text reads them.
    pub fn objects(self) -> Vec<Object<'a>> {
        let all = self.is_array().then(|| serde_json::from_str(self.json).ok()).flatten();
        all.unwrap_or_else(|| self.items().into_iter().map(Self::object).collect())
    }

    /// An array's items, or the values of an object's members.
    pub fn children(self) -> Vec<Self> {
        self.object().members.iter().map(|member| member.value).chain(self.items()).collect()
    }

    /// Where this value lies in the document that it was read from.
    pub fn span(self, document: &str) -> Range<usize> {
        let start = self.json.as_ptr().addr() - document.as_ptr().addr();
        start..start + self.json.len()
    }
}

/// An object's members. One that is null counts as missing.
#[derive(Default)]
pub struct Object<'a> {
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    name: String,
    value: Node<'a>,
}

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor)
    }
}

impl<'a> Object<'a> {
    pub fn parse(document: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(document.trim_start_matches('\u{feff}'))
    }

    pub fn has_members(&self) -> bool {
        !self.members.is_empty()
    }

    pub fn get(&self, name: &str) -> Node<'a> {
        Some(self.find(name)).filter(|value| value.json != "null").unwrap_or_default()
    }

    /// Of two members with this name it is the last, as most parsers have it.
    fn find(&self, name: &str) -> Node<'a> {
        let found = self.members.iter().rfind(|member| member.name == name);
        found.map(|member| member.value).unwrap_or_default()
    }

    /// The first of these members that is there.
    pub fn first(&self, names: &[&str]) -> Node<'a> {
        names.iter().map(|name| self.get(name)).find(|value| value.exists()).unwrap_or_default()
    }

    /// The string of this name, or an empty one.
    pub fn text(&self, name: &str) -> String {
        self.get(name).string().unwrap_or_default()
    }
}

struct ObjectVisitor;

impl<'a> Visitor<'a> for ObjectVisitor {
    type Value = Object<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((name, value)) = map.next_entry::<String, &RawValue>()? {
            members.push(Member { name, value: value.into() });
        }
        Ok(Object { members })
    }
}

/// New JSON for one value of a document.
pub struct Replacement<'a> {
    pub old: Node<'a>,
    pub json: String,
}

impl<'a> Replacement<'a> {
    pub fn string(old: Node<'a>, text: &str) -> Self {
        Self { old, json: quote(text) }
    }
}

/// What adds an item at the end of a list that has some.
pub fn with_item<'a>(list: Node<'a>, json: &str) -> Replacement<'a> {
    let old = Node { json: list.json.span(list.json.len() - 1..) };
    Replacement { old, json: format!(",{json}]") }
}

/// What removes the items of a list that have these indexes, which are in order.
pub fn without_items<'a>(list: Node<'a>, indexes: &[usize]) -> Vec<Replacement<'a>> {
    let spans: Vec<_> = list.items().into_iter().map(|item| item.span(list.json)).collect();
    let remove = |run: &[usize]| {
        let (first, last) = (run[0], run[run.len() - 1]);
        // The comma after them goes too, or at the list's end the one before.
        let bytes = match spans.get(last + 1) {
            Some(next) => spans[first].start..next.start,
            None if first > 0 => spans[first - 1].end..spans[last].end,
            None => spans[first].start..spans[last].end,
        };
        Replacement { old: Node { json: list.json.span(bytes) }, json: String::new() }
    };
    indexes.chunk_by(|before, index| before + 1 == *index).map(remove).collect()
}

/// What removes the member with this name and value from an object that has others.
pub fn without_member<'a>(document: &'a str, name: &str, value: Node) -> Option<Replacement<'a>> {
    let Range { start, end } = value.span(document);
    let up_to_name = document.span(..start).trim_end().strip_suffix(':')?.trim_end();
    let before = up_to_name.strip_suffix(&quote(name))?.trim_end();
    let bytes = match before.strip_suffix(',') {
        Some(before) => before.len()..end,
        None => before.len()..end + document.span(end..).find(',')? + 1,
    };
    Some(Replacement { old: Node { json: document.span(bytes) }, json: String::new() })
}

/// The document after these replacements, which must not overlap.
pub fn replace(document: &str, mut edits: Vec<Replacement>) -> String {
    edits.sort_by_key(|edit| edit.old.span(document).start);
    let (mut result, mut copied) = (String::with_capacity(document.len()), 0);
    for Replacement { old, json } in edits {
        let span = old.span(document);
        result.extend([document.span(copied..span.start), &json]);
        copied = span.end;
    }
    result + document.span(copied..)
}

/// A text as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_items_or_member_can_be_removed() {
        let list = "[0, 1 ,2,3 ]";
        for chosen in 0..16 {
            let (gone, kept): (Vec<usize>, Vec<_>) = (0..4).partition(|at| chosen >> at & 1 == 1);
            let shorter = replace(list, without_items(Node { json: list }, &gone));
            assert_eq!(serde_json::from_str::<Vec<usize>>(&shorter).unwrap(), kept);
        }
        let json = r#"{ "a" : {}, "b":[1] }"#;
        let without = |name| {
            replace(json, Vec::from_iter(without_member(json, name, Node { json }.get(name))))
        };
        assert_eq!(["a", "b"].map(without), [r#"{ "b":[1] }"#, r#"{ "a" : {} }"#]);
    }
}
