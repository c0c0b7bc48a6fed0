//! Tests of the real binary with a real SQLite file. One executable, so that it links once.

mod agents;
mod build;
mod code;
mod diffs;
mod html;
mod inputs;
mod json;
mod logs;
mod prose;
mod sandbox;
mod search;
mod tables;
mod yaml;
