//! Says why a sentence has no well-sorted reading, by following the most promising one to its first fault.

use std::rc::Rc;

use itertools::Itertools;
use kcore::{Diagnostic, Span, Table};

use super::SentenceParser;
use super::choices::{Alternative, ChoiceId, Choices, Head, Place, VariableId};
use super::inference::{Domains, Solver, confine, full_domains, suits};
use crate::definition::SortId;

struct Walk<'w> {
    parser: &'w SentenceParser<'w>,
    choices: &'w Choices,
    domains: Domains,
    /// The occurrences that have narrowed each variable's domain.
    uses: Table<VariableId, Vec<(Place, Span)>>,
}

pub fn explain(parser: &SentenceParser, choices: &Choices) -> Diagnostic {
    let uses = choices.variables.ids().map(|_| Vec::new()).collect();
    let mut walk = Walk { parser, choices, domains: full_domains(&parser.lattice, choices), uses };
    let fault = walk.annotations().and_then(|()| walk.choice(choices.root, Place::ANY)).err();
    fault.unwrap_or_else(|| Diagnostic::error("the sorts here do not fit").at(choices.span(choices.root)))
}

impl Walk<'_> {
    /// What the author says of a variable comes first, so that a use takes the blame.
    fn annotations(&mut self) -> Result<(), Diagnostic> {
        let alternatives = self.choices.table.values().flat_map(|choice| &choice.alternatives);
        for operand in alternatives.flat_map(|alternative| &alternative.operands) {
            let inner = self.choices.table[operand.choice].alternatives.as_slice();
            if let (
                Some(place @ Place::Exactly(_)),
                [Alternative { head: Head::Variable(variable), span, .. }],
            ) = (operand.place, inner)
            {
                self.variable(*variable, place, *span)?;
            }
        }
        Ok(())
    }

    fn choice(&mut self, choice: ChoiceId, place: Place) -> Result<(), Diagnostic> {
        let alternative = self.most_promising(choice, place);
        let alternative = &self.choices.table[choice].alternatives[alternative];
        match (&alternative.head, alternative.sort) {
            (Head::Variable(variable), _) => self.variable(*variable, place, alternative.span),
            (_, Some(sort)) if !suits(&self.parser.lattice, alternative, place) => {
                Err(self.wrong_sort(sort, place, alternative.span))
            }
            _ => alternative
                .operands
                .iter()
                .try_for_each(|operand| self.choice(operand.choice, operand.within(place))),
        }
    }

    /// The position of an alternative whose own sort fits, and that has the fewest faulty operands.
    fn most_promising(&self, choice: ChoiceId, place: Place) -> usize {
        let (lattice, table) = (&self.parser.lattice, &self.choices.table);
        if table[choice].alternatives.len() == 1 {
            return 0;
        }
        let mut solver = Solver::new(lattice, self.choices, self.domains.clone());
        let faults = |alternative: &Alternative| {
            let is_sound = solver.allows(alternative, place);
            let faulty = alternative.operands.iter().filter(|operand| {
                !table[operand.choice]
                    .alternatives
                    .iter()
                    .any(|inner| solver.allows(inner, operand.within(place)))
            });
            (!is_sound, !suits(lattice, alternative, place), faulty.count(), alternative.sort.is_some())
        };
        table[choice].alternatives.iter().map(faults).position_min().unwrap_or(0)
    }

    fn variable(&mut self, variable: VariableId, place: Place, span: Span) -> Result<(), Diagnostic> {
        let sorts = confine(&self.parser.lattice, &self.domains[variable], place);
        if sorts.is_clear() {
            let name = &self.choices.variables[variable];
            let uses = [(place, span)].into_iter().chain(self.uses[variable].iter().copied());
            return Err(uses
                .fold(Diagnostic::error(format!("no sort fits every use of `{name}`")), |error, used| {
                    error.label(used.1, format!("here it must be {}", self.describe(used.0)))
                }));
        }
        if !self.domains[variable].is_subset(&sorts) {
            self.uses[variable].push((place, span));
            self.domains[variable] = Rc::new(sorts);
        }
        Ok(())
    }

    fn wrong_sort(&self, found: SortId, place: Place, span: Span) -> Diagnostic {
        let sorts = &self.parser.definition.sorts;
        let message = format!(
            "expected a term of sort {}, found one of sort `{}`",
            self.describe(place),
            sorts[found].name
        );
        let error = Diagnostic::error(message).at(span);
        if !self.parser.lattice.exact.is_less(place.sort(), found) {
            return error;
        }
        error.note(format!("`{{...}}:>{}` narrows a term at run time", sorts[place.sort()].name))
    }

    fn describe(&self, place: Place) -> String {
        let name = &self.parser.definition.sorts[place.sort()].name;
        match place {
            Place::AtMost(_) => format!("`{name}`"),
            Place::Exactly(_) => format!("exactly `{name}`"),
        }
    }
}
