//! The ends of blocks: branches, switches on heads, and tail calls.

use inkwell::module::Linkage;
use inkwell::values::{CallSiteValue, LLVMTailCallKind};
use kcore::matching::NodeId;
use kcore::value::layout::{self, HEAD_SHIFT, TAG_IMMEDIATE};
use kcore::{Id, SymbolId};
use kite_runtime::Routine;

use kite_runtime::{ENTRANCE_BITS, ENTRANCE_WORDS, Register, SPREAD};

use super::WORD;
use super::builder::{Block, Int, Odds, result_of};
use super::{Effort, Emitter};
use crate::ir::{BlockId, Case, Comparison, Exit, FunctionId, Var};

/// A case with more heads than this is looked up in a table of bytes.
const LISTED_HEADS: usize = 6;

impl<'c> Emitter<'c, '_> {
    pub fn exit(&self, exit: &Exit) {
        let b = &self.b;
        match exit {
            Exit::Unreachable => b.unreachable(),
            Exit::Jump(target, arguments) => {
                for (phi, value) in self.phis[*target].iter().zip(self.all(arguments)) {
                    phi.add_incoming(&[(&value, b.here())]);
                }
                b.jump(self.blocks[*target]);
            }
            Exit::If { comparison, operands, then, otherwise } => {
                let targets = [self.blocks[*then], self.blocks[*otherwise]];
                self.compare(*comparison, *operands, targets, self.odds(*then, *otherwise));
            }
            Exit::Switch { on, may_be_integer, cases, otherwise } => {
                self.switch(self.get(*on), *may_be_integer, cases, *otherwise);
            }
            Exit::Select { on, cases, otherwise } => {
                let cases: Vec<_> =
                    cases.iter().map(|&(word, target)| (b.word(word), self.blocks[target])).collect();
                b.switch(self.get(*on), &cases, self.blocks[*otherwise]);
            }
            Exit::Return(var) => b.ret(self.get(*var)),
            Exit::TailCall { callee, arguments } => {
                let result = super::integer_type(b.context, self.function.result);
                self.tail(self.call(*callee, arguments, result));
            }
            // A shifted head is an offset into a table of words, and so is four times a small integer's word.
            Exit::Dispatch { switch, on, tops } => {
                self.jump_through(*switch, self.shifted_head(self.get(*on)), tops)
            }
            Exit::Decode { rule, byte, tops } => self.jump_through(*rule, b.shl(self.get(*byte), 2), tops),
            Exit::Enter { address, tops } => {
                self.tail(b.call_sibling(self.get(*address), &self.with_state(tops)))
            }
            Exit::Bail => b.jump(self.bail()),
            Exit::Fail(routine, symbol, arguments) => {
                let arguments: Vec<Int> = arguments.iter().map(|&argument| self.boxed(argument)).collect();
                self.routine(*routine, &[b.word(symbol.0.into()), self.array(&arguments)]);
                b.unreachable();
            }
        }
    }

    fn jump_through(&self, table: NodeId, offset: Int<'c>, tops: &[Var]) {
        let entry = self.b.add(self.external(&crate::compile::table_name(table)), offset);
        self.tail(self.b.call_sibling(self.b.load(entry, 0), &self.with_state(tops)));
    }

    pub fn entrance(&self, subject: Int<'c>, counter: Int<'c>) -> Int<'c> {
        let (b, table) = (&self.b, self.register(Register::Entrances));
        let look_up = || {
            let spread = b.lshr(b.mul(subject, SPREAD), u64::from(u64::BITS - ENTRANCE_BITS));
            let index = b.and(b.add(spread, b.lshr(counter, 1)), (1 << ENTRANCE_BITS) - 1);
            let entry = b.add(table, b.mul(index, ENTRANCE_WORDS as u64 * WORD as u64));
            let differences = b.or(b.xor(b.load(entry, 0), subject), b.xor(b.load(entry, WORD), counter));
            b.choose(b.eq(differences, 0), Odds::Likely, || b.load(entry, 2 * WORD), || b.word(0))
        };
        b.choose(b.ne(table, 0), Odds::Likely, look_up, || b.word(0))
    }

    fn tail(&self, call: CallSiteValue<'c>) {
        // The convention of equations guarantees the tail call, and lets the two signatures differ.
        call.set_tail_call_kind(match self.function.id {
            FunctionId::Equations(_) => LLVMTailCallKind::LLVMTailCallKindTail,
            _ => LLVMTailCallKind::LLVMTailCallKindMustTail,
        });
        self.b.ret(result_of(call));
    }

    fn odds(&self, then: BlockId, otherwise: BlockId) -> Odds {
        match (self.function.blocks[then].cold, self.function.blocks[otherwise].cold) {
            (true, false) => Odds::Unlikely,
            (false, true) => Odds::Likely,
            _ => Odds::Unknown,
        }
    }

    pub fn compare(
        &self,
        comparison: Comparison,
        operands: [Var; 2],
        [then, otherwise]: [Block<'c>; 2],
        odds: Odds,
    ) {
        let (b, [x, y]) = (&self.b, operands.map(|var| self.get(var)));
        let routine = match comparison {
            Comparison::Same => return b.branch(b.eq(x, y), then, otherwise, odds),
            Comparison::Below => return b.branch(b.ult(x, y), then, otherwise, odds),
            Comparison::Covers => return b.branch(b.eq(b.and(x, y), y), then, otherwise, odds),
            Comparison::Within(length) => {
                let fits = b.and(self.is_small(y), self.is_within(x, y, length));
                return b.branch(fits, then, otherwise, odds);
            }
            Comparison::Less if operands.iter().all(|&var| self.function.vars[var].small) => {
                return b.branch(b.slt(x, y), then, otherwise, odds);
            }
            Comparison::Equal => Routine::Equal,
            Comparison::Less => Routine::Less,
        };
        if self.effort == Effort::Optimised {
            let slow = b.block();
            if routine == Routine::Equal {
                b.require(b.ne(x, y), then, odds);
                b.branch(self.is_pointer(b.and(x, y)), slow, otherwise, Odds::Unlikely);
            } else {
                b.require(self.is_small(b.or(x, y)), slow, Odds::Likely);
                b.branch(b.slt(x, y), then, otherwise, odds);
            }
            b.enter(slow);
        }
        b.branch(b.ne(self.routine(routine, &[x, y]), 0), then, otherwise, odds);
    }

    fn switch(&self, value: Int<'c>, may_be_integer: bool, cases: &[Case], otherwise: BlockId) {
        let b = &self.b;
        let odds =
            |case: &Case| if cases.len() == 1 { self.odds(case.target, otherwise) } else { Odds::Unknown };
        let (wide, listed): (Vec<&Case>, Vec<&Case>) =
            cases.iter().partition(|case| case.heads.len() > LISTED_HEADS);
        let targets = |key: fn(SymbolId) -> u64| -> Vec<(Int, Block)> {
            let heads = listed
                .iter()
                .flat_map(|case| case.heads.iter().map(|&head| (head, self.blocks[case.target])));
            heads.map(|(head, target)| (b.word(key(head)), target)).collect()
        };
        if let [case @ Case { heads, constants_only: true, .. }] = cases
            && let [head] = heads[..]
        {
            let is_it = b.eq(value, layout::word(TAG_IMMEDIATE, head, 0));
            return b.branch(is_it, self.blocks[case.target], self.blocks[otherwise], odds(case));
        }
        if wide.is_empty() && listed.iter().all(|case| case.constants_only) {
            return b.switch(
                value,
                &targets(|head| layout::word(TAG_IMMEDIATE, head, 0)),
                self.blocks[otherwise],
            );
        }
        if may_be_integer {
            // Small integers are told apart first, which later tests of the same value gain from.
            let integer = cases.iter().find(|case| case.heads.contains(&SymbolId::INT));
            let small = self.blocks[integer.map_or(otherwise, |case| case.target)];
            b.require(b.not(self.is_small(value)), small, Odds::Unknown);
        }
        let head = b.and(b.lshr(value, u64::from(HEAD_SHIFT)), SymbolId::LIMIT as u64 - 1);
        if !listed.is_empty() {
            let rest = b.block();
            b.switch(head, &targets(|head| head.0.into()), rest);
            b.enter(rest);
        }
        for case in wide {
            let next = b.block();
            self.branch_on_member(head, case, next, odds(case));
            b.enter(next);
        }
        b.jump(self.blocks[otherwise]);
    }

    fn branch_on_member(&self, head: Int<'c>, case: &Case, otherwise: Block<'c>, odds: Odds) {
        let (b, first, last) = (&self.b, case.heads[0].index(), case.heads[case.heads.len() - 1].index());
        let offset = b.sub(head, first as u64);
        let (in_range, target) = (b.ult(offset, (last - first + 1) as u64), self.blocks[case.target]);
        if case.heads.len() == last - first + 1 {
            return b.branch(in_range, target, otherwise, odds);
        }
        b.require(in_range, otherwise, Odds::Unknown);
        let name = format!("heads.{}", kite_runtime::digest(&case.heads));
        let table = b.module.get_global(&name).unwrap_or_else(|| {
            let mut members = vec![0; last - first + 1];
            case.heads.iter().for_each(|head| members[head.index() - first] = 1);
            let members = b.context.const_string(&members, false);
            let table = b.module.add_global(members.get_type(), None, &name);
            table.set_initializer(&members);
            table.set_constant(true);
            table.set_linkage(Linkage::Private);
            table
        });
        let member = b.load_bits(8, b.add(b.address_of(table.as_pointer_value()), offset), 0);
        b.branch(b.ne(member, 0), target, otherwise, odds);
    }
}
