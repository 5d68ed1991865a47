//! Calls to builtins, with inline fast paths for small integers and unboxed machine integers. Whatever a
//! fast path does not cover goes to the builtin itself, and property tests hold the two equal.

use std::cell::OnceCell;

use inkwell::IntPredicate::{self, SGE, SGT, SLE, SLT, UGE, UGT, ULE, ULT};
use inkwell::values::InstructionOpcode as Opcode;
use kcore::builtin::Passing;
use kcore::{Hook, Value};
use kite_runtime::{CallSite, Representation, Routine, Wide};

use super::builder::{Block, Int, Odds};
use super::{Effort, Emitter};
use crate::ir::{Op, Var};

/// Writes one fast path.
pub struct Fast<'e, 'c, 'm> {
    pub emitter: &'e Emitter<'c, 'm>,
    /// Where to go when it does not apply. It is made when first needed.
    slow: OnceCell<Block<'c>>,
    /// Whether the arguments that are integers are known to be small.
    are_small: bool,
}

impl<'c> Emitter<'c, '_> {
    pub fn builtin(&self, op: &Op, result: Var) -> Int<'c> {
        let &Op::Builtin { symbol, hook, rule, ref arguments, released, speculative, on_bytes } = op else {
            unreachable!("the caller has matched it")
        };
        let site = CallSite { symbol, rule, released };
        let slow = if speculative { self.bail().into() } else { OnceCell::new() };
        let are_small = arguments.iter().all(|&argument| self.function.vars[argument].small);
        let (b, fast) = (&self.b, Fast { emitter: self, slow, are_small });
        let width = |var| match self.representation(var) {
            Representation::Bits { width, .. } => Some(width),
            _ => None,
        };
        let values = self.all(arguments);
        let value = match (values.as_slice(), width(result)) {
            _ if self.effort == Effort::Quick => None,
            (&[x], to) if width(arguments[0]).is_some() => fast.bits(hook, x, to),
            (&[x, y], _) if width(arguments[0]).is_some() && x.get_type() == y.get_type() => {
                fast.two_bits(hook, x, y)
            }
            (values, to) if on_bytes && let Some(value) = fast.bytes(hook, values, to) => {
                // The builtin itself would have released the byte strings.
                let strings: &[usize] = if hook == Hook::BytesReplaceAt { &[0, 2] } else { &[0] };
                strings.iter().filter(|&at| released >> at & 1 == 1).for_each(|&at| self.release(values[at]));
                Some(value)
            }
            (&[x], to) => fast.integer(hook, x, to),
            (&[x, y], None) => fast.integers(hook, x, y),
            _ => None,
        };
        match (value, fast.slow.get()) {
            (None, _) if speculative => self.small_or_bail(self.general(hook, site, arguments, result)),
            (None, _) => self.general(hook, site, arguments, result),
            (Some(value), Some(&slow)) if !speculative => {
                let fast = (b.here(), value);
                b.enter(slow);
                let was_cold = self.is_cold.replace(true);
                let value = self.general(hook, site, arguments, result);
                self.is_cold.set(was_cold);
                b.join(&[fast, (b.here(), value)])
            }
            (Some(value), _) => value,
        }
    }

    fn small_or_bail(&self, integer: Int<'c>) -> Int<'c> {
        let (b, large) = (&self.b, self.b.block());
        b.require(self.is_small(integer), large, Odds::Likely);
        let rest = b.here();
        b.enter(large);
        self.routine(Routine::Release, &[integer]);
        b.jump(self.bail());
        b.enter(rest);
        integer
    }

    fn general(&self, hook: Hook, mut site: CallSite, arguments: &[Var], result: Var) -> Int<'c> {
        for (index, (&argument, &passing)) in arguments.iter().zip(hook.parameters()).enumerate() {
            if passing == Passing::Read && self.representation(argument) != Representation::Value {
                site.released |= 1 << index;
            }
        }
        let values: Vec<Int> = arguments.iter().map(|&argument| self.boxed(argument)).collect();
        let value = self.routine(Routine::Builtin, &[self.b.word(site.pack()), self.array(&values)]);
        let Representation::Bits { width, .. } = self.representation(result) else { return value };
        let bits = self.unbox(value, width);
        self.release(value);
        bits
    }
}

impl<'c> Fast<'_, 'c, '_> {
    fn require_small(&self, integer: Int<'c>) {
        if !self.are_small {
            self.require(self.emitter.is_small(integer));
        }
    }

    pub fn require(&self, condition: Int<'c>) {
        let b = &self.emitter.b;
        b.require(condition, *self.slow.get_or_init(|| b.block()), Odds::Likely);
    }

    fn checked(&self, operation: &str, x: Int<'c>, y: Int<'c>) -> Int<'c> {
        let (result, overflowed) = self.emitter.b.overflowing(operation, x, y);
        self.require(self.emitter.b.not(overflowed));
        result
    }

    fn boolean(&self, truth: Int<'c>) -> Int<'c> {
        let b = &self.emitter.b;
        b.select(truth, b.word(Value::from(true).raw()), b.word(Value::from(false).raw()))
    }

    fn integer(&self, hook: Hook, x: Int<'c>, to: Option<u32>) -> Option<Int<'c>> {
        let (b, small) = (&self.emitter.b, || self.require_small(x));
        match (hook, to) {
            (Hook::IntNot, _) => {
                small();
                Some(b.xor(x, !1))
            }
            (Hook::MintInteger, Some(width)) => {
                small();
                Some(b.resize(b.ashr(x, 1), width, true))
            }
            _ => None,
        }
    }

    /// A small integer `n` is the word `2n`.
    fn integers(&self, hook: Hook, x: Int<'c>, y: Int<'c>) -> Option<Int<'c>> {
        let b = &self.emitter.b;
        let positive = || self.require(b.sgt(y, 0));
        let shift = || {
            self.require(b.ult(y, 2 * 63));
            b.lshr(y, 1)
        };
        let below_zero = |remainder| b.ashr(remainder, 63);
        let compute: &dyn Fn() -> Int<'c> = match hook {
            Hook::IntAdd => &|| self.checked("sadd", x, y),
            Hook::IntSub => &|| self.checked("ssub", x, y),
            Hook::IntMul => &|| self.checked("smul", x, b.ashr(y, 1)),
            Hook::IntAnd => &|| b.and(x, y),
            Hook::IntOr => &|| b.or(x, y),
            Hook::IntXor => &|| b.xor(x, y),
            Hook::IntMin => &|| b.select(b.slt(x, y), x, y),
            Hook::IntMax => &|| b.select(b.slt(x, y), y, x),
            Hook::IntShr => &|| b.and(b.ashr(x, shift()), !1),
            Hook::IntShl => &|| {
                let amount = shift();
                let shifted = b.shl(x, amount);
                self.require(b.eq(b.ashr(shifted, amount), x));
                shifted
            },
            Hook::IntTdiv | Hook::IntTmod | Hook::IntEdiv | Hook::IntEmod => &|| {
                positive();
                match hook {
                    Hook::IntTdiv => b.shl(b.sdiv(x, y), 1),
                    Hook::IntTmod => b.srem(x, y),
                    Hook::IntEdiv => b.shl(b.add(b.sdiv(x, y), below_zero(b.srem(x, y))), 1),
                    _ => b.add(b.srem(x, y), b.and(y, below_zero(b.srem(x, y)))),
                }
            },
            _ => return None,
        };
        self.require_small(b.or(x, y));
        Some(compute())
    }

    fn bits(&self, hook: Hook, x: Int<'c>, to: Option<u32>) -> Option<Int<'c>> {
        let (b, width) = (&self.emitter.b, x.get_type().get_bit_width());
        Some(match (hook, to) {
            (Hook::MintNot, _) => b.not(x),
            (Hook::MintNeg, _) => b.sub(x.get_type().const_zero(), x),
            (Hook::MintRound | Hook::MintSext, Some(to)) => b.resize(x, to, hook == Hook::MintSext),
            (Hook::MintUvalue | Hook::MintSvalue, None) => {
                let signed = hook == Hook::MintSvalue;
                if width > 62 {
                    let narrow = b.resize(x, if signed { 63 } else { 62 }, false);
                    self.require(b.eq(b.resize(narrow, width, signed), x));
                }
                b.shl(b.resize(x, 64, signed), 1)
            }
            _ => return None,
        })
    }

    fn two_bits(&self, hook: Hook, x: Int<'c>, y: Int<'c>) -> Option<Int<'c>> {
        let b = &self.emitter.b;
        let plain = |opcode| b.binary(opcode, x, y);
        let test = |predicate: IntPredicate| self.boolean(b.compare(predicate, x, y));
        let pick = |predicate: IntPredicate| b.select(b.compare(predicate, x, y), x, y);
        Some(match hook {
            Hook::MintAdd => plain(Opcode::Add),
            Hook::MintSub => plain(Opcode::Sub),
            Hook::MintMul => plain(Opcode::Mul),
            Hook::MintAnd => plain(Opcode::And),
            Hook::MintOr => plain(Opcode::Or),
            Hook::MintXor => plain(Opcode::Xor),
            Hook::MintShl => self.shift(Opcode::Shl, x, y),
            Hook::MintLshr => self.shift(Opcode::LShr, x, y),
            Hook::MintAshr => self.shift(Opcode::AShr, x, y),
            Hook::MintUdiv | Hook::MintUrem | Hook::MintSdiv | Hook::MintSrem => self.divide(hook, x, y),
            Hook::MintPow => self.wide(Wide::Power, x, y),
            Hook::MintUlt => test(ULT),
            Hook::MintUle => test(ULE),
            Hook::MintUgt => test(UGT),
            Hook::MintUge => test(UGE),
            Hook::MintSlt => test(SLT),
            Hook::MintSle => test(SLE),
            Hook::MintSgt => test(SGT),
            Hook::MintSge => test(SGE),
            Hook::MintUmin => pick(ULT),
            Hook::MintUmax => pick(UGT),
            Hook::MintSmin => pick(SLT),
            Hook::MintSmax => pick(SGT),
            _ => return None,
        })
    }
}
