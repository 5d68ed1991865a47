//! Terms are shared and freed, and no depth or size troubles them.

use kcore::Hook::*;

use super::*;
use crate::algebra::Substitution;

#[test]
fn a_deep_term_is_converted_compared_rewritten_and_freed() {
    let (a, [rest, other]) = (algebra(), &variables(["REST", "OTHER"], K));
    let before = Term::live_nodes();
    {
        let value = Value::sequence((0..100_000).map(Value::from));
        let ground = a.value(&value);
        assert!(ground.to_value() == Some(value));
        let open = a.append(&ground, rest);
        assert_eq!(a.equal(&open, &a.append(&ground, other)), a.equal(rest, other));
        assert_eq!(
            a.plain().substitute(&open, &Substitution::from_iter([(rest.clone(), Term::EMPTY)])),
            ground
        );
    }
    assert_eq!(Term::live_nodes(), before);
}

#[test]
fn what_is_shared_is_walked_once() {
    let (a, [x]) = (algebra(), &variables(["X"], INT));
    let tower = |leaf: &Term| (0..100).fold(leaf.clone(), |below, _| a.named("pair", [&below, &below]));
    assert_eq!(tower(x).variables(), std::slice::from_ref(x));
    assert_eq!(a.equal(&tower(x), &tower(&int(1))), a.equal(x, &int(1)));
    assert_eq!(a.value(&tower(&int(1)).to_value().unwrap()), tower(&int(1)));
}

#[test]
fn a_chain_of_conditional_updates_is_not_unfolded() {
    let (a, [map], [key]) = (algebra(), &variables(["M"], MAP), &variables(["K"], INT));
    let chain = (0..60).map(int).fold(map.clone(), |map, number| {
        a.if_then_else(&a.fresh("C", BOOL), &a.hook(MapUpdate, MAP, [&map, &number, key]), &map)
    });
    assert_eq!(a.plain().lookup(&a.hook(MapUpdate, MAP, [&chain, key, key]), key), *key);
    assert_eq!(a.plain().has_key(&chain, key).as_bool(), None);
    assert_eq!(a.plain().size(&chain).sort(), INT);
}

#[test]
fn large_ground_collections_change_in_place_and_keep_the_order_of_a_run() {
    let a = algebra();
    let (mut map, mut list) = (a.empty(MAP), a.empty(LIST));
    for number in (0..10_000).map(int) {
        map = a.hook(MapUpdate, MAP, [&map, &number, &number]);
        list = a.hook(ListPush, LIST, [&number, &list]);
    }
    assert!((20_000..25_000).contains(&Term::live_nodes()));
    assert_eq!(a.show(&map).matches("MAP.element").count(), 10_000);
    let keys = a.run_hook(MapKeysList, LIST, &mut [map.to_value().unwrap()]).unwrap();
    assert_eq!(a.hook(MapKeysList, LIST, [&map]), a.value(&keys));
    assert_eq!(a.plain().middle(&list, 1, 1), a.plain().list(LIST, (1..9_999).rev().map(int)));
}

#[test]
fn a_loaded_fresh_variable_stays_fresh() {
    let archive = algebra().save(&[algebra().fresh("X", INT)]);
    let a = algebra();
    assert_ne!(a.load(&archive).unwrap()[0], a.fresh("X", INT));
}
