//! Which functions may be called, and by whom: what a test contract asks for through forge-std's `StdInvariant`, or
//! else all that its `setUp` made.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use alloy_dyn_abi::{DynSolValue, FunctionExt};
use alloy_json_abi::Function;
use alloy_primitives::{Address, Selector};
use kcore::Diagnostic;
use kite_solidity::{Contract, Section};
use kite_symbolic::rewrite::State;

use super::explorer::Explorer;
use super::paths::Stop;
use crate::Kind;
use crate::abi::only_reads;
use crate::names::Ending;

pub struct Targets<'p> {
    pub entries: Vec<Entry<'p>>,
    /// Any, if there is none.
    pub senders: Vec<Address>,
    pub excluded_senders: Vec<Address>,
}

pub type Key = (Address, Option<Selector>);

/// One way into a target.
#[derive(Clone, Copy)]
pub struct Entry<'p> {
    pub to: Address,
    pub contract: Option<&'p Contract>,
    /// `None` stands for every input that names no function of the contract.
    pub function: Option<&'p Function>,
}

impl<'p> Entry<'p> {
    fn all(to: Address, contract: Option<&'p Contract>) -> impl Iterator<Item = Entry<'p>> {
        let functions = contract.into_iter().flat_map(|contract| contract.abi.functions());
        functions.map(Some).chain([None]).map(move |function| Entry { to, contract, function })
    }

    /// What tells it from the other entries.
    pub fn key(&self) -> Key {
        (self.to, self.function.map(Function::selector))
    }

    pub fn only_reads(&self) -> bool {
        self.function.is_some_and(only_reads)
    }

    fn is_among(&self, selectors: &BTreeSet<Selector>) -> bool {
        self.function.is_some_and(|function| selectors.contains(&function.selector()))
    }
}

impl fmt::Display for Entry<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let owner = self.contract.map_or_else(|| self.to.to_string(), |contract| contract.name.clone());
        write!(out, "`{owner}.{}`", self.function.map_or("fallback", |function| &function.name))
    }
}

/// Asks a test contract for its lists.
struct Lists<'e, 'a, 'o> {
    explorer: &'e mut Explorer<'a, 'o>,
    state: &'e State,
    test: &'a Contract,
}

impl<'a> Lists<'_, 'a, '_> {
    fn get<T>(&mut self, name: &str, read: impl Fn(&DynSolValue) -> Option<T>) -> Result<Vec<T>, Diagnostic> {
        let Some(function) =
            self.test.abi.function(name).into_iter().flatten().find(|it| it.inputs.is_empty())
        else {
            return Ok(Vec::new());
        };
        let request =
            self.explorer.algebra().value(&self.explorer.names.call(function.selector().as_slice()));
        let paths = self.explorer.follow(self.state, &request)?.all()?;
        let list = || {
            let [path] = &paths[..] else { return None };
            let output =
                path.item.arguments().first().filter(|_| path.stop == Stop::Ended(Ending::Returned))?;
            let values = function.abi_decode_output(output.as_literal()?.as_bytes()?).ok()?;
            values.first()?.as_array()?.iter().map(read).collect()
        };
        list().ok_or_else(|| Diagnostic::error(format!("`{name}()` does not return a list of known values")))
    }

    fn addresses(&mut self, name: &str) -> Result<Vec<Address>, Diagnostic> {
        self.get(name, DynSolValue::as_address)
    }

    fn artifacts(&mut self, name: &str) -> Result<Vec<&'a Contract>, Diagnostic> {
        self.get(name, text)?.iter().map(|name| self.artifact(name)).collect()
    }

    fn artifact(&self, name: &str) -> Result<&'a Contract, Diagnostic> {
        self.explorer.verifier.project.contract(name)
    }

    /// A list of pairs, whose second members are lists.
    fn table<K, V>(
        &mut self,
        name: &str,
        key: impl Fn(&DynSolValue) -> Option<K>,
        value: impl Fn(&DynSolValue) -> Option<V>,
    ) -> Result<Vec<(K, Vec<V>)>, Diagnostic> {
        self.get(name, |pair| {
            let [first, second] = pair.as_fixed_seq()? else { return None };
            Some((key(first)?, second.as_array()?.iter().map(&value).collect::<Option<_>>()?))
        })
    }

    fn selectors(&mut self, name: &str) -> Result<BTreeMap<Address, BTreeSet<Selector>>, Diagnostic> {
        let mut selectors = BTreeMap::<_, BTreeSet<_>>::new();
        for (address, some) in self.table(name, DynSolValue::as_address, selector)? {
            if !some.is_empty() {
                selectors.entry(address).or_default().extend(some);
            }
        }
        Ok(selectors)
    }
}

fn text(value: &DynSolValue) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn selector(value: &DynSolValue) -> Option<Selector> {
    Selector::try_from(value.as_fixed_bytes()?.0.get(..4)?).ok()
}

/// The accounts that have code, with what it was compiled from.
fn contracts<'a>(
    explorer: &Explorer<'a, '_>,
    state: &State,
) -> Result<BTreeMap<Address, Option<&'a Contract>>, Diagnostic> {
    let accounts = explorer.accounts(&state.term)?;
    let coded = accounts.iter().filter_map(|(&address, account)| {
        let code = account.code().and_then(|code| code.as_literal()?.as_bytes());
        let contract = code.and_then(|code| explorer.verifier.project.identify(Section::Runtime, code));
        code.is_none_or(|code| !code.is_empty()).then_some((address, contract))
    });
    Ok(coded.collect())
}

impl<'a> Targets<'a> {
    /// Every function of a contract that has just been deployed, and of those that it has made.
    pub fn of_contract(
        explorer: &mut Explorer<'a, '_>,
        state: &State,
        contract: &'a Contract,
    ) -> Result<Targets<'a>, Diagnostic> {
        let (own, mut contracts) = (explorer.runner_accounts()?[0], contracts(explorer, state)?);
        contracts.insert(own, Some(contract));
        for library in explorer.verifier.project.libraries_of(contract)? {
            contracts.remove(&library.address);
        }
        let entries = contracts.into_iter().flat_map(|(to, contract)| Entry::all(to, contract)).collect();
        Ok(Targets { entries, senders: Vec::new(), excluded_senders: vec![Address::ZERO, own] })
    }

    /// As in forge, no function is called that says that it changes nothing.
    pub fn of_test(
        explorer: &mut Explorer<'a, '_>,
        state: &State,
        test: &'a Contract,
    ) -> Result<Targets<'a>, Diagnostic> {
        let (contracts, mut unwanted) = (contracts(explorer, state)?, explorer.runner_accounts()?);
        let own = unwanted[0];
        unwanted.extend(explorer.verifier.project.libraries_of(test)?.iter().map(|library| library.address));
        let mut lists = Lists { explorer, state, test };
        let (wanted, excluded) = (lists.addresses("targetContracts")?, lists.addresses("excludeContracts")?);
        let (mut artifacts, excluded_artifacts) =
            (lists.artifacts("targetArtifacts")?, lists.artifacts("excludeArtifacts")?);
        let (mut selectors, excluded_selectors) =
            (lists.selectors("targetSelectors")?, lists.selectors("excludeSelectors")?);
        let mut chosen: BTreeSet<Address> = selectors.keys().copied().collect();
        for (name, some) in lists.table("targetArtifactSelectors", text, selector)? {
            let artifact = lists.artifact(&name)?;
            artifacts.push(artifact);
            for (&address, _) in contracts.iter().filter(|(_, contract)| **contract == Some(artifact)) {
                selectors.entry(address).or_default().extend(&some);
            }
        }
        for (address, contract) in &contracts {
            let is_among = |artifacts: &[&Contract]| contract.is_some_and(|it| artifacts.contains(&it));
            let is_wanted = wanted.contains(address) || (wanted.is_empty() && !unwanted.contains(address));
            let is_excluded = excluded.contains(address) || is_among(&excluded_artifacts);
            if is_wanted && !is_excluded && (artifacts.is_empty() || is_among(&artifacts)) {
                chosen.insert(*address);
            }
        }
        let mut faces: Vec<_> = chosen.iter().filter_map(|to| Some((*to, *contracts.get(to)?))).collect();
        for (to, names) in lists.table("targetInterfaces", DynSolValue::as_address, text)? {
            for name in names {
                faces.push((to, Some(lists.artifact(&name)?)));
            }
        }

        let is_called = |entry: &Entry| {
            let is_harness =
                |it: &Function| it.name == "setUp" || it.name.starts_with("test") || Kind::of(it).is_some();
            match selectors.get(&entry.to) {
                Some(selectors) => entry.is_among(selectors),
                None => {
                    !entry.only_reads()
                        && (entry.to != own || entry.function.is_some_and(|it| !is_harness(it)))
                }
            }
        };
        let mut entries: Vec<_> =
            faces.into_iter().flat_map(|(to, contract)| Entry::all(to, contract)).filter(is_called).collect();
        for (to, selector) in selectors.iter().flat_map(|(to, some)| some.iter().map(move |one| (to, one))) {
            let has = |entry: &Entry| {
                entry.to == *to && entry.function.is_some_and(|it| it.selector() == *selector)
            };
            if !entries.iter().any(has) {
                return Err(Diagnostic::error(format!(
                    "no known function of the target {to} has the selector {selector}"
                ))
                .note("if it is a proxy, name its functions with `targetInterface`"));
            }
        }
        entries.retain(|entry| !excluded_selectors.get(&entry.to).is_some_and(|some| entry.is_among(some)));
        if entries.is_empty() {
            return Err(Diagnostic::error("there is no contract to call")
                .note("create one in `setUp`, or name one with `targetContract`"));
        }
        let (senders, mut excluded_senders) =
            (lists.addresses("targetSenders")?, lists.addresses("excludeSenders")?);
        excluded_senders.push(Address::ZERO);
        if !senders.is_empty() && senders.iter().all(|sender| excluded_senders.contains(sender)) {
            return Err(Diagnostic::error("every sender of `targetSender` is excluded"));
        }
        Ok(Targets { entries, senders, excluded_senders })
    }
}
