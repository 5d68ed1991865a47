//! Deploys a test contract and runs its `setUp` on the symbolic backend, since `setUp` may make unknown values.

use std::cell::OnceCell;
use std::rc::Rc;

use kcore::{Diagnostic, Value};
use kite_symbolic::algebra::Algebra;
use kite_symbolic::proof::{self, Judge, Observer, Used, Verdict};
use kite_symbolic::rewrite::{Halting, Rewriter, State};
use kite_symbolic::term::Term;

use crate::deployment::Deployment;
use crate::judge::{describe, ending, unfinished};
use crate::names::{Ending, Names};
use crate::stateful::Proof;
use crate::verifier::Verifier;

/// The states in which a contract's tests start.
pub struct Fixture {
    pub deployment: Deployment,
    pub states: Vec<State>,
    /// What made the states.
    pub algebra: Algebra,
    pub used: Used,
    /// What induction over calls shows, once a test has needed it.
    pub proof: OnceCell<Result<Proof, Diagnostic>>,
}

/// Keeps the states in which a request returns.
struct Collector<'n> {
    names: &'n Names,
    returned: Vec<State>,
    /// How some other path ended.
    failure: Option<String>,
    obstacle: Option<String>,
}

impl Fixture {
    pub fn new(
        verifier: &Verifier,
        deployment: Deployment,
        observer: &mut dyn Observer,
    ) -> Result<Fixture, Diagnostic> {
        let (names, mut rewriter) = (&verifier.names, verifier.rewriter(None));
        rewriter.algebra.consult(deployment.constants.clone());
        let states = vec![first_state(&mut rewriter, names, &deployment)?];
        let mut fixture = Fixture {
            deployment,
            states,
            algebra: rewriter.algebra,
            used: Used::default(),
            proof: OnceCell::new(),
        };
        for (what, request) in fixture.deployment.requests(names) {
            fixture.make(verifier, what, &request, observer)?;
        }
        Ok(fixture)
    }

    /// As in a test, a path that reverts or is discarded is left out. There must be another.
    fn make(
        &mut self,
        verifier: &Verifier,
        what: &str,
        request: &Value,
        observer: &mut dyn Observer,
    ) -> Result<(), Diagnostic> {
        let (names, rewriter) = (&verifier.names, verifier.rewriter(Some(&self.algebra)));
        let request = rewriter.algebra.value(request);
        let starts = self.states.iter().map(|state| requesting(&rewriter, names, state, &request)).collect();
        self.algebra = rewriter.algebra.clone();
        let mut collector = Collector { names, returned: Vec::new(), failure: None, obstacle: None };
        let outcome = proof::prove_from(rewriter, starts, &mut collector, None, observer);
        if outcome.verdict != Verdict::Proved {
            let reason = collector.obstacle.unwrap_or_else(|| unfinished(&outcome));
            return Err(Diagnostic::error(format!("{what} does not finish: {reason}")));
        }
        if collector.returned.is_empty() {
            let failure = collector.failure.unwrap_or_default();
            return Err(Diagnostic::error(format!("{what} {failure}"))
                .note("no test of this contract can start until that is fixed; `forge test -vvvv` shows where it happens"));
        }
        self.states = collector.returned;
        self.used.assumed_defined.extend(outcome.used.assumed_defined);
        self.used.lemmas.extend(outcome.used.lemmas);
        self.used.ideal_hashes.extend(outcome.used.ideal_hashes);
        Ok(())
    }
}

fn first_state(rewriter: &mut Rewriter, names: &Names, deployment: &Deployment) -> Result<State, Diagnostic> {
    let theory = rewriter.rules.theory;
    let unexpected =
        || Diagnostic::error("the definition's first configuration is not one that tests can start from");
    // Every request replaces this one before a rule sees it.
    let mut term =
        rewriter.evaluate_value(&Value::node(theory.configuration.initializer, [names.call(&[])]))?;
    let evaluate = |account| rewriter.evaluate_value(&account)?.to_value().ok_or_else(unexpected);
    for (cell, content) in deployment.cells(names, theory, evaluate)? {
        term = rewriter.with_cell(&term, cell, rewriter.algebra.value(&content)).ok_or_else(unexpected)?;
    }
    Ok(State::new(term, Rc::new([])))
}

/// `state`, about to make this request, whose events start afresh.
pub fn requesting(rewriter: &Rewriter, names: &Names, state: &State, request: &Term) -> State {
    let k = rewriter.algebra.construct(kcore::SymbolId::THEN, &[request.clone(), Term::EMPTY]);
    let term =
        rewriter.with_cell(&state.term, names.evm.k, k).expect("no rule makes a cell above `<k>` unknown");
    let no_events = rewriter.algebra.value(&kcore::value::List::new(kcore::SymbolId::LIST).into());
    let term = names.events.and_then(|events| rewriter.with_cell(&term, events, no_events)).unwrap_or(term);
    State { term, ..state.clone() }
}

impl Judge for Collector<'_> {
    fn accepts(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        match ending(rewriter, self.names, state) {
            Some((Ending::Returned, _)) => self.returned.push(state.clone()),
            Some((Ending::Reverted | Ending::Discarded, _)) => {
                self.failure = Some(describe(rewriter, self.names, state))
            }
            Some((Ending::Violated | Ending::Unsupported, _)) | None => return Ok(false),
        }
        Ok(true)
    }

    fn refutes(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        self.obstacle.get_or_insert_with(|| format!("it {}", describe(rewriter, self.names, state)));
        Ok(false)
    }
}
