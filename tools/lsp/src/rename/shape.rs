//! A definition with its names left out. Ids follow the order of declaration, so a rename that is consistent keeps
//! them all, and one that captures, merges or reparses something does not.

use std::mem::{Discriminant, discriminant};

use kcore::Id;
use kite_frontend::definition::{
    Attributes, Content, Definition, Key, Module, Production, Role, Term, TermKind,
};
use kite_frontend::index::origins::spelling;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(PartialEq, Eq)]
pub enum Mark {
    Number(usize),
    /// Ends a list.
    End,
    Role(Role),
    Key(Key),
    Term(Discriminant<TermKind>),
    Text(String),
}

struct Shaper<'d> {
    definition: &'d Definition,
    marks: Vec<Mark>,
    /// Those of the current sentence, numbered as they appear.
    variables: FxHashMap<&'d str, usize>,
}

pub fn of(definition: &Definition) -> Vec<Mark> {
    let mut shaper = Shaper { definition, marks: Vec::new(), variables: FxHashMap::default() };
    shaper.ids(definition.roots());
    shaper.ids(definition.sorts.ids());
    definition.productions.values().for_each(|production| shaper.production(production));
    definition.modules.values().for_each(|module| shaper.module(module));
    for cell in definition.cells.values() {
        shaper.ids(cell.children().iter().copied());
        shaper.attributes(&cell.attributes);
        if let Content::Leaf { initial, .. } = &cell.content {
            shaper.terms([initial]);
        }
    }
    shaper.marks
}

impl<'d> Shaper<'d> {
    fn ids<I: Id>(&mut self, ids: impl IntoIterator<Item = I>) {
        self.marks.extend(ids.into_iter().map(|id| Mark::Number(id.index())).chain([Mark::End]));
    }

    fn attributes(&mut self, attributes: &Attributes) {
        self.marks.extend(attributes.0.iter().map(|attribute| Mark::Key(attribute.key)).chain([Mark::End]));
    }

    fn production(&mut self, production: &Production) {
        self.marks.extend([Mark::Role(production.role), Mark::Number(production.items.len())]);
        self.ids(production.arguments().chain([production.sort]));
        self.attributes(&production.attributes);
    }

    fn module(&mut self, module: &'d Module) {
        self.ids(module.imports.iter().map(|import| import.module));
        // Productions with one label are one symbol, or overloads of it.
        let scope = module.productions.iter().map(|&id| &self.definition.productions[id]);
        let labels: FxHashSet<_> = scope.map(|production| &production.label).collect();
        self.marks.push(Mark::Number(labels.len()));
        let levels = module.priorities.iter().flat_map(|priority| &priority.levels);
        for set in levels.chain(module.associativities.iter().map(|group| &group.productions)) {
            self.ids(set.iter().copied());
        }
        self.terms(module.configurations.iter().flat_map(|configuration| &configuration.ensures));
        for sentence in &module.sentences {
            self.terms([&sentence.body].into_iter().chain(&sentence.requires).chain(&sentence.ensures));
            self.attributes(&sentence.attributes);
        }
    }

    fn terms(&mut self, terms: impl IntoIterator<Item = &'d Term>) {
        self.variables.clear();
        terms.into_iter().for_each(|root| root.walk(&mut |term| self.term(term)));
        self.marks.push(Mark::End);
    }

    fn term(&mut self, term: &'d Term) {
        self.marks.extend([
            Mark::Term(discriminant(&term.kind)),
            Mark::Number(term.sort.index()),
            Mark::Number(term.subterms().len()),
        ]);
        match &term.kind {
            TermKind::Variable(variable) => {
                let count = self.variables.len();
                let number = if variable.is_anonymous() {
                    usize::MAX
                } else {
                    *self.variables.entry(&variable.name).or_insert(count)
                };
                self.marks.extend([Mark::Number(number), Mark::Number(variable.kind() as usize)]);
            }
            TermKind::Token(text) => {
                let production = spelling(self.definition, text, term.sort);
                self.marks
                    .push(production.map_or_else(|| Mark::Text(text.clone()), |id| Mark::Number(id.index())));
            }
            TermKind::Apply { production, .. } => self.ids([*production]),
            TermKind::Cell { cell, .. } => self.ids([*cell]),
            _ => {}
        }
    }
}
