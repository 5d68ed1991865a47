//! The pairing-friendly curve BN254, also called alt_bn128.

use std::borrow::Cow;

use ark_bn254::{Bn254, Fq, Fq2, Fr, G1Affine, G1Projective, G2Affine};
use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInt, PrimeField, Zero};
use dashu_int::IBig;

use super::point;
use crate::Value;
use crate::builtin::{Call, Outcome, Undefined, require};
use crate::value::List;

pub fn is_in_g1(point: &Value) -> bool {
    // The whole curve is the group.
    g1(point).is_ok()
}

pub fn is_in_g2(point: &Value) -> bool {
    g2(point).is_ok_and(|point| point.is_in_correct_subgroup_assuming_on_curve())
}

pub fn add(call: &Call, left: &Value, right: &Value) -> Outcome {
    term(call, g1(left)? + g1(right)?)
}

pub fn multiply(call: &Call, point: &Value, scalar: Cow<IBig>) -> Outcome {
    let scalar = scalar.as_ubig().ok_or(Undefined::Negative)?;
    term(call, g1(point)?.into_group() * Fr::from_le_bytes_mod_order(&scalar.to_le_bytes()))
}

pub fn pairings_cancel(firsts: &List, seconds: &List) -> Outcome<bool> {
    let (firsts, seconds): (Vec<_>, Vec<_>) = point::pairs((firsts, g1), (seconds, g2))?.into_iter().unzip();
    let product = Bn254::final_exponentiation(Bn254::multi_miller_loop(firsts, seconds));
    // The library writes the target group additively.
    Ok(product.is_some_and(|product| product.is_zero()))
}

fn element(integer: &Value) -> Outcome<Fq> {
    Fq::from_bigint(BigInt(point::limbs(integer)?)).ok_or(Undefined::OutsideField)
}

fn g1(point: &Value) -> Outcome<G1Affine> {
    let [x, y] = point::coordinates(point, element)?;
    on_curve(x, y)
}

fn g2(point: &Value) -> Outcome<G2Affine> {
    let [x0, x1, y0, y1] = point::coordinates(point, element)?;
    on_curve(Fq2::new(x0, x1), Fq2::new(y0, y1))
}

fn on_curve<C: SWCurveConfig>(x: C::BaseField, y: C::BaseField) -> Outcome<Affine<C>> {
    let point = if x.is_zero() && y.is_zero() { Affine::identity() } else { Affine::new_unchecked(x, y) };
    require(point.is_on_curve(), Undefined::NotOnCurve).map(|()| point)
}

fn term(call: &Call, point: G1Projective) -> Outcome {
    let (x, y) = point.into_affine().xy().unwrap_or_default();
    point::term(call, [x, y].map(|element| element.into_bigint().0))
}
