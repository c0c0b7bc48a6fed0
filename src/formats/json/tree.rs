//! Answers questions about a document: the values at a path, and its records as rows.

use std::borrow::Cow;
use std::cell::{LazyCell, OnceCell};
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use foldhash::{HashMap, HashSet};

use super::carried::{self, Carried};
use super::syntax::{LONGEST_TUPLE, unescape};
use super::tape::{Tape, Value};
use super::{Json, Original};
use crate::Format;
use crate::judge::records::{Field, Row};
use crate::text::{LineIndex, Slice};

/// The name of a row's field where the record is no object.
const UNNAMED: &str = "value";
/// Objects deeper in a record than this stay whole, so that the dotted names take linear space.
const DEEPEST_FIELD: usize = 8;

/// The values of a JSON, YAML or XML text.
pub struct Tree<'a> {
    text: Cow<'a, str>,
    tape: Tape,
    format: Format,
    /// Unless the text is JSON, the bytes that each value takes in it, by id.
    places: Option<Vec<Range<usize>>>,
    /// The JSON that it carries in strings, each with the string's pointer.
    inner: OnceCell<Vec<(String, Tree<'static>)>>,
}

pub struct Found<'a> {
    /// The input's own text for the value.
    pub text: &'a str,
}

impl<'a> Tree<'a> {
    pub(super) fn of_json(text: Cow<'a, str>, tape: Tape) -> Self {
        Self { text, tape, format: Format::Json, places: None, inner: OnceCell::new() }
    }

    /// `json` means what `text` does, and `places` has the bytes of `text` for each of its values.
    pub fn of_yaml(text: &'a str, json: &str, places: Vec<Range<usize>>) -> Option<Self> {
        let tape = Tape::parse(json, 0).ok()?;
        let is_complete = tape.documents().ids().len() == places.len();
        let (text, places, inner) = (Cow::Borrowed(text), Some(places), OnceCell::new());
        is_complete.then_some(Self { text, tape, format: Format::Yaml, places, inner })
    }

    /// `json` is [`Json::placed`], with `@` before the name of an attribute.
    pub fn of_xml(json: Json<'a>) -> Option<Self> {
        let Some(Original::ByValues { text, places }) = json.original else { return None };
        let places = Some(places.iter().map(|it| it.start as usize..it.end as usize).collect());
        let (text, inner) = (Cow::Borrowed(text), OnceCell::new());
        Some(Self { text, tape: json.tape, format: Format::Xml, places, inner })
    }

    /// If the pointer goes on into a string of JSON, that JSON and the rest of the pointer.
    fn through<'p>(&self, pointer: &'p str) -> Option<(&Tree<'static>, &'p str)> {
        if !self.locate(pointer).ok()?.is_empty() {
            return None;
        }
        let read = |Carried { pointer, text, .. }| {
            let tape = Tape::parse(&text, 0).ok()?;
            Some((pointer, Tree::of_json(text.into(), tape)))
        };
        let inner = self.inner.get_or_init(|| {
            let texts = carried::all(self.tape.root()).into_iter();
            texts.filter(|carried| carried.is_json).filter_map(read).collect()
        });
        inner.iter().find_map(|(string, tree)| {
            Some((tree, pointer.strip_prefix(string).filter(|rest| rest.starts_with('/'))?))
        })
    }

    /// The text that the value at a pointer carries, if it carries one. That of YAML is its lines.
    pub fn carried_text(&self, pointer: &str) -> Result<Option<String>> {
        if let Some((inner, rest)) = self.through(pointer) {
            return inner.carried_text(rest);
        }
        Ok(match &self.locate(pointer)?[..] {
            [only] if self.format != Format::Yaml => Carried::at(*only, pointer).map(|it| it.text),
            _ => None,
        })
    }

    /// Each value at a JSON Pointer in which `*` is any key or index. Several documents count as
    /// the items of an array.
    pub fn find(&self, pointer: &str) -> Result<Vec<Found<'_>>> {
        if let Some((inner, rest)) = self.through(pointer) {
            return inner.find(rest);
        }
        let found = |value| Found { text: self.text.span(self.bytes(value)) };
        Ok(self.locate(pointer)?.into_iter().map(found).collect())
    }

    /// Gives the members of the arrays or maps at the pointer, or else those of the largest array.
    pub fn rows(
        &self,
        pointer: Option<&str>,
        each: &mut dyn FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        if let Some((inner, rest)) = pointer.and_then(|pointer| self.through(pointer)) {
            return inner.rows(Some(rest), each);
        }
        if self.format == Format::Xml {
            return self.element_rows(pointer, each);
        }
        let mut containers: Vec<Value> = match pointer {
            Some(pointer) => self.locate(pointer)?,
            None => largest_array(self.tape.root()).into_iter().collect(),
        };
        containers.retain(|value| value.is_container());
        match pointer {
            _ if !containers.is_empty() => {}
            Some(pointer) => bail!("the original has no array or object at {pointer}"),
            None => bail!("the original has no array: name an object with --path"),
        }
        let lines = LazyCell::new(|| LineIndex::new(&self.text));
        for container in containers {
            for record in self.members(container) {
                let mut fields = Vec::new();
                if container.is_object() {
                    let value = Some(unescape(record.key()));
                    fields.push(Field { name: "key".into(), value });
                }
                self.spread(record, &mut fields);
                let bytes = self.bytes(record);
                let line = lines.lines(bytes.clone()).start + 1;
                each(&Row { line, text: self.text.span(bytes), fields })?;
            }
        }
        Ok(())
    }

    /// Gives the elements at the pointer, or else all of those that have the commonest name.
    fn element_rows(
        &self,
        pointer: Option<&str>,
        each: &mut dyn FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let members = match pointer {
            Some(pointer) => self.locate(pointer)?,
            None => commonest_elements(self.tape.root()),
        };
        ensure!(!members.is_empty(), "the original has no such elements: name some with --path");
        let mut records: Vec<_> = members
            .iter()
            .flat_map(|&it| elements(it).map(move |record| (it.key(), record)))
            .collect();
        records.sort_by_key(|(_, record)| record.id());
        let lines = LineIndex::new(&self.text);
        for (name, record) in records {
            let mut fields = Vec::new();
            if record.is_object() {
                // Elements of the same name inside it are rows of their own.
                let own = record.members().filter(|member| member.key() != name);
                own.for_each(|member| self.add(member.key().into(), member, 1, &mut fields));
            } else {
                self.add(UNNAMED.into(), record, 1, &mut fields);
            }
            for field in &mut fields {
                field.name = field.name.replace(['@', '#'], "").into();
            }
            let bytes = self.bytes(record);
            let line = lines.lines(bytes.clone()).start + 1;
            each(&Row { line, text: self.text.span(bytes), fields })?;
        }
        Ok(())
    }

    fn spread<'t>(&'t self, record: Value<'t>, fields: &mut Vec<Field<'t>>) {
        if record.is_object() {
            self.members(record)
                .for_each(|member| self.add(unescape(member.key()), member, 1, fields));
        } else if record.is_array() && record.members().nth(LONGEST_TUPLE).is_none() {
            for (index, item) in record.members().enumerate() {
                self.add(format!("{UNNAMED}.{index}").into(), item, 1, fields);
            }
        } else {
            self.add(UNNAMED.into(), record, 1, fields);
        }
    }

    fn add<'t>(
        &'t self,
        name: Cow<'t, str>,
        value: Value<'t>,
        depth: usize,
        fields: &mut Vec<Field<'t>>,
    ) {
        if value.is_object() && value.text() != "{}" && depth < DEEPEST_FIELD {
            for member in self.members(value) {
                let name = format!("{name}.{}", unescape(member.key()));
                self.add(name.into(), member, depth + 1, fields);
            }
            return;
        }
        let string = value.string().map(unescape);
        let other = || (value.text() != "null").then(|| value.text().into());
        fields.push(Field { name, value: string.or_else(other) });
    }

    fn bytes(&self, value: Value) -> Range<usize> {
        match &self.places {
            Some(places) => places[value.id() as usize].clone(),
            None => value.place(&self.text).bytes,
        }
    }

    /// A container's members. In YAML, `<<` stands for those of other mappings whose keys are new.
    fn members<'t>(&self, container: Value<'t>) -> Box<dyn Iterator<Item = Value<'t>> + 't> {
        let is_merge = |member: &Value| member.key() == "<<" && member.is_container();
        if self.format != Format::Yaml || !container.members().any(|member| is_merge(&member)) {
            return Box::new(container.members());
        }
        let (merges, mut members): (Vec<_>, Vec<_>) = container.members().partition(is_merge);
        let mut keys: HashSet<&str> = members.iter().map(|member| member.key()).collect();
        for merge in merges {
            let sources = if merge.is_object() { vec![merge] } else { merge.members().collect() };
            let merged = sources.into_iter().flat_map(|source| self.members(source));
            members.extend(merged.filter(|member| keys.insert(member.key())));
        }
        Box::new(members.into_iter())
    }

    pub(super) fn locate(&self, pointer: &str) -> Result<Vec<Value<'_>>> {
        ensure!(
            pointer.is_empty() || pointer.starts_with('/'),
            "{pointer:?} is not a JSON Pointer: write each key or index after a slash, as in /items/0/name"
        );
        let root = || vec![self.tape.root()];
        let mut found = root();
        for step in pointer.split('/').skip(1) {
            let mut inner = Vec::new();
            for &outer in &found {
                self.step(outer, step, &mut inner)?;
            }
            found = inner;
        }
        // A lone slash is how people ask for the whole.
        Ok(if found.is_empty() && pointer == "/" { root() } else { found })
    }

    /// Adds the members of `outer` that one step of a pointer names.
    fn step<'t>(&self, outer: Value<'t>, step: &str, found: &mut Vec<Value<'t>>) -> Result<()> {
        if self.format == Format::Xml && !outer.is_array() {
            // A path need not know whether an element has others like it, or what lies between them.
            let is_named = |member: &Value| member.key() == step;
            match step {
                "*" | "0" if outer.id() != self.tape.root().id() => found.push(outer),
                _ => found.extend(outer.members().filter(|it| step == "*" || is_named(it))),
            }
        } else if self.format == Format::Xml
            && step.starts_with(|c: char| c != '*' && !c.is_numeric())
        {
            outer.members().try_for_each(|element| self.step(element, step, found))?;
        } else if outer.is_object() {
            let key = step.replace("~1", "/").replace("~0", "~");
            // Of duplicate keys the last counts, as in every JSON library. A marker spells a key
            // with its escapes, and so may the user.
            let is_named = |member: &Value| member.key() == key || unescape(member.key()) == key;
            match self.members(outer).filter(is_named).last() {
                None if step == "*" => found.extend(self.members(outer)),
                named => found.extend(named),
            }
        } else if step == "*" {
            found.extend(outer.members());
        } else if outer.is_array()
            && let Ok(index) = step.parse::<usize>()
        {
            ensure!(index.to_string() == step, "{step:?} is not an index: write {index}");
            found.extend(outer.members().nth(index));
        }
        Ok(())
    }
}

/// A key as a JSON Pointer spells it.
pub fn pointer_step(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The elements that a member of translated XML stands for.
pub fn elements(member: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let several = member.is_array().then(|| member.members());
    several.into_iter().flatten().chain((!member.is_array()).then_some(member))
}

/// The members that stand for the elements of the commonest name. Those with fields come first.
fn commonest_elements(root: Value<'_>) -> Vec<Value<'_>> {
    let members = || {
        root.descendants()
            .filter(|it| it.key().starts_with(|c: char| c.is_alphabetic() || c == '_'))
    };
    let mut counts: HashMap<&str, (usize, usize)> = HashMap::default();
    for member in members() {
        let (records, all) = counts.entry(member.key()).or_default();
        *records += elements(member).filter(|element| element.is_object()).count();
        *all += elements(member).count();
    }
    let best = counts.into_iter().max_by_key(|&(name, counts)| (counts, name));
    members().filter(|member| best.is_some_and(|(name, _)| name == member.key())).collect()
}

/// An array of one item only wraps it, so it counts after all others.
fn largest_array(root: Value) -> Option<Value> {
    let arrays = root.subtree().filter(|value| value.is_array());
    arrays.max_by_key(|array| {
        (array.members().nth(1).is_some(), array.bytes().len(), std::cmp::Reverse(array.id()))
    })
}
