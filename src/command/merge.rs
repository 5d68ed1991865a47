//! `kite merge`: makes one report of the results of a suite's shards, and the options that make those.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use kite::shard::{Results, Shard};
use kite::{Diagnostic, Replacement, Report};

use crate::output;

const EXAMPLES: &str = "\
Examples:
  parallel kite evm verify --shard {}/4 --results {}.results ::: 1 2 3 4
  kite merge *.results

The exit status is 0 if everything is proved, 1 if anything is not, and 2 if a shard is missing, is
given twice, or comes from other sources.";

const HEADING: &str = "Sharding";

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

#[derive(Args)]
pub struct ShardArguments {
    /// Take only the Ith of N shares of the work
    #[arg(long, value_name = "I/N", default_value = "1/1", hide_default_value = true, help_heading = HEADING)]
    pub shard: Shard,

    /// Also write the results to this file, for `kite merge`
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    results: Option<PathBuf>,
}

impl ShardArguments {
    pub fn reserve(&self) -> Result<Option<Replacement>, Diagnostic> {
        self.results.as_deref().map(Results::reserve).transpose()
    }
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    let results = Results::merge(&arguments.files)?;
    output::stream(|out| if arguments.json { results.write_json(out) } else { results.write(out) })?;
    Ok(u8::from(!results.all_proved()).into())
}
