//! Generated EVM code, which computes with its three arguments, memory and storage, and returns a word.

use fastrand::Rng;

pub const ARGUMENTS: u8 = 3;

const ADD: u8 = 0x01;
const AND: u8 = 0x16;
const KECCAK256: u8 = 0x20;
const CALLDATALOAD: u8 = 0x35;
const CALLDATACOPY: u8 = 0x37;
const MLOAD: u8 = 0x51;
const MSTORE: u8 = 0x52;
const MSTORE8: u8 = 0x53;
const SLOAD: u8 = 0x54;
const SSTORE: u8 = 0x55;
const JUMPI: u8 = 0x57;
const JUMPDEST: u8 = 0x5b;
const MCOPY: u8 = 0x5e;
const PUSH1: u8 = 0x60;
const RETURN: u8 = 0xf3;
/// ADD, SUB, the comparisons, AND, OR and XOR.
const LINEAR: [u8; 12] = [0x01, 0x01, 0x03, 0x03, 0x10, 0x11, 0x12, 0x13, 0x14, 0x16, 0x17, 0x18];
/// SIGNEXTEND, BYTE and the shifts, whose first operand is a count.
const COUNTED: [u8; 5] = [0x0b, 0x1a, 0x1b, 0x1c, 0x1d];
/// MUL, DIV, SDIV, MOD and SMOD.
const SCALING: [u8; 5] = [0x02, 0x04, 0x05, 0x06, 0x07];
/// ISZERO and NOT.
const UNARY: [u8; 2] = [0x15, 0x19];

/// A small number, a mask, or a number at the edge of a range.
pub fn word(random: &mut Rng) -> [u8; 32] {
    let (mut word, edge) = ([0; 32], random.choice([0, 1, 12, 16, 24, 31]).unwrap());
    match random.u8(..8) {
        0..3 => word[31] = random.choice([0, 0, 1, 1, 2, 3, 31, 32, 33, 255]).unwrap(),
        3 => word[edge..].fill(0xff),
        4 => word[..=edge].fill(0xff),
        5 => word[edge] = random.choice([1, 0x7f, 0x80]).unwrap(),
        6 => word.fill(0xff),
        _ => random.fill(&mut word[edge..]),
    }
    word
}

pub fn program(random: &mut Rng) -> Vec<u8> {
    let mut writer = Writer { random, code: Vec::new() };
    (0..writer.random.usize(1..5)).for_each(|_| writer.statement());
    writer.expression(3);
    writer.code.extend([PUSH1, 0, MSTORE, PUSH1, 32, PUSH1, 0, RETURN]);
    writer.code
}

struct Writer<'r> {
    random: &'r mut Rng,
    code: Vec<u8>,
}

impl Writer<'_> {
    fn any(&mut self, bytes: &[u8]) {
        self.code.push(bytes[self.random.usize(..bytes.len())]);
    }

    fn push(&mut self, numbers: &[u8]) {
        self.code.push(PUSH1);
        self.any(numbers);
    }

    fn argument(&mut self) {
        self.code.extend([PUSH1, 32 * self.random.u8(..ARGUMENTS), CALLDATALOAD]);
    }

    fn offset(&mut self) {
        if self.random.u8(..6) == 0 {
            self.argument();
            self.code.extend([PUSH1, 0x3f, AND]);
        } else {
            self.push(&[0, 0, 0, 32, 32, 4, 31, 64]);
        }
    }

    fn digest(&mut self) {
        self.push(&[32, 32, 64, 20]);
        self.push(&[0, 0, 32]);
        self.code.push(KECCAK256);
    }

    fn slot(&mut self) {
        match self.random.u8(..4) {
            0 => self.push(&[0, 1]),
            1 => self.argument(),
            _ => {
                self.argument();
                self.code.extend([PUSH1, 0, MSTORE]);
                self.digest();
                self.push(&[0, 0, 1]);
                self.code.push(ADD);
            }
        }
    }

    fn statement(&mut self) {
        match self.random.u8(..8) {
            0..3 => {
                self.expression(2);
                self.offset();
                self.any(&[MSTORE, MSTORE, MSTORE, MSTORE8]);
            }
            3..6 => {
                self.expression(1);
                self.slot();
                self.code.push(SSTORE);
            }
            6 => {
                self.push(&[1, 20, 32, 40]);
                self.push(&[0, 4, 32, 80]);
                self.offset();
                self.any(&[CALLDATACOPY, MCOPY]);
            }
            _ => {
                self.expression(2);
                self.code.extend([PUSH1 + 1, 0, 0, JUMPI]);
                let target = self.code.len() - 3;
                self.statement();
                let end = u16::try_from(self.code.len()).unwrap();
                self.code[target..][..2].copy_from_slice(&end.to_be_bytes());
                self.code.push(JUMPDEST);
            }
        }
    }

    fn expression(&mut self, depth: u8) {
        match self.random.u8(..if depth == 0 { 9 } else { 24 }) {
            0..3 => self.argument(),
            3 | 4 => self.constant(),
            5 => {
                self.push(&[4, 31, 70]);
                self.code.push(CALLDATALOAD);
            }
            6 | 7 => {
                self.offset();
                self.code.push(MLOAD);
            }
            8 | 9 => {
                self.slot();
                self.code.push(SLOAD);
            }
            10 => self.digest(),
            kind => {
                if kind < 14 {
                    self.constant()
                } else {
                    self.expression(depth - 1)
                }
                self.operation(kind, depth - 1);
            }
        }
    }

    /// With one operand already on the stack.
    fn operation(&mut self, kind: u8, depth: u8) {
        let opcodes: &[u8] = match kind {
            11 | 12 | 14 => &SCALING,
            15 | 16 => return self.any(&UNARY),
            17 | 18 => {
                self.push(&[0, 1, 8, 15, 31, 96, 160, 255]);
                return self.any(&COUNTED);
            }
            _ => &LINEAR,
        };
        self.expression(depth);
        self.any(opcodes);
    }

    fn constant(&mut self) {
        self.code.push(PUSH1 + 31);
        self.code.extend(word(self.random));
    }
}
