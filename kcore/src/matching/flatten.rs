//! Turns one rule's patterns into a row: a list of tests on occurrences, which rows can share.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Entry, EntryId, Heads, Occurrence, OccurrenceId, Selector, SortHeads, Test};
use crate::{
    Diagnostic, Hook, Id, Rule, RuleId, SortId, SymbolId, SymbolKind, Table, Term, Theory, Variable,
    VariableId,
};

/// What a row is made from.
pub struct Pattern<'r> {
    pub rule: RuleId,
    /// A row is tried before every row of greater rank that it overlaps.
    pub rank: u32,
    pub patterns: &'r [Term],
    pub requires: Option<&'r Term>,
    pub right: &'r Term,
    pub variables: &'r Table<VariableId, Variable>,
}

impl<'r> Pattern<'r> {
    pub fn of(id: RuleId, rule: &'r Rule, patterns: &'r [Term]) -> Self {
        let (requires, right, variables) = (rule.requires.as_ref(), &rule.right, &rule.variables);
        Pattern { rule: id, rank: rule.priority, patterns, requires, right, variables }
    }
}

#[derive(Clone, Debug)]
pub enum Check {
    Head(OccurrenceId, Heads),
    Other(Test),
    /// No test, but a name for the moment when all that it needs is done.
    Barrier,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub check: Check,
    /// The earlier steps without which this one makes no sense.
    pub needs: Vec<usize>,
    pub done: bool,
}

pub struct Row {
    pub rule: RuleId,
    pub rank: u32,
    pub steps: Vec<Step>,
    pub right: Term,
}

/// Numbers the occurrences and entries of all the rows of one tree.
pub struct Flattener<'t> {
    theory: &'t Theory,
    heads: &'t SortHeads<'t>,
    subjects: Vec<SortId>,
    focus: Option<SortId>,
    pub occurrences: IndexSet<Occurrence, FxBuildHasher>,
    pub entries: IndexSet<Entry, FxBuildHasher>,
}

impl<'t> Flattener<'t> {
    pub fn new(theory: &'t Theory, heads: &'t SortHeads, subjects: &[SortId], focus: Option<SortId>) -> Self {
        let (occurrences, entries) = Default::default();
        Self { theory, heads, subjects: subjects.to_vec(), focus, occurrences, entries }
    }

    pub fn row(&mut self, pattern: Pattern) -> Result<Row, Diagnostic> {
        let subjects = self.subjects.clone();
        let mut row = RowBuilder {
            tree: self,
            variables: pattern.variables,
            bindings: FxHashMap::default(),
            steps: Vec::new(),
            collections: Vec::new(),
            computed: Vec::new(),
        };
        for (index, (term, sort)) in pattern.patterns.iter().zip(subjects).enumerate() {
            let occurrence = row.occurrence(Occurrence::Subject(index));
            row.pattern(term, Place { occurrence, sort, after: None, in_configuration: true })?;
        }
        row.entries()?;
        for (place, term) in std::mem::take(&mut row.computed) {
            let test = Test::Equal(place.occurrence, row.rename(term)?);
            row.last(test);
        }
        for condition in pattern.requires.iter().flat_map(|requires| conjuncts(row.tree.theory, requires)) {
            let test = Test::Holds(pattern.rule, row.rename(condition)?);
            row.last(test);
        }
        let right = row.rename(pattern.right)?;
        row.put_focus_first();
        Ok(Row { rule: pattern.rule, rank: pattern.rank, steps: row.steps, right })
    }
}

fn conjuncts<'r>(theory: &Theory, condition: &'r Term) -> Vec<&'r Term> {
    match condition {
        Term::Apply(SymbolId::TRUE, _) => Vec::new(),
        Term::Apply(symbol, operands)
            if matches!(
                theory.signature.symbols[*symbol].hook(),
                Some(Hook::BoolAnd | Hook::BoolAndThen)
            ) =>
        {
            operands.iter().flat_map(|operand| conjuncts(theory, operand)).collect()
        }
        _ => vec![condition],
    }
}

/// An occurrence, as one row meets it.
#[derive(Clone, Copy)]
pub struct Place {
    pub occurrence: OccurrenceId,
    /// What is known of its sort without a test.
    pub sort: SortId,
    /// The step after which it exists.
    pub after: Option<usize>,
    /// Whether only cells, none of them repeated, lie above it.
    in_configuration: bool,
}

impl Place {
    pub fn element(occurrence: OccurrenceId, sort: SortId, after: Option<usize>) -> Place {
        Place { occurrence, sort, after, in_configuration: false }
    }
}

pub struct RowBuilder<'b, 't, 'r> {
    tree: &'b mut Flattener<'t>,
    variables: &'r Table<VariableId, Variable>,
    bindings: FxHashMap<VariableId, Place>,
    pub steps: Vec<Step>,
    /// Maps and sets wait until the rest of the pattern has bound what it can of their keys.
    pub collections: Vec<super::collections::Unordered<'r>>,
    /// Calls in a pattern, which are evaluated and compared once everything is bound.
    computed: Vec<(Place, &'r Term)>,
}

impl<'t, 'r> RowBuilder<'_, 't, 'r> {
    pub fn theory(&self) -> &'t Theory {
        self.tree.theory
    }

    pub fn occurrence(&mut self, occurrence: Occurrence) -> OccurrenceId {
        OccurrenceId::new(self.tree.occurrences.insert_full(occurrence).0)
    }

    pub fn entry(&mut self, collection: OccurrenceId, selector: Selector) -> EntryId {
        EntryId::new(self.tree.entries.insert_full(Entry { collection, selector }).0)
    }

    pub fn is_focus(&self, place: Place) -> bool {
        place.in_configuration && place.after.is_none() && self.tree.focus == Some(place.sort)
    }

    /// Adds a step, and returns its index.
    pub fn step(&mut self, check: Check, needs: impl IntoIterator<Item = usize>) -> usize {
        self.steps.push(Step { check, needs: needs.into_iter().collect(), done: false });
        self.steps.len() - 1
    }

    /// Adds a test that can fail with an error, and so waits for all the others.
    fn last(&mut self, test: Test) {
        self.step(Check::Other(test), 0..self.steps.len());
    }

    /// Narrows `place` to `heads`, with a test unless its sort says as much.
    pub fn narrow(&mut self, place: Place, heads: &Heads) -> Place {
        if self.tree.heads.of(place.sort).is_subset(heads) {
            return place;
        }
        Place { after: Some(self.step(Check::Head(place.occurrence, heads.clone()), place.after)), ..place }
    }

    pub fn narrow_to_sort(&mut self, place: Place, sort: SortId) -> Place {
        Place { sort, ..self.narrow(place, self.tree.heads.of(sort)) }
    }

    pub fn pattern(&mut self, term: &'r Term, place: Place) -> Result<(), Diagnostic> {
        match term {
            Term::Variable(variable) => self.bind(*variable, place),
            Term::As(pattern, variable) => {
                self.pattern(pattern, place)?;
                self.bind(*variable, place);
            }
            Term::Literal(literal) => {
                let place = self.narrow(place, self.tree.heads.only(literal.head()));
                self.step(Check::Other(Test::Equal(place.occurrence, term.clone())), place.after);
            }
            Term::Apply(symbol, arguments) => match self.theory().signature.symbols[*symbol].kind {
                SymbolKind::Constructor | SymbolKind::Anywhere => {
                    self.constructor(*symbol, arguments, place)?
                }
                SymbolKind::Builtin(hook) if self.collection(hook, term, place)? => {}
                _ => self.computed.push((place, term)),
            },
        }
        Ok(())
    }

    fn constructor(&mut self, id: SymbolId, arguments: &'r [Term], place: Place) -> Result<(), Diagnostic> {
        let theory = self.theory();
        let symbol = &theory.signature.symbols[id];
        let heads = match symbol.overloads.as_slice() {
            [] => self.tree.heads.only(id).clone(),
            overloads => Heads::new(&theory.signature, overloads.iter().copied().chain([id])),
        };
        let Place { occurrence: of, after, in_configuration, .. } = self.narrow(place, &heads);
        let in_configuration = in_configuration
            && theory.configuration.cells.values().any(|c| c.symbol == id && !c.children.is_empty());
        for (index, (argument, &sort)) in arguments.iter().zip(&symbol.arguments).enumerate() {
            let occurrence = self.occurrence(Occurrence::Field { of, index, arity: arguments.len(), sort });
            self.pattern(argument, Place { occurrence, sort, after, in_configuration })?;
        }
        Ok(())
    }

    fn bind(&mut self, variable: VariableId, place: Place) {
        match self.bindings.get(&variable).copied() {
            Some(first) => {
                let test = Test::Equal(place.occurrence, Term::Variable(first.occurrence));
                self.step(Check::Other(test), first.after.into_iter().chain(place.after));
            }
            None => {
                let place = self.narrow_to_sort(place, self.variables[variable].sort);
                self.bindings.insert(variable, place);
            }
        }
    }

    /// The steps after which `term` can be built, or `None` if it has an unbound variable.
    pub fn needs(&self, term: &Term) -> Option<Vec<usize>> {
        let (mut needs, mut bound) = (Vec::new(), true);
        term.walk(&mut |part| match part {
            Term::Variable(variable) => match self.bindings.get(variable) {
                Some(place) => needs.extend(place.after),
                None => bound = false,
            },
            Term::As(..) => bound = false,
            Term::Apply(symbol, _) if !self.theory().signature.symbols[*symbol].is_head() => {
                needs.extend(0..self.steps.len());
            }
            _ => {}
        });
        bound.then_some(needs)
    }

    /// `term` with occurrences for its variables.
    pub fn rename(&self, term: &Term) -> Result<Term, Diagnostic> {
        Ok(match term {
            Term::Variable(variable) | Term::As(_, variable) => match self.bindings.get(variable) {
                Some(place) => Term::Variable(place.occurrence),
                None => {
                    let name = &self.variables[*variable].name;
                    return Err(Diagnostic::error(format!("matching cannot give `{name}` a value")).note(
                        "a run needs every variable to appear on the left side, outside any function",
                    ));
                }
            },
            Term::Literal(_) => term.clone(),
            Term::Apply(symbol, arguments) => {
                Term::Apply(*symbol, arguments.iter().map(|a| self.rename(a)).collect::<Result<_, _>>()?)
            }
        })
    }

    fn put_focus_first(&mut self) {
        let is_focus = |step: &Step| match step.check {
            Check::Other(Test::Select(entry)) => self.tree.entries[entry.index()].selector == Selector::Focus,
            _ => false,
        };
        if let Some(focus) = self.steps.iter().position(is_focus) {
            for (_, step) in self.steps.iter_mut().enumerate().filter(|(index, _)| *index != focus) {
                step.needs.push(focus);
            }
        }
    }
}
