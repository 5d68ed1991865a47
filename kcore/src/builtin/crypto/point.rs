//! Points of elliptic curves as terms, whose arguments are the integers in their affine coordinates.

use dashu_int::UBig;

use crate::builtin::{Call, Outcome, Undefined, require};
use crate::value::List;
use crate::{SortId, SymbolKind, Value};

/// A natural number as `N` limbs, least significant first.
pub fn limbs<const N: usize>(number: &Value) -> Outcome<[u64; N]> {
    let number = number.as_int().ok_or(Undefined::IllSorted)?;
    let words = number.as_ubig().map(UBig::as_words).filter(|words| words.len() <= N);
    let words = words.ok_or(Undefined::OutsideField)?;
    Ok(std::array::from_fn(|index| words.get(index).copied().unwrap_or(0)))
}

/// The `N` integers of a point, each read as an element of the field.
pub fn coordinates<F: Copy + Default, const N: usize>(
    point: &Value,
    element: fn(&Value) -> Outcome<F>,
) -> Outcome<[F; N]> {
    require(point.fields().len() == N, Undefined::IllSorted)?;
    let mut elements = [F::default(); N];
    for (place, integer) in elements.iter_mut().zip(point.fields()) {
        *place = element(integer)?;
    }
    Ok(elements)
}

/// The point of the call's sort that has these integers.
pub fn term<const LIMBS: usize, const N: usize>(call: &Call, integers: [[u64; LIMBS]; N]) -> Outcome {
    let symbols = &call.context.signature().symbols;
    let sort = symbols[call.symbol].sort;
    let constructor = symbols.iter().find(|(_, symbol)| {
        symbol.sort == sort && symbol.kind == SymbolKind::Constructor && symbol.arguments == [SortId::INT; N]
    });
    let (constructor, _) = constructor.ok_or(Undefined::IllSorted)?;
    Ok(Value::node(constructor, integers.map(|limbs| UBig::from_words(&limbs).into())))
}

/// The items of two lists of one length, each read in its own way.
pub fn pairs<A, B>(
    (left, read_left): (&List, fn(&Value) -> Outcome<A>),
    (right, read_right): (&List, fn(&Value) -> Outcome<B>),
) -> Outcome<Vec<(A, B)>> {
    require(left.len() == right.len(), Undefined::WrongLength)?;
    left.iter().zip(right.iter()).map(|(left, right)| Ok((read_left(left)?, read_right(right)?))).collect()
}
