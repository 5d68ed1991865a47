//! Symbolic states for a search, which knows them by keys. Two states have one key if they differ only in the
//! names of their fresh variables.

use std::rc::Rc;

use itertools::Itertools;
use kcore::builtin::{Standalone, World};
use kcore::value::Key;
use kcore::{
    Diagnostic, Id, Query, RuleId, Severity, Signature, SortId, SymbolId, Table, Value, Variable, VariableId,
    print,
};
use rustc_hash::FxHashMap;

use super::limits::BYTES_PER_NODE;
use super::run::RUN_RECURSION;
use super::walk::Candidate;
use super::{
    Event, Final, Halt, Halting, Lemmas, Limit, Limits, Purpose, Rewriter, Rules, Start, State, Step,
    Successor,
};
use crate::algebra::Substitution;
use crate::term::{Name, Operator, Term};

/// What a state takes in the tables, besides its terms.
const BYTES_PER_STATE: usize = 512;

pub struct Explorer<'r> {
    rewriter: Rewriter<'r>,
    /// The variables of the input.
    names: Table<VariableId, Variable>,
    states: Table<Key, (State, Fate)>,
    state_keys: FxHashMap<(Vec<Term>, Fate), Key>,
    /// The values and the conjuncts of each.
    answers: Table<Key, (Vec<Term>, Vec<Term>)>,
    answer_keys: FxHashMap<Vec<Term>, Key>,
    warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fate {
    Open,
    /// It is the case of some state in which that cannot go on.
    Ended,
    /// It stands for no state. A step whose `ensures` cannot hold, or whose result has no value, leads here.
    Impossible,
}

#[derive(Debug)]
pub enum Hindrance {
    Memory,
    Error(Diagnostic),
}

/// Their terms are printed with `signature` and `variables`.
pub struct Answers {
    pub signature: Signature,
    pub variables: Table<VariableId, Variable>,
    pub answers: Vec<Answer>,
}

pub struct Answer {
    pub values: Vec<Final>,
    pub condition: Vec<kcore::Term>,
}

impl From<Halt> for Hindrance {
    fn from(halt: Halt) -> Hindrance {
        if let Halt::Limit(Limit::Memory) = halt { Hindrance::Memory } else { Hindrance::Error(halt.into()) }
    }
}

impl<'r> Explorer<'r> {
    /// Its world is sealed.
    pub fn new(rules: &'r Rules<'r>, memory: usize) -> Explorer<'r> {
        let limits = Limits { recursion: RUN_RECURSION, time: None, memory, ..Limits::default() };
        let purpose =
            Purpose::Search(Standalone { signature: &rules.theory.signature, world: World::sealed() });
        let (names, states, state_keys, answers, answer_keys, warnings) = Default::default();
        let rewriter = Rewriter::new(rules, purpose, Lemmas::All, &limits);
        Explorer { rewriter, names, states, state_keys, answers, answer_keys, warnings }
    }

    /// The first state, less the parts of it that have no value.
    pub fn start(&mut self, start: Start) -> Result<Key, Hindrance> {
        if let Start::Open(open) = &start {
            self.names = open.variables.clone();
        }
        let cases = self.rewriter.first_cases(start)?;
        let mut key = self.impossible();
        for Successor { event, state } in cases {
            match event {
                Event::Undefined(obligation) => self.warn(&state, self.rewriter.undefined(&obligation))?,
                _ => key = self.intern(state, Fate::Open),
            }
        }
        Ok(key)
    }

    /// [`RuleId::NONE`] leads to a case of the state in which it cannot go on, unless that is all of it.
    pub fn successors(&mut self, key: Key) -> Result<Vec<(RuleId, Key)>, Hindrance> {
        let (state, Fate::Open) = self.states[key].clone() else { return Ok(Vec::new()) };
        let (mut cases, mut steps, mut stuck) = (vec![(state, 0)], Vec::new(), Vec::new());
        while let Some((mut state, splits)) = cases.pop() {
            if splits > self.rewriter.limits.depth {
                return Err(Halt::Limit(Limit::Depth).into());
            }
            let successors = match self.rewriter.step(&mut state, true)? {
                Step::Moved(rule) => {
                    vec![Successor { event: Event::Applied { rule, guard: Term::TRUE }, state }]
                }
                Step::Branched(successors) => successors,
            };
            for Successor { event, state } in successors {
                match event {
                    Event::Applied { rule, .. } => steps.push((rule, self.intern(state, Fate::Open))),
                    Event::Case => cases.push((state, splits + 1)),
                    Event::Stuck => stuck.push(state),
                    Event::Undefined(obligation) => {
                        self.warn(&state, self.rewriter.undefined(&obligation))?;
                        steps.push((RuleId::NONE, self.impossible()));
                    }
                }
            }
        }
        self.refuse_chance()?;
        match (steps.len(), stuck.len()) {
            (0, 0) => steps.push((RuleId::NONE, self.impossible())),
            (0, 1) => {}
            _ => steps.extend(stuck.into_iter().map(|state| (RuleId::NONE, self.intern(state, Fate::Ended)))),
        }
        Ok(steps)
    }

    /// Each way in which the state may match, under the condition that it does. With no query, the state itself.
    pub fn matches(&mut self, key: Key, query: Option<&Query>) -> Result<Vec<Key>, Hindrance> {
        let (state, fate) = self.states[key].clone();
        let found = match query {
            _ if fate == Fate::Impossible => Vec::new(),
            Some(query) => self.instances(&state, query)?,
            None => vec![(vec![state.term.clone()], state)],
        };
        let theory = self.rewriter.rules.theory;
        let counter = theory.configuration.cells[theory.configuration.counter].symbol;
        let intern = |(values, state): (Vec<Term>, State)| {
            let condition = self.rewriter.path_condition(&state, &self.names);
            let shown = if query.is_some() { &values } else { state.term.arguments() };
            let shown = shown.iter().filter(|term| query.is_some() || term.head() != Some(counter)).cloned();
            let identity = self.identity(shown.collect(), condition.clone());
            *self.answer_keys.entry(identity).or_insert_with(|| self.answers.push((values, condition)))
        };
        Ok(found.into_iter().map(intern).collect())
    }

    /// A value that prints as the state does, and the conjuncts of its path condition. What is not known in it is
    /// a token with this `head`. A fresh variable has its serial number, so that it has one name in all states.
    pub fn picture(&self, key: Key, head: SymbolId) -> (Value, Vec<String>) {
        let (state, algebra) = (&self.states[key].0, &self.rewriter.algebra);
        let show = |term: &Term| {
            let numbered = |old: Term| {
                let name = old.as_variable().filter(|name| name.serial != 0)?;
                Some((old.clone(), Term::variable(&format!("{}_{}", name.text, name.serial), old.sort())))
            };
            let term = algebra
                .plain()
                .substitute(term, &term.variables().into_iter().filter_map(numbered).collect());
            let export = algebra.export(&[term]);
            export
                .terms
                .iter()
                .map(|term| print::formula(&export.signature, term, &export.variables))
                .join("")
        };
        let leaf = |term: &Term| match term.operator() {
            Operator::Constructor(_) | Operator::Entries(_) | Operator::Items(_) => term.to_value(),
            Operator::Variable => Some(Value::token(head, &show(term))),
            _ => term.to_value().or_else(|| Some(Value::token(head, &format!("( {} )", show(term))))),
        };
        let value =
            state.term.fold(leaf, |term, members| term.assemble(members.iter().cloned()).unwrap_or_default());
        (value, self.rewriter.path_condition(state, &self.names).iter().map(show).collect())
    }

    /// One for each call without a value at which some path has ended.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// An estimate.
    pub fn bytes(&self) -> usize {
        Term::live_nodes() * BYTES_PER_NODE + (self.states.len() + self.answers.len()) * BYTES_PER_STATE
    }

    /// The values of the reported variables, each with the case of the state in which it matches so.
    fn instances(&mut self, state: &State, query: &Query) -> Halting<Vec<(Vec<Term>, State)>> {
        let rewriter = &mut self.rewriter;
        rewriter.enter(&state.path);
        let (side, inputs) = ((&query.pattern, query.requires.as_ref()), state.inputs(query));
        let mut instances = Vec::new();
        let (ways, are_all) = rewriter.matches(side, &query.variables, &inputs, &state.term)?;
        if !are_all {
            return Err(Diagnostic::error("the pattern matches a state in too many ways to list").into());
        }
        for found in ways {
            let reported = query.reported.iter().map(|variable| found.values[variable.index()].clone());
            // The values are narrowed along with those of the input.
            let mut case =
                State { values: state.values.iter().cloned().chain(reported).collect(), ..state.clone() };
            rewriter.enter(&state.path);
            if !rewriter.entails(&found.condition) {
                rewriter.assume(&mut case, &found.condition)?;
                if case.path.is_false() || !rewriter.may_hold(&case.path) {
                    continue;
                }
            }
            instances.push((case.values[state.values.len()..].to_vec(), case));
        }
        Ok(instances)
    }

    /// Where nothing is unknown it is an error, as it is in compiled code.
    fn warn(&mut self, state: &State, error: Diagnostic) -> Result<(), Hindrance> {
        if self.names.is_empty() && state.term.is_ground() && state.path.conjuncts().is_empty() {
            return Err(Hindrance::Error(error));
        }
        if self.warnings.iter().all(|other| other.message != error.message) {
            self.warnings.push(Diagnostic { severity: Severity::Warning, ..error });
        }
        Ok(())
    }

    fn refuse_chance(&self) -> Result<(), Hindrance> {
        match &self.rewriter.purpose {
            Purpose::Search(context) if context.world.has_drawn_at_random() => {
                Err(Hindrance::Error(self.rewriter.blame(World::refusal_of_chance())))
            }
            _ => Ok(()),
        }
    }

    fn impossible(&mut self) -> Key {
        self.intern(State::new(Term::FALSE, Rc::new([])), Fate::Impossible)
    }

    fn intern(&mut self, state: State, fate: Fate) -> Key {
        let terms = [&state.term].into_iter().chain(state.values.iter()).cloned().collect();
        let identity = self.identity(terms, state.path.conjuncts().into_iter().collect());
        *self.state_keys.entry((identity, fate)).or_insert_with(|| self.states.push((state, fate)))
    }

    /// The terms and the conjunction, with their fresh variables numbered in the order of first mention.
    fn identity(&self, mut terms: Vec<Term>, conjuncts: Vec<Term>) -> Vec<Term> {
        let algebra = &self.rewriter.algebra;
        terms.push(algebra.all(conjuncts));
        let is_fresh = |term: &Term| term.as_variable().is_some_and(|name| name.serial != 0);
        let fresh = terms.iter().flat_map(Term::variables).filter(is_fresh).unique();
        let rename = |(old, serial): (Term, u32)| {
            let new = Term::named(Name { text: "".into(), serial }, old.sort());
            (old, new)
        };
        let renaming: FxHashMap<Term, Term> = fresh.zip(1..).map(rename).collect();
        if renaming.is_empty() {
            return terms;
        }
        terms.iter().map(|term| algebra.plain().substitute(term, &renaming)).collect()
    }

    pub fn answers(&self, keys: &[Key]) -> Answers {
        let answers = keys.iter().map(|&key| &self.answers[key]);
        let symbolic = answers.clone().flat_map(|(values, condition)| {
            condition.iter().chain(values.iter().filter(|term| !term.is_ground()))
        });
        let export = self.rewriter.algebra.export(&symbolic.cloned().collect_vec());
        let mut exported = export.terms.into_iter();
        let answer = |(values, condition): &(Vec<Term>, Vec<Term>)| {
            let condition = exported.by_ref().take(condition.len()).collect();
            let finish = |term: &Term| Final::of(term, &mut exported);
            Answer { values: values.iter().filter_map(finish).collect(), condition }
        };
        Answers {
            answers: answers.map(answer).collect(),
            signature: export.signature,
            variables: export.variables,
        }
    }
}

impl Rewriter<'_> {
    /// Like [`Rewriter::assume`]. Where that takes an unknown apart, the parts are named after the rule's variables
    /// that matched them, as they are in K's answers.
    pub(super) fn assume_and_name(
        &mut self,
        state: &mut State,
        formula: &Term,
        candidate: &Candidate,
    ) -> Halting<()> {
        let serial = |term: &Term| term.as_variable().map(|name| name.serial);
        let (count, youngest) = (state.values.len(), serial(&self.algebra.fresh("", SortId::K)));
        state.values = state.values.iter().chain(&candidate.values).cloned().collect();
        self.assume(state, formula)?;
        let mut renaming = Substitution::default();
        let variables = self.rules.theory.rules[candidate.action.rule].variables.values();
        for (Variable { name, .. }, value) in variables.zip(&state.values[count..]) {
            if serial(value) > youngest && !name.starts_with(['_', '#']) {
                renaming.entry(value.clone()).or_insert_with(|| self.algebra.fresh(name, value.sort()));
            }
        }
        state.values = state.values[..count].into();
        if renaming.is_empty() || state.path.is_false() {
            return Ok(());
        }
        let changed = self.narrow(state, renaming)?;
        self.assume(state, &changed)
    }
}
