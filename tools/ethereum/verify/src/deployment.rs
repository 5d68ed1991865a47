//! What it takes to bring a test contract to the state in which its tests start, on either backend.

use std::rc::Rc;

use alloy_primitives::Bytes;
use kcore::{CellId, Diagnostic, Signature, Value};
use kite_ethereum::{Account, Accounts, Fork, terms};
use kite_solidity::{Contract, Project};

use crate::cheatcodes::Surroundings;
use crate::names::Names;
use crate::preimages::Constants;

pub struct Deployment {
    fork: Option<String>,
    libraries: Accounts,
    surroundings: Surroundings,
    init_code: Bytes,
    set_up: Option<Bytes>,
    pub constants: Rc<Constants>,
}

impl Deployment {
    /// `fork` takes the place of the project's.
    pub fn of(project: &Project, contract: &Contract, fork: Option<&str>) -> Result<Deployment, Diagnostic> {
        let libraries = project.libraries_of(contract)?.into_iter();
        let account = |code| Account { nonce: 1.into(), code, ..Account::default() };
        let set_up = contract.abi.function("setUp").into_iter().flatten().find(|it| it.inputs.is_empty());
        Ok(Deployment {
            fork: fork.or(project.fork.as_deref()).map(str::to_owned),
            libraries: Accounts(libraries.map(|library| (library.address, account(library.code))).collect()),
            constants: Rc::new(Constants::new(contract, contract.init_code()?)),
            surroundings: Surroundings::of(project, contract)?,
            init_code: contract.init_code()?,
            set_up: set_up.map(|function| function.selector().into()),
        })
    }

    /// The cells that differ from the definition's own at first. `evaluate` works out the calls in an account.
    pub fn cells(
        &self,
        names: &Names,
        signature: &Signature,
        mut evaluate: impl FnMut(Value) -> Result<Value, Diagnostic>,
    ) -> Result<Vec<(CellId, Value)>, Diagnostic> {
        let entry =
            |(address, account)| Ok((names.evm.address(address), evaluate(names.evm.account(account))?));
        let accounts = self.libraries.0.iter().map(entry).collect::<Result<Vec<_>, Diagnostic>>()?;
        let mut cells = vec![(names.evm.accounts, terms::map(accounts))];
        cells.extend(self.surroundings.cells(names));
        if let Some(name) = &self.fork {
            cells.push((names.evm.fork, Value::constant(Fork::find(&Fork::all(signature), name)?.symbol)));
        }
        Ok(cells)
    }

    /// The requests to make, in order, each with what it is called in a message.
    pub fn requests(&self, names: &Names) -> Vec<(&'static str, Value)> {
        let set_up = self.set_up.iter().map(|input| ("`setUp`", names.call(input)));
        [("the constructor", names.deployment(&self.init_code))].into_iter().chain(set_up).collect()
    }
}
