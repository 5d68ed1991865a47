//! The index that a page searches. It is a script, since a page from `file://` cannot fetch data.

use kcore::Table;
use serde::Serialize;

use crate::model::{Block, Division, Document, Kind, TargetId, plain};

#[derive(Serialize)]
struct Entry<'d> {
    name: &'d str,
    kind: String,
    number: &'d str,
    /// The title of its page.
    page: &'d str,
    address: String,
    standard: bool,
    /// The prose of a section, or the notes on a declaration.
    text: &'d str,
}

pub fn script(document: &Document) -> String {
    let mut texts: Table<TargetId, String> = document.targets.ids().map(|_| String::new()).collect();
    document.pages.values().for_each(|page| gather(&page.blocks, &mut { page.target }, &mut texts));
    let entries =
        document.targets.iter().filter(|(_, target)| ![Kind::Alternative, Kind::Note].contains(&target.kind));
    let entries = entries.map(|(id, target)| {
        let page = &document.pages[target.page];
        Entry {
            name: &target.name,
            kind: target.kind.name(),
            number: &target.number,
            page: &document.targets[page.target].name,
            address: document.address(id, None, "html"),
            standard: page.division == Division::Standard,
            text: texts[id].trim(),
        }
    });
    let entries = serde_json::to_string(&entries.collect::<Vec<_>>()).unwrap_or_default();
    format!("var kiteIndex = {};\n", entries.replace('<', "\\u003c"))
}

fn gather(blocks: &[Block], section: &mut TargetId, texts: &mut Table<TargetId, String>) {
    for block in blocks {
        match block {
            Block::Heading { target, .. } => *section = *target,
            Block::Paragraph(content) => texts[*section].extend([plain(content), " ".to_owned()]),
            Block::List { items, .. } => items.iter().for_each(|item| gather(item, section, texts)),
            Block::Quote(blocks) | Block::Note { blocks, .. } => gather(blocks, section, texts),
            Block::Table(grid) => {
                texts[*section].extend(grid.rows.iter().flatten().map(|cell| plain(cell) + " "))
            }
            Block::Rules(rules) => rules.iter().for_each(|rule| texts[rule.target] = plain(&rule.notes)),
            Block::Grammar(lines) => {
                lines
                    .iter()
                    .for_each(|line| texts[*line.declares.last().unwrap_or(section)] += &plain(&line.notes));
            }
            _ => {}
        }
    }
}
