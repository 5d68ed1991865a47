//! Writes the code of a contract that does what a stranger did on one path.
//!
//! It tells its visits apart by their inputs, and by a count of those so far that could change it.

use alloy_primitives::{Address, Bytes, U256, keccak256};

use super::sequence::Step;

const STOP: u8 = 0x00;
const LT: u8 = 0x10;
const EQ: u8 = 0x14;
const ISZERO: u8 = 0x15;
const AND: u8 = 0x16;
const KECCAK256: u8 = 0x20;
const CALLDATASIZE: u8 = 0x36;
const CALLDATACOPY: u8 = 0x37;
const POP: u8 = 0x50;
const MSTORE: u8 = 0x52;
const SLOAD: u8 = 0x54;
const SSTORE: u8 = 0x55;
const JUMPI: u8 = 0x57;
const GAS: u8 = 0x5a;
const JUMPDEST: u8 = 0x5b;
const PUSH1: u8 = 0x60;
const PUSH4: u8 = 0x63;
const DUP1: u8 = 0x80;
const DUP3: u8 = 0x82;
const CALL: u8 = 0xf1;
const RETURN: u8 = 0xf3;
const REVERT: u8 = 0xfd;
/// With no more gas than this, it could hardly read its count.
const STIPEND: usize = 2300;

/// One call of the stranger.
pub struct Visit {
    input: Bytes,
    is_static: bool,
    pub calls: Vec<CallBack>,
    pub succeeds: bool,
    pub output: Bytes,
}

pub struct CallBack {
    pub to: Address,
    pub wei: U256,
    pub input: Bytes,
}

impl Visit {
    pub fn new(input: Bytes, is_static: bool) -> Visit {
        Visit { input, is_static, calls: Vec::new(), succeeds: true, output: Bytes::new() }
    }

    /// Whether an account without code would do otherwise.
    pub fn needs_code(&self) -> bool {
        !self.calls.is_empty() || !self.succeeds || !self.output.is_empty()
    }
}

#[derive(Default)]
struct Code(Vec<u8>);

impl Code {
    fn ops(&mut self, opcodes: &[u8]) -> &mut Code {
        self.0.extend(opcodes);
        self
    }

    fn push(&mut self, word: U256) -> &mut Code {
        let size = word.byte_len().max(1);
        self.ops(&[PUSH1 - 1 + size as u8]).ops(&word.to_be_bytes::<32>()[32 - size..])
    }

    fn number(&mut self, number: usize) -> &mut Code {
        self.push(U256::from(number))
    }

    /// Puts data at the start of memory, and its size and place on the stack.
    fn data(&mut self, data: &[u8]) -> &mut Code {
        for (index, chunk) in data.chunks(32).enumerate() {
            self.push(U256::from_be_slice(chunk) << (8 * (32 - chunk.len())))
                .number(32 * index)
                .ops(&[MSTORE]);
        }
        self.number(data.len()).number(0)
    }

    /// Runs `body` unless the top of the stack is zero.
    fn when(&mut self, body: impl FnOnce(&mut Code)) {
        let label = self.ops(&[ISZERO, PUSH4]).0.len();
        body(self.ops(&[0, 0, 0, 0, JUMPI]));
        let end = self.0.len() as u32;
        self.ops(&[JUMPDEST]).0[label..label + 4].copy_from_slice(&end.to_be_bytes());
    }
}

/// The step that makes its account, with the wei that it sends.
pub fn attacker(address: Address, visits: &[Visit]) -> Step {
    let (mut code, mut count) = (Code::default(), 0);
    let refuses_wei = visits.iter().any(|visit| visit.is_static && visit.input.is_empty() && !visit.succeeds);
    code.number(STIPEND)
        .ops(&[GAS, LT])
        .when(|code| _ = code.data(&[]).ops(&[if refuses_wei { REVERT } else { RETURN }]));
    code.ops(&[CALLDATASIZE]).number(0).number(0).ops(&[CALLDATACOPY, CALLDATASIZE]);
    code.number(0).ops(&[KECCAK256]).number(0).ops(&[SLOAD]);
    for visit in visits {
        code.ops(&[DUP1]).number(count).ops(&[EQ, DUP3]).push(keccak256(&visit.input).into()).ops(&[EQ, AND]);
        code.when(|code| {
            if !visit.is_static {
                code.number(count + 1).number(0).ops(&[SSTORE]);
            }
            for CallBack { to, wei, input } in &visit.calls {
                code.number(0)
                    .number(0)
                    .data(input)
                    .push(*wei)
                    .push(to.into_word().into())
                    .ops(&[GAS, CALL, POP]);
            }
            code.data(&visit.output).ops(&[if visit.succeeds { RETURN } else { REVERT }]);
        });
        count += usize::from(!visit.is_static && visit.succeeds);
    }
    code.ops(&[STOP]);
    let wei = visits
        .iter()
        .flat_map(|visit| &visit.calls)
        .fold(U256::ZERO, |sum, call| sum.saturating_add(call.wei));
    Step::Plant { address, code: code.0.into(), wei }
}
