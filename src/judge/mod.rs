//! The one place that decides what stays.

pub mod events;
mod standing;

pub use standing::{Kinds, Standing};
