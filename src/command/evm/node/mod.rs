//! `kite evm node`: a test node whose transactions run on the definition.

mod banner;
mod coverage;
mod flags;
mod watch;

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use kite::coverage::Search;
use kite::{Cache, Definition, Diagnostic, Options, Report};
use kite_ethereum::{Engine, HISTORY_MODULE, Historian};
use kite_monitor::Listener;
use kite_node::{Access, Execution, Hooks, LARGE_CODE_MODULE, Node, Observer, Purpose, WAIVERS_MODULE};

use self::coverage::{Counter, CoverageFlags};
use self::watch::{Reporter, Sentinel};
use super::monitors::MonitorArguments;
use super::sources::SourceArguments;
use crate::definition::{HEADING, ModuleArguments};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  kite evm node
  kite evm node --port 7545 --chain-id 1337 --block-time 2
  kite evm node --hardfork cancun --state chain.kite
  kite evm node --ltl 'always (overflow -> eventually revert)' --root .

It runs until it is interrupted. The exit status is then 1 if the formula of `--ltl` has been violated.";

/// Serve Ethereum's JSON-RPC to a test suite, as anvil and Ganache do
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The port for HTTP and WebSocket; 0 picks a free one
    #[arg(long, short, default_value_t = 8545, alias = "server.port")]
    port: u16,

    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1", value_parser = host, aliases = ["hostname", "server.host"])]
    host: IpAddr,

    /// Let web pages of these origins in, or `*` for all
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',')]
    allow_origin: Vec<String>,

    /// Answer to these names, besides `localhost` and addresses [default: none on loopback, or else all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_host: Vec<String>,

    /// Print neither the accounts nor the transactions
    #[arg(long, short, aliases = ["silent", "logging.quiet"])]
    quiet: bool,

    /// Let contracts have any size
    #[arg(long, visible_alias = "allowUnlimitedContractSize", alias = "chain.allowUnlimitedContractSize")]
    disable_code_size_limit: bool,

    #[command(flatten)]
    accounts: flags::AccountFlags,

    #[command(flatten)]
    chain: flags::ChainFlags,

    #[command(flatten)]
    sources: SourceArguments,

    #[command(flatten)]
    coverage: CoverageFlags,

    /// An edited or extended copy of the definition
    #[arg(long, value_name = "FILE", default_value = kite::EVM, help_heading = HEADING)]
    definition: PathBuf,

    #[command(flatten)]
    modules: ModuleArguments,

    #[command(flatten)]
    monitors: MonitorArguments,
}

fn host(text: &str) -> Result<IpAddr, &'static str> {
    match text {
        "localhost" => Ok(Ipv4Addr::LOCALHOST.into()),
        _ => text.parse().map_err(|_| "expected an IP address, or `localhost`"),
    }
}

pub fn execute(arguments: Arguments) -> Result<ExitCode, Report> {
    let settings = flags::settings(&arguments.accounts, &arguments.chain)?;
    let (host, port) = (arguments.host, arguments.port);
    let unable =
        |error: io::Error| Diagnostic::error(format!("cannot listen on port {port} of {host}: {error}"));
    // A client that comes while the definition loads then waits, and is not turned away.
    let listener = TcpListener::bind((host, port)).map_err(unable)?;
    let address = listener.local_addr().map_err(unable)?;

    let waivers =
        [WAIVERS_MODULE].into_iter().chain(arguments.disable_code_size_limit.then_some(LARGE_CODE_MODULE));
    let options = Options { monitors: waivers.map(str::to_owned).collect(), ..arguments.modules.options() };
    let path = arguments.definition.clone();
    let load = Arc::new(move |modules: Vec<String>| {
        let monitors = [options.monitors.clone(), modules].concat();
        Definition::load(&path, &Options { monitors, ..options.clone() }, Cache::user())
    });
    let recording = arguments.coverage.begin()?;
    // The project is read when it is needed. For coverage, it need not have been compiled before then.
    if recording.is_none() {
        arguments.sources.project()?;
    } else {
        arguments.sources.check_place()?;
    }
    let monitors = arguments.monitors.files(&[watch::ASSERTION], &*load)?;
    let definition =
        load(monitors.iter().cloned().chain(recording.iter().map(|_| HISTORY_MODULE.to_owned())).collect())?;
    let engine = Engine::new(definition.interpreter().clone()).map_err(|error| definition.report(error))?;

    let properties = watch::properties(&arguments.monitors, definition.theory())?;
    let (incidents, reports) = watch::channel();
    let sentinel = {
        let (theory, properties) = (engine.theory().clone(), properties.clone());
        let incidents = incidents.clone();
        move || {
            let listener = Listener::new(&theory, &properties, None).ok()?;
            Some(Box::new(Sentinel::new(listener, incidents.clone())) as Box<dyn Observer>)
        }
    };
    let counter = {
        let (theory, recording) = (engine.theory().clone(), recording.clone());
        move || {
            let (recording, historian) = (recording.clone()?, Historian::new(&theory).ok()?);
            Some(Box::new(Counter { historian, recording }) as Box<dyn Observer>)
        }
    };
    let load_for_tracer = load.clone();
    let is_quiet = arguments.quiet;
    let hooks = Hooks {
        load: Box::new(move |modules| {
            let loaded = load_for_tracer(modules.iter().map(|&module| module.to_owned()).collect());
            Engine::new(loaded.map_err(|report| Diagnostic::error(report.to_string()))?.interpreter().clone())
        }),
        observers: Box::new(move || sentinel().into_iter().chain(counter()).collect()),
        announce: Box::new(move |block| print(is_quiet, |out| banner::write_block(block, out))),
    };
    let keys = settings.keys.clone();
    let node = Arc::new(Node::open(settings, engine, hooks).map_err(|error| definition.report(error))?);

    let load_with_history = move || {
        let definition = load([monitors, vec![HISTORY_MODULE.to_owned()]].concat())?;
        Ok((
            Engine::new(definition.interpreter().clone())?,
            watch::properties(&arguments.monitors, definition.theory())?,
        ))
    };
    let reporter = Reporter {
        properties,
        sources: arguments.sources.clone(),
        fork: node.fork.clone(),
        chain_id: node.chain_id,
    };
    let reporter = reporter.start(reports, Box::new(load_with_history));

    let access = Access { origins: arguments.allow_origin, hosts: arguments.allow_host };
    let greet = || print(is_quiet, |out| banner::write(&node, &keys, &arguments.accounts, address, out));
    kite_node::serve(node.clone(), listener, access, greet).map_err(unable)?;
    _ = incidents.send(None);
    let counts = reporter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    let holds = watch::sum_up(&counts);
    if let Some(recording) = &recording {
        let (source, cache) = ((&*arguments.definition, &arguments.modules.options()), Cache::user());
        let search =
            Search { definition: &definition, source, cache, fork: &node.fork, chain_id: node.chain_id };
        arguments.coverage.write(recording, &arguments.sources, &search)?;
    }
    Ok(output::answer(holds))
}

/// Whether coverage and reports take note of a run. An estimate that succeeds is followed by its transaction,
/// so only that counts.
fn is_counted(Execution { purpose, receipt, .. }: &Execution) -> bool {
    receipt.is_some_and(|receipt| *purpose != Purpose::Estimate || !receipt.is_success)
}

/// A node goes on serving when nobody reads what it prints.
fn print(is_quiet: bool, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) {
    let mut text = Vec::new();
    if !is_quiet {
        _ = write(&mut text).and_then(|()| io::stdout().write_all(&text));
    }
}
