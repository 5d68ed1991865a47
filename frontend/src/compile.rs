//! The whole frontend: from a file on disk to a [`Theory`], and from programs to its first state.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use kcore::{Diagnostic, FileId, Query, Severity, SourceFile, Sources, Theory, Value};
use serde::{Deserialize, Serialize};

use crate::definition::{Definition, Scope};
use crate::lower::{self, Lowered, MODE, PROGRAM, Programs, TEXT};
use crate::{Input, Options, Parsed, check, parse_definition, parse_pattern};

/// Room for the recursion on the most deeply nested rule that the parser accepts.
const STACK_SIZE: usize = 256 << 20;

/// All that a run needs from a definition. It can be cached, and then needs no rule parser.
#[derive(Debug, Serialize, Deserialize)]
pub struct Compiled {
    pub theory: Arc<Theory>,
    /// The pattern that [`compile`] was given.
    pub query: Option<Query>,
    pub programs: Programs,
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
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_SIZE);
        match builder.spawn_scoped(scope, || compile_here(path, options, pattern)) {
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

fn compile_here(path: &Path, options: &Options, pattern: Option<&str>) -> Compilation {
    let Parsed { mut sources, inputs, mut diagnostics, definition } = parse_definition(path, options);
    let pattern =
        pattern.map(|text| (sources.push(SourceFile { name: "<pattern>".into(), text: text.into() }), text));
    let lowered =
        definition.and_then(|definition| check_and_lower(&definition, options, pattern, &mut diagnostics));
    let compiled = lowered.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)).map(|lowered| {
        let Lowered { theory, query, programs, obstacles } = lowered;
        diagnostics.extend(
            obstacles.iter().map(|error| Diagnostic { severity: Severity::Warning, ..error.clone() }),
        );
        Compiled { theory: Arc::new(theory), query, programs, obstacles }
    });
    let place = |diagnostic: &Diagnostic| diagnostic.labels.first().map(|label| label.span);
    diagnostics.sort_by_key(place);
    diagnostics.dedup();
    Compilation { sources, inputs, diagnostics, compiled }
}

fn check_and_lower(
    definition: &Definition,
    options: &Options,
    pattern: Option<(FileId, &str)>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Lowered> {
    let all_parsed = !diagnostics.iter().any(Diagnostic::is_error);
    let modules = definition.imported([definition.main_module, definition.syntax_module]);
    let productions = modules.iter().flat_map(|&module| &definition.modules[module].productions);
    let scope = Scope::new(definition, productions.copied().collect(), modules.clone());

    let in_syntax = check::syntax(definition, &scope);
    let (faulty, in_sentences): (Vec<_>, Vec<_>) = check::sentences(definition, &scope).into_iter().unzip();
    let pattern = pattern.map(|(file, text)| parse_pattern(definition, file, text)).transpose();
    // Lowering would only repeat a fault in the syntax, or trip over a macro that did not parse.
    let can_lower = all_parsed && in_syntax.is_empty();
    diagnostics.extend(in_syntax.into_iter().chain(in_sentences));
    let pattern = pattern.map_err(|error| diagnostics.push(error)).ok().filter(|_| can_lower)?;
    let lowered = lower::lower(definition, &scope, options.backend, pattern.as_ref(), &faulty);
    lowered.map_err(|errors| diagnostics.extend(errors)).ok()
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
        let Theory { signature, configuration, .. } = &*self.theory;
        let mut errors = self.obstacles.clone();
        let declared = |name: &str| configuration.variables.iter().any(|variable| variable.name == name);
        for (name, _) in given.iter().filter(|(name, _)| !declared(name)) {
            let known =
                configuration.variables.iter().map(|variable| format!("`${}`", variable.name)).join(", ");
            let note =
                if known.is_empty() { "it has no variables".into() } else { format!("it has {known}") };
            errors.push(Diagnostic::error(format!("the configuration has no variable `${name}`")).note(note));
        }
        let mut arguments = Vec::new();
        for name in configuration.variables.iter().map(|variable| variable.name.as_str()) {
            let file = given.iter().rfind(|(other, _)| *other == name).map(|&(_, file)| file);
            match (file.and_then(|file| self.programs.argument(signature, sources, name, file)), name, io) {
                (Some(Ok(value)), ..) => arguments.push(value),
                (Some(Err(error)), ..) => errors.push(error),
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
        PROGRAM => "name a program after the definition".to_owned(),
        _ => format!("give it one with `-c {name}=...`"),
    };
    Diagnostic::error(format!("the configuration needs a value for `${name}`")).note(advice)
}
