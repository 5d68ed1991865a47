//! The findings of `kite evm verify`, for people.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use codespan_reporting::term::termcolor::{Color, NoColor, WriteColor};
use kite::shard::Item;
use kite::verdicts::{headline, tally, write_assumptions};
use kite::verify::{Finding, Verdict};

pub fn finding(finding: &Finding, out: &mut impl WriteColor) -> io::Result<()> {
    let Finding { name, verdict, seconds, reason, violation, paths, .. } = finding;
    let colour = match verdict {
        Verdict::Proved => Color::Green,
        Verdict::Violated => Color::Red,
        Verdict::Bounded | Verdict::Unknown | Verdict::Vacuous => Color::Yellow,
    };
    let time = if finding.is_saved { "saved earlier".to_owned() } else { format!("{seconds:.2} s") };
    let noun = if *paths == 1 { "path" } else { "paths" };
    headline(out, colour, verdict, format_args!("{name}  ({paths} {noun}, {time})"))?;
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
    let tally = tally(findings.iter().map(|finding| finding.verdict));
    writeln!(out, "\n{tally} in {:.2} s", time.as_secs_f64())?;
    let assumptions: BTreeSet<_> = findings.iter().flat_map(|finding| &finding.assumptions).collect();
    write_assumptions(out, assumptions)
}
