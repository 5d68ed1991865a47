//! One thread's machine, and the accounts of any version as that machine holds them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use kite_ethereum::{Accounts, Draft, Evm, Fork, Proposal, Tip};

use crate::error::{Error, Result};
use crate::history::{Block, Version};

/// One version in so many is kept for good. Any other is rebuilt from the one before, by its changes.
const SPACING: u64 = 512;
/// So many of the versions that were used last are kept too.
const RECENT: usize = 16;

/// A weak reference keeps its address from being used again, so that identifies the version.
type Kept = (Weak<Version>, Tip);

pub struct Replica<'e> {
    pub evm: Evm<'e>,
    pub fork: &'e Fork,
    chain_id: u64,
    checkpoints: BTreeMap<u64, Kept>,
    recent: VecDeque<Kept>,
}

impl<'e> Replica<'e> {
    pub fn new(evm: Evm<'e>, fork: &str, chain_id: u64) -> Result<Replica<'e>> {
        let fork = evm.engine().fork(fork)?;
        Ok(Replica { evm, fork, chain_id, checkpoints: BTreeMap::new(), recent: VecDeque::new() })
    }

    pub fn tip(&mut self, wanted: &Arc<Version>) -> Result<Tip> {
        let (mut missing, mut version) = (Vec::new(), wanted);
        let mut tip = loop {
            match (self.find(version), &version.parent) {
                (Some(tip), _) => break tip,
                (None, Some(parent)) => missing.push(std::mem::replace(&mut version, parent)),
                (None, None) => break self.genesis(version)?,
            }
        };
        for version in missing.into_iter().rev() {
            self.evm.patch(&mut tip.ledger, &version.changes)?;
            if !version.is_edit() {
                tip = self.evm.adopt(&tip, version.block.header.clone(), tip.ledger.clone())?;
            }
            self.checkpoint(version, &tip);
        }
        self.keep(wanted, &tip);
        Ok(tip)
    }

    /// Saves rebuilding a version that this machine has just made.
    pub fn keep(&mut self, version: &Arc<Version>, tip: &Tip) {
        self.checkpoint(version, tip);
        self.recent.retain(|(kept, _)| kept.as_ptr() != Arc::as_ptr(version));
        self.recent.truncate(RECENT - 1);
        self.recent.push_front((Arc::downgrade(version), tip.clone()));
    }

    /// Opens a block again, from the version before it, and runs its first `count` transactions.
    pub fn replay(&mut self, parent: &Arc<Version>, block: &Block, count: usize) -> Result<Draft> {
        let (parent, header) = (self.tip(parent)?, &block.header);
        let proposal = Proposal {
            timestamp: header.timestamp,
            coinbase: header.beneficiary,
            gas_limit: header.gas_limit,
            prev_randao: header.mix_hash,
            base_fee: header.base_fee_per_gas,
            ..Proposal::default()
        };
        let mut draft = self.evm.open(&parent, &proposal)?;
        for mined in &block.transactions[..count] {
            let applied =
                self.evm.apply(&mut draft, &mined.signed.transaction(), mined.signed.encoded().clone())?;
            applied.map_err(Error::rejected)?;
        }
        Ok(draft)
    }

    fn find(&self, version: &Arc<Version>) -> Option<Tip> {
        let mut kept = self.recent.iter().chain(self.checkpoints.get(&version.depth));
        kept.find(|(kept, _)| kept.as_ptr() == Arc::as_ptr(version)).map(|(_, tip)| tip.clone())
    }

    fn checkpoint(&mut self, version: &Arc<Version>, tip: &Tip) {
        if version.depth.is_multiple_of(SPACING) {
            self.checkpoints.insert(version.depth, (Arc::downgrade(version), tip.clone()));
        }
    }

    fn genesis(&mut self, version: &Arc<Version>) -> Result<Tip> {
        let (header, blank) = (&version.block.header, self.evm.ledger(&Accounts::default())?);
        let mut tip = self.evm.genesis(self.fork, self.chain_id, header.inner().clone(), blank)?;
        self.evm.patch(&mut tip.ledger, &version.changes)?;
        tip.header = header.clone();
        self.checkpoint(version, &tip);
        Ok(tip)
    }
}
