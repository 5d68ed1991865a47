//! `kite search`: lists the states that a program can reach, or checks a temporal formula on all of its runs.

mod drawing;
mod json;
mod text;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use indicatif::ProgressBar;
use kite::search::{self, Counts, Ending, Findings, Formula, Limits, Resources, Scope, Verdict, Wanted};
use kite::{Cache, Definition, Diagnostic, Options, Report, Source, SymbolicRun};

use crate::definition::{Backend, DefinitionArguments, needs_llvm};
use crate::input::{self, InputArguments};
use crate::output::{self, Output};
use crate::progress;
use drawing::Drawing;
pub use text::conclude_run;

const MEGABYTE: usize = 1 << 20;

const EXAMPLES: &str = "\
Examples:
  kite search threads.md race.threads
  kite search threads.md race.threads --pattern '<printed> P </printed>' --trace
  kite search threads.md race.threads --all --pattern '<vars> ... count |-> 2 ... </vars>' --bound 1
  kite search threads.md race.threads --graph race.svg
  kite search threads.md race.threads --ltl 'eventually final'
  kite search imp.k -c 'PGM=x = N:Int / 2;' --backend symbolic

The exit status is 0, even with no solutions; 1 if the formula is not shown to hold, or the
search is incomplete; and 2 after an error.";

/// List every final state under all nondeterminism, or model-check a temporal formula
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    definition: DefinitionArguments,

    #[command(flatten)]
    input: InputArguments,

    /// Print how the states match this pattern, written like the left side of a rule
    #[arg(long, allow_hyphen_values = true)]
    pattern: Option<String>,

    /// Consider every reachable state, not just the final ones
    #[arg(long)]
    all: bool,

    /// Go no further than this many rules; the states there count as final
    #[arg(long, value_name = "N")]
    depth: Option<u64>,

    /// Stop at this many solutions
    #[arg(long, value_name = "N")]
    bound: Option<usize>,

    /// Show a shortest way to each solution, or to an error
    #[arg(long)]
    trace: bool,

    /// Check that this formula of linear temporal logic holds on every run
    #[arg(long, value_name = "FORMULA", conflicts_with_all = ["pattern", "all", "bound"])]
    ltl: Option<String>,

    /// Draw the states: a .dot file, or, through Graphviz, an .svg, .pdf or .png
    #[arg(long, value_name = "FILE", value_parser = Drawing::new)]
    graph: Option<Drawing>,

    /// Memory for states; a search that needs more stops, and is incomplete
    #[arg(long, value_name = "MB", default_value_t = Resources::default().limits.memory / MEGABYTE)]
    max_memory: usize,

    /// How many threads to search with [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// How to print the solutions
    #[arg(long, short, value_name = "FORMAT", default_value = "pretty")]
    output: Output,

    /// Write the whole report as JSON
    #[arg(long, conflicts_with = "output")]
    json: bool,
}

/// Shows the counts on a terminal, and stops the search on Ctrl-C.
struct Progress {
    bar: ProgressBar,
    shown: usize,
    interrupted: Arc<AtomicBool>,
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    let is_answered = match (&arguments.ltl, arguments.definition.backend) {
        (None, Backend::Llvm) => search(&arguments)?,
        (None, Backend::Symbolic) => search_symbolically(&arguments)?,
        (Some(formula), Backend::Llvm) => model_check(&arguments, formula)?,
        (Some(_), Backend::Symbolic) => return Err(needs_llvm("--ltl")),
    };
    Ok(output::answer(is_answered))
}

pub fn formula(text: &str) -> Result<Formula, Report> {
    search::formula(Source::new("<formula>", text))
}

fn search(arguments: &Arguments) -> Result<bool, Report> {
    let definition =
        arguments.definition.load(&arguments.definition.options(), arguments.pattern.as_deref())?;
    let (variables, mut progress) = (arguments.variables(&definition)?, Progress::new()?);
    let findings =
        definition.search(variables, arguments.wanted(), arguments.resources(), &mut |it| progress.watch(it));
    drop(progress);
    arguments.report(&definition, findings?)
}

fn search_symbolically(arguments: &Arguments) -> Result<bool, Report> {
    let (path, options) = (&arguments.definition.definition, arguments.definition.options());
    let pattern = arguments.pattern.as_deref();
    let variables = arguments.variables(&*arguments.definition.load(&options, pattern)?)?;
    let (run, mut progress) =
        (SymbolicRun::load(path, &options, pattern, variables, Cache::user())?, Progress::new()?);
    let found = run.search(arguments.wanted(), arguments.resources().limits, &mut |it| progress.watch(it));
    drop(progress);
    let (findings, warnings) = found?;
    output::diagnose(&warnings);
    arguments.report(run.definition(), findings)
}

fn model_check(arguments: &Arguments, text: &str) -> Result<bool, Report> {
    let formula = formula(text)?;
    let options = Options { propositions: formula.propositions().to_vec(), ..arguments.definition.options() };
    let definition = arguments.definition.load(&options, None)?;
    let (variables, mut progress) = (arguments.variables(&definition)?, Progress::new()?);
    let (wants_graph, resources) = (arguments.graph.is_some(), arguments.resources());
    let checked =
        definition.model_check(variables, &formula, wants_graph, resources, &mut |it| progress.watch(it));
    drop(progress);
    let checked = checked?;
    if arguments.json {
        json::print_verdict(&definition, &checked)?;
    } else {
        text::print_verdict(&definition, &checked)?;
    }
    arguments.draw(&definition, checked.graph, checked.counts)?;
    match checked.verdict {
        Verdict::Holds => Ok(true),
        Verdict::Violated(_) => Ok(false),
        Verdict::Unknown(ending) => arguments.conclude(&definition, ending).map(|_| false),
    }
}

impl Arguments {
    fn variables(&self, definition: &Definition) -> Result<Vec<(&str, Source)>, Report> {
        let mut variables = self.input.variables()?;
        let declares = |name| definition.theory().configuration.variables.iter().any(|it| it.name == name);
        if declares(kite::MODE) {
            // As in K, the input ends in exactly one line break.
            let text =
                if declares(kite::TEXT) { input::standard_input()?.text().to_owned() } else { String::new() };
            input::buffer(
                &mut variables,
                Source::new("<stdin>", &format!("{}\n", text.trim_end_matches('\n'))),
            );
        }
        Ok(variables)
    }

    fn wanted(&self) -> Wanted {
        let scope = if self.all { Scope::Reachable } else { Scope::Final };
        Wanted { scope, bound: self.bound, traces: self.trace, graph: self.graph.is_some() }
    }

    fn resources(&self) -> Resources {
        let limits = Limits { depth: self.depth, memory: self.max_memory.saturating_mul(MEGABYTE) };
        Resources { limits, threads: self.jobs.unwrap_or(Resources::default().threads) }
    }

    /// Says whether the search is complete.
    fn report(&self, definition: &Definition, findings: Findings) -> Result<bool, Report> {
        if self.json {
            json::print_findings(definition, &findings)?;
        } else {
            text::print_findings(definition, &findings, self.output)?;
        }
        self.draw(definition, findings.graph, findings.counts)?;
        self.conclude(definition, findings.ending)
    }

    fn draw(
        &self,
        definition: &Definition,
        graph: Option<search::Graph>,
        counts: Counts,
    ) -> Result<(), Report> {
        self.graph
            .as_ref()
            .zip(graph)
            .map_or(Ok(()), |(drawing, graph)| drawing.write(definition, &graph, counts))
    }

    /// Says whether the search went as far as it was asked to.
    fn conclude(&self, definition: &Definition, ending: Ending) -> Result<bool, Report> {
        let warning = match ending {
            Ending::Exhausted | Ending::Depth | Ending::Bound => return Ok(true),
            Ending::OutOfMemory => Diagnostic::warning(format!(
                "the search is incomplete: it outgrew its {} MB of memory",
                self.max_memory
            ))
            .note("raise the limit with `--max-memory`, or give a `--depth`"),
            Ending::Interrupted => Diagnostic::warning("the search is incomplete: it was interrupted"),
            Ending::Failed(error, trace) => {
                let place =
                    format!("this happens after {}, and the search is incomplete", text::length(&trace));
                let way = if self.trace {
                    text::trace(definition, &trace, 0)
                } else {
                    "`--trace` shows the way".into()
                };
                return Err(definition.report(error.note(format!("{place}\n{}", way.trim_end()))));
            }
        };
        output::diagnose(&warning.into());
        Ok(false)
    }
}

impl Progress {
    /// How many more states it takes to change what is shown.
    const STRIDE: usize = 1024;

    fn new() -> Result<Progress, Report> {
        let bar = progress::styled(ProgressBar::new_spinner(), "{spinner} {elapsed} {msg}");
        let interrupted = Arc::default();
        progress::catch_signals(&interrupted)?;
        Ok(Progress { bar, shown: 0, interrupted })
    }

    fn watch(&mut self, counts: Counts) -> ControlFlow<()> {
        if counts.states >= self.shown + Progress::STRIDE {
            self.shown = counts.states;
            self.bar.set_message(format!("{}, depth {}", text::counts(counts), counts.depth));
            self.bar.tick();
        }
        if self.interrupted.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
