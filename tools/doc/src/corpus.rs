//! Everything that is to be documented: the files of a definition and of its specifications, each once, with
//! every parse of them.

use std::path::{self, Component, Path, PathBuf};

use kcore::{FileId, Id, Sources, Span, Table};
use kite_frontend::Parsed;
use kite_frontend::definition::Definition;
use kite_frontend::written::{Entry, Written};
use rustc_hash::FxHashMap;

use crate::model::Division;
use crate::{Coverage, Verdict};

pub struct Corpus {
    /// The definition's files keep their ids, and those of specifications follow.
    pub sources: Sources,
    pub(crate) files: Table<FileId, File>,
    /// That of the definition comes first.
    pub(crate) readings: Vec<Reading>,
    pub(crate) verdicts: FxHashMap<Place, Verdict>,
    pub(crate) coverage: Option<Coverage>,
}

pub(crate) struct File {
    /// As long as the file, with all but its K code and its line breaks blanked.
    pub code: String,
    pub entries: Vec<Entry>,
    pub division: Division,
    /// `None` if it is built in.
    pub path: Option<PathBuf>,
    /// What links to it come to: an absolute path, or the name of a built-in file.
    pub address: PathBuf,
    line_starts: Vec<usize>,
}

/// One parse, whose spans have file ids of their own.
pub(crate) struct Reading {
    pub definition: Definition,
    files: Table<FileId, FileId>,
}

/// Where a declaration starts. It is the same in every reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub file: FileId,
    pub start: u32,
}

impl Corpus {
    /// `None` if the definition was too faulty to be read.
    pub fn new(definition: Written) -> Option<Corpus> {
        let root = definition.parsed.root?;
        let (sources, files, readings, verdicts) = Default::default();
        let mut corpus = Corpus { sources, files, readings, verdicts, coverage: None };
        corpus.add(definition, Division::Chapter)?;
        if corpus.files[root].division == Division::Standard {
            corpus.files.values_mut().for_each(|file| file.division = Division::Chapter);
        }
        corpus.files[root].division = Division::Front;
        Some(corpus)
    }

    /// Whether it has modules of its own that were left out of its parse, as those of the other backend are.
    pub fn lacks_modules(&self) -> bool {
        let own = self.files.values().filter(|file| file.division != Division::Standard);
        own.flat_map(|file| &file.entries).any(|entry| match entry {
            Entry::Module(module) => self.definition().find_module(&module.name.text).is_none(),
            Entry::Requires(_) => false,
        })
    }

    /// Adds another parse of the same files, for the modules that the first lacks.
    pub fn add_reading(&mut self, definition: Written) {
        self.add(definition, Division::Chapter);
    }

    /// Adds a file of claims, with the verdicts on those that start at these spans of it.
    pub fn add_specification(&mut self, specification: Written, verdicts: Vec<(Span, Verdict)>) {
        let Some(reading) = self.add(specification, Division::Claims) else { return };
        let places: Vec<_> =
            verdicts.into_iter().map(|(span, verdict)| (reading.place(span), verdict)).collect();
        for (place, verdict) in places {
            // A claim that several specifications share needs only one proof.
            if !matches!(self.verdicts.get(&place), Some(Verdict::Proved(_))) {
                self.verdicts.insert(place, verdict);
            }
        }
    }

    pub fn add_coverage(&mut self, coverage: Coverage) {
        self.coverage = Some(coverage);
    }

    fn add(&mut self, Written { parsed, entries }: Written, division: Division) -> Option<&Reading> {
        let Parsed { sources, code, inputs, definition, .. } = parsed;
        let (definition, mut files) = (definition?, Table::default());
        for ((id, source), entries) in sources.iter().zip(entries) {
            let path = inputs.iter().find(|input| input.file == Some(id)).map(|input| input.path.clone());
            let absolute = path.as_ref().and_then(|path| path::absolute(path).ok());
            let address = direct(&absolute.unwrap_or_else(|| source.name.clone().into()));
            let is_standard = path.is_none() && address.starts_with(kite_frontend::STANDARD);
            let division = if is_standard { Division::Standard } else { division };
            files.push(self.file_at(&address).unwrap_or_else(|| {
                let breaks = source.text.match_indices('\n').map(|(at, _)| at + 1);
                let (code, line_starts) =
                    (with_line_breaks(&code[id], &source.text), [0].into_iter().chain(breaks).collect());
                self.files.push(File { code, entries, division, path, address, line_starts });
                self.sources.push(source.clone())
            }));
        }
        self.readings.push(Reading { definition, files });
        self.readings.last()
    }

    pub(crate) fn definition(&self) -> &Definition {
        &self.readings[0].definition
    }

    pub(crate) fn file_at(&self, address: &Path) -> Option<FileId> {
        self.files.values().position(|file| file.address == address).map(FileId::new)
    }
}

impl File {
    pub fn is_literate(&self) -> bool {
        self.address.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
    }

    /// From 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.line_starts[self.line(offset) - 1]
    }

    /// The address that a relative link in this file leads to.
    pub fn beside(&self, link: &str) -> PathBuf {
        direct(&self.address.with_file_name(link))
    }
}

impl Reading {
    pub fn place(&self, span: Span) -> Place {
        Place { file: self.files[span.file], start: span.start }
    }
}

fn with_line_breaks(code: &str, text: &str) -> String {
    let letter = |(at, letter): (usize, char)| if text.as_bytes()[at] == b'\n' { '\n' } else { letter };
    code.char_indices().map(letter).collect()
}

/// `path` without `.` and `..`.
pub(crate) fn direct(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir if direct.file_name().is_some() => _ = direct.pop(),
            Component::CurDir => {}
            _ => direct.push(component),
        }
    }
    direct
}
