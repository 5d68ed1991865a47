//! `kite check`: loads a definition and reports what is wrong with it.

use std::io::Write;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use kite::{Report, Stage};

use crate::definition::{Backend, DefinitionArguments};
use crate::output::{self, BAD_INPUT};

const EXAMPLES: &str = "\
Examples:
  kite check imp.k
  kite check semantics.md --main-module LANG -I lib
  kite check imp.k --emit trees";

/// Report every error and warning in a definition
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    definition: DefinitionArguments,

    /// Print a stage of the definition's compilation
    #[arg(long, value_name = "STAGE")]
    emit: Option<Emit>,

    /// Which warnings to report
    #[arg(long, short, value_name = "WHICH", default_value = "all")]
    warnings: Warnings,

    /// Write the errors and warnings to standard output, as a JSON array
    #[arg(long, conflicts_with = "emit")]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Warnings {
    #[value(alias = "normal")]
    All,
    None,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    /// The rules, after strictness, cells and macros are lowered
    Theory,
    /// The decision trees that match them
    Trees,
    /// Kite's intermediate code, after inlining and fusion
    Ir,
    /// LLVM assembly
    Llvm,
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    let report = check(&arguments).unwrap_or_else(|errors| errors);
    if arguments.json {
        output::print(|out| writeln!(out, "{}", report.to_json()))?;
    } else {
        output::diagnose(&report);
    }
    Ok(if report.has_errors() { BAD_INPUT.into() } else { ExitCode::SUCCESS })
}

/// The warnings, or else the errors.
fn check(arguments: &Arguments) -> Result<Report, Report> {
    let definition = arguments.definition.load(&arguments.definition.options(), None)?;
    if arguments.definition.backend == Backend::Llvm {
        definition.check_runnable()?;
    }
    if let Some(emit) = arguments.emit {
        let text = match emit {
            Emit::Theory => definition.theory().to_string(),
            Emit::Trees => definition.emit(Stage::Trees)?,
            Emit::Ir => definition.emit(Stage::Ir)?,
            Emit::Llvm => definition.emit(Stage::Llvm)?,
        };
        output::print(|out| out.write_all(text.as_bytes()))?;
    }
    Ok(match (arguments.warnings, arguments.emit) {
        (Warnings::None, _) => Report { diagnostics: Vec::new(), ..definition.warnings() },
        (Warnings::All, Some(_)) => definition.warnings(),
        (Warnings::All, None) => definition.lint(),
    })
}
