//! Which variables are still needed where.

use fixedbitset::FixedBitSet;
use kcore::{Id, Table};

use super::{Block, BlockId, Function, Instruction, Var};

pub struct Liveness {
    /// At the start of each block, after its parameters are bound.
    pub at_start: Table<BlockId, FixedBitSet>,
    vars: usize,
}

impl Liveness {
    pub fn of(function: &Function) -> Liveness {
        let at_start = function.blocks.ids().map(|_| FixedBitSet::new()).collect();
        let mut liveness = Liveness { at_start, vars: function.vars.len() };
        let loops =
            function.blocks.iter().any(|(id, block)| block.exit.successors().iter().any(|&to| to <= id));
        loop {
            let mut changed = false;
            for (id, block) in function.blocks.iter().rev() {
                let mut live = liveness.before_exit(function, block);
                for instruction in block.instructions.iter().rev() {
                    step_back(&mut live, instruction);
                }
                changed |= live != liveness.at_start[id];
                liveness.at_start[id] = live;
            }
            if !(changed && loops) {
                return liveness;
            }
        }
    }

    /// What the successors need, apart from their parameters.
    pub fn after_exit(&self, function: &Function, block: &Block) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.vars);
        for successor in block.exit.successors() {
            live.union_with(&self.at_start[successor]);
            function.blocks[successor].parameters.iter().for_each(|parameter| live.remove(parameter.index()));
        }
        live
    }

    fn before_exit(&self, function: &Function, block: &Block) -> FixedBitSet {
        let mut live = self.after_exit(function, block);
        live.extend(block.exit.uses().iter().map(|(var, _)| var.index()));
        live
    }
}

/// Moves `live` from after `instruction` to before it, and says whether the instruction is needed.
fn step_back(live: &mut FixedBitSet, instruction: &Instruction) -> bool {
    let is_live = |result: Var| live.contains(result.index());
    if instruction.op.is_removable() && !instruction.result.is_some_and(is_live) {
        return false;
    }
    if let Some(result) = instruction.result {
        live.remove(result.index());
    }
    live.extend(instruction.op.uses().iter().map(|(var, _)| var.index()));
    true
}

pub fn remove_dead_code(function: &mut Function) {
    let liveness = Liveness::of(function);
    for id in function.blocks.ids() {
        let mut live = liveness.before_exit(function, &function.blocks[id]);
        let instructions = &mut function.blocks[id].instructions;
        instructions.reverse();
        instructions.retain(|instruction| step_back(&mut live, instruction));
        instructions.reverse();
    }
}
