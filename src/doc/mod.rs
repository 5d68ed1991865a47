//! The readable specification of a definition.

mod machine;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread;

use kcore::{Diagnostic, SourceFile};
use kite_doc::{Corpus, Coverage, Draft, Verdict};
use kite_frontend::written::{Written, parse_written};
use kite_symbolic::rewrite::Rules;

pub use kite_doc::{Document, Files, Format, Server, save};

use crate::load::Loaded;
use crate::prove::{Grounds, Specification};
use crate::{Backend, Cache, Definition, Options, Report};
use machine::Examples;

/// What to document.
///
/// ```
/// use kite::doc::{Format, Subject};
///
/// let subject = Subject { definition: "examples/imp/imp.md".into(), ..Subject::default() };
/// let (document, warnings) = subject.document(&mut Vec::new())?;
/// assert!(warnings.diagnostics.is_empty());
/// assert!(document.render(Format::Html)?.contains_key("index.html"));
/// # Ok::<(), kite::Report>(())
/// ```
#[derive(Clone, Default)]
pub struct Subject {
    /// A `.k` or `.md` file, `evm`, or `builtin` for the standard modules.
    pub definition: PathBuf,
    /// How to load it.
    pub options: Options,
    /// Files of claims about it.
    pub specifications: Vec<PathBuf>,
    /// The module that holds their claims, unless each is named after its file.
    pub spec_module: Option<String>,
    /// A folder in which their proofs were saved.
    pub proofs: Option<PathBuf>,
    /// An lcov file that says how often tests reached each rule.
    pub coverage: Option<PathBuf>,
}

impl Subject {
    /// The document, with its examples run in a sealed world, and the warnings about its prose. Whatever the
    /// outcome, `inputs` gets the paths that it depends on.
    pub fn document(&self, inputs: &mut Vec<PathBuf>) -> Result<(Document, Report), Report> {
        inputs.extend([&self.definition].into_iter().chain(&self.specifications).cloned());
        inputs.extend(self.proofs.iter().chain(&self.coverage).cloned());
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(kite_doc::STACK_SIZE);
            let thread = builder.spawn_scoped(scope, || self.document_here(inputs));
            let thread =
                thread.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn document_here(&self, inputs: &mut Vec<PathBuf>) -> Result<(Document, Report), Report> {
        let written = self.read(None, self.options.backend, inputs)?;
        let (parsed, mut warnings) = (written.parsed.clone(), Vec::new());
        let mut corpus =
            Corpus::new(written).ok_or_else(|| Diagnostic::error("the definition is a standard file"))?;
        if corpus.lacks_modules() {
            let other =
                if self.options.backend == Backend::Concrete { Backend::Symbolic } else { Backend::Concrete };
            // If they do not parse, their rules are shown as they are written.
            self.read(None, other, inputs).into_iter().for_each(|reading| corpus.add_reading(reading));
        }
        for path in &self.specifications {
            let specification = self.read(Some(path), Backend::Symbolic, inputs)?;
            corpus.add_specification(specification, self.verdicts(path, &mut warnings)?);
        }
        if let Some(path) = &self.coverage {
            add_coverage(&mut corpus, path)?;
        }

        let draft = Draft::new(&corpus);
        inputs.extend_from_slice(draft.inputs());
        let mut compilation = kite_frontend::compile_terms(parsed, &self.options, draft.terms());
        compilation.sources = corpus.sources.clone();
        let definition = Definition::new(Loaded::new(compilation)?, Cache::none());
        let rules = std::cell::LazyCell::new(|| Rules::new(definition.theory()));
        let (document, diagnostics) = draft.finish(&mut Examples::new(&definition, &|| rules.as_ref()));
        warnings.extend(diagnostics);
        let report = Report { diagnostics: warnings, sources: corpus.sources };
        if report.has_errors() { Err(report) } else { Ok((document, report)) }
    }

    fn read(
        &self,
        specification: Option<&Path>,
        backend: Backend,
        inputs: &mut Vec<PathBuf>,
    ) -> Result<Written, Report> {
        let specification = specification.map(|path| (path, self.spec_module.as_deref()));
        let written =
            parse_written(&self.definition, specification, &Options { backend, ..self.options.clone() });
        inputs.extend(written.parsed.inputs.iter().map(|input| input.path.clone()));
        if written.parsed.diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Report { diagnostics: written.parsed.diagnostics, sources: written.parsed.sources });
        }
        Ok(written)
    }

    fn verdicts(
        &self,
        path: &Path,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<(kcore::Span, Verdict)>, Report> {
        let Some(folder) = &self.proofs else { return Ok(Vec::new()) };
        let module = self.spec_module.as_deref();
        let recalled = Specification::load(path, &self.definition, &self.options, module, Cache::none())?
            .recall(folder)?;
        warnings.extend(recalled.warnings);
        let verdict = |grounds: Option<Grounds>| {
            grounds.map_or(Verdict::Unproved, |grounds| Verdict::Proved(trust(&grounds)))
        };
        Ok(recalled.claims.into_iter().map(|(span, grounds)| (span, verdict(grounds))).collect())
    }
}

fn trust(grounds: &Grounds) -> Vec<String> {
    let counted = |count: usize, noun: &str| {
        (count > 0).then(|| format!("{count} {noun}{}", if count > 1 { "s" } else { "" }))
    };
    let definedness = grounds.assumes_definedness.then(|| "that calls have values".to_owned());
    let hashes = grounds.has_ideal_hashes.then(|| "ideal hashes".to_owned());
    [
        counted(grounds.lemmas, "lemma"),
        counted(grounds.trusted_rules, "trusted rule"),
        counted(grounds.trusted_claims, "trusted claim"),
        hashes,
        definedness,
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn add_coverage(corpus: &mut Corpus, path: &Path) -> Result<(), Report> {
    let name = path.display().to_string();
    let text = kite_frontend::read_text(&name, File::open(path))?;
    let mut sources = kcore::Sources::default();
    let file = sources.push(SourceFile { name, text: text.as_str().into() });
    corpus.add_coverage(
        Coverage::read(path, file, &text).map_err(|error| Report { diagnostics: vec![error], sources })?,
    );
    Ok(())
}
