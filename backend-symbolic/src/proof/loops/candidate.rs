//! One condition that may hold at every visit to a loop, and the check that it holds at the end of a round.

use kcore::SymbolKind;

use super::hypothesis::Round;
use super::site::Site;
use crate::algebra::{Algebra, Substitution};
use crate::smt::is_scalar;
use crate::term::{Operator, Term};

/// It says that `conclusion` holds wherever it has a value and the index, if there is one, has been passed.
#[derive(Clone)]
pub struct Candidate {
    domain: Term,
    passed: Option<Passed>,
    conclusion: Term,
    /// The variable that it gives a value to, if it is an equation.
    pub solves: Option<Term>,
    pub wording: Wording,
}

/// That a loop has passed an index which is the same at each visit.
#[derive(Clone)]
pub struct Passed {
    pub formula: Term,
    pub index: Term,
    /// The value that the index has if it is passed in the next round.
    pub next: Term,
}

/// How a report shows a condition.
#[derive(Clone, PartialEq)]
pub enum Wording {
    Formula,
    /// Not at all, since it only says that a number fits its word, or how far it can have moved.
    Silent,
    Text(String),
}

impl Candidate {
    /// `None` if the formula applies a function that may have no value.
    pub fn new(entry: &mut Site, conclusion: Term, wording: Wording) -> Option<Candidate> {
        let algebra = entry.algebra();
        let needed = domain(&algebra, &conclusion)?;
        // What the first visit settles is settled at every visit, since it knows nothing of the holes.
        let open: Vec<Term> = needed.conjuncts().iter().filter(|it| !entry.entails(it)).cloned().collect();
        Some(Candidate { domain: algebra.all(open), passed: None, conclusion, solves: None, wording })
    }

    pub fn once(&self, passed: Passed) -> Candidate {
        Candidate { passed: Some(passed), ..self.clone() }
    }

    pub fn solving(self, variable: &Term) -> Candidate {
        Candidate { solves: Some(variable.clone()), ..self }
    }

    pub fn formula(&self, algebra: &Algebra) -> Term {
        algebra.implies(&self.premise(algebra), &self.conclusion)
    }

    /// Without the condition under which it has a value.
    pub fn shown(&self, algebra: &Algebra) -> Term {
        let passed = self.passed.as_ref().map_or(Term::TRUE, |passed| passed.formula.clone());
        algebra.implies(&passed, &self.conclusion)
    }

    fn premise(&self, algebra: &Algebra) -> Term {
        self.passed.iter().fold(self.domain.clone(), |premise, passed| algebra.and(&premise, &passed.formula))
    }

    /// Whether it can be checked only for a single round, and not from the first visit to a later one.
    pub fn is_stepwise(&self) -> bool {
        self.passed.is_some()
    }

    /// For one that a proof is likely to need: where a brief look does not tell, the solver takes a longer one.
    pub fn holds_with_effort(&self, site: &mut Site, round: &Round) -> bool {
        let unsettled = site.rewriter.solver.unsettled();
        if self.holds(site, round) {
            return true;
        }
        let may_tell = site.rewriter.solver.unsettled() > unsettled && site.rewriter.limits.solver_rounds > 0;
        site.rewriter.solver.round = 1;
        let holds = may_tell && self.wording != Wording::Silent && self.holds(site, round);
        site.rewriter.solver.round = 0;
        holds
    }

    pub fn holds(&self, site: &mut Site, round: &Round) -> bool {
        let algebra = site.algebra();
        let premise = site.instance(&self.premise(&algebra), &round.after);
        let Some(Passed { formula, index, next }) = &self.passed else {
            return self.follows(site, &premise, round.after.clone());
        };
        // An index that has been passed was so before the round, or is the one that the round has dealt with.
        let was_passed = site.instance(formula, &round.before);
        let (now, next) = (site.instance(index, &round.after), site.instance(next, &round.before));
        self.follows(site, &algebra.and(&premise, &was_passed), round.after.clone()) && {
            let (case, mut values) = (algebra.and(&premise, &algebra.not(&was_passed)), round.after.clone());
            if site.supposing(&case).are_equal(&now, &next) {
                values.insert(index.clone(), next);
            }
            self.follows(site, &case, values)
        }
    }

    fn follows(&self, site: &mut Site, premise: &Term, values: Substitution) -> bool {
        let algebra = site.algebra();
        if !premise.is_true() && site.entails(&algebra.not(premise)) {
            return true;
        }
        let mut site = site.supposing(premise);
        let is_collection = |it: &Term| values.contains_key(it) && !is_scalar(algebra.signature(), it.sort());
        let conclusion = match self.conclusion.variables().iter().any(is_collection) {
            true => site.thorough_instance(&self.conclusion, &values),
            false => site.instance(&self.conclusion, &values),
        };
        site.entails(&conclusion)
    }
}

/// Where a formula has a value.
fn domain(algebra: &Algebra, formula: &Term) -> Option<Term> {
    let is_total = |term: &Term| (!term.may_be_undefined()).then_some(Some(Term::TRUE));
    formula.fold(is_total, |term, members: &mut [Option<Term>]| {
        let members: Vec<Term> = members.iter_mut().map(Option::take).collect::<Option<_>>()?;
        let own = match (term.operator(), term.arguments()) {
            (Operator::If, [condition, ..]) => {
                return Some(
                    algebra.and(&members[0], &algebra.if_then_else(condition, &members[1], &members[2])),
                );
            }
            (Operator::And, conjuncts) => {
                // One that is false settles it, whether or not the others have values.
                let settles =
                    conjuncts.iter().zip(&members).map(|(it, domain)| algebra.and(domain, &algebra.not(it)));
                let all = algebra.all(members.iter().cloned());
                let is_guarded = conjuncts.iter().any(|it| all.conjuncts().contains(it));
                return Some(if is_guarded { algebra.or(&all, &algebra.any(settles)) } else { all });
            }
            (Operator::Union, _) => algebra.all(algebra.plain().evident_conditions(term)),
            (Operator::Builtin(hook), arguments) => algebra.plain().defined(hook, term.sort(), arguments),
            (Operator::Field(head, _), [subject]) => algebra.has_head(subject, head),
            (Operator::Cast, [subject]) => algebra.has_sort(subject, term.sort()),
            (Operator::Call(symbol), _) => {
                let is_total =
                    algebra.signature().symbols[symbol].kind == SymbolKind::Function { total: true };
                is_total.then_some(Term::TRUE)?
            }
            _ => Term::TRUE,
        };
        Some(algebra.all(members.into_iter().chain([own])))
    })
}
