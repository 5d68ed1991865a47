//! The way from general code into code that has been specialised to a program.
//!
//! Fused code counts down at each place where it takes up a new part of the program. At zero it looks that site up,
//! and so the runtime both samples a run and redirects it.

use kcore::Table;
use kite_runtime::{ABSENT, Place, Register, Representation, Routine, StackId};

use super::partial::Form;
use super::step::{State, Stepper};
use super::{Partial, Stepping, Translator};
use crate::ir::{Address, Comparison, Exit, Function, FunctionId, Op, Var};
use crate::plan::{Control, Plan, Steps, Watch};

/// Goes on with specialised code for the current site if there is any, and otherwise with general code.
pub fn enter<'p>(plan: &'p Plan<'p>, steps: &'p Steps) -> Function {
    let mut out = Translator::new(plan, FunctionId::Enter, Representation::Raw);
    out.is_alone = true;
    let tops = out.top_parameters();
    let (site, node) = match &steps.watch {
        Watch::Fetch(fetch) => (
            [fetch.code, fetch.counter].map(|slot| out.raw(Op::Load(Address::State(slot.offset)))),
            fetch.node,
        ),
        Watch::Top(control) => {
            ([out.top_word(control.stack, tops[control.stack]), out.number(ABSENT as i64)], steps.tree.root)
        }
        Watch::Nothing => unreachable!("only code that watches polls"),
    };
    let null = out.number(0);
    for op in [Op::Entrance(site), Op::Routine(Routine::Visit, site.to_vec())] {
        let address = out.raw(op);
        let (missing, found) = out.compare(Comparison::Same, [address, null]);
        out.merge(found);
        let one = out.number(1);
        out.store(Register::Countdown, one);
        out.store(Register::Misses, null);
        out.exit(Exit::Enter { address, tops: tops.values().copied().collect() });
        out.merge(missing);
    }
    let mut stepper = Stepper::new(&mut out, steps, Stepping::Fused);
    match stepper.assume(node, tops.clone()) {
        (state, Some(mut scope)) if steps.pieces.decoders.contains_key(&node) => {
            stepper.decode(node, &state, &mut scope, false)
        }
        _ => out.continue_at(FunctionId::Piece(node), &tops),
    }
    out.finish()
}

impl Translator<'_> {
    /// The state has been written.
    pub fn poll(&mut self, tops: &Table<StackId, Var>) {
        let (left, zero) = (self.load(Register::Countdown), self.number(0));
        let left = self.raw(Op::Add(left, -1));
        self.store(Register::Countdown, left);
        let (due, early) = self.compare(Comparison::Same, [left, zero]);
        self.mark_cold(&due);
        self.merge(due);
        self.continue_at(FunctionId::Enter, tops);
        self.merge(early);
    }

    /// The first word of the last item in a stack's array, or 0.
    fn top_word(&mut self, stack: StackId, top: Var) -> Var {
        let (bottom, zero) = (self.load(Register::Bottom(stack)), self.number(0));
        let (empty, filled) = self.compare(Comparison::Same, [top, bottom]);
        let mut edges: Vec<_> = empty.into_iter().map(|edge| (edge, vec![zero])).collect();
        self.merge(filled);
        let word =
            self.raw(Op::Load(Address::Offset(top, -(self.plan.layout.stacks[stack].stride as isize))));
        edges.push((self.leave(), vec![word]));
        let word = self.uncounted_var(Representation::Raw);
        self.merge_with(edges, vec![word]);
        word
    }

    /// Whether the first item of `control` may be a term of the program.
    pub fn may_be_at_site(&mut self, control: &Control, state: &State) -> bool {
        let list = self.content(state, &Place::Stack(control.stack));
        match list.and_then(|list| self.first_item(control.stack, list)) {
            Some((item, _)) => {
                !matches!(self.form(item), Form::Node(..)) && !self.heads(item).is_disjoint(&control.code)
            }
            None => true,
        }
    }

    /// The first item of what a stack holds, and the rest, if there is known to be one.
    pub fn first_item(&mut self, stack: StackId, list: Partial) -> Option<(Partial, Partial)> {
        let cons = self.plan.layout.stacks[stack].cons;
        let is_at_hand = match *self.form(list) {
            Form::Node(symbol, _) => symbol == cons,
            Form::Tail(at) => at.stack == stack && self.known.unpacked.contains(&list),
            _ => false,
        };
        is_at_hand.then(|| self.fields(list, cons)).map(|fields| (fields[0], fields[1]))
    }
}
