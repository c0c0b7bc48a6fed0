//! Finds the credentials in a line. The rules' automata say whether a line may have one, and where
//! a key is. Only for a token's shape is a rule's pattern compiled, to say where.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;
use regex::bytes::{Captures, Regex, RegexBuilder};

use super::Redaction;
use super::value::{self, Value, is_name_byte, skip};
use crate::Format;
use crate::rules::{self, Mark, Marks, Rule, Subject};

const SUBJECTS: [Subject; 2] = [Subject::Secret, Subject::Login];
/// A shorter value is not taken for a random one. Issuers' shortest tokens have about 20 bytes.
const RANDOM_LENGTH: usize = 12;
/// A private key's lines, but for its last, have 64 to 76 characters of base64.
const KEY_LINE: usize = 64;
/// The most lines of headers, or blank ones, before a private key's base64.
const KEY_HEADERS: usize = 5;
/// No key has a longer name, so a search for its start goes back no further.
const NAME_LIMIT: usize = 100;
/// One byte of base64 in 64 is a slash, and one of a path in about 7.
const KEY_BYTES_PER_SLASH: usize = 10;
const DELIMITERS: [u8; 4] = *b"\t|,;";

/// What earlier lines say about the next.
#[derive(Clone, Default)]
enum Context {
    #[default]
    None,
    /// Inside a private key, which is given up after so many more lines that are no base64.
    PrivateKey { patience: usize, is_after_full_line: bool },
    /// Under a header, some of whose cells are the names of secrets.
    Table { delimiter: u8, columns: Vec<Option<Marks>> },
    /// After `name: DB_PASSWORD`, whose `value` may follow.
    Name(Marks),
}

pub struct Finder {
    users: Vec<Regex>,
    context: Context,
}

impl Finder {
    pub fn new(users: Vec<Regex>) -> Self {
        Self { users, context: Context::None }
    }

    /// Whether earlier lines say nothing about the next.
    fn is_idle(&self) -> bool {
        matches!(self.context, Context::None)
    }

    /// How many of these bytes are whole lines with no secret, which need not be looked at one by
    /// one. Its search takes milliseconds to compile, and is then several times faster.
    pub fn clear_start(&self, lines: &[u8]) -> usize {
        static ANY: LazyLock<Regex> = LazyLock::new(|| {
            let ours = rules::all().iter().filter(|rule| rule.id.starts_with("secret."));
            let patterns =
                ours.map(|rule| format!("(?:{})", rule.pattern.replace("?<secret>", "?:")));
            compile(&patterns.collect::<Vec<_>>().join("|"))
        });
        if !self.is_idle() || !self.users.is_empty() {
            return 0;
        }
        let Some(hit) = ANY.find(lines) else { return lines.len() };
        memchr::memrchr(b'\n', &lines[..hit.start()]).map_or(0, |end| end + 1)
    }

    /// The secrets in the input's next line, in order and apart.
    pub fn secrets(&mut self, line: &[u8]) -> Vec<Range<usize>> {
        let mut found = self.continued(line);
        for hits in hits(line).chunk_by(|(a, _), (b, _)| a.id == b.id) {
            let (rule, _) = hits[0];
            let words = hits.iter().filter_map(|&(_, end)| rules::word_ending(rule, line, end));
            let mut keys = rule.marks.has(Mark::Key).then_some(words);
            let mut next = |at: usize| match &mut keys {
                Some(keys) => keys.find(|key| key.end > at),
                None => compiled(rule).captures_at(line, at).as_ref().map(secret_in),
            };
            let (mut at, mut is_first) = (0, true);
            while let Some(hit) = next(at) {
                at = hit.end;
                let secret = if rule.marks.has(Mark::Key) {
                    let key = whole_name(line, hit);
                    let Some(key) = key.filter(|key| !is_cursor(&line[key.clone()])) else {
                        continue;
                    };
                    let value = value::of_key(line, key.clone());
                    // A long line of names must not be searched anew for each of them.
                    let may_be_header = value.is_none() && std::mem::take(&mut is_first);
                    value.or_else(|| named(line, key, rule.marks, may_be_header, &mut self.context))
                } else {
                    extent(line, hit, rule.marks, &mut self.context)
                };
                // Nor may a long value be read again for each key inside it.
                at = secret.as_ref().map_or(at, |value| at.max(value.bytes.end));
                found.extend(secret.and_then(|value| credible(line, value, rule.marks)));
            }
        }
        for pattern in &self.users {
            found.extend(pattern.captures_iter(line).map(|hit| secret_in(&hit)));
        }
        found.retain(|secret| !secret.is_empty());
        found.sort_by_key(|secret| secret.start);
        found.dedup_by(|next, last| {
            let overlaps = next.start < last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });
        found
    }

    /// The secrets that this line has because of the lines before it.
    fn continued(&mut self, line: &[u8]) -> Vec<Range<usize>> {
        match std::mem::take(&mut self.context) {
            Context::None => Vec::new(),
            Context::Name(marks) => {
                let value = value_field(line, 0);
                Vec::from_iter(value.and_then(|value| credible(line, value, marks)))
            }
            Context::PrivateKey { .. } if memchr::memmem::find(line, b"-----END").is_some() => {
                Vec::new()
            }
            Context::PrivateKey { patience, is_after_full_line } => {
                let run = last_base64(line);
                let is_full = run.len() >= KEY_LINE;
                if is_full || patience > 0 {
                    let patience = if is_full { KEY_HEADERS } else { patience - 1 };
                    self.context = Context::PrivateKey { patience, is_after_full_line: is_full };
                }
                Vec::from_iter((is_full || is_after_full_line).then_some(run))
            }
            Context::Table { delimiter, columns } => {
                let cells = value::cells(line, delimiter);
                // A border under the header has no letters, and other delimiters.
                if cells.len() < 2 && line.iter().any(u8::is_ascii_alphanumeric) {
                    return Vec::new();
                }
                let secret = |(bytes, marks): (Range<usize>, &Option<Marks>)| {
                    credible(line, Value { bytes, is_literal: true }, (*marks)?)
                };
                let secrets = cells.into_iter().zip(&columns).filter_map(secret).collect();
                self.context = Context::Table { delimiter, columns };
                secrets
            }
        }
    }
}

fn candidates(text: &str) -> impl Iterator<Item = &'static Rule> {
    SUBJECTS.into_iter().flat_map(|subject| rules::matching(subject, text))
}

/// Each byte at which a rule's match ends, rule by rule.
fn hits(text: &[u8]) -> Vec<(&'static Rule, usize)> {
    let mut hits = rules::ends(&SUBJECTS, text);
    hits.sort_by_key(|&(rule, _)| std::ptr::from_ref(rule));
    hits
}

fn compiled(rule: &Rule) -> &'static Regex {
    static COMPILED: LazyLock<HashMap<&str, OnceLock<Regex>>> =
        LazyLock::new(|| rules::all().iter().map(|rule| (rule.id, OnceLock::new())).collect());
    COMPILED[rule.id].get_or_init(|| compile(rule.pattern))
}

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the build has compiled it too")
}

fn secret_in(hit: &Captures) -> Range<usize> {
    hit.name("secret").unwrap_or(hit.get_match()).range()
}

/// The secret that a rule's match stands for, if the rule is not about a key.
fn extent(line: &[u8], hit: Range<usize>, marks: Marks, context: &mut Context) -> Option<Value> {
    let bytes = if marks.has(Mark::Lead) {
        return value::starting(line, hit.end);
    } else if marks.has(Mark::Opening) {
        let end = skip(line, hit.end, is_name_byte);
        hit.start..end - line[hit.end..end].iter().rev().take_while(|&&byte| byte == b'.').count()
    } else if marks.has(Mark::Block) {
        // In JSON or a variable, all of the key is on this line.
        let rest = &line[hit.end..skip(line, hit.end, |byte| byte != b'"')];
        let end = memchr::memmem::find(rest, b"-----END");
        if end.is_none() {
            *context = Context::PrivateKey { patience: KEY_HEADERS, is_after_full_line: false };
        }
        let body = &rest[..end.unwrap_or(rest.len())];
        (body.len() >= KEY_LINE).then_some(hit.end..hit.end + body.len())?
    } else {
        hit
    };
    Some(Value { bytes, is_literal: true })
}

/// The name that ends with this match, unless the name goes on, as `password_file` does.
fn whole_name(line: &[u8], hit: Range<usize>) -> Option<Range<usize>> {
    let before = line[..hit.start].iter().rev().take(NAME_LIMIT);
    let start = hit.start - before.take_while(|&&byte| is_name_byte(byte)).count();
    line.get(hit.end).is_none_or(|&next| !is_name_byte(next)).then_some(start..hit.end)
}

/// The value of a key that has none straight after it. Or it notes that later lines have one.
fn named(
    line: &[u8],
    key: Range<usize>,
    marks: Marks,
    may_be_header: bool,
    context: &mut Context,
) -> Option<Value> {
    let before = line[..key.start].iter().rev().skip_while(|byte| b"\"' :=".contains(byte));
    let follows = |word: &str| {
        before.clone().take(word.len()).map(u8::to_ascii_lowercase).eq(word.bytes().rev())
    };
    if follows("name") || follows("key") {
        *context = Context::Name(marks);
        return value_field(line, key.end);
    }
    if may_be_header && !matches!(context, Context::Table { .. }) {
        *context = DELIMITERS.into_iter().find_map(|it| table(line, it)).unwrap_or(context.clone());
    }
    None
}

/// The value of a field named `value`, if that is the next word from `at` on.
fn value_field(line: &[u8], at: usize) -> Option<Value> {
    let start = skip(line, at, |byte| !byte.is_ascii_alphabetic());
    let key = start..skip(line, start, is_name_byte);
    line[key.clone()].eq_ignore_ascii_case(b"value").then(|| value::of_key(line, key))?
}

/// The table that this line is the header of: all its cells are names, and one is a secret's.
fn table(line: &[u8], delimiter: u8) -> Option<Context> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let cells = value::cells(line, delimiter);
    // A list in a sentence or in code has a space after each comma.
    let is_list = b",;".contains(&delimiter) && line.windows(2).any(|it| it == [delimiter, b' ']);
    let is_name =
        |cell: &Range<usize>| line[cell.clone()].iter().all(|&it| is_name_byte(it) || it == b' ');
    let names = cells.iter().filter(|cell| !cell.is_empty()).count();
    if names < 2 || is_list || !cells.iter().all(is_name) {
        return None;
    }
    let marks = |cell: Range<usize>| {
        let name = String::from_utf8_lossy(&line[cell]).replace(' ', "_");
        // The automaton finds a word anywhere, and it has to end the name.
        let shorter = name.get(..name.len().saturating_sub(1)).unwrap_or_default();
        let ends_it = |rule: &&Rule| candidates(shorter).all(|other| other.id != rule.id);
        let rule = candidates(&name).filter(|rule| rule.marks.has(Mark::Key)).find(ends_it)?;
        (!is_cursor(name.as_bytes())).then_some(rule.marks)
    };
    let columns: Vec<_> = cells.into_iter().map(marks).collect();
    columns.iter().any(Option::is_some).then_some(Context::Table { delimiter, columns })
}

fn marks_of(bytes: &[u8]) -> Marks {
    rules::of(Subject::Credential, &String::from_utf8_lossy(bytes)).marks
}

fn is_cursor(name: &[u8]) -> bool {
    marks_of(name).has(Mark::Cursor)
}

/// The value's bytes, unless it is plainly no credential.
fn credible(line: &[u8], Value { bytes, is_literal }: Value, rule: Marks) -> Option<Range<usize>> {
    let (text, marks) = (&line[bytes.clone()], marks_of(&line[bytes.clone()]));
    let is_stand_in = marks.has(Mark::StandIn) || marks.has(Mark::Expression) && !is_literal;
    (!is_stand_in && (is_random(text) || !rule.has(Mark::Random))).then_some(bytes)
}

fn is_random(text: &[u8]) -> bool {
    let has = |class: fn(&u8) -> bool| text.iter().any(class);
    let is_mixed =
        has(u8::is_ascii_digit) || has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    let is_no_word = text.len() >= 2 * RANDOM_LENGTH && text.iter().all(u8::is_ascii_alphabetic);
    text.len() >= RANDOM_LENGTH && is_mixed && !text.contains(&b' ') || is_no_word
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// The base64 that ends a line, after any number, time or sign that a tool has put before it.
fn last_base64(line: &[u8]) -> Range<usize> {
    let end = line.len() - line.iter().rev().take_while(|byte| !is_base64(byte)).count();
    let end = if line[..end].ends_with(b"\\n") { end - 2 } else { end };
    let start = end - line[..end].iter().rev().take_while(|byte| is_base64(byte)).count();
    // A patch's sign.
    start.max(usize::from(line.starts_with(b"+")).min(end))..end
}

/// Hex digests are as long but have one case, and paths have more slashes.
fn has_key_line(text: &[u8]) -> bool {
    text.split(|byte| !is_base64(byte)).any(|run| {
        run.len() >= KEY_LINE
            && run.iter().any(u8::is_ascii_uppercase)
            && run.iter().any(u8::is_ascii_lowercase)
            && run.split(|&byte| byte == b'/').count() * KEY_BYTES_PER_SLASH <= run.len()
    })
}

/// Whether a digest may show a secret of its input, perhaps apart from its key. The short digest is
/// looked at so that a long input with no secret is never searched.
pub fn may_show(digest: &str, format: Format, redaction: &Redaction) -> bool {
    // Other formats print a key once, above a column of its values.
    let has_keys_by_values = matches!(format, Format::Log | Format::Build);
    let digest = digest.as_bytes();
    let applies = |&(rule, end): &(&Rule, usize)| {
        !rule.marks.has(Mark::Key) || !has_keys_by_values || has_varying_value(digest, rule, end)
    };
    if !redaction.patterns.is_empty() || has_key_line(digest) {
        return true;
    }
    let mut hits = hits(digest);
    if hits.iter().any(applies) {
        return true;
    }
    // Only a line with a hit can have a secret, or announce one.
    hits.sort_by_key(|&(_, end)| end);
    let (mut finder, mut searched) = (Finder::new(Vec::new()), 0);
    hits.into_iter().any(|(_, end)| {
        if end <= searched {
            return false;
        }
        let start = memchr::memrchr(b'\n', &digest[..end - 1]).map_or(0, |at| at + 1);
        searched = skip(digest, end - 1, |byte| byte != b'\n');
        !finder.secrets(&digest[start..searched]).is_empty() || !finder.is_idle()
    })
}

/// Whether the key that ends here has a placeholder for its value. The values then stand inside
/// that, or on the indented lines below it. A placeholder is `<…>` or `*`, or signs beyond ASCII in
/// a log that has those.
fn has_varying_value(digest: &[u8], rule: &Rule, end: usize) -> bool {
    rules::word_ending(rule, digest, end).is_some_and(|key| {
        let at = skip(digest, key.end, |byte| b"\"' ".contains(&byte));
        let Some(name) = whole_name(digest, key) else { return false };
        if digest[..name.start].last().is_some_and(|before| DELIMITERS.contains(before)) {
            // It heads a column.
            return true;
        }
        let is_option = digest[name].starts_with(b"--");
        if !is_option && !matches!(digest.get(at), Some(b'=' | b':' | b'>')) {
            return false;
        }
        let rest = &digest[skip(digest, at, |byte| b"=:>\"' ".contains(&byte))..];
        let value = String::from_utf8_lossy(&rest[..skip(rest, 0, |byte| byte > b' ')]);
        let end = rest.windows(2).position(|it| it[0] == b'\n' && it[1] != b' ');
        let mut words =
            rest[..end.unwrap_or(rest.len())].split(|&it| !is_name_byte(it) && !is_base64(&it));
        value.contains(|it: char| matches!(it, '<' | '*') || !it.is_ascii())
            && !value.starts_with("***")
            && (!rule.marks.has(Mark::Random) || words.any(is_random))
    })
}
