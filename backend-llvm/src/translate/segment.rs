//! A specialised function: fusion that follows the program from one site through as many more as it can.
//!
//! The instruction or term at each site is known, so decoding and dispatch leave no code. What the steps push and
//! pop stays in variables, and the state is written once, where the function jumps to the next.

use std::collections::VecDeque;

use kcore::matching::NodeId;
use kcore::{RuleId, SymbolId};
use kite_runtime::{DEEPEST_ASSUMED, Place, Representation, Site, StackId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::partial::{Depth, Form};
use super::point::Point;
use super::region::Region;
use super::step::{State, Stepper};
use super::{Edge, Partial, Scope, Stepping, Translator};
use crate::ir::{Exit, Function, FunctionId};
use crate::plan::{Control, Watch};

/// Past this many instructions, a function ends at the next site where another may start.
const LONG: usize = 900;
const LONGEST: usize = 1300;
/// Past this many, it does not repeat what another function has.
const SHORT: usize = 300;
/// How often one function may pass through a site, for calls from different places.
const MOST_VISITS: usize = 6;

/// A path that has come to the end of an instruction, or to a term of the program.
pub struct Arrival<'p> {
    pub edge: Edge,
    pub state: State,
    pub scope: Scope<'p>,
}

/// A path that is at a site.
struct Visit<'p> {
    arrival: Arrival<'p>,
    point: Point,
    /// The points that it has passed.
    trail: Vec<Point>,
}

struct Segment<'r, 's, 'p> {
    region: &'r mut Region<'p>,
    stepper: Stepper<'s, 'p>,
    /// The node of the step tree that a path is at, when it is at a site.
    node: NodeId,
    pending: VecDeque<Visit<'p>>,
    /// For each point that has been passed, the return addresses that were on the stacks each time.
    passed: FxHashMap<Point, Vec<Vec<Site>>>,
    /// The sites that have been left in the state, and that a computed jump may come to.
    mentioned: FxHashSet<Site>,
}

/// A function that leaves everything to general code.
pub fn stand_in(region: &Region, id: FunctionId) -> Function {
    let mut out = Translator::new(region.plan, id, Representation::Raw);
    let tops = out.top_parameters();
    out.continue_at(FunctionId::Piece(region.steps.site_node()), &tops);
    out.finish()
}

/// The function for `point`, and whether it is worth entering.
pub fn translate<'p>(region: &mut Region<'p>, id: FunctionId, point: &Point) -> (Function, bool) {
    let (steps, node) = (region.steps, region.steps.site_node());
    let mut out = Translator::new(region.plan, id, Representation::Raw);
    (out.is_alone, out.program) = (true, Some(region.program));
    let tops = out.top_parameters();
    out.speculate(FunctionId::Fallback(node));
    // Handlers take it for granted that integers are small. Elsewhere that may be wrong on every round.
    let has_handlers = steps.pieces.decoders.contains_key(&node);
    if !has_handlers {
        out.commit();
    }
    match &steps.watch {
        Watch::Fetch(fetch) => out.know_position(fetch, point.site),
        Watch::Top(control) => {
            out.know_items(Depth { stack: control.stack, top: tops[control.stack], depth: 0 }, point)
        }
        Watch::Nothing => return (stand_in(region, id), false),
    }
    let mut stepper = Stepper::new(&mut out, steps, Stepping::Fused);
    let is_control = |&stack: &StackId| match &steps.watch {
        Watch::Top(control) => stack == control.stack,
        _ => region.plan.layout.stacks[stack].cons == SymbolId::THEN,
    };
    stepper.controls = region.plan.layout.stacks.ids().filter(is_control).collect();
    let (state, Some(scope)) = stepper.assume(node, tops.clone()) else {
        return (stand_in(region, id), false);
    };
    let arrival = Arrival { edge: stepper.out.leave(), state, scope };
    let (pending, passed, mentioned) = Default::default();
    let mut segment = Segment { region, stepper, node, pending, passed, mentioned };
    segment.visit(Visit { arrival, point: point.clone(), trail: Vec::new() });
    while let Some(visit) = segment.pending.pop_front() {
        segment.visit(visit);
    }
    let Segment { stepper: Stepper { taken, .. }, mentioned, .. } = segment;
    let escaped = out
        .escaped
        .iter()
        .filter(|_| point.site.counter.is_none())
        .map(|&subject| Site { subject, counter: None });
    let mut mentioned: Vec<Site> =
        mentioned.into_iter().chain(escaped).filter(|&site| region.is_warm(site)).collect();
    mentioned.sort_unstable();
    mentioned.into_iter().for_each(|site| _ = region.function_at(Point::at(site)));
    region.work += out.size;
    let goes_on = |exit: &Exit| {
        matches!(exit, Exit::Enter { .. })
            || matches!(
                exit,
                Exit::TailCall {
                    callee: FunctionId::Segment(_) | FunctionId::Enter | FunctionId::Handler(..),
                    ..
                }
            )
    };
    if !out.conclude(|exit| !has_handlers || goes_on(exit), &tops) {
        return (stand_in(region, id), false);
    }
    (out.finish(), point.site.counter.is_some() || taken > 0)
}

impl<'p> Segment<'_, '_, 'p> {
    /// Takes the steps from one site to the next, or ends the path there.
    fn visit(
        &mut self,
        Visit { arrival: Arrival { edge, mut state, mut scope }, point, mut trail }: Visit<'p>,
    ) {
        self.stepper.out.enter(edge);
        let context = self.context(&state, point.site);
        if !trail.is_empty() && self.ends_at(&point, &context, &state) {
            // General code can enter a loop only if its head knows of nothing under it.
            let point = if trail.contains(&point) { Point::at(point.site) } else { point };
            let function = self.region.function_at(point);
            return self.jump(function, &state, context);
        }
        self.region.covered.insert(point.site);
        let mut is_conditional = false;
        if let Some(byte) = self.stepper.known_byte(self.node, &mut scope) {
            let habit = self.region.habits.of(self.region.plan, self.region.steps, self.node, byte);
            if !habit.is_light {
                let next = Site { counter: point.site.counter.map(|counter| counter + 1), ..point.site };
                self.mentioned.insert(next);
                return self.jump(FunctionId::Handler(self.node, byte), &state, context);
            }
            is_conditional = habit.is_conditional;
        }
        self.passed.entry(point.clone()).or_default().push(context);
        trail.push(point.clone());
        state.applied.clear();
        self.stepper.site_head = Some(self.region.program.parts[point.site.subject].head());
        self.stepper.out.begin_stretch();
        self.stepper.walk(self.node, state, scope, true);
        self.sort_arrivals(point.site, &trail, is_conditional);
    }

    /// Deals with the paths that have come out of `from`.
    fn sort_arrivals(&mut self, from: Site, trail: &[Point], is_conditional: bool) {
        let mut visits = Vec::new();
        for Arrival { edge, state, scope } in std::mem::take(&mut self.stepper.arrivals) {
            self.stepper.out.enter(edge);
            match self.point(&state) {
                Some(point) => {
                    let arrival = Arrival { edge: self.stepper.out.leave(), state, scope };
                    visits.push(Visit { arrival, point, trail: trail.to_vec() });
                }
                None => {
                    let context = self.context(&state, from);
                    self.mentioned.extend(context);
                    let tops = self.stepper.out.write_back(&state);
                    self.stepper.out.jump_to_site(self.region.steps, &tops);
                }
            }
        }
        let can_bail = |visit: &&Visit| visit.arrival.edge.known.can_bail;
        let unchanged: Vec<Site> = visits.iter().filter(can_bail).map(|visit| visit.point.site).collect();
        let has_choice = is_conditional && visits.len() > 1;
        for visit in visits {
            // Where another path gets to the same site with nothing changed, this one is taken to be the exception.
            let is_exception = !can_bail(&&visit) && unchanged.contains(&visit.point.site);
            if is_exception || (has_choice && !self.region.is_warm(visit.point.site)) {
                self.stepper.out.enter(visit.arrival.edge);
                self.stepper.leave_for(self.node, &visit.arrival.state);
            } else {
                self.pending.push_back(visit);
            }
        }
    }

    fn ends_at(&mut self, point: &Point, context: &[Site], state: &State) -> bool {
        let size = self.stepper.out.size;
        let is_repeat =
            |earlier: &Vec<Vec<Site>>| earlier.len() >= MOST_VISITS || earlier.iter().any(|it| it == context);
        let is_shared = context.is_empty() && self.region.has_function_at(point);
        let has_handlers = self.region.steps.pieces.decoders.contains_key(&self.node);
        self.passed.get(point).is_some_and(is_repeat)
            || (is_shared && size > SHORT)
            || size > if self.region.is_warm(point.site) { LONG } else { LONGEST }
            || (has_handlers && !self.stepper.out.known.can_bail)
            || self.has_dug_deep(state)
    }

    /// Whether so much has been popped that the next instruction may reach further than can be assumed.
    fn has_dug_deep(&mut self, state: &State) -> bool {
        self.operand_stacks(state).into_iter().any(|(items, rest)| {
            matches!(*self.stepper.out.form(rest), Form::Tail(at) if at.depth > items.len() + DEEPEST_ASSUMED / 4)
        })
    }

    /// For each stack that is not for control: the items that have been pushed, and what they lie on.
    fn operand_stacks(&mut self, state: &State) -> Vec<(Vec<Partial>, Partial)> {
        let Stepper { out, controls, .. } = &mut self.stepper;
        let stacks = out.plan.layout.stacks.iter().filter(|(id, _)| !controls.contains(id));
        let split = |(id, stack): (StackId, &kite_runtime::Stack)| {
            let (mut items, mut list) = (Vec::new(), out.content(state, &Place::Stack(id))?);
            while let Form::Node(symbol, fields) = out.form(list)
                && *symbol == stack.cons
            {
                items.push(fields[0]);
                list = fields[1];
            }
            Some((items, list))
        };
        stacks.filter_map(split).collect()
    }

    /// The constants on the stacks that may be return addresses in the code of `site`.
    fn context(&mut self, state: &State, site: Site) -> Vec<Site> {
        let items = site
            .counter
            .map(|_| self.operand_stacks(state))
            .into_iter()
            .flatten()
            .flat_map(|(items, _)| items);
        let counters = items.filter_map(|item| self.stepper.out.as_number(item));
        counters
            .map(|counter| Site { counter: Some(counter), ..site })
            .filter(|&site| self.region.is_warm(site))
            .collect()
    }

    fn jump(&mut self, function: FunctionId, state: &State, context: Vec<Site>) {
        self.mentioned.extend(context);
        let tops = self.stepper.out.write_back(state);
        self.stepper.out.continue_at(function, &tops);
    }

    /// Where a path has arrived, unless that is known only at run time.
    fn point(&mut self, state: &State) -> Option<Point> {
        let out = &mut *self.stepper.out;
        match &self.region.steps.watch {
            Watch::Fetch(fetch) => {
                let code = out.content(state, &Place::Slot(fetch.code))?;
                let (_, subject) = out.code.filter(|(known, _)| *known == code)?;
                let counter = out.content(state, &Place::Slot(fetch.counter))?;
                Some(Point::at(Site { subject, counter: Some(out.as_number(counter)?) }))
            }
            Watch::Top(control) => out.point_of(control, state),
            Watch::Nothing => None,
        }
    }
}

impl<'p> Stepper<'_, 'p> {
    /// In specialised code: sets a path aside if the top of `control` is a term of the program, and leaves it to
    /// general code unless that is sure to be something else. It says whether to go on.
    pub fn stays_off_sites(&mut self, control: &Control, state: &State) -> bool {
        let list = self.out.content(state, &Place::Stack(control.stack));
        let Some((item, _)) = list.and_then(|list| self.out.first_item(control.stack, list)) else {
            return true;
        };
        let heads = self.out.heads(item);
        match self.out.form(item) {
            Form::Part(_) if heads.is_subset(&control.code) => {
                let scope = Scope::new(&self.steps.tree, vec![state.configuration], RuleId::NONE);
                self.arrivals.push(Arrival { edge: self.out.leave(), state: state.clone(), scope });
                false
            }
            _ if heads.single().is_some() || heads.is_subset(&control.results) => true,
            _ => {
                // A variable may hold anything, but mostly holds a result.
                let (results, others) = self.out.split(item, &control.results);
                if self.out.merge(others).is_some() {
                    self.leave_for(self.steps.tree.root, state);
                }
                self.out.merge(results).is_some()
            }
        }
    }
}
