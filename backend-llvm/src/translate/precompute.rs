//! Works out calls while compiling, when their arguments are known or have only a few possible values.
//!
//! A call is translated on its own. If that leaves no code, its value is known.

use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use kcore::matching::Heads;
use kcore::{Literal, RuleId, SortId, SymbolId, Term};
use kite_runtime::Representation;
use rustc_hash::FxHashMap;

use super::partial::Form;
use super::term::Position;
use super::{Partial, Paths, Scope, Translator};
use crate::ir::FunctionId;
use crate::plan::Plan;

/// The calls that working out one may take.
const MOST_CALLS: usize = 1000;
/// The most words that an argument or a result may have.
const LARGEST: usize = 256;
/// A call is worked out for each of up to this many constants.
const MOST_CASES: usize = 32;

type Call = (SymbolId, Vec<Term>);

/// The value of each call that has been tried, with the calls that it took. Those are charged again whenever
/// it is used, so that what is found does not depend on the order in which threads come to it.
#[derive(Default)]
pub struct Precomputed(Mutex<FxHashMap<Call, Option<(Term, usize)>>>);

impl Precomputed {
    fn get(&self, call: &Call) -> Option<Option<(Term, usize)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(call).cloned()
    }

    fn put(&self, call: Call, found: Option<(Term, usize)>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(call, found);
    }
}

fn is_small(term: &Term) -> bool {
    let mut size = 0;
    term.walk(&mut |part| {
        size += 1 + match part {
            Term::Literal(Literal::Int(number)) => number.as_sign_words().1.len(),
            Term::Literal(Literal::String(text)) => text.len() / size_of::<u64>(),
            Term::Literal(Literal::Bytes(bytes)) => bytes.len() / size_of::<u64>(),
            _ => 0,
        }
    });
    size <= LARGEST
}

/// The value of a call, if it can be found with so much fuel, and how much it takes.
fn evaluate(plan: &Plan, call: Call, fuel: usize) -> Option<(Term, usize)> {
    if let Some(found) = plan.precomputed.get(&call) {
        return found.filter(|(_, spent)| *spent <= fuel);
    }
    let mut trial = Translator::new(plan, FunctionId::Query, Representation::Value);
    trial.fuel = Some(fuel.checked_sub(1).filter(|_| call.1.iter().all(is_small))?);
    let arguments = call.1.iter().map(|argument| trial.known_term(argument)).collect();
    let scope = Scope::new(&plan.functions[&call.0].tree, arguments, RuleId::NONE);
    let found = match (trial.equations(call.0, scope, Position::Inner).as_slice(), trial.fuel) {
        (&[(_, value)], Some(left)) if trial.size == 0 => {
            trial.ground(value).filter(is_small).map(|value| (value, fuel - left))
        }
        _ => None,
    };
    if found.is_some() || fuel == MOST_CALLS {
        plan.precomputed.put(call, found.clone());
    }
    found
}

impl Translator<'_> {
    fn known_term(&mut self, term: &Term) -> Partial {
        let form = match term {
            Term::Literal(literal) => Form::Literal(literal.clone()),
            Term::Apply(symbol, fields) => {
                Form::Node(*symbol, fields.iter().map(|field| self.known_term(field)).collect())
            }
            Term::Variable(_) | Term::As(..) => unreachable!("a known value has no variables"),
        };
        self.partial(form)
    }

    /// The paths of a call that needs no code but, at most, one switch on an argument.
    pub fn precompute(&mut self, symbol: SymbolId, arguments: &[Partial]) -> Option<Paths> {
        let known: Vec<Option<Term>> = arguments.iter().map(|&argument| self.ground(argument)).collect();
        if let Some(fuel) = self.fuel {
            return Some(self.within_trial(symbol, known, fuel).unwrap_or_else(|| self.abandon()));
        }
        let plan = self.plan;
        let with = |constant: SymbolId| {
            let argument = |known: &Option<Term>| known.clone().unwrap_or_else(|| Term::constant(constant));
            Some(evaluate(plan, (symbol, known.iter().map(argument).collect()), MOST_CALLS)?.0)
        };
        let mut unknown = arguments.iter().zip(&known).filter(|(_, known)| known.is_none());
        let Some((&subject, _)) = unknown.next() else {
            let value = self.known_term(&with(SymbolId::EMPTY)?);
            return Some(self.path(value));
        };
        let possible = self.heads(subject);
        if unknown.next().is_some() || possible.len() > MOST_CASES || !possible.is_subset(&plan.constants) {
            return None;
        }
        let call = (symbol, arguments.to_vec());
        if let Some(&earlier) = self.known.results.get(&call) {
            return Some(self.path(earlier));
        }
        let mut cases: IndexMap<Term, Vec<SymbolId>> = IndexMap::new();
        for constant in possible.iter() {
            cases.entry(with(constant)?).or_default().push(constant);
        }
        let heads: Vec<Heads> =
            cases.values().map(|constants| Heads::new(&plan.theory.signature, constants.clone())).collect();
        let edges = self.switch(subject, &heads).into_iter().zip(cases.keys());
        let paths = edges.filter_map(|(edge, value)| Some((edge?, self.known_term(value)))).collect();
        if self.program.is_none() || plan.theory.signature.symbols[symbol].sort != SortId::BOOL {
            return Some(paths);
        }
        // Specialised code asks the same at each instruction, and then knows what the first test showed.
        let truth = self.join(paths, Representation::Value)?;
        self.known.results.insert(call, truth);
        Some(self.path(truth))
    }

    fn within_trial(&mut self, symbol: SymbolId, known: Vec<Option<Term>>, fuel: usize) -> Option<Paths> {
        let arguments = known.into_iter().collect::<Option<_>>().filter(|_| self.size == 0)?;
        let (value, spent) = evaluate(self.plan, (symbol, arguments), fuel)?;
        self.fuel = Some(fuel - spent);
        let value = self.known_term(&value);
        Some(self.path(value))
    }

    /// Gives up a trial.
    fn abandon(&mut self) -> Paths {
        self.exit(crate::ir::Exit::Unreachable);
        Paths::new()
    }
}
