//! Agents' names as arguments.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::agents::Agent;

impl ValueEnum for Agent {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let aliases = (*self == Self::Claude).then_some("claude-code");
        Some(PossibleValue::new(self.name()).help(self.title()).aliases(aliases))
    }
}
