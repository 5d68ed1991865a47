//! The state in memory, as the translator sees it: its places, and the tops and bottoms of its stacks.

use kcore::Table;
use kcore::matching::Heads;
use kite_runtime::{Place, Register, Representation, Routine, StackId, Stop};

use super::partial::{Depth, Form};
use super::step::State;
use super::{Edge, Partial, Translator};
use crate::ir::{Address, Comparison, Exit, FunctionId, Op, Var};

impl Translator<'_> {
    pub fn top_parameters(&mut self) -> Table<StackId, Var> {
        let stacks = self.plan.layout.stacks.ids();
        let top = |_| {
            let var = self.uncounted_var(Representation::Raw);
            self.parameter(var)
        };
        stacks.map(top).collect()
    }

    pub fn load_tops(&mut self) -> Table<StackId, Var> {
        self.plan.layout.stacks.ids().map(|stack| self.load(Register::Top(stack))).collect()
    }

    pub fn store_tops(&mut self, tops: &Table<StackId, Var>) {
        tops.iter().for_each(|(stack, &top)| self.store(Register::Top(stack), top));
    }

    /// Tells the runtime that a step has ended, which may move the focus.
    pub fn schedule(&mut self, tops: &Table<StackId, Var>) -> Table<StackId, Var> {
        self.store_tops(tops);
        self.effect(Op::Routine(Routine::Schedule, Vec::new()));
        self.load_tops()
    }

    pub fn continue_at(&mut self, callee: FunctionId, tops: &Table<StackId, Var>) {
        self.exit(Exit::TailCall { callee, arguments: tops.values().copied().collect() });
    }

    pub fn stop(&mut self, stop: Stop, tops: &Table<StackId, Var>) {
        self.store_tops(tops);
        let stop = self.number(stop as i64);
        self.exit(Exit::Return(stop));
    }

    /// What `place` holds in memory.
    pub fn initial(&mut self, place: &Place, tops: &Table<StackId, Var>) -> Partial {
        let form = match place {
            Place::Slot(slot) if let Some(&known) = self.origins.get(slot) => return known,
            Place::Slot(slot) => Form::Slot(*slot),
            Place::Stack(stack) => Form::Tail(Depth { stack: *stack, top: tops[*stack], depth: 0 }),
            Place::Cell { symbol, arguments } => {
                Form::Node(*symbol, arguments.iter().map(|argument| self.initial(argument, tops)).collect())
            }
            Place::Focus(focus) => Form::Focused {
                present: self.partial(Form::Slot(focus.present)),
                entry: self.initial(&focus.entry, tops),
                others: match self.plan.theory.signature.sorts[focus.others.sort].head {
                    Some(head) if self.is_alone => self.constant(head),
                    _ => self.partial(Form::Slot(focus.others)),
                },
            },
        };
        self.partial(form)
    }

    /// What would be written to a slot or a stack.
    pub fn content(&mut self, state: &State, wanted: &Place) -> Option<Partial> {
        let mut pending = vec![(&self.plan.layout.root, state.configuration)];
        while let Some((place, value)) = pending.pop() {
            match (place, self.form(value)) {
                _ if place == wanted => return Some(value),
                (Place::Cell { symbol, arguments }, _) => {
                    pending.extend(arguments.iter().zip(self.fields(value, *symbol)))
                }
                (Place::Focus(focus), &Form::Focused { entry, .. }) => pending.push((&focus.entry, entry)),
                _ => {}
            }
        }
        None
    }

    /// Whether `value` still has the focus apart from the other entries.
    pub fn keeps_focus(&mut self, place: &Place, value: Partial) -> bool {
        match place {
            Place::Focus(_) => matches!(self.form(value), Form::Focused { .. }),
            Place::Cell { symbol, arguments } => self
                .fields(value, *symbol)
                .into_iter()
                .zip(arguments)
                .any(|(field, place)| self.keeps_focus(place, field)),
            Place::Slot(_) | Place::Stack(_) => false,
        }
    }

    /// Whether what tests show of `value` will also be true of `place` once it is written there.
    pub fn fits(&mut self, place: &Place, mut value: Partial) -> bool {
        match (place, self.form(value)) {
            (Place::Slot(_), _) => true,
            (Place::Cell { symbol, arguments }, _) => self
                .fields(value, *symbol)
                .into_iter()
                .zip(arguments)
                .all(|(field, place)| self.fits(place, field)),
            (Place::Focus(focus), &Form::Focused { entry, .. }) => self.fits(&focus.entry, entry),
            (Place::Focus(_), _) => false,
            (Place::Stack(stack), _) => loop {
                match self.form(value) {
                    Form::Node(symbol, fields) if *symbol == self.plan.layout.stacks[*stack].cons => {
                        value = fields[1]
                    }
                    Form::Tail(at) => break at.stack == *stack,
                    form => break !matches!(form, Form::Append(..)),
                }
            },
        }
    }

    /// How many of the slots in `place` would have to be written, for it to hold `value`.
    pub fn changed_slots(&mut self, place: &Place, value: Partial) -> usize {
        match (place, self.form(value)) {
            (Place::Slot(slot), form) => usize::from(*form != Form::Slot(*slot)),
            (Place::Cell { symbol, arguments }, _) => {
                let fields = self.fields(value, *symbol).into_iter().zip(arguments);
                fields.map(|(field, place)| self.changed_slots(place, field)).sum()
            }
            (Place::Focus(focus), &Form::Focused { entry, .. }) => self.changed_slots(&focus.entry, entry),
            (Place::Focus(_) | Place::Stack(_), _) => 0,
        }
    }

    /// Lists, for each stack, the heads of the items that are known to be at its top.
    pub fn survey(&mut self, place: &Place, mut value: Partial, stacks: &mut Vec<(StackId, Vec<Heads>)>) {
        match (place, self.form(value)) {
            (Place::Cell { symbol, arguments }, _) => {
                for (field, place) in self.fields(value, *symbol).into_iter().zip(arguments) {
                    self.survey(place, field, stacks);
                }
            }
            (Place::Focus(focus), &Form::Focused { entry, .. }) => self.survey(&focus.entry, entry, stacks),
            (Place::Stack(id), _) => {
                let (stack, mut items) = (&self.plan.layout.stacks[*id], Vec::new());
                while items.len() < stack.depth
                    && let Some((item, rest)) = self.first_item(*id, value)
                {
                    items.push(self.heads(item));
                    value = rest;
                }
                stacks.push((*id, items));
            }
            _ => {}
        }
    }

    /// Settles whether the tail of a stack has a first item, if that is what `on` is. When that item is still
    /// in the base, control goes to `refills` instead, as it does at the end of the list if `briefly`.
    pub fn unpack(&mut self, on: Partial, refills: &mut Vec<Edge>, briefly: bool) -> Vec<Edge> {
        let Form::Tail(at) = *self.form(on) else { return vec![self.leave()] };
        let cons = self.plan.heads.only(self.plan.layout.stacks[at.stack].cons);
        if self.known.unpacked.contains(&on) || self.heads(on).is_disjoint(cons) {
            return vec![self.leave()];
        }
        let others = self.heads(on).difference(cons);
        let operands =
            [self.moved(at.stack, at.top, -(at.depth as isize)), self.load(Register::Bottom(at.stack))];
        let (at_bottom, mut edges) = self.compare(Comparison::Same, operands);
        edges.iter_mut().for_each(|edge| edge.known.unpack(on, cons));
        self.mark_cold(&at_bottom);
        if briefly {
            refills.extend(at_bottom);
            return edges;
        }
        self.merge(at_bottom);
        let base = self
            .uncounted(Representation::Value, Op::Load(Address::State(Register::Base(at.stack).offset())));
        let base = self.dynamic(base, &cons.union(&others));
        let (more, mut ended) = self.split(base, cons);
        refills.extend(more);
        ended.iter_mut().for_each(|edge| drop(edge.known.heads.insert(on, others.clone())));
        edges.extend(ended);
        edges
    }
}
