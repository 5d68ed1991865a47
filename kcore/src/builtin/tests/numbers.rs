//! Integers and machine integers against `i128` and `u128`, and floats against Rust's.

use super::*;

fn int(number: i128) -> Value {
    IBig::from(number).into()
}

/// Numbers on both sides of zero, of the small range and of a limb.
fn edges() -> impl Iterator<Item = i128> + Clone {
    [0, 3, 1 << 31, 1 << 62, 1 << 63, 1 << 64, 1 << 100]
        .into_iter()
        .flat_map(|n| [n - 1, n, n + 1, 1 - n, -n, -1 - n])
}

#[test]
fn integers_agree_with_i128() {
    let mut bench = Bench::new();
    for (a, b) in itertools::iproduct!(edges(), edges()) {
        for (hook, expected) in [
            (Hook::IntAdd, Some(a + b)),
            (Hook::IntSub, Some(a - b)),
            (Hook::IntTdiv, a.checked_div(b)),
            (Hook::IntTmod, a.checked_rem(b)),
            (Hook::IntEdiv, a.checked_div_euclid(b)),
            (Hook::IntEmod, a.checked_rem_euclid(b)),
            (Hook::IntAnd, Some(a & b)),
            (Hook::IntOr, Some(a | b)),
            (Hook::IntXor, Some(a ^ b)),
            (Hook::IntMin, Some(a.min(b))),
            (Hook::IntMax, Some(a.max(b))),
        ] {
            let expected = expected.map(int).ok_or(Undefined::DivisionByZero);
            assert_eq!(bench.call(hook, [int(a), int(b)]), expected, "{hook:?} {a} {b}");
        }
        if let Some(product) = a.checked_mul(b) {
            assert_eq!(bench.call(Hook::IntMul, [int(a), int(b)]), Ok(int(product)));
        }
        for (hook, expected) in
            [(Hook::IntLt, a < b), (Hook::IntLe, a <= b), (Hook::IntGt, a > b), (Hook::IntGe, a >= b)]
        {
            assert_eq!(bench.call(hook, [int(a), int(b)]), Ok(expected.into()), "{hook:?} {a} {b}");
        }
    }
}

#[test]
fn bits_agree_with_i128() {
    let mut bench = Bench::new();
    for (a, start, width) in itertools::iproduct!(edges(), [0, 1, 20, 63, 64, 127], [1, 2, 63, 64, 65, 120]) {
        assert_eq!(bench.call(Hook::IntShr, [int(a), int(start)]), Ok(int(a >> start)));
        assert_eq!(
            bench.call(Hook::IntShl, [int(a), int(start)]),
            Ok((IBig::from(a) << start as usize).into())
        );
        let arguments = [int(a), int(start), int(width)];
        assert_eq!(
            bench.call(Hook::IntBitRange, arguments.clone()),
            Ok(int(a >> start & ((1 << width) - 1)))
        );
        let extended = a >> start << (128 - width) >> (128 - width);
        assert_eq!(
            bench.call(Hook::IntSignExtendBitRange, arguments),
            Ok(int(extended)),
            "{a} {start} {width}"
        );
    }
    assert_eq!(bench.call(Hook::IntShr, [int(-3), int(1 << 90)]), Ok(int(-1)));
    assert_eq!(bench.call(Hook::IntLog2, [int(1 << 70)]), Ok(int(70)));
    assert_eq!(bench.call(Hook::IntLog2, [int(0)]), Err(Undefined::NotPositive));
}

#[test]
fn powers_are_exact_or_refused() {
    let mut bench = Bench::new();
    let mut power = |base, exponent| bench.call(Hook::IntPow, [int(base), int(exponent)]);
    assert_eq!(power(-3, 61), Ok(int((-3i128).pow(61))));
    assert_eq!([power(0, 0), power(-1, (1 << 90) + 1), power(0, 1 << 90)], [1, -1, 0].map(int).map(Ok));
    assert_eq!(power(2, -1), Err(Undefined::Negative));
    assert_eq!([power(2, 1 << 40), power(-2, 1 << 40)], [const { Err(Undefined::IntTooLarge) }; 2]);
    assert_eq!(bench.call(Hook::IntShl, [int(1), int(1 << 40)]), Err(Undefined::IntTooLarge));

    let mut modular =
        |base, exponent, modulus| bench.call(Hook::IntPowmod, [base, exponent, modulus].map(int));
    assert_eq!([modular(-2, 3, 5), modular(3, -1, -7), modular(5, 0, 1)], [2, 5, 0].map(int).map(Ok));
    assert_eq!(modular(2, -1, 4), Err(Undefined::NoInverse));
    assert_eq!(modular(2, 1, 0), Err(Undefined::DivisionByZero));
}

#[test]
fn machine_integers_agree_with_i128() {
    let mut bench = Bench::new();
    for width in WIDTHS.into_iter().filter(|width| *width < 128) {
        let sort = &format!("MInt{{{width}}}");
        let head = bench.symbol(sort);
        let word = |bits: i128| Value::mint_from_limbs(head, width, &[bits as u64, (bits >> 64) as u64]);
        let signed = |bits: i128| bits << (128 - width) >> (128 - width);
        let words = edges().step_by(2).map(|number| number & ((1 << width) - 1));
        for (a, b) in itertools::iproduct!(words.clone(), words) {
            let shift = b.min(127);
            for (hook, expected) in [
                (Hook::MintAdd, Some(a + b)),
                (Hook::MintSub, Some(a - b)),
                (Hook::MintMul, Some(a.wrapping_mul(b))),
                (Hook::MintUdiv, a.checked_div(b)),
                (Hook::MintUrem, a.checked_rem(b)),
                (Hook::MintSdiv, signed(a).checked_div(signed(b))),
                (Hook::MintSrem, signed(a).checked_rem(signed(b))),
                (Hook::MintShl, Some(a << shift)),
                (Hook::MintLshr, Some(a >> shift)),
                (Hook::MintAshr, Some(signed(a) >> shift)),
                (Hook::MintXor, Some(a ^ b)),
                (Hook::MintUmax, Some(a.max(b))),
                (Hook::MintSmin, Some(signed(a).min(signed(b)))),
            ] {
                let expected = expected.map(word).ok_or(Undefined::DivisionByZero);
                assert_eq!(
                    bench.call_for(sort, hook, [word(a), word(b)]),
                    expected,
                    "{hook:?} {a} {b} {width}"
                );
            }
            if let Ok(exponent) = b.try_into() {
                assert_eq!(
                    bench.call_for(sort, Hook::MintPow, [word(a), word(b)]),
                    Ok(word(a.wrapping_pow(exponent)))
                );
            }
            assert_eq!(bench.call(Hook::MintUlt, [word(a), word(b)]), Ok((a < b).into()));
            assert_eq!(bench.call(Hook::MintSge, [word(a), word(b)]), Ok((signed(a) >= signed(b)).into()));
            assert_eq!(bench.call_for(sort, Hook::MintInteger, [int(-a)]), Ok(word(-a)));
            let extended = bench.call_for("MInt{256}", Hook::MintSext, [word(a)]).unwrap();
            assert_eq!(bench.call(Hook::MintSvalue, [extended]), Ok(int(signed(a))));
            let bytes = bench.call(Hook::MintMInt2bytes, [word(a)]).unwrap();
            assert_eq!(bytes, Value::bytes(&a.to_be_bytes()[16 - width.div_ceil(8) as usize..]));
            assert_eq!(bench.call_for(sort, Hook::MintBytes2MInt, [bytes]), Ok(word(a)));
        }
    }
}

#[test]
fn floats_keep_their_format() {
    let mut bench = Bench::new();
    let head = bench.symbol("Float");
    let float = |text: &str| Value::float(head, text.parse().unwrap());
    let product = float(&format!("{}f", 0.1f32 * 3.3f32));
    assert_eq!(bench.call(Hook::FloatMul, [float("0.1f"), float("3.3f")]), Ok(product));
    assert_eq!(bench.call(Hook::FloatAdd, [float("1f"), float("1")]), Err(Undefined::MixedFloatFormats));
    assert_eq!(bench.call(Hook::FloatMin, [float("0"), float("-0")]), Ok(float("-0")));
    assert_eq!(bench.call(Hook::FloatMax, [float("NaN"), float("1")]), Ok(float("1")));
    assert_eq!(bench.call(Hook::FloatEq, [float("NaN"), float("NaN")]), Ok(false.into()));
    assert_eq!(bench.call(Hook::FloatGe, [float("NaN"), float("1")]), Ok(false.into()));
    assert_eq!(bench.call(Hook::FloatFloat2int, [float("-2.5")]), Ok(int(-2)));
    assert_eq!(bench.call(Hook::FloatFloat2int, [float("Infinity")]), Err(Undefined::NotFinite));

    let mut convert = |number, precision, exponent_bits| {
        bench.call_for("Float", Hook::FloatInt2float, [number, precision, exponent_bits].map(int))
    };
    // Rounding through binary64 would give 2^60.
    let above_half = (1 << 60) + (1 << 36) + 1;
    assert_eq!(convert(above_half, 24, 8), Ok(float(&format!("{}f", (1i64 << 60) + (1 << 37)))));
    assert_eq!(convert(1, 113, 15), Err(Undefined::UnsupportedFloatFormat));
}
