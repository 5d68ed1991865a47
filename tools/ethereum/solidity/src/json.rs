//! Reads JSON files, and says which one is at fault.

use std::fmt::Display;
use std::path::Path;

use kcore::Diagnostic;
use serde::de::DeserializeOwned;

pub fn unreadable(path: &Path, error: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {error}", path.display()))
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T, Diagnostic> {
    let text = std::fs::read_to_string(path).map_err(|error| unreadable(path, error))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| unreadable(path, error))
}
