//! `kite run`: rewrites a program until no rule applies, and prints the configuration.

use std::io::Write;
use std::process::ExitCode;

use clap::Args;
use clap::builder::FalseyValueParser;
use kite::{Cache, Definition, Explanation, Measure, Options, Question, Report, RuleId, Stop, SymbolicRun};

use crate::definition::{Backend, DefinitionArguments, needs_llvm};
use crate::execution::ExecutionArguments;
use crate::output;

const EXAMPLES: &str = "\
Examples:
  kite run imp.k sum.imp
  kite run imp.k sum.imp --depth 10
  kite run imp.k sum.imp --pattern '<vars> ... X |-> N ... </vars>'
  kite run imp.k sum.imp --ltl 'eventually { <vars> ... n |-> 0 ... </vars> }'
  kite run imp.k sum.imp --depth 10 --why assign
  kite run imp.k sum.imp --profile --output none
  kite run counter.k -c LIMIT=100 --output json
  kite run counter.k -c LIMIT=N:Int --backend symbolic --depth 20

The exit status is 0, or the integer in the cell marked `exit`; it is 1 if a formula is not
shown to hold, and 2 after an error.";

/// Run a program, and print the final configuration
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    definition: DefinitionArguments,

    #[command(flatten)]
    execution: ExecutionArguments,

    /// Print how the final configuration matches this pattern, written like the left side of a rule
    #[arg(long, allow_hyphen_values = true)]
    pattern: Option<String>,

    /// Check this formula of linear temporal logic as the run goes, and stop where it is violated
    #[arg(long, value_name = "FORMULA")]
    ltl: Option<String>,

    /// Say why this rule does not apply where the run stops: a label, LINE or FILE:LINE
    #[arg(long, value_name = "RULE")]
    why: Option<String>,

    /// Do not say why a run stops with work left
    #[arg(long, conflicts_with = "why")]
    no_why: bool,

    /// Write how often each rule applied, and how long it took, to standard error
    #[arg(long, conflicts_with = "ltl")]
    profile: bool,

    /// Optimise the code before the run starts, rather than once it has run for a while
    #[arg(long, env = "KITE_OPTIMISE", value_parser = FalseyValueParser::new())]
    optimise: bool,
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    let status = match arguments.definition.backend {
        Backend::Llvm => run(&arguments)?,
        Backend::Symbolic if arguments.ltl.is_some() => return Err(needs_llvm("--ltl")),
        Backend::Symbolic if arguments.profile => return Err(needs_llvm("--profile")),
        Backend::Symbolic => run_symbolically(&arguments)?,
    };
    Ok(status.map_or(ExitCode::SUCCESS, ExitCode::from))
}

fn run(arguments: &Arguments) -> Result<Option<u8>, Report> {
    let execution = &arguments.execution;
    let variables = execution.variables()?;
    let formula = arguments.ltl.as_deref().map(crate::search::formula).transpose()?;
    let propositions = formula.iter().flat_map(|formula| formula.propositions()).cloned().collect();
    let options = Options { propositions, ..arguments.definition.options() };
    let definition = arguments.definition.load(&options, arguments.pattern.as_deref())?;
    if arguments.optimise || arguments.profile {
        definition.always_optimise();
    }
    let asked = asked_rules(arguments, &definition)?;
    let mut run = if arguments.profile {
        definition.start_measured(variables, execution.world(), Measure::Times)
    } else {
        definition.start_once(variables, execution.world())
    }?;
    let monitored = formula.map(|formula| run.monitor(&formula, execution.depth)).transpose()?;
    let stop = match execution.depth {
        _ if monitored.is_some() => Ok(Stop::OutOfFuel),
        Some(depth) => run.step(depth),
        None => run.finish().map(|()| Stop::Finished),
    };
    if let Some(profile) = run.profile() {
        output::tell(|out| write!(out, "{profile}"));
    }
    if let (Err(_), Some(rules)) = (&stop, &asked) {
        remark(&run.why(Question::Rules(rules)).unwrap_or_default(), "");
    }
    let stop = stop?;
    if arguments.pattern.is_some() {
        let matches = run.matches()?;
        execution.output.print(|format, out| definition.write_matches(&matches, format, out))?;
    } else {
        let configuration = run.configuration()?;
        execution.output.print(|format, out| definition.write(&configuration, format, out))?;
    }
    explain(asked.as_deref(), stop == Stop::Finished && !arguments.no_why, |question| run.why(question))?;
    let status = monitored.and_then(crate::search::conclude_run).or(run.exit_status()?);
    run.abandon();
    Ok(status)
}

fn run_symbolically(arguments: &Arguments) -> Result<Option<u8>, Report> {
    let Arguments { definition, pattern, execution, .. } = arguments;
    let (path, options) = (&definition.definition, definition.options());
    let run = SymbolicRun::load(path, &options, pattern.as_deref(), execution.variables()?, Cache::user())?;
    let asked = asked_rules(arguments, run.definition())?;
    let branches = run.explore(execution.world(), execution.depth)?;
    output::diagnose(&branches.warnings());
    execution.output.print(|format, out| branches.write(format, out))?;
    explain(asked.as_deref(), !arguments.no_why, |question| branches.why(question))?;
    Ok(branches.exit_status())
}

/// They are looked up first, so that a wrong name does not cost a long run.
fn asked_rules(arguments: &Arguments, definition: &Definition) -> Result<Option<Vec<RuleId>>, Report> {
    arguments.why.as_deref().map(|name| definition.rules_named(name)).transpose()
}

fn explain(
    asked: Option<&[RuleId]>,
    may_be_stuck: bool,
    why: impl FnOnce(Question) -> Result<Explanation, Report>,
) -> Result<(), Report> {
    match asked {
        Some(rules) => remark(&why(Question::Rules(rules))?, ""),
        // The run has succeeded, and an explanation that nobody asked for must not undo that.
        None if may_be_stuck => remark(&why(Question::Stuck).unwrap_or_default(), "stuck: "),
        None => {}
    }
    Ok(())
}

fn remark(explanation: &Explanation, opening: &str) {
    output::tell(|out| explanation.text(opening).write(out));
}
