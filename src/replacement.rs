//! Writes a file so that a reader sees the old one or the whole of the new.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use kcore::Diagnostic;
use tempfile::NamedTempFile;

/// Permissions, before the user's mask.
const DATA: u32 = 0o666;
const EXECUTABLE: u32 = 0o777;
/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// A file that takes the place of another once it is written. Begin it before a long job, so that a wrong path
/// does not cost that job.
pub struct Replacement {
    path: PathBuf,
    destination: Destination,
    mode: u32,
}

enum Destination {
    /// Where any links lead. It need not exist.
    File(PathBuf),
    /// A device, a pipe or an open file such as `/dev/stdout`, which is written to and not replaced.
    Stream(File),
}

impl Destination {
    /// Changes nothing.
    fn of(path: &Path) -> io::Result<Destination> {
        match resolve(path).filter(|file| file.is_file() || !file.exists()) {
            Some(file) => draft(&file, DATA).map(|_| Destination::File(file)),
            None => File::options().append(true).open(path).map(Destination::Stream),
        }
    }
}

impl Replacement {
    /// Checks that `path` can be written. A job that is then killed leaves nothing behind.
    pub fn begin(path: &Path) -> Result<Replacement, Diagnostic> {
        let destination = Destination::of(path).map_err(|error| unwritable(path, error))?;
        Ok(Replacement { path: path.to_owned(), destination, mode: DATA })
    }

    /// Like [`Replacement::begin`], for a report whose text starts with `opening`. It replaces only an earlier
    /// report, so that a source file given here by mistake is not lost.
    pub fn of_report(path: &Path, opening: &str) -> Result<Replacement, Diagnostic> {
        check_opening(path, opening, "an earlier report of this kind")?;
        Replacement::begin(path)
    }

    /// The same for an executable.
    pub(crate) fn of_executable(path: &Path) -> Result<Replacement, Diagnostic> {
        check_opening(path, "\x7fELF", "an executable")?;
        Ok(Replacement { mode: EXECUTABLE, ..Replacement::begin(path)? })
    }

    /// Gives it the content that `write` writes, and puts it in place.
    pub fn finish(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
        let fill = |file: &File| {
            let mut out = BufWriter::new(file);
            write(&mut out).and_then(|()| out.flush())
        };
        let written = match &self.destination {
            Destination::Stream(file) => fill(file),
            Destination::File(path) => draft(path, self.mode).and_then(|draft| {
                fill(draft.as_file())?;
                Ok(draft.persist(path).map(drop)?)
            }),
        };
        written.map_err(|error| unwritable(&self.path, error))
    }
}

/// Puts a new file in place, even of a link.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft(path, DATA)?;
    draft.write_all(bytes)?;
    Ok(draft.persist(path).map(drop)?)
}

/// The end of a chain of links. There is none if it loops, or has a link in `/proc`, which stands for an open file
/// and not for a name.
fn resolve(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { return Some(path) };
        let folder = Path::new(".").join(path.parent()?).canonicalize().ok();
        path = folder.filter(|folder| !folder.starts_with("/proc"))?.join(target);
    }
    None
}

/// A temporary file beside `path`, so that renaming it is atomic.
fn draft(path: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let create = |name: &Path| File::options().write(true).create_new(true).mode(mode).open(name);
    tempfile::Builder::new().make_in(path.parent().unwrap_or(path), create)
}

/// Refuses a file whose content starts otherwise, and so is not of this `kind`.
fn check_opening(path: &Path, opening: &str, kind: &str) -> Result<(), Diagnostic> {
    let mut start = Vec::new();
    if path.is_file() {
        let read = File::open(path).and_then(|file| file.take(opening.len() as u64).read_to_end(&mut start));
        read.map_err(|error| unwritable(path, error))?;
    }
    if opening.as_bytes().starts_with(&start) {
        return Ok(());
    }
    let message = format!("`{}` is not {kind}, so it is left alone", path.display());
    Err(Diagnostic::error(message).note("this option names the file to write; give it a new one"))
}

fn unwritable(path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {error}", path.display()))
}
