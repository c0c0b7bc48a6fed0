//! Numbers as people and spreadsheets write them: `$9.50`, `9,50 €`, `1.009,50`, `(12.00)`.

use crate::signals::number::{self, Number};

const CURRENCY_SIGNS: &str = "$€£¥￥₹₽₩₺₪₫₱₴₦฿¢";
/// Besides a point or a comma, these may stand between thousands.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
/// What people and programs write where there is no value.
const ABSENT: [&str; 17] = [
    "",
    "-",
    "--",
    "–",
    "—",
    "?",
    "n/a",
    "n.a.",
    "na",
    "#n/a",
    "nan",
    "null",
    "none",
    "nil",
    "unknown",
    "<none>",
    "<unknown>",
];

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

/// A number in its parts. Only its column can tell whether `1.009` has a fraction.
pub struct Amount<'a> {
    is_negative: bool,
    /// With their marks and spacers.
    digits: &'a str,
    /// A currency, a unit or any other one word; or nothing.
    pub unit: &'a str,
}

pub fn is_absent(text: &str) -> bool {
    ABSENT.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether this is a sign such as `€` or `US$`, or has the form of a code such as `EUR`.
pub fn is_currency(unit: &str) -> bool {
    let sign = unit.trim_start_matches(|c: char| c.is_ascii_uppercase());
    match sign.chars().count() {
        0 => unit.len() == 3,
        1 => CURRENCY_SIGNS.contains(sign) && unit.len() - sign.len() <= 2,
        _ => false,
    }
}

impl<'a> Amount<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        // Accountants put a negative amount in brackets.
        let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let text = bracketed.unwrap_or(text);
        let (before, rest) = text.split_at_checked(text.find(|c: char| c.is_ascii_digit())?)?;
        let is_inside = |c: char| c.is_ascii_digit() || ".,".contains(c) || SPACERS.contains(&c);
        let (digits, after) = rest.split_at(rest.find(|c| !is_inside(c)).unwrap_or(rest.len()));
        let is_minus = |c: char| "-−".contains(c);
        let currency = before.trim_matches(|c: char| is_minus(c) || c == '+' || c.is_whitespace());
        let is_word = !after.contains(|c: char| c.is_ascii_digit() || c.is_whitespace());
        // `ABC123` and `ABC-123` are ids.
        let is_id =
            currency.ends_with(char::is_alphabetic) && !before.contains(char::is_whitespace);
        let unit = match (currency, after) {
            ("", unit) if is_word => unit,
            (currency, "") if is_currency(currency) && !is_id => currency,
            _ => return None,
        };
        let is_negative = bracketed.is_some() || before.contains(is_minus);
        Some(Self { is_negative, digits: digits.trim_end(), unit })
    }

    /// Whether its unit is none, a currency, or one that can be scaled.
    pub fn has_known_unit(&self) -> bool {
        let one = Number { value: 1.0, unit: self.unit };
        self.unit.is_empty()
            || is_currency(self.unit)
            || ["s", "B", "%"].iter().any(|base| one.to(base).is_some())
    }

    /// Its value, unless it makes no sense with this decimal mark.
    pub fn read(&self, decimal: Decimal) -> Option<Number<'a>> {
        let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = self.digits.split_once(mark).unwrap_or((self.digits, "0"));
        let groups: Vec<&str> = whole.split(|c| c == other || SPACERS.contains(&c)).collect();
        let is_grouped_well = match &groups[..] {
            [first, middle @ .., last] => {
                // In India, the groups before the last have two digits.
                let is_indian = decimal == Decimal::Point && whole.contains(',');
                let fits = |group: &&str| group.len() == 3 || group.len() == 2 && is_indian;
                (1..=3).contains(&first.len()) && middle.iter().all(fits) && last.len() == 3
            }
            _ => true,
        };
        // Four groups with points and no fraction are more often an address.
        let is_address = groups.len() == 4 && whole == self.digits && whole.contains('.');
        if !is_grouped_well || is_address {
            return None;
        }
        let whole = groups.concat();
        let plain = format!("{whole}.{fraction}");
        // The whole part alone says whether it is padded or too long, as ids are.
        let value = number::plain(&whole).and(number::plain(&plain))?;
        Some(Number { value: if self.is_negative { -value } else { value }, unit: self.unit })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_is_read_with_the_marks_that_it_allows() {
        for (text, unit, by_point, by_comma) in [
            ("$9.50", "$", Some(9.5), None),
            ("-US$ 1,009.50", "US$", Some(-1009.5), None),
            ("(£12)", "£", Some(-12.0), Some(-12.0)),
            ("1.009,50 €", "€", None, Some(1009.5)),
            ("EUR −9,5", "EUR", None, Some(-9.5)),
            ("1\u{a0}009,50", "", None, Some(1009.5)),
            ("1'009.50", "", Some(1009.5), None),
            ("12,34,567", "", Some(1_234_567.0), None),
            ("1.009", "", Some(1.009), Some(1009.0)),
            ("0,125 s", "s", None, Some(0.125)),
            ("12 kg", "kg", Some(12.0), Some(12.0)),
        ] {
            let amount = Amount::parse(text).unwrap();
            let [point, comma] = [Decimal::Point, Decimal::Comma]
                .map(|decimal| amount.read(decimal).map(|number| number.value));
            assert_eq!((amount.unit, point, comma), (unit, by_point, by_comma), "{text}");
        }
    }

    #[test]
    fn ids_addresses_and_dates_are_no_amounts() {
        for text in
            ["ABC123", "ABC-123", "007", "1.2.3", "10.100.200.123", "9.3.2031", "1,2,3", "5-7"]
        {
            let values =
                Amount::parse(text).map(|it| [it.read(Decimal::Point), it.read(Decimal::Comma)]);
            assert_eq!(values.unwrap_or_default(), [None, None], "{text}");
        }
    }
}
