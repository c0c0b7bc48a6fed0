//! What one line or value says. Each reader is written once, here, for every format.

pub mod chance;
pub mod encoded;
pub mod frame;
pub mod id;
pub mod level;
pub mod number;
pub mod outlier;
pub mod phases;
pub mod place;
pub mod rarity;
pub mod severity;
pub mod shape;
pub mod source;
pub mod terminal;
pub mod time;
