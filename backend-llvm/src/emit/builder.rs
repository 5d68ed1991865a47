//! A thin layer over inkwell, in which everything is an integer and nothing can fail.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::basic_block::BasicBlock;
use inkwell::context::Context;
use inkwell::intrinsics::Intrinsic;
use inkwell::module::Module;
use inkwell::types::{BasicMetadataTypeEnum, FunctionType, IntType};
use inkwell::values::{
    BasicMetadataValueEnum, BasicValue, CallSiteValue, FunctionValue, InstructionOpcode, IntValue,
    PointerValue,
};
use inkwell::{AddressSpace, IntPredicate};

pub type Int<'c> = IntValue<'c>;
pub type Block<'c> = BasicBlock<'c>;

const BUILDER: &str = "the builder is inside a block, and the operands' types agree";

/// How often a branch is expected to be taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Odds {
    Likely,
    Unlikely,
    Unknown,
}

pub struct Builder<'c, 'm> {
    pub context: &'c Context,
    pub module: &'m Module<'c>,
    pub function: FunctionValue<'c>,
    llvm: inkwell::builder::Builder<'c>,
}

macro_rules! binary {
    ($($name:ident $opcode:ident)*) => {$(
        pub fn $name(&self, a: Int<'c>, b: impl Operand<'c>) -> Int<'c> {
            self.binary(InstructionOpcode::$opcode, a, b.like(a))
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident $predicate:ident)*) => {$(
        pub fn $name(&self, a: Int<'c>, b: impl Operand<'c>) -> Int<'c> {
            self.compare(IntPredicate::$predicate, a, b.like(a))
        }
    )*};
}

/// A second operand: a value, or a number that takes the type of the first.
pub trait Operand<'c> {
    fn like(self, first: Int<'c>) -> Int<'c>;
}

impl<'c> Operand<'c> for Int<'c> {
    fn like(self, _: Int<'c>) -> Int<'c> {
        self
    }
}

impl<'c> Operand<'c> for u64 {
    fn like(self, first: Int<'c>) -> Int<'c> {
        first.get_type().const_int(self, false)
    }
}

pub fn bits(context: &Context, width: u32) -> IntType<'_> {
    let width = std::num::NonZeroU32::new(width).expect("a machine integer has at least one bit");
    context.custom_width_int_type(width).expect("wider machine integers are boxed")
}

pub fn add_attribute(function: FunctionValue, name: &str) {
    let attribute =
        function.get_type().get_context().create_enum_attribute(Attribute::get_named_enum_kind_id(name), 0);
    function.add_attribute(AttributeLoc::Function, attribute);
}

pub fn function_type<'c>(
    result: IntType<'c>,
    parameters: impl IntoIterator<Item = IntType<'c>>,
) -> FunctionType<'c> {
    result.fn_type(&parameters.into_iter().map(BasicMetadataTypeEnum::from).collect::<Vec<_>>(), false)
}

impl<'c, 'm> Builder<'c, 'm> {
    pub fn new(context: &'c Context, module: &'m Module<'c>, function: FunctionValue<'c>) -> Self {
        let builder = Builder { context, module, function, llvm: context.create_builder() };
        builder.enter(builder.block());
        builder
    }

    pub fn bits(&self, width: u32) -> IntType<'c> {
        bits(self.context, width)
    }

    pub fn word(&self, word: u64) -> Int<'c> {
        self.context.i64_type().const_int(word, false)
    }

    binary! { add Add sub Sub mul Mul and And or Or xor Xor shl Shl lshr LShr ashr AShr sdiv SDiv srem SRem }
    comparisons! { eq EQ ne NE ult ULT slt SLT sgt SGT }

    pub fn binary(&self, opcode: InstructionOpcode, a: Int<'c>, b: Int<'c>) -> Int<'c> {
        self.llvm.build_binop(opcode, a, b, "").expect(BUILDER).into_int_value()
    }

    pub fn compare(&self, predicate: IntPredicate, a: Int<'c>, b: Int<'c>) -> Int<'c> {
        self.llvm.build_int_compare(predicate, a, b, "").expect(BUILDER)
    }

    pub fn not(&self, value: Int<'c>) -> Int<'c> {
        self.llvm.build_not(value, "").expect(BUILDER)
    }

    pub fn select(&self, condition: Int<'c>, then: Int<'c>, otherwise: Int<'c>) -> Int<'c> {
        self.llvm.build_select(condition, then, otherwise, "").expect(BUILDER).into_int_value()
    }

    /// Truncates or extends.
    pub fn resize(&self, value: Int<'c>, width: u32, signed: bool) -> Int<'c> {
        self.llvm.build_int_cast_sign_flag(value, self.bits(width), signed, "").expect(BUILDER)
    }

    /// The result of `sadd`, `ssub` or `smul`, and whether it overflowed.
    pub fn overflowing(&self, operation: &str, a: Int<'c>, b: Int<'c>) -> (Int<'c>, Int<'c>) {
        let pair = self.intrinsic(&format!("llvm.{operation}.with.overflow"), a.get_type().into(), &[a, b]);
        let pair = pair.try_as_basic_value().unwrap_basic().into_struct_value();
        let part = |index| self.llvm.build_extract_value(pair, index, "").expect(BUILDER).into_int_value();
        (part(0), part(1))
    }

    /// The bytes of `value` in the opposite order. It has an even number of them.
    pub fn swap_bytes(&self, value: Int<'c>) -> Int<'c> {
        result_of(self.intrinsic("llvm.bswap", value.get_type().into(), &[value]))
    }

    pub fn stack_pointer(&self) -> Int<'c> {
        let call =
            self.intrinsic("llvm.stacksave", self.context.ptr_type(AddressSpace::default()).into(), &[]);
        self.address_of(call.try_as_basic_value().unwrap_basic().into_pointer_value())
    }

    fn intrinsic(
        &self,
        name: &str,
        on: inkwell::types::BasicTypeEnum<'c>,
        arguments: &[Int<'c>],
    ) -> CallSiteValue<'c> {
        let function =
            Intrinsic::find(name).and_then(|intrinsic| intrinsic.get_declaration(self.module, &[on]));
        self.call(function.expect("LLVM has this intrinsic"), arguments)
    }

    pub fn address_of(&self, pointer: PointerValue<'c>) -> Int<'c> {
        self.llvm.build_ptr_to_int(pointer, self.context.i64_type(), "").expect(BUILDER)
    }

    fn pointer(&self, address: Int<'c>, offset: isize) -> PointerValue<'c> {
        let pointer = self
            .llvm
            .build_int_to_ptr(address, self.context.ptr_type(AddressSpace::default()), "")
            .expect(BUILDER);
        if offset == 0 {
            return pointer;
        }
        // SAFETY: this only writes an address computation, with one index as a byte type needs.
        unsafe { self.llvm.build_gep(self.context.i8_type(), pointer, &[self.word(offset as u64)], "") }
            .expect(BUILDER)
    }

    /// Loads `width` bits from `offset` bytes past `address`, which need not be aligned.
    pub fn load_bits(&self, width: u32, address: Int<'c>, offset: isize) -> Int<'c> {
        let value = self.llvm.build_load(self.bits(width), self.pointer(address, offset), "").expect(BUILDER);
        value.as_instruction_value().and_then(|load| load.set_alignment(1).ok()).expect(BUILDER);
        value.into_int_value()
    }

    pub fn load(&self, address: Int<'c>, offset: isize) -> Int<'c> {
        self.load_bits(64, address, offset)
    }

    pub fn store(&self, address: Int<'c>, offset: isize, value: Int<'c>) {
        let store = self.llvm.build_store(self.pointer(address, offset), value).expect(BUILDER);
        store.set_alignment(1).expect(BUILDER);
    }

    /// The address of some words in the function's frame. It is called in the first block.
    pub fn reserve(&self, words: usize) -> Int<'c> {
        self.address_of(
            self.llvm.build_alloca(self.context.i64_type().array_type(words as u32), "").expect(BUILDER),
        )
    }

    pub fn call(&self, function: FunctionValue<'c>, arguments: &[Int<'c>]) -> CallSiteValue<'c> {
        let arguments: Vec<BasicMetadataValueEnum> =
            arguments.iter().map(|&argument| argument.into()).collect();
        let call = self.llvm.build_call(function, &arguments, "").expect(BUILDER);
        call.set_call_convention(function.get_call_conventions());
        call
    }

    /// Calls the function at `address`, which has the type and convention of this one.
    pub fn call_sibling(&self, address: Int<'c>, arguments: &[Int<'c>]) -> CallSiteValue<'c> {
        let arguments: Vec<BasicMetadataValueEnum> =
            arguments.iter().map(|&argument| argument.into()).collect();
        let call =
            self.llvm.build_indirect_call(self.function.get_type(), self.pointer(address, 0), &arguments, "");
        let call = call.expect(BUILDER);
        call.set_call_convention(self.function.get_call_conventions());
        call
    }

    pub fn block(&self) -> Block<'c> {
        self.context.append_basic_block(self.function, "")
    }

    pub fn enter(&self, block: Block<'c>) {
        self.llvm.position_at_end(block);
    }

    pub fn here(&self) -> Block<'c> {
        self.llvm.get_insert_block().expect(BUILDER)
    }

    pub fn jump(&self, target: Block<'c>) {
        self.llvm.build_unconditional_branch(target).expect(BUILDER);
    }

    pub fn branch(&self, condition: Int<'c>, then: Block<'c>, otherwise: Block<'c>, odds: Odds) {
        let branch = self.llvm.build_conditional_branch(condition, then, otherwise).expect(BUILDER);
        let weights = match odds {
            Odds::Likely => [2000, 1],
            Odds::Unlikely => [1, 2000],
            Odds::Unknown => return,
        };
        let [then, otherwise] = weights.map(|weight| self.context.i32_type().const_int(weight, false).into());
        let weights = self.context.metadata_node(&[
            self.context.metadata_string("branch_weights").into(),
            then,
            otherwise,
        ]);
        branch.set_metadata(weights, self.context.get_kind_id("prof")).expect(BUILDER);
    }

    /// Goes on in a new block if `condition` holds, and to `otherwise` if not.
    pub fn require(&self, condition: Int<'c>, otherwise: Block<'c>, odds: Odds) {
        let next = self.block();
        self.branch(condition, next, otherwise, odds);
        self.enter(next);
    }

    pub fn when(&self, condition: Int<'c>, odds: Odds, then: impl FnOnce()) {
        let after = self.block();
        self.require(condition, after, odds);
        then();
        self.jump(after);
        self.enter(after);
    }

    pub fn switch(&self, value: Int<'c>, cases: &[(Int<'c>, Block<'c>)], otherwise: Block<'c>) {
        self.llvm.build_switch(value, otherwise, cases).expect(BUILDER);
    }

    pub fn phi(&self, of: IntType<'c>) -> inkwell::values::PhiValue<'c> {
        self.llvm.build_phi(of, "").expect(BUILDER)
    }

    /// Joins open blocks, each with a value, and goes on from there with that value.
    pub fn join(&self, arms: &[(Block<'c>, Int<'c>)]) -> Int<'c> {
        let after = self.block();
        for &(block, _) in arms {
            self.enter(block);
            self.jump(after);
        }
        self.enter(after);
        let phi = self.phi(arms[0].1.get_type());
        arms.iter().for_each(|(block, value)| phi.add_incoming(&[(value, *block)]));
        phi.as_basic_value().into_int_value()
    }

    pub fn choose(
        &self,
        condition: Int<'c>,
        odds: Odds,
        then: impl FnOnce() -> Int<'c>,
        otherwise: impl FnOnce() -> Int<'c>,
    ) -> Int<'c> {
        let other = self.block();
        self.require(condition, other, odds);
        let first = then();
        let first = (self.here(), first);
        self.enter(other);
        let second = otherwise();
        self.join(&[first, (self.here(), second)])
    }

    pub fn ret(&self, value: Int<'c>) {
        self.llvm.build_return(Some(&value)).expect(BUILDER);
    }

    pub fn unreachable(&self) {
        self.llvm.build_unreachable().expect(BUILDER);
    }
}

pub fn result_of(call: CallSiteValue) -> Int {
    call.try_as_basic_value().unwrap_basic().into_int_value()
}
