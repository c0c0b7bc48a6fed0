//! Any bytes, given to the parser of the format that `FORMAT` names.
#![no_main]

use std::sync::LazyLock;

use clap::ValueEnum;
use headroom::{Format, Options};

static FORMAT: LazyLock<Format> = LazyLock::new(|| {
    let name = std::env::var("FORMAT").unwrap_or_default();
    Format::from_str(&name, true).expect("FORMAT is a name that --format takes")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    headroom_fuzz::check(input, Options::default().format(*FORMAT));
});
