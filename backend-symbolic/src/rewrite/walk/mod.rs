//! Walks a decision tree over symbolic subjects, and finds every rule that may match, with its guard.
//!
//! Where a test is not decided, the walk explores what lies behind it under that hypothesis, and then goes
//! on to the alternatives under none: whoever uses the candidates takes the earlier guards away.

mod occurrence;

use std::cell::Cell;

use kcore::matching::{EntryId, Heads, Node, NodeId, OccurrenceId, Selector, Test};
use kcore::{Id, SymbolId};
use smallvec::SmallVec;

use super::build::Environment;
use super::program::{Action, Program, case};
use super::{Halting, Obligation, Rewriter};
use crate::algebra::Selection;
use crate::condition::PathCondition;
use crate::term::Term;

const RECENT: usize = 16;

/// How much of the tree is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// Every match, but for those of a greater rank than a certain one.
    Every,
    /// The matches up to the first certain one.
    First,
    /// As `First`, and none of a greater rank than an undecided one.
    Equation,
}

/// A way in which a rule may match.
pub struct Candidate<'p> {
    pub action: &'p Action,
    /// Where it matches and its condition holds. It is `true` if the path condition entails that.
    pub guard: Term,
    /// Where it is known to match in some way. A guard about an unknown entry says less.
    pub coverage: Term,
    /// Indexed by the action's variables. Only those that applying it needs are filled in.
    pub values: SmallVec<[Term; 8]>,
    /// It is an equation whose `concrete` or `symbolic` attribute is not met.
    pub waits: bool,
    /// It picks an entry from a collection whose order in a run is not known.
    pub is_arbitrary: bool,
}

#[derive(Default)]
pub struct Found<'p> {
    pub candidates: SmallVec<[Candidate<'p>; 1]>,
    /// What the tests need, each with the rank of the first rule that makes the test.
    obligations: Vec<(u32, Obligation)>,
    is_hasty: bool,
}

impl Found<'_> {
    /// In haste, the solver is asked about a rule's condition and not about its pattern.
    pub fn hasty(is_hasty: bool) -> Self {
        Found { is_hasty, ..Found::default() }
    }
}

struct Walk<'w, 'p> {
    program: &'p Program,
    subjects: &'w [Term],
    /// Occurrences that have been found, each in the slot that its id gives.
    recent: [Cell<Option<(OccurrenceId, &'w Term)>>; RECENT],
    search: Search,
    found: &'w mut Found<'p>,
    /// Rules of this rank or a greater one no longer matter.
    limit: u32,
    selected: Vec<(EntryId, Selection)>,
    /// How many of the selections are from collections of unknown order.
    unordered: usize,
    /// The heads that undecided switches have supposed.
    supposed: Vec<(OccurrenceId, &'p Heads)>,
    guards: Vec<Term>,
    /// For each unknown entry selected: its key, its guard, and that its collection has some entry.
    unknown: Vec<[Term; 3]>,
    /// How many of the guards the solver has been asked about, and has left open.
    asked: usize,
    /// The path condition without the guards, while there are any.
    base: Option<PathCondition>,
}

impl<'r> Rewriter<'r> {
    #[inline]
    pub(super) fn walk<'p>(
        &mut self,
        program: &'p Program,
        subjects: &[Term],
        search: Search,
        found: &mut Found<'p>,
    ) -> Halting<()> {
        let (recent, selected, unordered, supposed, guards, unknown) = Default::default();
        let (limit, asked, base) = (u32::MAX, 0, None);
        let mut walk = Walk {
            program,
            subjects,
            recent,
            search,
            found,
            limit,
            selected,
            unordered,
            supposed,
            guards,
            unknown,
            asked,
            base,
        };
        walk.explore(self, program.tree.root, None)
    }

    /// Each way in which an equation may apply to a call.
    pub(super) fn every_equation(&mut self, symbol: SymbolId, arguments: &[Term]) -> Halting<Found<'r>> {
        let mut found = Found::default();
        self.walk(self.rules.program(symbol)?, arguments, Search::Every, &mut found)?;
        Ok(found)
    }

    /// Takes on the obligations of the tests that a run makes before it applies a rule of this rank.
    #[inline]
    pub(super) fn keep_obligations(&mut self, found: &mut Found, last: u32) {
        if found.obligations.is_empty() {
            return;
        }
        for (rank, obligation) in found.obligations.drain(..).filter(|(rank, _)| *rank <= last) {
            let earlier = found.candidates.iter().filter(|other| other.action.rank < rank && !other.waits);
            let condition =
                self.algebra.any(earlier.map(|other| other.guard.clone()).chain([obligation.condition]));
            self.obligations.push(Obligation { condition, ..obligation });
        }
    }
}

impl<'p> Walk<'_, 'p> {
    /// Follows the tree from `node` until it reaches `end`.
    fn explore(&mut self, rewriter: &mut Rewriter, mut node: NodeId, end: Option<NodeId>) -> Halting<()> {
        let program = self.program;
        while Some(node) != end && program.best_rank[node] < self.limit {
            node = match &program.tree.nodes[node] {
                Node::Fail | Node::Next(_) => break,
                Node::Switch { on, cases, otherwise } => {
                    match self.peek(*on).and_then(|term| rewriter.rules.head(term)) {
                        Some(head) => program.case(node, cases, head).unwrap_or(*otherwise),
                        None => self.switch(rewriter, *on, cases, *otherwise)?,
                    }
                }
                Node::Test { test, then, otherwise } => self.test(rewriter, test, *then, *otherwise)?,
                Node::Apply { rule, right, otherwise } => {
                    self.leaf(rewriter, program.action(*rule), right)?;
                    *otherwise
                }
            };
        }
        Ok(())
    }

    /// Returns the node to go on from, as the methods below do.
    fn switch(
        &mut self,
        rewriter: &mut Rewriter,
        on: OccurrenceId,
        cases: &'p [(Heads, NodeId)],
        otherwise: NodeId,
    ) -> Halting<NodeId> {
        let term = self.value(rewriter, on);
        if let Some(head) = rewriter.rules.head(&term) {
            return Ok(case(cases, head).unwrap_or(otherwise));
        }
        for (heads, then) in cases {
            let formula = rewriter.apply_lemmas(rewriter.algebra.has_heads(&term, heads))?;
            self.supposed.push((on, heads));
            match rewriter.quick(&formula) {
                Some(true) => self.explore(rewriter, *then, Some(otherwise))?,
                Some(false) => {}
                None => self.guarded(rewriter, formula, *then, otherwise)?,
            }
            self.supposed.pop();
        }
        Ok(otherwise)
    }

    fn test(
        &mut self,
        rewriter: &mut Rewriter,
        test: &Test,
        then: NodeId,
        otherwise: NodeId,
    ) -> Halting<NodeId> {
        let mut rank = self.program.best_rank[then];
        let start = rewriter.obligations.len();
        let formula = match test {
            Test::Select(entry) => return self.select(rewriter, *entry, then, otherwise),
            Test::Holds(rule, condition) => {
                rank = self.program.action(*rule).rank;
                if rank >= self.limit {
                    return Ok(otherwise);
                }
                let outer = std::mem::replace(&mut rewriter.rule, *rule);
                let formula = rewriter.build(condition, self);
                rewriter.rule = outer;
                formula?
            }
            Test::Equal(occurrence, term) => {
                let expected = rewriter.build(term, self)?;
                rewriter
                    .apply_lemmas(rewriter.algebra.equal(&self.value(rewriter, *occurrence), &expected))?
            }
            Test::Distinct(a, b) => rewriter
                .algebra
                .not(&rewriter.algebra.equal(&self.value(rewriter, *a), &self.value(rewriter, *b))),
            Test::Size { collection, size, exact } => {
                rewriter.algebra.plain().has_size(&self.value(rewriter, *collection), *size, *exact)
            }
        };
        self.collect_obligations(rewriter, start, rank);
        let is_condition = matches!(test, Test::Holds(..));
        match if is_condition { rewriter.decide(&formula) } else { rewriter.quick(&formula) } {
            Some(truth) => Ok(if truth { then } else { otherwise }),
            None => {
                let asked = self.asked;
                if is_condition {
                    self.asked = self.guards.len() + 1;
                }
                self.guarded(rewriter, formula, then, otherwise)?;
                self.asked = asked;
                Ok(otherwise)
            }
        }
    }

    #[inline]
    fn collect_obligations(&mut self, rewriter: &mut Rewriter, start: usize, rank: u32) {
        if rewriter.obligations.len() > start {
            let guard = rewriter.algebra.all(self.guards.iter().cloned());
            for mut obligation in rewriter.obligations.drain(start..) {
                obligation.condition = rewriter.algebra.implies(&guard, &obligation.condition);
                self.found.obligations.push((rank, obligation));
            }
        }
    }

    fn select(
        &mut self,
        rewriter: &mut Rewriter,
        id: EntryId,
        then: NodeId,
        otherwise: NodeId,
    ) -> Halting<NodeId> {
        let entry = &self.program.tree.entries[id];
        let collection = self.value(rewriter, entry.collection);
        let known = self.unknown.len();
        let selections = if let Selector::Key(key) = &entry.selector {
            let start = rewriter.obligations.len();
            let key = rewriter.build(key, self)?;
            self.collect_obligations(rewriter, start, self.program.best_rank[then]);
            rewriter.select(&collection, &key)
        } else {
            let scope = rewriter.algebra.plain();
            let (mut selections, rest) = scope.each(&collection);
            // A new unknown stands for any other entry.
            selections.extend(rest.map(|rest| {
                let key = scope.fresh("Key", rewriter.rules.theory.entry_sorts(rest.sort()).0);
                let condition = scope.has_key(&rest, &key);
                self.unknown.push([key.clone(), condition.clone(), scope.has_size(&rest, 1, false)]);
                Selection { condition, value: scope.lookup(&rest, &key), key }
            }));
            selections
        };
        let is_unordered = !matches!(entry.selector, Selector::Key(_))
            && (selections.len() > 1 || self.unknown.len() > known)
            && selections.iter().any(|selection| !selection.key.is_ground());
        self.unordered += usize::from(is_unordered);
        for selection in selections {
            let condition = selection.condition.clone();
            self.selected.push((id, selection));
            match rewriter.quick(&condition) {
                Some(true) => self.explore(rewriter, then, Some(otherwise))?,
                Some(false) => {}
                None => self.guarded(rewriter, condition, then, otherwise)?,
            }
            self.selected.pop();
        }
        self.unordered -= usize::from(is_unordered);
        self.unknown.truncate(known);
        Ok(otherwise)
    }

    fn guarded(&mut self, rewriter: &mut Rewriter, guard: Term, then: NodeId, end: NodeId) -> Halting<()> {
        if self.guards.is_empty() {
            self.base = Some(rewriter.path.clone());
        }
        self.guards.push(guard.clone());
        rewriter.supposing(&guard, |rewriter| self.explore(rewriter, then, Some(end)))?;
        self.guards.pop();
        Ok(())
    }

    fn leaf(&mut self, rewriter: &mut Rewriter, action: &'p Action, listed: &kcore::Term) -> Halting<()> {
        let kcore::Term::Apply(_, occurrences) = listed else { return Ok(()) };
        if action.rank >= self.limit {
            return Ok(());
        }
        let mut values = SmallVec::new();
        values.resize_with(action.variables.len(), Term::default);
        for (&variable, occurrence) in action.bound.iter().zip(occurrences) {
            let value = rewriter.build(occurrence, self)?;
            values[variable.index()] = rewriter.narrowed(value, action.variables[variable].sort);
        }
        for &variable in &action.unbound {
            let kcore::Variable { name, sort } = &action.variables[variable];
            values[variable.index()] = rewriter.algebra.fresh(name, *sort);
        }
        let mut guard = Term::TRUE;
        if !self.guards.is_empty() || action.open_condition.is_some() {
            let open = rewriter.condition(action.open_condition.as_ref(), &values)?;
            let is_settled =
                open.is_true() && (self.found.is_hasty || self.asked == self.guards.len() && self.asked > 0);
            guard = rewriter.algebra.all(self.guards.iter().cloned().chain([open]));
            let base = self.base.as_ref().filter(|_| !self.guards.is_empty()).unwrap_or(&rewriter.path);
            let truth = match (is_settled, rewriter.follows_both()) {
                (true, _) => None,
                (false, true) => base.quick(&rewriter.algebra, &guard),
                (false, false) => rewriter.solver.decide(base, &guard).certain(),
            };
            match truth {
                Some(true) => guard = Term::TRUE,
                Some(false) => return Ok(()),
                None => {}
            }
        }
        let waits = self.search == Search::Equation
            && !super::lemma::is_ready(&rewriter.rules.theory.rules[action.rule].hints, &values);
        self.limit = match (self.search, guard.is_true()) {
            _ if waits => self.limit,
            (Search::First | Search::Equation, true) => 0,
            (Search::Every, true) | (Search::Equation, false) => action.rank.saturating_add(1),
            (Search::Every | Search::First, false) => self.limit,
        };
        if rewriter.rules.theory.rules[action.rule].hints.trusted {
            rewriter.lemmas.used.insert(action.rule);
        }
        let coverage = self.coverage(rewriter, &guard);
        self.found.candidates.push(Candidate {
            action,
            guard,
            coverage,
            values,
            waits,
            is_arbitrary: self.unordered > 0,
        });
        Ok(())
    }

    /// If a guard asks nothing of an unknown entry but to be there, any entry will do.
    #[inline]
    fn coverage(&self, rewriter: &Rewriter, guard: &Term) -> Term {
        self.unknown.iter().fold(guard.clone(), |guard, [key, is_there, has_some]| {
            let others = guard.conjuncts().iter().filter(|conjunct| !is_there.conjuncts().contains(conjunct));
            let others = rewriter.algebra.all(others.cloned().collect::<Vec<_>>());
            if others == guard || others.contains(key) {
                guard
            } else {
                rewriter.algebra.and(&others, has_some)
            }
        })
    }
}
