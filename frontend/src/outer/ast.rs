//! Modules as they are written, before any name is resolved.

use kcore::Span;

use crate::definition::{Grouping, SentenceKind, Visibility};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub key: String,
    pub argument: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Module {
    pub name: Name,
    pub attributes: Vec<Attribute>,
    pub imports: Vec<Import>,
    pub declarations: Vec<Declaration>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Import {
    pub name: Name,
    pub visibility: Option<Visibility>,
}

#[derive(Debug)]
pub enum Declaration {
    Sort { parameters: Vec<Name>, sort: Sort, attributes: Vec<Attribute>, span: Span },
    Synonym { name: Sort, sort: Sort, span: Span },
    Productions { parameters: Vec<Name>, sort: Sort, blocks: Vec<Block>, span: Span },
    Priority { levels: Vec<Vec<Name>>, span: Span },
    Associativity { grouping: Grouping, tags: Vec<Name> },
    Lexical { name: Name, regex: String, span: Span },
    Bubble(Bubble),
}

#[derive(Debug)]
pub struct Sort {
    pub name: String,
    pub arguments: Vec<Name>,
    pub span: Span,
}

/// The productions between two `>`.
#[derive(Debug)]
pub struct Block {
    pub grouping: Option<Grouping>,
    pub productions: Vec<Production>,
}

#[derive(Debug)]
pub struct Production {
    pub items: Vec<Item>,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Item {
    Terminal(String),
    Regex(String),
    Argument { name: Option<String>, sort: Sort },
    List { element: Sort, separator: String, non_empty: bool },
}

/// A sentence whose body waits for the grammar of its module.
#[derive(Clone, Debug)]
pub struct Bubble {
    pub kind: BubbleKind,
    pub label: Option<String>,
    /// With anything that is not K code blanked.
    pub text: String,
    pub text_span: Span,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BubbleKind {
    Configuration,
    Sentence(SentenceKind),
}

impl Module {
    pub fn bubbles(&self) -> impl Iterator<Item = &Bubble> + Clone {
        self.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Bubble(bubble) => Some(bubble),
            _ => None,
        })
    }

    pub fn productions(&self) -> impl Iterator<Item = &Production> {
        let blocks = self.declarations.iter().flat_map(|declaration| match declaration {
            Declaration::Productions { blocks, .. } => &blocks[..],
            _ => &[],
        });
        blocks.flat_map(|block| &block.productions)
    }

    pub fn configurations(&self) -> impl Iterator<Item = &Bubble> + Clone {
        self.bubbles().filter(|bubble| bubble.kind == BubbleKind::Configuration)
    }

    /// The names in the closing tags of its configurations.
    pub fn cell_names(&self) -> impl Iterator<Item = &str> {
        let tags = self.configurations().flat_map(|bubble| bubble.text.split("</").skip(1));
        tags.filter_map(|rest| Some(rest.split_once('>')?.0.trim()))
    }

    pub fn has(&self, key: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.key == key)
    }
}

impl Item {
    /// The items of `name(A, B)`, or of `(A, B)`.
    pub fn call(name: Option<&str>, arguments: Vec<Item>) -> Vec<Item> {
        let terminal = |text: &str| Item::Terminal(text.to_owned());
        let mut items: Vec<Item> = name.into_iter().chain(["("]).map(terminal).collect();
        items.extend(itertools::Itertools::intersperse_with(arguments.into_iter(), || terminal(",")));
        items.push(terminal(")"));
        items
    }
}
