//! The arguments that `kite run` shares with a standalone executable.

use std::io::{self, IsTerminal};

use clap::{Args, ValueEnum};
use kcore::builtin::World;
use kite_run::{Report, Source};

use crate::input::{self, InputArguments};
use crate::output::{Output, ProgramOutput};

#[derive(Args)]
pub struct ExecutionArguments {
    #[command(flatten)]
    input: InputArguments,

    /// Stop after this many rules
    #[arg(long, value_name = "N")]
    pub depth: Option<u64>,

    /// Whether the program does real input and output
    #[arg(long, value_name = "MODE", default_value = "on")]
    io: Io,

    /// How to print the result
    #[arg(long, short, value_name = "FORMAT", default_value = "pretty")]
    pub output: Output,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Io {
    /// Streams, files and processes are real
    On,
    /// Input is read first, output stays in its cell, and files and processes are out of reach
    Off,
}

impl ExecutionArguments {
    pub fn variables(&self) -> Result<Vec<(&str, Source)>, Report> {
        let mut variables = self.input.variables()?;
        if self.io == Io::Off {
            input::buffer(&mut variables, input::standard_input()?);
        }
        Ok(variables)
    }

    pub fn world(&self) -> World {
        if self.io == Io::Off {
            World::sealed()
        } else if io::stdout().is_terminal() {
            World::standard()
        } else {
            World::with_streams(io::stdin(), ProgramOutput, io::stderr())
        }
    }
}
