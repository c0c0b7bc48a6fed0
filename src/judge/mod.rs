//! The one place that decides what stays.

pub mod events;
pub mod lines;
pub mod records;
mod standing;

pub use standing::{Kinds, Standing};

/// Content is cut only past this many tokens, which is about what a reader takes in at once.
pub const ALLOWANCE: usize = 5000;
