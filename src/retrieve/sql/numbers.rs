//! What a column's values show about its numbers: how they are written, and whether they can be
//! counted with.

use rusqlite::types::ValueRef;

use super::amount::{Amount, Decimal};
use super::query::Use;
use crate::signals::number::{self, Number};
use crate::text;

/// A value that a message quotes is clipped to this many bytes.
const QUOTED: usize = 40;

#[derive(Default)]
pub struct Numbers {
    pub count: usize,
    /// The unit of the first number but zero, to which the others are scaled, and that number.
    unit: Option<(String, String)>,
    /// Whether some have a point and no unit, as versions do.
    pub has_fraction: bool,
    /// Whether some would change as numbers, as `007` would.
    pub has_ids: bool,
    /// Whether some have a currency, a decimal comma or spacers, which SQL itself does not write.
    pub is_formatted: bool,
    /// The first value that is a number only with a decimal point, only with a decimal comma, and
    /// with either, but not the same number.
    by_point: Option<String>,
    by_comma: Option<String>,
    by_either: Option<String>,
    has_comma_by_either: bool,
    /// The first whose unit cannot be scaled to the column's.
    other_unit: Option<String>,
}

impl Numbers {
    /// Takes a value as evidence. If it is a number, gives what to store with this decimal mark.
    pub fn read(&mut self, text: &str, decimal: Decimal, usage: Use) -> Option<ValueRef<'static>> {
        let plain = number::parse(text);
        let is_point_known = self.by_point.is_some() && decimal == Decimal::Point;
        let number = match plain {
            Some(number) if is_point_known || !text.contains(['.', ',']) => number,
            _ => match self.read_amount(text, plain, decimal, usage) {
                Some(number) => number,
                None => return self.read_extreme(text),
            },
        };
        let value = match number.value {
            0.0 => Some(0.0),
            _ => number.to(&self.unit.get_or_insert_with(|| (number.unit.into(), text.into())).0),
        };
        if value.is_none() {
            keep_first(&mut self.other_unit, text);
        }
        let is_telephone = text.starts_with('+') && text.len() > 8 && !text.contains(['.', ',']);
        self.has_ids |= is_telephone;
        self.has_fraction |= number.unit.is_empty() && plain.is_some() && text.contains('.');
        self.is_formatted |= plain.is_none();
        self.count += 1;
        // A numeric column stores a whole float as an integer.
        Some(value.map_or(ValueRef::Null, ValueRef::Real))
    }

    fn read_amount<'a>(
        &mut self,
        text: &'a str,
        plain: Option<Number<'a>>,
        decimal: Decimal,
        usage: Use,
    ) -> Option<Number<'a>> {
        // `3 kg` is a number to a query that sums it, but `3rd` and `12 Elm` are shown as they are.
        let amount = Amount::parse(text).filter(|it| it.has_known_unit() || usage == Use::Computed);
        let by_point = plain.or_else(|| amount.as_ref()?.read(Decimal::Point));
        let by_comma = amount.and_then(|amount| amount.read(Decimal::Comma));
        match (by_point, by_comma) {
            (Some(_), None) => keep_first(&mut self.by_point, text),
            (None, Some(_)) => keep_first(&mut self.by_comma, text),
            (Some(one), Some(other)) if one != other => {
                keep_first(&mut self.by_either, text);
                self.has_comma_by_either |= text.contains(',');
            }
            _ => {}
        }
        if decimal == Decimal::Point { by_point.or(by_comma) } else { by_comma.or(by_point) }
    }

    /// Infinity, or a whole number that is too long for a float, such as a count of nanoseconds.
    fn read_extreme(&mut self, text: &str) -> Option<ValueRef<'static>> {
        let float = text.trim().parse::<f64>().ok()?;
        let value = match text.parse() {
            Ok(whole) if !text.starts_with(['0', '-', '+']) => ValueRef::Integer(whole),
            _ if float.is_infinite() && !text.contains(|c: char| c.is_ascii_digit()) => {
                ValueRef::Real(float)
            }
            _ => {
                self.has_ids |= float.is_finite();
                return None;
            }
        };
        self.count += 1;
        Some(value)
    }

    pub fn unit(&self) -> &str {
        self.unit.as_ref().map_or("", |(unit, _)| unit)
    }

    pub fn decimal(&self) -> Decimal {
        if self.by_comma.is_some() { Decimal::Comma } else { Decimal::Point }
    }

    /// Whether commas were taken to separate thousands, though no value shows that they do.
    pub fn presumes_thousands(&self) -> bool {
        self.has_comma_by_either && self.by_point.is_none() && self.by_comma.is_none()
    }

    /// Why the numbers cannot be counted with, if they cannot. `usual` is the decimal mark that
    /// the original's format makes likely, if it makes one.
    pub fn doubt(&self, usual: Option<Decimal>) -> Option<String> {
        if let (Some((_, first)), Some(other)) = (&self.unit, &self.other_unit) {
            return Some(format!("{first:?} and {other:?} are in different units"));
        }
        match (&self.by_point, &self.by_comma, &self.by_either) {
            (Some(point), Some(comma), _) => {
                Some(format!("{point:?} has a decimal point and {comma:?} a decimal comma"))
            }
            (None, None, Some(either)) if usual.is_none() => {
                Some(format!("the mark in {either:?} may be a decimal one, or separate thousands"))
            }
            _ => None,
        }
    }
}

pub fn keep_first(first: &mut Option<String>, text: &str) {
    first.get_or_insert_with(|| text::clip(text, QUOTED).into_owned());
}
