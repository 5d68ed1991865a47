//! Runs a program symbolically, to each of its final states.

use std::rc::Rc;

use kcore::builtin::{Standalone, World};
use kcore::{Diagnostic, Id, OpenState, Query, Signature, SymbolKind, Table, Value, Variable, VariableId};

use super::limits::with_room;
use super::{Event, Halting, Lemmas, Limit, Limits, Purpose, Rewriter, Rules, State, Step, Successor};
use crate::condition::PathCondition;
use crate::term::Term;

/// How deeply the calls of a run may nest.
pub(super) const RUN_RECURSION: usize = 2_000_000;

pub enum Start<'s> {
    /// One for each configuration variable, in which calls are still to be evaluated.
    Arguments(Vec<Value>),
    Open(&'s OpenState),
}

/// How a run ends. Its terms are printed with `signature` and `variables`.
pub struct Run {
    pub signature: Signature,
    pub variables: Table<VariableId, Variable>,
    pub branches: Vec<Branch>,
    /// Whether the depth stopped some branch.
    pub out_of_fuel: bool,
}

pub struct Branch {
    pub configuration: Final,
    pub condition: Vec<kcore::Term>,
    /// The distinct ways in which the query certainly matches, as the values of its reported variables.
    pub matches: Vec<Vec<Final>>,
    /// Why the branch ends, if that is because something has no value.
    pub warning: Option<Diagnostic>,
    /// Its last state, if no rule applies to that.
    pub stuck: Option<State>,
}

pub enum Final {
    Ground(Value),
    Symbolic(kcore::Term),
}

struct End {
    state: State,
    warning: Option<Diagnostic>,
    is_stuck: bool,
}

/// Steps until no rule applies, or `depth` times, along every branch.
pub fn run(
    rules: &Rules,
    start: Start,
    world: World,
    depth: Option<u64>,
    query: Option<&Query>,
) -> Result<Run, Diagnostic> {
    let limits = Limits { recursion: RUN_RECURSION, time: None, memory: usize::MAX, ..Limits::default() };
    let purpose = Purpose::Run(Standalone { signature: &rules.theory.signature, world });
    let mut rewriter = Rewriter::new(rules, purpose, Lemmas::All, &limits);
    Ok(rewriter.run(start, depth.unwrap_or(u64::MAX), query)?)
}

/// The value of a term without variables, by the equations alone.
pub fn evaluate(rules: &Rules, term: &kcore::Term, limits: &Limits) -> Option<Value> {
    let mut rewriter = Rewriter::evaluator(rules, limits);
    let (value, domain) = rewriter.with_domain(|this| this.build(term, &[] as &[Term])).ok()?;
    value.to_value().filter(|_| domain.is_true())
}

/// The results of every rule of the best priority that applies, with `None` for one that fails.
pub fn successors(rules: &Rules, configuration: &Value) -> Vec<Option<Value>> {
    let mut rewriter = Rewriter::evaluator(rules, &Limits::default());
    let mut state = State::new(rewriter.algebra.value(configuration), Rc::new([]));
    let result = |Successor { event, state }| match event {
        Event::Stuck => None,
        Event::Applied { .. } => Some(state.term.to_value()),
        Event::Case | Event::Undefined(_) => Some(None),
    };
    match rewriter.step(&mut state, false) {
        Ok(Step::Moved(_)) => vec![state.term.to_value()],
        Ok(Step::Branched(successors)) => successors.into_iter().filter_map(result).collect(),
        Err(_) => vec![None],
    }
}

impl<'r> Rewriter<'r> {
    /// A rewriter for ground terms, which takes nothing on trust.
    pub fn evaluator(rules: &'r Rules<'r>, limits: &Limits) -> Rewriter<'r> {
        Rewriter::new(rules, Purpose::Proof, Lemmas::None, limits)
    }

    pub fn value_of_call(&mut self, symbol: kcore::SymbolId, arguments: &[Value]) -> Option<Value> {
        let arguments: Vec<Term> = arguments.iter().map(|argument| self.algebra.value(argument)).collect();
        let (value, domain) = self.with_domain(|this| this.apply(symbol, &arguments)).ok()?;
        value.to_value().filter(|_| domain.is_true())
    }

    /// A value as a term, with the calls in it evaluated.
    pub fn evaluate_value(&mut self, value: &Value) -> Halting<Term> {
        if matches!(self.signature().symbols[value.head()].kind, SymbolKind::Head(_)) {
            return Ok(self.algebra.value(value));
        }
        let fields = value.fields().iter().map(|field| with_room(|| self.evaluate_value(field)));
        let fields = fields.collect::<Halting<Vec<_>>>()?;
        self.apply(value.head(), &fields)
    }

    pub(super) fn first_state(&mut self, start: Start) -> Halting<State> {
        match start {
            Start::Arguments(arguments) => {
                let call = Value::node(self.rules.theory.configuration.initializer, arguments);
                Ok(State::new(self.evaluate_value(&call)?, Rc::new([])))
            }
            Start::Open(open) => {
                let values = self.variables(&open.variables);
                let requires = self.condition(open.requires.as_ref(), &values)?;
                self.path.assume(&self.algebra, &requires);
                let mut state = State::new(self.build(&open.term, &values[..])?, values);
                self.assume(&mut state, &requires)?;
                Ok(state)
            }
        }
    }

    pub(super) fn run(&mut self, start: Start, depth: u64, query: Option<&Query>) -> Halting<Run> {
        let names = if let Start::Open(open) = &start { open.variables.clone() } else { Table::default() };
        let (first, mut successors) = (self.first_state(start)?, Vec::new());
        if self.may_hold(&first.path) {
            self.settle(Event::Case, first, &mut successors)?;
        }
        let mut open: Vec<_> = successors.into_iter().rev().map(|successor| (successor, 0, 0)).collect();
        let (mut ends, mut out_of_fuel) = (Vec::new(), false);
        while let Some((Successor { event, mut state }, mut steps, splits)) = open.pop() {
            match event {
                Event::Stuck => {
                    ends.push(End { state, warning: None, is_stuck: true });
                    continue;
                }
                Event::Undefined(obligation) => {
                    let (error, is_alone) = (self.undefined(&obligation), ends.is_empty() && open.is_empty());
                    if is_alone && state.term.is_ground() {
                        return Err(error.into());
                    }
                    let warning = Some(Diagnostic { severity: kcore::Severity::Warning, ..error });
                    ends.push(End { state, warning, is_stuck: false });
                    continue;
                }
                Event::Applied { .. } => steps += 1,
                Event::Case => {}
            }
            if splits > self.limits.depth && depth == u64::MAX {
                return Err(Diagnostic::error(Limit::Depth.to_string())
                    .note("give a depth to stop at")
                    .into());
            }
            loop {
                if steps >= depth {
                    out_of_fuel = true;
                    ends.push(End { state, warning: None, is_stuck: false });
                    break;
                }
                match self.step(&mut state, true)? {
                    Step::Moved(_) => steps += 1,
                    Step::Branched(successors) => {
                        let splits = splits + u32::from(successors.len() > 1);
                        open.extend(successors.into_iter().rev().map(|successor| (successor, steps, splits)));
                        break;
                    }
                }
            }
        }
        self.report_run(ends, &names, query, out_of_fuel)
    }

    /// The path condition, after an equation for each of these variables that has been narrowed.
    pub fn path_condition(&self, state: &State, variables: &Table<VariableId, Variable>) -> Vec<Term> {
        let narrowed = variables.values().zip(state.values.iter()).filter_map(|(variable, value)| {
            let is_itself = value.as_variable().is_some_and(|name| *name.text == variable.name);
            (!is_itself).then(|| self.algebra.equal(&Term::variable(&variable.name, variable.sort), value))
        });
        // A loop leaves a trail of bounds, of which the last says all.
        let (mut later, mut conjuncts) = (PathCondition::default(), Vec::new());
        for conjunct in state.path.conjuncts().into_iter().rev() {
            if later.quick(&self.algebra, &conjunct) != Some(true) {
                later.assume(&self.algebra, &conjunct);
                conjuncts.push(conjunct);
            }
        }
        narrowed.chain(conjuncts.into_iter().rev()).collect()
    }

    pub(super) fn answers(&mut self, state: &State, query: &Query) -> Halting<Vec<Vec<Term>>> {
        self.enter(&state.path);
        let (side, inputs) = ((&query.pattern, query.requires.as_ref()), state.inputs(query));
        let mut answers = Vec::new();
        for found in self.matches(side, &query.variables, &inputs, &state.term)?.0 {
            let answer =
                query.reported.iter().map(|variable| found.values[variable.index()].clone()).collect();
            if self.entails(&found.condition) && !answers.contains(&answer) {
                answers.push(answer);
            }
        }
        Ok(answers)
    }

    fn report_run(
        &mut self,
        ends: Vec<End>,
        names: &Table<VariableId, Variable>,
        query: Option<&Query>,
        out_of_fuel: bool,
    ) -> Halting<Run> {
        let (mut parts, mut symbolic) = (Vec::new(), Vec::new());
        for End { state, warning, is_stuck } in ends {
            let answers = query.map(|query| self.answers(&state, query)).transpose()?.unwrap_or_default();
            let condition = self.path_condition(&state, names);
            let shown = [&state.term].into_iter().chain(answers.iter().flatten());
            symbolic.extend(condition.iter().chain(shown.filter(|term| !term.is_ground())).cloned());
            parts.push((condition.len(), state.term.clone(), answers, warning, is_stuck.then_some(state)));
        }
        let export = self.algebra.export(&symbolic);
        let mut exported = export.terms.into_iter();
        let branches = parts.into_iter().map(|(conjuncts, term, answers, warning, stuck)| {
            let condition = exported.by_ref().take(conjuncts).collect();
            let mut finish = |term: &Term| match term.to_value() {
                Some(value) => Some(Final::Ground(value)),
                None => exported.next().map(Final::Symbolic),
            };
            let configuration = finish(&term)?;
            let matches =
                answers.iter().map(|answer| answer.iter().filter_map(&mut finish).collect()).collect();
            Some(Branch { configuration, condition, matches, warning, stuck })
        });
        let branches = branches.flatten().collect();
        Ok(Run { signature: export.signature, variables: export.variables, branches, out_of_fuel })
    }
}
