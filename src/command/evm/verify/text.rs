//! The findings of `kite evm verify`, for people.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use codespan_reporting::term::termcolor::{Color, ColorSpec, NoColor, WriteColor};
use itertools::Itertools;
use kite::shard::Item;
use kite::verify::{Finding, Verdict};

pub fn finding(finding: &Finding, out: &mut impl WriteColor) -> io::Result<()> {
    let Finding { name, verdict, seconds, reason, violation, paths, .. } = finding;
    let colour = match verdict {
        Verdict::Proved => Color::Green,
        Verdict::Violated => Color::Red,
        Verdict::Bounded | Verdict::Unknown | Verdict::Vacuous => Color::Yellow,
    };
    out.set_color(ColorSpec::new().set_fg(Some(colour)).set_bold(true))?;
    write!(out, "{verdict:9}")?;
    out.reset()?;
    let time = if finding.is_saved { "saved earlier".to_owned() } else { format!("{seconds:.2} s") };
    writeln!(out, "{name}  ({paths} {}, {time})", if *paths == 1 { "path" } else { "paths" })?;
    let details = reason.iter().cloned().chain(violation.iter().map(ToString::to_string));
    let details = details.chain(finding.invariants.iter().map(|invariant| format!("invariant {invariant}")));
    let details = details.chain(finding.summaries.iter().map(ToString::to_string));
    let details = details.chain(finding.gas.iter().map(ToString::to_string));
    details.into_iter().try_for_each(|text| text.lines().try_for_each(|line| writeln!(out, "    {line}")))
}

/// As a file of results holds it.
pub fn item(found: &Finding) -> io::Result<Item> {
    let mut text = NoColor::new(Vec::new());
    finding(found, &mut text)?;
    Ok(Item {
        verdict: found.verdict.to_string(),
        text: String::from_utf8_lossy(text.get_ref()).into(),
        json: serde_json::to_value(found)?,
        assumptions: found.assumptions.iter().map(ToString::to_string).collect(),
    })
}

pub fn summary(findings: &[Finding], time: Duration, out: &mut impl WriteColor) -> io::Result<()> {
    let verdicts = findings.iter().map(|finding| finding.verdict).sorted().dedup_with_count();
    let tally = verdicts.map(|(count, verdict)| format!("{count} {verdict}")).join(", ");
    writeln!(out, "\n{tally} in {:.2} s", time.as_secs_f64())?;
    let assumptions: BTreeSet<_> = findings.iter().flat_map(|finding| &finding.assumptions).collect();
    if !assumptions.is_empty() {
        writeln!(out, "assuming that")?;
    }
    assumptions.iter().try_for_each(|assumption| writeln!(out, "  - {assumption}"))
}
