//! The chain and its pool, which change only by records.

use std::collections::HashMap;
use std::sync::Arc;

use alloy_eips::{BlockId, BlockNumberOrTag};
use alloy_primitives::B256;
use kite_ethereum::Changes;
use serde::{Deserialize, Serialize};

use crate::history::{Block, Signed, Version};
use crate::pool::Pool;

/// How a chain starts.
#[derive(Serialize, Deserialize)]
pub struct Genesis {
    pub chain_id: u64,
    pub fork: String,
    pub block: Arc<Block>,
    pub accounts: Changes,
}

/// A record gives results, and not the work that led to them, so it means the same whatever the rules become.
#[derive(Serialize, Deserialize)]
pub enum Record {
    Block(Arc<Block>, Changes),
    Edit(Changes),
    /// Back to the version of this depth.
    Rewind(u64),
    Pooled(Signed),
    Dropped(B256),
}

pub struct Chain {
    /// For each block, the last version before the next block.
    versions: Vec<Arc<Version>>,
    numbers: HashMap<B256, u64>,
    /// The number of each transaction's block, and its index there.
    places: HashMap<B256, (u64, usize)>,
    pub pool: Pool,
}

impl Chain {
    pub fn new(Genesis { block, accounts, .. }: Genesis) -> Chain {
        Chain {
            numbers: HashMap::from([(block.header.hash(), 0)]),
            versions: vec![Version::after(None, block, accounts)],
            places: HashMap::new(),
            pool: Pool::default(),
        }
    }

    pub fn head(&self) -> &Arc<Version> {
        self.versions.last().expect("the first block stays")
    }

    pub fn height(&self) -> u64 {
        self.versions.len() as u64 - 1
    }

    /// Every block is final at once, and the pending one counts as the latest.
    pub fn number(&self, tag: BlockNumberOrTag) -> u64 {
        match tag {
            BlockNumberOrTag::Number(number) => number,
            BlockNumberOrTag::Earliest => 0,
            _ => self.height(),
        }
    }

    pub fn version(&self, id: impl Into<BlockId>) -> Option<&Arc<Version>> {
        let number = match id.into() {
            BlockId::Hash(hash) => *self.numbers.get(&hash.block_hash)?,
            BlockId::Number(tag) => self.number(tag),
        };
        self.versions.get(usize::try_from(number).ok()?)
    }

    /// Those that exist, from `first` to `last`.
    pub fn blocks(&self, first: u64, last: u64) -> Vec<Arc<Block>> {
        (first..=last.min(self.height())).map(|number| self.versions[number as usize].block.clone()).collect()
    }

    /// A transaction's block, and its index there.
    pub fn place(&self, hash: B256) -> Option<(Arc<Block>, usize)> {
        let &(number, index) = self.places.get(&hash)?;
        Some((self.version(number)?.block.clone(), index))
    }

    /// Whether a record from outside can come next.
    pub fn admits(&self, record: &Record) -> bool {
        match record {
            Record::Block(block, _) => {
                (block.header.parent_hash, block.header.number)
                    == (self.head().block.header.hash(), self.height() + 1)
            }
            Record::Rewind(depth) => *depth <= self.head().depth,
            Record::Edit(_) | Record::Pooled(_) | Record::Dropped(_) => true,
        }
    }

    pub fn apply(&mut self, record: Record) {
        match record {
            Record::Block(block, changes) => {
                let number = block.header.number;
                self.numbers.insert(block.header.hash(), number);
                for (index, mined) in block.transactions.iter().enumerate() {
                    self.places.insert(mined.signed.hash, (number, index));
                    self.pool.remove(mined.signed.hash);
                }
                self.versions.push(Version::after(Some(self.head()), block, changes));
            }
            Record::Edit(changes) => {
                self.set_head(Version::after(Some(self.head()), self.head().block.clone(), changes));
            }
            Record::Rewind(depth) => self.rewind(depth),
            Record::Pooled(signed) => self.pool.insert(signed),
            Record::Dropped(hash) => self.pool.remove(hash),
        }
    }

    fn rewind(&mut self, depth: u64) {
        let mut version = self.head().clone();
        while let Some(parent) = version.parent.clone().filter(|_| version.depth > depth) {
            if !version.is_edit() {
                self.versions.pop();
                self.numbers.remove(&version.block.header.hash());
                for mined in &version.block.transactions {
                    self.places.remove(&mined.signed.hash);
                }
            }
            version = parent;
        }
        self.set_head(version);
    }

    fn set_head(&mut self, version: Arc<Version>) {
        self.versions.pop();
        self.versions.push(version);
    }
}
