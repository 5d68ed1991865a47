//! Values against simple references, and at depths that recursion could not reach.

use std::collections::{BTreeMap, VecDeque};

use dashu_int::{IBig, UBig};
use fastrand::Rng;

use super::layout::{self, SMALL_INT_MAX, SMALL_INT_MIN};
use super::*;
use crate::{Domain, Literal, Signature};

const PAIR: SymbolId = SymbolId(20);
const WORD: SymbolId = SymbolId(21);
const NAME: SymbolId = SymbolId(22);

/// Distinct numbers give distinct keys, of every kind. Those of the machine integers all collide.
fn key(number: u32) -> Value {
    let (kind, index) = (number % 7, i64::from(number / 7));
    match kind {
        0 => Value::from(index - 20),
        1 => Value::from((index + 1) << 32),
        2 => Value::from(IBig::from(index + 1) << 200),
        3 => Value::string(&format!("key {index}")),
        4 => Value::token(NAME, &format!("x{index}")),
        5 => Value::node(PAIR, [index.into(), Value::bytes(b"shared")]),
        _ => Value::mint_from_limbs(WORD, 44, &[(index as u64) << 36]),
    }
}

/// A value that holds one count of `witness`, so that a leak or a double free shows.
fn item(witness: &Value, number: u32) -> Value {
    Value::node(PAIR, [witness.clone(), i64::from(number).into()])
}

#[test]
fn integers_are_small_exactly_in_the_small_range() {
    for number in
        [i64::MIN, SMALL_INT_MIN - 1, SMALL_INT_MIN, -1, 0, SMALL_INT_MAX, SMALL_INT_MAX + 1, i64::MAX]
    {
        let value = Value::from(IBig::from(number));
        assert_eq!(value.as_small_int().is_some(), (SMALL_INT_MIN..=SMALL_INT_MAX).contains(&number));
        assert_eq!(value.as_int().unwrap().into_owned(), number.into());
        assert_eq!((value.head(), value), (SymbolId::INT, Value::from(number)));
    }
}

#[test]
fn literals_come_back() {
    let mut signature = Signature::default();
    let mut head = |name, domain| {
        let sort = signature.add_sort(name);
        signature.add_domain(sort, domain)
    };
    let mut literals = vec![
        Literal::Int(IBig::NEG_ONE << 300),
        Literal::String("naïve".into()),
        Literal::Bytes(vec![7; 1000]),
        Literal::Token { head: head("Id", Domain::Token), text: "x".into() },
        Literal::Float { head: head("Float", Domain::Float), value: "-1.5f".parse().unwrap() },
    ];
    for width in [1, 44, 45, 64, 65, 256] {
        let head = head("MInt", Domain::MInt { width });
        literals.push(Literal::MInt { head, width, bits: UBig::ones(width as usize) });
    }
    for literal in literals {
        assert_eq!(Value::from_literal(&literal).to_literal(&signature), Some(literal));
    }
}

#[test]
fn floats_are_read_back_from_their_spelling() {
    for (text, spelling) in [
        ("1.5", "1.5000000000000000e+00"),
        ("-.1e-2f", "-1.00000005e-03f"),
        ("NaNp24x8", "NaNf"),
        ("-Infinityd", "-Infinity"),
    ] {
        let float: Float = text.parse().unwrap();
        assert_eq!((float.to_string().as_str(), spelling.parse()), (spelling, Ok(float)));
    }
    assert_eq!("1p113x15".parse::<Float>(), Err(FloatError::UnsupportedFormat));
}

#[test]
fn objects_lie_as_the_layout_says() {
    let half_word = |value: &Value, offset| {
        let address = (value.raw() >> layout::PAYLOAD_SHIFT << layout::ALIGNMENT_SHIFT) as usize + offset;
        // SAFETY: every offset below lies in the object.
        unsafe { *(address as *const u32) }
    };
    let node = Value::node(PAIR, [3.into(), 4.into()]);
    let copy = node.clone();
    assert_eq!(copy.raw() & 0xf_ffff, layout::word(layout::TAG_COUNTED, PAIR, 0));
    assert_eq!(half_word(&node, layout::COUNT_OFFSET), 2);
    assert_eq!(half_word(&node, layout::SHAPE_OFFSET), layout::shape(Kind::Node, 2));
    assert_eq!(half_word(&node, layout::FIELDS_OFFSET), 3 << 1);
    let bytes = Value::bytes(b"abcde");
    assert_eq!(half_word(&bytes, layout::BYTE_COUNT_OFFSET), 5);
    assert_eq!(half_word(&bytes, layout::BYTES_OFFSET).to_ne_bytes(), *b"abcd");
}

#[test]
fn buffers_change_in_place_only_when_unique() {
    let mut text = Value::string("abc");
    let word = text.raw();
    text.push_str("d");
    assert_eq!(text.raw(), word);
    let snapshot = text.clone();
    (0..500).for_each(|_| text.push_str("é"));
    assert_eq!(snapshot, Value::string("abcd"));
    assert_eq!(text, Value::string(&format!("abcd{}", "é".repeat(500))));

    let frozen = Value::bytes(b"abc").freeze();
    let mut bytes = frozen.clone();
    bytes.as_bytes_mut().unwrap()[0] = b'x';
    assert_eq!((frozen, bytes), (Value::bytes(b"abc"), Value::bytes(b"xbc")));
}

#[test]
fn a_shared_map_is_not_copied_to_put_back_a_record_as_it_was() {
    let word = |number| Value::mint_from_limbs(NAME, 256, &[7, 0, 0, number]);
    let record = |number| Value::node(PAIR, [1.into(), word(number)]);
    let snapshot = Map::from_items(SymbolId::MAP, (0..500).map(|number| (record(number), record(number))));
    let mut map = snapshot.clone();
    for number in 0..500 {
        assert_eq!(map.insert(record(number), record(number)), Some(record(number)));
    }
    assert_eq!(Value::from(map.clone()).raw(), Value::from(snapshot.clone()).raw());
    map.insert(record(3), record(4));
    assert_eq!((map.get(&record(3)), snapshot.get(&record(3))), (Some(&record(4)), Some(&record(3))));
    assert_eq!(map.get(&record(500)), None);
}

#[test]
fn maps_agree_with_a_reference_and_are_canonical() {
    let witness = Value::string("witness");
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let keys = [12, 30, 200, 1500][seed as usize % 4];
        let (mut map, mut reference) = (Map::new(SymbolId::MAP), BTreeMap::new());
        let mut snapshots = Vec::new();
        for step in 0..1500 {
            let number = random.u32(..keys);
            let (old, expected) = if random.u32(..1500) > step {
                (map.insert(key(number), item(&witness, step)), reference.insert(number, step))
            } else {
                (map.remove(&key(number)), reference.remove(&number))
            };
            assert_eq!(old, expected.map(|step| item(&witness, step)));
            if random.u32(..150) == 0 {
                snapshots.push((map.clone(), reference.clone()));
            }
        }
        for (map, reference) in snapshots {
            let mut entries: Vec<_> = reference.iter().map(|(k, v)| (key(*k), item(&witness, *v))).collect();
            assert!(entries.iter().all(|(key, value)| map.get(key) == Some(value)));
            random.shuffle(&mut entries);
            let rebuilt = Map::from_items(SymbolId::MAP, entries);
            assert_eq!((map.len(), &map), (reference.len(), &rebuilt));
            assert!(rebuilt.iter().eq((0..).map_while(|index| map.nth(index))));
            assert_eq!(Value::from(map).hash_code(), Value::from(rebuilt).hash_code());
        }
    }
    assert!(large_hash::is_released(&witness));
}

#[test]
fn lists_agree_with_a_reference_however_they_were_made() {
    let witness = Value::string("witness");
    let list_of = |numbers: &VecDeque<u32>| {
        List::from_items(SymbolId::LIST, numbers.iter().map(|number| item(&witness, *number)))
    };
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let limit = [10, 50, 300, 9000][seed as usize % 4];
        let (mut list, mut reference) = (List::new(SymbolId::LIST), VecDeque::new());
        let mut snapshots = vec![(list.clone(), reference.clone())];
        for step in 0..400 {
            let expect = |number: Option<u32>| number.map(|number| item(&witness, number));
            let index = random.usize(..=reference.len());
            match random.u32(..12) {
                0..=2 => (list.push_front(item(&witness, step)), reference.push_front(step)).0,
                3..=4 => (list.push_back(item(&witness, step)), reference.push_back(step)).0,
                5 => assert_eq!(list.pop_front(), expect(reference.pop_front())),
                6 => assert_eq!(list.pop_back(), expect(reference.pop_back())),
                7 => assert_eq!(
                    list.get_mut(index).map(|place| std::mem::replace(place, item(&witness, step))),
                    expect(reference.get_mut(index).map(|place| std::mem::replace(place, step)))
                ),
                8 => snapshots.push((list.clone(), reference.clone())),
                _ if reference.len() < limit => {
                    let (other, numbers) = &snapshots[random.usize(..snapshots.len())];
                    list.append(other.clone());
                    reference.extend(numbers);
                }
                _ => {
                    let back = random.usize(..=reference.len() - index);
                    list.trim(index, back);
                    reference = reference.range(index..reference.len() - back).copied().collect();
                }
            }
            assert_eq!(
                (list.len(), list.get(index).cloned()),
                (reference.len(), expect(reference.get(index).copied()))
            );
        }
        for (list, reference) in snapshots {
            let mut rebuilt = list_of(&reference);
            assert!(list == rebuilt && list.iter().eq(rebuilt.iter()));
            assert_eq!(Value::from(list.clone()).hash_code(), Value::from(rebuilt.clone()).hash_code());
            if let Some(place) = rebuilt.get_mut(random.usize(..=reference.len())) {
                *place = Value::default();
                assert!(list != rebuilt);
            }
        }
    }
    assert!(large_hash::is_released(&witness));
}

/// Nests `core` in every kind of object in turn.
fn nest(core: Value, depth: usize) -> Value {
    (0..depth).fold(core, |inner, level| match level % 50 {
        0 => List::from_items(SymbolId::LIST, (0..40).map(Value::from).chain([inner])).into(),
        1 => Map::from_items(
            SymbolId::MAP,
            (0..20).map(|key| (key.into(), key.into())).chain([(20.into(), inner)]),
        )
        .into(),
        2..10 => List::from_items(SymbolId::LIST, [inner]).into(),
        10..20 => Map::from_items(SymbolId::MAP, [(0.into(), inner)]).into(),
        20..35 => Value::node(PAIR, [inner, Value::bytes(b"")]),
        _ => Value::sequence([0.into(), inner]),
    })
}

#[test]
fn a_million_levels_need_no_stack() {
    let witness = Value::string("witness");
    let (one, another) =
        (nest(witness.clone(), 1_000_000), nest(Value::string("witness"), 1_000_000).freeze());
    assert!(one == another);
    assert_eq!(one.hash_code(), another.hash_code());
    assert!(one != nest(Value::string("other"), 1_000_000));
    drop(one);
    assert!(large_hash::is_released(&witness));
}

#[test]
fn long_lists_nest_without_stack() {
    let witness = Value::string("witness");
    let wrap = |inner, _| List::from_items(SymbolId::LIST, (0..33).map(Value::from).chain([inner])).into();
    drop((0..50_000).fold(witness.clone(), wrap));
    assert!(witness.is_unique());
}

#[test]
fn freezing_reaches_every_field_and_spares_other_owners() {
    let mut shared = nest(Value::string("core"), 100);
    let frozen = Value::node(PAIR, [shared.clone(), shared.clone()]).freeze();
    let mut pending = vec![&frozen];
    while let Some(value) = pending.pop() {
        assert!(!value.is_counted());
        pending.extend(value.slots().iter().chain(value.unbox::<list::Vector>().into_iter().flatten()));
    }
    shared.fields_mut()[1] = Value::default();
    drop(shared);
    assert_eq!(frozen.fields()[1], nest(Value::string("core"), 100));
}

/// Equal numbers give equal values, with every kind of object in them. A list's history depends on `backwards`.
fn assorted(number: u32, backwards: bool) -> Value {
    let keys = || (0..number % 90).map(|index| key(number / 90 + index));
    let mut list = List::new(SymbolId::LIST);
    if backwards {
        (0..50).map(Value::from).chain(keys().rev()).for_each(|item| list.push_front(item));
        list.trim(0, 50);
    } else {
        list.extend(keys());
    }
    let map = Map::from_items(SymbolId::MAP, keys().zip(keys().rev()));
    let leaves = [
        Value::float(NAME, Float::new(FloatFormat::Binary32, number.into())),
        Value::float(NAME, Float::new(FloatFormat::Binary64, -0.1)),
        Value::mint_from_limbs(WORD, 256, &[number.into(), 0, 0, 1]),
        Value::from(-(IBig::from(number + 1) << 127)),
        Value::string("naïve"),
        Value::string(""),
        Value::bytes(b""),
    ];
    let wrapped = Value::node(WORD, [Value::node(WORD, [map.into()])]);
    Value::node(PAIR, [wrapped, list.into(), Value::sequence(leaves)])
}

#[test]
fn a_store_gives_one_key_to_equal_values_and_gives_them_back_on_any_thread() {
    let store = std::sync::Arc::new(Store::new([WORD], usize::MAX));
    let keys = |backwards: bool| {
        let mut codec = Codec::new(store.clone());
        let values = (0..1500).map(|number| assorted(number, backwards));
        let values = values.chain((0..7).map(key)).chain([Value::node(WORD, [key(0)])]);
        let round_trip = |value: Value| {
            let key = codec.encode(&value).unwrap();
            let decoded = codec.decode(key);
            assert_eq!((codec.encode(&decoded), &decoded), (Ok(key), &value));
            key
        };
        values.map(round_trip).collect::<Vec<_>>()
    };
    let (these, those) = std::thread::scope(|scope| {
        let other = scope.spawn(|| keys(true));
        (keys(false), other.join().unwrap())
    });
    assert_eq!(these, those);
    assert_eq!(std::collections::BTreeSet::from_iter(&these).len(), these.len());
}

#[test]
fn a_store_takes_deep_and_much_shared_values_up_to_its_limit() {
    let deep = Value::sequence((0..300_000).map(Value::from));
    let shared = (0..200).fold(deep.clone(), |half, _| Value::node(PAIR, [half.clone(), half]));
    let mut codec = Codec::new(Store::new([], usize::MAX).into());
    let key = codec.encode(&shared).unwrap();
    assert_eq!((0..200).fold(codec.decode(key), |whole, _| whole.fields()[1].clone()), deep);
    assert_eq!(Codec::new(Store::new([], 100_000).into()).encode(&deep), Err(Full));
}
