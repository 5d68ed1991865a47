//! Which of a definition's rules the programs reach.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Write};
use std::path::{self, PathBuf};

use kcore::{Rule, RuleKind};
use serde::{Serialize, Serializer};

use super::program::RuleCounts;
use crate::Definition;
use crate::prove::Sentence;

/// The `rule` sentences that a run can use, in the definition's own files. Macros and lemmas are not among them.
/// It displays as a total, and the rules that were not reached.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// By the file's name, so that definitions which share a file add up, and then by position.
    files: BTreeMap<String, File>,
}

#[derive(Clone, Debug)]
struct File {
    /// It does not depend on the working folder.
    path: PathBuf,
    rules: BTreeMap<u32, Reach>,
}

/// A rule, and how often it applied.
#[derive(Clone, Debug, Serialize)]
pub struct Reach {
    /// As it is written.
    #[serde(flatten)]
    pub rule: Sentence,
    /// In all the programs together.
    pub count: u64,
}

impl Coverage {
    pub(super) fn of<'d>(definitions: impl Iterator<Item = &'d Definition>) -> Coverage {
        let mut coverage = Coverage::default();
        for definition in definitions {
            for rule in definition.theory().rules.values().filter(|rule| is_counted(definition, rule)) {
                let sentence = Sentence::new(definition.sources(), rule.span, rule.label.as_deref());
                let name = &sentence.place.file;
                let file = coverage.files.entry(name.clone()).or_insert_with(|| {
                    let path = path::absolute(name).ok().filter(|_| definition.is_on_disk(rule.span.file));
                    File { path: path.unwrap_or_else(|| name.into()), rules: BTreeMap::new() }
                });
                file.rules.insert(rule.span.start, Reach { rule: sentence, count: 0 });
            }
        }
        coverage
    }

    pub(super) fn add(&mut self, definition: &Definition, counts: &RuleCounts) {
        let rules = definition.theory().rules.iter();
        for (id, rule) in rules.filter(|&(id, rule)| counts[id] > 0 && is_counted(definition, rule)) {
            let file = self.files.get_mut(&definition.sources()[rule.span.file].name);
            if let Some(reach) = file.and_then(|file| file.rules.get_mut(&rule.span.start)) {
                reach.count += counts[id];
            }
        }
    }

    /// File by file, in source order.
    pub fn rules(&self) -> impl Iterator<Item = &Reach> {
        self.files.values().flat_map(|file| file.rules.values())
    }

    /// Writes an lcov tracefile, with a count for the line on which each rule starts. Of several rules on one
    /// line, the least reached counts.
    pub fn write_lcov(&self, mut out: impl Write) -> io::Result<()> {
        for File { path, rules } in self.files.values() {
            let mut lines = BTreeMap::new();
            for Reach { rule, count } in rules.values() {
                let least = lines.entry(rule.place.line).or_insert(*count);
                *least = (*least).min(*count);
            }
            writeln!(out, "TN:\nSF:{}", path.display())?;
            lines.iter().try_for_each(|(line, count)| writeln!(out, "DA:{line},{count}"))?;
            let reached = lines.values().filter(|&&count| count > 0).count();
            writeln!(out, "LF:{}\nLH:{reached}\nend_of_record", lines.len())?;
        }
        Ok(())
    }
}

fn is_counted(definition: &Definition, rule: &Rule) -> bool {
    rule.kind != RuleKind::Simplification && definition.is_written(rule) && definition.owns(rule.span.file)
}

impl Serialize for Coverage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rules())
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let missed: Vec<&Sentence> = self.rules().filter(|it| it.count == 0).map(|it| &it.rule).collect();
        let (total, but) = (self.rules().count(), if missed.is_empty() { "" } else { ", but not" });
        writeln!(formatter, "the programs reach {} of {total} rules{but}", total - missed.len())?;
        missed.iter().try_for_each(|rule| writeln!(formatter, "  {}  {}", rule.place, rule.text))
    }
}
