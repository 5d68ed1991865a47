//! Integers of a known few bytes inside byte strings, which are loaded and stored without a byte string in between.

use kcore::{Hook, Literal, SymbolId, Term};
use kite_runtime::Representation;

use super::partial::Form;
use super::{Partial, Paths, Scope, Translator};
use crate::ir::{Constant, Encoding, Op, Var};

const WIDEST: u32 = size_of::<u64>() as u32;

/// Bits that are never made a value.
fn bare(length: u32) -> Representation {
    Representation::Bits { head: SymbolId::BYTES, width: 8 * length }
}

impl<'p> Translator<'p> {
    /// Translates `symbol`, which reads as an integer what `slice` takes from some bytes.
    pub fn read_integer(
        &mut self,
        [symbol, slice]: [SymbolId; 2],
        range: &[Term],
        options: &[Term],
        scope: &Scope<'p>,
    ) -> Option<Paths> {
        let (range, options) = (self.values(range, scope)?, self.values(options, scope)?);
        let integer = match (&range[..], self.decoding(symbol, &options)) {
            (&[bytes, start, end], Some(encoding))
                if self.is_bytes(bytes)
                    && !self.are_known(&range)
                    && let Some(length @ 1..=WIDEST) = self.distance(start, end) =>
            {
                let bits = self.load_within(slice, [bytes, start, end], length, bare(length), scope)?;
                let (op, heads) = (Op::Decode(bits, encoding), self.plan.heads.only(SymbolId::INT));
                let var = if length < WIDEST {
                    self.small(op)
                } else {
                    self.define(Representation::Value, heads, op)
                };
                self.dynamic(var, heads)
            }
            _ => {
                let bytes = self.builtin(slice, Hook::BytesSubstr, &range, scope);
                self.builtin(symbol, Hook::BytesBytes2int, &[&[bytes], &options[..]].concat(), scope)
            }
        };
        Some(self.path(integer))
    }

    /// How `symbol` reads bytes under these options, which shows in what it makes of two.
    fn decoding(&self, symbol: SymbolId, options: &[Partial]) -> Option<Encoding> {
        let bytes = Some(Term::Literal(Literal::Bytes(vec![0xff, 0xfe])));
        let arguments: Option<Vec<Term>> =
            [bytes].into_iter().chain(options.iter().map(|&option| self.ground(option))).collect();
        let Term::Literal(Literal::Int(number)) =
            kite_runtime::fold(&self.plan.theory.signature, symbol, &arguments?)?
        else {
            return None;
        };
        let number = i32::try_from(number).ok()?;
        Some(Encoding { is_big_endian: number & 0xff == 0xfe, is_signed: number < 0 })
    }

    /// A few bytes of an integer, which are not made until they are needed.
    pub fn encoded(&mut self, symbol: SymbolId, [length, integer, order]: [Partial; 3]) -> Option<Partial> {
        let Form::Literal(Literal::Int(count)) = self.form(length) else { return None };
        let count = u32::try_from(count).ok().filter(|count| (1..=WIDEST).contains(count))?;
        let number = |number: u8| Term::Literal(Literal::Int(number.into()));
        let probe = kite_runtime::fold(
            &self.plan.theory.signature,
            symbol,
            &[number(2), number(1), self.ground(order)?],
        )?;
        let is_big_endian = probe == Term::Literal(Literal::Bytes(vec![0, 1]));
        (self.ground(integer).is_none() && self.heads(integer).single() == Some(SymbolId::INT)).then(|| {
            self.partial(Form::Encoded {
                symbol,
                arguments: [length, integer, order],
                length: count,
                is_big_endian,
            })
        })
    }

    /// How many bytes `source` has, if that is known without making them, and they fit in a variable.
    pub fn short_length(&self, source: Partial) -> Option<u32> {
        match *self.form(source) {
            Form::BytesOf { length, .. } | Form::Encoded { length, .. } => Some(length),
            Form::Literal(Literal::Bytes(ref bytes)) => {
                u32::try_from(bytes.len()).ok().filter(|length| (1..=4 * WIDEST).contains(length))
            }
            _ => None,
        }
    }

    /// Those bytes, as big-endian bits.
    pub fn short_bits(&mut self, source: Partial, length: u32) -> Var {
        let op = match self.form(source).clone() {
            Form::BytesOf { symbol, bits, .. } => return self.pass(symbol, &[bits])[0],
            Form::Encoded { arguments: [_, integer, _], is_big_endian, .. } => {
                Op::Encode(self.boxed(integer), Encoding { is_big_endian, is_signed: true })
            }
            Form::Literal(Literal::Bytes(bytes)) => {
                Op::Constant(Constant::Bits(dashu_int::UBig::from_be_bytes(&bytes)))
            }
            _ => unreachable!("only these have a short length"),
        };
        self.uncounted(bare(length), op)
    }
}
