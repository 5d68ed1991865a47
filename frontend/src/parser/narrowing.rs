//! Predictions for one long text, from just the rules whose tokens are all in it.
//!
//! In `a b c d`, some operator that never comes could still make `b c` an operand, so the whole grammar
//! predicts every such stretch, and a long literal would take quadratic time.

use std::cell::OnceCell;

use fixedbitset::FixedBitSet;
use kcore::{Id, Table};

use super::scanner::Token;
use super::tables::{RuleId, Symbol, Tables, WantId};

pub struct Narrowing<'t> {
    tables: &'t Tables,
    /// Indexed by [`RuleId`], as are the predictions.
    usable: FixedBitSet,
    predictions: Table<WantId, OnceCell<FixedBitSet>>,
}

impl<'t> Narrowing<'t> {
    pub fn new(tables: &'t Tables, tokens: &[Token]) -> Self {
        let present: FixedBitSet = tokens.iter().map(|token| token.kind.index()).collect();
        let mut usable: FixedBitSet = (0..tables.rules.len()).collect();
        for slot in tables.slots.values() {
            if matches!(slot.next, Symbol::Token(kind) if !present.contains(kind.index())) {
                usable.remove(slot.rule.index());
            }
        }
        Narrowing { tables, usable, predictions: tables.wants.ids().map(|_| OnceCell::new()).collect() }
    }

    /// The rules that can begin where `want` begins.
    pub fn prediction(&self, want: WantId) -> &FixedBitSet {
        self.predictions[want].get_or_init(|| {
            let mut rules = FixedBitSet::with_capacity(self.tables.rules.len());
            let (mut seen, mut pending) = (FixedBitSet::with_capacity(self.tables.wants.len()), vec![want]);
            while let Some(want) = pending.pop() {
                if !seen.put(want.index()) {
                    let new =
                        self.fitting(want).into_ones().filter(|&rule| !rules.put(rule)).map(RuleId::new);
                    let opaque = new.filter(|&rule| !self.tables.rules[rule].transparent);
                    pending.extend(opaque.flat_map(|rule| self.first_wants(rule)));
                }
            }
            rules
        })
    }

    /// The usable rules that can stand at `want`, or be the first operand of a transparent one that can.
    fn fitting(&self, want: WantId) -> FixedBitSet {
        let wants = &self.tables.wants;
        let mut rules = &wants[want].accepts & &self.usable;
        let of_its_class = &wants[wants[want].predicts_as].accepts & &self.usable;
        let mut pending: Vec<usize> = rules.ones().collect();
        while let Some(rule) = pending.pop().map(RuleId::new) {
            for first in self.first_wants(rule).filter(|_| self.tables.rules[rule].transparent) {
                pending.extend(
                    of_its_class.intersection(&wants[first].accepts).filter(|&rule| !rules.put(rule)),
                );
            }
        }
        rules
    }

    fn first_wants(&self, rule: RuleId) -> impl Iterator<Item = WantId> {
        self.tables.entries(rule).filter_map(|slot| match self.tables.slots[slot].next {
            Symbol::Want(want) => Some(want),
            _ => None,
        })
    }
}
