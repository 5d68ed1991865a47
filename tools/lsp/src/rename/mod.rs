//! Renames something in every definition and specification that sees it. The edit is first tried on copies of the
//! texts, and is refused unless each of those then loads and has the same [shape](shape).

mod edits;
mod shape;

use std::rc::Rc;

use itertools::Itertools;
use kcore::Span;
use kite_frontend::Backend;
use kite_frontend::index::{Entity, lexemes};
use kite_frontend::written::Entry;
use lsp_types::{PrepareRenameResponse, RenameParams, TextDocumentPositionParams, WorkspaceEdit};

use crate::analysis::{Analysis, Reading};
use crate::capabilities::Client;
use crate::requests::Pointed;
use crate::survey::ENTRY_LIMIT;
use crate::workspace::Workspace;
use edits::Edits;

pub struct Renamed {
    pub edit: WorkspaceEdit,
    /// What the user may have to change by hand.
    pub cautions: Vec<String>,
}

/// The errors here are for the user to read.
pub fn prepare(
    workspace: &mut Workspace,
    at: &TextDocumentPositionParams,
) -> Result<PrepareRenameResponse, String> {
    let pointed = renameable(workspace, at)?;
    let range = pointed.analysis.reading().files.range(pointed.mention.span);
    Ok(PrepareRenameResponse::RangeWithPlaceholder { range, placeholder: name(&pointed).to_owned() })
}

pub fn rename(workspace: &mut Workspace, client: &Client, params: RenameParams) -> Result<Renamed, String> {
    let pointed = renameable(workspace, &params.text_document_position)?;
    let (old, new, entity) = (name(&pointed), params.new_name.as_str(), &pointed.mention.entity);
    if new.is_empty() || new.contains(char::is_whitespace) {
        return Err("a name cannot be empty or have spaces".into());
    }
    refuse_reserved(entity, new)?;
    let is_local = matches!(entity, Entity::Variable(..));
    let mut analyses =
        pointed.analyses(workspace, &[old, new, &edits::derived(entity, old), &edits::derived(entity, new)]);
    if workspace.survey.is_partial && !is_local {
        return Err(format!(
            "the workspace has more than {ENTRY_LIMIT} files, so some uses might be missed: open a smaller folder"
        ));
    }
    for analysis in analyses.clone().iter().filter(|analysis| leaves_modules_out(analysis)) {
        let mut other = analysis.subject.clone();
        other.options.backend =
            if other.options.backend == Backend::Concrete { Backend::Symbolic } else { Backend::Concrete };
        // It may not be meant for that backend. Any mention that is then left without a parse stops the rename.
        analyses.extend(Some(workspace.analysis(other)).filter(|other| other.errors().next().is_none()));
    }
    if let Some(error) = analyses.iter().filter(|_| !is_local).find_map(|analysis| first_error(analysis)) {
        return Err(format!("cannot rename while there are errors: {error}"));
    }
    let edits = Edits::new(&pointed, &analyses, old, new)?;
    let mut buffers = workspace.survey.buffers.clone();
    buffers.extend(edits.texts());
    for before in &analyses {
        compare(
            before,
            &Analysis::new(before.subject.clone(), buffers.clone(), workspace.library.as_deref()),
            new,
        )?;
    }
    Ok(Renamed { edit: edits.for_editor(workspace, client), cautions: cautions(&pointed, &analyses) })
}

fn renameable(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Result<Pointed, String> {
    let pointed = Pointed::at(workspace, at).ok_or("there is nothing here to rename")?;
    let (Reading { files, index, .. }, mention) = (pointed.analysis.reading(), &pointed.mention);
    let declared = index.declarations.get(&mention.entity).ok_or("there is nothing here to rename")?;
    if files.is_built_in(declared.name.file) {
        return Err(format!("`{}` is built in", index.text(declared.name)));
    }
    if mention.is_guess {
        return Err("cannot rename in a sentence that does not parse".into());
    }
    refuse_reserved(&mention.entity, name(&pointed))?;
    Ok(pointed)
}

fn name(pointed: &Pointed) -> &str {
    match &pointed.mention.entity {
        Entity::Cell(name) => name,
        _ => pointed.analysis.reading().index.text(pointed.mention.span),
    }
}

/// These names mean something to K by their spelling alone.
fn refuse_reserved(entity: &Entity, name: &str) -> Result<(), String> {
    let is_reserved = match entity {
        Entity::Sort(_) => name.starts_with('#') || name == "KResult",
        Entity::Variable(..) => ["HOLE", "HERE", "THIS_CONFIGURATION"].contains(&name),
        Entity::Module(_) => name.ends_with("-PROGRAM-PARSING"),
        Entity::Cell(_) => name == "k",
        _ => false,
    };
    if is_reserved { Err(format!("K gives the name `{name}` a meaning of its own")) } else { Ok(()) }
}

/// Whether some of the user's modules are for the other backend.
fn leaves_modules_out(analysis: &Analysis) -> bool {
    let reading = analysis.reading();
    let is_left_out = |entry: &Entry| match (entry, reading.definition()) {
        (Entry::Module(module), Some(definition)) => definition.find_module(&module.name.text).is_none(),
        _ => false,
    };
    analysis.subject.specification.is_none()
        && reading.files.own().flat_map(|(file, _)| &reading.written.entries[file]).any(is_left_out)
}

fn first_error(analysis: &Analysis) -> Option<String> {
    let error = analysis.errors().next()?;
    let place = error.labels.first().map(|label| format!(" ({})", analysis.files.place(label.span)));
    Some(format!("{}{}", error.message, place.unwrap_or_default()))
}

fn compare(before: &Analysis, after: &Analysis, new: &str) -> Result<(), String> {
    if let Some(error) = first_error(after).filter(|_| after.errors().count() > before.errors().count()) {
        return Err(format!("`{new}` would break the definition: {error}"));
    }
    let shape = |analysis: &Analysis| (analysis.rule_count, analysis.reading().definition().map(shape::of));
    if shape(before) != shape(after) {
        return Err(format!(
            "`{new}` would change what the definition means: the name is taken, or has a meaning of its own"
        ));
    }
    Ok(())
}

fn cautions(pointed: &Pointed, analyses: &[Rc<Analysis>]) -> Vec<String> {
    let (old, mut cautions) = (name(pointed), Vec::new());
    let reading = pointed.analysis.reading();
    if let (Entity::Symbol(span), Some(definition)) = (&pointed.mention.entity, reading.definition()) {
        let of_programs = definition.imported([definition.syntax_module]);
        if definition
            .productions
            .values()
            .any(|production| production.span == *span && of_programs.contains(&production.module))
        {
            cautions.push(format!("programs can use `{old}`, and they are not changed"));
        }
    }
    if !matches!(pointed.mention.entity, Entity::Variable(..)) && old.contains(char::is_alphanumeric) {
        let places =
            analyses.iter().flat_map(|analysis| in_prose(analysis.reading(), old)).unique().join(", ");
        cautions.extend(
            (!places.is_empty())
                .then(|| format!("prose and comments are not changed, and still have `{old}` at {places}")),
        );
    }
    cautions
}

/// The first such place in each file.
fn in_prose<'r>(reading: &'r Reading, word: &'r str) -> impl Iterator<Item = String> {
    reading.files.own().filter_map(move |(file, _)| {
        let (text, code) = (&reading.files.sources[file].text, reading.index.code[file].as_bytes());
        let mut found = text.match_indices(word).map(|(at, _)| at..at + word.len());
        let range =
            found.find(|range| code[range.start] == b' ' && lexemes::is_whole(text, range.clone()))?;
        Some(reading.files.place(Span::new(file, range)))
    })
}
