//! Z3, in process.
//!
//! One interpretation of all the solver's symbols makes each term denote its real value, and every added fact
//! true. So `unsat` holds of the real semantics, and a model is only a candidate. Words are bounded integers
//! ([`encode`]), and most queries go straight to one incremental solver. One with products or bit operations, or one
//! that this solver does not settle, goes to the [`portfolio`].

mod bits;
mod cases;
mod decode;
mod encode;
mod external;
mod formulation;
mod guess;
mod lanes;
mod linear;
mod polynomials;
mod portfolio;
#[cfg(test)]
mod probe;
mod problem;
mod products;
mod race;
mod relaxation;
mod universe;
mod watchdog;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Once;
use std::time::Duration;

use kcore::{Domain, SymbolKind, Value};
use rustc_hash::FxHashMap;
use z3::{Model, Params, SatResult, Tactic};

use decode::Decoder;
use encode::{Encoded, Encoder, Traits};
use external::Rival;
pub(crate) use guess::guess;
pub(crate) use linear::is_nonlinear;
pub(crate) use portfolio::Method;
use universe::Universe;
pub(crate) use universe::is_scalar;
use watchdog::Watchdog;

use crate::algebra::Algebra;
use crate::condition::{Limits, Pace};
use crate::term::Term;

/// The share of the resources that a first attempt gets is one in this many.
const FIRST_SHARE: u32 = 16;

/// How many times the resources of one race the next has.
const GROWTH: u32 = 6;

/// How many instances of quantifiers a first attempt may make.
const INSTANCES: u32 = 20_000;

/// While Z3 holds more megabytes than this, over all threads, it gives up.
const MEGABYTES: &str = "2048";

/// Values of variables.
pub(crate) type Assignment = FxHashMap<Term, Value>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Assertion {
    Holds(Term),
    /// The formula is always true, so it does not show that a run makes the calls in it.
    Fact(Term),
    /// The formula holds for all values of the variables on which `left` has a value. It is instantiated where
    /// its calls occur.
    Lemma {
        variables: Rc<[Term]>,
        left: Term,
        formula: Term,
    },
    /// The formula holds for no values of the variables.
    Never(Rc<[Term]>, Term),
    /// Always true: what the first term is made of, if it has the shape of the second, which is ground.
    Unfolds(Term, Term),
}

impl Assertion {
    /// `None` unless the value has parts.
    pub fn unfolding(algebra: &Algebra, term: &Term, value: &Term) -> Option<Assertion> {
        let has_parts = match algebra.signature().symbols[value.head()?].kind {
            SymbolKind::Head(domain) => {
                matches!(domain, Domain::String | Domain::Bytes | Domain::List | Domain::Map | Domain::Set)
            }
            _ => !value.arguments().is_empty(),
        };
        has_parts.then(|| Assertion::Unfolds(term.clone(), value.clone()))
    }

    pub fn formula(&self) -> Option<&Term> {
        match self {
            Assertion::Holds(formula) | Assertion::Fact(formula) => Some(formula),
            _ => None,
        }
    }

    /// Its formula, under whatever quantifier.
    pub fn mentioned(&self) -> Option<&Term> {
        match self {
            Assertion::Never(_, formula) => Some(formula),
            _ => self.formula(),
        }
    }
}

pub(crate) enum Answer {
    Unsat,
    Sat(Assignment),
    Unknown,
}

enum Outcome {
    Unsat,
    Sat(Model),
    Unknown,
}

pub(crate) struct Session {
    algebra: Algebra,
    limits: Limits,
    universe: Universe,
    encoded: FxHashMap<Assertion, Rc<Encoded>>,
    /// It has one scope for each of `asserted`, so a query that starts as the last one did reuses that part.
    solver: z3::Solver,
    asserted: Vec<Rc<Encoded>>,
    /// The formulas and the products that have been made [`linear`].
    linear_forms: FxHashMap<Term, Term>,
    watchdog: Watchdog,
    /// The values that the last models of hard queries gave to their unknowns, which the next guess starts from.
    hints: Assignment,
    /// The other solvers, which are looked for when the first race starts.
    rivals: Option<Vec<Rival>>,
    /// How long they may take for each unit of Z3's resources.
    patience: Duration,
    pub tally: Tally,
}

/// What a session has to tell beside its answers.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    /// How many queries got an answer that more effort might change.
    pub unsettled: usize,
    /// What has gone wrong with other solvers.
    pub warnings: BTreeSet<String>,
}

impl Session {
    pub fn new(algebra: &Algebra, limits: &Limits) -> Session {
        static CONFIGURE: Once = Once::new();
        CONFIGURE.call_once(|| {
            z3::set_global_param("memory_high_watermark_mb", MEGABYTES);
            // Hermite normal forms take very long on the coefficients of words, and Z3 does not count that work.
            z3::set_global_param("smt.arith.enable_hnf", "false");
        });
        Session {
            algebra: algebra.clone(),
            limits: limits.clone(),
            universe: Universe::new(algebra.signature()),
            encoded: FxHashMap::default(),
            solver: incremental_solver(limits.resources / FIRST_SHARE),
            asserted: Vec::new(),
            linear_forms: FxHashMap::default(),
            watchdog: Watchdog::new(limits),
            hints: Assignment::default(),
            rivals: None,
            patience: Duration::from_nanos(500),
            tally: Tally::default(),
        }
    }

    /// A model gives values to `variables`. Round 0 is brief, and each later one is a race with more resources.
    pub fn check(&mut self, assertions: &[Assertion], variables: &[Term], round: u32, pace: Pace) -> Answer {
        let query = Query { assertions, variables, parts: self.encode(assertions) };
        let has_products = query.has(|traits| traits.nonlinear);
        let may_abstract = has_products && !query.has(|traits| traits.instantiated || traits.quantified);
        if pace != Pace::Careful && may_abstract && self.refutes_linearly(assertions) {
            return Answer::Unsat;
        }
        if pace == Pace::Hasty {
            return if has_products { Answer::Unknown } else { self.attempt_incrementally(&query) };
        }
        if query.has(|traits| traits.quantified) {
            return self.check_quantified(&query, round);
        }
        if !query.is_hard() {
            match self.attempt_incrementally(&query) {
                Answer::Unknown => {}
                answer => return answer,
            }
        }
        self.check_hard(&query, round, pace)
    }

    /// A model of the incremental solver may break a quantifier, so it counts only if nothing else answers.
    fn check_quantified(&mut self, query: &Query, round: u32) -> Answer {
        let candidate = match self.attempt_incrementally(query) {
            Answer::Unsat => return Answer::Unsat,
            candidate => candidate,
        };
        let resources = self.resources(round.max(1)) / (FIRST_SHARE / 2);
        for solver in [Tactic::new("qe").and_then(&Tactic::new("smt")).solver(), z3::Solver::new()] {
            let outcome = self.watchdog.watch(resources, || query.solve(&solver, resources));
            match self.read(outcome.unwrap_or(Outcome::Unknown), &query.parts, query.variables) {
                Answer::Unknown => {}
                answer => return answer,
            }
        }
        match self.attempt_alone(query, Method::Bits) {
            Answer::Unsat => Answer::Unsat,
            _ => {
                self.tally.unsettled += 1;
                candidate
            }
        }
    }

    /// What one attempt may spend in this round.
    fn resources(&self, round: u32) -> u32 {
        match round.checked_sub(1) {
            None => self.limits.resources / FIRST_SHARE,
            Some(earlier) => self.limits.resources.saturating_mul(GROWTH.saturating_pow(earlier)),
        }
    }

    fn attempt_incrementally(&mut self, query: &Query) -> Answer {
        let outcome = self.check_incrementally(&query.parts);
        self.read(outcome, &query.parts, query.variables)
    }

    fn encode(&mut self, query: &[Assertion]) -> Vec<Rc<Encoded>> {
        let encode = |assertion: &Assertion| {
            let fresh = || Rc::new(Encoder::new(&self.algebra, &mut self.universe).assertion(assertion));
            self.encoded.entry(assertion.clone()).or_insert_with(fresh).clone()
        };
        let mut parts: Vec<_> = query.iter().map(encode).collect();
        parts.extend(Encoded::census(&self.universe, &parts).map(Rc::new));
        parts
    }

    fn check_incrementally(&mut self, parts: &[Rc<Encoded>]) -> Outcome {
        let is_settled = |outcome: &Outcome| !matches!(outcome, Outcome::Unknown);
        self.with_asserted(parts, |solver| Some(outcome(solver)).filter(is_settled))
            .unwrap_or(Outcome::Unknown)
    }

    /// Asks the incremental solver, once it holds just these parts. `None` if it gives up.
    fn with_asserted<T>(
        &mut self,
        parts: &[Rc<Encoded>],
        ask: impl Fn(&z3::Solver) -> Option<T>,
    ) -> Option<T> {
        // Opening a scope instantiates the quantifiers before it, and no limit stops that. So they come last.
        let (last, plain): (Vec<_>, Vec<_>) =
            parts.iter().cloned().partition(|part| part.traits.instantiated);
        let kept = self.asserted.iter().zip(&plain).take_while(|(old, new)| Rc::ptr_eq(old, new)).count();
        let stale = std::mem::replace(&mut self.asserted, plain).len() - kept;
        let solver = &self.solver;
        let answer = self.watchdog.watch(self.resources(0), || {
            solver.pop(stale as u32);
            for part in &self.asserted[kept..] {
                solver.push();
                solver.assert(&part.formula);
            }
            if last.is_empty() {
                return ask(solver);
            }
            solver.push();
            last.iter().for_each(|part| solver.assert(&part.formula));
            let answer = ask(solver);
            solver.pop(1);
            answer
        });
        let answer = answer.flatten();
        if answer.is_none() {
            // Whatever stopped Z3 may have left its scopes out of step with `asserted`.
            self.solver = incremental_solver(self.resources(0));
            self.asserted.clear();
        }
        answer
    }

    fn read(&mut self, outcome: Outcome, parts: &[Rc<Encoded>], variables: &[Term]) -> Answer {
        match outcome {
            Outcome::Unsat => Answer::Unsat,
            Outcome::Unknown => Answer::Unknown,
            Outcome::Sat(model) => {
                let mut decoder = Decoder::new(&self.algebra, &mut self.universe, &model, parts);
                Answer::Sat(
                    variables
                        .iter()
                        .filter_map(|term| Some((term.clone(), decoder.variable(term)?)))
                        .collect(),
                )
            }
        }
    }
}

struct Query<'q> {
    assertions: &'q [Assertion],
    /// Those that a model gives values to.
    variables: &'q [Term],
    parts: Vec<Rc<Encoded>>,
}

impl Query<'_> {
    fn has(&self, is_wanted: fn(&Traits) -> bool) -> bool {
        self.parts.iter().any(|part| is_wanted(&part.traits))
    }

    fn is_hard(&self) -> bool {
        self.has(|traits| traits.nonlinear || traits.bitwise)
    }

    fn formulas(&self) -> Vec<&Term> {
        self.assertions.iter().filter_map(Assertion::formula).collect()
    }

    /// Gives all of it to a new solver.
    fn solve(&self, solver: &z3::Solver, resources: u32) -> Outcome {
        solver.set_params(&parameters(resources));
        self.parts.iter().for_each(|part| solver.assert(&part.formula));
        outcome(solver)
    }
}

fn parameters(resources: u32) -> Params {
    let mut parameters = Params::new();
    // Z3 takes 0 for no limit.
    parameters.set_u32("rlimit", resources.max(1));
    parameters.set_bool("ctrl_c", false);
    parameters
}

/// It instantiates quantifiers by their patterns alone, which always ends soon.
fn incremental_solver(resources: u32) -> z3::Solver {
    let mut parameters = parameters(resources);
    parameters.set_bool("mbqi", false);
    parameters.set_bool("auto_config", false);
    parameters.set_u32("relevancy", 0);
    parameters.set_u32("qi.max_instances", INSTANCES);
    parameters.set_bool("ignore_solver1", true);
    parameters.set_u32("solver2_unknown", 0);
    let solver = z3::Solver::new();
    solver.set_params(&parameters);
    solver
}

fn outcome(solver: &z3::Solver) -> Outcome {
    let is_saturated =
        || solver.get_reason_unknown().is_some_and(|reason| reason.contains("incomplete quantifiers"));
    match solver.check() {
        SatResult::Unsat => Outcome::Unsat,
        SatResult::Unknown if !is_saturated() => Outcome::Unknown,
        _ => solver.get_model().map_or(Outcome::Unknown, Outcome::Sat),
    }
}
