//! Says why a sentence has no well-sorted reading, by following the most promising one to its first fault. The
//! error points at the term, and at what asks for another sort.

use std::rc::Rc;

use itertools::Itertools;
use kcore::{Diagnostic, Span, Table};

use super::SentenceParser;
use super::choices::{Alternative, ChoiceId, Choices, Head, Operand, Place, VariableId};
use super::inference::{Domains, Solver, confine, full_domains, suits};
use crate::definition::{Cast, Content, Form, Item, Key, Role, SortId};

struct Walk<'w> {
    parser: &'w SentenceParser<'w>,
    choices: &'w Choices,
    domains: Domains,
    /// The occurrences that have narrowed each variable's domain.
    uses: Table<VariableId, Vec<(Demand<'w>, Span)>>,
}

#[derive(Clone, Copy)]
struct Demand<'w> {
    place: Place,
    /// The term whose operand this is the place of.
    by: Option<&'w Alternative>,
}

impl Demand<'_> {
    fn is_annotation(self) -> bool {
        self.by.is_some_and(|by| matches!(by.head, Head::Cast(_)))
    }
}

pub fn explain(parser: &SentenceParser, choices: &Choices) -> Diagnostic {
    let uses = choices.variables.ids().map(|_| Vec::new()).collect();
    let mut walk = Walk { parser, choices, domains: full_domains(&parser.lattice, choices), uses };
    let anything = Demand { place: Place::ANY, by: None };
    let fault = walk.annotations().and_then(|()| walk.choice(choices.root, anything)).err();
    fault.unwrap_or_else(|| Diagnostic::error("the sorts here do not fit").at(choices.span(choices.root)))
}

impl<'w> Walk<'w> {
    /// What the author says of a variable comes first, so that a use takes the blame.
    fn annotations(&mut self) -> Result<(), Diagnostic> {
        for cast in self.choices.table.values().flat_map(|choice| &choice.alternatives) {
            if let (Head::Cast(Cast::Semantic | Cast::Strict), &[Operand { choice, place: Some(place) }]) =
                (&cast.head, &cast.operands[..])
                && let [Alternative { head: Head::Variable(variable), .. }] =
                    self.choices.table[choice].alternatives[..]
            {
                self.variable(variable, Demand { place, by: Some(cast) }, cast.span)?;
            }
        }
        Ok(())
    }

    fn choice(&mut self, choice: ChoiceId, demand: Demand<'w>) -> Result<(), Diagnostic> {
        let alternative = self.most_promising(choice, demand.place);
        let alternative = &self.choices.table[choice].alternatives[alternative];
        match (&alternative.head, alternative.sort) {
            (Head::Variable(variable), _) => self.variable(*variable, demand, alternative.span),
            (_, Some(sort)) if !suits(&self.parser.lattice, alternative, demand.place) => {
                Err(self.wrong_sort(alternative, sort, demand))
            }
            _ => alternative.operands.iter().try_for_each(|operand| {
                let is_own = operand.place.is_some() && alternative.head != Head::Bracket;
                let by = if is_own { Some(alternative) } else { demand.by };
                self.choice(operand.choice, Demand { place: operand.within(demand.place), by })
            }),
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

    fn variable(&mut self, variable: VariableId, demand: Demand<'w>, span: Span) -> Result<(), Diagnostic> {
        let sorts = confine(&self.parser.lattice, &self.domains[variable], demand.place);
        if sorts.is_clear() {
            return Err(self.conflict(variable, demand, span));
        }
        if !self.domains[variable].is_subset(&sorts) {
            self.uses[variable].push((demand, span));
            self.domains[variable] = Rc::new(sorts);
        }
        Ok(())
    }

    fn conflict(&self, variable: VariableId, demand: Demand, span: Span) -> Diagnostic {
        let name = &self.choices.variables[variable];
        let mut error = Diagnostic::error(format!("no sort fits every use of `{name}`"));
        for (demand, span) in [(demand, span)].iter().chain(&self.uses[variable]) {
            let sort = self.name(demand.place.sort());
            error = match demand.is_annotation() {
                true => error.label(*span, format!("here it is declared as `{sort}`")),
                false => error.label(*span, format!("{} needs `{sort}` here", self.asker(*demand))),
            };
        }
        match self.uses[variable][..] {
            [(declared, _)] if declared.is_annotation() => {
                self.advise(error, declared.place.sort(), demand.place.sort())
            }
            _ => error,
        }
    }

    fn wrong_sort(&self, term: &Alternative, found: SortId, demand: Demand) -> Diagnostic {
        let wanted = demand.place.sort();
        let exactly = if matches!(demand.place, Place::Exactly(_)) { "exactly " } else { "" };
        let [found_name, wanted_name] = [found, wanted].map(|sort| self.name(sort));
        let message =
            format!("expected a term of sort {exactly}`{wanted_name}`, found one of sort `{found_name}`");
        let mut error =
            Diagnostic::error(message).label(term.span, format!("this is of sort `{found_name}`"));
        if let Some(span) = self.source(demand) {
            error = error.label(span, format!("{} needs `{wanted_name}`", self.asker(demand)));
        }
        self.advise(error, found, wanted)
    }

    /// Says how a term of one sort can come to stand where another is wanted.
    fn advise(&self, error: Diagnostic, found: SortId, wanted: SortId) -> Diagnostic {
        let (definition, scope) = (self.parser.definition, &self.parser.grammar.scope);
        let mut declarations = definition.sort_declarations_in(&scope.modules);
        let is_builtin =
            declarations.any(|declared| declared.sort == wanted && declared.attributes.has(Key::Hook));
        let [found_name, wanted_name] = [found, wanted].map(|sort| self.name(sort));
        let conversion = format!("{found_name}2{wanted_name}");
        let advice = match wanted_name {
            _ if self.parser.lattice.exact.is_less(wanted, found) => {
                format!("`{{...}}:>{wanted_name}` narrows a term at run time")
            }
            "List" | "Set" => format!("`{wanted_name}Item(...)` makes a `{wanted_name}` of one element"),
            "Map" => "`Key |-> Value` makes a `Map` of one entry".to_owned(),
            _ if self.parser.grammar.parser.terminals().contains(conversion.as_str()) => {
                format!("`{conversion}(...)` converts it")
            }
            _ if is_builtin || wanted_name.contains("Cell") || wanted == SortId::BAG => return error,
            _ if matches!(found_name, "Map" | "List" | "Set")
                || self.parser.lattice.exact.is_less(found, wanted) =>
            {
                return error;
            }
            _ => format!(
                "if every `{found_name}` is of sort `{wanted_name}`, declare `syntax {wanted_name} ::= {found_name}`"
            ),
        };
        error.note(advice)
    }

    /// What a message calls the term that makes a demand.
    fn asker(&self, demand: Demand) -> String {
        let definition = self.parser.definition;
        let Some(by) = demand.by else { return "the sentence".into() };
        match (&by.head, by.form(definition)) {
            (_, Some(Form::Sentence { .. })) => "a condition".into(),
            (_, Some(Form::Rewrite)) => "the left side".into(),
            (Head::Cell { cell, .. }, _) => format!("`<{}>`", definition.cells[*cell].name),
            (Head::Apply(id, _), _) => {
                let production = &definition.productions[*id];
                let part = |item: &Item| match item {
                    Item::Terminal(text) => text.clone(),
                    _ => "_".into(),
                };
                let length = if production.is_prefix() { 1 } else { production.items.len() };
                format!(
                    "`{}`",
                    production.items[..length].iter().map(part).filter(|part| !part.is_empty()).join(" ")
                )
            }
            _ => "the annotation".into(),
        }
    }

    /// The place that says what sort is wanted.
    fn source(&self, demand: Demand) -> Option<Span> {
        let (definition, by) = (self.parser.definition, demand.by?);
        match (&by.head, by.form(definition)) {
            (_, Some(Form::Rewrite)) => Some(self.choices.span(by.operands[0].choice)),
            (Head::Cell { cell, .. }, _) => match &definition.cells[*cell].content {
                Content::Leaf { initial, .. } => Some(initial.span),
                Content::Parent { .. } => None,
            },
            (Head::Apply(id, _), _) => Some(&definition.productions[*id])
                .filter(|each| each.role != Role::Notation)
                .map(|each| each.span),
            (Head::Cast(_), _) => {
                Some(Span { start: self.choices.span(by.operands[0].choice).end, ..by.span })
            }
            _ => None,
        }
    }

    fn name(&self, sort: SortId) -> &'w str {
        &self.parser.definition.sorts[sort].name
    }
}
