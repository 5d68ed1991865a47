//! Decides how much of a faulty definition can still be checked, so that one run reports every error that does
//! not merely follow from another.

use itertools::Itertools;
use kcore::{Diagnostic, Sources};

use crate::declare::Graph;
use crate::definition::{Attributes, Definition, SortDeclaration};
use crate::outer::ast;

/// What loading does after a fault that would cause others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tolerance {
    /// It stops, so that every error is a true one.
    #[default]
    Strict,
    /// It goes on without the faulty part. The result serves to find one's way, and not to check or compile.
    Lenient,
}

/// The words whose meaning an error has put in doubt. A sentence that has one of them is not read.
#[derive(Default)]
pub struct Doubts(Vec<String>);

impl Doubts {
    /// After these errors in `syntax` sentences. A sort that no module declares is declared where it is used.
    /// `None` if any sentence might be affected, as by a faulty subsort, token or priority.
    pub fn of_syntax(definition: &mut Definition, graph: &Graph, errors: &[Diagnostic]) -> Option<Doubts> {
        let mut words = Vec::new();
        for error in errors.iter().filter(|error| error.is_error()) {
            let place = error.labels.first()?.span;
            let is_there = |production: &&ast::Production| {
                production.span.file == place.file
                    && production.span.range().contains(&(place.start as usize))
            };
            let production = graph.modules.values().flat_map(ast::Module::productions).find(is_there)?;
            let terminals = production.items.iter().filter_map(|item| match item {
                ast::Item::Terminal(text) => Some(text),
                _ => None,
            });
            words.push(terminals.max_by_key(|text| text.len())?.clone());
        }
        let mut doubts = Doubts(words);
        if !doubts.0.is_empty() {
            doubts.adopt_unknown_sorts(definition)?;
        }
        Some(doubts)
    }

    fn adopt_unknown_sorts(&mut self, definition: &mut Definition) -> Option<()> {
        let sorts = definition.productions.values().flat_map(|production| production.arguments()).unique();
        let is_unknown = |&sort: &_| {
            !definition.sorts.is_auxiliary(sort)
                && !definition.sorts[sort].name.contains("Cell")
                && definition.home_of(sort).is_none()
        };
        for sort in sorts.filter(is_unknown).collect_vec() {
            self.0.push(definition.sorts[sort].name.clone());
            for production in definition.productions.values().filter(|each| each.arguments().contains(&sort))
            {
                self.0.push(production.keyword()?.to_owned());
                let declaration =
                    SortDeclaration { sort, attributes: Attributes::default(), span: production.span };
                definition.modules[production.module].sorts.push(declaration);
            }
        }
        // What is left needs an import, which may bring any syntax.
        crate::declare::undeclared_sorts(definition, crate::declare::CellSorts::Pending)
            .is_empty()
            .then_some(())
    }

    /// After an error in a configuration, nothing is known of cells.
    pub fn add_cells(&mut self) {
        self.0.extend(["</", "Cell"].map(String::from));
    }

    pub fn add_words(&mut self, words: &[String]) {
        self.0.extend_from_slice(words);
    }

    pub fn touch(&self, text: &str) -> bool {
        self.0.iter().any(|word| text.contains(word.as_str()))
    }
}

/// Whether the other sentences can be lowered without those that were left out: none of those is a context, a
/// claim or perhaps the rule of a macro, on which others can depend.
pub fn can_lower(definition: &Definition, sources: &Sources) -> bool {
    let left_out = definition.modules.values().flat_map(|module| &module.left_out);
    left_out.map(|span| &sources[span.file].text[span.range()]).all(|text| {
        let mut macros =
            definition.productions.values().filter(|production| production.attributes.is_macro());
        let left = text.split("=>").next().unwrap_or(text);
        text.starts_with("rule") && !macros.any(|each| each.keyword().is_none_or(|word| left.contains(word)))
    })
}
