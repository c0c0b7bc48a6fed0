//! What one field held across many records or log lines, in bounded memory.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::numbers::Numbers;
use super::scan::mix;
use crate::signals::chance::{self, Per, Tally};
use crate::signals::phases::Measure;
use crate::signals::time::{self, Known, Time};
use crate::signals::{id, rarity};
use crate::text;

/// The distinct values that are counted. Past this, the table keeps the commonest.
const VALUE_LIMIT: usize = 512;
/// A full table makes room after turning this many values away, so that one that becomes common
/// late is still found, and a column of unique ids costs little.
const REFUSALS: usize = 8192;
/// A value is rare only in a column of at most this many, and only these remember a witness.
const FEW: usize = 12;
/// This many of the records that hold a rare value are remembered.
const WITNESSES: usize = 8;
/// Up to this many different numbers are listed rather than given as a range.
const FEW_NUMBERS: usize = 5;
/// Longer values are cut to this many bytes.
const VALUE_BYTES: usize = 160;
/// The size of the random sample that gives the median of many different numbers.
pub const SAMPLE: usize = 1024;
/// Fewer numbers than this have no median worth giving.
const ENOUGH: usize = 8;
/// Numbers are grouped only by a field with at most this many values, of which this many are named.
const GROUPS: usize = 64;
const NAMED_GROUPS: usize = 6;
/// A longer value is a text, such as a user agent, and names no group.
const GROUP_BYTES: usize = 60;
/// Stands in the sample for any value that is this far down the table, or not in it.
const UNGROUPED: usize = u8::MAX as usize;
/// Among more values than [`GROUPS`], one names a group if it has one in this many records.
const COMMON_SHARE: usize = 20;

/// `W` is a witness: whatever leads back to the record that held a value, such as its index.
pub struct Column<W> {
    count: usize,
    values: Vec<Value<W>>,
    index: HashTable<Indexed>,
    /// The index of the last value added, since values come in runs.
    last: usize,
    /// The values turned away since the table last made room.
    refused: usize,
    /// Whether every value added is in the table with its true count.
    complete: bool,
    /// Whether the table is still in order of arrival.
    is_in_order: bool,
    numbers: Numbers<W>,
    /// For each sampled value its index in the table, or [`UNGROUPED`].
    sample: Vec<u8>,
    /// The earliest and the latest, while every value is a date or a time.
    times: Option<Box<[Spelled; 2]>>,
}

/// A value's place in the table. Its hash is here too, which spares most look-ups a second read.
#[derive(Clone, Copy)]
struct Indexed {
    hash: u64,
    at: usize,
}

struct Spelled {
    time: Time,
    text: String,
}

/// The medians of one column for each value of another.
pub struct Medians {
    /// The highest over the lowest.
    pub ratio: f64,
    pub text: String,
}

pub struct Value<W> {
    pub text: Box<str>,
    pub count: usize,
    hash: u64,
    /// False if the value may have been turned away before it was counted.
    exact: bool,
    witnesses: Vec<W>,
}

impl<W> Default for Column<W> {
    fn default() -> Self {
        Self {
            count: 0,
            values: Vec::new(),
            index: HashTable::new(),
            last: 0,
            refused: 0,
            complete: true,
            is_in_order: true,
            numbers: Numbers::default(),
            sample: Vec::new(),
            times: None,
        }
    }
}

impl<W> Column<W> {
    /// Counts one value. `witness` is called only if this value may turn out to be odd.
    pub fn add(&mut self, value: &str, witness: impl FnMut() -> Option<W>) {
        self.add_within(value, sample_place(self.count, SAMPLE), VALUE_LIMIT, witness);
    }

    /// Like [`Self::add`], but a new value is admitted only while there are fewer than `limit`.
    /// `place` is the record's [`sample_place`].
    pub fn add_within(
        &mut self,
        value: &str,
        place: Option<usize>,
        limit: usize,
        mut witness: impl FnMut() -> Option<W>,
    ) {
        self.count += 1;
        self.numbers.add(value, place, &mut witness);
        if self.count == 1 || self.times.is_some() {
            self.add_time(value);
        }
        self.tally(value, limit, witness);
        if let Some(place) = place {
            let index = self.last.min(UNGROUPED) as u8;
            match self.sample.get_mut(place) {
                Some(sampled) => *sampled = index,
                None => {
                    self.sample.resize(place, 0);
                    self.sample.push(index);
                }
            }
        }
    }

    fn add_time(&mut self, value: &str) {
        // Dates whose order of day and month is open have no certain earliest.
        let Some(time) = time::parse(value).filter(|time| time.known != Known::UnsureDate) else {
            self.times = None;
            return;
        };
        let spelled = |_| Spelled { time, text: value.to_owned() };
        let [earliest, latest] =
            &mut **self.times.get_or_insert_with(|| Box::new(std::array::from_fn(spelled)));
        if time < earliest.time || time > latest.time {
            let end = if time < earliest.time { earliest } else { latest };
            end.time = time;
            value.clone_into(&mut end.text);
        }
    }

    fn tally(&mut self, value: &str, limit: usize, mut witness: impl FnMut() -> Option<W>) {
        let hash = FixedState::default().hash_one(value);
        let known = match self.values.get(self.last) {
            Some(last) if last.hash == hash => Some(self.last),
            _ => self.index.find(hash, |entry| entry.hash == hash).map(|entry| entry.at),
        };
        if let Some(at) = known {
            let is_few = self.values.len() <= FEW;
            let value = &mut self.values[at];
            (self.last, value.count) = (at, value.count + 1);
            if value.count <= WITNESSES && is_few && value.count * 4 <= self.count {
                value.witnesses.extend(witness());
            }
        } else if self.values.len() < limit.min(VALUE_LIMIT) {
            self.last = self.values.len();
            self.index.insert_unique(hash, Indexed { hash, at: self.last }, |entry| entry.hash);
            let witness = if self.last < FEW && self.complete { witness() } else { None };
            let text = text::clip(value, VALUE_BYTES).into();
            self.values.push(Value {
                text,
                count: 1,
                hash,
                exact: self.complete,
                witnesses: Vec::from_iter(witness),
            });
        } else {
            (self.complete, self.last) = (false, usize::MAX);
            self.refused += 1;
            if self.refused >= REFUSALS {
                self.make_room();
            }
        }
    }

    fn make_room(&mut self) {
        (self.refused, self.is_in_order) = (0, false);
        let hashes: Vec<u64> = self.values.iter().take(UNGROUPED).map(|value| value.hash).collect();
        self.values.sort_by_key(|value| std::cmp::Reverse(value.count));
        self.values.truncate(self.values.len().div_ceil(2));
        self.index.clear();
        for (at, value) in self.values.iter().enumerate() {
            self.index
                .insert_unique(value.hash, Indexed { hash: value.hash, at }, |entry| entry.hash);
        }
        let mut moved = [UNGROUPED as u8; UNGROUPED + 1];
        for (to, hash) in moved.iter_mut().zip(hashes) {
            if let Some(entry) = self.index.find(hash, |entry| entry.hash == hash) {
                *to = entry.at.min(UNGROUPED) as u8;
            }
        }
        self.sample.iter_mut().for_each(|index| *index = moved[usize::from(*index)]);
    }

    /// How many values were added.
    pub fn count(&self) -> usize {
        self.count
    }

    /// How often the value that was added last has come, or 0 if it is not counted.
    pub fn count_of_latest(&self) -> usize {
        self.values.get(self.last).map_or(0, |value| value.count)
    }

    /// For each sampled record the index of its value, if the values can name groups of records.
    pub fn groups(&self) -> Option<&[u8]> {
        let is_few = self.distinct().is_some_and(|distinct| distinct <= GROUPS);
        let has_texts = || self.values.iter().any(|name| name.text.len() > GROUP_BYTES);
        (is_few && !has_texts()).then_some(&self.sample)
    }

    /// The values that can name a group of records, each with its index, and the index of each
    /// sampled record's value. Among many values, such as paths with ids, only the common ones can.
    pub fn common_groups(&self) -> (Vec<(u8, &str)>, &[u8]) {
        let are_few = self.groups().is_some();
        let is_common = |value: &Value<W>| {
            self.values.len() > GROUPS
                && value.count * COMMON_SHARE >= self.count
                && value.text.len() <= GROUP_BYTES
        };
        let named = (0..u8::MAX).zip(&self.values).filter(|(_, it)| are_few || is_common(it));
        (named.map(|(index, value)| (index, &*value.text)).collect(), &self.sample)
    }

    /// The distinct values that are counted: all of them, in order of arrival, if
    /// [`Self::distinct`] is known.
    pub fn values(&self) -> &[Value<W>] {
        &self.values
    }

    /// How many distinct values there are, unless there were too many to count.
    pub fn distinct(&self) -> Option<usize> {
        self.complete.then_some(self.values.len())
    }

    /// The one value, if there was only one.
    pub fn constant(&self) -> Option<&str> {
        (self.distinct() == Some(1)).then(|| &*self.values[0].text)
    }

    /// The numbers, if the column measures something. Ids and codes do not.
    pub fn measure(&self) -> Option<&Numbers<W>> {
        let are_names = || {
            let first = self.values.iter().take(2 * ENOUGH).map(|value| &*value.text);
            id::are_names(&first.collect::<Vec<_>>())
        };
        (self.numbers.count() * 2 > self.count && !are_names()).then_some(&self.numbers)
    }

    /// Whether the values are many numbers that never fall.
    pub fn is_counter(&self) -> bool {
        self.numbers.count() == self.count
            && self.numbers.only_rises()
            && self.values.len() >= ENOUGH
    }

    /// The lowest and the highest value, if all are numbers.
    pub fn range(&self) -> Option<String> {
        (self.numbers.count() == self.count).then(|| self.numbers.range())
    }

    /// Whether the values are too many numbers to list.
    pub fn is_ranged(&self) -> bool {
        self.distinct().is_none_or(|distinct| distinct > FEW_NUMBERS)
            && (self.is_counter() || self.measure().is_some())
    }

    /// The middle number, or the lower of the two there. `~` marks one from a sample.
    pub fn median(&self) -> Option<String> {
        let numbers = Some(&self.numbers).filter(|numbers| numbers.count() >= ENOUGH)?;
        let about = self.about();
        if about.is_empty() || !self.complete {
            return Some(format!("{about}{}", numbers.spell(numbers.spread()?.median)));
        }
        let read = |value: &Value<W>| Some((numbers.read(&value.text)?, value.count));
        let mut counted: Vec<(f64, usize)> = self.values.iter().filter_map(read).collect();
        counted.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let mut seen = 0;
        let middle = counted.into_iter().find(|(_, count)| {
            seen += count;
            seen * 2 >= numbers.count()
        });
        Some(numbers.spell(middle?.0))
    }

    /// Marks a figure that comes from a sample.
    fn about(&self) -> &'static str {
        if self.numbers.sample().len() < self.count { "~" } else { "" }
    }

    /// The medians by the values of another column of the same records, if they clearly differ:
    /// by a factor of two, and by more than chance would give in so many `looks` at a pair of columns.
    pub fn medians_by(&self, names: &Self, looks: usize) -> Option<Medians> {
        let members = names.groups()?;
        names.values.iter().filter(|name| name.count >= ENOUGH).nth(1)?;
        if names.count != self.count || self.is_counter() || names.is_ranged() {
            return None;
        }
        let mut groups = vec![Vec::new(); names.values.len()];
        let sampled = self.numbers.sample().iter().zip(members).filter(|(it, _)| !it.is_nan());
        sampled.for_each(|(&number, &name)| groups[usize::from(name)].push(number));
        let ranked = names.values.iter().zip(&groups).filter(|(_, it)| it.len() >= ENOUGH);
        let mut ranked: Vec<_> =
            ranked.map(|(name, it)| (name, it, Measure::Median.of(it))).collect();
        ranked.sort_by(|(.., a), (.., b)| b.total_cmp(a));
        let (&(_, high, highest), &(_, low, lowest)) = (ranked.first()?, ranked.last()?);
        let between = highest.midpoint(lowest);
        let evidence = Tally::above(between, high).against(Tally::above(between, low), Per::Line);
        let needed = chance::needed((looks * ranked.len().pow(2)) as f64);
        if lowest < 0.0 || highest < 2.0 * lowest || evidence <= needed {
            return None;
        }
        let named = ranked.iter().take(NAMED_GROUPS).map(|&(name, _, median)| {
            format!("{} {}{}", name.text, self.about(), self.numbers.spell(median))
        });
        let rest = (ranked.len().min(NAMED_GROUPS) < names.values.len()).then(|| "…".to_owned());
        let text = named.chain(rest).collect::<Vec<_>>().join(", ");
        Some(Medians { ratio: highest / lowest, text })
    }

    /// The value that came most often, if its count is certain.
    pub fn commonest(&self) -> Option<&Value<W>> {
        self.values.iter().rev().max_by_key(|value| value.count).filter(|value| value.exact)
    }

    /// How often a value came, unless that is not known.
    pub fn count_of(&self, text: &str) -> Option<usize> {
        let hash = FixedState::default().hash_one(text);
        match self.index.find(hash, |entry| entry.hash == hash) {
            Some(&Indexed { at, .. }) => {
                Some(&self.values[at]).filter(|it| it.exact).map(|it| it.count)
            }
            // A long value is remembered cut short.
            None => (self.complete && text.len() <= VALUE_BYTES).then_some(0),
        }
    }

    pub fn holds_times(&self) -> bool {
        self.times.is_some()
    }

    /// The rare values of a column that has few, each with the first record that held it.
    pub fn rare(&self) -> impl Iterator<Item = (&Value<W>, &W)> {
        let rare = self.rare_among_few();
        rare.filter_map(|value| Some((value, value.witnesses.first()?)))
    }

    fn rare_among_few(&self) -> impl Iterator<Item = &Value<W>> {
        let is_few = self.distinct().is_some_and(|distinct| distinct <= FEW) && !self.holds_times();
        let (values, usual) = (if is_few { &self.values[..] } else { &[] }, self.most_of_one());
        values.iter().filter(move |value| rarity::is_exception(value.count, usual, self.count))
    }

    fn most_of_one(&self) -> usize {
        self.values.iter().map(|value| value.count).max().unwrap_or(0)
    }

    /// The rare values, each with its count and its first records. Among measurements, they are the
    /// words.
    pub fn exceptions(&self, are_measured: bool) -> Vec<(&str, usize, &[W])> {
        if !are_measured {
            return self
                .rare_among_few()
                .map(|it| (&*it.text, it.count, &it.witnesses[..]))
                .collect();
        }
        let words = self.numbers.words().iter();
        let rare =
            words.filter(|it| rarity::is_exception(it.count, self.numbers.count(), self.count));
        rare.map(|it| (&*it.text, it.count, &it.witnesses[..])).collect()
    }

    /// Whether a value that is yet to be added is an exception, or a new extreme far from the rest.
    pub fn is_surprised_by(&self, value: &str) -> bool {
        let is_first_word = || {
            let words = self.numbers.words();
            self.numbers.count() == self.count
                && words.is_empty()
                && self.numbers.read(value).is_none()
        };
        let is_new = self.distinct().is_some_and(|distinct| distinct <= FEW)
            && self.count_of(value) == Some(0)
            && rarity::is_exception(1, self.most_of_one(), self.count + 1);
        if is_first_word() && self.is_ranged() {
            return true;
        }
        if !is_new && !self.numbers.is_far_out(value) || self.holds_times() {
            return false;
        }
        if self.is_ranged() { self.numbers.is_far_out(value) } else { is_new }
    }

    /// One short phrase: every value with its count if there are at most `listed`, a range for
    /// numbers and times, and otherwise the commonest.
    pub fn describe(&self, listed: usize) -> String {
        let within = |limit: usize| self.distinct().is_some_and(|distinct| distinct <= limit);
        if let Some(constant) = self.constant() {
            return spelled(constant).to_owned();
        }
        if let Some([earliest, latest]) = self.times.as_deref() {
            return format!("{}..{}", earliest.text, latest.text);
        }
        if self.is_counter() {
            return format!("{}, rising", self.numbers.range());
        }
        if self.measure().is_none() || within(FEW_NUMBERS.min(listed)) {
            return self.list(listed);
        }
        let median = self.median().map(|median| format!("median {median}"));
        let words = self.numbers.words();
        let others =
            self.count - self.numbers.count() - words.iter().map(|it| it.count).sum::<usize>();
        let others = (others > 0).then(|| format!("other ×{others}"));
        let words = words.iter().map(|word| format!("{} ×{}", spelled(&word.text), word.count));
        let parts = [Some(self.numbers.range()), median, self.numbers.tail()].into_iter().flatten();
        parts.chain(words).chain(others).collect::<Vec<_>>().join(", ")
    }

    /// Every value with its count if there are at most `listed`, and otherwise the commonest.
    pub fn list(&self, listed: usize) -> String {
        let mut ranked: Vec<&Value<W>> = self.values.iter().collect();
        ranked.sort_by_key(|value| std::cmp::Reverse(value.count));
        let all = self.distinct().is_some_and(|distinct| distinct <= listed);
        let repeats = ranked.first().is_some_and(|value| value.count > 1);
        let counted = |value: &&Value<W>| match (value.exact, repeats) {
            (true, false) => spelled(&value.text).to_owned(),
            (true, true) => format!("{} ×{}", spelled(&value.text), value.count),
            (false, _) => format!("{} ×{}+", spelled(&value.text), value.count),
        };
        let singles = ranked.partition_point(|value| value.count > 1);
        if all && repeats && ranked.len() - singles > 3 {
            let repeated: Vec<_> = ranked[..singles].iter().map(counted).collect();
            let once: Vec<_> = ranked[singles..].iter().map(|value| spelled(&value.text)).collect();
            return format!("{}, once each: {}", repeated.join(", "), once.join(", "));
        }
        if all {
            return ranked.iter().map(counted).collect::<Vec<_>>().join(", ");
        }
        let total = self
            .distinct()
            .map_or(format!("over {}", self.values.len()), |distinct| distinct.to_string());
        // A value that is barely more common than the rest is an example, not a finding.
        let stands_out = |value: &&Value<W>| value.count > 2 && value.count * 200 >= self.count;
        let top: Vec<String> = ranked
            .iter()
            .copied()
            .take(listed.div_ceil(2))
            .filter(stands_out)
            .map(|value| counted(&value))
            .collect();
        match (top.is_empty(), self.values.first()) {
            (true, Some(first)) => {
                let which = if self.is_in_order { "first" } else { "such as" };
                format!("{total} values, {which} {}", spelled(&first.text))
            }
            _ => format!("{}, … {total} values", top.join(", ")),
        }
    }
}

fn spelled(value: &str) -> &str {
    if value.is_empty() { "\"\"" } else { value }
}

/// The place in the sample of a column's nth value, as in reservoir sampling. It depends on nothing
/// but `nth` and the sample's size, so the columns of one table sample the same records.
#[inline]
pub fn sample_place(nth: usize, size: usize) -> Option<usize> {
    let random = mix(mix(1, nth as u64), 0);
    let place = ((u128::from(random) * (nth as u128 + 1)) >> 64) as usize;
    Some(if nth < size { nth } else { place }).filter(|&place| place < size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column<T: ToString>(values: impl IntoIterator<Item = T>) -> Column<usize> {
        let mut column = Column::default();
        for (row, value) in values.into_iter().enumerate() {
            column.add(&value.to_string(), || Some(row));
        }
        column
    }

    #[test]
    fn few_values_are_all_counted_and_many_are_summarised() {
        assert_eq!(column(["b", "a", "a"]).describe(6), "a ×2, b ×1");
        assert_eq!(
            column((20..=140).rev().map(|ms| format!("{ms}ms"))).describe(6),
            "20ms..140ms, median 80ms"
        );
        assert_eq!(column((100_001..100_301).rev()).describe(6), "300 values, first 100300");
        assert_eq!(
            column(["2030-01-02", "2030-01-01", "2030-01-09"]).describe(6),
            "2030-01-01..2030-01-09"
        );
    }

    #[test]
    fn a_value_that_becomes_common_after_the_table_is_full_is_a_lower_bound() {
        let late = (0..40_000)
            .map(|n| if n > 9000 && n % 2 == 0 { "hot".to_owned() } else { format!("k{n}") });
        let described = column(late).describe(6);
        let count: usize =
            described.strip_prefix("hot ×").unwrap().split('+').next().unwrap().parse().unwrap();
        assert!((10_000..=15_499).contains(&count), "{described}");
    }

    #[test]
    fn rare_values_and_outliers_name_their_rows() {
        let statuses = column((0..300).map(|row| if row == 77 { 418 } else { 200 }));
        assert_eq!(statuses.rare().map(|(_, row)| *row).collect::<Vec<_>>(), [77]);
        let times =
            column((0..300).map(|row| {
                if row == 9 { "2.5s".to_owned() } else { format!("{}ms", 20 + row % 50) }
            }));
        assert_eq!(
            times.measure().unwrap().outliers().map(|(_, row)| *row).collect::<Vec<_>>(),
            [9]
        );
    }
}
