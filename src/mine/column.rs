//! What one field held across many records or log lines, in bounded memory.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::numbers::Numbers;
use crate::text;

/// The distinct values that are counted. Past this, the table keeps the commonest.
const VALUE_LIMIT: usize = 512;
/// A full table makes room after turning this many values away, so that one that becomes common
/// late is still found, and a column of unique ids costs little.
const REFUSALS: usize = 8192;
/// A value is rare only in a column of at most this many, and only these remember a witness.
const FEW: usize = 12;
/// A rare value is this many times less common than the commonest.
const RARITY: usize = 40;
/// Up to this many different numbers are listed rather than given as a range.
const FEW_NUMBERS: usize = 5;
/// Longer values are cut to this many bytes.
const VALUE_BYTES: usize = 160;

/// `W` is a witness: whatever leads back to the record that held a value, such as its index.
pub struct Column<W> {
    count: usize,
    values: Vec<Value<W>>,
    index: HashTable<(u64, u32)>,
    /// The index of the last value added, since values come in runs.
    last: usize,
    /// The values turned away since the table last made room.
    refused: usize,
    /// Whether every value added is in the table with its true count.
    complete: bool,
    /// Whether the table is still in order of arrival.
    is_in_order: bool,
    numbers: Numbers<W>,
    /// The least and the greatest, if the first value was a date or a time.
    times: Option<(String, String)>,
}

pub struct Value<W> {
    pub text: Box<str>,
    pub count: usize,
    hash: u64,
    /// False if the value may have been turned away before it was counted.
    exact: bool,
    witness: Option<W>,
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
            times: None,
        }
    }
}

impl<W> Column<W> {
    /// Counts one value. `witness` is called only if this value may turn out to be odd.
    pub fn add(&mut self, value: &str, witness: impl FnMut() -> Option<W>) {
        self.add_within(value, VALUE_LIMIT, witness);
    }

    /// Like [`Self::add`], but a new value is admitted only while there are fewer than `limit`.
    pub fn add_within(
        &mut self,
        value: &str,
        limit: usize,
        mut witness: impl FnMut() -> Option<W>,
    ) {
        self.count += 1;
        self.numbers.add(value, &mut witness);
        match &mut self.times {
            Some((least, _)) if value < least.as_str() => value.clone_into(least),
            Some((_, greatest)) if value > greatest.as_str() => value.clone_into(greatest),
            None if self.count == 1 && is_time(value) => {
                self.times = Some((value.into(), value.into()))
            }
            _ => {}
        }
        if let Some(last) = self.values.get_mut(self.last).filter(|last| *last.text == *value) {
            last.count += 1;
            return;
        }
        let hash = FixedState::default().hash_one(value);
        if let Some(&(_, at)) = self.index.find(hash, |entry| entry.0 == hash) {
            self.last = at as usize;
            self.values[self.last].count += 1;
        } else if self.values.len() < limit.min(VALUE_LIMIT) {
            self.last = self.values.len();
            self.index.insert_unique(hash, (hash, self.last as u32), |entry| entry.0);
            let witness = if self.last < FEW && self.complete { witness() } else { None };
            let text = text::clip(value, VALUE_BYTES).into();
            self.values.push(Value { text, count: 1, hash, exact: self.complete, witness });
        } else {
            self.complete = false;
            self.refused += 1;
            if self.refused >= REFUSALS {
                self.make_room();
            }
        }
    }

    fn make_room(&mut self) {
        (self.refused, self.is_in_order) = (0, false);
        self.values.sort_by_key(|value| std::cmp::Reverse(value.count));
        self.values.truncate(self.values.len().div_ceil(2));
        self.index.clear();
        for (at, value) in (0..).zip(&self.values) {
            self.index.insert_unique(value.hash, (value.hash, at), |entry| entry.0);
        }
    }

    /// How many values were added.
    pub fn count(&self) -> usize {
        self.count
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
        self.numbers.measure_among(self.count).then_some(&self.numbers)
    }

    pub fn holds_times(&self) -> bool {
        self.times.is_some()
    }

    /// The rare values of a column that has few, each with the first record that held it.
    pub fn rare(&self) -> impl Iterator<Item = (&Value<W>, &W)> {
        let commonest = self.values.iter().map(|value| value.count).max().unwrap_or(0);
        let few = self.distinct().is_some_and(|distinct| distinct <= FEW) && !self.holds_times();
        let rare = self.values.iter().filter(move |value| few && value.count * RARITY <= commonest);
        rare.filter_map(|value| Some((value, value.witness.as_ref()?)))
    }

    /// Whether a value that is yet to be added is new among few, or a new extreme far from the rest.
    pub fn is_surprised_by(&self, value: &str) -> bool {
        match self.measure() {
            Some(numbers) if self.distinct().is_none_or(|distinct| distinct > FEW_NUMBERS) => {
                numbers.is_far_out(value)
            }
            _ => {
                self.distinct()
                    .is_some_and(|distinct| distinct <= FEW && distinct * RARITY <= self.count * 4)
                    && !self.holds_times()
                    && self.values.iter().all(|known| *known.text != *value)
            }
        }
    }

    /// One short phrase: every value with its count if there are at most `listed`, a range for
    /// numbers and times, and otherwise the commonest.
    pub fn describe(&self, listed: usize) -> String {
        let within = |limit: usize| self.distinct().is_some_and(|distinct| distinct <= limit);
        if let Some(constant) = self.constant() {
            return spelled(constant).to_owned();
        }
        if let Some((least, greatest)) = &self.times {
            return format!(
                "{}..{}",
                text::clip(least, VALUE_BYTES),
                text::clip(greatest, VALUE_BYTES)
            );
        }
        match self.measure() {
            Some(numbers) if !within(FEW_NUMBERS.min(listed)) => numbers.describe(self.count),
            _ => self.list(listed),
        }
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

/// Whether a value starts with a date or a clock time whose text sorts as the time does.
fn is_time(value: &str) -> bool {
    let fits = |pattern: &str| {
        let same = |(wanted, got): (u8, u8)| {
            if wanted == b'0' { got.is_ascii_digit() } else { wanted == got }
        };
        value.len() >= pattern.len() && pattern.bytes().zip(value.bytes()).all(same)
    };
    ["0000-00-00", "0000/00/00", "0000.00.00"].into_iter().any(fits)
        || fits("00:00:00") && value.as_bytes().get(8) != Some(&b':')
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
            column((20..=140).map(|ms| format!("{ms}ms"))).describe(6),
            "20ms..140ms, median 80ms"
        );
        assert_eq!(column(100_000..100_300).describe(6), "300 values, first 100000");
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
