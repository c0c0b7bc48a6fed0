//! Tests of the search format.
