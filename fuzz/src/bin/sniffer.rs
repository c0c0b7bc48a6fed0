//! Any bytes, in whatever format the sniffer takes them for.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| headroom_fuzz::check(input, Default::default()));
