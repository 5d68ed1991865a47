//! The requests that only read: one file for each, and here what they share.

pub mod completion;
pub mod highlight;
pub mod hover;
pub mod navigation;
pub mod outline;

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
        let moved = |span: &Span| {
            Some(Span { file: other.files.find(self.analysis.reading().files.path(span.file)?)?, ..*span })
        };
        Some(match &self.mention.entity {
            Entity::Symbol(production) => Entity::Symbol(moved(production)?),
            Entity::Field(production, name) => Entity::Field(moved(production)?, name.clone()),
            Entity::Variable(sentence, name) => Entity::Variable(moved(sentence)?, name.clone()),
            named => named.clone(),
        })
    }

    /// Its analysis, and any others that can see it and have one of `words`.
    pub fn analyses(&self, workspace: &mut Workspace, words: &[&str]) -> Vec<Rc<Analysis>> {
        let Reading { files, index, .. } = self.analysis.reading();
        let home = index.declarations.get(&self.mention.entity).map(|declared| declared.name.file);
        match home.filter(|&home| !files.is_built_in(home)).and_then(|home| files.path(home)) {
            Some(home) if !matches!(self.mention.entity, Entity::Variable(..)) => {
                workspace.related(&self.analysis, home, words)
            }
            _ => vec![self.analysis.clone()],
        }
    }
}

/// Code on one line, cut short if it is long.
fn abridged(code: &str) -> String {
    const LIMIT: usize = 100;
    let line = code.split_whitespace().take(LIMIT).join(" ");
    line.char_indices().nth(LIMIT).map(|(cut, _)| format!("{}…", &line[..cut])).unwrap_or(line)
}
