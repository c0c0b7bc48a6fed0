//! Lists of things that each have a time. They look like logs, but every line is an answer.

use foldhash::HashSet;

use crate::formats::{Sample, log};
use crate::signals::shape;
use crate::signals::time::{self, Stamp};
use crate::text::Slice;

/// This many of a sample's lines show what its times and first words are like.
const JUDGED: usize = 40;
const DAY_SECONDS: u64 = 24 * 60 * 60;

/// A line without its source prefix, and its time.
type Entry<'a> = (&'a str, Option<Stamp>);

pub fn recognises(sample: &Sample) -> bool {
    if is_of_files(sample) {
        return true;
    }
    let layout = sample.layout();
    let bodies = sample.lines.iter().take(JUDGED).map(|line| layout.body(line));
    let entries: Vec<Entry> = bodies.map(|body| (body, layout.stamp(body))).collect();
    (is_calendar(&entries) || is_of_names(&entries)) && log::recognises(sample)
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

/// The times in a log are close together. Those in a list of releases or expiries are days apart.
fn is_calendar(entries: &[Entry]) -> bool {
    let stamps = entries.iter().filter_map(|(_, stamp)| stamp.as_ref());
    let times: Vec<i64> = stamps.map(|stamp| stamp.time.seconds).collect();
    let leaps = times.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) > 2 * DAY_SECONDS);
    leaps.count() * 2 > entries.len()
}

/// Beside its time, an event opens with a level, a source or a phrase, and these recur. An entry
/// in a list of branches, users or buckets opens with a name of its own.
fn is_of_names(entries: &[Entry]) -> bool {
    let names = entries.iter().map(|(body, stamp)| {
        let time = stamp.as_ref().map_or(0..0, |stamp| stamp.span.clone());
        let sides = [body.span(..time.start), body.span(time.end..)];
        let word = sides.into_iter().find_map(|side| side.split_ascii_whitespace().next());
        // Numbers and ids differ from event to event too, so only words count.
        shape::words(word.unwrap_or_default()).map(|(_, word)| word).collect::<Vec<_>>()
    });
    names.collect::<HashSet<_>>().len() * 10 >= JUDGED * 9
}
