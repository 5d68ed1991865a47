//! Sets against a reference, and the corners of maps, lists and sequences.

use std::collections::BTreeSet;

use super::*;

#[test]
fn sets_agree_with_a_reference() {
    let (mut bench, mut random) = (Bench::new(), fastrand::Rng::with_seed(1));
    for _ in 0..300 {
        let [a, b]: [BTreeSet<i32>; 2] =
            [(); 2].map(|()| (0..random.usize(..60)).map(|_| random.i32(0..40)).collect());
        for (hook, expected) in [
            (Hook::SetUnion, set(&a | &b)),
            (Hook::SetIntersection, set(&a & &b)),
            (Hook::SetDifference, set(&a - &b)),
            (Hook::SetInclusion, a.is_subset(&b).into()),
        ] {
            assert_eq!(bench.call(hook, [set(a.clone()), set(b.clone())]), Ok(expected));
        }
    }
}

#[test]
fn maps_mind_both_keys_and_values() {
    let mut bench = Bench::new();
    let pair = || map([(1, 10), (2, 20)]);
    assert_eq!(bench.call(Hook::MapConcat, [map([(2, 20)]), map([(1, 10)])]), Ok(pair()));
    assert_eq!(bench.call(Hook::MapConcat, [map([(2, 20)]), pair()]), Err(Undefined::RepeatedKey));
    assert_eq!(bench.call(Hook::MapLookup, [pair(), 3.into()]), Err(Undefined::MissingKey));
    assert_eq!(bench.call(Hook::MapDifference, [pair(), map([(1, 10), (2, 0)])]), Ok(map([(2, 20)])));
    assert_eq!(bench.call(Hook::MapRemoveAll, [pair(), set(0..5)]), Ok(map([])));
    assert_eq!(bench.call(Hook::MapUpdateAll, [map([(1, 0)]), pair()]), Ok(pair()));
    assert_eq!(bench.call(Hook::MapInclusion, [map([(1, 0)]), pair()]), Ok(false.into()));
    assert_eq!(bench.call_for("Set", Hook::MapKeys, [pair()]), Ok(set([1, 2])));
    assert_eq!(bench.call_for("List", Hook::MapValues, [pair()]), Ok(list([10, 20])));
}

#[test]
fn lists_check_their_indices() {
    let mut bench = Bench::new();
    assert_eq!(bench.call(Hook::ListGet, [list(0..100), (-1).into()]), Ok(99.into()));
    assert_eq!(bench.call(Hook::ListGet, [list(0..3), (-4).into()]), Err(Undefined::IndexOutOfRange));
    assert_eq!(bench.call(Hook::ListRange, [list(0..100), 40.into(), 55.into()]), Ok(list(40..45)));
    assert_eq!(
        bench.call(Hook::ListRange, [list(0..3), 2.into(), 2.into()]),
        Err(Undefined::IndexOutOfRange)
    );
    assert_eq!(bench.call(Hook::ListUpdateAll, [list(0..3), 1.into(), list([8, 9])]), Ok(list([0, 8, 9])));
    assert_eq!(bench.call(Hook::ListFill, [list(0..3), 0.into(), 2.into(), 7.into()]), Ok(list([7, 7, 2])));
    assert_eq!(
        bench.call_for("List", Hook::ListMake, [i64::MAX.into(), 0.into()]),
        Err(Undefined::ListTooLong)
    );
}

#[test]
fn appending_leaves_a_shared_sequence_alone() {
    let sequence = |items: std::ops::Range<i32>| Value::sequence(items.map(Value::from));
    let front = sequence(0..1_000_000);
    let joined = Bench::new().call(Hook::KAppend, [front.clone(), sequence(1_000_000..1_000_002)]).unwrap();
    assert!(joined == sequence(0..1_000_002));
    assert_eq!(front.items().count(), 1_000_000);
}
