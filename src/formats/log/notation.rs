//! The marks that a digest sets among a log's own text, chosen so that the log has none of them.

use crate::mine::kind::Kind;

/// In order of preference: the first are the most familiar, and take the fewest tokens.
const BLANKS: [char; 3] = ['*', '•', '¤'];
const BRACKETS: [[char; 2]; 3] = [['<', '>'], ['‹', '›'], ['⟦', '⟧']];

#[derive(Clone, Copy)]
pub struct Notation {
    /// Stands for a value that is not shown.
    pub blank: char,
    brackets: [char; 2],
}

impl Notation {
    pub fn for_kinds<'a>(kinds: impl Iterator<Item = &'a Kind>) -> Self {
        let mut all = String::new();
        for kind in kinds {
            let columns = kind.slots.iter().filter_map(|slot| slot.column.as_ref());
            all += &kind.first.text;
            all.extend(columns.flat_map(|column| column.values()).map(|value| &*value.text));
        }
        let is_used = |mark: char| all.contains(mark);
        let [.., rarest_blank] = BLANKS;
        let [.., rarest_brackets] = BRACKETS;
        let brackets = BRACKETS.into_iter().find(|pair| !pair.iter().copied().any(is_used));
        Self {
            blank: BLANKS.into_iter().find(|&blank| !is_used(blank)).unwrap_or(rarest_blank),
            brackets: brackets.unwrap_or(rarest_brackets),
        }
    }

    /// What the digest says about the values in one place.
    pub fn around(self, said: &str) -> String {
        let [open, close] = self.brackets;
        format!("{open}{said}{close}")
    }

    /// Stands for a value that the rows beneath give.
    pub fn hole(self) -> String {
        self.around(&self.blank.to_string())
    }

    pub fn legend(self) -> String {
        let (values, blank) = (self.around("values seen"), self.blank);
        format!(
            "kinds of line (×count or line number; {values}; {blank} value not shown; @ first..last):\n"
        )
    }
}
