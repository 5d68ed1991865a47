//! Follows a frame's instructions to tell where in the source it is, and through which internal calls.

use std::collections::BTreeSet;

use crate::artifact::Section;
use crate::contract::Contract;
use crate::source::Location;
use crate::source_map::{Jump, SourceMap, SourceRange};

pub struct SourceStack<'c> {
    contract: &'c Contract,
    map: &'c SourceMap,
    /// The latest range of each function that is under way, from the outermost.
    functions: Vec<Option<SourceRange>>,
    /// The definitions of the contract's external and public functions, and the one that the frame is in.
    entries: &'c [SourceRange],
    entry: Option<SourceRange>,
}

fn is_entry(place: &Location) -> bool {
    let heading = place.text().split('{').next().unwrap_or_default();
    place.is_definition() && heading.split_whitespace().any(|word| word == "external" || word == "public")
}

impl<'c> SourceStack<'c> {
    pub fn new(contract: &'c Contract, section: Section) -> Option<SourceStack<'c>> {
        let (map, program) =
            (contract.source_map(section).ok()?, contract.artifact().details().ok()?.program(section));
        let entries = program.entries.get_or_init(|| {
            let ranges: BTreeSet<_> =
                map.instructions.iter().filter_map(|instruction| instruction.source).collect();
            ranges
                .into_iter()
                .filter(|&range| contract.locate(range).is_some_and(|place| is_entry(&place)))
                .collect()
        });
        Some(SourceStack { contract, map, functions: vec![None], entries, entry: None })
    }

    pub fn step(&mut self, pc: usize) {
        let Some(instruction) = self.map.at(pc) else { return };
        let owner =
            instruction.source.and_then(|range| self.entries.iter().find(|entry| entry.contains(range)));
        let depth = self.functions.len();
        if depth == 1 || owner == instruction.source.as_ref() {
            self.entry = owner.copied().or(self.entry);
        }
        // The optimiser lets functions that end alike share code, which it maps to just one of them.
        let is_foreign = depth == 2 && owner.zip(self.entry).is_some_and(|(owner, entry)| *owner != entry);
        let latest = &mut self.functions[depth - 1];
        *latest = instruction
            .source
            .filter(|range| !is_foreign && self.contract.has_source(range.file))
            .or(*latest);
        match instruction.jump {
            Jump::IntoFunction => self.functions.push(None),
            Jump::OutOfFunction if depth > 1 => _ = self.functions.pop(),
            Jump::OutOfFunction | Jump::Ordinary => {}
        }
    }

    /// From the innermost. The functions that the compiler makes up are left out, and so is the dispatcher.
    pub fn locations(&self) -> impl Iterator<Item = Location> {
        let all = self.functions.iter().rev().filter_map(|&range| self.contract.locate(range?));
        all.enumerate().filter(|(index, place)| *index == 0 || !place.is_definition()).map(|(_, place)| place)
    }
}
