//! Values that are a little plainer than a given one, for a counterexample that is easy to read.

use dashu_int::IBig;
use dashu_int::ops::{Abs, UnsignedAbs};
use kcore::{Domain, Signature, SortId, SymbolKind, Value};

/// How far into a value to look, and at how many entries of a map.
const DEPTH: u32 = 8;
const ENTRIES: usize = 16;

/// Each is of this sort, and the plainest come first.
pub(super) fn plainer(signature: &Signature, value: &Value, sort: SortId) -> Vec<Value> {
    within(signature, value, sort, DEPTH)
}

fn within(signature: &Signature, value: &Value, sort: SortId, depth: u32) -> Vec<Value> {
    let (head, symbol) = (value.head(), &signature.symbols[value.head()]);
    let Some(depth) = depth.checked_sub(1) else { return Vec::new() };
    match symbol.kind {
        SymbolKind::Head(Domain::Int) => {
            value.as_int().iter().flat_map(|number| nearer_zero(number)).map(Value::from).collect()
        }
        SymbolKind::Head(Domain::MInt { width }) => {
            let naturals =
                nearer_zero(&value.mint_bits().into()).into_iter().filter(|number| *number >= IBig::ZERO);
            naturals.map(|number| Value::mint(head, width, &number.unsigned_abs())).collect()
        }
        SymbolKind::Head(Domain::Map) => {
            let changed = |key: &Value, entry: Option<Value>| {
                let mut map = value.clone();
                match entry {
                    Some(entry) => map.as_map_mut().insert(key.clone(), entry),
                    None => map.as_map_mut().remove(key),
                };
                map
            };
            let entries = || value.as_map().iter().take(ENTRIES);
            let lessened = entries().flat_map(|(key, entry)| {
                let own = signature.symbols[entry.head()].sort;
                within(signature, entry, own, depth).into_iter().map(move |entry| changed(key, Some(entry)))
            });
            entries().map(|(key, _)| changed(key, None)).chain(lessened).collect()
        }

        SymbolKind::Constructor => {
            let fields = value.fields();
            let parts = fields.iter().filter(|field| signature.admits(sort, field.head())).cloned();
            let lessened =
                fields.iter().zip(&symbol.arguments).enumerate().flat_map(|(place, (field, &sort))| {
                    within(signature, field, sort, depth).into_iter().map(move |plain| {
                        let mut fields = fields.to_vec();
                        fields[place] = plain;
                        Value::node(head, fields)
                    })
                });
            parts.chain(lessened).collect()
        }
        _ => Vec::new(),
    }
}

fn nearer_zero(number: &IBig) -> Vec<IBig> {
    let rank = |number: &IBig| (number.abs(), *number < IBig::ZERO);
    let small = [0, 1, -1, 2, 3].map(IBig::from);
    small.into_iter().chain([number.abs()]).filter(|other| rank(other) < rank(number)).collect()
}
