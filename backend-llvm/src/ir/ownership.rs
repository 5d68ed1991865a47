//! Inserts reference counting, after Perceus (Reinking et al., 2021), with one change: a field stays
//! borrowed from its node for as long as the node lives, so a match that fails counts nothing.
//!
//! An owner is released at its last use. The fields that outlive it are taken over in the same
//! operation, and its memory goes to the next constructor of the same size.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use kcore::{Id, Table};
use kite_runtime::Representation;
use rustc_hash::FxHashMap;

use super::liveness::Liveness;
use super::{BlockId, Exit, Function, Instruction, Op, Use, Var, VarKind};

/// How a counted variable holds its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hold {
    Owned,
    /// Borrowed from the state, or from a constant.
    Stored,
    Field {
        of: Var,
        index: usize,
        arity: usize,
    },
    /// Borrowed from a collection.
    Element {
        of: Var,
    },
}

impl Hold {
    fn lender(self) -> Option<Var> {
        match self {
            Hold::Field { of, .. } | Hold::Element { of } => Some(of),
            Hold::Owned | Hold::Stored => None,
        }
    }
}

type Holds = BTreeMap<Var, Hold>;

/// `var`, then what it is borrowed from, and so on.
fn lenders(holds: &Holds, var: Var) -> impl Iterator<Item = Var> {
    std::iter::successors(Some(var), |var| holds.get(var)?.lender())
}

pub fn insert(function: &mut Function) {
    let liveness = Liveness::of(function);
    let mut arrivals: Table<BlockId, Vec<(BlockId, Holds)>> =
        function.blocks.ids().map(|_| Vec::new()).collect();
    for id in function.blocks.ids() {
        let mut holds = meet(function, std::mem::take(&mut arrivals[id]), &liveness.at_start[id]);
        let block = &function.blocks[id];
        holds.extend(
            block.parameters.iter().filter(|&&p| function.vars[p].counted).map(|&p| (p, Hold::Owned)),
        );
        let after_exit = liveness.after_exit(function, block);
        let (instructions, exit) =
            (std::mem::take(&mut function.blocks[id].instructions), function.blocks[id].exit.clone());
        let uses = instructions.iter().map(|instruction| instruction.op.uses()).chain([exit.uses()]);
        let last_use =
            uses.zip(1..).flat_map(|(uses, at)| uses.into_iter().map(move |(var, _)| (var, at))).collect();
        let mut pass =
            Pass { vars: &mut function.vars, holds, after_exit, last_use, now: 0, output: Vec::new() };
        pass.release_dead();
        for instruction in instructions {
            pass.instruction(instruction);
        }
        pass.now += 1;
        pass.hand_over(&exit.uses());
        let Pass { holds, output, .. } = pass;
        function.blocks[id].instructions = output;
        // A loop changes nothing that it does not bind, so the way back needs no repair.
        for successor in exit.successors().into_iter().filter(|&successor| successor > id) {
            arrivals[successor].push((id, holds.clone()));
        }
    }
}

/// The holds at the start of a block. A variable whose predecessors disagree becomes owned in all of them.
fn meet(function: &mut Function, mut arrivals: Vec<(BlockId, Holds)>, live: &FixedBitSet) -> Holds {
    let Some((_, first)) = arrivals.first() else { return Holds::new() };
    let owner =
        |holds: &Holds, var| lenders(holds, var).last().map(|owner| (owner, holds.get(&owner).copied()));
    let disputed: Vec<Var> = (first.keys().copied())
        .filter(|&var| {
            live.contains(var.index()) && arrivals.iter().any(|(_, h)| owner(h, var) != owner(first, var))
        })
        .collect();
    for (predecessor, holds) in &mut arrivals {
        debug_assert!(disputed.is_empty() || matches!(function.blocks[*predecessor].exit, Exit::Jump(..)));
        for &var in &disputed {
            if holds.insert(var, Hold::Owned) != Some(Hold::Owned) {
                function.blocks[*predecessor]
                    .instructions
                    .push(Instruction { result: None, op: Op::Retain(var) });
            }
        }
    }
    let (_, holds) = arrivals.swap_remove(0);
    let needed = holds.iter().filter(|(var, hold)| **hold == Hold::Owned || live.contains(var.index()));
    needed
        .flat_map(|(&var, _)| lenders(&holds, var))
        .filter_map(|var| Some((var, *holds.get(&var)?)))
        .collect()
}

/// Works through one block.
struct Pass<'f> {
    vars: &'f mut Table<Var, VarKind>,
    holds: Holds,
    after_exit: FixedBitSet,
    /// Instructions are numbered from 1, and the exit comes last.
    last_use: FxHashMap<Var, usize>,
    now: usize,
    output: Vec<Instruction>,
}

impl Pass<'_> {
    fn emit(&mut self, op: Op) {
        self.output.push(Instruction { result: None, op });
    }

    /// Whether `var` is used after the instruction `time`.
    fn is_live_after(&self, var: Var, time: usize) -> bool {
        self.after_exit.contains(var.index()) || self.last_use.get(&var).is_some_and(|&last| last > time)
    }

    fn is_live(&self, var: Var) -> bool {
        self.is_live_after(var, self.now)
    }

    /// Whether `var`, or something borrowed from it, is used later.
    fn is_needed(&self, var: Var) -> bool {
        self.holds.keys().any(|&other| self.is_live(other) && lenders(&self.holds, other).any(|l| l == var))
    }

    fn instruction(&mut self, mut instruction: Instruction) {
        self.now += 1;
        let uses = instruction.op.uses();
        match &mut instruction.op {
            Op::Adopt(var) => {
                if self.vars[*var].counted {
                    self.holds.insert(*var, Hold::Owned);
                }
                return self.release_dead();
            }
            Op::Routine(routine, _) if routine.discards_state() => {
                self.promote(&uses, |holds, var| holds[&var] == Hold::Stored);
            }
            Op::Construct { fields, cell, .. } => *cell = self.spare_cell(fields.len()),
            _ => {}
        }
        self.hand_over(&uses);
        if let Op::Builtin { released, .. } = &mut instruction.op {
            for (index, &(var, how)) in uses.iter().enumerate().take(u16::BITS as usize) {
                if how == Use::Borrow && self.holds.get(&var) == Some(&Hold::Owned) && !self.is_needed(var) {
                    self.holds.remove(&var);
                    *released |= 1 << index;
                }
            }
        }
        if let Some(result) = instruction.result.filter(|&result| self.vars[result].counted) {
            let hold = match &instruction.op {
                Op::Load(_) => Hold::Stored,
                &Op::Field { of, index, arity } => Hold::Field { of, index, arity },
                Op::Routine(routine, arguments) if routine.lends() => Hold::Element { of: arguments[0] },
                _ => Hold::Owned,
            };
            self.holds.insert(result, hold);
        }
        self.output.push(instruction);
        self.release_dead();
    }

    /// Gives an instruction a reference for each operand that it consumes.
    fn hand_over(&mut self, uses: &[(Var, Use)]) {
        for (index, &(var, how)) in uses.iter().enumerate() {
            let Some(&hold) = self.holds.get(&var).filter(|_| how == Use::Consume) else { continue };
            let used_again =
                uses.iter().enumerate().any(|(i, &(v, how))| v == var && (i > index || how == Use::Borrow));
            if hold == Hold::Owned && !used_again && !self.is_live(var) {
                self.promote(uses, |_, lender| lender == var);
                self.holds.remove(&var);
            } else {
                self.emit(Op::Retain(var));
            }
        }
    }

    /// Takes a reference of its own for each variable that is still needed, now or later, and that relies on
    /// a `doomed` one without another such variable in between.
    fn promote(&mut self, uses: &[(Var, Use)], doomed: impl Fn(&Holds, Var) -> bool) {
        let needed = |var: Var| self.is_live(var) || uses.contains(&(var, Use::Borrow));
        let relies = |var: Var| {
            let chain = lenders(&self.holds, var).take_while(|lender| self.holds.contains_key(lender));
            let mut chain = chain.take_while(|&lender| lender == var || !needed(lender));
            chain.any(|lender| doomed(&self.holds, lender))
        };
        let borrowed = self.holds.iter().filter(|(_, hold)| **hold != Hold::Owned).map(|(&var, _)| var);
        for var in borrowed.filter(|&var| needed(var) && relies(var)).collect::<Vec<_>>() {
            self.emit(Op::Retain(var));
            self.holds.insert(var, Hold::Owned);
        }
    }

    fn release_dead(&mut self) {
        let dead = |pass: &Self| {
            pass.holds.iter().find(|(v, h)| **h == Hold::Owned && !pass.is_live(**v)).map(|(v, _)| *v)
        };
        while let Some(var) = dead(self) {
            self.release(var);
        }
    }

    fn release(&mut self, node: Var) {
        let (mut kept, mut size) = (Vec::<(usize, Var)>::new(), None);
        let children = self.holds.iter().filter(|(_, hold)| hold.lender() == Some(node));
        for (child, hold) in children.map(|(&child, &hold)| (child, hold)).collect::<Vec<_>>() {
            if !self.is_needed(child) {
                continue;
            }
            self.holds.insert(child, Hold::Owned);
            match hold {
                Hold::Field { index, arity, .. } if kept.iter().all(|&(other, _)| other != index) => {
                    kept.push((index, child));
                    size = Some(arity);
                }
                _ => self.emit(Op::Retain(child)),
            }
        }
        self.holds.remove(&node);
        self.emit(size.map_or(Op::Release(node), |arity| Op::Dismantle { node, arity, kept }));
    }

    /// The memory of a node of this arity that the block has dismantled, and not yet given away.
    fn spare_cell(&mut self, size: usize) -> Option<Var> {
        let is_spare = |i: &&mut Instruction| {
            i.result.is_none() && matches!(i.op, Op::Dismantle { arity, .. } if arity == size)
        };
        let spare = self.output.iter_mut().rev().find(is_spare)?;
        spare.result = Some(self.vars.push(VarKind {
            representation: Representation::Raw,
            counted: false,
            small: false,
        }));
        spare.result
    }
}
