//! The first state of a symbolic run, from configuration variables whose values are written like rules.

use kcore::{Diagnostic, OpenState, Rule, Signature, SortId, Term, Value, VariableId};

use super::Lowering;
use super::claims::replace;
use super::draft::{Draft, Head, Node, Outcome, Variables, declare};
use super::readers::Finished;
use super::translate::{Position, Translator};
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
            _ if self.fits(found, place) => {}
            Some(variable) if self.fits(place, found) || found == SortId::K => {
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

/// Puts the values of the other configuration variables into `state`, each in place of its `$NAME`.
pub fn complete(state: &mut OpenState, signature: &Signature, values: &[(&str, Value)]) -> Outcome {
    let mut terms = Vec::new();
    for (name, value) in values {
        let too_deep = || {
            let limit = definition::Term::DEPTH_LIMIT;
            Diagnostic::error(format!("beside symbolic input, `${name}` can be nested at most {limit} deep"))
        };
        let term = written(signature, value, definition::Term::DEPTH_LIMIT).ok_or_else(too_deep)?;
        terms.push((format!("${name}"), term));
    }
    let mut value = |id: VariableId| {
        let given = terms.iter().find(|(name, _)| *name == state.variables[id].name);
        given.map_or(Term::Variable(id), |(_, term)| term.clone())
    };
    replace(&mut state.term, &mut value);
    Ok(())
}

/// An unevaluated value as a term, if it is at most `depth` deep.
fn written(signature: &Signature, value: &Value, depth: usize) -> Option<Term> {
    if let Some(literal) = value.to_literal(signature) {
        return Some(Term::Literal(literal));
    }
    let arguments = value.fields().iter().map(|field| written(signature, field, depth.checked_sub(1)?));
    Some(Term::Apply(value.head(), arguments.collect::<Option<_>>()?))
}
