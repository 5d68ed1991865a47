//! Machine integers inside byte strings, which are loaded and stored without a byte string in between.

use kcore::{Domain, Hook, Literal, SymbolId, Term};
use kite_runtime::Representation;

use super::branch::Outcome;
use super::partial::Form;
use super::term::Position;
use super::{Edge, Partial, Paths, Scope, Translator};
use crate::ir::{Comparison, Op, Var};

impl<'p> Translator<'p> {
    /// Translates `symbol`, which reads `bytes` as a machine integer.
    pub fn read_as_bits(&mut self, symbol: SymbolId, bytes: &Term, scope: &Scope<'p>) -> Paths {
        let sort = self.plan.theory.signature.symbols[symbol].sort;
        let paths = self.paths(bytes, scope, Position::Bits(self.plan.representation(sort)));
        let is_unread = |&(_, value): &(Edge, Partial)| self.heads(value).contains(SymbolId::BYTES);
        let (others, mut loaded): (Paths, Paths) = paths.into_iter().partition(is_unread);
        let are_rare = !loaded.is_empty();
        for (edge, bytes) in others {
            if let Some(edge) = if are_rare { self.forsake(edge) } else { Some(edge) } {
                self.enter(edge);
                let bits = self.builtin(symbol, Hook::MintBytes2MInt, &[bytes], scope);
                loaded.push((self.leave(), bits));
            }
        }
        loaded
    }

    /// Where a slice is known to be short and is in range, loads its bits instead.
    pub fn load_bits(
        &mut self,
        symbol: SymbolId,
        [bytes, start, end]: [Partial; 3],
        representation: Representation,
        scope: &Scope,
    ) -> Option<Paths> {
        let Representation::Bits { head, width } = representation else { return None };
        let length = self.distance(start, end).filter(|length| (1..=width / 8).contains(length))?;
        let var = self.load_within(symbol, [bytes, start, end], length, representation, scope)?;
        let bits = self.dynamic(var, self.plan.heads.only(head));
        Some(self.path(bits))
    }

    /// The `length` bytes that the builtin `slice` takes, as bits.
    pub fn load_within(
        &mut self,
        slice: SymbolId,
        [bytes, start, end]: [Partial; 3],
        length: u32,
        representation: Representation,
        scope: &Scope,
    ) -> Option<Var> {
        let (inside, outside) = self.is_within(bytes, start, length);
        self.report_range(outside, slice, &[bytes, start, end], scope);
        self.merge(inside)?;
        let op = Op::LoadBits { bytes: self.boxed(bytes), start: self.boxed(start), length };
        Some(self.uncounted(representation, op))
    }

    /// Where `source` is a known few bytes, stores them as bits.
    pub fn store_bits(&mut self, symbol: SymbolId, arguments: [Partial; 3], scope: &Scope) -> Option<Paths> {
        let [bytes, start, source] = arguments;
        let length = self.short_length(source).filter(|_| !self.are_known(&arguments))?;
        let (inside, outside) = self.is_within(bytes, start, length);
        self.report_range(outside, symbol, &arguments, scope);
        self.merge(inside);
        let bits = self.short_bits(source, length);
        let op = Op::StoreBits { bytes: self.boxed(bytes), start: self.boxed(start), bits };
        let heads = self.plan.heads.only(SymbolId::BYTES);
        let var = self.define(Representation::Value, heads, op);
        let changed = self.dynamic(var, heads);
        Some(self.path(changed))
    }

    /// The bytes of an unboxed machine integer, which are not made until they are needed.
    pub fn bytes_of(&mut self, symbol: SymbolId, bits: Partial) -> Option<Partial> {
        let sort = self.plan.theory.signature.symbols[symbol].arguments[0];
        let Some(Domain::MInt { width }) = self.plan.theory.signature.domain(sort) else { return None };
        (self.plan.representation(sort) != Representation::Value && self.ground(bits).is_none())
            .then(|| self.partial(Form::BytesOf { symbol, bits, length: width.div_ceil(8) }))
    }

    pub fn is_bytes(&self, partial: Partial) -> bool {
        self.heads(partial).single() == Some(SymbolId::BYTES)
    }

    /// How far `end` is past `start`, if that is known.
    pub fn distance(&self, start: Partial, end: Partial) -> Option<u32> {
        let number = |partial| match self.form(partial) {
            Form::Literal(Literal::Int(number)) => Some(number),
            _ => None,
        };
        match self.sums.get(&end) {
            Some(&[a, b]) if a == start => number(b)?.try_into().ok(),
            Some(&[a, b]) if b == start => number(a)?.try_into().ok(),
            _ => (number(end)? - number(start)?).try_into().ok(),
        }
    }

    fn is_within(&mut self, bytes: Partial, start: Partial, length: u32) -> Outcome {
        self.expect_small(start);
        let operands = [self.boxed(bytes), self.boxed(start)];
        self.compare(Comparison::Within(length), operands)
    }

    /// Has the builtin report a range that is not within the bytes. It does not return.
    fn report_range(&mut self, edges: Vec<Edge>, symbol: SymbolId, arguments: &[Partial], scope: &Scope) {
        self.mark_cold(&edges);
        if let Some(hook) = self.plan.theory.signature.symbols[symbol].hook()
            && self.merge(edges).is_some()
        {
            self.builtin(symbol, hook, arguments, scope);
        }
    }
}
