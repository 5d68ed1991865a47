//! Terms that are known when code is compiled.

use kcore::builtin::{Standalone, World};
use kcore::{Hook, Literal, Signature, SymbolId, Term, Value};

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
    );
    let is_modest = |term: &Term| match term {
        Term::Literal(Literal::Int(amount)) => {
            is_cheap || i16::try_from(amount).is_ok_and(|n| n <= LARGEST_AMOUNT)
        }
        Term::Apply(_, fields) => fields.is_empty(),
        _ => true,
    };
    if !arguments.iter().all(is_modest) {
        return None;
    }
    let mut arguments: Vec<Value> = arguments.iter().map(value).collect();
    let result =
        hook.call(&mut Standalone { signature, world: World::sealed() }, symbol, &mut arguments).ok()?;
    match result.as_bool() {
        _ if !signature.admits(signature.symbols[symbol].sort, result.head()) => None,
        Some(_) => Some(Term::constant(result.head())),
        None => {
            result.to_literal(signature).filter(|literal| literal.head() == result.head()).map(Term::Literal)
        }
    }
}
