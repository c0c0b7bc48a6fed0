//! The way back from a lossless form.

use crate::formats::Lossless;

/// A form may stand for this many times its own size, so that `expand` is no amplifier.
const GROWTH: usize = 100;
const GROWTH_FLOOR: usize = 1 << 20;

/// The form, if `expand` really gives these lines back up to padding.
pub fn verified(
    form: Lossless,
    lines: impl IntoIterator<Item = impl AsRef<str>>,
    expand: fn(&str, &str) -> Option<String>,
) -> Option<Lossless> {
    let restored = expand(&form.legend, &form.body)?;
    let mut restored = restored.lines();
    let same = (lines.into_iter())
        .all(|line| restored.next().is_some_and(|back| same_words(line.as_ref(), back)));
    (same && restored.next().is_none()).then_some(form)
}

pub fn same_words(a: &str, b: &str) -> bool {
    a == b || a.split_whitespace().eq(b.split_whitespace())
}

/// The text that a form stands for, as it is rebuilt.
pub struct Restored {
    text: String,
    limit: usize,
    /// The hits, paths or rows so far, to be checked against the legend's count.
    pub entries: usize,
}

impl Restored {
    pub fn new(body: &str) -> Self {
        Self { text: String::new(), limit: body.len() * GROWTH + GROWTH_FLOOR, entries: 0 }
    }

    /// Adds a line made of these parts. Fails once the text is too large to be one of ours.
    pub fn line(&mut self, parts: &[&str]) -> Option<()> {
        self.text.extend(parts.iter().copied().chain(["\n"]));
        (self.text.len() <= self.limit).then_some(())
    }

    /// The text so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text, unless the count that opens the legend shows that the form was cut off.
    pub fn finish(self, legend: &str) -> Option<String> {
        (legend.split(' ').next()?.parse() == Ok(self.entries)).then_some(self.text)
    }
}
