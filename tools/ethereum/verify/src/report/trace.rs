//! The calls of a run as lines, each with its place in the source.

use std::fmt;

use alloy_primitives::{Address, Bytes, keccak256};
use itertools::Itertools;
use kite_ethereum::{Action, Call, History};
use kite_solidity::{Contract, SourceStack};
use serde::Serialize;

use super::dictionary::{Dictionary, VM, section};
use super::{Place, values};

/// A longer trace keeps this many lines at each end.
const KEPT: usize = 200;
/// A trace is indented no further, and no more places lead to a failure.
const DEEPEST: usize = 24;
/// How many instructions back the caller of an inlined helper is looked for.
const LONGEST_HELPER: usize = 2000;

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
    source: Option<(&'p Contract, SourceStack<'p>)>,
    taken: usize,
}

fn is_helper(path: &str) -> bool {
    path.contains("forge-std/")
}

impl<'a, 'p> Cursor<'a, 'p> {
    fn new(dictionary: &Dictionary<'p>, call: &'a Call) -> Cursor<'a, 'p> {
        let source =
            dictionary.contract(call).and_then(|it| Some((it, SourceStack::new(it, section(call))?)));
        Cursor { call, source, taken: 0 }
    }

    /// Where it is once it has begun so many instructions, from the innermost function.
    fn places(&mut self, instructions: usize) -> Vec<Place> {
        let Some((contract, stack)) = &mut self.source else { return Vec::new() };
        self.call.path[self.taken..instructions].iter().for_each(|&pc| stack.step(pc as usize));
        self.taken = instructions;
        let mut locations = stack.locations().take(DEEPEST).collect_vec();
        // A helper that was inlined has no caller on the stack, so the last statement before it stands for that.
        if locations.iter().all(|location| is_helper(&location.file.path)) {
            let earlier = self.call.path[..instructions].iter().rev().take(LONGEST_HELPER);
            let mut earlier = earlier.filter_map(|&pc| contract.location(section(self.call), pc as usize));
            locations.extend(
                earlier.find(|location| !is_helper(&location.file.path) && !location.is_definition()),
            );
        }
        let places = locations.into_iter().map(Place::from);
        places.dedup_by(|one, other| (&one.file, one.line) == (&other.file, other.line)).collect()
    }

    /// forge-std's helpers are shown where they were called.
    fn place(&mut self, instructions: usize) -> Option<Place> {
        self.places(instructions).into_iter().find_or_first(|place| !is_helper(&place.file))
    }
}

/// The call whose failure is also this one's, with the number of instructions before it.
fn passed_on(history: &History, call: &Call) -> Option<(usize, usize)> {
    let Some(&(taken, Action::Call(inner))) = call.actions.last() else { return None };
    let callee = &history.calls[inner];
    let is_passed_on = match call.status {
        Some(_) => !call.is_success && !callee.is_success && callee.output == call.output,
        None => taken == call.path.len() && callee.status.is_none(),
    };
    is_passed_on.then_some((taken, inner))
}

/// The calls that were under way at the moment of the failure, from the outermost.
pub fn failing_calls(history: &History) -> Vec<usize> {
    let last_call = |&index: &usize| passed_on(history, &history.calls[index]).map(|(_, inner)| inner);
    std::iter::successors((!history.calls.is_empty()).then_some(0), last_call).collect()
}

/// A call and those that it is within, from the outermost.
pub fn calls_around(history: &History, index: usize) -> Vec<usize> {
    let mut calls = std::iter::successors(Some(index), |&index| history.calls[index].parent).collect_vec();
    calls.reverse();
    calls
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
                    Some((kind, text)) => lines.push(Line {
                        depth,
                        kind,
                        text,
                        place: cursor
                            .place(passed_on(history, call).map_or(call.path.len(), |(taken, _)| taken)),
                    }),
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
