//! Sort predicates and projections, each generated when a rule first uses it.

use kcore::{Rule, SortId, Span, SymbolId, SymbolKind};

use super::Lowering;
use super::draft::{Draft, Node, Variables, declare, declare_arguments};

impl Lowering<'_> {
    /// `isSort(K)`. A definition may add equations of its own.
    pub(super) fn predicate(&mut self, sort: SortId, span: Span) -> SymbolId {
        let name = format!("is{}", self.signature.sorts[sort].name);
        if let Some(predicate) = self.named(&name) {
            return predicate;
        }
        let kind = SymbolKind::Function { total: true };
        let predicate = self.generate(name, kind, vec![SortId::K], SortId::BOOL, span);
        self.predicates.insert(predicate);
        for (sort, answer, priority) in
            [(sort, true, Rule::DEFAULT_PRIORITY), (SortId::K, false, Rule::OWISE_PRIORITY)]
        {
            let mut variables = Variables::default();
            let term = declare(&mut variables, "_", sort, span);
            let equation = Draft::equation(predicate, vec![term], Node::boolean(answer, span), variables);
            self.generated.push_back(Draft { priority, ..equation });
        }
        predicate
    }

    /// `project:Sort(K)`, which has no value for a term of another sort.
    pub(super) fn projection(&mut self, sort: SortId, span: Span) -> SymbolId {
        let name = format!("project:{}", self.signature.sorts[sort].name);
        if let Some(projection) = self.named(&name) {
            return projection;
        }
        let projection =
            self.generate(name, SymbolKind::Function { total: false }, vec![SortId::K], sort, span);
        self.signature.symbols[projection].span = None;
        let mut variables = Variables::default();
        let term = declare(&mut variables, "X", sort, span);
        self.generated.push_back(Draft::equation(projection, vec![term.clone()], term, variables));
        projection
    }

    /// The function that takes the argument at `position` out of an application of `constructor`.
    pub(super) fn field(&mut self, constructor: SymbolId, position: usize, span: Span) -> SymbolId {
        let symbol = &self.signature.symbols[constructor];
        let name = format!("project:{}:{}", symbol.name, position + 1);
        if let Some(field) = self.named(&name) {
            return field;
        }
        let mut variables = Variables::default();
        let arguments = declare_arguments(&mut variables, &symbol.arguments, span);
        let (whole, part) = (symbol.sort, symbol.arguments[position]);
        let field = self.generate(name, SymbolKind::Function { total: false }, vec![whole], part, span);
        let result = arguments[position].clone();
        let pattern = Node::apply(constructor, arguments, span);
        self.generated.push_back(Draft::equation(field, vec![pattern], result, variables));
        field
    }
}
