//! Turns the end of a search into an [`Outcome`].

use kcore::{ClaimKind, Id};

use super::goal::{Demand, Goal};
use super::refute::Witness;
use super::search::Prover;
use super::{Checkpoint, Counterexample, Counts, Failure, News, Outcome, Reason, Used, Verdict};
use crate::condition::{PathCondition, Satisfiability};
use crate::rewrite::{Halt, Halting, Limit};
use crate::term::Term;

/// How much of each term a failure holds. Once time or memory has run out it is less, since writing takes both.
const MOST_NODES: usize = 1 << 18;
const FEW_NODES: usize = 1 << 9;

impl Prover<'_> {
    pub(super) fn counts(&self) -> Counts {
        Counts {
            open: (self.agenda.len() + self.deferred.len()) as u64,
            solver_queries: self.counts.solver_queries + self.rewriter.solver.queries(),
            ..self.counts
        }
    }

    pub(super) fn used(&self) -> Used {
        let mut used = self.used.clone();
        used.lemmas
            .extend(self.rewriter.lemmas.used.iter().copied().chain(self.rewriter.solver.used_lemmas()));
        used.assumed_defined.extend(&self.rewriter.assumed_defined);
        used.ideal_hashes.extend(&self.rewriter.ideal_hashes);
        used
    }

    /// `verdict` stands only if no branch has failed.
    pub(super) fn outcome(self, verdict: Verdict, checkpoint: Option<Checkpoint>) -> Outcome {
        let (used, counts) = (self.used(), self.counts());
        let (verdict, failure) =
            self.failure.map_or((verdict, None), |(verdict, failure)| (verdict, Some(failure)));
        Outcome {
            verdict,
            used,
            loops: self.induction.report,
            counts,
            failure,
            graph: self.graph,
            checkpoint,
            warnings: self.rewriter.solver.warnings().clone(),
        }
    }

    pub(super) fn halted(mut self, goal: &Goal, halt: Halt, checkpoint: Option<Checkpoint>) -> Outcome {
        // A path that was cut off says less of the proof than what has now ended it.
        self.failure.take_if(|(verdict, _)| *verdict == Verdict::Bounded(Limit::Depth));
        let verdict = self.note_halt(goal, halt);
        self.outcome(verdict, checkpoint)
    }

    /// Records that `goal` is left open, unless another has failed.
    pub(super) fn note_halt(&mut self, goal: &Goal, halt: Halt) -> Verdict {
        let bounded = |limit| (Verdict::Bounded(limit), Reason::Limit(limit));
        let (verdict, reason) = match halt {
            Halt::Limit(limit) => bounded(limit),
            Halt::Diverges(_) => bounded(Limit::Recursion),
            Halt::Refused(diagnostic) => (Verdict::Unknown, Reason::Unsupported(diagnostic.message)),
        };
        if self.failure.is_none() {
            self.observer.hear(News::Failed(goal.history.segment, &goal.state));
            self.failure =
                Some((verdict, self.describe(goal, (0, &goal.state.values), &[], None, Some(reason))));
        }
        verdict
    }

    /// Records that `goal` cannot be closed, unless another choice of rule may do without it.
    pub(super) fn fail(&mut self, goal: &Goal, witness: Option<Witness>) -> Halting<()> {
        if witness.is_none() && self.rewriter.solver.is_interrupted() {
            return Err(Halt::Limit(Limit::Interrupted));
        }
        if witness.is_none()
            && (self.induction.takes_blame(goal) || self.backtrack() || self.failure.is_some())
        {
            return Ok(());
        }
        // Running out of time makes the solver give up, which is no fault of the claim.
        let verdict = match (&witness, self.rewriter.solver.satisfiable(&goal.state.path)) {
            (Some(_), _) => Verdict::Refuted,
            (None, Satisfiability::Sat) => Verdict::Stuck,
            (None, _) => self.rewriter.check_limits().map(|()| Verdict::Unknown)?,
        };
        let (index, values, unshown) = match (&goal.demand, self.nearest_match(&goal.state).ok().flatten()) {
            (Demand::Exclude(obligation), _) => {
                (0, goal.state.values.to_vec(), vec![obligation.condition.clone()])
            }
            (_, None) => (0, goal.state.values.to_vec(), Vec::new()),
            (_, Some((index, found, unshown))) => {
                (index, found.values, if goal.unshown.is_empty() { unshown } else { goal.unshown.clone() })
            }
        };
        self.observer.hear(News::Failed(goal.history.segment, &goal.state));
        let unshown: Vec<Term> = unshown.into_iter().filter(|conjunct| !conjunct.is_false()).collect();
        self.failure = Some((verdict, self.describe(goal, (index, &values), &unshown, witness, None)));
        Ok(())
    }

    /// One of the claim's right sides, or `.K` if it cannot be had.
    fn target(&mut self, index: usize, values: &[Term]) -> Term {
        let right = self.claim.targets.get(index).map(|target| &target.right);
        right.and_then(|right| self.rewriter.build(right, values).ok()).unwrap_or(Term::EMPTY)
    }

    /// The values of a witness that a reader needs, by name.
    fn telling_values(&self, witness: &Witness) -> Vec<(String, Term)> {
        let (algebra, inhabitants) = (&self.rewriter.algebra, self.rewriter.algebra.inhabitants());
        let named = self.claim.variables.iter().zip(&witness.values).filter(|((id, variable), value)| {
            let is_plain =
                || inhabitants.of(variable.sort).is_some_and(|plain| algebra.value(&plain) == **value);
            !(self.claim.existentials.contains(id) || variable.name.starts_with('_') && is_plain())
        });
        named.map(|((_, variable), value)| (variable.name.clone(), value.clone())).collect()
    }

    /// The end of a witness's run, and the target that it misses.
    fn ends(&mut self, index: usize, witness: &Witness) -> [Term; 2] {
        let (mut values, open) = (witness.values.clone(), self.rewriter.variables(&self.claim.variables));
        self.claim.existentials.iter().for_each(|id| values[id.index()] = open[id.index()].clone());
        self.rewriter.enter(&PathCondition::default());
        [witness.end.clone(), self.target(index, &values)]
    }

    /// The target is given by its index, and the values of its variables. With no `reason`, the goal's demand gives it.
    fn describe(
        &mut self,
        goal: &Goal,
        (index, values): (usize, &[Term]),
        unshown: &[Term],
        witness: Option<Witness>,
        reason: Option<Reason>,
    ) -> Failure {
        let target = self.target(index, values);
        let (names, model): (Vec<_>, Vec<_>) =
            witness.iter().flat_map(|witness| self.telling_values(witness)).unzip();
        let run: Vec<_> = witness.iter().flat_map(|witness| self.ends(index, witness)).chain(model).collect();
        let abbreviations = self.abbreviations(&goal.state);
        let algebra = &self.rewriter.algebra;
        let mut path = self.rewriter.path_condition(&goal.state, &self.claim.variables);
        path.retain(|conjunct| *conjunct != algebra.not(&algebra.all(unshown.iter().cloned())));
        let arguments = match &goal.demand {
            Demand::Exclude(obligation) => &obligation.arguments[..],
            _ => &[],
        };
        let ends = [goal.state.term.clone(), target];
        let terms: Vec<Term> =
            ends.iter().chain(&path).chain(unshown).chain(arguments).chain(&run).cloned().collect();
        let is_spent = matches!(reason, Some(Reason::Limit(Limit::Time | Limit::Memory)));
        let export =
            algebra.export_with(&terms, &abbreviations, if is_spent { FEW_NODES } else { MOST_NODES });
        let mut terms = export.terms.into_iter();
        let mut take = |count: usize| terms.by_ref().take(count).collect::<Vec<_>>();
        let one = |mut terms: Vec<kcore::Term>| {
            terms.pop().unwrap_or(kcore::Term::constant(kcore::SymbolId::EMPTY))
        };
        let (state, target) = (one(take(1)), one(take(1)));
        let (path_condition, unshown, arguments) =
            (take(path.len()), take(unshown.len()), take(arguments.len()));
        let reason = reason.unwrap_or_else(|| match &goal.demand {
            Demand::Exclude(obligation) => Reason::Undefined {
                call: kcore::Term::Apply(obligation.symbol, arguments),
                rule: obligation.rule,
            },
            _ if self.claim.kind == ClaimKind::Functional => Reason::SidesDiffer,
            _ => Reason::NoRuleApplies,
        });
        let counterexample = witness.map(|Witness { steps, error, .. }| {
            let (end, target, values) = (one(take(1)), one(take(1)), take(names.len()));
            Counterexample { model: names.into_iter().zip(values).collect(), end, target, steps, error }
        });
        let last_rules = goal.history.last_rules();
        let (signature, variables) = (export.signature, export.variables);
        Failure {
            reason,
            signature,
            variables,
            state,
            target,
            path_condition,
            unshown,
            last_rules,
            counterexample,
        }
    }
}
