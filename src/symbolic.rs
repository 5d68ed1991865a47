//! Runs on the symbolic backend, whose input may hold unknowns and whose result is a set of branches.

use std::io::{self, Write};
use std::path::Path;

use itertools::Itertools;
use kcore::print::{self, Printer};
use kcore::{Literal, Term};
use kite_debug::Speller;
use kite_explore::{Findings, Limits, Symbolic, Wanted, Watcher};
use kite_frontend::Io;
use kite_run::cells::exit_status;
use kite_symbolic::rewrite::{self, Final, Probe, Rules, Start};

use crate::load::Loaded;
use crate::{
    Backend, Cache, Definition, Explanation, Format, Options, Question, Report, Source, Value, World,
};

const MOST_EXPLAINED: usize = 3;

/// A definition with the input to run it on. Each input is a program, or else a term written as in a rule,
/// with variables and an optional `requires`.
///
/// ```
/// use kite::{Cache, Options, Source, SymbolicRun, World};
///
/// let program = Source::new("sign", "if (N:Int < 0) { print(0); } else { print(1); }");
/// let (imp, options) = ("examples/imp/imp.md", Options::default());
/// let run = SymbolicRun::load(imp, &options, None, [("PGM", program)], Cache::none())?;
/// let branches = run.explore(World::sealed(), None)?;
/// assert_eq!(branches.conditions().len(), 2);
/// assert!(branches.conditions().contains(&vec!["N <Int 0".to_owned()]));
/// # Ok::<(), kite::Report>(())
/// ```
pub struct SymbolicRun {
    definition: Definition,
    /// Those of the initializer, unless the definition was compiled together with a first state.
    arguments: Vec<Value>,
}

/// Where each path of a [`SymbolicRun`] ends, and under what condition.
pub struct Branches<'r> {
    definition: &'r Definition,
    run: rewrite::Run,
}

impl SymbolicRun {
    /// The arguments are those of [`Definition::load_with_pattern`] and [`Definition::start`]. The
    /// definition's `[symbolic]` modules are taken, whatever the options say.
    pub fn load<'n>(
        path: impl AsRef<Path>,
        options: &Options,
        pattern: Option<&str>,
        variables: impl IntoIterator<Item = (&'n str, Source)>,
        cache: Cache,
    ) -> Result<SymbolicRun, Report> {
        let options = Options { backend: Backend::Symbolic, ..options.clone() };
        let variables: Vec<_> = variables.into_iter().collect();
        let definition = Definition::load_with_pattern(&path, &options, pattern, cache)?;
        if let Ok(arguments) = definition.language().arguments(variables.iter().cloned(), Io::Real) {
            return Ok(SymbolicRun { definition, arguments });
        }
        let given: Vec<_> = variables.into_iter().map(|(name, text)| (name, text.into())).collect();
        let open = kite_frontend::compile_open(path.as_ref(), &options, pattern, &given, Io::Real);
        Ok(SymbolicRun {
            definition: Definition::new(Loaded::new(open)?, Cache::none()),
            arguments: Vec::new(),
        })
    }

    /// Follows every path until no rule applies, or for `depth` rules.
    pub fn explore(&self, world: World, depth: Option<u64>) -> Result<Branches<'_>, Report> {
        let (definition, compiled) = (&self.definition, self.definition.compiled());
        let run = Rules::new(&compiled.theory)
            .and_then(|rules| rewrite::run(&rules, self.start(), world, depth, compiled.query.as_ref()));
        Ok(Branches { definition, run: run.map_err(|error| definition.report(error))? })
    }

    /// Like [`Definition::search`], with a path condition for each solution. It also gives a warning for each call
    /// without a value at which a path ended.
    pub fn search(
        &self,
        wanted: Wanted,
        limits: Limits,
        watcher: Watcher,
    ) -> Result<(Findings, Report), Report> {
        let (definition, compiled) = (&self.definition, self.definition.compiled());
        let rules = Rules::new(&compiled.theory).map_err(|error| definition.report(error))?;
        let mut system = Symbolic::new(&rules, self.start(), compiled.query.as_ref(), limits.memory)
            .map_err(|error| definition.report(error))?;
        let findings = kite_explore::search(&mut system, wanted, limits, watcher);
        Ok((findings, Report { diagnostics: system.warnings().to_vec(), ..definition.warnings() }))
    }

    /// The definition that its results are of.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    fn start(&self) -> Start<'_> {
        let open = self.definition.compiled().start.as_ref();
        open.map_or_else(|| Start::Arguments(self.arguments.clone()), Start::Open)
    }
}

impl Branches<'_> {
    /// The conjuncts of each branch's path condition, in the definition's syntax.
    pub fn conditions(&self) -> Vec<Vec<String>> {
        let formula = |term| print::formula(&self.run.signature, term, &self.run.variables);
        self.run.branches.iter().map(|branch| branch.condition.iter().map(formula).collect()).collect()
    }

    /// A warning for each branch that ended at a call without a value.
    pub fn warnings(&self) -> Report {
        let diagnostics = self
            .run
            .branches
            .iter()
            .filter_map(|branch| branch.warning.clone())
            .unique_by(|warning| warning.message.clone());
        Report { diagnostics: diagnostics.collect(), ..self.definition.warnings() }
    }

    /// Answers the question for the first few branches that end because no rule applies.
    pub fn why(&self, question: Question) -> Result<Explanation, Report> {
        let (theory, sources) = (self.definition.theory(), self.definition.sources());
        let stuck = self.run.branches.iter().filter_map(|branch| branch.stuck.as_ref());
        let mut asked = stuck.filter(|state| question.concerns(theory, state)).peekable();
        if asked.peek().is_none() {
            return Ok(Explanation::default());
        }
        let rules = Rules::new(theory).map_err(|error| self.definition.report(error))?;
        let (mut probe, speller) = (Probe::of_run(&rules), Speller::new(theory));
        let accounts =
            asked.flat_map(|state| kite_debug::explain(&mut probe, &speller, sources, state, question).0);
        Ok(Explanation(accounts.take(MOST_EXPLAINED).collect()))
    }

    /// Writes the branches as K does, joined by `#Or`. Each is a configuration, or a match of the pattern if
    /// there is one, joined to its path condition by `#And`.
    pub fn write(&self, format: Format, out: &mut impl Write) -> io::Result<()> {
        let operand = |result| self.definition.operand(result, format);
        let mut shown = Vec::new();
        for rewrite::Branch { configuration, condition, matches, .. } in &self.run.branches {
            let Some(query) = &self.definition.compiled().query else {
                let configuration = Some(operand(configuration));
                shown.push(print::Branch { configuration, bindings: Vec::new(), condition });
                continue;
            };
            for values in matches {
                let names = query.reported.iter().map(|&variable| &query.variables[variable]);
                let bindings = names.zip(values.iter().map(operand)).collect();
                shown.push(print::Branch { configuration: None, bindings, condition });
            }
        }
        let printer =
            Printer::new(&self.run.signature).hiding_generated_cells(&self.definition.theory().configuration);
        printer.write_branches(&shown, &self.run.variables, format, out)
    }

    /// The greatest of the branches' [exit statuses](crate::Run::exit_status), of those that are known.
    pub fn exit_status(&self) -> Option<u8> {
        let theory = self.definition.theory();
        let exit = theory.configuration.cells[theory.configuration.exit?].symbol;
        let status = |branch: &rewrite::Branch| match &branch.configuration {
            Final::Ground(configuration) => exit_status(theory, configuration),
            Final::Symbolic(configuration) => {
                let mut status = None;
                configuration.walk(&mut |term| {
                    if let Term::Apply(cell, content) = term
                        && *cell == exit
                        && let [Term::Literal(Literal::Int(number))] = &content[..]
                    {
                        status = Some(number & u8::MAX);
                    }
                });
                status
            }
        };
        self.run.branches.iter().filter_map(status).max()
    }
}
