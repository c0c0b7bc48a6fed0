//! Times and dates.
