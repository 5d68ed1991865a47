//! `kite debug bytecode` and `kite debug test`: what `kite evm run` and `kite evm verify` do, a step at a time.

use std::process::ExitCode;

use clap::{Arg, Args, Subcommand};
use itertools::Itertools;
use kite::verify::Subject;
use kite::{Diagnostic, Report};

use super::run;
use crate::prompt::converse;

#[derive(Subcommand)]
pub enum Command {
    /// Step through a run of EVM bytecode, by opcode and by Solidity line
    #[command(mut_arg("json", withheld), mut_arg("trace", withheld), after_help = "")]
    #[command(mut_arg("ltl", withheld), mut_arg("monitor", withheld))]
    Bytecode(Box<run::Arguments>),
    /// Step through the proof of a Foundry test, or through the run that violates it
    #[command(mut_arg("json", withheld), mut_arg("jobs", withheld), after_help = "")]
    #[command(mut_arg("emit_tests", withheld), mut_arg("all_paths", withheld), mut_arg("summary", withheld))]
    #[command(mut_arg("save", withheld), mut_arg("shard", withheld), mut_arg("results", withheld))]
    Test(Box<TestArguments>),
}

/// An option of the other command that has no meaning here.
fn withheld(argument: Arg) -> Arg {
    argument.hide(true).exclusive(true)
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
