//! Decision trees to IR, by partial evaluation.
//!
//! The translator runs a tree on values that it knows only in part. A test that it can decide leaves no
//! code, and a constructor is allocated only if it has to be stored. Running a function's tree on known
//! arguments is inlining; running the step tree on a rule's right side is fusion.

mod branch;
mod bytes;
mod call;
mod collection;
mod cost;
mod force;
mod function;
mod fusion;
mod handler;
mod integer;
mod knowledge;
mod offset;
mod partial;
mod places;
mod point;
mod poll;
mod precompute;
mod program;
mod region;
mod segment;
mod speculation;
mod step;
mod successors;
mod term;
mod walk;
mod write_back;

use kcore::matching::{EntryId, Heads, Tree};
use kcore::{RuleId, SymbolId, Table};
use kite_runtime::{PartId, Register, Representation, Routine, Slot};
use rustc_hash::FxHashMap;

pub use function::{equations, host_call, query};
pub use handler::{Habits, fallback, handler};
pub use kite_runtime::Stepping;
pub use poll::enter;
pub use precompute::Precomputed;
pub use region::specialise;
pub use step::{end_step, piece, refill, run};
pub use successors::{choice, successors};

use crate::ir::{
    self, Address, Block, BlockId, Constant, Exit, Function, FunctionId, Instruction, Op, Var, VarKind,
};
use crate::plan::Plan;
use knowledge::Knowledge;
use partial::{Depth, Partial, Partials};
use program::KnownProgram;

/// Writes one function.
struct Translator<'p> {
    plan: &'p Plan<'p>,
    function: Function,
    partials: Partials,
    /// The block being written, and what holds at its end.
    block: BlockId,
    known: Knowledge,
    /// The functions whose trees are being run, outermost first.
    inlined: Vec<SymbolId>,
    recursion: Option<function::Recursion>,
    /// Whether the focus is taken to be the only entry of its collection.
    is_alone: bool,
    /// Instructions so far.
    size: usize,
    /// The operands of each sum of integers.
    sums: FxHashMap<Partial, [Partial; 2]>,
    speculation: speculation::Speculation,
    /// The calls that are left, if this only works out the value of one.
    fuel: Option<usize>,
    /// The program, if the code is specialised to one.
    program: Option<&'p KnownProgram<'p>>,
    /// What a code cell holds, if the program is in one.
    code: Option<(Partial, PartId)>,
    /// What some slots, and some items of a stack, are known to hold at the start.
    origins: FxHashMap<Slot, Partial>,
    items: FxHashMap<Depth, Partial>,
    /// The parts that have been needed as values.
    escaped: Vec<PartId>,
}

/// A block that is still open, with what holds at its end.
struct Edge {
    block: BlockId,
    known: Knowledge,
}

/// The ways in which a term can finish, each with its value.
type Paths = Vec<(Edge, Partial)>;

/// What the occurrences of one run of a tree stand for.
#[derive(Clone)]
struct Scope<'p> {
    tree: &'p Tree,
    subjects: Vec<Partial>,
    /// The key and value of each selected entry.
    entries: FxHashMap<EntryId, (Partial, Partial)>,
    /// The rule to name if something fails.
    rule: RuleId,
}

impl<'p> Scope<'p> {
    fn new(tree: &'p Tree, subjects: Vec<Partial>, rule: RuleId) -> Self {
        Scope { tree, subjects, entries: FxHashMap::default(), rule }
    }
}

impl<'p> Translator<'p> {
    fn new(plan: &'p Plan<'p>, id: FunctionId, result: Representation) -> Self {
        let mut function =
            Function { id, result, vars: Table::default(), blocks: Table::default(), fallback: None };
        let block = function.blocks.push(Block::default());
        let (partials, known, sums, speculation, origins, items) = Default::default();
        Translator {
            plan,
            function,
            partials,
            block,
            known,
            inlined: Vec::new(),
            recursion: None,
            is_alone: false,
            size: 0,
            sums,
            speculation,
            fuel: None,
            program: None,
            code: None,
            origins,
            items,
            escaped: Vec::new(),
        }
    }

    fn finish(mut self) -> Function {
        ir::own(&mut self.function);
        self.function
    }

    /// A new variable for a value with one of these heads.
    fn var(&mut self, representation: Representation, heads: &Heads) -> Var {
        let counted = representation == Representation::Value && !heads.is_subset(&self.plan.immediate);
        self.function.vars.push(VarKind { representation, counted, small: false })
    }

    fn uncounted_var(&mut self, representation: Representation) -> Var {
        self.function.vars.push(VarKind { representation, counted: false, small: false })
    }

    fn push(&mut self, result: Option<Var>, op: Op) {
        self.size += 1;
        self.known.can_bail = self.known.can_bail && !self.commits(result, &op);
        self.function.blocks[self.block].instructions.push(Instruction { result, op });
    }

    fn effect(&mut self, op: Op) {
        self.push(None, op);
    }

    fn define(&mut self, representation: Representation, heads: &Heads, op: Op) -> Var {
        let var = self.var(representation, heads);
        self.push(Some(var), op);
        var
    }

    fn uncounted(&mut self, representation: Representation, op: Op) -> Var {
        let var = self.uncounted_var(representation);
        self.push(Some(var), op);
        var
    }

    fn raw(&mut self, op: Op) -> Var {
        self.uncounted(Representation::Raw, op)
    }

    fn number(&mut self, number: i64) -> Var {
        self.raw(Op::Constant(Constant::Word(number as u64)))
    }

    fn routine(&mut self, routine: Routine, arguments: &[Var], heads: &Heads) -> Var {
        self.define(Representation::Value, heads, Op::Routine(routine, arguments.to_vec()))
    }

    fn load(&mut self, register: Register) -> Var {
        self.raw(Op::Load(Address::State(register.offset())))
    }

    fn store(&mut self, register: Register, value: Var) {
        self.effect(Op::Store(Address::State(register.offset()), value));
    }

    /// Ends the current block. Nothing can be written until another is entered.
    fn exit(&mut self, exit: Exit) {
        self.size += 1;
        self.function.blocks[self.block].exit = exit;
    }

    /// Sets the current block aside, open.
    fn leave(&mut self) -> Edge {
        Edge { block: self.block, known: std::mem::take(&mut self.known) }
    }

    fn enter(&mut self, edge: Edge) {
        (self.block, self.known) = (edge.block, edge.known);
    }

    /// A new block that starts with what is known now.
    fn fork(&mut self) -> Edge {
        let cold = self.function.blocks[self.block].cold;
        let block = self.function.blocks.push(Block { cold, ..Block::default() });
        self.note_block(block);
        Edge { block, known: self.known.clone() }
    }

    fn mark_cold(&mut self, edges: &[Edge]) {
        edges.iter().for_each(|edge| self.function.blocks[edge.block].cold = true);
    }

    /// Carries on where `edges` meet. `None`, here and in all that calls this, means that control never
    /// gets there.
    fn merge(&mut self, mut edges: Vec<Edge>) -> Option<()> {
        if edges.len() == 1 {
            return edges.pop().map(|edge| self.enter(edge));
        }
        self.merge_with(edges.into_iter().map(|edge| (edge, Vec::new())).collect(), Vec::new())
    }

    fn merge_with(&mut self, edges: Vec<(Edge, Vec<Var>)>, parameters: Vec<Var>) -> Option<()> {
        edges.first()?;
        let cold = edges.iter().all(|(edge, _)| self.function.blocks[edge.block].cold);
        let owns = parameters.iter().any(|&parameter| self.function.vars[parameter].counted);
        self.block = self.function.blocks.push(Block { parameters, cold, ..Block::default() });
        let known = edges.into_iter().map(|(edge, arguments)| {
            self.function.blocks[edge.block].exit = Exit::Jump(self.block, arguments);
            edge.known
        });
        self.known = known.reduce(Knowledge::meet)?;
        self.known.can_bail &= !owns;
        self.note_block(self.block);
        Some(())
    }

    /// Starts a loop whose variables begin as `initial`, and returns its head and those variables.
    fn start_loop(&mut self, initial: &[Var]) -> (BlockId, Vec<Var>) {
        let parameters: Vec<Var> =
            initial.iter().map(|&var| self.function.vars.push(self.function.vars[var])).collect();
        // A later round may come after a change.
        self.known.can_bail = false;
        let edge = self.leave();
        self.merge_with(vec![(edge, initial.to_vec())], parameters.clone());
        (self.block, parameters)
    }

    fn parameter(&mut self, var: Var) -> Var {
        self.function.blocks[BlockId(0)].parameters.push(var);
        var
    }
}
