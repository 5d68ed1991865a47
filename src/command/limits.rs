//! The arguments that bound the effort on each claim or test.

use std::time::Duration;

use clap::Args;
use kite::prove::Limits;

pub const LIMITS: &str = "Limits, for each claim";
const MEGABYTE: usize = 1 << 20;

#[derive(Args)]
pub struct LimitArguments {
    /// Wall-clock time, or 0 for no limit
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = LIMITS,
          default_value = Limits::default().time.unwrap_or_default().as_secs().to_string())]
    timeout: Duration,

    /// Memory for terms and open branches
    #[arg(long, value_name = "MB", default_value_t = Limits::default().memory / MEGABYTE, help_heading = LIMITS)]
    max_memory: usize,

    /// Rules applied, on all branches together
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps, help_heading = LIMITS)]
    max_steps: u64,

    /// Branches opened
    #[arg(long, value_name = "N", default_value_t = Limits::default().branches, help_heading = LIMITS)]
    max_branches: u64,

    /// How often one path may split on a condition
    #[arg(long, value_name = "N", default_value_t = Limits::default().depth, help_heading = LIMITS)]
    max_splits: u32,

    /// Races of the solvers on a question that decides a verdict, each six times as long as the last [default: 1, and 3 for contracts]
    #[arg(long, value_name = "N", help_heading = LIMITS)]
    pub solver_rounds: Option<u32>,
}

impl LimitArguments {
    pub fn limits(&self) -> Limits {
        Limits {
            time: Some(self.timeout).filter(|time| !time.is_zero()),
            memory: self.max_memory.saturating_mul(MEGABYTE),
            steps: self.max_steps,
            branches: self.max_branches,
            depth: self.max_splits,
            solver_rounds: self.solver_rounds.unwrap_or(Limits::default().solver_rounds),
            ..Limits::default()
        }
    }
}

fn seconds(argument: &str) -> Result<Duration, &'static str> {
    let seconds = argument.parse::<f32>().ok().filter(|&seconds| seconds < u32::MAX as f32);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f32(seconds).ok())
        .ok_or("expected seconds, as in 30 or 0.5")
}
