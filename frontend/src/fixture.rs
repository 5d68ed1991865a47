//! Definitions from text, for the tests of this crate.

use std::path::Path;

use crate::definition::Definition;
use crate::{Options, Parsed, parse_definition};

/// Gives `work` the path of a file that holds `text`.
pub fn with_file<T>(name: &str, text: &str, work: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    work(&path)
}

/// Parses a module that has these sentences.
pub fn parsed(sentences: &str) -> Parsed {
    with_file("test.k", &format!("module TEST {sentences}\nendmodule"), |path| {
        parse_definition(path, &Options::default())
    })
}

pub fn definition(sentences: &str) -> Definition {
    let Parsed { definition, diagnostics, .. } = parsed(sentences);
    assert_eq!(diagnostics, []);
    definition.unwrap()
}
