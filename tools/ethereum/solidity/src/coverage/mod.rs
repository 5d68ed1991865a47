//! Maps counts of instructions and jumps to the lines, functions and branches of a project's own sources.

mod counts;
mod html;
mod lcov;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::counts::{Counts, Side, decisions};
use self::counts::{JUMPI, Tally};
use crate::source_map::{Instruction, SourceMap, SourceRange};
use crate::{Contract, Location, Project, Section, SourceFile};

/// Sources in these folders are other people's, or are not the product.
const FOREIGN: [&str; 5] = ["lib", "node_modules", "npm", "script", "test"];

pub struct Coverage<'p> {
    root: &'p Path,
    pub files: BTreeMap<String, FileCoverage<'p>>,
    /// Each contract that has code, with its instructions.
    pub contracts: Vec<(&'p Contract, Share)>,
    /// How many different programs ran that are not in the project.
    pub strangers: usize,
}

/// So many of so many have run.
#[derive(Clone, Copy, Default)]
pub struct Share {
    pub run: usize,
    pub all: usize,
}

pub struct FileCoverage<'p> {
    source: Arc<SourceFile>,
    /// How often each line that has code ran.
    pub lines: BTreeMap<usize, u64>,
    /// By line and name.
    functions: BTreeMap<(usize, String), u64>,
    /// By the range of the source, and then in the order of its jumps.
    pub branches: BTreeMap<(usize, usize, usize), Branch<'p>>,
}

pub struct Branch<'p> {
    pub location: Location,
    /// Its conditional jump in each contract that has it.
    pub sites: Vec<(&'p Contract, Section, usize)>,
    /// By [`Side`].
    pub taken: [u64; 2],
    /// What each side comes to first.
    leads: [Option<usize>; 2],
    /// For a side that was missed, a call that takes it.
    pub remedies: [Option<String>; 2],
}

impl FromIterator<bool> for Share {
    fn from_iter<I: IntoIterator<Item = bool>>(items: I) -> Share {
        items.into_iter().fold(Share::default(), |Share { run, all }, has_run| Share {
            run: run + usize::from(has_run),
            all: all + 1,
        })
    }
}

impl FileCoverage<'_> {
    fn line_runs(&self) -> impl Iterator<Item = bool> {
        self.lines.values().map(|&hits| hits > 0)
    }

    fn side_runs(&self) -> impl Iterator<Item = bool> {
        self.branches.values().flat_map(|branch| branch.taken).map(|count| count > 0)
    }

    fn function_runs(&self) -> impl Iterator<Item = bool> {
        self.functions.values().map(|&hits| hits > 0)
    }
}

impl<'p> Coverage<'p> {
    pub fn new(project: &'p Project, counts: &Counts) -> Coverage<'p> {
        let mut coverage =
            Coverage { root: &project.root, files: BTreeMap::new(), contracts: Vec::new(), strangers: 0 };
        let mut tallies: HashMap<_, Vec<&Tally>> = HashMap::new();
        for ((section, code), tally) in &counts.0 {
            match project.identify(*section, code) {
                Some(contract) => tallies.entry((contract.index, *section)).or_default().push(tally),
                None => coverage.strangers += 1,
            }
        }
        for (number, contract) in project.builds().enumerate() {
            let [init, runtime] = [Section::Init, Section::Runtime]
                .map(|section| (section, tallies.get(&(contract.index, section))));
            // A mock, a test or a variant counts only if it ran, for the product's code in it.
            if init.1.is_none()
                && runtime.1.is_none()
                && !(is_own(&contract.path) && number < project.contracts.len())
            {
                continue;
            }
            let mut runs = Vec::new();
            for (section, tallies) in [init, runtime] {
                let (Ok(map), tallies) =
                    (contract.source_map(section), tallies.map_or(&[][..], Vec::as_slice))
                else {
                    continue;
                };
                runs.extend(
                    map.instructions.iter().map(|it| tallies.iter().any(|tally| tally.hits(it.pc) > 0)),
                );
                coverage.add(contract, section, map, tallies);
            }
            if is_own(&contract.path)
                && !runs.is_empty()
                && (!contract.abi.is_empty() || runs.contains(&true))
            {
                coverage.contracts.push((contract, runs.into_iter().collect()));
            }
        }
        coverage.files.retain(|_, file| !file.lines.is_empty());
        coverage
    }

    /// A line has run as often as its busiest instruction, and a function as often as its first statement.
    fn add(&mut self, contract: &'p Contract, section: Section, map: &SourceMap, tallies: &[&Tally]) {
        let mut ranges: BTreeMap<SourceRange, Vec<&Instruction>> = BTreeMap::new();
        for instruction in &map.instructions {
            if let Some(range) = instruction.source {
                ranges.entry(range).or_default().push(instruction);
            }
        }
        let mut lines: HashMap<(String, usize), u64> = HashMap::new();
        let count =
            |instruction: &&Instruction| tallies.iter().map(|tally| tally.hits(instruction.pc)).sum::<u64>();
        let busiest =
            |instructions: &[&Instruction]| instructions.iter().map(count).max().unwrap_or_default();
        for (&range, instructions) in &ranges {
            let Some(location) = contract.locate(range).filter(|it| is_own(&it.file.path)) else { continue };
            let file = self.file(&location.file);
            // The optimiser has functions share their last instructions, so those say nothing about any one of them.
            if location.is_definition() {
                let body = SourceRange {
                    start: range.start + location.text().find('{').unwrap_or_default() as u32,
                    length: 0,
                    ..range
                };
                let first = ranges.range(body..).next().filter(|(inner, _)| range.contains(**inner));
                let hits = busiest(first.map_or(&instructions[..1], |(_, first)| first));
                if let Some(name) = function_name(location.text()) {
                    *file.functions.entry((location.line, name)).or_default() += hits;
                }
                continue;
            }
            let is_getter = words(location.text()).any(|word| word == "public");
            let hits = busiest(if is_getter { &instructions[..1] } else { instructions });
            let most = lines.entry((location.file.path.clone(), location.line)).or_default();
            *most = hits.max(*most);
            let jumps = instructions.iter().filter(|it| it.opcode == JUMPI && is_decision(location.text()));
            for (number, jump) in jumps.enumerate() {
                let branch = file
                    .branches
                    .entry((location.bytes.start, location.bytes.end, number))
                    .or_insert_with(|| Branch {
                        location: location.clone(),
                        sites: Vec::new(),
                        taken: [0; 2],
                        leads: leads(contract, section, map, jump),
                        remedies: [None, None],
                    });
                branch.sites.push((contract, section, jump.pc));
                for sides in tallies.iter().filter_map(|tally| tally.sides.get(&jump.pc)) {
                    branch.taken = [branch.taken[0] + sides[0], branch.taken[1] + sides[1]];
                }
            }
        }
        for ((path, line), hits) in lines {
            if let Some(file) = self.files.get_mut(&path) {
                *file.lines.entry(line).or_default() += hits;
            }
        }
    }

    fn file(&mut self, source: &Arc<SourceFile>) -> &mut FileCoverage<'p> {
        self.files.entry(source.path.clone()).or_insert_with(|| {
            let (lines, functions, branches) = Default::default();
            FileCoverage { source: source.clone(), lines, functions, branches }
        })
    }

    pub fn lines(&self) -> Share {
        self.files.values().flat_map(FileCoverage::line_runs).collect()
    }

    /// Each has two sides, which count one each.
    pub fn branches(&self) -> Share {
        self.files.values().flat_map(FileCoverage::side_runs).collect()
    }

    pub fn instructions(&self) -> Share {
        let shares = self.contracts.iter().map(|(_, share)| share);
        shares
            .fold(Share::default(), |sum, share| Share { run: sum.run + share.run, all: sum.all + share.all })
    }

    /// Hardhat 3 calls a project's own files `project/...`.
    fn path(&self, source: &str) -> PathBuf {
        let bare = source.strip_prefix("project/").filter(|_| !self.root.join(source).exists());
        bare.unwrap_or(source).into()
    }
}

fn is_own(path: &str) -> bool {
    let first = path.strip_prefix("project/").unwrap_or(path).split('/').next().unwrap_or_default();
    !FOREIGN.contains(&first)
        && !path.starts_with(['@', '#'])
        && !path.ends_with(".t.sol")
        && path != "hardhat/console.sol"
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter))
}

fn function_name(definition: &str) -> Option<String> {
    let mut words = words(definition).filter(|word| !word.is_empty());
    match words.next()? {
        "function" | "modifier" => words.next().map(str::to_owned),
        special @ ("constructor" | "fallback" | "receive") => Some(special.to_owned()),
        _ => None,
    }
}

/// Whether the source decides something here. Other jumps are the compiler's checks, as of an index or a call.
fn is_decision(text: &str) -> bool {
    const KEYWORDS: [&str; 9] = ["if", "require", "assert", "for", "while", "do", "try", "switch", "case"];
    let (mut depth, mut quote, mut previous) = (0, None, ' ');
    let is_operator = |letter: char| {
        let before = std::mem::replace(&mut previous, letter);
        match (quote, letter) {
            (Some(open), _) => quote = quote.filter(|_| letter != open || before == '\\'),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            (None, _) => return depth == 0 && matches!((before, letter), (_, '?') | ('&', '&') | ('|', '|')),
        }
        false
    };
    words(text).next().is_some_and(|word| KEYWORDS.contains(&word)) || text.chars().any(is_operator)
}

/// The first other line that each side of a jump has, before it jumps again.
fn leads(contract: &Contract, section: Section, map: &SourceMap, jump: &Instruction) -> [Option<usize>; 2] {
    let index = |pc| map.instructions.partition_point(|instruction| instruction.pc < pc);
    let line = |instruction: &Instruction| {
        let range = instruction.source.filter(|range| Some(range.file) == jump.source.map(|own| own.file))?;
        contract.locate(range).filter(|place| !place.is_definition()).map(|place| place.line)
    };
    // The compiler pushes a jump's target just before it.
    let target = index(jump.pc).checked_sub(1).and_then(|push| {
        let code = &contract.artifact().details().ok()?.program(section).code;
        let operand = code
            .get(map.instructions[push].pc + 1..jump.pc)
            .filter(|bytes| (1..=4).contains(&bytes.len()))?;
        Some(operand.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    });
    [Some(jump.pc + 1), target].map(|start| {
        let straight = map.instructions[index(start?)..].iter().take_while(|it| !it.ends_block());
        straight.filter_map(line).find(|&other| Some(other) != line(jump))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_source_decides_is_a_branch() {
        for text in ["if (a) { b(); }", "require(a, \"b\")", "a ? b : c", "f(a) && b", "a || b"] {
            assert!(is_decision(text), "{text}");
        }
        for text in ["iffy(a)", "list[a ? b : c]", "token.send(a && b)", "f(\")?\")", "a & b"] {
            assert!(!is_decision(text), "{text}");
        }
    }
}
