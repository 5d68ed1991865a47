//! How far steps are fused.

use kcore::matching::{Node, NodeId};

use super::Scope;
use super::handler::{LARGEST_HANDLER, LONGEST_HANDLER};
use super::step::{State, Stepper};

/// What one rule may spend on the steps that are fused with it, in the units of `cost`.
const FUSION_BUDGET: usize = 100;
/// What all rules together may spend, which bounds the compile time of a large definition.
const TOTAL_BUDGET: usize = 60_000;
/// The same where handlers do most of the work, and these steps only what is rare or slow.
const BUDGET_BESIDE_HANDLERS: usize = 30;
/// What specialised code may write from one site to the next, where there are no handlers.
const LARGEST_STRETCH: usize = 250;
const CHEAP_WRITES: usize = 5;
const MOST_FUSED: usize = 16;
/// A table is used when more targets than this are possible.
const FEW_TARGETS: usize = 3;

impl Stepper<'_, '_> {
    /// What the first rule of a piece may spend.
    pub fn budget(&self) -> usize {
        let budget =
            if self.steps.pieces.decoders.is_empty() { FUSION_BUDGET } else { BUDGET_BESIDE_HANDLERS };
        budget.min(TOTAL_BUDGET / self.steps.pieces.starts.len())
    }

    /// Whether to translate the piece at `node` here, and if so, charges for it.
    pub fn fuses(&mut self, node: NodeId, state: &mut State, scope: &Scope) -> bool {
        match scope.tree.nodes[node] {
            Node::Fail => return false,
            Node::Next(_) => return self.out.is_alone,
            _ if self.out.is_speculative() => return !self.is_long(),
            _ => {}
        }
        let limit = if state.applied.is_empty() { 0 } else { state.budget };
        let Some(cost) =
            self.out.cost(scope, node, limit, |node| self.steps.pieces.starts.contains_key(&node))
        else {
            return false;
        };
        if cost.leaves > 0 {
            state.budget = (state.budget - cost.size) / cost.leaves.div_ceil(2);
        }
        cost.leaves > 0 || cost.size == 0 || self.narrows(node, scope)
    }

    /// Whether speculative code has spent what it may on one instruction or term of the program.
    fn is_long(&self) -> bool {
        self.out.stretch()
            > if self.steps.pieces.decoders.is_empty() { LARGEST_STRETCH } else { LARGEST_HANDLER }
    }

    /// Whether a switch leaves few pieces to choose from.
    pub fn narrows(&mut self, node: NodeId, scope: &Scope) -> bool {
        self.steps.pieces.tables.contains(&node) && self.out.feasible(scope, node).len() <= FEW_TARGETS
    }

    /// Whether the latest rule is the last that is fused.
    pub fn is_enough(&self, state: &State) -> bool {
        if self.out.is_speculative() {
            return state.applied.len() >= LONGEST_HANDLER || self.is_long();
        }
        let repeats = state.applied.split_last().is_some_and(|(last, earlier)| earlier.contains(last));
        repeats || state.applied.len() >= MOST_FUSED
    }

    /// Each way out of the steps that are fused from here on has to write all that has changed.
    pub fn charge_for_writes(&mut self, state: &mut State) {
        let changed = self.out.changed_slots(&self.out.plan.layout.root, state.configuration);
        state.budget /= 1 + changed / CHEAP_WRITES;
    }
}
