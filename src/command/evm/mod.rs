//! `kite evm`: the Ethereum tools, and the choice of the definition that they run on.

pub mod debug;
mod monitors;
mod node;
mod run;
mod sources;
mod test;
mod verify;

use std::io::{BufWriter, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use kite::{Cache, Definition, Options, Report};
use kite_ethereum::TRACE_MODULE;

use crate::definition::{HEADING, ModuleArguments};
use crate::output::TraceOutput;

/// Run bytecode and Ethereum's tests on the definition of the EVM
#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Arguments>),
    Test(Box<test::Arguments>),
    Node(Box<node::Arguments>),
    Verify(Box<verify::Arguments>),
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    match arguments.command {
        Command::Run(arguments) => run::execute(*arguments),
        Command::Test(arguments) => test::execute(*arguments),
        Command::Node(arguments) => node::execute(*arguments),
        Command::Verify(arguments) => verify::execute(*arguments),
    }
}

#[derive(Args)]
struct EvmArguments {
    /// Write a line of JSON for each opcode to standard error, as EIP-3155 describes
    #[arg(long)]
    trace: bool,

    /// An edited or extended copy of the definition
    #[arg(long, short, value_name = "FILE", default_value = kite::EVM, help_heading = HEADING)]
    definition: PathBuf,

    #[command(flatten)]
    modules: ModuleArguments,
}

impl EvmArguments {
    /// The definition lasts as long as the process, so no time is spent taking it apart.
    fn load(&self) -> Result<ManuallyDrop<Definition>, Report> {
        self.load_under(self.trace.then(|| TRACE_MODULE.to_owned()).into_iter().collect())
            .map(ManuallyDrop::new)
    }

    fn load_under(&self, monitors: Vec<String>) -> Result<Definition, Report> {
        Definition::load(&self.definition, &Options { monitors, ..self.modules.options() }, Cache::user())
    }

    fn trace(&self) -> Option<Box<dyn Write>> {
        self.trace.then(|| Box::new(BufWriter::with_capacity(1 << 16, TraceOutput)) as _)
    }
}
