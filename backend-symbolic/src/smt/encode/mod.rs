//! Terms as expressions of Z3, with words as bounded integers.
//!
//! What Z3 cannot express is an uninterpreted function of its arguments, with facts about that application.
//! A fact must hold for all values of the arguments, so one about a partial operator is guarded by its domain.

mod bytes;
mod function;
mod hook;
mod integer;
mod map;
mod quantifier;
mod sequence;
mod structure;
mod word;

use itertools::Itertools;
use kcore::{Domain, Hook, Signature, SortId, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;
use z3::ast::{Ast, Bool, Dynamic, Int};

use super::Assertion;
use super::universe::{
    Kind, Shape, Universe, constant, count, function, integer, numeral, predicate, size, truth,
};
use crate::algebra::Algebra;
use crate::term::{Operator, Term};

/// An assertion, together with the facts about its terms.
pub(super) struct Encoded {
    pub formula: Bool,
    /// What maps and sets are asked for.
    pub keys: Vec<Dynamic>,
    /// The numbers that it reads from unknown bytes.
    pub readings: Vec<Reading>,
    /// The maps and sets whose size is asked for.
    counted: Vec<Dynamic>,
    pub traits: Traits,
}

/// The big-endian value of so many bytes.
pub(super) struct Reading {
    pub source: Dynamic,
    pub start: Int,
    pub size: usize,
    pub value: Int,
}

#[derive(Default)]
pub(super) struct Traits {
    /// It has an operator that only bit-vectors express exactly.
    pub bitwise: bool,
    /// It multiplies or divides by an unknown.
    pub nonlinear: bool,
    /// It has a quantifier of any kind.
    pub instantiated: bool,
    /// It has a quantifier that patterns do not settle.
    pub quantified: bool,
    pub unfolded: bool,
}

/// The terms under some binders.
#[derive(Default)]
struct Frame {
    /// Those of the enclosing frames too.
    bound: Vec<(Term, Dynamic)>,
    known: FxHashMap<Term, Dynamic>,
    facts: Vec<Bool>,
}

pub(super) struct Encoder<'e> {
    algebra: &'e Algebra,
    signature: &'e Signature,
    universe: &'e mut Universe,
    frame: Frame,
    /// Outermost first. The outermost frame binds nothing.
    enclosing: Vec<Frame>,
    keys: Vec<Dynamic>,
    readings: Vec<Reading>,
    counted: Vec<Dynamic>,
    traits: Traits,
}

/// Runs one level of a recursion over a term.
pub(super) fn grow<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 18, 1 << 22, level)
}

impl<'e> Encoder<'e> {
    pub fn new(algebra: &'e Algebra, universe: &'e mut Universe) -> Encoder<'e> {
        let (frame, enclosing, keys, readings, counted, traits) = Default::default();
        Encoder {
            algebra,
            signature: algebra.signature(),
            universe,
            frame,
            enclosing,
            keys,
            readings,
            counted,
            traits,
        }
    }

    pub fn assertion(mut self, assertion: &Assertion) -> Encoded {
        let formula = match assertion {
            Assertion::Holds(formula) => self.truth(formula) & self.has_value(formula),
            Assertion::Fact(formula) => self.truth(formula),
            Assertion::Lemma { variables, left, formula } => self.lemma(variables, left, formula),
            Assertion::Never(variables, formula) => self.never(variables, formula),
            Assertion::Unfolds(term, value) => {
                self.traits.unfolded = true;
                let subject = self.boxed(term);
                self.unfold_like(&subject, value);
                Bool::from_bool(true)
            }
        };
        self.fact(formula);
        let formula = Bool::and(&self.frame.facts.into_iter().unique().collect_vec());
        Encoded {
            formula,
            keys: self.keys,
            readings: self.readings,
            counted: self.counted,
            traits: self.traits,
        }
    }

    fn fact(&mut self, fact: Bool) {
        self.frame.facts.push(fact);
    }

    fn kind(&self, sort: SortId) -> Kind {
        Kind::of(self.signature, sort)
    }

    fn truth(&mut self, formula: &Term) -> Bool {
        truth(&self.at(formula, Kind::Truth))
    }

    /// An integer, or the unsigned value of a word.
    fn number(&mut self, term: &Term) -> Int {
        let kind = self.kind(term.sort());
        integer(&self.at(term, if matches!(kind, Kind::Word { .. }) { kind } else { Kind::Number }))
    }

    fn numbers<const N: usize>(&mut self, terms: [&Term; N]) -> [Int; N] {
        terms.map(|term| self.number(term))
    }

    fn boxed(&mut self, term: &Term) -> Dynamic {
        self.at(term, Kind::Boxed)
    }

    fn at(&mut self, term: &Term, kind: Kind) -> Dynamic {
        let expression = self.encode(term);
        self.convert(expression, self.kind(term.sort()), kind)
    }

    fn convert(&mut self, expression: Dynamic, from: Kind, to: Kind) -> Dynamic {
        if from == to {
            return expression;
        }
        let boxed = self.universe.boxed(&expression, from);
        self.fact(is_value(&boxed));
        self.universe.unboxed(&boxed, to)
    }

    /// The term, as its sort is represented.
    fn encode(&mut self, term: &Term) -> Dynamic {
        if let Some(known) = self.frame.known.get(term) {
            return known.clone();
        }
        if !self.enclosing.is_empty() && !self.frame.bound.iter().any(|(variable, _)| term.contains(variable))
        {
            return self.outermost(|encoder| encoder.encode(term));
        }
        let expression = grow(|| self.compound(term)).unwrap_or_else(|| self.uninterpreted(term));
        if let (Operator::Builtin(_), SortId::INT) = (term.operator(), term.sort()) {
            let (number, bounds) = (integer(&expression), self.algebra.bounds(term));
            self.frame.facts.extend(bounds.least.map(|least| number.ge(numeral(&least))));
            self.frame.facts.extend(bounds.greatest.map(|greatest| number.le(numeral(&greatest))));
        }
        self.frame.known.insert(term.clone(), expression.clone());
        expression
    }

    /// `None` if nothing is known of the operator.
    fn compound(&mut self, term: &Term) -> Option<Dynamic> {
        let kind = self.kind(term.sort());
        Some(match (term.operator(), term.arguments()) {
            (Operator::Variable, _) => {
                let variable = self.universe.variable(term, kind);
                self.sorted(variable, term.sort())
            }
            (Operator::Literal, _) => self.literal(term)?,
            (Operator::Not, [negated]) => (!self.truth(negated)).into(),
            (Operator::And, parts) => {
                Bool::and(&parts.iter().map(|part| self.truth(part)).collect_vec()).into()
            }
            (Operator::If, [condition, then, otherwise]) => {
                self.truth(condition).ite(&self.at(then, kind), &self.at(otherwise, kind))
            }
            (Operator::Equal, [left, right]) => self.equal(left, right).into(),
            (Operator::AtMost, [left, right]) => self.number(left).le(self.number(right)).into(),
            (Operator::Sum, _) => self.sum(term).into(),
            (Operator::Product, _) => self.product(term)?.into(),
            (Operator::Call(symbol), _) => self.call(term, symbol),
            (Operator::Returns(symbol), arguments) => self.returns(symbol, arguments).into(),
            (Operator::Builtin(hook), _) => self.builtin(term, hook)?,
            (Operator::Defined(Hook::MapConcat | Hook::SetConcat, _), _) => return self.defined_union(term),
            (Operator::Entries(_), _) => self.entries(term, term.as_entries()?),
            (Operator::Union, parts) => self.union(term, parts),
            (Operator::Items(_), _) => self.items(term, term.as_items()?),
            (Operator::Concat, parts) => self.concatenation(term, parts)?,
            _ => self.structure(term)?,
        })
    }

    fn builtin(&mut self, term: &Term, hook: Hook) -> Option<Dynamic> {
        (self.integer_builtin(term, hook).map(Dynamic::from))
            .or_else(|| self.word_builtin(term, hook))
            .or_else(|| self.sequence_builtin(term, hook))
            .or_else(|| self.bytes_builtin(term, hook))
            .or_else(|| self.map_builtin(term, hook))
            .or_else(|| self.append(term, hook))
    }

    fn literal(&mut self, term: &Term) -> Option<Dynamic> {
        if let Some(number) = constant(self.signature, term) {
            return Some(numeral(&number).into());
        }
        let (value, code) = (term.as_literal()?, self.universe.code(term));
        let atom = self.universe.make(Shape::Atom, &[&self.universe.rank(value.head()), &count(code)]);
        self.fact(is_value(&atom));
        match self.domain(value.head()) {
            Some(Domain::Bytes) => {
                self.spell(&atom, Domain::Bytes, value.as_bytes()?.iter().map(|byte| u32::from(*byte)))
            }
            Some(Domain::String) => self.spell(&atom, Domain::String, value.as_str()?.chars().map(u32::from)),
            _ => {}
        }
        Some(self.convert(atom, Kind::Boxed, self.kind(term.sort())))
    }

    fn domain(&self, head: SymbolId) -> Option<Domain> {
        match self.signature.symbols[head].kind {
            SymbolKind::Head(domain) => Some(domain),
            _ => None,
        }
    }

    fn equal(&mut self, left: &Term, right: &Term) -> Bool {
        let kind = self.kind(left.sort());
        let kind = if kind == self.kind(right.sort()) { kind } else { Kind::Boxed };
        let (a, b) = (self.at(left, kind), self.at(right, kind));
        let head = self.signature.sorts[left.sort()].head.or(self.signature.sorts[right.sort()].head);
        let difference = match head.and_then(|head| self.domain(head)).filter(|_| kind == Kind::Boxed) {
            Some(domain @ (Domain::Map | Domain::Set)) => Some(self.maps_differ(domain, &a, &b)),
            Some(Domain::Bytes) => Some(self.bytes_differ(left, right)),
            Some(domain @ (Domain::String | Domain::List)) => Some(self.sequences_differ(domain, &a, &b)),
            _ => None,
        };
        if let Some((head, difference)) = head.zip(difference) {
            self.fact((self.has_head(&a, head) & self.has_head(&b, head)).implies(a.eq(&b) | difference));
        }
        a.eq(b)
    }

    /// The root of the term as a function of its arguments, about which only its sort is known.
    fn uninterpreted(&mut self, term: &Term) -> Dynamic {
        let kinds = term.members().map(|member| self.kind(member.sort())).collect_vec();
        let name = format!("{:?} {kinds:?} {}", term.operator(), term.sort().0);
        let arguments = term.members().map(|member| self.encode(member)).collect_vec();
        if term.operator() == Operator::Literal {
            return self.opaque(term, "literal", term.sort());
        }
        self.apply(&name, &arguments, term.sort())
    }

    /// A function whose values are of this sort.
    fn apply(&mut self, name: &str, arguments: &[Dynamic], sort: SortId) -> Dynamic {
        let application = function(name, &references(arguments), &self.universe.sort(self.kind(sort)));
        self.sorted(application, sort)
    }

    /// An unknown that depends on nothing but the term, its role, and the variables that are bound here.
    fn opaque(&mut self, term: &Term, role: &str, sort: SortId) -> Dynamic {
        let (variables, arguments): (Vec<Term>, Vec<Dynamic>) = self.frame.bound.iter().cloned().unzip();
        let codes = [term].into_iter().chain(&variables).map(|term| self.universe.code(term)).collect_vec();
        self.apply(&format!("{role} {codes:?}"), &arguments, sort)
    }

    /// A name for the value of a term, which unlike its expression can always stand in a pattern.
    fn trigger(&mut self, term: &Term, expression: &Dynamic) -> Dynamic {
        let name = self.opaque(term, "name", term.sort());
        self.fact(name.eq(expression));
        name
    }

    /// A collection, fit for a pattern.
    fn named(&mut self, term: &Term) -> Dynamic {
        let expression = self.boxed(term);
        if term.as_variable().is_some() { expression } else { self.trigger(term, &expression) }
    }

    /// `value` inside the domain of the term's operator, and an unknown outside it.
    fn partial(&mut self, term: &Term, is_defined: Bool, value: impl Into<Dynamic>) -> Dynamic {
        match is_defined.simplify().as_bool() {
            Some(true) => value.into(),
            _ => is_defined.ite(&value.into(), &self.uninterpreted(term)),
        }
    }

    fn sorted(&mut self, expression: Dynamic, sort: SortId) -> Dynamic {
        self.frame.facts.extend(self.is_of_sort(&expression, sort));
        expression
    }

    /// That an expression, represented as `sort` is, stands for a value of it. `None` if all do.
    fn is_of_sort(&self, expression: &Dynamic, sort: SortId) -> Option<Bool> {
        match self.kind(sort) {
            Kind::Truth | Kind::Number => None,
            Kind::Word { width, .. } => Some(below(&integer(expression), &integer::two_to(width))),
            Kind::Boxed => {
                let is_of_sort = is_value(expression) & self.has_sort(expression, sort);
                let has_size =
                    !matches!(self.signature.domain(sort), None | Some(Domain::Token | Domain::Float));
                Some(if has_size { is_of_sort & size(expression).ge(0) } else { is_of_sort })
            }
        }
    }
}

/// The datatype has members that stand for no value, such as a node with a field of the wrong sort.
fn is_value(boxed: &Dynamic) -> Bool {
    predicate("value", &[boxed])
}

/// `0 <= number < limit`
fn below(number: &Int, limit: &Int) -> Bool {
    number.ge(0) & number.lt(limit)
}

fn references(expressions: &[Dynamic]) -> Vec<&dyn Ast> {
    expressions.iter().map(|expression| expression as &dyn Ast).collect()
}
