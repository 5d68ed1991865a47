//! Records what a rule defines, matches and uses, and which cells it reads and writes.

use std::collections::BTreeMap;

use kite_frontend::definition::{CellId, Definition, Key, Sentence, SentenceKind, Term, TermKind};

use super::Writer;
use crate::corpus::Reading;
use crate::model::{Relation, TargetId};

/// Where a term stands in its rule.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    /// In the body, outside any rewrite.
    Context,
    Left,
    Right,
    Condition,
}

/// The term that a sentence is about, without its casts and the cells that it reads.
fn redex(term: &Term) -> &Term {
    match &term.kind {
        TermKind::Rewrite(inner, _)
        | TermKind::Cast(_, inner)
        | TermKind::WithConfiguration { function: inner, .. } => redex(inner),
        _ => term,
    }
}

pub fn is_equation(definition: &Definition, sentence: &Sentence) -> bool {
    let defines = matches!(redex(&sentence.body).kind, TermKind::Apply { production, .. } if {
        let attributes = &definition.productions[production].attributes;
        attributes.has(Key::Function) || attributes.is_macro()
    });
    defines || sentence.attributes.has(Key::Simplification) || sentence.attributes.has(Key::Anywhere)
}

/// Whether it has a rewrite, other than that of a `#fun`.
pub fn rewrites(term: &Term) -> bool {
    match &term.kind {
        TermKind::Rewrite(..) => true,
        TermKind::Fun { argument, .. } => rewrites(argument),
        _ => term.subterms().into_iter().any(rewrites),
    }
}

fn ignores_content(content: &Term) -> bool {
    matches!(&redex(content).kind, TermKind::Variable(variable) if variable.name.starts_with('_'))
}

impl Writer<'_> {
    pub(super) fn record_uses(&mut self, reading: &Reading, sentence: &Sentence, rule: TargetId) {
        let (definition, root) = (&reading.definition, redex(&sentence.body));
        let is_equation = is_equation(definition, sentence);
        let defines = is_equation
            && sentence.kind == SentenceKind::Rule
            && !sentence.attributes.has(Key::Simplification);
        // A rule is listed once under each symbol, in the closest of its relations to it.
        let mut symbols: BTreeMap<TargetId, Relation> = BTreeMap::new();
        let mut names_cells = false;
        let conditions =
            sentence.requires.iter().chain(&sentence.ensures).map(|term| (term, Position::Condition));
        let mut pending: Vec<_> = conditions.chain([(&sentence.body, Position::Context)]).collect();
        while let Some((term, position)) = pending.pop() {
            let is_matched = matches!(position, Position::Context | Position::Left);
            let (used, relation) = match &term.kind {
                TermKind::Rewrite(left, right) if position == Position::Context => {
                    pending.extend([(&**left, Position::Left), (&**right, Position::Right)]);
                    continue;
                }
                TermKind::Apply { production, .. } => {
                    let relation = match is_matched {
                        _ if defines && std::ptr::eq(term, root) => Relation::Defined,
                        true if !definition.productions[*production].attributes.has(Key::Function) => {
                            Relation::Matched
                        }
                        _ => Relation::Used,
                    };
                    (self.catalogue.production(reading, *production), relation)
                }
                TermKind::Token(text) => (self.catalogue.token(reading, text, term.sort), Relation::Used),
                TermKind::Cast(..) => (self.catalogue.sort_of(reading, term.sort), Relation::Used),
                TermKind::Cell { cell, content, .. } => {
                    names_cells = true;
                    let is_replaced = matches!(position, Position::Left | Position::Right);
                    let writes = is_replaced || rewrites(content);
                    let reads = is_matched && !(writes && ignores_content(content));
                    let takes_all = matches!(redex(content).kind, TermKind::Variable(_));
                    let relations = [(reads, Relation::Read), (writes, Relation::Written)];
                    for (_, relation) in relations.into_iter().filter(|(holds, _)| *holds) {
                        let is_whole = takes_all || is_replaced && relation == Relation::Written;
                        self.record_cell(reading, *cell, relation, rule, is_whole);
                    }
                    (None, Relation::Used)
                }
                _ => (None, Relation::Used),
            };
            if let Some(used) = used {
                symbols.entry(used).and_modify(|known| *known = relation.min(*known)).or_insert(relation);
            }
            pending.extend(term.subterms().into_iter().map(|subterm| (subterm, position)));
        }
        symbols.into_iter().for_each(|(used, relation)| self.catalogue.record(used, relation, rule));

        // A step that names no cell works on the front of the main one.
        let main = definition.cells.iter().find(|(_, cell)| cell.attributes.has(Key::Maincell));
        if let Some((main, _)) = main.filter(|_| !names_cells && !is_equation) {
            [Relation::Read, Relation::Written]
                .into_iter()
                .for_each(|relation| self.record_cell(reading, main, relation, rule, false));
        }
    }

    /// What is done to a cell as a whole is done to every cell inside it.
    fn record_cell(
        &mut self,
        reading: &Reading,
        cell: CellId,
        relation: Relation,
        rule: TargetId,
        is_whole: bool,
    ) {
        let mut pending = vec![cell];
        while let Some(cell) = pending.pop() {
            self.catalogue.record(self.catalogue.cell(reading, cell), relation, rule);
            pending.extend(reading.definition.cells[cell].children().iter().filter(|_| is_whole));
        }
    }
}
