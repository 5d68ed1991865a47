//! What a replayed violation shows: why and where the test failed, its inputs, its calls, and what it stored.

mod dictionary;
mod property;
mod reason;
mod storage;
mod trace;
mod values;

use std::fmt;

use alloy_dyn_abi::{DynSolValue, JsonAbiExt};
use alloy_json_abi::{Function, Param};
use kcore::Signature;
use kite_monitor::{Breach, Sighting};
use kite_solidity::{Location, Project};
use serde::Serialize;

pub(crate) use self::dictionary::{Dictionary, SVM, VM, panic_code};
pub use self::storage::StorageChange;
pub use self::trace::{Line, LineKind};
pub(crate) use self::values::{number, string};
use crate::emit::Case;
use crate::replay::Run;
use crate::witness::{Choice, Chosen, Witness};
use crate::{Step, Test};

/// A run in which a test fails.
#[derive(Clone, Debug, Serialize)]
pub struct Violation {
    pub reason: String,
    /// Where it failed, and then the calls that led there.
    pub places: Vec<Place>,
    pub arguments: Vec<Input>,
    /// What the cheatcodes for arbitrary values gave.
    pub choices: Vec<Input>,
    /// What is done to the targets, in words.
    pub sequence: Vec<String>,
    pub trace: Vec<Line>,
    /// What the monitors emitted, if there is a formula.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Sighting>,
    /// From the end of `setUp` to the failure.
    pub storage: Vec<StorageChange>,
    pub witness: Witness,
    #[serde(skip)]
    pub case: Case,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// The whole line.
    pub source: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub name: String,
    /// As JSON, with numbers in decimal strings.
    pub value: serde_json::Value,
    /// As the report writes it.
    pub text: String,
}

impl From<Location> for Place {
    fn from(location: Location) -> Place {
        let source = values::printable(location.line_text());
        Place { file: location.file.path.clone(), line: location.line, column: location.column, source }
    }
}

impl Violation {
    pub(crate) fn new(project: &Project, signature: &Signature, test: &Test, run: Run) -> Violation {
        let dictionary = Dictionary::new(project, run.histories()).with_attackers(&run.witness.steps);
        let call_back = run.failed_entry(test).filter(|&index| index > 0);
        let failing = run.transactions.last().map(|last| match call_back {
            Some(index) => trace::calls_around(last, index),
            None => trace::failing_calls(last),
        });
        let failing = failing.unwrap_or_default();
        let sighting = |occurrence| Sighting::new(occurrence, Some(project));
        let reason = match run.events.breaches.first().filter(|_| !test.kind.is_failed_by(run.kind)) {
            Some(Breach { culprit: Some(culprit), .. }) => {
                format!("the formula is violated by {}", sighting(culprit))
            }
            Some(_) => "the formula is violated".to_owned(),
            None if call_back.is_some() => "an assertion fails in a call back".to_owned(),
            None => reason::reason(&dictionary, signature, &run, &failing),
        };
        Violation {
            reason,
            events: run.events.events.iter().map(sighting).collect(),
            sequence: sequence(&dictionary, &run),
            places: run
                .transactions
                .last()
                .map(|last| trace::places(&dictionary, last, &failing))
                .unwrap_or_default(),
            arguments: arguments(&dictionary, test.function, &run.witness.input),
            choices: run.witness.choices.iter().map(|choice| chosen(&dictionary, choice)).collect(),
            trace: trace::lines(&dictionary, &run.transactions),
            storage: storage::changes(&dictionary, &run, &failing),
            case: Case::new(&dictionary, test, &run),
            witness: run.witness.clone(),
        }
    }
}

/// The input follows, if the values do not say all of it, as when a string is not UTF-8.
fn arguments(dictionary: &Dictionary, function: &Function, input: &[u8]) -> Vec<Input> {
    let values = function.abi_decode_input(input.get(4..).unwrap_or_default()).unwrap_or_default();
    let is_exact = function.abi_encode_input(&values).is_ok_and(|encoded| encoded == input);
    let named = function.inputs.iter().zip(values).zip(1..).map(|((parameter, value), number)| {
        let name =
            if parameter.name.is_empty() { format!("argument {number}") } else { parameter.name.clone() };
        Input::new(dictionary, name, &value, &parameter.components)
    });
    let whole = || Input::new(dictionary, "msg.data".to_owned(), &DynSolValue::Bytes(input.to_vec()), &[]);
    named.chain((!is_exact).then(whole)).filter(|_| !input.is_empty()).collect()
}

impl Input {
    fn new(dictionary: &Dictionary, name: String, value: &DynSolValue, fields: &[Param]) -> Input {
        Input { name, value: values::json(value), text: dictionary.in_full(value, fields) }
    }
}

fn sequence(dictionary: &Dictionary, run: &Run) -> Vec<String> {
    let mut calls = run.transactions.iter().filter_map(|history| history.calls.first());
    let lines = run.witness.steps.iter().filter_map(|step| match step {
        Step::Plant { address, code, .. } => {
            let name = dictionary.name(*address).filter(|name| name.starts_with("attacker"))?;
            Some(format!("{name} is a contract of {} bytes at {address}", code.len()))
        }
        Step::Wait { seconds, blocks } => {
            Some(format!("wait {} s and {} blocks", number(*seconds), number(*blocks)))
        }
        Step::Deploy { from, origin, .. } | Step::Call { from, origin, .. } => {
            let line = format!("{}  from {}", dictionary.call(calls.next()?), dictionary.account(*from));
            Some(if origin == from {
                line
            } else {
                format!("{line}, with the origin {}", dictionary.account(*origin))
            })
        }
    });
    lines.collect()
}

fn chosen(dictionary: &Dictionary, Choice { label, value }: &Choice) -> Input {
    let word = |word: &_| DynSolValue::Uint(*word, 256);
    let value = match value {
        Chosen::Word(number) => word(number),
        Chosen::Address(address) => DynSolValue::Address(*address),
        Chosen::Bool(truth) => DynSolValue::Bool(*truth),
        Chosen::Bytes(bytes) => DynSolValue::Bytes(bytes.to_vec()),
        Chosen::Storage(slots) => DynSolValue::Array(
            slots.iter().map(|(slot, content)| DynSolValue::Tuple(vec![word(slot), word(content)])).collect(),
        ),
    };
    Input::new(dictionary, values::printable(label), &value, &[])
}

fn section<T>(out: &mut fmt::Formatter, title: &str, items: &[T], row: impl Fn(&T) -> String) -> fmt::Result {
    if !items.is_empty() {
        writeln!(out, "{title}")?;
    }
    items.iter().try_for_each(|item| writeln!(out, "  {}", row(item)))
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}", self.reason)?;
        for Place { file, line, source, .. } in &self.places {
            writeln!(out, "  at {file}:{line}  {source}")?;
        }
        let input = |input: &Input| format!("{} = {}", input.name, input.text);
        section(out, "arguments", &self.arguments, input)?;
        section(out, "arbitrary values", &self.choices, input)?;
        section(out, "sequence", &self.sequence, String::clone)?;
        section(out, "trace", &self.trace, Line::to_string)?;
        section(out, "events", &self.events, Sighting::to_string)?;
        section(out, "storage", &self.storage, StorageChange::to_string)
    }
}
