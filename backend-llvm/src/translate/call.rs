//! Calls to functions and `anywhere` symbols, which are inlined when little of their tree applies.

use kcore::matching::Node;
use kcore::{RuleId, SymbolId, SymbolKind};
use kite_runtime::{Register, Routine};

use super::partial::Form;
use super::term::Position;
use super::{Partial, Paths, Scope, Translator};
use crate::ir::{Exit, FunctionId, Op};

/// The most that an inlined tree may cost. It falls with each level of inlining.
pub const INLINE_COST: usize = 48;
/// A tree this cheap, such as a sort test, is smaller than a call.
const TRIVIAL_COST: usize = 8;
const DIRECTED_REPEATS: usize = 2;
const INLINE_DEPTH: usize = 12;
/// Past this many instructions, a function inlines only what is trivial.
const CROWDED: usize = 1500;

impl<'p> Translator<'p> {
    pub fn call(
        &mut self,
        symbol: SymbolId,
        arguments: Vec<Partial>,
        rule: RuleId,
        position: Position,
    ) -> Paths {
        if let Some(existing) = self.existing(symbol, &arguments) {
            return self.path(existing);
        }
        if let Some(paths) = self.precompute(symbol, &arguments) {
            return paths;
        }
        let equations = &self.plan.functions[&symbol];
        let scope = Scope::new(&equations.tree, arguments, rule);
        let depth = self.inlined.len();
        let limit = if self.stretch() > CROWDED {
            TRIVIAL_COST
        } else {
            TRIVIAL_COST.max(INLINE_COST >> (depth / 2))
        };
        let repeats = self.inlined.iter().filter(|&&outer| outer == symbol).count();
        // What the program says mostly picks one equation, and that is seldom the one that recurses.
        let is_directed = self.program.is_some()
            && repeats < DIRECTED_REPEATS
            && scope.subjects.iter().any(|&subject| {
                self.as_constant(subject).is_some() || matches!(self.form(subject), Form::Part(_))
            });
        let is_plain = depth < INLINE_DEPTH && (is_directed || (!equations.calls_itself && repeats == 0));
        if is_plain && self.cost(&scope, equations.tree.root, limit, |_| false).is_some()
            || self.unrolls(&scope)
        {
            return self.equations(symbol, scope, position);
        }
        let (callee, arguments) = (FunctionId::Equations(symbol), self.pass(symbol, &scope.subjects));
        let sort = self.plan.theory.signature.symbols[symbol].sort;
        let (representation, heads) = (self.plan.representation(sort), self.plan.heads.of(sort));
        self.name_caller(rule);
        match position {
            Position::Tail { hole } if callee == self.function.id => self.repeat(symbol, arguments, hole),
            Position::Tail { hole: None } if representation == self.function.result => {
                self.exit(Exit::TailCall { callee, arguments });
            }
            _ => {
                let var = self.define(representation, heads, Op::Call { callee, arguments });
                let value = self.dynamic(var, heads);
                return self.path(value);
            }
        }
        Paths::new()
    }

    /// Reports a rule that is sure to apply, if the code is observed. No call can then be worked out early.
    pub fn observe(&mut self, rule: RuleId) {
        if self.plan.is_observed {
            let rule = self.number(rule.0.into());
            self.effect(Op::Routine(Routine::Observe, vec![rule]));
        }
    }

    pub fn name_caller(&mut self, rule: RuleId) {
        let rule = self.number(rule.0.into());
        self.store(Register::Caller, rule);
    }

    /// Runs the tree of `symbol` on the subjects of `scope`.
    pub fn equations(&mut self, symbol: SymbolId, mut scope: Scope<'p>, position: Position) -> Paths {
        let (tree, caller) = (scope.tree, scope.rule);
        let is_own_body = self.function.id == FunctionId::Equations(symbol) && self.inlined.is_empty();
        self.inlined.push(symbol);
        let (mut walk, mut paths) = (self.start_walk(tree.root), Paths::new());
        while let Some(node) = self.next_node(&mut walk) {
            match &tree.nodes[node] {
                Node::Apply { rule, right, .. } => {
                    scope.rule = *rule;
                    self.observe(*rule);
                    self.pin(right, &scope);
                    paths.extend(self.paths(right, &scope, position));
                    scope.rule = caller;
                }
                Node::Fail if self.plan.theory.signature.symbols[symbol].kind == SymbolKind::Anywhere => {
                    let unchanged = self.partial(Form::Node(symbol, scope.subjects.clone()));
                    paths.extend(self.path(unchanged));
                }
                Node::Fail => {
                    if !is_own_body {
                        self.name_caller(caller);
                    }
                    let arguments = scope.subjects.iter().map(|&subject| self.boxed(subject)).collect();
                    self.exit(Exit::Fail(Routine::NoMatch, symbol, arguments));
                }
                _ => self.advance(&mut walk, node, &mut scope),
            }
        }
        self.inlined.pop();
        paths
    }
}
