//! Goes from a name to its declaration, and to its other mentions.

use std::path::Path;

use itertools::Itertools;
use kcore::{FileId, Span};
use kite_frontend::canonical;
use kite_frontend::index::Entity;
use lsp_types::{
    DocumentHighlight, DocumentHighlightParams, GotoDefinitionParams, GotoDefinitionResponse, Location,
    ReferenceParams,
};

use super::Pointed;
use crate::analysis::Reading;
use crate::files::Files;
use crate::workspace::Workspace;

pub fn definition(workspace: &mut Workspace, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let Pointed { analysis, mention } = Pointed::at(workspace, &params.text_document_position_params)?;
    let Reading { files, index, .. } = analysis.reading();
    let span = match &mention.entity {
        Entity::File(name) => Span::new(required(files, name, mention.span.file)?, 0..0),
        entity => index.declarations.get(entity)?.name,
    };
    workspace.location(files, span).map(GotoDefinitionResponse::Scalar)
}

/// The file beside `from`, or else one that was found elsewhere under that name.
fn required(files: &Files, name: &str, from: FileId) -> Option<FileId> {
    let beside = files.find(&canonical(&files.path(from)?.with_file_name(name)));
    let is_named = |&file: &FileId| {
        files
            .path(file)
            .is_some_and(|path| path.with_extension("").ends_with(Path::new(name).with_extension("")))
    };
    beside
        .filter(|&file| file != from)
        .or_else(|| files.sources.ids().rev().filter(|&file| file != from).find(is_named))
}

/// A notation of several pieces is listed once, at its first.
pub fn references(workspace: &mut Workspace, params: ReferenceParams) -> Option<Vec<Location>> {
    let pointed = Pointed::at(workspace, &params.text_document_position)?;
    let index = &pointed.analysis.reading().index;
    let name = index.text(index.declarations.get(&pointed.mention.entity)?.name);
    let mut locations = Vec::new();
    for analysis in pointed.analyses(workspace, &[name]) {
        let reading = analysis.reading();
        let Some(entity) = pointed.entity_in(reading) else { continue };
        let Some(declared) = reading.index.declarations.get(&entity) else { continue };
        let firsts = reading
            .index
            .of(&entity)
            .filter(|mention| mention.part == declared.part && reading.can_see(mention));
        let wanted =
            firsts.filter(|mention| params.context.include_declaration || mention.span != declared.name);
        let mut spans = wanted.map(|mention| mention.span).collect_vec();
        spans.sort_by_key(|span| reading.files.is_built_in(span.file));
        for (file, spans) in &spans.into_iter().chunk_by(|span| span.file) {
            let Some(uri) = reading.files.reveal(file).and_then(|path| workspace.uri(path)) else { continue };
            locations.extend(spans.map(|span| Location::new(uri.clone(), reading.files.range(span))));
        }
    }
    Some(
        locations
            .into_iter()
            .unique_by(|location| (location.uri.to_string(), location.range.start))
            .collect(),
    )
}

pub fn occurrences(
    workspace: &mut Workspace,
    params: DocumentHighlightParams,
) -> Option<Vec<DocumentHighlight>> {
    let Pointed { analysis, mention } = Pointed::at(workspace, &params.text_document_position_params)?;
    let Reading { files, index, .. } = analysis.reading();
    index.declarations.get(&mention.entity)?;
    let same = index.in_file(mention.span.file).iter().filter(|other| other.entity == mention.entity);
    Some(same.map(|other| DocumentHighlight { range: files.range(other.span), kind: None }).collect())
}
