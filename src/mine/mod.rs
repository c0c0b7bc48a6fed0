//! Finds what many lines or records have in common, and what differs.

pub mod column;
mod numbers;
