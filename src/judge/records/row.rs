//! A record as `retrieve --sql` sees it.

use std::borrow::Cow;

pub struct Row<'a> {
    /// The line on which it starts, counted from 1.
    pub line: usize,
    /// The input's own text for it.
    pub text: &'a str,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    /// A nested field's name is its dotted path.
    pub name: Cow<'a, str>,
    /// Without quotes or escapes; `None` for null and for an empty cell.
    pub value: Option<Cow<'a, str>>,
}
