//! The blocks of a page, and the prose in them.

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

use super::Html;
use crate::model::{Alignment, Block, Destination, Element, Grid, Inline, TargetId};

/// An SVG file can hold a script, which would run if the file were opened by itself.
pub fn is_embedded(image: &str) -> bool {
    image.ends_with(".svg")
}

impl Html<'_> {
    pub fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            self.block(block);
            self.out.raw("\n");
        }
    }

    fn block(&mut self, block: &Block) {
        let targets = &self.document.targets;
        match block {
            Block::Heading { depth, target, content } => self.heading(*depth, *target, content),
            Block::Paragraph(content) => self.element("p", &[], |html| html.inlines(content)),
            Block::List { start, items } => {
                let (tag, start) = start.map_or(("ul", String::new()), |start| ("ol", start.to_string()));
                self.element(tag, &[("start", &start)], |html| {
                    items.iter().for_each(|item| html.element("li", &[], |html| html.blocks(item)));
                });
            }
            Block::Quote(blocks) => self.element("blockquote", &[], |html| html.blocks(blocks)),
            Block::Note { target, blocks } => {
                self.element("aside", &[("id", &targets[*target].anchor)], |html| {
                    html.out.leaf("sup", &[], &targets[*target].name);
                    html.element("div", &[], |html| html.blocks(blocks));
                })
            }
            Block::Code(text) => self.element("pre", &[], |html| html.out.leaf("code", &[], text.trim_end())),
            Block::Math(formula) => {
                self.element("div", &[("class", "wide")], |html| html.math(&formula.mathml))
            }
            Block::Table(grid) => self.element("div", &[("class", "wide")], |html| html.table(grid)),
            Block::Divider => self.out.raw("<hr>"),
            Block::Module { target, attributes, imports, notes } => {
                self.module(*target, attributes, imports, notes)
            }
            Block::Grammar(lines) => {
                self.element("div", &[("class", "grammar")], |html| {
                    lines.iter().for_each(|line| html.alternative(line))
                });
            }
            Block::Configuration(cells) => {
                self.element("div", &[("class", "configuration")], |html| html.cells(cells))
            }
            Block::Rules(rules) => self.rules(rules),
            Block::Panel { opens, caption, text } => {
                self.element("figure", &[("class", if *opens { "panel opens" } else { "panel" })], |html| {
                    html.element("figcaption", &[], |html| html.tokens(caption));
                    html.formal("", text);
                })
            }
            Block::Exhibit(exhibit) => self.blocks(&self.document.exhibits[*exhibit]),
            Block::Graph(graph) => self.element("div", &[("class", "wide")], |html| html.graph(graph)),
            Block::Contents(pages) => self.element("ol", &[("class", "chapters")], |html| {
                let pages = pages.iter().map(|&page| html.document.pages[page].target);
                pages.for_each(|page| html.element("li", &[], |html| html.entry(page, &[])));
            }),
            Block::Index(entries) => self.element("ul", &[("class", "index")], |html| {
                entries.iter().for_each(|&entry| html.element("li", &[], |html| html.indexed(entry)));
            }),
        }
    }

    fn heading(&mut self, depth: usize, id: TargetId, content: &[Inline]) {
        let (target, tag) = (&self.document.targets[id], ["h2", "h3", "h4"][depth.clamp(1, 3) - 1]);
        self.element(tag, &[("id", &target.anchor)], |html| {
            if !target.number.is_empty() {
                html.out.leaf("a", &[("class", "number"), ("href", &html.address(id))], &target.number);
            }
            html.inlines(content);
        });
    }

    fn indexed(&mut self, id: TargetId) {
        let (document, target) = (self.document, &self.document.targets[id]);
        self.out.leaf("a", &[("href", &self.address(id))], &target.name);
        let page = &document.targets[document.pages[target.page].target];
        self.span("number", if target.number.is_empty() { &page.number } else { &target.number });
    }

    fn table(&mut self, grid: &Grid) {
        let row = |html: &mut Self, tag: &'static str, cells: &[Vec<Inline>]| {
            html.element("tr", &[], |html| {
                for (cell, alignment) in cells.iter().zip(&grid.alignments) {
                    let class = match alignment {
                        Alignment::Left => "",
                        Alignment::Center => "center",
                        Alignment::Right => "right",
                    };
                    html.element(tag, &[("class", class)], |html| html.inlines(cell));
                }
            });
        };
        self.element("table", &[], |html| {
            html.element("thead", &[], |html| row(html, "th", &grid.head));
            html.element("tbody", &[], |html| grid.rows.iter().for_each(|cells| row(html, "td", cells)));
        });
    }

    pub fn inlines(&mut self, inlines: &[Inline]) {
        inlines.iter().for_each(|inline| self.inline(inline));
    }

    fn inline(&mut self, inline: &Inline) {
        let document = self.document;
        match inline {
            Inline::Text(text) => self.out.text(text),
            Inline::Code(text) => self.out.leaf("code", &[], text),
            Inline::Formal(text) => self.formal("", text),
            Inline::Emphasis(content) => self.element("em", &[], |html| html.inlines(content)),
            Inline::Strong(content) => self.element("strong", &[], |html| html.inlines(content)),
            Inline::Struck(content) => self.element("del", &[], |html| html.inlines(content)),
            Inline::Link { to: Destination::Web(address), content } => {
                self.element("a", &[("href", address), ("rel", "noreferrer")], |html| html.inlines(content));
            }
            Inline::Link { to, content } => match document.destination(to) {
                Some(target) => {
                    self.element("a", &[("href", &self.address(target))], |html| html.inlines(content))
                }
                None => self.inlines(content),
            },
            Inline::Note(link) => {
                let Some(note) = document.links[*link] else { return };
                self.element("sup", &[], |html| {
                    html.out.leaf("a", &[("href", &html.address(note))], &document.targets[note].name)
                });
            }
            Inline::Math(formula) => self.math(&formula.mathml),
            Inline::Image { file, description } => {
                let embedded = || {
                    format!("data:image/svg+xml,{}", percent_encode(&document.images[file], NON_ALPHANUMERIC))
                };
                let source = if is_embedded(file) { embedded() } else { file.clone() };
                self.out.open("img", &[("src", &source), ("alt", description)]);
            }
            Inline::Break => self.out.raw("<br>"),
        }
    }

    fn math(&mut self, element: &Element) {
        let attributes: Vec<_> =
            element.attributes.iter().map(|(name, value)| (*name, value.as_str())).collect();
        self.element(element.name, &attributes, |html| {
            html.out.text(&element.text);
            element.children.iter().for_each(|child| html.math(child));
        });
    }
}
