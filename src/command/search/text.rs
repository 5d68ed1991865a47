//! Solutions, verdicts and traces, for people.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io::{self, Write};

use indicatif::HumanCount;
use kite::search::{
    Change, Checked, Counterexample, Counts, Ending, Findings, Monitored, Sequel, Step, Verdict,
};
use kite::{Definition, Report};

use crate::output::{self, Output};

/// The solutions go to standard output, and the counts to standard error.
pub fn print_findings(definition: &Definition, findings: &Findings, output: Output) -> Result<(), Report> {
    let Findings { solutions, traces, ending, .. } = findings;
    let (count, is_cut_short) =
        (solutions.answers.len(), !matches!(ending, Ending::Exhausted | Ending::Depth | Ending::Bound));
    // `#Bottom` would say that there is no solution.
    if traces.is_empty() && (count > 0 || !is_cut_short) {
        output.print(|format, out| definition.write_solutions(solutions, 0..count, format, out))?;
    }
    for (index, steps) in traces.iter().enumerate() {
        let (gap, way) = (if index == 0 { "" } else { "\n" }, trace(definition, steps, 0));
        output::print(|out| write!(out, "{gap}solution {}, after {}:\n{way}", index + 1, length(steps)))?;
        output.print(|format, out| definition.write_solutions(solutions, index..index + 1, format, out))?;
    }
    let extent = match ending {
        Ending::Exhausted => String::new(),
        Ending::Depth => format!(", up to depth {}", findings.counts.depth),
        Ending::Bound => ", stopping at the bound".into(),
        Ending::OutOfMemory | Ending::Interrupted | Ending::Failed(..) => " so far".into(),
    };
    // There is nowhere left to report a failure to report.
    _ = writeln!(
        io::stderr(),
        "{} in {}{extent}",
        quantity(count as u64, "solution"),
        counts(findings.counts)
    );
    Ok(())
}

pub fn print_verdict(definition: &Definition, checked: &Checked) -> Result<(), Report> {
    let explored = counts(checked.counts);
    let text = match &checked.verdict {
        Verdict::Holds => format!("the formula holds ({explored})\n"),
        Verdict::Violated(counterexample) => violation(definition, counterexample),
        Verdict::Unknown(Ending::Depth) => {
            format!("unknown: no violation was found up to depth {} ({explored})\n", checked.counts.depth)
        }
        Verdict::Unknown(_) => {
            format!("unknown: no violation was found before the search stopped ({explored})\n")
        }
    };
    output::print(|out| out.write_all(text.as_bytes()))
}

/// Says what became of a formula on one run, and gives the exit status unless it holds.
pub fn conclude_run(Monitored { holds, steps }: Monitored) -> Option<u8> {
    let steps = quantity(steps, "step");
    _ = match holds {
        Some(true) => writeln!(io::stderr(), "the formula holds on this run"),
        Some(false) => writeln!(io::stderr(), "the formula is violated after {steps}"),
        None => writeln!(io::stderr(), "unknown: the formula is not settled after {steps}"),
    };
    (holds != Some(true)).then_some(1)
}

fn violation(definition: &Definition, Counterexample { prefix, sequel }: &Counterexample) -> String {
    let (summary, end) = match sequel {
        Sequel::Anything => (", whatever follows".to_owned(), String::new()),
        Sequel::Rest => {
            (" to a final state".to_owned(), "loop: no rule applies, so this state stays for ever\n".into())
        }
        Sequel::Loop(steps) => (
            format!(" and a loop of {}", length(steps)),
            format!("loop:\n{}", trace(definition, steps, prefix.len())),
        ),
    };
    let start =
        if prefix.is_empty() { String::new() } else { format!("prefix:\n{}", trace(definition, prefix, 0)) };
    format!("the formula is violated by a prefix of {}{summary}\n{start}{end}", length(prefix))
}

/// The steps are numbered as if so many came `before`.
pub fn trace(definition: &Definition, steps: &[Step], before: usize) -> String {
    let (mut text, mut names) = (String::new(), HashMap::new());
    for (Step { rule, changes }, number) in steps.iter().zip(before + 1..) {
        _ = match rule {
            Some(rule) => writeln!(
                text,
                "{number:>4}  {}",
                names.entry(rule).or_insert_with(|| definition.sentence(*rule))
            ),
            None => writeln!(text, "      and it goes no further"),
        };
        for change in changes {
            _ = match change {
                Change::Now(line) => writeln!(text, "        {line}"),
                Change::Gone(place) => writeln!(text, "        {place} is gone"),
            };
        }
    }
    text
}

pub fn length(steps: &[Step]) -> String {
    quantity(steps.iter().filter(|step| step.rule.is_some()).count() as u64, "step")
}

pub fn counts(counts: Counts) -> String {
    format!("{} and {}", quantity(counts.states as u64, "state"), quantity(counts.transitions, "transition"))
}

fn quantity(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}
