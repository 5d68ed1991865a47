//! The whole frontend: from a file on disk to a [`Theory`], and from programs to its first state.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use kcore::{
    Claim, ClaimId, Diagnostic, FileId, OpenState, Proposition, Query, Severity, SourceFile, Sources, Table,
    Theory, Value,
};
use serde::{Deserialize, Serialize};

use crate::definition::{Definition, Scope, Term};
use crate::load::{Spec, parse_input, parse_with_spec};
use crate::lower::{self, Lowered, MODE, PROGRAM, Programs, StreamFaults, TEXT, TermFunction, Unknowns};
use crate::{Backend, Input, Options, Parsed, check, lint, parse_pattern, recovery};

/// Room for the recursion on the most deeply nested rule that the parser accepts.
const STACK_SIZE: usize = 256 << 20;

/// All that a run needs from a definition. It can be cached, and then needs no rule parser.
#[derive(Debug, Serialize, Deserialize)]
pub struct Compiled {
    pub theory: Arc<Theory>,
    /// The pattern that [`compile`] was given.
    pub query: Option<Query>,
    /// One for each of [`Options::propositions`]. They report no variables.
    pub propositions: Vec<Query>,
    /// The claims that [`compile_spec`] found, in source order.
    pub claims: Table<ClaimId, Claim>,
    /// The state that [`compile_open`] made.
    pub start: Option<OpenState>,
    /// One for each term that [`compile_terms`] was given.
    pub terms: Vec<TermFunction>,
    pub programs: kcore::Lazy<Programs>,
    /// What is probably not meant, though it is allowed.
    pub lints: Vec<Diagnostic>,
    /// Those of the pattern and the propositions.
    pub stream_faults: StreamFaults,
    /// Why it cannot be run, if it cannot.
    obstacles: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Compilation {
    /// Every file that was read, and the pattern.
    pub sources: Sources,
    pub inputs: Vec<Input>,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if there are errors.
    pub compiled: Option<Compiled>,
}

/// What the stream cells of a configuration are connected to.
#[derive(Clone, Copy, Debug)]
pub enum Io<'t> {
    /// The standard streams.
    Real,
    /// Nothing: this text is all the input, and output stays in its cell.
    Buffered(&'t str),
}

/// Reads, checks and lowers the definition in a `.k` or `.md` file. `pattern` is the text of a query.
pub fn compile(path: &Path, options: &Options, pattern: Option<&str>) -> Compilation {
    compile_with(path, options, Extras { pattern, ..Extras::default() })
}

/// Checks and lowers a definition that has been parsed, with a function for each of `terms`.
pub fn compile_terms(parsed: Parsed, options: &Options, terms: &[Term]) -> Compilation {
    compile_parsed(parsed, options, Extras { terms, ..Extras::default() })
}

/// Compiles `definition` for the symbolic backend, with the claims, lemmas and functions that a module of
/// `spec` adds. By default that module has the file's name in capitals.
pub fn compile_spec(
    spec: &Path,
    definition: &Path,
    options: &Options,
    spec_module: Option<&str>,
) -> Compilation {
    let options = Options { backend: Backend::Symbolic, ..options.clone() };
    let spec = Some(Spec { path: spec, module: spec_module });
    compile_with(definition, &options, Extras { spec, ..Extras::default() })
}

/// Compiles a definition for the symbolic backend, with its first state. `given` has the text of each
/// configuration variable: a program, or else a term of a rule with an optional `requires`. A variable means
/// the same in all of them.
pub fn compile_open(
    path: &Path,
    options: &Options,
    pattern: Option<&str>,
    given: &[(&str, SourceFile)],
    io: Io,
) -> Compilation {
    let options = Options { backend: Backend::Symbolic, ..options.clone() };
    let mut plain = compile(path, &options, pattern);
    let Some(compiled) = &plain.compiled else { return plain };
    let is_open = |(name, text): &(&str, SourceFile)| {
        let file = plain.sources.push(text.clone());
        let value = compiled.programs.argument(
            &compiled.theory.signature,
            &plain.sources,
            name,
            file,
            Unknowns::Allowed,
        );
        value.is_some_and(|value| value.is_err())
    };
    let (open, closed): (Vec<_>, Vec<_>) = given.iter().cloned().partition(is_open);
    let mut compilation =
        compile_with(path, &options, Extras { pattern, open: Some(&open), ..Extras::default() });
    let Compilation { sources, diagnostics, compiled, .. } = &mut compilation;
    let closed: Vec<_> = closed.into_iter().map(|(name, text)| (name, sources.push(text))).collect();
    let is_open = |name: &str| open.iter().any(|(other, _)| *other == name);
    if let Some(Err(errors)) =
        compiled.as_mut().map(|compiled| compiled.complete(sources, &closed, io, is_open))
    {
        diagnostics.extend(errors);
        *compiled = None;
    }
    compilation
}

/// What is loaded along with a definition.
#[derive(Clone, Copy, Default)]
struct Extras<'e> {
    pattern: Option<&'e str>,
    spec: Option<Spec<'e>>,
    /// The configuration variables whose values are symbolic, if a first state is wanted.
    open: Option<&'e [(&'e str, SourceFile)]>,
    terms: &'e [Term],
}

fn compile_with(path: &Path, options: &Options, extras: Extras) -> Compilation {
    compile_parsed(parse_with_spec(path, extras.spec, options), options, extras)
}

fn compile_parsed(parsed: Parsed, options: &Options, extras: Extras) -> Compilation {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_SIZE);
        match builder.spawn_scoped(scope, || compile_here(parsed, options, extras)) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(error) => Compilation {
                sources: Sources::default(),
                inputs: Vec::new(),
                diagnostics: vec![Diagnostic::error(format!("cannot start a thread: {error}"))],
                compiled: None,
            },
        }
    })
}

fn compile_here(parsed: Parsed, options: &Options, extras: Extras) -> Compilation {
    let Parsed { mut sources, inputs, mut diagnostics, definition, .. } = parsed;
    let lowered = definition.and_then(|definition| {
        check_and_lower(&definition, &inputs, options, extras, &mut sources, &mut diagnostics)
    });
    let compiled =
        lowered.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)).map(|(lowered, lints)| {
            let Lowered {
                theory,
                query,
                propositions,
                claims,
                start,
                terms,
                programs,
                obstacles,
                stream_faults,
                warnings,
            } = lowered;
            diagnostics.extend(warnings);
            diagnostics.extend(
                obstacles.iter().map(|error| Diagnostic { severity: Severity::Warning, ..error.clone() }),
            );
            Compiled {
                theory: Arc::new(theory),
                query,
                propositions,
                claims,
                start,
                terms,
                programs: programs.into(),
                lints,
                stream_faults,
                obstacles,
            }
        });
    let place = |diagnostic: &Diagnostic| diagnostic.labels.first().map(|label| label.span);
    diagnostics.sort_by_key(place);
    diagnostics.dedup();
    Compilation { sources, inputs, diagnostics, compiled }
}

fn check_and_lower<'e>(
    definition: &Definition,
    inputs: &[Input],
    options: &Options,
    extras: Extras<'e>,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<(Lowered, Vec<Diagnostic>)> {
    let modules = definition.imported(definition.roots());
    let productions = modules.iter().flat_map(|&module| &definition.modules[module].productions);
    let scope = Scope::new(definition, productions.copied().collect(), modules.clone());

    let in_syntax = check::syntax(definition, &scope, inputs);
    let (faulty, in_sentences): (Vec<_>, Vec<_>) =
        check::sentences(definition, &scope, inputs).into_iter().unzip();
    let pattern = extras.pattern.map(|text| {
        parse_pattern(
            definition,
            sources.push(SourceFile { name: "<pattern>".into(), text: text.into() }),
            text,
        )
    });
    let propositions = options.propositions.iter().map(|proposition| {
        let (Proposition::Pattern(text) | Proposition::Condition(text)) = proposition;
        let file = sources.push(SourceFile { name: "<proposition>".into(), text: text.as_str().into() });
        Ok((proposition, parse_pattern(definition, file, text)?))
    });
    let propositions: Result<Vec<_>, _> = propositions.collect();
    let mut parse = |(name, source): &(&'e str, SourceFile)| {
        Ok((*name, parse_input(definition, sources.push(source.clone()), &source.text)?))
    };
    let open = extras.open.map(|open| open.iter().map(&mut parse).collect::<Result<Vec<_>, _>>());
    // Lowering would only repeat a fault in the syntax.
    let can_lower = in_syntax.is_empty() && recovery::can_lower(definition, sources);
    diagnostics.extend(in_syntax.into_iter().chain(in_sentences));
    let propositions = propositions.map_err(|error| diagnostics.push(error)).ok()?;
    let open = open.transpose().map_err(|error| diagnostics.push(error)).ok()?;
    let pattern = pattern.transpose().map_err(|error| diagnostics.push(error)).ok().filter(|_| can_lower)?;
    let lowered = lower::lower(
        definition,
        &scope,
        options.backend,
        (pattern.as_ref(), &propositions),
        open.as_deref(),
        extras.terms,
        &faulty,
    );
    let lowered = lowered.map_err(|errors| diagnostics.extend(errors)).ok()?;
    Some((lowered, lint::lint(definition, &scope, sources, inputs)))
}

impl Compiled {
    /// The unevaluated arguments of the theory's initializer. `given` has the text of each configuration
    /// variable, by its name without the `$`.
    pub fn arguments(
        &self,
        sources: &Sources,
        given: &[(&str, FileId)],
        io: Io,
    ) -> Result<Vec<Value>, Vec<Diagnostic>> {
        self.values(sources, given, io, Unknowns::Refused, &|_| false)
    }

    /// Like [`Compiled::arguments`], but it leaves out the variables that are not given.
    pub fn given_arguments(
        &self,
        sources: &Sources,
        given: &[(&str, FileId)],
    ) -> Result<Vec<Value>, Vec<Diagnostic>> {
        let is_open = |name: &str| given.iter().all(|(other, _)| *other != name);
        self.values(sources, given, Io::Real, Unknowns::Refused, &is_open)
    }

    /// The unevaluated configuration in `file`, if that is the KAST JSON of a whole one.
    pub fn configuration(&self, sources: &Sources, file: FileId) -> Result<Option<Value>, Vec<Diagnostic>> {
        let Theory { signature, configuration, .. } = &*self.theory;
        let top = configuration.cells[configuration.top].symbol;
        let term = self
            .programs
            .kast_with(signature, sources, file, top)
            .transpose()
            .map_err(|error| vec![error])?;
        let whole = term.filter(|term| term.head() == top);
        let errors = self.obstacles.iter().chain(self.stream_faults.when_buffered()).cloned().collect_vec();
        if whole.is_some() && !errors.is_empty() { Err(errors) } else { Ok(whole) }
    }

    /// Gives the first state the values of the configuration variables that are not open.
    fn complete(
        &mut self,
        sources: &Sources,
        given: &[(&str, FileId)],
        io: Io,
        is_open: impl Fn(&str) -> bool,
    ) -> Result<(), Vec<Diagnostic>> {
        let names = self.theory.configuration.variables.iter().map(|variable| variable.name.as_str());
        let values = self.values(sources, given, io, Unknowns::Allowed, &is_open)?;
        let values: Vec<_> = names.filter(|name| !is_open(name)).zip(values).collect();
        let signature = &self.theory.signature;
        let complete = |start: &mut OpenState| {
            lower::complete(start, &self.programs, signature, &values)?;
            self.query.iter_mut().try_for_each(|query| lower::share(query, start, signature))
        };
        self.start.iter_mut().try_for_each(complete).map_err(|error| vec![error])
    }

    fn values(
        &self,
        sources: &Sources,
        given: &[(&str, FileId)],
        io: Io,
        unknowns: Unknowns,
        is_open: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Value>, Vec<Diagnostic>> {
        let Theory { signature, configuration, .. } = &*self.theory;
        let mut errors = self.obstacles.clone();
        let declared = |name: &str| configuration.variables.iter().any(|variable| variable.name == name);
        for (name, _) in given.iter().filter(|(name, _)| !declared(name) && ![MODE, TEXT].contains(name)) {
            let known =
                configuration.variables.iter().map(|variable| format!("`${}`", variable.name)).join(", ");
            let note =
                if known.is_empty() { "it has no variables".into() } else { format!("it has {known}") };
            errors.push(Diagnostic::error(format!("the configuration has no variable `${name}`")).note(note));
        }
        let mode = given.iter().rfind(|(name, _)| *name == MODE);
        let is_real = mode.map_or(matches!(io, Io::Real), |&(_, file)| &*sources[file].text != "off");
        errors.extend(
            if is_real { self.stream_faults.when_real() } else { self.stream_faults.when_buffered() }
                .cloned(),
        );
        let mut arguments = Vec::new();
        for name in configuration
            .variables
            .iter()
            .map(|variable| variable.name.as_str())
            .filter(|name| !is_open(name))
        {
            let file = given.iter().rfind(|(other, _)| *other == name).map(|&(_, file)| file);
            match (
                file.and_then(|file| self.programs.argument(signature, sources, name, file, unknowns)),
                name,
                io,
            ) {
                (Some(Ok(value)), ..) => arguments.push(value),
                (Some(Err(error)), ..) => errors.push(error),
                (None, MODE | TEXT, _) if let Some(file) = file => {
                    arguments.push(Value::string(&sources[file].text))
                }
                (None, MODE, Io::Real) => arguments.push(Value::string("on")),
                (None, MODE, Io::Buffered(_)) => arguments.push(Value::string("off")),
                (None, TEXT, Io::Real) => arguments.push(Value::string("")),
                (None, TEXT, Io::Buffered(text)) => arguments.push(Value::string(text)),
                (None, ..) => errors.push(missing(name)),
            }
        }
        if errors.is_empty() { Ok(arguments) } else { Err(errors) }
    }
}

fn missing(name: &str) -> Diagnostic {
    let advice = match name {
        PROGRAM => "name the file that holds the program".to_owned(),
        _ => format!("give it one with `-c {name}=...`"),
    };
    Diagnostic::error(format!("the configuration needs a value for `${name}`")).note(advice)
}
