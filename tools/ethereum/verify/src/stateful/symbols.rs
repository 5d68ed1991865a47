//! The symbols and cells that sequences of calls need of the definition, beyond those of every test.

use kcore::{CellId, Diagnostic, SymbolId, Theory};
use kite_ethereum::terms;

/// Cells that mean nothing to the next call, or that are dealt with one by one. So are those within them.
const PASSING: [&str; 17] = [
    "k",
    "frame",
    "state",
    "transaction",
    "timestamp",
    "number",
    "failure",
    "choices",
    "answers",
    "labels",
    "accesses",
    "strangers",
    "script",
    "preimages",
    "handlers",
    "locals",
    "generatedCounter",
];

/// The requests that either backend can make.
pub struct Requests {
    pub call_target: SymbolId,
    pub deploy_target: SymbolId,
    pub pass_time: SymbolId,
    pub plant: SymbolId,
}

pub struct Symbols {
    pub perform: SymbolId,
    pub call_back: SymbolId,
    pub hand_back: SymbolId,
    pub any_later_block: SymbolId,
    pub admitted: SymbolId,
    pub foreign: SymbolId,
    pub borrows_unknown_code: SymbolId,
    pub creates_contract: SymbolId,
    pub asked: SymbolId,
    pub replied: SymbolId,
    pub measured: SymbolId,
    pub number_under: SymbolId,
    pub runner_accounts: SymbolId,
    pub strangers: CellId,
    pub script: CellId,
    pub transient: CellId,
    pub address: CellId,
    pub value: CellId,
    pub input: CellId,
    pub origin: CellId,
    pub pranks: CellId,
    /// Every leaf that is not passing. An extension's cells are among them.
    pub lasting: Vec<CellId>,
}

impl Requests {
    pub fn of(theory: &Theory) -> Result<Requests, Diagnostic> {
        let request = |name, arity| terms::symbol(&theory.signature, "Request", name, arity);
        Ok(Requests {
            call_target: request("callTarget", 5)?,
            deploy_target: request("deployTarget", 4)?,
            pass_time: request("passTime", 2)?,
            plant: request("plant", 3)?,
        })
    }
}

impl Symbols {
    pub fn of(theory: &Theory) -> Result<Symbols, Diagnostic> {
        let symbol = |sort, name, arity| terms::symbol(&theory.signature, sort, name, arity);
        Ok(Symbols {
            perform: symbol("Request", "perform", 1)?,
            call_back: symbol("Request", "callBack", 4)?,
            hand_back: symbol("Request", "handBack", 0)?,
            any_later_block: symbol("Request", "anyLaterBlock", 0)?,
            admitted: symbol("KItem", "admitted", 3)?,
            foreign: symbol("KItem", "foreign", 1)?,
            borrows_unknown_code: symbol("KItem", "borrowsUnknownCode", 0)?,
            creates_contract: symbol("KItem", "createsContract", 0)?,
            asked: symbol("Line", "asked", 3)?,
            replied: symbol("Line", "replied", 2)?,
            measured: symbol("Line", "measured", 2)?,
            number_under: symbol("Int", "numberUnder", 2)?,
            runner_accounts: symbol("List", "runnerAccounts", 0)?,
            strangers: terms::cell(theory, "strangers")?,
            script: terms::cell(theory, "script")?,
            transient: terms::cell(theory, "transient")?,
            address: terms::cell(theory, "address")?,
            value: terms::cell(theory, "value")?,
            input: terms::cell(theory, "input")?,
            origin: terms::cell(theory, "origin")?,
            pranks: terms::cell(theory, "pranks")?,
            lasting: lasting(theory),
        })
    }
}

fn lasting(theory: &Theory) -> Vec<CellId> {
    let (mut leaves, mut pending) = (Vec::new(), vec![theory.configuration.top]);
    while let Some(id) = pending.pop() {
        let cell = &theory.configuration.cells[id];
        if !PASSING.contains(&cell.name.as_str()) {
            leaves.extend(cell.children.is_empty().then_some(id));
            pending.extend(&cell.children);
        }
    }
    leaves
}
