//! Lists, strings and byte strings: a size, and an item at each index below it.
//!
//! An operator that builds one states its size, and has an axiom that gives an item when the solver meets it.
//! Z3's own theory of sequences is not used, since it is slow to give up.

use dashu_int::UBig;
use itertools::Itertools;
use kcore::{Domain, Hook, SortId};
use z3::Sort;
use z3::ast::{Bool, Dynamic, Int, Real};

use super::{Encoder, below, is_value};
use crate::smt::universe::{Kind, Universe, count, function, integer, measure, size, truth};
use crate::term::{Items, Operator, Term};

/// The items of a sequence up to this length are stated one by one, and those of one beyond `LONG` not at all.
pub(super) const SHORT: usize = 64;
const LONG: usize = 1 << 15;

/// The weight of going from a part to the whole, which could otherwise alternate with the way back for long.
const UPWARD: u32 = 7;

const CODE_POINTS: u32 = 0x11_0000;

/// What an operator builds, wherever it is defined.
pub(super) struct Definition<Item> {
    pub is_defined: Bool,
    pub size: Int,
    pub item: Item,
}

impl Encoder<'_> {
    pub(super) fn sequence_builtin(&mut self, term: &Term, hook: Hook) -> Option<Dynamic> {
        Some(match (hook, term.arguments()) {
            (Hook::ListSize | Hook::BytesLength | Hook::StringLength, [sequence]) => {
                size(&self.boxed(sequence)).into()
            }
            (Hook::BytesGet, [bytes, index]) => {
                let (bytes, index) = (self.boxed(bytes), self.number(index));
                let byte = self.read(Domain::Bytes, &bytes, &index);
                self.partial(term, below(&index, &size(&bytes)), byte)
            }
            (Hook::ListGet, [list, index]) => {
                let (list, index) = (self.boxed(list), self.number(index));
                let index = index.lt(0).ite(&(&index + size(&list)), &index);
                let item = self.read(Domain::List, &list, &index);
                let item = self.convert(item, Kind::Boxed, self.kind(term.sort()));
                let item = self.partial(term, below(&index, &size(&list)), item);
                if term.sort() == SortId::KITEM { self.sorted(item, SortId::KITEM) } else { item }
            }
            (Hook::ListIn, [item, list]) => self.membership(term, item, list).into(),
            (Hook::BytesSubstr | Hook::StringSubstr, [whole, start, end]) => {
                let [start, end] = self.numbers([start, end]);
                self.slice(term, whole, &start, &end)?
            }
            (Hook::ListRange, [whole, front, back]) => {
                let (front, end) = (self.number(front), size(&self.boxed(whole)) - self.number(back));
                self.slice(term, whole, &front, &end)?
            }
            (Hook::BytesReplaceAt | Hook::ListUpdateAll, [whole, start, source]) => {
                let (domain, source) = (self.signature.domain(term.sort())?, self.boxed(source));
                self.overwrite(term, whole, start, &size(&source), |universe, index| {
                    universe.item(domain, &source, index)
                })?
            }
            (Hook::ListUpdate, [list, index, item]) => {
                let item = self.boxed(item);
                self.overwrite(term, list, index, &count(1), |_, _| item)?
            }
            (Hook::ListMake, [length, item]) => {
                let (length, item) = (self.number(length), self.boxed(item));
                self.define(
                    term,
                    Definition { is_defined: length.ge(0), size: length, item: |_: &_, _: &_| item },
                )?
            }
            _ => self.string_builtin(term, hook)?,
        })
    }

    fn string_builtin(&mut self, term: &Term, hook: Hook) -> Option<Dynamic> {
        Some(match (hook, term.arguments()) {
            (Hook::StringLt, [a, b]) | (Hook::StringGt, [b, a]) => self.precedes(a, b).into(),
            (Hook::StringLe, [b, a]) | (Hook::StringGe, [a, b]) => (!self.precedes(a, b)).into(),
            (Hook::StringOrd, [text]) => {
                let text = self.boxed(text);
                let code = self.read(Domain::String, &text, &count(0));
                self.partial(term, size(&text).eq(1), code)
            }
            (Hook::StringChr, [code]) => {
                let code = self.number(code);
                let is_defined = below(&code, &CODE_POINTS.into()) & (code.lt(0xd800) | code.gt(0xdfff));
                self.define(
                    term,
                    Definition { is_defined, size: count(1), item: |_: &_, _: &_| code.into() },
                )?
            }
            (Hook::StringInt2string, [number]) => {
                let (text, number) = (self.uninterpreted(term), self.number(number));
                self.fact(size(&text).gt(0) & measure("decimal", &[&text]).eq(number));
                text
            }
            (Hook::StringString2int, [text]) => measure("decimal", &[&self.boxed(text)]).into(),
            (
                Hook::StringFind | Hook::StringRfind | Hook::StringFindChar | Hook::StringRfindChar,
                [text, _, start],
            ) => {
                let (found, text) = (integer(&self.uninterpreted(term)), self.boxed(text));
                let fact = self.number(start).ge(0).implies(found.ge(-1) & found.le(size(&text)));
                self.fact(fact);
                found.into()
            }
            _ => return None,
        })
    }

    /// An item, which is in the range of its kind at any index.
    pub(super) fn read(&mut self, domain: Domain, sequence: &Dynamic, index: &Int) -> Dynamic {
        let item = self.universe.item(domain, sequence, index);
        match domain {
            Domain::Bytes => self.fact(below(&integer(&item), &256.into())),
            Domain::String => self.fact(below(&integer(&item), &CODE_POINTS.into())),
            _ => self.fact(is_value(&item)),
        }
        item
    }

    pub(super) fn define(
        &mut self,
        term: &Term,
        definition: Definition<impl FnOnce(&Universe, &Int) -> Dynamic>,
    ) -> Option<Dynamic> {
        let Definition { is_defined, size: length, item } = definition;
        let (domain, sequence) = (self.signature.domain(term.sort())?, self.uninterpreted(term));
        let (name, index) = (self.trigger(term, &sequence), Int::new_const("index"));
        let own = self.universe.item(domain, &name, &index);
        let body = (&is_defined & below(&index, &length)).implies(own.eq(item(self.universe, &index)));
        self.fact(is_defined.implies(size(&sequence).eq(length)));
        self.axiom(&index, &[own], &body);
        // These keep their first argument at its own indices, so an item of it says something of the result.
        if let Operator::Concat
        | Operator::Builtin(Hook::BytesReplaceAt | Hook::ListUpdate | Hook::ListUpdateAll) =
            term.operator()
        {
            let first = self.named(term.arguments().first()?);
            self.weighted_axiom(UPWARD, &index, &[self.universe.item(domain, &first, &index)], &body);
        }
        Some(sequence)
    }

    fn slice(&mut self, term: &Term, whole: &Term, start: &Int, end: &Int) -> Option<Dynamic> {
        let (domain, whole) = (self.signature.domain(term.sort())?, self.boxed(whole));
        let is_defined = start.ge(0) & start.le(end) & end.le(size(&whole));
        let item = |universe: &Universe, index: &Int| universe.item(domain, &whole, &(start + index));
        let slice =
            self.define(term, Definition { is_defined: is_defined.clone(), size: end - start, item })?;
        self.relate_to_reading(term, &slice, &is_defined);
        Some(slice)
    }

    fn overwrite(
        &mut self,
        term: &Term,
        whole: &Term,
        start: &Term,
        length: &Int,
        source: impl FnOnce(&Universe, &Int) -> Dynamic,
    ) -> Option<Dynamic> {
        let (domain, whole, start) =
            (self.signature.domain(term.sort())?, self.boxed(whole), self.number(start));
        let is_defined = start.ge(0) & (&start + length).le(size(&whole));
        let item = |universe: &Universe, index: &Int| {
            let offset = index - &start;
            below(&offset, length).ite(&source(universe, &offset), &universe.item(domain, &whole, index))
        };
        self.define(term, Definition { is_defined, size: size(&whole), item })
    }

    pub(super) fn concatenation(&mut self, term: &Term, parts: &[Term]) -> Option<Dynamic> {
        let domain = self.signature.domain(term.sort())?;
        let mut end = count(0);
        let place = |part| {
            let (part, start) = (self.boxed(part), end.clone());
            end += size(&part);
            (part, start)
        };
        let placed = parts.iter().map(place).collect_vec();
        let ((first, _), later) = placed.split_first()?;
        let item = |universe: &Universe, index: &Int| {
            later.iter().fold(universe.item(domain, first, index), |earlier, (part, start)| {
                index.lt(start).ite(&earlier, &universe.item(domain, part, &(index - start)))
            })
        };
        self.define(term, Definition { is_defined: Bool::from_bool(true), size: end, item })
    }

    pub(super) fn items(&mut self, term: &Term, items: &Items) -> Dynamic {
        let list = self.opaque(term, "items", term.sort());
        self.fact(size(&list).eq(count(items.len())));
        if items.len() <= SHORT {
            let congruent = self.uninterpreted(term);
            self.fact(list.eq(congruent));
        }
        if items.len() <= LONG {
            let items = items.iter().map(|item| self.boxed(item)).collect_vec();
            self.enumerate(&list, Domain::List, &items);
        }
        list
    }

    /// States the bytes or code points of a literal.
    pub(super) fn spell(
        &mut self,
        literal: &Dynamic,
        domain: Domain,
        codes: impl Iterator<Item = u32> + Clone,
    ) {
        let length = codes.clone().count();
        self.fact(size(literal).eq(count(length)));
        if length <= LONG {
            self.enumerate(literal, domain, &codes.map(|code| Int::from(code).into()).collect_vec());
        }
    }

    /// `sequence` must be fit for a pattern.
    fn enumerate(&mut self, sequence: &Dynamic, domain: Domain, items: &[Dynamic]) {
        if items.len() <= SHORT {
            for (index, item) in items.iter().enumerate() {
                self.fact(self.universe.item(domain, sequence, &count(index)).eq(item));
            }
        } else {
            let index = Int::new_const("index");
            let own = self.universe.item(domain, sequence, &index);
            let body = below(&index, &count(items.len())).implies(own.eq(choose(items, 0, &index)));
            self.axiom(&index, &[own], &body);
        }
    }

    /// True of any two sequences with one head that differ.
    pub(super) fn sequences_differ(&mut self, domain: Domain, a: &Dynamic, b: &Dynamic) -> Bool {
        let index = measure("difference", &[a, b]);
        size(a).ne(size(b))
            | below(&index, &size(a)) & self.read(domain, a, &index).ne(self.read(domain, b, &index))
    }

    pub(super) fn unfold_sequence(&mut self, sequence: &Dynamic, domain: Domain, length: usize) {
        for index in 0..length.min(4 * SHORT) {
            self.read(domain, sequence, &count(index));
        }
        if domain == Domain::Bytes && length <= SHORT {
            self.unfold_bytes(sequence, length);
        }
    }

    fn membership(&mut self, term: &Term, item: &Term, list: &Term) -> Bool {
        let (is_member, item) = (truth(&self.uninterpreted(term)), self.boxed(item));
        let (list, index) = (self.named(list), Int::new_const("index"));
        let is_at = |index: &Int| {
            below(index, &size(&list)) & self.universe.item(Domain::List, &list, index).eq(&item)
        };
        let found = is_member.implies(is_at(&measure("position", &[&item, &list])));
        let trigger = self.universe.item(Domain::List, &list, &index);
        self.axiom(&index, &[trigger], &is_at(&index).implies(&is_member));
        self.fact(found);
        is_member
    }

    /// Strings are ordered as the fractions are whose digits are their code points, each plus one.
    fn precedes(&mut self, a: &Term, b: &Term) -> Bool {
        let [(a, low), (b, high)] = [a, b].map(|text| {
            let expression = self.boxed(text);
            let place = function("place", &[&expression], &Sort::real()).as_real();
            let place = place.unwrap_or_else(|| Real::fresh_const("place"));
            self.fact(place.ge(Real::from_rational(0, 1)));
            let literal = text.as_literal().and_then(|literal| fraction(literal.as_str()?));
            self.frame.facts.extend(literal.map(|fraction| place.eq(fraction)));
            (expression, place)
        });
        self.fact(low.eq(&high).implies(a.eq(b)));
        low.lt(high)
    }
}

fn fraction(text: &str) -> Option<Real> {
    let length = Some(text.chars().count()).filter(|length| *length <= SHORT)?;
    let base = UBig::from(CODE_POINTS + 1);
    let numerator =
        text.chars().fold(UBig::ZERO, |digits, character| digits * &base + (u32::from(character) + 1));
    Real::from_rational_str(&numerator.to_string(), &base.pow(length).to_string())
}

/// The one of `items` at `index`, where the first is at `start`. There is at least one.
pub(super) fn choose(items: &[Dynamic], start: usize, index: &Int) -> Dynamic {
    if items.iter().all_equal() {
        return items[0].clone();
    }
    let (front, back) = items.split_at(items.len() / 2);
    let middle = start + front.len();
    index.lt(count(middle)).ite(&choose(front, start, index), &choose(back, middle, index))
}
