//! What came of the tests, as text, JSON or JUnit XML.

use std::fmt;
use std::io::{self, Write};

use codespan_reporting::term::termcolor::{Color, WriteColor};
use quick_junit::TestCaseStatus;
use serde::Serialize;

use super::Coverage;
use crate::junit;
use crate::verdicts::{headline, tally};

/// It serialises to what `kite test --json` prints.
#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// The programs and then the claims, in the order of their files.
    pub cases: Vec<Case>,
    /// If it was measured.
    pub coverage: Option<Coverage>,
}

/// One run of a program, or one claim.
#[derive(Clone, Debug, Serialize)]
pub struct Case {
    /// Its file, and after a colon the name of any claim or table.
    pub name: String,
    /// As seen from the working folder.
    pub file: String,
    /// Whether it passed.
    pub outcome: Outcome,
    /// Why, in a few words.
    pub remark: Option<String>,
    /// How the output differs, an error, or the report on the claim.
    pub details: String,
    /// The wall-clock time that it took.
    pub seconds: f64,
}

/// How a test ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// As expected.
    Passed,
    /// Its expected output was written.
    Blessed,
    /// Not as expected.
    Failed,
}

impl Results {
    /// Whether no test failed.
    pub fn all_passed(&self) -> bool {
        self.cases.iter().all(|case| case.outcome != Outcome::Failed)
    }

    /// Writes the report, in colour if `out` has it.
    pub fn write(&self, out: &mut impl WriteColor) -> io::Result<()> {
        for Case { name, outcome, remark, details, .. } in &self.cases {
            let colour = match outcome {
                Outcome::Passed => Color::Green,
                Outcome::Blessed => Color::Yellow,
                Outcome::Failed => Color::Red,
            };
            let remark = remark.as_ref().map_or(String::new(), |remark| format!(" ({remark})"));
            headline(out, colour, outcome, format_args!("{name}{remark}"))?;
            for line in details.trim_end().lines() {
                writeln!(out, "{}{line}", if line.is_empty() { "" } else { "  " })?;
            }
        }
        self.coverage.iter().try_for_each(|coverage| write!(out, "{coverage}"))?;
        writeln!(out, "{}", tally(self.cases.iter().map(|case| case.outcome)))
    }

    /// Writes one test case for each, whose class is its file.
    pub fn write_junit(&self, out: impl Write) -> io::Result<()> {
        let case = |case: &Case| {
            let mut status = match case.outcome {
                Outcome::Passed | Outcome::Blessed => TestCaseStatus::success(),
                Outcome::Failed => junit::failure(case.outcome),
            };
            if let Some(remark) = &case.remark {
                status.set_message(remark);
            }
            junit::case(&case.name, &case.file, status, &case.details, case.seconds)
        };
        junit::write("kite test", "tests", self.cases.iter().map(case), out)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}
