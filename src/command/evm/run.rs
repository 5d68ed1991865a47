//! `kite evm run`: calls some bytecode, and prints what came of it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use kcore::builtin::World;
use kite::{Diagnostic, Report};
use kite_ethereum::{
    Account, Accounts, Address, Block, Bytes, Difference, Engine, Evm, Fork, HISTORY_MODULE, Historian, Log,
    Quantity, Receipt, Request, Scene, Transaction,
};
use kite_llvm::Machine;
use kite_monitor::{Listener, Sighting};
use kite_solidity::Project;
use serde::Serialize;
use serde_json::json;

use super::EvmArguments;
use super::monitors::MonitorArguments;
use super::sources::SourceArguments;
use crate::output;

const EXAMPLES: &str = "\
Examples:
  kite evm run 0x6002600301
  kite evm run token.hex --input 0x18160ddd --prestate accounts.json
  kite evm run 0x5f5ff3 --fork London --trace
  kite evm run Counter --root . --input 0xd09de08a --ltl 'always (overflow -> eventually revert)'

The exit status is 0 if the code succeeds, 1 if it reverts or fails, and 2 after an error. With `--ltl`, it is
0 if the formula holds, and 1 if it is violated.";

/// Run bytecode, and print its status, output, gas and logs
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("trace", |trace| trace.conflicts_with_all(["monitor", "ltl"])))]
pub struct Arguments {
    /// The code in hexadecimal, a file that holds that, `-` for standard input, or a contract of the sources [default: the prestate's]
    #[arg(required_unless_present = "prestate")]
    code: Option<String>,

    /// The call's data, given in the same ways
    #[arg(long, value_name = "HEX")]
    input: Option<String>,

    /// The gas that the code starts with
    #[arg(long, value_name = "N", default_value = "30000000", value_parser = word)]
    gas: Quantity,

    /// The wei that the call sends
    #[arg(long, value_name = "N", default_value = "0", value_parser = word)]
    value: Quantity,

    /// The fork whose rules apply [default: the latest]
    #[arg(long)]
    fork: Option<String>,

    /// A JSON file of accounts by their addresses, or a genesis file
    #[arg(long, value_name = "FILE")]
    prestate: Option<PathBuf>,

    /// The account that runs the code
    #[arg(long, default_value = "0x000000000000000000000000000000000000c0de", value_parser = address)]
    address: Address,

    /// The account that calls it, which owns `--value` unless the prestate has it
    #[arg(long, value_name = "ADDRESS", default_value = "0x000000000000000000000000000000000000ca11", value_parser = address)]
    caller: Address,

    /// Write the result as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    pub(super) sources: SourceArguments,

    #[command(flatten)]
    pub(super) evm: EvmArguments,

    #[command(flatten)]
    monitors: MonitorArguments,
}

/// What came of the call.
struct Effects {
    receipt: Receipt,
    changes: Vec<Difference>,
    watched: Option<Watched>,
}

/// What the monitors made of it.
#[derive(Serialize)]
struct Watched {
    #[serde(flatten)]
    events: kite_monitor::Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    holds: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    culprit: Option<Sighting>,
}

fn word(text: &str) -> Result<Quantity, String> {
    text.parse().and_then(Quantity::within_word)
}

fn address(text: &str) -> Result<Address, &'static str> {
    text.parse().map_err(|_| "an address is 40 hexadecimal digits")
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    let project = arguments.sources.project()?;
    let accounts = prestate(&arguments, project.as_ref())?;
    let call = arguments.call()?;
    let effects = match arguments.monitors.are_given() {
        true => run_watched(&arguments, project, &accounts, &call)?,
        false => {
            let definition = arguments.evm.load()?;
            let run =
                |engine: Engine| run(&arguments, engine.start(arguments.evm.trace())?, &accounts, &call);
            Engine::new(definition.interpreter().clone())
                .and_then(run)
                .map_err(|error| definition.report(error))?
        }
    };
    output::print(|out| if arguments.json { encode(&effects, out) } else { describe(&effects, out) })?;
    let holds = effects.watched.and_then(|watched| watched.holds);
    Ok(output::answer(holds.unwrap_or(effects.receipt.is_success)))
}

impl Arguments {
    fn call(&self) -> Result<Transaction, Report> {
        Ok(Transaction {
            sender: self.caller,
            to: Some(self.address),
            value: self.value.clone(),
            data: self.input.as_deref().map(hexadecimal).transpose()?.unwrap_or_default(),
            gas_limit: self.gas.clone(),
            ..Transaction::default()
        })
    }

    fn scene<'e>(&self, evm: &mut Evm<'e>, accounts: &Accounts) -> Result<(Scene, &'e Fork), Diagnostic> {
        let named = self.fork.as_deref().map(|name| evm.engine().fork(name)).transpose()?;
        let fork = named.map_or_else(|| evm.default_fork(), Ok)?;
        let block = Block { chain_id: 1.into(), gas_limit: self.gas.clone(), ..Block::default() };
        Ok((evm.load(&block, accounts)?, fork))
    }

    /// One that is about to make the call.
    pub(super) fn machine(
        &self,
        engine: &Engine,
        project: Option<&Project>,
        world: World,
    ) -> Result<Machine, Report> {
        let mut evm = engine.start_in(world)?;
        let (scene, fork) = self.scene(&mut evm, &prestate(self, project)?)?;
        Ok(evm.into_machine(&scene, fork, Request::Trial, &self.call()?)?)
    }
}

fn prestate(arguments: &Arguments, project: Option<&Project>) -> Result<Accounts, Report> {
    let mut accounts = arguments.prestate.as_deref().map(Accounts::open).transpose()?.unwrap_or_default();
    accounts
        .0
        .entry(arguments.caller)
        .or_insert(Account { balance: arguments.value.clone(), ..Account::default() });
    let exists = accounts.0.contains_key(&arguments.address);
    match arguments.code.as_deref().map(|argument| code(argument, project)).transpose()? {
        // An account with nothing in it would be reported as deleted.
        Some(code) if code.is_empty() && !exists => {}
        Some(code) => accounts.0.entry(arguments.address).or_default().code = code,
        None if exists => {}
        None => {
            let error = Diagnostic::error(format!("the prestate has no account {:#x}", arguments.address));
            return Err(error.note("give the code to run, or choose an account with `--address`").into());
        }
    }
    Ok(accounts)
}

fn code(argument: &str, project: Option<&Project>) -> Result<Bytes, Report> {
    match project.filter(|_| argument != "-" && !argument.starts_with("0x") && !Path::new(argument).is_file())
    {
        Some(project) => Ok(project.contract(argument)?.runtime_code()?),
        None => hexadecimal(argument),
    }
}

/// The bytes that an argument spells, or else that the file of its name does. White space is ignored.
fn hexadecimal(argument: &str) -> Result<Bytes, Report> {
    let decode = |text: &str| text.split_whitespace().collect::<String>().parse::<Bytes>();
    let (error, what) = match decode(argument) {
        Ok(bytes) => return Ok(bytes),
        Err(_) if argument == "-" || Path::new(argument).exists() => {
            match decode(crate::input::read_program(Path::new(argument))?.text()) {
                Ok(bytes) => return Ok(bytes),
                Err(error) => (error, "does not hold hexadecimal"),
            }
        }
        Err(error) => (error, "is neither a file nor hexadecimal"),
    };
    Err(Diagnostic::error(format!("`{argument:.80}` {what}: {error}")).into())
}

fn run_watched(
    arguments: &Arguments,
    project: Option<Project>,
    accounts: &Accounts,
    call: &Transaction,
) -> Result<Effects, Report> {
    let mut files = arguments.monitors.files(&[], |files| arguments.evm.load_under(files))?;
    files.extend(project.is_some().then(|| HISTORY_MODULE.to_owned()));
    let definition = arguments.evm.load_under(files)?;
    let watch = || {
        let engine = Engine::new(definition.interpreter().clone())?;
        let property = arguments.monitors.property(engine.theory())?;
        let historian = project.is_some().then(|| Historian::new(engine.theory())).transpose()?;
        let listener = Listener::new(engine.theory(), property.as_slice(), historian)?;
        let observer = listener.clone();
        let effects =
            run(arguments, engine.start_observed(move |term| observer.observe(term))?, accounts, call)?;
        let trace = listener.conclude()?;
        let culprit = trace.breaches.first().and_then(|breach| breach.culprit.as_ref());
        let watched = Watched {
            events: kite_monitor::Report::new(&trace, project.as_ref()),
            holds: property.is_some().then_some(trace.breaches.is_empty()),
            culprit: culprit.map(|culprit| Sighting::new(culprit, project.as_ref())),
        };
        Ok(Effects { watched: Some(watched), ..effects })
    };
    watch().map_err(|error: Diagnostic| definition.report(error))
}

fn run(
    arguments: &Arguments,
    mut evm: Evm,
    accounts: &Accounts,
    call: &Transaction,
) -> Result<Effects, Diagnostic> {
    let (scene, fork) = arguments.scene(&mut evm, accounts)?;
    let outcome = evm.run(&scene, fork, Request::Trial, call)?;
    evm.conclude_trace(fork, &outcome, outcome.receipt.as_ref().is_ok_and(|receipt| receipt.is_success))?;
    let receipt =
        outcome.receipt.map_err(|reason| Diagnostic::error(format!("the call cannot be made: {reason}")))?;
    Ok(Effects { receipt, changes: accounts.differences(&outcome.accounts), watched: None })
}

fn describe(Effects { receipt, changes, watched }: &Effects, out: &mut impl Write) -> io::Result<()> {
    let Receipt { status, output, gas_used, refund, logs, .. } = receipt;
    writeln!(out, "status: {status}\noutput: {output}\ngas used: {}", gas_used.0)?;
    if !refund.0.is_zero() {
        writeln!(out, "refund: {}", refund.0)?;
    }
    for Log { address, topics, data } in logs {
        writeln!(out, "log: {address:#x}")?;
        topics.iter().try_for_each(|topic| writeln!(out, "  topic: {topic}"))?;
        writeln!(out, "  data: {data}")?;
    }
    changes.iter().try_for_each(|Difference { address, part, old, new }| {
        writeln!(out, "change: {address:#x}: {part} is {new}, was {old}")
    })?;
    let Some(Watched { events, holds, culprit }) = watched else { return Ok(()) };
    write!(out, "{events}")?;
    match (holds, culprit) {
        (None, _) => Ok(()),
        (Some(true), _) => writeln!(out, "the formula holds"),
        (Some(false), None) => writeln!(out, "the formula is violated"),
        (Some(false), Some(culprit)) => writeln!(out, "the formula is violated by {culprit}"),
    }
}

fn encode(Effects { receipt, changes, watched }: &Effects, out: &mut impl Write) -> io::Result<()> {
    let Receipt { status, output, gas_used, refund, logs, .. } = receipt;
    let [gas_used, refund] = [gas_used, refund].map(|gas| format!("{:#x}", gas.0));
    let mut result = json!({
        "status": status, "output": output, "gasUsed": gas_used, "refund": refund, "logs": logs, "changes": changes,
    });
    if let Some(watched) = watched {
        result["monitors"] = json!(watched);
    }
    writeln!(out, "{result}")
}
