//! The changes to text that a rename makes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use kite_frontend::index::origins::cell_sort_name;
use kite_frontend::index::{Entity, Index, Mention};
use lsp_types::{
    DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextEdit,
    WorkspaceEdit,
};

use crate::analysis::Analysis;
use crate::capabilities::Client;
use crate::requests::Pointed;
use crate::workspace::Workspace;

pub struct Edits(BTreeMap<PathBuf, FileEdits>);

struct FileEdits {
    text: Arc<str>,
    /// By the bytes that each replaces.
    edits: BTreeMap<(usize, usize), TextEdit>,
}

/// The stem of the names that K derives from `name`.
pub fn derived(entity: &Entity, name: &str) -> String {
    if matches!(entity, Entity::Cell(_)) { cell_sort_name(name) } else { name.to_owned() }
}

impl Edits {
    /// Fails if some mention is only a guess in every analysis.
    pub fn new(pointed: &Pointed, analyses: &[Rc<Analysis>], old: &str, new: &str) -> Result<Edits, String> {
        let (mut all, mut guesses, mut known) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
        for reading in analyses.iter().map(|analysis| analysis.reading()) {
            let Some(entity) = pointed.entity_in(reading) else { continue };
            for (file, path) in reading.files.own() {
                for mention in reading.index.in_file(file).iter().filter(|mention| reading.can_see(mention)) {
                    let (span, text) = (mention.span, reading.index.text(mention.span));
                    if mention.is_guess {
                        // Its sentence may as well mean another thing of the same spelling.
                        let is_local = matches!(entity, Entity::Variable(..));
                        let is_like = text == old
                            && std::mem::discriminant(&mention.entity) == std::mem::discriminant(&entity);
                        guesses.extend(
                            (is_like && !is_local).then(|| ((path, span.start), reading.files.place(span))),
                        );
                        continue;
                    }
                    known.insert((path, span.start));
                    let is_same_terminal =
                        !matches!(entity, Entity::Symbol(_)) || mention.part == pointed.mention.part;
                    if mention.entity == entity && is_same_terminal {
                        let edit = TextEdit::new(
                            reading.files.range(span),
                            replacement(&reading.index, mention, old, new),
                        );
                        let fresh = || FileEdits {
                            text: reading.files.sources[file].text.clone(),
                            edits: BTreeMap::new(),
                        };
                        all.entry(path.to_owned())
                            .or_insert_with(fresh)
                            .edits
                            .insert((span.start as usize, span.end as usize), edit);
                    }
                }
            }
        }
        match guesses.into_iter().find(|(place, _)| !known.contains(place)) {
            Some((_, place)) => Err(format!(
                "cannot rename `{old}`: it may be used in a sentence that does not parse ({place})"
            )),
            None => Ok(Edits(all)),
        }
    }

    /// What each file would become.
    pub fn texts(&self) -> impl Iterator<Item = (PathBuf, Arc<str>)> {
        self.0.iter().map(|(path, FileEdits { text, edits })| {
            let (mut changed, mut copied) = (String::new(), 0);
            for (&(start, end), edit) in edits {
                changed.extend([&text[copied..start], &edit.new_text]);
                copied = end;
            }
            (path.clone(), (changed + &text[copied..]).into())
        })
    }

    pub fn for_editor(self, workspace: &Workspace, client: &Client) -> WorkspaceEdit {
        let files = self.0.into_iter().filter_map(|(path, file)| {
            let version = workspace.documents.get(&path).map(|document| document.version);
            Some((
                OptionalVersionedTextDocumentIdentifier { uri: workspace.uri(&path)?, version },
                file.edits.into_values(),
            ))
        });
        if !client.checks_versions() {
            return WorkspaceEdit::new(
                files.map(|(document, edits)| (document.uri, edits.collect())).collect(),
            );
        }
        let edits = files.map(|(text_document, edits)| TextDocumentEdit {
            text_document,
            edits: edits.map(OneOf::Left).collect(),
        });
        WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(edits.collect())),
            ..Default::default()
        }
    }
}

fn replacement(index: &Index, mention: &Mention, old: &str, new: &str) -> String {
    let text = index.text(mention.span);
    let is_quoted =
        index.code[mention.span.file][..mention.span.start as usize].ends_with('"') && mention.sort.is_none();
    match &mention.entity {
        Entity::Cell(_) if text == old => new.to_owned(),
        Entity::Cell(_) => text
            .replacen(&cell_sort_name(old), &cell_sort_name(new), 1)
            .replacen(&format!("<{old}>"), &format!("<{new}>"), 1)
            .replacen(&format!("</{old}>"), &format!("</{new}>"), 1),
        Entity::Symbol(_) if is_quoted => new.replace('\\', "\\\\").replace('"', "\\\""),
        _ => new.to_owned(),
    }
}
