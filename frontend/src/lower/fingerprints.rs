//! A digest for each claim, of all that its truth depends on.
//!
//! Claims are lowered last, so the ids of all else do not depend on them. What they add to the theory is
//! digested by content, and only for the claims that use it.

use indexmap::IndexSet;
use kcore::{
    Claim, ClaimId, Fingerprint, Id, Literal, Rule, RuleKind, SortId, SymbolId, Table, Term, Theory,
    Variable, VariableId,
};
use serde::Serialize;

/// How much of a theory there is before any claim is lowered.
#[derive(Clone, Copy)]
pub struct Extent {
    pub sorts: usize,
    pub symbols: usize,
    pub rules: usize,
}

struct Digest<'t> {
    theory: &'t Theory,
    /// The symbols so far, in the order of their first mentions.
    symbols: IndexSet<SymbolId>,
    hasher: blake3::Hasher,
}

pub fn assign(theory: &Theory, extent: Extent, claims: &mut Table<ClaimId, Claim>) {
    if claims.is_empty() {
        return;
    }
    let shared = Digest::new(theory).of_theory(extent);
    let own: Table<ClaimId, _> =
        claims.values().map(|claim| Digest::new(theory).of_claim(claim, extent)).collect();
    for id in claims.ids() {
        let (mut closure, mut digest) = (IndexSet::from([id]), Digest::new(theory));
        let mut next = 0;
        digest.add(&shared);
        while let Some(&claim) = closure.get_index(next) {
            closure.extend(&claims[claim].depends);
            digest.add(&own[claim]);
            next += 1;
        }
        claims[id].fingerprint = digest.finish();
    }
}

impl<'t> Digest<'t> {
    fn new(theory: &'t Theory) -> Self {
        Digest { theory, symbols: IndexSet::new(), hasher: blake3::Hasher::new() }
    }

    fn add(&mut self, part: &impl Serialize) {
        // A hasher takes every write, and no part has a form that postcard lacks.
        _ = postcard::to_io(part, &mut self.hasher);
    }

    fn finish(self) -> Fingerprint {
        Fingerprint(self.hasher.finalize().into())
    }

    fn of_theory(mut self, extent: Extent) -> Fingerprint {
        let Theory { signature, configuration, rules } = self.theory;
        let sorts = || signature.sorts.ids().take(extent.sorts);
        for sort in sorts() {
            let below: Vec<_> = sorts().filter(|&other| signature.is_subsort(other, sort)).collect();
            self.add(&(&signature.sorts[sort].name, below));
        }
        for symbol in signature.symbols.values().take(extent.symbols) {
            self.add(&(&symbol.name, symbol.kind, &symbol.arguments, symbol.sort));
            self.add(&(&symbol.overloads, symbol.binder, &symbol.hints));
        }
        self.add(configuration);
        for rule in rules.values().take(extent.rules) {
            let Rule { kind, left, requires, right, ensures, variables, priority, label, span: _, hints } =
                rule;
            self.add(&(kind, left, requires, right, ensures, variables, priority, label, hints));
        }
        self.finish()
    }

    fn of_claim(mut self, claim: &Claim, extent: Extent) -> Fingerprint {
        self.add(&(claim.kind, claim.circularity, claim.trusted, &claim.existentials));
        self.add(&(claim.depends.len(), claim.targets.len()));
        self.clause(&claim.left, &claim.requires);
        claim.targets.iter().for_each(|target| self.clause(&target.right, &target.ensures));
        self.variables(&claim.variables);

        let (theory, mut next) = (self.theory, 0);
        while let Some(&id) = self.symbols.get_index(next) {
            next += 1;
            self.add(&(id.index() < extent.symbols).then_some(id));
            let symbol = &theory.signature.symbols[id];
            // The number of a generated function counts those of other claims too.
            self.add(&(symbol.name.trim_end_matches(|letter: char| letter.is_ascii_digit()), symbol.kind));
            self.add(&(symbol.arguments.len(), &symbol.hints));
            symbol.arguments.iter().chain([&symbol.sort]).for_each(|&sort| self.sort(sort));
            for rule in
                theory.rules.values().skip(extent.rules).filter(|rule| rule.kind == RuleKind::Equation(id))
            {
                self.clause(&rule.left, &rule.requires);
                self.clause(&rule.right, &rule.ensures);
                self.variables(&rule.variables);
                self.add(&rule.priority);
            }
        }
        self.finish()
    }

    fn clause(&mut self, term: &Term, condition: &Option<Term>) {
        self.add(&condition.is_some());
        [term].into_iter().chain(condition).for_each(|term| term.walk(&mut |part| self.node(part)));
    }

    fn node(&mut self, term: &Term) {
        let mut number = |symbol| self.symbols.insert_full(symbol).0;
        match term {
            Term::Variable(variable) => self.add(&("variable", variable)),
            Term::As(_, name) => self.add(&("as", name)),
            Term::Apply(symbol, _) => {
                let symbol = number(*symbol);
                self.add(&("apply", symbol));
            }
            Term::Literal(literal) => {
                let (head, mut literal) = (number(literal.head()), literal.clone());
                if let Literal::MInt { head, .. }
                | Literal::Float { head, .. }
                | Literal::Token { head, .. } = &mut literal
                {
                    *head = SymbolId::INT;
                }
                self.add(&("literal", head, literal));
            }
        }
    }

    fn variables(&mut self, variables: &Table<VariableId, Variable>) {
        self.add(&variables.len());
        variables.values().for_each(|variable| self.sort(variable.sort));
    }

    fn sort(&mut self, sort: SortId) {
        self.add(&self.theory.signature.sorts[sort].name);
    }
}
