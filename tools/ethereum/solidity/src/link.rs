//! Gives libraries their addresses as `forge test` does: one account creates each library that any contract
//! needs, in the order of their artifacts.

use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{Address, Bytes, address};
use kcore::Diagnostic;

use crate::artifact::{Artifact, Link, Section};
use crate::contract::Contract;
use crate::project::{Build, Project};

const LIBRARY_DEPLOYER: Address = address!("0x1F95D37F27EA0dEA9C252FC09D5A6eaA97647353");

/// The deployer's nonce for each library, by its index among the artifacts.
pub(crate) type Nonces = BTreeMap<usize, u64>;

#[derive(Debug)]
pub struct Library<'p> {
    pub contract: &'p Contract,
    pub address: Address,
    /// What its creation leaves at that address. Creating a library has no other effect.
    pub code: Bytes,
}

impl Build {
    fn library(&self, link: &Link) -> Option<usize> {
        self.artifacts.iter().position(|artifact| artifact.path == link.path && artifact.name == link.name)
    }

    fn nonces(&self) -> &Nonces {
        self.nonces.get_or_init(|| {
            let details = self.artifacts.iter().filter_map(|artifact| artifact.details().ok());
            let libraries = details.flat_map(|details| details.links()).filter_map(|link| self.library(link));
            let ordered: BTreeSet<_> = libraries.map(|index| (&self.artifacts[index].file, index)).collect();
            ordered.into_iter().map(|(_, index)| index).zip(0..).collect()
        })
    }

    /// The index of the library that `user` refers to.
    fn resolve(&self, user: &Artifact, link: &Link) -> Result<usize, Diagnostic> {
        let compiled = |&index: &usize| {
            self.artifacts[index]
                .details()
                .is_ok_and(|details| !details.program(Section::Runtime).code.is_empty())
        };
        self.library(link).filter(compiled).ok_or_else(|| {
            let (user, Link { path, name, .. }) = (&user.name, link);
            Diagnostic::error(format!("`{user}` needs the library `{name}`, whose code is not in the build")).note(
                format!("compile {path} with it, or give the compiler an address: `--libraries {path}:{name}:0x...`"),
            )
        })
    }

    fn address(&self, library: usize) -> Address {
        LIBRARY_DEPLOYER.create(self.nonces()[&library])
    }

    pub(crate) fn link(&self, artifact: &Artifact, section: Section) -> Result<Vec<u8>, Diagnostic> {
        let program = artifact.details()?.program(section);
        let mut code = program.code.clone();
        for link in &program.links {
            code[link.place.clone()].copy_from_slice(self.address(self.resolve(artifact, link)?).as_slice());
        }
        Ok(code)
    }
}

impl Project {
    /// The libraries that `contract` needs, directly or not, in the order of their deployment.
    pub fn libraries_of(&self, contract: &Contract) -> Result<Vec<Library<'_>>, Diagnostic> {
        let build = &self.build;
        let (mut needed, mut users) = (BTreeMap::new(), vec![contract.artifact()]);
        while let Some(user) = users.pop() {
            for link in user.details()?.links() {
                let library = build.resolve(user, link)?;
                if needed.insert(build.nonces()[&library], library).is_none() {
                    users.push(&build.artifacts[library]);
                }
            }
        }
        let mut libraries = Vec::new();
        for contract in needed.values().flat_map(|&index| self.contracts.iter().find(|it| it.index == index))
        {
            let (artifact, address) = (contract.artifact(), build.address(contract.index));
            let mut code = build.link(artifact, Section::Runtime)?;
            for place in artifact.details()?.program(Section::Runtime).own_address() {
                code[place].copy_from_slice(address.as_slice());
            }
            libraries.push(Library { contract, address, code: code.into() });
        }
        Ok(libraries)
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_library_is_where_forge_puts_its_first_and_is_known_by_its_code() {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/run/replay/build.json");
        let project = Project::standard_json(&file).unwrap();
        let [library] = &project.libraries_of(project.contract("ShopTest").unwrap()).unwrap()[..] else {
            panic!()
        };
        assert_eq!(library.address, address!("0x5F65cD7D792E9746EF82929D60de9a1C526f93A5"));
        assert_eq!(library.code[1..21], library.address[..]);
        assert_eq!(
            project.identify(Section::Runtime, &library.code),
            project.contract("src/Shop.sol:Prices").ok()
        );
        assert_eq!(project.identify(Section::Runtime, &library.code[..library.code.len() - 1]), None);
    }
}
