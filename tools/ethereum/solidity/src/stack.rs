//! Follows a frame's instructions to tell where in the source it is, and through which internal calls.

use std::collections::BTreeSet;

use crate::artifact::Section;
use crate::contract::Contract;
use crate::source::Location;
use crate::source_map::{Jump, SourceMap, SourceRange};

pub struct SourceStack<'c> {
    contract: &'c Contract,
    map: &'c SourceMap,
    definitions: &'c Definitions,
    /// The latest range of each function that is under way, from the outermost.
    functions: Vec<Option<SourceRange>>,
    /// The external or public function that the frame is in.
    entry: Option<SourceRange>,
}

/// The ranges in a source map that are whole contracts or functions.
pub(crate) struct Definitions {
    all: BTreeSet<SourceRange>,
    /// The external and public functions.
    entries: Vec<SourceRange>,
}

impl Definitions {
    fn new(contract: &Contract, map: &SourceMap) -> Definitions {
        let mut all: BTreeSet<_> =
            map.instructions.iter().filter_map(|instruction| instruction.source).collect();
        all.retain(|&range| contract.locate(range).is_some_and(|place| place.is_definition()));
        let is_entry = |place: Location| {
            let heading = place.text().split('{').next().unwrap_or_default();
            heading.split_whitespace().any(|word| word == "external" || word == "public")
        };
        let entries =
            all.iter().copied().filter(|&range| contract.locate(range).is_some_and(is_entry)).collect();
        Definitions { all, entries }
    }
}

impl<'c> SourceStack<'c> {
    pub fn new(contract: &'c Contract, section: Section) -> Option<SourceStack<'c>> {
        let program = contract.artifact().details().ok()?.program(section);
        let map = program.source_map();
        let definitions = program.definitions.get_or_init(|| Definitions::new(contract, map));
        Some(SourceStack { contract, map, definitions, functions: vec![None], entry: None })
    }

    pub fn step(&mut self, pc: usize) {
        let Some(instruction) = self.map.at(pc) else { return };
        if let Some(range) = instruction.source.filter(|range| self.contract.has_source(range.file)) {
            self.reach(range);
        }
        match instruction.jump {
            Jump::IntoFunction => self.functions.push(None),
            Jump::OutOfFunction if self.functions.len() > 1 => _ = self.functions.pop(),
            Jump::OutOfFunction | Jump::Ordinary => {}
        }
    }

    fn reach(&mut self, range: SourceRange) {
        let (Definitions { all, entries }, depth) = (self.definitions, self.functions.len());
        let owner = entries.iter().copied().find(|entry| entry.contains(range));
        if depth == 1 || owner == Some(range) {
            self.entry = owner.or(self.entry);
        }
        // The optimiser lets functions that end alike share code, which it maps to just one of them.
        let is_foreign = depth == 2 && owner.is_some() && owner != self.entry && self.entry.is_some();
        // It also maps the helpers that it inlines to a whole definition, which says less than a statement.
        let latest = &mut self.functions[depth - 1];
        let is_vaguer = all.contains(&range) && latest.is_some_and(|latest| !all.contains(&latest));
        if !is_foreign && !is_vaguer {
            *latest = Some(range);
        }
    }

    /// From the innermost. A function that has reached no statement is left out, unless none has.
    pub fn locations(&self) -> impl Iterator<Item = Location> {
        let ranges = || self.functions.iter().rev().flatten();
        let mut statements = ranges().filter(|range| !self.definitions.all.contains(range));
        let first = statements.next().or_else(|| ranges().next());
        first.into_iter().chain(statements).filter_map(|&range| self.contract.locate(range))
    }
}
