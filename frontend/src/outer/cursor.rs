//! Reads the parts of the outer syntax that have no fixed tokens: words, attributes and sentence bodies.

use std::ops::Range;

use kcore::{FileId, Span};

use super::ast::{Attribute, Bubble, BubbleKind};
use crate::definition::Key;
use crate::escapes::unquote;

/// The words that end a sentence or a list of labels.
const SENTENCE_KEYWORDS: [&str; 6] = ["syntax", "endmodule", "rule", "claim", "context", "configuration"];

/// How many `[` from the end of a sentence are tried as the start of its attributes.
const ATTRIBUTE_ATTEMPTS: usize = 64;

#[derive(Clone, Copy)]
pub struct Cursor<'s> {
    pub file: FileId,
    pub code: &'s str,
    pub position: usize,
}

impl<'s> Cursor<'s> {
    pub fn rest(&self) -> &'s str {
        &self.code[self.position..]
    }

    /// Moves past spaces and comments. A comment that is never closed stays.
    pub fn skip_layout(&mut self) {
        loop {
            self.take_while(char::is_whitespace);
            if self.rest().starts_with("//") {
                self.take_while(|next| next != '\n');
            } else if let Some(length) = self.rest().strip_prefix("/*").and_then(|inside| inside.find("*/")) {
                self.position += length + "/**/".len();
            } else {
                return;
            }
        }
    }

    pub fn take_while(&mut self, accept: impl Fn(char) -> bool) -> &'s str {
        let rest = self.rest();
        let length = rest.find(|next| !accept(next)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    fn eat(&mut self, sign: char) -> bool {
        self.skip_layout();
        let found = self.rest().starts_with(sign);
        self.position += usize::from(found);
        found
    }

    /// Moves past the next run of text without spaces, unless it is the keyword of another sentence.
    pub fn word(&mut self) -> Option<Range<usize>> {
        let mut ahead = *self;
        ahead.skip_layout();
        let start = ahead.position;
        loop {
            ahead.take_while(|next| !next.is_whitespace() && next != '"');
            if !ahead.rest().starts_with('"') {
                break;
            }
            ahead.position += string_length(ahead.rest()).unwrap_or(1);
        }
        let word = &self.code[start..ahead.position];
        (!word.is_empty() && !SENTENCE_KEYWORDS.contains(&word)).then(|| {
            *self = ahead;
            start..ahead.position
        })
    }

    /// Reads `[key, key(argument), ...]`. On failure the cursor is at the fault.
    pub fn attributes(&mut self) -> Option<Vec<Attribute>> {
        self.eat('[').then_some(())?;
        let mut attributes = vec![self.attribute()?];
        while self.eat(',') {
            attributes.push(self.attribute()?);
        }
        self.eat(']').then_some(attributes)
    }

    fn attribute(&mut self) -> Option<Attribute> {
        self.skip_layout();
        let start = self.position;
        self.rest().starts_with(|first: char| first.is_ascii_lowercase()).then_some(())?;
        let key = self.take_while(|next| next.is_ascii_alphanumeric() || "-.".contains(next)).to_owned();
        let mut end = self.position;
        let mut argument = String::new();
        if self.eat('(') {
            argument = self.argument()?;
            end = self.position;
        }
        Some(Attribute { key, argument, span: Span::new(self.file, start..end) })
    }

    /// Reads a string or any text with balanced parentheses, and the `)` after it.
    fn argument(&mut self) -> Option<String> {
        let rest = self.rest().trim_start();
        if let Some(length) = string_length(rest) {
            self.position = self.code.len() - rest.len() + length;
            return unquote(&rest[..length]).filter(|_| self.eat(')'));
        }
        let mut depth = 1;
        let length = rest.find(|next| {
            depth += i32::from(next == '(') - i32::from(next == ')');
            depth == 0 || next == '"'
        })?;
        self.position = self.code.len() - rest.len() + length;
        self.eat(')').then(|| rest[..length].trim_end().to_owned())
    }

    /// Reads the rest of the sentence whose keyword began at `start`.
    pub fn bubble(&mut self, kind: BubbleKind, start: usize) -> Bubble {
        let label = self.label();
        let first = self.word().unwrap_or(self.position..self.position);
        while self.word().is_some() {}
        let (text_end, attributes) =
            self.trailing_attributes(first.start).unwrap_or((self.position, Vec::new()));
        let text = self.code[first.start..text_end].trim_end().to_owned();
        let text_span = Span::new(self.file, first.start..first.start + text.len());
        Bubble { kind, label, text, text_span, attributes, span: Span::new(self.file, start..self.position) }
    }

    fn label(&mut self) -> Option<String> {
        let mut ahead = *self;
        ahead.eat('[').then(|| ahead.skip_layout())?;
        let label = ahead.take_while(|next| !next.is_whitespace() && !"[]".contains(next));
        (!label.is_empty() && ahead.eat(']') && ahead.eat(':')).then(|| {
            *self = ahead;
            label.to_owned()
        })
    }

    /// The attributes that end at the cursor, and where they begin. `M[key]` is a lookup, not a mistake.
    fn trailing_attributes(&self, from: usize) -> Option<(usize, Vec<Attribute>)> {
        let code = &self.code[..self.position];
        code[from..].strip_suffix(']')?.rmatch_indices('[').take(ATTRIBUTE_ATTEMPTS).find_map(
            |(offset, _)| {
                let open = from + offset;
                let mut cursor = Cursor { code, position: open, ..*self };
                let attributes = cursor.attributes().filter(|_| cursor.rest().is_empty())?;
                let is_known = attributes.iter().any(|attribute| Key::named(&attribute.key).is_some());
                (is_known || code[..open].ends_with(char::is_whitespace)).then_some((open, attributes))
            },
        )
    }
}

/// The length of the string that `text` starts with, if it is closed on the same line.
pub fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.strip_prefix('"')?.bytes().enumerate();
    loop {
        match bytes.next()? {
            (offset, b'"') => return Some(offset + 2),
            (_, b'\n') => return None,
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}
