//! Equality of terms of any sorts. It takes constructors apart, and hands builtin data to its own theory.

use kcore::{Domain, Hook, SortId, SymbolId, Value};
use rustc_hash::FxHashSet;

use super::sorts::uncast;
use super::{Algebra, application};
use crate::term::{Operator, Term};

impl Algebra {
    pub fn equal(&self, left: &Term, right: &Term) -> Term {
        if left == right || left.is_ground() && right.is_ground() {
            return Term::from(left == right);
        }
        if !self.is_equal_by_arguments(left, right) {
            return self.equal_at_root(left, right);
        }
        let (mut pending, mut seen, mut conjuncts) = (vec![(left, right)], FxHashSet::default(), Vec::new());
        while let Some((left, right)) = pending.pop() {
            if left == right || !seen.insert((left, right)) {
                continue;
            }
            if !(left.is_ground() && right.is_ground()) && self.is_equal_by_arguments(left, right) {
                pending.extend(left.arguments().iter().zip(right.arguments()));
                continue;
            }
            match self.equal(left, right) {
                formula if formula.is_false() => return formula,
                formula => conjuncts.push(formula),
            }
        }
        self.all(conjuncts)
    }

    /// Whether the two are equal exactly if their arguments are.
    fn is_equal_by_arguments(&self, left: &Term, right: &Term) -> bool {
        match (left.operator(), right.operator()) {
            (Operator::Constructor(one), Operator::Constructor(other)) => one == other,
            (Operator::Call(one), Operator::Call(other)) if one == other => {
                self.signature().symbols[one].hints.injective || self.is_only_overloaded(one)
            }
            (Operator::Builtin(one), Operator::Builtin(other)) if one == other => {
                one == Hook::StringInt2string || self.is_ideal(one)
            }
            // Equal arguments move a symbol to the same overload as they move any symbol below it.
            _ => self.shape(left).zip(self.shape(right)).is_some_and(|(one, other)| {
                let moves_as = |term: &Term, greater, lesser| {
                    term.head().is_none() && self.moves_through(greater, lesser)
                };
                moves_as(left, one, other) || moves_as(right, other, one)
            }),
        }
    }

    /// Whether arguments that fit `lesser` take `greater` to it or below it, and to no overload beside it.
    fn moves_through(&self, greater: SymbolId, lesser: SymbolId) -> bool {
        let symbols = &self.signature().symbols;
        let is_no_rival = |&other: &SymbolId| {
            let mut places = symbols[other].arguments.iter().zip(&symbols[lesser].arguments);
            self.is_overload(other, lesser)
                || places.any(|(&one, &own)| self.catalogue.heads(one).is_disjoint(self.catalogue.heads(own)))
        };
        let mut earlier = symbols[greater].overloads.iter().take_while(|other| **other != lesser);
        greater == lesser || self.is_overload(lesser, greater) && earlier.all(is_no_rival)
    }

    /// The two differ, are not both ground, and cannot be compared argument by argument.
    fn equal_at_root(&self, left: &Term, right: &Term) -> Term {
        if uncast(left) == uncast(right) {
            return Term::TRUE;
        }
        let sort = left.sort();
        let is_constructor = |term: &Term| matches!(term.operator(), Operator::Constructor(_));
        let is_data = sort == right.sort() && !is_constructor(left) && !is_constructor(right);
        match self.domain(sort).filter(|_| is_data) {
            Some(Domain::Int) => return self.equal_integers(left, right),
            Some(Domain::MInt { .. }) => return self.equal_words(left, right),
            None if sort == SortId::BOOL && right.sort() == sort => return self.equivalent(left, right),
            _ if self.are_apart(left, right) => return Term::FALSE,
            _ => {}
        }
        let by_cases = |choice: &Term, other: &Term| match other.head() {
            Some(_) => self.in_branches(choice, |branch| self.equal(branch, other)),
            None if other.as_variable().is_some() && self.domain(sort).is_none() => None,
            None => self.in_known_branches(choice, |branch| self.equal(branch, other)),
        };
        if let Some(formula) = by_cases(left, right)
            .or_else(|| by_cases(right, left))
            .or_else(|| self.equal_by_fields(left, right))
            .or_else(|| self.equal_by_fields(right, left))
        {
            return formula;
        }
        match self.domain(sort).filter(|_| is_data) {
            Some(Domain::Map | Domain::Set) => self.plain().equal_keyed(left, right),
            Some(Domain::List | Domain::Bytes | Domain::String) => {
                self.plain().equal_concatenations(left, right)
            }
            None if sort == SortId::K && right.sort() == sort => self.equal_sequences(left, right),
            _ => (self.equal_across_sorts(left, right))
                .or_else(|| self.equal_across_sorts(right, left))
                .unwrap_or_else(|| {
                    self.equation(self.without_idle_cast(left), self.without_idle_cast(right))
                }),
        }
    }

    /// Compares a term with a constructor that has been given some of that term's own fields.
    fn equal_by_fields(&self, whole: &Term, built: &Term) -> Option<Term> {
        let Operator::Constructor(head) = built.operator() else { return None };
        let places = || built.arguments().iter().zip(0..);
        let is_own = |(field, index): (&Term, u16)| {
            field.operands(Operator::Field(head, index)) == Some(std::slice::from_ref(whole))
        };
        places().any(is_own).then(|| {
            let fields =
                places().map(|(field, index)| self.equal(&self.field(whole, head, index.into()), field));
            self.all(fields.chain([self.has_head(whole, head)]))
        })
    }

    /// Whether they can have no head in common. A sort without values stands for some that are left open.
    fn are_apart(&self, left: &Term, right: &Term) -> bool {
        let (signature, one, other) = (self.signature(), self.heads(left), self.heads(right));
        let are_related = signature.is_subsort(left.sort(), right.sort())
            || signature.is_subsort(right.sort(), left.sort());
        one.is_disjoint(&other) && !(are_related && (one.is_empty() || other.is_empty()))
    }

    /// A term of a wide sort meets builtin data in the data's own theory. A variable is left to be replaced.
    fn equal_across_sorts(&self, wide: &Term, data: &Term) -> Option<Term> {
        let sort = data.sort();
        let is_builtin = matches!(
            self.domain(sort),
            Some(Domain::Int | Domain::MInt { .. } | Domain::Bytes | Domain::String)
        );
        let is_wider = wide.sort() != sort && self.signature().is_subsort(sort, wide.sort());
        let applies = is_builtin && is_wider && wide.as_variable().is_none() && self.shape(data).is_none();
        let cast = applies.then(|| self.cast(wide, sort)).filter(|cast| cast.sort() == sort)?;
        Some(self.and(&self.has_sort(wide, sort), &self.equal(&cast, data)))
    }

    /// Only a cast to builtin data tells a solver anything.
    fn without_idle_cast<'t>(&self, term: &'t Term) -> &'t Term {
        if self.domain(term.sort()).is_some() { term } else { uncast(term) }
    }

    fn equivalent(&self, left: &Term, right: &Term) -> Term {
        let ((one, one_is_positive), (other, other_is_positive)) = (left.polarity(), right.polarity());
        let (formula, is_positive) = match (one.as_bool(), other.as_bool()) {
            (Some(truth), _) => (right.clone(), truth),
            (_, Some(truth)) => (left.clone(), truth),
            _ => (self.equation(one, other), one_is_positive == other_is_positive),
        };
        if is_positive { formula } else { self.not(&formula) }
    }

    /// An equality that no theory takes further.
    pub(super) fn equation(&self, left: &Term, right: &Term) -> Term {
        if left == right {
            return Term::TRUE;
        }
        if self.is_strictly_inside(left, right) || self.is_strictly_inside(right, left) {
            return Term::FALSE;
        }
        let rank = |term: &Term| (term.is_ground(), term.as_variable().is_none(), term.clone());
        let (left, right) = if rank(left) < rank(right) { (left, right) } else { (right, left) };
        if let (Some((Hook::StringInt2string, [number])), Some(text)) =
            (application(left), right.as_literal().and_then(Value::as_str))
        {
            let spelled = text.parse::<dashu_int::IBig>().ok().filter(|number| number.to_string() == text);
            return spelled.map_or(Term::FALSE, |spelled| self.equal(number, &Term::int(spelled)));
        }
        self.node(Operator::Equal, SortId::BOOL, &[left.clone(), right.clone()])
    }

    /// Whether only constructors lead from `whole` down to `part`, which is another term.
    fn is_strictly_inside(&self, part: &Term, whole: &Term) -> bool {
        let mut found = false;
        if !part.is_ground() && self.shape(whole).is_some() {
            whole.visit(|term| {
                found |= term == part;
                !found && !term.is_ground() && self.shape(term).is_some()
            });
        }
        found
    }

    /// A variable that `is_wanted`, and the term without it to which `formula` says no more than that it is
    /// equal. Every value of the term is of the variable's sort.
    pub fn solve(&self, formula: &Term, is_wanted: impl Fn(&Term) -> bool) -> Option<(Term, Term)> {
        let admit = |variable: &Term, value: Term| {
            let fits =
                self.signature().is_subsort(value.sort(), variable.sort()) && !value.contains(variable);
            fits.then(|| (variable.clone(), value))
        };
        let is_unknown = |term: &Term| term.as_variable().is_some() && is_wanted(term);
        let (atom, is_positive) = formula.polarity();
        match atom.operands(Operator::Equal) {
            None if is_unknown(atom) => admit(atom, is_positive.into()),
            Some([sum, constant])
                if is_positive && sum.operator() == Operator::Sum && constant.as_int().is_some() =>
            {
                sum.summands().1.filter(|(_, monomial)| is_unknown(monomial)).find_map(
                    |(coefficient, variable)| {
                        let sign = i8::try_from(coefficient).ok().filter(|sign| sign.abs() == 1)?;
                        let excess = self.multiply(&Term::int(sign), &self.subtract(sum, constant));
                        admit(variable, self.subtract(variable, &excess))
                    },
                )
            }
            Some([left, right]) if is_positive => {
                [(left, right), (right, left)].into_iter().find_map(|(variable, value)| {
                    is_unknown(variable).then(|| admit(variable, value.clone()))?
                })
            }
            _ => None,
        }
    }
}
