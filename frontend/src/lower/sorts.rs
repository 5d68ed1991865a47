//! The sorts of the theory: which of the definition's they are, their domains, and their order.

use kcore::{Domain, SortId, SymbolId};

use super::Lowering;
use super::draft::{Head, Node, Variables};
use crate::definition::{self, Key, Role};

impl Lowering<'_> {
    pub(super) fn declare_sorts(&mut self) {
        let (definition, scope) = (self.definition, self.scope);
        let declarations = definition.sort_declarations_in(&scope.modules);
        for declaration in declarations.clone() {
            if let Some(hook) = declaration.attributes.argument(Key::Hook) {
                self.declare_hooked(declaration.sort, hook);
            }
        }
        for &sort in &scope.sorts {
            self.sort(sort);
        }
        for declaration in declarations.filter(|declaration| declaration.attributes.has(Key::Token)) {
            self.declare_tokens(declaration.sort);
        }
        for production in scope.productions.iter().map(|&id| &definition.productions[id]) {
            match production.role {
                Role::Token => self.declare_tokens(production.sort),
                Role::Subsort if production.parameters == 0 => {
                    production.arguments().for_each(|lesser| self.declare_subsort(lesser, production.sort));
                }
                _ => {}
            }
        }
    }

    fn declare_hooked(&mut self, declared: definition::SortId, hook: &str) {
        let builtin = match (hook, self.definition.sorts[declared].name.as_str()) {
            ("INT.Int", _) => Some(SortId::INT),
            ("BOOL.Bool", _) => Some(SortId::BOOL),
            ("STRING.String", _) => Some(SortId::STRING),
            ("BYTES.Bytes", _) => Some(SortId::BYTES),
            ("MAP.Map", "Map") => Some(SortId::MAP),
            ("SET.Set", "Set") => Some(SortId::SET),
            ("LIST.List", "List") => Some(SortId::LIST),
            _ => None,
        };
        if let Some(builtin) = builtin {
            self.sorts.insert(declared, builtin);
            return;
        }
        let domain = match hook {
            "MAP.Map" => Domain::Map,
            "SET.Set" => Domain::Set,
            "LIST.List" | "RANGEMAP.RangeMap" => Domain::List,
            "FLOAT.Float" => Domain::Float,
            "BUFFER.StringBuffer" => Domain::String,
            _ => return,
        };
        let sort = self.sort(declared);
        if self.signature.sorts[sort].head.is_none() {
            self.signature.add_domain(sort, domain);
        }
    }

    fn declare_tokens(&mut self, declared: definition::SortId) {
        if self.holds_terms(declared) {
            let sort = self.sort(declared);
            self.head_of(sort);
        }
    }

    /// A repeated cell is not below its collection here: it is wrapped wherever one is wanted.
    fn declare_subsort(&mut self, lesser: definition::SortId, greater: definition::SortId) {
        let wrapped = |cell: &definition::Cell| cell.sort == lesser && cell.sort_in_parent() == greater;
        if self.holds_terms(lesser)
            && self.holds_terms(greater)
            && !self.definition.cells.values().any(wrapped)
        {
            let (lesser, greater) = (self.sort(lesser), self.sort(greater));
            if ![lesser, greater].iter().any(|sort| [SortId::K, SortId::KITEM].contains(sort)) {
                self.signature.add_subsort(lesser, greater);
            }
        }
    }

    /// Whether `sort` can be that of a term, and is not just part of K's own grammar.
    pub(super) fn holds_terms(&self, sort: definition::SortId) -> bool {
        let sorts = &self.definition.sorts;
        !sorts.is_auxiliary(sort) || sorts[sort].name.starts_with('#')
    }

    /// The theory's sort for one of the definition's. Cells side by side are just items.
    pub(super) fn sort(&mut self, declared: definition::SortId) -> SortId {
        if let Some(&sort) = self.sorts.get(&declared) {
            return sort;
        }
        let sort = match declared {
            definition::SortId::K => SortId::K,
            definition::SortId::KITEM | definition::SortId::BAG | definition::SortId::CELL => SortId::KITEM,
            definition::SortId::INT => SortId::INT,
            definition::SortId::BOOL => SortId::BOOL,
            _ => self.signature.add_sort(&self.definition.sorts[declared].name),
        };
        if let Some(width) = self.definition.sorts.width(declared) {
            self.signature.add_domain(sort, Domain::MInt { width });
        }
        self.sorts.insert(declared, sort);
        sort
    }

    pub(super) fn sort_named(&self, name: &str) -> Option<SortId> {
        let declared = self.definition.sorts.find(name).filter(|sort| self.scope.sorts.contains(sort))?;
        self.sorts.get(&declared).copied()
    }

    /// The head of the literals of `sort`, which are tokens unless it has builtin data.
    pub(super) fn head_of(&mut self, sort: SortId) -> Option<SymbolId> {
        let has_literals = ![SortId::BOOL, SortId::K].contains(&sort);
        let declared = self.signature.sorts[sort].head;
        has_literals.then(|| declared.unwrap_or_else(|| self.signature.add_domain(sort, Domain::Token)))
    }

    /// A sort that both fit.
    pub(super) fn join(&self, one: SortId, other: SortId) -> SortId {
        let both = |&sort: &SortId| self.signature.fits(one, sort) && self.signature.fits(other, sort);
        [one, other].into_iter().find(both).unwrap_or(SortId::KITEM)
    }

    pub(super) fn sort_of(&self, node: &Node, variables: &Variables) -> SortId {
        let child = |index: usize| self.sort_of(&node.children[index], variables);
        match &node.head {
            Head::Variable(variable) => variables[*variable].sort,
            Head::Literal(literal) => self.signature.symbols[literal.head()].sort,
            Head::Symbol(symbol) => self.signature.symbols[*symbol].sort,
            Head::Sequence => SortId::K,
            Head::Rewrite | Head::Or => self.join(child(0), child(1)),
            Head::As(_) | Head::WithCells => child(0),
            Head::Cell(cell, _) => self.cells[*cell].sort,
            Head::Bag | Head::Fragment(_) => SortId::KITEM,
            Head::Lambda => self.sort_of(node.children[0].side(1), variables),
            Head::Matches => SortId::BOOL,
        }
    }
}
