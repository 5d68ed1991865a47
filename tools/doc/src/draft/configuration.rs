//! Draws a `configuration` as nested cells.

use itertools::Itertools;
use kite_frontend::definition::{self, CellId, Configuration, Key, Multiplicity};

use super::Writer;
use super::catalogue::declares;
use super::outline::{Comment, Outline, Part};
use super::term::{Side, Typesetter};
use crate::corpus::Reading;
use crate::model::{Block, Cell, Content, Relation, Style, Token};

/// Cells that are nested more deeply are drawn beside their parents.
const NESTING_LIMIT: usize = 8;

struct Drawing<'d> {
    reading: &'d Reading,
    configuration: &'d Configuration,
    code: &'d str,
    notes: Vec<(CellId, &'d Comment)>,
}

impl Writer<'_> {
    /// `None` if it was not parsed, since nothing imports its module.
    pub(super) fn configuration(&mut self, outline: &Outline, part: &Part) -> Option<Block> {
        let &(reading, configuration) = self.catalogue.configurations.get(&self.place(part))?;
        let own = reading.definition.cells.iter().filter(|(_, cell)| declares(configuration, cell));
        let starts = own.map(|(id, cell)| (cell.span.start as usize, id)).sorted().collect_vec();
        // A comment is about the last cell to open on its line, or else about the next.
        let notes = part.notes.iter().filter_map(|comment| {
            let next = starts.partition_point(|&(start, _)| start < comment.range.start);
            let position = if comment.trails { next.saturating_sub(1) } else { next };
            Some((starts.get(position).or(starts.last())?.1, comment))
        });
        let drawing = Drawing { reading, configuration, code: &outline.code, notes: notes.collect() };
        Some(Block::Configuration(self.cells(&drawing, &configuration.cells, NESTING_LIMIT)))
    }

    fn cells(&mut self, drawing: &Drawing, ids: &[CellId], room: usize) -> Vec<Cell> {
        let (reading, mut cells) = (drawing.reading, Vec::new());
        for &id in ids {
            let (cell, mut beside) = (&reading.definition.cells[id], Vec::new());
            let Some(target) = self.catalogue.cell(reading, id) else { continue };
            let content = match &cell.content {
                _ if !declares(drawing.configuration, cell) => Content::Elsewhere,
                definition::Content::Leaf { sort, initial } => {
                    let link = self.catalogue.sort_of(reading, *sort);
                    self.catalogue.record(link, Relation::Held, target);
                    let typesetter = Typesetter { catalogue: &self.catalogue, reading, code: drawing.code };
                    let sort = Token::new(&reading.definition.sorts[*sort].name, Style::Sort).to(link);
                    Content::Leaf { sort, initial: typesetter.text(initial, Side::Both) }
                }
                definition::Content::Parent { children, .. } if room == 0 => {
                    beside = self.cells(drawing, children, 0);
                    Content::Cells(Vec::new())
                }
                definition::Content::Parent { children, .. } => {
                    Content::Cells(self.cells(drawing, children, room - 1))
                }
            };
            let notes = self
                .notes(drawing.notes.iter().filter(|(about, _)| *about == id).map(|(_, comment)| *comment));
            cells.push(Cell { target, remark: remark(cell), notes, content });
            cells.extend(beside);
        }
        cells
    }
}

fn remark(cell: &definition::Cell) -> String {
    let multiplicity = match cell.multiplicity {
        Multiplicity::One => None,
        Multiplicity::Optional { .. } => Some("optional".to_owned()),
        Multiplicity::Many(collection) => {
            Some(format!("any number, in a {:?}", collection.kind).to_lowercase())
        }
    };
    let stream = cell.attributes.argument(Key::Stream).map(str::to_owned);
    let exit = cell.attributes.has(Key::Exit).then(|| "exit status".to_owned());
    [multiplicity, stream, exit].into_iter().flatten().join(", ")
}
