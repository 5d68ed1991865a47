//! IR to LLVM. A unit refers to the runtime, to constants and to other units only by name.

mod builder;
mod builtin;
mod bytes;
mod control;
mod integer;
mod map;
mod memory;
mod wide;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use inkwell::GlobalVisibility;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::types::IntType;
use inkwell::values::{FunctionValue, PhiValue};
use kcore::{Table, Term};
pub use kite_runtime::Effort;
use kite_runtime::{Register, Representation, Routine};

use crate::ir::{Address, BlockId, Constant, Exit, Function, FunctionId, Op, Var};
use builder::{Block, Builder, Int, Odds, add_attribute, function_type, result_of};

const WORD: isize = size_of::<u64>() as isize;

/// LLVM's numbers for calling conventions.
const C: u32 = 0;
/// A call in tail position never grows the stack, whatever its arguments.
const TAIL: u32 = 18;
/// No register is saved, so passing from one piece to the next is a bare jump.
const PRESERVE_NONE: u32 = 21;

/// Returns the module, and the constants that it names.
pub fn module<'c>(
    context: &'c Context,
    functions: &[Function],
    effort: Effort,
) -> (Module<'c>, Vec<(String, Term)>) {
    let (module, constants) = (context.create_module("kite"), RefCell::default());
    for function in functions {
        let bits = |representation| integer_type(context, representation);
        let parameters = function.parameters().iter().map(|&var| bits(function.vars[var].representation));
        let declared = declare(&module, function.id, bits(function.result), parameters);
        let b = Builder::new(context, &module, declared);
        let state = declared.get_first_param().expect("every function takes the state").into_int_value();
        let widest =
            function.ops().map(|op| if let Op::Builtin { arguments, .. } = op { arguments.len() } else { 0 });
        let widest =
            widest.chain(function.blocks.values().map(|block| block.exit.uses().len())).max().unwrap_or(0);
        let (scratch, reserved) = (b.reserve(widest), b.reserve(1));
        let limbs = (effort == Effort::Optimised).then(|| b.reserve(wide::OPERAND_WORDS));
        let bail = function.fallback.map(|_| b.block());
        let (blocks, vars) =
            (function.blocks.ids().map(|_| b.block()).collect(), function.vars.ids().map(|_| None).collect());
        let phis = function.blocks.ids().map(|_| Vec::new()).collect();
        let constants = &constants;
        Emitter {
            b,
            function,
            effort,
            is_cold: Cell::new(false),
            state,
            scratch,
            reserved,
            limbs,
            bail,
            blocks,
            phis,
            vars,
            constants,
        }
        .body();
    }
    (module, constants.into_inner().into_iter().collect())
}

fn integer_type(context: &Context, representation: Representation) -> IntType<'_> {
    match representation {
        Representation::Bits { width, .. } => builder::bits(context, width),
        Representation::Value | Representation::Raw => context.i64_type(),
    }
}

/// How many words an argument is passed as. It is never passed whole: under the tail convention, LLVM's callers
/// round up the stack for a wide integer and its callees do not, so the two disagree on how much to pop.
fn passed_words(argument: IntType) -> u32 {
    argument.get_bit_width().div_ceil(64)
}

fn declare<'c>(
    module: &Module<'c>,
    id: FunctionId,
    result: IntType<'c>,
    parameters: impl Iterator<Item = IntType<'c>>,
) -> FunctionValue<'c> {
    module.get_function(&id.name()).unwrap_or_else(|| {
        let word = module.get_context().i64_type();
        let words = 1 + parameters.map(passed_words).sum::<u32>();
        let function =
            module.add_function(&id.name(), function_type(result, vec![word; words as usize]), None);
        function.set_call_conventions(match id {
            FunctionId::Equations(_) => TAIL,
            FunctionId::Run | FunctionId::Call(_) | FunctionId::Query => C,
            _ => PRESERVE_NONE,
        });
        function.as_global_value().set_visibility(GlobalVisibility::Hidden);
        add_attribute(function, "nounwind");
        function
    })
}

struct Emitter<'c, 'm> {
    b: Builder<'c, 'm>,
    function: &'m Function,
    effort: Effort,
    /// Whether the code being written seldom runs.
    is_cold: Cell<bool>,
    state: Int<'c>,
    /// Room for the arguments of a builtin.
    scratch: Int<'c>,
    /// See [`Op::Reserve`].
    reserved: Int<'c>,
    /// Room for the operands of wide arithmetic, in optimised code.
    limbs: Option<Int<'c>>,
    /// See [`Function::fallback`].
    bail: Option<Block<'c>>,
    blocks: Table<BlockId, Block<'c>>,
    phis: Table<BlockId, Vec<PhiValue<'c>>>,
    vars: Table<Var, Option<Int<'c>>>,
    constants: &'m RefCell<BTreeMap<String, Term>>,
}

impl<'c> Emitter<'c, '_> {
    fn body(mut self) {
        let function = self.function;
        let mut words = self.b.function.get_param_iter().skip(1);
        for &var in function.parameters() {
            let (b, whole) = (&self.b, self.type_of(var));
            let parts = (0..passed_words(whole)).zip(&mut words).map(|(index, word)| {
                let part = b.resize(word.into_int_value(), whole.get_bit_width(), false);
                if index == 0 { part } else { b.shl(part, 64 * u64::from(index)) }
            });
            self.vars[var] = parts.reduce(|low, high| b.or(low, high));
        }
        self.check_depth();
        self.b.jump(self.blocks[BlockId(0)]);
        for (id, block) in function.blocks.iter().skip(1) {
            self.b.enter(self.blocks[id]);
            for &parameter in &block.parameters {
                let phi = self.b.phi(self.type_of(parameter));
                self.vars[parameter] = Some(phi.as_basic_value().into_int_value());
                self.phis[id].push(phi);
            }
        }
        for (id, block) in function.blocks.iter() {
            self.b.enter(self.blocks[id]);
            self.is_cold.set(block.cold);
            for instruction in &block.instructions {
                let value = self.op(&instruction.op, instruction.result);
                if let Some(result) = instruction.result {
                    self.vars[result] = value;
                }
            }
            self.exit(&block.exit);
        }
        if let Some((bail, callee)) = self.bail.zip(function.fallback) {
            self.b.enter(bail);
            self.exit(&Exit::TailCall { callee, arguments: function.parameters().to_vec() });
        }
    }

    fn get(&self, var: Var) -> Int<'c> {
        self.vars[var].expect("a variable is defined before it is used")
    }

    /// Whether to call the runtime to count references and allocate, which takes less code.
    fn saves_room(&self) -> bool {
        self.effort == Effort::Quick || self.is_cold.get()
    }

    fn bail(&self) -> Block<'c> {
        self.bail.expect("only a function with a fallback speculates")
    }

    fn all(&self, vars: &[Var]) -> Vec<Int<'c>> {
        vars.iter().map(|&var| self.get(var)).collect()
    }

    fn with_state(&self, arguments: &[Var]) -> Vec<Int<'c>> {
        let words = self.all(arguments).into_iter().flat_map(|whole| {
            (0..passed_words(whole.get_type())).map(move |index| {
                let part = if index == 0 { whole } else { self.b.lshr(whole, 64 * u64::from(index)) };
                self.b.resize(part, 64, false)
            })
        });
        [self.state].into_iter().chain(words).collect()
    }

    fn representation(&self, var: Var) -> Representation {
        self.function.vars[var].representation
    }

    fn type_of(&self, var: Var) -> IntType<'c> {
        integer_type(self.b.context, self.representation(var))
    }

    fn op(&self, op: &Op, result: Option<Var>) -> Option<Int<'c>> {
        let b = &self.b;
        match op {
            Op::Store(address, value) => {
                let ((address, offset), words) =
                    (self.address(*address), self.representation(*value).words());
                b.store(address, offset, b.resize(self.get(*value), 64 * words as u32, false));
            }
            Op::Retain(var) => self.retain(self.get(*var)),
            Op::Release(var) => self.release(self.get(*var)),
            Op::Adopt(_) => {}
            Op::Guard(comparison, operands) => {
                let next = b.block();
                self.compare(*comparison, *operands, [next, self.bail()], Odds::Likely);
                b.enter(next);
            }
            Op::Small(var) => {
                b.require(self.is_small(self.get(*var)), self.bail(), Odds::Likely);
                return Some(self.get(*var));
            }
            Op::Dismantle { node, arity, kept } => {
                return Some(self.dismantle(self.get(*node), *arity, kept, result.is_some()));
            }
            Op::Routine(routine, arguments) => {
                return Some(self.collection_routine(*routine, &self.all(arguments)));
            }
            _ => return Some(self.value(op, result?)),
        }
        None
    }

    fn value(&self, op: &Op, result: Var) -> Int<'c> {
        let b = &self.b;
        match op {
            Op::Constant(Constant::Word(word)) => b.word(*word),
            Op::Constant(Constant::Bits(bits)) => {
                self.type_of(result).const_int_arbitrary_precision(&[bits.as_words(), &[0]].concat())
            }
            Op::Constant(Constant::Pooled(term)) => self.pooled(term),
            Op::Constant(Constant::Part(part)) => {
                b.load(self.external(kite_runtime::PARTS), part.0 as isize * WORD)
            }
            Op::Entrance([subject, counter]) => self.entrance(self.get(*subject), self.get(*counter)),
            Op::Load(address) => {
                let (address, offset) = self.address(*address);
                b.load_bits(self.type_of(result).get_bit_width(), address, offset)
            }
            Op::Add(var, amount) => b.add(self.get(*var), *amount as u64),
            Op::Reserve => self.reserved,
            Op::Field { of, index, .. } => b.load(self.object(self.get(*of)), memory::field(*index)),
            Op::FieldAddress { of, index } => b.add(self.object(self.get(*of)), memory::field(*index) as u64),
            Op::Construct { symbol, fields, cell } => {
                self.construct(*symbol, &self.all(fields), cell.map(|cell| self.get(cell)))
            }
            Op::Convert(var) => match self.representation(result) {
                Representation::Bits { width, .. } => self.unbox(self.get(*var), width),
                _ => self.boxed(*var),
            },
            Op::Call { callee, arguments } => result_of(self.call(*callee, arguments, self.type_of(result))),
            Op::CallAt { address, arguments } => {
                result_of(b.call_sibling(self.get(*address), &self.with_state(arguments)))
            }
            Op::LoadBits { bytes, start, length } => {
                let bits =
                    self.load_big_endian(self.byte_address(self.get(*bytes), self.get(*start)), *length);
                b.resize(bits, self.type_of(result).get_bit_width(), false)
            }
            Op::StoreBits { bytes, start, bits } => {
                self.store_bits(self.get(*bytes), self.get(*start), self.get(*bits))
            }
            Op::Decode(bits, encoding) => self.decode(self.get(*bits), *encoding),
            Op::Encode(integer, encoding) => {
                self.encode(self.get(*integer), self.type_of(result).get_bit_width(), *encoding)
            }
            Op::Builtin { .. } => self.builtin(op, result),
            _ => unreachable!("`op` has dealt with the instructions that need no result"),
        }
    }

    fn address(&self, address: Address) -> (Int<'c>, isize) {
        match address {
            Address::State(offset) => (self.state, offset as isize * WORD),
            Address::Offset(base, offset) => (self.get(base), offset * WORD),
        }
    }

    fn register(&self, register: Register) -> Int<'c> {
        self.b.load(self.state, register.offset() as isize * WORD)
    }

    fn call(
        &self,
        callee: FunctionId,
        arguments: &[Var],
        result: IntType<'c>,
    ) -> inkwell::values::CallSiteValue<'c> {
        let callee = declare(self.b.module, callee, result, arguments.iter().map(|&var| self.type_of(var)));
        self.b.call(callee, &self.with_state(arguments))
    }

    fn routine(&self, routine: Routine, arguments: &[Int<'c>]) -> Int<'c> {
        let (module, word) = (self.b.module, self.b.context.i64_type());
        let function = module.get_function(routine.name()).unwrap_or_else(|| {
            let function = module.add_function(
                routine.name(),
                function_type(word, vec![word; 1 + arguments.len()]),
                None,
            );
            add_attribute(function, "nounwind");
            add_attribute(function, "nonlazybind");
            function
        });
        result_of(self.b.call(function, &[&[self.state], arguments].concat()))
    }

    /// The address of data that the loader provides.
    fn external(&self, name: &str) -> Int<'c> {
        let global = self.b.module.get_global(name).unwrap_or_else(|| {
            let global = self.b.module.add_global(self.b.context.i64_type().array_type(0), None, name);
            global.set_constant(true);
            global.set_visibility(GlobalVisibility::Hidden);
            global
        });
        self.b.address_of(global.as_pointer_value())
    }

    fn pooled(&self, term: &Term) -> Int<'c> {
        let name = format!("constant.{}", kite_runtime::digest(term));
        let value = self.b.load(self.external(&name), 0);
        self.constants.borrow_mut().entry(name).or_insert_with(|| term.clone());
        value
    }

    /// Puts `values` side by side, and returns their address.
    fn array(&self, values: &[Int<'c>]) -> Int<'c> {
        values.iter().zip(0..).for_each(|(&value, index)| self.b.store(self.scratch, index * WORD, value));
        self.scratch
    }

    fn check_depth(&self) {
        let FunctionId::Equations(symbol) = self.function.id else { return };
        // A result too wide for registers is returned through memory, and LLVM then makes no tail call.
        let calls_in_tail = self.function.result.words() > 2 && self.function.callees().next().is_some();
        if calls_in_tail || self.function.ops().any(|op| matches!(op, Op::Call { .. })) {
            let (b, overflow) = (&self.b, self.b.block());
            b.require(
                b.ult(self.register(Register::RecursionLimit), b.stack_pointer()),
                overflow,
                Odds::Likely,
            );
            let rest = b.here();
            b.enter(overflow);
            self.exit(&Exit::Fail(Routine::TooDeep, symbol, self.function.parameters().to_vec()));
            b.enter(rest);
        }
    }
}
