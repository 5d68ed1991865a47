//! Takes the debugger's commands from a terminal or from a script, and shows its replies.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};
use kite::debug::{Debugger, Pattern, Reply, Text, Vocabulary};
use kite::{Cache, Definition, Diagnostic, Options, Report, Source};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::output;

const PROMPT: &str = "(kite) ";

type PatternReader<'a> = &'a dyn Fn(&str) -> Result<Pattern, Report>;

/// The debugger's definition is loaded again, from this path with these options, to parse a breakpoint's pattern.
pub fn converse(debugger: Debugger, (path, options): (&Path, &Options)) -> Result<ExitCode, Report> {
    let read_pattern =
        |text: &str| Definition::load_with_pattern(path, options, Some(text), Cache::none())?.pattern();
    if io::stdin().is_terminal() {
        prompt(debugger, &read_pattern)?;
    } else {
        follow_script(debugger, &read_pattern)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Each command is echoed after the prompt, so the output reads as a session does.
fn follow_script(mut debugger: Debugger, read_pattern: PatternReader) -> Result<(), Report> {
    show(&debugger.greeting()?)?;
    let script = Source::read("<stdin>", io::stdin())?;
    for line in
        script.text().lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"))
    {
        output::print(|out| writeln!(out, "{PROMPT}{line}"))?;
        match debugger.execute(line, read_pattern)? {
            Reply::Text(text) => show(&text)?,
            Reply::Quit => break,
        }
    }
    Ok(())
}

fn prompt(mut debugger: Debugger, read_pattern: PatternReader) -> Result<(), Report> {
    let unusable = |error: ReadlineError| Diagnostic::error(format!("cannot use the terminal: {error}"));
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
    let mut editor = Editor::with_history(config, MemHistory::new()).map_err(unusable)?;
    editor.set_helper(Some(Completion(debugger.vocabulary())));
    // Nothing interrupts a single step, so a second signal before the first is answered ends the process.
    let interrupt = debugger.interrupt();
    flag::register_conditional_default(SIGINT, interrupt.clone())
        .and_then(|_| flag::register(SIGINT, interrupt.clone()))
        .map_err(|error| unusable(error.into()))?;
    let mut line = None::<String>;
    loop {
        debugger.width = editor.dimensions().map_or(debugger.width, |(columns, _)| columns.into());
        let reply = match &line {
            None => debugger.greeting().map(Reply::Text).map_err(Report::from),
            Some(line) => debugger.execute(line, read_pattern),
        };
        // The reply goes over any `^C` that the terminal has echoed.
        output::print(|out| out.write_all(b"\r"))?;
        match reply {
            Ok(Reply::Text(text)) => show(&text)?,
            Ok(Reply::Quit) => return Ok(()),
            Err(report) => output::diagnose(&report),
        }
        interrupt.store(false, Ordering::Relaxed);
        if line.is_none() {
            output::print(|out| writeln!(out, "Type `help` for the commands."))?;
        }
        line = loop {
            match editor.readline(PROMPT) {
                Ok(line) => break Some(line),
                Err(ReadlineError::Interrupted) => {}
                Err(ReadlineError::Eof) => return Ok(()),
                Err(error) => return Err(unusable(error).into()),
            }
        };
    }
}

fn show(text: &Text) -> Result<(), Report> {
    if !io::stdout().is_terminal() {
        return output::print(|out| text.lines().iter().try_for_each(|line| writeln!(out, "{line}")));
    }
    let mut out = BufferedStandardStream::stdout(ColorChoice::Auto);
    text.write(&mut out).and_then(|()| out.flush()).map_err(output::unwritable)
}

struct Completion(Vocabulary);

impl Completer for Completion {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.0.complete(&line[..cursor]))
    }
}

impl rustyline::Helper for Completion {}
impl rustyline::highlight::Highlighter for Completion {}
impl rustyline::validate::Validator for Completion {}
impl rustyline::hint::Hinter for Completion {
    type Hint = String;
}
