//! Generates bytecode. Operands mostly make sense, so that a program runs for a while. Every result goes
//! into memory, which the program then returns, logs or hashes into storage.

use kite_ethereum::U256;
use revm::bytecode::opcode::*;
use revm::primitives::hardfork::SpecId;

use crate::scenario::Dice;

/// The bytes at the start of memory that hold results.
const RESULTS: usize = 512;

/// Where the input of a creation or of a precompile is put together.
pub const SCRATCH: usize = 2048;

pub struct Writer<'d> {
    pub dice: &'d mut Dice,
    code: Vec<u8>,
    results: usize,
    /// How many more times code may be nested in this, as a branch or as init code.
    nesting: u8,
}

/// Opcodes that came late are mostly kept from earlier forks, where they would only end the program.
fn first_fork(opcode: u8) -> SpecId {
    match opcode {
        DELEGATECALL => SpecId::HOMESTEAD,
        RETURNDATASIZE | RETURNDATACOPY | STATICCALL | REVERT => SpecId::BYZANTIUM,
        SHL | SHR | SAR | EXTCODEHASH | CREATE2 => SpecId::PETERSBURG,
        CHAINID | SELFBALANCE => SpecId::ISTANBUL,
        BASEFEE => SpecId::LONDON,
        PUSH0 => SpecId::SHANGHAI,
        BLOBHASH | BLOBBASEFEE | TLOAD | TSTORE | MCOPY => SpecId::CANCUN,
        CLZ => SpecId::OSAKA,
        _ => SpecId::FRONTIER,
    }
}

impl Writer<'_> {
    pub fn contract(dice: &mut Dice) -> Vec<u8> {
        Writer { dice, code: Vec::new(), results: 0, nesting: 2 }.body(14)
    }

    pub fn init_code(dice: &mut Dice) -> Vec<u8> {
        Writer { dice, code: Vec::new(), results: 0, nesting: 2 }.constructor()
    }

    fn nested(&mut self) -> Writer<'_> {
        Writer { dice: self.dice, code: Vec::new(), results: 0, nesting: self.nesting.saturating_sub(1) }
    }

    fn body(mut self, most: usize) -> Vec<u8> {
        (0..self.dice.random.usize(1..=most)).for_each(|_| self.statement());
        self.ending();
        self.code
    }

    fn constructor(mut self) -> Vec<u8> {
        if self.dice.one_in(4) {
            return self.body(4);
        }
        (0..self.dice.random.usize(..3)).for_each(|_| self.statement());
        let runtime = self.nested().body(3);
        let runtime = self.dice.mostly(runtime, &[vec![0xef], vec![0xef, 1, 0]]);
        self.write(SCRATCH, &runtime);
        let size = self.dice.mostly(runtime.len(), &[0, 24576, 24577]);
        self.apply(RETURN, &[SCRATCH, size]);
        self.code
    }

    pub fn push(&mut self, word: U256) {
        let size = word.byte_len().max(1);
        self.code.push(PUSH0 + size as u8);
        self.code.extend(&word.to_be_bytes::<32>()[32 - size..]);
    }

    /// The first operand ends up on top.
    pub fn apply(&mut self, opcode: u8, operands: &[usize]) {
        operands.iter().rev().for_each(|&operand| self.push(U256::from(operand)));
        self.code.push(opcode);
    }

    /// It also clears the rest of the last word.
    pub fn write(&mut self, start: usize, bytes: &[u8]) {
        for (index, word) in bytes.chunks(32).enumerate() {
            self.push(U256::from_be_slice(word) << (8 * (32 - word.len())));
            self.apply(MSTORE, &[start + 32 * index]);
        }
    }

    /// Moves the top of the stack among the results.
    pub fn keep(&mut self) {
        self.results = (self.results + 32) % RESULTS;
        self.apply(MSTORE, &[self.results]);
    }

    fn statement(&mut self) {
        match self.dice.random.u8(..40) {
            0..8 => self.any_of((ADD..=SIGNEXTEND).chain(LT..=CLZ)),
            8..14 => self.any_of((ADDRESS..=BLOBBASEFEE).chain([KECCAK256, PC, MSIZE, GAS])),
            14..17 => self
                .any_of([MLOAD, MSTORE, MSTORE8, MCOPY, POP, PUSH0, JUMPDEST].into_iter().chain(LOG0..=LOG4)),
            17..25 => self.any_of([SLOAD, SSTORE, SSTORE, SSTORE, TLOAD, TSTORE]),
            25..31 => self.any_of([CALL, CALL, CALLCODE, DELEGATECALL, STATICCALL]),
            31 => self.any_of(DUP1..=SWAP16),
            32..36 if self.nesting == 2 => self.call_precompile(),
            36..38 if self.nesting > 0 => self.create(),
            38 if self.nesting > 0 => self.branch(),
            39 if self.dice.one_in(4) => {
                let noise = self.dice.several(3, |dice| dice.random.u8(..));
                self.code.extend(noise);
            }
            _ => {}
        }
    }

    fn is_allowed(&mut self, opcode: u8) -> bool {
        first_fork(opcode) <= self.dice.spec || self.dice.one_in(20)
    }

    fn any_of(&mut self, opcodes: impl IntoIterator<Item = u8>) {
        let opcode = self.dice.pick(&Vec::from_iter(opcodes));
        if self.is_allowed(opcode) {
            let info = OpCode::new(opcode).unwrap();
            (0..info.inputs()).rev().for_each(|position| self.operand(opcode, position));
            self.code.push(opcode);
            (0..info.outputs()).for_each(|_| self.keep());
        }
    }

    fn operand(&mut self, opcode: u8, position: u8) {
        let dice = &mut *self.dice;
        let operand = match (opcode, position) {
            _ if dice.one_in(300) => dice.word(),
            (BALANCE | EXTCODESIZE | EXTCODECOPY | EXTCODEHASH | SELFDESTRUCT, 0)
            | (CALL | CALLCODE | DELEGATECALL | STATICCALL, 1) => dice.address().into_word().into(),
            (CALL | CALLCODE | DELEGATECALL | STATICCALL, 0) => {
                U256::from(dice.pick(&[0, 2301, 30_000, 200_000, 200_000]))
            }
            (CALL | CALLCODE, 2) => U256::from(dice.pick(&[0, 0, 1, 1001])),
            (SLOAD | SSTORE | TLOAD | TSTORE | BLOBHASH, _) => U256::from(dice.random.u8(..3)),
            (BLOCKHASH, _) => U256::from(dice.pick(&[0, 1, 2, 19, 20, 257, 258])),
            (RETURNDATACOPY, 1..) => U256::from(dice.mostly(0, &[1, 32])),
            (MLOAD | MSTORE | MSTORE8 | CALLDATALOAD, 0)
            | (LOG0..=LOG4, 0..2)
            | (
                KECCAK256
                | CALLDATACOPY
                | CODECOPY
                | EXTCODECOPY
                | RETURNDATACOPY
                | MCOPY
                | CALL..=STATICCALL,
                _,
            ) => {
                let most = dice.pick(&[0, 40, 200, 200, 900]);
                U256::from(dice.random.usize(..=most))
            }
            _ => dice.word(),
        };
        self.push(operand);
    }

    /// Creates a contract, and perhaps calls it.
    fn create(&mut self) {
        let init_code = self.nested().constructor();
        self.write(SCRATCH, &init_code);
        let (value, size) =
            (self.dice.pick(&[0, 0, 1, 1001]), self.dice.mostly(init_code.len(), &[0, 49152, 49153]));
        let is_salted = self.dice.one_in(2) && self.is_allowed(CREATE2);
        // The second of two salted creations collides with the first.
        for _ in 0..self.dice.mostly(1, &[2]) {
            match is_salted {
                true => self.apply(CREATE2, &[value, SCRATCH, size, 7]),
                false => self.apply(CREATE, &[value, SCRATCH, size]),
            }
        }
        if self.dice.one_in(2) {
            [64, RESULTS / 2, 0, 0, value].into_iter().for_each(|operand| self.push(U256::from(operand)));
            self.code.push(DUP6);
            self.apply(CALL, &[100_000]);
            self.keep();
        }
        self.keep();
    }

    /// Jumps over a statement, or not. Now and then it misses, and lands in the data of a `PUSH`.
    fn branch(&mut self) {
        let (condition, jump) = (self.dice.random.u8(..2), self.dice.pick(&[JUMPI, JUMPI, JUMP]));
        self.code.extend([PUSH1, condition, PUSH2, 0, 0, jump]);
        let hole = self.code.len() - 3;
        self.statement();
        self.code.extend([PUSH1, JUMPDEST, POP, JUMPDEST]);
        let target = self.code.len() - self.dice.mostly(1, &[2, 3]);
        self.code[hole..hole + 2].copy_from_slice(&(target as u16).to_be_bytes());
    }

    fn ending(&mut self) {
        match self.dice.random.u8(..16) {
            0..3 => {
                self.apply(KECCAK256, &[0, SCRATCH]);
                self.apply(SSTORE, &[9]);
            }
            3 => self.apply(LOG0, &[0, SCRATCH]),
            4..6 => self.any_of([SELFDESTRUCT]),
            6 if self.is_allowed(REVERT) => self.apply(REVERT, &[0, RESULTS]),
            7 => self.code.extend([PUSH32, 1]),
            _ => self.apply(RETURN, &[0, SCRATCH]),
        }
    }
}
