//! Ethereum's blockchain tests. A test has a genesis, and blocks to import, of which some should be rejected.

use std::path::Path;

use alloy_consensus::{Header, Sealable, Sealed};
use alloy_primitives::{B256, Bytes};
use alloy_rlp::Decodable;
use kcore::Diagnostic;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::state_fixture::{Config, EXCESS_BLOB_GAS_LIMIT};
use super::{Failure, Findings, exceptions};
use crate::json::{self, Distinct};
use crate::{Accounts, Chain, Difference, Engine, Evm, Fork, Schedule};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Test {
    network: String,
    config: Option<Config>,
    #[serde(rename = "genesisRLP")]
    genesis: Bytes,
    pre: Accounts,
    blocks: Vec<Block>,
    #[serde(rename = "lastblockhash")]
    last_block: B256,
    post_state: Option<Accounts>,
    post_state_hash: Option<B256>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block {
    rlp: Bytes,
    /// Only a valid block has one.
    block_header: Option<IgnoredAny>,
    expect_exception: Option<String>,
}

impl Block {
    fn exception(&self) -> Option<&str> {
        let named = self.expect_exception.as_deref().filter(|name| !name.is_empty());
        named.or(self.block_header.is_none().then_some("it has no `blockHeader`"))
    }
}

/// Runs the tests for one fork, or for all. One of a transition counts as a test of the later fork.
pub fn run(
    evm: &mut Evm,
    path: &Path,
    Distinct(tests): &Distinct<String, Test>,
    only: Option<&Fork>,
) -> Findings {
    let mut findings = Findings::default();
    for (name, test) in tests {
        let located = |field: &str, Diagnostic { message, notes, .. }| Diagnostic {
            notes,
            ..json::malformed(path, format!("{name}.{field}"), message)
        };
        let schedule = match schedule(evm.engine(), &test.network) {
            Ok(schedule) if only.is_none_or(|only| only == schedule.last()) => schedule,
            Err(fault) if only.is_none() => {
                findings.faults.push(located("network", fault));
                continue;
            }
            _ => continue,
        };
        let (reasons, differences, error) =
            match test.genesis().map(|genesis| test.run(evm, schedule, genesis)) {
                Ok(Ok((reasons, differences))) => (reasons, differences, None),
                Ok(Err(error)) => (vec![error.message.clone()], Vec::new(), Some(error)),
                Err(reason) => {
                    findings.faults.push(located("genesisRLP", Diagnostic::error(reason)));
                    continue;
                }
            };
        if reasons.is_empty() {
            findings.passed += 1;
        } else {
            let (file, test, fork) = (path.to_owned(), name.clone(), test.network.clone());
            findings.failures.push(Failure { file, test, fork, indexes: None, reasons, differences, error });
        }
    }
    findings
}

/// A network is a fork, or a transition such as `BerlinToLondonAt5` or `ShanghaiToCancunAtTime15k`.
fn schedule<'e>(engine: &'e Engine, network: &str) -> Result<Schedule<'e>, Diagnostic> {
    let transition = || {
        let (forks, when) = network.rsplit_once("At")?;
        let (first, second) = forks.split_once("To")?;
        let (first, second) = (engine.fork(first).ok()?, engine.fork(second).ok()?);
        let number = |text: &str| text.replace('k', "000").parse().ok();
        match when.strip_prefix("Time") {
            Some(time) => Some(Schedule::ByTime(first, second, number(time)?)),
            None => Some(Schedule::ByNumber(first, second, number(when)?)),
        }
    };
    engine.fork(network).map(Schedule::Always).or_else(|unknown| transition().ok_or(unknown))
}

impl Test {
    fn genesis(&self) -> Result<Sealed<Header>, String> {
        let header = alloy_rlp::Header::decode_bytes(&mut &self.genesis[..], true)
            .and_then(|mut block| Header::decode(&mut block))
            .map_err(|error| format!("it is not a block: {error}"))?;
        if header.excess_blob_gas.max(header.blob_gas_used) > Some(EXCESS_BLOB_GAS_LIMIT) {
            return Err(format!("its blob gas is above the limit of {EXCESS_BLOB_GAS_LIMIT}"));
        }
        Ok(header.seal_slow())
    }

    /// What is not as the test expects.
    fn run(
        &self,
        evm: &mut Evm,
        schedule: Schedule,
        genesis: Sealed<Header>,
    ) -> Result<(Vec<String>, Vec<Difference>), Diagnostic> {
        let only = |reason| Ok((vec![reason], Vec::new()));
        let ledger = evm.ledger(&self.pre)?;
        let root = evm.root(&ledger);
        if root != genesis.state_root {
            return only(format!("the root of `pre` is {root}, not {}", genesis.state_root));
        }
        let chain_id =
            self.config.as_ref().and_then(|config| config.chainid.as_ref()).map_or(1, |id| id.saturated());
        let mut chain = Chain::new(evm, schedule, chain_id, genesis, ledger)?;
        for (index, block) in self.blocks.iter().enumerate() {
            let (subject, rejection) = (format!("`blocks[{index}]`"), chain.import(evm, &block.rlp)?.err());
            if let Some(reason) = exceptions::mismatch(&subject, rejection.as_deref(), block.exception()) {
                return only(reason);
            }
        }
        let Some(last) = chain.tip(self.last_block) else {
            return only(format!("no block that was accepted has the hash {}", self.last_block));
        };
        let (root, expected) = (last.header.state_root, self.post_state.as_ref());
        let wrong = expected
            .map(Accounts::root)
            .into_iter()
            .chain(self.post_state_hash)
            .find(|&expected| expected != root);
        let Some(wrong) = wrong else { return Ok(Default::default()) };
        let differences = expected.map(|expected| expected.differences(&last.ledger.accounts()));
        Ok((vec![format!("the state root is {root}, not {wrong}")], differences.unwrap_or_default()))
    }
}
