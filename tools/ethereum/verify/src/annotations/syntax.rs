//! A file of annotations as it is written.

use itertools::Itertools;
use kcore::{Diagnostic, FileId, Hook, Span};
use lalrpop_util::{ParseError, lalrpop_mod};
use logos::Logos;

use super::lexer::Token;

lalrpop_mod!(grammar, "/annotations/grammar.rs");

/// What is said of one function.
pub struct Block<'s> {
    pub keyword: Word<'s>,
    pub contract: Word<'s>,
    pub function: Word<'s>,
    pub clauses: Vec<(Word<'s>, Expression<'s>)>,
}

#[derive(Clone, Copy)]
pub struct Word<'s> {
    pub text: &'s str,
    pub span: Span,
}

pub struct Expression<'s> {
    pub form: Box<Form<'s>>,
    pub span: Span,
}

pub enum Form<'s> {
    Number(&'s str),
    Name(&'s str),
    Member(Expression<'s>, Word<'s>),
    Index(Expression<'s>, Expression<'s>),
    Call(Word<'s>, Option<Expression<'s>>),
    /// An operator, by the builtin that it stands for.
    Apply(Hook, Vec<Expression<'s>>),
}

impl<'s> Expression<'s> {
    pub fn new(span: Span, form: Form<'s>) -> Expression<'s> {
        Expression { form: Box::new(form), span }
    }

    pub fn binary(hook: Hook, left: Expression<'s>, right: Expression<'s>) -> Expression<'s> {
        Expression::new(left.span.to(right.span), Form::Apply(hook, vec![left, right]))
    }
}

pub fn parse(file: FileId, text: &str) -> Result<Vec<Block<'_>>, Diagnostic> {
    let span = |start, end| Span::new(file, start..end);
    let tokens = Token::lexer(text).spanned().map(|(token, range)| match token {
        Ok(token) => Ok((range.start, token, range.end)),
        Err(()) => Err(span(range.start, range.end)),
    });
    let unexpected = |found: &str, expected: &[String], at| {
        let name = |token: &String| {
            token
                .strip_prefix('"')
                .map_or(format!("a {token}"), |it| format!("`{}`", it.trim_end_matches('"')))
        };
        let goes_on = expected.iter().any(|token| token == "\"&&\"");
        let names = expected
            .iter()
            .filter(|token| !goes_on || [";", ")", "]", ":"].contains(&token.trim_matches('"')));
        let wanted = names.map(name).chain(goes_on.then(|| "an operator".to_owned())).join(" or ");
        Diagnostic::error(format!("expected {wanted}, but found {found}")).at(at)
    };
    grammar::FileParser::new().parse(file, tokens).map_err(|error| match error {
        ParseError::UnrecognizedToken { token: (start, _, end), expected } => {
            unexpected(&format!("`{}`", &text[start..end]), &expected, span(start, end))
        }
        ParseError::ExtraToken { token: (start, _, end) } => {
            Diagnostic::error("expected the end of the file").at(span(start, end))
        }
        ParseError::UnrecognizedEof { location, expected } => {
            unexpected("the end of the file", &expected, span(location, location))
        }
        ParseError::InvalidToken { location } => {
            Diagnostic::error("this is no token").at(span(location, location))
        }
        ParseError::User { error } => Diagnostic::error("this has no meaning in an annotation").at(error),
    })
}
