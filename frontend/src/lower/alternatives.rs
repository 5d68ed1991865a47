//! `#Or`: a rule with alternatives becomes one rule for each choice among them.

use kcore::Diagnostic;

use super::Lowering;
use super::draft::{Draft, Head, Node, Outcome};
use crate::definition::Connective;

/// The most rules that one rule may become.
pub const LIMIT: usize = 4096;

pub fn split(draft: Draft) -> Outcome<Vec<Draft>> {
    let (mut done, mut waiting) = (Vec::new(), vec![draft]);
    while let Some(mut first) = waiting.pop() {
        if first_choice(&mut first.body).is_none() {
            done.push(first);
            continue;
        }
        if done.len() + waiting.len() >= LIMIT {
            return Err(Diagnostic::error(format!("this rule has more than {LIMIT} combinations of `#Or`"))
                .at(first.span)
                .note("test some of the alternatives in `requires`, with `:=K`"));
        }
        for (index, mut draft) in [(1, first.clone()), (0, first)] {
            if let Some(choice) = first_choice(&mut draft.body) {
                *choice = choice.children[index].take();
            }
            waiting.push(draft);
        }
    }
    Ok(done)
}

/// The leftmost `#Or` that is matched against. A lambda's are split with its own equation.
fn first_choice(node: &mut Node) -> Option<&mut Node> {
    match node.head {
        Head::Or => Some(node),
        Head::Rewrite => first_choice(&mut node.children[0]),
        Head::Lambda | Head::Matches => None,
        _ => node.children.iter_mut().find_map(first_choice),
    }
}

impl Lowering<'_> {
    /// Leaves each `#Or` that is not a choice of patterns for a prover to interpret.
    pub(super) fn keep_disjunctions(&mut self, rule: &mut Draft) {
        let (parts, variables) = rule.parts_mut();
        for part in parts {
            part.transform(&mut |node| {
                if node.head == Head::Or {
                    let sort = self.sort_of(node, variables);
                    node.head = Head::Symbol(self.connective(Connective::Or, vec![sort; 2], sort, node.span));
                }
            });
        }
    }
}
