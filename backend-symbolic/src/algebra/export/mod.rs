//! Normal forms as the terms that a user would write, for printing.

mod arithmetic;
mod collection;
mod word;

use std::cmp::Ordering;

use itertools::Itertools;
use kcore::{
    Domain, Hook, Id, Literal, Notation, Signature, SortId, Symbol, SymbolId, SymbolKind, Table, Variable,
    VariableId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Algebra, Substitution};
use crate::term::{Operator, Term};

/// A term that shares much can be far larger than memory when written out. The rest is left out.
const MOST_NODES: usize = 1 << 22;
/// Nor is a term written out at more than this many times the size that it has in memory.
const MOST_GROWTH: usize = 64;
/// So is what lies deeper than this, since a [`kcore::Term`] is freed by recursion.
const DEEPEST: usize = 100_000;
/// A chain of more operands than this is a balanced tree.
const LONGEST_CHAIN: usize = 64;

/// The symbols for what no definition can write, with their arities.
const EXTRAS: [(&str, usize); 5] =
    [("#hasHead", 2), ("#hasSort", 2), ("#field", 3), ("#Ceil", 1), ("...", 0)];

#[derive(Clone, Copy)]
enum Extra {
    HasHead,
    HasSort,
    Field,
    Defined,
    Omitted,
}

/// Terms as [`kcore::print`] takes them.
pub struct Export {
    /// The [`printing_signature`].
    pub signature: Signature,
    pub variables: Table<VariableId, Variable>,
    pub terms: Vec<kcore::Term>,
}

/// A signature, followed by symbols for every builtin and operator that it may lack.
pub fn printing_signature(signature: &Signature) -> Signature {
    let mut extended = signature.clone();
    let builtins = Hook::ALL.iter().map(|&hook| (hook.name(), hook.arity()));
    for (name, arity) in builtins.chain(EXTRAS) {
        let kind = SymbolKind::Function { total: false };
        let mut symbol = Symbol::new(name, kind, vec![SortId::K; arity], SortId::KITEM);
        if name == Hook::KequalIte.name() {
            symbol.notation = Notation::prefix("#if", arity);
        }
        extended.symbols.push(symbol);
    }
    let names = extended.add_sort("#Name");
    extended.add_domain(names, Domain::Token);
    extended
}

impl Algebra {
    pub fn export(&self, terms: &[Term]) -> Export {
        self.export_with(terms, &Substitution::default(), MOST_NODES)
    }

    /// Writes each term that has an abbreviation as that, which must be smaller, and at most so many nodes of each.
    pub fn export_with(&self, terms: &[Term], abbreviations: &Substitution, most_nodes: usize) -> Export {
        let mut writer = Writer {
            algebra: self,
            abbreviations,
            most_nodes,
            variables: Table::default(),
            ids: FxHashMap::default(),
            names: FxHashSet::default(),
            hooked: FxHashMap::default(),
        };
        for (id, symbol) in self.signature().symbols.iter() {
            symbol.hook().inspect(|&hook| writer.hooked.entry(hook).or_default().push(id));
        }
        // What the user named keeps its name, whichever comes first.
        let variables = terms.iter().flat_map(Term::variables);
        for variable in
            variables.filter(|variable| variable.as_variable().is_some_and(|name| name.serial == 0))
        {
            writer.variable(&variable);
        }
        let terms = terms.iter().map(|term| writer.write(term)).collect();
        Export { signature: printing_signature(self.signature()), variables: writer.variables, terms }
    }

    /// In the user's syntax, on one line.
    pub fn show(&self, term: &Term) -> String {
        let export = self.export(std::slice::from_ref(term));
        export
            .terms
            .iter()
            .map(|term| kcore::print::term(&export.signature, term, &export.variables))
            .collect()
    }
}

/// The top of what is written. It holds the subterms that are still in normal form.
enum Surface {
    Pending(Term),
    Done(kcore::Term),
    Apply(SymbolId, Vec<Surface>),
}

fn pending<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Vec<Surface> {
    terms.into_iter().cloned().map(Surface::Pending).collect()
}

/// The name of a variable or of a part of one: `A.2.1` is the first argument of the second argument of `A`.
fn path(mut term: &Term) -> Option<String> {
    let mut steps = String::new();
    while let (Operator::Field(_, index), [subject]) = (term.operator(), term.arguments()) {
        (steps, term) = (format!(".{}{steps}", index + 1), subject);
    }
    Some(format!("{}{steps}", term.as_variable()?.text))
}

/// Variables go by name, before anything else.
fn by_name(one: &Term, other: &Term) -> Ordering {
    (one.as_variable().is_none(), one.as_variable())
        .cmp(&(other.as_variable().is_none(), other.as_variable()))
}

struct Writer<'a> {
    algebra: &'a Algebra,
    abbreviations: &'a Substitution,
    most_nodes: usize,
    variables: Table<VariableId, Variable>,
    ids: FxHashMap<Term, VariableId>,
    names: FxHashSet<String>,
    hooked: FxHashMap<Hook, Vec<SymbolId>>,
}

impl Writer<'_> {
    fn write(&mut self, term: &Term) -> kcore::Term {
        let mut distinct = 0;
        term.visit(|part| {
            distinct += 1 + part.members().count();
            distinct < self.most_nodes
        });
        let most = self.most_nodes.min(MOST_GROWTH * distinct);
        let (mut next, mut open, mut written) = (Surface::Pending(term.clone()), Vec::new(), 0);
        loop {
            let mut done = match next {
                Surface::Pending(term) => {
                    written += 1;
                    next = if written > most || open.len() > DEEPEST {
                        self.extra(Extra::Omitted, Vec::new())
                    } else {
                        self.surface(self.abbreviations.get(&term).unwrap_or(&term))
                    };
                    continue;
                }
                Surface::Done(term) => Some(term),
                Surface::Apply(symbol, arguments) => {
                    open.push((symbol, arguments.into_iter(), Vec::new()));
                    None
                }
            };
            next = loop {
                let Some((symbol, mut rest, mut arguments)) = open.pop() else {
                    return done.unwrap_or(kcore::Term::constant(SymbolId::EMPTY));
                };
                arguments.extend(done.take());
                match rest.next() {
                    Some(argument) => {
                        open.push((symbol, rest, arguments));
                        break argument;
                    }
                    None => done = Some(kcore::Term::Apply(symbol, arguments)),
                }
            };
        }
    }

    fn variable(&mut self, term: &Term) -> VariableId {
        *self.ids.entry(term.clone()).or_insert_with(|| {
            let text = path(term).unwrap_or_else(|| "_".into());
            // As in K, `T2` is followed by `T3`.
            let (stem, digits) = text.split_at(text.trim_end_matches(|c: char| c.is_ascii_digit()).len());
            let (stem, first) = match digits.parse::<u32>() {
                Ok(number) if !stem.ends_with('.') => (stem, u64::from(number) + 1),
                _ => (text.as_str(), 0),
            };
            let mut candidates =
                std::iter::once(text.clone()).chain((first..).map(|number| format!("{stem}{number}")));
            let name = candidates.find(|name| self.names.insert(name.clone())).unwrap_or_default();
            self.variables.push(Variable { name, sort: term.sort() })
        })
    }

    fn surface(&mut self, term: &Term) -> Surface {
        let (signature, sort, arguments) = (self.algebra.signature(), term.sort(), term.arguments());
        match (term.operator(), arguments) {
            (Operator::Variable | Operator::Field(..), _) if path(term).is_some() => {
                Surface::Done(kcore::Term::Variable(self.variable(term)))
            }
            (Operator::Literal, _) => match term.as_literal().and_then(|value| value.to_literal(signature)) {
                Some(literal) => Surface::Done(kcore::Term::Literal(literal)),
                None => self.extra(Extra::Omitted, Vec::new()),
            },
            (Operator::Constructor(symbol) | Operator::Call(symbol), _) => {
                Surface::Apply(symbol, pending(arguments))
            }
            (Operator::Returns(symbol), _) => {
                self.extra(Extra::Defined, vec![Surface::Apply(symbol, pending(arguments))])
            }
            (Operator::Defined(hook, sort), _) => {
                self.extra(Extra::Defined, vec![self.builtin(hook, sort, pending(arguments))])
            }
            (Operator::Builtin(Hook::MapRemoveAll), [map, keys])
                if let Some(keys) = keys.as_entries().filter(|keys| keys.len() <= LONGEST_CHAIN) =>
            {
                keys.keys().fold(Surface::Pending(map.clone()), |map, key| {
                    self.builtin(Hook::MapRemove, sort, vec![map, Surface::Pending(key.clone())])
                })
            }
            (Operator::Builtin(Hook::MintInteger), [number])
                if let Some(word) = self.word_arithmetic(sort, number) =>
            {
                word
            }
            (Operator::Builtin(hook), _) => self.builtin(hook, sort, pending(arguments)),
            (Operator::Sum, _) => {
                let literal = |number| Surface::Done(kcore::Term::Literal(Literal::Int(number)));
                let monomial = |monomial: &Term| Surface::Pending(monomial.clone());
                self.polynomial(term, sort, [Hook::IntAdd, Hook::IntSub, Hook::IntMul], monomial, literal)
            }
            (Operator::Product, _) => {
                self.chain(Hook::IntMul, sort, pending(arguments.iter().sorted_by(|a, b| by_name(a, b))))
            }
            (Operator::If, _) => self.builtin(Hook::KequalIte, sort, pending(arguments)),
            (Operator::HasHead(head), [subject]) => {
                self.test(Extra::HasHead, subject, &signature.symbols[head].name, None)
            }
            (Operator::HasSort(sort), [subject]) => {
                match signature.find_symbol(&format!("is{}", signature.sorts[sort].name)) {
                    Some(predicate) if signature.symbols[predicate].arguments.len() == 1 => {
                        Surface::Apply(predicate, pending([subject]))
                    }
                    _ => self.test(Extra::HasSort, subject, &signature.sorts[sort].name, None),
                }
            }
            (Operator::Field(head, index), [subject]) => {
                self.test(Extra::Field, subject, &signature.symbols[head].name, Some(index))
            }
            (Operator::Cast, [subject]) => Surface::Pending(subject.clone()),
            (Operator::Entries(_) | Operator::Items(_), _) => self.collection(term),
            (Operator::Union, _) if let Some(update) = self.update(term) => update,
            (Operator::Union | Operator::Concat, _) => {
                self.chain(self.algebra.plain().concatenation_hook(sort), sort, pending(arguments))
            }
            _ => self.formula(term),
        }
    }

    /// Joins one or more operands. Numbers and formulas nest to the left, and collections to the right.
    fn chain(&self, hook: Hook, sort: SortId, mut operands: Vec<Surface>) -> Surface {
        let join = |left, right| self.builtin(hook, sort, vec![left, right]);
        if operands.len() > LONGEST_CHAIN {
            let back = operands.split_off(operands.len() / 2);
            return join(self.chain(hook, sort, operands), self.chain(hook, sort, back));
        }
        let chain = match hook {
            Hook::IntMul | Hook::MintMul | Hook::BoolAnd | Hook::BoolOr | Hook::StringConcat => {
                operands.into_iter().reduce(join)
            }
            _ => operands.into_iter().rev().reduce(|right, left| join(left, right)),
        };
        chain.unwrap_or_else(|| self.extra(Extra::Omitted, Vec::new()))
    }

    /// By the definition's symbol that suits best, if it has any for this builtin.
    fn builtin(&self, hook: Hook, sort: SortId, arguments: Vec<Surface>) -> Surface {
        let signature = self.algebra.signature();
        let misfit = |&&id: &&SymbolId| {
            let mut places = arguments.iter().zip(&signature.symbols[id].arguments);
            let is_too_narrow = places.any(|place| matches!(place, (Surface::Pending(term), &declared) if !signature.is_subsort(term.sort(), declared)));
            (signature.symbols[id].sort != sort, is_too_narrow)
        };
        let own = self.hooked.get(&hook).and_then(|symbols| symbols.iter().min_by_key(misfit));
        Surface::Apply(
            own.copied().unwrap_or(SymbolId::new(signature.symbols.len() + hook as usize)),
            arguments,
        )
    }

    fn added_symbol(&self, index: usize) -> SymbolId {
        SymbolId::new(self.algebra.signature().symbols.len() + Hook::ALL.len() + index)
    }

    fn extra(&self, extra: Extra, arguments: Vec<Surface>) -> Surface {
        Surface::Apply(self.added_symbol(extra as usize), arguments)
    }

    fn test(&self, extra: Extra, subject: &Term, name: &str, index: Option<u16>) -> Surface {
        let name = Literal::Token { head: self.added_symbol(EXTRAS.len()), text: name.into() };
        let literals = std::iter::once(name).chain(index.map(|index| Literal::Int(index.into())));
        let literals = literals.map(|literal| Surface::Done(kcore::Term::Literal(literal)));
        self.extra(extra, pending([subject]).into_iter().chain(literals).collect())
    }
}
