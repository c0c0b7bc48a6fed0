//! `headroom --follow`

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::Options;
use crate::cli::input::Input;
use crate::engine::Follower;
use crate::secrets::Masker;
use crate::session::Session;

/// Repeats are counted this often.
const PERIOD: Duration = Duration::from_secs(10);

pub fn run(
    session: &mut Session,
    options: &Options,
    input: &mut Input,
    out: &mut dyn Write,
) -> Result<()> {
    let mut follower = Follower::new(session.store.is_some() && !options.lossless);
    let mut masker = options.redaction.is_everywhere.then(|| Masker::new(&options.redaction));
    let (mut buffer, mut due) = (vec![0; 1 << 16], Instant::now() + PERIOD);
    loop {
        let arrived = input.read_within(&mut buffer, due.saturating_duration_since(Instant::now()));
        if let Some(length) = arrived {
            let masked = masker.as_mut().map(|masker| masker.feed(&buffer[..length]));
            let bytes = masked.as_deref().unwrap_or(&buffer[..length]);
            if !bytes.is_empty() {
                follower.read(bytes, options, out)?;
            }
            if length == 0 {
                follower.read(&[], options, out)?;
            }
        }
        if arrived.is_none() {
            follower.stop_waiting(options, out)?;
        }
        if arrived == Some(0) || follower.is_full() || Instant::now() >= due {
            if let Some(report) = follower.tally(session.store.as_mut(), out)? {
                session.settle(&report, None);
            }
            due = Instant::now() + PERIOD;
        }
        if arrived == Some(0) {
            return Ok(());
        }
    }
}
