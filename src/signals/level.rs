//! The level that a log gives an event.
