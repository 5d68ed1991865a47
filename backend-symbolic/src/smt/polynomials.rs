//! A problem as comparisons of polynomials over integer variables.
//!
//! A quotient, a choice or a bit operation becomes a variable, with facts that say what it is, or at least where it
//! lies. So `a / d` is a `q` with `0 <= a - q d < d`, and all that is not linear is in the monomials.

use kcore::{Hook, SortId};
use rustc_hash::FxHashMap;

use super::encode::grow;
use super::problem::{Problem, within};
use crate::algebra::Algebra;
use crate::term::{Operator, Term};

/// A product of a higher degree is an unknown of its own.
const DEGREE: usize = 8;
/// A shift or a power is a choice if it has at most this many amounts, as the powers of ten in a word have.
const AMOUNTS: usize = 80;

pub(super) struct Polynomials {
    pub formulas: Vec<Term>,
    /// Each variable of the problem, with the one that has its value here.
    pub unknowns: Vec<(Term, Term)>,
}

struct Expansion<'a> {
    algebra: &'a Algebra,
    problem: &'a Problem,
    known: FxHashMap<Term, Term>,
    variables: usize,
    result: Polynomials,
}

impl Polynomials {
    pub fn new(algebra: &Algebra, problem: &Problem) -> Polynomials {
        let result = Polynomials { formulas: Vec::new(), unknowns: Vec::new() };
        let mut expansion = Expansion { algebra, problem, known: FxHashMap::default(), variables: 0, result };
        for formula in &problem.formulas {
            let formula = expansion.expand(formula);
            expansion.fact(formula);
        }
        expansion.result
    }
}

impl Expansion<'_> {
    fn fact(&mut self, fact: Term) {
        self.result.formulas.extend_from_slice(fact.conjuncts());
    }

    /// A formula or an integer.
    fn expand(&mut self, term: &Term) -> Term {
        if let Some(known) = if term.is_ground() { Some(term) } else { self.known.get(term) } {
            return known.clone();
        }
        let expanded = grow(|| self.compound(term)).unwrap_or_else(|| self.unknown(term));
        self.known.insert(term.clone(), expanded.clone());
        expanded
    }

    /// A new variable, within the bounds of a term.
    fn unknown(&mut self, term: &Term) -> Term {
        self.variables += 1;
        let variable = Term::variable(&format!("#part{}", self.variables), term.sort());
        if term.sort() == SortId::INT {
            self.fact(within(self.algebra, &variable, self.problem.condition.interval(self.algebra, term)));
        }
        let own = term.operands(Operator::Builtin(Hook::MintUvalue)).map_or(term, |word| &word[0]);
        self.result.unknowns.extend(own.as_variable().map(|_| (own.clone(), variable.clone())));
        variable
    }

    fn compound(&mut self, term: &Term) -> Option<Term> {
        let algebra = self.algebra;
        match (term.operator(), term.arguments()) {
            (Operator::Builtin(Hook::MintUvalue), [word]) => self.word(term, word),
            (_, members)
                if members.iter().any(|member| !matches!(member.sort(), SortId::INT | SortId::BOOL)) =>
            {
                None
            }
            (
                Operator::Not
                | Operator::And
                | Operator::Equal
                | Operator::AtMost
                | Operator::Sum
                | Operator::Product,
                members,
            ) => {
                let members: Vec<Term> = members.iter().map(|member| self.expand(member)).collect();
                let rebuilt = algebra.plain().rebuild(term, &members);
                (term.operator() != Operator::Product || is_multiplied_out(&rebuilt)).then_some(rebuilt)
            }
            (Operator::If, [condition, then, otherwise]) => {
                Some(self.choice(term, condition, then, otherwise))
            }
            (Operator::Builtin(Hook::IntMin), [a, b]) => {
                Some(self.choice(term, &algebra.at_most(a, b), a, b))
            }
            (Operator::Builtin(Hook::IntMax), [a, b]) => {
                Some(self.choice(term, &algebra.at_most(a, b), b, a))
            }
            (Operator::Builtin(Hook::IntAbs), [a]) => {
                let zero = Term::int(0);
                Some(self.choice(term, &algebra.at_most(&zero, a), a, &algebra.subtract(&zero, a)))
            }
            (Operator::Builtin(hook @ (Hook::IntEdiv | Hook::IntTdiv)), [a, b]) => {
                Some(self.quotient(term, hook, a, b))
            }
            (Operator::Builtin(Hook::IntEmod), [a, b]) => self.remainder(term, Hook::IntEdiv, a, b),
            (Operator::Builtin(Hook::IntTmod), [a, b]) => self.remainder(term, Hook::IntTdiv, a, b),
            (Operator::Builtin(hook @ (Hook::IntAnd | Hook::IntOr | Hook::IntXor)), [a, b]) => {
                Some(self.bitwise(term, hook, a, b))
            }
            _ => None,
        }
    }

    /// `term` is the unsigned value of `word`.
    fn word(&mut self, term: &Term, word: &Term) -> Option<Term> {
        let (algebra, oracle) = (self.algebra, self.problem.condition.oracle(self.algebra));
        let scope = algebra.under(&oracle);
        if let Some([condition, then, otherwise]) = word.operands(Operator::If) {
            return Some(self.choice(term, condition, &scope.unsigned(then), &scope.unsigned(otherwise)));
        }
        Some(self.expand(&scope.by_amounts(word, AMOUNTS)?))
    }

    fn choice(&mut self, term: &Term, condition: &Term, then: &Term, otherwise: &Term) -> Term {
        let (algebra, value, condition) = (self.algebra, self.unknown(term), self.expand(condition));
        for (premise, branch) in [(condition.clone(), then), (algebra.not(&condition), otherwise)] {
            let branch = self.expand(branch);
            self.fact(algebra.implies(&premise, &algebra.equal(&value, &branch)));
        }
        value
    }

    fn quotient(&mut self, term: &Term, hook: Hook, number: &Term, divisor: &Term) -> Term {
        let (algebra, zero) = (self.algebra, &Term::int(0));
        let is_natural = |term| self.problem.condition.interval(algebra, term).is_natural();
        let (is_euclidean, may_be_negative) =
            (hook == Hook::IntEdiv || is_natural(number), !is_natural(divisor));
        let (quotient, number, divisor) = (self.unknown(term), self.expand(number), self.expand(divisor));
        let rest = algebra.subtract(&number, &algebra.multiply(&quotient, &divisor));
        if !is_multiplied_out(&rest) {
            return quotient;
        }
        let opposite = may_be_negative.then(|| algebra.subtract(zero, &divisor));
        for magnitude in [divisor].into_iter().chain(opposite) {
            let is_small =
                |rest: &Term| algebra.and(&algebra.at_most(zero, rest), &algebra.less(rest, &magnitude));
            let sign = if is_euclidean { Term::TRUE } else { algebra.at_most(zero, &number) };
            let fits =
                algebra.if_then_else(&sign, &is_small(&rest), &is_small(&algebra.subtract(zero, &rest)));
            self.fact(algebra.implies(&algebra.less(zero, &magnitude), &fits));
        }
        quotient
    }

    /// `hook` gives the quotient that goes with it.
    fn remainder(&mut self, term: &Term, hook: Hook, number: &Term, divisor: &Term) -> Option<Term> {
        let algebra = self.algebra;
        let quotient = algebra.plain().builtin(hook, SortId::INT, &[number.clone(), divisor.clone()]).term;
        let is_defined = algebra.not(&algebra.equal(divisor, &Term::int(0)));
        let [quotient, number, divisor] = [&quotient, number, divisor].map(|part| self.expand(part));
        let rest = Some(algebra.subtract(&number, &algebra.multiply(&quotient, &divisor)))
            .filter(is_multiplied_out)?;
        if self.problem.condition.quick(algebra, &is_defined) == Some(true) {
            return Some(rest);
        }
        let (remainder, is_defined) = (self.unknown(term), self.expand(&is_defined));
        self.fact(algebra.implies(&is_defined, &algebra.equal(&remainder, &rest)));
        Some(remainder)
    }

    /// The other two follow from `and`, which is at most each operand that is not negative.
    fn bitwise(&mut self, term: &Term, hook: Hook, left: &Term, right: &Term) -> Term {
        let (algebra, zero) = (self.algebra, &Term::int(0));
        let (value, a, b) = (self.unknown(term), self.expand(left), self.expand(right));
        if hook == Hook::IntAnd {
            for operand in [&a, &b] {
                let is_part = algebra.and(&algebra.at_most(zero, &value), &algebra.at_most(&value, operand));
                self.fact(algebra.implies(&algebra.at_most(zero, operand), &is_part));
            }
            return value;
        }
        let both = algebra.plain().builtin(Hook::IntAnd, SortId::INT, &[left.clone(), right.clone()]).term;
        let shared =
            algebra.multiply(&Term::int(if hook == Hook::IntOr { 1 } else { 2 }), &self.expand(&both));
        self.fact(algebra.equal(&algebra.add(&value, &shared), &algebra.add(&a, &b)));
        value
    }
}

fn is_multiplied_out(number: &Term) -> bool {
    number.summands().1.all(|(_, monomial)| {
        let factors = monomial.arguments();
        factors.len() <= DEGREE && factors.iter().all(|factor| factor.as_variable().is_some())
    })
}
