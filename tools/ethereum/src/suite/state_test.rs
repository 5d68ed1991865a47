//! Runs the cases in one file of state tests, and judges each.

use std::path::Path;

use kcore::Diagnostic;

use super::state_fixture::{Case, Fault, Indexes, Test};
use super::{Failure, Findings, exceptions};
use crate::json::{self, Distinct};
use crate::{Evm, Fork, Log, Outcome, Request};

/// Runs the cases for one fork, or for all.
pub fn run(
    evm: &mut Evm,
    path: &Path,
    Distinct(tests): &Distinct<String, Test>,
    only: Option<&Fork>,
) -> Findings {
    let mut file = Run { evm, path, only, findings: Findings::default() };
    for (name, test) in tests {
        let fault = file.test(name, test).err();
        file.findings.faults.extend(fault);
    }
    file.findings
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
                Failure { file, test, fork, indexes: Some([data, gas, value]), reasons, differences, error };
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
    let exception = case.expect_exception.as_deref().filter(|name| !name.is_empty());
    let verdict = exceptions::mismatch(
        "the transaction",
        outcome.receipt.as_ref().err().map(String::as_str),
        exception,
    );
    let logs = Log::hash_all(outcome.receipt.as_ref().map_or(&[], |receipt| &receipt.logs));
    let hashes = [("state root", outcome.accounts.root(), case.hash), ("logs hash", logs, case.logs)];
    let wrong = hashes.into_iter().filter(|(_, found, expected)| found != expected);
    let wrong = wrong.map(|(what, found, expected)| format!("the {what} is {found}, not {expected}"));
    verdict.into_iter().chain(wrong).collect()
}
