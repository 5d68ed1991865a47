//! `kite evm verify`: proves a project's tests for all inputs.

mod behaviours;
mod claims;
mod contracts;
pub mod emit;
mod specification;
mod text;

use std::collections::BTreeSet;
use std::io::Write;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::Instant;

use clap::{Args, ValueEnum};
use kite::prove::Limits;
use kite::shard::{Command, Results};
use kite::verify::{self, Finding, Gas, Project, Settings, Test, TestFile, Verdict, Verification};
use kite::{Cache, Definition, Diagnostic, Options, Report};
use kite_verify::{MONITOR_MODULE, PROPERTY_MODULE, Replayer};
use regex::Regex;

use self::behaviours::BehaviourArguments;
use self::contracts::ContractArguments;
use self::emit::EmitArguments;
use self::specification::SpecificationArguments;
use super::monitors::MonitorArguments;
use crate::definition::{HEADING, ModuleArguments};
use crate::limits::LimitArguments;
use crate::output;
use crate::progress::Progress;
use crate::sharding::ShardArguments;

const EXAMPLES: &str = "\
Examples:
  kite evm verify
  kite evm verify --root contracts --match 'Token.*transfer' --json
  kite evm verify --spec token.spec --contract Token
  kite evm verify --spec token.act --gas exact
  kite evm verify --ltl 'always (overflow -> eventually revert)'
  kite evm verify --init-code vault.hex --abi vault.json
  kite evm verify --contract Token --summary

The exit status is 0 if every test is proved, 1 if one is not, and 2 for bad input.";

/// Contracts are mostly arithmetic, and have no lemmas to turn to.
const SOLVER_ROUNDS: u32 = 3;

/// Prove a Foundry project's tests for every input
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("timeout", |it| it.default_value("60")),
          mut_arg("max_steps", |it| it.default_value("1000000000")))]
pub struct Arguments {
    /// The folder with foundry.toml
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    root: PathBuf,

    /// Read a compiler's standard JSON output in place of a project
    #[arg(long, value_name = "FILE", conflicts_with = "root")]
    standard_json: Option<PathBuf>,

    /// Verify only the tests whose `Contract.function` has a match of this
    #[arg(long = "match", short = 'm', value_name = "REGEX")]
    pattern: Option<Regex>,

    /// The fork to run on [default: the one that the project is compiled for]
    #[arg(long)]
    fork: Option<String>,

    /// Whether calls can run out of gas
    #[arg(long, default_value = "abstract")]
    gas: GasArgument,

    /// The most items in an array of arrays, bytes or strings; other arguments have any length
    #[arg(long, value_name = "N", default_value_t = 2)]
    max_length: u8,

    /// The most calls in a sequence that is searched, when there is no proof by induction
    #[arg(long, value_name = "K", default_value_t = 4)]
    depth: u8,

    /// Save proofs in this folder, and skip the tests that are proved there
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,

    /// How many tests to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,

    /// Write each test's result as a line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    contracts: ContractArguments,

    #[command(flatten)]
    specification: SpecificationArguments,

    #[command(flatten)]
    behaviours: BehaviourArguments,

    #[command(flatten)]
    emit: EmitArguments,

    #[command(flatten)]
    sharding: ShardArguments,

    #[command(flatten)]
    limits: LimitArguments,

    /// An edited or extended copy of the definition
    #[arg(long, short, value_name = "FILE", default_value = kite::EVM, help_heading = HEADING)]
    definition: PathBuf,

    #[command(flatten)]
    modules: ModuleArguments,

    #[command(flatten)]
    monitors: MonitorArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum GasArgument {
    /// Assume that none does
    Abstract,
    /// Charge as the fork does, from forge's limit
    Exact,
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    let start = Instant::now();
    if let Some(file) = arguments.specification.spec.as_deref().filter(|it| claims::has_claims(it)) {
        return arguments.verify_claims(file, start);
    }
    if let Some(file) = &arguments.specification.spec {
        return arguments.verify_specification(file, start);
    }
    let project = arguments.project()?;
    let (suite, results) = (arguments.suite(&project)?, arguments.sharding.reserve()?);
    let total = suite.len();
    let tests: Vec<Test> = arguments.sharding.shard.select(suite.iter().cloned()).collect();
    let (progress, verification) = (arguments.progress()?, arguments.load()?);
    if arguments.contracts.summary {
        let summaries = verification.summarise(&project, &tests, arguments.jobs(), &progress)?;
        drop(progress);
        contracts::print(&summaries, arguments.json)?;
        return Ok(output::answer(summaries.iter().all(|summary| summary.incomplete.is_none())));
    }
    let findings = reporting(&arguments, start, progress, |progress, report| {
        verification.verify(&project, &tests, arguments.jobs(), progress, report)
    })?;
    if let Some(file) = results {
        let sources = verification.sources(&project, &suite)?;
        arguments.results(&findings, sources, total, start)?.save(file)?;
    }
    verification.into_warnings().into_iter().for_each(|warning| output::diagnose(&warning.into()));
    let files =
        tests.iter().zip(&findings).filter_map(|(test, finding)| TestFile::of(&project, test, finding));
    arguments.emit.write(&project, files.chain(arguments.emit.unsampled(&tests).map(Err)))?;
    Ok(status(&findings))
}

fn status(findings: &[Finding]) -> ExitCode {
    output::answer(findings.iter().all(|finding| finding.verdict == Verdict::Proved))
}

/// Prints each finding that `verify` tells of, and then the tally.
fn reporting(
    arguments: &Arguments,
    start: Instant,
    progress: Progress,
    verify: impl FnOnce(&Progress, &mut (dyn FnMut(&Finding) + Send)) -> Result<Vec<Finding>, Report>,
) -> Result<Vec<Finding>, Report> {
    let mut written = Ok(());
    let mut report = |finding: &Finding| {
        let write = || {
            output::stream(|out| {
                if arguments.json {
                    writeln!(out, "{}", serde_json::to_string(finding)?)
                } else {
                    text::finding(finding, out)
                }
            })
        };
        if written.is_ok() {
            written = progress.suspend(write);
        }
    };
    let findings = verify(&progress, &mut report)?;
    drop(progress);
    let warnings: BTreeSet<&String> = findings.iter().flat_map(|finding| &finding.warnings).collect();
    warnings.into_iter().for_each(|warning| output::diagnose(&Diagnostic::warning(warning).into()));
    written?;
    if !arguments.json {
        output::stream(|out| text::summary(&findings, start.elapsed(), out))?;
    }
    Ok(findings)
}

impl Arguments {
    pub(super) fn project(&self) -> Result<Project, Diagnostic> {
        if let Some(project) = self.contracts.project() {
            return project;
        }
        match &self.standard_json {
            Some(file) => Project::standard_json(file),
            None => super::sources::foundry(&self.root),
        }
    }

    pub(super) fn load(&self) -> Result<Verification, Report> {
        let mut options = self.modules.options();
        if self.monitors.are_given() {
            options.monitors = self.monitors.files(&[], |files| {
                let monitors = [vec![Replayer::MODULE.to_owned()], files].concat();
                Definition::load(&self.definition, &Options { monitors, ..options.clone() }, Cache::user())
            })?;
        }
        let module = |file| if claims::has_claims(file) { MONITOR_MODULE } else { PROPERTY_MODULE };
        options.monitors.extend(self.specification.spec.as_deref().map(|file| module(file).to_owned()));
        let loaded = Verification::load(&self.definition, &options, self.settings(), Cache::user())?;
        match &self.save {
            Some(folder) => loaded.saving_in(folder),
            None => Ok(loaded),
        }
    }

    /// What all the shards share out. It is not empty.
    pub(super) fn suite<'p>(&self, project: &'p Project) -> Result<Vec<Test<'p>>, Diagnostic> {
        let chosen = self.contracts.chosen(project, self.standard_json.is_none())?;
        let find = |pattern| match &chosen {
            Some(contracts) => verify::assertions(contracts, pattern),
            None => verify::tests(project, pattern),
        };
        Some(find(self.pattern.as_ref()))
            .filter(|tests| !tests.is_empty())
            .ok_or_else(|| self.no_tests(&find(None)))
    }

    /// `total` counts the findings of all the shards.
    fn results(
        &self,
        findings: &[Finding],
        sources: String,
        total: usize,
        start: Instant,
    ) -> Result<Results, Report> {
        let items = findings.iter().map(text::item).collect::<Result<_, _>>().map_err(output::unwritable)?;
        let (shard, seconds) = (self.sharding.shard, start.elapsed().as_secs_f64());
        Ok(Results { command: Command::Verify, shard, sources, total, seconds, items })
    }

    fn progress(&self) -> Result<Progress, Report> {
        Progress::new(self.limits.limits().time).stopping_on_signals()
    }

    fn jobs(&self) -> NonZero<usize> {
        self.jobs.or(thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN)
    }

    fn settings(&self) -> Settings {
        let gas = match self.gas {
            GasArgument::Abstract => Gas::Abstract,
            GasArgument::Exact => Gas::Exact,
        };
        Settings {
            gas,
            fork: self.fork.clone(),
            longest_nested: self.max_length.into(),
            depth: self.depth.into(),
            constructor_arguments: self.contracts.constructor_arguments.clone(),
            samples_paths: self.emit.all_paths,
            limits: Limits {
                solver_rounds: self.limits.solver_rounds.unwrap_or(SOLVER_ROUNDS),
                ..self.limits.limits()
            },
            formula: self.monitors.ltl.clone(),
        }
    }

    fn no_tests(&self, all: &[Test]) -> Diagnostic {
        match (&self.pattern, all.first()) {
            (Some(pattern), Some(other)) => Diagnostic::error(format!("no test matches `{pattern}`"))
                .note(format!("the pattern is tried on names such as `{}`", other.name)),
            _ => Diagnostic::error("the project has no test to verify")
                .note("a test is a public function named `check_*`, `prove_*` or `invariant*`, or one named `test*` that has parameters")
.note("`--contract NAME` checks the assertions of a contract itself"),
        }
    }
}
