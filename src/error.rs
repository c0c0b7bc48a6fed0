//! The library's error.

use std::fmt;

/// Why an option was refused, or an original could not be given back. It prints as one line that
/// says what to do.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What went wrong, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The budget is too small to hold a marker.
    Budget,
    /// The pattern is not a regular expression.
    Pattern,
    /// The hash names no one original, or that original has been pruned.
    NotFound,
    /// The store cannot be read, or its copy is damaged.
    Store,
}

impl ErrorKind {
    pub(crate) fn saying(self, message: String) -> Error {
        Error { kind: self, message }
    }
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
