//! Tests of the build format.
