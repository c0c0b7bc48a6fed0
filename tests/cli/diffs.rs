//! Tests of the diffs format.
