//! Counts what ran, by bytecode. It needs no project, which a suite may not even have compiled yet.

use std::collections::HashMap;

use alloy_primitives::Bytes;

use crate::artifact::Section;

pub const JUMPI: u8 = 0x57;

/// The ways on from a conditional jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Falls,
    Jumps,
}

#[derive(Default)]
pub struct Counts(pub(super) HashMap<(Section, Bytes), Tally>);

#[derive(Default)]
pub(super) struct Tally {
    /// By program counter.
    pub hits: Vec<u32>,
    /// By that of a conditional jump, and then by side.
    pub sides: HashMap<usize, [u64; 2]>,
}

/// The conditional jumps on a path of program counters, each with the way that it went.
pub fn decisions(code: &[u8], path: &[u32]) -> impl Iterator<Item = (usize, Side)> {
    let jumps = path.windows(2).filter(|pair| code.get(pair[0] as usize) == Some(&JUMPI));
    jumps.map(|pair| (pair[0] as usize, if pair[1] == pair[0] + 1 { Side::Falls } else { Side::Jumps }))
}

impl Counts {
    /// Gives the conditional jumps that no earlier path has reached.
    pub fn add(&mut self, section: Section, code: &Bytes, path: &[u32]) -> Vec<usize> {
        let Some(&last) = path.iter().max().filter(|_| !code.is_empty()) else { return Vec::new() };
        let (tally, mut new) = (self.0.entry((section, code.clone())).or_default(), Vec::new());
        tally.hits.resize(tally.hits.len().max(last as usize + 1), 0);
        for &pc in path {
            tally.hits[pc as usize] = tally.hits[pc as usize].saturating_add(1);
        }
        for (pc, side) in decisions(code, path) {
            let sides = tally.sides.entry(pc).or_insert_with(|| {
                new.push(pc);
                [0; 2]
            });
            sides[side as usize] += 1;
        }
        new
    }
}

impl Tally {
    pub fn hits(&self, pc: usize) -> u64 {
        self.hits.get(pc).map_or(0, |&hits| hits.into())
    }
}
