//! The files of one parse, as an editor knows them.

use std::cell::OnceCell;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use kcore::{FileId, Sources, Span, Table};
use kite_frontend::{Options, Parsed, canonical};

use crate::positions::{Lines, Provenance};

pub struct Files {
    pub sources: Sources,
    files: Table<FileId, File>,
}

struct File {
    /// Canonical. That of a built-in file is where its copy goes, if there is a folder for those.
    path: Option<PathBuf>,
    /// `None` if it is built in.
    provenance: Option<Provenance>,
    lines: OnceCell<Lines>,
}

impl Files {
    pub fn new(parsed: &Parsed, options: &Options, library: Option<&Path>) -> Files {
        let files = parsed.sources.iter().map(|(id, source)| {
            let own =
                parsed.inputs.iter().find(|input| input.file == Some(id)).map(|input| canonical(&input.path));
            let provenance = own.as_ref().map(|path| match options.buffers.contains_key(path) {
                true => Provenance::Editor,
                false => Provenance::Disk,
            });
            File {
                path: own.or_else(|| Some(library?.join(&source.name))),
                provenance,
                lines: OnceCell::new(),
            }
        });
        Files { sources: parsed.sources.clone(), files: files.collect() }
    }

    pub fn find(&self, path: &Path) -> Option<FileId> {
        self.files.ids().find(|&file| self.path(file) == Some(path))
    }

    pub fn path(&self, file: FileId) -> Option<&Path> {
        self.files[file].path.as_deref()
    }

    pub fn is_built_in(&self, file: FileId) -> bool {
        self.files[file].provenance.is_none()
    }

    /// Those that are not built in.
    pub fn own(&self) -> impl Iterator<Item = (FileId, &Path)> {
        self.files
            .ids()
            .filter(|&file| !self.is_built_in(file))
            .filter_map(|file| Some((file, self.path(file)?)))
    }

    pub fn lines(&self, file: FileId) -> &Lines {
        let File { provenance, lines, .. } = &self.files[file];
        lines.get_or_init(|| {
            Lines::new(self.sources[file].text.clone(), provenance.unwrap_or(Provenance::Disk))
        })
    }

    pub fn range(&self, span: Span) -> lsp_types::Range {
        self.lines(span.file).range(span.range())
    }

    /// Such as `imp.md:12`.
    pub fn place(&self, span: Span) -> String {
        let name = Path::new(&self.sources[span.file].name).file_name().unwrap_or_default();
        format!("{}:{}", name.display(), self.range(span).start.line + 1)
    }

    /// A path at which an editor will find the file. A built-in one is copied there first.
    pub fn reveal(&self, file: FileId) -> Option<&Path> {
        let path = self.path(file)?;
        (!self.is_built_in(file) || copy(&self.sources[file].text, path).is_ok()).then_some(path)
    }
}

/// The copy is read-only, and appears whole.
fn copy(text: &str, path: &Path) -> io::Result<()> {
    if fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file =
        tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o444)).tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}
