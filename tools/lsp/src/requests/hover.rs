//! Says what the name under the cursor is: its declaration, its inferred sort and its comment.

use itertools::Itertools;
use kcore::Span;
use kite_frontend::definition::Content;
use kite_frontend::index::{Declared, Entity, Mention};
use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::{Pointed, abridged};
use crate::analysis::Reading;
use crate::capabilities::Client;
use crate::workspace::Workspace;

/// The most lines of a declaration that are shown.
const LINE_LIMIT: usize = 20;

pub fn hover(workspace: &mut Workspace, client: &Client, params: HoverParams) -> Option<Hover> {
    let Pointed { analysis, mention } = Pointed::at(workspace, &params.text_document_position_params)?;
    let reading = analysis.reading();
    let mut paragraphs = vec![signature(reading, &mention)?];
    let declared = reading.index.declarations.get(&mention.entity);
    if let Some(declared) = declared.filter(|_| !matches!(mention.entity, Entity::Variable(..))) {
        let is_symbol = matches!(mention.entity, Entity::Symbol(_) | Entity::Field(..));
        let sort = sort(reading, &mention).filter(|_| is_symbol).map(|sort| format!("Sort: {sort}"));
        paragraphs.extend(sort.into_iter().chain(comment(reading, declared)));
        paragraphs.push(format!("In {}, at {}", declared.module, reading.files.place(declared.name)));
    }
    let kind = if client.reads_markdown() { MarkupKind::Markdown } else { MarkupKind::PlainText };
    if kind == MarkupKind::Markdown {
        paragraphs[0] = fenced(&paragraphs[0]);
        paragraphs[1..].iter_mut().for_each(|text| *text = escaped(text));
    }
    let contents = HoverContents::Markup(MarkupContent { kind, value: paragraphs.join("\n\n") });
    Some(Hover { contents, range: Some(reading.files.range(mention.span)) })
}

fn sort<'r>(reading: &'r Reading, mention: &Mention) -> Option<&'r str> {
    Some(&reading.definition()?.sorts[mention.sort?].name)
}

/// In K.
fn signature(reading: &Reading, mention: &Mention) -> Option<String> {
    let index = &reading.index;
    let whole = || index.declarations.get(&mention.entity).map(|declared| index.text(declared.whole));
    Some(match &mention.entity {
        Entity::Variable(..) | Entity::Literal => {
            format!("{}:{}", abridged(index.text(mention.span)), sort(reading, mention)?)
        }
        Entity::Symbol(production) | Entity::Field(production, _) => {
            format!(
                "syntax {} ::= {}",
                index.symbols.get(production)?.sort,
                abridged(index.text(*production))
            )
        }
        Entity::Cell(name) => cell(reading, name).or_else(|| whole().map(abridged))?,
        Entity::Module(name) => whole().map(|_| format!("module {name}"))?,
        Entity::Sort(_) | Entity::Label(_) | Entity::Tag(_) => {
            let mut lines = whole()?.lines().map(str::trim_end).filter(|line| !line.is_empty());
            let shown = lines.by_ref().take(LINE_LIMIT).join("\n");
            if lines.next().is_some() { shown + "\n  …" } else { shown }
        }
        Entity::File(_) | Entity::Attribute(_) => return None,
    })
}

/// With the sort of its content, or else its children.
fn cell(reading: &Reading, name: &str) -> Option<String> {
    let definition = reading.definition()?;
    let content = match &definition.cells.values().find(|cell| cell.name == name)?.content {
        Content::Leaf { sort, .. } => definition.sorts[*sort].name.clone(),
        Content::Parent { children, .. } => {
            children.iter().map(|&child| format!("<{}/>", definition.cells[child].name)).join(" ")
        }
    };
    Some(format!("<{name}> {content} </{name}>"))
}

/// The one that follows a declaration on its line.
fn comment(reading: &Reading, declared: &Declared) -> Option<String> {
    let Span { file, end, .. } = declared.whole;
    let rest = reading.written.parsed.code[file].get(end as usize..)?.lines().next()?;
    Some(rest.trim().strip_prefix("//")?.trim().to_owned())
}

fn fenced(code: &str) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}k\n{code}\n{fence}")
}

/// A user's text stays text, and cannot become a link or an image.
fn escaped(text: &str) -> String {
    text.chars()
        .flat_map(|letter| "\\`*_[]<>#&~|".contains(letter).then_some('\\').into_iter().chain([letter]))
        .collect()
}
