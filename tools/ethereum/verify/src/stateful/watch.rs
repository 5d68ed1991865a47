//! A specification's monitor in the configuration of either backend, and its formulas in a symbolic one.

use std::sync::Arc;

use kcore::value::List;
use kcore::{CellId, Diagnostic, Hook, SortId, Sources, SymbolId, Theory, Value};
use kite_ethereum::terms;
use kite_specs::form::{Expression, Fact, Monitor, Variable};
use kite_symbolic::algebra::Substitution;
use kite_symbolic::rewrite::{Halting, Rewriter};
use kite_symbolic::term::Term;

use crate::properties::{Terms, located};
use crate::words::unsigned;

/// The file that defines monitors, to lay over the definition after that of tests.
pub const MONITOR_MODULE: &str = "evm/specs/monitors.md";

/// The cells that hold the facts which a formula may use.
const FACTS: [(Fact, &str); 5] = [
    (Fact::Sender, "caller"),
    (Fact::Value, "value"),
    (Fact::Origin, "origin"),
    (Fact::Time, "timestamp"),
    (Fact::Number, "number"),
];

/// A monitor, and the note of the only assertion that may fail. With none, any may.
#[derive(Clone)]
pub struct Watch {
    pub monitor: Arc<Monitor>,
    pub sought: Option<usize>,
}

/// What a proof needs to work with a monitor.
pub struct Lens {
    pub monitor: Arc<Monitor>,
    /// Each of its notes, with its place.
    notes: Vec<String>,
    terms: Terms,
    holds: SymbolId,
    table: SymbolId,
    facts: Vec<(Fact, CellId)>,
    /// Those of the lasting variables, the ghosts and the accounts.
    scope: [CellId; 3],
}

fn ghosts(monitor: &Monitor) -> impl Iterator<Item = Variable> {
    monitor.ghosts.balanced.iter().copied().chain(monitor.ghosts.sums.iter().map(|&(sum, _)| sum))
}

impl Watch {
    pub fn cells(&self, theory: &Theory) -> Result<Vec<(CellId, Value)>, Diagnostic> {
        let terms = Terms::available(&theory.signature);
        let carried = List::from_items(SymbolId::LIST, ghosts(&self.monitor).map(|it| terms.variable(it)));
        let sought = self.sought.map_or((-1).into(), dashu_int::IBig::from);
        Ok(vec![
            (terms::cell(theory, "handlers")?, terms.handlers(&self.monitor.property)),
            (terms::cell(theory, "carried")?, carried.into()),
            (terms::cell(theory, "sought")?, sought.into()),
        ])
    }

    /// The request that ends a replay, if what is sought is an invariant.
    pub fn last_request(&self, theory: &Theory) -> Result<Option<Value>, Diagnostic> {
        let is_invariant =
            self.monitor.claims.iter().any(|it| Some(it.note) == self.sought && it.invariant.is_some());
        let examine = terms::symbol(&theory.signature, "Request", "specExamine", 0)?;
        Ok(is_invariant.then(|| Value::constant(examine)))
    }

    /// Whether a run that ends so has failed the assertion that is sought.
    pub fn is_failed_by(&self, theory: &Theory, ending: &Value) -> bool {
        let broken = Terms::available(&theory.signature).symbol("Broken");
        ending.fields().first().is_some_and(|reason| reason.head() == broken)
    }
}

impl Lens {
    pub fn new(theory: &Theory, monitor: &Arc<Monitor>, sources: &Sources) -> Result<Lens, Diagnostic> {
        let cell = |name| terms::cell(theory, name);
        Ok(Lens {
            monitor: monitor.clone(),
            notes: monitor.property.notes.iter().map(|note| located(sources, note)).collect(),
            terms: Terms::available(&theory.signature),
            holds: terms::symbol(&theory.signature, "Bool", "specHolds", 5)?,
            table: terms::symbol(&theory.signature, "Datum", "specTable", 1)?,
            facts: FACTS
                .into_iter()
                .map(|(fact, name)| Ok((fact, cell(name)?)))
                .collect::<Result<_, Diagnostic>>()?,
            scope: [cell("lasting")?, cell("transient")?, cell("accounts")?],
        })
    }

    /// Their keys in transient storage.
    pub fn ghosts(&self) -> impl Iterator<Item = Value> {
        ghosts(&self.monitor).map(|ghost| self.key(ghost))
    }

    pub fn key(&self, ghost: Variable) -> Value {
        self.terms.variable(ghost)
    }

    /// The note of the assertion whose failure an ending tells of.
    pub fn broken(&self, ending: &Term) -> Option<usize> {
        let reason =
            ending.arguments().first().filter(|it| it.head() == Some(self.terms.symbol("Broken")))?;
        usize::try_from(reason.arguments().first()?.as_small_int()?).ok()
    }

    /// What the refusal in an ending says.
    pub fn refusal(&self, ending: &Term) -> Option<&String> {
        self.notes.get(usize::try_from(ending.arguments().first()?.as_small_int()?).ok()?)
    }

    /// The value of a formula in a configuration, on the path that the rewriter has entered.
    pub fn value(
        &self,
        rewriter: &mut Rewriter,
        configuration: &Term,
        formula: &Expression,
        given: &[Term],
    ) -> Halting<Term> {
        let algebra = rewriter.algebra.clone();
        let cell = |cell| {
            rewriter.cell(configuration, cell).expect("no rule makes a cell with others in it unknown")
        };
        let builtin = |hook, sort, arguments: &[Term]| algebra.plain().builtin(hook, sort, arguments).term;
        let map = |entries: Vec<(usize, Term)>| {
            let with =
                |map, (key, value)| builtin(Hook::MapUpdate, SortId::MAP, &[map, Term::int(key), value]);
            entries.into_iter().fold(algebra.value(&terms::map([])), with)
        };
        let number = |content: &Term| match content.sort() {
            SortId::INT => content.clone(),
            _ => unsigned(&algebra, content),
        };
        let given = algebra.construct(self.table, &[map(given.iter().cloned().enumerate().collect())]);
        let facts = self.facts.iter().map(|&(fact, id)| (fact as usize, number(cell(id))));
        let locals = map(facts.chain([(Fact::Given as usize, given)]).collect());
        let [shared, ghosts, accounts] = self.scope.map(|id| cell(id).clone());
        let formula = algebra.value(&self.terms.expression(formula));
        rewriter.instantiate(
            &algebra.call(self.holds, &[formula, locals, shared, ghosts, accounts]),
            &Substitution::default(),
        )
    }
}
