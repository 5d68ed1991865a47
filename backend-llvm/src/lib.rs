//! Compiles a Theory to native code.
