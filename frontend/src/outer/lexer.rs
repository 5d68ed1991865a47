//! The tokens of the outer syntax. Some keywords change how the text after them is read.

use std::ops::Range;

use kcore::{Diagnostic, FileId, Span};
use logos::Logos;

use super::ast::{Attribute, Bubble, BubbleKind};
use super::cursor::{Cursor, string_length};
use super::misplaced::{keyword_like, misspelt_keyword, swallowed_syntax};
use crate::definition::{SentenceKind, Visibility};
use crate::escapes::unquote;
use crate::parser::quote;

/// After this many faults, the file is taken not to be K.
pub const FAULT_LIMIT: usize = 20;

#[derive(Clone, Debug, Logos)]
pub enum Token<'s> {
    #[token("requires")]
    Requires,
    #[token("module")]
    Module,
    #[token("endmodule")]
    EndModule,
    #[token("imports")]
    Imports,
    #[token("syntax")]
    Syntax,
    #[token("priority")]
    Priority,
    #[token("lexical")]
    Lexical,
    #[token("left")]
    Left,
    #[token("right")]
    Right,
    #[token("non-assoc")]
    NonAssociative,
    #[token("List")]
    List,
    #[token("NeList")]
    NonEmptyList,
    #[token("::=")]
    Defines,
    #[token("=")]
    Equals,
    #[token("|")]
    Bar,
    #[token(">")]
    Greater,
    #[token(":")]
    Colon,
    #[token(",")]
    Comma,
    #[token("(")]
    OpenParenthesis,
    #[token(")")]
    CloseParenthesis,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[regex("#?[A-Z][a-zA-Z0-9]*")]
    Upper(&'s str),
    #[regex("#?[a-z][a-zA-Z0-9]*")]
    Lower(&'s str),
    #[regex("[0-9]+")]
    Number(&'s str),
    Text(String),
    Regex(String),
    Visibility(Visibility),
    ModuleName(&'s str),
    Tag(&'s str),
    Attributes(Vec<Attribute>),
    Bubble(Box<Bubble>),
    /// Text that has been reported. The parser recovers from it in silence.
    Fault,
}

pub type Spanned<'s> = (usize, Token<'s>, usize);

struct Lexer<'s> {
    cursor: Cursor<'s>,
    tokens: Vec<Spanned<'s>>,
}

pub fn tokenize<'s>(file: FileId, code: &'s str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Spanned<'s>> {
    let mut lexer = Lexer { cursor: Cursor { file, code, position: 0 }, tokens: Vec::new() };
    let mut faults = 0;
    while faults < FAULT_LIMIT {
        lexer.cursor.skip_layout();
        if lexer.cursor.rest().is_empty() {
            break;
        }
        let start = lexer.cursor.position;
        if let Err(error) = lexer.step() {
            lexer.tokens.push((start, Token::Fault, lexer.cursor.position));
            diagnostics.push(error);
            faults += 1;
        }
    }
    lexer.tokens
}

impl<'s> Lexer<'s> {
    fn step(&mut self) -> Result<(), Diagnostic> {
        let (start, rest) = (self.cursor.position, self.cursor.rest());
        let token = match rest.as_bytes() {
            [b'"', ..] => Token::Text(self.string()?),
            [b'r', b'"', ..] => {
                self.cursor.position += 1;
                Token::Regex(self.string()?)
            }
            [b'[', ..] => Token::Attributes(self.attributes()?),
            [b'/', b'*', ..] => {
                self.cursor.position += rest.len();
                return Err(self.error(
                    "this comment is never closed",
                    start..start + 2,
                    "expected `*/` after it",
                ));
            }
            _ => self.plain()?,
        };
        let follows_syntax = matches!(self.tokens.last(), Some((_, Token::Syntax, _)));
        let wants_name = matches!(token, Token::Module | Token::Imports);
        let wants_tags =
            matches!(token, Token::Priority | Token::Left | Token::Right | Token::NonAssociative);
        self.tokens.push((start, token, self.cursor.position));
        if wants_name {
            self.module_name();
        } else if wants_tags && follows_syntax {
            self.tags();
        }
        Ok(())
    }

    fn plain(&mut self) -> Result<Token<'s>, Diagnostic> {
        let start = self.cursor.position;
        let mut lexer = Token::lexer(self.cursor.rest());
        let Some(Ok(token)) = lexer.next() else {
            let found = self.cursor.take_while(|next| !next.is_whitespace());
            let message = format!("unexpected {}", quote(found));
            return Err(self.error(message, start..self.cursor.position, "terminals go in double quotes"));
        };
        self.cursor.position += lexer.span().end;
        let kind = match token {
            Token::Lower("configuration") => BubbleKind::Configuration,
            Token::Lower("rule") => BubbleKind::Sentence(SentenceKind::Rule),
            Token::Lower("claim") => BubbleKind::Sentence(SentenceKind::Claim),
            Token::Lower("context") if self.eat_word("alias") => {
                BubbleKind::Sentence(SentenceKind::ContextAlias)
            }
            Token::Lower("context") => BubbleKind::Sentence(SentenceKind::Context),
            Token::Lower(word) if !self.is_applied() => return Err(self.bare_word(word, start)),
            token => return Ok(token),
        };
        let bubble = self.cursor.bubble(kind, start);
        swallowed_syntax(&bubble).map_or(Ok(Token::Bubble(Box::new(bubble))), Err)
    }

    /// Whether the word just read names a call or an argument.
    fn is_applied(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.skip_layout();
        ahead.rest().starts_with(['(', ':']) && !ahead.rest().starts_with("::=")
    }

    /// The error for a word in lower case that stands alone. If it is a misspelt keyword, its sentence is skipped.
    fn bare_word(&mut self, word: &str, start: usize) -> Diagnostic {
        let span = Span::new(self.cursor.file, start..self.cursor.position);
        let starts_line = self.cursor.code[..start]
            .trim_end_matches([' ', '\t'])
            .chars()
            .next_back()
            .is_none_or(|last| last == '\n');
        match keyword_like(word).zip(misspelt_keyword(word)).filter(|_| starts_line) {
            Some((keyword, error)) => {
                match keyword {
                    "endmodule" => self.tokens.push((start, Token::EndModule, self.cursor.position)),
                    "imports" | "module" | "requires" => _ = self.cursor.take_while(|next| next != '\n'),
                    _ => while self.cursor.word().is_some() {},
                }
                error.at(span)
            }
            None => Diagnostic::error(format!("{} is neither a sort nor a terminal", quote(word)))
                .label(span, "a sort starts with a capital letter, and a terminal goes in double quotes"),
        }
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = self.cursor;
        ahead.skip_layout();
        let found = ahead.take_while(|next| !next.is_whitespace() && next != '[') == word;
        if found {
            self.cursor = ahead;
        }
        found
    }

    fn string(&mut self) -> Result<String, Diagnostic> {
        let (start, rest) = (self.cursor.position, self.cursor.rest());
        let Some(length) = string_length(rest) else {
            self.cursor.take_while(|next| next != '\n');
            return Err(self.error(
                "this string is never closed",
                start..start + 1,
                "expected `\"` on this line",
            ));
        };
        self.cursor.position += length;
        let hint = r#"the escapes are `\"`, `\\`, `\n`, `\r`, `\t` and `\f`"#;
        unquote(&rest[..length])
            .ok_or_else(|| self.error("unknown escape in a string", start..start + length, hint))
    }

    fn attributes(&mut self) -> Result<Vec<Attribute>, Diagnostic> {
        let open = self.cursor.position;
        self.cursor.attributes().ok_or_else(|| {
            self.cursor.position = open;
            self.cursor.take_while(|next| next != ']' && next != '\n');
            self.cursor.position += usize::from(self.cursor.rest().starts_with(']'));
            self.error(
                "malformed attributes",
                open..self.cursor.position,
                "expected a list such as `[left, strict(1)]`",
            )
        })
    }

    fn module_name(&mut self) {
        self.cursor.skip_layout();
        let start = self.cursor.position;
        let token = match self.cursor.take_while(|next| next.is_ascii_alphanumeric() || "-_".contains(next)) {
            "" => return,
            "public" => Token::Visibility(Visibility::Public),
            "private" => Token::Visibility(Visibility::Private),
            name => Token::ModuleName(name),
        };
        let follows_imports = matches!(self.tokens.last(), Some((_, Token::Imports, _)));
        let name_follows = follows_imports && matches!(token, Token::Visibility(_));
        self.tokens.push((start, token, self.cursor.position));
        if name_follows {
            self.module_name();
        }
    }

    fn tags(&mut self) {
        while let Some(range) = self.cursor.word() {
            let token = match &self.cursor.code[range.clone()] {
                ">" => Token::Greater,
                tag => Token::Tag(tag),
            };
            self.tokens.push((range.start, token, range.end));
        }
    }

    fn error(&self, message: impl Into<String>, range: Range<usize>, hint: &str) -> Diagnostic {
        Diagnostic::error(message).label(Span::new(self.cursor.file, range), hint)
    }
}
