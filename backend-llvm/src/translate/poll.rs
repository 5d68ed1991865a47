//! The way from general code into code that has been specialised to a program.
//!
//! Fused code counts down at each place where it takes up a new part of the program. At zero it looks that site up,
//! and so the runtime both samples a run and redirects it.

use kcore::Table;
use kcore::value::layout::TAG_IMMORTAL;
use kite_runtime::{ABSENT, Place, Register, Representation, Routine, StackId};

use super::partial::Form;
use super::step::{State, Stepper};
use super::{Edge, Partial, Stepping, Translator};
use crate::ir::{Address, Comparison, Exit, Function, FunctionId, Op, Var};
use crate::plan::{Control, Plan, Steps, Watch};

/// Goes on with specialised code for the current site if there is any, and otherwise with general code.
pub fn enter<'p>(plan: &'p Plan<'p>, steps: &'p Steps) -> Function {
    let mut out = Translator::new(plan, FunctionId::Enter, Representation::Raw);
    out.is_alone = true;
    let tops = out.top_parameters();
    let (site, node) = (out.site_words(steps, &tops), steps.site_node());
    let (null, one) = (out.number(0), out.number(1));
    for op in [Op::Entrance(site), Op::Routine(Routine::Visit, site.to_vec())] {
        out.enter_unless_null(op, &tops, &[(Register::Countdown, one), (Register::Misses, null)]);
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
    pub fn poll(&mut self, steps: &Steps, tops: &Table<StackId, Var>) {
        let (left, zero) = (self.load(Register::Countdown), self.number(0));
        let left = self.raw(Op::Add(left, -1));
        self.store(Register::Countdown, left);
        let (due, mut early) = self.compare(Comparison::Same, [left, zero]);
        self.mark_cold(&due);
        self.merge(due);
        let elsewhere = self.require_site(steps, tops);
        self.continue_at(FunctionId::Enter, tops);
        if self.merge(elsewhere).is_some() {
            let one = self.number(1);
            self.store(Register::Countdown, one);
            early.push(self.leave());
        }
        self.merge(early);
    }

    /// The same for specialised code, which looks every time. It gives the edges on which there is no site.
    pub fn jump_to_site(&mut self, steps: &Steps, tops: &Table<StackId, Var>) -> Vec<Edge> {
        let elsewhere = self.require_site(steps, tops);
        let site = self.site_words(steps, tops);
        self.enter_unless_null(Op::Entrance(site), tops, &[]);
        self.continue_at(FunctionId::Enter, tops);
        elsewhere
    }

    /// Sets aside the edges on which the last item of the array for control is no node.
    fn require_site(&mut self, steps: &Steps, tops: &Table<StackId, Var>) -> Vec<Edge> {
        let Watch::Top(control) = &steps.watch else { return Vec::new() };
        let operands = [tops[control.stack], self.load(Register::Bottom(control.stack))];
        let (mut elsewhere, filled) = self.compare(Comparison::Same, operands);
        self.merge(filled);
        let operands = [self.site_words(steps, tops)[0], self.number(TAG_IMMORTAL as i64)];
        let (pointers, others) = self.compare(Comparison::Covers, operands);
        elsewhere.extend(others);
        self.merge(pointers);
        elsewhere
    }

    fn site_words(&mut self, steps: &Steps, tops: &Table<StackId, Var>) -> [Var; 2] {
        match &steps.watch {
            Watch::Fetch(fetch) => {
                [fetch.code, fetch.counter].map(|slot| self.raw(Op::Load(Address::State(slot.offset))))
            }
            Watch::Top(Control { stack, .. }) => {
                let last = Address::Offset(tops[*stack], -(self.plan.layout.stacks[*stack].stride as isize));
                [self.raw(Op::Load(last)), self.number(ABSENT as i64)]
            }
            Watch::Nothing => unreachable!("only code that watches polls"),
        }
    }

    /// Jumps to the address that `op` gives, after setting some registers.
    fn enter_unless_null(&mut self, op: Op, tops: &Table<StackId, Var>, registers: &[(Register, Var)]) {
        let operands = [self.raw(op), self.number(0)];
        let (missing, found) = self.compare(Comparison::Same, operands);
        self.mark_cold(&missing);
        self.merge(found);
        registers.iter().for_each(|&(register, value)| self.store(register, value));
        self.exit(Exit::Enter { address: operands[0], tops: tops.values().copied().collect() });
        self.merge(missing);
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
