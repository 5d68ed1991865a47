//! `kite parse`: prints the term that a program is.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use kite::{Definition, Options, Report, Source};

use crate::definition::DefinitionArguments;
use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  kite parse imp.k sum.imp
  kite parse imp.k sum.imp --output json
  echo '1 + 2 * 3' | kite parse imp.k - --sort Exp --output kast";

/// Parse a program with a definition's grammar
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    definition: DefinitionArguments,

    /// The program's file, or `-` for standard input
    #[arg(required_unless_present = "expression")]
    program: Option<PathBuf>,

    /// The program's text, in place of a file
    #[arg(long, short, value_name = "TEXT", conflicts_with = "program", allow_hyphen_values = true)]
    expression: Option<String>,

    /// The sort to parse [default: that of $PGM]
    #[arg(long, short)]
    sort: Option<String>,

    /// The module whose grammar to use [default: the syntax module]
    #[arg(long, short)]
    module: Option<String>,

    /// Expand the macros, as a run does
    #[arg(long)]
    expand_macros: bool,

    /// How to print the term
    #[arg(long, short, value_name = "FORMAT", default_value = "pretty")]
    output: Output,
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    let program = match &arguments.program {
        Some(path) => crate::input::read_program(path)?,
        None => Source::new("<expression>", &arguments.expression.unwrap_or_default()),
    };
    let options = arguments.definition.options();
    let options = Options { syntax_module: arguments.module.or(options.syntax_module), ..options };
    let definition = arguments.definition.load(&options, None)?;
    let parse = if arguments.expand_macros { Definition::parse_and_expand } else { Definition::parse };
    let term = ManuallyDrop::new(parse(&definition, program, arguments.sort.as_deref())?);
    arguments.output.print(|format, out| definition.write(&term, format, out))?;
    Ok(ExitCode::SUCCESS)
}
