//! `kite completions`: prints the script with which a shell completes Kite's commands and options.

use std::io::Write;
use std::process::ExitCode;

use clap::{Args, Command};
use clap_complete::Shell;
use kite::Report;

use crate::output;

const EXAMPLES: &str = "\
Examples:
  source <(kite completions bash)                                   In ~/.bashrc
  source <(kite completions zsh)                                    In ~/.zshrc, after compinit
  kite completions fish > ~/.config/fish/completions/kite.fish";

/// Print the script with which a shell completes commands and options
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell to write it for
    shell: Shell,
}

pub fn execute(arguments: Arguments, mut kite: Command) -> Result<ExitCode, Report> {
    // The generator panics if a write fails, and a vector takes every write.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut kite, "kite", &mut script);
    output::print(|out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}
