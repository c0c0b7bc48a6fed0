//! Damaged lossless forms: `expand` refuses them or gives a text of bounded size.
#![no_main]

libfuzzer_sys::fuzz_target!(|form: &str| {
    if let Some(text) = headroom::expand(form) {
        assert!(form.starts_with("[headroom: "), "expanded a text that is not ours");
        assert!(text.len() <= 1000 * form.len() + (16 << 20), "a small form became {} bytes", text.len());
        assert_eq!(headroom::expand(form), Some(text), "not repeatable");
    }
});
