//! What compilers emit for words, each with the plain form that it must have, and held to the builtins.

use fastrand::Rng;
use kcore::Hook::*;

use super::*;
use crate::algebra::Substitution;

/// Opcodes on bytes.
struct Code(Algebra);

impl Code {
    fn literal(&self, number: i32) -> Term {
        self.0.word(BYTE, number.into())
    }

    fn apply(&self, hook: Hook, left: &Term, right: &Term) -> Term {
        self.0.hook(hook, BYTE, [left, right])
    }

    fn with(&self, hook: Hook, left: &Term, right: i32) -> Term {
        self.apply(hook, left, &self.literal(right))
    }

    fn test(&self, hook: Hook, left: &Term, right: &Term) -> Term {
        self.0.hook(hook, BOOL, [left, right])
    }

    fn is_zero(&self, word: &Term) -> Term {
        self.test(MintEq, word, &self.literal(0))
    }

    fn flag(&self, truth: &Term) -> Term {
        self.0.if_then_else(truth, &self.literal(1), &self.literal(0))
    }

    fn divide(&self, number: &Term, divisor: &Term) -> Term {
        self.0.if_then_else(&self.is_zero(divisor), &self.literal(0), &self.apply(MintUdiv, number, divisor))
    }

    fn natural(&self, word: &Term) -> Term {
        self.0.plain().unsigned(word)
    }

    fn fits(&self, x: &Term, y: &Term) -> Term {
        self.0.less(&self.0.multiply(&self.natural(x), &self.natural(y)), &int(256))
    }
}

type Form = fn(&Code, &Term, &Term) -> Term;

const IDIOMS: &[(Form, Form)] = &[
    (
        |c, x, y| {
            let undone = c.test(MintEq, y, &c.divide(&c.apply(MintMul, x, y), x));
            c.0.not(&c.is_zero(&c.apply(MintOr, &c.flag(&c.is_zero(x)), &c.flag(&undone))))
        },
        Code::fits,
    ),
    (
        |c, x, _| c.test(MintEq, x, &c.with(MintUdiv, &c.with(MintMul, x, 10), 10)),
        |c, x, _| c.fits(x, &c.literal(10)),
    ),
    (
        |c, x, y| {
            c.is_zero(&c.apply(MintMul, y, &c.flag(&c.test(MintUgt, x, &c.divide(&c.literal(255), y)))))
        },
        Code::fits,
    ),
    (|c, x, _| c.is_zero(&c.with(MintLshr, x, 5)), |c, x, _| c.test(MintUlt, x, &c.literal(32))),
    (|c, x, y| c.is_zero(&c.apply(MintXor, x, y)), |c, x, y| c.test(MintEq, x, y)),
    (|c, x, y| c.is_zero(&c.apply(MintOr, x, y)), |c, x, y| c.0.and(&c.is_zero(x), &c.is_zero(y))),
    (
        |c, x, y| c.is_zero(&c.with(MintLshr, &c.apply(MintOr, x, y), 4)),
        |c, x, y| c.0.all([x, y].map(|word| c.test(MintUlt, word, &c.literal(16)))),
    ),
    (
        |c, x, y| {
            c.natural(&c.apply(
                MintXor,
                y,
                &c.apply(MintMul, &c.apply(MintXor, x, y), &c.flag(&c.test(MintUlt, x, y))),
            ))
        },
        |c, x, y| c.0.if_then_else(&c.test(MintUlt, x, y), &c.natural(x), &c.natural(y)),
    ),
    (
        |c, x, y| c.apply(MintAnd, x, &c.apply(MintSub, &c.literal(0), &c.flag(&c.is_zero(y)))),
        |c, x, y| c.0.if_then_else(&c.is_zero(y), x, &c.literal(0)),
    ),
    (
        |c, x, y| c.natural(&c.apply(MintAnd, &c.with(MintLshr, x, 7), y)),
        |c, x, y| {
            c.0.if_then_else(
                &c.test(MintUlt, x, &c.literal(128)),
                &int(0),
                &c.natural(&c.with(MintAnd, y, 1)),
            )
        },
    ),
    (|c, x, y| c.apply(MintMul, x, &c.apply(MintPow, &c.literal(2), y)), |c, x, y| c.apply(MintShl, x, y)),
    (
        |c, _, y| c.apply(MintPow, &c.literal(4), &c.with(MintAnd, y, 7)),
        |c, _, y| c.apply(MintShl, &c.literal(1), &c.with(MintMul, &c.with(MintAnd, y, 7), 2)),
    ),
    (
        |c, x, y| c.test(MintUle, &c.apply(MintLshr, &c.with(MintAnd, x, 15), y), &c.literal(15)),
        |_, _, _| Term::TRUE,
    ),
    (|c, x, _| c.apply(MintOr, &c.with(MintAnd, x, 0xf0), &c.with(MintAnd, x, 0x0f)), |_, x, _| x.clone()),
    (
        |c, x, _| c.apply(MintOr, &c.with(MintAnd, x, 0x30), &c.with(MintAnd, x, 0x0c)),
        |c, x, _| c.with(MintAnd, x, 0x3c),
    ),
];

#[test]
fn idioms_have_plain_forms_with_the_same_values() {
    let (code, [x, y], mut random) = (&Code(algebra()), &variables(["X", "Y"], BYTE), Rng::with_seed(0));
    for (index, (idiom, plain)) in IDIOMS.iter().enumerate() {
        let form = idiom(code, x, y);
        assert_eq!(form, plain(code, x, y), "idiom {index}");
        for _ in 0..400 {
            let [a, b] = [0; 2].map(|_| code.literal(random.i32(0..256) >> random.i32(0..8)));
            let values = Substitution::from_iter([(x.clone(), a.clone()), (y.clone(), b.clone())]);
            let value = code.0.evaluate(&form, &mut |variable, _| values[variable].to_value());
            assert_eq!(value, idiom(code, &a, &b).to_value(), "idiom {index} on {a:?} and {b:?}");
        }
    }
}
