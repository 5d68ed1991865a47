//! A general context-free parser, shared by rules and programs. Only `rank` and `ambiguity`, which choose
//! among its parses and describe them, know of K's productions.
//!
//! The text is scanned first, and then parsed bottom-up into a packed forest. An operand of a rule is a
//! *want*: the set of rules whose nodes may stand there. Subsorts, priorities and associativity are all
//! folded into those sets, so the forest has no chain nodes and no parse that a priority forbids.

mod ambiguity;
mod builder;
mod chart;
mod forest;
mod narrowing;
mod rank;
mod repair;
mod scanner;
mod slips;
mod tables;
#[cfg(test)]
mod tests;
mod unexpected;

use kcore::{Diagnostic, Span, Table};
use serde::{Deserialize, Serialize};

pub use ambiguity::{Declared, Reading};
pub use builder::{Builder, Class, Draft, Exclusion, Part};
pub use forest::{Forest, Node, Nodes};
pub use rank::Rank;
pub use repair::{Evidence, Faulty, Found, LexemeKind, Reach, Repair};
pub use tables::{RuleId, Start};
pub use unexpected::quote;

use chart::Failure;

/// Each rule carries an `Action`, which tells the reader of a forest what its nodes mean.
#[derive(Debug, Serialize, Deserialize)]
pub struct Parser<Action> {
    scanner: scanner::Scanner,
    tables: tables::Tables,
    actions: Table<RuleId, Action>,
}

impl<Action> Parser<Action> {
    /// Parses `text`, which stands at `span`.
    pub fn parse<'p>(&'p self, start: Start, text: &'p str, span: Span) -> Result<Forest<'p>, Diagnostic> {
        let input = self.scanner.scan(text, span);
        match chart::parse(&self.tables, start, &input.tokens, chart::BASE_BUDGET) {
            Ok(chart) => Ok(Forest::new(&self.tables, chart, input)),
            Err(Failure::Unexpected(position)) => {
                Err(unexpected::describe(&self.scanner, &self.tables, start, &input, position))
            }
            Err(Failure::TooAmbiguous(position)) => Err(Diagnostic::error("this text has too many parses")
                .label(input.span(position..position + 1), "the parser reached its limit here")
                .note("add brackets, or declare priorities and associativity")),
        }
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.actions.values()
    }

    pub fn action(&self, rule: RuleId) -> &Action {
        &self.actions[rule]
    }
}
