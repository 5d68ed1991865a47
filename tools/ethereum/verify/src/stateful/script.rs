//! Turns the script of a path that fails into a sequence of transactions, and replays that.

use std::collections::BTreeMap;

use alloy_json_abi::Function;
use alloy_primitives::{Address, U256};
use kcore::{Diagnostic, Value};
use kite_ethereum::terms::read_bytes;
use kite_symbolic::condition::Satisfiability;
use kite_symbolic::rewrite::{Instances, State};
use kite_symbolic::term::Term;

use super::attacker::{CallBack, Visit, attacker};
use super::explorer::Explorer;
use super::sequence::Step;
use crate::deployment::Deployment;
use crate::{Test, Violation, Witness};

/// How many models of one path are replayed, with the plainest values and then without.
const MODELS: usize = 2;
/// The addresses that senders are given if they can be are this and its multiples.
const PLAIN_ADDRESS: u64 = 0x10000;
const PLAIN_ADDRESSES: u64 = 4;

impl Explorer<'_, '_> {
    /// The inner error says why there is none. `invariant` is what has failed, if the last call has not.
    pub fn violation(
        &mut self,
        state: &State,
        invariant: Option<&Function>,
        test: &Test,
        deployment: &Deployment,
    ) -> Result<Result<Violation, String>, Diagnostic> {
        let mut lack = "the solver can neither rule that out nor find values for it".to_owned();
        let terms = [self.symbols.script, self.names.choices].map(|cell| self.cell(&state.term, cell));
        let input = Value::bytes(&invariant.map(|it| it.selector().to_vec()).unwrap_or_default());
        let last_round = self.rewriter.limits.solver_rounds.min(1);
        for (path, round) in [(self.plainest(state).path, 0), (state.path.clone(), last_round)] {
            let mut instances = Instances::new(path, terms.to_vec());
            for _ in 0..MODELS {
                self.rewriter.solver.round = round;
                let values = instances.next(&mut self.rewriter);
                self.rewriter.solver.round = 0;
                let Some(values) = values else { break };
                let witness = values.ok().and_then(|values| {
                    let steps = self.steps(&values[0].to_value()?)?;
                    Some(Witness { steps, ..Witness::read(self.names, &input, &values[1].to_value()?)? })
                });
                let Some(witness) = witness else { continue };
                match (self.verifier.replayer)()?.replay(self.verifier.project, test, deployment, witness)? {
                    Some(violation) => return Ok(Ok(violation)),
                    None => {
                        lack = "none that was found for it fails with real gas, hashes and code".to_owned()
                    }
                }
            }
        }
        self.rewriter.check_limits()?;
        Ok(Err(lack))
    }

    /// Narrows a state, as far as it can be, to one with no waits, few senders, and no more code than is needed.
    fn plainest(&mut self, state: &State) -> State {
        let (algebra, symbols, zero) = (self.algebra(), self.symbols, self.word(Term::int(0)));
        let (script, requests) = (self.cell(&state.term, symbols.script), &self.names.requests);
        let is_plain = |address: &Term| {
            let numbers = (1..=PLAIN_ADDRESSES).map(|count| Term::int(count * PLAIN_ADDRESS));
            numbers.map(|number| algebra.equal(&self.number(address), &number)).collect::<Vec<_>>()
        };
        let (mut wishes, mut origins) = (Vec::new(), Vec::new());
        for line in script.members() {
            match (line.head(), line.arguments()) {
                (head, waits) if head == Some(requests.pass_time) => {
                    wishes.extend(waits.iter().map(|wait| vec![algebra.equal(wait, &zero)]));
                }
                (head, [from, origin, ..])
                    if head == Some(requests.call_target) || head == Some(requests.deploy_target) =>
                {
                    wishes.push(is_plain(from));
                    let is_other = algebra
                        .equal(&self.number(origin), &Term::int((PLAIN_ADDRESSES + 1) * PLAIN_ADDRESS));
                    origins.push(vec![algebra.equal(from, origin), is_other]);
                }
                (head, [address, ..]) if head == Some(symbols.asked) => wishes.push(is_plain(address)),
                (head, [address, size]) if head == Some(symbols.measured) => {
                    let is_asked = |other: &Term| {
                        other.head() == Some(symbols.asked) && other.arguments()[0] == *address
                    };
                    let has_none = algebra.equal(size, &zero);
                    wishes.push(vec![if script.members().any(is_asked) {
                        algebra.not(&has_none)
                    } else {
                        has_none
                    }]);
                }
                _ => {}
            }
        }
        let mut state = state.clone();
        for alternatives in wishes.into_iter().chain(origins) {
            for wish in alternatives {
                let narrowed = self.restricted(&state, &wish);
                if self.rewriter.solver.satisfiable(&narrowed.path) == Satisfiability::Sat {
                    state = narrowed;
                    break;
                }
            }
        }
        state
    }

    /// The attackers' accounts come first.
    fn steps(&self, script: &Value) -> Option<Vec<Step>> {
        let (evm, symbols) = (&self.names.evm, self.symbols);
        let (mut steps, mut visits, mut open) =
            (Vec::new(), BTreeMap::<Address, Vec<Visit>>::new(), Vec::new());
        let mut coded = Vec::new();
        for line in script.as_list().iter() {
            match line.fields() {
                [address, input, is_static] if line.head() == symbols.asked => {
                    let address = evm.read_address(address)?;
                    let own = visits.entry(address).or_default();
                    open.push((address, own.len()));
                    own.push(Visit::new(read_bytes(input)?, is_static.as_bool()?));
                }
                [_, to, wei, input] if line.head() == symbols.call_back => {
                    let call = CallBack {
                        to: evm.read_address(to)?,
                        wei: evm.read_word(wei)?,
                        input: read_bytes(input)?,
                    };
                    let (address, index) = open.last()?;
                    visits.get_mut(address)?[*index].calls.push(call);
                }
                [succeeds, output] if line.head() == symbols.replied => {
                    let (address, index) = open.pop()?;
                    let visit = &mut visits.get_mut(&address)?[index];
                    (visit.succeeds, visit.output) = (succeeds.as_bool()?, read_bytes(output)?);
                }
                [address, size] if line.head() == symbols.measured => {
                    coded.extend((evm.read_word(size)? != U256::ZERO).then_some(evm.read_address(address)?));
                }
                _ => steps.push(Step::read(evm, &self.names.requests, line)?),
            }
        }
        coded.iter().for_each(|address| _ = visits.entry(*address).or_default());
        visits.retain(|address, own| coded.contains(address) || own.iter().any(Visit::needs_code));
        steps.retain(
            |step| !matches!(step, Step::Wait { seconds, blocks } if seconds.is_zero() && blocks.is_zero()),
        );
        Some(visits.iter().map(|(address, own)| attacker(*address, own)).chain(steps).collect())
    }
}
