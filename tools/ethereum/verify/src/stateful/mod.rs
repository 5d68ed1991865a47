//! Properties of every sequence of calls: a test contract's invariants, and that no assertion of a contract fails.
//!
//! Each is proved by induction, or else searched for a violation, which counts only if it replays.
//!
//! The *targets* are the contracts that may be called, and an *entry* is one way into one of them. A *stranger* is an
//! address that has no account at first. It may have any code, and so may call the targets back.

mod accounts;
mod any_state;
mod attacker;
mod calls;
mod closure;
mod envelope;
mod explorer;
mod failure;
mod induction;
mod invariant;
mod monitored;
mod paths;
mod scene;
mod script;
mod search;
mod sequence;
mod summary;
mod symbols;
mod targets;
mod terms;
mod watch;

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;
use std::sync::LazyLock;
use std::time::Instant;

use alloy_json_abi::{Function, StateMutability};
use kcore::Diagnostic;
use kite_solidity::Contract;
use kite_symbolic::proof::Observer;

use self::any_state::is_always_safe;
pub(crate) use self::envelope::CALLS_BITS;
use self::explorer::{Effort, Explorer, Purpose};
use self::invariant::Invariant;
pub use self::monitored::Monitored;
use self::paths::Gap;
use self::scene::{Beginning, Scene};
use self::search::{Found, Goal, Search};
pub use self::sequence::Step;
pub use self::summary::{Behaviour, Summary};
pub(crate) use self::symbols::{Requests, Symbols};
use self::targets::Key;
pub use self::watch::MONITOR_MODULE;
pub(crate) use self::watch::{Lens, Watch};
use crate::fixture::Fixture;
use crate::verifier::{Verifier, reason};
use crate::{Assumption, Finding, Gas, Kind, Test, Verdict};

/// What stand for a contract's constructor, and for every input that names none of its functions.
pub(crate) static CONSTRUCTOR: LazyLock<Function> = LazyLock::new(|| stand_in("constructor"));
pub(crate) static FALLBACK: LazyLock<Function> = LazyLock::new(|| stand_in("fallback"));

/// Why what is said of a contract is vacuous, if no state follows its constructor.
const NEVER_DEPLOYED: &str = "the constructor never succeeds";

fn stand_in(name: &str) -> Function {
    Function {
        name: name.to_owned(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        state_mutability: StateMutability::Payable,
    }
}

/// What induction shows of a contract. All of its tests share it.
#[derive(Clone, Default)]
pub(crate) struct Proof {
    /// By the invariants' names, why they were not proved.
    dropped: BTreeMap<String, String>,
    vacuous: BTreeSet<String>,
    /// The entries in which an assertion may fail, with their names.
    failing: BTreeMap<Key, String>,
    breaking: BTreeSet<Key>,
    assumptions: BTreeSet<Assumption>,
    effort: Effort,
}

/// How far the attempt to prove one test came.
enum Attempt {
    Proved(BTreeSet<Assumption>),
    Vacuous(&'static str),
    Failed { reason: String, suspects: BTreeSet<Key> },
}

pub(crate) fn has_constructor(contract: &Contract) -> bool {
    contract.init_code().is_ok_and(|code| !code.is_empty())
}

impl<'a> Verifier<'a> {
    /// The proof has half of the time, and the search has what is left.
    pub(crate) fn verify_stateful(
        &self,
        fixture: &Fixture,
        test: &Test<'a>,
        observer: &mut dyn Observer,
    ) -> Result<Finding, Diagnostic> {
        if self.settings.gas == Gas::Exact {
            return Err(Diagnostic::error("sequences of calls are verified only with abstract gas"));
        }
        let (start, time) = (Instant::now(), self.settings.limits.time);
        let mut explorer =
            Explorer::new(self, Some(&fixture.algebra), (Purpose::Proof, time.map(|it| it / 2)), observer);
        let (goal, mut effort) = (goal(&mut explorer, test)?, Effort::default());
        let attempt = attempt(&mut explorer, fixture, test, goal, &mut effort)
            .unwrap_or_else(|error| Attempt::Failed { reason: reason(error), suspects: BTreeSet::new() });
        effort.add(explorer.effort());
        let mut algebra = explorer.algebra();
        let mut finding = match attempt {
            Attempt::Proved(assumptions) => {
                Finding { assumptions, ..Finding::new(&test.name, Verdict::Proved, None) }
            }
            Attempt::Vacuous(reason) => Finding::new(&test.name, Verdict::Vacuous, Some(reason.to_owned())),
            Attempt::Failed { reason, mut suspects } => {
                let limits = (Purpose::Search, time.map(|time| time.saturating_sub(start.elapsed())));
                let mut explorer = Explorer::new(self, Some(&fixture.algebra), limits, observer);
                let beginning = explorer.begin(fixture, test, Purpose::Search)?;
                if let Goal::Entry(key) = goal {
                    suspects.insert(key);
                }
                let search =
                    Search { test, deployment: &fixture.deployment, goal, suspects, found: Found::default() };
                let finding = searched(search, &mut explorer, &beginning, &reason)?;
                algebra = explorer.algebra();
                effort.add(explorer.effort());
                finding
            }
        };
        if matches!(finding.verdict, Verdict::Proved | Verdict::Bounded) {
            let general =
                [&fixture.used, &effort.used].into_iter().flat_map(|used| self.assumptions(test, used));
            finding.assumptions.extend(general.chain([Assumption::PayableLengths, Assumption::OnlyCalls]));
            finding.assumptions.extend(Assumption::uninverted(&algebra)?);
        }
        Ok(effort.shown_in(finding))
    }
}

fn goal<'a>(explorer: &mut Explorer, test: &Test<'a>) -> Result<Goal<'a>, Diagnostic> {
    Ok(match test.kind {
        Kind::Invariant => Goal::Invariant(Invariant::Function(test.function)),
        _ if ptr::eq(test.function, &*CONSTRUCTOR) => Goal::Constructor,
        _ => {
            let selector = (!ptr::eq(test.function, &*FALLBACK)).then(|| test.function.selector());
            Goal::Entry((explorer.runner_accounts()?[0], selector))
        }
    })
}

/// `shared` gains the effort of the contract's proof if that was made for an earlier test.
fn attempt<'a>(
    explorer: &mut Explorer<'a, '_>,
    fixture: &Fixture,
    test: &Test<'a>,
    goal: Goal,
    shared: &mut Effort,
) -> Result<Attempt, Diagnostic> {
    let beginning = explorer.begin(fixture, test, Purpose::Proof)?;
    let failed = |reason: &str| Ok(Attempt::Failed { reason: reason.to_owned(), suspects: BTreeSet::new() });
    match goal {
        Goal::Constructor if beginning.failures.is_empty() => {
            return Ok(Attempt::Proved([Assumption::Strangers].into()));
        }
        Goal::Constructor => return failed("an assertion may fail"),
        _ if beginning.scenes.is_empty() => return Ok(Attempt::Vacuous(NEVER_DEPLOYED)),
        Goal::Entry(key) if is_always_safe(explorer, &beginning, key)? => {
            return Ok(Attempt::Proved([Assumption::Strangers].into()));
        }
        Goal::Entry(_) if !has_constructor(test.contract) => {
            return failed("an assertion may fail with some storage");
        }
        _ => {}
    }
    fixture.proof.get().into_iter().flatten().for_each(|proof| shared.add(proof.effort.clone()));
    let proof = fixture.proof.get_or_init(|| induce(explorer, &beginning, test)).clone()?;
    let suspects = proof.failing.keys().chain(&proof.breaking).copied().collect();
    let reason = match goal {
        Goal::Entry(key) => proof
            .failing
            .contains_key(&key)
            .then(|| "an assertion may fail in a state that no call rules out".to_owned()),
        _ if proof.vacuous.contains(&test.function.name)
            && !proof.dropped.contains_key(&test.function.name) =>
        {
            return Ok(Attempt::Vacuous("it makes a false assumption"));
        }
        _ => proof.dropped.get(&test.function.name).cloned().or_else(|| {
            let entry = proof.failing.values().next()?;
            Some(format!("an assertion in {entry} may fail in a state that the invariants allow"))
        }),
    };
    Ok(reason.map_or(Attempt::Proved(proof.assumptions), |reason| Attempt::Failed { reason, suspects }))
}

fn induce(explorer: &mut Explorer, beginning: &Beginning, test: &Test) -> Result<Proof, Diagnostic> {
    let is_invariant =
        |function: &&Function| test.kind == Kind::Invariant && Kind::of(function) == Some(Kind::Invariant);
    let (invariants, mut proof) =
        (Vec::from_iter(test.contract.abi.functions().filter(is_invariant)), Proof::default());
    for Scene { state, targets } in &beginning.scenes {
        let stated = Vec::from_iter(invariants.iter().copied().map(Invariant::Function));
        let conclusion = induction::induce(explorer, state, targets, (&stated, stated.len()))?;
        let (name, entries) = (|index: usize| invariants[index].name.clone(), &targets.entries);
        proof.dropped.extend(conclusion.dropped.into_iter().map(|(index, reason)| (name(index), reason)));
        proof.vacuous.extend(conclusion.vacuous.into_iter().map(name));
        proof.failing.extend(
            conclusion.failing.iter().map(|&(index, _)| (entries[index].key(), entries[index].to_string())),
        );
        proof.breaking.extend(conclusion.breaking.iter().map(|&index| entries[index].key()));
        proof.assumptions.extend(conclusion.has_counter.then_some(Assumption::FewCalls));
        proof.assumptions.extend(conclusion.has_strangers.then_some(Assumption::Strangers));
    }
    proof.assumptions.extend(Assumption::uninverted(&explorer.algebra())?);
    Ok(Proof { effort: explorer.effort(), ..proof })
}

/// `unproved` is why there is no proof.
fn searched<'s, 'p>(
    mut search: Search<'s, 'p>,
    explorer: &mut Explorer,
    beginning: &'s Beginning<'p>,
    unproved: &str,
) -> Result<Finding, Diagnostic> {
    match search.run(explorer, beginning, explorer.verifier.settings.depth).err() {
        Some(error) if explorer.rewriter.check_limits().is_ok() && search.found.violation.is_none() => {
            Err(error)
        }
        stop => Ok(finding(search.test, search.found, stop, unproved)),
    }
}

/// `stop` is the limit that ended the search.
fn finding(test: &Test, found: Found, stop: Option<Diagnostic>, unproved: &str) -> Finding {
    let stop = stop.map(|limit| limit.message);
    let (verdict, search) = match (found.violation, found.gap, found.depth) {
        (Some(violation), ..) => {
            return Finding {
                violation: Some(violation),
                ..Finding::new(&test.name, Verdict::Violated, None)
            };
        }
        (_, Some(Gap::Obstacle(obstacle)), _) => (Verdict::Unknown, obstacle),
        (_, _, None | Some(0)) => {
            (Verdict::Unknown, stop.unwrap_or_else(|| "no violation was found".to_owned()))
        }
        (_, gap, Some(depth)) => {
            let calls = if depth == 1 {
                "no single call".to_owned()
            } else {
                format!("no sequence of up to {depth} calls")
            };
            let limits =
                gap.map(|gap| gap.to_string()).into_iter().chain(stop).map(|limit| format!(" ({limit})"));
            (Verdict::Bounded, format!("{calls} fails{}", limits.collect::<String>()))
        }
    };
    let assumptions =
        (verdict == Verdict::Bounded).then_some(Assumption::FixedSurroundings).into_iter().collect();
    Finding {
        assumptions,
        ..Finding::new(&test.name, verdict, Some(format!("{search}\nnot proved: {unproved}")))
    }
}
