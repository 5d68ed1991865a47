//! The text of a program, or of a configuration variable.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use kcore::SourceFile;
use serde::{Deserialize, Serialize};

use crate::Report;

/// Some text to parse, with the name that errors in it are shown under.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source(SourceFile);

impl From<Source> for SourceFile {
    fn from(source: Source) -> SourceFile {
        source.0
    }
}

impl Source {
    /// Text that is at hand.
    pub fn new(name: impl Into<String>, text: &str) -> Source {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Source(SourceFile { name: name.into(), text: text.into() })
    }

    /// The text of a file, which must be UTF-8.
    pub fn open(path: impl AsRef<Path>) -> Result<Source, Report> {
        Source::load(path.as_ref().display().to_string(), File::open(path))
    }

    /// All that `reader` has, which must be UTF-8.
    pub fn read(name: impl Into<String>, reader: impl Read) -> Result<Source, Report> {
        Source::load(name.into(), Ok(reader))
    }

    /// Without any byte-order mark.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    fn load(name: String, reader: io::Result<impl Read>) -> Result<Source, Report> {
        let text = kite_frontend::read_text(&name, reader)?;
        Ok(Source::new(name, &text))
    }
}
