//! A decision tree whose leaves hand over the values of a rule's variables, which lets a rule have
//! `ensures` and variables that matching does not bind.

use std::slice;

use kcore::matching::{Heads, Node, NodeId, Pattern, SortHeads, Tree, top_sort};
use kcore::{Diagnostic, Hook, Id, RuleId, SortId, SymbolId, Table, Term, Theory, Variable, VariableId};
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_SCANNED: usize = 4;

pub struct Program {
    pub tree: Tree,
    /// For each node, the smallest rank of a rule that can be reached from it without going round a loop.
    pub best_rank: Table<NodeId, u32>,
    actions: FxHashMap<RuleId, Action>,
    /// For each switch that is too wide to scan, where each head leads.
    jumps: Table<NodeId, Vec<Option<NodeId>>>,
}

/// A rule, ready to be applied.
pub struct Action {
    pub rule: RuleId,
    /// An action gives way to those of smaller rank.
    pub rank: u32,
    left: Vec<Term>,
    /// The variables whose values the leaf lists.
    pub bound: Vec<VariableId>,
    /// The variables that become new unknowns.
    pub unbound: Vec<VariableId>,
    /// A condition with unbound variables, which the tree does not test.
    pub open_condition: Option<Term>,
    pub right: Term,
    pub has_ensures: bool,
    pub variables: Table<VariableId, Variable>,
    listed: Term,
}

impl Program {
    pub fn steps(theory: &Theory, heads: &SortHeads, rules: &[RuleId]) -> Result<Program, Diagnostic> {
        let actions = rules.iter().map(|&id| {
            let rule = &theory.rules[id];
            Action::new(theory, id, rule.priority, slice::from_ref(&rule.left))
        });
        Program::new(theory, heads, &[top_sort(theory)], actions.collect())
    }

    /// Each of `rules` gives way to those before it, as in a compiled run.
    pub fn equations(
        theory: &Theory,
        heads: &SortHeads,
        symbol: SymbolId,
        rules: &[RuleId],
    ) -> Result<Program, Diagnostic> {
        let actions = rules.iter().zip(0..).map(|(&id, rank)| match &theory.rules[id].left {
            Term::Apply(_, arguments) => Action::new(theory, id, rank, arguments),
            _ => Action::new(theory, id, rank, &[]),
        });
        Program::new(theory, heads, &theory.signature.symbols[symbol].arguments, actions.collect())
    }

    /// Where a head leads at the switch `node`, which has these cases.
    #[inline]
    pub fn case(&self, node: NodeId, cases: &[(Heads, NodeId)], head: SymbolId) -> Option<NodeId> {
        if cases.len() > MOST_SCANNED { *self.jumps[node].get(head.index())? } else { case(cases, head) }
    }

    #[inline]
    pub fn action(&self, rule: RuleId) -> &Action {
        &self.actions[&rule]
    }

    fn new(
        theory: &Theory,
        heads: &SortHeads,
        subjects: &[SortId],
        actions: Vec<Action>,
    ) -> Result<Program, Diagnostic> {
        let patterns = actions.iter().map(|action| Pattern {
            rule: action.rule,
            rank: action.rank,
            patterns: &action.left,
            requires: theory.rules[action.rule].requires.as_ref().filter(|_| action.open_condition.is_none()),
            right: &action.listed,
            variables: &action.variables,
        });
        let tree = Tree::new(theory, heads, subjects, None, patterns)?;
        let actions: FxHashMap<_, _> = actions.into_iter().map(|action| (action.rule, action)).collect();
        let mut best_rank: Table<NodeId, u32> = Table::default();
        for node in tree.nodes.values() {
            let own = if let Node::Apply { rule, .. } = node { actions[rule].rank } else { u32::MAX };
            best_rank.push(node.successors().into_iter().map(|next| best_rank[next]).fold(own, u32::min));
        }
        let jumps = tree.nodes.values().map(|node| match node {
            Node::Switch { cases, .. } if cases.len() > MOST_SCANNED => {
                let mut jumps = vec![None; theory.signature.symbols.len()];
                for (heads, then) in cases {
                    heads.iter().for_each(|head| jumps[head.index()] = Some(*then));
                }
                jumps
            }
            _ => Vec::new(),
        });
        Ok(Program { jumps: jumps.collect(), tree, best_rank, actions })
    }
}

impl Action {
    fn new(theory: &Theory, id: RuleId, rank: u32, left: &[Term]) -> Action {
        let rule = &theory.rules[id];
        let mut sharing = Sharing { theory, right: rule.right.clone(), variables: rule.variables.clone() };
        let mut left = left.to_vec();
        left.iter_mut().for_each(|pattern| sharing.visit(pattern));
        let Sharing { right, variables, .. } = sharing;

        let matched: FxHashSet<_> = mentioned(&left).into_iter().collect();
        let is_open = |condition: &Term| mentioned([condition]).iter().any(|id| !matched.contains(id));
        let open_condition = rule.requires.clone().filter(is_open);
        let mut needed = mentioned([&right].into_iter().chain(&rule.ensures).chain(&open_condition));
        needed.extend(rule.hints.concrete.iter().chain(&rule.hints.symbolic));
        needed.sort();
        needed.dedup();
        let (bound, unbound): (Vec<_>, _) = needed.into_iter().partition(|id| matched.contains(id));
        let listed = Term::Apply(SymbolId::EMPTY, bound.iter().copied().map(Term::Variable).collect());
        let has_ensures = rule.ensures.is_some();
        Action { rule: id, rank, left, bound, unbound, open_condition, right, has_ensures, variables, listed }
    }
}

#[inline]
pub fn case(cases: &[(Heads, NodeId)], head: SymbolId) -> Option<NodeId> {
    cases.iter().find(|(heads, _)| heads.contains(head)).map(|(_, then)| *then)
}

/// The variables in `terms`, with repeats.
pub fn mentioned<'r>(terms: impl IntoIterator<Item = &'r Term>) -> Vec<VariableId> {
    let mut found = Vec::new();
    for term in terms {
        term.walk(&mut |part| {
            if let Term::Variable(variable) | Term::As(_, variable) = part {
                found.push(*variable);
            }
        });
    }
    found
}

/// Names each part of a pattern that the right side repeats, so that applying the rule does not rebuild it.
struct Sharing<'t> {
    theory: &'t Theory,
    right: Term,
    variables: Table<VariableId, Variable>,
}

impl Sharing<'_> {
    fn visit(&mut self, pattern: &mut Term) {
        let Term::Apply(symbol, arguments) = &*pattern else { return };
        let symbol = &self.theory.signature.symbols[*symbol];
        if symbol.is_head() && !arguments.is_empty() {
            let name = VariableId(self.variables.len() as u32);
            if replace(&mut self.right, pattern, name) {
                let sort = if symbol.sort == SortId::K { SortId::K } else { SortId::KITEM };
                self.variables.push(Variable { name: "_".into(), sort });
                *pattern = Term::As(Box::new(pattern.clone()), name);
                return;
            }
        }
        let Term::Apply(_, arguments) = pattern else { return };
        let inner = match symbol.hook() {
            Some(Hook::MapElement) => &mut arguments[1..],
            Some(Hook::MapConcat) => arguments,
            _ if symbol.is_head() => arguments,
            _ => return,
        };
        inner.iter_mut().for_each(|argument| self.visit(argument));
    }
}

/// Puts `name` for each occurrence of `part` in `term`, and says whether there was one.
fn replace(term: &mut Term, part: &Term, name: VariableId) -> bool {
    if term == part {
        *term = Term::Variable(name);
        return true;
    }
    let Term::Apply(_, arguments) = term else { return false };
    arguments.iter_mut().map(|argument| usize::from(replace(argument, part, name))).sum::<usize>() > 0
}
