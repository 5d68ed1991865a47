//! Pages of Markdown, in GitHub's dialect.

mod formal;

use itertools::Itertools;

use super::Files;
use super::markup::Markup;
use crate::model::{
    Alignment, Block, Destination, Division, Document, Graph, Grid, Inline, PageId, TargetId,
};

struct Markdown<'d> {
    document: &'d Document,
    page: PageId,
}

pub fn pages(document: &Document) -> Files {
    let pages = document.pages.iter().map(|(id, page)| {
        let markdown = Markdown { document, page: id };
        let title =
            format!("# {}{}", markdown.anchor(page.target), escaped(&document.targets[page.target].title()));
        let way_on =
            if page.division == Division::Front { markdown.contents() } else { markdown.neighbours() };
        let text = [title, markdown.blocks(&page.blocks), "---".to_owned(), way_on].join("\n\n") + "\n";
        (format!("{}.md", page.stem), text.into_bytes())
    });
    pages.chain(document.images.clone()).collect()
}

/// Text that no dialect reads as markup, wherever on a line it stands.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    let marker = text.trim_start().trim_start_matches(|letter: char| letter.is_ascii_digit());
    for (position, letter) in text.char_indices() {
        let could_start_block = position == text.len() - marker.len()
            && "-+=.)".contains(letter)
            && (position > 0 || letter != '.');
        match letter {
            '<' => escaped.push_str("&lt;"),
            '\n' | '\r' => escaped.push(' '),
            _ if could_start_block || "\\`*_[]>#|$~&".contains(letter) => escaped.extend(['\\', letter]),
            _ => escaped.push(letter),
        }
    }
    escaped
}

fn code(text: &str) -> String {
    match text.is_empty() || text.contains(['`', '<', '|', '[', '\n', '\r']) {
        true => format!("<code>{}</code>", escaped(text)),
        false => format!("`{text}`"),
    }
}

fn fenced(tag: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{tag}\n{}\n{fence}", text.trim_end())
}

/// `text` with `first` before its first line, and `rest` before the others.
fn prefixed(first: &str, rest: &str, text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let prefixes = [first].into_iter().chain(std::iter::repeat(rest));
    prefixes
        .zip(text.split('\n'))
        .map(|(prefix, line)| format!("{prefix}{line}").trim_end().to_owned())
        .join("\n")
}

impl Markdown<'_> {
    fn address(&self, target: TargetId) -> String {
        self.document.address(target, Some(self.page), "md")
    }

    fn anchor(&self, target: TargetId) -> String {
        let mut markup = Markup::default();
        markup.leaf("a", &[("id", &self.document.targets[target].anchor)], "");
        markup.0
    }

    fn link(&self, target: TargetId, text: &str) -> String {
        format!("[{}]({})", escaped(text), self.address(target))
    }

    fn titled(&self, target: TargetId) -> String {
        self.link(target, &self.document.targets[target].title())
    }

    fn contents(&self) -> String {
        let divisions = self.document.pages.values().skip(1).chunk_by(|page| page.division);
        let mut lists = divisions.into_iter().map(|(division, pages)| {
            format!(
                "**{}**\n\n{}",
                division.title(),
                pages.map(|page| format!("- {}", self.titled(page.target))).join("\n")
            )
        });
        lists.join("\n\n")
    }

    fn neighbours(&self) -> String {
        let near = self.document.pages.iter().filter(|(id, _)| id.0 == 0 || id.0.abs_diff(self.page.0) == 1);
        near.map(|(_, page)| self.titled(page.target)).join(" · ")
    }

    fn blocks(&self, blocks: &[Block]) -> String {
        blocks.iter().map(|block| self.block(block)).filter(|text| !text.is_empty()).join("\n\n")
    }

    fn block(&self, block: &Block) -> String {
        let targets = &self.document.targets;
        match block {
            Block::Heading { depth, target, content } => {
                let title = format!("{} {}", targets[*target].number, self.inlines(content));
                format!("{} {}{}", "#".repeat(depth.min(&5) + 1), self.anchor(*target), title.trim())
            }
            Block::Paragraph(content) => self.inlines(content).trim().to_owned(),
            Block::List { start, items } => {
                let marker = start.map_or("- ".to_owned(), |start| format!("{start}. "));
                items
                    .iter()
                    .map(|item| prefixed(&marker, &" ".repeat(marker.len()), &self.blocks(item)))
                    .join("\n")
            }
            Block::Quote(blocks) => prefixed("> ", "> ", &self.blocks(blocks)),
            Block::Note { target, blocks } => {
                let mark = format!("{}<sup>{}</sup>", self.anchor(*target), escaped(&targets[*target].name));
                prefixed("> ", "> ", &format!("{mark}\n\n{}", self.blocks(blocks)))
            }
            Block::Code(text) => fenced("", text),
            Block::Math(formula) => fenced("math", &formula.latex),
            Block::Table(grid) => self.table(grid),
            Block::Divider => "***".to_owned(),
            Block::Module { target, attributes, imports, notes } => {
                let imports =
                    imports.iter().map(|import| self.inline(&Inline::Formal(import.clone()))).join(", ");
                let parts = [
                    format!("{}Module **{}**", self.anchor(*target), escaped(&targets[*target].name)),
                    if attributes.is_empty() { String::new() } else { format!("({})", escaped(attributes)) },
                    if imports.is_empty() { imports } else { format!("imports {imports}") },
                    self.inlines(notes),
                ];
                parts.iter().filter(|part| !part.is_empty()).join(" ")
            }
            Block::Grammar(lines) => self.grammar(lines),
            Block::Configuration(cells) => self.cells(cells),
            Block::Rules(rules) => self.rules(rules),
            Block::Panel { caption, text, .. } => {
                format!("*{}*\n\n{}", self.inline(&Inline::Formal(caption.clone())), self.panel(text))
            }
            Block::Exhibit(exhibit) => self.blocks(&self.document.exhibits[*exhibit]),
            Block::Graph(graph) => self.graph(graph),
            Block::Contents(pages) => pages
                .iter()
                .map(|&page| format!("- {}", self.titled(self.document.pages[page].target)))
                .join("\n"),
            Block::Index(entries) => entries.iter().map(|&entry| self.indexed(entry)).join("\n"),
        }
    }

    fn table(&self, grid: &Grid) -> String {
        let row = |cells: &Vec<Vec<Inline>>| {
            format!("| {} |", cells.iter().map(|cell| self.inlines(cell)).join(" | "))
        };
        let rules = grid.alignments.iter().map(|alignment| match alignment {
            Alignment::Left => "---|",
            Alignment::Center => ":-:|",
            Alignment::Right => "--:|",
        });
        [row(&grid.head), format!("|{}", rules.collect::<String>())]
            .into_iter()
            .chain(grid.rows.iter().map(row))
            .join("\n")
    }

    /// A module's name has only letters, digits, `-` and `_`.
    fn graph(&self, graph: &Graph) -> String {
        let nodes = graph
            .nodes
            .iter()
            .map(|node| format!("  m{}[\"{}\"]", node.target.0, self.document.targets[node.target].name));
        let edges = graph.edges.iter().map(|edge| format!("  m{} --> m{}", edge.from.0, edge.to.0));
        fenced("mermaid", &["graph TD".to_owned()].into_iter().chain(nodes).chain(edges).join("\n"))
    }

    fn indexed(&self, id: TargetId) -> String {
        let targets = &self.document.targets;
        let uses = targets[id].uses.iter().map(|(relation, users)| {
            let mut users = users.iter().map(|&user| self.link(user, &targets[user].citation()));
            format!("\n  - {} {}", <&str>::from(*relation), users.join(", "))
        });
        format!("- {}{}", self.link(id, &targets[id].name), uses.collect::<String>())
    }

    fn inlines(&self, inlines: &[Inline]) -> String {
        let mut text = String::new();
        for part in inlines.iter().map(|inline| self.inline(inline)) {
            // Side by side, these would be an image, or one span of code.
            let would_merge =
                text.ends_with('!') && part.starts_with('[') || text.ends_with('`') && part.starts_with('`');
            text.extend([if would_merge { "<!-- -->" } else { "" }, &part]);
        }
        text
    }

    fn inline(&self, inline: &Inline) -> String {
        let linked = |target: Option<TargetId>, text: String| match target {
            Some(target) => format!("[{text}]({})", self.address(target)),
            None => text,
        };
        match inline {
            Inline::Text(text) => escaped(text),
            Inline::Code(text) => code(text),
            Inline::Formal(text) => {
                text.iter().map(|token| linked(token.link, escaped(&token.text))).collect()
            }
            Inline::Emphasis(content) => format!("*{}*", self.inlines(content)),
            Inline::Strong(content) => format!("**{}**", self.inlines(content)),
            Inline::Struck(content) => format!("~~{}~~", self.inlines(content)),
            Inline::Link { to: Destination::Web(address), content } => {
                let address = percent_encoding::utf8_percent_encode(address, UNSAFE_IN_ADDRESS);
                format!("[{}]({address})", self.inlines(content))
            }
            Inline::Link { to, content } => linked(self.document.destination(to), self.inlines(content)),
            Inline::Note(link) => self.document.links[*link].map_or(String::new(), |note| {
                format!("<sup>{}</sup>", self.link(note, &self.document.targets[note].name))
            }),
            Inline::Math(formula) => {
                let latex =
                    formula.latex.replace('<', "\\lt ").replace("\\|", "\\Vert ").replace('|', "\\vert ");
                format!("$`{}`$", latex.replace(['`', '\n', '\r'], " "))
            }
            Inline::Image { file, description } => format!("![{}]({file})", escaped(description)),
            Inline::Break => "<br>".to_owned(),
        }
    }
}

const UNSAFE_IN_ADDRESS: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS
    .add(b' ')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'|')
    .add(b'\\')
    .add(b'`');
