//! Matches a side of a claim against a state. Unlike a rule's pattern it may hold calls anywhere, and some
//! of its variables may have values already. A match gives a condition that is enough for the two to be equal.

use std::slice;

use kcore::matching::Heads;
use kcore::{Hook, Id, SortId, SymbolId, SymbolKind, Table, Variable, VariableId};

use super::build::Environment;
use super::{Halting, Rewriter};
use crate::term::{Operator, Term};

/// How many ways of matching collections are followed.
const MOST_WAYS: usize = 1024;

/// Indexed by a claim's variables.
pub type Bindings = Vec<Option<Term>>;

pub struct Match {
    pub values: Vec<Term>,
    /// It includes the side's own condition.
    pub condition: Term,
    /// The unknowns that stand for variables which nothing fixed. Some values of them must meet `condition`.
    pub witnesses: Vec<Term>,
}

/// A match that is part of the way through.
#[derive(Clone)]
struct Way<'p> {
    bindings: Bindings,
    conditions: Vec<Term>,
    pending: Vec<(&'p kcore::Term, Term)>,
    /// These wait until all else has bound what it can of their keys.
    collections: Vec<Unordered<'p>>,
    /// These are built and compared at the end.
    deferred: Vec<(&'p kcore::Term, Term)>,
}

#[derive(Clone)]
struct Unordered<'p> {
    elements: Vec<&'p [kcore::Term]>,
    frame: Option<&'p kcore::Term>,
    subject: Term,
}

/// A part of a pattern for a collection.
pub enum Part<'p> {
    Element(&'p [kcore::Term]),
    Rest(&'p kcore::Term),
}

impl Environment for [Option<Term>] {
    fn value(&self, _: &Rewriter, variable: VariableId) -> Term {
        self[variable.index()].clone().unwrap_or_default()
    }
}

impl Way<'_> {
    fn is_closed(&self, pattern: &kcore::Term) -> bool {
        super::program::mentioned([pattern]).iter().all(|variable| self.bindings[variable.index()].is_some())
    }

    /// Says whether the match can still succeed.
    fn require(&mut self, condition: Term) -> bool {
        let is_possible = !condition.is_false();
        self.conditions.push(condition);
        is_possible
    }
}

impl Rewriter<'_> {
    /// A quick look at whether matching is worth trying. On a ground subject it never says no wrongly.
    pub(crate) fn may_match(&self, pattern: &kcore::Term, subject: &Term, bindings: &[Option<Term>]) -> bool {
        match pattern {
            kcore::Term::As(inner, _) => self.may_match(inner, subject, bindings),
            kcore::Term::Literal(literal) => {
                !subject.is_ground() || self.algebra.literal(literal) == *subject
            }
            kcore::Term::Variable(variable) => bindings
                .get(variable.index())
                .and_then(Option::as_ref)
                .is_none_or(|value| resembles(value, subject)),
            kcore::Term::Apply(symbol, arguments) => match subject.operator() {
                Operator::Constructor(head)
                    if self.signature().symbols[*symbol].kind == SymbolKind::Constructor =>
                {
                    let mut fields = arguments.iter().zip(subject.arguments());
                    head == *symbol
                        && fields.all(|(argument, field)| self.may_match(argument, field, bindings))
                }
                Operator::Literal => self.signature().symbols[*symbol].kind != SymbolKind::Constructor,
                Operator::Entries(_) => self.may_hold_entries(pattern, subject, bindings),
                _ => true,
            },
        }
    }

    /// Like [`Rewriter::may_match`], for the values that a map pattern gives to literal keys.
    fn may_hold_entries(&self, pattern: &kcore::Term, map: &Term, bindings: &[Option<Term>]) -> bool {
        let kcore::Term::Apply(symbol, arguments) = pattern else { return true };
        match (self.signature().symbols[*symbol].hook(), &arguments[..]) {
            (Some(Hook::MapConcat), parts) => {
                parts.iter().all(|part| self.may_hold_entries(part, map, bindings))
            }
            (Some(Hook::MapElement), [kcore::Term::Literal(key), value]) => {
                let found = map.as_entries().and_then(|entries| entries.get(&self.algebra.literal(key)));
                found.is_none_or(|found| self.may_match(value, found, bindings))
            }
            _ => true,
        }
    }

    /// The ways in which `subject` may be an instance of `pattern` that meets `condition`, and whether
    /// those are known to be all. On a symbolic subject they may not be, even so.
    pub(crate) fn matches(
        &mut self,
        (pattern, condition): (&kcore::Term, Option<&kcore::Term>),
        variables: &Table<VariableId, Variable>,
        bindings: &Bindings,
        subject: &Term,
    ) -> Halting<(Vec<Match>, bool)> {
        let (conditions, collections, deferred) = Default::default();
        let pending = vec![(pattern, subject.clone())];
        let mut ways = vec![Way { bindings: bindings.clone(), conditions, pending, collections, deferred }];
        let mut matches = Vec::new();
        for _ in 0..MOST_WAYS {
            let Some(mut way) = ways.pop() else { break };
            if self.follow(&mut way, variables, &mut ways)? {
                matches.push(self.finish(way, condition, variables)?);
            }
        }
        Ok((matches, ways.is_empty()))
    }

    /// Says whether `way` has come to its end. If it forks, its continuations go to `others`.
    fn follow<'p>(
        &mut self,
        way: &mut Way<'p>,
        variables: &Table<VariableId, Variable>,
        others: &mut Vec<Way<'p>>,
    ) -> Halting<bool> {
        loop {
            while let Some((pattern, subject)) = way.pending.pop() {
                if !self.root(way, pattern, subject, variables) {
                    return Ok(false);
                }
            }
            let has_known_key = |collection: &Unordered| {
                collection.elements.is_empty()
                    || collection.elements.iter().any(|element| way.is_closed(&element[0]))
            };
            let index = way.collections.iter().position(has_known_key).unwrap_or_default();
            if way.collections.is_empty() {
                return Ok(true);
            }
            let collection = way.collections.remove(index);
            if !self.entry(way, collection, others)? {
                return Ok(false);
            }
        }
    }

    /// Matches the root of a pattern, and says whether that can succeed.
    fn root<'p>(
        &self,
        way: &mut Way<'p>,
        pattern: &'p kcore::Term,
        subject: Term,
        variables: &Table<VariableId, Variable>,
    ) -> bool {
        match pattern {
            kcore::Term::Literal(literal) => {
                way.require(self.algebra.equal(&self.algebra.literal(literal), &subject))
            }
            kcore::Term::Variable(variable) | kcore::Term::As(_, variable) => {
                if let kcore::Term::As(inner, _) = pattern {
                    way.pending.push((inner, subject.clone()));
                }
                if let Some(value) = &way.bindings[variable.index()] {
                    return way.require(self.algebra.equal(value, &subject));
                }
                let sort = variables[*variable].sort;
                let fits = way.require(self.algebra.has_sort(&subject, sort));
                way.bindings[variable.index()] = fits.then(|| self.narrowed(subject, sort));
                fits
            }
            kcore::Term::Apply(symbol, arguments) => {
                self.application(way, pattern, *symbol, arguments, subject)
            }
        }
    }

    fn application<'p>(
        &self,
        way: &mut Way<'p>,
        pattern: &'p kcore::Term,
        id: SymbolId,
        arguments: &'p [kcore::Term],
        subject: Term,
    ) -> bool {
        let symbol = &self.signature().symbols[id];
        let is_overloaded = symbol.kind == SymbolKind::Anywhere && self.algebra.is_only_overloaded(id);
        if symbol.kind == SymbolKind::Constructor || is_overloaded {
            let heads = Heads::new(self.signature(), symbol.overloads.iter().copied().chain([id]));
            if !way.require(self.algebra.has_heads(&subject, &heads)) {
                return false;
            }
            let fields = (0..arguments.len()).map(|index| self.field(&subject, &heads, index));
            way.pending.extend(arguments.iter().zip(fields).rev());
            return true;
        }
        if !way.is_closed(pattern) {
            if let Some(is_possible) = self.collection(way, pattern, symbol.sort, &subject) {
                return is_possible;
            }
            let is_same = match subject.operator() {
                Operator::Call(other) | Operator::Constructor(other) => other == id,
                Operator::Builtin(hook) => hook == Hook::KAppend && id == SymbolId::APPEND,
                _ => false,
            };
            if is_same {
                way.pending.extend(arguments.iter().zip(subject.arguments().iter().cloned()).rev());
                return true;
            }
        }
        way.deferred.push((pattern, subject));
        true
    }

    /// `None` unless `pattern` is elements of a collection, and at most one term for the rest.
    fn collection<'p>(
        &self,
        way: &mut Way<'p>,
        pattern: &'p kcore::Term,
        sort: SortId,
        subject: &Term,
    ) -> Option<bool> {
        let (mut elements, mut frame) = (Vec::new(), None);
        for part in self.parts(pattern) {
            match part {
                Part::Element(element) => elements.push(element),
                Part::Rest(rest) if frame.is_none() && rest != pattern => {
                    frame = Some((elements.len(), rest))
                }
                Part::Rest(_) => return None,
            }
        }
        if !way.require(self.algebra.has_sort(subject, sort)) {
            return Some(false);
        }
        let (subject, scope) = (self.narrowed(subject.clone(), sort), self.algebra.plain());
        if self.signature().domain(sort) != Some(kcore::Domain::List) {
            way.collections.push(Unordered { elements, frame: frame.map(|(_, rest)| rest), subject });
            return Some(true);
        }
        let (length, front) = (elements.len(), frame.map_or(elements.len(), |(front, _)| front));
        if !way.require(scope.has_size(&subject, length as u32, frame.is_none())) {
            return Some(false);
        }
        for (position, element) in elements.into_iter().enumerate() {
            let index = position as i32 - if position < front { 0 } else { length as i32 };
            way.pending.push((&element[0], scope.item(&subject, index)));
        }
        let middle = || scope.middle(&subject, front as u32, (length - front) as u32);
        way.pending.extend(frame.map(|(_, rest)| (rest, middle())));
        Some(true)
    }

    pub(super) fn parts<'p>(&self, pattern: &'p kcore::Term) -> Vec<Part<'p>> {
        let kcore::Term::Apply(symbol, arguments) = pattern else { return vec![Part::Rest(pattern)] };
        match self.signature().symbols[*symbol].hook() {
            Some(Hook::ListUnit | Hook::MapUnit | Hook::SetUnit) => Vec::new(),
            Some(Hook::ListElement | Hook::MapElement | Hook::SetElement) => vec![Part::Element(arguments)],
            Some(Hook::ListConcat | Hook::MapConcat | Hook::SetConcat) => {
                arguments.iter().flat_map(|argument| self.parts(argument)).collect()
            }
            _ => vec![Part::Rest(pattern)],
        }
    }

    /// Takes one entry out of a map or set, by its key if that is known.
    fn entry<'p>(
        &mut self,
        way: &mut Way<'p>,
        mut collection: Unordered<'p>,
        others: &mut Vec<Way<'p>>,
    ) -> Halting<bool> {
        let subject = collection.subject.clone();
        if collection.elements.is_empty() {
            way.pending.extend(collection.frame.map(|frame| (frame, subject.clone())));
            return Ok(
                collection.frame.is_some() || way.require(self.algebra.plain().has_size(&subject, 0, true))
            );
        }
        let known = collection.elements.iter().position(|element| way.is_closed(&element[0]));
        let element = collection.elements.remove(known.unwrap_or_default());
        let selections = if known.is_some() {
            let (key, domain) = self.with_domain(|this| this.build(&element[0], &way.bindings[..]))?;
            way.conditions.push(domain);
            self.select(&subject, &key)
        } else {
            self.algebra.plain().each(&subject).0
        };
        for selection in selections {
            let mut fork = way.clone();
            fork.conditions.push(selection.condition);
            let rest = self.without(&subject, &selection.key);
            fork.collections.push(Unordered { subject: rest, ..collection.clone() });
            fork.pending.extend(element[1..].iter().zip(slice::from_ref(&selection.value).iter().cloned()));
            fork.pending.extend(known.is_none().then_some((&element[0], selection.key)));
            others.push(fork);
        }
        Ok(false)
    }

    /// Compares what was deferred, and solves for the variables that are still without a value.
    fn finish(
        &mut self,
        way: Way,
        condition: Option<&kcore::Term>,
        variables: &Table<VariableId, Variable>,
    ) -> Halting<Match> {
        let Way { bindings, mut conditions, deferred, .. } = way;
        let mut witnesses = Vec::new();
        let mut unknown = |Variable { name, sort }: &Variable| {
            witnesses.push(self.algebra.fresh(name, *sort));
            witnesses[witnesses.len() - 1].clone()
        };
        let values = bindings.into_iter().zip(variables.values());
        let mut values: Vec<Term> =
            values.map(|(value, variable)| value.unwrap_or_else(|| unknown(variable))).collect();
        for (pattern, subject) in deferred {
            let (built, domain) = self.with_domain(|this| this.build(pattern, &values[..]))?;
            conditions.extend([domain, self.algebra.equal(&built, &subject)]);
        }
        conditions.push(self.condition(condition, &values)?);
        let mut condition = self.apply_lemmas(self.algebra.all(conditions))?;
        loop {
            witnesses.retain(|witness| condition.contains(witness));
            let mut solution = self.solve(&condition, |variable| witnesses.contains(variable));
            // Narrowing a witness would bring in unknowns that are not witnesses.
            let mentioned = condition.variables();
            solution.retain(|_, value| value.variables().iter().all(|variable| mentioned.contains(variable)));
            if solution.is_empty() {
                return Ok(Match { values, condition, witnesses });
            }
            let (solved, domain) = self.with_domain(|this| this.instantiate(&condition, &solution))?;
            condition = self.algebra.and(&solved, &domain);
            values = values.iter().map(|value| self.algebra.plain().substitute(value, &solution)).collect();
        }
    }
}

/// Whether two terms are near enough to be compared in earnest.
fn resembles(value: &Term, subject: &Term) -> bool {
    value == subject
        || match (value.head(), subject.head()) {
            (Some(a), Some(b)) => a == b && !(value.is_ground() && subject.is_ground()),
            // The frame of a claim is hardly ever a longer computation that ends in it.
            (None, Some(SymbolId::THEN)) => value.as_variable().is_none(),
            _ => true,
        }
}
