//! The formal parts of one file in their order, with each comment either a part or a note on one.

use std::ops::Range;

use kcore::FileId;
use kite_frontend::index::lexemes;
use kite_frontend::written::Entry;
use kite_frontend::written::ast::{self, Declaration};

use crate::corpus::File;
use crate::excerpt::Excerpt;

/// Fewer marks in a row may be Markdown's, such as a fence.
const SHORTEST_BORDER: usize = 8;

pub struct Outline<'c> {
    /// The file's K code, with its comments blanked too.
    pub code: String,
    pub parts: Vec<Part<'c>>,
}

pub struct Part<'c> {
    pub range: Range<usize>,
    pub form: Form<'c>,
    /// The comments that are inside it, or after it on its line.
    pub notes: Vec<Comment>,
}

pub enum Form<'c> {
    Requires(&'c str),
    Module(&'c ast::Module),
    Production(Production<'c>),
    /// Any but a `syntax` with productions.
    Declaration(&'c Declaration),
    Comment(Excerpt),
}

#[derive(Clone, Copy)]
pub struct Production<'c> {
    pub parameters: &'c [ast::Name],
    pub sort: &'c ast::Sort,
    pub written: &'c ast::Production,
    /// The levels of its declaration, the tightest first.
    pub blocks: &'c [ast::Block],
    pub level: usize,
    /// Where it is in its level.
    pub position: usize,
}

pub struct Comment {
    pub range: Range<usize>,
    /// Without the marks that make it a comment.
    pub text: Excerpt,
    /// Whether code stands before it on its line.
    pub trails: bool,
}

impl<'c> Outline<'c> {
    pub fn new(id: FileId, file: &'c File) -> Outline<'c> {
        let (comments, code) = (comments(id, file), lexemes::without_comments(&file.code));
        let (mut parts, mut prose) = (declarations(file), Vec::new());
        for comment in comments {
            let before = parts.partition_point(|part| part.range.start < comment.range.start);
            let is_about = |part: &&mut Part| {
                let between = code.get(part.range.end..comment.range.start);
                between.is_none_or(|between| comment.trails && !between.contains('\n'))
            };
            match parts[..before].last_mut().filter(is_about) {
                Some(part) => part.notes.push(comment),
                None => prose.push(Part::new(comment.range, Form::Comment(comment.text))),
            }
        }
        parts.extend(prose);
        parts.sort_by_key(|part| part.range.start);
        Outline { code, parts }
    }
}

impl<'c> Part<'c> {
    fn new(range: Range<usize>, form: Form<'c>) -> Part<'c> {
        Part { range, form, notes: Vec::new() }
    }
}

impl Production<'_> {
    pub fn is_first(&self) -> bool {
        (self.level, self.position) == (0, 0)
    }
}

fn declarations(file: &File) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    for entry in &file.entries {
        let module = match entry {
            Entry::Module(module) => module,
            Entry::Requires(name) => {
                parts.push(Part::new(name.span.range(), Form::Requires(&name.text)));
                continue;
            }
        };
        parts.push(Part::new(module.span.to(module.name.span).range(), Form::Module(module)));
        for declaration in &module.declarations {
            let range = match declaration {
                Declaration::Productions { parameters, sort, blocks, .. } => {
                    for (level, block) in blocks.iter().enumerate() {
                        parts.extend(block.productions.iter().enumerate().map(|(position, written)| {
                            let production =
                                Production { parameters, sort, written, blocks, level, position };
                            Part::new(written.span.range(), Form::Production(production))
                        }));
                    }
                    continue;
                }
                Declaration::Associativity { tags, .. } => tags[0].span.to(tags[tags.len() - 1].span).range(),
                Declaration::Bubble(ast::Bubble { span, .. })
                | Declaration::Sort { span, .. }
                | Declaration::Synonym { span, .. }
                | Declaration::Priority { span, .. }
                | Declaration::Lexical { span, .. } => span.range(),
            };
            parts.push(Part::new(range, Form::Declaration(declaration)));
        }
    }
    parts
}

/// Line comments that follow one another are one comment.
fn comments(id: FileId, file: &File) -> Vec<Comment> {
    let (code, mut comments) = (&*file.code, Vec::<Comment>::new());
    let column = |offset: usize| offset - file.line_start(offset);
    for range in lexemes::comments(code) {
        let trails = !code[file.line_start(range.start)..range.start].trim_end().is_empty();
        if code[range.clone()].starts_with("/*") {
            comments.push(Comment { text: block_comment(id, code, range.clone()), range, trails });
            continue;
        }
        let line = code[range.clone()].trim_start_matches('/');
        let line = line.strip_prefix([' ', '@']).unwrap_or(line);
        let continues = |last: &&mut Comment| {
            !trails
                && code[last.range.clone()].starts_with("//")
                && file.line(last.range.end) + 1 == file.line(range.start)
                && (!last.trails || column(last.range.start) == column(range.start))
        };
        match comments.last_mut().filter(continues) {
            Some(last) => {
                last.text.push("\n", last.range.end);
                last.text.push(line, range.end - line.len());
                last.range.end = range.end;
            }
            None => {
                comments.push(Comment { text: Excerpt::new(id, line, range.end - line.len()), range, trails })
            }
        }
    }
    comments.into_iter().map(|comment| Comment { text: unframed(&comment.text), ..comment }).collect()
}

/// Without the lines and margins of marks that box a comment in. A line that underlines a heading stays.
fn unframed(comment: &Excerpt) -> Excerpt {
    let is_border = |line: &str, marks: &str| {
        let line = line.trim();
        line.len() >= SHORTEST_BORDER && marks.chars().any(|mark| line.chars().all(|other| other == mark))
    };
    let is_words = |line: &str| !line.trim().is_empty() && !is_border(line, "=-*#~+_/");
    let worded = || comment.text.lines().filter(|line| is_words(line));
    let is_boxed = comment.text.contains('\n') && worded().all(|line| line.trim_end().ends_with(" *"));

    let (mut kept, mut start, mut previous) = (Excerpt::new(comment.file, "", comment.offset(0)), 0, "");
    for line in comment.text.split_inclusive('\n') {
        let (content, ending) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
        let shown = match is_words(content) {
            true if is_boxed => content.trim_end().trim_end_matches('*').trim_end(),
            true => content,
            false if is_border(content, "=-") && is_words(previous) => content,
            false => "",
        };
        kept.push(shown, comment.offset(start));
        kept.push(ending, comment.offset(start + content.len()));
        (start, previous) = (start + line.len(), content);
    }
    kept
}

/// The text of `/* ... */`, without the margin of spaces or stars that its lines share.
fn block_comment(id: FileId, code: &str, range: Range<usize>) -> Excerpt {
    let inside =
        code[range.start + 2..range.end - 2].trim_start_matches(['*', '@', '!']).trim_start_matches(' ');
    let mut start = range.end - 2 - inside.len();
    let later = || inside.lines().skip(1).filter(|line| !line.trim().is_empty());
    let is_starred = later().all(|line| line.trim_start().starts_with('*'));
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = later().map(indent).min().unwrap_or(0);

    let mut excerpt = Excerpt::new(id, "", start);
    for (number, line) in inside.trim_end_matches('*').split_inclusive('\n').enumerate() {
        let kept = match line[indent(line)..].strip_prefix('*') {
            _ if number == 0 => line,
            Some(rest) if is_starred => rest.strip_prefix(' ').unwrap_or(rest),
            _ => &line[indent(line).min(margin)..],
        };
        start += line.len();
        excerpt.push(kept, start - kept.len());
    }
    excerpt
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_comment_loses_its_margin() {
        let text = |code: &str| block_comment(FileId(0), code, 0..code.len()).text;
        assert_eq!(text("/** One\n * two\n *   three\n */"), "One\ntwo\n  three\n");
        assert_eq!(text("/*\n    One\n      two */"), "\nOne\n  two ");
        assert_eq!(text("/**/"), "");
    }
}
