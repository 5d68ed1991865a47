//! `kite test`: runs programs against their expected outputs, and proves claims.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use kite::project::{Project, Subject};
use kite::prove::Plan;
use kite::suite::{Kind, Suite};
use kite::{Cache, Replacement, Report};

use crate::definition::ModuleArguments;
use crate::limits::LimitArguments;
use crate::progress::Progress;
use crate::{input, output};

const EXAMPLES: &str = "\
Examples:
  kite test                              All the tests of the project
  kite test tests/new.imp --bless        Make a program a test, or accept its new output
  kite test --filter sum --junit report.xml
  kite test --coverage && kite doc --coverage lcov.info
  kite test programs --definition imp.k  With no kite.toml

A program must print what PROGRAM.out holds, and reads any PROGRAM.in. The claims of NAME-spec.k
must be proved, and those of NAME-false-spec.k refuted. --timeout also limits each program.
Files and processes are out of reach.

The exit status is 0 if every test passes, 1 if any fails, and 2 after an error.";

const TRACEFILE: &str = "lcov.info";

/// Run programs against their expected outputs, and prove claims
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Programs, files of claims, or folders of them [default: the project's folder]
    paths: Vec<PathBuf>,

    /// The K definition to test [default: that of kite.toml]
    #[arg(long, short)]
    definition: PathBuf,

    /// The text of the configuration variable $VAR (repeatable)
    #[arg(short = 'c', value_name = "VAR=TEXT", value_parser = input::binding)]
    variables: Vec<(String, String)>,

    /// Run only the tests whose names contain this (repeatable)
    #[arg(long = "filter", short, value_name = "TEXT")]
    filters: Vec<String>,

    /// Leave out the tests whose names contain this (repeatable)
    #[arg(long = "skip", value_name = "TEXT")]
    skips: Vec<String>,

    /// Run only one kind of test
    #[arg(long, value_name = "KIND")]
    only: Option<Only>,

    /// Write what each program prints as its expected output
    #[arg(long)]
    bless: bool,

    /// List the rules that no program reaches, and write lcov.info in the project's folder
    #[arg(long)]
    coverage: bool,

    /// Write the coverage to this file instead
    #[arg(long, value_name = "FILE", requires = "coverage")]
    lcov: Option<PathBuf>,

    /// Count undefined paths and impossible preconditions as proved, as K does
    #[arg(long)]
    assume_defined: bool,

    /// How many tests to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Write the report as JSON
    #[arg(long)]
    json: bool,

    /// Also write the report to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    limits: LimitArguments,

    #[command(flatten)]
    modules: ModuleArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Only {
    Programs,
    Claims,
}

pub fn execute(arguments: Arguments, project: Option<Project>) -> Result<ExitCode, Report> {
    let suite = arguments.suite(project.unwrap_or_default());
    let tracefile = arguments.lcov.clone().unwrap_or_else(|| suite.project.folder.join(TRACEFILE));
    let lcov = arguments.coverage.then(|| Replacement::of_report(&tracefile, "TN:")).transpose()?;
    let junit = arguments.junit.as_deref().map(|path| Replacement::of_report(path, "<?xml")).transpose()?;

    let results = suite.run(&Cache::user, &Progress::new(suite.plan.limits.time))?;
    output::conclude(arguments.json, &results, |out| results.write(out))?;
    junit.map(|file| file.finish(|out| results.write_junit(out))).transpose()?;
    if let Some((file, coverage)) = lcov.zip(results.coverage.as_ref()) {
        file.finish(|out| coverage.write_lcov(out))?;
    }
    Ok(output::answer(results.all_passed()))
}

impl Arguments {
    /// The arguments already hold what the project says of its definition, unless a flag overrides it.
    fn suite(&self, mut project: Project) -> Suite {
        project.subject = Subject { definition: self.definition.clone(), options: self.modules.options() };
        project.variables = self.variables.iter().cloned().collect();
        let default = Plan::default();
        Suite {
            project,
            paths: self.paths.clone(),
            filters: self.filters.clone(),
            skips: self.skips.clone(),
            only: self.only.map(|only| match only {
                Only::Programs => Kind::Programs,
                Only::Claims => Kind::Claims,
            }),
            blesses: self.bless,
            measures_coverage: self.coverage,
            plan: Plan {
                assume_defined: self.assume_defined,
                limits: self.limits.limits(),
                jobs: self.jobs.unwrap_or(default.jobs),
                ..default
            },
        }
    }
}
