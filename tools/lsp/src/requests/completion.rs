//! Offers the names that can stand at the cursor. The sentence there seldom parses, so only its words are read.

use std::fs;

use itertools::Itertools;
use kcore::{FileId, Span};
use kite_frontend::definition::{Key, Place};
use kite_frontend::index::{Declared, Entity, SymbolKind, lexemes};
use kite_frontend::written::{Entry, Outline};
use lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionParams, CompletionResponse, TextEdit};
use rustc_hash::FxHashSet;

use super::{KEYWORDS, abridged};
use crate::analysis::Reading;
use crate::survey::is_source;
use crate::workspace::Workspace;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Keyword,
    File,
    Module,
    Sort,
    /// A sort or a keyword.
    Syntax,
    Attribute(Place),
    Cell,
    Term,
}

struct Offer {
    label: String,
    kind: Kind,
    detail: Option<String>,
}

struct Site<'r> {
    reading: &'r Reading,
    file: FileId,
    /// The code up to the cursor, without comments.
    before: &'r str,
    /// The keyword of the declaration that the cursor is in, and the code from there.
    keyword: &'r str,
    declaration: &'r str,
}

pub fn complete(workspace: &mut Workspace, params: CompletionParams) -> Option<CompletionResponse> {
    let at = params.text_document_position;
    let (analysis, file) = workspace.document(&at.text_document.uri)?;
    let reading = analysis.reading();
    let (lines, text) = (reading.files.lines(file), &reading.files.sources[file].text);
    let (cursor, selector) =
        (lines.offset(at.position), analysis.subject.options.markdown_selector.as_deref());
    let outline = Outline::new(file, reading.files.path(file)?, text, selector);
    let comments =
        lexemes::comments(&outline.code).into_iter().map(|comment| comment.start + 1..comment.end + 1);
    if outline.prose.into_iter().chain(comments).any(|range| range.contains(&cursor)) {
        return None;
    }
    let site = Site::new(reading, file, cursor)?;
    let wanted = site.wanted()?;
    let items =
        site.offers(wanted).into_iter().unique_by(|offer| (offer.label.clone(), offer.detail.clone()));
    let items = items.map(|Offer { label, kind, detail }| {
        let edit = TextEdit::new(lines.range(site.start(wanted, &label)..cursor), label.clone());
        CompletionItem { label, kind: Some(kind), detail, text_edit: Some(edit.into()), ..Default::default() }
    });
    Some(CompletionResponse::Array(items.collect()))
}

impl<'r> Site<'r> {
    fn new(reading: &'r Reading, file: FileId, cursor: usize) -> Option<Site<'r>> {
        let before = reading.index.code[file].get(..cursor)?;
        let (mut keyword, mut start) = ("", 0);
        for range in lexemes::words_and_strings(before).filter(|range| range.end < cursor) {
            let is_outside = ["", "requires", "endmodule"].contains(&keyword);
            let word = &before[range.clone()];
            if KEYWORDS.contains(&word)
                && word != "ensures"
                && (is_outside || !["requires", "module"].contains(&word))
            {
                (keyword, start) = (word, range.end);
            }
        }
        Some(Site { reading, file, before, keyword, declaration: &before[start..] })
    }

    /// The code before the word that is being typed.
    fn lead(&self) -> &'r str {
        self.before.trim_end_matches(lexemes::is_word_part)
    }

    fn wanted(&self) -> Option<Wanted> {
        let (line, lead) = (self.declaration.rsplit('\n').next()?, self.lead());
        if lexemes::words_and_strings(line).any(|range| &line[range] == "\"") {
            return (self.keyword == "requires").then_some(Wanted::File);
        }
        // A lookup such as `M[K]` has no space before its bracket, and no label has anything before it.
        let bracket = self.declaration.rfind(['[', ']', '"']).map(|at| self.declaration.split_at(at));
        let list = bracket.filter(|(head, list)| list.starts_with('[') && !head.trim().is_empty());
        let is_lower = |(head, list): (&str, &str)| {
            head.ends_with(char::is_whitespace) && list[1..].chars().next().is_none_or(char::is_lowercase)
        };
        let attribute = |place| {
            list.filter(|&list| self.keyword == "syntax" || is_lower(list)).map(|_| Wanted::Attribute(place))
        };
        let is_cast = lead.ends_with(':') || lead.ends_with(":>");
        let term = if is_cast {
            Wanted::Sort
        } else if lead.ends_with("</") {
            Wanted::Cell
        } else {
            Wanted::Term
        };
        Some(match self.keyword {
            "imports" if !self.declaration.contains('\n') => Wanted::Module,
            "module" => attribute(Place::Module).unwrap_or(Wanted::Keyword),
            "syntax" => attribute(Place::Production).unwrap_or(Wanted::Syntax),
            "rule" => attribute(Place::Rule).unwrap_or(term),
            "claim" => attribute(Place::Claim).unwrap_or(term),
            "context" => attribute(Place::Context).unwrap_or(term),
            "configuration" => term,
            _ => Wanted::Keyword,
        })
    }

    /// Where the text that `label` replaces starts. It takes in any signs that `label` starts with, as in `+Int`.
    fn start(&self, wanted: Wanted, label: &str) -> usize {
        let lead = match wanted {
            Wanted::File => return self.before.rfind(['"', '/']).map_or(0, |at| at + 1),
            Wanted::Module | Wanted::Attribute(_) => {
                self.before.trim_end_matches(|next| next == '-' || lexemes::is_word_part(next))
            }
            _ => self.lead(),
        };
        let signs = &label[..label.find(lexemes::is_word_part).unwrap_or(label.len())];
        let typed = (1..=signs.len())
            .rev()
            .find(|&length| signs.get(..length).is_some_and(|start| lead.ends_with(start)));
        lead.len() - typed.unwrap_or(0)
    }

    fn offers(&self, wanted: Wanted) -> Vec<Offer> {
        let plain = |label: &str, kind| Offer { label: label.to_owned(), kind, detail: None };
        let mut offers = match wanted {
            Wanted::File => {
                return self.files().into_iter().flatten().map(|name| plain(&name, Kind::FILE)).collect();
            }
            Wanted::Attribute(place) => {
                let keys = Key::ALL.iter().filter(|key| key.places().contains(&place));
                return keys.map(|key| plain(key.name(), Kind::PROPERTY)).collect();
            }
            Wanted::Keyword | Wanted::Syntax | Wanted::Term => {
                KEYWORDS.map(|word| plain(word, Kind::KEYWORD)).into()
            }
            Wanted::Module | Wanted::Sort | Wanted::Cell => Vec::new(),
        };
        let visible = self.visible_modules().filter(|_| wanted != Wanted::Module);
        for (entity, declared) in &self.reading.index.declarations {
            if visible.as_ref().is_none_or(|visible| visible.contains(declared.module.as_str())) {
                offers.extend(self.offer(wanted, entity, declared));
            }
        }
        offers
    }

    fn offer(&self, wanted: Wanted, entity: &Entity, declared: &Declared) -> Vec<Offer> {
        let index = &self.reading.index;
        let one = |label: String, kind| vec![Offer { label, kind, detail: None }];
        match (wanted, entity) {
            (Wanted::Module, Entity::Module(name)) => one(name.clone(), Kind::MODULE),
            (Wanted::Sort | Wanted::Syntax, Entity::Sort(name)) => one(name.clone(), Kind::CLASS),
            (Wanted::Cell, Entity::Cell(name)) => one(format!("</{name}>"), Kind::FIELD),
            (Wanted::Term, Entity::Cell(name)) => one(format!("<{name}>"), Kind::FIELD),
            (Wanted::Term, Entity::Variable(sentence, name)) if self.is_in(*sentence) => {
                let mut others =
                    index.of(entity).filter(|mention| mention.span.end as usize != self.before.len());
                let sort = |sort| Some(self.reading.definition()?.sorts[sort].name.clone());
                let offer = others.next().map(|other| Offer {
                    label: name.clone(),
                    kind: Kind::VARIABLE,
                    detail: other.sort.and_then(sort),
                });
                offer.into_iter().collect()
            }
            (Wanted::Term, Entity::Symbol(production)) => {
                let symbol = &index.symbols[production];
                let kind =
                    if symbol.kind == SymbolKind::Constructor { Kind::CONSTRUCTOR } else { Kind::FUNCTION };
                let detail = || {
                    Some(format!(
                        "{} ::= {} ({})",
                        symbol.sort,
                        abridged(index.text(symbol.items)),
                        declared.module
                    ))
                };
                let words =
                    symbol.terminals.iter().filter(|terminal| terminal.contains(char::is_alphanumeric));
                words.map(|word| Offer { label: word.clone(), kind, detail: detail() }).collect()
            }
            _ => Vec::new(),
        }
    }

    fn is_in(&self, sentence: Span) -> bool {
        let keyword = self.before.len() - self.declaration.len() - self.keyword.len();
        sentence.file == self.file && sentence.start as usize == keyword
    }

    /// The module at the cursor, its imports and K's notation. `None` if they are not known.
    fn visible_modules(&self) -> Option<FxHashSet<&'r str>> {
        let definition = self.reading.definition()?;
        let here = self.reading.written.entries[self.file].iter().rev().find_map(|entry| match entry {
            Entry::Module(module) if (module.span.start as usize) < self.before.len() => {
                Some(&module.name.text)
            }
            _ => None,
        });
        let roots = [definition.find_module(here?)?].into_iter().chain(definition.find_module("K"));
        Some(
            definition
                .imported(roots)
                .into_iter()
                .map(|module| definition.modules[module].name.as_str())
                .collect(),
        )
    }

    /// The sources and folders at the path that has been typed so far.
    fn files(&self) -> Option<Vec<String>> {
        let (own, typed) = (self.reading.files.path(self.file)?, self.before.rsplit('"').next()?);
        let folder = own.parent()?.join(typed.rsplit_once('/').map_or("", |(folder, _)| folder));
        let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        let wanted = paths.filter(|path| path != own && (is_source(path) || path.is_dir()));
        let names = wanted.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
        Some(names.filter(|name| !name.starts_with('.')).collect())
    }
}
