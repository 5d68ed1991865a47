//! The one entry that applies a builtin. It runs the builtin itself on values, and otherwise goes to the
//! theory that the builtin belongs to. Collections go there even when they are ground, so that one
//! operation never converts a whole collection.

use kcore::builtin::Undefined;
use kcore::{Hook, SortId, SymbolId, SymbolKind, Value};
use smallvec::SmallVec;

use super::keyed::entries;
use super::{Algebra, Partial, Scope, application};
use crate::term::{Operator, Term};

/// Whether the result exists, and is only too large to compute.
pub(super) fn is_exhaustion(reason: Undefined) -> bool {
    matches!(reason, Undefined::IntTooLarge | Undefined::TooManyBytes | Undefined::ListTooLong)
}

impl Algebra {
    /// Runs a pure builtin, whose result has this sort, on values.
    pub fn run_hook(&self, hook: Hook, sort: SortId, arguments: &mut [Value]) -> Result<Value, Undefined> {
        // A builtin asks of its symbol only the sort, which the sort's own head has too.
        hook.call(&mut *self.catalogue.host.borrow_mut(), self.head_of(sort), arguments)
    }

    /// `None` unless every argument is ground.
    pub(super) fn run_on_ground(
        &self,
        hook: Hook,
        sort: SortId,
        arguments: &[Term],
    ) -> Option<Result<Term, Undefined>> {
        if !arguments.iter().all(Term::is_ground) {
            return None;
        }
        let mut values = arguments.iter().map(Term::to_value).collect::<Option<SmallVec<[Value; 4]>>>()?;
        let outcome = self.run_hook(hook, sort, &mut values).map(|value| self.value(&value));
        if let (true, [input], Ok(digest)) = (self.is_ideal(hook), arguments, &outcome) {
            self.remember_digest(hook, input, digest);
        }
        Some(outcome)
    }

    /// The value of an application if it has one already, and otherwise the application as it stands.
    pub(super) fn compute<const N: usize>(&self, hook: Hook, sort: SortId, arguments: [&Term; N]) -> Term {
        let arguments = arguments.map(Term::clone);
        let value = self.run_on_ground(hook, sort, &arguments).and_then(Result::ok);
        value.unwrap_or_else(|| self.node(Operator::Builtin(hook), sort, &arguments))
    }
}

impl Scope<'_> {
    /// Applies any symbol, and tries no equation: a function or an `anywhere` symbol gives a call, which is
    /// taken to be defined. `None` for an impure builtin.
    ///
    /// Every argument is taken to have a value. So where a builtin does not look at one, as `#if` does not,
    /// the caller guards the condition that came with it.
    pub fn apply(&self, symbol: SymbolId, arguments: &[Term]) -> Option<Partial> {
        let declared = &self.signature().symbols[symbol];
        let term = match declared.kind {
            SymbolKind::Constructor | SymbolKind::Head(_) => self.construct(symbol, arguments),
            SymbolKind::Anywhere | SymbolKind::Function { .. } => self.call(symbol, arguments),
            SymbolKind::Builtin(hook) if !hook.is_pure() => return None,
            SymbolKind::Builtin(hook) => {
                let places = || arguments.iter().zip(&declared.arguments);
                let is_wide = |(argument, &sort): (&Term, &SortId)| {
                    argument.sort() != sort && self.signature().is_subsort(sort, argument.sort())
                };
                if !places().any(is_wide) {
                    return Some(self.builtin(hook, declared.sort, arguments));
                }
                let narrowed = places()
                    .map(|place| if is_wide(place) { self.cast(place.0, *place.1) } else { place.0.clone() });
                return Some(self.builtin(hook, declared.sort, &narrowed.collect::<Vec<_>>()));
            }
        };
        Some(Partial { term, defined: Term::TRUE })
    }

    /// Applies a pure builtin whose result has this sort.
    pub fn builtin(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Partial {
        let stuck = || self.node(Operator::Builtin(hook), sort, arguments);
        let is_scalar = |term: &Term| {
            term.operator() == Operator::Literal
                || term.is_ground()
                    && term.size() == 1
                    && term.as_entries().is_none()
                    && term.as_items().is_none()
        };
        // Padding that is too long to write out has a normal form all the same.
        let has_form = |outcome: &Result<Term, Undefined>| {
            matches!(
                (hook, outcome),
                (Hook::BytesPadRight | Hook::BytesPadLeft, Err(Undefined::TooManyBytes))
            )
        };
        if arguments.iter().all(is_scalar)
            && let Some(outcome) =
                self.run_on_ground(hook, sort, arguments).filter(|outcome| !has_form(outcome))
        {
            return match outcome {
                Ok(term) => Partial { term, defined: Term::TRUE },
                Err(reason) if !is_exhaustion(reason) => Partial { term: stuck(), defined: Term::FALSE },
                Err(_) => Partial {
                    term: stuck(),
                    defined: self.node(Operator::Defined(hook, sort), SortId::BOOL, arguments),
                },
            };
        }
        let defined = self.defined(hook, sort, arguments);
        let term = (!defined.is_false()).then(|| {
            self.normal_form(hook, sort, arguments)
                .or_else(|| self.run_on_ground(hook, sort, arguments)?.ok())
        });
        Partial { term: term.flatten().unwrap_or_else(stuck), defined }
    }

    /// `None` if the application stays as it is.
    fn normal_form(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Option<Term> {
        use Hook::*;
        Some(match (hook, arguments) {
            (KAppend, [front, back]) => self.append(front, back),
            (MintEq, [left, right]) => self.equal_unwrapped(left, right),
            (MintNe, [left, right]) => self.not(&self.equal_unwrapped(left, right)),
            (KequalEq | BoolEq | IntEq | StringEq, [left, right]) => self.equal(left, right),
            (KequalNe | BoolNe | BoolXor | IntNe | StringNe, [left, right]) => {
                self.not(&self.equal(left, right))
            }
            (KequalIte, [condition, then, otherwise]) => {
                self.if_then_else(&self.settle(condition.clone()), then, otherwise)
            }
            (KreflectionIsConcrete, _) => Term::TRUE,
            (BoolNot, [formula]) => self.not(formula),
            (BoolAnd | BoolAndThen, [left, right]) => self.and(left, right),
            (BoolOr | BoolOrElse, [left, right]) => self.or(left, right),
            (BoolImplies, [premise, conclusion]) => self.implies(premise, conclusion),

            (IntAdd, [left, right]) => self.add(left, right),
            (IntSub, [left, right]) => self.subtract(left, right),
            (IntMul, [left, right]) => self.multiply(left, right),
            (IntTdiv | IntTmod | IntEdiv | IntEmod, [number, divisor]) => self.divide(hook, number, divisor),
            (IntDivides, [divisor, number]) => {
                self.equal(&self.divide(IntTmod, number, divisor), &Term::int(0))
            }
            (IntPow, [base, exponent]) => self.power(base, exponent),
            (IntAbs, [number]) => self.absolute(number),
            (IntMin | IntMax, [left, right]) => self.extremum(hook, left, right),
            (IntLe, [left, right]) | (IntGe, [right, left]) => self.at_most(left, right),
            (IntLt, [left, right]) | (IntGt, [right, left]) => self.less(left, right),
            _ => {
                return (self.keyed_operation(hook, sort, arguments))
                    .or_else(|| self.indexed_operation(hook, sort, arguments))
                    .or_else(|| self.bitwise(hook, arguments))
                    .or_else(|| self.word_operation(hook, sort, arguments))
                    .or_else(|| self.conversion(hook, sort, arguments));
            }
        })
    }

    fn keyed_operation(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Option<Term> {
        use Hook::*;
        Some(match (hook, arguments) {
            (MapElement, [key, value]) => self.singleton(sort, key, value),
            (SetElement, [element]) => self.set(sort, [element]),
            (MapConcat | SetConcat | SetUnion, parts) => self.union(sort, parts),
            (MapLookup, [map, key]) => self.lookup(map, key),
            (MapLookupOrDefault, [map, key, default]) => self.lookup_or(map, key, default),
            (MapUpdate, [map, key, value]) => self.update(map, key, value),
            (MapRemove, [map, key]) => self.without(map, key),
            (MapRemoveAll | SetDifference, [collection, keys]) => self.remove_all(collection, keys),
            (MapUpdateAll, [map, updates]) => {
                self.union(sort, [&self.remove_all(map, &self.keys(SortId::SET, updates)), updates])
            }
            (MapDifference, [map, other]) if map == other => self.empty(sort),
            (MapDifference, [map, other]) => {
                other.as_entries()?.iter().try_fold(map.clone(), |map, (key, value)| {
                    let is_shared =
                        self.settle(self.inclusion(&self.singleton(sort, key, value), &map)).as_bool()?;
                    Some(if is_shared { self.without(&map, key) } else { map })
                })?
            }
            (SetIntersection, [left, right]) => self.intersection(left, right),
            (MapKeys, [map]) => self.keys(sort, map),
            (MapKeysList | SetSet2list, [collection]) => {
                self.list(sort, self.in_order(collection)?.keys().cloned())
            }
            (MapValues, [map]) => {
                self.in_order(map).map(|_| self.list(sort, entries(map).map(|(_, value)| value.clone())))?
            }
            (MapChoice | SetChoice, [collection]) => self.in_order(collection)?.keys().next()?.clone(),
            (MapInKeys | SetIn, [key, collection]) => self.has_key(collection, key),
            (MapInclusion | SetInclusion, [part, whole]) => self.inclusion(part, whole),
            (SetList2set, [list]) => self.list_to_set(sort, list),
            _ => return None,
        })
    }

    fn indexed_operation(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Option<Term> {
        use Hook::*;
        let index = |term| self.index(term);
        Some(match (hook, arguments) {
            (MapSize | SetSize | ListSize | BytesLength | StringLength, [collection]) => {
                self.size(collection)
            }
            (ListSizeMInt | BytesLengthMInt, [collection]) => self.wrapped(sort, &self.size(collection)),
            (ListConcat | BytesConcat | StringConcat, parts) => self.concatenate(sort, parts),
            (ListElement, [item]) => self.list(sort, [item.clone()]),
            (ListPush, [item, list]) => self.concatenate(sort, [&self.list(sort, [item.clone()]), list]),
            (ListMake, [count, item]) => self.repeat(sort, count, item),
            (ListIn, [item, list]) => self.is_in_list(item, list),
            (ListGet, [list, place]) => self.get_from_either_end(list, place),
            (ListGetMInt | BytesGet, [whole, place]) => self.get(whole, &index(place)),
            (BytesGetMInt, [bytes, place]) => self.wrapped(sort, &self.get(bytes, &index(place))),
            (ListRange, [list, front, back]) => {
                self.slice(list, front, &self.subtract(&self.size(list), back))
            }
            (BytesSubstr | BytesSubstrMInt | StringSubstr, [whole, start, end]) => {
                self.slice(whole, &index(start), &index(end))
            }
            (ListUpdate | ListUpdateMInt, [list, place, item]) => {
                self.overwrite(list, &index(place), &self.list(sort, [item.clone()]))
            }
            (BytesUpdate | BytesUpdateMInt, [bytes, place, byte]) => {
                self.overwrite(bytes, &index(place), &self.repeat(sort, &Term::int(1), &index(byte)))
            }
            (ListUpdateAll | BytesReplaceAt | BytesReplaceAtMInt, [whole, start, source]) => {
                self.overwrite(whole, &index(start), source)
            }
            (ListFill, [list, start, count, item]) => {
                self.overwrite(list, start, &self.repeat(sort, count, item))
            }
            (BytesMemset, [bytes, start, count, byte]) => {
                self.overwrite(bytes, start, &self.repeat(sort, count, &self.modulo(byte, &256.into())))
            }
            (BytesPadRight | BytesPadRightMInt, [bytes, length, byte]) => {
                self.concatenate(sort, [bytes, &self.padding(bytes, &index(length), &index(byte))])
            }
            (BytesPadLeft | BytesPadLeftMInt, [bytes, length, byte]) => {
                self.concatenate(sort, [&self.padding(bytes, &index(length), &index(byte)), bytes])
            }
            (BytesReverse, [bytes]) => self.reverse(bytes),
            _ => return None,
        })
    }

    fn conversion(&self, hook: Hook, sort: SortId, arguments: &[Term]) -> Option<Term> {
        use Hook::*;
        Some(match (hook, arguments) {
            (BytesBytes2int, [bytes, order, signedness]) => self.decode(bytes, order, signedness)?,
            (BytesInt2bytes, [length, number, order]) => self.encode(sort, length, number, order),
            (MintMInt2bytes, [word]) => self.encode_word(sort, word),
            (MintBytes2MInt, [bytes]) => self.wrapped(sort, &self.big_endian(bytes)?),
            (StringLt | StringGt | StringLe | StringGe, [left, right]) if left == right => {
                matches!(hook, StringLe | StringGe).into()
            }
            (StringLt, [left, right]) | (StringGt, [right, left]) => {
                self.compute(StringLt, sort, [left, right])
            }
            (StringGe, [left, right]) | (StringLe, [right, left]) => {
                self.not(&self.compute(StringLt, sort, [left, right]))
            }
            (_, [argument]) => match (hook, application(argument)?) {
                (StringString2int, (StringInt2string, [source]))
                | (StringString2bool, (StringBool2string, [source]))
                | (StringOrd, (StringChr, [source]))
                | (BytesString2bytes, (BytesBytes2string, [source])) => source.clone(),
                _ => return None,
            },
            _ => return None,
        })
    }
}
