//! Reads JSON in place and edits parts of it, so that every other byte stays as it was.

use std::fmt;
use std::ops::Range;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::text::Slice;

/// A value, as a slice of its document. A missing one is empty, and has nothing in it.
#[derive(Clone, Copy, Default)]
pub struct Node<'a>(pub &'a str);

impl<'a> Node<'a> {
    pub fn parse(document: &'a str) -> serde_json::Result<Self> {
        let root: &RawValue = serde_json::from_str(document.trim_start_matches('\u{feff}'))?;
        Ok(Self(root.get()))
    }

    pub fn exists(self) -> bool {
        !self.0.is_empty()
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    /// The members, read once for many look-ups. Anything but an object has none.
    pub fn object(self) -> Object<'a> {
        Object(self.members())
    }

    pub fn string(self) -> Option<String> {
        serde_json::from_str(self.0).ok()
    }

    /// The member of this name. Of two, it is the last, as most parsers have it.
    pub fn get(self, name: &str) -> Self {
        let found = self.members().into_iter().rfind(|(key, _)| key == name);
        found.map(|(_, value)| value).unwrap_or_default()
    }

    /// The string of this name, or an empty one.
    pub fn text(self, name: &str) -> String {
        self.get(name).string().unwrap_or_default()
    }

    pub fn members(self) -> Vec<(String, Self)> {
        // The parser would describe a wrong value in its error, which copies a long string.
        if !self.0.trim_start().starts_with('{') {
            return Vec::new();
        }
        serde_json::Deserializer::from_str(self.0).deserialize_map(Members).unwrap_or_default()
    }

    pub fn items(self) -> Vec<Self> {
        if !self.is_array() {
            return Vec::new();
        }
        let items: Vec<&RawValue> = serde_json::from_str(self.0).unwrap_or_default();
        items.into_iter().map(|item| Self(item.get())).collect()
    }

    /// An array's items as objects. Most often they all are, and one pass over the text reads them.
    pub fn objects(self) -> Vec<Object<'a>> {
        let all = self.is_array().then(|| serde_json::from_str(self.0).ok()).flatten();
        all.unwrap_or_else(|| self.items().into_iter().map(Self::object).collect())
    }

    /// An array's items, or the values of an object's members.
    pub fn children(self) -> Vec<Self> {
        self.members().into_iter().map(|(_, value)| value).chain(self.items()).collect()
    }

    /// Where this value lies in the document that it was read from.
    pub fn span(self, document: &str) -> Range<usize> {
        let start = self.0.as_ptr().addr() - document.as_ptr().addr();
        start..start + self.0.len()
    }
}

/// An object's members. One that is null counts as missing.
pub struct Object<'a>(Vec<(String, Node<'a>)>);

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members).map(Self)
    }
}

impl<'a> Object<'a> {
    pub fn parse(document: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(document.trim_start_matches('\u{feff}'))
    }

    pub fn get(&self, name: &str) -> Node<'a> {
        let found = self.0.iter().rfind(|(key, _)| key == name).map(|&(_, value)| value);
        found.filter(|value| value.0 != "null").unwrap_or_default()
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

struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(String, Node<'a>)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<String, &RawValue>()? {
            members.push((key, Node(value.get())));
        }
        Ok(members)
    }
}

/// The document with new JSON in place of some of its values, which must not overlap.
pub fn replace(document: &str, mut edits: Vec<(Node, String)>) -> String {
    edits.sort_by_key(|(node, _)| node.span(document).start);
    let (mut result, mut copied) = (String::new(), 0);
    for (node, json) in edits {
        let span = node.span(document);
        result.extend([document.span(copied..span.start), &json]);
        copied = span.end;
    }
    result + document.span(copied..)
}

/// A text as a JSON string.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
