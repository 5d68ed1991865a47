//! A pattern that was typed at the prompt. It comes in a theory of its own, whose symbols may be numbered otherwise.

use std::sync::Arc;

use kcore::{Diagnostic, Literal, Query, Signature, SymbolId, Term, Theory};

use super::execution::Outcome;

pub struct Pattern {
    pub query: Query,
    /// Why it can be asked only of a proof, if that is so.
    pub fault_in_run: Option<Diagnostic>,
    /// The definition, loaded again along with the pattern.
    pub theory: Arc<Theory>,
}

impl Pattern {
    /// The same pattern over the signature of the definition as it is being debugged.
    pub(super) fn over(self, signature: &Signature) -> Outcome<Query> {
        let (mut query, own) = (self.query, &self.theory.signature);
        for variable in query.variables.values_mut() {
            let name = &own.sorts[variable.sort].name;
            variable.sort = signature.find_sort(name).ok_or_else(|| unknown(name))?;
        }
        let mut pending = Vec::from_iter(query.requires.iter_mut().chain([&mut query.pattern]));
        while let Some(term) = pending.pop() {
            match term {
                Term::Apply(symbol, arguments) => {
                    *symbol = counterpart(own, *symbol, signature)?;
                    pending.extend(arguments);
                }
                Term::Literal(
                    Literal::MInt { head, .. } | Literal::Float { head, .. } | Literal::Token { head, .. },
                ) => {
                    *head = counterpart(own, *head, signature)?;
                }
                Term::As(inner, _) => pending.push(inner),
                Term::Variable(_) | Term::Literal(_) => {}
            }
        }
        Ok(query)
    }
}

/// The symbol with the same name, kind and sorts. Compiled code relies on the sorts.
fn counterpart(from: &Signature, id: SymbolId, to: &Signature) -> Outcome<SymbolId> {
    let sorts = |signature: &Signature, id: SymbolId| {
        let symbol = &signature.symbols[id];
        symbol
            .arguments
            .iter()
            .chain([&symbol.sort])
            .map(|&sort| signature.sorts[sort].name.clone())
            .collect::<Vec<_>>()
    };
    let wanted = &from.symbols[id];
    // A generated function is named by a serial number, so only its place tells it from another.
    let is_same = |&other: &SymbolId| {
        let found = &to.symbols[other];
        (&found.name, found.kind) == (&wanted.name, wanted.kind)
            && (found.span == wanted.span || !wanted.name.starts_with("#lambda"))
            && sorts(to, other) == sorts(from, id)
    };
    to.symbols.ids().find(is_same).ok_or_else(|| unknown(&wanted.name))
}

fn unknown(name: &str) -> Diagnostic {
    Diagnostic::error(format!("a breakpoint cannot use `{name}`, since no rule of the definition does"))
        .note("to test a sort, give it to a variable, as in `V:Int`")
}
