//! Writes terms for a person to read: in the definition's syntax, with a waiting context as `1 + □` and not as
//! its freezer, and with each of a proof's unknowns under one name throughout.

use std::cell::RefCell;

use itertools::Itertools;
use kcore::print::{self, Format, Printer};
use kcore::{Item, Notation, Piece, Rule, Signature, SymbolId, Theory};
use kite_symbolic::algebra::{Algebra, printing_signature};
use kite_symbolic::term::Term;

use crate::part::{Instance, Part};
use crate::rules;

const HOLE: &str = "□";

pub struct Speller<'t> {
    pub theory: &'t Theory,
    signature: Signature,
    algebra: Algebra,
    /// In the order in which they were first written.
    unknowns: RefCell<Vec<Term>>,
}

impl<'t> Speller<'t> {
    pub fn new(theory: &'t Theory) -> Speller<'t> {
        let mut signature = printing_signature(&theory.signature);
        for (freezer, notation) in theory.rules.values().filter_map(|rule| context(theory, rule)) {
            signature.symbols[freezer].notation = notation;
        }
        Speller { theory, signature, algebra: Algebra::new(theory), unknowns: RefCell::default() }
    }

    /// On one line, and cut short if it is long. A sequence lacks its last `.K`.
    pub fn brief(&self, part: &Part) -> String {
        let text = match part {
            Part::Ground(value) => print::brief(&self.signature, value),
            Part::Symbolic(term) => return self.term(term),
        };
        without_end(text)
    }

    /// Like [`Speller::brief`].
    pub fn term(&self, term: &Term) -> String {
        if let Some(value) = term.to_value() {
            return self.brief(&Part::Ground(value));
        }
        let mut unknowns = self.unknowns.borrow_mut();
        let new = term.variables().into_iter().filter(|variable| !unknowns.contains(variable)).collect_vec();
        unknowns.extend(new);
        let export = self.algebra.export(&[&unknowns[..], std::slice::from_ref(term)].concat());
        let written =
            export.terms.last().map(|term| print::formula(&self.signature, term, &export.variables));
        without_end(written.unwrap_or_default())
    }

    /// On as many lines as it takes. A term with unknowns is still [brief](Speller::brief).
    pub fn whole(&self, part: &Part) -> String {
        let value = match part {
            Part::Ground(value) => value.clone(),
            Part::Symbolic(term) if let Some(value) = term.to_value() => value,
            Part::Symbolic(term) => return self.term(term),
        };
        let mut bytes = Vec::new();
        // A vector takes every write.
        _ = Printer::new(&self.signature).write(&value, Format::Pretty, &mut bytes);
        without_end(String::from_utf8_lossy(&bytes).trim_end().to_owned())
    }

    /// A term of a rule.
    pub fn pattern(&self, term: &kcore::Term, rule: &Rule) -> String {
        let mut variables = rule.variables.clone();
        for variable in variables.values_mut() {
            if variable.name.strip_prefix('_').is_some_and(|serial| serial.parse::<u32>().is_ok()) {
                variable.name = "_".into();
            }
        }
        without_end(print::formula(&self.signature, term, &variables))
    }

    /// As in `<vars>`, or `<thread main>` for one with a key.
    pub fn tag(&self, instance: &Instance) -> String {
        let name = &self.theory.configuration.cells[instance.cell].name;
        instance.key.as_ref().map_or(format!("<{name}>"), |key| format!("<{name} {}>", self.brief(key)))
    }
}

fn without_end(mut sequence: String) -> String {
    sequence.truncate(sequence.strip_suffix(" ~> .K").unwrap_or(&sequence).len());
    sequence
}

/// The freezer that a cooling rule takes away, and the notation of the term that it stands for.
fn context(theory: &Theory, rule: &Rule) -> Option<(SymbolId, Notation)> {
    let (freezer, kept) = rules::cooled(theory, rule)?;
    let term = rules::computations(theory, &rule.right).into_iter().find_map(|k| rules::items(k).next())?;
    let kcore::Term::Apply(symbol, _) = term else { return None };
    let precedence = theory.signature.symbols[*symbol].notation.precedence.clone();
    let mut notation = Notation { precedence, ..Notation::default() };
    lay_out(&theory.signature, term, kept, &mut notation);
    Some((freezer, notation))
}

/// Adds `term` to a notation whose arguments are the variables `kept`. Any other variable is the hole.
fn lay_out(signature: &Signature, term: &kcore::Term, kept: &[kcore::Term], notation: &mut Notation) {
    let (piece, item) = match (term, kept.iter().position(|variable| variable == term)) {
        (_, Some(index)) => (Piece::Argument(index), Item::Argument),
        (kcore::Term::Apply(symbol, arguments), _) => {
            for piece in &signature.symbols[*symbol].notation.layout {
                match piece {
                    Piece::Argument(index) => lay_out(signature, &arguments[*index], kept, notation),
                    _ => {
                        notation.layout.push(piece.clone());
                        notation.items.push(Item::Terminal);
                    }
                }
            }
            return;
        }
        (kcore::Term::Literal(_), _) => {
            (Piece::Text(print::formula(signature, term, &Default::default())), Item::Terminal)
        }
        _ => (Piece::Text(HOLE.into()), Item::Terminal),
    };
    notation.layout.push(piece);
    notation.items.push(item);
}
