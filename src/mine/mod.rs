//! Finds what many lines or records have in common, and what differs.
//!
//! A line is cut into cells ([`scan`]), and lines with the same delimiters and words are one
//! [`kind`]. Two readers build on that: the [`miner`] remembers enough of a log to describe it,
//! and [`rows`] gives each event with its named fields.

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
pub mod pieces;
pub mod rows;
pub mod scan;
pub mod sequels;
pub mod shifts;
pub mod sought;
pub mod style;
pub mod timeline;
pub mod times;
pub mod trace;
mod twins;
mod wrapper;
