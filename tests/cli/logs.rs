//! Tests of the logs format.
