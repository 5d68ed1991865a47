//! Transactions that wait for a block, and the order in which they are offered to one.

use std::cmp::Reverse;
use std::sync::Arc;

use alloy_consensus::Transaction as _;
use alloy_primitives::{Address, B256};

use crate::error::{Error, Result};
use crate::history::{Envelope, Signed};

const CAPACITY: usize = 100_000;

/// Which sender's transaction goes first.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    /// The highest cap on the fee, and then the oldest, as on anvil.
    Fees,
    Arrival,
}

pub struct Waiting {
    pub signed: Signed,
    pub envelope: Envelope,
    arrival: u64,
}

/// Cloning one costs little.
#[derive(Clone, Default)]
pub struct Pool {
    waiting: im::OrdMap<(Address, u64), Arc<Waiting>>,
    keys: im::OrdMap<B256, (Address, u64)>,
    arrivals: u64,
}

impl Waiting {
    /// The greatest goes first.
    pub fn rank(&self, order: Order) -> (u128, Reverse<u64>) {
        let fee = match order {
            Order::Fees => self.envelope.max_fee_per_gas(),
            Order::Arrival => 0,
        };
        (fee, Reverse(self.arrival))
    }
}

impl Pool {
    /// Says why there is no room for a transaction, if there is none.
    pub fn check(&self, signed: &Signed, envelope: &Envelope) -> Result<()> {
        match self.at(signed.sender, envelope.nonce()) {
            Some(rival) if rival.signed.hash == signed.hash => Err(Error::rejected("already known")),
            Some(rival) if rival.envelope.max_fee_per_gas() >= envelope.max_fee_per_gas() => {
                Err(Error::rejected("replacement transaction underpriced"))
            }
            None if self.waiting.len() >= CAPACITY => {
                Err(Error::over_limit(format!("txpool is full: it holds {CAPACITY} transactions")))
            }
            _ => Ok(()),
        }
    }

    /// It replaces any other of its sender and nonce.
    pub fn insert(&mut self, signed: Signed) {
        let envelope = signed.envelope();
        let key = (signed.sender, envelope.nonce());
        self.remove(self.waiting.get(&key).map_or(signed.hash, |replaced| replaced.signed.hash));
        self.arrivals += 1;
        self.keys.insert(signed.hash, key);
        self.waiting.insert(key, Arc::new(Waiting { signed, envelope, arrival: self.arrivals }));
    }

    pub fn remove(&mut self, hash: B256) {
        if let Some(key) = self.keys.remove(&hash) {
            self.waiting.remove(&key);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn get(&self, hash: B256) -> Option<&Waiting> {
        self.keys.get(&hash).and_then(|&(sender, nonce)| self.at(sender, nonce))
    }

    pub fn at(&self, sender: Address, nonce: u64) -> Option<&Waiting> {
        self.waiting.get(&(sender, nonce)).map(Arc::as_ref)
    }

    /// By sender, and then by nonce.
    pub fn iter(&self) -> impl Iterator<Item = &Waiting> {
        self.waiting.values().map(Arc::as_ref)
    }

    pub fn by_arrival(&self) -> Vec<&Waiting> {
        let mut all: Vec<_> = self.iter().collect();
        all.sort_by_key(|waiting| waiting.arrival);
        all
    }

    /// Each sender's lowest nonce.
    pub fn firsts(&self) -> impl Iterator<Item = &Waiting> {
        let after = |previous: &&Waiting| {
            let sender = previous.signed.sender;
            let mut later = self.waiting.range((sender, u64::MAX)..).map(|(_, waiting)| waiting.as_ref());
            later.find(|waiting| waiting.signed.sender != sender)
        };
        std::iter::successors(self.iter().next(), after)
    }

    /// The same sender's next one.
    pub fn after(&self, waiting: &Waiting) -> Option<&Waiting> {
        let sender = waiting.signed.sender;
        let mut later =
            self.waiting.range((sender, waiting.envelope.nonce().checked_add(1)?)..=(sender, u64::MAX));
        later.next().map(|(_, next)| next.as_ref())
    }

    /// The first nonce from `nonce` on that the sender has not used here.
    pub fn free_nonce(&self, sender: Address, nonce: u64) -> u64 {
        let used = self.waiting.range((sender, nonce)..=(sender, u64::MAX)).map(|(&(_, used), _)| used);
        nonce.saturating_add(used.zip(0..).take_while(|&(used, count)| used - nonce == count).count() as u64)
    }
}
