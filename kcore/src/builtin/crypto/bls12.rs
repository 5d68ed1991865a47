//! The pairing-friendly curve BLS12-381, and KZG proofs on it.
//!
//! `blst` has only a C interface for these. Its functions take pointers to values of the types that they
//! name, write only to the first, and keep none. It too writes the point at infinity as all zeros.

use std::ptr;
use std::sync::LazyLock;

use blst::{BLST_ERROR, blst_fp, blst_fp2, blst_fp12, blst_p1_affine, blst_p2_affine};

use super::point;
use crate::Value;
use crate::builtin::{Call, Outcome, Undefined, require};
use crate::value::List;

/// The prime of the base field and the order of the groups, least significant limb first.
const PRIME: [u64; 6] = [
    0xb9feffffffffaaab,
    0x1eabfffeb153ffff,
    0x6730d2a0f6b0f624,
    0x64774b84f38512bf,
    0x4b1ba7b6434bacd7,
    0x1a0111ea397fe69a,
];
const ORDER: Scalar = [0xffffffff00000001, 0x53bda402fffe5bfe, 0x3339d80809a1d805, 0x73eda753299d7d48];

/// The secret of Ethereum's KZG ceremony times the generator of G2, compressed, most significant part first.
const CEREMONY: [u128; 6] = [
    0xb5bfd7dd8cdeb128843bc287230af389,
    0x26187075cbfbefa81009a2ce615ac53d,
    0x2914e5870cb452d2afaaab24f3499f72,
    0x185cbfee53492714734429b7b38608e2,
    0x3926c911cceceac9a36851477ba4c60b,
    0x087041de621000edc98edada20c1def2,
];

type Scalar = [u64; 4];

/// What a function of `blst` writes to its first argument.
fn written<T: Default>(write: impl FnOnce(&mut T)) -> T {
    let mut result = T::default();
    write(&mut result);
    result
}

fn is_below<const N: usize>(number: [u64; N], bound: [u64; N]) -> bool {
    number.iter().rev().lt(bound.iter().rev())
}

fn element(integer: &Value) -> Outcome<blst_fp> {
    let limbs = point::limbs(integer)?;
    require(is_below(limbs, PRIME), Undefined::OutsideField)?;
    // SAFETY: it reads six limbs.
    Ok(written(|element| unsafe { blst::blst_fp_from_uint64(element, limbs.as_ptr()) }))
}

fn integer(element: blst_fp) -> [u64; 6] {
    // SAFETY: it writes six limbs.
    written(|limbs: &mut [u64; 6]| unsafe { blst::blst_uint64_from_fp(limbs.as_mut_ptr(), &element) })
}

/// The operations of one group, from the names that `blst` has for them.
macro_rules! group {
    (
        $name:ident: $affine:ident { $($field:tt)* } = [$($coordinate:ident),*], $projective:ident,
        $on_curve:ident, $in_group:ident, $from_affine:ident, $to_affine:ident, $add:ident, $scratch:ident,
        $combine:ident
    ) => {
        pub mod $name {
            use super::*;

            pub fn is_on_curve(point: &Value) -> bool {
                read(point).is_ok()
            }

            pub fn is_in_group(point: &Value) -> bool {
                // SAFETY: the point is a reference.
                read(point).is_ok_and(|point| unsafe { blst::$in_group(&point) })
            }

            pub fn add(call: &Call, left: &Value, right: &Value) -> Outcome {
                let (left, right) = (read(left)?, read(right)?);
                // SAFETY: all the points are references.
                let sum = unsafe {
                    let left = written(|point| blst::$from_affine(point, &left));
                    written(|sum| blst::$add(sum, &left, &right))
                };
                term(call, &sum)
            }

            pub fn multiply(call: &Call, point: &Value, scalar: &Value) -> Outcome {
                term(call, &combination(vec![(point::limbs(scalar)?, read(point)?)]))
            }

            pub fn combine(call: &Call, scalars: &List, points: &List) -> Outcome {
                term(call, &combination(point::pairs((scalars, point::limbs), (points, read))?))
            }

            pub(super) fn read(point: &Value) -> Outcome<$affine> {
                let [$($coordinate),*] = point::coordinates(point, element)?;
                let point = $affine { $($field)* };
                // SAFETY: the point is a reference.
                require(unsafe { blst::$on_curve(&point) }, Undefined::NotOnCurve).map(|()| point)
            }

            pub(super) fn affine(point: &blst::$projective) -> $affine {
                // SAFETY: both points are references.
                written(|affine| unsafe { blst::$to_affine(affine, point) })
            }

            pub(super) fn term(call: &Call, point: &blst::$projective) -> Outcome {
                let $affine { $($field)* } = affine(point);
                point::term(call, [$($coordinate),*].map(integer))
            }

            /// The sum of each point times its scalar.
            pub(super) fn combination(terms: Vec<(Scalar, $affine)>) -> blst::$projective {
                let finite = terms.into_iter().filter(|(_, point)| *point != $affine::default());
                let (scalars, points): (Vec<_>, Vec<_>) =
                    finite.map(|(scalar, point)| (scalar.map(u64::to_le_bytes), point)).unzip();
                let count = points.len();
                if count == 0 {
                    return Default::default();
                }
                // A null second pointer says that the first is to an array of them all.
                let points = [points.as_ptr(), ptr::null()];
                let scalars = [scalars.as_ptr().cast::<u8>(), ptr::null()];
                // SAFETY: there are `count` points, as many scalars of 256 bits, and the room that is asked for.
                written(|sum| unsafe {
                    let mut room = vec![0; blst::$scratch(count).div_ceil(size_of::<u64>())];
                    blst::$combine(sum, points.as_ptr(), count, scalars.as_ptr(), 256, room.as_mut_ptr());
                })
            }
        }
    };
}

group! {
    g1: blst_p1_affine { x: x0, y: y0 } = [x0, y0], blst_p1,
    blst_p1_affine_on_curve, blst_p1_affine_in_g1, blst_p1_from_affine, blst_p1_to_affine,
    blst_p1_add_or_double_affine, blst_p1s_mult_pippenger_scratch_sizeof, blst_p1s_mult_pippenger
}

group! {
    g2: blst_p2_affine { x: blst_fp2 { fp: [x0, x1] }, y: blst_fp2 { fp: [y0, y1] } } = [x0, x1, y0, y1], blst_p2,
    blst_p2_affine_on_curve, blst_p2_affine_in_g2, blst_p2_from_affine, blst_p2_to_affine,
    blst_p2_add_or_double_affine, blst_p2s_mult_pippenger_scratch_sizeof, blst_p2s_mult_pippenger
}

pub fn map_to_g1(call: &Call, integer: &Value) -> Outcome {
    let element = element(integer)?;
    // SAFETY: the second element may be left out.
    g1::term(call, &written(|point| unsafe { blst::blst_map_to_g1(point, &element, ptr::null()) }))
}

pub fn map_to_g2(call: &Call, real: &Value, imaginary: &Value) -> Outcome {
    let element = blst_fp2 { fp: [element(real)?, element(imaginary)?] };
    // SAFETY: the second element may be left out.
    g2::term(call, &written(|point| unsafe { blst::blst_map_to_g2(point, &element, ptr::null()) }))
}

pub fn pairings_cancel(firsts: &List, seconds: &List) -> Outcome<bool> {
    Ok(cancel(&point::pairs((firsts, g1::read), (seconds, g2::read))?))
}

fn cancel(pairs: &[(blst_p1_affine, blst_p2_affine)]) -> bool {
    let one = blst_fp12::default();
    let finite = pairs.iter().filter(|pair| pair.0 != Default::default() && pair.1 != Default::default());
    finite.fold(one, |product, (first, second)| product * blst_fp12::miller_loop(second, first)).final_exp()
        == one
}

/// Whether the polynomial with this commitment has the value `y` at `z`. Anything malformed proves nothing.
pub fn verify_kzg_proof(commitment: &[u8], z: &[u8], y: &[u8], proof: &[u8]) -> bool {
    static SECRET: LazyLock<blst_p2_affine> = LazyLock::new(|| {
        let compressed = CEREMONY.map(u128::to_be_bytes);
        // SAFETY: it reads 96 bytes.
        written(|point| _ = unsafe { blst::blst_p2_uncompress(point, compressed.as_ptr().cast()) })
    });
    let (Some(commitment), Some(z), Some(y), Some(proof)) =
        (uncompressed(commitment), scalar(z), scalar(y), uncompressed(proof))
    else {
        return false;
    };
    // SAFETY: these constants are never written.
    let (minus_first, minus_second) = unsafe { (blst::BLS12_381_NEG_G1, blst::BLS12_381_NEG_G2) };
    // The quotient q that the proof commits to must satisfy p(s) - y + z q(s) = s q(s) at the secret s.
    let left = g1::combination(vec![([1, 0, 0, 0], commitment), (y, minus_first), (z, proof)]);
    cancel(&[(g1::affine(&left), minus_second), (proof, *SECRET)])
}

fn uncompressed(bytes: &[u8]) -> Option<blst_p1_affine> {
    let (bytes, mut point) = (<&[u8; 48]>::try_from(bytes).ok()?, blst_p1_affine::default());
    // SAFETY: it reads 48 bytes, and the point is a reference.
    let is_in_group = unsafe {
        blst::blst_p1_uncompress(&mut point, bytes.as_ptr()) == BLST_ERROR::BLST_SUCCESS
            && blst::blst_p1_affine_in_g1(&point)
    };
    is_in_group.then_some(point)
}

fn scalar(big_endian: &[u8]) -> Option<Scalar> {
    let (&[a, b, c, d], []) = big_endian.as_chunks() else { return None };
    Some([d, c, b, a].map(u64::from_be_bytes)).filter(|&scalar| is_below(scalar, ORDER))
}
