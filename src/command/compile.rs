//! `kite compile`: writes a language's interpreter, or one program, as a standalone executable.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use kite::Report;

use crate::definition::{Backend, DefinitionArguments, needs_llvm};
use crate::input::{self, InputArguments};

const EXAMPLES: &str = "\
Examples:
  kite compile imp.k -o imp                    An interpreter: ./imp sum.imp
  kite compile imp.k sum.imp -o sum            One program: ./sum
  kite compile counter.k -c STEP=2 -o count    The other variables come later: ./count -c LIMIT=100

The executable takes `-c`, `--depth`, `--io` and `--output`, as `kite run` does.";

/// Write an interpreter, or one program, as an executable that needs nothing of Kite
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    definition: DefinitionArguments,

    #[command(flatten)]
    input: InputArguments,

    /// A typical text for a variable that is left open, to specialise the code with (repeatable)
    #[arg(long = "example", value_name = "VAR=TEXT", value_parser = input::binding)]
    examples: Vec<(String, String)>,

    /// The file to write
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
}

pub fn execute(Arguments { definition, input, examples, out }: Arguments) -> Result<ExitCode, Report> {
    if definition.backend == Backend::Symbolic {
        return Err(needs_llvm("kite compile"));
    }
    let mut variables = input.variables()?;
    let count = variables.len();
    input::add_bindings(&mut variables, &examples)?;
    let (fixed, examples) = variables.split_at(count);
    let definition = Arc::new(ManuallyDrop::into_inner(definition.load(&definition.options(), None)?));
    definition.write_executable(fixed, examples, &out)?;
    Ok(ExitCode::SUCCESS)
}
