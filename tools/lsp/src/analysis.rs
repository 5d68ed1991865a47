//! One load of a subject: its diagnostics at once, and its index when a request needs that.

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};

use kcore::Diagnostic;
use kite_frontend::definition::Definition;
use kite_frontend::index::{Entity, Index, Mention};
use kite_frontend::written::{Written, parse_imported};
use kite_frontend::{Compilation, Options, Parsed, Tolerance, canonical, compile_terms};

use crate::Subject;
use crate::files::Files;
use crate::survey::{Buffers, read};

pub struct Analysis {
    pub subject: Subject,
    pub files: Files,
    pub diagnostics: Vec<Diagnostic>,
    /// The rules of its theory, if it compiled.
    pub rule_count: Option<usize>,
    /// For the slow checks to take. A specification gets none, as in `kite prove`.
    pub compilation: Cell<Option<Compilation>>,
    /// Those of the subject, with the buffers.
    options: Options,
    parsed: Parsed,
    library: Option<PathBuf>,
    reading: OnceCell<Reading>,
}

/// As much as can be understood of a subject, whatever its faults.
pub struct Reading {
    pub files: Files,
    pub written: Written,
    pub index: Index,
}

impl Analysis {
    pub fn new(subject: Subject, buffers: Buffers, library: Option<&Path>) -> Analysis {
        let options = Options { buffers, ..subject.options.clone() };
        let parsed = parse(&subject, &options, Tolerance::Strict);
        let compilation = compile_terms(parsed.clone(), &options, &[]);
        let linted = compilation.compiled.as_ref().filter(|_| subject.specification.is_none());
        let lints = linted.iter().flat_map(|compiled| &compiled.lints);
        Analysis {
            files: Files::new(&parsed, &options, library),
            diagnostics: compilation.diagnostics.iter().chain(lints).cloned().collect(),
            rule_count: compilation.compiled.as_ref().map(|compiled| compiled.theory.rules.len()),
            compilation: Cell::new(linted.is_some().then_some(compilation)),
            subject,
            options,
            parsed,
            library: library.map(Path::to_owned),
            reading: OnceCell::new(),
        }
    }

    /// Whether each file that it read has the same text, and each that it looked for is still missing.
    pub fn is_current(&self, buffers: &Buffers) -> bool {
        self.parsed.root.is_some()
            && self.parsed.inputs.iter().all(|input| {
                let text = input.file.map(|file| &self.parsed.sources[file].text);
                read(&canonical(&input.path), buffers).as_ref() == text
            })
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
    }

    pub fn reading(&self) -> &Reading {
        self.reading.get_or_init(|| {
            let written = Written::new(match self.parsed.definition {
                Some(_) => self.parsed.clone(),
                None => parse(&self.subject, &self.options, Tolerance::Lenient),
            });
            let files = Files::new(&written.parsed, &self.options, self.library.as_deref());
            Reading { files, index: Index::new(&written), written }
        })
    }
}

impl Reading {
    pub fn definition(&self) -> Option<&Definition> {
        self.written.parsed.definition.as_ref()
    }

    /// False for a cell in a module that does not import its configuration, and so means another of that name.
    pub fn can_see(&self, mention: &Mention) -> bool {
        let sees = || {
            let cell = matches!(mention.entity, Entity::Cell(_)).then_some(&mention.entity)?;
            let (definition, place) = (self.definition()?, mention.span);
            let home = definition.find_module(&self.index.declarations.get(cell)?.module)?;
            let (here, _) = definition.modules.iter().find(|(_, module)| {
                module.span.file == place.file && module.span.range().contains(&(place.start as usize))
            })?;
            Some(definition.imported([here]).contains(&home))
        };
        sees().unwrap_or(true)
    }
}

fn parse(subject: &Subject, options: &Options, tolerance: Tolerance) -> Parsed {
    let specification =
        subject.specification.as_ref().map(|claims| (&*claims.file, claims.module.as_deref()));
    parse_imported(&subject.definition, specification, options, tolerance)
}
