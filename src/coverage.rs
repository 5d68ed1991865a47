//! What a test suite covers of a project, and transactions for the branches that it misses.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use itertools::Itertools;
use kite_ethereum::{
    Accounts, Address, Block, Bytes, Draft, Engine, Evm, Historian, History, Request, Transaction,
};
pub use kite_solidity::coverage::Coverage;
use kite_solidity::coverage::{Counts, Side, decisions};
use kite_solidity::{Contract, Project, Section};
use kite_symbolic::rewrite::{Limits, Rules};
use kite_verify::{Gas, Occasion, TestFile, seek};

use crate::{Backend, Cache, Definition, Diagnostic, Options, Report};

/// How many states of the chain are kept to search from.
const MOST_MOMENTS: usize = 512;
/// One function, for one sender, gets at most one part in so many of the time.
const PATIENCE: u32 = 3;
/// A sender that has no rights.
const STRANGER: Address = Address::new([0xee; 20]);

/// What has run on a node.
#[derive(Default)]
pub struct Recording {
    counts: Counts,
    moments: Vec<Moment>,
    deployed: HashSet<Bytes>,
}

/// The chain before a call that reached new branches, or after a new contract was deployed.
struct Moment {
    block: Block,
    accounts: Accounts,
    call: Transaction,
    /// The code and the place of each of those branches.
    reached: Vec<(Bytes, usize)>,
}

impl Recording {
    /// What has run so far.
    pub fn counts(&self) -> &Counts {
        &self.counts
    }

    /// Counts a transaction, given the block before it and after it.
    pub fn add(&mut self, history: &History, transaction: &Transaction, [before, after]: [&Draft; 2]) {
        let mut reached = Vec::new();
        for call in &history.calls {
            let new = self.counts.add(
                if call.is_creation { Section::Init } else { Section::Runtime },
                &call.code,
                &call.path,
            );
            reached.extend(
                new.into_iter().filter(|_| transaction.to.is_some()).map(|pc| (call.code.clone(), pc)),
            );
            if call.is_creation
                && call.is_success
                && self.moments.len() < MOST_MOMENTS
                && self.deployed.insert(call.output.clone())
            {
                self.keep(
                    after,
                    Transaction { to: Some(call.to), data: Bytes::new(), ..transaction.clone() },
                    Vec::new(),
                );
            }
        }
        if !reached.is_empty() && self.moments.len() < MOST_MOMENTS {
            self.keep(before, transaction.clone(), reached);
        }
    }

    fn keep(
        &mut self,
        Draft { header, ledger, .. }: &Draft,
        Transaction { sender, to, data, .. }: Transaction,
        reached: Vec<(Bytes, usize)>,
    ) {
        let [number, timestamp, gas_limit] =
            [header.number, header.timestamp, header.gas_limit].map(Into::into);
        let block = Block { number, timestamp, gas_limit, coinbase: header.beneficiary, ..Block::default() };
        let call =
            Transaction { sender, to, data, gas_limit: block.gas_limit.clone(), ..Transaction::default() };
        self.moments.push(Moment { block, accounts: ledger.accounts(), call, reached });
    }
}

/// A search for transactions that take missed branches.
pub struct Search<'a> {
    /// One that reports histories, on which each candidate is run.
    pub definition: &'a Definition,
    /// The definition to load for the prover.
    pub source: (&'a Path, &'a Options),
    /// Where that is kept.
    pub cache: Cache,
    /// The chain's.
    pub fork: &'a str,
    /// The chain's.
    pub chain_id: u64,
}

/// The sides of branches that no transaction is known to take.
struct Gaps<'c, 'p> {
    project: &'p Project,
    coverage: &'c mut Coverage<'p>,
    /// Each with what it is for.
    tests: Vec<(TestFile, String)>,
}

impl<'p> Gaps<'_, 'p> {
    /// The jumps in deployed code that have such a side.
    fn sites(&self) -> impl Iterator<Item = (&'p Contract, usize)> {
        let branches = self.coverage.files.values().flat_map(|file| file.branches.values());
        let open = branches
            .filter(|branch| (0..2).any(|side| branch.taken[side] == 0 && branch.remedies[side].is_none()));
        open.flat_map(|branch| &branch.sites)
            .filter(|site| site.1 == Section::Runtime)
            .map(|&(contract, _, pc)| (contract, pc))
    }

    /// Keeps a call that takes any of them.
    fn offer(&mut self, occasion: &Occasion, history: &History) {
        let mut taken: Vec<(&Contract, usize, Side)> = Vec::new();
        for call in history.calls.iter().filter(|call| !call.is_creation) {
            if let Some(contract) = self.project.identify(Section::Runtime, &call.code) {
                taken.extend(
                    decisions(&call.code, &call.path).unique().map(|(pc, side)| (contract, pc, side)),
                );
            }
        }
        let mut remedy: Option<String> = None;
        for branch in self.coverage.files.values_mut().flat_map(|file| file.branches.values_mut()) {
            let own = taken
                .iter()
                .filter(|(contract, pc, _)| branch.sites.contains(&(contract, Section::Runtime, *pc)));
            for &(contract, _, side) in own {
                if branch.taken[side as usize] > 0 || branch.remedies[side as usize].is_some() {
                    continue;
                }
                let (file, line) = (&branch.location.file.path, branch.location.line);
                let stem = format!("{}_line{line}_{}", contract.name, self.tests.len() + 1);
                if remedy.is_none()
                    && let Some((test, call)) =
                        TestFile::of_transaction(self.project, &stem, occasion, history)
                {
                    remedy = Some(format!("{call}, in tests/{}", test.name));
                    self.tests.push((test, format!("{file}:{line} goes another way for {call}")));
                }
                branch.remedies[side as usize] = remedy.clone();
            }
        }
    }
}

impl Search<'_> {
    /// Notes in `coverage` what it finds, and gives each test with a line that says what it is for.
    ///
    /// First each call that reached a branch is made with other arguments and senders, and then every function
    /// of each contract that still has a gap.
    pub fn run<'p>(
        &self,
        project: &'p Project,
        recording: &Recording,
        coverage: &mut Coverage<'p>,
        time: Duration,
    ) -> Result<Vec<(TestFile, String)>, Report> {
        let mut gaps = Gaps { project, coverage, tests: Vec::new() };
        if time.is_zero() || gaps.sites().next().is_none() {
            return Ok(Vec::new());
        }
        let monitors = Gas::Abstract.modules().into_iter().map(str::to_owned).collect();
        let options = Options { backend: Backend::Symbolic, monitors, ..self.source.1.clone() };
        let symbolic = Definition::load(self.source.0, &options, self.cache.clone())?;
        let engine = Engine::new(self.definition.interpreter().clone())?;
        let (rules, historian) = (Rules::new(symbolic.theory())?, Historian::new(engine.theory())?);
        let listener = historian.clone();
        let mut evm = engine.start_observed(move |event| listener.observe(event))?;
        let fork = engine.fork(self.fork)?;
        let deadline = Instant::now() + time;

        let callee = |moment: &Moment| {
            project.identify(Section::Runtime, &moment.accounts.0.get(&moment.call.to?)?.code)
        };
        let calls =
            recording.moments.iter().filter(|moment| !moment.reached.is_empty()).map(|moment| (moment, None));
        let latest = recording.moments.iter().rev().filter_map(|moment| Some((moment, callee(moment)?)));
        let latest = latest.unique_by(|(_, contract)| (&contract.path, &contract.name));
        for (moment, whole) in calls.chain(latest.map(|(moment, contract)| (moment, Some(contract)))) {
            let reached = moment
                .reached
                .iter()
                .filter_map(|(code, pc)| Some((project.identify(Section::Runtime, code)?, *pc)))
                .collect_vec();
            let has_gap = |gaps: &Gaps| {
                gaps.sites().any(|site| whole.map_or(reached.contains(&site), |it| it == site.0))
            };
            let functions = match whole {
                Some(contract) => contract.abi.functions().collect_vec(),
                None => {
                    let all = callee(moment)
                        .into_iter()
                        .chain(&project.contracts)
                        .flat_map(|contract| contract.abi.functions());
                    all.filter(|function| moment.call.data.starts_with(function.selector().as_slice()))
                        .take(1)
                        .collect()
                }
            };
            let block = Block { chain_id: self.chain_id.into(), ..moment.block.clone() };
            let senders =
                [moment.call.sender, recording.moments[0].call.sender, STRANGER].into_iter().unique();
            for (sender, function) in senders.cartesian_product(functions) {
                let left = deadline.saturating_duration_since(Instant::now());
                if left.is_zero() || !has_gap(&gaps) {
                    break;
                }
                let occasion = Occasion {
                    fork,
                    block: &block,
                    accounts: &moment.accounts,
                    call: Transaction { sender, ..moment.call.clone() },
                };
                let limits = Limits { time: Some(left.min(time / PATIENCE)), ..Limits::default() };
                let mut found = |call| {
                    let occasion = Occasion { call, ..occasion };
                    if let (Ok(()), history) = (try_out(&mut evm, &occasion), historian.take()) {
                        gaps.offer(&occasion, &history);
                    }
                    if has_gap(&gaps) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                };
                // A function whose arguments the prover cannot make is passed over.
                _ = seek((&rules, &limits), &occasion, function, &mut found);
            }
        }
        Ok(gaps.tests)
    }
}

fn try_out(evm: &mut Evm, Occasion { fork, block, accounts, call }: &Occasion) -> Result<(), Diagnostic> {
    let scene = evm.load(block, accounts)?;
    evm.run(&scene, fork, Request::Trial, call).map(drop)
}
