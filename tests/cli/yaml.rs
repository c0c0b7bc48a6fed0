//! Tests of the yaml format.
