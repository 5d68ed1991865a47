//! Chooses which cells are kept as stacks, and which map of cells has a focus, from how the rules use them.

use kcore::{
    Cell, CellId, Domain, Hook, Multiplicity, Rule, RuleKind, SortId, SymbolId, SymbolKind, Table, Term,
    Theory,
};
use kite_runtime::{Focus, Layout, MAX_STACKS, Place, Register, Representation, Slot, Stack, StackId};
use rustc_hash::FxHashMap;

use super::representation;

/// A constructor with more fields than this is boxed on a stack, which keeps the stride short.
const WIDEST_FRAME: usize = 3;

pub fn choose(theory: &Theory) -> Layout {
    let mut usage = Usage::default();
    let leaves = theory.configuration.cells.values().filter(|cell| cell.children.is_empty());
    usage.lists = leaves.map(|cell| (cell.symbol, ListUsage::default())).collect();
    for rule in theory.rules.values().filter(|rule| rule.kind == RuleKind::Step) {
        usage.record(theory, rule);
    }
    let mut planner = Planner {
        theory,
        focus: None,
        stacked: Vec::new(),
        stacks: Table::default(),
        words: Register::COUNT,
    };
    let (mut leaves, mut maps) = (Vec::new(), Vec::new());
    planner.survey(theory.configuration.top, &mut leaves, &mut maps);
    let searches =
        |&(collection, _): &(SortId, CellId)| usage.searches.get(&collection).copied().unwrap_or(0);
    // Moving the focus costs far more than a round of a loop, so it is only for cells that run, as threads do.
    let runs = |&(_, cell): &(SortId, CellId)| {
        let mut inside = Vec::new();
        planner.survey(cell, &mut inside, &mut Vec::new());
        inside.iter().any(|leaf| usage.lists[leaf].cons == Some(SymbolId::THEN))
    };
    if let Some((collection, cell)) =
        maps.into_iter().filter(|map| searches(map) > 0 && runs(map)).max_by_key(searches)
    {
        planner.focus = Some(collection);
        planner.survey(cell, &mut leaves, &mut Vec::new());
    }
    planner.stacked = leaves
        .into_iter()
        .map(|leaf| (leaf, usage.lists[&leaf]))
        .filter(|(_, list)| list.benefit > 0)
        .collect();
    planner.stacked.sort_by_key(|(_, list)| -list.benefit);
    planner.stacked.truncate(MAX_STACKS);
    let root = planner.cell(theory.configuration.top);
    Layout { root, stacks: planner.stacks, words: planner.words }
}

#[derive(Clone, Copy, Default)]
struct ListUsage {
    cons: Option<SymbolId>,
    depth: usize,
    /// Up for each rule that matches or pushes a prefix, and well down for each that needs the rest as a value.
    benefit: i64,
}

#[derive(Default)]
struct Usage {
    /// By the symbol of a leaf cell.
    lists: FxHashMap<SymbolId, ListUsage>,
    /// By the sort of a map: the rules that try each entry, less those that know the key of the first.
    searches: FxHashMap<SortId, i64>,
}

impl Usage {
    fn record(&mut self, theory: &Theory, rule: &Rule) {
        let count = |term: &Term, wanted: &Term| {
            let mut count = 0;
            term.walk(&mut |part| count += usize::from(part == wanted));
            count
        };
        let mut searched = Vec::new();
        rule.left.walk(&mut |term| {
            let Term::Apply(symbol, arguments) = term else { return };
            let declared = &theory.signature.symbols[*symbol];
            if let Some(list) = self.lists.get_mut(symbol) {
                let (cons, depth, rest) = prefix(theory, &arguments[0]);
                let uses =
                    rule.requires.iter().chain([&rule.right]).map(|side| count(side, rest)).sum::<usize>();
                let mut kept = 0;
                rule.right.walk(&mut |part| match part {
                    Term::Apply(other, content) if other == symbol => {
                        kept += usize::from(prefix(theory, &content[0]).2 == rest)
                    }
                    _ => {}
                });
                let captured = matches!(rest, Term::Variable(_)) && uses > kept;
                *list = ListUsage { cons: list.cons.or(cons), depth: list.depth.max(depth + 1), ..*list };
                list.benefit += if captured { -2 } else { i64::from(depth > 0) };
            } else if matches!(declared.hook(), Some(Hook::MapElement | Hook::SetElement))
                && !searched.contains(&declared.sort)
            {
                searched.push(declared.sort);
                let key = &arguments[0];
                let unknown = arguments.len() == 1
                    || (matches!(key, Term::Variable(_)) && count(&rule.left, key) == count(term, key));
                *self.searches.entry(declared.sort).or_default() += if unknown { 1 } else { -1 };
            }
        });
    }
}

/// The cons symbol that `term` starts with, how many items it spells out, and the rest.
fn prefix<'r>(theory: &Theory, mut term: &'r Term) -> (Option<SymbolId>, usize, &'r Term) {
    let (mut cons, mut depth) = (None, 0);
    loop {
        let (id, arguments) = match term {
            Term::Apply(id, arguments) => (id, arguments),
            Term::As(pattern, _) => {
                term = pattern;
                continue;
            }
            _ => break,
        };
        let symbol = &theory.signature.symbols[*id];
        let is_cons = symbol.kind == SymbolKind::Constructor
            && symbol.overloads.is_empty()
            && matches!(symbol.arguments[..], [_, rest] if rest == symbol.sort);
        if is_cons && cons.is_none_or(|cons| cons == *id) {
            (cons, depth) = (Some(*id), depth + 1);
        } else if *id != SymbolId::APPEND {
            break;
        }
        term = &arguments[1];
    }
    (cons, depth, term)
}

struct Planner<'t> {
    theory: &'t Theory,
    focus: Option<SortId>,
    stacked: Vec<(SymbolId, ListUsage)>,
    stacks: Table<StackId, Stack>,
    words: usize,
}

impl Planner<'_> {
    /// Lists the leaves, and the maps and sets of cells, that occur exactly once in `cell`.
    fn survey(&self, cell: CellId, leaves: &mut Vec<SymbolId>, maps: &mut Vec<(SortId, CellId)>) {
        let cells = &self.theory.configuration.cells;
        if cells[cell].children.is_empty() {
            leaves.push(cells[cell].symbol);
        }
        for &child in &cells[cell].children {
            match cells[child].multiplicity {
                Multiplicity::One => self.survey(child, leaves, maps),
                Multiplicity::Many { collection } if self.can_focus(collection, &cells[child]) => {
                    maps.push((collection, child))
                }
                _ => {}
            }
        }
    }

    fn can_focus(&self, collection: SortId, cell: &Cell) -> bool {
        let key = cell.children.first().map(|&key| &self.theory.configuration.cells[key]);
        match self.theory.signature.domain(collection) {
            Some(Domain::Map) => {
                key.is_some_and(|key| key.multiplicity == Multiplicity::One && key.children.is_empty())
            }
            domain => domain == Some(Domain::Set),
        }
    }

    fn cell(&mut self, id: CellId) -> Place {
        let theory = self.theory;
        let Cell { symbol, children, .. } = &theory.configuration.cells[id];
        let sorts = &theory.signature.symbols[*symbol].arguments;
        let arguments = if children.is_empty() {
            vec![self.content(*symbol, sorts[0])]
        } else {
            children.iter().zip(sorts).map(|(&child, &sort)| self.child(child, sort)).collect()
        };
        Place::Cell { symbol: *symbol, arguments }
    }

    fn child(&mut self, id: CellId, sort: SortId) -> Place {
        match self.theory.configuration.cells[id].multiplicity {
            Multiplicity::One => self.cell(id),
            Multiplicity::Many { collection } if self.focus == Some(collection) => {
                let (present, others) = (self.slot(SortId::BOOL), self.slot(collection));
                let is_set = self.theory.signature.domain(collection) == Some(Domain::Set);
                Place::Focus(Box::new(Focus { present, entry: self.cell(id), others, is_set }))
            }
            _ => Place::Slot(self.slot(sort)),
        }
    }

    fn content(&mut self, cell: SymbolId, sort: SortId) -> Place {
        let signature = &self.theory.signature;
        let list = self.stacked.iter().find(|(symbol, _)| *symbol == cell).map(|(_, list)| *list);
        let Some((cons, depth)) = list.and_then(|list| Some((list.cons?, list.depth))) else {
            return Place::Slot(self.slot(sort));
        };
        if signature.symbols[cons].sort != sort {
            return Place::Slot(self.slot(sort));
        }
        let item_sort = signature.symbols[cons].arguments[0];
        let representation = representation(self.theory, item_sort);
        // Only a place of sort KItem can hold one of these, so most pushes need no test for them.
        let is_flat = |&head: &SymbolId| {
            let symbol = &signature.symbols[head];
            (symbol.kind, symbol.sort) == (SymbolKind::Constructor, SortId::KITEM)
                && symbol.overloads.is_empty()
                && (1..=WIDEST_FRAME).contains(&symbol.arguments.len())
        };
        let flat: Vec<SymbolId> = signature.heads(item_sort).filter(is_flat).collect();
        let fields = flat.iter().map(|&symbol| signature.symbols[symbol].arguments.len()).max().unwrap_or(0);
        let stride = Representation::words(representation) + fields;
        Place::Stack(self.stacks.push(Stack { cons, sort, item_sort, representation, stride, depth, flat }))
    }

    fn slot(&mut self, sort: SortId) -> Slot {
        let slot = Slot { offset: self.words, representation: representation(self.theory, sort), sort };
        self.words += slot.representation.words();
        slot
    }
}
