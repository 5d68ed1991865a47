//! The faults in a sentence's cells: one that is unknown, one that is not closed, and one that is left out.

use itertools::Itertools;
use kcore::Diagnostic;

use super::names::name_after;
use super::{Cause, SentenceParser};
use crate::definition::{Cell, Content, ModuleId, Role};
use crate::grammar::sentences::Purpose;
use crate::parser::{Evidence, Faulty, Repair};
use crate::spelling::{self, alternatives};

impl<'d> SentenceParser<'d> {
    /// The cells that this module's sentences can name.
    fn cells(&self) -> impl Iterator<Item = &'d Cell> + Clone {
        self.productions().filter_map(|production| match production.role {
            Role::Cell(cell) => Some(&self.definition.cells[cell]),
            _ => None,
        })
    }

    pub(super) fn unknown_cell(&self, faulty: &Faulty) -> Option<Cause> {
        let (range, name) = name_after(faulty, '<', &['/'])?;
        let known = self.cells().map(|cell| cell.name.as_str());
        let is_tag = self.purpose != Purpose::Configurations && faulty.text[range.end..].starts_with('>');
        if !is_tag || known.clone().contains(name) {
            return None;
        }
        let tag = faulty.place(&(range.start..range.end + 1));
        let declares =
            |&id: &ModuleId| self.definition.modules[id].cell_names.iter().any(|cell| cell == name);
        let mut hidden = self.definition.modules.ids().filter(|id| !self.grammar.scope.modules.contains(id));
        if let Some(home) = hidden.find(declares) {
            let error = Diagnostic::error(format!("`<{name}>` needs a module that is not imported")).at(tag);
            return Some(Cause {
                error: self.definition.advise_import(error, home, self.module),
                needs: Some(home),
            });
        }
        let error = Diagnostic::error(format!("this module has no cell `<{name}>`")).at(tag);
        let listed =
            known.clone().filter(|name| !name.starts_with("generated")).map(|name| format!("`<{name}>`"));
        let error = match (spelling::nearest(name, known), listed.collect_vec()) {
            (Some(meant), _) => error.note(format!("did you mean `<{meant}>`?")),
            (None, listed) => {
                let choice =
                    (!listed.is_empty()).then(|| format!("a rule here can name {}", alternatives(listed, 8)));
                let error = choice.into_iter().fold(error, Diagnostic::note);
                error.note("declare it in a `configuration`, or import the module that does")
            }
        };
        Some(Cause { error, needs: None })
    }

    /// In a configuration, the first cell whose tag has no partner.
    pub(super) fn unclosed_cell(&self, faulty: &Faulty) -> Option<Diagnostic> {
        let is_closed = |index: usize| {
            let name = faulty.word(index + 1);
            faulty.word(index + 2) == "/>"
                || faulty.text[faulty.lexemes[index].range.end..].contains(&format!("</{name}"))
        };
        let is_tag = |index: usize| faulty.word(index) == "<" && faulty.runs(index, 2).len() == 2;
        let mut tags =
            (0..faulty.fault).filter(|&index| self.purpose == Purpose::Configurations && is_tag(index));
        let index = tags.find(|&index| !is_closed(index))?;
        let name = faulty.word(index + 1);
        let error = Diagnostic::error(format!("the cell `<{name}>` is never closed"));
        Some(error.label(
            faulty.place(&faulty.runs(index, 2)[1]),
            format!("expected `</{name}>` after its content"),
        ))
    }

    /// The stretch of a rule's body that is nearest to the fault, among those that stand where only cells can.
    fn loose_terms(&self, faulty: &Faulty) -> Option<(usize, usize)> {
        let cell = |index: usize| {
            let name = faulty.word(index).strip_prefix('<')?.strip_suffix('>')?;
            self.cells().find(|cell| cell.name == name.trim_start_matches('/'))
        };
        let (mut open, mut stretches) = (Vec::<&Cell>::new(), vec![Vec::new()]);
        for index in
            (0..faulty.lexemes.len()).take_while(|&at| !matches!(faulty.word(at), "requires" | "ensures"))
        {
            match cell(index) {
                Some(_) if faulty.word(index).starts_with("</") => _ = open.pop()?,
                Some(cell) => open.push(cell),
                None if open.last().is_some_and(|cell| cell.children().is_empty()) => continue,
                None => {
                    stretches.last_mut()?.push(index);
                    continue;
                }
            }
            stretches.push(Vec::new());
        }
        let is_term =
            |&index: &usize| !matches!(faulty.word(index), "..." | "(" | ")" | "[" | "]" | "=>" | ".Bag");
        let loose = stretches.iter().filter(|stretch| stretch.iter().any(is_term));
        let nearest =
            loose.min_by_key(|stretch| stretch.iter().map(|index| index.abs_diff(faulty.fault)).min())?;
        (open.is_empty() && (stretches.len() > 1 || faulty.text.contains("...")))
            .then(|| (nearest[0], nearest[nearest.len() - 1]))
    }

    /// Puts what stands among cells in one that the rule does not name.
    pub(super) fn missing_cells(&self, faulty: &Faulty) -> Vec<Repair> {
        let Some((first, last)) = self.loose_terms(faulty) else { return Vec::new() };
        let range = faulty.lexemes[first].range.start..faulty.lexemes[last].range.end;
        let is_free = |cell: &&Cell| {
            matches!(cell.content, Content::Leaf { .. }) && !faulty.text.contains(&format!("<{}>", cell.name))
        };
        // Anything fits in `<k>`, so it is the first guess only for what comes first.
        let cells = self.cells().filter(is_free).sorted_by_key(|cell| (cell.name == "k") != (first == 0));
        let wrap = |cell: &Cell| {
            let (open, close) = (format!("<{}>", cell.name), format!("</{}>", cell.name));
            let cause = Diagnostic::error("this needs a cell around it").at(faulty.place(&range));
            Repair {
                cause: cause.note(format!("`{open}` and `{close}` would fit, for example")),
                edits: vec![
                    (range.start..range.start, open + " "),
                    (range.end..range.end, format!(" {close}")),
                ],
                evidence: Evidence::Cure,
            }
        };
        cells.map(wrap).collect()
    }
}
