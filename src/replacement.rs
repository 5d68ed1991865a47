//! Writes a file so that a reader sees the old one or the whole of the new.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use kcore::Diagnostic;
use tempfile::TempPath;

/// A file that takes the place of another once it is written. Begin it before a long job, so that a wrong path
/// does not cost that job.
pub struct Replacement {
    path: PathBuf,
    file: File,
    /// A link or a device, such as `/dev/stdout`, has none: it is written through.
    draft: Option<TempPath>,
}

impl Replacement {
    /// Dropping it unfinished leaves a plain file at `path` as it was.
    pub fn begin(path: &Path) -> Result<Replacement, Diagnostic> {
        let opened = if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
            File::create(path).map(|file| (file, None))
        } else {
            let folder = path.parent().unwrap_or(path);
            let draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name));
            draft.map(|draft| draft.into_parts()).map(|(file, draft)| (file, Some(draft)))
        };
        let (file, draft) = opened.map_err(|error| unwritable(path, error))?;
        Ok(Replacement { path: path.to_owned(), file, draft })
    }

    /// Gives it the content that `write` writes, and puts it in place.
    pub fn finish(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
        let mut out = BufWriter::new(self.file);
        let persist = |draft: TempPath| Ok(draft.persist(&self.path)?);
        let written =
            write(&mut out).and_then(|()| out.flush()).and_then(|()| self.draft.map_or(Ok(()), persist));
        written.map_err(|error| unwritable(&self.path, error))
    }
}

fn unwritable(path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {error}", path.display()))
}
