//! The code that reports every successor of a configuration. It works on a boxed configuration, which it never
//! changes, so each successor shares with it all that the rule left alone.

use kcore::matching::{EntryId, Node, NodeId, Selector, top_sort};
use kcore::{RuleId, SortId};
use kite_runtime::{Representation, Routine};

use super::{Partial, Scope, Translator};
use crate::ir::{Comparison, Exit, Function, FunctionId, Op};
use crate::plan::{Choices, Fact, Plan};

/// The way in for a host. It tries one priority after another, until one has a successor.
pub fn successors(plan: &Plan, levels: &[Choices]) -> Function {
    let mut this = Translator::new(plan, FunctionId::Query, Representation::Raw);
    let configuration = this.host_arguments(&[top_sort(plan.theory)])[0];
    for (choices, level) in levels.iter().zip(0..) {
        let (callee, arguments) =
            (FunctionId::Choice(level, choices.tree.root), vec![this.boxed(configuration)]);
        this.raw(Op::Call { callee, arguments });
        let operands = [this.raw(Op::Routine(Routine::CountSuccessors, Vec::new())), this.number(0)];
        let (none, some) = this.compare(Comparison::Same, operands);
        this.merge(some);
        this.return_nothing();
        this.merge(none);
    }
    this.return_nothing();
    this.finish()
}

/// The part of one priority's tree from `start` on. It takes the configuration, and the key and the value
/// that each enclosing loop is at.
pub fn choice<'p>(plan: &'p Plan<'p>, choices: &'p Choices, level: u32, start: NodeId) -> Function {
    let mut this = Translator::new(plan, FunctionId::Choice(level, start), Representation::Raw);
    let Choices { tree, ends, pieces } = choices;
    let Some(mut scope) = this.assume_start(choices, start) else { return this.finish() };
    let mut walk = this.start_walk(start);
    walk.pieces = Some(pieces);
    while let Some(node) = this.next_node(&mut walk) {
        match &tree.nodes[node] {
            _ if node == ends[&start] => this.return_nothing(),
            _ if node != start && ends.contains_key(&node) => {
                let entries = looping(choices, node).flat_map(|entry| <[_; 2]>::from(scope.entries[&entry]));
                let arguments = [scope.subjects[0]].into_iter().chain(entries);
                let arguments = arguments.map(|argument| this.boxed(argument)).collect();
                this.raw(Op::Call { callee: FunctionId::Choice(level, node), arguments });
                walk.reach(ends[&node], [this.leave()]);
            }
            Node::Apply { rule, right, otherwise } => {
                scope.rule = *rule;
                // What is made for one successor is not kept for the next.
                let known = this.known.clone();
                if let Some(successor) = this.value(right, &scope) {
                    let arguments = vec![this.number(rule.0.into()), this.boxed(successor)];
                    this.effect(Op::Routine(Routine::Successor, arguments));
                    this.known = known;
                    walk.reach(*otherwise, [this.leave()]);
                }
                scope.rule = RuleId::NONE;
            }
            _ => this.advance(&mut walk, node, &mut scope),
        }
    }
    this.finish()
}

/// The entries that loops around `start` select.
fn looping(choices: &Choices, start: NodeId) -> impl Iterator<Item = EntryId> {
    choices.pieces.starts[&start].iter().filter_map(|fact| match *fact {
        Fact::Selected(entry) if matches!(choices.tree.entries[entry].selector, Selector::Each(_)) => {
            Some(entry)
        }
        _ => None,
    })
}

impl<'p> Translator<'p> {
    /// Declares the parameters of the part at `start`, and takes on what the way there has shown.
    fn assume_start(&mut self, choices: &'p Choices, start: NodeId) -> Option<Scope<'p>> {
        let configuration = self.value_parameter(top_sort(self.plan.theory));
        let mut scope = Scope::new(&choices.tree, vec![configuration], RuleId::NONE);
        let loops: Vec<EntryId> = looping(choices, start).collect();
        let mut keys = Vec::new();
        for fact in &choices.pieces.starts[&start] {
            match fact {
                Fact::Head(occurrence, heads) => {
                    let subject = self.occurrence(*occurrence, &scope);
                    self.known.heads.insert(subject, self.heads(subject).intersection(heads));
                }
                Fact::Selected(entry) if loops.contains(entry) => {
                    let collection = self.occurrence(choices.tree.entries[*entry].collection, &scope);
                    let (key, value) = self.entry_sorts(collection);
                    let parts = (self.value_parameter(key), self.value_parameter(value));
                    scope.entries.insert(*entry, parts);
                }
                Fact::Selected(entry) => keys.push(self.select(*entry, &mut scope)?),
            }
        }
        self.known.present.extend(keys);
        Some(scope)
    }

    fn value_parameter(&mut self, sort: SortId) -> Partial {
        let heads = self.plan.heads.of(sort);
        let var = self.var(Representation::Value, heads);
        self.parameter(var);
        self.dynamic(var, heads)
    }

    pub fn return_nothing(&mut self) {
        let nothing = self.number(0);
        self.exit(Exit::Return(nothing));
    }
}
