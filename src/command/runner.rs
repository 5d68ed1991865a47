//! `kite-runner`, of which `kite compile` makes a standalone executable by attaching a definition to a copy.
//!
//! It must not use the crate `kite`, which would link LLVM and Z3.

mod allocator;
mod execution;
#[expect(dead_code, reason = "`kite` uses the rest")]
mod input;
#[expect(dead_code, reason = "`kite` uses the rest")]
mod output;

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use clap::{Args, Command, FromArgMatches};
use itertools::Itertools;
use kcore::Diagnostic;
use kite_frontend::{MODE, PROGRAM, TEXT};
use kite_run::{Executable, Report, STAMP, cells};

use crate::execution::ExecutionArguments;

fn main() -> ExitCode {
    output::exit_code(execute())
}

fn execute() -> Result<ExitCode, Report> {
    let command = ExecutionArguments::augment_args(Command::new("kite-runner").version(STAMP));
    let Some(executable) = Executable::own()?.map(ManuallyDrop::new) else {
        command.get_matches();
        let error = Diagnostic::error("no definition is attached to this executable");
        return Err(error
            .note("`kite compile` attaches one to a copy, which must not be stripped or cut short")
            .into());
    };
    let matches = describe(command, &executable).get_matches();
    let arguments = ExecutionArguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let configuration =
        ManuallyDrop::new(executable.run(arguments.variables()?, arguments.world(), arguments.depth)?);
    let language = executable.language();
    arguments.output.print(|format, out| language.write(&configuration, format, out))?;
    Ok(cells::exit_status(&language.compiled.theory, &configuration)
        .map_or(ExitCode::SUCCESS, ExitCode::from))
}

/// Has the help show only what is left to give.
fn describe(command: Command, executable: &Executable) -> Command {
    let takes_program = executable.open_variables().any(|name| name == PROGRAM);
    let others = executable.open_variables().filter(|name| ![PROGRAM, MODE, TEXT].contains(name)).join(", ");
    let help = format!("The text of a configuration variable: {others}");
    command
        .about("Run a program, and print the final configuration")
        .mut_arg("program", |program| program.hide(!takes_program))
        .mut_arg("variables", |variables| variables.help(help).hide(others.is_empty()))
}
