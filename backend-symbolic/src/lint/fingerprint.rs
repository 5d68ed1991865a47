//! Digests of all that a verdict on some rules can rest on, so that an edit repeats only the work that it affects.

use std::hash::{DefaultHasher, Hash, Hasher};

use kcore::{Id, Rule, RuleId, RuleKind, SymbolId, SymbolKind, Table, Term, Theory};

pub(super) struct Fingerprints<'t> {
    theory: &'t Theory,
    signature: u64,
    /// For each symbol, the digest of its equations, and the symbols with equations that those apply.
    symbols: Table<SymbolId, (u64, Vec<SymbolId>)>,
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Without its place and its label.
fn of_rule(rule: &Rule) -> u64 {
    let sorts: Vec<_> = rule.variables.values().map(|variable| variable.sort).collect();
    digest((&rule.left, &rule.requires, &rule.right, &rule.ensures, sorts, rule.priority, &rule.hints))
}

impl<'t> Fingerprints<'t> {
    pub fn new(theory: &'t Theory) -> Self {
        let signature = &theory.signature;
        let symbols = signature.symbols.values().map(|symbol| {
            let kind =
                (std::mem::discriminant(&symbol.kind), symbol.kind == SymbolKind::Function { total: true });
            digest((
                &symbol.name,
                kind,
                symbol.hook(),
                &symbol.arguments,
                symbol.sort,
                &symbol.overloads,
                &symbol.hints,
                &symbol.notation.layout,
            ))
        });
        let subsorts = signature.sorts.ids().map(|greater| {
            let lesser = signature.sorts.ids().filter(|&lesser| signature.is_subsort(lesser, greater));
            digest((signature.domain(greater), lesser.collect::<Vec<_>>()))
        });
        let mut fingerprints = Fingerprints {
            theory,
            signature: digest(symbols.chain(subsorts).collect::<Vec<_>>()),
            symbols: signature.symbols.ids().map(|_| (0, Vec::new())).collect(),
        };
        for rule in theory.rules.values() {
            if let (RuleKind::Equation(symbol), _) | (RuleKind::Simplification, &Term::Apply(symbol, _)) =
                (rule.kind, &rule.left)
            {
                let callees =
                    fingerprints.callees([&rule.left, &rule.right].into_iter().chain(&rule.requires));
                let (own, known) = &mut fingerprints.symbols[symbol];
                *own = digest((*own, rule.kind, of_rule(rule)));
                known.extend(callees);
            }
        }
        fingerprints
    }

    fn callees<'a>(&self, terms: impl Iterator<Item = &'a Term>) -> Vec<SymbolId> {
        let mut callees = Vec::new();
        for term in terms {
            term.walk(&mut |part| {
                if let Term::Apply(symbol, _) = part
                    && matches!(
                        self.theory.signature.symbols[*symbol].kind,
                        SymbolKind::Function { .. } | SymbolKind::Anywhere
                    )
                {
                    callees.push(*symbol);
                }
            });
        }
        callees
    }

    /// Of these rules, the signature, and every equation that their left sides and conditions can reach.
    pub fn of(&self, rules: &[RuleId]) -> u64 {
        let rules = rules.iter().map(|&rule| &self.theory.rules[rule]);
        let mut pending =
            self.callees(rules.clone().flat_map(|rule| [&rule.left].into_iter().chain(&rule.requires)));
        let (mut parts, mut seen) = (rules.map(of_rule).collect::<Vec<_>>(), vec![false; self.symbols.len()]);
        while let Some(symbol) = pending.pop() {
            if !std::mem::replace(&mut seen[symbol.index()], true) {
                parts.push(self.symbols[symbol].0);
                pending.extend(&self.symbols[symbol].1);
            }
        }
        digest((self.signature, parts))
    }
}
