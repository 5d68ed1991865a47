//! Turns the readings of the definition's gas meter, one for each path, into a few expressions over a property's inputs.

mod formula;

use std::fmt;

use itertools::Itertools;
use kcore::{CellId, SymbolId};
use kite_specs::form::Domain;
use kite_symbolic::algebra::{Algebra, Substitution};
use kite_symbolic::condition::PathCondition;
use kite_symbolic::rewrite::{Rewriter, State};
use kite_symbolic::term::{Operator, Term};
use serde::Serialize;

use self::formula::{AddressNames, Amount};
use super::terms::read_label;

/// How many times the expressions of one path are split into cases.
const MOST_SPLITS: usize = 400;

/// What a call costs. Each part is an expression in the syntax of Solidity, whose arithmetic does not wrap around.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct GasCost {
    /// Where this applies, if not everywhere.
    pub when: Option<String>,
    pub used: String,
    /// What the call must be given besides, and gives back.
    pub margin: String,
}

/// One path, over variables that are named by the labels of the property's choices.
pub struct Reading {
    conditions: Vec<Term>,
    /// What is used, and the margin.
    amounts: [Vec<Amount>; 2],
    /// Those of the addresses that are known.
    names: AddressNames,
}

struct Splitter<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    splits: usize,
}

impl Reading {
    /// `None` unless the meter holds one.
    pub fn of(
        rewriter: &mut Rewriter,
        state: &State,
        [meter, choices]: [CellId; 2],
        symbol: SymbolId,
    ) -> Option<Reading> {
        let reading = rewriter.cell(&state.term, meter)?.arguments().first()?;
        let [used, margin] = reading.operands(Operator::Constructor(symbol))? else { return None };
        if !rewriter.may_hold(&state.path) {
            return None;
        }
        let (algebra, mut names) = (rewriter.algebra.clone(), AddressNames::new());
        // A proof puts equals for equals, so an equation may be left only as two choices with one value.
        let (mut renaming, mut equations) = (Substitution::default(), Vec::new());
        for choice in rewriter.cell(&state.term, choices)?.members() {
            let [label, _, value] = choice.arguments() else { continue };
            let Some((domain, label)) = label.as_literal().and_then(read_label) else { continue };
            let variable = Term::variable(&label, value.sort());
            if value.as_variable().is_some() && !renaming.contains_key(value) {
                renaming.insert(value.clone(), variable);
            } else {
                let equation = algebra.equal(&variable, value);
                let number = equation.arguments().last().and_then(Term::as_int).filter(|_| value.is_ground());
                names.extend(number.filter(|_| domain == Domain::Address).map(|it| (it, label)));
                equations.push(equation);
            }
        }
        let renamed = |term: &Term| algebra.plain().substitute(term, &renaming);
        let conditions = algebra.all(state.path.conjuncts().iter().chain(&equations).map(renamed));
        let (path, mut splitter) = (path_of(&algebra, [&conditions]), Splitter { rewriter, splits: 0 });
        let (used, margin) = (renamed(used), renamed(margin));
        let (constant, terms) = used.summands();
        let terms = terms.map(|(factor, term)| algebra.multiply(&Term::int(factor), term));
        let used =
            [Term::int(constant)].into_iter().chain(terms).map(|it| splitter.split(&it, &path)).collect();
        let amounts = [Amount::gathered(used), vec![splitter.split(&margin, &path)]];
        Some(Reading { conditions: conditions.conjuncts().to_vec(), amounts, names })
    }
}

impl Splitter<'_, '_> {
    /// Asks one question after another, until no choice is left in the term.
    fn split(&mut self, term: &Term, path: &PathCondition) -> Amount {
        let Some(question) = question(term).filter(|_| self.splits < MOST_SPLITS) else {
            return Amount::Plain(term.clone());
        };
        let algebra = self.rewriter.algebra.clone();
        let answered = |truth: bool| {
            algebra.plain().substitute(term, &Substitution::from_iter([(question.clone(), truth.into())]))
        };
        if let Some(truth) = self.rewriter.solver.decide(path, &question).certain() {
            return self.split(&answered(truth), path);
        }
        self.splits += 1;
        let [then, otherwise] =
            [(true, question.clone()), (false, algebra.not(&question))].map(|(truth, fact)| {
                let mut path = path.clone();
                path.assume(&algebra, &fact);
                self.split(&answered(truth), &path)
            });
        Amount::choice(&algebra, question, then, otherwise)
    }
}

/// A comparison that a choice in the term depends on, and that has no choice in it.
fn question(term: &Term) -> Option<Term> {
    let mut condition = None;
    term.visit(|part| {
        condition = condition.or(part.operands(Operator::If).map(|it| &it[0]));
        condition.is_none()
    });
    let mut atom = condition?;
    while matches!(atom.operator(), Operator::And | Operator::Not) {
        atom = &atom.arguments()[0];
    }
    question(atom).or_else(|| Some(atom.clone()))
}

fn path_of<'t>(algebra: &Algebra, formulas: impl IntoIterator<Item = &'t Term>) -> PathCondition {
    let mut path = PathCondition::default();
    formulas.into_iter().for_each(|formula| path.assume(algebra, formula));
    path
}

/// Each path keeps only the conditions that tell it from those with other costs.
pub fn costs(rewriter: &mut Rewriter, readings: &[Reading]) -> Vec<GasCost> {
    let Some(first) = readings.first() else { return Vec::new() };
    let (algebra, mut names) = (rewriter.algebra.clone(), first.names.clone());
    names.retain(|number, name| readings.iter().all(|it| it.names.get(number) == Some(name)));
    let is_common = |condition: &Term| readings.iter().all(|it| it.conditions.contains(condition));
    let own =
        |reading: &Reading| reading.conditions.iter().filter(|it| !is_common(it)).cloned().collect_vec();
    let common = path_of(&algebra, first.conditions.iter().filter(|it| is_common(it)));
    let cost = |reading: &Reading| {
        let rivals = readings.iter().filter(|other| other.amounts != reading.amounts);
        let (rivals, mut kept) = (algebra.any(rivals.map(|it| algebra.all(own(it)))), own(reading));
        let writer = formula::Writer { algebra: &algebra, names: &names };
        kept.sort_by_cached_key(|it| (writer.text(it).len(), writer.text(it)));
        for index in (0..kept.len()).rev() {
            let condition = kept.remove(index);
            if !rewriter
                .solver
                .entails(&common, &algebra.not(&algebra.and(&rivals, &algebra.all(kept.clone()))))
            {
                kept.insert(index, condition);
            }
        }
        let [used, margin] = reading.amounts.each_ref().map(|it| writer.sum(it));
        GasCost { when: (!kept.is_empty()).then(|| writer.text(&algebra.all(kept))), used, margin }
    };
    readings.iter().map(cost).unique().sorted_by_key(|it| it.when.clone()).collect()
}

impl fmt::Display for GasCost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let indent = if self.when.is_some() { "  " } else { "" };
        self.when.iter().try_for_each(|condition| writeln!(out, "where {condition}"))?;
        write!(out, "{indent}uses {}", self.used)?;
        if self.margin == "0" {
            Ok(())
        } else {
            write!(out, "\n{indent}and must have to spare {}", self.margin)
        }
    }
}
