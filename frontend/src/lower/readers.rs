//! Functions that read cells. Each takes the whole configuration as one more argument, and so does every
//! function that calls one. A step passes the configuration that it matched.

use kcore::{
    Diagnostic, Id, Query, Rule, RuleKind, SortId, SymbolId, SymbolKind, Term, Variable, VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::draft::Variables;

/// A rule of the theory, but for the cells that it reads.
pub struct Finished {
    pub rule: Rule,
    pub cells: Option<Term>,
}

/// The parts of `rule` that are evaluated when it applies. A pattern's keys are among them.
pub fn terms(rule: &Rule) -> impl Iterator<Item = &Term> {
    [&rule.left, &rule.right].into_iter().chain(&rule.requires)
}

pub fn each_symbol(term: &Term, mut visit: impl FnMut(SymbolId)) {
    term.walk(&mut |term| {
        if let Term::Apply(symbol, _) = term {
            visit(*symbol);
        }
    });
}

impl Lowering<'_> {
    pub(super) fn pass_configuration<'q>(
        &mut self,
        rules: Vec<Finished>,
        queries: impl Iterator<Item = &'q mut Query>,
    ) -> Vec<Rule> {
        let readers = self.find_readers(&rules);
        let top = self.cells[self.cells.top].sort;
        for &reader in &readers {
            self.signature.symbols[reader].arguments.push(top);
        }
        for Query { pattern, requires, variables, .. } in queries {
            if let Some(requires) = requires {
                pass(&readers, top, variables, pattern, vec![requires]);
            }
        }
        let complete = |Finished { mut rule, cells }| {
            let Rule { kind, left, requires, right, ensures, variables, .. } = &mut rule;
            let mut expressions: Vec<_> = [right].into_iter().chain(requires).chain(ensures).collect();
            match kind {
                _ if readers.is_empty() => {}
                RuleKind::Step => pass(&readers, top, variables, left, expressions),
                _ => {
                    expressions.push(left);
                    supply(&readers, top, variables, expressions.into_iter());
                }
            }
            if let (Some(cells), Term::Apply(_, arguments)) = (cells, &mut rule.left)
                && let Some(last @ &mut Term::Variable(name)) = arguments.last_mut()
            {
                *last = Term::As(Box::new(cells), name);
            }
            rule
        };
        rules.into_iter().map(complete).collect()
    }

    fn find_readers(&mut self, rules: &[Finished]) -> FxHashSet<SymbolId> {
        let mut callers: FxHashMap<SymbolId, Vec<&Rule>> = FxHashMap::default();
        let mut waiting: Vec<&Rule> = Vec::new();
        for Finished { rule, cells } in rules.iter().filter(|finished| finished.rule.kind != RuleKind::Step) {
            waiting.extend(cells.as_ref().map(|_| rule));
            if rule.kind != RuleKind::Simplification {
                for term in terms(rule).chain(&rule.ensures) {
                    each_symbol(term, |callee| callers.entry(callee).or_default().push(rule));
                }
            }
        }
        let mut readers = FxHashSet::default();
        while let Some(rule) = waiting.pop() {
            let Term::Apply(symbol, _) = rule.left else { continue };
            if let Some(kind) = self.cannot_read(symbol) {
                let message = format!("{kind} cannot read cells, or call a function that does");
                self.diagnostics.push(Diagnostic::error(message).at(rule.span));
            } else if readers.insert(symbol) {
                waiting.extend(callers.remove(&symbol).unwrap_or_default());
            }
        }
        readers
    }

    fn cannot_read(&self, symbol: SymbolId) -> Option<&'static str> {
        match self.signature.symbols[symbol].kind {
            _ if symbol == self.cells.initializer => Some("the initial configuration"),
            _ if self.predicates.contains(&symbol) => Some("a sort predicate"),
            SymbolKind::Function { .. } => None,
            SymbolKind::Builtin(_) => Some("a builtin"),
            _ => Some("an `anywhere` rule"),
        }
    }
}

/// Gives the readers in `expressions` what `configuration` matches.
fn pass(
    readers: &FxHashSet<SymbolId>,
    top: SortId,
    variables: &mut Variables,
    configuration: &mut Term,
    expressions: Vec<&mut Term>,
) {
    let terms = expressions.into_iter().map(|term| &mut *term).chain([&mut *configuration]);
    if let Some(name) = supply(readers, top, variables, terms) {
        let pattern = std::mem::replace(configuration, Term::Variable(name));
        *configuration = Term::As(Box::new(pattern), name);
    }
}

/// Gives the readers in `terms` a new variable, if there are any.
fn supply<'t>(
    readers: &FxHashSet<SymbolId>,
    top: SortId,
    variables: &mut Variables,
    terms: impl Iterator<Item = &'t mut Term>,
) -> Option<VariableId> {
    let name = Term::Variable(VariableId::new(variables.len()));
    let found = terms.fold(false, |found, term| append(term, readers, &name) | found);
    found.then(|| variables.push(Variable { name: "#Configuration".into(), sort: top }))
}

/// Adds `configuration` to each call of a reader in `term`, and says whether there was one.
fn append(term: &mut Term, readers: &FxHashSet<SymbolId>, configuration: &Term) -> bool {
    match term {
        Term::Apply(symbol, arguments) => {
            let mut found = readers.contains(symbol);
            arguments.iter_mut().for_each(|argument| found |= append(argument, readers, configuration));
            if readers.contains(symbol) {
                arguments.push(configuration.clone());
            }
            found
        }
        Term::As(pattern, _) => append(pattern, readers, configuration),
        Term::Variable(_) | Term::Literal(_) => false,
    }
}
