//! Matches a rule against a state without giving up: it notes each fault, and goes on with the rest.

use kcore::{CellId, Domain, Hook, Id, Rule, SymbolId, SymbolKind, Term as Pattern, VariableId};
use kite_symbolic::rewrite::{Part, Probe};
use kite_symbolic::term::Term;

/// How many ways of choosing entries from collections are tried, for one rule.
const MOST_WAYS: usize = 4096;

#[derive(Clone)]
pub enum Fault<'r> {
    Shape {
        wanted: &'r Pattern,
        found: Term,
    },
    Sort {
        variable: VariableId,
        found: Term,
    },
    /// The variable has matched something else already.
    Repeat {
        variable: VariableId,
        found: Term,
    },
    Key {
        key: Term,
        collection: Term,
    },
    /// There is no entry left for this key or element to match.
    Exhausted {
        wanted: &'r Pattern,
        collection: Term,
    },
    Surplus {
        rest: Term,
    },
    Length {
        wanted: usize,
        is_exact: bool,
        list: Term,
    },
    False {
        condition: &'r Pattern,
    },
    Undefined {
        term: &'r Pattern,
    },
}

impl Fault<'_> {
    /// Whether it comes from evaluating a term of the rule, and not from matching one.
    pub fn is_of_evaluation(&self) -> bool {
        matches!(self, Fault::False { .. } | Fault::Undefined { .. })
    }
}

/// Where a part of a pattern stands.
#[derive(Clone, Copy, Default)]
pub struct Site {
    pub cell: Option<CellId>,
    /// Whether that is the computation to be explained.
    pub is_front: bool,
    /// How many symbols are between it and the cell.
    pub depth: usize,
}

#[derive(Clone)]
pub struct Finding<'r> {
    pub fault: Fault<'r>,
    pub site: Site,
    /// Otherwise the path condition leaves it open.
    pub is_certain: bool,
}

/// One way of laying a rule's left side over a state.
#[derive(Clone)]
pub struct Fit<'r> {
    pub rule: &'r Rule,
    pub bindings: Vec<Option<Term>>,
    pub findings: Vec<Finding<'r>>,
    has_front: bool,
    pending: Vec<(&'r Pattern, Term, Site)>,
    /// These wait until all else has bound what it can of their keys.
    unordered: Vec<Unordered<'r>>,
}

#[derive(Clone)]
struct Unordered<'r> {
    elements: Vec<&'r [Pattern]>,
    frame: Option<&'r Pattern>,
    subject: Term,
    site: Site,
}

/// The main cell that is to be explained, and the content of the rule's cell that is to lie over it.
#[derive(Clone, Copy)]
pub struct Aim<'a> {
    pub cell: &'a Term,
    /// The nearest cell around it that has a key, which tells it from equal cells in other threads.
    pub owner: Option<&'a Term>,
    pub pattern: &'a Pattern,
}

impl Aim<'_> {
    fn is_written_in(&self, element: &[Pattern]) -> bool {
        let mut found = false;
        element.iter().for_each(|part| part.walk(&mut |inner| found |= std::ptr::eq(inner, self.pattern)));
        found
    }
}

pub struct Fitter<'a, 'r> {
    pub probe: &'a mut Probe<'r>,
    /// With none, every main cell counts as the front.
    pub aim: Option<Aim<'a>>,
}

impl<'r> Fit<'r> {
    /// The faults at the front, in the rest of the pattern, and in the condition. Fewer is nearer, in that order.
    pub fn distance(&self) -> [usize; 3] {
        let mut counts = [0; 3];
        for finding in &self.findings {
            let is_condition = finding.fault.is_of_evaluation();
            counts[if is_condition { 2 } else { usize::from(!finding.site.is_front) }] += 1;
        }
        counts
    }

    pub fn is_closed(&self, pattern: &Pattern) -> bool {
        pattern.variables().iter().all(|variable| self.bindings[variable.index()].is_some())
    }

    fn note(&mut self, fault: Fault<'r>, site: Site) {
        self.findings.push(Finding { fault, site, is_certain: true });
    }
}

impl<'r> Fitter<'_, 'r> {
    /// The way with the fewest faults. `None` if none of them puts the pattern on the cell that is aimed at.
    pub fn nearest(&mut self, rule: &'r Rule, subject: &Term) -> Option<Fit<'r>> {
        let (findings, unordered) = Default::default();
        let (bindings, has_front) = (vec![None; rule.variables.len()], self.aim.is_none());
        let pending = vec![(&rule.left, subject.clone(), Site::default())];
        let mut ways = vec![Fit { rule, bindings, findings, has_front, pending, unordered }];
        let mut nearest: Option<Fit> = None;
        for _ in 0..MOST_WAYS {
            let Some(mut fit) = ways.pop() else { break };
            if self.follow(&mut fit, &mut ways) && fit.has_front {
                self.condition(&mut fit);
                nearest = nearest.filter(|known| known.distance() <= fit.distance()).or(Some(fit));
            }
        }
        nearest
    }

    /// Says whether `fit` has come to its end. If it forks, its continuations go to `others`.
    fn follow(&mut self, fit: &mut Fit<'r>, others: &mut Vec<Fit<'r>>) -> bool {
        loop {
            while let Some((pattern, subject, site)) = fit.pending.pop() {
                self.root(fit, pattern, subject, site);
            }
            if fit.unordered.is_empty() {
                return true;
            }
            let is_ready = |it: &Unordered| it.elements.iter().any(|element| fit.is_closed(&element[0]));
            let collection = fit.unordered.remove(fit.unordered.iter().position(is_ready).unwrap_or(0));
            if !self.entry(fit, collection, others) {
                return false;
            }
        }
    }

    /// Notes the fault unless `formula` holds, and says whether it may.
    fn require(&mut self, fit: &mut Fit<'r>, formula: &Term, fault: Fault<'r>, site: Site) -> bool {
        let truth = self.probe.decide(formula);
        if truth != Some(true) {
            fit.findings.push(Finding { fault, site, is_certain: truth.is_some() });
        }
        truth != Some(false)
    }

    fn root(&mut self, fit: &mut Fit<'r>, pattern: &'r Pattern, found: Term, site: Site) {
        let (algebra, theory) = (self.probe.algebra().clone(), self.probe.theory());
        match pattern {
            Pattern::Literal(literal) => {
                let formula = algebra.equal(&algebra.literal(literal), &found);
                self.require(fit, &formula, Fault::Shape { wanted: pattern, found }, site);
            }
            Pattern::Variable(variable) => self.bind(fit, *variable, found, site),
            Pattern::As(inner, variable) => {
                // A fault of the sort would only repeat that of the pattern.
                let sort = fit.rule.variables[*variable].sort;
                if !algebra.has_sort(&found, sort).is_false() {
                    self.bind(fit, *variable, found.clone(), site);
                }
                fit.pending.push((inner, found, site));
            }
            Pattern::Apply(id, arguments) => match theory.signature.symbols[*id].kind {
                SymbolKind::Builtin(_) => self.collection(fit, pattern, *id, found, site),
                _ => self.application(fit, pattern, (*id, arguments), found, site),
            },
        }
    }

    fn bind(&mut self, fit: &mut Fit<'r>, variable: VariableId, found: Term, site: Site) {
        let (algebra, sort) = (self.probe.algebra().clone(), fit.rule.variables[variable].sort);
        if let Some(earlier) = &fit.bindings[variable.index()] {
            let formula = algebra.equal(earlier, &found);
            self.require(fit, &formula, Fault::Repeat { variable, found }, site);
        } else {
            let fault = Fault::Sort { variable, found: found.clone() };
            if self.require(fit, &algebra.has_sort(&found, sort), fault, site) {
                fit.bindings[variable.index()] = Some(algebra.cast(&found, sort));
            }
        }
    }

    fn application(
        &mut self,
        fit: &mut Fit<'r>,
        wanted: &'r Pattern,
        (symbol, arguments): (SymbolId, &'r [Pattern]),
        found: Term,
        site: Site,
    ) {
        let configuration = &self.probe.theory().configuration;
        let inside = match configuration.cells.iter().find(|(_, cell)| cell.symbol == symbol) {
            Some((cell, _)) => {
                let is_aim = |aim: Aim| *aim.cell == found && std::ptr::eq(aim.pattern, &arguments[0]);
                let is_front = Some(cell) == configuration.main && self.aim.is_none_or(is_aim);
                fit.has_front |= is_front;
                Site { cell: Some(cell), is_front, depth: 0 }
            }
            None => Site { depth: site.depth + 1, ..site },
        };
        let (formula, fields) = self.probe.take_apart(&found, symbol);
        if self.require(fit, &formula, Fault::Shape { wanted, found }, site) {
            fit.pending.extend(arguments.iter().zip(fields).map(|(pattern, it)| (pattern, it, inside)).rev());
        }
    }

    fn collection(
        &mut self,
        fit: &mut Fit<'r>,
        wanted: &'r Pattern,
        root: SymbolId,
        found: Term,
        site: Site,
    ) {
        let (algebra, signature) = (self.probe.algebra().clone(), &self.probe.theory().signature);
        let sort = signature.symbols[root].sort;
        let fault = Fault::Shape { wanted, found: found.clone() };
        if !self.require(fit, &algebra.has_sort(&found, sort), fault, site) {
            return;
        }
        let (mut elements, mut frame, mut front) = (Vec::new(), None, None);
        for part in self.probe.parts(wanted) {
            match part {
                Part::Element(element) => elements.push(element),
                Part::Rest(rest) => {
                    (frame, front) = (Some(rest).filter(|&rest| rest != wanted), Some(elements.len()))
                }
            }
        }
        let (subject, site) = (algebra.cast(&found, sort), Site { depth: site.depth + 1, ..site });
        if signature.domain(sort) != Some(Domain::List) {
            return fit.unordered.push(Unordered { elements, frame, subject, site });
        }
        let (scope, length, is_exact) = (algebra.plain(), elements.len(), frame.is_none());
        let fault = Fault::Length { wanted: length, is_exact, list: subject.clone() };
        if self.require(fit, &scope.has_size(&subject, length as u32, is_exact), fault, site) {
            let front = front.unwrap_or(length);
            let middle = || scope.middle(&subject, front as u32, (length - front) as u32);
            fit.pending.extend(frame.map(|rest| (rest, middle(), site)));
            for (position, element) in elements.into_iter().enumerate().rev() {
                let index = position as i32 - if position < front { 0 } else { length as i32 };
                fit.pending.push((&element[0], scope.item(&subject, index), site));
            }
        }
    }

    /// Takes one entry out of a map or set. If its key is not known, each choice goes to `others`.
    fn entry(&mut self, fit: &mut Fit<'r>, mut collection: Unordered<'r>, others: &mut Vec<Fit<'r>>) -> bool {
        let (algebra, site, subject) =
            (self.probe.algebra().clone(), collection.site, collection.subject.clone());
        if collection.elements.is_empty() {
            if let Some(frame) = collection.frame {
                fit.pending.push((frame, subject, site));
            } else {
                let is_empty = algebra.plain().has_size(&subject, 0, true);
                self.require(fit, &is_empty, Fault::Surplus { rest: subject }, site);
            }
            return true;
        }
        if self.lay_over_aim(fit, &mut collection) {
            fit.unordered.push(collection);
            return true;
        }
        if let Some(index) = collection.elements.iter().position(|element| fit.is_closed(&element[0])) {
            let element = collection.elements.remove(index);
            self.look_up(fit, element, collection);
            return true;
        }
        let element = collection.elements.remove(0);
        let mut choices = algebra.plain().each(&subject).0;
        if choices.is_empty() {
            let is_certain = subject.as_entries().is_some();
            let fault = Fault::Exhausted { wanted: &element[0], collection: subject };
            fit.findings.push(Finding { fault, site, is_certain });
            return true;
        }
        // The last is tried first.
        choices.reverse();
        for choice in choices.drain(choices.len().saturating_sub(MOST_WAYS)..) {
            let mut fork = fit.clone();
            let rest = self.probe.without(&subject, &choice.key);
            fork.unordered.push(Unordered { subject: rest, ..collection.clone() });
            let parts = element.iter().zip([choice.key, choice.value]);
            fork.pending.extend(parts.map(|(pattern, part)| (pattern, part, site)).rev());
            others.push(fork);
        }
        false
    }

    /// Takes out the repeated cell that is aimed at, if the collection has it and the rule's pattern for it. That comes
    /// before all else, so that a wrong key or a missing partner is a fault of a rule that is still laid over the front.
    fn lay_over_aim(&mut self, fit: &mut Fit<'r>, collection: &mut Unordered<'r>) -> bool {
        let Some(aim) = self.aim else { return false };
        let Some(index) = collection.elements.iter().position(|element| aim.is_written_in(element)) else {
            return false;
        };
        let is_map = collection.elements[index].len() == 2;
        let entries = self.probe.algebra().plain().each(&collection.subject).0;
        let cells = entries.into_iter().map(|it| (it.key.clone(), if is_map { it.value } else { it.key }));
        let holders = cells.filter(|(_, cell)| cell.contains(aim.cell));
        let Some((key, cell)) =
            holders.max_by_key(|(_, cell)| aim.owner.is_some_and(|owner| cell.contains(owner)))
        else {
            return false;
        };
        // A key is the content of the cell's first child, where a fault is better worded.
        let element = collection.elements.remove(index);
        fit.pending.extend(element.last().map(|pattern| (pattern, cell, collection.site)));
        collection.subject = self.probe.without(&collection.subject, &key);
        true
    }

    /// A missing key leaves the other entries unmatched, so that one slip is one fault.
    fn look_up(&mut self, fit: &mut Fit<'r>, element: &'r [Pattern], mut collection: Unordered<'r>) {
        let (site, subject) = (collection.site, collection.subject.clone());
        let Some(key) = self.probe.evaluate(&element[0], &fit.bindings) else {
            return fit.note(Fault::Undefined { term: &element[0] }, site);
        };
        let places = self.probe.select(&subject, &key);
        let is_present = self.probe.algebra().any(places.iter().map(|place| place.condition.clone()));
        if self.require(fit, &is_present, Fault::Key { key, collection: subject.clone() }, site)
            && let Some(place) = places.into_iter().next()
        {
            collection.subject = self.probe.without(&subject, &place.key);
            fit.pending.extend(element.get(1).map(|value| (value, place.value, site)));
            fit.unordered.push(collection);
        }
    }

    /// Tests the conjuncts in turn, until one fails, since it may be the guard of the next.
    fn condition(&mut self, fit: &mut Fit<'r>) {
        let symbols = &self.probe.theory().signature.symbols;
        let mut pending = Vec::from_iter(&fit.rule.requires);
        while let Some(condition) = pending.pop() {
            if let Pattern::Apply(symbol, parts) = condition
                && matches!(symbols[*symbol].hook(), Some(Hook::BoolAnd | Hook::BoolAndThen))
            {
                pending.extend(parts.iter().rev());
                continue;
            }
            if !fit.is_closed(condition) {
                return;
            }
            let Some(formula) = self.probe.evaluate(condition, &fit.bindings) else {
                return fit.note(Fault::Undefined { term: condition }, Site::default());
            };
            if !self.require(fit, &formula, Fault::False { condition }, Site::default()) {
                return;
            }
        }
    }
}
