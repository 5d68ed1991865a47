//! `kite debug bytecode` and `kite debug test`: what `kite evm run` and `kite evm verify` do, a step at a time.

use std::process::ExitCode;

use clap::builder::Resettable::Reset;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Subcommand};
use itertools::Itertools;
use kite::verify::Subject;
use kite::{Diagnostic, Report};

use super::run;
use crate::prompt::converse;

/// The options of `kite evm run` and of `kite evm verify` that have no meaning here, by their ids.
const NOT_FOR_BYTECODE: &[&str] = &["json", "trace", "ltl", "monitor"];
const NOT_FOR_TEST: &[&str] = &[
    "json",
    "jobs",
    "emit_tests",
    "all_paths",
    "summary",
    "save",
    "shard",
    "results",
    "spec",
    "list",
    "solc",
    "source",
    "without_code",
];

#[derive(Subcommand)]
pub enum Command {
    /// Step through a run of EVM bytecode, by opcode and by Solidity line
    #[command(mut_args(hiding(NOT_FOR_BYTECODE)), after_help = "")]
    Bytecode(Box<run::Arguments>),
    /// Step through the proof of a Foundry test, or through the run that violates it
    #[command(mut_args(hiding(NOT_FOR_TEST)), after_help = "")]
    Test(Box<TestArguments>),
}

fn hiding(ids: &[&str]) -> impl Fn(Arg) -> Arg {
    |argument| {
        if ids.contains(&argument.get_id().as_str()) { argument.hide(true).requires(Reset) } else { argument }
    }
}

/// Refuses the options that are hidden. `debug` are the matches of `kite debug`.
pub fn check_options(debug: &ArgMatches) -> Result<(), Diagnostic> {
    let Some((name, given)) = debug.subcommand() else { return Ok(()) };
    let hidden = if name == "test" { NOT_FOR_TEST } else { NOT_FOR_BYTECODE };
    match hidden.iter().find(|id| given.value_source(id) == Some(ValueSource::CommandLine)) {
        Some(id) => {
            Err(Diagnostic::error(format!("`kite debug {name}` does not take `--{}`", id.replace('_', "-"))))
        }
        None => Ok(()),
    }
}

#[derive(Args)]
#[group(skip)]
pub struct TestArguments {
    /// Step through the violation, with its concrete values, in place of the proof
    #[arg(long)]
    violation: bool,

    #[command(flatten)]
    verify: super::verify::Arguments,
}

pub fn execute(command: Command) -> Result<ExitCode, Report> {
    match command {
        Command::Bytecode(arguments) => bytecode(&arguments),
        Command::Test(arguments) => test(&arguments),
    }
}

fn bytecode(run: &run::Arguments) -> Result<ExitCode, Report> {
    let project = run.sources.project()?;
    let definition = run.evm.load()?;
    let debugger = definition
        .debug_bytecode(project.as_ref(), |engine, world| run.machine(engine, project.as_ref(), world))?;
    converse(debugger, (&run.evm.definition, &run.evm.modules.options()))
}

fn test(TestArguments { violation, verify: arguments }: &TestArguments) -> Result<ExitCode, Report> {
    let project = arguments.project()?;
    let tests = arguments.suite(&project)?;
    let test = match &tests[..] {
        [test] => test,
        _ => {
            let names = tests.iter().take(3).map(|test| format!("`{}`", test.name)).join(", ");
            let error = Diagnostic::error(format!("there are {} tests to choose from", tests.len()));
            return Err(error.note(format!("pick one with `--match`; among them are {names}")).into());
        }
    };
    let (verification, subject) =
        (arguments.load()?, if *violation { Subject::Violation } else { Subject::Proof });
    verification.debug(&project, test, subject, converse)
}
