//! Reading values out of a model. What the query leaves open, or fills with nonsense, gets a plain value.

use std::rc::Rc;

use dashu_int::IBig;
use dashu_int::ops::{RemEuclid, UnsignedAbs};
use kcore::value::{Float, List, Map};
use kcore::{Domain, Hook, Signature, SortId, SymbolId, SymbolKind, Value};
use z3::Model;
use z3::ast::{Ast, Dynamic, Int};

use super::encode::{Encoded, Reading};
use super::universe::{Kind, Shape, Universe, count, integer, read_numeral, size};
use crate::algebra::Algebra;
use crate::term::Term;

/// How many parts one value may have.
const FUEL: usize = 1 << 14;

/// How deeply values may nest. In a model, a collection can hold itself.
const DEPTH: usize = 48;

/// The first of the keys that fill a map up to its size.
const FILLER: usize = 1000;

pub(super) struct Decoder<'d> {
    signature: &'d Signature,
    universe: &'d mut Universe,
    model: &'d Model,
    parts: &'d [Rc<Encoded>],
    algebra: &'d Algebra,
    fuel: usize,
}

impl<'d> Decoder<'d> {
    pub fn new(
        algebra: &'d Algebra,
        universe: &'d mut Universe,
        model: &'d Model,
        parts: &'d [Rc<Encoded>],
    ) -> Self {
        Decoder { signature: algebra.signature(), universe, model, parts, algebra, fuel: 0 }
    }

    pub fn variable(&mut self, variable: &Term) -> Option<Value> {
        let kind = Kind::of(self.signature, variable.sort());
        let expression = self.universe.variable(variable, kind);
        if kind == Kind::Number {
            return self.number(&integer(&expression)).map(Value::from);
        }
        self.fuel = FUEL;
        self.value(&self.universe.boxed(&expression, kind), variable.sort(), DEPTH)
    }

    fn number(&self, expression: &Int) -> Option<IBig> {
        read_numeral(&self.model.eval(expression, true)?)
    }

    fn index(&self, expression: &Int) -> Option<usize> {
        self.number(expression)?.try_into().ok()
    }

    fn plain(&self, sort: SortId) -> Option<Value> {
        self.algebra.inhabitants().of(sort)
    }

    fn value(&mut self, expression: &Dynamic, sort: SortId, depth: usize) -> Option<Value> {
        let signature = self.signature;
        let fits = |value: &Value| signature.is_subsort(signature.symbols[value.head()].sort, sort);
        self.read(expression, depth).filter(fits).or_else(|| self.plain(sort))
    }

    fn read(&mut self, expression: &Dynamic, depth: usize) -> Option<Value> {
        self.fuel = self.fuel.checked_sub(1)?;
        let (value, depth) = (self.model.eval(expression, true)?, depth.checked_sub(1)?);
        let (shape, first) = (self.universe.shape(&value)?, value.nth_child(0)?);
        let head = || self.universe.with_rank(self.index(&first.as_int()?)?, shape);
        match shape {
            Shape::Number => self.number(&first.as_int()?).map(Value::from),
            Shape::Truth => first.as_bool()?.as_bool().map(Value::from),
            Shape::Constant => head().map(Value::constant),
            Shape::Atom => self.atom(head()?, &value, depth),
            Shape::Node => self.node(head()?, value, depth),
        }
    }

    fn node(&mut self, head: SymbolId, mut rest: Dynamic, depth: usize) -> Option<Value> {
        let sorts = &self.signature.symbols[head].arguments;
        let mut fields = Vec::new();
        for (index, sort) in sorts.iter().enumerate() {
            let is_bare = index > 0 && index + 1 == sorts.len();
            let field = if is_bare { rest.clone() } else { self.universe.part(&rest, Shape::Node, 1) };
            fields.push(self.value(&field, *sort, depth)?);
            rest = self.universe.part(&rest, Shape::Node, 2);
        }
        Some(Value::node(head, fields))
    }

    fn atom(&mut self, head: SymbolId, atom: &Dynamic, depth: usize) -> Option<Value> {
        let SymbolKind::Head(domain) = self.signature.symbols[head].kind else { return None };
        let code = self.number(&atom.nth_child(1)?.as_int()?)?;
        let coded = usize::try_from(&code).ok().and_then(|code| self.universe.with_code(code)?.as_literal());
        let literal = coded.filter(|literal| literal.head() == head).cloned();
        match domain {
            Domain::Int => None,
            Domain::MInt { width } => {
                Some(Value::mint(head, width, &code.rem_euclid(IBig::ONE << width as usize)))
            }
            Domain::Token => {
                let letter = if code < IBig::ZERO { 'y' } else { 'x' };
                literal.or_else(|| Some(Value::token(head, &format!("{letter}{}", code.unsigned_abs()))))
            }
            Domain::Float => literal.or_else(|| {
                Some(Value::float(head, Float::new(Float::default().format(), code.to_f64().value())))
            }),
            Domain::Bytes => {
                let bytes = self.codes(domain, atom)?.map(|code| code.and_then(|code| code.try_into().ok()));
                let mut bytes: Vec<u8> = bytes.map(Option::unwrap_or_default).collect();
                for reading in self.parts.iter().flat_map(|part| &part.readings) {
                    self.write_back(reading, atom, &mut bytes);
                }
                Some(Value::bytes(&bytes))
            }
            Domain::String => {
                let characters = self.codes(domain, atom)?.map(|code| char::from_u32(code?.try_into().ok()?));
                Some(Value::string(&characters.map(|character| character.unwrap_or('a')).collect::<String>()))
            }
            Domain::List => {
                let ((sort, _), length) = (self.member_sorts(head), self.index(&size(atom))?);
                let item = |index| self.value(&self.universe.item(domain, atom, &count(index)), sort, depth);
                let items: Option<Vec<_>> = (0..length.min(FUEL)).map(item).collect();
                Some(List::from_items(head, items?).into())
            }
            Domain::Map | Domain::Set => self.map(head, domain, atom, depth),
        }
    }

    /// Puts a number where it is read from, if that is in these bytes.
    fn write_back(&self, reading: &Reading, atom: &Dynamic, bytes: &mut [u8]) -> Option<()> {
        self.model.eval(&reading.source, true).filter(|source| source == atom)?;
        let place = bytes.get_mut(self.index(&reading.start)?..)?.get_mut(..reading.size)?;
        let digits = self.number(&reading.value)?.unsigned_abs().to_le_bytes();
        place
            .iter_mut()
            .rev()
            .enumerate()
            .for_each(|(at, byte)| *byte = digits.get(at).copied().unwrap_or(0));
        Some(())
    }

    fn codes(&self, domain: Domain, sequence: &Dynamic) -> Option<impl Iterator<Item = Option<usize>>> {
        let length = self.index(&size(sequence)).filter(|length| *length <= FUEL)?;
        Some(
            (0..length)
                .map(move |index| self.index(&integer(&self.universe.item(domain, sequence, &count(index))))),
        )
    }

    /// It has those of the query's keys that the model gives it.
    fn map(&mut self, head: SymbolId, domain: Domain, atom: &Dynamic, depth: usize) -> Option<Value> {
        let ((key_sort, value_sort), mut map) = (self.member_sorts(head), Map::new(head));
        let mut keys: Vec<Dynamic> = Vec::new();
        for key in self.parts.iter().flat_map(|part| &part.keys) {
            let key = self.model.eval(key, true)?;
            let is_present = self.model.eval(&self.universe.has_key(atom, &key), true)?.as_bool()?;
            if is_present && !keys.contains(&key) {
                let value = match domain {
                    Domain::Map => self.value(&self.universe.lookup(atom, &key), value_sort, depth)?,
                    _ => Value::default(),
                };
                map.insert(self.value(&key, key_sort, depth)?, value);
                keys.push(key);
            }
        }
        // A size is mostly an accident of the model, so it counts only once a model without it was wrong.
        if self.parts.iter().any(|part| part.traits.unfolded)
            && self.signature.is_subsort(SortId::INT, key_sort)
        {
            let missing = self.index(&size(atom))?.min(FUEL).saturating_sub(map.len());
            let value = self.plain(value_sort)?;
            map.extend((0..missing).map(|index| (Value::from(FILLER + index), value.clone())));
        }
        Some(map.into())
    }

    /// The sorts of the keys or items, and of the values, of the collections with this head.
    fn member_sorts(&self, head: SymbolId) -> (SortId, SortId) {
        let element = self.signature.symbols.values().find(|symbol| {
            matches!(symbol.hook(), Some(Hook::MapElement | Hook::SetElement | Hook::ListElement))
                && symbol.sort == self.signature.symbols[head].sort
        });
        let sort = |index: usize| element.and_then(|element| element.arguments.get(index).copied());
        (sort(0).unwrap_or(SortId::KITEM), sort(1).unwrap_or(SortId::KITEM))
    }
}
