//! The document that every format is rendered from. Its strings are plain text, and never markup.

mod formal;

use kcore::{Table, id};
use serde::Serialize;

pub use formal::*;

id!(pub PageId);
id!(pub TargetId);
id!(pub LinkId);
id!(pub ExhibitId);

/// A specification, ready to be rendered.
#[derive(Serialize)]
pub struct Document {
    pub(crate) title: String,
    /// In reading order, from the front page.
    pub(crate) pages: Table<PageId, Page>,
    pub(crate) targets: Table<TargetId, Target>,
    /// Where the links of the prose lead, unless they are broken.
    pub(crate) links: Table<LinkId, Option<TargetId>>,
    /// What the examples and tabulations came to.
    pub(crate) exhibits: Table<ExhibitId, Vec<Block>>,
    #[serde(skip)]
    pub(crate) images: crate::Files,
}

#[derive(Serialize)]
pub struct Page {
    /// Its file's name, without an extension.
    pub stem: String,
    pub division: Division,
    /// It has the page's title and number.
    pub target: TargetId,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Division {
    Front,
    Chapter,
    Claims,
    /// The pages that are generated: the graph, the index and so on.
    Reference,
    Standard,
}

/// Anything that can be linked to.
#[derive(Serialize)]
pub struct Target {
    pub kind: Kind,
    pub name: String,
    /// That of a page, section or rule. It may be empty.
    pub number: String,
    pub page: PageId,
    pub anchor: String,
    /// In order of relation, and then of reading.
    pub uses: Vec<(Relation, Vec<TargetId>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Page,
    Section,
    Note,
    Module,
    Sort,
    Symbol,
    /// A production that no term applies, such as a subsort.
    Alternative,
    Cell,
    Rule,
    Claim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&'static str")]
pub enum Relation {
    Defined,
    Matched,
    Written,
    Read,
    Extended,
    Operand,
    Held,
    Used,
    Imported,
}

#[derive(Serialize)]
#[serde(tag = "is", content = "of", rename_all = "kebab-case")]
pub enum Block {
    /// The outermost sections of a page have depth 1.
    Heading {
        depth: usize,
        target: TargetId,
        content: Vec<Inline>,
    },
    Paragraph(Vec<Inline>),
    List {
        start: Option<u64>,
        items: Vec<Vec<Block>>,
    },
    Quote(Vec<Block>),
    Note {
        target: TargetId,
        blocks: Vec<Block>,
    },
    Code(String),
    Math(Formula),
    Table(Grid),
    Divider,
    Module {
        target: TargetId,
        attributes: String,
        imports: Vec<Text>,
        notes: Vec<Inline>,
    },
    Grammar(Vec<Alternative>),
    Configuration(Vec<Cell>),
    /// Rules whose columns line up.
    Rules(Vec<Rule>),
    /// One part of an example, such as its program or a cell of its result.
    Panel {
        /// Whether it is the first part.
        opens: bool,
        caption: Text,
        text: Text,
    },
    Exhibit(ExhibitId),
    Graph(Graph),
    Index(Vec<TargetId>),
    Contents(Vec<PageId>),
}

#[derive(Clone, Serialize)]
#[serde(tag = "is", content = "of", rename_all = "kebab-case")]
pub enum Inline {
    Text(String),
    Code(String),
    Formal(Text),
    Emphasis(Vec<Inline>),
    Strong(Vec<Inline>),
    Struck(Vec<Inline>),
    Link {
        to: Destination,
        content: Vec<Inline>,
    },
    Note(LinkId),
    Math(Formula),
    /// `file` is among the document's images.
    Image {
        file: String,
        description: String,
    },
    Break,
}

#[derive(Clone, Serialize)]
#[serde(tag = "is", content = "of", rename_all = "kebab-case")]
pub enum Destination {
    Target(TargetId),
    Link(LinkId),
    /// Its scheme is `http`, `https` or `mailto`.
    Web(String),
}

#[derive(Clone, Serialize)]
pub struct Formula {
    pub latex: String,
    pub mathml: Element,
}

/// An element of MathML.
#[derive(Clone, Serialize)]
pub struct Element {
    pub name: &'static str,
    pub attributes: std::collections::BTreeMap<&'static str, String>,
    pub text: String,
    pub children: Vec<Element>,
}

#[derive(Serialize)]
pub struct Grid {
    pub alignments: Vec<Alignment>,
    pub head: Vec<Vec<Inline>>,
    pub rows: Vec<Vec<Vec<Inline>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Alignment {
    Left,
    Center,
    Right,
}

/// Prose without its formatting.
pub fn plain(inlines: &[Inline]) -> String {
    let part = |inline: &Inline| match inline {
        Inline::Text(text) | Inline::Code(text) | Inline::Image { description: text, .. } => text.clone(),
        Inline::Formal(text) => spelling(text),
        Inline::Emphasis(content)
        | Inline::Strong(content)
        | Inline::Struck(content)
        | Inline::Link { content, .. } => plain(content),
        Inline::Math(formula) => formula.latex.clone(),
        Inline::Note(_) => String::new(),
        Inline::Break => " ".to_owned(),
    };
    inlines.iter().map(part).collect()
}

impl Target {
    /// Its number and name, as a list of uses or of contents shows it.
    pub fn title(&self) -> String {
        match self.kind {
            _ if self.number.is_empty() => self.name.clone(),
            Kind::Rule | Kind::Claim => format!("({}) {}", self.number, self.name),
            _ => format!("{} {}", self.number, self.name),
        }
    }

    /// The least that identifies it.
    pub fn citation(&self) -> String {
        if matches!(self.kind, Kind::Rule | Kind::Claim) { self.number.clone() } else { self.name.clone() }
    }
}

impl Division {
    pub fn title(self) -> &'static str {
        match self {
            Division::Front | Division::Chapter => "Chapters",
            Division::Claims => "Claims",
            Division::Reference => "Reference",
            Division::Standard => "Standard modules",
        }
    }
}

impl Kind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl From<Relation> for &str {
    fn from(relation: Relation) -> &'static str {
        match relation {
            Relation::Defined => "defined by",
            Relation::Matched => "matched by",
            Relation::Written => "written by",
            Relation::Read => "read by",
            Relation::Extended => "extended by",
            Relation::Operand => "part of",
            Relation::Held => "held in",
            Relation::Used => "used by",
            Relation::Imported => "imported by",
        }
    }
}

impl Document {
    pub(crate) fn destination(&self, destination: &Destination) -> Option<TargetId> {
        match destination {
            Destination::Target(target) => Some(*target),
            Destination::Link(link) => self.links[*link],
            Destination::Web(_) => None,
        }
    }
}
