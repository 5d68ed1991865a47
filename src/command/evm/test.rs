//! `kite evm test`: runs Ethereum's state tests and blockchain tests, and reports the cases that fail.

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use clap::Args;
use indicatif::ProgressBar;
use kite::{Definition, Diagnostic, Report};
use kite_ethereum::suite::{self, Failure, Findings, Mode};
use kite_ethereum::{Difference, Engine};
use serde_json::json;

use super::EvmArguments;
use crate::output::{self, BAD_INPUT};
use crate::progress;

/// How many differences a failure lists, unless it is written as JSON.
const DIFFERENCES_SHOWN: usize = 20;

const EXAMPLES: &str = "\
Examples:
  kite evm test GeneralStateTests BlockchainTests
  kite evm test add.json --fork Cancun --trace 2> add.jsonl
  kite evm test GeneralStateTests --definition my-evm/evm.md

The exit status is 0 if every case passes, 1 if one fails, and 2 if a file is malformed.";

/// Run state tests and blockchain tests, and check their states, logs and rejections
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files of tests, or folders in which to find them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Run only the cases for this fork
    #[arg(long)]
    fork: Option<String>,

    /// How many files to run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,

    /// Write each failure, and then the totals, as a line of JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    evm: EvmArguments,
}

#[derive(Default)]
struct Totals {
    passed: usize,
    failed: usize,
    malformed: usize,
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    let definition = arguments.evm.load()?;
    let Totals { passed, failed, malformed } =
        run(&arguments, &definition).map_err(|error| definition.report(error))?;
    // What could not be run has not passed.
    let failed = failed + malformed;
    output::print(|out| match arguments.json {
        true => writeln!(out, "{}", json!({ "passed": passed, "failed": failed })),
        false => writeln!(out, "{passed} passed, {failed} failed"),
    })?;
    Ok(if malformed > 0 { BAD_INPUT } else { u8::from(failed > 0) }.into())
}

fn run(arguments: &Arguments, definition: &Definition) -> Result<Totals, Diagnostic> {
    let engine = Engine::new(definition.interpreter().clone())?;
    let fork = arguments.fork.as_deref().map(|name| engine.fork(name)).transpose()?;
    let files = suite::files(&arguments.paths);
    let threads = arguments.jobs.or(thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN);
    let (mode, bar) = match arguments.evm.trace() {
        Some(trace) => (Mode::Traced(trace), ProgressBar::hidden()),
        None => (Mode::Parallel { threads }, ProgressBar::new(files.len() as u64)),
    };
    let bar = progress::styled(bar, "{bar:30} {pos}/{len} files {elapsed} {msg}");
    if !bar.is_hidden() {
        bar.enable_steady_tick(progress::TICK);
    }

    let mut totals = Totals::default();
    let report = |findings: Findings| {
        totals.passed += findings.passed;
        totals.failed += findings.failures.len();
        totals.malformed += findings.faults.len();
        bar.set_message(format!("{} passed, {} failed", totals.passed, totals.failed + totals.malformed));
        if !findings.failures.is_empty() || !findings.faults.is_empty() {
            bar.suspend(|| show(findings, arguments, definition));
        }
    };
    suite::run(&engine, &files, fork, mode, || bar.inc(1), report)?;
    if totals.passed + totals.failed + totals.malformed == 0 {
        let which = fork.map(|fork| format!(" for {}", fork.name)).unwrap_or_default();
        return Err(Diagnostic::error(format!("there are no tests{which} in these paths")));
    }
    Ok(totals)
}

fn show(findings: Findings, arguments: &Arguments, definition: &Definition) {
    findings.faults.into_iter().for_each(|fault| output::diagnose(&definition.report(fault)));
    for failure in findings.failures {
        // If the output cannot be written, writing the totals says so.
        _ = output::print(|out| match arguments.json {
            true => writeln!(out, "{}", json!(failure)),
            false => describe(&failure, out),
        });
        if let Some(error) = failure.error.filter(|error| !error.labels.is_empty()) {
            output::diagnose(&definition.report(error));
        }
    }
}

fn describe(failure: &Failure, out: &mut impl Write) -> io::Result<()> {
    let Failure { file, test, fork, indexes, reasons, differences, .. } = failure;
    let (file, test) = (file.display(), test.escape_debug());
    let case = indexes.map(|[data, gas, value]| format!(" (data {data}, gas {gas}, value {value})"));
    writeln!(out, "failed: {file}: {test} on {fork}{}", case.unwrap_or_default())?;
    reasons.iter().try_for_each(|reason| writeln!(out, "  {reason}"))?;
    for Difference { address, part, old, new } in differences.iter().take(DIFFERENCES_SHOWN) {
        writeln!(out, "  {address:#x}: {part} is {new}, not {old}")?;
    }
    match differences.len().saturating_sub(DIFFERENCES_SHOWN) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more differences, which `--json` lists"),
    }
}
