//! Threaded code for definitions that interpret bytes.
//!
//! A rule that *decodes* a byte, by passing it to a function with many equations, gets a handler for each of
//! its 256 values. A handler fuses the steps from that rule round to the next decoding, and jumps straight to
//! the next handler. It is speculative: whatever does not lead there is left to the general code.

use kcore::matching::{Node, NodeId};
use kcore::{Literal, SymbolId, Term};
use kite_runtime::{Representation, Routine};

use super::partial::Form;
use super::step::{State, Stepper};
use super::{Partial, Scope, Stepping, Translator};
use crate::ir::{Comparison, Exit, Function, FunctionId, Op};
use crate::plan::{Fact, Plan, Steps};

/// A handler with more instructions than this is given up.
pub const LARGEST_HANDLER: usize = 1000;
/// The most steps on one path through a handler.
pub const LONGEST_HANDLER: usize = 40;

pub fn handler<'p>(plan: &'p Plan<'p>, steps: &'p Steps, node: NodeId, byte: u8) -> Function {
    let start = || {
        let mut out = Translator::new(plan, FunctionId::Handler(node, byte), Representation::Raw);
        out.is_alone = true;
        let tops = out.top_parameters();
        (out, tops)
    };
    let (mut out, tops) = start();
    out.speculate(FunctionId::Fallback(node));
    let mut stepper = Stepper { out: &mut out, steps, stepping: Stepping::Fused, controls: Vec::new() };
    if let (state, Some(scope)) = stepper.assume(node, tops.clone()) {
        stepper.apply_for(node, byte, state, scope);
    }
    if out.size <= LARGEST_HANDLER && out.conclude(|exit| matches!(exit, Exit::Decode { .. }), &tops) {
        return out.finish();
    }
    let (mut out, tops) = start();
    out.continue_at(FunctionId::Piece(node), &tops);
    out.finish()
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
    pub fn decode(&mut self, node: NodeId, state: &State, scope: &mut Scope<'p>) {
        let Node::Apply { rule, .. } = self.steps.tree.nodes[node] else { return };
        scope.rule = rule;
        let Some(byte) = self.out.value(&self.steps.pieces.decoders[&node], scope) else { return };
        let byte = self.out.boxed(byte);
        let tops = self.out.write_back(state).values().copied().collect();
        self.out.exit(Exit::Decode { rule: node, byte, tops });
    }
}
