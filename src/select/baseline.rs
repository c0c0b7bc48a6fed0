//! Texts that the reader has already seen, so that they need not be said again.

#[derive(Clone, Debug, Default)]
pub struct Baseline {
    /// Each text after the name that the reader knows it by.
    sources: Vec<(String, String)>,
}

impl Baseline {
    /// Adds a text just as the reader saw it. `name` completes "as in …".
    pub fn add(&mut self, name: &str, text: &str) {
        self.sources.push((name.to_owned(), text.to_owned()));
    }

    /// Each source's name and text, earliest first.
    pub fn sources(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.sources.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }
}
