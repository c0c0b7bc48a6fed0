//! Shortens tool output for a language model: the fewest tokens that still hold the answer.
//!
//! [`compress`] sniffs the format and gives a shorter text. If that text omits anything, it
//! starts with a marker, and the original is in the [`Store`] under the marker's hash.
//!
//! ```
//! use headroom::{Options, Store, compress};
//!
//! let log: String = (0..2000)
//!     .map(|n| format!("2031-03-09T02:00:{:02}Z INFO served order={n}\n", n % 60))
//!     .chain(["2031-03-09T02:01:00Z FATAL disk full\n".to_owned()])
//!     .collect();
//!
//! let folder = tempfile::tempdir()?;
//! let mut store = Store::at(folder.path().join("store.db"));
//! let short = compress(log.as_bytes(), &Options::default().budget(300)?, Some(&mut store));
//!
//! assert!(short.text().contains("FATAL disk full"));
//! assert!(short.report.tokens_out <= 300);
//! assert_eq!(store.retrieve(&short.report.hash.unwrap())?, log.as_bytes());
//! assert_eq!(store.retrieve("0000").unwrap_err().kind(), headroom::ErrorKind::NotFound);
//! # anyhow::Ok(())
//! ```
//!
//! The default features are `cli`, `proxy`, `mcp` and `grammars`. The library needs none of the first
//! three, and without `grammars` it outlines source code by its indentation.

// Parts of the store, the ledger and `os` serve only the proxy.
#![cfg_attr(not(feature = "proxy"), allow(dead_code, unused_imports))]
#![cfg_attr(not(test), deny(clippy::string_slice))]

#[cfg(feature = "cli")]
mod agents;
#[cfg(feature = "cli")]
mod cli;
mod config;
mod engine;
mod error;
mod format;
mod formats;
mod judge;
mod marker;
mod mine;
mod options;
mod os;
mod retrieve;
mod rules;
mod secrets;
mod select;
mod session;
mod signals;
mod sniff;
mod store;
mod text;
mod tokens;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use engine::{Compressed, Report, compress};
pub use error::{Error, ErrorKind};
pub use format::Format;
pub use formats::expand;
pub use options::Options;
pub use store::Store;
