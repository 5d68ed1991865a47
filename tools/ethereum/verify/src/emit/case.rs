//! What a Foundry test must do to repeat a run, as plain data.

use std::collections::BTreeSet;

use alloy_json_abi::Function;
use alloy_primitives::{Address, Bytes, U256, keccak256};
use kite_ethereum::{Action, Call};

use super::Enactment;
use crate::names::Ending;
use crate::replay::Run;
use crate::report::{Dictionary, SVM, VM, panic_code};
use crate::witness::Chosen;
use crate::{Kind, Test};

/// How the names of the runner's cheatcodes for arbitrary values start.
const ARBITRARY: [&str; 4] = ["random", "fresh", "symbolicStorage", "setArbitraryStorage"];

#[derive(Clone, Debug, Default)]
pub struct Case {
    pub(super) answers: Vec<Answers>,
    /// The slots to fill when an account's storage is made arbitrary.
    pub(super) slots: Vec<(Address, U256, U256)>,
    pub(super) fills_storage: bool,
    /// What is done before the test. If there is no input, the last of it is the call to judge.
    pub(super) steps: Vec<Step>,
    pub(super) input: Bytes,
    pub(super) demand: Demand,
    /// A cheatcode whose answer forge cannot be told.
    pub(super) obstacle: Option<String>,
    /// In place of all that, for a property of a specification.
    pub(super) enactment: Option<Box<Enactment>>,
}

/// What one of Halmos's cheatcodes gave each time that it had this input.
#[derive(Clone, Debug)]
pub(super) struct Answers {
    pub function: Option<Function>,
    pub input: Bytes,
    pub outputs: Vec<Bytes>,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub deed: crate::Step,
    pub function: Option<Function>,
    pub description: Option<String>,
}

/// What the written test asks of the call.
#[derive(Clone, Debug, Default)]
pub(super) enum Demand {
    #[default]
    Succeed,
    /// Any other revert discards the input, so a fix that refuses it passes.
    KeepAssertions,
    RevertWith(Bytes),
}

impl Case {
    pub(crate) fn of_property(enactment: Enactment) -> Case {
        Case { enactment: Some(Box::new(enactment)), ..Case::default() }
    }

    pub(crate) fn new(dictionary: &Dictionary, test: &Test, run: &Run) -> Case {
        let mut case =
            Case { input: run.witness.input.clone(), demand: demand(test, run), ..Case::default() };
        let mut storages = run.witness.choices.iter().filter_map(|choice| match &choice.value {
            Chosen::Storage(slots) => Some(slots),
            _ => None,
        });
        let mut written = BTreeSet::new();
        for call in run.histories().flat_map(|history| &history.calls) {
            if call.to == SVM && call.input.starts_with(&keccak256("enableSymbolicStorage(address)")[..4]) {
                let Some(account) = call.input.get(16..36).map(Address::from_slice) else { continue };
                let slots = storages
                    .next()
                    .into_iter()
                    .flatten()
                    .filter(|(slot, _)| !written.contains(&(account, **slot)));
                case.fills_storage = true;
                case.slots.extend(slots.map(|(&slot, &content)| (account, slot, content)));
            } else if call.to == SVM {
                case.answer(dictionary, call);
            } else if call.to == VM && !run.witness.choices.is_empty() {
                let name = dictionary.function(call).map(|function| &function.name);
                let name = name.filter(|name| ARBITRARY.iter().any(|start| name.starts_with(start)));
                case.obstacle = case.obstacle.or(name.cloned());
            } else if call.status.is_some() && call.is_success && call.parent.is_some() {
                written.extend(call.actions.iter().filter_map(|(_, action)| match action {
                    Action::Store { slot, .. } => Some((call.address, *slot)),
                    _ => None,
                }));
            }
        }
        let mut calls = run.transactions.iter().filter_map(|history| history.calls.first());
        for deed in run.witness.steps.iter().cloned() {
            let call = matches!(deed, crate::Step::Call { .. }).then(|| calls.next()).flatten();
            let function = call.and_then(|call| dictionary.function(call).cloned());
            case.steps.push(Step { deed, function, description: call.map(|call| dictionary.call(call)) });
        }
        case
    }

    fn answer(&mut self, dictionary: &Dictionary, call: &Call) {
        match self.answers.iter_mut().find(|answers| answers.input == call.input) {
            Some(answers) => answers.outputs.push(call.output.clone()),
            None => self.answers.push(Answers {
                function: dictionary.function(call).cloned(),
                input: call.input.clone(),
                outputs: vec![call.output.clone()],
            }),
        }
    }
}

fn demand(test: &Test, run: &Run) -> Demand {
    let output =
        run.transactions.last().and_then(|history| history.calls.first()).map(|call| call.output.clone());
    let output = output.unwrap_or_default();
    match run.kind {
        Ending::Reverted if !test.kind.is_failed_by(run.kind) => Demand::RevertWith(output),
        Ending::Violated
            if (test.kind == Kind::Check || run.witness.input.is_empty())
                && panic_code(&output) == Some(U256::ONE) =>
        {
            Demand::KeepAssertions
        }
        _ => Demand::Succeed,
    }
}
