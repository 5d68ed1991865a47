//! The first state of a symbolic run, from configuration variables whose values are written like rules.

use kcore::{Diagnostic, OpenState, Query, Rule, Signature, SortId, Term, Value, Variable, VariableId};

use super::claims::replace;
use super::draft::{Draft, Head, Node, Outcome, Variables, declare};
use super::readers::Finished;
use super::translate::{Position, Translator};
use super::{Lowering, Programs};
use crate::definition::{self, Sentence};

impl Lowering<'_> {
    /// A claim about a call of the initializer. Where `given` has no term, its argument is a variable `$NAME`.
    pub(super) fn lower_open(&mut self, given: &[(&str, Sentence)]) -> Outcome<Finished> {
        let parameters: Vec<_> = self.cells.parameters().map(|(_, variable)| variable.clone()).collect();
        let span = self.cells[self.cells.top].span;
        let mut translator = Translator::new(self);
        let (mut arguments, mut conditions) = (Vec::new(), Vec::new());
        for parameter in &parameters {
            let Some((_, sentence)) = given.iter().rfind(|(name, _)| **name == parameter.name[1..]) else {
                arguments.push(declare(&mut translator.variables, &parameter.name, parameter.sort, span));
                continue;
            };
            arguments.push(translator.node(&sentence.body, Position::Built)?);
            for condition in sentence.requires.iter().chain(&sentence.ensures) {
                conditions.push(translator.node(condition, Position::Built)?);
            }
        }
        let mut variables = translator.variables;
        for (argument, parameter) in arguments.iter().zip(&parameters) {
            self.check_input(argument, parameter.sort, &mut variables)?;
        }
        let call = Node::apply(self.cells.initializer, arguments, span);
        let mut start = Draft::new(call, variables);
        conditions.into_iter().for_each(|condition| self.require(&mut start, condition));
        self.expand(&mut start)?;
        self.constrain_left(&mut start)?;
        self.lower_target(start, false)
    }

    /// A lone variable takes the sort of its `place`.
    fn check_input(&self, input: &Node, place: SortId, variables: &mut Variables) -> Outcome {
        if let Some(node) = input.nodes().find(|node| matches!(node.head, Head::As(_))) {
            return Err(Diagnostic::error("`#as` names a pattern, and this is not one").at(node.span));
        }
        let found = self.sort_of(input, variables);
        match input.as_variable() {
            _ if self.signature.fits(found, place) => {}
            Some(variable) if self.signature.fits(place, found) || found == SortId::K => {
                variables[variable].sort = place
            }
            _ => {
                let [place, found] = [place, found].map(|sort| &self.signature.sorts[sort].name);
                let message = format!("expected a term of sort `{place}`, found one of sort `{found}`");
                return Err(Diagnostic::error(message).at(input.span));
            }
        }
        Ok(())
    }
}

pub fn open_state(Rule { left, requires, variables, .. }: Rule) -> OpenState {
    OpenState { term: left, requires, variables }
}

/// Puts the values of the other configuration variables into `state`, each in place of its `$NAME`. The unknowns
/// that their programs write become variables of the state.
pub fn complete(
    state: &mut OpenState,
    programs: &Programs,
    signature: &Signature,
    values: &[(&str, Value)],
) -> Outcome {
    let mut writer = Writer { programs, signature, variables: &mut state.variables };
    let mut terms = Vec::new();
    for (name, value) in values {
        terms.push((format!("${name}"), writer.term(name, value, definition::Term::DEPTH_LIMIT)?));
    }
    let mut value = |id: VariableId| {
        let given = terms.iter().find(|(name, _)| *name == state.variables[id].name);
        given.map_or(Term::Variable(id), |(_, term)| term.clone())
    };
    replace(&mut state.term, &mut value);
    Ok(())
}

/// Makes each variable of `query` that is named like one of the first state stand for that one.
pub fn share(query: &mut Query, state: &OpenState, signature: &Signature) -> Outcome {
    for own in std::mem::take(&mut query.reported) {
        let Variable { name, sort } = &query.variables[own];
        match state.variables.iter().find(|(_, input)| input.name == *name) {
            None => query.reported.push(own),
            Some((id, input)) if signature.is_subsort(input.sort, *sort) => query.inputs.push((own, id)),
            Some((_, input)) => {
                let [given, wanted] = [input.sort, *sort].map(|sort| &signature.sorts[sort].name);
                let message =
                    format!("`{name}` has the sort `{given}` in the input, but `{wanted}` in the pattern");
                let advice =
                    format!("write `{name}:{given}` for the same variable, or rename it for another");
                return Err(Diagnostic::error(message).note(advice));
            }
        }
    }
    Ok(())
}

/// Turns unevaluated values into terms.
struct Writer<'w> {
    programs: &'w Programs,
    signature: &'w Signature,
    variables: &'w mut Variables,
}

impl Writer<'_> {
    /// `value` is a part of the configuration variable `input`, and may be at most `depth` deep.
    fn term(&mut self, input: &str, value: &Value, depth: usize) -> Outcome<Term> {
        if let Some(literal) = value.to_literal(self.signature) {
            return Ok(Term::Literal(literal));
        }
        if let Some(name) = self.programs.unknown(value) {
            return self.variable(name, self.signature.symbols[value.head()].sort).map(Term::Variable);
        }
        let depth = depth.checked_sub(1).ok_or_else(|| {
            let limit = definition::Term::DEPTH_LIMIT;
            Diagnostic::error(format!("with symbolic input, `${input}` can be nested at most {limit} deep"))
        })?;
        let arguments = value.fields().iter().map(|field| self.term(input, field, depth));
        Ok(Term::Apply(value.head(), arguments.collect::<Outcome<_>>()?))
    }

    fn variable(&mut self, name: &str, sort: SortId) -> Outcome<VariableId> {
        match self.variables.iter().find(|(_, known)| known.name == name && name != "_") {
            None => {}
            Some((id, known)) if known.sort == sort => return Ok(id),
            Some((_, known)) => {
                let [one, other] = [known.sort, sort].map(|sort| &self.signature.sorts[sort].name);
                let message = format!("`{name}` has both the sorts `{one}` and `{other}` in the input");
                return Err(Diagnostic::error(message));
            }
        }
        Ok(self.variables.push(Variable { name: name.to_owned(), sort }))
    }
}
