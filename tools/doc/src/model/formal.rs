//! The formal parts of a document: terms, grammars, cells, rules and the graph of modules.

use serde::Serialize;

use super::{Inline, TargetId};

/// Formal text, in which spaces and line breaks count.
pub type Text = Vec<Token>;

#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Token {
    pub text: String,
    pub style: Style,
    pub link: Option<TargetId>,
    /// Whether it is in the part of a term that a rule replaces, or in what replaces it.
    pub changes: bool,
    /// The sort of a variable or a literal.
    #[serde(skip)]
    pub hint: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Style {
    Plain,
    Terminal,
    /// A mathematical sign that stands for a terminal.
    Sign,
    /// The sort in an operator's name, or after a variable.
    Subscript,
    Variable,
    Literal,
    Sort,
    Cell,
    /// K's own notation, and that of grammars.
    Notation,
}

/// One line of a grammar.
#[derive(Default, Serialize)]
pub struct Alternative {
    /// The sort, if the line is the first of its declaration.
    pub left: Text,
    /// `::=`, `|` and so on.
    pub sign: &'static str,
    pub right: Text,
    /// The one-word productions that follow it on its line, and have the same attributes.
    pub others: Vec<(TargetId, Text)>,
    /// Its level in its declaration, and how it associates.
    pub precedence: String,
    pub attributes: String,
    pub notes: Vec<Inline>,
    /// The production, and the sort if this is where it is declared.
    pub declares: Vec<TargetId>,
    #[serde(skip)]
    pub source: Source,
}

#[derive(Default)]
pub struct Source {
    /// `file:line`
    pub place: String,
    pub text: String,
}

#[derive(Serialize)]
pub struct Cell {
    pub target: TargetId,
    /// How often it occurs, and its attributes.
    pub remark: String,
    pub notes: Vec<Inline>,
    pub content: Content,
}

#[derive(Serialize)]
#[serde(tag = "is", content = "of", rename_all = "kebab-case")]
pub enum Content {
    Leaf {
        sort: Token,
        initial: Text,
    },
    Cells(Vec<Cell>),
    /// Another configuration declares it.
    Elsewhere,
}

#[derive(Serialize)]
pub struct Rule {
    pub target: TargetId,
    /// What kind of sentence it is, unless it is a plain rule, and its attributes.
    pub remark: String,
    pub label: Option<String>,
    /// What stands between the two sides.
    pub sign: &'static str,
    pub rows: Vec<Row>,
    /// Each conjunct, with the word that introduces it.
    pub conditions: Vec<(&'static str, Text)>,
    pub notes: Vec<Inline>,
    pub badge: Option<Badge>,
    #[serde(skip)]
    pub source: Source,
}

/// What a rule does with one cell, or with a term that is in none.
#[derive(Serialize)]
pub struct Row {
    /// How many rows around it are cells that hold it.
    pub depth: usize,
    pub cell: Option<Token>,
    pub before: Text,
    /// `None` if the rule only reads it.
    pub after: Option<Text>,
    /// Whether its sides are too long to stand side by side.
    pub is_stacked: bool,
}

#[derive(Clone, Serialize)]
pub struct Badge {
    pub tone: Tone,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    Good,
    Doubtful,
    Bad,
}

/// What saved proofs say of a claim.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With a phrase for each kind of thing that the proof took on trust.
    Proved(Vec<String>),
    /// There is no proof, or it is out of date.
    Unproved,
}

/// A drawing in pixels, with each module above those that it imports.
#[derive(Serialize)]
pub struct Graph {
    pub width: usize,
    pub height: usize,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Serialize)]
pub struct Node {
    pub target: TargetId,
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

#[derive(Serialize)]
pub struct Edge {
    pub from: TargetId,
    pub to: TargetId,
    /// It leaves and meets each of them going straight down.
    pub points: Vec<(usize, usize)>,
}

impl Token {
    pub fn new(text: impl Into<String>, style: Style) -> Token {
        Token { text: text.into(), style, link: None, changes: false, hint: None }
    }

    pub fn to(self, link: impl Into<Option<TargetId>>) -> Token {
        Token { link: link.into(), ..self }
    }

    pub fn space() -> Token {
        Token::new(" ", Style::Plain)
    }
}

pub fn spelling(text: &[Token]) -> String {
    text.iter().map(|token| token.text.as_str()).collect()
}

impl Row {
    pub fn new(depth: usize, cell: Option<Token>, before: Text, after: Option<Text>) -> Row {
        let width = |text: &Text| spelling(text).lines().map(|line| line.chars().count()).max().unwrap_or(0);
        let (left, right) = (width(&before), after.as_ref().map_or(0, width));
        let is_stacked = after.is_some() && (left > 42 || left > 4 && left + right > 76);
        Row { depth, cell, before, after, is_stacked }
    }
}

impl Rule {
    pub fn has_cells(&self) -> bool {
        self.rows.iter().any(|row| row.cell.is_some())
    }
}
