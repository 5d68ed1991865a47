//! Runs a program symbolically, to each of its final states.

use std::rc::Rc;

use kcore::builtin::{Standalone, World};
use kcore::{Diagnostic, Id, OpenState, Query, Signature, Table, Value, Variable, VariableId};

use super::{Event, Halting, Lemmas, Limit, Limits, Purpose, Rewriter, Rules, State, Step, Successor};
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

impl Final {
    /// `exported` holds the terms that are not ground, in the order in which they are asked for.
    pub(super) fn of(term: &Term, exported: &mut impl Iterator<Item = kcore::Term>) -> Option<Final> {
        term.to_value().map(Final::Ground).or_else(|| exported.next().map(Final::Symbolic))
    }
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

impl Rewriter<'_> {
    /// The first state if it is possible, and the parts of it that have no value.
    pub(super) fn first_cases(&mut self, start: Start) -> Halting<Vec<Successor>> {
        let (first, mut cases) = (self.first_state(start)?, Vec::new());
        if self.may_hold(&first.path) {
            self.settle(Event::Case, first, &mut cases);
        }
        Ok(cases)
    }

    fn first_state(&mut self, start: Start) -> Halting<State> {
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
        let mut open: Vec<_> =
            self.first_cases(start)?.into_iter().rev().map(|successor| (successor, 0, 0)).collect();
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
            let mut finish = |term: &Term| Final::of(term, &mut exported);
            let configuration = finish(&term)?;
            let matches =
                answers.iter().map(|answer| answer.iter().filter_map(&mut finish).collect()).collect();
            Some(Branch { configuration, condition, matches, warning, stuck })
        });
        let branches = branches.flatten().collect();
        Ok(Run { signature: export.signature, variables: export.variables, branches, out_of_fuel })
    }
}
