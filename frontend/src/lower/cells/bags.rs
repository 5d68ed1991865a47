//! A repeated cell without a `type` is a bag, which may hold equal instances. It is kept as a set, and so only the
//! rules that cannot tell the two apart are allowed: those that add instances, and those that read one.

use kcore::{Diagnostic, RuleKind};

use super::tree::Repetition;
use crate::definition::{CollectionKind, Multiplicity};
use crate::lower::Lowering;
use crate::lower::draft::{Node, Outcome, Sides};

impl Lowering<'_> {
    pub(in crate::lower) fn check_bags(&self, rule: &Sides, kind: RuleKind) -> Outcome {
        for cell in self.cells.ids() {
            let (Multiplicity::Many(declared), Repetition::Many(bag)) =
                (self.declaration(cell).multiplicity, self.cells[cell].repetition)
            else {
                continue;
            };
            if declared.kind != CollectionKind::Bag {
                continue;
            }
            let matched = || rule.patterns().flat_map(Node::nodes);
            let instances: Vec<_> = matched().filter(|node| node.symbol() == Some(bag.element)).collect();
            let is_kept = |instance: &Node| match kind {
                RuleKind::Step => rule.right.nodes().any(|node| *node == instance.right()),
                _ => rule.left.nodes().all(|node| node != instance),
            };
            let (instance, deed) = match instances[..] {
                [_, second, ..] => (second, "matches two"),
                [only] if !is_kept(only) => (only, "changes or removes one"),
                [only] if matched().all(|node| node.symbol() != Some(bag.concat)) => {
                    (only, "wants exactly one")
                }
                _ => continue,
            };
            let cell = &self.cells[cell];
            let message =
                format!("`<{}>` needs `type=\"Map\"`, `type=\"Set\"` or `type=\"List\"`", cell.name);
            return Err(Diagnostic::error(message)
                .label(instance.span, format!("this rule {deed}"))
                .label(cell.span, "it is declared here")
                .note("without a type, rules can only add such cells, and read one at a time"));
        }
        Ok(())
    }
}
