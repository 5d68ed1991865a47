//! Decision trees: the rules of a function, or all step rules, as one flowchart of tests.
//!
//! A tree is a backtracking automaton. Each test appears once and a failed branch falls through to the
//! next alternative, so its size is linear in the rules. It keeps every rule and every match in a
//! collection: a run takes the first leaf that it reaches, and a search carries on from `otherwise`.
//! A rule is never reached before one of smaller priority that matches the same subject.
//!
//! In a tree's terms, a variable names an [`Occurrence`], not a variable of some rule.

mod arrange;
mod collections;
mod display;
mod flatten;
mod heads;

pub use flatten::Pattern;
pub use heads::{Heads, SortHeads};

use crate::{
    Diagnostic, Query, Rule, RuleId, RuleKind, SortId, SymbolId, Table, Term, Theory, VariableId, id,
};
use flatten::Flattener;

id!(pub NodeId);
id!(pub EntryId);

pub type OccurrenceId = VariableId;

/// A part of the subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Occurrence {
    /// An argument of the function, or the configuration.
    Subject(usize),
    Field {
        of: OccurrenceId,
        index: usize,
        arity: usize,
        sort: SortId,
    },
    /// A list's item, counted from the end when `index` is negative.
    Item {
        list: OccurrenceId,
        index: i32,
    },
    /// A list without its first `front` and last `back` items.
    Middle {
        list: OccurrenceId,
        front: u32,
        back: u32,
    },
    /// The key of a map's entry, or the element of a set.
    Key(EntryId),
    Value(EntryId),
    Without {
        collection: OccurrenceId,
        entry: EntryId,
    },
}

/// One entry of a map or set, which a [`Test::Select`] finds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub collection: OccurrenceId,
    pub selector: Selector,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Selector {
    /// The entry with this key.
    Key(Term),
    /// Each entry in turn. The number tells a rule's choices from one collection apart.
    Each(usize),
    /// Each entry in turn of the cell collection that [`Tree::steps`] was asked to focus on. It is
    /// selected before any other test, so an interpreter can keep the current entry unpacked.
    Focus,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Equal(OccurrenceId, Term),
    /// Two keys differ.
    Distinct(OccurrenceId, OccurrenceId),
    Size {
        collection: OccurrenceId,
        size: u32,
        exact: bool,
    },
    Select(EntryId),
    /// A conjunct of this rule's `requires`.
    Holds(RuleId, Term),
}

/// Every edge but that of [`Node::Next`] leads to a smaller id.
#[derive(Clone, Debug)]
pub enum Node {
    /// No rule is left.
    Fail,
    /// The cases are disjoint.
    Switch {
        on: OccurrenceId,
        cases: Vec<(Heads, NodeId)>,
        otherwise: NodeId,
    },
    Test {
        test: Test,
        then: NodeId,
        otherwise: NodeId,
    },
    /// Tries `then` again with the next entry of an enclosing [`Test::Select`], given here, or takes
    /// its `otherwise` when there is none.
    Next(NodeId),
    Apply {
        rule: RuleId,
        right: Term,
        otherwise: NodeId,
    },
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub occurrences: Table<OccurrenceId, Occurrence>,
    pub entries: Table<EntryId, Entry>,
    pub nodes: Table<NodeId, Node>,
    pub root: NodeId,
}

impl Tree {
    /// The tree of these rows, which stand for rules of the theory and match subjects of these sorts.
    pub fn new<'r>(
        theory: &Theory,
        heads: &SortHeads,
        subjects: &[SortId],
        focus: Option<SortId>,
        patterns: impl Iterator<Item = Pattern<'r>>,
    ) -> Result<Tree, Diagnostic> {
        let mut flattener = Flattener::new(theory, heads, subjects, focus);
        let rows = patterns.map(|pattern| {
            let span = theory.rules[pattern.rule].span;
            flattener.row(pattern).map_err(|error| error.at(span))
        });
        let rows = rows.collect::<Result<_, _>>()?;
        Ok(arrange::arrange(flattener, rows))
    }

    /// The tree of a function or `anywhere` symbol with these equations. Overlapping ones of equal
    /// priority keep their order.
    pub fn equations(
        theory: &Theory,
        heads: &SortHeads,
        symbol: SymbolId,
        rules: &[RuleId],
    ) -> Result<Tree, Diagnostic> {
        let mut rules = rules.to_vec();
        rules.sort_by_key(|&rule| theory.rules[rule].priority);
        let patterns = rules.iter().zip(0..).map(|(&id, rank)| {
            let rule = &theory.rules[id];
            let patterns = match &rule.left {
                Term::Apply(_, arguments) => arguments.as_slice(),
                _ => &[],
            };
            Pattern { rank, ..Pattern::of(id, rule, patterns) }
        });
        Tree::new(theory, heads, &theory.signature.symbols[symbol].arguments, None, patterns)
    }

    /// The tree of all step rules. `focus` is the sort of a map or set of cells, for [`Selector::Focus`].
    pub fn steps(theory: &Theory, heads: &SortHeads, focus: Option<SortId>) -> Result<Tree, Diagnostic> {
        let steps = theory.rules.iter().filter(|(_, rule)| rule.kind == RuleKind::Step);
        let patterns = steps.map(|(id, rule)| Pattern::of(id, rule, std::slice::from_ref(&rule.left)));
        Tree::new(theory, heads, &[top_sort(theory)], focus, patterns)
    }

    /// The tree of a query. Its one leaf lists the values of the reported variables, as a sequence.
    pub fn query(theory: &Theory, heads: &SortHeads, query: &Query) -> Result<Tree, Diagnostic> {
        let answer = query.reported.iter().rfold(Term::constant(SymbolId::EMPTY), |rest, &variable| {
            Term::Apply(SymbolId::THEN, vec![Term::Variable(variable), rest])
        });
        let mut flattener = Flattener::new(theory, heads, &[top_sort(theory)], None);
        let row = flattener.row(Pattern {
            rule: RuleId::NONE,
            rank: Rule::DEFAULT_PRIORITY,
            patterns: std::slice::from_ref(&query.pattern),
            requires: query.requires.as_ref(),
            right: &answer,
            variables: &query.variables,
        })?;
        Ok(arrange::arrange(flattener, vec![row]))
    }

    /// Whether the test at `node` reads anything that is not part of the entry that has the focus.
    pub fn looks_outside_focus(&self, node: NodeId) -> bool {
        match &self.nodes[node] {
            Node::Switch { on, .. } => self.is_outside(*on),
            Node::Test { test, .. } => match test {
                Test::Equal(at, term) => self.is_outside(*at) || self.mentions_outside(term),
                Test::Distinct(a, b) => self.is_outside(*a) || self.is_outside(*b),
                Test::Size { collection, .. } => self.is_outside(*collection),
                Test::Select(entry) => self.entry_is_outside(*entry),
                Test::Holds(_, term) => self.mentions_outside(term),
            },
            Node::Fail | Node::Next(_) | Node::Apply { .. } => false,
        }
    }

    fn is_outside(&self, occurrence: OccurrenceId) -> bool {
        match self.occurrences[occurrence] {
            Occurrence::Subject(_) => true,
            Occurrence::Field { of, .. }
            | Occurrence::Item { list: of, .. }
            | Occurrence::Middle { list: of, .. } => self.is_outside(of),
            Occurrence::Key(entry) | Occurrence::Value(entry) => self.entry_is_outside(entry),
            Occurrence::Without { collection, entry } => {
                self.is_outside(collection) || self.entry_is_outside(entry)
            }
        }
    }

    fn entry_is_outside(&self, entry: EntryId) -> bool {
        let Entry { collection, selector } = &self.entries[entry];
        match selector {
            Selector::Focus => false,
            Selector::Key(key) => self.is_outside(*collection) || self.mentions_outside(key),
            Selector::Each(_) => self.is_outside(*collection),
        }
    }

    fn mentions_outside(&self, term: &Term) -> bool {
        term.any(|part| matches!(part, Term::Variable(occurrence) if self.is_outside(*occurrence)))
    }
}

impl Node {
    /// The nodes that this one leads on to, which excludes the way back from a [`Node::Next`].
    pub fn successors(&self) -> Vec<NodeId> {
        match self {
            Node::Fail | Node::Next(_) => Vec::new(),
            Node::Switch { cases, otherwise, .. } => {
                cases.iter().map(|case| case.1).chain([*otherwise]).collect()
            }
            Node::Test { then, otherwise, .. } => vec![*then, *otherwise],
            Node::Apply { otherwise, .. } => vec![*otherwise],
        }
    }
}

impl RuleId {
    /// Stands for a query, or for the program, where a rule would be named.
    pub const NONE: RuleId = RuleId(u32::MAX);
}

/// The sort of a whole configuration.
pub fn top_sort(theory: &Theory) -> SortId {
    let configuration = &theory.configuration;
    theory.signature.symbols[configuration.cells[configuration.top].symbol].sort
}
