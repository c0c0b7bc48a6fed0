//! Builds the tables that would otherwise have to be made at every start.

mod rules;
mod tokens;

use std::path::PathBuf;
use std::{env, io};

fn main() -> io::Result<()> {
    for input in ["build", "src/rules", "src/tokens/layout.rs"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    tokens::write(&out)?;
    rules::write(&out)
}
