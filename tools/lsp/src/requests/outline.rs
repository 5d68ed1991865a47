//! Lists what a file declares, each thing inside the one whose text holds it.

use std::cmp::Reverse;

use kcore::{FileId, Span};
use kite_frontend::index::origins::sort_name;
use kite_frontend::index::{self, Entity, Index};
use kite_frontend::written::Entry;
use kite_frontend::written::ast::{Bubble, BubbleKind, Declaration};
use lsp_types::{DocumentSymbolParams, DocumentSymbolResponse, SymbolKind};
use serde_json::{Value, json};

use super::abridged;
use crate::analysis::Reading;
use crate::capabilities::Client;
use crate::workspace::Workspace;

/// Below this depth, cells are listed side by side.
const DEPTH_LIMIT: usize = 32;

struct Item {
    name: String,
    kind: SymbolKind,
    whole: Span,
    selection: Span,
}

/// The items are built as JSON, since their Rust types cannot be made without naming a deprecated field.
pub fn outline(
    workspace: &mut Workspace,
    client: &Client,
    params: DocumentSymbolParams,
) -> Option<DocumentSymbolResponse> {
    let (analysis, file) = workspace.document(&params.text_document.uri)?;
    let reading = analysis.reading();
    let mut items = items(reading, file);
    items.retain(|item| !item.name.is_empty());
    items.sort_by_key(|item| (item.whole.start, Reverse(item.whole.end)));
    if client.nests_symbols() {
        return serde_json::from_value(nested(reading, &items, 0)).ok().map(DocumentSymbolResponse::Nested);
    }
    let flat = items.iter().map(|item| {
        let location = json!({ "uri": params.text_document.uri, "range": reading.files.range(item.whole) });
        json!({ "name": item.name, "kind": item.kind, "location": location })
    });
    serde_json::from_value(flat.collect()).ok().map(DocumentSymbolResponse::Flat)
}

fn nested(reading: &Reading, mut items: &[Item], depth: usize) -> Value {
    let mut level = Vec::new();
    while let [item, rest @ ..] = items {
        let inside =
            rest.iter().take_while(|other| depth < DEPTH_LIMIT && other.whole.end <= item.whole.end).count();
        level.push(json!({
            "name": item.name,
            "kind": item.kind,
            "range": reading.files.range(item.whole),
            "selectionRange": reading.files.range(item.selection),
            "children": nested(reading, &rest[..inside], depth + 1),
        }));
        items = &rest[inside..];
    }
    level.into()
}

fn items(reading: &Reading, file: FileId) -> Vec<Item> {
    let (index, mut items) = (&reading.index, Vec::new());
    for entry in &reading.written.entries[file] {
        let Entry::Module(module) = entry else { continue };
        let name = module.name.text.clone();
        items.push(Item { name, kind: SymbolKind::MODULE, whole: module.span, selection: module.name.span });
        items.extend(module.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Sort { sort, span, .. }
            | Declaration::Synonym { name: sort, span, .. }
            | Declaration::Productions { sort, span, .. } => Some(Item {
                name: sort_name(sort),
                kind: SymbolKind::CLASS,
                whole: *span,
                selection: sort.span,
            }),
            Declaration::Bubble(bubble) => Some(sentence(index, bubble)),
            _ => None,
        }));
    }
    for (entity, declared) in index.declarations.iter().filter(|(_, declared)| declared.whole.file == file) {
        let (name, kind) = match entity {
            Entity::Cell(name) => (format!("<{name}>"), SymbolKind::FIELD),
            Entity::Symbol(production) => {
                let symbol = &index.symbols[production];
                let is_constructor = symbol.kind == index::SymbolKind::Constructor;
                (
                    abridged(index.text(symbol.items)),
                    if is_constructor { SymbolKind::CONSTRUCTOR } else { SymbolKind::FUNCTION },
                )
            }
            _ => continue,
        };
        items.push(Item { name, kind, whole: declared.whole, selection: declared.name });
    }
    items
}

fn sentence(index: &Index, bubble: &Bubble) -> Item {
    let keyword =
        index.text(bubble.span).split(|next: char| !next.is_alphabetic()).next().unwrap_or_default();
    let (name, kind) = match (bubble.kind, &bubble.label) {
        (BubbleKind::Configuration, _) => (keyword.to_owned(), SymbolKind::CLASS),
        (_, Some(label)) => (format!("{keyword} [{label}]"), SymbolKind::METHOD),
        (_, None) => (abridged(index.text(bubble.span)), SymbolKind::METHOD),
    };
    Item {
        name,
        kind,
        whole: bubble.span,
        selection: Span { end: bubble.span.start + keyword.len() as u32, ..bubble.span },
    }
}
