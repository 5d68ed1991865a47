//! Facts that hold by construction, and some that must not.

use itertools::Itertools;
use kcore::Hook::*;
use kcore::Value;

use super::*;
use crate::condition::PathCondition;

fn given<const N: usize>(algebra: &Algebra, formulas: [Term; N]) -> PathCondition {
    let mut condition = PathCondition::default();
    formulas.iter().for_each(|formula| condition.assume(algebra, formula));
    condition
}

#[test]
fn polynomials_and_comparisons_are_canonical() {
    let (a, [x, y]) = (algebra(), &variables(["X", "Y"], INT));
    let squares = a.subtract(&a.multiply(x, x), &a.multiply(y, y));
    assert_eq!(a.multiply(&a.add(x, y), &a.subtract(x, y)), squares);
    assert_eq!(a.less(x, y), a.at_most(&a.add(x, &int(1)), y));
    assert_eq!(a.at_most(&a.multiply(&int(2), x), &int(5)), a.less(x, &int(3)));
    assert_eq!(a.equal(&a.multiply(&int(2), x), &int(5)), Term::FALSE);
    assert_eq!(a.hook(IntAnd, INT, [x, &int(255)]), a.hook(IntEmod, INT, [x, &int(256)]));
    assert_eq!(a.hook(IntShr, INT, [&a.hook(IntShl, INT, [x, &int(8)]), &int(8)]), *x);
    assert_eq!(a.less(&a.hook(IntEmod, INT, [x, &int(8)]), &int(8)), Term::TRUE);
    assert_eq!(a.at_most(&int(0), &a.hook(IntTmod, INT, [x, &int(8)])).as_bool(), None);
    let solution = a.solve(&a.equal(&a.subtract(y, &int(1)), x), |variable| variable == y);
    assert_eq!(solution, Some((y.clone(), a.add(x, &int(1)))));
}

#[test]
fn simplifying_keeps_the_condition() {
    let (a, [x, y]) = (algebra(), &variables(["X", "Y"], INT));
    let quotient = a.plain().builtin(IntTdiv, INT, &[a.multiply(x, y), y.clone()]);
    assert_eq!((quotient.term, quotient.defined), (x.clone(), a.not(&a.equal(y, &int(0)))));
    let [one, other] = [x, y].map(|key| a.hook(MapElement, MAP, [key, &int(0)]));
    assert_eq!(a.plain().builtin(MapConcat, MAP, &[one.clone(), other]).defined, a.not(&a.equal(x, y)));
    assert_eq!(a.plain().builtin(MapConcat, MAP, &[one.clone(), one]).defined, Term::FALSE);
}

#[test]
fn only_constructors_and_declared_functions_are_injective() {
    let (a, [x, y], [e]) = (algebra(), &variables(["X", "Y"], INT), &variables(["E"], EXP));
    let compare = |name| a.equal(&a.named(name, [x]), &a.named(name, [y]));
    assert_eq!([compare("hash"), compare("boxInt"), compare("box")], [0; 3].map(|_| a.equal(x, y)));
    assert_ne!(compare("f"), a.equal(x, y));
    assert_eq!(a.equal(&a.named("box", [e]), &a.named("boxInt", [x])), a.equal(e, x));
    assert_eq!(a.equal(e, &a.named("pair", [e, x])), Term::FALSE);
    assert_eq!(a.equal(x, &a.named("nil", [])), Term::FALSE);
}

#[test]
fn updates_of_an_unknown_map_commute_and_read_back() {
    let (a, [m], [k, j, v]) = (algebra(), &variables(["M"], MAP), &variables(["K", "J", "V"], INT));
    let update = |map: &Term, key: &Term, value: &Term| a.hook(MapUpdate, MAP, [map, key, value]);
    let lookup = |map: &Term, key: &Term| a.hook(MapLookup, ITEM, [map, key]);
    assert_eq!(update(&update(m, &int(1), k), &int(2), v), update(&update(m, &int(2), v), &int(1), k));
    assert_eq!(update(&update(m, k, j), k, v), update(m, k, v));
    assert_eq!(lookup(&update(m, k, v), j), a.if_then_else(&a.equal(j, k), v, &lookup(m, j)));
    assert_eq!(a.equal(&update(m, k, &lookup(m, k)), m), a.plain().has_key(m, k));
    assert_eq!(a.show(&update(m, k, v)), "MAP.update ( M:Map , K:Int , V:Int )");
}

#[test]
fn a_word_just_written_reads_back() {
    let (a, [memory], [x, y], [i]) =
        (algebra(), &variables(["M"], BYTES), &variables(["X", "Y"], WORD), &variables(["I"], INT));
    let write = |memory: &Term, at: &Term, word| {
        a.hook(BytesReplaceAt, BYTES, [memory, at, &a.hook(MintMInt2bytes, BYTES, [word])])
    };
    let read = |memory: &Term, at: &Term| {
        a.hook(MintBytes2MInt, WORD, [&a.hook(BytesSubstr, BYTES, [memory, at, &a.add(at, &int(2))])])
    };
    for (memory, at) in [(memory, i), (memory, &int(4)), (&a.bytes(&[0; 8]), &int(4))] {
        let next = &a.add(at, &int(2));
        let written = write(&write(memory, at, x), next, y);
        assert_eq!([read(&written, at), read(&written, next)], [x.clone(), y.clone()]);
        assert_eq!(a.plain().size(&written), a.plain().size(memory));
    }
    let padded = a.hook(BytesPadRight, BYTES, [memory, &a.add(i, &int(2)), &int(0)]);
    assert_eq!(a.at_most(&a.add(i, &int(2)), &a.plain().size(&padded)), Term::TRUE);
}

#[test]
fn a_number_in_range_survives_its_encoding() {
    let (a, [x]) = (algebra(), &variables(["X"], INT));
    let (big, unsigned) = (a.named("bigEndianBytes", []), a.named("unsignedBytes", []));
    let arguments = [a.hook(BytesInt2bytes, BYTES, [&int(2), x, &big]), big, unsigned];
    assert_eq!(
        a.plain().builtin(BytesBytes2int, INT, &arguments).term,
        a.hook(IntEmod, INT, [x, &int(1 << 16)])
    );
    let known = given(&a, [a.between(&int(0), x, &int(0xffff))]);
    assert_eq!(a.under(&known.oracle(&a)).builtin(BytesBytes2int, INT, &arguments).term, *x);
}

#[test]
fn lists_and_sequences_are_compared_from_both_ends() {
    let (a, [l, r], [x, y]) = (algebra(), &variables(["L", "R"], LIST), &variables(["X", "Y"], INT));
    let snoc = |list, item| a.hook(ListConcat, LIST, [list, &a.hook(ListElement, LIST, [item])]);
    assert_eq!(a.equal(&snoc(l, x), &snoc(r, y)), a.and(&a.equal(l, r), &a.equal(x, y)));
    assert_eq!(
        [a.plain().item(&snoc(l, x), -1), a.plain().middle(&snoc(l, x), 0, 1)],
        [x.clone(), l.clone()]
    );
    let [rest] = &variables(["REST"], K);
    let then = |item: &Term| a.append(rest, &a.construct(SymbolId::THEN, &[item.clone(), Term::EMPTY]));
    assert_eq!(a.equal(&then(x), &then(y)), a.equal(x, y));
    assert_eq!(a.equal(&then(x), &Term::EMPTY), Term::FALSE);
}

#[test]
fn formulas_print_without_their_normal_form() {
    let (a, [x, y]) = (algebra(), &variables(["X", "Y"], INT));
    assert_eq!(a.show(&a.less(x, y)), "INT.lt ( X:Int , Y:Int )");
    assert_eq!(a.show(&a.less(y, x)), "INT.lt ( Y:Int , X:Int )");
    assert_eq!(a.show(&a.at_most(&int(3), x)), "INT.ge ( X:Int , 3 )");
    assert_eq!(a.show(&a.subtract(y, &a.add(x, &int(1)))), "INT.sub ( INT.sub ( Y:Int , X:Int ) , 1 )");
    assert_eq!(a.show(&a.named("pair", [&a.fresh("X", INT), x])), "pair ( X0:Int , X:Int )");
}

#[test]
fn checks_for_overflow_are_linear() {
    let (a, [x, y]) = (&algebra(), &variables(["X", "Y"], WORD));
    let value = |word: &Term| a.hook(MintUvalue, INT, [word]);
    let (sum, difference) = (a.hook(MintAdd, WORD, [x, y]), a.hook(MintSub, WORD, [x, y]));
    assert_eq!(a.hook(MintUle, BOOL, [x, &sum]), a.at_most(&a.add(&value(x), &value(y)), &int(0xffff)));
    assert_eq!(a.hook(MintUgt, BOOL, [&difference, x]), a.hook(MintUlt, BOOL, [x, y]));
    assert_eq!(a.hook(MintAdd, WORD, [&difference, y]), *x);

    let next = a.hook(MintAdd, WORD, [x, &a.word(WORD, 1.into())]);
    let known = given(a, [a.hook(MintUlt, BOOL, [x, y])]);
    assert_eq!(a.under(&known.oracle(a)).unsigned(&next), a.add(&value(x), &int(1)));
    assert_ne!(value(&next), a.add(&value(x), &int(1)));
}

#[test]
fn a_product_of_sums_is_checked_without_dividing() {
    let (a, [x, y, z]) = (&algebra(), &variables(["X", "Y", "Z"], WORD));
    let (sum, difference) = (a.hook(MintAdd, WORD, [x, y]), a.hook(MintSub, WORD, [z, y]));
    let quotient = a.hook(MintUdiv, WORD, [&a.hook(MintMul, WORD, [&sum, &difference]), &sum]);
    let check = a.hook(MintEq, BOOL, [&quotient, &difference]);
    assert!(!a.show(&check).contains("div"), "{}", a.show(&check));
    for values in [0_u16, 1, 2, 255, 256, 257, 0x8000, 0xffff].into_iter().combinations_with_replacement(3) {
        for values in values.into_iter().permutations(3).filter(|it| it[0].wrapping_add(it[1]) != 0) {
            let fits = values[0].wrapping_add(values[1]).checked_mul(values[2].wrapping_sub(values[1]));
            let mut value = |variable: &Term, _: &[Value]| {
                a.word(WORD, values[[x, y, z].iter().position(|it| *it == variable)?].into()).to_value()
            };
            assert_eq!(a.evaluate(&check, &mut value), Some(fits.is_some().into()), "{values:?}");
        }
    }
}

#[test]
fn a_field_packed_into_a_word_reads_back() {
    let (a, [old], [new]) = (&algebra(), &variables(["OLD"], WORD), &variables(["NEW"], BYTE));
    let word = |bits: i32| a.word(WORD, bits.into());
    let apply = |hook, left: &Term, right: &Term| a.hook(hook, WORD, [left, right]);
    let new = a.hook(MintRound, WORD, [new]);
    let packed = apply(MintOr, &apply(MintAnd, old, &word(0xf00f)), &apply(MintShl, &new, &word(4)));
    assert_eq!(apply(MintAnd, &apply(MintLshr, &packed, &word(4)), &word(0xff)), new);
    assert_eq!(apply(MintAnd, &packed, &word(0xf)), apply(MintAnd, old, &word(0xf)));
    assert_eq!(apply(MintLshr, &packed, &word(12)), apply(MintLshr, old, &word(12)));
}

#[test]
fn ideal_digests_are_apart_and_no_more() {
    let (a, [x, y]) = (&algebra(), &variables(["X", "Y"], BYTES));
    let digest = |input: &Term| a.plain().big_endian(&a.hook(KryptoKeccak256raw, BYTES, [input])).unwrap();
    let is_open = |left: &Term, right: &Term| ![Term::FALSE, a.equal(x, y)].contains(&a.equal(left, right));
    assert!(is_open(&digest(x), &digest(y)) && is_open(&digest(x), &int(0)));

    a.assume_ideal_hashes();
    let (secret, far) = (a.bytes(b"secret"), Term::int(dashu_int::IBig::ONE << 64));
    assert_eq!(a.equal(&digest(x), &digest(y)), a.equal(x, y));
    assert_eq!(a.equal(&digest(x), &digest(&secret)), a.equal(x, &secret));
    for near in [int(7), far.clone(), a.add(&digest(y), &int(1)), a.add(&digest(&secret), &int(-1))] {
        assert_eq!(a.equal(&digest(x), &near), Term::FALSE);
    }
    let margin = Term::int(dashu_int::IBig::ONE << 160);
    assert!(is_open(&digest(x), &margin) && is_open(&digest(x), &a.add(&digest(y), &far)));
    let [low, other] = [x, y].map(|input| a.hook(IntEmod, INT, [&digest(input), &int(256)]));
    assert!(is_open(&low, &other));
    let other_hash = a.plain().big_endian(&a.hook(KryptoSha256raw, BYTES, [y])).unwrap();
    assert!(is_open(&digest(x), &other_hash));
}

#[test]
fn a_number_is_its_own_remainder_only_in_range() {
    let (a, [x]) = (&algebra(), &variables(["X"], INT));
    assert_eq!(a.equal(&a.hook(IntAnd, INT, [x, &int(255)]), x), a.between(&int(0), x, &int(255)));
}
