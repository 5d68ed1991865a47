//! The reports as JUnit XML.

use std::io::{self, Write};

use quick_junit::TestCaseStatus;

use super::{ClaimReport, LemmaReport, LemmaVerdict, Lemmas, Proofs, Verdict};
use crate::junit::{case, failure, write};

impl Proofs {
    /// Writes one test case for each claim. All but the proved ones are failures, whose type is the verdict.
    pub fn write_junit(&self, out: impl Write) -> io::Result<()> {
        let case = |claim: &ClaimReport| {
            let mut status = match claim.verdict {
                Verdict::Proved => TestCaseStatus::success(),
                verdict => failure(verdict),
            };
            if let Some(failure) = &claim.failure {
                status.set_message(&failure.reason);
            }
            case(&claim.name, &claim.place.file, status, claim, claim.seconds)
        };
        write("kite prove", "claims", self.claims.iter().map(case), out)
    }
}

impl Lemmas {
    /// Writes one test case for each lemma. A false one is a failure, and one that is not proved is skipped.
    pub fn write_junit(&self, out: impl Write) -> io::Result<()> {
        let case = |report: &LemmaReport| {
            let status = match report.verdict {
                LemmaVerdict::Proved => TestCaseStatus::success(),
                LemmaVerdict::False => failure(report.verdict),
                LemmaVerdict::Tested | LemmaVerdict::Untested => TestCaseStatus::skipped(),
            };
            case(&report.lemma.to_string(), &report.lemma.place.file, status, report, report.seconds)
        };
        write("kite prove", "lemmas", self.lemmas.iter().map(case), out)
    }
}
