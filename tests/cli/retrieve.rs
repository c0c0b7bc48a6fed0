//! Asking a stored original.
