//! From a parsed [`Definition`] to a [`Theory`].
//!
//! Sorts, symbols and cells are declared first. Then each sentence becomes a [`Draft`], and goes through
//! the passes that [`rules`] lists. A pass that needs a new function queues its equations, which go
//! through the same passes. Last, [`readers`] hands the configuration to the functions that read it.
//! For a prover, [`constraints`] removes matching logic, and [`claims`] are lowered after all rules.

mod alternatives;
mod cells;
mod claims;
mod conditions;
mod constants;
mod constraints;
mod contexts;
pub(crate) mod draft;
mod fingerprints;
mod finish;
mod fresh;
mod hints;
mod kast;
mod lambdas;
mod list_updates;
mod literals;
mod locations;
mod macros;
mod notation;
mod obstacles;
mod open;
mod overloads;
mod parametric;
mod predicates;
mod program_terms;
mod programs;
mod propositions;
mod readers;
mod rules;
mod sorts;
mod stream_queries;
mod streams;
mod strictness;
mod symbols;
mod term_functions;
mod translate;

use std::collections::VecDeque;

use indexmap::IndexMap;
use kcore::{
    Claim, ClaimId, Diagnostic, Hook, Logic, OpenState, Query, Signature, SortId, Span, SymbolId, SymbolKind,
    Table, Theory,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) use open::{complete, share};
pub(crate) use programs::Unknowns;
pub use programs::{Expansion, PROGRAM, Programs};
pub use stream_queries::StreamFaults;
pub use streams::{MODE, TEXT};
pub use term_functions::TermFunction;

use crate::Backend;
use crate::definition::{
    self, Connective, Definition, Key, ModuleId, ProductionId, Scope, Sentence, SentenceKind,
};
use cells::Cells;
use draft::{Draft, Outcome, Role};
use fingerprints::Extent;
use fresh::{Counter, fresh_variables};
use macros::Macros;
use notation::brackets;
use readers::Finished;

pub(crate) struct Lowered {
    pub theory: Theory,
    pub query: Option<Query>,
    pub propositions: Vec<Query>,
    pub claims: Table<ClaimId, Claim>,
    pub start: Option<OpenState>,
    pub terms: Vec<TermFunction>,
    pub programs: Programs,
    /// Why the theory cannot be run, if it cannot.
    pub obstacles: Vec<Diagnostic>,
    pub stream_faults: StreamFaults,
    pub warnings: Vec<Diagnostic>,
}

/// The theory so far, and what the passes need to know about it.
struct Lowering<'d> {
    definition: &'d Definition,
    /// What the roots of the definition see.
    scope: &'d Scope,
    /// The modules whose sentences count: those that the main module or the spec module imports.
    modules: Vec<ModuleId>,
    backend: Backend,
    signature: Signature,
    sorts: FxHashMap<definition::SortId, SortId>,
    instances: IndexMap<(ProductionId, Vec<definition::SortId>), SymbolId, FxBuildHasher>,
    /// For an instance of a parametric function, the one that has its rules.
    general_instances: FxHashMap<SymbolId, SymbolId>,
    names: FxHashMap<String, SymbolId>,
    /// How many symbols have been generated from each stem of a name.
    stems: FxHashMap<String, usize>,
    hooks: FxHashMap<(Hook, SortId), SymbolId>,
    connectives: FxHashMap<(Connective, Vec<SortId>, SortId), SymbolId>,
    connective_symbols: FxHashMap<SymbolId, Connective>,
    logic_symbols: FxHashMap<(Logic, SortId), SymbolId>,
    /// The builtins that are not declared `total`.
    partial_builtins: FxHashSet<SymbolId>,
    predicates: FxHashSet<SymbolId>,
    /// The functions that Kite cannot evaluate unless they have equations, and the error for using each.
    lacking: FxHashMap<SymbolId, Diagnostic>,
    fresh_generators: FxHashMap<SortId, SymbolId>,
    counter: Counter,
    macro_symbols: FxHashMap<SymbolId, ProductionId>,
    macros: Macros,
    /// The aliases, from right to left.
    aliases: Macros,
    cells: Cells,
    streams: Vec<(SymbolId, streams::Stream)>,
    /// Equations that passes have made, and that have yet to be lowered.
    generated: VecDeque<Draft>,
    diagnostics: Vec<Diagnostic>,
}

/// Lowers all the sentences but those at `faulty`, which have been reported already. `open` has the
/// symbolic values of configuration variables, if a first state is wanted.
pub(crate) fn lower(
    definition: &Definition,
    scope: &Scope,
    backend: Backend,
    (pattern, propositions): (Option<&Sentence>, &[(&kcore::Proposition, Sentence)]),
    open: Option<&[(&str, Sentence)]>,
    terms: &[definition::Term],
    faulty: &[Span],
) -> Result<Lowered, Vec<Diagnostic>> {
    let mut lowering = Lowering::new(definition, scope, backend);
    lowering.declare_sorts();
    lowering.declare_symbols();
    lowering.declare_overloads();
    lowering.declare_cells();
    lowering.declare_program_instances();
    let drafts = lowering.draft_rules(faulty);
    lowering.declare_initial_contents();
    let texts = pattern.into_iter().chain(propositions.iter().map(|(_, text)| text));
    let query_spans: Vec<_> = texts.map(|text| text.span).collect();
    let pattern = pattern.map(|pattern| lowering.translate(pattern));
    let terms = terms.iter().filter_map(|term| {
        let function = lowering.define_term(term);
        lowering.report(function)
    });
    let terms = terms.collect();
    let propositions: Vec<_> =
        propositions.iter().map(|(kind, text)| (*kind, lowering.translate(text))).collect();
    lowering.define_cell_functions();
    lowering.choose_counter(&drafts);

    let query = pattern.map(|pattern| lowering.lower_query(pattern?));
    let mut query = query.and_then(|query| lowering.report(query));
    let mut propositions = lowering.lower_propositions(propositions);
    let mut rules = lowering.lower_rules(drafts);

    let Signature { sorts, symbols, .. } = &lowering.signature;
    let extent = Extent { sorts: sorts.len(), symbols: symbols.len(), rules: rules.len() };
    let (claims, targets) = lowering.lower_claims(&rules, faulty);
    let start = open.map(|open| lowering.lower_open(open));
    let start = start.and_then(|start| lowering.report(start));
    rules.extend(lowering.lower_rules(Vec::new()));

    let (count, has_start) = (rules.len(), start.is_some());
    rules.extend(targets.into_iter().chain(start));
    let mut rules = lowering.pass_configuration(rules, query.iter_mut().chain(&mut propositions));
    let start = rules.pop_if(|_| has_start).map(open::open_state);
    let claims = lowering.assemble_claims(&claims, rules.split_off(count));
    let streams = lowering.streams.clone();
    let mut lowered = Lowered { claims, start, propositions, terms, ..lowering.conclude(rules, query)? };
    let queries = lowered.query.iter().chain(&lowered.propositions).zip(query_spans);
    lowered.stream_faults = StreamFaults::find(&lowered.theory, &streams, queries);
    fingerprints::assign(&lowered.theory, extent, &mut lowered.claims);
    Ok(lowered)
}

impl<'d> Lowering<'d> {
    fn new(definition: &'d Definition, scope: &'d Scope, backend: Backend) -> Self {
        Lowering {
            definition,
            scope,
            modules: definition.imported([definition.main_module].into_iter().chain(definition.spec_module)),
            backend,
            signature: Signature::default(),
            sorts: FxHashMap::default(),
            instances: IndexMap::default(),
            general_instances: FxHashMap::default(),
            names: FxHashMap::default(),
            stems: FxHashMap::default(),
            hooks: FxHashMap::default(),
            connectives: FxHashMap::default(),
            connective_symbols: FxHashMap::default(),
            logic_symbols: FxHashMap::default(),
            partial_builtins: FxHashSet::default(),
            predicates: FxHashSet::default(),
            lacking: FxHashMap::default(),
            fresh_generators: FxHashMap::default(),
            counter: Counter::Cell,
            macro_symbols: FxHashMap::default(),
            macros: Macros::default(),
            aliases: Macros::default(),
            cells: Cells::default(),
            streams: Vec::new(),
            generated: VecDeque::new(),
            diagnostics: Vec::new(),
        }
    }

    fn sentences(&self) -> impl Iterator<Item = &'d Sentence> {
        let definition = self.definition;
        self.modules.iter().flat_map(move |&module| &definition.modules[module].sentences)
    }

    fn report<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|error| self.diagnostics.push(error)).ok()
    }

    /// Lowers `drafts`, and the equations that have been generated.
    fn lower_rules(&mut self, drafts: Vec<Draft>) -> Vec<Finished> {
        let (mut drafts, mut rules) = (drafts.into_iter(), Vec::new());
        while let Some(draft) = drafts.next().or_else(|| self.generated.pop_front()) {
            let lowered = self.lower_rule(draft);
            rules.extend(self.report(lowered).unwrap_or_default());
        }
        rules
    }

    /// The rules of all modules, with those of a strict production where the production stands.
    fn draft_rules(&mut self, faulty: &[Span]) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for module in self.modules.clone() {
            let (module, first) = (&self.definition.modules[module], drafts.len());
            for &production in &module.productions {
                let rules = self.strictness(production);
                drafts.extend(self.report(rules).unwrap_or_default());
            }
            for sentence in module.sentences.iter().filter(|sentence| !faulty.contains(&sentence.span)) {
                let rules = self.draft_sentence(sentence);
                drafts.extend(self.report(rules).unwrap_or_default());
            }
            drafts[first..].sort_by_key(|draft: &Draft| draft.span.start);
        }
        drafts
    }

    fn draft_sentence(&mut self, sentence: &Sentence) -> Outcome<Vec<Draft>> {
        let attributes = &sentence.attributes;
        if matches!(sentence.kind, SentenceKind::Claim | SentenceKind::ContextAlias)
            || attributes.has(Key::NonExecutable)
        {
            return Ok(Vec::new());
        }
        let mut rule = self.translate(sentence)?;
        self.generalise(&mut rule);
        constants::fold(&self.signature, &mut rule)?;
        let defined = rule.body.redex().symbol().and_then(|symbol| self.macro_symbols.get(&symbol));
        if let Some(&production) =
            defined.filter(|_| sentence.kind == SentenceKind::Rule && rule.role != Role::Simplification)
        {
            let definition = self.definition;
            return self
                .define_macro(rule, &definition.productions[production].attributes, attributes)
                .map(|()| Vec::new());
        }
        if sentence.kind == SentenceKind::Context || attributes.has(Key::Heat) || attributes.has(Key::Cool) {
            let is_result = self.result_predicate(attributes.argument(Key::Result), sentence.span)?;
            if sentence.kind == SentenceKind::Context {
                return self.heat_and_cool(rule, is_result).map(Vec::from);
            }
            self.require_result(&mut rule, is_result, attributes.has(Key::Cool))?;
        }
        Ok(vec![rule])
    }

    fn choose_counter(&mut self, drafts: &[Draft]) {
        let is_function =
            |symbol: SymbolId| matches!(self.signature.symbols[symbol].kind, SymbolKind::Function { .. });
        let is_equation = |rule: &&Draft| match rule.role {
            Role::Plain => rule.body.redex().symbol().is_some_and(is_function),
            role => role == Role::Anywhere,
        };
        if drafts
            .iter()
            .filter(is_equation)
            .any(|rule| !fresh_variables(rule.nodes(), &rule.variables).is_empty())
        {
            self.counter = Counter::Hook;
        }
    }

    fn conclude(mut self, rules: Vec<kcore::Rule>, query: Option<Query>) -> Result<Lowered, Vec<Diagnostic>> {
        if self.signature.symbols.len() > SymbolId::LIMIT {
            let message = format!("this definition has more than {} symbols", SymbolId::LIMIT);
            let main = &self.definition.modules[self.definition.main_module];
            self.diagnostics.push(Diagnostic::error(message).at(main.span));
        }
        let programs = self.programs();
        let Some(programs) =
            self.report(programs).filter(|_| !self.diagnostics.iter().any(Diagnostic::is_error))
        else {
            return Err(self.diagnostics);
        };
        let obstacles = if self.backend == Backend::Concrete { self.obstacles(&rules) } else { Vec::new() };
        self.signature.brackets =
            brackets(self.definition, self.scope, |sort| self.sorts.get(&sort).copied());
        let configuration = self.configuration();
        let rules = Table::from_iter(rules).into();
        let theory = Theory { signature: self.signature, configuration, rules };
        Ok(Lowered {
            theory,
            query,
            propositions: Vec::new(),
            claims: Table::default(),
            start: None,
            terms: Vec::new(),
            programs,
            obstacles,
            stream_faults: StreamFaults::default(),
            warnings: self.diagnostics,
        })
    }
}
