//! All that a node's threads share, and how it starts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use alloy_consensus::{BlockBody, Header};
use alloy_eips::BlockId;
use alloy_eips::eip4788::BEACON_ROOTS_ADDRESS;
use alloy_primitives::{Address, B256, U256, address, bytes};
use alloy_rlp::Encodable;
use kcore::Diagnostic;
use kite_ethereum::{Account, Accounts, Engine, Proposal};
use tokio::sync::watch;

use crate::chain::{Chain, Genesis, Record};
use crate::clock::{Clock, system_time};
use crate::error::{Error, Result};
use crate::feeds::Feeds;
use crate::history::{Block, Envelope, Version};
use crate::journal::{Journal, Saved};
use crate::pool::Pool;
use crate::tracing::Detail;
use crate::{Key, Mining, Observer, Order, Settings};

const CHAIN_ID: u64 = 31337;
const GWEI: u64 = 1_000_000_000;

/// The factory through which Foundry and others deploy with `CREATE2`.
const FACTORY: Address = address!("4e59b44847b379578588920cA78FbF26c0B4956C");

type Loaded = std::result::Result<Engine, Diagnostic>;
type Loader = Box<dyn Fn(&[&str]) -> Loaded + Send + Sync>;
type Observers = Box<dyn Fn() -> Vec<Box<dyn Observer>> + Send + Sync>;
type Announcer = Box<dyn Fn(&Block) + Send + Sync>;

/// What a node needs of the program around it.
pub struct Hooks {
    /// Loads the definition again, with these files laid over it too, when a tracer is first asked for.
    pub load: Loader,
    /// Makes those of one thread.
    pub observers: Observers,
    /// Is told of each new block.
    pub announce: Announcer,
}

pub struct Node {
    pub chain_id: u64,
    pub fork: String,
    pub(crate) network_id: u64,
    /// When the clock starts, if not now.
    pub(crate) first_time: Option<u64>,
    pub keys: Vec<Key>,
    pub(crate) order: Order,
    pub(crate) engine: Engine,
    pub(crate) hooks: Hooks,
    pub(crate) mining: watch::Sender<Mining>,
    /// One for each [`Detail`].
    tracers: [OnceLock<Loaded>; 2],
    chain: RwLock<Chain>,
    journal: Option<Mutex<Journal>>,
    controls: Mutex<Controls>,
    feeds: Mutex<Feeds>,
}

/// What the test methods set, besides accounts.
pub struct Controls {
    pub next: NextBlock,
    pub gas_price: Option<u128>,
    pub impersonated: BTreeSet<Address>,
    pub impersonates_all: bool,
    pub is_announcing: bool,
    pub snapshots: BTreeMap<u64, Snapshot>,
    pub snapshots_taken: u64,
    /// Counts the times that the chain has been reset.
    pub resets: u64,
}

/// The choices for the next block. One that is optional holds for that block alone.
#[derive(Clone, Copy)]
pub struct NextBlock {
    pub clock: Clock,
    pub coinbase: Address,
    pub gas_limit: u64,
    pub base_fee: Option<u64>,
    pub prev_randao: Option<B256>,
}

#[derive(Clone)]
pub struct Snapshot {
    pub depth: u64,
    pub pool: Pool,
    pub next: NextBlock,
    pub time: u64,
}

/// What the next block would be made from, if it were made now.
pub struct Outlook {
    pub head: Arc<Version>,
    pub pool: Pool,
    pub proposal: Proposal,
    pub order: Order,
}

/// What to offer for a unit of gas in the next block.
pub struct Prices {
    /// `None` if the fork has none.
    pub base_fee: Option<u64>,
    pub tip: u128,
    pub gas_price: u128,
    pub blob_price: u128,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Node {
    /// The engine's definition has been loaded with [`WAIVERS_MODULE`](crate::WAIVERS_MODULE).
    pub fn open(settings: Settings, engine: Engine, hooks: Hooks) -> std::result::Result<Node, Diagnostic> {
        let asked = settings.fork.as_deref().map(|name| engine.fork(name)).transpose()?;
        let asked = asked.map(|fork| fork.name.clone());
        let (journal, Saved { chain_id, fork, chain }) = match &settings.state {
            Some(path) => Journal::open(path, || genesis(&settings, &engine))
                .map(|(journal, saved)| (Some(Mutex::new(journal)), saved))?,
            None => (None, genesis(&settings, &engine)?.into()),
        };
        engine.fork(&fork)?;
        if settings.chain_id.is_some_and(|asked| asked != chain_id)
            || asked.is_some_and(|asked| asked != fork)
        {
            return Err(Diagnostic::error(format!(
                "the saved chain has the id {chain_id} and the fork {fork}"
            ))
            .note("leave out `--chain-id` and `--hardfork`, or name another file"));
        }
        let latest = chain.head().block.header.timestamp;
        let clock = Clock::starting_at(settings.timestamp.unwrap_or_else(system_time).max(latest));
        let Settings { coinbase, gas_limit, gas_price, impersonates_all, .. } = settings;
        let controls = Controls {
            next: NextBlock { clock, coinbase, gas_limit, base_fee: None, prev_randao: None },
            gas_price,
            impersonated: settings.impersonated.into_iter().collect(),
            impersonates_all,
            is_announcing: true,
            snapshots: BTreeMap::new(),
            snapshots_taken: 0,
            resets: 0,
        };
        Ok(Node {
            chain_id,
            fork,
            first_time: settings.timestamp,
            network_id: settings.network_id.unwrap_or(chain_id),
            keys: settings.keys.into_iter().map(|(key, _)| key).collect(),
            order: settings.order,
            engine,
            hooks,
            mining: watch::Sender::new(settings.mining),
            tracers: Default::default(),
            chain: RwLock::new(chain),
            journal,
            controls: Mutex::new(controls),
            feeds: Mutex::default(),
        })
    }

    pub fn latest(&self) -> Arc<Block> {
        self.chain().head().block.clone()
    }

    pub(crate) fn version(&self, id: BlockId) -> Result<Arc<Version>> {
        self.chain().version(id).cloned().ok_or_else(|| Error::refused("header not found"))
    }

    /// No lock is held for long, nor while another is taken.
    pub(crate) fn chain(&self) -> RwLockReadGuard<'_, Chain> {
        self.chain.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn controls(&self) -> MutexGuard<'_, Controls> {
        lock(&self.controls)
    }

    pub(crate) fn feeds(&self) -> MutexGuard<'_, Feeds> {
        lock(&self.feeds)
    }

    pub(crate) fn key(&self, address: Address) -> Result<&Key> {
        let key = self.keys.iter().find(|key| key.address == address);
        key.ok_or_else(|| Error::refused(format!("unknown account {address}: the node has no key for it")))
    }

    pub(crate) fn tracer(&self, detail: Detail) -> Result<&Engine> {
        let loaded = self.tracers[detail as usize].get_or_init(|| (self.hooks.load)(detail.modules()));
        Ok(loaded.as_ref().map_err(Diagnostic::clone)?)
    }

    /// Changes the chain, once the journal has the change. Only the request whose turn it is to write does so.
    pub(crate) fn commit(&self, records: Vec<Record>) -> Result<Arc<Version>> {
        self.journal.iter().try_for_each(|journal| lock(journal).append(&records))?;
        let mut chain = self.chain.write().unwrap_or_else(PoisonError::into_inner);
        records.into_iter().for_each(|record| chain.apply(record));
        Ok(chain.head().clone())
    }

    pub(crate) fn outlook(&self) -> Outlook {
        let next = self.controls().next;
        let chain = self.chain();
        let latest = &chain.head().block;
        let proposal = Proposal {
            timestamp: next.clock.next_block(),
            coinbase: next.coinbase,
            gas_limit: next.gas_limit,
            prev_randao: next.prev_randao.unwrap_or(latest.header.hash()),
            base_fee: Some(next.base_fee.unwrap_or(latest.next_base_fee)),
            ..Proposal::default()
        };
        Outlook { head: chain.head().clone(), pool: chain.pool.clone(), proposal, order: self.order }
    }

    pub(crate) fn prices(&self) -> Prices {
        let latest = self.latest();
        let controls = self.controls();
        let base_fee = controls.next.base_fee.unwrap_or(latest.next_base_fee);
        let least = u128::from(base_fee);
        let gas_price = controls.gas_price.map_or(least + u128::from(GWEI), |price| price.max(least));
        Prices {
            base_fee: latest.header.base_fee_per_gas.map(|_| base_fee),
            tip: gas_price - least,
            gas_price,
            blob_price: latest.next_blob_price,
        }
    }
}

fn first_accounts(settings: &Settings) -> Accounts {
    let mut accounts = kite_ethereum::system_contracts();
    // There is no beacon chain whose roots it could keep.
    accounts.0.remove(&BEACON_ROOTS_ADDRESS);
    let code = bytes!(
        "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0"
        "3601600081602082378035828234f58015156039578182fd5b8082525050506014600cf3"
    );
    accounts.0.insert(FACTORY, Account { code, ..Account::default() });
    for (key, balance) in &settings.keys {
        accounts.0.insert(key.address, Account { balance: (*balance).into(), ..Account::default() });
    }
    accounts.0.extend(settings.prestate.0.clone());
    accounts
}

fn genesis(settings: &Settings, engine: &Engine) -> std::result::Result<Genesis, Diagnostic> {
    let mut evm = engine.start(None)?;
    let fork = settings.fork.as_deref().map_or_else(|| evm.default_fork(), |name| engine.fork(name))?;
    let chain_id = settings.chain_id.unwrap_or(CHAIN_ID);
    let affordable = settings.gas_price.and_then(|price| u64::try_from(price).ok()).unwrap_or(GWEI).min(GWEI);
    let header = Header {
        beneficiary: settings.coinbase,
        gas_limit: settings.gas_limit,
        timestamp: settings.timestamp.unwrap_or_else(system_time),
        base_fee_per_gas: Some(settings.base_fee.unwrap_or(affordable)),
        ..Header::default()
    };
    let (blank, ledger) = (evm.ledger(&Accounts::default())?, evm.ledger(&first_accounts(settings))?);
    let tip = evm.genesis(fork, chain_id, header, ledger)?;
    let body = BlockBody::<Envelope> {
        withdrawals: tip.header.withdrawals_root.map(|_| Default::default()),
        ..BlockBody::default()
    };
    let block = Block {
        size: body.into_block(tip.header.inner().clone()).length() as u64,
        total_difficulty: U256::ZERO,
        transactions: Box::default(),
        next_base_fee: tip.header.base_fee_per_gas.unwrap_or(0),
        next_blob_price: evm.next_fees(&tip)?.blob_price.unwrap_or(0),
        header: tip.header,
    };
    Ok(Genesis {
        chain_id,
        fork: fork.name.clone(),
        block: Arc::new(block),
        accounts: blank.changes(&tip.ledger),
    })
}
