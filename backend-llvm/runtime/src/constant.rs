//! Terms that are known when code is compiled.

use kcore::builtin::{Standalone, World};
use kcore::{Hook, Signature, SymbolId, Term, Value};

/// Builtins whose cost grows with the value of an integer are folded only up to this.
const LARGEST_AMOUNT: i16 = 4096;

/// The value of a term of literals and constructors.
pub(crate) fn value(term: &Term) -> Value {
    match term {
        Term::Literal(literal) => Value::from_literal(literal),
        Term::Apply(symbol, arguments) => Value::node(*symbol, arguments.iter().map(value)),
        Term::Variable(_) | Term::As(..) => unreachable!("a constant has no variables"),
    }
}

/// The result of a builtin on constants, if it is a literal or a Boolean, and safe to work out early.
pub fn fold(signature: &Signature, symbol: SymbolId, arguments: &[Term]) -> Option<Term> {
    if arguments.iter().any(|argument| matches!(argument, Term::Apply(_, fields) if !fields.is_empty())) {
        return None;
    }
    let result = evaluate(signature, symbol, || arguments.iter().map(value).collect())?;
    match result.as_bool() {
        Some(_) => Some(Term::constant(result.head())),
        None => {
            result.to_literal(signature).filter(|literal| literal.head() == result.head()).map(Term::Literal)
        }
    }
}

/// The result of a builtin, if it is safe to work out early.
pub fn evaluate(
    signature: &Signature,
    symbol: SymbolId,
    arguments: impl FnOnce() -> Vec<Value>,
) -> Option<Value> {
    use Hook::*;
    let hook = signature.symbols[symbol].hook().filter(|hook| hook.is_pure())?;
    let is_cheap = matches!(
        hook,
        IntAdd
            | IntSub
            | IntMul
            | IntTdiv
            | IntTmod
            | IntEdiv
            | IntEmod
            | IntLt
            | IntLe
            | IntGt
            | IntGe
            | MintInteger
            | BytesGet
            | BytesSubstr
            | ListGet
    );
    let is_modest = |value: &Value| {
        value.as_int().is_none_or(|amount| i16::try_from(&*amount).is_ok_and(|n| n <= LARGEST_AMOUNT))
    };
    let mut arguments = arguments();
    if !is_cheap && !arguments.iter().all(is_modest) {
        return None;
    }
    let result =
        hook.call(&mut Standalone { signature, world: World::sealed() }, symbol, &mut arguments).ok()?;
    signature.admits(signature.symbols[symbol].sort, result.head()).then_some(result)
}
