//! Numbers that lie far from the rest.
