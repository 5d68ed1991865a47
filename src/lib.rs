//! Kite as a library.
