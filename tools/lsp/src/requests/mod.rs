//! The requests that only read: one file for each, and here what they share.

pub mod completion;
pub mod highlight;
pub mod hover;
pub mod navigation;
pub mod outline;

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use itertools::Itertools;
use kcore::Span;
use kite_frontend::index::{Entity, Mention};
use lsp_types::TextDocumentPositionParams;

use crate::analysis::{Analysis, Reading};
use crate::workspace::Workspace;

/// The words of K itself that may start a declaration or a clause.
const KEYWORDS: [&str; 10] = [
    "module",
    "endmodule",
    "imports",
    "requires",
    "ensures",
    "syntax",
    "configuration",
    "rule",
    "claim",
    "context",
];

/// The name under the cursor.
pub struct Pointed {
    pub analysis: Rc<Analysis>,
    pub mention: Mention,
}

impl Pointed {
    pub fn at(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Option<Pointed> {
        let (analysis, file) = workspace.document(&at.text_document.uri)?;
        let Reading { files, index, .. } = analysis.reading();
        let mention = index.at(file, files.lines(file).offset(at.position))?.clone();
        Some(Pointed { analysis, mention })
    }

    /// The same thing in another analysis, whose spans are its own.
    pub fn entity_in(&self, other: &Reading) -> Option<Entity> {
        let own = self.analysis.reading();
        let moved = |span: &Span| Some(Span { file: other.files.find(own.files.path(span.file)?)?, ..*span });
        let home =
            |reading: &Reading| Some(reading.index.declarations.get(&self.mention.entity)?.module.clone());
        Some(match &self.mention.entity {
            Entity::Symbol(production) => Entity::Symbol(moved(production)?),
            Entity::Field(production, name) => Entity::Field(moved(production)?, name.clone()),
            Entity::Variable(sentence, name) => Entity::Variable(moved(sentence)?, name.clone()),
            Entity::Cell(_) if home(own) != home(other) => return None,
            named => named.clone(),
        })
    }

    /// Its analysis, and the others that have one of `words` and share a file that mentions it.
    pub fn analyses(&self, workspace: &mut Workspace, words: &[&str]) -> Vec<Rc<Analysis>> {
        let Reading { files, index, .. } = self.analysis.reading();
        let mut analyses = vec![self.analysis.clone()];
        let is_built_in =
            index.declarations.get(&self.mention.entity).is_none_or(|it| files.is_built_in(it.name.file));
        if is_built_in || matches!(self.mention.entity, Entity::Variable(..)) {
            return analyses;
        }
        workspace.survey.refresh();
        let mut searched = 0;
        while searched < analyses.len() {
            let mut shared = BTreeSet::new();
            for reading in analyses[searched..].iter().map(|analysis| analysis.reading()) {
                let Some(entity) = self.entity_in(reading) else { continue };
                let mentions = reading.index.of(&entity).filter(|mention| reading.can_see(mention));
                shared.extend(
                    mentions.filter_map(|mention| reading.files.path(mention.span.file)).map(Path::to_owned),
                );
            }
            searched = analyses.len();
            workspace.add_related(&mut analyses, &shared, words);
        }
        analyses
    }
}

/// Code on one line, cut short if it is long.
fn abridged(code: &str) -> String {
    const LIMIT: usize = 100;
    let line = code.split_whitespace().take(LIMIT).join(" ");
    line.char_indices().nth(LIMIT).map(|(cut, _)| format!("{}…", &line[..cut])).unwrap_or(line)
}
