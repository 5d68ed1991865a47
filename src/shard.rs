//! Shares a suite out among several commands, and merges their results. `docs/sharding.md` describes the files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, fs, io};

use itertools::Itertools;
use kcore::Diagnostic;
use serde::{Deserialize, Serialize};

use crate::Replacement;
use crate::verdicts::write_assumptions;

const FORMAT: &str = "kite-results";
const VERSION: u64 = 1;
/// How many missing shards a message names.
const MOST_NAMED: usize = 10;

/// One of some equal shares of a suite, written `I/N` and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: usize,
    count: usize,
}

/// The command that results come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Its items are claims.
    #[serde(rename = "prove")]
    Prove,
    /// Its items are tests.
    #[serde(rename = "evm verify")]
    Verify,
}

/// What one shard came to, or all of them together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    /// What made them.
    pub command: Command,
    /// Which items they are about.
    pub shard: Shard,
    /// A hash of all that the verdicts of the whole suite rest on.
    pub sources: String,
    /// How many items the whole suite has.
    pub total: usize,
    /// The wall-clock time, which for several shards is the sum.
    pub seconds: f64,
    /// In the suite's order.
    pub items: Vec<Item>,
}

/// The verdict on one claim or test, as its command reports it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    /// Such as `proved`.
    pub verdict: String,
    /// For people.
    pub text: String,
    /// For programs.
    pub json: serde_json::Value,
    /// Those that a report lists at its end.
    pub assumptions: Vec<String>,
}

/// The first two fields are all that every version has in common.
#[derive(Serialize, Deserialize)]
struct File<R> {
    format: String,
    version: u64,
    #[serde(flatten)]
    results: R,
}

impl Shard {
    /// All of a suite.
    pub const WHOLE: Shard = Shard { index: 1, count: 1 };

    /// Every Nth item from the Ith on, so that neighbours, which tend to be alike, are spread out.
    pub fn select<I: IntoIterator>(self, items: I) -> impl Iterator<Item = I::Item> {
        items.into_iter().skip(self.index - 1).step_by(self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Shard { index, count });
        shard
            .filter(|it| (1..=it.count).contains(&it.index))
            .ok_or("expected I/N with I from 1 to N, as in 2/8")
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Shard, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> String {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

impl Results {
    /// Checks that results can be written to `path`, and would replace nothing but others.
    pub fn reserve(path: &Path) -> Result<Replacement, Diagnostic> {
        Replacement::of_report(path, &format!("{{\"format\":\"{FORMAT}\""))
    }

    /// Writes them where they were [reserved](Results::reserve).
    pub fn save(&self, file: Replacement) -> Result<(), Diagnostic> {
        file.finish(|out| {
            serde_json::to_writer(
                &mut *out,
                &File { format: FORMAT.to_owned(), version: VERSION, results: self },
            )?;
            writeln!(out)
        })
    }

    fn read(path: &Path) -> Result<Results, Diagnostic> {
        let fault = |what: String| Diagnostic::error(format!("`{}` {what}", path.display()));
        let text = fs::read_to_string(path).map_err(|error| fault(format!("cannot be read: {error}")))?;
        let file = serde_json::from_str::<File<serde_json::Value>>(text.trim_start_matches('\u{feff}'));
        let Some(file) = file.ok().filter(|file| file.format == FORMAT) else {
            return Err(fault("is not a whole file of results".to_owned())
                .note("`kite prove` and `kite evm verify` write one with `--results FILE`"));
        };
        if file.version != VERSION {
            return Err(fault(format!(
                "is in version {} of the format, and this kite reads version {VERSION}",
                file.version
            )));
        }
        let results: Results =
            serde_json::from_value(file.results).map_err(|error| fault(format!("is damaged: {error}")))?;
        let (Shard { index, count }, found) = (results.shard, results.items.len());
        match results.total.saturating_sub(index - 1).div_ceil(count) {
            share if share == found => Ok(results),
            share => Err(fault(format!("is damaged: its shard has {share} items, and it has {found}"))),
        }
    }

    /// The results of a whole suite, from one file for each of its shards.
    pub fn merge(paths: &[PathBuf]) -> Result<Results, Diagnostic> {
        let mut shards = BTreeMap::<usize, (&Path, Results)>::new();
        for path in paths {
            let results = Results::read(path)?;
            let pair = |other: &Path| format!("`{}` and `{}`", other.display(), path.display());
            if let Some((other, first)) = shards.values().next() {
                if (first.command, &first.sources, first.total)
                    != (results.command, &results.sources, results.total)
                {
                    return Err(Diagnostic::error(format!("{} come from different sources", pair(other)))
                        .note(
                            "every shard needs the same files, the same options and the same build of kite",
                        ));
                } else if first.shard.count != results.shard.count {
                    let (one, two) = (first.shard, results.shard);
                    return Err(Diagnostic::error(format!(
                        "{} are shards {one} and {two}, of different splits",
                        pair(other)
                    )));
                }
            }
            if let Some((other, Results { shard, .. })) = shards.insert(results.shard.index, (path, results))
            {
                return Err(Diagnostic::error(format!("{} are both shard {shard}", pair(other))));
            }
        }
        let Some((_, first)) = shards.values().next() else {
            return Err(Diagnostic::error("there are no results to merge"));
        };
        let (count, mut whole) =
            (first.shard.count, Results { shard: Shard::WHOLE, items: Vec::new(), ..first.clone() });
        if shards.len() < count {
            let missing = (1..=count).filter(|index| !shards.contains_key(index)).take(MOST_NAMED);
            let more = if count - shards.len() > MOST_NAMED { ", …" } else { "" };
            let named = missing.map(|index| Shard { index, count }).join(", ");
            return Err(Diagnostic::error(format!("there are no results for shard {named}{more}")));
        }
        whole.seconds = shards.values().map(|(_, results)| results.seconds).sum();
        let mut shares = shards.into_values().map(|(_, results)| results.items.into_iter()).collect_vec();
        whole.items = (0..whole.total).filter_map(|position| shares[position % count].next()).collect();
        Ok(whole)
    }

    /// Whether every item is proved.
    pub fn all_proved(&self) -> bool {
        self.items.iter().all(|item| item.verdict == "proved")
    }

    /// Writes the report for people.
    pub fn write(&self, out: &mut impl io::Write) -> io::Result<()> {
        self.items.iter().try_for_each(|item| write!(out, "{}", item.text))?;
        let verdicts = self.items.iter().map(|item| &item.verdict).sorted_by_key(|&it| (it != "proved", it));
        let tally =
            verdicts.dedup_with_count().map(|(count, verdict)| format!("{count} {verdict}")).join(", ");
        writeln!(out, "{}{tally}", if self.command == Command::Verify { "\n" } else { "" })?;
        write_assumptions(out, self.items.iter().flat_map(|item| &item.assumptions).unique())
    }

    /// Writes what the command's `--json` would have.
    pub fn write_json(&self, out: &mut impl io::Write) -> io::Result<()> {
        let mut items = self.items.iter().map(|item| &item.json);
        match self.command {
            Command::Verify => items.try_for_each(|item| writeln!(out, "{item}")),
            Command::Prove => writeln!(
                out,
                "{:#}",
                serde_json::json!({ "claims": items.collect_vec(), "seconds": self.seconds })
            ),
        }
    }
}
