//! The pattern `List [ Index <- Item ]`, which matches a list that has `Item` at `Index`. It becomes the
//! list alone, with conditions that look the item up.

use itertools::Itertools;
use kcore::{Hook, SortId};

use super::Lowering;
use super::draft::{Head, Node, Sides};

impl Lowering<'_> {
    pub(super) fn resolve_list_updates(&mut self, rule: &mut Sides) {
        let mut updates = Vec::new();
        for pattern in rule.left.children.iter_mut().chain(&mut rule.cells) {
            pattern.transform(&mut |node| {
                if self.has_hook(node, Hook::ListUpdate) && node.children[0].as_variable().is_some() {
                    updates.push(node.clone());
                    *node = node.children[0].take();
                }
            });
        }
        for update in updates.iter().rev() {
            if let [list, index, item] = &update.children[..] {
                self.look_up(rule, list, index, item);
            }
        }
    }

    fn look_up(&mut self, rule: &mut Sides, list: &Node, index: &Node, item: &Node) {
        let span = item.span;
        let (list, index) =
            ((list.clone(), self.sort_of(list, &rule.variables)), (index.clone(), SortId::INT));
        let size = (self.call(Hook::ListSize, [list.clone()], SortId::INT, span), SortId::INT);
        let found = self.call(Hook::ListGet, [list, index.clone()], SortId::KITEM, span);
        let mut tests = vec![
            self.call(
                Hook::IntLe,
                [(Node::integer(0, span), SortId::INT), index.clone()],
                SortId::BOOL,
                span,
            ),
            self.call(Hook::IntLt, [index, size], SortId::BOOL, span),
            Node::new(Head::Matches, [item.clone(), found.clone()], span),
        ];
        for variable in item.nodes().filter_map(Node::mention).unique() {
            let named = Node::variable(variable, span);
            let mut part =
                Node::new(Head::Lambda, [Node::rewrite(item.clone(), named.clone()), found.clone()], span);
            self.lift_lambdas(&mut part, &rule.variables);
            if rule.patterns().flat_map(Node::nodes).any(|node| node.mention() == Some(variable)) {
                tests.push(self.call(
                    Hook::KequalEq,
                    [(part, SortId::K), (named, SortId::K)],
                    SortId::BOOL,
                    span,
                ));
            } else {
                let uses = [&mut rule.right].into_iter().chain(&mut rule.requires).chain(&mut rule.ensures);
                uses.for_each(|node| node.substitute(variable, &part));
            }
        }
        self.lift_lambdas(&mut tests[2], &rule.variables);
        rule.requires = self.conjunction(tests.into_iter().chain(rule.requires.take()));
    }
}
