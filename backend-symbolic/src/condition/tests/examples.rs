//! Chosen questions: what must be proved, what must not, and what limits do.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use kcore::{Hook, RuleId, SortId, Value};

use super::{Bench, function, sort, symbol};
use crate::condition::{Decision, Limits, PathCondition, Satisfiability};
use crate::term::Term;

fn integers<const N: usize>() -> [Term; N] {
    std::array::from_fn(|index| Term::variable(&format!("X{index}"), SortId::INT))
}

#[test]
fn the_library_is_the_one_that_setup_installs() {
    assert!(z3::full_version().contains("4.16"), "{}", z3::full_version());
}

#[test]
fn bounds_and_earlier_answers_need_no_query() {
    let (mut bench, [x, y]) = (Bench::new(Limits::default()), integers());
    let algebra = &bench.algebra.clone();
    let condition = bench.assuming([&algebra.less(&Term::int(0), &x), &algebra.less(&Term::int(5), &y)]);
    let sum = algebra.add(&x, &y);
    assert_eq!(bench.solver.decide(&condition, &algebra.less(&sum, &Term::int(7))), Decision::False);
    assert_eq!(bench.solver.queries(), 0);

    let question = algebra.less(&x, &Term::int(9));
    assert_eq!(bench.solver.decide(&condition, &question), Decision::Either);
    let (queries, mut longer) = (bench.solver.queries(), condition);
    longer.assume(algebra, &algebra.less(&y, &Term::int(100)));
    assert_eq!(bench.solver.decide(&longer, &question), Decision::Either);
    assert_eq!(bench.solver.queries(), queries);
}

#[test]
fn an_undefined_application_does_not_show_its_own_domain() {
    let (mut bench, [x, y]) = (Bench::new(Limits::default()), integers());
    for hook in [Hook::IntTdiv, Hook::IntTmod, Hook::IntEdiv, Hook::IntEmod] {
        let result = bench.algebra.equal(&bench.apply(hook, SortId::INT, &[&x, &y]), &Term::int(3));
        let condition = bench.assuming([&result]);
        assert_eq!(
            bench.solver.decide(&condition, &bench.algebra.equal(&y, &Term::int(0))),
            Decision::Either
        );
    }
}

#[test]
fn words_are_tried_in_both_encodings() {
    let (mut bench, word) = (Bench::new(Limits::default()), sort("MInt{256}"));
    let [a, b] = ["A", "B"].map(|name| Term::variable(name, word));
    let apply = |hook, left: &Term, right: &Term| bench.apply(hook, word, &[left, right]);
    let quotient = apply(Hook::MintUdiv, &apply(Hook::MintMul, &a, &b), &b);
    let shrinks = bench.apply(Hook::MintUle, SortId::BOOL, &[&quotient, &a]);
    let absorbs = bench.algebra.equal(&apply(Hook::MintOr, &a, &apply(Hook::MintAnd, &a, &b)), &a);
    let zero = bench.apply(Hook::MintInteger, word, &[&Term::int(0)]);
    let condition = bench.assuming([&bench.algebra.not(&bench.algebra.equal(&b, &zero))]);
    assert!(bench.solver.entails(&condition, &shrinks));
    assert!(bench.solver.entails(&condition, &absorbs));
}

#[test]
fn an_existential_needs_a_witness() {
    let (mut bench, [x, half]) = (Bench::new(Limits::default()), integers());
    let algebra = &bench.algebra.clone();
    let is_double = algebra.equal(&algebra.add(&half, &half), &x);
    let is_even =
        algebra.equal(&bench.apply(Hook::IntEmod, SortId::INT, &[&x, &Term::int(2)]), &Term::int(0));
    let (even, existentials) = (bench.assuming([&is_even]), [half]);
    assert!(bench.solver.entails_some(&even, &existentials, &is_double));
    assert!(!bench.solver.entails_some(&PathCondition::default(), &existentials, &is_double));
}

#[test]
fn a_lemma_is_reported_where_it_was_given() {
    let (mut bench, [x, y, any]) = (Bench::new(Limits::default()), integers());
    let algebra = &bench.algebra.clone();
    let scramble = |number: &Term| algebra.call(symbol("scramble"), std::slice::from_ref(number));
    bench.solver.add_lemma(
        RuleId(7),
        std::slice::from_ref(&any),
        &scramble(&any),
        &algebra.at_most(&Term::int(0), &scramble(&any)),
    );
    let condition = bench.assuming([&algebra.less(&x, &y)]);
    assert!(bench.solver.entails(&condition, &algebra.at_most(&x, &y)));
    assert_eq!(bench.solver.used_lemmas().count(), 0);
    assert!(bench.solver.entails(&condition, &algebra.less(&x, &algebra.add(&y, &scramble(&x)))));
    assert_eq!(bench.solver.used_lemmas().collect::<Vec<_>>(), [RuleId(7)]);
}

#[test]
fn a_lemma_says_nothing_of_a_call_that_is_not_made() {
    let (mut bench, [x, any]) = (Bench::new(Limits::default()), integers());
    let (algebra, zero, anywhere) = (&bench.algebra.clone(), &Term::int(0), PathCondition::default());
    let root = |number: &Term| algebra.call(symbol("root"), std::slice::from_ref(number));
    for lemma in [algebra.at_most(zero, &root(&any)), algebra.at_most(&root(&any), &any)] {
        bench.solver.add_lemma(RuleId(0), std::slice::from_ref(&any), &lemma, &lemma);
    }
    let guarded = algebra.if_then_else(&algebra.at_most(zero, &x), &root(&x), &Term::int(-1));
    assert!(bench.solver.entails(&anywhere, &algebra.at_most(&Term::int(-1), &guarded)));
    assert!(!bench.solver.entails(&anywhere, &algebra.at_most(zero, &guarded)));
}

#[test]
fn a_hook_is_an_expression_and_nothing_else() {
    let (mut bench, [x, y]) = (Bench::new(Limits::default()), integers());
    let (algebra, anywhere) = (&bench.algebra.clone(), PathCondition::default());
    let larger = algebra.call(symbol("larger"), &[x.clone(), y]);
    assert!(bench.solver.entails(&anywhere, &algebra.at_most(&x, &larger)));
    let rogue = algebra.call(symbol("rogue"), std::slice::from_ref(&x));
    assert_eq!(bench.solver.decide(&anywhere, &algebra.at_most(&x, &rogue)), Decision::Either);
}

#[test]
fn a_model_respects_functions_that_the_solver_cannot_see() {
    let (mut bench, [x]) = (Bench::new(Limits::default()), integers());
    let wanted = function(symbol("scramble"), &[Value::from(5)]).unwrap();
    let call = bench.algebra.call(symbol("scramble"), std::slice::from_ref(&x));
    let condition = bench.assuming([&bench.algebra.equal(&call, &bench.algebra.value(&wanted))]);
    let values = bench.solver.model(&condition, &[x], &mut function).unwrap();
    assert_eq!(function(symbol("scramble"), &values), Some(wanted));
}

/// That the sum of two positive cubes is a cube.
pub fn hard_condition(bench: &Bench) -> PathCondition {
    let (algebra, numbers) = (&bench.algebra, integers::<3>());
    let [a, b, c] =
        numbers.each_ref().map(|number| algebra.multiply(number, &algebra.multiply(number, number)));
    let positive = numbers.map(|number| algebra.less(&Term::int(0), &number));
    bench.assuming(positive.iter().chain([&algebra.equal(&algebra.add(&a, &b), &c)]))
}

#[test]
fn every_limit_ends_a_hard_query() {
    let (flag, endless) =
        (Arc::new(AtomicBool::new(false)), Limits { resources: u32::MAX, ..Limits::default() });
    let soon = Duration::from_millis(100);
    let limits: [&dyn Fn() -> Limits; 3] = [
        &|| Limits { resources: 20_000, ..Limits::default() },
        &|| Limits { deadline: Some(Instant::now() + soon), ..endless.clone() },
        &|| {
            let raised = flag.clone();
            thread::spawn(move || {
                thread::sleep(soon);
                raised.store(true, Ordering::Relaxed);
            });
            Limits { interrupt: Some(flag.clone()), ..endless.clone() }
        },
    ];
    for limits in limits {
        let mut bench = Bench::new(limits());
        let condition = hard_condition(&bench);
        assert_eq!(bench.solver.satisfiable(&condition), Satisfiability::Unknown);

        // The thread's context still works.
        let (mut bench, [x, y]) = (Bench::new(Limits::default()), integers());
        let condition = bench.assuming([&bench.algebra.less(&x, &y)]);
        assert_eq!(
            bench.solver.decide(&condition, &bench.algebra.less(&bench.algebra.add(&y, &y), &x)),
            Decision::Either
        );
    }
}
