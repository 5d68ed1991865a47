//! Functions with a sort parameter that are defined by rules. The rules all go to the instance at `K`, and
//! every other instance calls that one.

use kcore::{SortId, SymbolId, SymbolKind};

use super::Lowering;
use super::draft::{Draft, Head, Node, Role, Variables, declare_arguments};
use crate::check::root;
use crate::definition::{self, Item, Key, ProductionId, Sentence, SentenceKind};

impl Lowering<'_> {
    /// The parameters of the instance that holds the rules of a production, if that is another instance.
    /// Widths stay, and so does a parameter that no argument has, since only it can choose among the rules.
    fn general_parameters(
        &self,
        id: ProductionId,
        given: &[definition::SortId],
    ) -> Option<Vec<definition::SortId>> {
        let (production, sorts) = (&self.definition.productions[id], &self.definition.sorts);
        let general = |(position, &given): (usize, &definition::SortId)| {
            let is_it = |item: &Item| {
                matches!(*item, Item::Argument { sort, .. } if sorts.parameter(sort) == Some(position)
                    && !matches!(sorts[sort].shape, definition::SortShape::MInt(_)))
            };
            if production.items.iter().any(is_it) { definition::SortId::K } else { given }
        };
        let general: Vec<_> = given.iter().enumerate().map(general).collect();
        let is_defined = || self.sentences().any(|sentence| defined_by(sentence) == Some(id));
        (general != given && production.attributes.has(Key::Function) && is_defined()).then_some(general)
    }

    /// Gives a new instance the equation that calls the general one.
    pub(super) fn forward_instance(
        &mut self,
        id: ProductionId,
        parameters: &[definition::SortId],
        instance: SymbolId,
    ) {
        let symbol = &self.signature.symbols[instance];
        let general = self
            .general_parameters(id, parameters)
            .filter(|_| matches!(symbol.kind, SymbolKind::Function { .. }));
        let Some(general) = general else { return };
        let (sort, span, mut variables) =
            (symbol.sort, self.definition.productions[id].span, Variables::default());
        let arguments = declare_arguments(&mut variables, &symbol.arguments, span);
        let general = self.symbol(id, &general, span);
        let mut call = Node::apply(general, arguments.clone(), span);
        if sort != SortId::K && self.signature.symbols[general].sort == SortId::K {
            call = Node::apply(self.projection(sort, span), [call], span);
        }
        self.general_instances.insert(instance, general);
        self.generated.push_back(Draft::equation(instance, arguments, call, variables));
    }

    /// Makes an equation of any instance one of the general instance.
    pub(super) fn generalise(&self, rule: &mut Draft) {
        let mut redex = &mut rule.body;
        while matches!(redex.head, Head::Rewrite | Head::WithCells) {
            redex = &mut redex.children[0];
        }
        let general = redex.symbol().and_then(|symbol| self.general_instances.get(&symbol));
        if let (Some(&general), Role::Plain) = (general, rule.role) {
            redex.head = Head::Symbol(general);
        }
    }
}

/// The production at the root of a rule that is no lemma.
fn defined_by(sentence: &Sentence) -> Option<ProductionId> {
    root(&sentence.body)
        .filter(|_| sentence.kind == SentenceKind::Rule && !sentence.attributes.has(Key::Simplification))
}
