//! Whole conversations, the proxy and `wrap`.
