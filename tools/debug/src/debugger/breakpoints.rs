//! Breakpoints. Compiled code stops only after a rule that is asked for, or that can change a cell which is watched,
//! so the steps between cost nothing extra.

use std::collections::BTreeMap;

use kcore::{CellId, Hook, Multiplicity, Query, RuleId, RuleKind, SortId, Term, Theory};
use kite_llvm::Observation;

use super::execution::{Execution, Outcome};
use super::guide::SourceLine;
use crate::part::{Part, Route};

pub enum Trigger {
    /// One of these applies.
    Rules(Vec<RuleId>),
    /// A cell of this kind changes, comes or goes.
    Change(CellId, Route),
    /// The configuration matches in a way that it did not before.
    Match(Query),
    /// The program comes to this line of its own source, which its itinerary tells.
    Line(SourceLine),
}

pub struct Breakpoint {
    pub description: String,
    pub trigger: Trigger,
    /// What it found when it last looked.
    seen: Sight,
}

#[derive(PartialEq)]
enum Sight {
    Count(u64),
    Cells(Vec<Part>),
    Answers(Vec<Vec<Part>>),
}

pub struct Breakpoints<'t> {
    theory: &'t Theory,
    pub numbered: BTreeMap<u64, Breakpoint>,
    latest: u64,
    pub observation: Observation,
}

impl<'t> Breakpoints<'t> {
    pub fn new(theory: &'t Theory) -> Breakpoints<'t> {
        Breakpoints { theory, numbered: BTreeMap::new(), latest: 0, observation: Observation::new(theory) }
    }

    /// Returns its number.
    pub fn add(&mut self, description: String, trigger: Trigger) -> u64 {
        self.latest += 1;
        self.numbered.insert(self.latest, Breakpoint { description, trigger, seen: Sight::Count(0) });
        self.arm();
        self.latest
    }

    pub fn retain(&mut self, is_kept: impl Fn(u64) -> bool) {
        self.numbered.retain(|&number, _| is_kept(number));
        self.arm();
    }

    /// Those on lines, by number.
    pub fn lines(&self) -> Vec<(u64, SourceLine)> {
        let line = |(&number, breakpoint): (&u64, &Breakpoint)| match &breakpoint.trigger {
            Trigger::Line(line) => Some((number, line.clone())),
            _ => None,
        };
        self.numbered.iter().filter_map(line).collect()
    }

    /// Looks at the present state, and returns the breakpoints that find news there since they last looked.
    pub fn look(&mut self, execution: &mut dyn Execution) -> Outcome<Vec<u64>> {
        let mut hits = Vec::new();
        for (&number, Breakpoint { trigger, seen, .. }) in &mut self.numbered {
            let sight = match trigger {
                Trigger::Rules(rules) => {
                    Sight::Count(rules.iter().map(|&rule| self.observation.counts[rule]).sum())
                }
                Trigger::Change(_, route) => {
                    let cells = route.follow(self.theory, &execution.configuration()?);
                    Sight::Cells(cells.into_iter().map(|(cell, _)| cell.whole).collect())
                }
                Trigger::Match(query) => Sight::Answers(execution.answers(query)?),
                Trigger::Line(_) => continue,
            };
            let is_news = match (&*seen, &sight) {
                (Sight::Answers(old), Sight::Answers(new)) => new.iter().any(|answer| !old.contains(answer)),
                (old, new) => old != new,
            };
            hits.extend(is_news.then_some(number));
            *seen = sight;
        }
        Ok(hits)
    }

    fn arm(&mut self) {
        let theory = self.theory;
        let stops = &mut self.observation.breakpoints;
        stops.values_mut().for_each(|stop| *stop = false);
        for breakpoint in self.numbered.values() {
            let cells = match &breakpoint.trigger {
                Trigger::Rules(rules) => {
                    rules.iter().for_each(|&rule| stops[rule] = true);
                    continue;
                }
                Trigger::Change(cell, _) => vec![*cell],
                Trigger::Match(query) => cells_read(theory, query),
                Trigger::Line(_) => continue,
            };
            for family in cells.into_iter().map(|cell| Family::of(theory, cell)) {
                for (id, rule) in theory.rules.iter().filter(|(_, rule)| rule.kind == RuleKind::Step) {
                    stops[id] |= family.parts(&rule.left) != family.parts(&rule.right);
                }
            }
        }
    }
}

/// The leaves that a query writes out. If it has none, or names a whole cell, it is the top cell.
fn cells_read(theory: &Theory, query: &Query) -> Vec<CellId> {
    let (configuration, mut read) = (&theory.configuration, Vec::new());
    let mut mentions = Vec::new();
    for side in query.requires.iter().chain([&query.pattern]) {
        side.walk(&mut |term| match term {
            Term::Apply(symbol, _) => {
                let leaves = configuration.cells.iter().filter(|(_, cell)| cell.children.is_empty());
                read.extend(leaves.filter(|(_, cell)| cell.symbol == *symbol).map(|(id, _)| id));
            }
            Term::Variable(variable) | Term::As(_, variable) => mentions.push(*variable),
            Term::Literal(_) => {}
        });
    }
    let names_cell = query.variables.iter().any(|(id, variable)| {
        let is_used =
            query.reported.contains(&id) || mentions.iter().filter(|&&other| other == id).count() > 1;
        is_used && configuration.cells.ids().any(|cell| sorts(theory, cell).contains(&variable.sort))
    });
    if read.is_empty() || names_cell { vec![configuration.top] } else { read }
}

/// The sort of a cell, and that of its collection if it is repeated.
fn sorts(theory: &Theory, cell: CellId) -> Vec<SortId> {
    let cell = &theory.configuration.cells[cell];
    let collection =
        if let Multiplicity::Many { collection } = cell.multiplicity { Some(collection) } else { None };
    [theory.signature.symbols[cell.symbol].sort].into_iter().chain(collection).collect()
}

/// A cell and those around it.
struct Family<'t> {
    theory: &'t Theory,
    /// From the cell outwards.
    cells: Vec<CellId>,
}

impl<'t> Family<'t> {
    fn of(theory: &'t Theory, cell: CellId) -> Family<'t> {
        let parent = |&cell: &CellId| Some(theory.configuration.parent(cell)?.0);
        Family { theory, cells: std::iter::successors(Some(cell), parent).collect() }
    }

    /// The parts of one side of a rule that are, or may hold, the cell. A rule with the same on both leaves it alone.
    fn parts<'r>(&self, side: &'r Term) -> Vec<&'r Term> {
        let mut found = Vec::new();
        self.gather(side, self.cells.len() - 1, &mut found);
        found
    }

    /// `term` stands where the cell at this level of the family does.
    fn gather<'r>(&self, term: &'r Term, level: usize, found: &mut Vec<&'r Term>) {
        let (configuration, symbols) = (&self.theory.configuration, &self.theory.signature.symbols);
        let Term::Apply(symbol, arguments) = term else { return found.push(term) };
        match symbols[*symbol].hook() {
            Some(Hook::MapConcat | Hook::SetConcat | Hook::ListConcat) => {
                arguments.iter().for_each(|argument| self.gather(argument, level, found));
            }
            Some(Hook::MapElement | Hook::SetElement | Hook::ListElement) => {
                let (cell, key) = arguments.split_last().expect("an element has arguments");
                found.extend(key);
                self.gather(cell, level, found);
            }
            _ if level > 0 && *symbol == configuration.cells[self.cells[level]].symbol => {
                let position =
                    configuration.parent(self.cells[level - 1]).map_or(0, |(_, position)| position);
                self.gather(&arguments[position], level - 1, found);
            }
            _ => found.push(term),
        }
    }
}
