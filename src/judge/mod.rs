//! The one place that decides what stays.

mod standing;

pub use standing::{Kinds, Standing};
