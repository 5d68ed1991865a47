//! `kite merge`: makes one report of the results of a suite's shards.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use kite::Report;
use kite::shard::Results;

use crate::output;

const EXAMPLES: &str = "\
Examples:
  parallel kite evm verify --shard {}/4 --results {}.results ::: 1 2 3 4
  kite merge *.results

The exit status is 0 if everything is proved, 1 if anything is not, and 2 if a shard is missing, is
given twice, or comes from other sources.";

/// Make one report of the results of several shards
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// What `--results` wrote, for each shard
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Write the report as the shards' command would with `--json`
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    let results = Results::merge(&arguments.files)?;
    output::stream(|out| if arguments.json { results.write_json(out) } else { results.write(out) })?;
    Ok(output::answer(results.all_proved()))
}
