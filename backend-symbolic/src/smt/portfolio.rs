//! What a hard query goes through: a few brief methods in turn, each on its own count of work, and in a later round
//! a race. Every model of its [`Problem`] is evaluated before it counts.

use std::sync::Arc;

use dashu_int::IBig;
use itertools::Itertools;
use kcore::SortId;
use z3::ast::Ast;

use super::bits::Bits;
use super::encode::Encoder;
use super::external::Rival;
use super::formulation::{Formulation, Logic, Unknown};
use super::guess::{guess, satisfies};
use super::polynomials::Polynomials;
use super::problem::Problem;
use super::race::{Finish, Race, Report};
use super::universe::Kind;
use super::watchdog::Watchdog;
use super::{
    Answer, Assertion, Assignment, Outcome, Query, Session, cases, lanes, outcome, products, relaxation,
};
use crate::condition::{Limits, Pace};
use crate::term::Term;

/// What a gate of a circuit, the evaluation of a subterm and a fact about a product cost, in resources.
const GATE: u32 = 10;
const EVALUATION: u32 = 5;
const FACT: u32 = 250;
/// How many facts about products a solver is given that can multiply by itself.
const FACTS: usize = 40;
/// Z3 counts the steps of bit-blasting, which are cheap, like any others. So that gets so many times the resources.
const BLASTING: u32 = 6;
/// The first guesses get one in this many of the evaluations.
const GLANCE: u32 = 20;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Method {
    /// Guessing, with the evaluations divided by this.
    Guess(u32),
    Cases,
    Lanes,
    /// Linear arithmetic, with facts about the monomials.
    Products,
    Bits,
    /// The whole query, on the incremental solver.
    Whole,
    Polynomials,
}

fn refuted(is_refuted: bool) -> Answer {
    if is_refuted { Answer::Unsat } else { Answer::Unknown }
}

impl Session {
    pub(super) fn check_hard(&mut self, query: &Query, round: u32, pace: Pace) -> Answer {
        let may_refute = pace != Pace::Hopeful || round > 0;
        let problem = Problem::new(&self.algebra, &query.formulas());
        let (is_bitwise, is_nonlinear) = (query.has(|it| it.bitwise), query.has(|it| it.nonlinear));
        let plan = [
            (Method::Guess(GLANCE), true),
            (Method::Cases, true),
            (Method::Lanes, is_bitwise || !is_nonlinear),
            (Method::Products, is_nonlinear && may_refute),
            (Method::Bits, is_bitwise),
            (Method::Guess(1), true),
            (Method::Polynomials, (is_nonlinear || !is_bitwise) && may_refute),
            (Method::Whole, query.is_hard()),
            (Method::Bits, !is_bitwise),
        ];
        let mut candidate = Answer::Unknown;
        for (method, _) in plan.into_iter().filter(|(_, is_fitting)| *is_fitting) {
            match self.attempt(method, query, &problem, 0) {
                Answer::Unknown => {}
                answer if matches!(method, Method::Whole) && self.is_doubtful(query, &answer) => {
                    candidate = answer
                }
                answer => return answer,
            }
        }
        // The whole query may have strings, which its problem has not.
        let start =
            if let Answer::Sat(assignment) = &candidate { assignment.clone() } else { Assignment::default() };
        let effort = self.resources(0) / EVALUATION / GLANCE;
        if let Some(guessed) = guess(&self.algebra, &query.formulas(), query.variables, start, effort) {
            return Answer::Sat(guessed);
        }
        match if round > 0 { self.race(query, &problem, round) } else { Answer::Unknown } {
            Answer::Unknown => {
                self.tally.unsettled += 1;
                candidate
            }
            answer => answer,
        }
    }

    /// Whether it is a model that may rest on what the integers leave open of a bit operation.
    fn is_doubtful(&self, query: &Query, answer: &Answer) -> bool {
        matches!(answer, Answer::Sat(model)
            if query.has(|traits| traits.bitwise) && !satisfies(&self.algebra, model, &query.formulas()))
    }

    pub(super) fn attempt_alone(&mut self, query: &Query, method: Method) -> Answer {
        self.attempt(method, query, &Problem::new(&self.algebra, &query.formulas()), 0)
    }

    fn attempt(&mut self, method: Method, query: &Query, problem: &Problem, round: u32) -> Answer {
        let (algebra, resources) = (&self.algebra.clone(), self.resources(round));
        let formulation = match method {
            _ if problem.condition.is_false() => return Answer::Unsat,
            Method::Guess(share) => {
                let hint =
                    |(variable, term): &(Term, Term)| Some((variable.clone(), self.hints.get(term)?.clone()));
                let (start, formulas) = (
                    problem.unknowns.iter().filter_map(hint).collect(),
                    problem.formulas.iter().collect_vec(),
                );
                let guessed =
                    guess(algebra, &formulas, &problem.variables(), start, resources / EVALUATION / share);
                return guessed.map_or(Answer::Unknown, |guessed| self.confirm(query, problem, guessed));
            }
            Method::Cases => return refuted(cases::refute(algebra, problem)),
            Method::Lanes => return refuted(lanes::refute(algebra, problem)),
            Method::Whole => return self.attempt_incrementally(query),
            Method::Bits => Bits::formulate(algebra, problem, resources / GATE),
            Method::Products => {
                let formulas = Polynomials::new(algebra, problem).formulas;
                let facts = products::facts(algebra, &formulas, (resources / FACT) as usize);
                return refuted(
                    self.watchdog.watch(resources, || relaxation::refute(&formulas, &facts, resources))
                        == Some(true),
                );
            }
            Method::Polynomials => Some(self.on_integers(problem)),
        };
        let Some(formulation) = formulation else { return Answer::Unknown };
        let resources = resources.saturating_mul(if formulation.logic == Logic::Bits { BLASTING } else { 1 });
        for strategy in formulation.logic.strategies() {
            let report = self.watchdog.watch(resources, || {
                let solver = strategy.solver(resources);
                formulation.assertions.iter().for_each(|assertion| solver.assert(assertion));
                outcome(&solver).into()
            });
            match self.judge(query, problem, &formulation, report.unwrap_or(Report::Unknown)) {
                Answer::Unknown => {}
                answer => return answer,
            }
        }
        Answer::Unknown
    }

    pub(super) fn on_integers(&mut self, problem: &Problem) -> Formulation {
        let algebra = &self.algebra;
        let Polynomials { mut formulas, unknowns } = Polynomials::new(algebra, problem);
        formulas.extend(products::facts(algebra, &formulas, FACTS));
        let whole = Assertion::Fact(algebra.all(formulas));
        let is_linear = whole.formula().is_some_and(|whole| products::products(whole).is_empty());
        let assertion = Encoder::new(algebra, &mut self.universe).assertion(&whole).formula.simplify();
        let unknowns = unknowns.iter().map(|(variable, own)| {
            let constant = self.universe.variable(own, Kind::of(algebra.signature(), own.sort()));
            Unknown::new(variable, &constant, IBig::ZERO)
        });
        let logic = if is_linear { Logic::Linear } else { Logic::Nonlinear };
        Formulation { logic, assertions: vec![assertion], unknowns: unknowns.collect() }
    }

    pub(super) fn judge(
        &mut self,
        query: &Query,
        problem: &Problem,
        formulation: &Formulation,
        report: Report,
    ) -> Answer {
        match report {
            Report::Unsat => Answer::Unsat,
            Report::Sat(values) => {
                self.confirm(query, problem, formulation.assignment(&self.algebra, &values))
            }
            Report::Unknown | Report::Fault(_) => Answer::Unknown,
        }
    }

    /// Makes a model of the query from one of its problem, if evaluation bears that out.
    fn confirm(&mut self, query: &Query, problem: &Problem, mut model: Assignment) -> Answer {
        let algebra = &self.algebra.clone();
        for variable in problem.variables().iter().chain(query.variables) {
            if let Some(plain) = algebra.inhabitants().of(variable.sort()) {
                model.entry(variable.clone()).or_insert(plain);
            }
        }
        if !satisfies(algebra, &model, &problem.formulas.iter().collect_vec()) {
            return Answer::Unknown;
        }
        let values =
            problem.unknowns.iter().filter_map(|(variable, term)| Some((term, model.get(variable)?)));
        self.hints.extend(values.clone().map(|(term, value)| (term.clone(), value.clone())));
        let formulas = query.formulas();
        if formulas.len() == query.assertions.len() && satisfies(algebra, &model, &formulas) {
            model.retain(|variable, _| query.variables.contains(variable));
            return Answer::Sat(model);
        }
        // With the numbers fixed, the rest is easy.
        let numbers = values.filter(|(term, _)| term.sort() != SortId::BOOL);
        let pins = algebra.all(numbers.map(|(term, value)| algebra.equal(term, &algebra.value(value))));
        let parts = self.encode(&[query.assertions, &[Assertion::Holds(pins)]].concat());
        match self.check_incrementally(&parts) {
            Outcome::Unsat => Answer::Unknown,
            outcome => self.read(outcome, &parts, query.variables),
        }
    }

    fn race(&mut self, query: &Query, problem: &Problem, round: u32) -> Answer {
        match self.attempt(Method::Guess(GLANCE / 4), query, problem, round) {
            Answer::Unknown => {}
            answer => return answer,
        }
        let resources = self.resources(round);
        let bits = Bits::formulate(&self.algebra, problem, resources / GATE);
        let formulations = bits.into_iter().chain([self.on_integers(problem)]).collect_vec();
        let mut race = self.start_race(&formulations, resources);
        let (watchdog, mut has_tried_whole) = (Watchdog::new(&race.until_answered()), false);
        loop {
            // This thread takes the whole query, unless it is interrupted to look at another's answer.
            let finish = if has_tried_whole { race.wait() } else { race.poll() };
            let answer = match finish {
                Some(Finish { rival: Some(rival), report: Report::Fault(fault), .. }) => {
                    self.tally.warnings.insert(rival.warning(&fault));
                    self.rivals.iter_mut().for_each(|rivals| rivals.retain(|other| *other != rival));
                    Answer::Unknown
                }
                Some(Finish { logic, report, .. }) => (formulations.iter().find(|it| it.logic == logic))
                    .map_or(Answer::Unknown, |formulation| self.judge(query, problem, formulation, report)),
                None if has_tried_whole => return Answer::Unknown,
                None => {
                    let solve = || watchdog.watch(resources, || query.solve(&z3::Solver::new(), resources));
                    let outcome = self.watchdog.watch(resources, solve);
                    has_tried_whole = !matches!(outcome, Some(None)) || !race.has_answer();
                    let answer = self.read(
                        outcome.flatten().unwrap_or(Outcome::Unknown),
                        &query.parts,
                        query.variables,
                    );
                    if self.is_doubtful(query, &answer) { Answer::Unknown } else { answer }
                }
            };
            if !matches!(answer, Answer::Unknown) {
                return answer;
            }
        }
    }

    fn start_race(&mut self, formulations: &[Formulation], resources: u32) -> Race {
        let rivals = self.rivals.get_or_insert_with(|| {
            let (rivals, warnings) = Rival::installed();
            self.tally.warnings.extend(warnings);
            rivals
        });
        let mut race = Race::new(Limits { resources, ..self.limits.clone() }, self.patience * resources);
        for script in formulations.iter().map(|formulation| Arc::new(formulation.script())) {
            script.logic.strategies().iter().for_each(|strategy| race.enter_z3(&script, *strategy));
            rivals.iter().filter(|it| it.logic == script.logic).for_each(|it| race.enter_rival(&script, it));
        }
        race
    }
}
