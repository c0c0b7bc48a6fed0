//! Numbers with their units: `88ms`, `2,542 ms`, `19m3.5s`, `1.5GiB`, `12%`.

/// A whole number with more digits than this loses some as a float, and is an id.
const MOST_DIGITS: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number<'a> {
    /// Counted in `unit`.
    pub value: f64,
    /// As it is written, and empty if there is none. A sum such as `19m3.5s` has its last unit.
    pub unit: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum Dimension {
    Duration,
    Size,
    Share,
}

#[derive(Clone, Copy)]
struct Unit {
    dimension: Dimension,
    /// In nanoseconds or bytes, so that every unit is a whole number.
    size: f64,
}

impl Number<'_> {
    /// The value in another unit of the same dimension.
    #[inline]
    pub fn to(self, unit: &str) -> Option<f64> {
        if self.unit.len() == unit.len() && self.unit.bytes().eq(unit.bytes()) {
            return Some(self.value);
        }
        let (from, to) = (Unit::named(self.unit)?, Unit::named(unit)?);
        (from.dimension == to.dimension).then_some(self.value * from.size / to.size)
    }

    pub fn is_duration(self) -> bool {
        Unit::named(self.unit).is_some_and(|unit| unit.dimension == Dimension::Duration)
    }
}

impl Unit {
    fn named(name: &str) -> Option<Self> {
        let duration = |size| Some(Self { dimension: Dimension::Duration, size });
        let bytes =
            |base: f64, power| Some(Self { dimension: Dimension::Size, size: base.powi(power) });
        match name {
            "%" => Some(Self { dimension: Dimension::Share, size: 1.0 }),
            "ns" => duration(1.0),
            "us" | "µs" | "μs" | "usec" => duration(1e3),
            "ms" | "msec" | "millis" | "milliseconds" => duration(1e6),
            "s" | "sec" | "secs" | "second" | "seconds" => duration(1e9),
            "m" | "min" | "mins" | "minute" | "minutes" => duration(60e9),
            "h" | "hour" | "hours" => duration(3600e9),
            "d" | "day" | "days" => duration(86_400e9),
            "B" | "byte" | "bytes" => bytes(1000.0, 0),
            "k" | "K" | "kB" | "KB" | "kb" => bytes(1000.0, 1),
            "M" | "MB" | "mb" => bytes(1000.0, 2),
            "G" | "GB" | "gb" => bytes(1000.0, 3),
            "T" | "TB" | "tb" => bytes(1000.0, 4),
            "Ki" | "KiB" => bytes(1024.0, 1),
            "Mi" | "MiB" => bytes(1024.0, 2),
            "Gi" | "GiB" => bytes(1024.0, 3),
            "Ti" | "TiB" => bytes(1024.0, 4),
            _ => None,
        }
    }
}

/// A text that is one number, with or without a unit. Padded numbers such as `007`, hex, and
/// versions with two dots are none. Only its neighbours show that `1.10` is a version: see
/// [`super::id::are_names`].
#[inline]
pub fn parse(text: &str) -> Option<Number<'_>> {
    let bytes = text.as_bytes();
    // Most numbers are short and whole, and this is several times faster than the float parser.
    if (1..=MOST_DIGITS).contains(&bytes.len()) && bytes.iter().all(u8::is_ascii_digit) {
        let whole = bytes.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
        return (bytes[0] != b'0' || bytes.len() == 1)
            .then_some(Number { value: whole as f64, unit: "" });
    }
    read(text).filter(|(_, rest)| rest.is_empty()).map(|(number, _)| number)
}

/// A text that is one number without a unit.
pub fn plain(text: &str) -> Option<f64> {
    parse(text).filter(|number| number.unit.is_empty()).map(|number| number.value)
}

/// The number that starts a text, and what follows it.
fn read(text: &str) -> Option<(Number<'_>, &str)> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    let (value, rest) = magnitude(unsigned)?;
    let (unit, mut rest) = unit(rest).unwrap_or(("", rest));
    let mut number = Number { value, unit };
    // A duration may go on in smaller units.
    while number.is_duration()
        && let Some((value, after)) = magnitude(rest.strip_prefix(' ').unwrap_or(rest))
        && let Some((unit, after)) = self::unit(after)
        && let Some(ratio) = (Number { value: 1.0, ..number }).to(unit)
        && ratio > 1.0
        && value < ratio
    {
        (number, rest) = (Number { value: number.value * ratio + value, unit }, after);
    }
    if text.starts_with('-') {
        number.value = -number.value;
    }
    Some((number, rest))
}

/// Digits with their thousands separators, fraction and exponent, and what follows them.
fn magnitude(text: &str) -> Option<(f64, &str)> {
    let bytes = text.as_bytes();
    let digits = |at: usize| bytes.iter().skip(at).take_while(|byte| byte.is_ascii_digit()).count();
    let lead = digits(0);
    let mut end = lead;
    while (1..=3).contains(&lead)
        && bytes[0] != b'0'
        && bytes.get(end) == Some(&b',')
        && digits(end + 1) == 3
    {
        end += 4;
    }
    let is_grouped = end > lead;
    let has_fraction = bytes.get(end) == Some(&b'.') && digits(end + 1) > 0;
    if has_fraction {
        end += 1 + digits(end + 1);
    } else if lead == 0 || lead > MOST_DIGITS {
        return None;
    }
    if let Some(b'e' | b'E') = bytes.get(end) {
        let sign = usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        let exponent = digits(end + 1 + sign);
        // `12e45` is more often hex.
        if exponent > 0 && (has_fraction || sign == 1) {
            end += 1 + sign + exponent;
        }
    }
    let (written, rest) = text.split_at_checked(end)?;
    let value: f64 =
        if is_grouped { written.replace(',', "").parse() } else { written.parse() }.ok()?;
    value.is_finite().then_some((value, rest))
}

/// The unit that starts a text, perhaps after a space, and what follows it.
fn unit(text: &str) -> Option<(&str, &str)> {
    let unspaced = text.strip_prefix([' ', '\u{a0}', '\u{202f}']).unwrap_or(text);
    let length = unspaced.find(|c: char| !c.is_alphabetic() && c != '%');
    let (name, rest) = unspaced.split_at_checked(length.unwrap_or(unspaced.len()))?;
    // Apart from the number, a lone letter is more often the next field.
    let is_apart = unspaced.len() < text.len();
    let is_doubtful = name.len() == 1 && !matches!(name, "s" | "B" | "%");
    (Unit::named(name).is_some() && !(is_apart && is_doubtful)).then_some((name, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_with_their_units() {
        for (text, unit, value) in [
            ("0", "", 0.0),
            ("-1.5e3", "", -1500.0),
            ("1,234,567", "", 1_234_567.0),
            ("2,542 ms", "s", 2.542),
            ("19m3.5s", "s", 1143.5),
            ("1h 02m", "min", 62.0),
            ("5µs", "ns", 5000.0),
            ("1.5GiB", "Mi", 1536.0),
            ("12.5%", "%", 12.5),
        ] {
            assert_eq!(parse(text).and_then(|number| number.to(unit)), Some(value), "{text}");
        }
        assert_eq!(parse("3s").unwrap().to("MB"), None);
    }

    #[test]
    fn ids_versions_and_lists_are_no_numbers() {
        for text in ["", "-", "007", "1.2.3", "12e45", "0x1f", "1,23", "1234567890123456", "3s4m"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
