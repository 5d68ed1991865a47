//! The states from which calls begin: those that `setUp` leaves, or those of a contract that has just been deployed.

use kcore::{Diagnostic, SortId};
use kite_solidity::Contract;
use kite_symbolic::rewrite::State;
use kite_symbolic::term::Term;

use super::explorer::{Explorer, Purpose};
use super::paths::{Gap, Path, Paths, Stop};
use super::targets::Targets;
use crate::fixture::Fixture;
use crate::names::Ending;
use crate::{Kind, Test};

pub struct Scene<'p> {
    pub state: State,
    pub targets: Targets<'p>,
}

#[derive(Default)]
pub struct Beginning<'p> {
    pub scenes: Vec<Scene<'p>>,
    /// The paths on which a constructor has failed an assertion.
    pub failures: Vec<Path>,
    /// Why a search may not have them all.
    pub gap: Option<Gap>,
}

impl<'a> Explorer<'a, '_> {
    pub fn begin(
        &mut self,
        fixture: &Fixture,
        test: &Test<'a>,
        purpose: Purpose,
    ) -> Result<Beginning<'a>, Diagnostic> {
        let mut beginning = Beginning::default();
        for state in &fixture.states {
            let state = self.idle(state);
            if test.kind == Kind::Invariant {
                let targets = Targets::of_test(self, &state, test.contract)?;
                beginning.scenes.push(Scene { state: self.admit(&state, purpose, true), targets });
                continue;
            }
            let Paths { found, gap } = self.deploy(&state, test.contract, purpose)?;
            beginning.gap = beginning.gap.or(gap);
            for path in found {
                if path.stop == Stop::Ended(Ending::Returned) {
                    let targets = Targets::of_contract(self, &path.state, test.contract)?;
                    beginning.scenes.push(Scene { state: path.state, targets });
                } else if self.fails(&path) && self.is_possible(&path.state) {
                    beginning.failures.push(path);
                }
            }
        }
        if beginning.scenes.is_empty() && beginning.failures.is_empty() {
            let gap = beginning.gap.map(|gap| format!("in the constructor, {gap}"));
            return Err(Diagnostic::error(
                gap.unwrap_or_else(|| "the constructor always reverts".to_owned()),
            ));
        }
        Ok(beginning)
    }

    /// By anybody, in any transaction, at any time, with any value and arguments. A contract that has no init code is just put in place.
    pub fn deploy(
        &mut self,
        state: &State,
        contract: &Contract,
        purpose: Purpose,
    ) -> Result<Paths, Diagnostic> {
        let (algebra, requests, init_code) = (self.algebra(), &self.names.requests, contract.init_code()?);
        let mut state = self.later(&self.admit(state, purpose, true), purpose)?;
        if purpose == Purpose::Proof {
            state = self.with_cell(
                &state,
                self.names.evm.chain_id,
                self.number(&self.fresh_word("block.chainid")),
            );
        }
        let (own, wei) = (self.runner_accounts()?[0], self.fresh_word("endowment"));
        if init_code.is_empty() {
            let arguments =
                [self.address(&own), self.bytes(&contract.runtime_code()?), self.word(Term::int(0))];
            return self.follow(&state, &self.performing(requests.plant, &arguments));
        }
        let (from, origin) = (self.fresh_address("deployer"), self.fresh_address("tx.origin"));
        let is_sender = algebra.all([
            algebra.less(&Term::int(0), &self.number(&from)),
            algebra.not(&algebra.equal(&from, &self.address(&own))),
        ]);
        let mut encoder = self.verifier.encoder(&algebra);
        let encodings = match &self.verifier.settings.constructor_arguments {
            Some(arguments) => vec![encoder.plain(self.bytes(arguments))],
            None => encoder
                .arguments(contract.abi.constructor().map_or(&[], |it| &it.inputs))
                .map_err(Diagnostic::error)?,
        };
        let advise = |problem: String| {
            Diagnostic::error(format!("in the constructor, {problem}"))
                .note("give its arguments with --constructor-arguments")
        };
        if encoder.is_bounded && purpose == Purpose::Proof {
            return Err(advise("an array of arrays, bytes or strings may have any length".to_owned()));
        }
        let mut paths = Paths::default();
        for arguments in encodings {
            let code =
                algebra.plain().concatenate(SortId::BYTES, [&self.bytes(&init_code), &arguments.bytes]);
            let request =
                self.performing(requests.deploy_target, &[from.clone(), origin.clone(), wei.clone(), code]);
            let start = self.restricted(&state, &algebra.and(&is_sender, &arguments.condition));
            let ends = self.finish(&start, &request, |explorer, state, is_static| {
                // Until the constructor ends, only a contract that it has made has code to be called back.
                let has_code = |code: &Term| *code != explorer.bytes(&[]);
                let is_exposed =
                    explorer.accounts(&state.term)?.values().any(|it| it.code().is_none_or(has_code));
                match is_exposed && !is_static && purpose == Purpose::Proof {
                    true => Err(Diagnostic::error(
                        "the constructor calls unknown code while there is a contract to call back",
                    )),
                    false => Ok(state),
                }
            })?;
            match ends.gap {
                Some(Gap::Loop) if purpose == Purpose::Search && !ends.found.is_empty() => {
                    paths.gap = ends.gap
                }
                Some(gap) => return Err(advise(gap.to_string())),
                None => {}
            }
            paths.found.extend(ends.found);
        }
        Ok(paths)
    }
}
