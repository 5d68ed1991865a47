//! Loads and runs native code.
