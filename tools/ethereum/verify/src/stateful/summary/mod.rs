//! What a function does, path by path, from any storage.

mod formula;
mod places;

use std::fmt;

use alloy_dyn_abi::{DynSolType, Specifier};
use alloy_json_abi::Function;
use itertools::Itertools;
use kcore::Diagnostic;
use kite_symbolic::proof::Observer;
use kite_symbolic::rewrite::State;
use kite_symbolic::term::Term;
use serde::Serialize;

use self::formula::Writer;
use super::any_state::anything;
use super::calls::{Caller, Inputs};
use super::explorer::{Explorer, Purpose};
use super::paths::{Path, Stop};
use super::targets::{Entry, Targets};
use super::{CONSTRUCTOR, FALLBACK};
use crate::abi::SELECTOR;
use crate::fixture::Fixture;
use crate::names::Ending;
use crate::report::Dictionary;
use crate::verifier::reason;
use crate::words::{WORD, slice};
use crate::{Memory, Test, Verifier};

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// `Contract.function`
    pub name: String,
    pub parameters: Vec<String>,
    /// Those that return come first.
    pub paths: Vec<Behaviour>,
    /// Why there may be other paths.
    pub incomplete: Option<String>,
}

/// One path of a function.
#[derive(Clone, Debug, Serialize)]
pub struct Behaviour {
    pub conditions: Vec<String>,
    /// Its writes to storage and its calls to unknown code, in order. A revert leaves none.
    pub effects: Vec<String>,
    pub result: String,
}

impl<'a> Verifier<'a> {
    /// `test` is one of a contract's [assertions](crate::assertions). There is no summary of a constructor, or of a fallback that the ABI lacks.
    pub fn summarise(
        &self,
        memory: &mut Memory,
        test: &Test<'a>,
        observer: &mut dyn Observer,
    ) -> Option<Summary> {
        if std::ptr::eq(test.function, &*CONSTRUCTOR) {
            return None;
        }
        let parameters =
            test.function.inputs.iter().map(|it| format!("{} {}", it.ty, it.name).trim_end().to_owned());
        let mut summary = Summary {
            name: format!("{}.{}", test.contract.name, test.function.name),
            parameters: parameters.collect(),
            paths: Vec::new(),
            incomplete: None,
        };
        let done = self.fixture(memory, test, observer).and_then(|fixture| {
            let limits = (Purpose::Search, self.settings.limits.time);
            summary.fill(&mut Explorer::new(self, Some(&fixture.algebra), limits, observer), &fixture, test)
        });
        summary.paths.sort_by_key(|path| !path.result.starts_with("returns"));
        let summary = Summary { incomplete: done.err().map(reason).or(summary.incomplete), ..summary };
        Some(summary).filter(|it| !it.paths.is_empty() || it.incomplete.is_some())
    }
}

impl Summary {
    fn fill<'a>(
        &mut self,
        explorer: &mut Explorer<'a, '_>,
        fixture: &Fixture,
        test: &Test<'a>,
    ) -> Result<(), Diagnostic> {
        let (own, evm) = (explorer.runner_accounts()?[0], &explorer.names.evm);
        let function = Some(test.function).filter(|&it| !std::ptr::eq(it, &*FALLBACK));
        let entry = Entry { to: own, contract: Some(test.contract), function };
        let targets = Targets { entries: Vec::new(), senders: Vec::new(), excluded_senders: vec![own] };
        let mut codes = Vec::new();
        for scene in explorer.begin(fixture, test, Purpose::Proof)?.scenes {
            let code = explorer.accounts(&scene.state.term)?.remove(&own).map(|account| account.program);
            if codes.contains(&code) {
                continue;
            }
            codes.push(code);
            let mut state = anything(explorer, &scene.state)?;
            for (cell, name) in [(evm.timestamp, "block.timestamp"), (evm.number, "block.number")] {
                state = explorer.with_cell(&state, cell, explorer.number(&explorer.fresh_word(name)));
            }
            for (start, request) in
                explorer.calls(&state, (&targets, &entry), &Caller::Sender, Inputs::WellFormed)?
            {
                self.follow(explorer, start, &request, &entry)?;
            }
        }
        Ok(())
    }

    /// A state's values are what its variables have become, and then the first and last configuration of each stretch
    /// between calls to unknown code.
    fn follow(
        &mut self,
        explorer: &mut Explorer,
        start: State,
        request: &Term,
        entry: &Entry,
    ) -> Result<(), Diagnostic> {
        let variables = start.term.variables().into_iter().chain(request.variables()).unique().collect_vec();
        let start = State { values: variables.iter().chain([&start.term]).cloned().collect(), ..start };
        let paths = explorer.finish(&start, request, |explorer, state, is_static| {
            let next = if is_static { state.clone() } else { anything(explorer, &state)? };
            Ok(State {
                values: state.values.iter().chain([&state.term, &next.term]).cloned().collect(),
                ..next
            })
        })?;
        self.incomplete = self.incomplete.take().or(paths.gap.map(|gap| gap.to_string()));
        let (algebra, given) = (explorer.algebra(), start.path.conjuncts());
        for path in paths.found.iter().filter(|path| path.stop != Stop::Ended(Ending::Discarded)) {
            let (narrowed, configurations) = path.state.values.split_at(variables.len());
            let fixed: Vec<_> =
                variables.iter().zip(narrowed).filter(|(variable, value)| variable != value).collect();
            let substitution =
                fixed.iter().map(|&(variable, value)| (variable.clone(), value.clone())).collect();
            let given = algebra.all(given.iter().map(|it| algebra.plain().substitute(it, &substitution)));
            let learnt = path.state.path.conjuncts().into_iter().filter(|it| !given.conjuncts().contains(it));
            let conditions = fixed
                .iter()
                .map(|(variable, value)| algebra.equal(variable, value))
                .chain(learnt)
                .collect_vec();
            let mut writer = Writer::new(explorer, path, entry)?;
            let has_returned = path.stop == Stop::Ended(Ending::Returned);
            let effects =
                if has_returned { effects(&mut writer, &path.state, configurations)? } else { Vec::new() };
            let conditions = writer.conditions(conditions);
            self.paths.push(Behaviour { conditions, effects, result: result(&mut writer, path, entry) });
        }
        Ok(())
    }
}

/// A call that reverts leaves the storage as it found it.
fn effects(writer: &mut Writer, end: &State, configurations: &[Term]) -> Result<Vec<String>, Diagnostic> {
    let (symbols, mut effects) = (writer.explorer.symbols, Vec::new());
    let script = writer.explorer.cell(&end.term, symbols.script);
    let replies = script.members().filter(|line| line.head() == Some(symbols.replied));
    let Some((mut first, calls)) = configurations.split_first() else { return Ok(effects) };
    for ((before, after), reply) in calls.iter().tuples().zip(replies) {
        let succeeds = reply.arguments()[0].is_true();
        effects.extend(writer.writes(first, before)?);
        effects.push(writer.call_out(before) + if succeeds { "" } else { ", which reverts" });
        first = if succeeds { after } else { before };
    }
    effects.extend(writer.writes(first, &end.term)?);
    Ok(effects)
}

fn result(writer: &mut Writer, Path { stop, item, .. }: &Path, entry: &Entry) -> String {
    let Some(output) = item.arguments().first().filter(|_| *stop != Stop::Ended(Ending::Violated)) else {
        return "fails an assertion".to_owned();
    };
    let known = output.as_literal().and_then(|value| value.as_bytes());
    match (stop, known) {
        (Stop::Ended(Ending::Returned), Some([])) => "returns".to_owned(),
        (Stop::Ended(Ending::Returned), _) => {
            let values = entry.function.and_then(|function| returned(writer, function, output));
            format!("returns {}", values.unwrap_or_else(|| writer.text(output)))
        }
        (_, Some([])) => "reverts".to_owned(),
        (_, Some(data)) => {
            format!(
                "reverts with {}",
                Dictionary::new(writer.explorer.verifier.project, []).error(data, entry.contract)
            )
        }
        (_, None) => {
            format!("reverts with {}", error(writer, entry, output).unwrap_or_else(|| writer.text(output)))
        }
    }
}

/// The words of some output from `start` on, if it has a known size.
fn words(writer: &Writer, output: &Term, start: usize) -> Option<Vec<Term>> {
    let algebra = writer.explorer.algebra();
    let size = usize::try_from(algebra.plain().size(output).as_small_int()?).ok()?.checked_sub(start)?;
    let word =
        |at: usize| algebra.plain().big_endian(&slice(&algebra, output, start + at..start + at + WORD));
    size.is_multiple_of(WORD).then(|| (0..size).step_by(WORD).map(word).collect())?
}

fn returned(writer: &mut Writer, function: &Function, output: &Term) -> Option<String> {
    let words = words(writer, output, 0).filter(|words| words.len() == function.outputs.len())?;
    let mut values = words.iter().zip(&function.outputs).map(|(word, output)| match output.resolve() {
        Ok(DynSolType::Bool) => writer.truth(word),
        _ => writer.text(word),
    });
    Some(values.join(", "))
}

/// One of the contract's own errors, whose arguments are not known.
fn error(writer: &mut Writer, entry: &Entry, output: &Term) -> Option<String> {
    let (arguments, selector) =
        (words(writer, output, SELECTOR)?, slice(&writer.explorer.algebra(), output, 0..SELECTOR));
    let declared = entry
        .contract?
        .abi
        .errors()
        .find(|it| writer.explorer.bytes(it.selector().as_slice()) == selector)?;
    Some(format!("{}({})", declared.name, arguments.iter().map(|word| writer.text(word)).join(", ")))
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}({})", self.name, self.parameters.join(", "))?;
        for Behaviour { conditions, effects, result } in &self.paths {
            match &conditions[..] {
                [] => writeln!(out, "  always")?,
                _ => writeln!(out, "  when {}", conditions.join("\n   and "))?,
            }
            effects.iter().chain([result]).try_for_each(|line| writeln!(out, "    → {line}"))?;
        }
        self.incomplete.iter().try_for_each(|reason| writeln!(out, "  there may be other paths: {reason}"))
    }
}
