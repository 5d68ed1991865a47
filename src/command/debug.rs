//! `kite debug`: steps through a run or a proof, with commands from a terminal or from a script.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use clap::Args;
use codespan_reporting::term::termcolor::{BufferedStandardStream, ColorChoice};
use kite::debug::{Debugger, Pattern, Reply, Text, Vocabulary};
use kite::prove::{Plan, Specification, Verdict};
use kite::{Backend, Cache, Definition, Diagnostic, Options, Report, Source};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::definition::ModuleArguments;
use crate::evm;
use crate::input::InputArguments;
use crate::output;
use crate::progress::Progress;
use crate::prove::LimitArguments;

const EXAMPLES: &str = "\
Examples:
  kite debug imp.k sum.imp
  kite debug sum-spec.k --definition imp.k --claim loop
  kite debug test --match check_transfer
  printf 'break <vars>\\ncontinue\\nshow\\n' | kite debug imp.k sum.imp

`help` at the prompt lists the commands. Unless standard input is a terminal, it is a script of
them, which stops with status 2 at one that is wrong. Files and processes are out of reach.";

const PROMPT: &str = "(kite) ";
const PROOF: &str = "Debugging a proof";

/// Step through a run or a proof, forwards and backwards
#[derive(Args)]
#[command(after_help = EXAMPLES, args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Arguments {
    #[command(subcommand)]
    ethereum: Option<evm::debug::Command>,

    /// A K definition, to debug a run; or with --definition, a file of claims, to debug a proof
    #[arg(required = true)]
    file: Option<PathBuf>,

    #[command(flatten)]
    start: InputArguments,

    /// The file that the program reads as its standard input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// The K definition that the claims are about
    #[arg(long, short, conflicts_with_all = ["program", "variables", "input"], help_heading = PROOF)]
    definition: Option<PathBuf>,

    /// The claim whose proof to walk [default: the first that is not proved, or else the first]
    #[arg(long, value_name = "LABEL", requires = "definition", help_heading = PROOF)]
    claim: Option<String>,

    /// The module that holds the claims [default: FOO-SPEC, for foo-spec.k]
    #[arg(long, value_name = "MODULE", requires = "definition", help_heading = PROOF)]
    spec_module: Option<String>,

    /// Count undefined paths and impossible preconditions as proved, as K does
    #[arg(long, requires = "definition", help_heading = PROOF)]
    assume_defined: bool,

    #[command(flatten)]
    limits: LimitArguments,

    #[command(flatten)]
    modules: ModuleArguments,
}

pub fn execute(mut arguments: Arguments) -> Result<ExitCode, Report> {
    if let Some(command) = arguments.ethereum.take() {
        return evm::debug::execute(command);
    }
    let file = arguments.file.as_ref().expect("clap requires it without a subcommand");
    let backend = if arguments.definition.is_some() { Backend::Symbolic } else { Backend::Concrete };
    let options = Options { backend, ..arguments.modules.options() };
    let path = arguments.definition.as_ref().unwrap_or(file);
    let read_pattern =
        |text: &str| Definition::load_with_pattern(path, &options, Some(text), Cache::none())?.pattern();
    if arguments.definition.is_none() {
        if arguments.start.reads_standard_input() {
            let error =
                Diagnostic::error("the program cannot come from standard input, which has the commands");
            return Err(error.note("put it in a file, or give it with `-c PGM=...`").into());
        }
        let definition = Definition::load(path, &options, Cache::user())?;
        converse(definition.debug(arguments.start.variables()?, input(&arguments)?)?, &read_pattern)
    } else {
        let module = arguments.spec_module.as_deref();
        let specification = Specification::load(file, path, &options, module, Cache::user())?;
        let (limits, assume_defined) = (arguments.limits.limits(), arguments.assume_defined);
        let plan = Plan {
            claims: Vec::from_iter(arguments.claim.clone()),
            assume_defined,
            limits,
            ..Plan::default()
        };
        let proofs = specification.prove(&plan, &Progress::new(limits.time))?;
        let asked = proofs.claims.iter().filter(|report| {
            arguments.claim.as_ref().is_none_or(|label| specification.answers_to(report, label))
        });
        let report =
            asked.min_by_key(|report| report.verdict == Verdict::Proved).expect("a plan selects a claim");
        specification.debug(&plan, report, Progress::new(limits.time), |debugger| {
            converse(kite::debug::knowing_opcodes(debugger), &read_pattern)
        })
    }
}

fn input(arguments: &Arguments) -> Result<Vec<u8>, Diagnostic> {
    let Some(path) = &arguments.input else { return Ok(Vec::new()) };
    fs::read(path).map_err(|error| Diagnostic::error(format!("cannot read `{}`: {error}", path.display())))
}

pub type PatternReader<'a> = &'a dyn Fn(&str) -> Result<Pattern, Report>;

pub fn converse(debugger: Debugger, read_pattern: PatternReader) -> Result<ExitCode, Report> {
    if io::stdin().is_terminal() {
        prompt(debugger, read_pattern)
    } else {
        follow_script(debugger, read_pattern)
    }?;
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
