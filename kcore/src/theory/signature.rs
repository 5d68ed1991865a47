//! Sorts, symbols and the subsort order.
//!
//! Every value has a *head* symbol, builtin data and tokens included. So a sort is a set of heads, and a
//! sort test needs no injection nodes.

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use super::{Bracket, Notation, Piece, SymbolHints};
use crate::{Hook, Id, Span, Table, id};

id!(pub SortId);
id!(pub SymbolId);

/// The sorts that every signature starts with.
impl SortId {
    /// Sequences. It has no subsorts here: an item in a place of sort `K` is a sequence of one.
    pub const K: SortId = SortId(0);
    /// Above every sort but `K`.
    pub const KITEM: SortId = SortId(1);
    pub const INT: SortId = SortId(2);
    pub const BOOL: SortId = SortId(3);
    pub const STRING: SortId = SortId(4);
    pub const BYTES: SortId = SortId(5);
    pub const MAP: SortId = SortId(6);
    pub const SET: SortId = SortId(7);
    pub const LIST: SortId = SortId(8);
}

/// The symbols that every signature starts with.
impl SymbolId {
    pub const INT: SymbolId = SymbolId(0);
    pub const FALSE: SymbolId = SymbolId(1);
    pub const TRUE: SymbolId = SymbolId(2);
    /// `.K`
    pub const EMPTY: SymbolId = SymbolId(3);
    /// `Item ~> Sequence`, a constructor.
    pub const THEN: SymbolId = SymbolId(4);
    /// `Sequence ~> Sequence`, a function.
    pub const APPEND: SymbolId = SymbolId(5);
    pub const STRING: SymbolId = SymbolId(6);
    pub const BYTES: SymbolId = SymbolId(7);
    pub const MAP: SymbolId = SymbolId(8);
    pub const SET: SymbolId = SymbolId(9);
    pub const LIST: SymbolId = SymbolId(10);

    /// A value has this much room for its head.
    pub const LIMIT: usize = 1 << 17;
}

/// What the values of a sort are, besides its constructors and subsorts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Domain {
    Int,
    String,
    Bytes,
    MInt {
        width: u32,
    },
    Float,
    Map,
    Set,
    List,
    /// Text that keeps its spelling, such as an `Id`.
    Token,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sort {
    /// With any parameter, as in `MInt{8}`.
    pub name: String,
    /// The head of this sort's builtin data or tokens, if it has any.
    pub head: Option<SymbolId>,
    /// Indexed by [`SortId`]: this sort and all below it.
    subsorts: FixedBitSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SymbolKind {
    Constructor,
    /// A constructor whose equations are tried whenever it is built. If none applies, the term stays.
    Anywhere,
    /// Defined by its equations. A call that none matches has no value.
    Function {
        total: bool,
    },
    Builtin(Hook),
    /// The head of the values of a [`Domain`]. It is never applied.
    Head(Domain),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol {
    /// K's label for it.
    pub name: String,
    pub kind: SymbolKind,
    pub arguments: Vec<SortId>,
    pub sort: SortId,
    /// The names of the sorts or widths for the parameters of a parametric production.
    pub parameters: Vec<String>,
    /// The same constructor at every smaller sort. A pattern that applies this symbol matches those too.
    /// Equations move a new term down to the least of them that its arguments allow.
    pub overloads: Vec<SymbolId>,
    /// Its first argument binds a variable in its last, for substitution.
    pub binder: bool,
    pub notation: Notation,
    pub span: Option<Span>,
    pub hints: SymbolHints,
}

impl Symbol {
    pub fn new(name: impl Into<String>, kind: SymbolKind, arguments: Vec<SortId>, sort: SortId) -> Symbol {
        let name = name.into();
        let notation = Notation::prefix(&name, arguments.len());
        let (parameters, overloads, hints) = Default::default();
        Symbol {
            name,
            kind,
            arguments,
            sort,
            parameters,
            overloads,
            binder: false,
            notation,
            span: None,
            hints,
        }
    }

    /// Whether a value can have this symbol at its root.
    pub fn is_head(&self) -> bool {
        matches!(self.kind, SymbolKind::Constructor | SymbolKind::Anywhere | SymbolKind::Head(_))
    }

    /// Whether this binds a repeated cell to its key, which K's abstract syntax has as the whole first cell.
    pub fn hides_key(&self) -> bool {
        self.hook() == Some(Hook::MapElement) && self.notation.layout == [Piece::Argument(1)]
    }

    pub fn hook(&self) -> Option<Hook> {
        match self.kind {
            SymbolKind::Builtin(hook) => Some(hook),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signature {
    pub sorts: Table<SortId, Sort>,
    pub symbols: Table<SymbolId, Symbol>,
    /// For printing. A parametric bracket is not listed: parentheses serve wherever none of these fits.
    pub brackets: Vec<Bracket>,
}

impl Default for Signature {
    /// Just the sorts and symbols that have constant ids.
    fn default() -> Self {
        let mut signature =
            Signature { sorts: Table::default(), symbols: Table::default(), brackets: Vec::new() };
        for name in ["K", "KItem", "Int", "Bool", "String", "Bytes", "Map", "Set", "List"] {
            signature.add_sort(name);
        }
        signature.add_domain(SortId::INT, Domain::Int);
        let (constructor, append) = (SymbolKind::Constructor, SymbolKind::Builtin(Hook::KAppend));
        for (name, kind, arguments, sort) in [
            ("false", constructor, vec![], SortId::BOOL),
            ("true", constructor, vec![], SortId::BOOL),
            (".K", constructor, vec![], SortId::K),
            ("~>", constructor, vec![SortId::KITEM, SortId::K], SortId::K),
            ("#append", append, vec![SortId::K, SortId::K], SortId::K),
        ] {
            signature.symbols.push(Symbol::new(name, kind, arguments, sort));
        }
        for sequence in [SymbolId::THEN, SymbolId::APPEND] {
            signature.symbols[sequence].notation = Notation::infix("~>");
        }
        signature.add_domain(SortId::STRING, Domain::String);
        signature.add_domain(SortId::BYTES, Domain::Bytes);
        signature.add_domain(SortId::MAP, Domain::Map);
        signature.add_domain(SortId::SET, Domain::Set);
        signature.add_domain(SortId::LIST, Domain::List);
        signature
    }
}

impl Signature {
    /// Adds a sort directly below `KItem`.
    pub fn add_sort(&mut self, name: impl Into<String>) -> SortId {
        let sort = self.sorts.push(Sort { name: name.into(), head: None, subsorts: FixedBitSet::new() });
        self.sorts[sort].subsorts.grow_and_insert(sort.index());
        if sort != SortId::K {
            self.sorts[SortId::KITEM].subsorts.grow_and_insert(sort.index());
        }
        sort
    }

    /// Gives `sort` builtin data or tokens, and returns their head.
    pub fn add_domain(&mut self, sort: SortId, domain: Domain) -> SymbolId {
        let name = self.sorts[sort].name.clone();
        let head = self.symbols.push(Symbol::new(name, SymbolKind::Head(domain), Vec::new(), sort));
        self.sorts[sort].head = Some(head);
        head
    }

    /// Puts `lesser` below `greater`, and keeps the order transitive.
    pub fn add_subsort(&mut self, lesser: SortId, greater: SortId) {
        let below = self.sorts[lesser].subsorts.clone();
        for sort in self.sorts.values_mut().filter(|sort| sort.subsorts.contains(greater.index())) {
            sort.subsorts.union_with(&below);
        }
    }

    /// Whether `lesser` is `greater` or below it.
    #[inline]
    pub fn is_subsort(&self, lesser: SortId, greater: SortId) -> bool {
        self.sorts[greater].subsorts.contains(lesser.index())
    }

    /// Whether a term of sort `lesser` can stand where `greater` is wanted, if need be as a sequence of one.
    pub fn fits(&self, lesser: SortId, greater: SortId) -> bool {
        greater == SortId::K || self.is_subsort(lesser, greater)
    }

    /// Whether a value with this head is of `sort`.
    #[inline]
    pub fn admits(&self, sort: SortId, head: SymbolId) -> bool {
        self.is_subsort(self.symbols[head].sort, sort)
    }

    pub fn domain(&self, sort: SortId) -> Option<Domain> {
        match self.symbols[self.sorts[sort].head?].kind {
            SymbolKind::Head(domain) => Some(domain),
            _ => None,
        }
    }

    /// The symbols that a value of `sort` can have at its root.
    pub fn heads(&self, sort: SortId) -> impl Iterator<Item = SymbolId> {
        let fits = move |symbol: &Symbol| symbol.is_head() && self.is_subsort(symbol.sort, sort);
        self.symbols.iter().filter(move |(_, symbol)| fits(symbol)).map(|(id, _)| id)
    }

    pub fn find_sort(&self, name: &str) -> Option<SortId> {
        self.sorts.iter().find(|(_, sort)| sort.name == name).map(|(id, _)| id)
    }

    pub fn find_symbol(&self, name: &str) -> Option<SymbolId> {
        self.symbols.iter().find(|(_, symbol)| symbol.name == name).map(|(id, _)| id)
    }
}
