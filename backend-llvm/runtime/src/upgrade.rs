//! Lets a function in quickly compiled code hand over to its optimised version, in the middle of a step.

use std::sync::Arc;

use kcore::SymbolId;
use rustc_hash::FxHashMap;

use crate::{Code, Entry};

pub struct Upgrade {
    /// How many more calls to make in quick code.
    pub patience: u64,
    optimise: Box<dyn Fn() -> Option<Arc<Code>>>,
    optimised: Option<Arc<Code>>,
    addresses: FxHashMap<SymbolId, usize>,
}

impl Upgrade {
    /// # Safety
    ///
    /// `optimise` gives code of the same theory as the state that this is for.
    pub unsafe fn new(patience: u64, optimise: Box<dyn Fn() -> Option<Arc<Code>>>) -> Upgrade {
        Upgrade { patience, optimise, optimised: None, addresses: FxHashMap::default() }
    }

    /// Counts a call, and returns where to make it instead, or 0.
    pub(crate) fn address(&mut self, function: SymbolId) -> usize {
        self.patience = self.patience.saturating_sub(1);
        if self.patience > 0 {
            return 0;
        }
        *self.addresses.entry(function).or_insert_with(|| {
            self.optimised = self.optimised.take().or_else(&self.optimise);
            self.optimised
                .as_ref()
                .and_then(|code| code.entry(Entry::Equations(function)))
                .map_or(0, |entry| entry as usize)
        })
    }
}
