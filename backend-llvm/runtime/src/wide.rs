//! Arithmetic on the bare limbs of machine integers, which is a fast path of their builtins.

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
pub(crate) fn apply<const BITS: usize, const LIMBS: usize>(
    operation: Wide,
    operands: &mut [[u64; LIMBS]; 2],
) {
    let [x, y] = operands.map(Uint::<BITS, LIMBS>::from_limbs);
    let result = match operation {
        Wide::Quotient => x / y,
        Wide::Remainder => x % y,
        Wide::Power => x.wrapping_pow(y),
    };
    operands[0] = result.into_limbs();
}
