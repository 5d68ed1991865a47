//! Z3, in process.
//!
//! One interpretation of all the solver's symbols makes each term denote its real value, and every added fact
//! true. So `unsat` holds of the real semantics, and a model is only a candidate. Words are bounded integers
//! ([`encode`]); a query with bit operations, or a hard one, is also tried on bit-vectors ([`bits`]).

mod bits;
mod decode;
mod encode;
mod guess;
mod universe;
mod watchdog;

use std::rc::Rc;
use std::sync::Once;

use kcore::{Domain, SymbolKind, Value};
use rustc_hash::FxHashMap;
use z3::{Model, Params, SatResult, Tactic};

use bits::Bits;
use decode::Decoder;
use encode::{Encoded, Encoder};
pub(crate) use guess::guess;
use guess::satisfies;
use universe::Universe;
pub(crate) use universe::is_scalar;
use watchdog::Watchdog;

use crate::algebra::Algebra;
use crate::condition::Limits;
use crate::term::Term;

/// The share of the resources that a first attempt gets is one in this many.
const FIRST_SHARE: u32 = 16;

/// What a gate of a circuit costs, in resources.
const GATE: u32 = 10;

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
    resources: u32,
    universe: Universe,
    encoded: FxHashMap<Assertion, Rc<Encoded>>,
    /// It has one scope for each of `asserted`, so a query that starts as the last one did reuses that part.
    solver: z3::Solver,
    asserted: Vec<Rc<Encoded>>,
    watchdog: Watchdog,
    /// How many attempts have had all the resources.
    pub hard_attempts: usize,
}

impl Session {
    pub fn new(algebra: &Algebra, limits: &Limits) -> Session {
        static LIMIT_MEMORY: Once = Once::new();
        LIMIT_MEMORY.call_once(|| z3::set_global_param("memory_high_watermark_mb", MEGABYTES));
        Session {
            algebra: algebra.clone(),
            resources: limits.resources,
            universe: Universe::new(algebra.signature()),
            encoded: FxHashMap::default(),
            solver: incremental_solver(limits.resources),
            asserted: Vec::new(),
            watchdog: Watchdog::new(limits),
            hard_attempts: 0,
        }
    }

    /// A model gives values to `variables`.
    pub fn check(&mut self, query: &[Assertion], variables: &[Term]) -> Answer {
        let parts = self.encode(query);
        let first = self.check_incrementally(&parts);
        let candidate = match self.read(first, &parts, variables) {
            Answer::Unsat => return Answer::Unsat,
            Answer::Sat(assignment) => Some(assignment),
            Answer::Unknown => None,
        };
        let is_bitwise = parts.iter().any(|part| part.traits.bitwise);
        let is_quantified = parts.iter().any(|part| part.traits.quantified);
        let formulas: Vec<&Term> = query.iter().filter_map(Assertion::formula).collect();
        let plan: &[Attempt] = match &candidate {
            _ if is_quantified => &[Attempt::Eliminating, Attempt::Afresh, Attempt::Bits(FIRST_SHARE)],
            None => &[Attempt::Bits(FIRST_SHARE), Attempt::Afresh, Attempt::Bits(1)],
            Some(assignment) if is_bitwise && !satisfies(&self.algebra, assignment, &formulas) => {
                &[Attempt::Bits(1)]
            }
            Some(_) => &[],
        };
        if !plan.is_empty()
            && !is_quantified
            && let Some(guessed) =
                guess(&self.algebra, &formulas, variables, candidate.clone().unwrap_or_default())
        {
            return Answer::Sat(guessed);
        }
        for attempt in plan {
            self.hard_attempts += usize::from(!matches!(attempt, Attempt::Bits(FIRST_SHARE)));
            match self.attempt(*attempt, query, &parts, variables) {
                Answer::Unknown => {}
                answer => return answer,
            }
        }
        candidate.map_or(Answer::Unknown, Answer::Sat)
    }

    fn attempt(
        &mut self,
        attempt: Attempt,
        query: &[Assertion],
        parts: &[Rc<Encoded>],
        variables: &[Term],
    ) -> Answer {
        let solver = match attempt {
            Attempt::Bits(share) => return self.check_bits(query, variables, self.resources / share),
            Attempt::Afresh => z3::Solver::new(),
            Attempt::Eliminating => Tactic::new("qe").and_then(&Tactic::new("smt")).solver(),
        };
        let share = if parts.iter().any(|part| part.traits.quantified) { FIRST_SHARE / 2 } else { 1 };
        solver.set_params(&parameters(self.resources / share));
        parts.iter().for_each(|part| solver.assert(&part.formula));
        let outcome = self.run(|| outcome(&solver));
        self.read(outcome, parts, variables)
    }

    /// Only the attempt on bit-vectors.
    pub fn check_bits(&mut self, query: &[Assertion], variables: &[Term], resources: u32) -> Answer {
        let algebra = &self.algebra.clone();
        let mut bits = Bits::new(algebra, query.iter().filter_map(Assertion::formula));
        let Some(formula) = bits.formula(resources / GATE) else { return Answer::Unknown };
        let solver = Tactic::new("qfbv").solver();
        solver.set_params(&parameters(resources));
        solver.assert(formula);
        let model = match self.run(|| outcome(&solver)) {
            Outcome::Unsat => return Answer::Unsat,
            Outcome::Unknown => return Answer::Unknown,
            Outcome::Sat(model) => model,
        };
        // Bit-vectors leave out all but numbers. With those fixed, the rest is easy.
        let pins = bits.numbers(&model).map(|(term, value)| algebra.equal(term, &algebra.value(&value)));
        let parts = self.encode(&[query, &[Assertion::Holds(algebra.all(pins))]].concat());
        match self.check_incrementally(&parts) {
            Outcome::Unsat => Answer::Unknown,
            outcome => self.read(outcome, &parts, variables),
        }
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
        // Opening a scope instantiates the quantifiers before it, and no limit stops that. So they come last.
        let (last, plain): (Vec<_>, Vec<_>) =
            parts.iter().cloned().partition(|part| part.traits.instantiated);
        let kept = self.asserted.iter().zip(&plain).take_while(|(old, new)| Rc::ptr_eq(old, new)).count();
        let stale = std::mem::replace(&mut self.asserted, plain).len() - kept;
        let solver = &self.solver;
        let outcome = self.watchdog.watch(|| {
            solver.pop(stale as u32);
            for part in &self.asserted[kept..] {
                solver.push();
                solver.assert(&part.formula);
            }
            if last.is_empty() {
                return outcome(solver);
            }
            solver.push();
            last.iter().for_each(|part| solver.assert(&part.formula));
            let outcome = outcome(solver);
            solver.pop(1);
            outcome
        });
        match outcome {
            // Whatever stopped Z3 may have left its scopes out of step with `asserted`.
            None | Some(Outcome::Unknown) => {
                self.solver = incremental_solver(self.resources);
                self.asserted.clear();
                Outcome::Unknown
            }
            Some(outcome) => outcome,
        }
    }

    fn run(&self, check: impl FnOnce() -> Outcome) -> Outcome {
        self.watchdog.watch(check).unwrap_or(Outcome::Unknown)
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

/// A way to try a query that the incremental solver has not settled.
#[derive(Clone, Copy)]
enum Attempt {
    /// On bit-vectors, with the resources divided by this.
    Bits(u32),
    /// With all of Z3's preprocessing, and its search for instances of quantifiers.
    Afresh,
    /// After the elimination of quantifiers.
    Eliminating,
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
    let mut parameters = parameters(resources / FIRST_SHARE);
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
