//! `headroom expand`

use std::io::{self, Read, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Status;
use super::input::Input;
use crate::marker;
use crate::os::{Interrupt, Stdout};
use crate::session::warn;

/// Enough of the input to tell whether it opens with a notice.
const OPENING: u64 = 1 << 16;

#[derive(Args)]
pub struct ExpandArgs {
    /// The file to read [default: stdin]
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
}

pub fn run(args: &ExpandArgs) -> Result<Status> {
    let interrupt = Interrupt::catch()?;
    let mut input = Input::open(&args.file, &interrupt)?;
    let mut bytes = Vec::new();
    input.by_ref().take(OPENING).read_to_end(&mut bytes)?;
    let opening = encoding_rs::UTF_8.decode(&bytes).0;
    if opening.lines().next().and_then(marker::read_notice).is_some() {
        input.read_to_end(&mut bytes)?;
        match crate::expand(&encoding_rs::UTF_8.decode(&bytes).0) {
            Some(content) => bytes = content.into_bytes(),
            None => warn(
                "this lossless form is cut off, edited or from a newer headroom; it passes unchanged",
            ),
        }
    }
    Stdout.write_all(&bytes)?;
    io::copy(&mut input, &mut Stdout)?;
    input.finish()?;
    interrupt.deliver();
    Ok(Status::Success)
}
