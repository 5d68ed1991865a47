//! K source to Theory, and program text to terms.
