//! The IR as text, for `kite check --emit ir`.

use std::fmt::{self, Display, Write};

use itertools::Itertools;
use kcore::{Signature, SymbolId};

use super::{Address, BlockId, Constant, Exit, Function, FunctionId, Op, Var};

impl Display for Var {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

impl Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Address::State(offset) => write!(f, "state[{offset}]"),
            Address::Offset(base, offset) => write!(f, "{base}[{offset}]"),
        }
    }
}

impl Function {
    pub fn display(&self, signature: &Signature) -> String {
        let names = Names(signature);
        let mut text = format!("{}:\n", names.function(self.id));
        for (id, block) in self.blocks.iter() {
            let _ = writeln!(
                text,
                "  {id}({}):{}",
                list(&block.parameters),
                if block.cold { " cold" } else { "" }
            );
            for instruction in &block.instructions {
                let result = instruction.result.map(|result| format!("{result} = ")).unwrap_or_default();
                let _ = writeln!(text, "    {result}{}", names.op(&instruction.op));
            }
            let _ = writeln!(text, "    {}", names.exit(&block.exit));
        }
        text
    }
}

fn list(vars: &[Var]) -> String {
    vars.iter().join(", ")
}

struct Names<'s>(&'s Signature);

impl Names<'_> {
    fn symbol(&self, symbol: SymbolId) -> &str {
        &self.0.symbols[symbol].name
    }

    fn function(&self, id: FunctionId) -> String {
        match id {
            FunctionId::Equations(symbol) => self.symbol(symbol).to_owned(),
            FunctionId::Call(symbol) => format!("call {}", self.symbol(symbol)),
            _ => id.name(),
        }
    }

    fn op(&self, op: &Op) -> String {
        match op {
            Op::Constant(Constant::Word(word)) => format!("{word:#x}"),
            Op::Constant(Constant::Bits(bits)) => format!("bits {bits}"),
            Op::Constant(Constant::Pooled(term)) => {
                format!("constant {}", kcore::print::term(self.0, term, &Default::default()))
            }
            Op::Constant(Constant::Part(part)) => format!("part {}", part.0),
            Op::Entrance(site) => format!("entrance({})", list(site)),
            Op::Load(address) => address.to_string(),
            Op::Adopt(var) => format!("adopt {var}"),
            Op::Store(address, var) => format!("{address} <- {var}"),
            Op::Add(var, amount) => format!("{var} + {amount}"),
            Op::Reserve => "reserve".to_owned(),
            Op::Field { of, index, .. } => format!("{of}.{index}"),
            Op::FieldAddress { of, index } => format!("&{of}.{index}"),
            Op::Construct { symbol, fields, cell } => {
                let cell = cell.map(|cell| format!(" in {cell}")).unwrap_or_default();
                format!("new {}({}){cell}", self.symbol(*symbol), list(fields))
            }
            Op::Convert(var) => format!("convert {var}"),
            Op::Call { callee, arguments } => format!("call {}({})", self.function(*callee), list(arguments)),
            Op::CallAt { address, arguments } => format!("call {address}({})", list(arguments)),
            Op::Builtin { hook, arguments, speculative: true, .. } => {
                format!("{hook:?}({}) or bail", list(arguments))
            }
            Op::Builtin { hook, arguments, released: 0, .. } => format!("{hook:?}({})", list(arguments)),
            Op::Builtin { hook, arguments, released, .. } => {
                format!("{hook:?}({}) releasing {released:#b}", list(arguments))
            }
            Op::LoadBits { bytes, start, length } => format!("{length} bytes of {bytes} at {start}"),
            Op::StoreBits { bytes, start, bits } => format!("{bytes} with {bits} at {start}"),
            Op::Decode(bits, encoding) => format!("decode {bits} as {encoding:?}"),
            Op::Encode(integer, encoding) => format!("encode {integer} as {encoding:?}"),
            Op::Guard(comparison, operands) => format!("{comparison:?}({}) or bail", list(operands)),
            Op::Small(var) => format!("small {var} or bail"),
            Op::Routine(routine, arguments) => format!("{routine:?}({})", list(arguments)),
            Op::Retain(var) => format!("retain {var}"),
            Op::Release(var) => format!("release {var}"),
            Op::Dismantle { node, kept, .. } => {
                format!("dismantle {node} keeping {}", kept.iter().map(|k| k.1).join(", "))
            }
        }
    }

    fn exit(&self, exit: &Exit) -> String {
        match exit {
            Exit::Unreachable => "unreachable".to_owned(),
            Exit::Jump(target, arguments) => format!("jump {target}({})", list(arguments)),
            Exit::If { comparison, operands, then, otherwise } => {
                format!("if {comparison:?}({}) {then} else {otherwise}", list(operands))
            }
            Exit::Switch { on, cases, otherwise, .. } => {
                let case = |case: &super::Case| {
                    format!(
                        "{} -> {}",
                        case.heads.iter().map(|&head| self.symbol(head)).join(" | "),
                        case.target
                    )
                };
                format!("switch {on} {{ {} }} else {otherwise}", cases.iter().map(case).join(", "))
            }
            Exit::Select { on, cases, otherwise } => {
                let cases = cases.iter().map(|(word, target)| format!("{word:#x} -> {target}")).join(", ");
                format!("select {on} {{ {cases} }} else {otherwise}")
            }
            Exit::Return(var) => format!("return {var}"),
            Exit::TailCall { callee, arguments } => {
                format!("tail {}({})", self.function(*callee), list(arguments))
            }
            Exit::Dispatch { switch, on, tops } => format!("dispatch {on} at {}({})", switch.0, list(tops)),
            Exit::Decode { rule, byte, tops } => format!("decode {byte} at {}({})", rule.0, list(tops)),
            Exit::Enter { address, tops } => format!("enter {address}({})", list(tops)),
            Exit::Bail => "bail".to_owned(),
            Exit::Fail(routine, symbol, arguments) => {
                format!("{routine:?} {}({})", self.symbol(*symbol), list(arguments))
            }
        }
    }
}
