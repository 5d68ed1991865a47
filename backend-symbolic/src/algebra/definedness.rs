//! The exact condition under which a builtin has a value. The sizes at which a run gives up do not count.

use itertools::Itertools;
use kcore::{Domain, Hook, SortId};

use super::apply::is_exhaustion;
use super::keyed::entries;
use super::{Scope, application, digest_size};
use crate::term::{Operator, Term};

/// A builtin that is not listed here, and has no rule in [`Scope::domain_of`], is never taken to be defined.
pub(crate) fn is_total(hook: Hook) -> bool {
    use Hook::*;
    matches!(hook, KAppend | KequalEq | KequalNe | KequalIte | KreflectionSort | KreflectionIsConcrete)
        || matches!(
            hook,
            BoolNot | BoolAnd | BoolAndThen | BoolOr | BoolOrElse | BoolXor | BoolImplies | BoolEq | BoolNe
        )
        || matches!(
            hook,
            IntAdd | IntSub | IntMul | IntAbs | IntMin | IntMax | IntNot | IntAnd | IntOr | IntXor
        )
        || matches!(hook, IntEq | IntNe | IntLt | IntLe | IntGt | IntGe)
        || matches!(hook, MintBitwidth | MintUvalue | MintSvalue | MintInteger | MintRound | MintSext)
        || matches!(hook, MintMInt2bytes | MintBytes2MInt | MintNot | MintNeg | MintAdd | MintSub | MintMul)
        || matches!(hook, MintPow | MintAnd | MintOr | MintXor | MintEq | MintNe | MintUmin | MintUmax)
        || matches!(hook, MintUlt | MintUle | MintUgt | MintUge | MintSlt | MintSle | MintSgt | MintSge)
        || matches!(hook, MintSmin | MintSmax | FloatPrecision | FloatExponentBits | FloatSign | FloatIsNaN)
        || matches!(hook, FloatIsInfinite | FloatNeg | FloatAbs | FloatEq | FloatNe | StringFloat2string)
        || matches!(hook, StringConcat | StringLength | StringReplaceAll | StringReplaceFirst)
        || matches!(hook, StringCountAllOccurrences | StringInt2string | StringBool2string)
        || matches!(hook, StringEq | StringNe | StringLt | StringLe | StringGt | StringGe)
        || matches!(hook, BufferEmpty | BufferConcat | BufferToString)
        || matches!(hook, BytesEmpty | BytesLength | BytesLengthMInt | BytesReverse | BytesConcat)
        || matches!(hook, BytesBytes2int | BytesBytes2string | BytesString2bytes | BytesBytes2hex)
        || matches!(hook, MapUnit | MapElement | MapLookupOrDefault | MapUpdate | MapRemove | MapDifference)
        || matches!(hook, MapUpdateAll | MapRemoveAll | MapKeys | MapKeysList | MapValues | MapInKeys)
        || matches!(hook, MapSize | MapInclusion | SetUnit | SetElement | SetConcat | SetUnion | SetIn)
        || matches!(
            hook,
            SetIntersection | SetDifference | SetInclusion | SetSize | SetSet2list | SetList2set
        )
        || matches!(
            hook,
            KryptoKeccak256 | KryptoSha3 | KryptoSha256 | KryptoSha512 | KryptoSha512256 | KryptoRipemd160
        )
        || matches!(hook, KryptoEcdsaRecover | KryptoP256verify)
        || digest_size(hook).is_some()
        || matches!(hook, ListUnit | ListElement | ListConcat | ListPush | ListIn | ListSize | ListSizeMInt)
}

impl Scope<'_> {
    /// Whether a pure builtin, at this result sort, has a value on arguments that have one.
    pub fn defined(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Term {
        if is_total(hook) {
            return Term::TRUE;
        }
        self.domain_of(hook, sort, arguments).unwrap_or_else(|| {
            match self.run_on_ground(hook, sort, arguments) {
                Some(Ok(_)) => Term::TRUE,
                Some(Err(reason)) if !is_exhaustion(reason) => Term::FALSE,
                _ => self.node(Operator::Defined(hook, sort), SortId::BOOL, arguments),
            }
        })
    }

    /// Formulas that hold wherever a normal form has a value: those of the partial operators that it still
    /// shows, outside any branch. Normalising may have removed others.
    pub fn evident_conditions(&self, term: &Term) -> Vec<Term> {
        let mut conditions = Vec::new();
        term.visit(|part| {
            match (part.operator(), part.arguments()) {
                (Operator::If | Operator::And, _) => return false,
                (Operator::Builtin(hook), arguments) => {
                    conditions.push(self.defined(hook, part.sort(), arguments))
                }
                (Operator::Union, maps) if !self.is_set(part.sort()) => {
                    conditions.extend(
                        maps.iter().tuple_combinations().map(|(one, other)| self.disjoint(one, other)),
                    );
                }
                (Operator::Entries(_), _) if !self.is_set(part.sort()) => {
                    let keys: Vec<_> = entries(part).map(|(key, _)| key).collect();
                    let pairs = keys.iter().tuple_combinations().filter(|(_, other)| !other.is_ground());
                    conditions.extend(pairs.map(|(one, other)| self.not(&self.equal(one, other))));
                }
                _ => {}
            }
            !part.is_ground()
        });
        conditions.iter().flat_map(Term::conjuncts).cloned().collect()
    }

    fn domain_of(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Option<Term> {
        use Hook::*;
        let (zero, one) = (&Term::int(0), &Term::int(1));
        let natural = |number: &Term| self.at_most(zero, &self.index(number));
        let within = |number: &Term, least: i32, greatest: i32| {
            self.between(&Term::int(least), &self.index(number), &Term::int(greatest))
        };
        let fits = |whole: &Term, start: &Term, length: &Term| {
            let end = self.add(&self.index(start), &self.index(length));
            self.and(&natural(start), &self.at_most(&end, &self.size(whole)))
        };
        Some(match (hook, arguments) {
            (IntTdiv | IntTmod | IntEdiv | IntEmod, [_, divisor]) | (IntDivides, [divisor, _]) => {
                self.not(&self.equal(divisor, zero))
            }
            (MintUdiv | MintUrem | MintSdiv | MintSrem, [_, divisor]) => {
                self.not(&self.equal(divisor, &self.wrapped(divisor.sort(), zero)))
            }
            (IntPow | IntShl | IntShr | MintShl | MintLshr | MintAshr, [_, count])
            | (ListMake | BytesInt2bytes, [count, ..]) => natural(count),
            (StringFind | StringRfind | StringFindChar | StringRfindChar | StringReplace, [.., count]) => {
                natural(count)
            }
            (IntPowmod, [_, exponent, modulus]) if self.holds(natural(exponent)) => {
                self.not(&self.equal(modulus, zero))
            }
            (IntLog2, [number]) => self.less(zero, number),
            (IntBitRange | IntSignExtendBitRange, [_, start, width]) => {
                self.and(&natural(start), &natural(width))
            }

            (StringChr, [code]) => {
                self.and(&within(code, 0, 0x10_ffff), &self.not(&within(code, 0xd800, 0xdfff)))
            }
            (StringOrd, [text]) => self.equal(&self.size(text), one),
            (StringBase2string, [_, base]) => within(base, 2, 36),
            (StringString2int, [text]) if application(text)?.0 == StringInt2string => Term::TRUE,
            (StringString2token, _) if self.domain(sort) == Some(Domain::Token) => Term::TRUE,
            (StringToken2string, [token])
                if self.catalogue.heads(token.sort()).single().is_some()
                    && self.domain(token.sort()) == Some(Domain::Token) =>
            {
                Term::TRUE
            }
            (StringSubstr | BytesSubstr | BytesSubstrMInt, [whole, start, end]) => self
                .and(&natural(start), &self.between(&self.index(start), &self.index(end), &self.size(whole))),

            (BytesGet | BytesGetMInt | ListGetMInt, [whole, index])
            | (ListUpdate | ListUpdateMInt, [whole, index, _]) => fits(whole, index, one),
            (BytesUpdate | BytesUpdateMInt, [whole, index, byte]) => {
                self.and(&fits(whole, index, one), &within(byte, 0, 255))
            }
            (BytesReplaceAt | BytesReplaceAtMInt | ListUpdateAll, [whole, start, source]) => {
                fits(whole, start, &self.size(source))
            }
            (BytesMemset, [whole, start, length, byte]) => {
                self.all([fits(whole, start, length), natural(length), within(byte, -128, 255)])
            }
            (BytesPadRight | BytesPadRightMInt | BytesPadLeft | BytesPadLeftMInt, [_, length, byte]) => {
                self.and(&natural(length), &within(byte, 0, 255))
            }
            (BytesInt2bytesNoLen, [number, _, signedness]) => {
                self.or(&self.is_signed(signedness)?.into(), &natural(number))
            }

            (ListGet, [list, index]) => {
                let size = self.size(list);
                self.between(&self.subtract(zero, &size), index, &self.subtract(&size, one))
            }
            (ListFill | ListRange, [list, start, length, ..]) => {
                self.and(&fits(list, start, length), &natural(length))
            }
            (MapConcat, [left, right]) => self.disjoint(left, right),
            (MapLookup, [map, key]) => self.has_key(map, key),
            (MapChoice | SetChoice, [collection]) => self.not(&self.has_size(collection, 0, true)),
            _ => return None,
        })
    }
}
