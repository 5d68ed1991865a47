//! solc's source maps: for each instruction, the text that it was compiled from.

use std::ops::Range;

/// Bytes of a file, which a compilation knows by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceRange {
    pub file: u32,
    pub start: u32,
    pub length: u32,
}

impl SourceRange {
    /// Reads the `src` of a node in an AST.
    pub fn parse(src: &str) -> Option<SourceRange> {
        let mut numbers = src.split(':').map(|number| number.parse().ok());
        Some(SourceRange { start: numbers.next()??, length: numbers.next()??, file: numbers.next()?? })
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }

    pub fn contains(self, other: SourceRange) -> bool {
        self.file == other.file && self.start <= other.start && other.bytes().end <= self.bytes().end
    }
}

/// What a jump means in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    IntoFunction,
    OutOfFunction,
    Ordinary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub pc: usize,
    pub opcode: u8,
    pub source: Option<SourceRange>,
    pub jump: Jump,
}

impl Instruction {
    /// Whether it is `STOP`, `JUMP`, `JUMPI`, `RETURN`, `REVERT`, `INVALID` or `SELFDESTRUCT`.
    pub(crate) fn ends_block(&self) -> bool {
        matches!(self.opcode, 0x00 | 0x56 | 0x57 | 0xf3 | 0xfd..=0xff)
    }
}

#[derive(Debug)]
pub struct SourceMap {
    /// In order. The data that follows the program is not among them.
    pub instructions: Vec<Instruction>,
}

impl SourceMap {
    /// An entry is `start:length:file:jump:depth`, and a field that is left out is as in the entry before.
    pub(crate) fn new(compressed: &str, code: &[u8]) -> SourceMap {
        const PUSH0: u8 = 0x5f;
        let (mut instructions, mut pc) = (Vec::new(), 0);
        let (mut numbers, mut jump) = ([None; 3], Jump::Ordinary);
        for entry in compressed.split(';').filter(|_| !compressed.is_empty()) {
            let Some(&opcode) = code.get(pc) else { break };
            for (index, field) in entry.split(':').enumerate().filter(|(_, field)| !field.is_empty()) {
                match (index, field) {
                    (0..3, _) => numbers[index] = field.parse().ok(),
                    (3, "i") => jump = Jump::IntoFunction,
                    (3, "o") => jump = Jump::OutOfFunction,
                    (3, _) => jump = Jump::Ordinary,
                    _ => {}
                }
            }
            let source = match numbers {
                [Some(start), Some(length), Some(file)] => Some(SourceRange { file, start, length }),
                _ => None,
            };
            instructions.push(Instruction { pc, opcode, source, jump });
            pc += 1 + opcode.checked_sub(PUSH0).filter(|&bytes| bytes <= 32).map_or(0, usize::from);
        }
        SourceMap { instructions }
    }

    pub fn at(&self, pc: usize) -> Option<&Instruction> {
        let index = self.instructions.binary_search_by_key(&pc, |instruction| instruction.pc).ok()?;
        Some(&self.instructions[index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_go_with_instructions_and_inherit_what_they_leave_out() {
        let map =
            SourceMap::new("1:2:0:-:0;:9;;::-1:i;4::1:o", &[0x61, 0xaa, 0xbb, 0x5f, 0x01, 0x56, 0x56, 0xfe]);
        let found: Vec<_> = map.instructions.iter().map(|it| (it.pc, it.source, it.jump)).collect();
        let expected = [
            (0, "1:2:0", Jump::Ordinary),
            (3, "1:9:0", Jump::Ordinary),
            (4, "1:9:0", Jump::Ordinary),
            (5, "1:9:-1", Jump::IntoFunction),
            (6, "4:9:1", Jump::OutOfFunction),
        ];
        assert_eq!(found, expected.map(|(pc, src, jump)| (pc, SourceRange::parse(src), jump)));
        assert_eq!(map.at(1), None);
    }
}
