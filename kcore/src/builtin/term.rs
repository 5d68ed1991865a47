//! Builtins that work on terms of any sort.

use std::mem;

use super::{Call, Outcome, Undefined, string};
use crate::print::{Format, Printer};
use crate::{SymbolId, Value};

/// 0, then 1, and so on.
pub fn fresh(call: &mut Call) -> i64 {
    let drawn = &mut call.context.world().fresh;
    mem::replace(drawn, *drawn + 1)
}

/// Joins two sequences, reusing the cells of the first that nothing shares.
pub fn append(front: &mut Value, back: &mut Value) -> Value {
    let mut joined = mem::take(front);
    if back.head() != SymbolId::EMPTY {
        let mut end = &mut joined;
        while end.head() == SymbolId::THEN && end.fields().len() == 2 {
            end = &mut end.fields_mut()[1];
        }
        *end = mem::take(back);
    }
    joined
}

pub fn equal(left: &Value, right: &Value) -> bool {
    left == right
}

pub fn unequal(left: &Value, right: &Value) -> bool {
    left != right
}

pub fn choose(condition: bool, then: &mut Value, otherwise: &mut Value) -> Value {
    mem::take(if condition { then } else { otherwise })
}

pub fn empty_collection(call: &Call) -> Outcome {
    Ok(Value::constant(call.result_head()?))
}

pub fn sort(call: &Call, term: &Value) -> Value {
    let signature = call.context.signature();
    Value::string(&signature.sorts[signature.symbols[term.only_item().head()].sort].name)
}

pub fn to_kore(call: &Call, term: &Value) -> Outcome {
    let mut text = Vec::new();
    let written = Printer::new(call.context.signature()).write(term.only_item(), Format::Kore, &mut text);
    written.or(Err(Undefined::IllSorted))?;
    string::checked(String::from_utf8_lossy(&text).trim_end())
}

pub fn is_concrete(_term: &Value) -> bool {
    true
}

/// Applies the constructor that K labels `label`. Only rare results are built so, because it searches.
pub fn construct<const N: usize>(call: &Call, label: &str, arguments: [Value; N]) -> Outcome {
    let signature = call.context.signature();
    let symbol =
        signature.find_symbol(label).filter(|symbol| signature.symbols[*symbol].arguments.len() == N);
    Ok(Value::node(symbol.ok_or(Undefined::MissingSymbol)?, arguments))
}
