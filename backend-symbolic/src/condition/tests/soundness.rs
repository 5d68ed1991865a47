//! Each case is a conjunction that a known assignment satisfies, so no layer may call it unsatisfiable. The
//! assignment is often part of it, which tests each encoding at exactly that point.

use std::ops::Range;

use fastrand::Rng;
use kcore::{Hook, SortId, Value};

use super::generate::{Generator, NUMBERS, SORTS, Sample};
use super::{Bench, function};
use crate::algebra::Algebra;
use crate::condition::{Decision, Limits, PathCondition, Satisfiability};
use crate::smt::{Answer, Assertion, Method};
use crate::term::{Operator, Term};

const RESOURCES: u32 = 200_000;

/// `KITE_SEEDS=FROM..TO` tries other cases.
pub fn seeds(count: u64) -> Range<u64> {
    let chosen = std::env::var("KITE_SEEDS").ok();
    let ends = chosen.as_ref().and_then(|range| range.split_once(".."));
    ends.map_or(0..count, |(from, to)| from.parse().unwrap()..to.parse().unwrap())
}

struct Case {
    /// That each variable has its value.
    pins: Vec<Term>,
    domains: Vec<Term>,
    failures: Vec<Term>,
    /// True statements about the samples.
    truths: Vec<Term>,
    variables: Vec<Term>,
}

impl Case {
    fn new(algebra: &Algebra, seed: u64, sorts: &'static [&'static str]) -> Case {
        let mut generator = Generator::new(algebra, seed, sorts);
        let truths = (0..1 + seed % 3).map(|_| truth(algebra, &mut generator, sorts)).collect();
        let mut variables: Vec<Term> = generator.assignment.keys().cloned().collect();
        variables.sort();
        let pin = |variable: &Term| algebra.equal(variable, &algebra.value(&generator.assignment[variable]));
        let pins = variables.iter().map(pin).collect();
        Case { pins, truths, variables, domains: generator.domains, failures: generator.failures }
    }

    fn all(&self) -> impl Iterator<Item = &Term> {
        self.pins.iter().chain(&self.domains).chain(&self.failures).chain(&self.truths)
    }

    fn show(&self, algebra: &Algebra) -> String {
        self.all().filter(|formula| !formula.is_true()).map(|formula| algebra.show(formula) + "\n").collect()
    }
}

fn truth(algebra: &Algebra, generator: &mut Generator, sorts: &[&'static str]) -> Term {
    let name = generator.pick(sorts);
    let (depth, other_depth) = (generator.random.u32(1..=3), generator.random.u32(..2));
    let Sample { term, value } = generator.sample(name, depth);
    let other = match generator.random.bool() {
        true => Sample { term: algebra.value(&value), value: value.clone() },
        false => generator.sample(name, other_depth),
    };
    let (formula, holds) = match value.as_int().zip(other.value.as_int()) {
        Some((left, right)) if name == "Int" && generator.random.bool() => {
            (algebra.at_most(&term, &other.term), left <= right)
        }
        _ => (algebra.equal(&term, &other.term), value == other.value),
    };
    if holds { formula } else { algebra.not(&formula) }
}

fn bench() -> Bench {
    Bench::new(Limits { resources: RESOURCES, ..Limits::default() })
}

#[test]
fn the_path_condition_alone_never_contradicts_an_assignment() {
    let (bench, mut settled) = (bench(), 0);
    for seed in seeds(2000) {
        let case = Case::new(&bench.algebra, seed, if seed % 4 == 0 { SORTS } else { NUMBERS });
        let condition = bench.assuming(case.pins.iter().skip(seed as usize % 2).chain(&case.domains));
        for truth in &case.truths {
            let answer = condition.quick(&bench.algebra, truth);
            assert_ne!(answer, Some(false), "seed {seed}:\n{}", case.show(&bench.algebra));
            settled += usize::from(answer.is_some() && !truth.is_true());
        }
        let backwards = bench.assuming(case.all().collect::<Vec<_>>().into_iter().rev());
        assert!(!backwards.is_false(), "seed {seed}:\n{}", case.show(&bench.algebra));
    }
    assert!(settled > seeds(2000).count() / 10, "only {settled} questions were settled");
}

/// No variable is pinned here, so what is settled comes from the bounds on other sums.
#[test]
fn bounds_on_sums_never_contradict_an_assignment() {
    let (bench, mut settled) = (bench(), 0);
    let algebra = &bench.algebra;
    for seed in seeds(500) {
        let mut random = Rng::with_seed(seed);
        let variables = ["X", "Y", "Z"].map(|name| (Term::variable(name, SortId::INT), random.i64(-9..=9)));
        let mut condition = PathCondition::default();
        for _ in 0..12 {
            let (mut sum, mut value) = (Term::int(0), 0);
            for (variable, own) in &variables {
                let times = random.choice([0, 0, 1, -1, 2]).unwrap();
                (sum, value) =
                    (algebra.add(&sum, &algebra.multiply(&Term::int(times), variable)), value + times * own);
            }
            let truth = match random.i64(-4..=4) {
                0 => algebra.not(&algebra.equal(&sum, &Term::int(value + 1))),
                slack => algebra.at_most(&sum, &Term::int(value + slack.abs() - 1)),
            };
            let answer = condition.quick(algebra, &truth);
            assert_ne!(answer, Some(false), "seed {seed}: {truth:?} under {:?}", condition.conjuncts());
            settled += usize::from(answer.is_some() && !truth.is_true());
            condition.assume(algebra, &truth);
        }
    }
    assert!(settled > seeds(500).count(), "only {settled} questions were settled");
}

/// Whatever values the inputs have, the real digests bear out what the solver is told of them.
#[test]
fn facts_about_digests_hold_of_real_ones() {
    let (bench, mut stated) = (bench(), 0);
    let algebra = &bench.algebra;
    for seed in seeds(300) {
        let mut generator = Generator::new(algebra, seed, SORTS);
        let inputs = [0, 0, 1, 2].map(|depth| generator.sample("Bytes", depth));
        let mut digests = Vec::new();
        for Sample { term, value } in &inputs {
            let hash = |input| bench.apply(Hook::KryptoKeccak256raw, SortId::BYTES, &[input]);
            digests.extend([hash(term), hash(&algebra.value(value))]);
        }
        for fact in algebra.digest_facts(&digests) {
            let mut interpret = |term: &Term, arguments: &[Value]| match term.operator() {
                Operator::Call(symbol) => function(symbol, arguments),
                _ => generator.assignment.get(term).cloned(),
            };
            assert_eq!(
                algebra.evaluate(&fact, &mut interpret),
                Some(true.into()),
                "seed {seed}: {}",
                algebra.show(&fact)
            );
            stated += 1;
        }
    }
    assert!(stated > 3 * seeds(300).count(), "only {stated} facts were stated");
}

/// No case is unsatisfiable, and most become so when their last truth is denied.
fn hold_to_the_builtins(
    sorts: &'static [&'static str],
    count: u64,
    check: fn(&mut Bench, &[Assertion]) -> Answer,
) {
    let (mut bench, mut proved) = (bench(), 0);
    for seed in seeds(count) {
        let case = Case::new(&bench.algebra, seed, sorts);
        let mut query: Vec<_> = case.all().cloned().map(Assertion::Holds).collect();
        let answer = check(&mut bench, &query);
        assert!(!matches!(answer, Answer::Unsat), "seed {seed}:\n{}", case.show(&bench.algebra));
        query.pop();
        query.extend(case.truths.last().map(|truth| Assertion::Holds(bench.algebra.not(truth))));
        proved += usize::from(matches!(check(&mut bench, &query), Answer::Unsat));
    }
    let count = seeds(count).count();
    assert!(proved * 4 > count * 3, "only {proved} of {count} truths were proved");
}

#[test]
fn integers_agree_with_the_builtins() {
    hold_to_the_builtins(NUMBERS, 800, |bench, query| bench.solver.check(query, &[]));
}

#[test]
fn bit_vectors_agree_with_the_builtins() {
    hold_to_the_builtins(NUMBERS, 1200, |bench, query| {
        bench.solver.session().unwrap().check_alone(query, &[], Method::Bits)
    });
}

#[test]
fn polynomials_agree_with_the_builtins() {
    hold_to_the_builtins(NUMBERS, 600, |bench, query| {
        // Without the first pin, not every term is a constant.
        let session = bench.solver.session().unwrap();
        let mut methods = [Method::Cases, Method::Lanes, Method::Products].into_iter();
        match methods.any(|method| matches!(session.check_alone(&query[1..], &[], method), Answer::Unsat)) {
            true => Answer::Unsat,
            false => session.check_alone(query, &[], Method::Products),
        }
    });
}

#[test]
fn all_theories_agree_with_the_builtins() {
    hold_to_the_builtins(SORTS, 400, |bench, query| bench.solver.check(query, &[]));
}

#[test]
fn a_decision_never_contradicts_an_assignment() {
    let mut bench = bench();
    for seed in seeds(150) {
        let case = Case::new(&bench.algebra, seed, if seed % 2 == 0 { SORTS } else { NUMBERS });
        let mut condition = bench.assuming(case.pins.iter().step_by(2).chain(&case.domains));
        for truth in &case.truths {
            let decision = bench.solver.decide(&condition, truth);
            assert_ne!(decision, Decision::False, "seed {seed}:\n{}", case.show(&bench.algebra));
            condition.assume(&bench.algebra, truth);
        }
        assert_ne!(bench.solver.satisfiable(&condition), Satisfiability::Unsat, "seed {seed}");
    }
}

/// A witness exists, so denying it must be contradictory if anything, and asserting it never.
#[test]
fn quantifiers_range_over_real_values() {
    let mut bench = bench();
    for seed in seeds(100) {
        let case = Case::new(&bench.algebra, seed, SORTS);
        let Some((variable, pin)) = case.variables.first().zip(case.pins.first()) else { continue };
        // No value of the variable both is its pinned one and breaks a truth.
        let algebra = &bench.algebra;
        let broken = algebra.not(&algebra.all(case.domains.iter().chain(&case.truths).cloned()));
        let mut query: Vec<_> = case.pins.iter().cloned().map(Assertion::Holds).collect();
        query.push(Assertion::Never([variable.clone()].into(), algebra.and(pin, &broken)));
        let answer = bench.solver.check(&query, &[]);
        assert!(!matches!(answer, Answer::Unsat), "seed {seed}:\n{}", case.show(&bench.algebra));
    }
}

#[test]
fn most_satisfiable_conditions_get_a_model() {
    let (mut bench, mut found) = (bench(), 0);
    for seed in seeds(100) {
        let case = Case::new(&bench.algebra, seed, SORTS);
        let formulas = || case.domains.iter().chain(&case.truths);
        let condition = bench.assuming(formulas());
        let Some(values) = bench.solver.model(&condition, &case.variables, &mut function) else { continue };
        for (variable, value) in case.variables.iter().zip(&values) {
            let signature = bench.algebra.signature();
            let sort: SortId = signature.symbols[value.head()].sort;
            assert!(signature.is_subsort(sort, variable.sort()), "seed {seed}: {variable:?} is {value:?}");
        }
        let mut interpret = |term: &Term, arguments: &[Value]| match term.operator() {
            Operator::Call(symbol) => function(symbol, arguments),
            _ => Some(values[case.variables.iter().position(|variable| variable == term)?].clone()),
        };
        found += usize::from(
            formulas().all(|formula| bench.algebra.evaluate(formula, &mut interpret) == Some(true.into())),
        );
    }
    let count = seeds(100).count();
    assert!(found * 10 >= count * 8, "only {found} of {count} conditions got a model");
}
