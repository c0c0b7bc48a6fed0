//! Lists of things that each have a time. They look like logs, but every line is an answer.

use foldhash::HashSet;

use crate::formats::{Sample, log};
use crate::mine::alarm;
use crate::signals::time::{self, Stamp};
use crate::signals::{number, shape};
use crate::text::Slice;

/// This many of a sample's lines show what its times and first words are like.
const JUDGED: usize = 40;
/// Git abbreviates a hash to no fewer digits.
const SHORT_HASH: usize = 7;
/// A row of measurements has at least this many.
const READINGS: usize = 3;

/// A line without its source prefix, and its time.
type Entry<'a> = (&'a str, Option<Stamp>);

pub fn recognises(sample: &Sample) -> bool {
    if is_of_files(sample) {
        return true;
    }
    let layout = sample.layout();
    let bodies = sample.lines.iter().take(JUDGED).map(|line| layout.body(line));
    let entries: Vec<Entry> = bodies.map(|body| (body, layout.stamp(body))).collect();
    // Only events have levels.
    let has_levels =
        entries.iter().filter(|(body, _)| alarm::stated(body, false).is_some()).count() * 2
            > entries.len();
    let is_list = is_calendar(&entries)
        || is_of_names(&entries)
        || !has_levels && (is_history(&entries) || sample.exceeds(0.5, is_readings))
        || sample.exceeds(0.5, is_branch);
    is_list && log::recognises(sample)
}

/// A row of a table of measurements: aligned cells, most of them numbers.
fn is_readings(line: &str) -> bool {
    let cells = || line.split_ascii_whitespace();
    let numbers = cells().filter(|cell| number::parse(cell).is_some()).count();
    numbers >= READINGS && numbers * 2 >= cells().count() && line.matches("  ").count() >= READINGS
}

/// A line of a drawn tree, such as a trace's spans. It means something only under its parent.
fn is_branch(line: &str) -> bool {
    line.trim_start().starts_with(['│', '├', '└', '╰'])
}

/// Commits and logins are listed with a hash each, or newest first and minutes apart.
fn is_history(entries: &[Entry]) -> bool {
    let is_hash = |word: &&str| {
        word.len() >= SHORT_HASH
            && word.bytes().all(|it| it.is_ascii_hexdigit())
            && time::epoch(word).is_none()
    };
    let hashes: HashSet<&str> = entries.iter().map(first_word).filter(is_hash).collect();
    hashes.len() * 10 >= entries.len() * 9
        || steps(entries).filter(|&step| step < -60).count() * 4 > entries.len() * 3
}

/// The seconds from each time to the next.
fn steps(entries: &[Entry]) -> impl Iterator<Item = i64> {
    let times = || entries.iter().filter_map(|(_, stamp)| Some(stamp.as_ref()?.time.seconds));
    times().zip(times().skip(1)).map(|(before, after)| after - before)
}

/// The word that opens an entry, beside its time.
fn first_word<'a>((body, stamp): &Entry<'a>) -> &'a str {
    let time = stamp.as_ref().map_or(0..0, |stamp| stamp.span.clone());
    let sides = [body.span(..time.start), body.span(time.end..)];
    sides.into_iter().find_map(|side| side.split_ascii_whitespace().next()).unwrap_or_default()
}

/// A listing of files has a time on each line as a log does, but a path in place of a message.
fn is_of_files(sample: &Sample) -> bool {
    let is_entry = |line: &str| {
        let is_word =
            |word: &str| word.len() > 2 && shape::is_plain(word) && !time::is_calendar_name(word);
        let mut words = line.split_ascii_whitespace();
        let is_path = words
            .next_back()
            .is_some_and(|last| last.contains(['/', '.']) && !last.contains(['=', '"']));
        let is_owned = words.next().is_some_and(|mode| {
            mode.len() >= 10 && mode.bytes().all(|it| b"-dlrwxstT+.@".contains(&it))
        });
        is_owned
            || is_path
                && words.clone().count() <= 4
                && !words.any(|word| is_word(word) || word.contains('='))
                && shape::is_stamped(line.trim_start())
                && line.contains(char::is_alphabetic)
    };
    sample.exceeds(0.8, is_entry)
}

/// The times in a log are close together. Those in a list of releases or expiries are days apart,
/// even if they come in pairs.
fn is_calendar(entries: &[Entry]) -> bool {
    steps(entries).filter(|step| step.abs() > 2 * time::DAY).count() * 3 > entries.len()
}

/// Beside its time, an event opens with a level, a source or a phrase, and these recur. An entry
/// in a list of branches, users or buckets opens with a name of its own.
fn is_of_names(entries: &[Entry]) -> bool {
    // Numbers and ids differ from event to event too, so only words count.
    let words = |entry| shape::words(first_word(entry)).map(|(_, word)| word).collect::<Vec<_>>();
    let names = entries.iter().map(words);
    names.collect::<HashSet<_>>().len() * 10 >= JUDGED * 9
}

/// Whether most lines open with the same path or other name as the line before, as sentences never do.
pub fn shares_openings(sample: &Sample) -> bool {
    let names: Vec<_> = sample.lines.iter().map(|line| line.split(' ').next()).collect();
    let is_name = |word: &str| word.contains(char::is_alphanumeric) && !shape::is_plain(word);
    let shared = names.windows(2).filter(|pair| pair[0] == pair[1] && pair[0].is_some_and(is_name));
    shared.count() * 2 > names.len()
}
