//! The reports as JUnit XML, which CI services display.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{ClaimReport, LemmaReport, LemmaVerdict, Lemmas, Place, Proofs, Verdict};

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
            case(&claim.name, &claim.place, status, claim, claim.seconds)
        };
        write("claims", self.claims.iter().map(case), out)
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
            case(&report.lemma.to_string(), &report.lemma.place, status, report, report.seconds)
        };
        write("lemmas", self.lemmas.iter().map(case), out)
    }
}

fn failure(verdict: impl Display) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_type(verdict.to_string());
    status
}

fn case(name: &str, place: &Place, status: TestCaseStatus, text: impl Display, seconds: f64) -> TestCase {
    let mut case = TestCase::new(name, status);
    case.set_classname(&place.file)
        .set_time(Duration::from_secs_f64(seconds))
        .set_system_out(text.to_string());
    case
}

fn write(name: &str, cases: impl Iterator<Item = TestCase>, out: impl Write) -> io::Result<()> {
    let (mut report, mut suite) = (Report::new("kite prove"), TestSuite::new(name));
    suite.add_test_cases(cases);
    report.add_test_suite(suite).serialize(out).map_err(io::Error::other)
}
