//! What it takes to bring a test contract to the state in which its tests start, on either backend.

use std::rc::Rc;

use alloy_primitives::Bytes;
use kcore::{CellId, Diagnostic, Theory, Value};
use kite_ethereum::{Account, Accounts, terms};
use kite_solidity::Project;

use crate::cheatcodes::Surroundings;
use crate::names::Names;
use crate::preimages::Constants;
use crate::stateful::Watch;
use crate::{Kind, Test};

pub struct Deployment {
    fork: Option<String>,
    libraries: Accounts,
    surroundings: Surroundings,
    /// `None` for a contract that is no test, and is deployed in every way that it can be.
    init_code: Option<Bytes>,
    set_up: Option<Bytes>,
    pub constants: Rc<Constants>,
    pub watch: Option<Watch>,
}

impl Deployment {
    /// `fork` takes the place of the project's.
    pub fn of(project: &Project, test: &Test, fork: Option<&str>) -> Result<Deployment, Diagnostic> {
        let (contract, is_test) = (test.contract, test.kind != Kind::Assertions);
        let libraries = project.libraries_of(contract)?.into_iter();
        let account = |code| Account { nonce: 1.into(), code, ..Account::default() };
        let set_up = contract.abi.function("setUp").into_iter().flatten().find(|it| it.inputs.is_empty());
        let init_code = contract.init_code()?;
        Ok(Deployment {
            fork: fork.or(project.fork.as_deref()).map(str::to_owned),
            libraries: Accounts(libraries.map(|library| (library.address, account(library.code))).collect()),
            surroundings: Surroundings::of(project, contract)?,
            constants: Rc::new(Constants::new(
                contract,
                if init_code.is_empty() { contract.runtime_code()? } else { init_code.clone() },
            )),
            init_code: is_test.then_some(init_code),
            set_up: set_up.filter(|_| is_test).map(|function| function.selector().into()),
            watch: None,
        })
    }

    pub fn watched_by(self, watch: Watch) -> Deployment {
        Deployment { watch: Some(watch), ..self }
    }

    /// The cells that differ from the definition's own at first. `evaluate` works out the calls in an account.
    pub fn cells(
        &self,
        names: &Names,
        theory: &Theory,
        mut evaluate: impl FnMut(Value) -> Result<Value, Diagnostic>,
    ) -> Result<Vec<(CellId, Value)>, Diagnostic> {
        let entry =
            |(address, account)| Ok((names.evm.address(address), evaluate(names.evm.account(account))?));
        let accounts = self.libraries.0.iter().map(entry).collect::<Result<Vec<_>, Diagnostic>>()?;
        let mut cells = vec![(names.evm.accounts, terms::map(accounts))];
        cells.extend(self.surroundings.cells(names));
        if let Some(name) = &self.fork {
            cells.push(names.fork(name)?);
        }
        if let Some(watch) = &self.watch {
            cells.extend(watch.cells(theory)?);
        }
        Ok(cells)
    }

    /// The requests to make, in order, each with what it is called in a message.
    pub fn requests(&self, names: &Names) -> Vec<(&'static str, Value)> {
        let set_up = self.set_up.iter().map(|input| ("`setUp`", names.call(input)));
        self.init_code.iter().map(|code| ("the constructor", names.deployment(code))).chain(set_up).collect()
    }
}
