//! The parts of the portfolio one at a time, for tests.

use std::time::Duration;

use super::bits::Bits;
use super::external::Rival;
use super::formulation::Logic;
use super::problem::Problem;
use super::race::{Race, Report};
use super::{Answer, Assertion, Method, Query, Session};
use crate::term::Term;

impl Session {
    pub fn check_alone(&mut self, assertions: &[Assertion], variables: &[Term], method: Method) -> Answer {
        let query = Query { assertions, variables, parts: self.encode(assertions) };
        self.attempt_alone(&query, method)
    }

    /// What each installed solver answers by itself, in each formulation. None may fail.
    pub fn check_on_rivals(&mut self, assertions: &[Assertion], variables: &[Term]) -> Vec<Answer> {
        let query = Query { assertions, variables, parts: self.encode(assertions) };
        let (problem, resources) = (Problem::new(&self.algebra, &query.formulas()), self.resources(1));
        let bits = Bits::formulate(&self.algebra, &problem, resources);
        let (rivals, mut answers) = (Rival::installed().0, Vec::new());
        assert!(!rivals.is_empty(), "no other solver is installed; scripts/test installs cvc5");
        for formulation in bits.into_iter().chain([self.on_integers(&problem)]) {
            for rival in rivals.iter().filter(|rival| rival.logic == formulation.logic) {
                let mut race = Race::new(self.limits.clone(), Duration::from_secs(5));
                race.enter_rival(&formulation.script(), rival);
                answers.push(match race.wait().map_or(Report::Unknown, |finish| finish.report) {
                    Report::Fault(fault) => {
                        panic!("{}\n{}", rival.warning(&fault), formulation.script().whole())
                    }
                    report => self.judge(&query, &problem, &formulation, report),
                });
            }
        }
        answers
    }

    /// Races these shell commands on nonlinear queries, in place of the installed solvers, and waits for them.
    pub fn race_against(&mut self, commands: Vec<String>) {
        let rival = |command: String| {
            let arguments = vec!["-c", command.leak()].leak();
            Rival { program: "/bin/sh".into(), arguments, logic: Logic::Nonlinear }
        };
        (self.rivals, self.patience) =
            (Some(commands.into_iter().map(rival).collect()), Duration::from_secs(1));
    }
}
