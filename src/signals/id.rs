//! Values that name something, and measure nothing.
