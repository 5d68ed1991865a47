//! Byte strings as numbers. Each has an unsigned value in either order, which the solver relates to its bytes
//! only when it is short, since a long sum of bytes is hard to solve.

use dashu_int::{IBig, UBig};
use itertools::Itertools;
use kcore::{Domain, Hook, SymbolId};
use z3::ast::{Ast, Bool, Dynamic, Int};

use super::integer::{signed, two_to};
use super::sequence::{Definition, choose};
use super::{Encoder, Reading, below, grow, is_value};
use crate::algebra::{Excerpt, digest_size};
use crate::smt::universe::{Universe, count, integer, measure, numeral, size};
use crate::term::{Operator, Term};

/// The sizes at which the value of any byte string is bounded.
const SIZES: [u32; 8] = [0, 1, 2, 4, 8, 16, 20, 32];

/// Up to this size a value is the sum of its bytes, and up to `WIDE` its modulus is written out.
const SUMMED: usize = 8;
const WIDE: usize = 512;

/// A variable is also summed at this size, which is that of a 256-bit word.
const WORD: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Big,
    Little,
}

fn unsigned(bytes: &Dynamic, order: Order) -> Int {
    measure(if order == Order::Big { "big-endian" } else { "little-endian" }, &[bytes])
}

/// 256 to the power of `length`, which is at most [`WIDE`].
fn modulus(length: usize) -> Int {
    two_to(8 * length as u32)
}

impl Encoder<'_> {
    pub(super) fn bytes_builtin(&mut self, term: &Term, hook: Hook) -> Option<Dynamic> {
        Some(match (hook, term.arguments()) {
            (Hook::BytesBytes2int, _) if let Some(excerpt) = self.algebra.excerpt_in(term) => {
                self.reading(&excerpt).into()
            }
            (Hook::BytesBytes2int, [bytes, order, signedness]) => {
                let (order, is_signed) = (self.order(order)?, self.is_named(signedness, "signedBytes")?);
                let value = self.value(bytes, order);
                if is_signed { signed(&value, &self.modulus(bytes)) } else { value }.into()
            }
            // What its input has to do with it comes as separate facts, which need no bytes.
            (_, [_]) if let Some(length) = digest_size(hook) => {
                let digest = self.opaque(term, "digest", term.sort());
                self.fact(size(&digest).eq(count(length)));
                digest
            }
            (Hook::BytesInt2bytes, [length, number, order]) => {
                let (order, number) = (self.order(order)?, self.number(number));
                self.digits(term, length, &number, order)?
            }
            (Hook::MintMInt2bytes, [word]) => {
                let (length, number) = (Term::int(self.width(word)?.div_ceil(8)), self.number(word));
                self.digits(term, &length, &number, Order::Big)?
            }
            (Hook::BytesReverse, [bytes]) => {
                let bytes = self.boxed(bytes);
                let item = |universe: &Universe, index: &Int| {
                    universe.item(Domain::Bytes, &bytes, &(size(&bytes) - 1 - index))
                };
                let reversed = self.define(
                    term,
                    Definition { is_defined: Bool::from_bool(true), size: size(&bytes), item },
                )?;
                self.fact(unsigned(&reversed, Order::Big).eq(unsigned(&bytes, Order::Little)));
                self.fact(unsigned(&reversed, Order::Little).eq(unsigned(&bytes, Order::Big)));
                reversed
            }
            (Hook::BytesPadRight, [bytes, length, byte]) => {
                let (bytes, [length, byte]) = (self.boxed(bytes), self.numbers([length, byte]));
                let item = |universe: &Universe, index: &Int| {
                    index.lt(size(&bytes)).ite(&universe.item(Domain::Bytes, &bytes, index), &(&byte).into())
                };
                let is_defined = length.ge(0) & below(&byte, &256.into());
                let is_zero = &is_defined & byte.eq(0) & size(&bytes).eq(0);
                let longer = length.gt(size(&bytes)).ite(&length, &size(&bytes));
                let padded = self.define(term, Definition { is_defined, size: longer, item })?;
                self.fact(
                    is_zero.implies(
                        unsigned(&padded, Order::Big).eq(0) & unsigned(&padded, Order::Little).eq(0),
                    ),
                );
                padded
            }
            _ => return None,
        })
    }

    fn reading(&mut self, excerpt: &Excerpt) -> Int {
        let (source, start, size) = (self.boxed(&excerpt.source), self.number(&excerpt.start), excerpt.size);
        if size == 1 {
            return integer(&self.read(Domain::Bytes, &source, &start));
        }
        let value = measure("excerpt", &[&source, &start, &count(size)]);
        self.fact(below(&value, &modulus(size)));
        if self.enclosing.is_empty() {
            self.readings.push(Reading { source, start, size, value: value.clone() });
        }
        value
    }

    /// Where a slice that is an excerpt is defined, its value is what is read there.
    pub(super) fn relate_to_reading(&mut self, term: &Term, slice: &Dynamic, is_defined: &Bool) {
        if let Some(excerpt) = self.algebra.excerpt(term) {
            let value = self.reading(&excerpt);
            self.fact(is_defined.implies(unsigned(slice, Order::Big).eq(value)));
        }
    }

    /// Whether a constant has this label. `None` for any other term.
    fn is_named(&self, constant: &Term, label: &str) -> Option<bool> {
        Some(self.signature.symbols[constant.head().filter(|_| constant.is_ground())?].name == label)
    }

    fn order(&self, order: &Term) -> Option<Order> {
        Some(if self.is_named(order, "bigEndianBytes")? { Order::Big } else { Order::Little })
    }

    /// The size that a byte string has wherever it is defined, if that is plain and not too large.
    fn fixed_size(&self, bytes: &Term) -> Option<usize> {
        small(&self.algebra.plain().size(bytes))
    }

    /// 256 to the power of the size.
    fn modulus(&mut self, bytes: &Term) -> Int {
        let length = size(&self.boxed(bytes));
        match self.fixed_size(bytes) {
            Some(fixed) => {
                length.eq(count(fixed)).ite(&modulus(fixed), &measure("power", &[&count(256), &length]))
            }
            None => self.power_of(&IBig::from(256), &length),
        }
    }

    /// The low `length` bytes of a number.
    fn digits(&mut self, term: &Term, length: &Term, number: &Int, order: Order) -> Option<Dynamic> {
        let (fixed, length) = (small(length), self.number(length));
        let limit = fixed.map_or_else(|| self.power_of(&IBig::from(256), &length), modulus);
        let bytes = match fixed.filter(|fixed| (1..=SUMMED).contains(fixed)) {
            Some(fixed) => {
                let digit = |place| number.div(modulus(place)).modulo(256).into();
                let mut digits: Vec<Dynamic> = (0..fixed).map(digit).collect();
                if order == Order::Big {
                    digits.reverse();
                }
                let item = |_: &Universe, index: &Int| choose(&digits, 0, index);
                self.define(
                    term,
                    Definition { is_defined: Bool::from_bool(true), size: length.clone(), item },
                )?
            }
            None => self.uninterpreted(term),
        };
        self.fact(
            length.ge(0).implies(size(&bytes).eq(&length) & unsigned(&bytes, order).eq(number.modulo(limit))),
        );
        Some(bytes)
    }

    /// The unsigned value of a byte string.
    fn value(&mut self, term: &Term, order: Order) -> Int {
        let bytes = self.boxed(term);
        let (value, fixed) = (unsigned(&bytes, order), self.fixed_size(term));
        self.fact(value.ge(0));
        for length in fixed.map_or(SIZES.map(|size| size as usize).to_vec(), |fixed| vec![fixed]) {
            self.fact(size(&bytes).le(count(length)).implies(value.lt(modulus(length))));
        }
        match term.operator() {
            Operator::Literal => {
                let read = if order == Order::Big { UBig::from_be_bytes } else { UBig::from_le_bytes };
                let literal =
                    term.as_literal().and_then(|literal| literal.as_bytes()).filter(|_| fixed.is_some());
                self.frame.facts.extend(literal.map(|literal| value.eq(numeral(&read(literal).into()))));
            }
            Operator::Concat => {
                let sum = grow(|| self.joined_value(term.arguments(), order));
                self.fact(value.eq(sum));
            }
            _ if self.native_order(term) == Some(order) => {}
            Operator::Variable => {
                [1, 2, WORD].into_iter().for_each(|length| self.sum_bytes(&bytes, length, order))
            }
            _ => {
                for length in fixed.map_or(1..=2, |fixed| fixed..=fixed).filter(|length| *length <= SUMMED) {
                    self.sum_bytes(&bytes, length, order);
                }
            }
        }
        let is_layered =
            |whole: &Term| matches!(whole.operator(), Operator::Concat | Operator::If | Operator::Builtin(_));
        if term
            .operands(Operator::Builtin(Hook::BytesSubstr))
            .is_some_and(|parts| parts.first().is_some_and(is_layered))
        {
            self.compare_with_others(&bytes, order);
        }
        value
    }

    /// Any other byte string whose value is asked for has the same one, or differs somewhere. This finds which of
    /// several writes a read at a symbolic offset sees.
    fn compare_with_others(&mut self, bytes: &Dynamic, order: Order) {
        let other = Dynamic::new_const("other", &bytes.get_sort());
        let index = measure("difference", &[bytes, &other]);
        let [own, theirs] = [bytes, &other].map(|side| self.universe.item(Domain::Bytes, side, &index));
        let differ = size(bytes).ne(size(&other)) | below(&index, &size(bytes)) & own.ne(theirs);
        let is_bytes = is_value(&other) & self.has_head(&other, SymbolId::BYTES);
        let body = is_bytes.implies(differ | unsigned(bytes, order).eq(unsigned(&other, order)));
        self.axiom(&other, &[unsigned(&other, order).into()], &body);
    }

    fn joined_value(&mut self, parts: &[Term], order: Order) -> Int {
        let mut parts = parts.iter().collect_vec();
        if order == Order::Little {
            parts.reverse();
        }
        let mut sum = self.value(parts[0], order);
        for part in &parts[1..] {
            let (value, length) = (self.value(part, order), size(&self.boxed(part)));
            // A constant factor keeps the sum linear.
            sum = value
                + match self.fixed_size(part) {
                    Some(fixed) => {
                        let otherwise = measure("shifted", &[&sum, &length]);
                        length.eq(count(fixed)).ite(&(sum * modulus(fixed)), &otherwise)
                    }
                    None => sum * self.modulus(part),
                };
        }
        sum
    }

    /// The order in which a number was written into the byte string, or into a part of it.
    fn native_order(&self, term: &Term) -> Option<Order> {
        match (term.operator(), term.arguments()) {
            (Operator::Builtin(Hook::BytesInt2bytes), [_, _, order]) => self.order(order),
            (Operator::Builtin(Hook::MintMInt2bytes), _) => Some(Order::Big),
            (Operator::Concat, parts) => parts.iter().find_map(|part| self.native_order(part)),
            _ => None,
        }
    }

    fn sum_bytes(&mut self, bytes: &Dynamic, length: usize, order: Order) {
        let weighted = (0..length).map(|index| {
            let place = if order == Order::Big { length - 1 - index } else { index };
            integer(&self.read(Domain::Bytes, bytes, &count(index))) * modulus(place)
        });
        let sum = Int::add(&weighted.chain([count(0)]).collect_vec());
        self.fact(size(bytes).eq(count(length)).implies(unsigned(bytes, order).eq(sum)));
    }

    pub(super) fn unfold_bytes(&mut self, bytes: &Dynamic, length: usize) {
        self.sum_bytes(bytes, length, Order::Big);
        self.sum_bytes(bytes, length, Order::Little);
    }

    /// True of any two byte strings that differ.
    pub(super) fn bytes_differ(&mut self, left: &Term, right: &Term) -> Bool {
        let (a, b) = (self.boxed(left), self.boxed(right));
        let Some(order) = self.native_order(left).or_else(|| self.native_order(right)) else {
            return self.sequences_differ(Domain::Bytes, &a, &b);
        };
        let by_value = size(&a).ne(size(&b)) | self.value(left, order).ne(self.value(right, order));
        let is_short = |side| self.fixed_size(side).is_none_or(|fixed| fixed <= SUMMED);
        if is_short(left) && is_short(right) {
            by_value & self.sequences_differ(Domain::Bytes, &a, &b)
        } else {
            by_value
        }
    }
}

fn small(length: &Term) -> Option<usize> {
    usize::try_from(length.as_small_int()?).ok().filter(|length| *length <= WIDE)
}
