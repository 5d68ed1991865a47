//! Strings and byte strings.

use super::*;

#[test]
fn searches_agree_with_a_scan_of_the_characters() {
    let mut bench = Bench::new();
    for (haystack, needle, start) in
        itertools::iproduct!(["", "abcabca", "éa😊éa😊"], ["", "a", "ca", "a😊", "é"], 0..9)
    {
        let characters: Vec<char> = haystack.chars().collect();
        let wanted: Vec<char> = needle.chars().collect();
        let whole: Vec<_> =
            (0..=characters.len()).filter(|at| characters[*at..].starts_with(&wanted)).collect();
        let any: Vec<_> = (0..characters.len()).filter(|at| wanted.contains(&characters[*at])).collect();
        for (hook, found) in [
            (Hook::StringFind, whole.iter().find(|at| **at >= start)),
            (Hook::StringRfind, whole.iter().rfind(|at| **at <= start)),
            (Hook::StringFindChar, any.iter().find(|at| **at >= start)),
            (Hook::StringRfindChar, any.iter().rfind(|at| **at <= start)),
        ] {
            let expected = found.map_or(Value::from(-1), |at| Value::from(*at));
            let result = bench.call(hook, [text(haystack), text(needle), start.into()]);
            assert_eq!(result, Ok(expected), "{hook:?} {haystack} {needle} {start}");
        }
    }
}

#[test]
fn strings_count_characters() {
    let mut bench = Bench::new();
    assert_eq!(bench.call(Hook::StringLength, [text("né😊")]), Ok(3.into()));
    assert_eq!(bench.call(Hook::StringSubstr, [text("é😊ab"), 2.into(), 4.into()]), Ok(text("ab")));
    assert_eq!(
        bench.call(Hook::StringSubstr, [text("ab"), 1.into(), 3.into()]),
        Err(Undefined::IndexOutOfRange)
    );
    assert_eq!(bench.call(Hook::StringChr, [0xd800.into()]), Err(Undefined::NotACharacter));
    assert_eq!(bench.call(Hook::StringOrd, [text("é")]), Ok(0xe9.into()));
    assert_eq!(
        bench.call(Hook::StringReplace, [text("aaaaa"), text("aa"), text("é"), 1.into()]),
        Ok(text("éaaa"))
    );
    assert_eq!(bench.call(Hook::StringCountAllOccurrences, [text("aaaaa"), text("aa")]), Ok(2.into()));
}

#[test]
fn numbers_and_tokens_are_read_strictly() {
    let mut bench = Bench::new();
    assert_eq!(bench.call(Hook::StringString2int, [text("+007")]), Ok(7.into()));
    for malformed in ["", "-", "1_0", " 1", "0x1", "--1", "-+1", "+-1", "++1"] {
        assert_eq!(
            bench.call(Hook::StringString2int, [text(malformed)]),
            Err(Undefined::Malformed),
            "{malformed}"
        );
    }
    assert_eq!(bench.call(Hook::StringString2base, [text("-fF"), 16.into()]), Ok((-255).into()));
    assert_eq!(bench.call(Hook::StringBase2string, [(-255).into(), 16.into()]), Ok(text("-ff")));
    assert_eq!(bench.call(Hook::StringBase2string, [1.into(), 37.into()]), Err(Undefined::UnsupportedBase));
    let token = bench.call_for("KVar", Hook::StringString2token, [text("x")]).unwrap();
    assert_eq!(token, Value::token(bench.symbol("KVar"), "x"));
    assert_eq!(bench.call(Hook::StringToken2string, [token]), Ok(text("x")));
}

#[test]
fn integers_go_to_bytes_and_back() {
    let mut bench = Bench::new();
    let [big, little, signed] =
        ["bigEndianBytes", "littleEndianBytes", "signedBytes"].map(|name| bench.node(name, []));
    for number in [0i128, 1, -1, 127, 128, -128, -129, 1 << 64, -1 << 64, i128::MIN] {
        let value = Value::from(IBig::from(number));
        for length in [0, 1, 9, 16] {
            let bytes = bench.call(Hook::BytesInt2bytes, [length.into(), value.clone(), little.clone()]);
            assert_eq!(bytes, Ok(Value::bytes(&number.to_le_bytes()[..length])));
        }
        let fits = |length: &usize| {
            number.unbounded_shl(128 - 8 * *length as u32).unbounded_shr(128 - 8 * *length as u32) == number
        };
        let bytes =
            bench.call(Hook::BytesInt2bytesNoLen, [value.clone(), big.clone(), signed.clone()]).unwrap();
        assert_eq!(bytes, Value::bytes(&number.to_be_bytes()[16 - (0..=16).find(fits).unwrap()..]));
        assert_eq!(bench.call(Hook::BytesBytes2int, [bytes, big.clone(), signed.clone()]), Ok(value));
    }
}

#[test]
fn bytes_are_changed_only_within_bounds() {
    let mut bench = Bench::new();
    let (bytes, index) = (Value::bytes, Value::mint_from_limbs(bench.symbol("MInt{256}"), 256, &[1]));
    assert_eq!(bench.call(Hook::BytesReplaceAtMInt, [bytes(b"abc"), index, bytes(b"xy")]), Ok(bytes(b"axy")));
    let beyond = bench.call(Hook::BytesReplaceAt, [bytes(b"abc"), 2.into(), bytes(b"xy")]);
    assert_eq!(beyond, Err(Undefined::IndexOutOfRange));
    assert_eq!(bench.call(Hook::BytesUpdate, [bytes(b"a"), 0.into(), 256.into()]), Err(Undefined::NotAByte));
    assert_eq!(bench.call(Hook::BytesPadLeft, [bytes(b"a"), 3.into(), 48.into()]), Ok(bytes(b"00a")));
    assert_eq!(bench.call(Hook::BytesPadRight, [bytes(b"a"), 3.into(), 48.into()]), Ok(bytes(b"a00")));
    let absurd = bench.call(Hook::BytesPadRight, [bytes(b""), (1i64 << 40).into(), 0.into()]);
    assert_eq!(absurd, Err(Undefined::TooManyBytes));
    assert_eq!(bench.call(Hook::BytesBytes2hex, [bytes(b"\x0a\xff")]), Ok(text("0aff")));
    assert_eq!(bench.call(Hook::BytesBytes2string, [bytes(b"a\xe9")]), Ok(text("aé")));
    assert_eq!(bench.call(Hook::BytesString2bytes, [text("aé")]), Ok(bytes(b"a\xe9")));
}

#[test]
fn encodings_are_undone() {
    let mut bench = Bench::new();
    for (encoding, length) in
        [("UTF-8", 7), ("UTF-16LE", 8), ("UTF-16BE", 8), ("UTF-32LE", 12), ("UTF-32BE", 12)]
    {
        let bytes = bench.call(Hook::BytesEncodeBytes, [text(encoding), text("aé😊")]).unwrap();
        let cut = Value::bytes(&bytes.as_bytes().unwrap()[..length - 1]);
        assert_eq!(bench.call(Hook::BytesDecodeBytes, [text(encoding), bytes]), Ok(text("aé😊")));
        assert_eq!(
            bench.call(Hook::BytesDecodeBytes, [text(encoding), cut]),
            Err(Undefined::InvalidEncoding)
        );
    }
}
