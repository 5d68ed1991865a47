//! What the algebra needs to know about a signature, worked out once.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use itertools::Itertools;
use kcore::builtin::{Context, World};
use kcore::matching::Heads;
use kcore::{Hook, Rule, RuleKind, Signature, SortId, SymbolId, SymbolKind, Table, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::digest::Digests;

pub(super) struct Catalogue {
    pub signature: Rc<Signature>,
    pub host: RefCell<Host>,
    /// That of the newest fresh variable.
    pub last_serial: Cell<u32>,
    /// The `anywhere` symbols whose equations only move them to their overloads.
    pub only_overloaded: FxHashSet<SymbolId>,
    /// The sort of the values of a map, or of the items of a list.
    pub contents: FxHashMap<SortId, SortId>,
    pub digests: Digests,
    /// The constants `BE` and `Unsigned`, if the definition has them.
    pub big_endian: Option<SymbolId>,
    pub unsigned: Option<SymbolId>,
    heads: Table<SortId, OnceCell<Heads>>,
}

/// Where pure builtins run.
pub(super) struct Host {
    signature: Rc<Signature>,
    world: World,
}

impl Context for Host {
    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn world(&mut self) -> &mut World {
        &mut self.world
    }

    fn apply(&mut self, _symbol: SymbolId, _arguments: Vec<Value>) -> Option<Value> {
        None
    }
}

impl Catalogue {
    pub fn new<'r>(signature: &Signature, rules: impl Iterator<Item = &'r Rule>) -> Catalogue {
        let elements = signature.symbols.values().filter_map(|symbol| match symbol.hook()? {
            Hook::MapElement
            | Hook::MapUpdate
            | Hook::ListElement
            | Hook::ListUpdate
            | Hook::ListUpdateMInt
            | Hook::ListMake
            | Hook::ListFill => Some((symbol.sort, *symbol.arguments.last()?)),
            Hook::ListPush => Some((symbol.sort, *symbol.arguments.first()?)),
            Hook::MapKeysList | Hook::MapValues | Hook::SetSet2list => Some((symbol.sort, SortId::KITEM)),
            _ => None,
        });
        let mut contents = FxHashMap::default();
        for (collection, content) in elements {
            let known = contents.entry(collection).or_insert(content);
            if *known != content {
                *known = SortId::KITEM;
            }
        }
        let shared = Rc::new(signature.clone());
        Catalogue {
            host: RefCell::new(Host { signature: shared.clone(), world: World::sealed() }),
            signature: shared,
            last_serial: Cell::new(0),
            only_overloaded: only_overloaded(signature, rules),
            contents,
            digests: Digests::default(),
            big_endian: signature.find_symbol("bigEndianBytes"),
            unsigned: signature.find_symbol("unsignedBytes"),
            heads: signature.sorts.ids().map(|_| OnceCell::new()).collect(),
        }
    }

    pub fn heads(&self, sort: SortId) -> &Heads {
        self.heads[sort].get_or_init(|| Heads::new(&self.signature, self.signature.heads(sort)))
    }

    pub fn is_partial(&self, symbol: SymbolId) -> bool {
        self.signature.symbols[symbol].kind == SymbolKind::Function { total: false }
    }
}

/// The symbols that have exactly one equation for each overload, in that order, as do those overloads.
fn only_overloaded<'r>(signature: &Signature, rules: impl Iterator<Item = &'r Rule>) -> FxHashSet<SymbolId> {
    let mut moves = FxHashMap::<SymbolId, Vec<(u32, Option<SymbolId>)>>::default();
    for rule in rules {
        if let RuleKind::Equation(symbol) = rule.kind {
            moves.entry(symbol).or_default().push((rule.priority, destination(signature, rule)));
        }
    }
    moves.values_mut().for_each(|moves| moves.sort());
    let only_moves = |symbol: &SymbolId| {
        let destinations = moves.get(symbol).into_iter().flatten().map(|(_, destination)| *destination);
        destinations.eq(signature.symbols[*symbol].overloads.iter().copied().map(Some))
    };
    let candidates = signature.symbols.iter().filter(|(id, symbol)| {
        symbol.kind == SymbolKind::Anywhere && only_moves(id) && symbol.overloads.iter().all(only_moves)
    });
    candidates.map(|(id, _)| id).collect()
}

/// The symbol to which an equation hands its arguments whenever their sorts allow, if it does nothing else.
fn destination(signature: &Signature, rule: &Rule) -> Option<SymbolId> {
    let (kcore::Term::Apply(_, patterns), kcore::Term::Apply(symbol, arguments)) = (&rule.left, &rule.right)
    else {
        return None;
    };
    let sorts = patterns.iter().map(|pattern| match pattern {
        kcore::Term::Variable(variable) => Some(rule.variables[*variable].sort),
        _ => None,
    });
    let is_general = patterns.iter().all_unique()
        && sorts.eq(signature.symbols[*symbol].arguments.iter().copied().map(Some));
    (is_general && patterns == arguments && rule.requires.is_none() && rule.ensures.is_none())
        .then_some(*symbol)
}
