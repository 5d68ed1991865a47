//! Writes a configuration into the state, touching only what changed.
//!
//! All new values are computed first, from the old state; then the old ones are adopted; then come the stores.

use kcore::value::layout;
use kcore::{SymbolId, Table};
use kite_runtime::{FRAME_TAG, Place, Register, Representation, Routine, STACK_SLACK, Slot, StackId};

use super::partial::{Depth, Form};
use super::speculation::Assumption;
use super::step::State;
use super::{Partial, Translator};
use crate::ir::{Address, Comparison, Op, Var};

#[derive(Default)]
struct Writes {
    slots: Vec<(Slot, Var)>,
    stacks: Vec<(StackId, Below, Vec<Push>)>,
    /// The whole map of cells, when the focus has to be chosen again.
    refocus: Option<Var>,
}

/// What a stack's new items lie on.
enum Below {
    /// The old stack, less so many items.
    Popped(usize),
    List(Var),
}

enum Push {
    /// The item that was popped from this place.
    Kept,
    Item(Var),
    Frame(SymbolId, Vec<Var>),
    /// An item that may turn out to be a frame.
    Either(Partial),
    Sequence(Var),
}

impl Translator<'_> {
    /// Returns the new top of each stack.
    pub fn write_back(&mut self, state: &State) -> Table<StackId, Var> {
        let (layout, mut tops) = (&self.plan.layout, state.tops.clone());
        let mut writes = Writes::default();
        self.collect(&layout.root, state.configuration, &mut writes);
        for &(slot, _) in &writes.slots {
            let old = self.partial(Form::Slot(slot));
            self.adopt(old);
        }
        for (stack, below, _) in &writes.stacks {
            if let Below::Popped(count) = *below {
                (0..count).for_each(|depth| self.pop(Depth { stack: *stack, top: tops[*stack], depth }));
            }
        }
        if let Some(map) = writes.refocus {
            self.store_tops(&tops);
            self.effect(Op::Routine(Routine::Refocus, vec![map]));
            tops = self.load_tops();
        }
        for (slot, value) in writes.slots {
            if layout.focus().is_some_and(|focus| focus.others == slot) {
                self.effect(Op::Routine(Routine::Forget, Vec::new()));
            }
            self.effect(Op::Store(Address::State(slot.offset), value));
        }
        for (stack, below, pushes) in writes.stacks {
            tops[stack] = self.write_stack(stack, tops[stack], below, pushes);
        }
        tops
    }

    fn collect(&mut self, place: &Place, value: Partial, writes: &mut Writes) {
        match (place, self.form(value)) {
            (Place::Slot(slot), form)
                if *form == Form::Slot(*slot) || self.origins.get(slot) == Some(&value) => {}
            (Place::Slot(slot), _) => writes.slots.push((*slot, self.force(value, slot.representation))),
            (Place::Stack(stack), _) => self.collect_stack(*stack, value, writes),
            (Place::Cell { symbol, arguments }, _) => {
                for (place, field) in arguments.iter().zip(self.fields(value, *symbol)) {
                    self.collect(place, field, writes);
                }
            }
            (Place::Focus(focus), &Form::Focused { entry, others, .. }) => {
                self.collect(&focus.entry, entry, writes);
                if !self.is_alone {
                    self.collect(&Place::Slot(focus.others), others, writes);
                }
            }
            (Place::Focus(_), _) => writes.refocus = Some(self.boxed(value)),
        }
    }

    fn collect_stack(&mut self, stack: StackId, mut list: Partial, writes: &mut Writes) {
        let (mut pushes, mut items) = (Vec::new(), Vec::new());
        let below = loop {
            match self.form(list).clone() {
                Form::Node(symbol, fields) if symbol == self.plan.layout.stacks[stack].cons => {
                    pushes.push(self.prepare(stack, fields[0]));
                    items.push(Some(fields[0]));
                    list = fields[1];
                }
                Form::Append(front, back) => {
                    pushes.push(Push::Sequence(self.boxed(front)));
                    items.push(None);
                    list = back;
                }
                _ => {
                    break self
                        .depth_of(stack, list)
                        .map_or_else(|| Below::List(self.boxed(list)), Below::Popped);
                }
            }
        };
        if let Below::Popped(count) = below
            && self.plan.layout.stacks[stack].representation != Representation::Value
            && pushes.len() <= if self.is_speculative() { count.max(STACK_SLACK) } else { count }
            && !self.known.captured
        {
            // Bits that land where they are need not be written, as long as the array stays where it is.
            for ((push, item), depth) in pushes.iter_mut().zip(items).rev().zip((0..count).rev()) {
                if item.is_some_and(|item| matches!(*self.form(item), Form::Item(at) if (at.stack, at.depth) == (stack, depth))) {
                    *push = Push::Kept;
                }
            }
        }
        if !matches!(below, Below::Popped(0)) || !pushes.is_empty() || self.known.captured {
            writes.stacks.push((stack, below, pushes));
        }
    }

    /// How far down the old stack `list` starts, if it is part of that.
    fn depth_of(&self, stack: StackId, list: Partial) -> Option<usize> {
        let depth = |tail: Partial| match *self.form(tail) {
            Form::Tail(at) if at.stack == stack => Some(at.depth),
            _ => None,
        };
        let end = self.as_constant(list);
        let ends = self.known.heads.keys().filter(|&&tail| end.is_some() && self.as_constant(tail) == end);
        depth(list).or_else(|| ends.filter_map(|&tail| depth(tail)).min())
    }

    fn prepare(&mut self, stack: StackId, item: Partial) -> Push {
        if let Some(symbol) = self.flat_symbol(item, stack) {
            return Push::Frame(
                symbol,
                self.fields(item, symbol).into_iter().map(|field| self.boxed(field)).collect(),
            );
        }
        let var = self.force(item, self.plan.layout.stacks[stack].representation);
        let heads = self.heads(item);
        if heads.is_disjoint(&self.plan.flat[stack]) {
            Push::Item(var)
        } else {
            Push::Either(self.dynamic(var, &heads))
        }
    }

    fn adopt(&mut self, old: Partial) {
        if !self.heads(old).is_subset(&self.plan.immediate) {
            let var = self.natural(old);
            if self.function.vars[var].counted {
                self.effect(Op::Adopt(var));
            }
        }
    }

    fn pop(&mut self, at: Depth) {
        let item = self.partial(Form::Item(at));
        if let Some(symbol) = self.flat_symbol(item, at.stack) {
            self.fields(item, symbol).into_iter().for_each(|field| self.adopt(field));
        } else if self.heads(item).is_disjoint(&self.plan.flat[at.stack]) {
            self.adopt(item);
        } else {
            let address = self.moved(at.stack, at.top, -1 - at.depth as isize);
            self.effect(Op::Routine(Routine::DropFrame, vec![address]));
        }
    }

    fn write_stack(&mut self, stack: StackId, top: Var, below: Below, pushes: Vec<Push>) -> Var {
        let id = self.number(stack.0.into());
        // `room` is how many items are sure to fit.
        let (mut top, mut room) = match below {
            Below::Popped(count) if self.known.captured => {
                let top = self.moved(stack, top, -(count as isize));
                (self.make_room(stack, top), STACK_SLACK)
            }
            Below::Popped(count) if self.is_speculative() && count < pushes.len() => {
                self.assume(stack, Assumption::Room);
                (self.moved(stack, top, -(count as isize)), STACK_SLACK)
            }
            Below::Popped(count) => (self.moved(stack, top, -(count as isize)), count),
            Below::List(list) => (self.raw(Op::Routine(Routine::Reset, vec![id, top, list])), STACK_SLACK),
        };
        if room < pushes.len().min(STACK_SLACK) {
            (top, room) = (self.make_room(stack, top), STACK_SLACK);
        }
        for push in pushes.into_iter().rev() {
            if room == 0 {
                (top, room) = (self.make_room(stack, top), STACK_SLACK);
            }
            let at = |word: usize| Address::Offset(top, word as isize);
            match push {
                Push::Kept => {}
                Push::Item(item) => self.effect(Op::Store(at(0), item)),
                Push::Frame(symbol, fields) => {
                    let header = self.number(layout::word(FRAME_TAG, symbol, fields.len() as u64) as i64);
                    for (word, var) in [header].into_iter().chain(fields).enumerate() {
                        self.effect(Op::Store(at(word), var));
                    }
                }
                Push::Either(item) => self.push_either(stack, top, item),
                Push::Sequence(list) => {
                    (top, room) = (self.raw(Op::Routine(Routine::PushAll, vec![id, top, list])), STACK_SLACK);
                    continue;
                }
            }
            (top, room) = (self.moved(stack, top, 1), room - 1);
        }
        top
    }

    fn push_either(&mut self, stack: StackId, top: Var, item: Partial) {
        let var = self.boxed(item);
        let (frames, others) = self.split(item, &self.plan.flat[stack]);
        self.mark_cold(&frames);
        let mut edges = Vec::new();
        for (arm, op) in [
            (frames, Op::Routine(Routine::Spread, vec![top, var])),
            (others, Op::Store(Address::Offset(top, 0), var)),
        ] {
            if self.merge(arm).is_some() {
                self.effect(op);
                edges.push(self.leave());
            }
        }
        self.merge(edges);
    }

    /// The top once there is slack above it.
    fn make_room(&mut self, stack: StackId, top: Var) -> Var {
        let limit = self.load(Register::Limit(stack));
        let (full, roomy) = self.compare(Comparison::Below, [limit, top]);
        let mut edges: Vec<_> = roomy.into_iter().map(|edge| (edge, vec![top])).collect();
        self.mark_cold(&full);
        self.merge(full);
        let id = self.number(stack.0.into());
        let settled = self.raw(Op::Routine(Routine::Settle, vec![id, top]));
        edges.push((self.leave(), vec![settled]));
        let top = self.uncounted_var(Representation::Raw);
        self.merge_with(edges, vec![top]);
        top
    }
}
