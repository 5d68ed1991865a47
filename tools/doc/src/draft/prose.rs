//! Markdown to blocks. Raw HTML becomes text, and the code blocks of a literate file become formal text.

use std::ops::Range;

use kcore::{Diagnostic, Span};
use pulldown_cmark::{BrokenLink, CodeBlockKind, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::Writer;
use super::math::{self, Display};
use super::outline::{Outline, Part};
use crate::excerpt::Excerpt;
use crate::model::{Alignment, Block, Destination, Grid, Inline, Kind, plain};

/// How deeply lists, quotations and emphasis may nest.
const NESTING_LIMIT: usize = 16;

/// The parts of a literate file that no code block has shown yet.
pub struct Formal<'o, 'c> {
    pub outline: &'o Outline<'c>,
    pub pending: &'o [Part<'c>],
}

struct Reader<'r, 'c, 'o, 'f> {
    writer: &'r mut Writer<'c>,
    excerpt: &'r Excerpt,
    events: std::iter::Peekable<std::vec::IntoIter<(Event<'r>, Range<usize>)>>,
    formal: Option<&'r mut Formal<'o, 'f>>,
    is_in_link: bool,
}

impl Writer<'_> {
    pub(super) fn prose(&mut self, excerpt: &Excerpt, formal: Option<&mut Formal>) -> Vec<Block> {
        let mut options = Options::ENABLE_TABLES
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_MATH
            | Options::ENABLE_GFM;
        // Front matter is dropped, and only a file's first lines can be that.
        options.set(
            Options::ENABLE_YAML_STYLE_METADATA_BLOCKS,
            formal.is_some() && excerpt.text.starts_with("---"),
        );
        let parser = Parser::new_with_broken_link_callback(&excerpt.text, options, Some(declaration_name));
        let events = self.within_nesting_limit(parser.into_offset_iter(), excerpt).into_iter().peekable();
        Reader { writer: self, excerpt, events, formal, is_in_link: false }.blocks()
    }

    /// A comment beside a declaration.
    pub(super) fn note(&mut self, excerpt: &Excerpt) -> Vec<Inline> {
        let is_one_paragraph =
            Parser::new(&excerpt.text).all(|event| !starts_block(&event, Level::Container));
        let blocks = if is_one_paragraph { self.prose(excerpt, None) } else { Vec::new() };
        match <[Block; 1]>::try_from(blocks) {
            Ok([Block::Paragraph(inlines)]) => inlines,
            _ => vec![Inline::Text(excerpt.text.trim().to_owned())],
        }
    }

    pub(super) fn heading(&mut self, depth: usize, content: Vec<Inline>) -> Block {
        let title = plain(&content);
        let slug = title.trim().to_lowercase().replace(' ', "-").replace('.', "");
        Block::Heading { depth, target: self.catalogue.add(Kind::Section, &title, self.page, &slug), content }
    }

    /// Keeps the content of what is nested too deeply, without that structure.
    fn within_nesting_limit<'e>(
        &mut self,
        events: impl Iterator<Item = (Event<'e>, Range<usize>)>,
        excerpt: &Excerpt,
    ) -> Vec<(Event<'e>, Range<usize>)> {
        let (mut depth, mut first_too_deep) = (0, None);
        let kept = events.filter(|(event, range)| {
            depth += usize::from(matches!(event, Event::Start(_)));
            let is_too_deep = depth > NESTING_LIMIT && matches!(event, Event::Start(_) | Event::End(_));
            depth -= usize::from(matches!(event, Event::End(_)));
            first_too_deep = first_too_deep.or(is_too_deep.then_some(range.start));
            !is_too_deep
        });
        let kept = kept.collect();
        self.diagnostics.extend(first_too_deep.map(|start| {
            Diagnostic::warning(format!("this prose is nested more than {NESTING_LIMIT} levels deep"))
                .label(excerpt.span(start..start), "from here, it is shown as plain text")
        }));
        kept
    }
}

/// ``[`name`]`` is a link to a declaration, unless the file defines that link.
fn declaration_name(link: BrokenLink<'_>) -> Option<(CowStr<'_>, CowStr<'_>)> {
    let name = link.reference.strip_prefix('`')?.strip_suffix('`').filter(|name| !name.contains('`'))?;
    Some((name.to_owned().into(), "".into()))
}

/// As on GitHub, a bare address on the web is a link, but for the punctuation that closes it.
fn with_addresses_linked(text: &str) -> Vec<Inline> {
    let (mut inlines, mut done) = (Vec::new(), 0);
    for (start, _) in text.match_indices("http") {
        let rest = &text[start..];
        let starts_word = start >= done && !text[..start].ends_with(char::is_alphanumeric);
        let host = rest.strip_prefix("https://").or(rest.strip_prefix("http://"));
        if !starts_word || !host.is_some_and(|host| host.starts_with(char::is_alphanumeric)) {
            continue;
        }
        let word = rest.split(|letter: char| letter.is_whitespace() || letter == '<').next().unwrap_or(rest);
        let is_punctuation = |letter| ".,:;!?'\"".contains(letter);
        let mut address = word.trim_end_matches(is_punctuation);
        for _ in word.matches('(').count()..word.matches(')').count() {
            address = address.strip_suffix(')').unwrap_or(address).trim_end_matches(is_punctuation);
        }
        inlines.extend((done < start).then(|| Inline::Text(text[done..start].to_owned())));
        let content = vec![Inline::Text(address.to_owned())];
        inlines.push(Inline::Link { to: Destination::Web(address.to_owned()), content });
        done = start + address.len();
    }
    inlines.extend((done < text.len()).then(|| Inline::Text(text[done..].to_owned())));
    inlines
}

#[derive(PartialEq, Eq)]
enum Level {
    Any,
    /// More than a paragraph.
    Container,
}

fn starts_block(event: &Event, level: Level) -> bool {
    match event {
        Event::Start(
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. },
        ) => false,
        Event::Start(Tag::Paragraph) | Event::DisplayMath(_) => level == Level::Any,
        Event::Start(_) | Event::Rule => true,
        _ => false,
    }
}

impl Reader<'_, '_, '_, '_> {
    /// Reads to the end of the enclosing element.
    fn blocks(&mut self) -> Vec<Block> {
        let mut blocks = Vec::new();
        loop {
            let mut inlines = Vec::new();
            let is_inline =
                |(event, _): &(Event, _)| !starts_block(event, Level::Any) && !matches!(event, Event::End(_));
            while let Some((event, range)) = self.events.next_if(is_inline) {
                inlines.extend(self.inline(event, range));
            }
            if !plain(&inlines).trim().is_empty()
                || inlines.iter().any(|inline| !matches!(inline, Inline::Text(_)))
            {
                blocks.push(Block::Paragraph(inlines));
            }
            match self.events.next() {
                Some((Event::Start(tag), range)) => blocks.extend(self.element(tag, range)),
                Some((Event::DisplayMath(latex), range)) => blocks.push(self.display(&latex, range)),
                Some((Event::Rule, _)) => blocks.push(Block::Divider),
                _ => return blocks,
            }
        }
    }

    fn element(&mut self, tag: Tag, range: Range<usize>) -> Vec<Block> {
        vec![match tag {
            Tag::Heading { level, .. } => {
                let content = self.inlines();
                self.writer.heading(level as usize, content)
            }
            Tag::BlockQuote(kind) => {
                let label = kind.map(|kind| vec![Inline::Strong(vec![Inline::Text(format!("{kind:?}"))])]);
                Block::Quote(label.map(Block::Paragraph).into_iter().chain(self.blocks()).collect())
            }
            Tag::List(start) => {
                let mut items = Vec::new();
                while self.events.next_if(|(event, _)| matches!(event, Event::Start(Tag::Item))).is_some() {
                    items.push(self.blocks());
                }
                items.extend(Some(self.blocks()).filter(|rest| !rest.is_empty()));
                Block::List { start, items }
            }
            Tag::FootnoteDefinition(label) => {
                self.writer.footnotes += 1;
                let number = self.writer.footnotes.to_string();
                let target = self.writer.catalogue.add(
                    Kind::Note,
                    &number,
                    self.writer.page,
                    &format!("note-{label}"),
                );
                Block::Note { target, blocks: self.blocks() }
            }
            Tag::Table(alignments) => Block::Table(self.table(&alignments)),
            Tag::CodeBlock(kind) => return self.code_block(&kind, range),
            Tag::HtmlBlock => return self.raw_html(range),
            Tag::MetadataBlock(_) => {
                self.text(range);
                return Vec::new();
            }
            _ => return self.blocks(),
        }]
    }

    fn table(&mut self, alignments: &[pulldown_cmark::Alignment]) -> Grid {
        let mut rows: Vec<Vec<_>> = Vec::new();
        while let Some((event, _)) =
            self.events.next().filter(|(event, _)| *event != Event::End(TagEnd::Table))
        {
            match (event, rows.last_mut()) {
                (Event::Start(Tag::TableCell), Some(row)) => row.push(self.inlines()),
                (Event::Start(_), _) => rows.push(Vec::new()),
                _ => {}
            }
        }
        let alignments = alignments.iter().map(|alignment| match alignment {
            pulldown_cmark::Alignment::None | pulldown_cmark::Alignment::Left => Alignment::Left,
            pulldown_cmark::Alignment::Center => Alignment::Center,
            pulldown_cmark::Alignment::Right => Alignment::Right,
        });
        let mut rows = rows.into_iter();
        Grid { alignments: alignments.collect(), head: rows.next().unwrap_or_default(), rows: rows.collect() }
    }

    /// The literal text up to the end of the element at `range`.
    fn text(&mut self, range: Range<usize>) -> Excerpt {
        let mut text = Excerpt::new(self.excerpt.file, "", self.excerpt.offset(range.start));
        while let Some((Event::Text(piece) | Event::Html(piece), range)) = self.events.next() {
            text.push(&piece, self.excerpt.offset(range.start));
        }
        text
    }

    fn code_block(&mut self, kind: &CodeBlockKind, range: Range<usize>) -> Vec<Block> {
        let (text, span) = (self.text(range.clone()), self.span(range.clone()));
        if let Some(Formal { outline, pending }) = self.formal.as_deref_mut()
            && !self.writer.corpus.files[span.file].code[span.range()].trim().is_empty()
        {
            let shown;
            (shown, *pending) =
                pending.split_at(pending.partition_point(|part| part.range.start < span.end as usize));
            return self.writer.formal(outline, shown);
        }
        let tag = match kind {
            CodeBlockKind::Fenced(info) => info.trim_matches(['{', '}', '.', ' ']),
            CodeBlockKind::Indented => "",
        };
        if tag == "math" {
            return vec![self.display(&text.text, range)];
        }
        match self.writer.exhibits.add(tag, &text, span) {
            Some(Ok(blocks)) => blocks,
            Some(Err(error)) => {
                self.writer.diagnostics.push(error);
                Vec::new()
            }
            None => {
                if ["output", "result"].contains(&tag) {
                    let warning = Diagnostic::warning(format!("this `{tag}` block is not checked"));
                    self.writer.diagnostics.push(warning.label(span, "it follows no `run` block"));
                }
                Vec::from_iter(Some(text.text).filter(|text| !text.trim().is_empty()).map(Block::Code))
            }
        }
    }

    fn raw_html(&mut self, range: Range<usize>) -> Vec<Block> {
        let text = self.text(range).text;
        let shown = match text.trim_start().strip_prefix("<!--") {
            Some(comment) => comment.split_once("-->").map_or("", |(_, after)| after),
            None => &text,
        };
        Vec::from_iter((!shown.trim().is_empty()).then(|| Block::Code(shown.to_owned())))
    }

    fn display(&mut self, latex: &str, range: Range<usize>) -> Block {
        self.formula(latex, Display::Block, range).map_or_else(|| Block::Code(latex.to_owned()), Block::Math)
    }

    fn formula(
        &mut self,
        latex: &str,
        display: Display,
        range: Range<usize>,
    ) -> Option<crate::model::Formula> {
        let warning =
            |reason| Diagnostic::warning("cannot typeset this formula").label(self.span(range), reason);
        math::formula(latex, display)
            .map_err(warning)
            .map_err(|warning| self.writer.diagnostics.push(warning))
            .ok()
    }

    /// Reads to the end of the enclosing element.
    fn inlines(&mut self) -> Vec<Inline> {
        let mut inlines = Vec::new();
        while let Some((event, range)) =
            self.events.next().filter(|(event, _)| !matches!(event, Event::End(_)))
        {
            inlines.extend(self.inline(event, range));
        }
        inlines
    }

    fn inline(&mut self, event: Event, range: Range<usize>) -> Vec<Inline> {
        vec![match event {
            Event::Text(text) if !self.is_in_link => {
                let mut text = text.into_string();
                while let Some((Event::Text(more), _)) =
                    self.events.next_if(|(event, _)| matches!(event, Event::Text(_)))
                {
                    text += &more;
                }
                return with_addresses_linked(&text);
            }
            Event::Text(text) | Event::Html(text) => Inline::Text(text.into_string()),
            Event::SoftBreak => Inline::Text(" ".to_owned()),
            Event::HardBreak => Inline::Break,
            Event::InlineHtml(html) if html.starts_with("<!--") => return Vec::new(),
            Event::InlineHtml(html) if ["<br>", "<br/>", "<br />"].contains(&&*html) => Inline::Break,
            Event::Code(code) | Event::InlineHtml(code) if self.is_in_link => {
                Inline::Code(code.into_string())
            }
            Event::Code(code) | Event::InlineHtml(code) => self.writer.mention(&code),
            Event::InlineMath(latex) | Event::DisplayMath(latex) => {
                let formula = self.formula(&latex, Display::Inline, range);
                formula.map_or_else(|| Inline::Code(format!("${latex}$")), Inline::Math)
            }
            Event::FootnoteReference(label) => self.writer.footnote(&label, self.span(range)),
            Event::Start(Tag::Emphasis) => Inline::Emphasis(self.inlines()),
            Event::Start(Tag::Strong) => Inline::Strong(self.inlines()),
            Event::Start(Tag::Strikethrough) => Inline::Struck(self.inlines()),
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                return self.link(link_type, &dest_url, range);
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                let (description, span) = (plain(&self.inlines()), self.span(range));
                let image = self.writer.image(&dest_url, description, span);
                match image {
                    Inline::Link { content, .. } if self.is_in_link => return content,
                    image => image,
                }
            }
            Event::Start(_) => return self.inlines(),
            _ => return Vec::new(),
        }]
    }

    fn link(&mut self, kind: LinkType, address: &str, range: Range<usize>) -> Vec<Inline> {
        let was_in_link = std::mem::replace(&mut self.is_in_link, true);
        let (content, span) = (self.inlines(), self.span(range));
        self.is_in_link = was_in_link;
        let destination = match kind {
            LinkType::ShortcutUnknown | LinkType::CollapsedUnknown | LinkType::ReferenceUnknown => {
                self.writer.declaration_link(address, span)
            }
            LinkType::Email => self.writer.link(&format!("mailto:{address}"), span),
            _ => self.writer.link(address, span),
        };
        match destination {
            Some(to) => vec![Inline::Link { to, content }],
            None => content,
        }
    }

    fn span(&self, range: Range<usize>) -> Span {
        self.excerpt.span(range)
    }
}
