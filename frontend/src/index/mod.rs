//! What each name in a definition's text stands for, and where that is declared. It needs only the outer
//! syntax: in a sentence that has no parse, names are guessed by their spelling.

mod declarations;
mod guesses;
pub mod lexemes;
pub mod origins;
mod terms;

use std::cmp::Reverse;
use std::ops::Range;

use indexmap::IndexMap;
use kcore::{FileId, Span, Table};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::definition::{Definition, SortId};
use crate::written::Written;
use origins::Strength;

/// Something that a piece of text can stand for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entity {
    /// As `requires` names it.
    File(String),
    Module(String),
    /// Without any width.
    Sort(String),
    Cell(String),
    /// The production at this span.
    Symbol(Span),
    /// A named argument of the production at this span.
    Field(Span, String),
    /// Of a sentence, with its module if it has one.
    Label(String),
    /// A `group`, or the name that `symbol` gives a production.
    Tag(String),
    /// Of the sentence at this span. An anonymous one has its own span.
    Variable(Span, String),
    /// A token that no production spells out, such as a number.
    Literal,
    Attribute(String),
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub span: Span,
    pub entity: Entity,
    /// Which piece of a longer notation it is: the position of a terminal among its production's items, or 1 for
    /// the closing tag of a cell.
    pub part: usize,
    /// That of the term, in a sentence that was parsed.
    pub sort: Option<SortId>,
    /// Whether only its spelling says what it stands for.
    pub is_guess: bool,
}

#[derive(Clone, Debug)]
pub struct Declared {
    /// Where its name is. A symbol's is its first terminal, and a variable's is its first mention.
    pub name: Span,
    pub whole: Span,
    pub module: String,
    /// The [`Mention::part`] that its name is.
    pub part: usize,
}

pub struct Symbol {
    pub sort: String,
    pub kind: SymbolKind,
    /// The production without its attributes.
    pub items: Span,
    /// The terminals by which it is known.
    pub terminals: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Constructor,
    Function,
    Macro,
}

#[derive(Default)]
pub struct Index {
    /// In order of place. None overlaps another.
    pub mentions: Vec<Mention>,
    pub declarations: IndexMap<Entity, Declared, FxBuildHasher>,
    /// By the span of the production.
    pub symbols: FxHashMap<Span, Symbol>,
    /// The K code of each file, with its comments blanked too.
    pub code: Table<FileId, String>,
}

struct Indexer<'i> {
    index: Index,
    definition: Option<&'i Definition>,
    code: &'i Table<FileId, String>,
    /// The one that is being read.
    module: &'i str,
    /// For each sort, that of the declaration which stands for it so far, and whether that is a user's.
    strengths: FxHashMap<String, (Strength, bool)>,
    /// The last production to have each terminal, and its position there.
    terminals: FxHashMap<&'i str, (Span, usize)>,
}

impl Index {
    pub fn new(written: &Written) -> Index {
        let code = written.parsed.code.values().map(|code| lexemes::without_comments(code)).collect();
        let (index, strengths, terminals) = Default::default();
        let definition = written.parsed.definition.as_ref();
        let mut indexer = Indexer { index, definition, code: &code, module: "", strengths, terminals };
        indexer.declarations(written);
        let parsed = indexer.terms();
        indexer.guesses(written, &parsed);

        let mut index = indexer.index;
        index.mentions.retain(|mention| mention.span.start < mention.span.end);
        index.mentions.sort_by_key(|Mention { span, is_guess, .. }| {
            (span.file, span.start, *is_guess, Reverse(span.end))
        });
        index
            .mentions
            .dedup_by(|next, kept| next.span.file == kept.span.file && next.span.start < kept.span.end);
        Index { code, ..index }
    }

    pub fn in_file(&self, file: FileId) -> &[Mention] {
        let start = self.mentions.partition_point(|mention| mention.span.file < file);
        &self.mentions[start..self.mentions.partition_point(|mention| mention.span.file <= file)]
    }

    /// The mention that has the byte at `offset`, or else the one that ends there.
    pub fn at(&self, file: FileId, offset: usize) -> Option<&Mention> {
        let mentions = self.in_file(file);
        let before = &mentions[..mentions.partition_point(|mention| mention.span.start as usize <= offset)];
        before.last().filter(|mention| offset <= mention.span.end as usize)
    }

    pub fn of<'m>(&'m self, entity: &'m Entity) -> impl Iterator<Item = &'m Mention> {
        self.mentions.iter().filter(move |mention| mention.entity == *entity)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.code[span.file][span.range()]
    }
}

impl<'i> Indexer<'i> {
    fn text(&self, span: Span) -> &'i str {
        self.code[span.file].get(span.range()).unwrap_or_default()
    }

    fn mention(&mut self, span: Span, entity: Entity) -> &mut Mention {
        self.index.mentions.push_mut(Mention { span, entity, part: 0, sort: None, is_guess: false })
    }

    /// The first declaration of an entity stands for it.
    fn declare(&mut self, name: Span, whole: Span, entity: Entity, part: usize) -> &mut Mention {
        let declared = || Declared { name, whole, module: self.module.to_owned(), part };
        self.index.declarations.entry(entity.clone()).or_insert_with(declared);
        let mention = self.mention(name, entity);
        mention.part = part;
        mention
    }

    /// A sort that a cell generates stands for that cell.
    fn sort(&mut self, span: Span) -> &mut Mention {
        let name = self.text(span);
        let cell = self.definition.and_then(|definition| origins::cell_behind(definition, name));
        self.mention(
            span,
            cell.map_or_else(|| Entity::Sort(name.to_owned()), |cell| Entity::Cell(cell.name.clone())),
        )
    }

    /// The first place in `span` where `text` stands as a whole word.
    fn find(&self, span: Span, text: &str) -> Option<Span> {
        lexemes::find(self.text(span), text).map(|range| inside(span, range))
    }
}

/// `range` counts from the start of `span`.
fn inside(span: Span, range: Range<usize>) -> Span {
    Span { file: span.file, start: span.start + range.start as u32, end: span.start + range.end as u32 }
}

/// Whether a terminal helps to name a production that has all these, or is mere punctuation.
fn is_naming<'t>(terminal: &str, mut all: impl Iterator<Item = &'t str>) -> bool {
    let is_punctuation = |text: &str| ["", "(", ")", ",", ";"].contains(&text);
    !is_punctuation(terminal) || !terminal.is_empty() && all.all(is_punctuation)
}
