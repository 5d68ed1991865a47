//! Symbolic rewriting: evaluating terms and taking steps under a path condition.
//!
//! A test that the path condition does not settle becomes a *guard*. A step has one branch for each guard
//! that can hold, and one for the remainder. A call whose equation depends on a guard stays as it is.
//! Whatever might have no value leaves an obligation.

mod build;
mod call;
mod cases;
mod cells;
mod explore;
mod fusion;
mod ground;
mod guards;
mod instances;
mod left_side;
mod lemma;
mod limits;
mod merge;
mod pattern;
mod probe;
mod program;
mod restate;
mod rules;
mod run;
mod state;
mod step;
mod totality;
mod unification;
mod walk;

use std::collections::BTreeSet;
use std::mem;
use std::rc::Rc;
use std::time::Instant;

use kcore::builtin::Standalone;
use kcore::{Diagnostic, RuleId, Signature, SymbolId};

pub use call::Recollection;
pub use explore::{Answer, Answers, Explorer, Hindrance};
pub(crate) use fusion::Fusion;
pub use ground::{Ground, evaluate, successors};
pub(crate) use guards::{Alone, Guarded, patterns};
pub use instances::Instances;
pub(crate) use lemma::Lemmas;
pub use limits::{Limit, Limits};
pub(crate) use limits::{SMALL, size_operand, with_room};
pub use pattern::Part;
pub(crate) use pattern::{Bindings, Match};
pub use probe::Probe;
pub use rules::Rules;
pub use run::{Branch, Final, Run, Start, run};
pub use state::State;
pub(crate) use step::{Event, Step, Successor};
pub(crate) use totality::{Doubt, MOST_DOUBTS, is_total};

use crate::algebra::{Algebra, Substitution};
use crate::condition::{self, Pace, PathCondition, Satisfiability, Solver};
use crate::term::Term;

/// Why rewriting cannot go on.
#[derive(Debug)]
pub enum Halt {
    Limit(Limit),
    Refused(Box<Diagnostic>),
    /// Unfolding would never end. The call at this depth catches it, and stays as it is.
    Diverges(usize),
}

pub type Halting<T> = Result<T, Halt>;

impl From<Diagnostic> for Halt {
    fn from(diagnostic: Diagnostic) -> Halt {
        Halt::Refused(Box::new(diagnostic))
    }
}

impl From<Halt> for Diagnostic {
    fn from(halt: Halt) -> Diagnostic {
        match halt {
            Halt::Refused(diagnostic) => *diagnostic,
            Halt::Limit(limit) => Diagnostic::error(limit.to_string()),
            Halt::Diverges(_) => Diagnostic::error(Limit::Recursion.to_string()),
        }
    }
}

/// What must hold for a call that `rule` makes to have a value.
#[derive(Clone, Debug)]
pub struct Obligation {
    pub condition: Term,
    pub symbol: SymbolId,
    pub arguments: Vec<Term>,
    pub rule: RuleId,
}

/// What the rewriting is for.
pub(crate) enum Purpose<'r> {
    /// Every rule of the best priority applies, and nothing outside the term is touched.
    Proof,
    /// The first rule that the tree reaches applies, as in compiled code.
    Run(Standalone<'r>),
    /// As a run, but every rule of the best priority applies.
    Search(Standalone<'r>),
}

/// Builds, simplifies and steps terms, on one thread.
pub struct Rewriter<'r> {
    pub rules: &'r Rules<'r>,
    pub algebra: Algebra,
    pub solver: Solver,
    pub(crate) purpose: Purpose<'r>,
    /// Whether an obligation is assumed, in place of being shown.
    pub assume_defined: bool,
    /// Whether a state is stuck, and does not vanish, where no rule that applies can meet its `ensures`.
    pub(crate) needs_successor: bool,
    /// What is known at this moment: a state's path condition, and the hypotheses made since.
    pub path: PathCondition,
    pub(crate) obligations: Vec<Obligation>,
    /// The functions whose unevaluated calls have been taken to have values.
    pub assumed_defined: BTreeSet<SymbolId>,
    /// The first few calls of the functions in `assumed_defined`, since it was last emptied.
    pub(crate) doubts: Vec<Doubt>,
    /// The hashes that are taken to be ideal, and have been applied to unknown bytes.
    pub ideal_hashes: BTreeSet<SymbolId>,
    pub(crate) lemmas: lemma::Index,
    /// While it is `Some`, the calls that are smaller than their values, by those values.
    pub(crate) abbreviations: Option<Substitution>,
    pub limits: Limits,
    pub recollection: Option<Recollection>,
    deadline: Option<Instant>,
    /// The steps and calls so far.
    ticks: u32,
    /// The last tick that [`Rewriter::allow_calls`] has allowed.
    last_tick: Option<u32>,
    /// The undecided conditions that evaluation has passed through, outermost first.
    hypotheses: Vec<Term>,
    calls: call::Stack,
    /// The rule being applied.
    rule: RuleId,
    /// The last [`State::version`] given out.
    version: u64,
}

impl<'r> Rewriter<'r> {
    /// One for a proof, with every lemma. If it is to go on from terms that another has made, `earlier` is that
    /// one's algebra, which it leaves as it is.
    pub fn for_proof(rules: &'r Rules<'r>, earlier: Option<&Algebra>, limits: &Limits) -> Rewriter<'r> {
        let rewriter = Rewriter::new(rules, Purpose::Proof, Lemmas::All, limits);
        earlier.inspect(|earlier| rewriter.algebra.inherit(earlier));
        rewriter
    }

    /// Another one for a proof, with the time that this one has left. Either can go on from the other's terms.
    pub fn sibling(&self) -> Rewriter<'r> {
        Rewriter::over(
            self.algebra.clone(),
            self.rules,
            Purpose::Proof,
            Lemmas::All,
            &self.remaining_limits(),
        )
    }

    pub(crate) fn new(
        rules: &'r Rules<'r>,
        purpose: Purpose<'r>,
        lemmas: Lemmas,
        limits: &Limits,
    ) -> Rewriter<'r> {
        Rewriter::over(Algebra::new(rules.theory), rules, purpose, lemmas, limits)
    }

    fn over(
        algebra: Algebra,
        rules: &'r Rules<'r>,
        purpose: Purpose<'r>,
        lemmas: Lemmas,
        limits: &Limits,
    ) -> Rewriter<'r> {
        let deadline = limits.time.and_then(|time| Instant::now().checked_add(time));
        if matches!(purpose, Purpose::Proof) && lemmas == Lemmas::All {
            algebra.assume_ideal_hashes();
        }
        let solver = Solver::new(&algebra, condition::Limits { deadline, ..Default::default() });
        let mut rewriter = Rewriter {
            rules,
            algebra,
            solver,
            purpose,
            assume_defined: false,
            needs_successor: false,
            path: PathCondition::default(),
            obligations: Vec::new(),
            assumed_defined: BTreeSet::new(),
            doubts: Vec::new(),
            ideal_hashes: BTreeSet::new(),
            lemmas: lemma::Index::default(),
            abbreviations: None,
            limits: *limits,
            recollection: None,
            deadline,
            ticks: 0,
            last_tick: None,
            hypotheses: Vec::new(),
            calls: call::Stack::default(),
            rule: RuleId::NONE,
            version: 0,
        };
        if lemmas == Lemmas::All {
            rewriter.load_lemmas();
        }
        rewriter
    }

    pub fn signature(&self) -> &'r Signature {
        &self.rules.theory.signature
    }

    /// Starts afresh under this path condition.
    pub fn enter(&mut self, path: &PathCondition) {
        self.path.clone_from(path);
        self.obligations.clear();
    }

    /// Whether `formula` holds, if that is plain without the solver.
    #[inline]
    fn quick(&self, formula: &Term) -> Option<bool> {
        formula.as_bool().or_else(|| self.path.quick(&self.algebra, formula))
    }

    /// `None` if it may go either way, or if the solver cannot tell.
    pub fn decide(&mut self, formula: &Term) -> Option<bool> {
        if self.follows_both() {
            return self.quick(formula);
        }
        formula.as_bool().or_else(|| self.solver.decide(&self.path, formula).certain())
    }

    /// Whether the solver is not to be asked which way a step goes. It is still asked within a call.
    fn follows_both(&self) -> bool {
        self.solver.pace == Pace::Hasty && self.calls.is_empty()
    }

    /// Whether a branch with this condition can be left out.
    fn excludes(&mut self, condition: &Term) -> bool {
        if self.follows_both() {
            return self.quick(condition) == Some(false);
        }
        self.entails(&self.algebra.not(condition))
    }

    pub fn entails(&mut self, formula: &Term) -> bool {
        formula.is_true() || self.solver.entails(&self.path, formula)
    }

    /// False only if no state satisfies `path`.
    pub fn may_hold(&mut self, path: &PathCondition) -> bool {
        self.solver.satisfiable(path) != Satisfiability::Unsat
    }

    /// Does `action` where `hypothesis` holds. Its obligations are then only for where it does.
    fn supposing<T>(
        &mut self,
        hypothesis: &Term,
        action: impl FnOnce(&mut Self) -> Halting<T>,
    ) -> Halting<T> {
        let (outer, start) = (self.path.clone(), self.obligations.len());
        self.path.assume(&self.algebra, hypothesis);
        self.hypotheses.push(hypothesis.clone());
        let result = action(self);
        self.hypotheses.pop();
        self.path = outer;
        for obligation in &mut self.obligations[start..] {
            obligation.condition = self.algebra.implies(hypothesis, &obligation.condition);
        }
        result
    }

    /// Does `action`, and returns the condition under which what it built has a value in place of
    /// leaving obligations.
    pub(crate) fn with_domain<T>(
        &mut self,
        action: impl FnOnce(&mut Self) -> Halting<T>,
    ) -> Halting<(T, Term)> {
        let outer = mem::take(&mut self.obligations);
        let result = action(self);
        let inner = mem::replace(&mut self.obligations, outer);
        Ok((result?, self.algebra.all(inner.into_iter().map(|obligation| obligation.condition))))
    }

    /// A Boolean term of a rule or claim, as the formula that it has a value and that this is `true`.
    pub(crate) fn condition(&mut self, term: Option<&kcore::Term>, values: &[Term]) -> Halting<Term> {
        let Some(term) = term else { return Ok(Term::TRUE) };
        let (formula, domain) = self.with_domain(|this| this.build(term, values))?;
        Ok(self.algebra.and(&formula, &domain))
    }

    /// A variable for each of these, under its own name.
    pub(crate) fn variables(
        &self,
        variables: &kcore::Table<kcore::VariableId, kcore::Variable>,
    ) -> Rc<[Term]> {
        let mut seen = BTreeSet::new();
        let named = variables.values().map(|kcore::Variable { name, sort }| {
            if seen.insert(name) { Term::variable(name, *sort) } else { self.algebra.fresh(name, *sort) }
        });
        named.collect()
    }
}
