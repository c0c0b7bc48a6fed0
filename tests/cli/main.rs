//! Tests of the real binary with a real SQLite file. One executable, so that it links once.

mod agents;
mod baselines;
mod blocks;
mod build;
mod code;
mod diffs;
mod faults;
mod html;
mod inputs;
mod json;
mod judge;
mod laws;
mod layers;
mod logs;
mod manual;
mod prose;
mod proxy;
mod retrieve;
mod samples;
mod sandbox;
mod search;
mod segments;
mod store;
mod tables;
mod yaml;
