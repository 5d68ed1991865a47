//! The flags that say what chain a node has, as anvil and Ganache spell them.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use kite::Diagnostic;
use kite_ethereum::{Accounts, Address, U256};
use kite_node::{Key, Mining, Order, Settings};

const ANVIL_MNEMONIC: &str = "test test test test test test test test test test test junk";
const GANACHE_MNEMONIC: &str =
    "myth like bonus scare over problem client lizard pioneer submit female collect";
const ETHER: u64 = 1_000_000_000_000_000_000;
const MOST_ACCOUNTS: i64 = 10_000;

/// What they call some forks. Those that only put off the difficulty bomb count as the one before.
const FORK_NAMES: [(&str, &str); 5] = [
    ("chainstart", "Frontier"),
    ("tangerine", "TangerineWhistle"),
    ("muirGlacier", "Istanbul"),
    ("arrowGlacier", "London"),
    ("grayGlacier", "London"),
];

#[derive(Args)]
#[command(next_help_heading = "Accounts")]
pub struct AccountFlags {
    /// How many accounts to derive
    #[arg(long, short, value_name = "N", default_value_t = 10, alias = "wallet.totalAccounts")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=MOST_ACCOUNTS))]
    accounts: u32,

    /// The ether of each
    #[arg(long, short = 'e', value_name = "ETHER", default_value_t = 10_000)]
    #[arg(visible_alias = "defaultBalanceEther", alias = "wallet.defaultBalance")]
    balance: u128,

    /// The phrase to derive them from [default: anvil's and Hardhat's]
    #[arg(long, short, value_name = "PHRASE", alias = "wallet.mnemonic")]
    mnemonic: Option<String>,

    /// Take Ganache's fixed phrase
    #[arg(long, short, alias = "wallet.deterministic", conflicts_with = "mnemonic")]
    deterministic: bool,

    /// The path whose children they are
    #[arg(long, value_name = "PATH", default_value = "m/44'/60'/0'/0", visible_alias = "hdPath")]
    #[arg(alias = "wallet.hdPath")]
    derivation_path: String,

    /// An account in place of those, by its private key and its wei; may be repeated
    #[arg(long, value_name = "KEY,BALANCE", value_parser = account, alias = "wallet.accounts")]
    account: Vec<(Key, U256)>,

    /// Impersonate this address from the start; may be repeated
    #[arg(long, short, value_name = "ADDRESS", alias = "wallet.unlockedAccounts")]
    unlock: Vec<Address>,

    /// Impersonate every address
    #[arg(long, alias = "auto-unlock")]
    auto_impersonate: bool,

    /// A JSON file of more accounts by their addresses, or a genesis file to take them from
    #[arg(long, value_name = "FILE")]
    prestate: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Chain")]
pub struct ChainFlags {
    /// Keep the chain in this file, and go on with the one that it holds
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,

    /// [default: 31337]
    #[arg(long, value_name = "N", visible_alias = "chainId", alias = "chain.chainId", value_parser = number)]
    chain_id: Option<u64>,

    /// [default: the chain's id]
    #[arg(long, short = 'i', value_name = "N", visible_alias = "networkId", alias = "chain.networkId")]
    network_id: Option<u64>,

    /// The fork whose rules apply [default: latest]
    #[arg(long, short = 'k', value_name = "FORK", alias = "chain.hardfork")]
    hardfork: Option<String>,

    /// The gas of each block
    #[arg(long, short = 'l', value_name = "N", default_value = "30000000", value_parser = number)]
    #[arg(visible_alias = "gasLimit", alias = "miner.blockGasLimit")]
    gas_limit: u64,

    /// Give each block all the gas that a header can name
    #[arg(long, conflicts_with = "gas_limit")]
    disable_block_gas_limit: bool,

    /// The price to suggest, in wei [default: the base fee and 1 gwei]
    #[arg(long, short, value_name = "N", value_parser = number, visible_alias = "gasPrice")]
    #[arg(alias = "miner.defaultGasPrice")]
    gas_price: Option<u64>,

    /// The first base fee, in wei; 0 stays 0 [default: 1 gwei, or a lower `--gas-price`]
    #[arg(long, value_name = "N", value_parser = number, visible_alias = "block-base-fee-per-gas")]
    base_fee: Option<u64>,

    /// The time of the first block, in seconds since 1970 [default: now]
    #[arg(long, value_name = "N")]
    timestamp: Option<u64>,

    /// Who gets the tips
    #[arg(
        long,
        value_name = "ADDRESS",
        default_value_t,
        hide_default_value = true,
        alias = "miner.coinbase"
    )]
    coinbase: Address,

    /// Mine a block this often, and not one for each transaction
    #[arg(long, short, value_name = "SECONDS", value_parser = seconds, visible_alias = "blockTime")]
    #[arg(alias = "miner.blockTime")]
    block_time: Option<Duration>,

    /// With `--block-time`, also mine each transaction at once
    #[arg(long, requires = "block_time")]
    mixed_mining: bool,

    /// Mine only when asked to
    #[arg(long, alias = "no-mine", conflicts_with = "block_time")]
    no_mining: bool,

    /// Which of the waiting transactions go first
    #[arg(long, value_enum, default_value = "fees")]
    order: OrderFlag,

    /// anvil needs this to trace opcodes, which this node always can
    #[arg(long = "steps-tracing", alias = "tracing", hide = true)]
    _steps_tracing: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum OrderFlag {
    Fees,
    Fifo,
}

fn number(text: &str) -> Result<u64, &'static str> {
    let parsed = text.parse::<U256>().ok().filter(|_| !text.is_empty());
    parsed.and_then(|number| number.try_into().ok()).ok_or("expected a natural number below 2^64")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let parsed = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    parsed.ok_or("expected a number of seconds")
}

fn account(text: &str) -> Result<(Key, U256), &'static str> {
    let (key, balance) = text.split_once(',').ok_or("expected a key and a balance, with a comma between")?;
    Ok((key.trim().parse()?, balance.trim().parse().map_err(|_| "a balance is a natural number of wei")?))
}

impl AccountFlags {
    /// The phrase that the accounts come from, unless they are given.
    pub fn mnemonic(&self) -> Option<&str> {
        let usual = if self.deterministic { GANACHE_MNEMONIC } else { ANVIL_MNEMONIC };
        self.account.is_empty().then(|| self.mnemonic.as_deref().unwrap_or(usual))
    }

    pub fn derivation_path(&self) -> &str {
        &self.derivation_path
    }

    fn keys(&self) -> Result<Vec<(Key, U256)>, Diagnostic> {
        let Some(mnemonic) = self.mnemonic() else { return Ok(self.account.clone()) };
        let balance = U256::from(self.balance) * U256::from(ETHER);
        Ok(Key::derive(mnemonic, &self.derivation_path, self.accounts)?
            .into_iter()
            .map(|key| (key, balance))
            .collect())
    }
}

pub fn settings(accounts: &AccountFlags, chain: &ChainFlags) -> Result<Settings, Diagnostic> {
    let fork = chain.hardfork.as_deref().filter(|name| !name.eq_ignore_ascii_case("latest")).map(|name| {
        FORK_NAMES.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map_or(name, |(_, usual)| usual)
    });
    let interval = chain.block_time.filter(|interval| !interval.is_zero());
    Ok(Settings {
        keys: accounts.keys()?,
        prestate: accounts.prestate.as_deref().map(Accounts::open).transpose()?.unwrap_or_default(),
        impersonated: accounts.unlock.clone(),
        impersonates_all: accounts.auto_impersonate,
        chain_id: chain.chain_id,
        fork: fork.map(str::to_owned),
        network_id: chain.network_id,
        timestamp: chain.timestamp,
        base_fee: chain.base_fee,
        gas_price: chain.gas_price.map(u128::from),
        gas_limit: if chain.disable_block_gas_limit { u64::MAX } else { chain.gas_limit },
        coinbase: chain.coinbase,
        mining: Mining { is_instant: chain.mixed_mining || !chain.no_mining && interval.is_none(), interval },
        order: match chain.order {
            OrderFlag::Fees => Order::Fees,
            OrderFlag::Fifo => Order::Arrival,
        },
        state: chain.state.clone(),
    })
}
