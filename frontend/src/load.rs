//! The way in: from a file on disk to a parsed [`Definition`].

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use kcore::{Diagnostic, FileId, Sources, Span, Table};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::declare::{self, CellSorts, Graph, STREAMS_MODULE, attributes, cells, generated};
use crate::definition::{
    Attributes, Definition, Import, Key, ModuleId, Place, Sentence, SentenceKind, Visibility,
};
use crate::files::{self, Files};
use crate::grammar::sentences::Purpose;
use crate::outer::ast::{self, Bubble, BubbleKind};
use crate::recovery::{Doubts, Tolerance};
use crate::sentence::{Cause, Clauses, Narrowing, SentenceParser, Written};

/// Room for the recursion on a sentence that is [`Term::DEPTH_LIMIT`](crate::definition::Term::DEPTH_LIMIT) deep.
const STACK_SIZE: usize = 64 << 20;

/// Which of K's `[concrete]` and `[symbolic]` modules take part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Backend {
    #[default]
    Concrete,
    Symbolic,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Options {
    /// By default the file's name in capitals: `FOO` for `foo.k`.
    pub main_module: Option<String>,
    /// By default `FOO-SYNTAX` if there is one, and else the main module.
    pub syntax_module: Option<String>,
    /// Which of several outermost configurations to use: a cell's name, or that of its sort.
    pub top_cell: Option<String>,
    /// Where `requires` looks, after the folder of the file that has it and before the standard modules.
    pub include: Vec<PathBuf>,
    /// Which Markdown code blocks count, as in `k & !draft`. By default `k`.
    pub markdown_selector: Option<String>,
    pub backend: Backend,
    /// Files to lay over the definition, named as in its `requires`. The last module of each in turn imports
    /// the main module, and takes its place. The cells that they declare go beside the configuration.
    pub monitors: Vec<String>,
    /// What to lower along with the definition, to [`Compiled::propositions`](crate::Compiled::propositions).
    pub propositions: Vec<kcore::Proposition>,
    /// Texts to read in place of files, as an editor has them. The paths are [`canonical`](crate::canonical).
    pub buffers: BTreeMap<PathBuf, Arc<str>>,
}

/// A file of claims and lemmas that is loaded on top of a definition.
#[derive(Clone, Copy)]
pub(crate) struct Spec<'s> {
    pub path: &'s Path,
    /// By default the file's name in capitals.
    pub module: Option<&'s str>,
}

/// A path that loading depended on. The result stands while each is as it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub path: PathBuf,
    /// Its exact text is in the sources. `None` if there was no such file.
    pub file: Option<FileId>,
}

#[derive(Clone, Debug)]
pub struct Parsed {
    /// Every file that was read. Those of the standard modules are named `builtin/domains.md` and so on.
    pub sources: Sources,
    /// The text of each, with all but its K code blanked.
    pub code: Table<FileId, Arc<str>>,
    /// The file that the definition was loaded from.
    pub root: Option<FileId>,
    pub inputs: Vec<Input>,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if the modules or their cells are wrong, or some syntax that any sentence might need. A sentence
    /// that does not parse is reported and left out, so there can be both a definition and errors.
    pub definition: Option<Definition>,
}

/// Reads the definition in a `.k` or `.md` file, with the standard modules and all that it requires.
pub fn parse_definition(path: &Path, options: &Options) -> Parsed {
    parse_with_spec(path, None, options)
}

pub(crate) fn parse_with_spec(path: &Path, spec: Option<Spec>, options: &Options) -> Parsed {
    parse_tolerating(path, spec, options, Tolerance::Strict)
}

pub(crate) fn parse_tolerating(
    path: &Path,
    spec: Option<Spec>,
    options: &Options,
    tolerance: Tolerance,
) -> Parsed {
    let parse = || {
        let mut files = files::read(path, spec.map(|spec| spec.path), options, tolerance);
        let definition = resolve(&mut files, path, spec, options).filter(|_| files.cut_faults.is_empty());
        let Files { sources, code, root, inputs, mut diagnostics, cut_faults, .. } = files;
        diagnostics.extend(cut_faults);
        diagnostics.sort_by_key(|diagnostic| diagnostic.labels.first().map(|label| label.span));
        diagnostics.dedup();
        Parsed { sources, code, root, inputs, diagnostics, definition }
    };
    with_deep_stacks(parse).unwrap_or_else(|error| Parsed {
        sources: Sources::default(),
        code: Table::default(),
        root: None,
        inputs: Vec::new(),
        diagnostics: vec![error],
        definition: None,
    })
}

/// Parses `text`, the whole of `file`, as a rule of the main module: a pattern with an optional `requires`.
pub(crate) fn parse_pattern(
    definition: &Definition,
    file: FileId,
    text: &str,
) -> Result<Sentence, Diagnostic> {
    parse_as_rule(definition, file, text, Purpose::Patterns)
}

/// Parses `text`, the whole of `file`, as the symbolic value of a configuration variable.
pub(crate) fn parse_input(definition: &Definition, file: FileId, text: &str) -> Result<Sentence, Diagnostic> {
    parse_as_rule(definition, file, text, Purpose::Inputs)
}

fn parse_as_rule(
    definition: &Definition,
    file: FileId,
    text: &str,
    purpose: Purpose,
) -> Result<Sentence, Diagnostic> {
    with_deep_stacks(|| RuleParser::for_purpose(definition, purpose)?.parse(file, text))?
}

/// Parses any number of texts as rules of the main module. It recurses on the caller's stack.
pub struct RuleParser<'d>(SentenceParser<'d>);

impl<'d> RuleParser<'d> {
    pub fn new(definition: &'d Definition) -> Result<Self, Diagnostic> {
        Self::for_purpose(definition, Purpose::Rules)
    }

    fn for_purpose(definition: &'d Definition, purpose: Purpose) -> Result<Self, Diagnostic> {
        SentenceParser::new(definition, definition.main_module, purpose).map(RuleParser)
    }

    /// `text` is the whole of `file`: what follows the word `rule`, without a label or attributes.
    pub fn parse(&self, file: FileId, text: &str) -> Result<Sentence, Diagnostic> {
        let (span, kind) = (Span::new(file, 0..text.len()), SentenceKind::Rule);
        let Clauses { body, requires, ensures } = self.0.parse(text, span, Narrowing::ForFunctions)?;
        Ok(Sentence { kind, label: None, body, requires, ensures, attributes: Attributes::default(), span })
    }

    /// The error of a text that does not parse, without the long search for its cause.
    pub fn fault(&self, file: FileId, text: &str) -> Option<Diagnostic> {
        let (span, narrowing) = (Span::new(file, 0..text.len()), Narrowing::ForFunctions);
        self.0.read(Written { text, span, narrowing }).err()
    }
}

/// Runs `work`, and what it does in parallel, on threads that have room for the deepest sentence.
pub(crate) fn with_deep_stacks<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Diagnostic> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
    Ok(pool.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?.install(work))
}

/// Each stage reports all that it finds. The next runs unless those faults would only cause more.
fn resolve(files: &mut Files, path: &Path, spec: Option<Spec>, options: &Options) -> Option<Definition> {
    let is_clean = |diagnostics: &[Diagnostic]| !diagnostics.iter().any(Diagnostic::is_error);
    let is_lenient = files.tolerance == Tolerance::Lenient;
    (!files.must_stop()).then_some(())?;
    let graph = declare::graph(files, path, spec, options)?;
    let (earlier, diagnostics) = (files.diagnostics.len(), &mut files.diagnostics);
    let mut definition = declare::syntax(&graph, files.notation, diagnostics);
    definition.prose = std::mem::take(&mut files.prose);
    diagnostics.extend(declare::undeclared_sorts(&definition, CellSorts::Pending));
    if !files.cut_faults.is_empty() && !is_clean(&diagnostics[earlier..]) {
        // A priority, for one, may name a production that has been cut out.
        diagnostics.truncate(earlier);
        return None;
    }
    let conflicts =
        definition.roots().dedup().flat_map(|root| declare::conflicts(&definition, root)).collect_vec();
    let doubts = conflicts.is_empty().then(|| Doubts::of_syntax(&mut definition, &graph, diagnostics));
    diagnostics.extend(conflicts);
    let mut doubts = doubts?.or_else(|| is_lenient.then(Doubts::default))?;
    doubts.add_words(&files.cut_words);
    let mut faults = Vec::new();
    parse_configurations(&mut definition, &graph, options, &mut faults);
    let has_cells = is_clean(&faults);
    let mut configurations = graph.modules.values().flat_map(ast::Module::configurations);
    if !configurations.any(|bubble| doubts.touch(&bubble.text)) {
        diagnostics.extend(faults);
    }
    if !has_cells {
        doubts.add_cells();
    }
    parse_sentences(&mut definition, &graph, &doubts, diagnostics);
    (has_cells || is_lenient).then_some(definition)
}

fn parse_configurations(
    definition: &mut Definition,
    graph: &Graph,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) {
    diagnostics.extend(cells::counter(definition).err());
    generated::sort_functions(definition);
    let used = definition.imported([graph.main, graph.syntax]);
    let added = definition.imported(graph.spec).into_iter().filter(|module| !used.contains(module));
    for bubble in added.flat_map(|module| graph.modules[module].configurations()) {
        let error = Diagnostic::error("a specification cannot declare cells").at(bubble.span);
        diagnostics.push(error.note("check that `--definition` names the definition that it is about"));
    }
    let bubbles = used
        .iter()
        .flat_map(|&module| graph.modules[module].configurations().map(move |bubble| (module, bubble)));
    let parse = |(module, bubble): (ModuleId, &Bubble)| {
        let parser = SentenceParser::new(definition, module, Purpose::Configurations)?;
        parser.parse(&bubble.text, bubble.text_span, Narrowing::ForFunctions)
    };
    let parsed: Vec<_> = bubbles.clone().collect_vec().into_par_iter().map(parse).collect();
    let (parsed, faults): (Vec<_>, Vec<_>) = parsed.into_iter().partition_result();
    if !faults.is_empty() {
        return diagnostics.extend(faults);
    }
    for ((module, bubble), clauses) in bubbles.zip(parsed) {
        cells::configuration(definition, module, bubble, clauses, diagnostics);
    }
    if !diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.extend(cells::top(definition, options.top_cell.as_deref()).err());
        diagnostics.extend(declare::undeclared_sorts(
            definition,
            CellSorts::Declared(&definition.imported(definition.roots())),
        ));
        generated::sort_functions(definition);
    }
}

fn parse_sentences(
    definition: &mut Definition,
    graph: &Graph,
    doubts: &Doubts,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let stream = definition.cells.values().find_map(|cell| cell.attributes.get(Key::Stream));
    let streams = stream.zip(definition.find_module(STREAMS_MODULE)).map(|(attribute, module)| Import {
        module,
        visibility: Visibility::Private,
        span: attribute.span,
    });
    let used = definition.imported(definition.roots().chain(streams.map(|import| import.module)));
    // The largest grammars come last, and should start first.
    let parse =
        |&module: &ModuleId| (module, parse_module(definition, module, &graph.modules[module], doubts));
    let parsed: Vec<_> = used.par_iter().rev().with_max_len(1).map(parse).collect();
    let mut missing: Vec<(ModuleId, ModuleId)> = Vec::new();
    for (module, (sentences, left_out, causes)) in parsed.into_iter().rev() {
        (definition.modules[module].sentences, definition.modules[module].left_out) = (sentences, left_out);
        for Cause { error, needs } in causes {
            // An import that is added to one module also serves those that import it.
            let serves = |&(other, needed): &_| {
                Some(needed) == needs && definition.imported([module]).contains(&other)
            };
            if !missing.iter().any(serves) {
                missing.extend(needs.map(|needed| (module, needed)));
                diagnostics.push(error);
            }
        }
    }
    // Only now, so that the syntax behind streams does not get in the way of the main module's rules.
    definition.modules[graph.main].imports.extend(streams);
}

/// The sentences of a module, the places of those that are left out, and the reasons.
pub(crate) fn parse_module(
    definition: &Definition,
    module: ModuleId,
    written: &ast::Module,
    doubts: &Doubts,
) -> (Vec<Sentence>, Vec<Span>, Vec<Cause>) {
    let kinds = written.bubbles().filter_map(|bubble| match bubble.kind {
        BubbleKind::Sentence(kind) => Some((kind, bubble)),
        BubbleKind::Configuration => None,
    });
    let bubbles = kinds.collect_vec();
    if bubbles.is_empty() {
        return Default::default();
    }
    let plain = |error| Cause { error, needs: None };
    let parser = match SentenceParser::new(definition, module, Purpose::Rules) {
        Ok(parser) => parser,
        Err(error) => return (Vec::new(), vec![written.span], vec![plain(error)]),
    };
    let outcomes: Vec<_> = (bubbles.par_iter())
        .map(|&(kind, bubble)| match doubts.touch(&bubble.text) {
            true => Err(Faults::default()),
            false => parse_sentence(&parser, &written.name.text, kind, bubble),
        })
        .collect();
    let (mut sentences, mut left_out, mut causes, mut unread) = <(Vec<_>, Vec<_>, Vec<_>, Vec<_>)>::default();
    for ((_, bubble), outcome) in bubbles.iter().zip(outcomes) {
        match outcome {
            Ok(sentence) => sentences.push(sentence),
            Err(faults) => {
                left_out.push(bubble.span);
                causes.extend(faults.others.into_iter().map(plain));
                unread.extend(faults.unread.map(|unread| *unread));
            }
        }
    }
    causes.extend(parser.causes(unread));
    (sentences, left_out, causes)
}

/// Why a sentence is left out.
#[derive(Default)]
struct Faults<'b> {
    /// That of its text, whose cause is still to be found.
    unread: Option<Box<(Written<'b>, Diagnostic)>>,
    others: Vec<Diagnostic>,
}

fn parse_sentence<'b>(
    parser: &SentenceParser,
    module: &str,
    kind: SentenceKind,
    bubble: &'b Bubble,
) -> Result<Sentence, Faults<'b>> {
    let place = match kind {
        SentenceKind::Rule => Place::Rule,
        SentenceKind::Claim => Place::Claim,
        SentenceKind::Context => Place::Context,
        SentenceKind::ContextAlias => Place::ContextAlias,
    };
    let mut faults = Vec::new();
    let attributes = attributes::resolve(&bubble.attributes, place, &mut faults);
    let is_equation = attributes.has(Key::Anywhere) || attributes.has(Key::Simplification);
    let narrowing = if is_equation { Narrowing::Always } else { Narrowing::ForFunctions };
    let (written, mut unread) = (Written { text: &bubble.text, span: bubble.text_span, narrowing }, None);
    let clauses = parser.read(written).map_err(|error| unread = Some(Box::new((written, error))));
    if let (Place::Context | Place::ContextAlias, Ok(Clauses { ensures: Some(ensures), .. })) =
        (place, &clauses)
    {
        faults.push(Diagnostic::error("a context cannot have an `ensures` clause").at(ensures.span));
    }
    let (Ok(Clauses { body, requires, ensures }), true) = (clauses, faults.is_empty()) else {
        return Err(Faults { unread, others: faults });
    };
    let label = match &bubble.label {
        Some(label) if kind != SentenceKind::ContextAlias => Some(format!("{module}.{label}")),
        label => label.as_deref().or(attributes.argument(Key::Label)).map(str::to_owned),
    };
    Ok(Sentence { kind, label, body, requires, ensures, attributes, span: bubble.span })
}
