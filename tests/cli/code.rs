//! Tests of the code format.
