//! Search and model checking: all that a program can do, under all nondeterminism.
//!
//! ```
//! use kite::search::{Resources, Wanted};
//! use kite::{Cache, Definition, Options, Source};
//!
//! let pattern = Some("<printed> ListItem(Count) </printed>");
//! let threads = Definition::load_with_pattern("examples/threads/threads.md", &Options::default(), pattern, Cache::none())?;
//! let program = [("PGM", Source::open("examples/threads/race.threads")?)];
//! let findings = threads.search(program, Wanted::default(), Resources::default(), &mut |_| std::ops::ControlFlow::Continue(()))?;
//! assert_eq!(findings.solutions.answers.len(), 2);
//! # Ok::<(), kite::Report>(())
//! ```
//!
//! A search touches no file and starts no process.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::thread;

use kcore::matching::top_sort;
use kcore::print::{self, Operand, Printer};
use kcore::{Diagnostic, Query, Sources, Variable};
use kite_explore::Compiled;
pub use kite_explore::ltl::{Checked, Counterexample, Formula, Monitored, Sequel, Verdict};
pub use kite_explore::{
    Change, Counts, Ending, Findings, Graph, Limits, MOST_DRAWN, Scope, Step, Wanted, Watcher,
};
use kite_symbolic::rewrite::{Answer, Answers, Final};

use crate::{Definition, Format, Report, Source};

/// What a search may use.
#[derive(Clone, Copy, Debug)]
pub struct Resources {
    /// Of depth and of memory.
    pub limits: Limits,
    /// A symbolic search uses one.
    pub threads: NonZeroUsize,
}

/// Any depth, 4 GiB, and a thread for each core.
impl Default for Resources {
    fn default() -> Resources {
        let threads = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Resources { limits: Limits { depth: None, memory: 4 << 30 }, threads }
    }
}

/// Reads a temporal formula. To check it, load the definition with its [propositions](crate::Options::propositions).
pub fn formula(text: Source) -> Result<Formula, Report> {
    let mut sources = Sources::default();
    let file = sources.push(text.into());
    Formula::parse(&sources[file].text, file).map_err(|error| Report { diagnostics: vec![error], sources })
}

impl Definition {
    /// The states that match the pattern of [`Definition::load_with_pattern`], or else the states themselves.
    /// `variables` is as for [`Definition::start`]; input and output stay in their cells.
    pub fn search<'n>(
        &self,
        variables: impl IntoIterator<Item = (&'n str, Source)>,
        wanted: Wanted,
        resources: Resources,
        watcher: Watcher,
    ) -> Result<Findings, Report> {
        let mut system = self.system(variables, self.compiled().query.as_slice(), resources)?;
        Ok(kite_explore::search(&mut system, wanted, resources.limits, watcher))
    }

    /// Whether the formula holds on every run.
    pub fn model_check<'n>(
        &self,
        variables: impl IntoIterator<Item = (&'n str, Source)>,
        formula: &Formula,
        wants_graph: bool,
        resources: Resources,
        watcher: Watcher,
    ) -> Result<Checked, Report> {
        let mut system = self.system(variables, self.propositions(formula)?, resources)?;
        let checked = kite_explore::ltl::check(&mut system, formula, wants_graph, resources.limits, watcher);
        checked.map_err(|error| self.report(error))
    }

    /// Writes some of the solutions as K does, joined by `#Or`.
    pub fn write_solutions(
        &self,
        solutions: &Answers,
        which: Range<usize>,
        format: Format,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let names = self.reported();
        let branches = solutions.answers[which].iter().map(|Answer { values, condition }| {
            let bindings = names.iter().zip(values.iter().map(|value| self.operand(value, format))).collect();
            print::Branch { configuration: None, bindings, condition }
        });
        let printer = Printer::new(&solutions.signature).hiding_generated_cells(&self.theory().configuration);
        printer.write_branches(&branches.collect::<Vec<_>>(), &solutions.variables, format, out)
    }

    /// The variables that each solution has values for.
    pub fn reported(&self) -> Vec<Variable> {
        match &self.compiled().query {
            Some(query) => query.reported.iter().map(|&variable| query.variables[variable].clone()).collect(),
            None => vec![Variable { name: "Result".into(), sort: top_sort(self.theory()) }],
        }
    }

    pub(crate) fn operand<'f>(&self, result: &'f Final, format: Format) -> Operand<'f> {
        match result {
            Final::Ground(value) => Operand::Ground(self.language().as_shown(value, format)),
            Final::Symbolic(term) => Operand::Symbolic(term),
        }
    }

    pub(crate) fn propositions(&self, formula: &Formula) -> Result<&[Query], Report> {
        let queries =
            Some(&self.compiled().propositions[..]).filter(|all| all.len() == formula.propositions().len());
        Ok(queries.ok_or_else(|| {
            Diagnostic::error("the definition was loaded without the formula's propositions")
        })?)
    }

    fn system<'n>(
        &self,
        variables: impl IntoIterator<Item = (&'n str, Source)>,
        queries: &[Query],
        Resources { limits, threads }: Resources,
    ) -> Result<Compiled, Report> {
        let variables: Vec<_> = variables.into_iter().collect();
        let start = match self.language().whole_configuration(&variables)? {
            Some(whole) => whole,
            None => {
                let arguments = self.language().arguments(variables, kite_frontend::Io::Buffered(""))?;
                kcore::Value::node(self.theory().configuration.initializer, arguments)
            }
        };
        Compiled::new(self.interpreter(), start, queries, limits.memory, threads)
            .map_err(|error| self.report(error))
    }
}
