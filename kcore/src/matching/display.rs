//! A tree as text, for `kite check --emit trees`.

use std::fmt::Write;

use itertools::Itertools;

use super::{Node, Occurrence, OccurrenceId, Selector, Test, Tree};
use crate::{Signature, SortId, Table, Term, Variable, print};

impl Tree {
    /// One line for each node, from the root down.
    pub fn display(&self, signature: &Signature) -> String {
        let mut text = String::new();
        for (id, node) in self.nodes.iter().rev() {
            let line = match node {
                Node::Fail => "fail".to_owned(),
                Node::Next(select) => format!("next of {}", select.0),
                Node::Switch { on, cases, otherwise } => {
                    let cases = cases.iter().format_with("", |(heads, target), emit| {
                        let names =
                            heads.iter().take(4).map(|head| &signature.symbols[head].name).join(" | ");
                        let more = if heads.len() > 4 { " | ..." } else { "" };
                        emit(&format_args!("\n        {names}{more} -> {}", target.0))
                    });
                    format!("switch {}{cases}\n        else -> {}", self.occurrence(*on), otherwise.0)
                }
                Node::Test { test, then, otherwise } => {
                    format!("if {} -> {} else {}", self.test(signature, test), then.0, otherwise.0)
                }
                Node::Apply { right, .. } => format!("=> {}", self.term(signature, right)),
            };
            let _ = writeln!(text, "{:>4}: {line}", id.0);
        }
        text
    }

    fn test(&self, signature: &Signature, test: &Test) -> String {
        let at = |occurrence: &OccurrenceId| self.occurrence(*occurrence);
        match test {
            Test::Equal(occurrence, term) => format!("{} == {}", at(occurrence), self.term(signature, term)),
            Test::Distinct(a, b) => format!("{} != {}", at(a), at(b)),
            Test::Size { collection, size, exact } => {
                format!("size({}) {} {size}", at(collection), if *exact { "==" } else { ">=" })
            }
            Test::Select(id) => {
                let entry = &self.entries[*id];
                let selector = match &entry.selector {
                    Selector::Key(key) => format!("key {}", self.term(signature, key)),
                    Selector::Each(_) => "each".to_owned(),
                    Selector::Focus => "focus".to_owned(),
                };
                format!("e{} = {selector} in {}", id.0, at(&entry.collection))
            }
            Test::Holds(_, condition) => self.term(signature, condition),
        }
    }

    fn occurrence(&self, id: OccurrenceId) -> String {
        let at = |occurrence| self.occurrence(occurrence);
        match self.occurrences[id] {
            Occurrence::Subject(index) => format!("${index}"),
            Occurrence::Field { of, index, .. } => format!("{}.{index}", at(of)),
            Occurrence::Item { list, index } => format!("{}[{index}]", at(list)),
            Occurrence::Middle { list, front, back } => format!("{}[{front}..-{back}]", at(list)),
            Occurrence::Key(entry) => format!("e{}.key", entry.0),
            Occurrence::Value(entry) => format!("e{}.value", entry.0),
            Occurrence::Without { collection, entry } => format!("({} - e{})", at(collection), entry.0),
        }
    }

    fn term(&self, signature: &Signature, term: &Term) -> String {
        let mut variables: Table<_, _> =
            self.occurrences.ids().map(|_| Variable { name: String::new(), sort: SortId::KITEM }).collect();
        term.walk(&mut |part| {
            if let Term::Variable(occurrence) = part {
                variables[*occurrence].name = self.occurrence(*occurrence);
            }
        });
        print::term(signature, term, &variables)
    }
}
