//! A part of a configuration, seen alike whether it is a run's value or a proof's term.

use std::iter;

use kcore::value::View;
use kcore::{CellId, Domain, Multiplicity, Signature, SortId, SymbolId, Theory, Value};
use kite_symbolic::term::{Operator, Term};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Part {
    Ground(Value),
    Symbolic(Term),
}

/// What a collection is made of.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Member {
    Entry(Part, Part),
    Element(Part),
    /// Any number of members, which a proof does not know.
    Unknown(Part),
}

/// One cell of a configuration.
#[derive(Clone, PartialEq, Eq)]
pub struct Instance {
    pub cell: CellId,
    /// What tells it from the others in a map of repeated cells.
    pub key: Option<Part>,
    /// The cell with its tags, or an unknown that stands for such cells.
    pub whole: Part,
}

impl Part {
    /// `None` for a term whose root is not known.
    pub fn head(&self) -> Option<SymbolId> {
        match self {
            Part::Ground(value) => Some(value.head()),
            Part::Symbolic(term) => term.head(),
        }
    }

    pub fn sort(&self, signature: &Signature) -> SortId {
        match self {
            Part::Ground(value) => signature.symbols[value.head()].sort,
            Part::Symbolic(term) => term.sort(),
        }
    }

    /// `None` if it has an unknown.
    pub fn value(&self) -> Option<Value> {
        match self {
            Part::Ground(value) => Some(value.clone()),
            Part::Symbolic(term) => term.to_value(),
        }
    }

    /// An argument of a constructor.
    pub fn field(&self, index: usize) -> Option<Part> {
        match self {
            Part::Ground(value) => value.fields().get(index).cloned().map(Part::Ground),
            Part::Symbolic(term) => term.head().and(term.arguments().get(index)).cloned().map(Part::Symbolic),
        }
    }

    /// The first item of a sequence, and the sequence that follows it.
    pub fn split(&self) -> Option<(Part, Part)> {
        self.head().filter(|&head| head == SymbolId::THEN).and(self.field(0).zip(self.field(1)))
    }

    /// A sequence, and then what is left of it after each of its items.
    pub fn tails(&self) -> impl Iterator<Item = Part> + use<> {
        iter::successors(Some(self.clone()), |tail| Some(tail.split()?.1))
    }

    /// The known items at the front of a sequence.
    pub fn items(&self) -> impl Iterator<Item = Part> + use<> {
        self.tails().filter_map(|tail| Some(tail.split()?.0))
    }

    /// `None` unless it is a map, a set or a list.
    pub(crate) fn members(&self, signature: &Signature) -> Option<Vec<Member>> {
        let ground = |value: &Value| Part::Ground(value.clone());
        match self {
            Part::Ground(value) => Some(match value.view(signature) {
                View::Map(map) => {
                    map.iter().map(|(key, to)| Member::Entry(ground(key), ground(to))).collect()
                }
                View::Set(set) => set.iter().map(ground).map(Member::Element).collect(),
                View::List(list) => list.iter().map(ground).map(Member::Element).collect(),
                _ => return None,
            }),
            Part::Symbolic(term) => match signature.domain(term.sort())? {
                domain @ (Domain::Map | Domain::Set | Domain::List) => Some(members(term, domain)),
                _ => None,
            },
        }
    }
}

fn members(collection: &Term, domain: Domain) -> Vec<Member> {
    let part = |term: &Term| Part::Symbolic(term.clone());
    if let Operator::Union | Operator::Concat = collection.operator() {
        collection.arguments().iter().flat_map(|operand| members(operand, domain)).collect()
    } else if let Some(entries) = collection.as_entries() {
        let member = |(key, value)| match domain {
            Domain::Map => Member::Entry(part(key), part(value)),
            _ => Member::Element(part(key)),
        };
        entries.iter().map(member).collect()
    } else if let Some(items) = collection.as_items() {
        items.iter().map(part).map(Member::Element).collect()
    } else {
        vec![Member::Unknown(part(collection))]
    }
}

impl Instance {
    pub fn top(theory: &Theory, whole: Part) -> Instance {
        Instance { cell: theory.configuration.top, key: None, whole }
    }

    /// What it holds, unless that is other cells.
    pub fn content(&self, theory: &Theory) -> Option<Part> {
        let cell = &theory.configuration.cells[self.cell];
        if self.whole.head() != Some(cell.symbol) {
            return Some(self.whole.clone());
        }
        self.whole.field(0).filter(|_| cell.children.is_empty())
    }

    /// The cells directly inside it, but for the counter behind fresh values.
    pub fn children(&self, theory: &Theory) -> Vec<Instance> {
        let children = theory.configuration.cells[self.cell].children.iter().enumerate();
        let shown = children.filter(|(_, child)| **child != theory.configuration.counter);
        shown.flat_map(|(position, _)| self.children_at(theory, position)).collect()
    }

    fn children_at(&self, theory: &Theory, position: usize) -> Vec<Instance> {
        let cell = theory.configuration.cells[self.cell].children[position];
        let Some(place) = self.whole.field(position) else { return Vec::new() };
        let instance = |member| match member {
            Member::Entry(key, whole) => Instance { cell, key: Some(key), whole },
            Member::Element(whole) | Member::Unknown(whole) => Instance { cell, key: None, whole },
        };
        match theory.configuration.cells[cell].multiplicity {
            Multiplicity::Optional { absent } if place.head() == Some(absent) => Vec::new(),
            Multiplicity::One | Multiplicity::Optional { .. } => vec![instance(Member::Element(place))],
            Multiplicity::Many { .. } => {
                place.members(&theory.signature).into_iter().flatten().map(instance).collect()
            }
        }
    }
}

/// The way down from the top cell to another: which child to take at each level.
#[derive(Clone)]
pub struct Route(Vec<usize>);

impl Route {
    pub fn to(theory: &Theory, mut cell: CellId) -> Route {
        let mut positions = Vec::new();
        while let Some((parent, position)) = theory.configuration.parent(cell) {
            positions.insert(0, position);
            cell = parent;
        }
        Route(positions)
    }

    /// What the first cell that it leads to holds.
    pub fn content(&self, theory: &Theory, top: &Part) -> Option<Part> {
        self.follow(theory, top).first()?.0.content(theory)
    }

    /// Every cell that it leads to, each with the nearest cell around it that has a key.
    pub(crate) fn follow(&self, theory: &Theory, top: &Part) -> Vec<(Instance, Option<Instance>)> {
        let mut found = vec![(Instance::top(theory, top.clone()), None)];
        for &position in &self.0 {
            let below = |(parent, owner): (Instance, Option<Instance>)| {
                let children = parent.children_at(theory, position);
                let owner = if parent.key.is_some() { Some(parent) } else { owner };
                children.into_iter().map(move |child| (child, owner.clone()))
            };
            found = found.into_iter().flat_map(below).collect();
        }
        found
    }
}
