//! Numbers with their units.
