//! Finds the largest sorts for a sentence's variables that leave it some well-sorted reading.
//!
//! Each variable has a *domain*, the set of sorts that it may still have. Propagation shrinks the domains
//! to what some reading allows, which settles nearly every sentence. Only what ambiguity then remains is
//! enumerated, as the bounds that each reading adds, and bounds that others include are dropped at once.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use itertools::{EitherOrBoth, Itertools};
use kcore::{Diagnostic, Id, Table};
use rustc_hash::FxHashMap;

use super::choices::{Alternative, ChoiceId, Choices, Head, Place, VariableId};
use super::lattice::Lattice;

use crate::definition::SortId;

/// The most assignments of sorts, none including another, that are kept for any part of a sentence.
const MODEL_LIMIT: usize = 512;

pub type Model = Table<VariableId, SortId>;
pub type Domains = Table<VariableId, Rc<FixedBitSet>>;

/// The variables that a reading confines to less than their domains, in order, with what it leaves them.
type Bounds = Vec<(VariableId, Rc<FixedBitSet>)>;

/// What becomes of the bounds of rival readings.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rivals {
    /// They make one, which allows what any of them does.
    Merge,
    Keep,
}

pub struct Solver<'s> {
    lattice: &'s Lattice,
    choices: &'s Choices,
    domains: Domains,
    rivals: Rivals,
    known: FxHashMap<(ChoiceId, Place), Rc<Vec<Bounds>>>,
    /// Whether two readings were merged that both had a solution.
    has_merged: bool,
    has_overflowed: bool,
}

/// The maximal models. There are none if no reading is well sorted.
pub fn models(lattice: &Lattice, choices: &Choices) -> Result<Vec<Model>, Diagnostic> {
    let mut solver = Solver::new(lattice, choices, full_domains(lattice, choices));
    let solutions = solver.solve();
    let mut models: Vec<Model> = Vec::new();
    for bounds in solutions.iter() {
        let mut domains = solver.domains.clone();
        bounds.iter().for_each(|(variable, sorts)| domains[*variable] = sorts.clone());
        let maxima = domains.values().map(|sorts| lattice.maximal(sorts)).multi_cartesian_product();
        for model in maxima.take(MODEL_LIMIT) {
            let includes = |greater: &Model, lesser: &Model| {
                greater
                    .values()
                    .zip(lesser.values())
                    .all(|(&greater, &lesser)| lattice.is_as_general(greater, lesser))
            };
            solver.has_overflowed |= !keep_maximal(&mut models, model.into_iter().collect(), includes);
        }
    }
    if solver.has_overflowed {
        return Err(Diagnostic::error(format!(
            "the variables here can be sorted in more than {MODEL_LIMIT} ways"
        ))
        .at(choices.span(choices.root))
        .note("annotate some of them, as in `X:Int`"));
    }
    Ok(models)
}

pub fn full_domains(lattice: &Lattice, choices: &Choices) -> Domains {
    std::iter::repeat_n(Rc::new(lattice.terms.clone()), choices.variables.len()).collect()
}

/// The part of `domain` that suits `place`.
pub fn confine(lattice: &Lattice, domain: &FixedBitSet, place: Place) -> FixedBitSet {
    let mut sorts = match place {
        Place::AtMost(sort) => lattice.downset(sort).clone(),
        Place::Exactly(sort) => [sort.index()].into_iter().collect(),
    };
    sorts.intersect_with(domain);
    sorts
}

pub fn suits(lattice: &Lattice, alternative: &Alternative, place: Place) -> bool {
    alternative.sort.is_none_or(|sort| match place {
        Place::AtMost(wanted) => lattice.written.is_at_most(sort, wanted),
        Place::Exactly(wanted) => sort == wanted,
    })
}

/// Adds `new` to a set in which none includes another. Returns `false` if there is no room.
fn keep_maximal<T>(set: &mut Vec<T>, new: T, includes: impl Fn(&T, &T) -> bool) -> bool {
    if set.iter().any(|old| includes(old, &new)) {
        return true;
    }
    set.retain(|old| !includes(&new, old));
    let has_room = set.len() < MODEL_LIMIT;
    set.extend(has_room.then_some(new));
    has_room
}

impl<'s> Solver<'s> {
    pub fn new(lattice: &'s Lattice, choices: &'s Choices, domains: Domains) -> Self {
        let known = FxHashMap::default();
        Solver {
            lattice,
            choices,
            domains,
            rivals: Rivals::Merge,
            known,
            has_merged: false,
            has_overflowed: false,
        }
    }

    /// Whether `alternative` may have a well-sorted reading. The answer is exact if each domain is one sort.
    pub fn allows(&mut self, alternative: &Alternative, place: Place) -> bool {
        !self.alternative(alternative, place).is_empty()
    }

    fn solve(&mut self) -> Rc<Vec<Bounds>> {
        loop {
            let solutions = self.choice(self.choices.root, Place::ANY);
            let ([bounds], true) = (solutions.as_slice(), self.has_merged) else { return solutions };
            if bounds.is_empty() {
                self.rivals = Rivals::Keep;
            }
            bounds.iter().for_each(|(variable, sorts)| self.domains[*variable] = sorts.clone());
            self.known.clear();
            self.has_merged = false;
        }
    }

    fn choice(&mut self, choice: ChoiceId, place: Place) -> Rc<Vec<Bounds>> {
        if let Some(known) = self.known.get(&(choice, place)) {
            return known.clone();
        }
        let mut solutions = Vec::new();
        for alternative in &self.choices.table[choice].alternatives {
            for bounds in self.alternative(alternative, place) {
                self.add(&mut solutions, bounds);
            }
        }
        let solutions = Rc::new(solutions);
        self.known.insert((choice, place), solutions.clone());
        solutions
    }

    fn alternative(&mut self, alternative: &Alternative, place: Place) -> Vec<Bounds> {
        if let Head::Variable(variable) = alternative.head {
            let sorts = confine(self.lattice, &self.domains[variable], place);
            return match (sorts.is_clear(), self.domains[variable].is_subset(&sorts)) {
                (true, _) => Vec::new(),
                (_, true) => vec![Vec::new()],
                _ => vec![vec![(variable, Rc::new(sorts))]],
            };
        }
        let mut solutions = Vec::from_iter(suits(self.lattice, alternative, place).then(Vec::new));
        for operand in &alternative.operands {
            if solutions.is_empty() {
                break;
            }
            let more = self.choice(operand.choice, operand.within(place));
            let earlier = std::mem::take(&mut solutions);
            for bounds in
                itertools::iproduct!(&earlier, more.iter()).filter_map(|(first, second)| both(first, second))
            {
                self.add(&mut solutions, bounds);
                if self.has_overflowed {
                    break;
                }
            }
        }
        solutions
    }

    fn add(&mut self, solutions: &mut Vec<Bounds>, new: Bounds) {
        match (self.rivals, solutions.first_mut()) {
            (Rivals::Merge, Some(old)) => {
                self.has_merged |= *old != new;
                *old = self.either(old, &new);
            }
            _ => self.has_overflowed |= !keep_maximal(solutions, new, includes),
        }
    }

    fn either(&self, first: &Bounds, second: &Bounds) -> Bounds {
        let shared = paired(first, second).filter_map(EitherOrBoth::both);
        let unions =
            shared.map(|((variable, first), (_, second))| (*variable, Rc::new(&**first | &**second)));
        unions.filter(|(variable, sorts)| !self.domains[*variable].is_subset(sorts)).collect()
    }
}

type Bound = (VariableId, Rc<FixedBitSet>);

fn paired<'b>(first: &'b Bounds, second: &'b Bounds) -> impl Iterator<Item = EitherOrBoth<&'b Bound>> {
    first.iter().merge_join_by(second, |first, second| first.0.cmp(&second.0))
}

/// The bounds of two parts of one reading, unless they contradict each other.
fn both(first: &Bounds, second: &Bounds) -> Option<Bounds> {
    let meet = |pair: EitherOrBoth<&Bound>| match pair {
        EitherOrBoth::Left(only) | EitherOrBoth::Right(only) => Some(only.clone()),
        EitherOrBoth::Both((variable, first), (_, second)) => {
            let sorts = &**first & &**second;
            (!sorts.is_clear()).then(|| (*variable, Rc::new(sorts)))
        }
    };
    paired(first, second).map(meet).collect()
}

fn includes(looser: &Bounds, tighter: &Bounds) -> bool {
    paired(looser, tighter).all(|pair| match pair {
        EitherOrBoth::Left(_) => false,
        EitherOrBoth::Right(_) => true,
        EitherOrBoth::Both((_, looser), (_, tighter)) => tighter.is_subset(looser),
    })
}
