//! Moves each [`Op::Adopt`] up to the first point from which every path vacates its place.
//!
//! A step reads the state while it matches, and writes it last. Adopting a cell's old content as soon as
//! the rule is sure to fire makes that content uniquely owned, so the right side can update it in place.

use std::collections::BTreeSet;

use kcore::Table;

use super::{Address, Block, BlockId, Function, Instruction, Op, Var};

/// The variables that every path from some point adopts. `None` where every path fails.
type Anticipated = Option<BTreeSet<Var>>;

pub fn hoist(function: &mut Function) {
    let instructions = || function.blocks.values().flat_map(|block| &block.instructions);
    let on_stacks: BTreeSet<Var> = instructions()
        .filter(|i| matches!(i.op, Op::Load(Address::Offset(..))))
        .filter_map(|i| i.result)
        .collect();
    let mut at_start: Table<BlockId, Anticipated> =
        function.blocks.ids().map(|_| Some(BTreeSet::new())).collect();
    let mut at_end = at_start.clone();
    for id in function.blocks.ids().rev() {
        let block = &function.blocks[id];
        at_end[id] = match block.exit.successors().as_slice() {
            [] => (!block.exit.is_failure()).then(BTreeSet::new),
            successors => successors.iter().filter_map(|&to| at_start[to].clone()).reduce(|a, b| &a & &b),
        };
        at_start[id] = hoist_within(&mut function.blocks[id], at_end[id].clone(), &on_stacks);
    }
    // What a predecessor does not anticipate, because it has other successors, is adopted on arrival.
    for id in function.blocks.ids() {
        let Some(early) = &at_end[id] else { continue };
        for successor in function.blocks[id].exit.successors() {
            let late = at_start[successor].iter().flat_map(|anticipated| anticipated.difference(early));
            function.blocks[successor].instructions.splice(..0, late.map(|&var| adopt(var)));
        }
    }
}

fn adopt(var: Var) -> Instruction {
    Instruction { result: None, op: Op::Adopt(var) }
}

fn hoist_within(block: &mut Block, at_end: Anticipated, on_stacks: &BTreeSet<Var>) -> Anticipated {
    let Some(mut anticipated) = at_end else {
        block.instructions.retain(|instruction| !matches!(instruction.op, Op::Adopt(_)));
        return None;
    };
    let mut reversed = Vec::with_capacity(block.instructions.len());
    for instruction in block.instructions.drain(..).rev() {
        match &instruction.op {
            Op::Adopt(var) => {
                anticipated.insert(*var);
                continue;
            }
            op if op.may_bail() => reversed.extend(std::mem::take(&mut anticipated).into_iter().map(adopt)),
            Op::Routine(routine, _) if routine.reads_stack() => {
                reversed.extend(anticipated.extract_if(.., |var| on_stacks.contains(var)).map(adopt));
            }
            _ => reversed.extend(instruction.result.filter(|result| anticipated.remove(result)).map(adopt)),
        }
        reversed.push(instruction);
    }
    block.instructions.extend(reversed.into_iter().rev());
    Some(anticipated)
}
