//! What a model's tokens cost, as multiples of one token of plain input, from the providers' pages.

use super::conversation::Conversation;
use crate::agents::splice::Node;

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
/// Anthropic's price for an entry that lasts an hour.
pub const WRITE_FOR_AN_HOUR: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    pub read: f64,
    pub write: f64,
    pub output: f64,
}

impl Prices {
    /// A model that we do not know gets the commonest prices.
    pub fn of(model: &str) -> Self {
        let usual = Self { read: 0.1, write: 1.25, output: 5.0 };
        match (version(model, "claude"), version(model, "gpt")) {
            (Some(version), _) if model.contains("fable") && version >= (5, 1) => {
                Self { read: 0.025, ..usual }
            }
            (Some(version), _) if version >= (5, 5) => Self { read: 0.05, ..usual },
            (_, Some(version)) if version >= (6, 1) => Self { read: 0.05, ..usual },
            (_, Some(version)) if version < (5, 6) => Self { write: 1.0, ..usual },
            _ if model.contains("gemini") => Self { write: 1.0, ..usual },
            _ => usual,
        }
    }
}

/// The prompt cache that a request uses.
#[derive(Clone, Copy)]
pub struct Cache {
    pub prices: Prices,
    /// The seconds after which an entry that has not been used is surely gone.
    pub life: u64,
}

impl Cache {
    pub fn of(conversation: &Conversation) -> Self {
        let Conversation { root, model, breakpoints, .. } = conversation;
        let prices = Prices::of(model);
        // The last breakpoint is the one that holds the turns.
        let control = match root.get("cache_control") {
            automatic if automatic.exists() => automatic,
            _ => breakpoints.last().map_or_else(Node::default, |last| last.control),
        };
        if control.text("ttl") == "1h" {
            return Self { prices: Prices { write: WRITE_FOR_AN_HOUR, ..prices }, life: HOUR };
        }
        let life = if control.exists() || model.contains("claude") {
            5 * MINUTE
        } else if root.text("prompt_cache_retention").starts_with("in") {
            HOUR
        } else {
            // Others promise a least life or none. OpenAI's longest is a day.
            24 * HOUR
        };
        Self { prices, life }
    }
}

/// The major and minor version in a name such as `claude-opus-4-5-20251101` or `gpt-5.4-mini`, if
/// it is of this family.
pub fn version(model: &str, family: &str) -> Option<(u8, u8)> {
    let (_, rest) = model.split_once(family)?;
    let words = rest.split(|c: char| !c.is_ascii_digit());
    // A date is no version.
    let mut numbers = words.filter(|word| !word.is_empty()).map_while(|word| word.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_models_name_gives_its_prices() {
        for (model, read, write) in [
            ("claude-opus-5-20260601", 0.1, 1.25),
            ("us.anthropic.claude-sonnet-5-5-v1:0", 0.05, 1.25),
            ("claude-fable-5-1", 0.025, 1.25),
            ("gpt-5.5-codex", 0.1, 1.0),
            ("gpt-6", 0.1, 1.25),
            ("openai/gpt-6.1", 0.05, 1.25),
            ("gemini-3-pro", 0.1, 1.0),
            ("", 0.1, 1.25),
        ] {
            assert_eq!(Prices::of(model), Prices { read, write, output: 5.0 }, "{model}");
        }
    }
}
