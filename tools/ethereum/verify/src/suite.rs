//! Finds the functions of a project that are to be verified.

use alloy_json_abi::Function;
use kcore::Diagnostic;
use kite_solidity::{Contract, Project, Section};
use regex::Regex;

use crate::stateful::{CONSTRUCTOR, FALLBACK, has_constructor};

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
    /// It must not revert after any sequence of calls to the targets.
    Invariant,
    /// A function of a contract that is no test, in which no assertion may fail after any sequence of calls.
    Assertions,
}

impl Test<'_> {
    /// Refuses a test whose name says that it is to fail, which would else be taken for one that is to pass.
    pub(crate) fn check_name(&self) -> Result<(), Diagnostic> {
        if self.kind == Kind::Fuzz && self.function.name.starts_with("testFail") {
            return Err(Diagnostic::error("`testFail*` is not supported, as in forge")
                .note("rename the test, and use `vm.expectRevert`"));
        }
        Ok(())
    }
}

impl Kind {
    pub(crate) fn of(function: &Function) -> Option<Kind> {
        let name = &function.name;
        if name.starts_with("check_") || name.starts_with("prove_") {
            Some(Kind::Check)
        } else if name.starts_with("invariant") || name.starts_with("statefulFuzz") {
            function.inputs.is_empty().then_some(Kind::Invariant)
        } else {
            (name.starts_with("test") && !function.inputs.is_empty()).then_some(Kind::Fuzz)
        }
    }
}

/// Code that cannot be linked counts too, so that its tests report the fault.
pub fn has_code(contract: &Contract) -> bool {
    [Section::Init, Section::Runtime]
        .into_iter()
        .any(|section| !contract.code(section).is_ok_and(|code| code.is_empty()))
}

/// One for each function of these contracts whose name has a match of `pattern`, counting the constructor and the fallback.
pub fn assertions<'p>(contracts: &[&'p Contract], pattern: Option<&Regex>) -> Vec<Test<'p>> {
    let tests = contracts.iter().filter(|contract| has_code(contract)).flat_map(|&contract| {
        let constructor = has_constructor(contract).then_some(&*CONSTRUCTOR);
        constructor.into_iter().chain(contract.abi.functions()).chain([&*FALLBACK]).map(move |function| {
            let is_overloaded = contract.abi.function(&function.name).is_some_and(|all| all.len() > 1);
            let name = if is_overloaded { function.signature() } else { function.name.clone() };
            Test { name: format!("{}.{name}", contract.name), contract, function, kind: Kind::Assertions }
        })
    });
    tests.filter(|test| pattern.is_none_or(|pattern| pattern.is_match(&test.name))).collect()
}

/// Those whose names have a match of `pattern`, by contract and then by name. As in forge, a contract has tests only
/// if it can be deployed with no arguments.
pub fn tests<'p>(project: &'p Project, pattern: Option<&Regex>) -> Vec<Test<'p>> {
    let takes_nothing =
        |contract: &&Contract| contract.abi.constructor().is_none_or(|it| it.inputs.is_empty());
    // A test that Kite wrote inherits the functions of the one that it repeats.
    let is_original = |contract: &&Contract| !contract.name.starts_with(crate::emit::PREFIX);
    // Without a `setUp`, a function such as a pool's `invariant()` is no test.
    let is_test_contract = |contract: &Contract| {
        ["setUp", "IS_TEST"].iter().any(|name| contract.abi.function(name).is_some())
            || contract.path.ends_with(".t.sol")
    };
    let mut tests: Vec<Test> = (project.contracts.iter().filter(takes_nothing).filter(is_original))
        .flat_map(|contract| {
            contract.abi.functions().filter_map(move |function| {
                let (name, kind) = (format!("{}.{}", contract.name, function.name), Kind::of(function)?);
                Some(Test { name, contract, function, kind })
            })
        })
        .filter(|test| test.kind != Kind::Invariant || is_test_contract(test.contract))
        .filter(|test| pattern.is_none_or(|pattern| pattern.is_match(&test.name)) && has_code(test.contract))
        .collect();
    tests.sort_by_key(|test| (&test.contract.name, &test.contract.path, &test.function.name));
    tests
}
