//! Finds what many lines or records have in common, and what differs.
//!
//! A line is cut into cells ([`scan`]), and lines with the same delimiters and words are one
//! [`kind`]. Three readers build on that: the [`miner`] remembers enough of a log to describe it,
//! [`rows`] gives each event with its named fields, and [`templates`] sorts a command's output.

pub mod alarm;
pub mod baseline;
mod block;
mod classes;
pub mod column;
mod fields;
pub mod json;
pub mod kind;
pub mod kinds;
pub mod layout;
pub mod line;
pub mod miner;
pub mod numbers;
pub mod oddities;
pub mod pace;
mod partition;
pub mod rows;
pub mod scan;
pub mod sequels;
pub mod shifts;
pub mod sought;
pub mod style;
pub mod templates;
pub mod timeline;
pub mod times;
pub mod trace;
mod wrapper;
