//! Matching the left sides of lemmas against normal forms.

use kcore::Hook::*;

use super::*;

/// The values of `variables` in the first match.
fn first_match<const N: usize>(
    a: &Algebra,
    pattern: &Term,
    subject: &Term,
    variables: [&Term; N],
) -> Option<[Term; N]> {
    a.plain().matches(pattern, subject).first().map(|found| variables.map(|variable| found[variable].clone()))
}

#[test]
fn sums_match_by_solving() {
    let (a, [n, m, x, y]) = (&algebra(), &variables(["N", "M", "X", "Y"], INT));
    let f = |term: &Term| a.named("f", [term]);
    let successor = f(&a.add(n, &int(1)));
    assert_eq!(first_match(a, &successor, &f(&a.add(x, &int(3))), [n]), Some([a.add(x, &int(2))]));
    assert_eq!(first_match(a, &successor, &f(x), [n]), None);
    let step = |from: &Term, by: &Term| a.named("pair", [&a.subtract(from, by), by]);
    assert_eq!(first_match(a, &step(n, m), &step(x, y), [n, m]), Some([x.clone(), y.clone()]));
    assert_eq!(first_match(a, &step(n, m), &a.named("pair", [x, y]), [n, m]), None);
    let subject = a.total([f(x), y.clone(), int(5)]);
    assert_eq!(first_match(a, &a.add(&f(n), m), &subject, [n, m]), Some([x.clone(), a.add(y, &int(5))]));
    assert_eq!(
        first_match(a, &a.less(&f(n), m), &a.at_most(&f(x), y), [n, m]),
        Some([x.clone(), a.add(y, &int(1))])
    );
    assert_eq!(first_match(a, &a.equal(&f(n), m), &a.equal(y, &f(x)), [n, m]), Some([x.clone(), y.clone()]));
}

#[test]
fn a_name_in_both_is_a_variable_only_in_the_pattern() {
    let (a, [x, y]) = (&algebra(), &variables(["X", "Y"], INT));
    assert_eq!(
        first_match(a, &a.named("pair", [x, y]), &a.named("pair", [y, x]), [x, y]),
        Some([y.clone(), x.clone()])
    );
    assert_eq!(first_match(a, &a.named("pair", [x, x]), &a.named("pair", [x, y]), [x]), None);
}

#[test]
fn collections_match_by_their_parts() {
    let (a, [k, v, x]) = (&algebra(), &variables(["K", "V", "X"], INT));
    let ([m, base], [l, rest]) = (&variables(["M", "BASE"], MAP), &variables(["L", "REST"], LIST));
    let weight = |term: &Term| a.named("weight", [term]);
    let update = |map: &Term, key: &Term, value: &Term| a.hook(MapUpdate, MAP, [map, key, value]);
    let inner = update(base, &int(1), x);
    let found = a.plain().matches(&weight(&update(m, k, v)), &weight(&update(&inner, &int(2), x)));
    assert!(found.iter().any(|found| (&found[m], &found[k]) == (&inner, &int(2))), "{found:?}");

    let push = |item: &Term, list: &Term| a.hook(ListPush, LIST, [item, list]);
    let tail = push(&int(2), rest);
    assert_eq!(
        first_match(a, &weight(&push(v, l)), &weight(&push(x, &tail)), [v, l]),
        Some([x.clone(), tail])
    );
}

#[test]
fn shifts_masks_and_overloads_match_what_they_became() {
    let (a, [n, s, x], [e]) = (&algebra(), &variables(["N", "S", "X"], INT), &variables(["E"], EXP));
    for (hook, literal) in [(IntShr, int(8)), (IntShl, int(8)), (IntAnd, int(255))] {
        let subject = a.hook(hook, INT, [&a.named("f", [x]), &literal]);
        let pattern = a.hook(hook, INT, [&a.named("f", [n]), s]);
        assert_eq!(first_match(a, &pattern, &subject, [n, s]), Some([x.clone(), literal]));
    }
    let [pattern, subject] =
        [a.named("box", [e]), a.named("boxInt", [x])].map(|boxed| a.named("weight", [&boxed]));
    assert_eq!(first_match(a, &pattern, &subject, [e]), Some([x.clone()]));
}
