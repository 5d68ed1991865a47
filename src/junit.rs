//! JUnit XML, which CI services display.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

pub fn failure(kind: impl Display) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_type(kind.to_string());
    status
}

pub fn case(name: &str, file: &str, status: TestCaseStatus, text: impl Display, seconds: f64) -> TestCase {
    let mut case = TestCase::new(name, status);
    case.set_classname(file).set_time(Duration::from_secs_f64(seconds)).set_system_out(text.to_string());
    case
}

pub fn write(
    command: &str,
    name: &str,
    cases: impl Iterator<Item = TestCase>,
    out: impl Write,
) -> io::Result<()> {
    let (mut report, mut suite) = (Report::new(command), TestSuite::new(name));
    suite.add_test_cases(cases);
    report.add_test_suite(suite).serialize(out).map_err(io::Error::other)
}
