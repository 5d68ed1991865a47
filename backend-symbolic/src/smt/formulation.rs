//! A problem in one of the logics of SMT-LIB, as any solver reads it, and the values that come back.

use dashu_int::IBig;
use itertools::Itertools;
use kcore::{SortId, Value};
use rustc_hash::FxHashMap;
use z3::ast::{Ast, Bool};
use z3::{Model, Tactic};

use super::Assignment;
use crate::algebra::Algebra;
use crate::term::Term;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Logic {
    Bits,
    Linear,
    Nonlinear,
}

/// A way for Z3 to solve a formulation.
#[derive(Clone, Copy)]
pub(super) enum Strategy {
    /// Bit-blasting, and the SAT solver.
    Blast,
    /// The simplex method, with lemmas about monomials as they are needed.
    Simplex,
    /// Cylindrical decomposition.
    Cells,
}

impl Logic {
    pub fn name(self) -> &'static str {
        match self {
            Logic::Bits => "QF_BV",
            Logic::Linear => "QF_LIA",
            Logic::Nonlinear => "QF_NIA",
        }
    }

    pub fn strategies(self) -> &'static [Strategy] {
        match self {
            Logic::Bits => &[Strategy::Blast],
            Logic::Linear => &[Strategy::Simplex],
            Logic::Nonlinear => &[Strategy::Simplex, Strategy::Cells],
        }
    }
}

impl Strategy {
    pub fn solver(self, resources: u32) -> z3::Solver {
        let tactics: &[&str] = match self {
            Strategy::Blast => &[
                "simplify",
                "propagate-values",
                "solve-eqs",
                "simplify",
                "max-bv-sharing",
                "bit-blast",
                "sat",
            ],
            Strategy::Simplex => &["smt"],
            Strategy::Cells => &["qfnra-nlsat"],
        };
        let solver =
            tactics.iter().fold(Tactic::create_skip(), |all, name| all.and_then(&Tactic::new(name))).solver();
        solver.set_params(&super::parameters(resources));
        solver
    }
}

/// A term whose value is that of a constant of the solver, plus an offset.
pub(super) struct Unknown {
    term: Term,
    name: String,
    offset: IBig,
}

impl Unknown {
    pub fn new(term: &Term, constant: &impl Ast, offset: IBig) -> Unknown {
        Unknown { term: term.clone(), name: constant.decl().name(), offset }
    }
}

pub(super) struct Formulation {
    pub logic: Logic,
    pub assertions: Vec<Bool>,
    pub unknowns: Vec<Unknown>,
}

/// A formulation as text, which can go to another thread or process.
pub(super) struct Script {
    pub logic: Logic,
    /// The declarations and the assertions.
    pub body: String,
}

/// The values of a solver's constants, by name. A truth value is 1 or 0.
pub(super) type Values = FxHashMap<String, IBig>;

impl Formulation {
    pub fn script(&self) -> Script {
        let printer = Tactic::create_skip().solver();
        self.assertions.iter().for_each(|assertion| printer.assert(assertion));
        Script { logic: self.logic, body: printer.to_string() }
    }

    /// What the values say of the problem's variables.
    pub fn assignment(&self, algebra: &Algebra, values: &Values) -> Assignment {
        let variables = self.unknowns.iter().filter(|unknown| unknown.term.as_variable().is_some());
        let entry = |Unknown { term, name, offset }: &Unknown| {
            Some((
                term.clone(),
                scalar(algebra, term.sort(), values.get(name).cloned().unwrap_or_default() + offset)?,
            ))
        };
        variables.filter_map(entry).collect()
    }
}

/// The Boolean, integer or word that a number stands for.
pub(super) fn scalar(algebra: &Algebra, sort: SortId, number: IBig) -> Option<Value> {
    match sort {
        SortId::BOOL => Some((!number.is_zero()).into()),
        SortId::INT => Some(number.into()),
        _ => (algebra.width(sort) > 0).then(|| algebra.word(sort, number).to_value())?,
    }
}

impl Script {
    /// With the commands that ask for an answer, and for a model.
    pub fn whole(&self) -> String {
        let declarations = self.body.split("(declare-fun").skip(1);
        let names = declarations.filter_map(|declaration| declaration.split_whitespace().next()).join(" ");
        let request = if names.is_empty() { String::new() } else { format!("(get-value ({names}))\n") };
        let (logic, body) = (self.logic.name(), &self.body);
        format!(
            "(set-option :produce-models true)\n(set-logic {logic})\n{body}\n(check-sat)\n{request}(exit)\n"
        )
    }
}

/// Reads an answer to `get-value`. `None` if it is anything else.
pub(super) fn read_values(text: &str) -> Option<Values> {
    let mut tokens = text
        .split(|letter: char| letter.is_whitespace() || "()|".contains(letter))
        .filter(|it| !it.is_empty());
    let mut values = Values::default();
    while let Some(name) = tokens.next() {
        values.insert(name.to_owned(), read_value(&mut tokens)?);
    }
    Some(values)
}

fn read_value<'t>(tokens: &mut impl Iterator<Item = &'t str>) -> Option<IBig> {
    match tokens.next()? {
        "true" => Some(IBig::ONE),
        "false" => Some(IBig::ZERO),
        "-" => tokens.next()?.parse().ok().map(|magnitude: IBig| -magnitude),
        "_" => tokens.next_tuple().and_then(|(number, _width)| number.strip_prefix("bv")?.parse().ok()),
        token => match token.split_at_checked(2) {
            Some(("#b", digits)) => IBig::from_str_radix(digits, 2).ok(),
            Some(("#x", digits)) => IBig::from_str_radix(digits, 16).ok(),
            _ => token.parse().ok(),
        },
    }
}

pub(super) fn values_of(model: &Model) -> Values {
    let constants = model.iter().filter(|declaration| declaration.arity() == 0);
    let entries = constants.filter_map(|constant| {
        read_values(&format!("{} {}", constant.name(), model.eval(&constant.apply(&[]), true)?))
    });
    entries.flatten().collect()
}
