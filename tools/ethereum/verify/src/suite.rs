//! Finds the functions of a project that are to be verified.

use alloy_json_abi::Function;
use kite_solidity::{Contract, Project};
use regex::Regex;

#[derive(Clone)]
pub struct Test<'p> {
    /// `Contract.function`
    pub name: String,
    pub contract: &'p Contract,
    pub function: &'p Function,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Only a failed assertion fails it. Any other revert discards the input.
    Check,
    /// One of forge's fuzz tests, which any revert fails.
    Fuzz,
}

impl Kind {
    fn of(function: &Function) -> Option<Kind> {
        let name = &function.name;
        if name.starts_with("check_") || name.starts_with("prove_") {
            Some(Kind::Check)
        } else {
            (name.starts_with("test") && !function.inputs.is_empty()).then_some(Kind::Fuzz)
        }
    }
}

/// Those whose names have a match of `pattern`, by contract and then by name. As in forge, a contract has tests only
/// if it can be deployed with no arguments.
pub fn tests<'p>(project: &'p Project, pattern: Option<&Regex>) -> Vec<Test<'p>> {
    let takes_nothing =
        |contract: &&Contract| contract.abi.constructor().is_none_or(|it| it.inputs.is_empty());
    // One that cannot be linked has tests, which say so.
    let has_code = |contract: &Contract| !contract.init_code().is_ok_and(|code| code.is_empty());
    // A test that Kite wrote inherits the functions of the one that it repeats.
    let is_original = |contract: &&Contract| !contract.name.starts_with(crate::emit::PREFIX);
    let mut tests: Vec<Test> = (project.contracts.iter().filter(takes_nothing).filter(is_original))
        .flat_map(|contract| {
            contract.abi.functions().filter_map(move |function| {
                let (name, kind) = (format!("{}.{}", contract.name, function.name), Kind::of(function)?);
                Some(Test { name, contract, function, kind })
            })
        })
        .filter(|test| pattern.is_none_or(|pattern| pattern.is_match(&test.name)) && has_code(test.contract))
        .collect();
    tests.sort_by_key(|test| (&test.contract.name, &test.contract.path, &test.function.name));
    tests
}
