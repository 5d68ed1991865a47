//! The `kite` command. Each subcommand is a file beside this one, and one line of [`Command`]. The other files
//! hold the arguments and the terminal handling that subcommands share.

mod allocator;
mod check;
mod compile;
mod completions;
mod debug;
mod deferred;
mod definition;
mod doc;
mod evm;
mod execution;
mod input;
mod limits;
mod lsp;
mod merge;
mod new;
mod output;
mod parse;
mod progress;
mod prompt;
mod prove;
mod run;
mod search;
mod settings;
mod sharding;
mod test;
mod watchdog;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use kite::Report;

const WORKER: &str = "specialise-in-background";

const EXAMPLES: &str = "\
Examples:
  kite new toy                      Start a language; in its folder, commands need no definition
  kite check imp.k                  Report every error and warning in a definition
  kite parse imp.k sum.imp          Parse a program with the definition's grammar
  kite run imp.k sum.imp            Run it, and print the final configuration
  kite compile imp.k -o imp         Write its interpreter as a standalone executable
  kite search imp.k sum.imp         List every state that it can end in
  kite prove sum-spec.k -d imp.k    Prove claims about such programs
  kite debug imp.k sum.imp          Step through a run or a proof
  kite test tests -d imp.k          Check programs' outputs, and prove claims
  kite doc imp.k --out site         Write it as a readable specification
  kite evm run 0x6002600301         Run bytecode on the built-in EVM

There is no build step. Compiled forms are kept in the folder named by KITE_CACHE,
or else in your cache folder.";

/// Runs K definitions as native code, and proves claims about them
#[derive(Parser)]
#[command(name = "kite", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(new::Arguments),
    Check(check::Arguments),
    Parse(parse::Arguments),
    Run(run::Arguments),
    Compile(compile::Arguments),
    Search(search::Arguments),
    Prove(prove::Arguments),
    Merge(merge::Arguments),
    Debug(Box<debug::Arguments>),
    Test(test::Arguments),
    Doc(doc::Arguments),
    Lsp(lsp::Arguments),
    Evm(Box<evm::Arguments>),
    Completions(completions::Arguments),
    /// Specialise code for a run that has asked for it
    #[command(name = WORKER, hide = true)]
    Worker {
        cache: PathBuf,
    },
}

fn main() -> ExitCode {
    output::exit_code(execute())
}

fn execute() -> Result<ExitCode, Report> {
    let (matches, project) = settings::parse(Arguments::command())?;
    if let Some(("debug", given)) = matches.subcommand() {
        evm::debug::check_options(given)?;
    }
    kite::background::specialising()?;
    kite::background::enable(WORKER);
    match Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command {
        Command::New(arguments) => new::execute(arguments),
        Command::Check(arguments) => check::execute(arguments),
        Command::Parse(arguments) => parse::execute(arguments),
        Command::Run(arguments) => run::execute(arguments),
        Command::Compile(arguments) => compile::execute(arguments),
        Command::Search(arguments) => search::execute(arguments),
        Command::Prove(arguments) => prove::execute(arguments),
        Command::Merge(arguments) => merge::execute(arguments),
        Command::Debug(arguments) => debug::execute(*arguments),
        Command::Test(arguments) => test::execute(arguments, project),
        Command::Doc(arguments) => doc::execute(arguments),
        Command::Lsp(arguments) => lsp::execute(arguments),
        Command::Evm(arguments) => evm::execute(*arguments),
        Command::Completions(arguments) => completions::execute(arguments, Arguments::command()),
        Command::Worker { cache } => {
            Ok(kite::background::work(&cache).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
        }
    }
}
