//! `kite evm node`: a test node whose transactions run on the definition.

mod banner;
mod flags;

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use kite::{Cache, Definition, Diagnostic, Options, Report};
use kite_ethereum::Engine;
use kite_node::{Access, Hooks, LARGE_CODE_MODULE, Node, WAIVERS_MODULE};

use crate::definition::{HEADING, ModuleArguments};

const EXAMPLES: &str = "\
Examples:
  kite evm node
  kite evm node --port 7545 --chain-id 1337 --block-time 2
  kite evm node --hardfork cancun --state chain.kite

It runs until it is interrupted.";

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

    /// An edited or extended copy of the definition
    #[arg(long, value_name = "FILE", default_value = kite::EVM, help_heading = HEADING)]
    definition: PathBuf,

    #[command(flatten)]
    modules: ModuleArguments,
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
    let definition = Definition::load(&arguments.definition, &options, Cache::user())?;
    let is_quiet = arguments.quiet;
    let hooks = Hooks {
        load: Box::new(move |modules| {
            let mut options = options.clone();
            options.monitors.extend(modules.iter().map(|&module| module.to_owned()));
            let loaded = Definition::load(&arguments.definition, &options, Cache::user());
            Engine::new(loaded.map_err(|report| Diagnostic::error(report.to_string()))?.interpreter().clone())
        }),
        observers: Box::new(Vec::new),
        announce: Box::new(move |block| print(is_quiet, |out| banner::write_block(block, out))),
    };
    let keys = settings.keys.clone();
    let node =
        Engine::new(definition.interpreter().clone()).and_then(|engine| Node::open(settings, engine, hooks));
    let node = Arc::new(node.map_err(|error| definition.report(error))?);

    let access = Access { origins: arguments.allow_origin, hosts: arguments.allow_host };
    let greet = || print(is_quiet, |out| banner::write(&node, &keys, &arguments.accounts, address, out));
    kite_node::serve(node.clone(), listener, access, greet).map_err(unable)?;
    Ok(ExitCode::SUCCESS)
}

/// A node goes on serving when nobody reads what it prints.
fn print(is_quiet: bool, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) {
    let mut text = Vec::new();
    if !is_quiet {
        _ = write(&mut text).and_then(|()| io::stdout().write_all(&text));
    }
}
