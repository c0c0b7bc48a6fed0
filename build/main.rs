//! Builds the tables that would otherwise have to be made at every start.

mod rules;
mod tokens;

use std::path::PathBuf;
use std::{env, io};

fn main() -> io::Result<()> {
    for input in ["build", "src/rules", "src/tokens/layout.rs"] {
        println!("cargo::rerun-if-changed={input}");
    }
    // Windows gives the main thread 1 MB of stack. Our limits on depth count on Unix's 8 MB.
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|name| name == "msvc");
        let flag = if is_msvc { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg={flag}{}", 8 << 20);
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    tokens::write(&out)?;
    rules::write(&out)
}
