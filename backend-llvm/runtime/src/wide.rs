//! Arithmetic on the bare limbs of machine integers, which is a fast path of their builtins.

use std::arch::asm;

use ruint::Uint;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u64)]
pub enum Wide {
    Quotient,
    Remainder,
    Power,
}

/// Leaves the result in place of the first operand. A divisor is not zero.
#[inline]
pub(crate) fn apply<const BITS: usize, const LIMBS: usize>(operation: Wide, [x, y]: &mut [[u64; LIMBS]; 2]) {
    if operation != Wide::Power && significant(y) == 1 {
        let length = significant(x);
        let remainder = divide_by_limb(&mut x[..length], y[0]);
        if operation == Wide::Remainder {
            *x = std::array::from_fn(|index| if index == 0 { remainder } else { 0 });
        }
        return;
    }
    let [first, second] = [&*x, &*y].map(|limbs| Uint::<BITS, LIMBS>::from_limbs(one_by_one(limbs)));
    let result = match operation {
        Wide::Quotient => first / second,
        Wide::Remainder => first % second,
        Wide::Power => first.wrapping_pow(second),
    };
    *x = result.into_limbs();
}

/// The code has just stored the limbs singly, and a wider load would wait for those stores to reach the cache.
#[inline]
fn one_by_one<const LIMBS: usize>(limbs: &[u64; LIMBS]) -> [u64; LIMBS] {
    // SAFETY: a reference is valid to read.
    limbs.each_ref().map(|limb| unsafe { std::ptr::read_volatile(limb) })
}

/// The number of limbs up to the highest that is not zero.
#[inline]
fn significant<const LIMBS: usize>(limbs: &[u64; LIMBS]) -> usize {
    one_by_one(limbs).iter().rposition(|&limb| limb != 0).map_or(0, |index| index + 1)
}

/// Leaves the quotient, and returns the remainder. The processor's division beats working out a reciprocal.
#[inline]
fn divide_by_limb(limbs: &mut [u64], divisor: u64) -> u64 {
    assert_ne!(divisor, 0);
    limbs.iter_mut().rfold(0, |mut remainder, limb| {
        // SAFETY: the remainder so far is below the divisor, so the quotient fits and the instruction cannot trap.
        unsafe { asm!("div {}", in(reg) divisor, inout("rax") *limb, inout("rdx") remainder, options(pure, nomem, nostack)) };
        remainder
    })
}
