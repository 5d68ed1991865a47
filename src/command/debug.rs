//! `kite debug`: steps through a run or a proof, with commands from a terminal or from a script.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use kite::prove::{Plan, Specification, Verdict};
use kite::{Backend, Cache, Definition, Diagnostic, Options, Report};

use crate::definition::ModuleArguments;
use crate::evm;
use crate::input::InputArguments;
use crate::limits::LimitArguments;
use crate::progress::Progress;
use crate::prompt::converse;

const EXAMPLES: &str = "\
Examples:
  kite debug imp.k sum.imp
  kite debug sum-spec.k --definition imp.k --claim loop
  kite debug test --match check_transfer
  printf 'break <vars>\\ncontinue\\nshow\\n' | kite debug imp.k sum.imp

`help` at the prompt lists the commands. Unless standard input is a terminal, it is a script of
them, which stops with status 2 at one that is wrong. Files and processes are out of reach.";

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
    if arguments.definition.is_none() {
        if arguments.start.reads_standard_input() {
            let error =
                Diagnostic::error("the program cannot come from standard input, which has the commands");
            return Err(error.note("put it in a file, or give it with `-c PGM=...`").into());
        }
        let definition = Definition::load(path, &options, Cache::user())?;
        converse(definition.debug(arguments.start.variables()?, input(&arguments)?)?, (path, &options))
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
            converse(kite::debug::knowing_opcodes(debugger), (path, &options))
        })
    }
}

fn input(arguments: &Arguments) -> Result<Vec<u8>, Diagnostic> {
    let Some(path) = &arguments.input else { return Ok(Vec::new()) };
    fs::read(path).map_err(|error| Diagnostic::error(format!("cannot read `{}`: {error}", path.display())))
}
