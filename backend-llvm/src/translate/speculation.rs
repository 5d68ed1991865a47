//! Code that takes the usual case for granted. Until it has changed something or come to own a value, it can
//! *bail out* at any point, and leave the whole step to general code.

use std::collections::BTreeMap;

use kcore::{Literal, SymbolId, Table};
use kite_runtime::{DEEPEST_ASSUMED, Register, Representation, Slot, StackId};

use super::call::INLINE_COST;
use super::knowledge::Held;
use super::partial::Form;
use super::{Edge, Partial, Scope, Translator};
use crate::ir::{Address, BlockId, Comparison, Constant, Exit, FunctionId, Op, Use, Var};

/// The recursive calls that one function may inline.
const MOST_UNROLLED: usize = 4 * DEEPEST_ASSUMED;

/// What a path takes for granted about a stack. One check at the start covers all paths.
#[derive(Clone, Copy)]
pub enum Assumption {
    /// Its array has so many items.
    Items(usize),
    /// It has slack.
    Room,
}

#[derive(Default)]
pub struct Speculation {
    /// The blocks that can bail out at their start.
    restartable: Vec<BlockId>,
    assumptions: Vec<(BlockId, StackId, Assumption)>,
    /// The blocks that end by testing whether a cell started out below a bound.
    checks: Vec<(BlockId, Slot, i64)>,
    unrolled: usize,
    /// The instructions that there were when the current one of the program began.
    mark: usize,
}

impl Translator<'_> {
    pub fn speculate(&mut self, fallback: FunctionId) {
        self.function.fallback = Some(fallback);
        self.known.can_bail = true;
        self.note_block(self.block);
    }

    /// Gives up bailing out, except for what is assumed of the stacks.
    pub fn commit(&mut self) {
        self.known.can_bail = false;
        self.speculation.restartable.clear();
    }

    /// Starts on another instruction or term of the program, which has budgets of its own.
    pub fn begin_stretch(&mut self) {
        (self.speculation.unrolled, self.speculation.mark) = (0, self.size);
    }

    /// The instructions that have been written since then.
    pub fn stretch(&self) -> usize {
        self.size - self.speculation.mark
    }

    /// The latest block has ended with a test of whether `slot` started out below `bound`.
    pub fn note_check(&mut self, slot: Slot, bound: i64) {
        self.speculation.checks.push((self.block, slot, bound));
    }

    pub fn is_speculative(&self) -> bool {
        self.function.fallback.is_some()
    }

    /// Records a block that starts with what is known now.
    pub fn note_block(&mut self, block: BlockId) {
        self.speculation.restartable.extend(self.known.can_bail.then_some(block));
    }

    /// Whether bailing out after this would repeat an effect, or lose a value.
    pub fn commits(&self, result: Option<Var>, op: &Op) -> bool {
        let is_counted = |var: Var| self.function.vars[var].counted;
        let (is_harmless, lends) = match op {
            Op::Load(_) | Op::Field { .. } => (true, true),
            Op::Routine(routine, _) => (routine.is_pure() && !routine.reads_stack(), routine.lends()),
            Op::Builtin { hook, .. } => (hook.is_pure(), false),
            Op::Store(..) | Op::Adopt(_) | Op::Call { .. } | Op::CallAt { .. } => (false, false),
            _ => (true, false),
        };
        !is_harmless
            || (!lends && result.is_some_and(is_counted))
            || op.uses().into_iter().any(|(var, how)| how == Use::Consume && is_counted(var))
    }

    /// Takes for granted that `partial` is a small integer, if it is an integer and there is still a way out.
    pub fn expect_small(&mut self, partial: Partial) {
        if self.known.can_bail && self.heads(partial).single() == Some(SymbolId::INT) {
            let var = self.boxed(partial);
            if !self.function.vars[var].small {
                let small = self.small(Op::Small(var));
                self.known.vars.insert((partial, Held::Small), small);
            }
        }
    }

    /// Takes for granted that `list` has a first item in the array, if it is the tail of a stack.
    pub fn expect_item(&mut self, list: Partial) -> bool {
        let Form::Tail(at) = *self.form(list) else { return false };
        let cons = self.plan.heads.only(self.plan.layout.stacks[at.stack].cons);
        // Whether a sequence has more in it is seldom the same each time.
        let is_sequence = self.program.is_some() && cons.contains(SymbolId::THEN);
        if !self.is_speculative()
            || is_sequence
            || at.depth >= DEEPEST_ASSUMED
            || self.heads(list).is_disjoint(cons)
        {
            return false;
        }
        if !self.known.unpacked.contains(&list) {
            self.known.unpack(list, cons);
            self.assume(at.stack, Assumption::Items(at.depth + 1));
        }
        true
    }

    /// Whether a call goes a known way down a stack, and so can be inlined although it recurses.
    pub fn unrolls(&mut self, scope: &Scope) -> bool {
        let is_pushed = |form: &Form| matches!(form, Form::Node(symbol, _) if self.plan.layout.stacks.values().any(|stack| stack.cons == *symbol));
        let has =
            |wanted: &dyn Fn(&Form) -> bool| scope.subjects.iter().any(|&subject| wanted(self.form(subject)));
        let unrolls = self.is_speculative()
            && self.speculation.unrolled < MOST_UNROLLED
            && has(&|form| matches!(form, Form::Tail(_)) || (self.program.is_some() && is_pushed(form)))
            && has(&|form| matches!(form, Form::Literal(Literal::Int(_))))
            && self.cost(scope, scope.tree.root, INLINE_COST, |_| false).is_some_and(|cost| cost.leaves == 1);
        self.speculation.unrolled += usize::from(unrolls);
        unrolls
    }

    pub fn assume(&mut self, stack: StackId, assumption: Assumption) {
        self.speculation.assumptions.push((self.block, stack, assumption));
    }

    /// Bails out at the start of the block that `edge` leaves open. It gives the edge back if that is too late.
    pub fn forsake(&mut self, edge: Edge) -> Option<Edge> {
        if !self.speculation.restartable.contains(&edge.block) {
            return Some(edge);
        }
        self.bail_at(edge.block);
        None
    }

    fn bail_at(&mut self, block: BlockId) {
        self.function.blocks[block].instructions.clear();
        self.function.blocks[block].exit = Exit::Bail;
        self.function.blocks[block].cold = true;
    }

    /// Bails out as early as it can wherever no path leads to an exit that is `wanted`, and checks at the start
    /// what the other paths assume. It says whether any path is left.
    pub fn conclude(&mut self, wanted: impl Fn(&Exit) -> bool, tops: &Table<StackId, Var>) -> bool {
        let mut is_wanted: Table<BlockId, bool> = self.function.blocks.ids().map(|_| false).collect();
        for (id, block) in self.function.blocks.iter().rev() {
            is_wanted[id] = wanted(&block.exit)
                || block.exit.successors().into_iter().any(|to| to <= id || is_wanted[to]);
        }
        let Speculation { restartable, assumptions, checks, .. } = std::mem::take(&mut self.speculation);
        restartable.into_iter().filter(|&block| !is_wanted[block]).for_each(|block| self.bail_at(block));
        let is_reached = self.function.reachable();
        self.block = BlockId(0);
        let body = std::mem::take(&mut self.function.blocks[self.block].instructions);
        self.merge_checks(checks.into_iter().filter(|&(block, ..)| is_reached[block]));
        for (stack, &top) in tops.iter() {
            let made = assumptions.iter().filter(|&&(block, of, _)| {
                of == stack && is_reached[block] && !matches!(self.function.blocks[block].exit, Exit::Bail)
            });
            let (items, room) = made.fold((0, false), |(items, room), (_, _, assumption)| match assumption {
                Assumption::Items(more) => (items.max(*more), room),
                Assumption::Room => (items, true),
            });
            if items > 0 {
                let operands =
                    [self.load(Register::Bottom(stack)), self.moved(stack, top, 1 - items as isize)];
                self.effect(Op::Guard(Comparison::Below, operands));
            }
            if room {
                let operands = [top, self.load(Register::Limit(stack))];
                self.effect(Op::Guard(Comparison::Below, operands));
            }
        }
        self.function.blocks[self.block].instructions.extend(body);
        self.function.remove_unreachable();
        is_wanted[BlockId(0)]
    }

    /// Replaces the tests of each cell that only bail out by the strictest on each side, in the current block.
    /// Bailing out early changes no result, so a run out of gas still stops at the very instruction.
    fn merge_checks(&mut self, checks: impl Iterator<Item = (BlockId, Slot, i64)>) {
        let mut strictest = BTreeMap::new();
        for (block, slot, bound) in checks {
            let Exit::If { then, otherwise, .. } = self.function.blocks[block].exit else { continue };
            let bails = |block: BlockId| matches!(self.function.blocks[block].exit, Exit::Bail);
            let (is_upper, next) = match (bails(then), bails(otherwise)) {
                (false, true) => (true, then),
                (true, false) => (false, otherwise),
                _ => continue,
            };
            self.function.blocks[block].exit = Exit::Jump(next, Vec::new());
            let known: &mut i64 = strictest.entry((slot.offset, is_upper)).or_insert(bound);
            *known = if is_upper { bound.min(*known) } else { bound.max(*known) };
        }
        for ((offset, is_upper), bound) in strictest {
            let cell = self.uncounted(Representation::Value, Op::Load(Address::State(offset)));
            let cell = self.small(Op::Small(cell));
            let limit = self
                .small(Op::Constant(Constant::Word((2 * if is_upper { bound } else { bound - 1 }) as u64)));
            self.effect(Op::Guard(Comparison::Less, if is_upper { [cell, limit] } else { [limit, cell] }));
        }
    }

    /// A new variable for a small integer.
    pub fn small(&mut self, op: Op) -> Var {
        let var = self.uncounted_var(Representation::Value);
        self.function.vars[var].small = true;
        self.push(Some(var), op);
        var
    }
}
