//! Guessing numbers. Evaluation finds at once some models that Z3 cannot aim at, such as a product of words
//! that wraps, or a power with a given value.

use dashu_int::IBig;
use fastrand::Rng;
use kcore::{Domain, Hook, SortId, Value};

use super::Assignment;
use crate::algebra::Algebra;
use crate::term::Term;

/// How many subterms the guesses may evaluate in all.
const EFFORT: u32 = 10_000;

/// The widths near whose powers of two a word is guessed.
const WIDTHS: [usize; 7] = [8, 16, 32, 64, 128, 160, 255];

/// Whether evaluation shows every formula true.
pub(super) fn satisfies(algebra: &Algebra, assignment: &Assignment, formulas: &[&Term]) -> bool {
    let mut interpret = |term: &Term, _: &[Value]| assignment.get(term).cloned();
    formulas.iter().rev().all(|formula| algebra.evaluate(formula, &mut interpret) == Some(true.into()))
}

/// An assignment that satisfies `formulas`, and differs from `start` in some numbers and strings. It is the same every time.
pub(crate) fn guess(
    algebra: &Algebra,
    formulas: &[&Term],
    variables: &[Term],
    start: Assignment,
) -> Option<Assignment> {
    if variables.is_empty() || formulas.iter().any(|formula| formula.has_call()) {
        return None;
    }
    let cost = formulas.iter().map(|formula| formula.size()).fold(1, u32::saturating_add);
    let mut random = Rng::with_seed(0);
    let mut guesses = (0..EFFORT / cost).map(|_| {
        let mut assignment = start.clone();
        let changes =
            variables.iter().filter_map(|term| Some((term.clone(), value(algebra, term, &mut random)?)));
        assignment.extend(changes);
        assignment
    });
    guesses.find(|assignment| satisfies(algebra, assignment, formulas))
}

/// `None` for a variable of another sort, and now and then to leave one as it is.
fn value(algebra: &Algebra, variable: &Term, random: &mut Rng) -> Option<Value> {
    let domain = algebra.signature().domain(variable.sort());
    let number = match random.usize(..8) {
        0 => return None,
        _ if variable.sort() == SortId::BOOL => return Some(random.bool().into()),
        1 => IBig::from(random.i16(-2000..=2000)),
        2 => (IBig::ONE << random.usize(..12)) + random.i8(-1..=1),
        3 | 4 if domain != Some(Domain::Int) => (IBig::ONE << random.choice(WIDTHS)?) + random.i8(-1..=1),
        _ => IBig::from(random.i8(-2..=12)),
    };
    match domain? {
        Domain::Int => Some(number.into()),
        Domain::MInt { .. } => {
            algebra.run_hook(Hook::MintInteger, variable.sort(), &mut [number.into()]).ok()
        }
        Domain::String => Some(Value::string(&short(random, ['a', 'b', 'z']).collect::<String>())),
        Domain::Bytes => Some(Value::bytes(&short(random, [0, 1, 255]).collect::<Vec<u8>>())),
        _ => None,
    }
}

fn short<T: Copy>(random: &mut Rng, alphabet: [T; 3]) -> impl Iterator<Item = T> {
    (0..random.usize(..6)).map(move |_| alphabet[random.usize(..alphabet.len())])
}
