//! The front of a computation: whether work is left there, and which rules are written for it. This needs no
//! rewriter, so a run that has simply ended pays next to nothing.

use itertools::Itertools;
use kcore::{Domain, Item, Rule, RuleKind, Signature, SortId, SymbolId, SymbolKind, Term, Theory};

use crate::part::Part;
use crate::rules::{self, computations, items};

/// The first two items of a computation.
pub struct Front {
    pub item: Part,
    pub next: Option<Part>,
}

/// How a rule's pattern for a computation bears on a front.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bearing {
    /// It is written for the first item.
    Item,
    /// It is written for the second, and is open about the first.
    Next,
    /// It is written for another production that looks the same as the first item's.
    Lookalike,
}

impl Front {
    pub fn of(computation: &Part) -> Option<Front> {
        let mut items = computation.items();
        Some(Front { item: items.next()?, next: items.next() })
    }

    pub fn bearing(&self, signature: &Signature, rule: &Rule, computation: &Term) -> Option<Bearing> {
        let mut patterns = items(computation);
        let (first, second) = (patterns.next()?, patterns.next());
        let Term::Variable(variable) = first else {
            return match first {
                _ if has_root(signature, first, &self.item) => Some(Bearing::Item),
                Term::Apply(symbol, _) if look_alike(signature, *symbol, self.item.head()?) => {
                    Some(Bearing::Lookalike)
                }
                _ => None,
            };
        };
        if let Some(second @ (Term::Apply(..) | Term::Literal(_))) = second {
            return has_root(signature, second, self.next.as_ref()?).then_some(Bearing::Next);
        }
        let sort = rule.variables[*variable].sort;
        let is_tested = rule.requires.iter().any(|condition| condition.variables().contains(variable));
        (signature.is_subsort(self.item.sort(signature), sort) && (sort != SortId::KITEM || is_tested))
            .then_some(Bearing::Item)
    }

    /// The steps that are written for the first item, each with its pattern for the computation.
    pub fn rules<'t>(&self, theory: &'t Theory) -> impl Iterator<Item = (&'t Rule, &'t Term)> {
        patterns(theory).filter(|(rule, k)| self.bearing(&theory.signature, rule, k) == Some(Bearing::Item))
    }

    /// Whether some step other than heating is written for the first item.
    pub fn has_meaning(&self, theory: &Theory) -> bool {
        self.rules(theory).any(|(rule, _)| !rules::is_heating(theory, rule))
    }
}

/// An item is work if it is no result, and a rule would take it further or has been forgotten. So the `done` that a
/// rule leaves is not, even if some rule takes it from before another item.
pub fn holds_work(theory: &Theory, computation: &Part) -> bool {
    let signature = &theory.signature;
    let results = signature.find_sort("KResult");
    let is_result = |item: &Part| {
        is_data(signature, item)
            || results.is_some_and(|sort| signature.is_subsort(item.sort(signature), sort))
    };
    let is_forgotten = |item: &Part| {
        results.is_some_and(|sort| signature.heads(sort).next().is_some()) && is_unmentioned(theory, item)
    };
    let is_alone = computation.items().nth(1).is_none();
    let is_awaited = |item: &Part| {
        let mut later = patterns(theory).flat_map(|(_, computation)| items(computation).skip(1));
        !is_alone && later.any(|pattern| has_root(signature, pattern, item))
    };
    let open = computation.items().filter(|item| !is_result(item));
    open.unique_by(|item| (item.head(), item.sort(signature))).any(|item| {
        let front = Front { item, next: None };
        front.rules(theory).any(|(_, pattern)| !is_alone || items(pattern).count() == 1)
            || is_awaited(&front.item)
            || is_forgotten(&front.item)
    })
}

/// Each step's pattern for each computation that it names.
pub fn patterns(theory: &Theory) -> impl Iterator<Item = (&Rule, &Term)> {
    let steps = theory.rules.values().filter(|rule| rule.kind == RuleKind::Step);
    steps.flat_map(|rule| computations(theory, &rule.left).into_iter().map(move |k| (rule, k)))
}

/// Whether it is of a builtin sort, such as `Int` or `Map`. Tokens are not.
pub fn is_data(signature: &Signature, item: &Part) -> bool {
    let sort = item.sort(signature);
    sort == SortId::BOOL || signature.domain(sort).is_some_and(|domain| domain != Domain::Token)
}

/// Whether two different productions are written in the same way.
pub fn look_alike(signature: &Signature, one: SymbolId, other: SymbolId) -> bool {
    let [this, that] = [one, other].map(|symbol| &signature.symbols[symbol].notation);
    one != other && this.items.contains(&Item::Terminal) && this.layout == that.layout
}

fn has_root(signature: &Signature, pattern: &Term, item: &Part) -> bool {
    let head = item.head().or(signature.sorts[item.sort(signature)].head);
    match pattern {
        Term::Literal(literal) => head == Some(literal.head()),
        Term::Apply(id, _) => {
            let symbol = &signature.symbols[*id];
            match symbol.kind {
                SymbolKind::Builtin(_) => symbol.sort == item.sort(signature),
                _ => head.is_some_and(|head| head == *id || symbol.overloads.contains(&head)),
            }
        }
        Term::Variable(_) | Term::As(..) => false,
    }
}

/// Whether it is an operation, or a token such as an identifier, that no rule writes out.
fn is_unmentioned(theory: &Theory, item: &Part) -> bool {
    let Some(head) = item.head() else { return false };
    let (symbol, mut found) = (&theory.signature.symbols[head], false);
    let token = match item {
        _ if symbol.kind != SymbolKind::Head(Domain::Token) => None,
        Part::Ground(value) => Some(value),
        Part::Symbolic(term) => term.as_literal(),
    };
    if token.is_none() && symbol.arguments.is_empty() {
        return false;
    }
    let token = token.and_then(|token| token.to_literal(&theory.signature));
    for side in theory.rules.values().flat_map(|rule| [&rule.left, &rule.right]) {
        side.walk(&mut |term| match term {
            Term::Apply(other, _) => found |= *other == head,
            Term::Literal(literal) => found |= token.as_ref() == Some(literal),
            _ => {}
        });
    }
    !found
}
