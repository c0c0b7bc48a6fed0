//! Tests of the json format.
