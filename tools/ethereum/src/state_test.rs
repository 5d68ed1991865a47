//! Runs the cases in one file of state tests, and judges each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use kcore::Diagnostic;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::fixture::{Case, Fault, Indexes, Test};
use crate::json::{self, Distinct, Document};
use crate::{Difference, Evm, Fork, Log, Outcome, Request};

/// What came of one file.
#[derive(Default)]
pub struct Findings {
    pub passed: usize,
    pub failures: Vec<Failure>,
    /// What is wrong with the file itself.
    pub faults: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct Failure {
    #[serde(serialize_with = "lossy")]
    pub file: PathBuf,
    pub test: String,
    pub fork: String,
    /// Which `data`, `gasLimit` and `value` the case picks.
    pub indexes: [usize; 3],
    pub reasons: Vec<String>,
    /// From the state that the file expects, if it gives one, to that which was reached.
    pub differences: Vec<Difference>,
    /// Why the rules gave no answer, if they did not.
    #[serde(skip)]
    pub error: Option<Diagnostic>,
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// Runs the cases for one fork, or for all.
pub fn run(evm: &mut Evm, path: &Path, only: Option<&Fork>) -> Findings {
    let mut file = Run { evm, path, only, findings: Findings::default() };
    match Document::open(path).and_then(|document| tests(&document)) {
        Ok(Distinct(tests)) => {
            for (name, test) in &tests {
                let fault = file.test(name, test).err();
                file.findings.faults.extend(fault);
            }
        }
        Err(fault) => file.findings.faults.push(fault),
    }
    file.findings
}

fn tests(document: &Document) -> Result<Distinct<String, Test>, Diagnostic> {
    #[derive(Deserialize)]
    struct Chain {
        #[serde(rename = "blocks")]
        _blocks: IgnoredAny,
    }
    document.decode().map_err(|error| match document.decode::<BTreeMap<String, Chain>>() {
        Ok(_) => error.note("this file holds tests of whole blocks, and only state tests can be run"),
        Err(_) => error,
    })
}

struct Run<'r, 'e> {
    evm: &'r mut Evm<'e>,
    path: &'r Path,
    only: Option<&'r Fork>,
    findings: Findings,
}

impl<'e> Run<'_, 'e> {
    fn test(&mut self, name: &str, test: &Test) -> Result<(), Diagnostic> {
        let cases = self.cases(name, test);
        if cases.is_empty() {
            return Ok(());
        }
        let located = |Fault { field, reason }| json::malformed(self.path, format!("{name}.{field}"), reason);
        let scene = self.evm.load(&test.block().map_err(located)?, &test.pre)?;
        for (fork, case) in cases {
            let transaction = test.transaction(case.indexes).map_err(located)?;
            let (reasons, differences, error) =
                match self.evm.run(&scene, fork, Request::StateTest, &transaction) {
                    Ok(outcome) => {
                        let reasons = mismatches(case, &outcome);
                        self.evm.conclude_trace(fork, &outcome, reasons.is_empty())?;
                        if reasons.is_empty() {
                            self.findings.passed += 1;
                            continue;
                        }
                        let differences =
                            case.state.as_ref().map(|state| state.differences(&outcome.accounts));
                        (reasons, differences.unwrap_or_default(), None)
                    }
                    Err(error) => (vec![error.message.clone()], Vec::new(), Some(error)),
                };
            let Indexes { data, gas, value } = case.indexes;
            let (file, test, fork) = (self.path.to_owned(), name.to_owned(), fork.name.clone());
            let failure =
                Failure { file, test, fork, indexes: [data, gas, value], reasons, differences, error };
            self.findings.failures.push(failure);
        }
        Ok(())
    }

    /// A fork that the definition lacks is a fault, unless another was asked for.
    fn cases<'t>(&mut self, name: &str, test: &'t Test) -> Vec<(&'e Fork, &'t Case)> {
        let mut chosen = Vec::new();
        for (label, cases) in &test.post.0 {
            match self.evm.engine().fork(label) {
                Ok(fork) if self.only.is_none_or(|only| only == fork) => {
                    chosen.extend(cases.iter().map(|case| (fork, case)));
                }
                Err(Diagnostic { message, notes, .. }) if self.only.is_none() => {
                    let fault = json::malformed(self.path, format!("{name}.post"), message);
                    self.findings.faults.push(Diagnostic { notes, ..fault });
                }
                _ => {}
            }
        }
        chosen
    }
}

fn mismatches(case: &Case, outcome: &Outcome) -> Vec<String> {
    let exception = case.expect_exception.as_ref().filter(|name| !name.is_empty());
    let verdict = match (&outcome.receipt, exception) {
        (Ok(_), Some(expected)) => Some(format!("the transaction ran, but should be rejected: {expected}")),
        (Err(reason), None) => Some(format!("the transaction was rejected, but should run: {reason}")),
        _ => None,
    };
    let logs = Log::hash_all(outcome.receipt.as_ref().map_or(&[], |receipt| &receipt.logs));
    let hashes = [("state root", outcome.accounts.root(), case.hash), ("logs hash", logs, case.logs)];
    let wrong = hashes.into_iter().filter(|(_, found, expected)| found != expected);
    let wrong = wrong.map(|(what, found, expected)| format!("the {what} is {found}, not {expected}"));
    verdict.into_iter().chain(wrong).collect()
}
