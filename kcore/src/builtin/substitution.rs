//! Substitution that avoids capture, without recursion.
//!
//! Variables are tokens. A bound variable keeps its name unless that would capture something; then it gets
//! the first numeric suffix that is free.

use super::{Call, Outcome, Undefined, require};
use crate::value::{Map, Set};
use crate::{Domain, Signature, SymbolId, SymbolKind, Value};

pub fn one(call: &mut Call, term: &Value, replacement: &Value, variable: &Value) -> Outcome {
    many(call, term, &Map::from_items(SymbolId::MAP, [(variable.clone(), replacement.clone())]))
}

pub fn many(call: &mut Call, term: &Value, replacements: &Map) -> Outcome {
    let signature = call.context.signature();
    require(replacements.keys().all(|key| is_variable(signature, key)), Undefined::NotAVariable)?;
    let mut substitution = Substitution { replacements, incoming: None };
    let mut tasks = vec![Task::Visit(term, replacements.clone())];
    let mut results = Vec::new();
    while let Some(task) = tasks.pop() {
        match task {
            Task::Visit(term, scope) => {
                results.extend(substitution.visit(call.context.signature(), term, scope, &mut tasks));
            }
            Task::Give(result) => results.push(result),
            Task::Rebuild(term, count) => {
                let start = results.len() - count;
                let rebuilt = rebuild(call, term, results.drain(start..))?;
                results.push(rebuilt);
            }
        }
    }
    Ok(results.pop().unwrap_or_default())
}

enum Task<'t> {
    /// Substitutes in a term, with the replacements that are in force there.
    Visit(&'t Value, Map),
    Give(Value),
    /// Makes a term anew from this many results.
    Rebuild(&'t Value, usize),
}

struct Substitution<'t> {
    replacements: &'t Map,
    /// The only names that a binder could capture: those free in a replacement, and those made by renaming.
    /// They are first looked for at the first binder.
    incoming: Option<Set>,
}

impl Substitution<'_> {
    /// Returns the result, or leaves tasks that will give it.
    fn visit<'t>(
        &mut self,
        signature: &Signature,
        term: &'t Value,
        scope: Map,
        tasks: &mut Vec<Task<'t>>,
    ) -> Option<Value> {
        if is_variable(signature, term) {
            return Some(scope.get(term).unwrap_or(term).clone());
        }
        let count = term.members().count();
        if count == 0 || scope.is_empty() {
            return Some(term.clone());
        }
        tasks.push(Task::Rebuild(term, count));
        let start = tasks.len();
        tasks.extend(term.members().map(|child| Task::Visit(child, scope.clone())));
        if let Some((variable, body)) = binding(signature, term) {
            let (variable, inner) = self.bind(signature, variable, body, scope);
            tasks[start] = Task::Give(variable);
            tasks[start + count - 1] = Task::Visit(body, inner);
        }
        tasks[start..].reverse();
        None
    }

    /// The name that a binder gives its variable, and the replacements in force in its body.
    fn bind(
        &mut self,
        signature: &Signature,
        variable: &Value,
        body: &Value,
        mut scope: Map,
    ) -> (Value, Map) {
        scope.remove(variable);
        if scope.is_empty() {
            return (variable.clone(), scope);
        }
        let all_replacements = self.replacements.iter().map(|(_, replacement)| replacement);
        let incoming = self.incoming.get_or_insert_with(|| free_variables(signature, all_replacements));
        if !incoming.contains(variable) {
            return (variable.clone(), scope);
        }
        let used = free_variables(signature, [body]);
        let arriving = free_variables(signature, used.iter().filter_map(|used| scope.get(used)));
        if !arriving.contains(variable) {
            return (variable.clone(), scope);
        }
        let stem = variable.token_text().unwrap_or_default();
        let mut names = (0u64..).map(|suffix| Value::token(variable.head(), &format!("{stem}{suffix}")));
        let fresh = names.find(|name| !used.contains(name) && !arriving.contains(name)).unwrap_or_default();
        incoming.insert(fresh.clone());
        scope.insert(variable.clone(), fresh.clone());
        (fresh, scope)
    }
}

fn is_variable(signature: &Signature, term: &Value) -> bool {
    signature.symbols[term.head()].kind == SymbolKind::Head(Domain::Token)
}

/// The variable and the body of a binder.
fn binding<'t>(signature: &Signature, term: &'t Value) -> Option<(&'t Value, &'t Value)> {
    match term.fields() {
        [variable, .., body] if signature.symbols[term.head()].binder && is_variable(signature, variable) => {
            Some((variable, body))
        }
        _ => None,
    }
}

fn free_variables<'t>(signature: &Signature, terms: impl IntoIterator<Item = &'t Value>) -> Set {
    let mut free = Set::new(SymbolId::SET);
    let mut pending: Vec<_> = terms.into_iter().map(|term| (term, Set::new(SymbolId::SET))).collect();
    while let Some((term, mut bound)) = pending.pop() {
        if let Some((variable, body)) = binding(signature, term) {
            let between = &term.fields()[1..term.fields().len() - 1];
            pending.extend(between.iter().map(|child| (child, bound.clone())));
            bound.insert(variable.clone());
            pending.push((body, bound));
        } else if !is_variable(signature, term) {
            pending.extend(term.members().map(|child| (child, bound.clone())));
        } else if !bound.contains(term) {
            free.insert(term.clone());
        }
    }
    free
}

/// `term` with these in place of its members. It is shared if they are the very same.
fn rebuild(call: &mut Call, term: &Value, parts: std::vec::Drain<Value>) -> Outcome {
    if term.members().map(Value::raw).eq(parts.as_slice().iter().map(Value::raw)) {
        return Ok(term.clone());
    }
    let (head, signature) = (term.head(), call.context.signature());
    let mut arguments = parts.as_slice().iter().zip(&signature.symbols[head].arguments);
    require(arguments.all(|(part, &sort)| signature.admits(sort, part.head())), Undefined::IllSortedResult)?;
    match signature.symbols[head].kind {
        SymbolKind::Anywhere => call.context.apply(head, parts.collect()).ok_or(Undefined::Equation),
        kind => {
            let rebuilt = term.with_members(call.context.signature(), parts);
            let lost_a_key =
                kind == SymbolKind::Head(Domain::Map) && rebuilt.as_map().len() < term.as_map().len();
            require(!lost_a_key, Undefined::RepeatedKey)?;
            Ok(rebuilt)
        }
    }
}
