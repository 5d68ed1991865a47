//! Amounts of gas as trees of questions, and their text.

use std::collections::BTreeMap;

use dashu_int::IBig;
use itertools::Itertools;
use kcore::Hook;
use kite_symbolic::algebra::Algebra;
use kite_symbolic::term::{Operator, Term};

pub type AddressNames = BTreeMap<IBig, String>;

#[derive(Clone, PartialEq)]
pub enum Amount {
    Plain(Term),
    Choice(Term, Box<[Amount; 2]>),
}

pub struct Writer<'a> {
    pub algebra: &'a Algebra,
    pub names: &'a AddressNames,
}

impl Amount {
    /// Two questions that lead to one answer become one.
    pub fn choice(algebra: &Algebra, condition: Term, then: Amount, otherwise: Amount) -> Amount {
        let sides = [(condition.clone(), &then, &otherwise), (algebra.not(&condition), &otherwise, &then)];
        for (side, inner, other) in sides {
            if let Amount::Choice(next, answers) = inner
                && let Some(same) = answers.iter().position(|it| it == other)
            {
                let next = if same == 0 { algebra.not(next) } else { next.clone() };
                return Amount::Choice(
                    algebra.and(&side, &next),
                    [answers[1 - same].clone(), other.clone()].into(),
                );
            }
        }
        if then == otherwise { then } else { Amount::Choice(condition, [then, otherwise].into()) }
    }

    /// The same sum, with one constant at its start.
    pub fn gathered(summands: Vec<Amount>) -> Vec<Amount> {
        let constant = |it: &Amount| if let Amount::Plain(term) = it { term.as_int() } else { None };
        let total = Amount::Plain(Term::int(summands.iter().filter_map(constant).sum::<IBig>()));
        [total].into_iter().chain(summands.into_iter().filter(|it| constant(it).is_none())).collect()
    }
}

impl Writer<'_> {
    pub fn sum(&self, summands: &[Amount]) -> String {
        let (first, others) = summands.split_at(1);
        let others = others.iter().map(|it| self.amount(it)).sorted();
        first.iter().map(|it| self.amount(it)).chain(others).join(" + ")
    }

    fn amount(&self, amount: &Amount) -> String {
        match amount {
            Amount::Plain(term) => self.text(term),
            Amount::Choice(condition, answers) => {
                format!(
                    "({} ? {} : {})",
                    self.text(condition),
                    self.amount(&answers[0]),
                    self.amount(&answers[1])
                )
            }
        }
    }

    pub fn text(&self, term: &Term) -> String {
        let infix = |operands: &[Term], sign| operands.iter().map(|it| self.operand(it)).join(sign);
        match (term.operator(), term.arguments()) {
            _ if let Some(name) = term.as_variable() => name.text.to_string(),
            _ if let Some(number) = term.as_int() => self.number(&number),
            (Operator::Sum, _) => match self.sides(term) {
                [added, taken] if taken.is_empty() => total(&added),
                [added, taken] => format!("{} - {}", total(&added), taken.join(" - ")),
            },
            (Operator::Product, factors) => infix(factors, " * "),
            (Operator::AtMost, [a, b]) => self.comparison(a, "<=", b),
            (Operator::Equal, [a, b]) => self.comparison(a, "==", b),
            (Operator::And, parts) => self.junction(parts.iter().cloned(), " && "),
            (Operator::Not, [formula]) => match (formula.operator(), formula.arguments()) {
                (Operator::AtMost, [a, b]) => self.comparison(a, ">", b),
                (Operator::Equal, [a, b]) => self.comparison(a, "!=", b),
                (Operator::And, parts) => self.junction(parts.iter().map(|it| self.algebra.not(it)), " || "),
                _ => format!("!{}", self.operand(formula)),
            },
            (Operator::If, [condition, a, b]) => {
                format!("({} ? {} : {})", self.text(condition), self.text(a), self.text(b))
            }
            (Operator::Builtin(Hook::MintUvalue), [word]) if word.as_variable().is_some() => self.text(word),
            (Operator::Builtin(Hook::MintSvalue), [word]) => format!("int256({})", self.text(word)),
            (Operator::Builtin(Hook::IntEdiv | Hook::IntTdiv), operands) => infix(operands, " / "),
            (Operator::Builtin(Hook::IntEmod | Hook::IntTmod), operands) => infix(operands, " % "),
            (Operator::Builtin(Hook::BytesLength), [bytes]) => format!("{}.length", self.operand(bytes)),
            _ => self.algebra.show(term),
        }
    }

    fn operand(&self, term: &Term) -> String {
        let text = self.text(term);
        let is_bare = matches!(
            term.operator(),
            Operator::Variable | Operator::If | Operator::Builtin(Hook::MintUvalue)
        );
        if is_bare || !text.contains(' ') { text } else { format!("({text})") }
    }

    fn junction(&self, parts: impl Iterator<Item = Term>, sign: &str) -> String {
        let is_junction = |part: &Term| part.polarity().0.operator() == Operator::And;
        parts
            .map(|part| if is_junction(&part) { self.operand(&part) } else { self.text(&part) })
            .sorted()
            .join(sign)
    }

    fn number(&self, number: &IBig) -> String {
        let power =
            |number: &IBig| number.trailing_zeros().filter(|&it| it > 16 && *number == IBig::ONE << it);
        match (self.names.get(number), power(number), power(&(number + 1))) {
            (Some(name), ..) => name.clone(),
            (_, Some(bits), _) => format!("2**{bits}"),
            (.., Some(bits)) => format!("2**{bits} - 1"),
            _ => number.to_string(),
        }
    }

    /// The summands with positive signs, and those with negative ones.
    fn sides(&self, term: &Term) -> [Vec<String>; 2] {
        let ((constant, monomials), mut sides) = (term.summands(), [Vec::new(), Vec::new()]);
        let monomials =
            monomials.map(|(factor, it)| (factor, Some(self.operand(it)))).sorted_by_key(|it| it.1.clone());
        for (factor, monomial) in monomials.chain([(constant, None)]).filter(|it| !it.0.is_zero()) {
            let size = factor.signum() * &factor;
            sides[usize::from(factor < IBig::ZERO)].push(match monomial {
                Some(monomial) if size.is_one() => monomial,
                Some(monomial) => format!("{} * {monomial}", self.operand(&Term::int(size))),
                None => self.operand(&Term::int(size)),
            });
        }
        sides
    }

    /// Whatever is subtracted goes to the other side.
    fn comparison(&self, left: &Term, sign: &str, right: &Term) -> String {
        if right.as_int().is_none() {
            return format!("{} {sign} {}", self.operand(left), self.operand(right));
        }
        let [added, taken] = self.sides(&self.algebra.subtract(left, right));
        format!("{} {sign} {}", total(&added), total(&taken))
    }
}

fn total(summands: &[String]) -> String {
    if summands.is_empty() { "0".to_owned() } else { summands.join(" + ") }
}
