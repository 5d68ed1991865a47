//! A project's tests: programs that must print what is expected, and claims that must get their verdicts.

mod claims;
mod coverage;
mod discovery;
mod program;
mod results;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::num::NonZeroUsize;
use std::path::PathBuf;

pub use coverage::{Coverage, Reach};
pub use results::{Case, Outcome, Results};

use crate::project::{Program, Project, Subject};
use crate::prove::{Plan, Watcher};
use crate::{Cache, Definition, Diagnostic, Report, workers};
use discovery::Test;

/// Which tests to run, and how. Every program runs in a [sealed](crate::World::seal) world.
///
/// ```
/// use kite::suite::Suite;
/// use kite::{Cache, project::Project};
///
/// let project = Project::find("examples/calc".as_ref())?.expect("the calculator is a project");
/// let results = Suite { measures_coverage: true, ..Suite::new(project) }.run(&Cache::none, &())?;
/// assert!(results.all_passed());
/// assert!(results.coverage.is_some_and(|coverage| coverage.rules().all(|rule| rule.count > 0)));
/// # Ok::<(), kite::Report>(())
/// ```
#[derive(Clone)]
pub struct Suite {
    /// It says which files are tests, and of what.
    pub project: Project,
    /// The files and folders to take tests from. With none, it is the project's folder.
    pub paths: Vec<PathBuf>,
    /// A test's name must contain one of these, if there are any.
    pub filters: Vec<String>,
    /// A test's name must contain none of these.
    pub skips: Vec<String>,
    /// The only kind of test to run.
    pub only: Option<Kind>,
    /// Whether what a program prints becomes its expected output.
    pub blesses: bool,
    /// Whether to count the rules that the programs apply.
    pub measures_coverage: bool,
    /// For every proof. Its number of jobs and its limit on time are also those of the programs.
    pub plan: Plan,
}

/// The two kinds of test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Runs.
    Programs,
    /// Proofs.
    Claims,
}

type Definitions<'t> = HashMap<(&'t Subject, Option<&'t str>), Definition>;

impl Suite {
    /// All the tests of a project.
    pub fn new(project: Project) -> Suite {
        Suite {
            project,
            paths: Vec::new(),
            filters: Vec::new(),
            skips: Vec::new(),
            only: None,
            blesses: false,
            measures_coverage: false,
            plan: Plan::default(),
        }
    }

    /// `cache` is called for each definition and specification. An error means that there is no test to run, or
    /// that the programs' definition is wrong.
    pub fn run(&self, cache: &(dyn Fn() -> Cache + Sync), watcher: &dyn Watcher) -> Result<Results, Report> {
        let tests = discovery::find(self)?;
        let programs: Vec<&Program> = tests.iter().filter_map(Test::program).collect();
        let definitions = load(&programs, cache)?;
        // The files of claims share the jobs.
        let share = self.plan.jobs.get().div_ceil((tests.len() - programs.len()).max(1));
        let plan = Plan { jobs: NonZeroUsize::new(share).unwrap_or(NonZeroUsize::MIN), ..self.plan.clone() };

        watcher.planned(programs.len());
        let outcomes = workers::map(&tests, self.plan.jobs, |test| match test {
            Test::Program(file, program) => {
                let definition = &definitions[&key(program)];
                let (case, counts) = program::test(self, definition, file, program, watcher);
                (vec![case], counts.map(|counts| (definition, counts)))
            }
            Test::Claims(file, claims) => (claims::test(self, &plan, file, claims, cache(), watcher), None),
            Test::Orphan(file) => (vec![program::orphan(file)], None),
        })?;

        let mut coverage = self.measures_coverage.then(|| Coverage::of(definitions.values()));
        let mut cases = Vec::new();
        for (own, counts) in outcomes {
            cases.extend(own);
            coverage.as_mut().zip(counts).into_iter().for_each(|(all, (of, counts))| all.add(of, &counts));
        }
        if cases.is_empty() { Err(self.nothing_to_run().into()) } else { Ok(Results { cases, coverage }) }
    }

    fn selects(&self, name: &str) -> bool {
        !self.is_skipped(name)
            && (self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter)))
    }

    fn is_skipped(&self, name: &str) -> bool {
        self.skips.iter().any(|skip| name.contains(skip))
    }

    fn nothing_to_run(&self) -> Diagnostic {
        if !self.filters.is_empty() || !self.skips.is_empty() || self.only.is_some() {
            return Diagnostic::error("the filters leave no test to run");
        }
        Diagnostic::error("there are no tests")
            .note("a program is a test once it has an expected output, which `kite test PROGRAM --bless` writes")
            .note("claims are taken from files named like `sum-spec.k`")
    }
}

fn key(program: &Program) -> (&Subject, Option<&str>) {
    (&program.subject, program.pattern.as_deref())
}

fn load<'t>(programs: &[&'t Program], cache: &dyn Fn() -> Cache) -> Result<Definitions<'t>, Report> {
    let mut definitions = Definitions::new();
    for &program in programs {
        let (subject, pattern) = key(program);
        if let Entry::Vacant(entry) = definitions.entry((subject, pattern)) {
            let definition =
                Definition::load_with_pattern(&subject.definition, &subject.options, pattern, cache())?;
            entry.insert(definition).check_runnable()?;
        }
    }
    Ok(definitions)
}
