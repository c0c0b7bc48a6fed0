//! Thinning records.
