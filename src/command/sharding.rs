//! The arguments that take one share of a suite, and keep its results for `kite merge`.

use std::path::PathBuf;

use clap::Args;
use kite::shard::{Results, Shard};
use kite::{Diagnostic, Replacement};

const HEADING: &str = "Sharding";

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
