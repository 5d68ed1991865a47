//! Splits act into tokens.

use dashu_int::IBig;
use kcore::{FileId, Span};
use logos::Logos;

use super::syntax::ENVIRONMENT;
use super::{Checked, error};

const KEYWORDS: [&str; 26] = [
    "constructor",
    "behaviour",
    "of",
    "interface",
    "pointers",
    "iff",
    "creates",
    "mapping",
    "case",
    "storage",
    "returns",
    "ensures",
    "invariants",
    "and",
    "or",
    "not",
    "true",
    "false",
    "if",
    "then",
    "else",
    "pre",
    "post",
    "create",
    "inRange",
    "_",
];
const UNSUPPORTED: [&str; 4] = ["newAddr", "noop", "++", ".."];
const MOST_DIGITS: usize = 200;

#[derive(Clone, Debug, PartialEq, Logos)]
#[logos(skip r"[ \t\r\n\f\u{feff}]+|//[^\n]*")]
pub enum Token<'t> {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Name(&'t str),
    #[regex("[0-9][0-9A-Za-z]*", |it| number(it.slice()))]
    Number(IBig),
    #[regex(r"[()\[\],.:<>+*/%^-]|:=|=>|\|->|==|=/=|<=|>=|\+\+|\.\.")]
    Word(&'t str),
    /// Its place in [`ENVIRONMENT`].
    Environment(usize),
}

pub type Located<'t> = (usize, Token<'t>, usize);

fn number(digits: &str) -> Option<IBig> {
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    IBig::from_str_radix(Some(digits).filter(|it| it.len() <= MOST_DIGITS)?, radix).ok()
}

pub fn tokens(file: FileId, text: &str) -> Checked<Vec<Located<'_>>> {
    let mut tokens: Vec<Located> = Vec::new();
    for (token, range) in Token::lexer(text).spanned() {
        let (span, mut start) = (Span::new(file, range.clone()), range.start);
        let follows = |word| matches!(tokens.last(), Some((_, Token::Word(last), _)) if *last == word);
        let token = match token {
            Err(()) => return error(span, "this is no part of act"),
            Ok(Token::Name(word) | Token::Word(word)) if UNSUPPORTED.contains(&word) => {
                return error(span, format!("`{word}` is not supported"));
            }
            Ok(Token::Name(word @ "in")) if follows("iff") => Token::Word(word),
            Ok(Token::Name(word @ "range")) if follows("in") => Token::Word(word),
            Ok(Token::Name(word)) if KEYWORDS.contains(&word) => Token::Word(word),
            Ok(Token::Name(name)) => {
                ENVIRONMENT.iter().position(|it| it.0 == name).map_or(Token::Name(name), Token::Environment)
            }
            Ok(Token::Number(number)) if ends_in_sign(&tokens, start, text) => {
                tokens.pop();
                start -= 1;
                Token::Number(-number)
            }
            Ok(token) => token,
        };
        tokens.push((start, token, range.end));
    }
    Ok(tokens)
}

/// Nothing separates the formulas of a section, so a minus that touches a number is its sign at the start of a line
/// too, as it is wherever no operand comes before.
fn ends_in_sign(tokens: &[Located], number: usize, text: &str) -> bool {
    let [.., (_, before, gap), (start, Token::Word("-"), end)] = tokens else { return false };
    let is_operand = !matches!(before, Token::Word(word) if !matches!(*word, ")" | "]"));
    *end == number && (!is_operand || text[*gap..*start].contains('\n'))
}
