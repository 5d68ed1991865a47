//! Chooses the rules to speak of. The nearest has the fewest faults at the front of the computation, then in the other
//! cells, and then in its condition. Heating and cooling are blamed only when no other rule can be.

use itertools::Itertools;
use kcore::place::Sentence;
use kcore::{Rule, RuleId, RuleKind, Sources, SymbolId, SymbolKind, Theory};
use kite_symbolic::rewrite::Probe;
use kite_symbolic::term::Term;

use super::fit::{Aim, Fault, Fit, Fitter};
use super::front::{Bearing, Front, is_data, patterns};
use super::{Account, Miss, calls, unfinished};
use crate::part::{Instance, Part};
use crate::rules;
use crate::spelling::Speller;
use crate::text::counted;

const MOST_COMPUTATIONS: usize = 3;
const MOST_RULES: usize = 3;
const MOST_FAULTS: usize = 3;
const MOST_CALLS: usize = 3;

pub struct Inquiry<'a, 'r> {
    pub theory: &'r Theory,
    pub probe: &'a mut Probe<'r>,
    pub speller: &'a Speller<'a>,
    pub sources: &'a Sources,
    pub state: &'a Term,
}

impl<'r> Inquiry<'_, 'r> {
    pub fn stuck(&mut self) -> Vec<Account> {
        let cells = unfinished(self.theory, &Part::Symbolic(self.state.clone()));
        let mut cells = cells
            .into_iter()
            .sorted_by_cached_key(|(_, owner)| owner.as_ref().map(|it| self.speller.tag(it)));
        let blocked = cells.by_ref().filter_map(|(cell, owner)| self.blockage(&cell, owner.as_ref()));
        let mut accounts = blocked.take(MOST_COMPUTATIONS).collect_vec();
        if cells.len() > 0 {
            let summary = format!("work is left in {} too", counted(cells.len(), "other cell"));
            accounts.push(Account { summary, misses: Vec::new() });
        }
        accounts
    }

    pub fn next(&mut self) -> Vec<Account> {
        let fits = self.steps().filter_map(|rule| self.fit(rule, None)).collect_vec();
        let (applying, missing): (Vec<_>, Vec<_>) = fits.into_iter().partition(|fit| fit.findings.is_empty());
        let configuration = &self.theory.configuration;
        let first = applying.into_iter().min_set_by_key(|fit| fit.rule.priority);
        let (summary, fits) = match first.len() {
            0 => match self.stuck() {
                accounts if accounts.is_empty() => {
                    // The side of a functional claim has no cells for a rule to come near.
                    let has_cells = self.state.head() == Some(configuration.cells[configuration.top].symbol);
                    let open =
                        missing.into_iter().filter(|fit| has_cells && fit.distance()[0] == 0).collect();
                    ("no rule applies, and no work is left", self.ranked(open))
                }
                accounts => return accounts,
            },
            1 => ("this rule applies next", first),
            _ => ("any of these rules may apply next", first),
        };
        vec![Account { summary: summary.into(), misses: fits.iter().map(|fit| self.miss(fit)).collect() }]
    }

    /// One account for each sentence, since a `strict` production stands for several rules. An equation is asked
    /// about only if its sentence has no step, whose helper it would be.
    pub fn rules(&mut self, asked: &[RuleId]) -> Vec<Account> {
        let rules = &self.theory.rules;
        let (steps, mut equations): (Vec<_>, Vec<_>) =
            asked.iter().map(|&id| &rules[id]).partition(|rule| rule.kind == RuleKind::Step);
        equations.retain(|equation| steps.iter().all(|step| step.span != equation.span));
        let fits = steps.into_iter().filter_map(|step| self.fit(step, None)).collect_vec();
        let nearest = fits.into_iter().sorted_by_key(Fit::distance).unique_by(|fit| fit.rule.span);
        let mut accounts =
            nearest.collect_vec().iter().map(|fit| self.verdict(fit, self.state)).collect_vec();
        for equation in equations.into_iter().unique_by(|equation| equation.span) {
            accounts.extend(self.equation(equation));
        }
        accounts
    }

    /// One account for each of the first few calls of its function.
    fn equation(&mut self, rule: &'r Rule) -> Vec<Account> {
        let mut calls = calls::made_in(self.probe, self.state);
        calls.retain(|call| call.head().map(RuleKind::Equation) == Some(rule.kind));
        let mut accounts = Vec::new();
        for call in calls.iter().take(MOST_CALLS) {
            let fit = Fitter { probe: self.probe, aim: None }.nearest(rule, call);
            accounts.extend(fit.map(|fit| self.verdict(&fit, call)));
        }
        if accounts.is_empty() {
            let summary =
                "this equation is not tried, since no rule that matches here calls its function".into();
            let miss = Miss { sentence: Some(rules::sentence(self.sources, rule)), causes: Vec::new() };
            accounts.push(Account { summary, misses: vec![miss] });
        }
        accounts
    }

    /// Of those that the author wrote, and not those behind a cast or a lambda.
    pub fn equations(&mut self, function: SymbolId) -> Vec<Miss> {
        let (theory, sources) = (self.theory, self.sources);
        let equations = theory.rules.values().filter(|rule| rule.kind == RuleKind::Equation(function));
        let written = equations.filter(|rule| rules::sentence(sources, rule).text.starts_with("rule"));
        let fits =
            written.filter_map(|rule| self.fit(rule, None)).filter(|fit| !fit.findings.is_empty()).collect();
        self.ranked(fits).iter().map(|fit| self.miss(fit)).collect()
    }

    /// `subject` is the state for a step, and a call for an equation.
    fn verdict(&mut self, fit: &Fit<'r>, subject: &Term) -> Account {
        let (rule, mut misses) = (fit.rule, vec![self.miss(fit)]);
        let (noun, call) = if rule.kind == RuleKind::Step {
            ("rule", None)
        } else {
            ("equation", Some(self.quote(subject)))
        };
        let [object, target] =
            [" ", " to "].map(|link| call.iter().map(|call| format!("{link}{call}")).join(""));
        let summary = if fit.findings.iter().any(|finding| finding.is_certain) {
            format!("this {noun} does not apply{target}")
        } else if !fit.findings.is_empty() {
            format!("this {noun} may not apply{target}")
        } else {
            let (peers, mut fitter) = (self.theory.rules.values(), Fitter { probe: self.probe, aim: None });
            let earlier = peers.filter(|other| other.kind == rule.kind && other.priority < rule.priority);
            let rival = earlier
                .filter_map(|rule| fitter.nearest(rule, subject))
                .find(|other| other.findings.is_empty());
            misses.extend(rival.map(|rival| self.miss(&rival)));
            if misses.len() > 1 {
                format!("the first {noun} matches{object}, but the second has priority")
            } else {
                format!("this {noun} applies{target}")
            }
        };
        Account { summary, misses }
    }

    fn steps(&self) -> impl Iterator<Item = &'r Rule> + use<'r> {
        self.theory.rules.values().filter(|rule| rule.kind == RuleKind::Step)
    }

    fn fit(&mut self, rule: &'r Rule, aim: Option<Aim>) -> Option<Fit<'r>> {
        Fitter { probe: self.probe, aim }.nearest(rule, self.state)
    }

    /// `None` if the cell is not blocked after all.
    fn blockage(&mut self, cell: &Part, owner: Option<&Instance>) -> Option<Account> {
        let (theory, front) = (self.theory, Front::of(&cell.field(0)?)?);
        let (Part::Symbolic(cell), Part::Symbolic(item)) = (cell, &front.item) else { return None };
        if front.next.is_none() && self.is_result(item) {
            return None;
        }
        let whole =
            owner.and_then(|owner| if let Part::Symbolic(whole) = &owner.whole { Some(whole) } else { None });
        let (mut fits, mut waiting, mut is_strict) = (Vec::new(), Vec::new(), false);
        for (rule, pattern) in patterns(theory) {
            let Some(bearing) = front.bearing(&theory.signature, rule, pattern) else { continue };
            // In a list of threads, the rule's pattern may be for another place than this one's.
            let aimed = self.fit(rule, Some(Aim { cell, owner: whole, pattern }));
            let Some(fit) = aimed.or_else(|| self.fit(rule, None)) else { continue };
            if fit.findings.is_empty() {
                return None;
            } else if rules::is_heating(theory, rule) && (self.tests_result(&fit) || fit.distance()[0] > 0) {
                is_strict |= bearing == Bearing::Item;
            } else if bearing == Bearing::Next && (self.tests_result(&fit) || self.awaits_result(&fit, item))
            {
                waiting.push(fit);
            } else if !rules::only_reads_input(rule) {
                fits.push(fit);
            }
        }
        // What waits for a result is to blame only if nothing is written for the item itself.
        let is_value = !waiting.is_empty() && !is_strict && self.is_like_value(&front.item, &waiting[0]);
        let lack = (fits.is_empty() && !is_value).then(|| self.lack(&front, item));
        let nearest = self.ranked(if fits.is_empty() { waiting } else { fits });
        let misses = lack.into_iter().chain(nearest.iter().map(|fit| self.miss(fit))).collect();
        let owner = owner.map_or(String::new(), |owner| format!(" in {}", self.speller.tag(owner)));
        Some(Account { summary: format!("no rule applies to {}{owner}", self.quote(item)), misses })
    }

    /// The nearest few. Once a rule fits the front, those that do not are for other cases.
    fn ranked(&self, fits: Vec<Fit<'r>>) -> Vec<Fit<'r>> {
        let nearest = fits.into_iter().min_set_by_key(|fit| fit.distance()[0]).into_iter();
        let sorted = nearest.sorted_by_cached_key(|fit| (fit.distance(), self.slip(fit)));
        sorted.unique_by(|fit| fit.rule.span).take(MOST_RULES).collect()
    }

    fn miss(&mut self, fit: &Fit<'r>) -> Miss {
        let findings = fit.findings.iter().sorted_by_key(|it| (!it.is_certain, !it.site.is_front));
        let causes =
            findings.take(MOST_FAULTS).flat_map(|finding| self.causes(fit, finding)).unique().collect();
        Miss { sentence: Some(rules::sentence(self.sources, fit.rule)), causes }
    }

    pub fn is_heatable(&mut self) -> bool {
        let theory = self.theory;
        let mut heating = self.steps().filter(|rule| rules::is_heating(theory, rule));
        heating.any(|rule| self.fit(rule, None).is_some_and(|fit| fit.findings.is_empty()))
    }

    /// Whether it fails on a test such as `isKResult(HOLE)`, or its negation.
    fn tests_result(&self, fit: &Fit<'r>) -> bool {
        let is_test = |fault: &Fault<'r>| match fault {
            Fault::False { condition } => self.sort_test(self.atom(condition)).is_some(),
            _ => false,
        };
        fit.findings.iter().any(|finding| is_test(&finding.fault))
    }

    /// Whether it fails on the sort of an item that rules of its own should have taken further.
    fn awaits_result(&self, fit: &Fit, item: &Term) -> bool {
        fit.findings.iter().any(|it| matches!(&it.fault, Fault::Sort { found, .. } if found == item))
    }

    /// Builtin data, or a term of a sort of its own, is likelier to be a value than an operation without its rule.
    fn is_like_value(&self, item: &Part, waiting: &Fit) -> bool {
        let (signature, rule) = (&self.theory.signature, waiting.rule);
        let hole =
            rules::computations(self.theory, &rule.left).into_iter().find_map(|k| rules::items(k).next());
        let sort = item.sort(signature);
        is_data(signature, item)
            || (signature.domain(sort).is_none()
                && matches!(hole, Some(kcore::Term::Variable(hole)) if rule.variables[*hole].sort != sort))
    }

    /// Says that no rule is written for the front, and points at the production that lacks one.
    fn lack(&mut self, front: &Front, item: &Term) -> Miss {
        let (signature, quoted) = (&self.theory.signature, self.quote(item));
        let is_result = is_data(signature, &front.item) || self.is_result(item);
        let production = item.head().map(|head| &signature.symbols[head]);
        let span = production
            .filter(|it| !is_result && !matches!(it.kind, SymbolKind::Head(_)))
            .and_then(|it| it.span);
        let cause = match &front.next {
            Some(Part::Symbolic(next)) if is_result => {
                format!("{quoted} is a result, but no rule takes it from before {}", self.quote(next))
            }
            _ if span.is_some() => "no rule is written for this production".into(),
            _ => format!("no rule is written for terms of sort {}", self.sort_name(item.sort())),
        };
        Miss { sentence: span.map(|span| Sentence::new(self.sources, span, None)), causes: vec![cause] }
    }

    /// By the definition's own `isKResult`, which may have equations.
    pub fn is_result(&mut self, item: &Term) -> bool {
        let Some(predicate) = self.theory.signature.find_symbol("isKResult") else { return false };
        let argument = self.probe.algebra().construct(SymbolId::THEN, &[item.clone(), Term::EMPTY]);
        let test = kcore::Term::Apply(predicate, vec![kcore::Term::Variable(kcore::VariableId(0))]);
        self.probe.evaluate(&test, &[Some(argument)]).is_some_and(|truth| truth.is_true())
    }
}
