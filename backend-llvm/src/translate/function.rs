//! Whole functions. A call to itself in tail position, even under constructors, becomes a loop.

use kcore::matching::{Node, Tree};
use kcore::{Hook, RuleId, SortId, SymbolId, SymbolKind, Term};
use kite_runtime::{Representation, Routine};

use super::term::Position;
use super::{Partial, Paths, Scope, Translator};
use crate::ir::{Address, BlockId, Comparison, Exit, Function, FunctionId, Op, Var};
use crate::plan::Plan;

/// How many constructors one call may put around its own recursion. It stands in for the stack's limit.
const MOST_NESTED: i64 = 100_000_000;

/// The loop that a function's calls to itself go round.
#[derive(Clone, Copy)]
pub struct Recursion {
    head: BlockId,
    /// For a function that recurses under constructors: where its result is, and the rounds so far.
    nesting: Option<(Var, Var)>,
}

/// An `upgradable` function asks, each time round, whether there is better code to go on with.
pub fn equations(plan: &Plan, symbol: SymbolId, upgradable: bool) -> Function {
    let (declared, tree) = (&plan.theory.signature.symbols[symbol], &plan.functions[&symbol].tree);
    let mut this = Translator::new(plan, FunctionId::Equations(symbol), plan.representation(declared.sort));
    let mut initial: Vec<Var> = (declared.arguments.iter())
        .map(|&sort| {
            let var = this.var(plan.representation(sort), plan.heads.of(sort));
            this.parameter(var)
        })
        .collect();
    let nests = tree
        .nodes
        .values()
        .any(|node| matches!(node, Node::Apply { right, .. } if this.nests_in_tail(right)));
    let result = nests.then(|| this.raw(Op::Reserve));
    if let Some(result) = result {
        initial.extend([result, this.number(0)]);
    }
    let (head, mut variables) = this.start_loop(&initial);
    let extra = variables.split_off(declared.arguments.len());
    this.recursion = Some(Recursion { head, nesting: result.map(|result| (result, extra[1])) });
    let subjects =
        variables.iter().zip(&declared.arguments).map(|(&var, &sort)| this.dynamic(var, plan.heads.of(sort)));
    let (scope, position) =
        (Scope::new(tree, subjects.collect(), RuleId::NONE), Position::Tail { hole: extra.first().copied() });
    if upgradable {
        this.offer_upgrade(symbol, variables, position);
    }
    let paths = this.equations(symbol, scope, position);
    this.deliver(paths, position);
    this.finish()
}

/// The way in for a host, which passes and gets back values.
pub fn host_call(plan: &Plan, symbol: SymbolId) -> Function {
    let declared = &plan.theory.signature.symbols[symbol];
    let mut this = Translator::new(plan, FunctionId::Call(symbol), Representation::Value);
    let arguments = this.host_arguments(&declared.arguments);
    let (callee, arguments) = (FunctionId::Equations(symbol), this.pass(symbol, &arguments));
    let heads = plan.heads.of(declared.sort);
    let result = this.define(plan.representation(declared.sort), heads, Op::Call { callee, arguments });
    let result = this.dynamic(result, heads);
    let result = this.boxed(result);
    this.exit(Exit::Return(result));
    this.finish()
}

/// Reports every way in which a configuration matches.
pub fn query<'p>(plan: &'p Plan<'p>, tree: &'p Tree) -> Function {
    let mut this = Translator::new(plan, FunctionId::Query, Representation::Raw);
    let top = plan.theory.configuration.cells[plan.theory.configuration.top].symbol;
    let mut scope =
        Scope::new(tree, this.host_arguments(&[plan.theory.signature.symbols[top].sort]), RuleId::NONE);
    let mut walk = this.start_walk(tree.root);
    while let Some(node) = this.next_node(&mut walk) {
        match &tree.nodes[node] {
            Node::Apply { right, otherwise, .. } => {
                if let Some(answer) = this.value(right, &scope) {
                    let answer = this.boxed(answer);
                    this.effect(Op::Routine(Routine::Report, vec![answer]));
                    walk.reach(*otherwise, [this.leave()]);
                }
            }
            Node::Fail => this.return_nothing(),
            _ => this.advance(&mut walk, node, &mut scope),
        }
    }
    this.finish()
}

impl<'p> Translator<'p> {
    fn offer_upgrade(&mut self, symbol: SymbolId, arguments: Vec<Var>, position: Position) {
        let (function, null) = (self.number(symbol.0.into()), self.number(0));
        let address = self.raw(Op::Routine(Routine::Upgrade, vec![function]));
        let (stay, leave) = self.compare(Comparison::Same, [address, null]);
        self.merge(leave);
        let heads = self.plan.heads.of(self.plan.theory.signature.symbols[symbol].sort);
        let result = self.define(self.function.result, heads, Op::CallAt { address, arguments });
        let result = self.dynamic(result, heads);
        let paths = self.path(result);
        self.deliver(paths, position);
        self.merge(stay);
    }

    /// Takes over the values in the array that the host passes.
    pub fn host_arguments(&mut self, sorts: &[SortId]) -> Vec<Partial> {
        let array = self.uncounted_var(Representation::Raw);
        self.parameter(array);
        let argument = |(index, &sort): (usize, &SortId)| {
            let heads = self.plan.heads.of(sort);
            let var = self.take(Address::Offset(array, index as isize), sort);
            self.dynamic(var, heads)
        };
        sorts.iter().enumerate().map(argument).collect()
    }

    fn take(&mut self, address: Address, sort: SortId) -> Var {
        let var = self.define(Representation::Value, self.plan.heads.of(sort), Op::Load(address));
        self.effect(Op::Adopt(var));
        var
    }

    /// In tail position, returns the value of each path.
    pub fn deliver(&mut self, paths: Paths, position: Position) -> Paths {
        let Position::Tail { hole } = position else { return paths };
        for (edge, value) in paths {
            self.enter(edge);
            let mut var = self.force(value, self.function.result);
            if let Some((hole, (result, _))) =
                hole.zip(self.recursion.and_then(|recursion| recursion.nesting))
            {
                self.effect(Op::Store(Address::Offset(hole, 0), var));
                var = self.take(Address::Offset(result, 0), SortId::KITEM);
            }
            self.exit(Exit::Return(var));
        }
        Paths::new()
    }

    /// Goes round the function's loop again.
    pub fn repeat(&mut self, symbol: SymbolId, mut arguments: Vec<Var>, hole: Option<Var>) {
        let Some(Recursion { head, nesting }) = self.recursion else { return };
        if let Some((hole, (_, mut rounds))) = hole.zip(nesting) {
            if !self.function.blocks[head].parameters.contains(&hole) {
                rounds = self.raw(Op::Add(rounds, 1));
                let limit = self.number(MOST_NESTED);
                let (within, beyond) = self.compare(Comparison::Below, [rounds, limit]);
                self.merge(beyond);
                self.exit(Exit::Fail(Routine::TooDeep, symbol, arguments.clone()));
                self.merge(within);
            }
            arguments.extend([hole, rounds]);
        }
        self.exit(Exit::Jump(head, arguments));
    }

    /// Whether `term` is the function's own call, under any number of constructors.
    pub fn recurses_inside(&self, term: &Term) -> bool {
        let Term::Apply(symbol, arguments) = term else { return false };
        self.function.id == FunctionId::Equations(*symbol)
            || (self.plan.theory.signature.symbols[*symbol].kind == SymbolKind::Constructor
                && self.function.result == Representation::Value
                && arguments.iter().any(|argument| self.recurses_inside(argument)))
    }

    fn nests_in_tail(&self, term: &Term) -> bool {
        let Term::Apply(symbol, arguments) = term else { return false };
        match self.plan.theory.signature.symbols[*symbol].kind {
            SymbolKind::Constructor => self.recurses_inside(term),
            SymbolKind::Builtin(Hook::KequalIte) => {
                arguments.iter().skip(1).any(|branch| self.nests_in_tail(branch))
            }
            _ => false,
        }
    }

    /// Builds a constructor with a hole for the argument that recurses, and then fills that.
    pub fn construct_around(
        &mut self,
        symbol: SymbolId,
        arguments: &[Term],
        scope: &Scope<'p>,
        hole: Var,
    ) -> Option<Paths> {
        let index = arguments.iter().rposition(|argument| self.recurses_inside(argument))?;
        let (before, after) =
            (self.values(&arguments[..index], scope)?, self.values(&arguments[index + 1..], scope)?);
        let mut fields: Vec<Var> = before.into_iter().chain(after).map(|field| self.boxed(field)).collect();
        fields.insert(index, self.number(0));
        let node = self.define(
            Representation::Value,
            self.plan.heads.only(symbol),
            Op::Construct { symbol, fields, cell: None },
        );
        let inner = self.raw(Op::FieldAddress { of: node, index });
        self.effect(Op::Store(Address::Offset(hole, 0), node));
        Some(self.paths(&arguments[index], scope, Position::Tail { hole: Some(inner) }))
    }
}
