//! Threaded code for definitions that interpret bytes.
//!
//! A rule that *decodes* a byte, by passing it to a function with many equations, gets a handler for each of
//! its 256 values. A handler fuses the steps from that rule round to the next decoding, and jumps straight to
//! the next handler. It is speculative: whatever does not lead there is left to the general code.

use std::cell::RefCell;

use kcore::matching::{Node, NodeId};
use kcore::{Literal, SymbolId, Term};
use kite_runtime::{Place, Representation, Routine, Slot};
use rustc_hash::FxHashMap;

use super::partial::Form;
use super::step::{State, Stepper};
use super::{Partial, Scope, Stepping, Translator};
use crate::ir::{Comparison, Exit, Function, FunctionId, Op};
use crate::plan::{Fact, Plan, Steps, Watch};

/// A handler with more instructions than this ends early, and leaves the other steps to general code.
pub const LARGEST_HANDLER: usize = 1000;
/// The most steps on one path through a handler.
pub const LONGEST_HANDLER: usize = 40;
/// One with more than this is not copied into specialised code.
const LIGHT_HANDLER: usize = 300;

/// What the handler for a byte is like.
#[derive(Clone, Copy)]
pub struct Habit {
    pub is_light: bool,
    /// Whether it may jump, and may not.
    pub is_conditional: bool,
}

/// Those of one rule, which are found when first asked for.
#[derive(Default)]
pub struct Habits(RefCell<FxHashMap<u8, Habit>>);

impl Habits {
    pub fn of(&self, plan: &Plan, steps: &Steps, node: NodeId, byte: u8) -> Habit {
        *self.0.borrow_mut().entry(byte).or_insert_with(|| {
            let (function, jumps) = attempt(plan, steps, node, byte, Attempt::Plain);
            let is_light = function.is_some_and(|function| function.size() <= LIGHT_HANDLER);
            Habit { is_light, is_conditional: jumps.contains(&true) && jumps.contains(&false) }
        })
    }
}

/// Only a handler that may jump polls, which is enough to come to every loop.
pub fn handler<'p>(plan: &'p Plan<'p>, steps: &'p Steps, node: NodeId, byte: u8) -> Function {
    let function = match attempt(plan, steps, node, byte, Attempt::Plain) {
        (None, _) => attempt(plan, steps, node, byte, Attempt::Beginning).0,
        (_, jumps) if jumps.contains(&true) => attempt(plan, steps, node, byte, Attempt::Polling).0,
        (function, _) => function,
    };
    function.unwrap_or_else(|| {
        let mut out = Translator::new(plan, FunctionId::Handler(node, byte), Representation::Raw);
        let tops = out.top_parameters();
        out.continue_at(FunctionId::Piece(node), &tops);
        out.finish()
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Attempt {
    Plain,
    Polling,
    /// For an instruction that is too long or never comes round, such as a call: as many of its steps as fit.
    Beginning,
}

/// The handler, unless it is given up, and whether each of its paths jumps.
fn attempt<'p>(
    plan: &'p Plan<'p>,
    steps: &'p Steps,
    node: NodeId,
    byte: u8,
    attempt: Attempt,
) -> (Option<Function>, Vec<bool>) {
    let mut out = Translator::new(plan, FunctionId::Handler(node, byte), Representation::Raw);
    out.is_alone = true;
    let tops = out.top_parameters();
    out.speculate(FunctionId::Fallback(node));
    let mut stepper =
        Stepper { polls: attempt != Attempt::Plain, ..Stepper::new(&mut out, steps, Stepping::Fused) };
    if let (state, Some(scope)) = stepper.assume(node, tops.clone()) {
        stepper.apply_for(node, byte, state, scope);
    }
    let jumps = stepper.jumps;
    let decodes =
        |exit: &Exit| matches!(exit, Exit::Decode { .. } | Exit::TailCall { callee: FunctionId::Enter, .. });
    let is_kept = match attempt {
        Attempt::Beginning => {
            out.conclude(|exit| decodes(exit) || matches!(exit, Exit::TailCall { .. }), &tops)
        }
        _ => out.size <= LARGEST_HANDLER && out.conclude(decodes, &tops),
    };
    (is_kept.then(|| out.finish()), jumps)
}

/// Tries again if the stacks were short of items or of room, and otherwise takes the step in general code.
pub fn fallback(plan: &Plan, steps: &Steps, node: NodeId) -> Function {
    let mut out = Translator::new(plan, FunctionId::Fallback(node), Representation::Raw);
    let tops = out.top_parameters();
    out.store_tops(&tops);
    let operands = [out.raw(Op::Routine(Routine::Restock, Vec::new())), out.number(0)];
    let tops = out.load_tops();
    let (unchanged, changed) = out.compare(Comparison::Same, operands);
    for (edges, node) in [(unchanged, node), (changed, steps.tree.root)] {
        out.merge(edges);
        out.continue_at(FunctionId::Piece(node), &tops);
    }
    out.finish()
}

fn replaced(term: &Term, old: &Term, new: &Term) -> Term {
    match term {
        _ if term == old => new.clone(),
        Term::Apply(symbol, arguments) => {
            Term::Apply(*symbol, arguments.iter().map(|argument| replaced(argument, old, new)).collect())
        }
        _ => term.clone(),
    }
}

impl<'p> Stepper<'_, 'p> {
    /// Applies the decoding rule at `node`, given its byte, and goes on.
    fn apply_for(&mut self, node: NodeId, byte: u8, mut state: State, mut scope: Scope<'p>) {
        let Node::Apply { rule, right, .. } = &self.steps.tree.nodes[node] else { return };
        let right =
            replaced(right, &self.steps.pieces.decoders[&node], &Term::Literal(Literal::Int(byte.into())));
        let stack = |tail: &Partial| match *self.out.form(*tail) {
            Form::Tail(at) if self.out.plan.layout.stacks[at.stack].cons == SymbolId::THEN => Some(at.stack),
            _ => None,
        };
        self.controls = self.out.known.unpacked.iter().filter_map(stack).collect();
        scope.rule = *rule;
        self.out.pin(&right, &scope);
        if let Some(configuration) = self.out.value(&right, &scope) {
            (state.configuration, state.applied) = (configuration, vec![*rule]);
            self.after_rule(state);
        }
    }

    /// Whether a handler has come back round to the shape of its decoding rule, where some other rule applies.
    pub fn misses_decoder(&mut self, scope: &Scope) -> bool {
        let FunctionId::Handler(node, _) = self.out.function.id else { return false };
        let facts = &self.steps.pieces.starts[&node];
        let mut heads = facts.iter().filter_map(|fact| match fact {
            Fact::Head(occurrence, heads) => Some((*occurrence, heads)),
            Fact::Selected(_) => None,
        });
        heads.all(|(at, heads)| {
            self.out.peek(at, scope).is_some_and(|found| self.out.heads(found).is_subset(heads))
        })
    }

    /// Writes the state, and goes on with the handler for the byte that the rule at `node` decodes.
    pub fn decode(&mut self, node: NodeId, state: &State, scope: &mut Scope<'p>, polls: bool) {
        let Some(byte) = self.decoded(node, scope) else { return };
        if let Watch::Fetch(fetch) = self.steps.watch {
            let counter = self.out.content(state, &Place::Slot(fetch.counter));
            self.jumps.push(counter.is_none_or(|counter| !self.out.is_near(counter, fetch.counter)));
        }
        let byte = self.out.boxed(byte);
        let tops = self.out.write_back(state);
        if polls {
            self.out.poll(self.steps, &tops);
        }
        self.out.exit(Exit::Decode { rule: node, byte, tops: tops.values().copied().collect() });
    }

    fn decoded(&mut self, node: NodeId, scope: &mut Scope<'p>) -> Option<Partial> {
        let Node::Apply { rule, .. } = self.steps.tree.nodes[node] else { return None };
        scope.rule = rule;
        self.out.value(self.steps.pieces.decoders.get(&node)?, scope)
    }

    /// The byte that the rule at `node` decodes in specialised code.
    pub fn known_byte(&mut self, node: NodeId, scope: &mut Scope<'p>) -> Option<u8> {
        let byte = self.decoded(node, scope)?;
        let Form::Literal(Literal::Int(byte)) = self.out.form(byte) else { return None };
        byte.try_into().ok()
    }
}

impl Translator<'_> {
    /// Whether `value` is what `slot` holds, plus constants.
    fn is_near(&self, value: Partial, slot: Slot) -> bool {
        match self.sums.get(&value) {
            Some(&[a, b]) => matches!(self.form(b), Form::Literal(_)) && self.is_near(a, slot),
            None => *self.form(value) == Form::Slot(slot),
        }
    }
}
