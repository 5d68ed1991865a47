//! A formula whose propositions are events, and its value on the events of one transaction.

use kcore::{Diagnostic, FileId, Proposition, SymbolId, Theory};
use kite_ethereum::terms;
use kite_explore::ltl::{Formula, Letter, Monitor};

/// The events that a definition's monitors declare.
pub struct Events<'t>(Vec<(&'t str, SymbolId)>);

#[derive(Clone)]
pub struct Property {
    /// As it was written.
    pub text: String,
    formula: Formula,
    /// Each with the proposition that it makes true.
    events: Vec<(SymbolId, usize)>,
}

/// Reads one trace. The events that the formula does not name are no part of it, so another monitor changes no
/// verdict. After the last event comes a state with none, for ever.
pub struct Checker(Monitor);

impl<'t> Events<'t> {
    pub fn of(theory: &'t Theory) -> Events<'t> {
        let signature = &theory.signature;
        let heads = signature.find_sort("Event").into_iter().flat_map(|sort| signature.heads(sort));
        Events(heads.map(|symbol| (terms::name(signature, symbol), symbol)).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|&(known, _)| known == name)
    }

    pub fn named_in(formula: &Formula) -> impl Iterator<Item = &str> {
        formula
            .propositions()
            .iter()
            .map(|(Proposition::Condition(text) | Proposition::Pattern(text))| text.as_str())
    }
}

impl Property {
    pub fn new(text: &str, theory: &Theory) -> Result<Property, Diagnostic> {
        let formula = Formula::parse(text, FileId(0)).map_err(|error| Diagnostic::error(error.message))?;
        let known = Events::of(theory);
        if formula.propositions().iter().any(|proposition| matches!(proposition, Proposition::Pattern(_))) {
            return Err(Diagnostic::error("a formula over a transaction cannot hold a pattern").note(
                "its propositions are events: write a monitor that emits one where the pattern matches",
            ));
        }
        if let Some(name) = Events::named_in(&formula).find(|name| !known.has(name)) {
            let mut names: Vec<&str> = known.0.iter().map(|&(name, _)| name).chain(crate::SHIPPED).collect();
            names.sort_unstable();
            names.dedup();
            return Err(Diagnostic::error(format!("no monitor has an event `{}`", name.escape_debug()))
                .note(format!("the events are {}; `--monitor FILE` adds others", names.join(", "))));
        }
        let proposition =
            |&(name, symbol)| Some((symbol, Events::named_in(&formula).position(|named| named == name)?));
        let events = known.0.iter().filter_map(proposition).collect();
        Ok(Property { text: text.trim().to_owned(), formula, events })
    }

    /// Whether the formula holds on a trace of events with these heads.
    pub fn holds_on(&self, events: impl IntoIterator<Item = SymbolId>) -> Result<bool, Diagnostic> {
        let mut checker = self.checker();
        events
            .into_iter()
            .filter_map(|event| self.letter(event))
            .try_for_each(|letter| checker.read(letter))?;
        Ok(checker.holds())
    }

    pub(crate) fn checker(&self) -> Checker {
        Checker(Monitor::new(&self.formula))
    }

    pub(crate) fn letter(&self, event: SymbolId) -> Option<Letter> {
        let &(_, proposition) = self.events.iter().find(|&&(known, _)| known == event)?;
        Some(Letter::default().with(proposition, true))
    }
}

impl Checker {
    pub(crate) fn read(&mut self, letter: Letter) -> Result<(), Diagnostic> {
        self.0.observe(letter).map(drop)
    }

    /// Whether the formula holds if the trace ends here.
    pub(crate) fn holds(&self) -> bool {
        self.0.holds_at_rest(Letter::default().with(Letter::FINAL, true))
    }
}
