//! The range, median and outliers of a column of numbers, in bounded memory.

/// The median and the spread come from at most this many evenly spaced numbers.
const SAMPLE: usize = 1024;
/// How many of the greatest numbers remember a witness.
const HIGHS: usize = 5;
/// An outlier lies this many deviations from the median. At 2, one value in twenty would.
const FAR: f64 = 6.0;
/// With fewer numbers than this, none is called an outlier.
const ENOUGH: usize = 8;

pub struct Numbers<W> {
    count: usize,
    /// The values that came before any number. After a few, the column is not parsed again.
    misses: u8,
    /// The unit of the first number, to which the others are scaled.
    unit: Box<str>,
    /// The width of every number so far, while all are bare whole numbers of one width.
    width: Option<usize>,
    sample: Vec<f64>,
    /// One number in `1 << halvings` is sampled.
    halvings: u32,
    lowest: Option<Extreme<W>>,
    /// The greatest first.
    highest: Vec<Extreme<W>>,
}

struct Extreme<W> {
    number: f64,
    text: String,
    witness: Option<W>,
}

/// Where most of the numbers lie.
#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    /// An estimate of σ from the quartiles, so that an outlier cannot hide itself.
    pub deviation: f64,
}

impl Spread {
    /// How many deviations a number lies from the median.
    pub fn distance(self, number: f64) -> f64 {
        (number - self.median).abs() / self.deviation
    }
}

impl<W> Default for Numbers<W> {
    fn default() -> Self {
        Self {
            count: 0,
            misses: 0,
            unit: Box::default(),
            width: None,
            sample: Vec::new(),
            halvings: 0,
            lowest: None,
            highest: Vec::new(),
        }
    }
}

impl<W> Numbers<W> {
    pub(super) fn add(&mut self, text: &str, witness: &mut impl FnMut() -> Option<W>) {
        if self.misses > 16 {
            return;
        }
        let Some((number, unit)) = parse(text) else {
            self.misses += u8::from(self.count == 0);
            return;
        };
        if self.count == 0 {
            (self.unit, self.width) = (unit.into(), Some(text.len()));
        }
        let Some(number) = self.scaled(number, unit) else { return };
        self.width = self
            .width
            .filter(|&width| width == text.len() && text.bytes().all(|b| b.is_ascii_digit()));
        if self.count.trailing_zeros() >= self.halvings {
            if self.sample.len() == SAMPLE {
                self.sample = self.sample.iter().copied().step_by(2).collect();
                self.halvings += 1;
            }
            self.sample.push(number);
        }
        self.count += 1;
        let mut extreme = || Extreme { number, text: text.to_owned(), witness: witness() };
        if self.lowest.as_ref().is_none_or(|lowest| number < lowest.number) {
            self.lowest = Some(extreme());
        }
        if self.highest.get(HIGHS - 1).is_none_or(|least| number > least.number)
            && self.highest.iter().all(|high| high.number != number)
        {
            self.highest.truncate(HIGHS - 1);
            self.highest
                .insert(self.highest.partition_point(|high| high.number > number), extreme());
        }
    }

    /// A value as a number in this column's unit.
    pub fn read(&self, text: &str) -> Option<f64> {
        parse(text).and_then(|(number, unit)| self.scaled(number, unit))
    }

    fn scaled(&self, number: f64, unit: &str) -> Option<f64> {
        if unit.len() == self.unit.len() && unit.bytes().eq(self.unit.bytes()) {
            return Some(number);
        }
        let ((kind, from), (own_kind, to)) = (scale(unit)?, scale(&self.unit)?);
        (kind == own_kind).then_some(number * from / to)
    }

    /// Whether most of `total` values are numbers, and not ids: long and all of one width.
    pub(super) fn measure_among(&self, total: usize) -> bool {
        self.count * 2 > total && self.width.is_none_or(|width| width < 5)
    }

    pub fn spread(&self) -> Spread {
        let mut sorted = self.sample.clone();
        sorted.sort_by(f64::total_cmp);
        let quantile = |share: f64| sorted[((sorted.len() - 1) as f64 * share) as usize];
        let median = quantile(0.5);
        // Where most numbers are equal the quartiles are too, and the tails give the scale.
        let deviation =
            [(quantile(0.75) - quantile(0.25)) / 1.35, (quantile(0.9) - quantile(0.1)) / 2.56]
                .into_iter()
                .fold(0.0, f64::max);
        Spread {
            median,
            deviation: if deviation > 0.0 { deviation } else { median.abs().max(1.0) / FAR },
        }
    }

    /// The extremes that are far from the rest, each with its distance and its record.
    pub fn outliers(&self) -> impl Iterator<Item = (f64, &W)> {
        let spread = self.spread();
        let extremes = self
            .highest
            .iter()
            .chain(self.lowest.iter().filter(move |lowest| lowest.number < spread.median));
        extremes
            .filter_map(move |extreme| {
                Some((spread.distance(extreme.number), extreme.witness.as_ref()?))
            })
            .filter(|&(distance, _)| distance > FAR && self.count >= ENOUGH)
    }

    /// Whether a value is above every number so far, and far from most.
    pub(super) fn is_far_out(&self, text: &str) -> bool {
        let above = self
            .read(text)
            .filter(|&number| self.highest.first().is_some_and(|high| number > high.number));
        above.is_some_and(|number| self.count >= ENOUGH && self.spread().distance(number) > FAR)
    }

    /// The range, the median and the long tail of a column of `total` values.
    pub(super) fn describe(&self, total: usize) -> String {
        let ends = self.lowest.iter().chain(self.highest.first());
        let mut phrase = ends.map(|end| end.text.as_str()).collect::<Vec<_>>().join("..");
        let spread = self.spread();
        if self.count >= ENOUGH {
            let about = if self.halvings > 0 { "~" } else { "" };
            // Scaling between units leaves noise in the last digits.
            let median = format!("{:.11e}", spread.median).parse().unwrap_or(spread.median);
            phrase += &format!(", median {about}{median}{}", self.unit);
        }
        // An outlier may be alone, or one of several.
        if let Some((top, rest)) = self.highest.split_first()
            && self.count >= ENOUGH
            && spread.distance(top.number) > FAR
        {
            let close = rest.iter().take_while(|high| high.number * 2.0 > top.number).count();
            let next: Vec<&str> =
                rest.iter().take(close + 1).map(|high| high.text.as_str()).collect();
            phrase += &format!(", next highest {}", next.join(" "));
        }
        if total > self.count {
            phrase += &format!(", other ×{}", total - self.count);
        }
        phrase
    }
}

/// Splits a value such as `-1.5e3` or `88ms` into its number and its unit.
fn parse(text: &str) -> Option<(f64, &str)> {
    let bytes = text.as_bytes();
    // Most numbers are short and whole, and this is several times faster than the float parser.
    if (1..=15).contains(&bytes.len()) && bytes.iter().all(u8::is_ascii_digit) {
        let whole = bytes.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
        return (bytes[0] != b'0' || bytes.len() == 1).then_some((whole as f64, ""));
    }
    let (number, unit) = text.split_at(bytes.iter().rposition(u8::is_ascii_digit)? + 1);
    // Longer runs of digits, and hex that happens to hold an `e`, are ids.
    let is_decimal = number.contains('.') || number.len() <= 15 && !number.contains(['e', 'E']);
    let known = unit.is_empty() || unit == "%" || scale(unit).is_some();
    if !(known && is_decimal) {
        return None;
    }
    Some((number.parse().ok().filter(|number: &f64| number.is_finite())?, unit))
}

/// Whether a unit is one of time, and its size in seconds or bytes.
fn scale(unit: &str) -> Option<(bool, f64)> {
    Some(match unit {
        "ns" => (true, 1e-9),
        "us" | "µs" | "μs" => (true, 1e-6),
        "ms" => (true, 1e-3),
        "s" | "sec" => (true, 1.0),
        "m" | "min" => (true, 60.0),
        "h" => (true, 3600.0),
        "B" => (false, 1.0),
        "k" | "K" | "kB" | "KB" | "kb" => (false, 1e3),
        "M" | "MB" | "mb" => (false, 1e6),
        "G" | "GB" | "gb" => (false, 1e9),
        "Ki" | "KiB" => (false, 1024.0),
        "Mi" | "MiB" => (false, 1_048_576.0),
        "Gi" | "GiB" => (false, 1_073_741_824.0),
        _ => return None,
    })
}
