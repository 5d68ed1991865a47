//! The static site: each page in its frame of contents and search.

mod formal;
mod prose;
mod search;

use itertools::Itertools;
use kcore::Id;

use super::Files;
use super::markup::{Attributes, Markup};
use crate::model::{Block, Division, Document, Page, PageId, TargetId};

const ASSETS: [(&str, &str); 2] = [
    (
        "kite.css",
        concat!(include_str!("../../../assets/page.css"), include_str!("../../../assets/formal.css")),
    ),
    ("kite.js", include_str!("../../../assets/site.js")),
];

/// Beside the escaping, the policy keeps a page from running or fetching anything but the site's own files.
const HEAD: &str = "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
    <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
    <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'self' file:; \
    style-src 'self' file:; img-src 'self' file: data:; connect-src 'self'; base-uri 'none'\">\
    <link rel=\"icon\" href=\"data:,\"><link rel=\"stylesheet\" href=\"kite.css\">\
    <script src=\"kite.js\"></script><script src=\"kite-search.js\" defer></script>";

const TOOLS: &str = "<div class=\"search\" role=\"search\">\
    <input type=\"search\" placeholder=\"Search\" aria-label=\"Search\" autocomplete=\"off\" spellcheck=\"false\">\
    <ol class=\"results\" hidden></ol></div>\
    <button class=\"theme\" type=\"button\" title=\"Light or dark\" aria-label=\"Light or dark\"></button>";

/// Writes one page.
struct Html<'d> {
    document: &'d Document,
    page: PageId,
    out: Markup,
}

pub fn site(document: &Document) -> Files {
    let pages = document.pages.iter().map(|(id, page)| {
        let mut html = Html { document, page: id, out: Markup::default() };
        html.frame(page);
        (format!("{}.html", page.stem), html.out.0)
    });
    let assets = ASSETS.map(|(name, text)| (name.to_owned(), text.to_owned()));
    let texts = pages.chain(assets).chain([("kite-search.js".to_owned(), search::script(document))]);
    let images = document.images.iter().filter(|(name, _)| !prose::is_embedded(name));
    texts
        .map(|(name, text)| (name, text.into_bytes()))
        .chain(images.map(|(name, bytes)| (name.clone(), bytes.clone())))
        .collect()
}

impl Html<'_> {
    fn element(&mut self, tag: &'static str, attributes: Attributes, content: impl FnOnce(&mut Self)) {
        self.out.open(tag, attributes);
        content(self);
        self.out.close(tag);
    }

    /// Nothing, if there is no text.
    fn span(&mut self, class: &str, text: &str) {
        if !text.is_empty() {
            self.out.leaf("span", &[("class", class)], text);
        }
    }

    fn address(&self, target: TargetId) -> String {
        self.document.address(target, Some(self.page), "html")
    }

    /// A link that shows the target's number and name.
    fn entry(&mut self, id: TargetId, attributes: Attributes) {
        let (address, target) = (self.address(id), &self.document.targets[id]);
        self.element("a", &[&[("href", &*address)], attributes].concat(), |html| {
            html.span("number", &target.number);
            html.out.leaf("span", &[], &target.name);
        });
    }

    fn frame(&mut self, page: &Page) {
        let (title, target) = (&self.document.title, &self.document.targets[page.target]);
        self.out.raw(HEAD);
        self.out.leaf("title", &[], &[&target.name, title].into_iter().dedup().join(" · "));
        self.out.raw("</head>\n<body>");
        self.element("header", &[("class", "bar")], |html| {
            html.out.raw("<button class=\"menu\" type=\"button\" aria-label=\"Contents\" aria-expanded=\"false\"></button>");
            html.out.leaf("a", &[("class", "home"), ("href", "index.html")], title);
            html.out.raw(TOOLS);
        });
        self.element("nav", &[("class", "contents"), ("aria-label", "Contents")], Self::contents);
        self.element(
            "main",
            &[("class", if page.division == Division::Front { "front" } else { "" })],
            |html| {
                html.element("h1", &[("id", &target.anchor)], |html| {
                    html.span("number", &target.number);
                    html.out.text(&target.name);
                });
                html.blocks(&page.blocks);
                html.element("footer", &[], Self::neighbours);
            },
        );
        self.out.raw("</body></html>\n");
    }

    fn contents(&mut self) {
        let division = |page: &Page| page.division.max(Division::Chapter);
        for (division, pages) in &self.document.pages.iter().chunk_by(|(_, page)| division(page)) {
            let is_here = self.document.pages[self.page].division == division;
            let list = |html: &mut Self| {
                html.element("ol", &[], |html| pages.for_each(|(id, page)| html.listed(id, page)))
            };
            match division {
                Division::Front | Division::Chapter => list(self),
                _ => {
                    let is_open = is_here || division != Division::Standard;
                    self.element("details", &[("open", if is_open { "open" } else { "" })], |html| {
                        html.out.leaf("summary", &[], division.title());
                        list(html);
                    });
                }
            }
        }
    }

    /// The page that is being read also shows its sections.
    fn listed(&mut self, id: PageId, page: &Page) {
        self.element("li", &[], |html| {
            html.entry(page.target, &[("aria-current", if id == html.page { "page" } else { "" })]);
            if id == html.page {
                html.element("ol", &[], |html| {
                    for block in &page.blocks {
                        if let Block::Heading { depth: 1, target, .. } = block {
                            html.element("li", &[], |html| html.entry(*target, &[]));
                        }
                    }
                });
            }
        });
    }

    fn neighbours(&mut self) {
        let position = self.page.index();
        for (relation, position) in [("prev", position.checked_sub(1)), ("next", Some(position + 1))] {
            if let Some(page) = position.and_then(|position| self.document.pages.values().nth(position)) {
                self.entry(page.target, &[("rel", relation)]);
            }
        }
    }
}
