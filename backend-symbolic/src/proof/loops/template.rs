//! A configuration with holes for whatever a loop changes. It starts as the first visit, and is widened until each
//! later one fits.

use kcore::{Domain, Hook, SortId};
use rustc_hash::FxHashSet;

use super::bytes::Layout;
use super::site::Site;
use super::table::Table;
use crate::algebra::{Algebra, Substitution};
use crate::rewrite::with_room;
use crate::term::{Operator, Term};

/// Whatever differs deeper than this is one hole.
const DEEPEST: usize = 1100;

pub enum Shape {
    /// The term of the first visit.
    Kept(Term),
    /// The root of that term, over other members.
    Node(Term, Vec<Shape>),
    Number(Number),
    /// A variable.
    Unknown(Term),
    Table(Table),
    Bytes(Layout),
}

/// An integer, or a word that holds the low bits of one. The variable is an integer in both cases, so sums that a
/// loop conserves are exact whether or not its words wrap around.
#[derive(Clone)]
pub struct Number {
    pub variable: Term,
    pub sort: SortId,
}

/// Where in the configuration a shape is, as far as naming a hole and giving it a sort need to know.
#[derive(Clone)]
pub struct Position {
    pub name: String,
    /// How far along a list.
    index: Option<usize>,
    depth: usize,
    /// Every term that can stand here is of this sort.
    sort: SortId,
}

/// What does not change while a template is widened.
pub struct Surroundings {
    /// The variables of the first visit.
    pub outer: FxHashSet<Term>,
    /// The number of visits since the first.
    pub count: Term,
}

/// A template as a term.
#[derive(Default)]
pub struct Holes {
    pub numbers: Vec<Number>,
    /// All the variables, those of the numbers included.
    pub variables: Vec<Term>,
    /// Where these hold, the term has a value.
    pub domain: Vec<Term>,
    /// For each entry that a map may lack, whether it has it, and the numbers in it.
    pub optional: Vec<(Term, Vec<Number>)>,
}

impl Surroundings {
    /// Whether a hypothesis with these holes can mention a variable.
    pub fn is_in_scope(&self, holes: &Holes, variable: &Term) -> bool {
        self.outer.contains(variable) || holes.variables.contains(variable)
    }

    /// Whether a term is the same at every visit.
    pub fn is_fixed(&self, term: &Term) -> bool {
        term.variables().iter().all(|variable| self.outer.contains(variable))
    }
}

impl Position {
    pub fn root(sort: SortId) -> Position {
        Position { name: String::new(), index: None, depth: 0, sort }
    }

    pub fn label(&self) -> String {
        self.index.map_or_else(|| self.name.clone(), |index| format!("{}[{index}]", self.name))
    }

    pub fn child(&self, name: String, sort: SortId) -> Position {
        Position { name, index: None, depth: self.depth + 1, sort }
    }

    fn member(&self, site: &Site, parent: &Term, index: usize) -> Position {
        let Operator::Constructor(symbol) = parent.operator() else {
            let member = parent.members().nth(index).filter(|_| parent.as_items().is_none());
            return match member {
                Some(member) => self.child(self.label(), member.sort()),
                None => self.child(format!("{}[{index}]", self.label()), SortId::KITEM),
            };
        };
        let theory = site.rewriter.rules.theory;
        let sorts = &theory.signature.symbols[symbol].arguments;
        if let Some(cell) = theory.configuration.cells.values().find(|cell| cell.symbol == symbol) {
            return self.child(cell.name.clone(), sorts[index]);
        }
        let is_list = sorts.len() == 2 && sorts[1] == parent.sort();
        match (is_list, sorts[index] == SortId::MAP) {
            (true, _) => {
                let along = self.index.unwrap_or(0) + index;
                Position { index: Some(along), ..self.child(self.name.clone(), sorts[index]) }
            }
            (false, true) => self.child(self.label(), sorts[index]),
            (false, false) => self.child(format!("{}.{}", self.label(), index + 1), sorts[index]),
        }
    }
}

impl Number {
    pub fn new(algebra: &Algebra, name: &str, sort: SortId) -> Number {
        Number { variable: algebra.fresh(name, SortId::INT), sort }
    }

    pub fn build(&self, algebra: &Algebra, holes: &mut Holes) -> Term {
        holes.numbers.push(self.clone());
        holes.variables.push(self.variable.clone());
        match self.sort {
            SortId::INT => self.variable.clone(),
            sort => {
                algebra.plain().builtin(Hook::MintInteger, sort, std::slice::from_ref(&self.variable)).term
            }
        }
    }
}

impl Shape {
    /// One that fits any term of this sort.
    pub fn hole(algebra: &Algebra, position: &Position, sort: SortId) -> Shape {
        match sort == SortId::INT || algebra.width(sort) > 0 {
            true => Shape::Number(Number::new(algebra, &position.label(), sort)),
            false => Shape::Unknown(algebra.fresh(&position.label(), sort)),
        }
    }

    /// Makes room for `term`, in all but the contents of byte strings. Returns whether a hole was added.
    pub fn widen(
        &mut self,
        site: &mut Site,
        around: &Surroundings,
        position: &Position,
        term: &Term,
    ) -> bool {
        let algebra = site.algebra();
        let is_of = |sort| algebra.signature().is_subsort(term.sort(), sort);
        let (fits, sort) = match self {
            Shape::Kept(kept) => {
                let (kept, now) = (kept.clone(), site.narrowed(kept));
                if now == *term {
                    return false;
                }
                if let Some(opened) = Shape::opened(site, position, &kept, term) {
                    *self = opened;
                    return self.widen(site, around, position, term);
                }
                let is_scalar = crate::smt::is_scalar(algebra.signature(), term.sort());
                ((is_scalar && site.are_equal(&now, term)).then_some(false), kept.sort())
            }
            Shape::Node(root, members) if has_root(term, root) => {
                let mut is_wider = false;
                for (index, (shape, member)) in members.iter_mut().zip(term.members()).enumerate() {
                    if !matches!(shape, Shape::Kept(kept) if kept == member) {
                        let position = position.member(site, root, index);
                        is_wider |= with_room(|| shape.widen(site, around, &position, member));
                    }
                }
                return is_wider;
            }
            Shape::Node(root, _) => (None, root.sort()),
            Shape::Number(number) => ((term.sort() == number.sort).then_some(false), number.sort),
            Shape::Unknown(variable) => (is_of(variable.sort()).then_some(false), variable.sort()),
            Shape::Table(table) => {
                (is_of(table.sort()).then(|| table.widen(site, around, position, term)), table.sort())
            }
            Shape::Bytes(layout) => (layout.has_size_of(site, term).then_some(false), SortId::BYTES),
        };
        fits.unwrap_or_else(|| {
            *self = Shape::hole(&algebra, position, if is_of(sort) { sort } else { position.sort });
            true
        })
    }

    /// `kept` as a shape whose parts can be widened, if `other` has such parts too.
    fn opened(site: &Site, position: &Position, kept: &Term, other: &Term) -> Option<Shape> {
        let domain = site.rewriter.signature().domain(kept.sort()).filter(|_| kept.sort() == other.sort());
        match (kept.operator(), domain) {
            _ if position.depth > DEEPEST => None,
            (_, Some(Domain::Map)) => Some(Shape::Table(Table::of(kept))),
            (_, Some(Domain::Bytes)) => Some(Shape::Bytes(Layout::of(kept, position))),
            (Operator::Constructor(_) | Operator::Items(_), _) if has_root(other, kept) => {
                Some(Shape::Node(kept.clone(), kept.members().cloned().map(Shape::Kept).collect()))
            }
            _ => None,
        }
    }

    pub fn build(&self, site: &mut Site, holes: &mut Holes) -> Term {
        let algebra = site.algebra();
        match self {
            Shape::Kept(term) => term.clone(),
            Shape::Node(root, members) => {
                let build = |member: &Shape| with_room(|| member.build(site, holes));
                algebra.plain().rebuild(root, &members.iter().map(build).collect::<Vec<_>>())
            }
            Shape::Number(number) => number.build(&algebra, holes),
            Shape::Unknown(variable) => {
                holes.variables.push(variable.clone());
                variable.clone()
            }
            Shape::Table(table) => table.build(site, holes),
            Shape::Bytes(layout) => layout.build(site, holes),
        }
    }

    /// Adds what stands in each hole in `term`. A number is given as the word that it is there.
    pub fn read(&self, site: &mut Site, term: &Term, values: &mut Substitution) {
        let mut pending = vec![(self, term.clone())];
        while let Some((shape, term)) = pending.pop() {
            match shape {
                Shape::Kept(_) => {}
                Shape::Node(_, members) => pending.extend(members.iter().zip(term.members().cloned())),
                Shape::Number(Number { variable, .. }) | Shape::Unknown(variable) => {
                    values.insert(variable.clone(), term);
                }
                Shape::Table(table) => pending.extend(table.read(site, &term, values)),
                Shape::Bytes(layout) => layout.read(site, &term, values),
            }
        }
    }

    /// Its byte strings, each with what stands in its place in `term`.
    pub fn layouts<'s>(&'s mut self, site: &Site, term: &Term) -> Vec<(&'s mut Layout, Term)> {
        let (mut pending, mut found) = (vec![(self, term.clone())], Vec::new());
        while let Some((shape, term)) = pending.pop() {
            match shape {
                Shape::Node(_, members) => pending.extend(members.iter_mut().zip(term.members().cloned())),
                Shape::Table(table) => pending.extend(table.values(site, &term)),
                Shape::Bytes(layout) => found.push((layout, term)),
                Shape::Kept(_) | Shape::Number(_) | Shape::Unknown(_) => {}
            }
        }
        found
    }
}

pub fn has_root(term: &Term, root: &Term) -> bool {
    term.operator() == root.operator() && term.members().count() == root.members().count()
}
