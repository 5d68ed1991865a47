//! Macros and aliases. One expander serves rules and programs, and keeps its own stack.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use kcore::{Diagnostic, Signature, SortId, Span, SymbolId, SymbolKind, Variable};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Lowering;
use super::draft::{Draft, Head, Node, Outcome, Variables};
use super::fresh::{Counter, fresh_variables};
use super::lambdas::free_variables;
use crate::definition::{Attributes, Key};

/// How many nodes the macros of one rule may make.
const RULE_FUEL: usize = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Macro {
    pattern: Node,
    template: Node,
    variables: Variables,
    priority: u32,
    /// Whether it applies again within its own expansion.
    recursive: bool,
}

impl Macro {
    /// The constructor that it defines, if it leaves no use of it. That is then the head of no value.
    fn always_expands(&self, signature: &Signature) -> Option<SymbolId> {
        let (id, places) = (self.pattern.symbol()?, &self.pattern.children);
        let symbol = &signature.symbols[id];
        let variables: Vec<_> = places.iter().map(Node::as_variable).collect::<Option<_>>()?;
        let takes_all = variables.iter().all_unique()
            && variables
                .iter()
                .zip(&symbol.arguments)
                .all(|(&variable, &sort)| signature.fits(sort, self.variables[variable].sort));
        let is_overloaded = signature.symbols.values().any(|other| other.overloads.contains(&id));
        let recurs = self.template.nodes().any(|node| node.symbol() == Some(id));
        (symbol.kind == SymbolKind::Constructor && takes_all && !is_overloaded && !recurs).then_some(id)
    }
}

/// Macros by the head of their patterns, in order of priority.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Macros(FxHashMap<SymbolId, Vec<Macro>>);

/// A kind of term that macros can be expanded in.
pub trait Terms {
    type Term: Clone + PartialEq;
    /// Whether a copy of a term shares its nodes, so that only a second use of it is growth.
    const SHARES: bool;

    fn signature(&self) -> &Signature;
    /// The symbol that `term` applies, or the head of its literal.
    fn root(&self, term: &Self::Term) -> Option<SymbolId>;
    fn sort(&self, term: &Self::Term) -> SortId;
    /// How many nodes `term` has, with each shared one counted wherever it stands.
    fn size(&self, term: &Self::Term) -> usize;
    /// Whether `term` has this head, which is not a symbol.
    fn has_head(&self, term: &Self::Term, head: &Head) -> bool;
    fn children<'t>(&self, term: &'t Self::Term) -> Vec<&'t Self::Term>;
    /// A term with the head of `template`. The name after `#as` comes as a last child.
    fn build(&mut self, template: &Node, children: Vec<Self::Term>) -> Outcome<Self::Term>;
    /// What a variable stands for that is only on the right of its macro.
    fn unbound(&mut self, variable: &Variable, span: Span) -> Outcome<Self::Term>;
}

/// One use of a macro.
struct Expansion<'m, T> {
    of: &'m Macro,
    bindings: Vec<Option<T>>,
    /// The variables that the template has used so far.
    used: FixedBitSet,
    /// The nearest expansion around this one whose macro is not recursive.
    within: Option<usize>,
}

enum Task<'m> {
    Instantiate(&'m Node, usize),
    Build(&'m Node, usize),
}

impl Macros {
    /// Those that an expansion can bring in.
    pub fn symbols(&self) -> impl Iterator<Item = SymbolId> {
        self.0.values().flatten().flat_map(|it| it.template.nodes()).filter_map(Node::symbol)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn add(&mut self, signature: &Signature, entry: Macro) {
        let root = match &entry.pattern.head {
            Head::Symbol(symbol) => *symbol,
            Head::Literal(literal) => literal.head(),
            _ => return,
        };
        for &root in [root].iter().chain(&signature.symbols[root].overloads) {
            let macros = self.0.entry(root).or_default();
            macros.insert(macros.partition_point(|other| other.priority <= entry.priority), entry.clone());
        }
    }

    /// Expands the root of `term`, whose children are expanded already, and all that this makes.
    pub fn expand<T: Terms>(&self, terms: &mut T, term: T::Term, fuel: &mut usize) -> Outcome<T::Term> {
        let Some(first) = self.choose(terms, &term, &[], None) else { return Ok(term) };
        let mut tasks = vec![Task::Instantiate(&first.of.template, 0)];
        let (mut expansions, mut done) = (vec![first], Vec::new());
        while let Some(task) = tasks.pop() {
            let (Task::Instantiate(node, index) | Task::Build(node, index)) = task;
            let expansion = &mut expansions[index];
            if let Task::Instantiate(..) = task {
                tasks.push(Task::Build(node, index));
                tasks.extend(node.children.iter().rev().map(|child| Task::Instantiate(child, index)));
                *fuel = fuel.checked_sub(1).ok_or_else(|| endless(expansion.of))?;
                continue;
            }
            let mut children = done.split_off(done.len() - node.children.len());
            if let Some(variable) = node.mention() {
                let bound = match &mut expansion.bindings[variable.0 as usize] {
                    Some(bound) => bound,
                    unbound => unbound.insert(terms.unbound(&expansion.of.variables[variable], node.span)?),
                };
                if expansion.used.put(variable.0 as usize) || !T::SHARES {
                    *fuel = fuel.checked_sub(terms.size(bound)).ok_or_else(|| endless(expansion.of))?;
                }
                children.push(bound.clone());
            }
            if node.as_variable().is_some() {
                done.append(&mut children);
                continue;
            }
            let within = if expansion.of.recursive { expansion.within } else { Some(index) };
            let built = terms.build(node, children)?;
            match self.choose(terms, &built, &expansions, within) {
                Some(next) => {
                    tasks.push(Task::Instantiate(&next.of.template, expansions.len()));
                    expansions.push(next);
                }
                None => done.push(built),
            }
        }
        Ok(done.pop().unwrap_or(term))
    }

    /// The first macro that matches `term` and is not being expanded already.
    fn choose<'m, T: Terms>(
        &'m self,
        terms: &T,
        term: &T::Term,
        expansions: &[Expansion<T::Term>],
        within: Option<usize>,
    ) -> Option<Expansion<'m, T::Term>> {
        let around = || std::iter::successors(within, |&index| expansions[index].within);
        let candidates = self.0.get(&terms.root(term)?)?.iter();
        candidates
            .filter(|of| around().all(|index| expansions[index].of.pattern.span != of.pattern.span))
            .find_map(|of| {
                let mut bindings = vec![None; of.variables.len()];
                matches(terms, of, &of.pattern, term, &mut bindings).then(|| Expansion {
                    of,
                    used: FixedBitSet::with_capacity(bindings.len()),
                    bindings,
                    within,
                })
            })
    }
}

fn endless(culprit: &Macro) -> Diagnostic {
    Diagnostic::error("the expansion of this macro is too large, or does not end")
        .at(culprit.pattern.span)
        .note("a recursive macro must take its argument apart, so that it stops")
}

fn matches<T: Terms>(
    terms: &T,
    of: &Macro,
    pattern: &Node,
    term: &T::Term,
    bindings: &mut [Option<T::Term>],
) -> bool {
    if let Some(variable) = pattern.mention() {
        let fresh = || terms.signature().fits(terms.sort(term), of.variables[variable].sort);
        let binding = &mut bindings[variable.0 as usize];
        return binding.as_ref().map_or_else(fresh, |bound| bound == term) && {
            *binding = Some(term.clone());
            pattern.children.iter().all(|named| matches(terms, of, named, term, bindings))
        };
    }
    let same_head = match &pattern.head {
        Head::Symbol(symbol) => (terms.root(term)).is_some_and(|root| {
            root == *symbol || terms.signature().symbols[*symbol].overloads.contains(&root)
        }),
        head => terms.has_head(term, head),
    };
    same_head && {
        let children = terms.children(term);
        children.len() == pattern.children.len()
            && pattern
                .children
                .iter()
                .zip(children)
                .all(|(pattern, term)| matches(terms, of, pattern, term, bindings))
    }
}

/// The terms of one rule.
struct InRule<'r, 'd> {
    lowering: &'r Lowering<'d>,
    variables: &'r mut Variables,
    /// The use that is being expanded, where faults in the result are reported.
    span: Span,
}

impl Terms for InRule<'_, '_> {
    type Term = Node;
    const SHARES: bool = false;

    fn signature(&self) -> &Signature {
        &self.lowering.signature
    }

    fn root(&self, term: &Node) -> Option<SymbolId> {
        match &term.head {
            Head::Literal(literal) => Some(literal.head()),
            _ => term.symbol(),
        }
    }

    fn sort(&self, term: &Node) -> SortId {
        self.lowering.sort_of(term, self.variables)
    }

    fn size(&self, term: &Node) -> usize {
        term.nodes().count()
    }

    fn has_head(&self, term: &Node, head: &Head) -> bool {
        term.head == *head
    }

    fn children<'t>(&self, term: &'t Node) -> Vec<&'t Node> {
        term.children.iter().collect()
    }

    fn build(&mut self, template: &Node, mut children: Vec<Node>) -> Outcome<Node> {
        let name = children.pop_if(|_| template.mention().is_some()).and_then(|name| name.as_variable());
        Ok(Node::new(name.map_or_else(|| template.head.clone(), Head::As), children, self.span))
    }

    fn unbound(&mut self, variable: &Variable, _: Span) -> Outcome<Node> {
        let name = variable.name.replacen('?', "?_", 1);
        let name = if name.starts_with(['?', '!', '_']) { name } else { format!("_{name}") };
        Ok(Node::variable(self.variables.push(Variable { name, sort: variable.sort }), self.span))
    }
}

impl Lowering<'_> {
    /// Keeps `rule`, whose redex is the macro with the attributes `declared`, for expanding others.
    pub(super) fn define_macro(&mut self, rule: Draft, declared: &Attributes, own: &Attributes) -> Outcome {
        if let Some(condition) = rule.requires.as_ref().filter(|node| node.symbol() != Some(SymbolId::TRUE)) {
            return Err(Diagnostic::error("a macro cannot have a condition")
                .at(condition.span)
                .note("macros expand before anything runs: make it a function, or an `anywhere` rule"));
        }
        let allowed = |name: &str| {
            name.starts_with(['?', '!']) || own.list(Key::UnboundVariables).any(|given| given == name)
        };
        if let Some(unbound) =
            free_variables(&rule.body).into_iter().find(|&id| !allowed(&rule.variables[id].name))
        {
            let (name, mention) =
                (&rule.variables[unbound].name, rule.nodes().find(|node| node.mention() == Some(unbound)));
            return Err(Diagnostic::error(format!("`{name}` is not bound by the left side of this macro"))
                .at(mention.map_or(rule.span, |node| node.span))
                .note(format!("if the macro stands for a pattern, add `[unboundVariables({name})]`")));
        }
        if !fresh_variables(rule.nodes(), &rule.variables).is_empty() {
            self.counter = Counter::Hook;
        }
        let recursive = declared.has(Key::MacroRec) || declared.has(Key::AliasRec);
        for Draft { body, variables, priority, .. } in super::alternatives::split(rule)? {
            let entry =
                Macro { pattern: body.left(), template: body.right(), variables, priority, recursive };
            if declared.has(Key::Alias) || declared.has(Key::AliasRec) {
                let Macro { pattern, template, .. } = entry.clone();
                self.aliases
                    .add(&self.signature, Macro { pattern: template, template: pattern, ..entry.clone() });
            }
            if let Some(symbol) = entry.always_expands(&self.signature) {
                self.signature.symbols[symbol].kind = SymbolKind::Function { total: false };
            }
            self.macros.add(&self.signature, entry);
        }
        Ok(())
    }

    pub(super) fn expand_macros(&self, node: &mut Node, variables: &mut Variables) -> Outcome {
        let (mut terms, mut fuel) = (InRule { lowering: self, variables, span: node.span }, RULE_FUEL);
        self.expand_below(node, &mut terms, &mut fuel)?;
        let left_over = node.nodes().find_map(|node| Some((node, self.macro_symbols.get(&node.symbol()?)?)));
        left_over.map_or(Ok(()), |(node, &production)| {
            Err(Diagnostic::error("no rule of this macro matches here, so it cannot be expanded")
                .at(node.span)
                .label(self.definition.productions[production].span, "the macro is declared here"))
        })
    }

    fn expand_below(&self, node: &mut Node, terms: &mut InRule, fuel: &mut usize) -> Outcome {
        node.children.iter_mut().try_for_each(|child| self.expand_below(child, terms, fuel))?;
        terms.span = node.span;
        *node = self.macros.expand(terms, node.take(), fuel)?;
        Ok(())
    }
}
