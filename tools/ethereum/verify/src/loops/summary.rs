//! Lets a summary stand for a call. It is first proved of the code that is called, for every argument, caller and
//! state of the accounts.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::rc::Rc;

use itertools::Itertools;
use kcore::{Diagnostic, Hook, RuleId, SortId, SymbolId, Value};
use kite_ethereum::terms;
use kite_solidity::Section;
use kite_symbolic::algebra::Algebra;
use kite_symbolic::condition::PathCondition;
use kite_symbolic::proof::{self, Invariant, Judge, Used, Verdict};
use kite_symbolic::rewrite::{Halting, Rewriter, State};
use kite_symbolic::term::{Operator, Term};
use serde::{Deserialize, Serialize};

use super::{CodeLoops, Machine, known_start, labelled};
use crate::abi::Range;
use crate::annotations::{Formula, Scene, Summary};
use crate::arguments::fits;
use crate::verifier::Verifier;
use crate::words::{WORD, slice, to_bytes, unsigned};

/// The label of the rule that starts the code of a frame, where gas is abstract.
const START: &str = "EVM-UNMETERED.start";
/// The cells of which the proof of a summary knows nothing.
const UNKNOWN: [&str; 11] = [
    "address",
    "caller",
    "static",
    "depth",
    "gas",
    "accounts",
    "transient",
    "logs",
    "touched",
    "created",
    "destroyed",
];
/// The cells that go with the frame.
const PRIVATE: [&str; 7] = ["k", "pc", "gas", "stack", "height", "memory", "returnData"];

/// A summary that a test came to a call of.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SummaryUse {
    pub summary: String,
    /// If it is not, the code was run in its place.
    pub proved: bool,
}

impl fmt::Display for SummaryUse {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let rest = if self.proved { "" } else { " is not proved, and was not used" };
        write!(out, "summary of {}{rest}", self.summary)
    }
}

pub struct Summaries<'a, 'v> {
    verifier: &'a Verifier<'v>,
    summaries: &'a [Summary],
    machine: Machine,
    /// The rule that starts a call, if there is a summary to apply.
    pub start: Option<RuleId>,
    halt: SymbolId,
    /// Whether a summary holds, by the state that its proof starts from.
    proofs: HashMap<(usize, Term), bool>,
    pub uses: BTreeSet<SummaryUse>,
    /// What those proofs rest on.
    pub used: Vec<Used>,
    pub invariants: BTreeSet<Invariant>,
}

impl<'a, 'v> Summaries<'a, 'v> {
    pub fn new(
        verifier: &'a Verifier<'v>,
        summaries: &'a [Summary],
    ) -> Result<Summaries<'a, 'v>, Diagnostic> {
        let theory = verifier.rules.theory;
        Ok(Summaries {
            verifier,
            summaries,
            machine: Machine::of(verifier)?,
            start: if summaries.is_empty() { None } else { labelled(theory, START) },
            halt: terms::symbol(&theory.signature, "KItem", "#halt", 2)?,
            proofs: HashMap::new(),
            uses: BTreeSet::new(),
            used: Vec::new(),
            invariants: BTreeSet::new(),
        })
    }

    /// If a call that has a summary has just started: its end where that applies, and the call elsewhere.
    pub fn apply(&mut self, rewriter: &mut Rewriter, state: &State) -> Option<Vec<State>> {
        let (algebra, machine) = (rewriter.algebra.clone(), self.machine);
        let input = rewriter.cell(&state.term, machine.input)?.clone();
        let code = known_start(rewriter.cell(&state.term, machine.code)?);
        let contract = self.verifier.project.identify(Section::Runtime, code)?;
        let (index, summary) = self.summaries.iter().find_position(|summary| {
            let start = summary.selector.len();
            summary.contract == contract.name
                && algebra.plain().size(&input) == Term::int(start + WORD * summary.inputs.len())
                && slice(&algebra, &input, 0..start)
                    == algebra.value(&Value::bytes(summary.selector.as_slice()))
        })?;
        let proved = self.is_proved(rewriter, index, &state.term)?;
        self.uses.insert(SummaryUse { summary: summary.title.clone(), proved });
        proved.then_some(())?;

        let outputs = summary.outputs.iter().map(|_| algebra.fresh("result", machine.word)).collect_vec();
        let scene =
            Scene { machine: &machine, input: &input, outputs: &outputs, now: &state.term, first: None };
        let applies = summary.precondition(rewriter, &state.path, scene)?;
        let (mut inside, mut outside) = (state.clone(), state.clone());
        rewriter.restrict(&mut inside, &applies);
        rewriter.restrict(&mut outside, &algebra.not(&applies));
        let mut states = Vec::from_iter(rewriter.may_hold(&outside.path).then_some(outside));
        if rewriter.may_hold(&inside.path) {
            let result = summary.postcondition(rewriter, &inside.path, scene)?;
            rewriter.restrict(&mut inside, &result);
            let success = algebra.construct(self.verifier.names.evm.success, &[]);
            let halt = algebra.construct(self.halt, &[success, encoded(&algebra, &[], &outputs)]);
            let k =
                algebra.construct(SymbolId::THEN, &[halt, rewriter.cell(&state.term, machine.k)?.clone()]);
            states.push(State { term: rewriter.with_cell(&state.term, machine.k, k)?, ..inside });
        }
        Some(states)
    }

    /// `None` if the configuration is not one that a frame starts in.
    fn is_proved(&mut self, rewriter: &Rewriter, index: usize, configuration: &Term) -> Option<bool> {
        let (summary, machine, theory) = (&self.summaries[index], self.machine, self.verifier.rules.theory);
        let variable = |name: &str, sort| Term::variable(&format!("{name} of a summary"), sort);
        let arguments = summary.inputs.iter().map(|(name, _)| Term::variable(name, machine.word));
        let input = encoded(&rewriter.algebra, summary.selector.as_slice(), &arguments.collect_vec());
        let run = rewriter.cell(configuration, machine.k)?.arguments().first()?.clone();
        let k = rewriter.algebra.construct(SymbolId::THEN, &[run, Term::EMPTY]);
        let mut term = rewriter.with_cell(
            &rewriter.with_cell(configuration, machine.k, k)?,
            machine.input,
            input.clone(),
        )?;
        for name in UNKNOWN {
            let cell = terms::cell(theory, name).ok()?;
            let sort =
                *theory.signature.symbols[theory.configuration.cells[cell].symbol].arguments.first()?;
            term = rewriter.with_cell(&term, cell, variable(name, sort))?;
        }
        if let Some(is_proved) = self.proofs.get(&(index, term.clone())) {
            return Some(*is_proved);
        }
        let mut prover =
            Rewriter::for_proof(self.verifier.rules, Some(&rewriter.algebra), &rewriter.remaining_limits());
        let mut start = State::new(term.clone(), Rc::new([input.clone(), term.clone()]));
        let scene = Scene { machine: &machine, input: &input, outputs: &[], now: &term, first: None };
        let precondition = summary.precondition(&mut prover, &start.path, scene)?;
        prover.restrict(&mut start, &precondition);
        let loops = CodeLoops::new(self.verifier, &summary.invariants).ok()?;
        let mut judge = SummaryJudge { summaries: self, summary };
        let outcome = proof::prove_from(prover, vec![start], &mut judge, Some(&loops), &mut ());
        let is_proved = outcome.verdict == Verdict::Proved;
        if is_proved {
            self.used.push(outcome.used);
            self.invariants.extend(outcome.loops.invariants);
        }
        self.proofs.insert((index, term), is_proved);
        Some(is_proved)
    }
}

impl Summary {
    /// That the arguments are well formed, and meet `requires`.
    fn precondition(&self, rewriter: &mut Rewriter, path: &PathCondition, scene: Scene) -> Option<Term> {
        let words =
            decoded(&rewriter.algebra, scene.machine, scene.input, self.selector.len(), self.inputs.len())?;
        let kinds = self.inputs.iter().map(|(_, kind)| kind);
        conjunction(rewriter, path, scene, words.iter().zip(kinds), &self.requires)
    }

    fn postcondition(&self, rewriter: &mut Rewriter, path: &PathCondition, scene: Scene) -> Option<Term> {
        conjunction(rewriter, path, scene, scene.outputs.iter().zip(&self.outputs), &self.ensures)
    }
}

fn conjunction<'t>(
    rewriter: &mut Rewriter,
    path: &PathCondition,
    scene: Scene,
    words: impl Iterator<Item = (&'t Term, &'t Range)>,
    formulas: &[Formula],
) -> Option<Term> {
    let algebra = rewriter.algebra.clone();
    let well_formed = words.map(|(word, kind)| Some(fits(&algebra, &unsigned(&algebra, word), kind)));
    let all = well_formed.chain(formulas.iter().map(|formula| formula.value(rewriter, path, scene)));
    Some(algebra.all(all.collect::<Option<Vec<_>>>()?))
}

fn encoded(algebra: &Algebra, prefix: &[u8], words: &[Term]) -> Term {
    let bytes = |word: &Term| to_bytes(algebra, word);
    let parts = [algebra.value(&Value::bytes(prefix))].into_iter().chain(words.iter().map(bytes));
    algebra.plain().concatenate(SortId::BYTES, &parts.collect_vec())
}

/// `None` unless the bytes are plainly so many words, after those that are skipped.
fn decoded(
    algebra: &Algebra,
    machine: &Machine,
    bytes: &Term,
    skipped: usize,
    count: usize,
) -> Option<Vec<Term>> {
    let scope = algebra.plain();
    let word = |index: usize| {
        let start = skipped + WORD * index;
        scope.builtin(Hook::MintBytes2MInt, machine.word, &[slice(algebra, bytes, start..start + WORD)]).term
    };
    (scope.size(bytes) == Term::int(skipped + WORD * count)).then(|| (0..count).map(word).collect())
}

/// A state's values are the input of the call, and the configuration that it starts in.
struct SummaryJudge<'s, 'a, 'v> {
    summaries: &'s Summaries<'a, 'v>,
    summary: &'s Summary,
}

impl SummaryJudge<'_, '_, '_> {
    /// What must hold for the call to have ended well, if it has returned and changed nothing.
    fn demand(&self, rewriter: &mut Rewriter, state: &State) -> Option<Term> {
        let Summaries { verifier, machine, halt, .. } = self.summaries;
        let ([input, first], [item, rest]) =
            (&state.values[..], rewriter.cell(&state.term, machine.k)?.arguments())
        else {
            return None;
        };
        let [status, output] = item.operands(Operator::Constructor(*halt))? else { return None };
        let mut unchanged = state.term.clone();
        for name in PRIVATE {
            let cell = terms::cell(verifier.rules.theory, name).ok()?;
            unchanged = rewriter.with_cell(&unchanged, cell, rewriter.cell(first, cell)?.clone())?;
        }
        (*rest == Term::EMPTY && status.head() == Some(verifier.names.evm.success) && unchanged == *first)
            .then_some(())?;
        let outputs = decoded(&rewriter.algebra, machine, output, 0, self.summary.outputs.len())?;
        let scene = Scene { machine, input, outputs: &outputs, now: &state.term, first: None };
        self.summary.postcondition(rewriter, &state.path, scene)
    }
}

impl Judge for SummaryJudge<'_, '_, '_> {
    fn accepts(&mut self, _: &mut Rewriter, _: &State) -> Halting<bool> {
        Ok(false)
    }

    fn accepts_where(&mut self, rewriter: &mut Rewriter, state: &State) -> Option<Term> {
        self.demand(rewriter, state)
    }

    /// No run is looked for, and one path that is not accepted ends the proof.
    fn refutes(&mut self, _: &mut Rewriter, _: &State) -> Halting<bool> {
        Ok(true)
    }

    fn refutes_near(&mut self, _: &mut Rewriter, _: &State) -> Halting<bool> {
        Ok(true)
    }
}
