//! Reads the tree of cells out of parsed `configuration` sentences, and roots it in `<generatedTop>`.

use itertools::Itertools;
use kcore::{Diagnostic, Span};

use super::attributes;
use super::cell_syntax::{self, Blueprint, Inside};
use super::generated::Origin;
use crate::definition::{
    Attributes, CellId, Configuration, Definition, Form, Key, ModuleId, Place, SortId, Term, TermKind,
};
use crate::escapes::unquote;
use crate::outer::ast;
use crate::sentence::Clauses;

const TOP: &str = "generatedTop";
const COUNTER: &str = "generatedCounter";

/// Declares [`CellId::COUNTER`], which must be the first cell.
pub fn counter(definition: &mut Definition) -> Result<CellId, Diagnostic> {
    let origin = main_origin(definition);
    let initial = Term { kind: TermKind::Token("0".to_owned()), sort: SortId::INT, span: origin.span };
    let inside = Inside::Leaf { sort: SortId::INT, initial };
    cell_syntax::declare(
        definition,
        Blueprint { name: COUNTER, attributes: Attributes::default(), inside, origin },
    )
}

/// Declares the top cell, around the one configuration that no other includes. As in K, a sentence with
/// several outermost cells is that one even if others are left over. Among several, the
/// one with the `chosen` cell is taken. The cells that monitors declare go beside it.
pub fn top(definition: &mut Definition, chosen: Option<&str>) -> Result<CellId, Diagnostic> {
    let modules = definition.imported([definition.main_module]);
    let monitored = definition.imported([definition.monitored_module]);
    let (mut outermost, mut beside): (Vec<Vec<CellId>>, Vec<CellId>) = Default::default();
    for module in &modules {
        for Configuration { cells, .. } in &definition.modules[*module].configurations {
            outermost
                .iter_mut()
                .chain([&mut beside])
                .for_each(|earlier| earlier.retain(|cell| !cells.contains(cell)));
            let own = cells.iter().copied().filter(|&cell| definition.cells[cell].parent.is_none());
            match monitored.contains(module) {
                true => outermost.push(own.collect()),
                false => beside.extend(own),
            }
        }
    }
    let least = if outermost.iter().any(|cells| cells.len() > 1) { 2 } else { 1 };
    outermost.retain(|cells| cells.len() >= least);
    let is_chosen = |&cell: &CellId| {
        let cell = &definition.cells[cell];
        chosen.is_some_and(|name| name == cell.name || name == definition.sorts[cell.sort].name)
    };
    if outermost.iter().flatten().any(is_chosen) {
        outermost.retain(|cells| cells.iter().any(is_chosen));
    }
    if let [first, .., last] = outermost.as_slice() {
        let (first, last) = (&definition.cells[first[0]], &definition.cells[last[0]]);
        return Err(Diagnostic::error("the definition has more than one outermost configuration")
            .at(last.span)
            .label(first.span, "this one is not inside it")
            .note(format!(
                "include one in the other, as `<{}/>`, or choose one, as with `--top-cell {}`",
                first.name, last.name
            )));
    }
    let mut children = outermost.pop().unwrap_or_default();
    children.extend(beside);
    children.push(CellId::COUNTER);
    let (origin, inside) = (main_origin(definition), Inside::Children(children));
    cell_syntax::declare(
        definition,
        Blueprint { name: TOP, attributes: Attributes::default(), inside, origin },
    )
}

fn main_origin(definition: &Definition) -> Origin {
    let (module, span) = (definition.main_module, definition.modules[definition.main_module].span);
    Origin { module, span: Span { end: span.start + "module".len() as u32, ..span } }
}

/// Declares the cells of one sentence of `module`.
pub fn configuration(
    definition: &mut Definition,
    module: ModuleId,
    bubble: &ast::Bubble,
    clauses: Clauses,
    diagnostics: &mut Vec<Diagnostic>,
) {
    if let Some(requires) = &clauses.requires {
        diagnostics
            .push(Diagnostic::error("a configuration cannot have a `requires` clause").at(requires.span));
    }
    let imported = definition.imported([module]);
    let shared = attributes::resolve(&bubble.attributes, Place::Production, diagnostics);
    let mut reader = Reader { definition, module, imported, shared, diagnostics };
    let cells = reader.cells(&clauses.body);
    definition.modules[module].configurations.push(Configuration {
        cells,
        ensures: clauses.ensures,
        span: bubble.span,
    });
}

struct Reader<'r> {
    definition: &'r mut Definition,
    module: ModuleId,
    imported: Vec<ModuleId>,
    /// The attributes of the sentence, which all its cells get.
    shared: Attributes,
    diagnostics: &'r mut Vec<Diagnostic>,
}

impl Reader<'_> {
    fn form<'t>(&self, term: &'t Term) -> Option<(Form, &'t [Term])> {
        let TermKind::Apply { production, arguments, .. } = &term.kind else { return None };
        Some((self.definition.productions[*production].form()?, arguments))
    }

    fn cells(&mut self, term: &Term) -> Vec<CellId> {
        let parts = if let TermKind::Cells(parts) = &term.kind { parts } else { std::slice::from_ref(term) };
        let mut cells: Vec<CellId> = Vec::new();
        for part in parts {
            match self.cell(part) {
                Ok(cell) if cells.contains(&cell) => self.diagnostics.push(self.repeated(cell, part.span)),
                Ok(cell) => cells.push(cell),
                Err(error) => self.diagnostics.push(error),
            }
        }
        cells
    }

    fn cell(&mut self, term: &Term) -> Result<CellId, Diagnostic> {
        match self.form(term) {
            Some((Form::CellDeclaration, [open, properties, content, close])) => {
                if text(open) != text(close) {
                    let error = Diagnostic::error(format!(
                        "expected `</{}>`, found `</{}>`",
                        text(open),
                        text(close)
                    ));
                    return Err(error.at(close.span).label(open.span, "the cell opens here"));
                }
                self.declaration(open, properties, content, term.span)
            }
            Some((Form::ExternalCell, [name])) => self.external(name),
            _ => Err(Diagnostic::error("expected a cell, such as `<name> content </name>`").at(term.span)),
        }
    }

    fn declaration(
        &mut self,
        name: &Term,
        properties: &Term,
        content: &Term,
        span: Span,
    ) -> Result<CellId, Diagnostic> {
        let is_cell = |form| matches!(form, Form::CellDeclaration | Form::ExternalCell);
        let mut attributes = self.properties(properties);
        let inside = if matches!(content.kind, TermKind::Cells(_))
            || self.form(content).is_some_and(|(form, _)| is_cell(form))
        {
            Inside::Children(self.cells(content))
        } else {
            self.check_leaf(content)?;
            let is_computation = text(name) == "k" || attributes.has(Key::Maincell);
            Inside::Leaf {
                sort: if is_computation { SortId::K } else { content.sort },
                initial: content.clone(),
            }
        };
        if [TOP, COUNTER].contains(&text(name)) {
            return Err(
                Diagnostic::error(format!("the cell name `{}` is reserved", text(name))).at(name.span)
            );
        }
        let sort = cell_syntax::sort_name(text(name));
        if let Some(earlier) = self.find(|other| cell_syntax::sort_name(other) == sort) {
            return Err(self.repeated(earlier, name.span));
        }
        if text(name) == "k" && !attributes.has(Key::Maincell) {
            attributes.0.extend(attributes::generated(&[(Key::Maincell, "")], name.span).0);
        }
        let origin = Origin { module: self.module, span };
        cell_syntax::declare(self.definition, Blueprint { name: text(name), attributes, inside, origin })
    }

    fn check_leaf(&self, content: &Term) -> Result<(), Diagnostic> {
        let mut fault = None;
        content.walk(&mut |part| {
            if self.form(part).is_some() {
                fault.get_or_insert(
                    Diagnostic::error("a cell cannot be declared inside a term").at(part.span),
                );
            } else if matches!(part.kind, TermKind::Rewrite(..)) {
                fault.get_or_insert(Diagnostic::error("a configuration cannot have a rewrite").at(part.span));
            }
        });
        fault.map_or(Ok(()), Err)
    }

    fn external(&self, name: &Term) -> Result<CellId, Diagnostic> {
        let visible = |cell: &CellId| self.imported.contains(&self.definition.cells[*cell].module);
        match self.find(|other| other == text(name)).filter(visible).filter(|&cell| cell != CellId::COUNTER) {
            Some(cell) if self.definition.cells[cell].parent.is_some() => Err(self.repeated(cell, name.span)),
            Some(cell) => Ok(cell),
            None => {
                Err(Diagnostic::error(format!("no imported module declares the cell `<{}>`", text(name)))
                    .at(name.span))
            }
        }
    }

    fn find(&self, is_wanted: impl Fn(&str) -> bool) -> Option<CellId> {
        self.definition.cells.iter().find(|(_, cell)| is_wanted(&cell.name)).map(|(id, _)| id)
    }

    fn repeated(&self, cell: CellId, span: Span) -> Diagnostic {
        let cell = &self.definition.cells[cell];
        let error = Diagnostic::error(format!("the cell `<{}>` is in the configuration twice", cell.name));
        error.at(span).label(cell.span, "it is declared here")
    }

    fn properties(&mut self, mut list: &Term) -> Attributes {
        let mut written = Vec::new();
        while let Some((_, [key, value, rest])) = self.form(list) {
            let argument = unquote(text(value)).unwrap_or_else(|| text(value).trim_matches('"').to_owned());
            written.push(ast::Attribute {
                key: text(key).to_owned(),
                argument,
                span: key.span.to(value.span),
            });
            list = rest;
        }
        let mut attributes = attributes::resolve(&written, Place::Production, self.diagnostics);
        let shared = self.shared.0.iter().filter(|shared| !attributes.has(shared.key)).cloned().collect_vec();
        attributes.0.extend(shared);
        attributes
    }
}

fn text(token: &Term) -> &str {
    if let TermKind::Token(text) = &token.kind { text } else { "" }
}
