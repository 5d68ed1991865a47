//! The calls of a run as lines, each with its place in the source.

use std::fmt;

use alloy_primitives::{Address, Bytes, keccak256};
use itertools::Itertools;
use kite_ethereum::{Action, Call, History};
use kite_solidity::SourceStack;
use serde::Serialize;

use super::dictionary::{Dictionary, VM, section};
use super::{Place, values};

/// A longer trace keeps this many lines at each end.
const KEPT: usize = 200;
/// A trace is indented no further, and no more places lead to a failure.
const DEEPEST: usize = 24;

#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub depth: usize,
    #[serde(flatten)]
    pub kind: LineKind,
    pub text: String,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum LineKind {
    Call {
        opcode: String,
        from: Address,
        to: Address,
        value: String,
        input: Bytes,
        output: Bytes,
        success: bool,
    },
    Event,
    SelfDestruct,
    Return,
    Revert,
    /// It stands for the middle of a long trace.
    Omitted,
}

/// A frame's progress through its source.
struct Cursor<'a, 'p> {
    call: &'a Call,
    stack: Option<SourceStack<'p>>,
    taken: usize,
}

impl<'a, 'p> Cursor<'a, 'p> {
    fn new(dictionary: &Dictionary<'p>, call: &'a Call) -> Cursor<'a, 'p> {
        let stack = dictionary.contract(call).and_then(|contract| SourceStack::new(contract, section(call)));
        Cursor { call, stack, taken: 0 }
    }

    /// Where it is once it has begun so many instructions, from the innermost function.
    fn places(&mut self, instructions: usize) -> Vec<Place> {
        let Some(stack) = &mut self.stack else { return Vec::new() };
        self.call.path[self.taken..instructions].iter().for_each(|&pc| stack.step(pc as usize));
        self.taken = instructions;
        let places = stack.locations().take(DEEPEST).map(Place::from);
        places.dedup_by(|one, other| (&one.file, one.line) == (&other.file, other.line)).collect()
    }

    /// forge-std's helpers are shown where they were called.
    fn place(&mut self, instructions: usize) -> Option<Place> {
        self.places(instructions).into_iter().find_or_first(|place| !place.file.contains("forge-std/"))
    }
}

/// The calls that were under way at the moment of the failure, from the outermost.
pub fn failing_calls(history: &History) -> Vec<usize> {
    let last_call = |&index: &usize| {
        let call = &history.calls[index];
        let Some(&(taken, Action::Call(inner))) = call.actions.last() else { return None };
        let (is_last_step, callee) = (taken == call.path.len(), &history.calls[inner]);
        let is_passed_on = !call.is_success && !callee.is_success && callee.output == call.output;
        if call.status.is_some() { is_passed_on } else { is_last_step && callee.status.is_none() }
            .then_some(inner)
    };
    std::iter::successors((!history.calls.is_empty()).then_some(0), last_call).collect()
}

/// Where the failure happened, and the calls that led there.
pub fn places(dictionary: &Dictionary, history: &History, failing: &[usize]) -> Vec<Place> {
    let of_call = |(position, &index): (usize, &usize)| {
        let call = &history.calls[index];
        let last_action = call.actions.last().filter(|_| position + 1 < failing.len());
        Cursor::new(dictionary, call).places(last_action.map_or(call.path.len(), |(taken, _)| *taken))
    };
    // A test that fails once it has returned does so nowhere in particular.
    let calls = failing.iter().enumerate().rev().filter(|(_, index)| !history.calls[**index].is_success);
    calls.flat_map(of_call).take(DEEPEST).collect()
}

pub fn lines(dictionary: &Dictionary, transactions: &[History]) -> Vec<Line> {
    let mut lines = Vec::new();
    for history in transactions {
        for (index, call) in history.calls.iter().enumerate().filter(|(_, call)| call.parent.is_none()) {
            let start = lines.len();
            add_calls(dictionary, history, index, &mut lines);
            if transactions.len() > 1 {
                lines[start].text += &format!("  from {}", dictionary.account(call.from));
            }
        }
    }
    if let Some(middle) = lines.len().checked_sub(2 * KEPT).filter(|&middle| middle > 1) {
        let gap =
            Line { depth: 0, kind: LineKind::Omitted, text: format!("… {middle} more lines"), place: None };
        lines.splice(KEPT..KEPT + middle, [gap]);
    }
    lines
}

fn add_calls(dictionary: &Dictionary, history: &History, root: usize, lines: &mut Vec<Line>) {
    let open = |index: usize, place, lines: &mut Vec<Line>| {
        let call = &history.calls[index];
        lines.push(opening(dictionary, call, place));
        (Cursor::new(dictionary, call), call.actions.iter(), lines.len())
    };
    let mut frames = vec![open(root, None, lines)];
    while let Some((cursor, actions, first_line)) = frames.last_mut() {
        let (call, depth) = (cursor.call, cursor.call.depth + 1);
        let (kind, text, taken) = match actions.next() {
            Some((_, Action::Store { .. })) => continue,
            Some((_, Action::Call(inner))) if is_met_assumption(&history.calls[*inner]) => continue,
            Some((taken, Action::Call(inner))) => {
                let frame = open(*inner, cursor.place(*taken), lines);
                frames.push(frame);
                continue;
            }
            Some((taken, Action::Log(log))) => (
                LineKind::Event,
                format!("emit {}", dictionary.event(log, dictionary.contract(call))),
                *taken,
            ),
            Some((taken, Action::SelfDestruct { heir, amount })) => {
                let (heir, amount) = (dictionary.account(*heir), values::number(*amount));
                (LineKind::SelfDestruct, format!("selfdestruct({heir}), which gets {amount} wei"), *taken)
            }
            None => {
                match ending(dictionary, call) {
                    Some((LineKind::Return, text)) if lines.len() == *first_line => {
                        lines[*first_line - 1].text += &format!(" {text}");
                    }
                    Some((LineKind::Return, text)) => {
                        lines.push(Line { depth, kind: LineKind::Return, text, place: None })
                    }
                    Some((kind, text)) => {
                        lines.push(Line { depth, kind, text, place: cursor.place(call.path.len()) })
                    }
                    None => {}
                }
                frames.pop();
                continue;
            }
        };
        lines.push(Line { depth, kind, text, place: cursor.place(taken) });
    }
}

fn is_met_assumption(call: &Call) -> bool {
    call.to == VM && call.is_success && call.input.starts_with(&keccak256("assume(bool)")[..4])
}

fn opening(dictionary: &Dictionary, call: &Call, place: Option<Place>) -> Line {
    let Call { opcode, from, to, value, input, output, is_success, depth, .. } = call;
    let manner =
        if call.to == call.address { String::new() } else { format!(" [{}]", opcode.to_lowercase()) };
    let (opcode, input, output) = (opcode.clone(), input.clone(), output.clone());
    let kind = LineKind::Call {
        opcode,
        from: *from,
        to: *to,
        value: value.to_string(),
        input,
        output,
        success: *is_success,
    };
    Line { depth: *depth, kind, text: format!("{}{manner}", dictionary.call(call)), place }
}

/// `None` if there is nothing to say.
fn ending(dictionary: &Dictionary, call: &Call) -> Option<(LineKind, String)> {
    if call.is_success {
        let has_result = !call.is_creation && !call.output.is_empty();
        return has_result.then(|| (LineKind::Return, format!("→ {}", dictionary.result(call))));
    }
    let text = match call.status.as_deref() {
        // It was refused, or the test ended within it.
        None if call.output.is_empty() => return None,
        None | Some("Reverted") => {
            format!("reverts with {}", dictionary.error(&call.output, dictionary.contract(call)))
        }
        Some(failure) => format!("fails with {failure}"),
    };
    Some((LineKind::Revert, text))
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", "  ".repeat(self.depth.min(DEEPEST)), self.text)?;
        self.place.iter().try_for_each(|Place { file, line, .. }| write!(out, "  at {file}:{line}"))
    }
}
