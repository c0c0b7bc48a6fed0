//! Tests of the prose format.
