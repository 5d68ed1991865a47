//! Builds maps, sets and lists. A right side mostly puts back what the left side took out, so the
//! collection is updated where it changed, and otherwise left alone.

use std::collections::BTreeSet;

use kcore::builtin::LIST_LIMIT;
use kcore::matching::Node;
use kcore::{Domain, Hook, Literal, SortId, SymbolId, Term};
use kite_runtime::{Representation, Routine};

use super::knowledge::Held;
use super::partial::Form;
use super::term::Position;
use super::{Partial, Paths, Scope, Translator};
use crate::ir::{Comparison, Op};

/// An evaluated operand of a concatenation.
enum Operand {
    /// The symbol for one element, with its hook and arguments.
    Element(SymbolId, Hook, Vec<Partial>),
    Collection(Partial),
}

impl Operand {
    fn key(&self) -> Option<Partial> {
        match self {
            Operand::Element(_, _, arguments) => Some(arguments[0]),
            Operand::Collection(_) => None,
        }
    }
}

impl<'p> Translator<'p> {
    pub fn concatenation(
        &mut self,
        symbol: SymbolId,
        arguments: &[Term],
        scope: &Scope<'p>,
    ) -> Option<Partial> {
        let symbols = &self.plan.theory.signature.symbols;
        let (mut terms, mut pending) = (Vec::new(), Vec::from_iter(arguments.iter().rev()));
        while let Some(term) = pending.pop() {
            match term {
                Term::Apply(inner, arguments) if *inner == symbol => pending.extend(arguments.iter().rev()),
                _ => terms.push(term),
            }
        }
        let vacated = self.vacate(&terms, scope);
        let mut operands = Vec::new();
        for term in terms {
            operands.push(match (term, vacated) {
                (_, Some((frame, rest))) if term == frame => Operand::Collection(rest),
                (Term::Apply(inner, arguments), _)
                    if let Some(hook @ (Hook::MapElement | Hook::SetElement | Hook::ListElement)) =
                        symbols[*inner].hook() =>
                {
                    Operand::Element(*inner, hook, self.values(arguments, scope)?)
                }
                _ => Operand::Collection(self.value(term, scope)?),
            });
        }
        let is_empty = |operand: &Operand| matches!(*operand, Operand::Collection(rest) if self.as_constant(rest).is_some());
        if !operands.iter().all(is_empty) {
            operands.retain(|operand| !is_empty(operand));
        }
        self.put_back(&mut operands);
        let hook = symbols[symbol].hook()?;
        let mut whole = None;
        for operand in operands {
            let part = match operand {
                Operand::Element(_, Hook::SetElement, arguments) if let Some(set) = whole => {
                    whole = Some(self.insert(set, arguments[0]));
                    continue;
                }
                Operand::Element(element, Hook::ListElement, arguments) if let Some(list) = whole => {
                    whole = Some(self.push_back(list, arguments[0], |this| {
                        let part = this.builtin(element, Hook::ListElement, &arguments, scope);
                        this.builtin(symbol, hook, &[list, part], scope);
                    }));
                    continue;
                }
                Operand::Element(symbol, hook, arguments) => self.builtin(symbol, hook, &arguments, scope),
                Operand::Collection(collection) => collection,
            };
            whole = Some(whole.map_or(part, |whole| self.builtin(symbol, hook, &[whole, part], scope)));
        }
        whole
    }

    /// Has a map let go of the values that are about to be replaced by updates of themselves, so that those can
    /// be done in place. It returns the variable for the rest of the map, and what that is now.
    fn vacate<'t>(&mut self, terms: &[&'t Term], scope: &Scope) -> Option<(&'t Term, Partial)> {
        let (mut frame, mut keys) = (None, Vec::new());
        for &term in terms {
            match term {
                Term::Variable(rest) => frame = Some((term, self.occurrence(*rest, scope))),
                Term::Apply(_, entry)
                    if let [Term::Variable(key), value] = &entry[..]
                        && self.updates(value) =>
                {
                    keys.push(self.occurrence(*key, scope));
                }
                _ => {}
            }
        }
        let (term, mut map) = frame?;
        let mut taken = Vec::new();
        while let Form::Without { collection, key, value } = *self.form(map) {
            taken.push((key, value));
            map = collection;
        }
        if matches!(self.form(map), Form::Focused { .. }) {
            return None;
        }
        for (key, value) in taken.iter_mut().filter(|(key, _)| keys.contains(key)) {
            *value = self.zero();
            map = self.update_now(map, *key, *value);
        }
        Some((
            term,
            taken.into_iter().rfold(map, |collection, (key, value)| {
                self.partial(Form::Without { collection, key, value })
            }),
        ))
    }

    /// Translates `map[key <- function(operands)]`. If the function may update what has been looked up under that key,
    /// the map first lets go of it.
    pub fn update_by_call(
        &mut self,
        [map, key]: [&Term; 2],
        function: SymbolId,
        operands: &[Term],
        scope: &Scope<'p>,
    ) -> Option<Partial> {
        let (mut map, key) = (self.value(map, scope)?, self.value(key, scope)?);
        let callee =
            Scope::new(&self.plan.functions[&function].tree, self.values(operands, scope)?, scope.rule);
        if !self.is_fixed_key(key) && self.has_looked_up(map, key) && self.may_update(&callee) {
            let zero = self.zero();
            map = self.update_now(map, key, zero);
        }
        let paths = self.call(function, callee.subjects, scope.rule, Position::Inner);
        let value =
            self.join(paths, self.plan.representation(self.plan.theory.signature.symbols[function].sort))?;
        Some(self.update(map, key, value))
    }

    fn has_looked_up(&mut self, map: Partial, key: Partial) -> bool {
        let lookup = self.lookup(map, key);
        matches!(self.form(lookup), Form::Lookup { .. }) && self.is_built(lookup)
    }

    /// Whether an equation that may apply to the subjects of `scope` changes something in place.
    fn may_update(&mut self, scope: &Scope) -> bool {
        let mut pending = BTreeSet::from([scope.tree.root]);
        while let Some(id) = pending.pop_last() {
            match &scope.tree.nodes[id] {
                Node::Apply { right, .. } if self.updates(right) => return true,
                Node::Apply { .. } | Node::Next(_) => {}
                _ => pending.extend(self.feasible(scope, id)),
            }
        }
        false
    }

    /// Whether a value of this sort is costly to copy, and need not be if it has one owner.
    pub fn changes_in_place(&self, sort: SortId) -> bool {
        matches!(
            self.plan.theory.signature.domain(sort),
            Some(Domain::Map | Domain::Set | Domain::List | Domain::Bytes | Domain::String)
        )
    }

    /// Whether `term` may change in place a collection or a string that it is given.
    fn updates(&self, term: &Term) -> bool {
        let signature = &self.plan.theory.signature;
        let mut found = false;
        term.walk(&mut |part| {
            if let Term::Apply(symbol, arguments) = part {
                let symbol = &signature.symbols[*symbol];
                found |= self.changes_in_place(symbol.sort) && !symbol.is_head() && !arguments.is_empty();
            }
        });
        found
    }

    /// Moves into what is left of a matched collection the elements that were taken from it.
    fn put_back(&mut self, operands: &mut Vec<Operand>) {
        let frame = operands.iter().enumerate().find_map(|(index, operand)| match *operand {
            Operand::Collection(rest)
                if matches!(self.form(rest), Form::Without { .. } | Form::Middle { .. }) =>
            {
                Some((index, rest))
            }
            _ => None,
        });
        let Some((mut index, rest)) = frame else { return };
        let Form::Middle { list, mut front, mut back } = *self.form(rest) else {
            operands.remove(index);
            let restored = self.restore(rest, operands);
            return operands.insert(0, Operand::Collection(restored));
        };
        let is_item = |operand: Option<&Operand>, index: i32| matches!(operand, Some(Operand::Element(_, _, item)) if *self.form(item[0]) == Form::Element { list, index });
        while back > 0 && is_item(operands.get(index + 1), -(back as i32)) {
            operands.remove(index + 1);
            back -= 1;
        }
        while front > 0 && index > 0 && is_item(operands.get(index - 1), front as i32 - 1) {
            (index, front) = (index - 1, front - 1);
            operands.remove(index);
        }
        let middle = if front + back == 0 { list } else { self.partial(Form::Middle { list, front, back }) };
        operands[index] = Operand::Collection(middle);
    }

    /// `rest` with those of `operands` whose keys were taken out of it.
    fn restore(&mut self, rest: Partial, operands: &mut Vec<Operand>) -> Partial {
        let Form::Without { collection, key, value: old } = *self.form(rest) else { return rest };
        let position = operands.iter().position(|operand| operand.key() == Some(key));
        if let Form::Focused { present, others, .. } = *self.form(collection)
            && self.focus_is_set()
            && let Some(index) =
                position.or_else(|| operands.iter().position(|operand| operand.key().is_some()))
            && let Some(entry) = operands.remove(index).key()
        {
            return self.partial(Form::Focused { present, entry, others });
        }
        let new = match position.map(|index| operands.remove(index)) {
            Some(Operand::Element(_, _, arguments)) => Some(arguments.get(1).copied().unwrap_or(old)),
            _ => None,
        };
        let restored = self.restore(collection, operands);
        // Any entry but the focus is changed among the others.
        let (focus, target) = match self.form(restored).clone() {
            Form::Focused { present, entry, others } if self.key_of(entry) != key => {
                (Some((present, entry)), others)
            }
            _ => (None, restored),
        };
        let changed = match (new, self.form(target).clone()) {
            (Some(new), _) if new == old => target,
            (Some(entry), Form::Focused { present, others, .. }) if self.key_of(entry) == key => {
                self.partial(Form::Focused { present, entry, others })
            }
            (Some(new), _) => self.update(target, key, new),
            (None, _) => self.partial(Form::Without { collection: target, key, value: old }),
        };
        focus.map_or(changed, |(present, entry)| {
            self.partial(Form::Focused { present, entry, others: changed })
        })
    }

    /// Whether specialised code can tell `key` from every other such key.
    pub fn is_fixed_key(&self, key: Partial) -> bool {
        self.program.is_some()
            && matches!(self.form(key), Form::Literal(Literal::Int(_) | Literal::Token { .. }))
    }

    /// Under a fixed key, the entry is kept in a variable until the whole map is needed.
    pub fn update(&mut self, map: Partial, key: Partial, value: Partial) -> Partial {
        if !self.is_fixed_key(key) {
            return self.update_now(map, key, value);
        }
        let map = self.without_update(map, key);
        self.partial(Form::Updated { map, key, value })
    }

    /// `map` less its update of `key`, unless that has been made already.
    fn without_update(&mut self, map: Partial, key: Partial) -> Partial {
        match *self.form(map) {
            _ if self.is_built(map) => map,
            Form::Updated { map, key: other, .. } if other == key => map,
            Form::Updated { map, key: other, value } => {
                let map = self.without_update(map, key);
                self.partial(Form::Updated { map, key: other, value })
            }
            _ => map,
        }
    }

    pub fn is_built(&self, partial: Partial) -> bool {
        self.known.vars.contains_key(&(partial, Held::Boxed))
    }

    pub fn update_now(&mut self, map: Partial, key: Partial, value: Partial) -> Partial {
        let (arguments, heads) = ([self.boxed(map), self.boxed(key), self.boxed(value)], self.heads(map));
        let var = self.routine(Routine::Update, &arguments, &heads);
        self.dynamic(var, &heads)
    }

    /// An element that has just been looked up is not looked for again.
    pub fn insert(&mut self, set: Partial, element: Partial) -> Partial {
        let lookup = self.lookup(set, element);
        let is_looked_up = self.has_looked_up(set, element);
        let (found, missing) = if is_looked_up { self.is_present(lookup) } else { self.decided(false) };
        let mut paths: Paths = found.into_iter().map(|edge| (edge, set)).collect();
        if self.merge(missing).is_some() {
            let larger = self.extend(Routine::Insert, set, element);
            paths.extend(self.path(larger));
        }
        self.join(paths, Representation::Value).expect("a set has an element or lacks it")
    }

    /// Adds `item` at the back, where the list has room. Elsewhere `concatenate` is to report that it has none.
    fn push_back(&mut self, list: Partial, item: Partial, concatenate: impl FnOnce(&mut Self)) -> Partial {
        let size = vec![self.boxed(list)];
        let operands = [self.raw(Op::Routine(Routine::ListSize, size)), self.number(LIST_LIMIT as i64)];
        let (roomy, full) = self.compare(Comparison::Below, operands);
        self.mark_cold(&full);
        self.merge(full);
        concatenate(self);
        self.merge(roomy);
        self.extend(Routine::Push, list, item)
    }

    fn extend(&mut self, routine: Routine, collection: Partial, item: Partial) -> Partial {
        let (arguments, heads) = ([self.boxed(collection), self.boxed(item)], self.heads(collection));
        let var = self.routine(routine, &arguments, &heads);
        self.dynamic(var, &heads)
    }

    pub fn has_key(&mut self, collection: Partial, key: Partial) -> Paths {
        let lookup = self.lookup(collection, key);
        let outcome = self.is_present(lookup);
        self.booleans(outcome)
    }

    /// Looks `key` up, and leaves it to `otherwise` to find a value if it is missing.
    pub fn lookup_or(
        &mut self,
        map: Partial,
        key: Partial,
        otherwise: impl FnOnce(&mut Self) -> Option<Partial>,
    ) -> Paths {
        let value = self.lookup(map, key);
        let (found, missing) = self.is_present(value);
        let mut paths: Paths = found.into_iter().map(|edge| (edge, value)).collect();
        if let Some(default) = self.merge(missing).and_then(|()| otherwise(self)) {
            paths.extend(self.path(default));
        }
        paths
    }
}
