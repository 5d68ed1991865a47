//! The methods that only a test node has. They answer as anvil's do, but for those that only Ganache has.

use std::time::Duration;

use alloy_primitives::{Address, B256, U64, U128, U256};
use kite_ethereum::Amendment;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Method::{Lookup, Write};
use super::{Answer, Parameters, Table, answer, identity};
use crate::Node;
use crate::chain::Record;
use crate::clock::{Clock, system_time};
use crate::error::{Error, Result};
use crate::node::{Controls, NextBlock, Snapshot};
use crate::pool::Pool;
use crate::workers::Worker;

const MOST_BLOCKS: u64 = 1_000_000;
/// Ganache's clients give milliseconds. In seconds, this would be more than 30,000 years away.
const LEAST_MILLISECONDS: u64 = 1_000_000_000_000;

/// Each name goes after `evm_`, `anvil_` and `hardhat_`.
pub const UNDER_EACH_PREFIX: Table = &[
    ("snapshot", Write(snapshot)),
    ("revert", Write(revert)),
    ("reset", Write(reset)),
    ("metadata", Lookup(identity::metadata)),
    ("getAutomine", Lookup(|node, _| answer(node.mining.borrow().is_instant))),
    ("setAutomine", Write(|worker, mut given| answer(set_instant(worker, given.take()?)?))),
    ("getIntervalMining", Lookup(|node, _| answer(node.mining.borrow().interval.map(|it| it.as_secs())))),
    ("setIntervalMining", Write(set_interval)),
    ("dropTransaction", Write(drop_transaction)),
    ("dropAllTransactions", Write(drop_all)),
    ("increaseTime", Write(increase_time)),
    ("setTime", Write(set_time)),
    ("setNextBlockTimestamp", Write(|worker, mut given| answer(fix_time(worker.node, given.number()?)?))),
    (
        "setBlockTimestampInterval",
        Write(|worker, given| set(worker, given, |it, gap: U64| it.next.clock.interval = Some(gap.to()))),
    ),
    (
        "removeBlockTimestampInterval",
        Write(|worker, _| answer(worker.node.controls().next.clock.interval.take().is_some())),
    ),
    (
        "setBlockGasLimit",
        Write(|worker, given| {
            set(worker, given, |it, gas: U64| it.next.gas_limit = gas.to()).and(answer(true))
        }),
    ),
    (
        "setNextBlockBaseFeePerGas",
        Write(|worker, given| set(worker, given, |it, fee: U64| it.next.base_fee = Some(fee.to()))),
    ),
    (
        "setMinGasPrice",
        Write(|worker, given| set(worker, given, |it, price: U128| it.gas_price = Some(price.to()))),
    ),
    ("setCoinbase", Write(|worker, given| set(worker, given, |it, address| it.next.coinbase = address))),
    ("setPrevRandao", Write(|worker, given| set(worker, given, |it, word| it.next.prev_randao = Some(word)))),
    ("setLoggingEnabled", Write(|worker, given| set(worker, given, |it, is_on| it.is_announcing = is_on))),
    ("impersonateAccount", Write(impersonate)),
    ("stopImpersonatingAccount", Write(stop_impersonating)),
    (
        "autoImpersonateAccount",
        Write(|worker, given| set(worker, given, |it, is_on| it.impersonates_all = is_on)),
    ),
    ("setBalance", Write(set_balance)),
    ("addBalance", Write(add_balance)),
    ("setNonce", Write(set_nonce)),
    ("setCode", Write(set_code)),
    ("setStorageAt", Write(set_slot)),
];

pub const METHODS: Table = &[
    ("evm_mine", Write(mine_at)),
    ("anvil_mine", Write(mine_spaced)),
    ("hardhat_mine", Write(mine_spaced)),
    ("miner_start", Write(|worker, _| set_instant(worker, true).and(answer(true)))),
    ("miner_stop", Write(|worker, _| set_instant(worker, false).and(answer(true)))),
    ("evm_addAccount", Write(|worker, given| impersonate(worker, given).and(answer(true)))),
    ("evm_removeAccount", Write(|worker, given| stop_impersonating(worker, given).and(answer(true)))),
    ("personal_unlockAccount", Write(|worker, given| impersonate(worker, given).and(answer(true)))),
    ("evm_setAccountBalance", Write(|worker, given| set_balance(worker, given).and(answer(true)))),
    ("evm_setAccountNonce", Write(|worker, given| set_nonce(worker, given).and(answer(true)))),
    ("evm_setAccountCode", Write(|worker, given| set_code(worker, given).and(answer(true)))),
    ("evm_setAccountStorageAt", Write(set_slot)),
];

/// Changes the controls by the only parameter.
fn set<T: DeserializeOwned>(
    worker: &mut Worker,
    mut given: Parameters,
    change: fn(&mut Controls, T),
) -> Answer {
    change(&mut worker.node.controls(), given.take()?);
    answer(())
}

fn snapshot(worker: &mut Worker, _: Parameters) -> Answer {
    let outlook = worker.node.outlook();
    let mut controls = worker.node.controls();
    controls.snapshots_taken += 1;
    let (id, next) = (controls.snapshots_taken, controls.next);
    controls
        .snapshots
        .insert(id, Snapshot { depth: outlook.head.depth, pool: outlook.pool, next, time: next.clock.now() });
    answer(U64::from(id))
}

/// It uses up the snapshot, and all later ones.
fn revert(worker: &mut Worker, mut given: Parameters) -> Answer {
    let (node, id) = (worker.node, given.take::<U256>()?.saturating_to());
    let Some(Snapshot { depth, pool, mut next, time }) = node.controls().snapshots.get(&id).cloned() else {
        return answer(false);
    };
    rewind(node, depth, &pool)?;
    next.clock.resume(time);
    let mut controls = node.controls();
    controls.snapshots.split_off(&id);
    controls.next = next;
    answer(true)
}

fn reset(worker: &mut Worker, mut given: Parameters) -> Answer {
    if given
        .take::<Option<serde_json::Map<_, _>>>()?
        .is_some_and(|options| options.values().any(|it| !it.is_null()))
    {
        return Err(Error::invalid("forking another chain is not supported"));
    }
    rewind(worker.node, 0, &Pool::default())?;
    let start = worker.node.first_time.unwrap_or_else(system_time);
    let clock = Clock::starting_at(worker.node.latest().header.timestamp.max(start));
    let mut controls = worker.node.controls();
    controls.snapshots.clear();
    controls.resets += 1;
    controls.next = NextBlock { clock, base_fee: None, prev_randao: None, ..controls.next };
    answer(())
}

fn rewind(node: &Node, depth: u64, pool: &Pool) -> Result<()> {
    // What waits on both sides gets no record, so a write that is cut short cannot lose it.
    let mut records = dropping_all(node);
    records.retain(|record| !matches!(record, Record::Dropped(hash) if pool.get(*hash).is_some()));
    records.push(Record::Rewind(depth));
    let missing =
        pool.by_arrival().into_iter().filter(|waiting| node.chain().pool.get(waiting.signed.hash).is_none());
    records.extend(missing.map(|waiting| Record::Pooled(waiting.signed.clone())));
    let head = node.commit(records)?;
    node.feeds().rewind(head.block.header.number);
    Ok(())
}

fn dropping_all(node: &Node) -> Vec<Record> {
    node.chain().pool.iter().map(|waiting| Record::Dropped(waiting.signed.hash)).collect()
}

fn drop_all(worker: &mut Worker, _: Parameters) -> Answer {
    worker.node.commit(dropping_all(worker.node)).and(answer(()))
}

fn drop_transaction(worker: &mut Worker, mut given: Parameters) -> Answer {
    let hash: B256 = given.take()?;
    let found = worker.node.chain().pool.get(hash).map(|_| hash);
    worker.node.commit(found.into_iter().map(Record::Dropped).collect()).and(answer(found))
}

fn set_instant(worker: &mut Worker, is_instant: bool) -> Result<()> {
    worker.node.mining.send_modify(|mining| mining.is_instant = is_instant);
    if is_instant { worker.mine_all() } else { Ok(()) }
}

fn set_interval(worker: &mut Worker, mut given: Parameters) -> Answer {
    let interval = Some(Duration::from_secs(given.number()?)).filter(|interval| !interval.is_zero());
    worker.node.mining.send_modify(|mining| (mining.is_instant, mining.interval) = (false, interval));
    answer(())
}

fn mine_at(worker: &mut Worker, mut given: Parameters) -> Answer {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a timestamp, or an object with `timestamp` or `blocks`")]
    enum Options {
        Timestamp(Option<U64>),
        Fields { timestamp: Option<U64>, blocks: Option<U64> },
    }
    let (timestamp, blocks) = match given.take()? {
        Options::Timestamp(timestamp) => (timestamp, None),
        Options::Fields { timestamp, blocks } => (timestamp, blocks),
    };
    timestamp.into_iter().try_for_each(|time| fix_time(worker.node, time.to()))?;
    mine(worker, blocks.map(|blocks| blocks.to()), None).and(answer(U64::ZERO))
}

fn mine_spaced(worker: &mut Worker, mut given: Parameters) -> Answer {
    answer(mine(worker, given.optional_number()?, given.optional_number()?)?)
}

/// Each block but the first comes `interval` seconds after the one before.
fn mine(worker: &mut Worker, count: Option<u64>, interval: Option<u64>) -> Result<()> {
    if count > Some(MOST_BLOCKS) {
        return Err(Error::over_limit(format!("one request can mine at most {MOST_BLOCKS} blocks")));
    }
    for index in 0..count.unwrap_or(1) {
        if let Some(interval) = interval.filter(|_| index > 0) {
            fix_time(worker.node, worker.node.latest().header.timestamp.saturating_add(interval))?;
        }
        worker.mine()?;
    }
    Ok(())
}

fn fix_time(node: &Node, time: u64) -> Result<()> {
    node.controls().next.clock.fix_next_block(time)
}

fn increase_time(worker: &mut Worker, mut given: Parameters) -> Answer {
    answer(worker.node.controls().next.clock.advance(given.number()?))
}

fn set_time(worker: &mut Worker, mut given: Parameters) -> Answer {
    let (time, clock) = (given.number()?, &mut worker.node.controls().next.clock);
    clock.set(if time >= LEAST_MILLISECONDS { time / 1000 } else { time });
    answer(clock.offset().max(0))
}

fn impersonate(worker: &mut Worker, given: Parameters) -> Answer {
    set(worker, given, |controls, address| _ = controls.impersonated.insert(address))
}

fn stop_impersonating(worker: &mut Worker, given: Parameters) -> Answer {
    set(worker, given, |controls, address: Address| _ = controls.impersonated.remove(&address))
}

fn set_balance(worker: &mut Worker, mut given: Parameters) -> Answer {
    answer(worker.edit(given.take()?, Amendment::Balance(given.take::<U256>()?.into()))?)
}

fn add_balance(worker: &mut Worker, mut given: Parameters) -> Answer {
    let address = given.take()?;
    let balance =
        worker.ledger(alloy_eips::BlockId::latest())?.balance(address).saturating_add(given.take()?);
    answer(worker.edit(address, Amendment::Balance(balance.into()))?)
}

fn set_nonce(worker: &mut Worker, mut given: Parameters) -> Answer {
    answer(worker.edit(given.take()?, Amendment::Nonce(given.number()?.into()))?)
}

fn set_code(worker: &mut Worker, mut given: Parameters) -> Answer {
    answer(worker.edit(given.take()?, Amendment::Code(given.take()?))?)
}

fn set_slot(worker: &mut Worker, mut given: Parameters) -> Answer {
    worker.edit(given.take()?, Amendment::Slot(given.take()?, given.take()?)).and(answer(true))
}
