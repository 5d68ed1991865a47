//! `kite lsp`: serves an editor on standard input and output.

use std::io::{self, BufReader};
use std::process::ExitCode;

use clap::Args;
use kite::lsp::{Ending, serve};
use kite::{Diagnostic, Report};

/// Serve an editor, by the Language Server Protocol
#[derive(Args)]
pub struct Arguments {
    /// Use standard input and output, as it always does; some editors pass this
    #[arg(long)]
    stdio: bool,
}

pub fn execute(_: Arguments) -> Result<ExitCode, Report> {
    match serve(BufReader::new(io::stdin()), io::stdout()) {
        Ok(Ending::AfterShutdown) => Ok(ExitCode::SUCCESS),
        Ok(Ending::Abrupt) => Ok(ExitCode::FAILURE),
        Err(error) => Err(Diagnostic::error(format!("cannot serve the editor: {error}")).into()),
    }
}
