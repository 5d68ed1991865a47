//! The typed intermediate representation: blocks with parameters, in single-assignment form.
//!
//! Blocks are numbered so that every edge leads forwards, but for the jumps that close loops. The
//! targets of a branch have no other predecessor. The code is first written as if memory were free;
//! [`own`] then adds the reference counting.

mod adoption;
mod display;
mod liveness;
mod ownership;
mod reachability;

use dashu_int::UBig;
use kcore::builtin::Passing;
use kcore::matching::NodeId;
use kcore::{Hook, RuleId, SymbolId, Table, Term, id};
use kite_runtime::{PartId, Representation, Routine};
use serde::Serialize;

id!(pub Var);
id!(pub BlockId);

/// Removes dead code, and makes explicit who owns each value and when it is freed.
pub fn own(function: &mut Function) {
    liveness::remove_dead_code(function);
    adoption::hoist(function);
    ownership::insert(function);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum FunctionId {
    /// A function or `anywhere` symbol. It owns its arguments.
    Equations(SymbolId),
    /// The step tree from one node on. It takes the top of each stack, and returns why the run stopped.
    Piece(NodeId),
    /// The rule at a node that decodes a byte, for one value of it, fused with the steps that follow.
    Handler(NodeId, u8),
    /// Where speculative code that starts at a node bails out to.
    Fallback(NodeId),
    /// Steps that are specialised to a program, from one place in it on.
    Segment(u32),
    /// Goes on with the segment for the place that a run is at, if there is one.
    Enter,
    /// Refills the stacks and starts the step again.
    Refill,
    /// Counts a step, and starts the next.
    EndStep,
    /// Where the host starts stepping.
    Run,
    /// Where the host calls a symbol, with an array of values.
    Call(SymbolId),
    /// Where the host matches a query, or asks for every successor, with an array of one configuration.
    Query,
    /// Reports the successors by the rules of one priority, counted from the best, from one node on.
    Choice(u32, NodeId),
}

impl FunctionId {
    pub fn name(self) -> String {
        match self {
            FunctionId::Equations(symbol) => kite_runtime::Entry::Equations(symbol).name(),
            FunctionId::Piece(node) => format!("piece.{}", node.0),
            FunctionId::Handler(node, byte) => format!("handler.{}.{byte}", node.0),
            FunctionId::Fallback(node) => format!("fallback.{}", node.0),
            FunctionId::Choice(level, node) => format!("choice.{level}.{}", node.0),
            FunctionId::Segment(number) => format!("segment.{number}"),
            FunctionId::Enter => "enter".to_owned(),
            FunctionId::Refill => "refill".to_owned(),
            FunctionId::EndStep => "end_step".to_owned(),
            FunctionId::Run => kite_runtime::Entry::Run.name(),
            FunctionId::Call(symbol) => kite_runtime::Entry::Call(symbol).name(),
            FunctionId::Query => kite_runtime::Entry::Query.name(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Function {
    pub id: FunctionId,
    pub result: Representation,
    pub vars: Table<Var, VarKind>,
    /// The first block's parameters are the function's.
    pub blocks: Table<BlockId, Block>,
    /// What a speculative function tail-calls, with its own arguments, to bail out.
    pub fallback: Option<FunctionId>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct VarKind {
    pub representation: Representation,
    /// Whether it may point to a counted object.
    pub counted: bool,
    /// Whether it is sure to be a small integer.
    pub small: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Block {
    pub parameters: Vec<Var>,
    pub instructions: Vec<Instruction>,
    pub exit: Exit,
    pub cold: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Instruction {
    pub result: Option<Var>,
    pub op: Op,
}

#[derive(Clone, Debug, Serialize)]
pub enum Constant {
    Word(u64),
    Bits(UBig),
    /// Built when the code is loaded, and immortal.
    Pooled(Term),
    /// The same, for a part of the program that the code is specialised to.
    Part(PartId),
}

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Address {
    /// A word of the machine's state.
    State(usize),
    /// So many words from an address.
    Offset(Var, isize),
}

#[derive(Clone, Debug, Serialize)]
pub enum Op {
    Constant(Constant),
    /// Borrows what is stored.
    Load(Address),
    /// Takes over the reference that a loaded variable's place holds, since that place is vacated.
    Adopt(Var),
    Store(Address, Var),
    /// Adds to a raw number.
    Add(Var, i64),
    /// The address of a word that lasts until the function returns.
    Reserve,
    /// Borrows from the node.
    Field {
        of: Var,
        index: usize,
        arity: usize,
    },
    FieldAddress {
        of: Var,
        index: usize,
    },
    /// `cell` is the result of an [`Op::Dismantle`].
    Construct {
        symbol: SymbolId,
        fields: Vec<Var>,
        cell: Option<Var>,
    },
    /// Changes between a machine integer's value and its bits.
    Convert(Var),
    Call {
        callee: FunctionId,
        arguments: Vec<Var>,
    },
    /// Calls another version of this function.
    CallAt {
        address: Var,
        arguments: Vec<Var>,
    },
    /// It also releases the borrowed arguments in `released`, which costs nothing on a fast path. One that is
    /// `speculative` bails out unless its result is a small integer.
    Builtin {
        symbol: SymbolId,
        hook: Hook,
        rule: RuleId,
        arguments: Vec<Var>,
        released: u16,
        speculative: bool,
        /// Whether the first argument is sure to be a byte string, and no other is unboxed.
        on_bytes: bool,
    },
    /// Reads bytes that are [`Comparison::Within`] a byte string, as a big-endian machine integer.
    LoadBits {
        bytes: Var,
        start: Var,
        length: u32,
    },
    /// The reverse, which gives the changed byte string.
    StoreBits {
        bytes: Var,
        start: Var,
        bits: Var,
    },
    /// The integer that up to eight bytes stand for, given as they are loaded.
    Decode(Var, Encoding),
    /// The reverse, which keeps the low bytes.
    Encode(Var, Encoding),
    /// Bails out unless the comparison holds.
    Guard(Comparison, [Var; 2]),
    /// Bails out unless the integer is small, and gives it back.
    Small(Var),
    /// The address that the table of entrances has for the words of a subject and a counter, or null.
    Entrance([Var; 2]),
    Routine(Routine, Vec<Var>),
    Retain(Var),
    Release(Var),
    /// Releases a node and takes over the fields in `kept`. Its result, if any, is the node's memory when
    /// that was the last reference, and otherwise null.
    Dismantle {
        node: Var,
        arity: usize,
        kept: Vec<(usize, Var)>,
    },
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Encoding {
    pub is_big_endian: bool,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Comparison {
    /// The same bits.
    Same,
    /// Less, without sign.
    Below,
    /// The first has every bit that the second has.
    Covers,
    /// Equal values.
    Equal,
    /// A lesser integer.
    Less,
    /// The byte string has so many bytes from this position on.
    Within(u32),
}

#[derive(Clone, Debug, Serialize)]
pub struct Case {
    pub heads: Vec<SymbolId>,
    /// Whether each head stands for just one word.
    pub constants_only: bool,
    pub target: BlockId,
}

#[derive(Clone, Debug, Default, Serialize)]
pub enum Exit {
    #[default]
    Unreachable,
    Jump(BlockId, Vec<Var>),
    If {
        comparison: Comparison,
        operands: [Var; 2],
        then: BlockId,
        otherwise: BlockId,
    },
    Switch {
        on: Var,
        may_be_integer: bool,
        cases: Vec<Case>,
        otherwise: BlockId,
    },
    /// Like a switch, but on whole words.
    Select {
        on: Var,
        cases: Vec<(u64, BlockId)>,
        otherwise: BlockId,
    },
    Return(Var),
    TailCall {
        callee: FunctionId,
        arguments: Vec<Var>,
    },
    /// Tail-calls the piece that this switch of the step tree has for the head of `on`.
    Dispatch {
        switch: NodeId,
        on: Var,
        tops: Vec<Var>,
    },
    /// Tail-calls the [`FunctionId::Handler`] that the rule at this node has for `byte`.
    Decode {
        rule: NodeId,
        byte: Var,
        tops: Vec<Var>,
    },
    /// Tail-calls a [`FunctionId::Segment`].
    Enter {
        address: Var,
        tops: Vec<Var>,
    },
    /// See [`Function::fallback`].
    Bail,
    /// Reports, through [`Routine::NoMatch`] or [`Routine::TooDeep`], a call that has no value.
    Fail(Routine, SymbolId, Vec<Var>),
}

/// How an instruction or an exit uses a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Borrow,
    Consume,
}

fn all(vars: &[Var], how: Use) -> Vec<(Var, Use)> {
    vars.iter().map(|&var| (var, how)).collect()
}

fn some(vars: &[Var], consumes: impl Fn(usize) -> bool) -> Vec<(Var, Use)> {
    let how = |index| if consumes(index) { Use::Consume } else { Use::Borrow };
    vars.iter().enumerate().map(|(index, &var)| (var, how(index))).collect()
}

impl Address {
    fn uses(self) -> Vec<(Var, Use)> {
        match self {
            Address::State(_) => Vec::new(),
            Address::Offset(base, _) => vec![(base, Use::Borrow)],
        }
    }
}

impl Op {
    pub fn uses(&self) -> Vec<(Var, Use)> {
        match self {
            Op::Constant(_) | Op::Reserve => Vec::new(),
            Op::Load(address) => address.uses(),
            Op::Store(address, value) => [address.uses(), vec![(*value, Use::Consume)]].concat(),
            Op::Adopt(var) | Op::Add(var, _) | Op::Convert(var) | Op::Retain(var) | Op::Small(var) => {
                vec![(*var, Use::Borrow)]
            }
            Op::Decode(var, _) | Op::Encode(var, _) => vec![(*var, Use::Borrow)],
            Op::Field { of, .. } | Op::FieldAddress { of, .. } => vec![(*of, Use::Borrow)],
            Op::LoadBits { bytes, start, .. } => all(&[*bytes, *start], Use::Borrow),
            Op::StoreBits { bytes, start, bits } => some(&[*bytes, *start, *bits], |index| index == 0),
            Op::Guard(_, operands) | Op::Entrance(operands) => all(operands, Use::Borrow),
            Op::Release(var) | Op::Dismantle { node: var, .. } => vec![(*var, Use::Consume)],
            Op::Construct { fields: vars, .. } | Op::Call { arguments: vars, .. } => all(vars, Use::Consume),
            Op::CallAt { address, arguments } => {
                [all(arguments, Use::Consume), vec![(*address, Use::Borrow)]].concat()
            }
            Op::Builtin { hook, arguments, .. } => {
                some(arguments, |index| hook.parameters().get(index) == Some(&Passing::Take))
            }
            Op::Routine(routine, arguments) => some(arguments, |index| routine.consumes(index)),
        }
    }

    fn may_bail(&self) -> bool {
        matches!(self, Op::Guard(..) | Op::Small(_) | Op::Builtin { speculative: true, .. })
    }

    /// Whether it can go when its result is not used.
    fn is_removable(&self) -> bool {
        match self {
            Op::Constant(_) | Op::Load(_) | Op::Add(..) | Op::Reserve | Op::Convert(_) => true,
            Op::Field { .. } | Op::FieldAddress { .. } | Op::Construct { .. } | Op::LoadBits { .. } => true,
            Op::Routine(routine, _) => routine.is_pure(),
            _ => false,
        }
    }
}

impl Exit {
    pub fn uses(&self) -> Vec<(Var, Use)> {
        match self {
            Exit::Unreachable | Exit::Bail => Vec::new(),
            Exit::Jump(_, arguments) | Exit::TailCall { arguments, .. } => all(arguments, Use::Consume),
            Exit::If { operands, .. } => all(operands, Use::Borrow),
            Exit::Switch { on, .. } | Exit::Select { on, .. } => vec![(*on, Use::Borrow)],
            Exit::Return(var) => vec![(*var, Use::Consume)],
            Exit::Dispatch { on, tops, .. }
            | Exit::Decode { byte: on, tops, .. }
            | Exit::Enter { address: on, tops } => {
                [all(tops, Use::Borrow), vec![(*on, Use::Borrow)]].concat()
            }
            Exit::Fail(_, _, arguments) => all(arguments, Use::Borrow),
        }
    }

    pub fn successors(&self) -> Vec<BlockId> {
        match self {
            Exit::Jump(target, _) => vec![*target],
            Exit::If { then, otherwise, .. } => vec![*then, *otherwise],
            Exit::Switch { cases, otherwise, .. } => {
                cases.iter().map(|case| case.target).chain([*otherwise]).collect()
            }
            Exit::Select { cases, otherwise, .. } => {
                cases.iter().map(|case| case.1).chain([*otherwise]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether the machine is abandoned here, so that nothing needs tidying.
    fn is_failure(&self) -> bool {
        matches!(self, Exit::Unreachable | Exit::Fail(..))
    }
}

impl Function {
    pub fn parameters(&self) -> &[Var] {
        &self.blocks[BlockId(0)].parameters
    }

    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.blocks.values().flat_map(|block| &block.instructions).map(|instruction| &instruction.op)
    }

    /// A measure of how long it takes to compile.
    pub fn size(&self) -> usize {
        self.blocks.values().map(|block| block.instructions.len() + 1).sum()
    }

    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        let calls = self.ops().filter_map(|op| match op {
            Op::Call { callee, .. } => Some(*callee),
            _ => None,
        });
        calls.chain(self.fallback).chain(self.blocks.values().filter_map(|block| match block.exit {
            Exit::TailCall { callee, .. } => Some(callee),
            _ => None,
        }))
    }

    /// The switches and decoding rules whose tables it jumps through.
    pub fn dispatches(&self) -> impl Iterator<Item = NodeId> {
        self.blocks.values().filter_map(|block| match block.exit {
            Exit::Dispatch { switch: node, .. } | Exit::Decode { rule: node, .. } => Some(node),
            _ => None,
        })
    }
}
