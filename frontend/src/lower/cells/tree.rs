//! The tree of cells, with the symbols that each is made of.

use std::ops::{Index, IndexMut};

use kcore::{CellId, Configuration, Domain, Id, Multiplicity, SortId, Span, SymbolId, Table, Variable};
use rustc_hash::FxHashMap;

use crate::definition::{self, CollectionKind, Content, Key, Role};
use crate::lower::Lowering;
use crate::lower::draft::{Head, Node, Variables};

#[derive(Clone, Copy)]
pub struct Collection {
    pub domain: Domain,
    pub sort: SortId,
    pub unit: SymbolId,
    pub element: SymbolId,
    pub concat: SymbolId,
}

#[derive(Clone, Copy)]
pub enum Repetition {
    One,
    Optional { absent: SymbolId },
    Many(Collection),
}

pub struct Cell {
    pub name: String,
    pub declared: definition::CellId,
    pub symbol: SymbolId,
    pub sort: SortId,
    pub parent: Option<CellId>,
    pub children: Vec<CellId>,
    pub repetition: Repetition,
    /// A leaf's first content, over [`Cells::variables`].
    pub initial: Option<Node>,
    pub span: Span,
}

pub struct Cells {
    table: Table<CellId, Cell>,
    ids: FxHashMap<definition::CellId, CellId>,
    /// Each cell by its own sort, and by that of its collection.
    by_sort: FxHashMap<SortId, CellId>,
    by_fragment: FxHashMap<SortId, CellId>,
    pub top: CellId,
    pub counter: CellId,
    /// `<k>`
    pub main: Option<CellId>,
    /// The symbols whose first argument is written as this key cell, and is its content here.
    pub keyed: FxHashMap<SymbolId, CellId>,
    /// The variables of the declarations.
    pub variables: Variables,
    /// How many fresh values the declarations use.
    pub first_fresh: usize,
    /// The function that makes the first state.
    pub initializer: SymbolId,
    /// The generated functions that rules have used and that still need their equations.
    pub undefined: Vec<(SymbolId, Role)>,
}

impl Default for Cells {
    fn default() -> Self {
        Cells {
            table: Table::default(),
            ids: FxHashMap::default(),
            by_sort: FxHashMap::default(),
            by_fragment: FxHashMap::default(),
            top: CellId(0),
            counter: CellId(0),
            main: None,
            keyed: FxHashMap::default(),
            variables: Variables::default(),
            first_fresh: 0,
            initializer: SymbolId::EMPTY,
            undefined: Vec::new(),
        }
    }
}

impl Index<CellId> for Cells {
    type Output = Cell;

    fn index(&self, id: CellId) -> &Cell {
        &self.table[id]
    }
}

impl IndexMut<CellId> for Cells {
    fn index_mut(&mut self, id: CellId) -> &mut Cell {
        &mut self.table[id]
    }
}

impl Cells {
    pub fn ids(&self) -> impl Iterator<Item = CellId> + use<> {
        self.table.ids()
    }

    pub fn id(&self, declared: definition::CellId) -> CellId {
        self.ids[&declared]
    }

    pub fn of_sort(&self, sort: SortId) -> Option<CellId> {
        self.by_sort.get(&sort).copied()
    }

    pub fn of_fragment(&self, sort: SortId) -> Option<CellId> {
        self.by_fragment.get(&sort).copied()
    }

    pub fn ancestors(&self, cell: CellId) -> impl Iterator<Item = CellId> {
        std::iter::successors(self[cell].parent, |&ancestor| self[ancestor].parent)
    }

    pub fn depth(&self, cell: CellId) -> usize {
        self.ancestors(cell).count()
    }

    /// Whether `cell` is a leaf whose content is the key of its parent in a map.
    pub fn is_key(&self, cell: CellId) -> bool {
        let in_map =
            |parent: &Cell| matches!(parent.repetition, Repetition::Many(held) if held.domain == Domain::Map);
        self[cell].children.is_empty()
            && self[cell]
                .parent
                .is_some_and(|parent| in_map(&self[parent]) && self[parent].children[0] == cell)
    }

    /// The `$` variables, in the order of the initializer's arguments.
    pub fn parameters(&self) -> impl Iterator<Item = (kcore::VariableId, &Variable)> {
        self.variables.iter().filter(|(_, variable)| variable.name.starts_with('$'))
    }
}

impl Lowering<'_> {
    pub(in crate::lower) fn declare_cells(&mut self) {
        let definition = self.definition;
        let top = definition.top_cell();
        for (declared, cell) in definition.cells.iter() {
            if self.scope.modules.contains(&cell.module)
                || [top, definition::CellId::COUNTER].contains(&declared)
            {
                self.declare_cell(declared, cell);
            }
        }
        (self.cells.top, self.cells.counter) =
            (self.cells.id(top), self.cells.id(definition::CellId::COUNTER));
        let is_main = |&cell: &CellId| self.declaration(cell).attributes.has(Key::Maincell);
        self.cells.main = self.cells.ids().find(is_main);
    }

    fn declare_cell(&mut self, declared: definition::CellId, cell: &definition::Cell) {
        let (symbol, sort) = (self.symbol(cell.production, &[], cell.span), self.sort(cell.sort));
        let children: Vec<_> = cell.children().iter().map(|&child| self.cells.id(child)).collect();
        let id = CellId::new(self.cells.table.len());
        children.iter().for_each(|&child| self.cells[child].parent = Some(id));
        let (name, repetition, span) = (cell.name.clone(), Repetition::One, cell.span);
        self.cells.table.push(Cell {
            name,
            declared,
            symbol,
            sort,
            parent: None,
            children,
            repetition,
            initial: None,
            span,
        });
        self.cells.ids.insert(declared, id);
        self.cells.by_sort.insert(sort, id);
        if let Content::Parent { fragment, .. } = cell.content {
            let sort = self.sort(self.definition.productions[fragment].sort);
            self.cells.by_fragment.insert(sort, id);
        }
        self.cells[id].repetition = match cell.multiplicity {
            definition::Multiplicity::One => Repetition::One,
            definition::Multiplicity::Optional { absent } => {
                Repetition::Optional { absent: self.symbol(absent, &[], span) }
            }
            definition::Multiplicity::Many(collection) => {
                Repetition::Many(self.declare_collection(id, collection))
            }
        };
    }

    fn declare_collection(&mut self, cell: CellId, declared: definition::Collection) -> Collection {
        let (sort, span) = (self.sort(declared.sort), self.cells[cell].span);
        let domain = match declared.kind {
            CollectionKind::Map => Domain::Map,
            CollectionKind::Set | CollectionKind::Bag => Domain::Set,
            CollectionKind::List => Domain::List,
        };
        self.cells.by_sort.insert(sort, cell);
        let [unit, element, concat] =
            [declared.unit, declared.element, declared.concatenation].map(|id| self.symbol(id, &[], span));
        Collection { domain, sort, unit, element, concat }
    }

    /// Completes the new `symbol` of a production that was generated from a cell.
    pub(in crate::lower) fn declare_cell_operator(&mut self, symbol: SymbolId, role: Role) {
        match role {
            Role::CellInitializer(_) | Role::ExitCode(_) => self.cells.undefined.push((symbol, role)),
            Role::CellsElement(cell) | Role::CellsHaveKey(cell)
                if self.signature.symbols[symbol].arguments.len() == 2 =>
            {
                let key = self.cells[self.cells.id(cell)].children.first().copied();
                if let Some(key) = key.filter(|&key| self.cells[key].children.is_empty()) {
                    self.signature.symbols[symbol].arguments[0] = self.content_sort(key);
                    self.cells.keyed.insert(symbol, key);
                }
            }
            _ => {}
        }
    }

    pub(in crate::lower) fn declaration(&self, cell: CellId) -> &definition::Cell {
        &self.definition.cells[self.cells[cell].declared]
    }

    /// The sort of a leaf's content, or of a parent's first child.
    pub(in crate::lower) fn content_sort(&self, cell: CellId) -> SortId {
        self.signature.symbols[self.cells[cell].symbol].arguments[0]
    }

    /// The constructor of the fragments of `parent`.
    pub(super) fn fragment(&mut self, parent: CellId) -> SymbolId {
        let declared = self.cells[parent].declared;
        self.generated_from_cell(Role::CellFragment(declared), parent)
    }

    /// What a fragment has in the place of a `cell` that it lacks.
    pub(super) fn missing(&mut self, cell: CellId) -> SymbolId {
        let declared = self.cells[cell].declared;
        self.generated_from_cell(Role::CellNotInFragment(declared), cell)
    }

    fn generated_from_cell(&mut self, role: Role, cell: CellId) -> SymbolId {
        let production = self.definition.productions.iter().find(|(_, production)| production.role == role);
        let (production, span) =
            (production.map_or(self.declaration(cell).production, |(id, _)| id), self.cells[cell].span);
        self.symbol(production, &[], span)
    }

    /// The cell that `node` is an instance of, or a collection of instances of.
    pub(super) fn cell_of(&self, node: &Node, variables: &Variables) -> Option<CellId> {
        match node.head {
            Head::Bag => node.children.iter().find_map(|child| self.cell_of(child, variables)),
            _ => self.cells.of_sort(self.sort_of(node, variables)),
        }
    }

    /// Whether `item`, which stands among cells, is a variable for any number of them.
    pub(super) fn is_loose(&self, item: &Node, variables: &Variables) -> bool {
        item.as_variable().is_some() && self.cell_of(item, variables).is_none()
    }

    pub(in crate::lower) fn configuration(&self) -> Configuration {
        let cell = |cell: &Cell| kcore::Cell {
            name: cell.name.clone(),
            symbol: cell.symbol,
            children: cell.children.clone(),
            multiplicity: match cell.repetition {
                Repetition::One => Multiplicity::One,
                Repetition::Optional { absent } => Multiplicity::Optional { absent },
                Repetition::Many(collection) => Multiplicity::Many { collection: collection.sort },
            },
        };
        let variable = |(_, variable): (_, &Variable)| kcore::ConfigurationVariable {
            name: variable.name[1..].to_owned(),
            sort: variable.sort,
        };
        Configuration {
            cells: self.cells.table.values().map(cell).collect(),
            top: self.cells.top,
            counter: self.cells.counter,
            main: self.cells.main,
            exit: self.cells.ids().find(|&cell| self.declaration(cell).attributes.has(Key::Exit)),
            initializer: self.cells.initializer,
            variables: self.cells.parameters().map(variable).collect(),
        }
    }
}
