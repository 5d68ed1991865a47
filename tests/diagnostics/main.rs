//! Holds what `kite check` says to the truth: a cause to the mistake that was made, advice to its effect, and
//! the lints to trying every argument.

mod advice;
mod lints;
mod mistakes;

use kite::{Cache, Definition, Options, Report};

/// Loads `text` from a file of this name.
fn load(name: &str, text: &str) -> Result<Definition, Report> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    Definition::load(path, &Options::default(), Cache::none())
}
