//! Padding of byte strings, and the conversions between them and numbers, which undo each other.

use dashu_int::UBig;
use kcore::{Hook, SortId};

use super::bits::{MOST_BITS, count, two_to};
use super::concatenation::parts;
use super::indexing::repetition;
use super::{Algebra, Scope, application, digest_size};
use crate::term::{Operator, Term};

#[derive(Clone, Copy, PartialEq)]
enum Endianness {
    Big,
    Little,
}

/// A byte string that holds the low `size` bytes of `number`.
struct Encoding {
    number: Term,
    size: usize,
    endianness: Endianness,
}

impl Algebra {
    /// Whether a constant has this label.
    fn is_labelled(&self, term: &Term, label: &str) -> Option<bool> {
        Some(self.signature().symbols[term.head()?].name == label)
    }

    pub(super) fn is_signed(&self, signedness: &Term) -> Option<bool> {
        self.is_labelled(signedness, "signedBytes")
    }

    /// The byte string of which a term is the unsigned, big-endian value.
    pub(super) fn big_endian_source<'t>(&self, number: &'t Term) -> Option<&'t Term> {
        let [bytes, order, signedness] = number.operands(Operator::Builtin(Hook::BytesBytes2int))? else {
            return None;
        };
        (self.endianness(order)? == Endianness::Big && !self.is_signed(signedness)?).then_some(bytes)
    }

    fn endianness(&self, term: &Term) -> Option<Endianness> {
        Some(if self.is_labelled(term, "bigEndianBytes")? { Endianness::Big } else { Endianness::Little })
    }
}

impl Scope<'_> {
    /// The number of bits of a byte string of a known and modest size.
    pub(super) fn bit_size(&self, bytes: &Term) -> Option<usize> {
        Some(8 * count(&self.size(bytes))?).filter(|bits| *bits <= MOST_BITS)
    }

    /// The copies of `byte` that make `bytes` at least this long.
    pub(super) fn padding(&self, bytes: &Term, length: &Term, byte: &Term) -> Term {
        let size = self.size(bytes);
        // A negative length is outside the domain.
        let longer =
            if parts(bytes).is_empty() { length.clone() } else { self.extremum(Hook::IntMax, &size, length) };
        let missing = self.subtract(&longer, &size);
        self.repeat(bytes.sort(), &missing, byte)
    }

    pub(super) fn reverse(&self, bytes: &Term) -> Term {
        let reversed = parts(bytes).iter().rev().map(|part| match application(part) {
            Some((Hook::BytesReverse, [inner])) => inner.clone(),
            _ if repetition(part).is_some() => part.clone(),
            _ => self.compute(Hook::BytesReverse, bytes.sort(), [part]),
        });
        self.concatenate(bytes.sort(), &reversed.collect::<Vec<_>>())
    }

    /// How an application of `Int2Bytes` or `MInt2Bytes`, or a slice of one, holds its number.
    fn encoding(&self, bytes: &Term) -> Option<Encoding> {
        if let Some(window) = self.window(bytes) {
            let (whole, start, end) =
                (self.encoding(window.base)?, count(&window.start)?, count(&window.end)?);
            let skipped =
                if whole.endianness == Endianness::Big { whole.size.checked_sub(end)? } else { start };
            let number = self.floor(&whole.number, &two_to(8 * skipped));
            return Some(Encoding { number, size: end.checked_sub(start)?, ..whole });
        }
        let (number, endianness) = match application(bytes)? {
            (Hook::BytesInt2bytes, [_, number, endianness]) => (number.clone(), self.endianness(endianness)?),
            (Hook::MintMInt2bytes, [word]) => (self.unsigned(word), Endianness::Big),
            _ => return None,
        };
        Some(Encoding { number, size: self.bit_size(bytes)? / 8, endianness })
    }

    /// One byte of a byte string that is no concatenation, layer or slice.
    pub(super) fn byte(&self, bytes: &Term, index: &Term) -> Term {
        let digit = self.encoding(bytes).zip(count(index)).and_then(|(encoding, index)| {
            let place = if encoding.endianness == Endianness::Big {
                encoding.size.checked_sub(index + 1)?
            } else {
                index
            };
            Some(self.modulo(&self.floor(&encoding.number, &two_to(8 * place)), &two_to(8)))
        });
        digit.unwrap_or_else(|| self.compute(Hook::BytesGet, SortId::INT, [bytes, index]))
    }

    /// `Bytes2Int`, or `None` if it stays as it is.
    pub(super) fn decode(&self, bytes: &Term, order: &Term, signedness: &Term) -> Option<Term> {
        let (endianness, is_signed) = (self.endianness(order)?, self.is_signed(signedness)?);
        let unsigned = self.construct(self.catalogue.unsigned?, &[]);
        let other =
            |part: &Term| Some(self.compute(Hook::BytesBytes2int, SortId::INT, [part, order, &unsigned]));
        let number = (self.magnitude(bytes, endianness, other))
            .or_else(|| self.short_number(bytes).filter(|_| endianness == Endianness::Big))?;
        match is_signed {
            true if number.operator() == Operator::Builtin(Hook::BytesBytes2int) => None,
            true => Some(self.signed(&number, self.bit_size(bytes)?)),
            false => Some(number),
        }
    }

    /// The unsigned value of a byte string, if the definition has the symbols to say so.
    pub fn big_endian(&self, bytes: &Term) -> Option<Term> {
        let order = self.construct(self.catalogue.big_endian?, &[]);
        let unsigned = self.construct(self.catalogue.unsigned?, &[]);
        let whole = || self.compute(Hook::BytesBytes2int, SortId::INT, [bytes, &order, &unsigned]);
        Some(self.decode(bytes, &order, &unsigned).unwrap_or_else(whole))
    }

    /// Whether it is a number, or some digits of one, in a known number of bytes.
    pub(super) fn holds_number(&self, bytes: &Term) -> bool {
        self.encoding(bytes).is_some()
    }

    /// The unsigned number that parts of known sizes hold. `other` reads a part that is no encoding.
    fn magnitude(
        &self,
        bytes: &Term,
        endianness: Endianness,
        other: impl Fn(&Term) -> Option<Term>,
    ) -> Option<Term> {
        let mut parts: Vec<&Term> = parts(bytes).iter().collect();
        if endianness == Endianness::Little {
            parts.reverse();
        }
        parts.into_iter().try_fold(Term::int(0), |high, part| {
            let low = match (self.encoding(part), self.bit_size(part)) {
                (Some(encoding), Some(bits)) if encoding.endianness == endianness => {
                    self.modulo(&encoding.number, &two_to(bits))
                }
                (_, Some(8)) => self.get(part, &Term::int(0)),
                _ => match (repetition(part), part.as_literal()) {
                    (Some((_, zero)), _) if zero.as_small_int() == Some(0) => zero.clone(),
                    (_, Some(literal)) => Term::int(match endianness {
                        Endianness::Big => UBig::from_be_bytes(literal.as_bytes()?),
                        Endianness::Little => UBig::from_le_bytes(literal.as_bytes()?),
                    }),
                    _ => other(part)?,
                },
            };
            let shift = if high.as_small_int() == Some(0) { 0 } else { self.bit_size(part)? };
            Some(self.add(&self.scale(&two_to(shift), &high), &low))
        })
    }

    /// `Int2Bytes` with a length.
    pub(super) fn encode(&self, sort: SortId, length: &Term, number: &Term, order: &Term) -> Term {
        let bits = count(length).map(|length| 8 * length);
        let number = bits.map_or_else(|| number.clone(), |bits| self.congruent(number, &two_to(bits)));
        match application(&number) {
            _ if bits == Some(0) => self.empty(sort),
            Some((Hook::BytesBytes2int, [bytes, same, _]))
                if same == order && self.holds(self.equal(&self.size(bytes), length)) =>
            {
                bytes.clone()
            }
            Some((Hook::MintUvalue, [word]))
                if bits == Some(self.width(word.sort()))
                    && self.endianness(order) == Some(Endianness::Big) =>
            {
                self.encode_word(sort, word)
            }
            _ => self.compute(Hook::BytesInt2bytes, sort, [length, &number, order]),
        }
    }

    /// `MInt2Bytes`
    pub(super) fn encode_word(&self, sort: SortId, word: &Term) -> Term {
        match application(word) {
            Some((Hook::MintInteger, [number]))
                if let Some(bytes) = self.big_endian_source(number)
                    && self.bit_size(bytes) == Some(self.width(word.sort())) =>
            {
                bytes.clone()
            }
            _ => self.compute(Hook::MintMInt2bytes, sort, [word]),
        }
    }

    /// Compares a byte string that holds a number with another of its size, as numbers.
    pub(super) fn equal_encodings(&self, left: &Term, right: &Term) -> Option<Term> {
        let bits = self.bit_size(left).filter(|bits| Some(*bits) == self.bit_size(right))?;
        if let Some((Hook::MintMInt2bytes, [word])) = application(left)
            && self.width(word.sort()) == bits
        {
            return Some(self.equal(word, &self.wrapped(word.sort(), &self.big_endian(right)?)));
        }
        if application(left).is_some_and(|(hook, _)| digest_size(hook).is_some()) {
            return Some(self.equal(&self.big_endian(left)?, &self.big_endian(right)?));
        }
        let endianness = self.encoding(left)?.endianness;
        let [left, right] = [left, right].map(|bytes| self.magnitude(bytes, endianness, |_| None));
        Some(self.equal(&left?, &right?))
    }
}
