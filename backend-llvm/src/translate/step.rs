//! Pieces of the step tree, and fusion: after a rule, the tree runs again on what the rule's right side
//! is known to be, for as long as that leaves few rules to choose from.

use kcore::matching::{Heads, Node, NodeId, Selector, Test};
use kcore::{RuleId, SymbolId, Table};
use kite_runtime::{Place, Register, Representation, Routine, StackId, Stepping, Stop};

use super::partial::{Depth, Form};
use super::segment::Arrival;
use super::walk::Walk;
use super::{Edge, Partial, Scope, Translator};
use crate::ir::{Comparison, Exit, Function, FunctionId, Op, Var};
use crate::plan::{Fact, Plan, Steps, Watch};

/// The configuration as it would be now, and the stacks as they are.
#[derive(Clone)]
pub struct State {
    pub configuration: Partial,
    pub tops: Table<StackId, Var>,
    /// The rules applied since the state was last written.
    pub applied: Vec<RuleId>,
    pub budget: usize,
}

pub struct Stepper<'s, 'p> {
    pub out: &'s mut Translator<'p>,
    pub steps: &'p Steps,
    pub stepping: Stepping,
    /// In a handler, the stacks whose tops led to it. What lies under those is left to general code.
    pub controls: Vec<StackId>,
    /// In a handler: for each way to the next decoding, whether it jumps, and whether they all poll.
    pub jumps: Vec<bool>,
    pub polls: bool,
    /// In specialised code: the paths that have come to the next site, and the rules that have been applied.
    pub arrivals: Vec<Arrival<'p>>,
    pub taken: usize,
    /// The head of the term at the latest site.
    pub site_head: Option<SymbolId>,
}

pub fn piece<'p>(plan: &'p Plan<'p>, steps: &'p Steps, stepping: Stepping, start: NodeId) -> Function {
    let mut out = Translator::new(plan, FunctionId::Piece(start), Representation::Raw);
    out.is_alone = stepping == Stepping::Fused;
    let tops = out.top_parameters();
    Stepper::new(&mut out, steps, stepping).start(start, tops, None);
    out.finish()
}

pub fn run(plan: &Plan, steps: &Steps) -> Function {
    let mut out = Translator::new(plan, FunctionId::Run, Representation::Raw);
    let arguments = out.load_tops().values().copied().collect();
    let stop = out.raw(Op::Call { callee: FunctionId::Piece(steps.tree.root), arguments });
    out.exit(Exit::Return(stop));
    out.finish()
}

pub fn refill(plan: &Plan, steps: &Steps) -> Function {
    let mut out = Translator::new(plan, FunctionId::Refill, Representation::Raw);
    let tops = out.top_parameters();
    out.store_tops(&tops);
    out.effect(Op::Routine(Routine::Refill, Vec::new()));
    let tops = out.load_tops();
    out.continue_at(FunctionId::Piece(steps.tree.root), &tops);
    out.finish()
}

/// What follows each counted step.
pub fn end_step(plan: &Plan, steps: &Steps) -> Function {
    let mut out = Translator::new(plan, FunctionId::EndStep, Representation::Raw);
    let mut tops = out.top_parameters();
    if plan.layout.focus().is_some() {
        tops = out.schedule(&tops);
    }
    let (fuel, zero) = (out.load(Register::Fuel), out.number(0));
    let fuel = out.raw(Op::Add(fuel, -1));
    out.store(Register::Fuel, fuel);
    let (mut spent, mut left) = out.compare(Comparison::Same, [fuel, zero]);
    if plan.is_observed {
        out.merge(left);
        let operands = [zero, out.raw(Op::Routine(Routine::HasHit, Vec::new()))];
        let (hit, missed) = out.compare(Comparison::Below, operands);
        spent.extend(hit);
        left = missed;
    }
    out.mark_cold(&spent);
    out.merge(spent);
    out.stop(Stop::OutOfFuel, &tops);
    out.merge(left);
    out.continue_at(FunctionId::Piece(steps.tree.root), &tops);
    out.finish()
}

impl<'s, 'p> Stepper<'s, 'p> {
    pub fn new(out: &'s mut Translator<'p>, steps: &'p Steps, stepping: Stepping) -> Self {
        let (controls, jumps, arrivals) = Default::default();
        Stepper { out, steps, stepping, controls, jumps, polls: true, arrivals, taken: 0, site_head: None }
    }

    /// Translates the piece at `start`, on the state as it is in memory. If this is a copy of the piece, `written`
    /// is what is known of the items on each stack, and the original deals with the bottoms of stacks.
    fn start(
        &mut self,
        start: NodeId,
        tops: Table<StackId, Var>,
        written: Option<Vec<(StackId, Vec<Heads>)>>,
    ) {
        self.out.known = Default::default();
        for (stack, items) in written.iter().flatten() {
            for (depth, heads) in items.iter().enumerate() {
                let at = Depth { stack: *stack, top: tops[*stack], depth };
                let (tail, item) = (self.out.partial(Form::Tail(at)), self.out.partial(Form::Item(at)));
                self.out
                    .known
                    .unpack(tail, self.out.plan.heads.only(self.out.plan.layout.stacks[*stack].cons));
                self.out.known.heads.insert(item, heads.clone());
            }
        }
        let (state, scope) = self.assume(start, tops);
        if let Some(scope) = scope {
            self.walk(start, state, scope, written.is_some());
        }
    }

    pub fn assume(&mut self, start: NodeId, tops: Table<StackId, Var>) -> (State, Option<Scope<'p>>) {
        let out = &mut *self.out;
        let configuration = out.initial(&out.plan.layout.root, &tops);
        let mut scope = Scope::new(&self.steps.tree, vec![configuration], RuleId::NONE);
        let reachable = self.steps.pieces.starts[&start].iter().all(|fact| {
            let (subject, heads) = match fact {
                Fact::Head(occurrence, heads) => (out.occurrence(*occurrence, &scope), heads),
                Fact::Selected(entry) => {
                    let collection = out.occurrence(scope.tree.entries[*entry].collection, &scope);
                    match (&scope.tree.entries[*entry].selector, out.select(*entry, &mut scope), out.form(collection)) {
                        (Selector::Focus, _, &Form::Focused { present, .. }) => (present, out.plan.heads.only(SymbolId::TRUE)),
                        (_, value, _) => return value.is_some(),
                    }
                }
            };
            if matches!(*out.form(subject), Form::Tail(at) if heads.single() == Some(out.plan.layout.stacks[at.stack].cons)) {
                out.known.unpacked.insert(subject);
            }
            out.known.heads.insert(subject, out.heads(subject).intersection(heads));
            true
        });
        (
            State { configuration, tops, applied: Vec::new(), budget: self.budget() },
            reachable.then_some(scope),
        )
    }

    /// If it `is_copy`, the piece at `start` deals with the bottoms of stacks.
    pub fn walk(&mut self, start: NodeId, mut state: State, mut scope: Scope<'p>, is_copy: bool) {
        let (mut walk, mut refills, mut exits) = (self.out.start_walk(start), Vec::new(), Vec::new());
        walk.pieces = Some(&self.steps.pieces);
        while let Some(node) = self.out.next_node(&mut walk) {
            let is_table = self.steps.pieces.tables.contains(&node) && !self.narrows(node, &scope);
            let is_specialised = self.out.program.is_some();
            let is_own = state.applied.is_empty() && if is_table { !is_specialised } else { node == start };
            let is_fetch = matches!(self.steps.watch, Watch::Fetch(fetch) if fetch.node == node);
            if !is_own && self.stepping == Stepping::Fused {
                if is_fetch && is_specialised {
                    self.arrivals.push(Arrival {
                        edge: self.out.leave(),
                        state: state.clone(),
                        scope: scope.clone(),
                    });
                    continue;
                }
                if self.steps.pieces.decoders.contains_key(&node) && !is_specialised {
                    self.decode(node, &state, &mut scope, is_fetch && self.polls);
                    continue;
                }
                if is_fetch {
                    let tops = self.out.write_back(&state);
                    self.out.poll(self.steps, &tops);
                    self.out.continue_at(FunctionId::Piece(node), &tops);
                    continue;
                }
            }
            if self.steps.pieces.starts.contains_key(&node)
                && !is_own
                && (is_table || !self.fuses(node, &mut state, &scope))
            {
                self.leave_walk(node, &state, &mut exits);
                continue;
            }
            if !self.out.is_alone
                && self.out.plan.layout.focus().is_some()
                && scope.tree.looks_outside_focus(node)
            {
                let yes = self.out.number(1);
                self.out.store(Register::LookedOutside, yes);
            }
            match &scope.tree.nodes[node] {
                Node::Apply { .. } if self.misses_decoder(&scope) => {
                    self.leave_for(self.steps.tree.root, &state)
                }
                Node::Apply { rule, right, .. } => {
                    scope.rule = *rule;
                    self.out.observe(*rule);
                    self.out.pin(right, &scope);
                    if let Some(configuration) = self.out.value(right, &scope) {
                        let applied = [state.applied.as_slice(), &[*rule]].concat();
                        self.after_rule(State { configuration, applied, ..state.clone() });
                    }
                }
                Node::Fail => self.out.stop(Stop::Finished, &state.tops),
                Node::Switch { on, .. } if is_table => {
                    let on = self.out.occurrence(*on, &scope);
                    let (on, tops) = (self.out.first_word(on), state.tops.values().copied().collect());
                    self.out.exit(Exit::Dispatch { switch: node, on, tops });
                }
                Node::Switch { on, .. } => {
                    let on = self.out.occurrence(*on, &scope);
                    if !matches!(*self.out.form(on), Form::Tail(at) if self.controls.contains(&at.stack)) {
                        self.out.expect_item(on);
                    } else if !self.looks_under(on, &state) {
                        self.leave_walk(start, &state, &mut exits);
                        continue;
                    }
                    for edge in self.out.unpack(on, &mut refills, is_copy) {
                        self.out.enter(edge);
                        self.out.advance(&mut walk, node, &mut scope);
                    }
                }
                Node::Next(select) if self.steps.pieces.starts.contains_key(&node) => {
                    self.next_focus(*select, &mut walk, &state, &scope);
                }
                _ => self.out.advance(&mut walk, node, &mut scope),
            }
        }
        if self.out.program.is_some() {
            exits.append(&mut refills);
        }
        if self.out.merge(exits).is_some() {
            self.leave_for(start, &state);
        }
        if self.out.merge(refills).is_some() {
            let tops = self.out.write_back(&state);
            self.out.continue_at(if is_copy { FunctionId::Piece(start) } else { FunctionId::Refill }, &tops);
        }
    }

    /// Leaves the rest of a step to the piece at `node`. Specialised code has much to write, so there all such
    /// `exits` of a step share one way out, and general code makes its tests again.
    fn leave_walk(&mut self, node: NodeId, state: &State, exits: &mut Vec<Edge>) {
        if self.out.program.is_none() || self.out.known.can_bail {
            return self.leave_for(node, state);
        }
        exits.push(self.out.leave());
        if !self.steps.pieces.tables.contains(&node) && node != self.steps.tree.root {
            self.out.mark_cold(&exits[exits.len() - 1..]);
        }
    }

    /// Whether to go on with a test of `tail`, the rest of a stack for control. A term of the program may need
    /// what lies under it, as a branch needs its label, but under a result or an error there can be anything.
    fn looks_under(&mut self, tail: Partial, state: &State) -> bool {
        if self.out.known.unpacked.contains(&tail) || !self.out.heads(tail).contains(SymbolId::THEN) {
            return true;
        }
        let Watch::Top(control) = &self.steps.watch else { return false };
        let list = self.out.content(state, &Place::Stack(control.stack));
        let top = list.and_then(|list| self.out.first_item(control.stack, list));
        top.is_some_and(|(item, _)| {
            self.site_head.is_some() && self.out.heads(item).single() == self.site_head
        })
    }

    pub fn after_rule(&mut self, mut state: State) {
        let root = self.steps.tree.root;
        if self.stepping != Stepping::Fused {
            let tops = self.out.write_back(&state);
            return self.out.continue_at(FunctionId::EndStep, &tops);
        }
        if self.out.plan.layout.focus().is_some()
            && !self.out.keeps_focus(&self.out.plan.layout.root, state.configuration)
        {
            // There may be other entries now, so the host chooses the code to go on with.
            let tops = self.out.write_back(&state);
            let tops = self.out.schedule(&tops);
            return self.out.stop(Stop::OutOfFuel, &tops);
        }
        if self.is_enough(&state) || !self.out.fits(&self.out.plan.layout.root, state.configuration) {
            return self.leave_for(root, &state);
        }
        self.taken += 1;
        let is_specialised = self.out.program.is_some();
        if let Watch::Top(control) = &self.steps.watch
            && is_specialised
            && !self.stays_off_sites(control, &state)
        {
            return;
        }
        self.charge_for_writes(&mut state);
        let scope = Scope::new(&self.steps.tree, vec![state.configuration], RuleId::NONE);
        self.walk(root, state, scope, is_specialised);
    }

    /// Writes the state, and goes on with the piece at `node`.
    pub fn leave_for(&mut self, node: NodeId, state: &State) {
        if self.out.known.can_bail {
            return self.out.exit(Exit::Bail);
        }
        let mut written = Vec::new();
        self.out.survey(&self.out.plan.layout.root, state.configuration, &mut written);
        let is_cold = self.out.function.blocks[self.out.block].cold;
        let polls = match &self.steps.watch {
            _ if is_cold || matches!(self.steps.tree.nodes[node], Node::Fail) => false,
            Watch::Top(control) if self.stepping == Stepping::Fused && !state.applied.is_empty() => {
                self.out.may_be_at_site(control, state)
            }
            _ => false,
        };
        let tops = self.out.write_back(state);
        match (polls, self.out.program) {
            (true, Some(_)) => {
                let elsewhere = self.out.jump_to_site(self.steps, &tops);
                self.out.merge(elsewhere);
            }
            (true, None) => self.out.poll(self.steps, &tops),
            (false, _) => {}
        }
        if !state.applied.is_empty()
            && !is_cold
            && !self.out.is_speculative()
            && self.steps.pieces.dispatches(&self.steps.tree, node)
        {
            // Each step then ends in a jump of its own, which the processor predicts better than a shared one.
            return self.start(node, tops, Some(written));
        }
        self.out.continue_at(FunctionId::Piece(node), &tops);
    }

    /// No rule of one priority applies to the focus: moves it to the next entry, until each has had its turn.
    fn next_focus(&mut self, select: NodeId, walk: &mut Walk, state: &State, scope: &Scope) {
        let Node::Test { test: Test::Select(entry), otherwise, .. } = scope.tree.nodes[select] else {
            return;
        };
        let collection = self.out.occurrence(scope.tree.entries[entry].collection, scope);
        let Form::Focused { others, .. } = *self.out.form(collection) else { return };
        let (alone, several) = self.out.is_empty(others);
        walk.reach(otherwise, alone);
        if self.out.merge(several).is_none() {
            return;
        }
        self.out.store_tops(&state.tops);
        let (priority, zero) = (self.out.number(select.0.into()), self.out.number(0));
        let moved = self.out.raw(Op::Routine(Routine::Rotate, vec![priority]));
        let tops = self.out.load_tops();
        let (finished, again) = self.out.compare(Comparison::Same, [moved, zero]);
        for (edges, node) in [(finished, otherwise), (again, select)] {
            self.out.merge(edges);
            self.out.continue_at(FunctionId::Piece(node), &tops);
        }
    }
}
