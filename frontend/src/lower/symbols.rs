//! The symbols of the theory: one for each production, one for each instance of a parametric production
//! that is used, and those that the other passes generate.

use kcore::{Diagnostic, Hook, Item, Notation, SortId, Span, Symbol, SymbolId, SymbolKind};

use super::Lowering;
use super::draft::{Draft, Node};
use super::hints::symbol_hints;
use super::notation::notation;
use crate::definition::{self, Key, Production, ProductionId, Role};

impl Lowering<'_> {
    /// Declares what the user wrote. Generated productions get their symbols when they are first used.
    pub(super) fn declare_symbols(&mut self) {
        for &id in &self.scope.productions {
            let production = &self.definition.productions[id];
            if is_operator(production) && production.parameters == 0 && self.holds_terms(production.sort) {
                let symbol = self.symbol(id, &[], production.span);
                let takes_number = |&place: &SortId| self.signature.fits(SortId::INT, place);
                if production.attributes.has(Key::FreshGenerator)
                    && self.signature.symbols[symbol].arguments.iter().all(takes_number)
                {
                    self.fresh_generators.insert(self.signature.symbols[symbol].sort, symbol);
                }
            }
        }
    }

    /// The symbol for a production at these sort parameters, used at `span`.
    pub(super) fn symbol(
        &mut self,
        id: ProductionId,
        parameters: &[definition::SortId],
        span: Span,
    ) -> SymbolId {
        if let Some(&symbol) = self.instances.get(&(id, parameters.to_vec())) {
            return symbol;
        }
        match self.definition.productions[id].role {
            Role::Predicate(sort) => {
                let sort = self.sort(sort);
                self.predicate(sort, span)
            }
            Role::Projection(sort) => {
                let sort = self.sort(sort);
                self.projection(sort, span)
            }
            Role::Field { record, position } => {
                let record = self.symbol(record, parameters, span);
                let field = self.field(record, position, span);
                self.signature.symbols[field].notation = notation(self.definition, self.scope, id);
                self.instances.insert((id, parameters.to_vec()), field);
                field
            }
            Role::CellKey(cell) => self.field(self.cells[self.cells.id(cell)].symbol, 0, span),
            _ => self.declare(id, parameters),
        }
    }

    fn declare(&mut self, id: ProductionId, parameters: &[definition::SortId]) -> SymbolId {
        let definition = self.definition;
        let production = &definition.productions[id];
        let mut instance = |sort| {
            let sort = definition.sorts.instantiate(sort, parameters);
            sort.map_or(SortId::KITEM, |sort| self.sort(sort))
        };
        let (arguments, sort) =
            (production.arguments().map(&mut instance).collect(), instance(production.sort));
        let mut symbol = Symbol::new(&production.label, self.kind(production, sort), arguments, sort);
        (symbol.binder, symbol.span) = (production.attributes.has(Key::Binder), Some(production.span));
        symbol.notation = notation(definition, self.scope, id);
        symbol.parameters = parameters.iter().map(|&sort| definition.sorts[sort].name.clone()).collect();
        symbol.hints = symbol_hints(&production.attributes);
        if symbol.hook() == Some(Hook::StringString2token) {
            self.head_of(sort);
        }

        let symbol = self.add(symbol);
        self.instances.insert((id, parameters.to_vec()), symbol);
        if self.signature.symbols[symbol].hook().is_some() && !production.attributes.has(Key::Total) {
            self.partial_builtins.insert(symbol);
        }
        if production.attributes.is_macro() {
            self.macro_symbols.insert(symbol, id);
        }
        if let (Some(hook), SymbolKind::Function { .. }) =
            (production.attributes.argument(Key::Hook), self.signature.symbols[symbol].kind)
        {
            let error = if self.signature.symbols[symbol].hints.unification.is_some() {
                Diagnostic::error(format!(
                    "the hook `{hook}` works on unknowns, which native code does not have"
                ))
                .note("use `--backend symbolic`")
            } else {
                Diagnostic::error(format!("Kite cannot run the hook `{hook}`"))
                    .note("a function with a hook that Kite lacks can be given rules instead")
            };
            self.lacking.insert(symbol, error);
        }
        self.declare_cell_operator(symbol, production.role);
        self.forward_instance(id, parameters, symbol);
        symbol
    }

    fn kind(&mut self, production: &Production, sort: SortId) -> SymbolKind {
        let attributes = &production.attributes;
        // A builtin sort has no constructors, not even a macro that a program leaves unexpanded.
        let builtin = sort == SortId::BOOL || sort == SortId::K || self.signature.domain(sort).is_some();
        if !(attributes.has(Key::Function) || attributes.is_macro() && builtin) {
            return SymbolKind::Constructor;
        }
        let function =
            SymbolKind::Function { total: attributes.has(Key::Total) || attributes.has(Key::Functional) };
        let Some(hook) = attributes.argument(Key::Hook).and_then(Hook::from_name) else { return function };
        let (expected, found) = (hook.arity(), production.arguments().count());
        if expected != found {
            let message =
                format!("the hook `{}` takes {expected} arguments, but this has {found}", hook.name());
            self.diagnostics.push(Diagnostic::error(message).at(production.span));
            return function;
        }
        SymbolKind::Builtin(hook)
    }

    fn add(&mut self, symbol: Symbol) -> SymbolId {
        let (name, hooked) = (symbol.name.clone(), symbol.hook().map(|hook| (hook, symbol.sort)));
        let id = self.signature.symbols.push(symbol);
        self.names.entry(name).or_insert(id);
        if let Some(hooked) = hooked {
            self.hooks.entry(hooked).or_insert(id);
        }
        id
    }

    pub(super) fn named(&self, name: &str) -> Option<SymbolId> {
        self.names.get(name).copied()
    }

    /// The first symbol with this hook and this result.
    pub(super) fn hooked(&self, hook: Hook, sort: SortId) -> Option<SymbolId> {
        self.hooks.get(&(hook, sort)).copied()
    }

    pub(super) fn generate(
        &mut self,
        name: impl Into<String>,
        kind: SymbolKind,
        arguments: Vec<SortId>,
        sort: SortId,
        span: Span,
    ) -> SymbolId {
        self.add(Symbol { span: Some(span), ..Symbol::new(name, kind, arguments, sort) })
    }

    /// Like [`Lowering::generate`], with a number after all but the first symbol from one `stem`.
    pub(super) fn generate_numbered(
        &mut self,
        stem: &str,
        kind: SymbolKind,
        arguments: Vec<SortId>,
        sort: SortId,
        span: Span,
    ) -> SymbolId {
        let count = self.stems.entry(stem.to_owned()).and_modify(|count| *count += 1).or_insert(1);
        let name = if *count == 1 { stem.to_owned() } else { format!("{stem}{count}") };
        self.generate(name, kind, arguments, sort, span)
    }

    /// K keeps each argument of a freezer as a sequence, and prints it as one.
    pub(super) fn print_as_freezer(&mut self, freezer: SymbolId) {
        let symbol = &mut self.signature.symbols[freezer];
        symbol.notation = Notation::freezer(&symbol.name, symbol.arguments.len());
        let places = symbol.notation.items.iter_mut().filter(|item| **item == Item::Frozen);
        places
            .zip(&symbol.arguments)
            .filter(|(_, sort)| **sort == SortId::K)
            .for_each(|(item, _)| *item = Item::Argument);
    }

    /// Applies a builtin, whether or not the definition imports a symbol for it.
    pub(super) fn call<const N: usize>(
        &mut self,
        hook: Hook,
        arguments: [(Node, SortId); N],
        sort: SortId,
        span: Span,
    ) -> Node {
        let (arguments, sorts): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        let declared =
            self.hooked(hook, sort).filter(|&symbol| self.signature.symbols[symbol].arguments == sorts);
        let symbol = declared
            .unwrap_or_else(|| self.generate(hook.name(), SymbolKind::Builtin(hook), sorts, sort, span));
        Node::apply(symbol, arguments, span)
    }

    pub(super) fn not(&mut self, condition: Node) -> Node {
        let span = condition.span;
        self.call(Hook::BoolNot, [(condition, SortId::BOOL)], SortId::BOOL, span)
    }

    /// `first andBool second`, where a missing `first` is true.
    pub(super) fn and(&mut self, first: Option<Node>, second: Node) -> Node {
        let Some(first) = first else { return second };
        let span = first.span;
        self.call(Hook::BoolAnd, [(first, SortId::BOOL), (second, SortId::BOOL)], SortId::BOOL, span)
    }

    pub(super) fn conjunction(&mut self, conditions: impl IntoIterator<Item = Node>) -> Option<Node> {
        conditions.into_iter().fold(None, |earlier, condition| Some(self.and(earlier, condition)))
    }

    pub(super) fn has_hook(&self, node: &Node, hook: Hook) -> bool {
        node.symbol().is_some_and(|symbol| self.signature.symbols[symbol].hook() == Some(hook))
    }

    pub(super) fn require(&mut self, rule: &mut Draft, condition: Node) {
        rule.requires = Some(self.and(rule.requires.take(), condition));
    }
}

/// Whether the user wrote `production` to build terms with.
pub fn is_operator(production: &Production) -> bool {
    matches!(production.role, Role::Operator | Role::ListCons { .. } | Role::ListTerminator { .. })
}
