//! Tests of the tables format.
