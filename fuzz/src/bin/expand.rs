//! Damaged lossless forms: `expand` refuses them or gives a text, in bounded time and memory.
#![no_main]

libfuzzer_sys::fuzz_target!(|form: &str| {
    if let Some(text) = headroom::expand(form) {
        assert!(form.starts_with("[headroom: "), "expanded a text that is not ours");
        assert_eq!(headroom::expand(form), Some(text), "not repeatable");
    }
});
