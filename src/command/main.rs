//! The `kite` command. Each subcommand is a file beside this one, and one line of [`Command`].

mod check;
mod debug;
mod definition;
mod doc;
mod evm;
mod input;
mod output;
mod parse;
mod progress;
mod prove;
mod run;
mod search;
mod watchdog;

use std::io;
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use kite::{Report, Source};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit status for bad input and for errors at run time. clap uses it too.
const BAD_INPUT: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  kite check imp.k                  Report every error and warning in a definition
  kite parse imp.k sum.imp          Parse a program with the definition's grammar
  kite run imp.k sum.imp            Run it, and print the final configuration
  kite search imp.k sum.imp         List every state that it can end in
  kite prove sum-spec.k -d imp.k    Prove claims about such programs
  kite debug imp.k sum.imp          Step through a run or a proof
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
    Check(check::Arguments),
    Parse(parse::Arguments),
    Run(run::Arguments),
    Search(search::Arguments),
    Prove(prove::Arguments),
    Debug(debug::Arguments),
    Doc(doc::Arguments),
    Evm(evm::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Check(arguments) => check::execute(arguments),
        Command::Parse(arguments) => parse::execute(arguments),
        Command::Run(arguments) => run::execute(arguments),
        Command::Search(arguments) => search::execute(arguments),
        Command::Prove(arguments) => prove::execute(arguments),
        Command::Debug(arguments) => debug::execute(arguments),
        Command::Doc(arguments) => doc::execute(arguments),
        Command::Evm(arguments) => evm::execute(arguments),
    };
    outcome.unwrap_or_else(|report: Report| {
        output::diagnose(&report);
        ExitCode::from(BAD_INPUT)
    })
}

fn read_program(path: &Path) -> Result<Source, Report> {
    if path == Path::new("-") { Source::read("<stdin>", io::stdin()) } else { Source::open(path) }
}
