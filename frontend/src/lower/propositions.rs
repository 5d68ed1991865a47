//! The propositions of a temporal formula. Each becomes a query that matches just where it is true.

use kcore::{Diagnostic, Proposition, Query, SortId};

use super::Lowering;
use super::draft::{Dots, Draft, Head, Node, Outcome, declare};

impl Lowering<'_> {
    pub(super) fn lower_propositions(&mut self, drafts: Vec<(&Proposition, Outcome<Draft>)>) -> Vec<Query> {
        let lower = |(proposition, draft): (&Proposition, Outcome<Draft>)| {
            let pattern = match proposition {
                Proposition::Pattern(_) => draft,
                Proposition::Condition(text) => draft.and_then(|draft| self.as_pattern(text, draft)),
            };
            let query = pattern.and_then(|pattern| self.lower_query(pattern));
            Some(Query { reported: Vec::new(), ..self.report(query)? })
        };
        drafts.into_iter().filter_map(lower).collect()
    }

    /// Any configuration, with the term as its condition.
    fn as_pattern(&mut self, text: &str, mut draft: Draft) -> Outcome<Draft> {
        let span = draft.span;
        if self.sort_of(&draft.body, &draft.variables) != SortId::BOOL {
            return Err(Diagnostic::error(format!("`{text}` is not a Boolean function of the definition"))
                .at(span)
                .note("a pattern goes in braces, as in `{ <k> .K </k> }`"));
        }
        let count = declare(&mut draft.variables, "_", SortId::INT, span);
        let anything = Node::new(Head::Cell(self.cells.counter, Dots::NONE), [count], span);
        let condition = std::mem::replace(&mut draft.body, anything);
        self.require(&mut draft, condition);
        Ok(draft)
    }
}
