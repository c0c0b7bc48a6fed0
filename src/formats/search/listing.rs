//! `ls -l`, and its lossless form: an entry gives only what differs from the usual.

use std::borrow::Cow;

use super::groups::{Groups, Layout};
use super::is_list;
use crate::Format;
use crate::formats::Lossless;
use crate::formats::lines::{self, Restored};
use crate::text::Slice;

pub const LEGEND: &str = "entries of ls -l as size and name; unless given, the rest is ";
const FOR_DIRECTORIES: &str = " or, for a name/, ";
const ENTRY_SHARE: f32 = 0.9;

/// An entry's fields other than its name, or what they usually are.
#[derive(Clone, Default)]
struct Details<'a> {
    mode: &'a str,
    links: &'a str,
    user: &'a str,
    group: &'a str,
    /// Only directories have a usual size.
    size: Option<&'a str>,
    date: Cow<'a, str>,
}

impl<'a> Details<'a> {
    /// The fields that differ from those already said.
    fn describe(&self, said: &Details) -> String {
        let size = self.size.map(|size| format!("size={size}"));
        let date = (self.date != said.date).then(|| self.date.to_string());
        self.differences(said).chain(size).chain(date).collect::<Vec<_>>().join(" ")
    }

    /// Those of the mode, the links and the owner that are not the usual ones.
    fn differences(&self, usual: &Details) -> impl Iterator<Item = String> + use<> {
        let Self { mode, links, user, group, .. } = *self;
        let fields = [
            (mode != usual.mode).then(|| mode.to_owned()),
            (links != usual.links).then(|| format!("links={links}")),
            ((user, group) != (usual.user, usual.group)).then(|| format!("owner={user}:{group}")),
        ];
        fields.into_iter().flatten()
    }

    /// These details, with the [`Self::differences`] that open the text, which are taken off it.
    fn with_differences(&self, rest: &mut &'a str) -> Details<'_> {
        let mode = take_word(rest, is_mode).unwrap_or(self.mode);
        let links = take_labelled(rest, "links=").unwrap_or(self.links);
        let owner = take_labelled(rest, "owner=").and_then(|owner| owner.split_once(':'));
        let (user, group) = owner.unwrap_or((self.user, self.group));
        Details { mode, links, user, group, size: self.size, date: Cow::Borrowed(&self.date) }
    }

    /// These details, but for the fields that a description gives.
    fn amended(&'a self, mut description: &'a str) -> Self {
        let rest = &mut description;
        let details = self.with_differences(rest);
        let size = take_labelled(rest, "size=");
        Self { size, date: take_date(rest).unwrap_or(details.date), ..details }
    }
}

struct Entry<'a> {
    details: Details<'a>,
    name: &'a str,
}

impl<'a> Entry<'a> {
    fn read(mut line: &'a str) -> Option<Self> {
        let rest = &mut line;
        let mode = take_word(rest, is_mode)?;
        let links = take_word(rest, is_number)?;
        let (user, group) = (take_word(rest, |_| true)?, take_word(rest, |_| true)?);
        let size = Some(take_word(rest, is_number)?);
        let details = Details { mode, links, user, group, size, date: take_date(rest)? };
        Some(Self { details, name: rest.strip_prefix(' ')? })
    }

    fn is_directory(&self) -> bool {
        self.details.mode.starts_with('d')
    }

    /// The short line: `[MODE] [links=N] [owner=USER:GROUP] [SIZE] [DATE] NAME[/]`.
    fn shorten(&self, usual: &Details) -> String {
        let Details { size, date, .. } = &self.details;
        let mut line = String::new();
        self.details.differences(usual).for_each(|field| line.extend([&field, " "]));
        // A date or a name that opens with a number would be taken for the size.
        if *size != usual.size || *date != usual.date || is_number(self.name) {
            line.extend([size.unwrap_or_default(), " "]);
        }
        if *date != usual.date {
            line.extend([date, " "]);
        }
        // `ls -F` has put a slash there already, and a second one tells `expand` so.
        line.extend([self.name, if self.is_directory() { "/" } else { "" }]);
        line
    }
}

/// The whole line that a short one stands for.
fn lengthen(line: &str, usual: &[Details; 2]) -> Option<String> {
    let is_directory =
        line.ends_with('/') && (line.starts_with('d') || !is_mode(line.split(' ').next()?));
    let usual = &usual[usize::from(is_directory)];
    let rest = &mut line.span(..line.len() - usize::from(is_directory));
    let Details { mode, links, user, group, size, date } = usual.with_differences(rest);
    let size = take_word(rest, is_number).or(size)?;
    let date = take_date(rest).unwrap_or(date);
    let name =
        if rest.len() + 1 == line.len() && is_directory { rest } else { rest.strip_prefix(' ')? };
    Some(format!("{mode} {links} {user} {group} {size} {date} {name}"))
}

fn take_word<'a>(rest: &mut &'a str, test: impl Fn(&str) -> bool) -> Option<&'a str> {
    let text = rest.trim_start_matches(' ');
    let (word, after) = text.split_at(text.find(' ').unwrap_or(text.len()));
    (!word.is_empty() && test(word)).then(|| {
        *rest = after;
        word
    })
}

fn take_labelled<'a>(rest: &mut &'a str, label: &str) -> Option<&'a str> {
    take_word(rest, |word| word.starts_with(label))?.strip_prefix(label)
}

/// Takes `Mar 9 14:02`, `9 Mar 2031` or `2031-03-09 14:02[:07.1 +0100]`.
fn take_date<'a>(rest: &mut &'a str) -> Option<Cow<'a, str>> {
    let mut after = *rest;
    let is_time = |word: &str| is_number(word) && word.contains(':');
    let first = take_word(&mut after, |_| true)?;
    if is_number(first) && first.contains('-') {
        take_word(&mut after, is_time)?;
        take_word(&mut after, |zone| {
            zone.len() == 5 && zone.strip_prefix(['+', '-']).is_some_and(is_number)
        });
    } else {
        take_word(&mut after, |second| is_number(first) || is_number(second))?;
        take_word(&mut after, |last| is_time(last) || is_number(last) && last.len() == 4)?;
    }
    let date = rest.span(..rest.len() - after.len()).trim_start();
    *rest = after;
    Some(if date.contains("  ") { Cow::Owned(lines::unpadded(date)) } else { Cow::Borrowed(date) })
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

fn is_mode(word: &str) -> bool {
    matches!(word.len(), 10 | 11)
        && word.starts_with(['-', 'd', 'l', 'b', 'c', 'p', 's'])
        && word.bytes().skip(1).take(9).all(|byte| b"-rwxsStT".contains(&byte))
}

/// The directory that a line of `ls -R` names.
fn heading(line: &str) -> Option<&str> {
    line.strip_suffix(':')
}

pub fn shows(lines: &[Cow<str>]) -> bool {
    let is_frame = |line: &str| line.starts_with("total ") || heading(line).is_some();
    is_list(lines, ENTRY_SHARE, |at| is_entry(&lines[at]) || is_frame(&lines[at]))
        && lines.iter().any(|line| Entry::read(line).is_some())
}

/// The commonest of each field among these entries.
fn usual<'a>(entries: &[&'a Details<'a>], with_size: bool) -> Option<Details<'a>> {
    let commonest = |field: fn(&'a Details<'a>) -> &'a str| {
        lines::commonest(entries.iter().map(|details| field(details))).map(|(value, _)| value)
    };
    let ((user, group), _) =
        lines::commonest(entries.iter().map(|entry| (entry.user, entry.group)))?;
    Some(Details {
        mode: commonest(|details| details.mode)?,
        links: commonest(|details| details.links)?,
        user,
        group,
        size: if with_size { commonest(|details| details.size.unwrap_or_default()) } else { None },
        date: Cow::Borrowed(commonest(|details| &details.date)?),
    })
}

pub fn write(lines: &[Cow<str>]) -> Lossless {
    let entries: Vec<_> = lines.iter().map(|line| Entry::read(line)).collect();
    let [files, directories] = [false, true].map(|directories| {
        let alike = entries.iter().flatten().filter(|entry| entry.is_directory() == directories);
        usual(&alike.map(|entry| &entry.details).collect::<Vec<_>>(), directories)
    });
    let sizeless = directories.clone().map(|usual| Details { size: None, ..usual });
    let files = files.or(sizeless).unwrap_or_default();
    let both = [files.clone(), directories.clone().unwrap_or(files)];
    let (mut body, mut count) = (String::new(), 0);
    for (line, entry) in lines.iter().zip(&entries) {
        let short =
            entry.as_ref().map(|entry| entry.shorten(&both[usize::from(entry.is_directory())]));
        let is_true = |short: &String| {
            lengthen(short, &both).is_some_and(|back| lines::same_words(line, &back))
        };
        if let Some(short) = short.filter(is_true) {
            body.extend([&short, "\n"]);
        } else if line.starts_with('#') || lengthen(line, &both).is_some() {
            lines::push_aside(&mut body, line);
        } else {
            body.extend([line, "\n"]);
        }
        count += usize::from(is_entry(line));
    }
    let mut legend = format!("{count} {LEGEND}{}", both[0].describe(&Details::default()));
    if directories.is_some() {
        legend.extend([FOR_DIRECTORIES, &both[1].describe(&both[0])]);
    }
    Lossless { form: Format::Search, legend, body }
}

/// An entry without the padding between its fields. Spaces in its name are no padding.
pub fn unpadded(line: &str) -> String {
    let name = Entry::read(line).map_or("", |entry| entry.name);
    let fields = lines::unpadded(line.span(..line.len() - name.len()));
    if name.is_empty() { fields } else { format!("{fields} {name}") }
}

/// Whether the line lists a file, even one that [`Entry`] cannot read, such as a device.
pub fn is_entry(line: &str) -> bool {
    line.split(' ').next().is_some_and(is_mode)
}

pub fn expand(usual: &str, body: &str, restored: &mut Restored) -> Option<()> {
    let (files, directories) = usual.split_once(FOR_DIRECTORIES).unwrap_or((usual, ""));
    let blank = Details::default();
    let files = blank.amended(files);
    let usual = [files.clone(), files.amended(directories)];
    for line in body.lines() {
        let aside = lines::read_aside(line).map(Cow::Borrowed);
        let line = aside.or_else(|| lengthen(line, &usual).map(Cow::Owned)).unwrap_or(line.into());
        restored.line(&[&line])?;
        restored.entries += usize::from(is_entry(&line));
    }
    Some(())
}

pub fn groups<'a>(lines: &'a [Cow<str>]) -> Groups<'a> {
    let mut groups = Groups::new(lines, Layout::Listing);
    let mut directory = "";
    for (at, line) in lines.iter().enumerate() {
        if is_entry(line) {
            groups.push(directory, at..at + 1, 0);
        } else if let Some(heading) = heading(line) {
            directory = heading;
        } else if line.starts_with("total ") {
            groups.leave_out(at);
        } else {
            groups.push_aside(at);
        }
    }
    groups
}
