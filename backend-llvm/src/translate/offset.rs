//! Integer cells that specialised code moves by constants, as it does gas. Nothing is added until the cell is written,
//! and each test of the cell becomes one of the value that it had at the start, so that tests can merge.

use kcore::value::layout::{SMALL_INT_MAX, SMALL_INT_MIN};
use kcore::{Hook, Literal, RuleId, SymbolId};

use super::branch::Outcome;
use super::partial::Form;
use super::{Partial, Translator};
use crate::ir::{Op, Var};

/// The least and the greatest value that tests have left possible. The ends of the type stand for no bound.
pub type Bounds = (i64, i64);

const UNBOUNDED: Bounds = (i64::MIN, i64::MAX);

impl Translator<'_> {
    /// The cell that `partial` is an offset from, and that offset.
    fn as_offset(&self, partial: Partial) -> Option<(Partial, i64)> {
        match *self.form(partial) {
            Form::Offset { base, amount, .. } => Some((base, amount)),
            Form::Slot(_)
                if self.program.is_some() && self.heads(partial).single() == Some(SymbolId::INT) =>
            {
                Some((partial, 0))
            }
            _ => None,
        }
    }

    /// It is short enough that no function's worth of them adds up to a large integer.
    fn as_amount(&self, partial: Partial) -> Option<i64> {
        let Form::Literal(Literal::Int(number)) = self.form(partial) else { return None };
        i32::try_from(number).ok().map(i64::from)
    }

    /// What `symbol`, which adds or subtracts, makes of a cell and a constant.
    pub fn offset(&mut self, symbol: SymbolId, hook: Hook, [a, b]: [Partial; 2]) -> Option<Partial> {
        let (a, b) = if hook == Hook::IntAdd && self.as_amount(a).is_some() { (b, a) } else { (a, b) };
        let ((base, amount), more) = (self.as_offset(a)?, self.as_amount(b)?);
        let amount = if hook == Hook::IntAdd { amount + more } else { amount - more };
        Some(if amount == 0 { base } else { self.partial(Form::Offset { symbol, base, amount }) })
    }

    /// The truth of `a < b`, or the opposite unless it `holds`, where one is a cell and the other a constant.
    pub fn offset_less(&mut self, [a, b]: [Partial; 2], holds: bool) -> Option<Partial> {
        let form = match (self.as_offset(a).zip(self.as_amount(b)), self.as_offset(b).zip(self.as_amount(a)))
        {
            (Some(((base, amount), number)), _) => Form::Below { base, bound: number - amount, holds },
            (_, Some(((base, amount), number))) => {
                Form::Below { base, bound: number - amount + 1, holds: !holds }
            }
            _ => return None,
        };
        Some(self.partial(form))
    }

    /// Tests a [`Form::Below`].
    pub fn test_below(&mut self, base: Partial, bound: i64, holds: bool) -> Outcome {
        let (least, greatest) = self.known.bounds.get(&base).copied().unwrap_or(UNBOUNDED);
        if greatest < bound || least >= bound {
            return self.decided((greatest < bound) == holds);
        }
        let limit = self.partial(Form::Literal(Literal::Int(bound.into())));
        let (mut below, mut others) = self.less(base, limit);
        if let Form::Slot(slot) = *self.form(base)
            && !below.is_empty()
            && !others.is_empty()
        {
            self.note_check(slot, bound);
        }
        below.iter_mut().for_each(|edge| _ = edge.known.bounds.insert(base, (least, bound - 1)));
        others.iter_mut().for_each(|edge| _ = edge.known.bounds.insert(base, (bound, greatest)));
        if holds { (below, others) } else { (others, below) }
    }

    /// Works out a [`Form::Offset`].
    pub fn add_offset(&mut self, symbol: SymbolId, base: Partial, amount: i64) -> Var {
        let (least, greatest) = self.known.bounds.get(&base).copied().unwrap_or(UNBOUNDED);
        let var = self.boxed(base);
        let extreme = if amount < 0 { least } else { greatest }.saturating_add(amount);
        let is_bounded = if amount < 0 { least > i64::MIN } else { greatest < i64::MAX };
        if self.function.vars[var].small && is_bounded && (SMALL_INT_MIN..=SMALL_INT_MAX).contains(&extreme) {
            return self.small(Op::Add(var, 2 * amount));
        }
        let hook = self.plan.theory.signature.symbols[symbol].hook().expect("it adds or subtracts");
        let operand = Literal::Int(if hook == Hook::IntAdd { amount } else { -amount }.into());
        let operand = self.partial(Form::Literal(operand));
        self.call_builtin(symbol, hook, &[base, operand], RuleId::NONE)
    }
}

pub fn meet(a: Bounds, b: Bounds) -> Bounds {
    (a.0.min(b.0), a.1.max(b.1))
}
