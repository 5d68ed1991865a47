//! The text of `smt-hook`: an operator, or an expression in `#1`, `#2` and so on.
//!
//! It is read here and never by Z3, so it can be nothing but an expression on integers and Booleans. With any
//! other text, the function stays uninterpreted.

use std::iter::Peekable;

use itertools::Itertools;
use z3::ast::{Ast, Bool, Dynamic, Int};

use crate::smt::universe::numeral;

/// How deeply an expression may nest.
const DEPTH: u32 = 64;

pub(super) fn interpret(text: &str, arguments: &[Dynamic]) -> Option<Dynamic> {
    operation(text.trim(), arguments).or_else(|| {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let mut tokens = spaced.split_whitespace().peekable();
        expression(&mut tokens, arguments, DEPTH).filter(|_| tokens.next().is_none())
    })
}

fn expression<'t>(
    tokens: &mut Peekable<impl Iterator<Item = &'t str>>,
    arguments: &[Dynamic],
    depth: u32,
) -> Option<Dynamic> {
    match tokens.next()? {
        "(" => {
            let (operator, mut operands) = (tokens.next()?, Vec::new());
            while tokens.next_if_eq(&")").is_none() {
                operands.push(expression(tokens, arguments, depth.checked_sub(1)?)?);
            }
            operation(operator, &operands)
        }
        token @ ("true" | "false") => Some(Bool::from_bool(token == "true").into()),
        token => match token.strip_prefix('#') {
            Some(position) => arguments.get(position.parse::<usize>().ok()?.checked_sub(1)?).cloned(),
            None => Some(numeral(&token.parse().ok()?).into()),
        },
    }
}

fn operation(operator: &str, operands: &[Dynamic]) -> Option<Dynamic> {
    let are_alike = |operands: &[Dynamic]| operands.iter().map(Ast::get_sort).all_equal();
    match (operator, operands) {
        ("=", [left, right]) if are_alike(operands) => Some(left.eq(right).into()),
        ("distinct", [_, _, ..]) if are_alike(operands) => Some(Dynamic::distinct(operands).into()),
        ("ite", [condition, then, otherwise]) if are_alike(&operands[1..]) => {
            Some(condition.as_bool()?.ite(then, otherwise))
        }
        _ => match operands.iter().map(Dynamic::as_int).collect::<Option<Vec<_>>>() {
            Some(numbers) => arithmetic(operator, &numbers),
            None => logic(operator, &operands.iter().map(Dynamic::as_bool).collect::<Option<Vec<_>>>()?),
        },
    }
}

fn arithmetic(operator: &str, operands: &[Int]) -> Option<Dynamic> {
    Some(match (operator, operands) {
        ("+", [_, ..]) => Int::add(operands).into(),
        ("*", [_, ..]) => Int::mul(operands).into(),
        ("-", [a]) => (-a).into(),
        ("-", [_, _, ..]) => Int::sub(operands).into(),
        ("abs", [a]) => a.lt(0).ite(&-a, a).into(),
        ("div", [a, b]) => a.div(b).into(),
        ("mod", [a, b]) => a.modulo(b).into(),
        ("<", [a, b]) => a.lt(b).into(),
        ("<=", [a, b]) => a.le(b).into(),
        (">", [a, b]) => a.gt(b).into(),
        (">=", [a, b]) => a.ge(b).into(),
        _ => return None,
    })
}

fn logic(operator: &str, operands: &[Bool]) -> Option<Dynamic> {
    let truth = match (operator, operands) {
        ("and", _) => Bool::and(operands),
        ("or", _) => Bool::or(operands),
        ("not", [a]) => !a,
        ("xor", [a, b]) => a.xor(b),
        ("=>", [a, b]) => a.implies(b),
        _ => return None,
    };
    Some(truth.into())
}
