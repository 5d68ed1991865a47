//! Results go to standard output, and diagnostics to standard error.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::process::{self, ExitCode};

use clap::ValueEnum;
use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};
use kcore::Diagnostic;
use kcore::print::Format;
use kite_run::Report;
use serde::Serialize;

/// The exit status for bad input and for errors at run time. clap uses it too.
pub const BAD_INPUT: u8 = 2;
/// What a shell reports of a process that `SIGPIPE` has ended.
const CUT_OFF: i32 = 141;

#[derive(Clone, Copy, ValueEnum)]
pub enum Output {
    /// The definition's own syntax
    Pretty,
    /// K's abstract syntax
    Kast,
    /// K's abstract syntax as JSON
    Json,
    /// The notation of K's backends
    Kore,
    /// Nothing
    None,
}

impl Output {
    pub fn print(
        self,
        write: impl FnOnce(Format, &mut BufWriter<Stdout>) -> io::Result<()>,
    ) -> Result<(), Report> {
        let format = match self {
            Output::Pretty => Format::Pretty,
            Output::Kast => Format::Kast,
            Output::Json => Format::Json,
            Output::Kore => Format::Kore,
            Output::None => return Ok(()),
        };
        print(|out| write(format, out))
    }
}

pub fn print(write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) -> Result<(), Report> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
    unless_closed(write(&mut out).and_then(|()| out.flush())).map_err(unwritable)
}

/// Prints verdicts, as JSON or as `write` does.
pub fn conclude(
    is_json: bool,
    report: &impl Serialize,
    write: impl FnOnce(&mut BufferedStandardStream) -> io::Result<()>,
) -> Result<(), Report> {
    stream(|out| {
        if !is_json {
            return write(out);
        }
        serde_json::to_writer_pretty(&mut *out, report)?;
        writeln!(out)
    })
}

/// Like [`print()`], in colour on a terminal.
pub fn stream(write: impl FnOnce(&mut BufferedStandardStream) -> io::Result<()>) -> Result<(), Report> {
    let colour = if io::stdout().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
    let mut out = BufferedStandardStream::stdout(colour);
    unless_closed(write(&mut out).and_then(|()| out.flush())).map_err(unwritable)
}

/// A reader that leaves early, as `head` does, is no error, and must not change the exit status.
fn unless_closed(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn unwritable(error: io::Error) -> Report {
    Diagnostic::error(format!("cannot write the output: {error}")).into()
}

pub fn diagnose(report: &Report) {
    tell(|out| report.write(out));
}

/// The status of a command that answers a question: 0 for yes, and 1 for no.
pub fn answer(is_yes: bool) -> ExitCode {
    if is_yes { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// The status of a command that ended in this way, whose error is shown.
pub fn exit_code(outcome: Result<ExitCode, Report>) -> ExitCode {
    outcome.unwrap_or_else(|report| {
        diagnose(&report);
        ExitCode::from(BAD_INPUT)
    })
}

pub fn tell(write: impl FnOnce(&mut BufferedStandardStream) -> io::Result<()>) {
    let colour = if io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
    let mut out = BufferedStandardStream::stderr(colour);
    // There is nowhere left to report a failure to report.
    _ = write(&mut out).and_then(|()| out.flush());
}

/// Standard output for a running program. That may never end, so it is cut off once nobody reads it.
pub struct ProgramOutput;

impl Write for ProgramOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes).inspect_err(exit_if_closed)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().inspect_err(exit_if_closed)
    }
}

/// Standard error for the trace of a run, likewise.
pub struct TraceOutput;

impl Write for TraceOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stderr().write(bytes).inspect_err(exit_if_closed)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

fn exit_if_closed(error: &io::Error) {
    if error.kind() == io::ErrorKind::BrokenPipe {
        process::exit(CUT_OFF);
    }
}
