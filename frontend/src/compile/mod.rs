//! The whole frontend: from a file on disk to a [`Theory`].

mod arguments;

use std::path::Path;
use std::sync::Arc;

use kcore::{
    Claim, ClaimId, Diagnostic, OpenState, Proposition, Query, Severity, SourceFile, Sources, Table, Theory,
};
use serde::{Deserialize, Serialize};

use crate::definition::{Definition, Term};
use crate::load::{Spec, parse_input, parse_pattern, parse_with_spec};
use crate::lower::{self, Lowered, Programs, StreamFaults, TermFunction, Unknowns};
use crate::{Backend, Input, Options, Parsed, check, lint, recovery};
pub use arguments::Io;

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
    let scope = definition.scope(definition.roots());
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
