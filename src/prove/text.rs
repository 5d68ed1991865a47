//! The report that people read: a line for each claim or lemma, with labelled rows below it.

use std::{fmt, io};

use codespan_reporting::term::termcolor::{Color, ColorSpec, NoColor, WriteColor};
use itertools::Itertools;

use super::{
    ClaimReport, Counterexample, Difference, Failure, LemmaReport, LemmaVerdict, Lemmas, Origin, Proofs,
    Verdict,
};
use crate::verdicts::{headline, paint, tally};

const LABEL_WIDTH: usize = 16;
/// A longer row is cut to its last lines, which are the most recent. `--json` has them all.
const MOST_LINES: usize = 12;

/// Labels, each with its lines.
#[derive(Default)]
struct Rows(Vec<(String, Vec<String>)>);

impl Rows {
    fn add(&mut self, label: impl Into<String>, lines: impl IntoIterator<Item = impl ToString>) {
        let lines: Vec<String> = lines.into_iter().map(|line| line.to_string()).collect();
        self.0.extend((!lines.is_empty()).then(|| (label.into(), lines)));
    }

    fn add_recent(&mut self, label: &str, lines: &[String]) {
        let hidden = lines.len().saturating_sub(MOST_LINES);
        let mark = (hidden > 0).then(|| format!("… {hidden} more"));
        self.add(label, mark.iter().chain(&lines[hidden..]));
    }

    fn write(&self, out: &mut impl WriteColor) -> io::Result<()> {
        for (label, lines) in &self.0 {
            paint(out, ColorSpec::new().set_dimmed(true), format_args!("  {label:LABEL_WIDTH$} "))?;
            writeln!(out, "{}", lines.join(&format!("\n  {:LABEL_WIDTH$} ", "")))?;
        }
        Ok(())
    }
}

impl Proofs {
    /// Writes the report, in colour if `out` has it.
    pub fn write(&self, out: &mut impl WriteColor) -> io::Result<()> {
        for claim in &self.claims {
            claim.write(out)?;
            if claim.failure.is_some() {
                writeln!(out)?;
            }
        }
        writeln!(out, "{}", tally(self.claims.iter().map(|claim| claim.verdict)))
    }
}

impl ClaimReport {
    fn write(&self, out: &mut impl WriteColor) -> io::Result<()> {
        let colour = match self.verdict {
            Verdict::Proved => Color::Green,
            Verdict::Refuted => Color::Red,
            Verdict::Stuck | Verdict::Bounded | Verdict::Unknown | Verdict::Vacuous => Color::Yellow,
        };
        let origin = match self.origin {
            Origin::Fresh => "",
            Origin::Resumed => ", resumed",
            Origin::Saved => ", saved earlier",
        };
        headline(out, colour, self.verdict, format_args!("{} ({}){origin}", self.name, self.place))?;
        let mut rows = Rows::default();
        self.failure.iter().for_each(|failure| failure.describe(&mut rows));
        let invariants = self.invariants.iter().join("\n");
        rows.add("invariants", invariants.lines());
        rows.add("lemmas", &self.trust.lemmas);
        rows.add("trusted claims", &self.trust.claims);
        rows.add("trusted rules", &self.trust.rules);
        rows.add("ideal hashes", &self.trust.ideal_hashes);
        rows.add("assumed defined", &self.trust.assumed_defined);
        rows.write(out)
    }
}

impl Failure {
    fn describe(&self, rows: &mut Rows) {
        rows.add("because", [&self.reason]);
        rows.add("counterexample", self.counterexample.iter().flat_map(Counterexample::lines));
        rows.add_recent("path condition", &self.path_condition);
        for Difference { cell, reached, wanted } in &self.differences {
            let label = cell.as_ref().map_or("value".into(), |cell| format!("<{cell}>"));
            rows.add(label, [format!("reached  {reached}"), format!("wanted   {wanted}")]);
        }
        rows.add("why", self.why.text("").lines());
        rows.add("not shown", &self.unshown);
        let width = self.last_rules.iter().map(|rule| rule.place.to_string().len()).max().unwrap_or(0);
        let lines =
            self.last_rules.iter().map(|rule| format!("{:width$}  {}", rule.place.to_string(), rule.text));
        rows.add("last rules", lines.dedup());
    }
}

impl Counterexample {
    fn lines(&self) -> impl Iterator<Item = String> {
        let values = (!self.values.is_empty()).then(|| self.values.iter().join(", "));
        let error = self.error.iter().map(|error| format!("fails: {error}"));
        let ends = self.differences.iter().filter(|_| self.error.is_none()).map(|end| match &end.cell {
            Some(cell) => format!("ends with <{cell}> {} </{cell}>", end.reached),
            None => format!("gives {}", end.reached),
        });
        values.into_iter().chain(error).chain(ends)
    }
}

impl Lemmas {
    /// Writes the report, in colour if `out` has it.
    pub fn write(&self, out: &mut impl WriteColor) -> io::Result<()> {
        self.lemmas.iter().try_for_each(|lemma| lemma.write(out))?;
        match self.lemmas.len() {
            0 => writeln!(out, "there are no lemmas"),
            _ => writeln!(out, "{}", tally(self.lemmas.iter().map(|lemma| lemma.verdict))),
        }
    }
}

impl LemmaReport {
    fn write(&self, out: &mut impl WriteColor) -> io::Result<()> {
        let (colour, remark) = match self.verdict {
            LemmaVerdict::Proved => (Color::Green, None),
            LemmaVerdict::False => (Color::Red, None),
            LemmaVerdict::Tested => {
                (Color::Yellow, Some(format!("it held in the {} cases tried", self.cases)))
            }
            LemmaVerdict::Untested => (Color::Yellow, Some("no case was found in which to try it".into())),
        };
        headline(out, colour, self.verdict, format_args!("{}", self.lemma))?;
        let mut rows = Rows::default();
        rows.add("not proved", remark);
        if let Some(case) = &self.counterexample {
            rows.add("counterexample", (!case.values.is_empty()).then(|| case.values.iter().join(", ")));
            rows.add("left side", &case.left);
            rows.add("right side", &case.right);
        }
        rows.write(out)
    }
}

macro_rules! display_without_colour {
    ($($report:ty),*) => {$(
        impl fmt::Display for $report {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                let mut plain = NoColor::new(Vec::new());
                self.write(&mut plain).map_err(|_| fmt::Error)?;
                formatter.write_str(&String::from_utf8_lossy(plain.get_ref()))
            }
        }
    )*};
}

display_without_colour!(Proofs, ClaimReport, Lemmas, LemmaReport);
