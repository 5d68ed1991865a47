//! Splits CVL into tokens. It tells the keywords that may also be names, and marks where each quantifier ends.

use dashu_int::IBig;
use kcore::{Diagnostic, FileId, Span};
use logos::{FilterResult, Lexer, Logos};

use super::syntax::{Binary, Quantifier};

const DEEPEST: usize = 64;
/// Between two semicolons or braces.
const MOST_TOKENS: usize = 2000;

/// Those that are never names.
const RESERVED: [&str; 33] = [
    "rule",
    "methods",
    "function",
    "definition",
    "ghost",
    "persistent",
    "axiom",
    "init_state",
    "mapping",
    "returns",
    "return",
    "if",
    "else",
    "require",
    "assert",
    "satisfy",
    "requireInvariant",
    "havoc",
    "assuming",
    "reset_storage",
    "filtered",
    "with",
    "at",
    "external",
    "internal",
    "envfree",
    "optional",
    "expect",
    "default",
    "unresolved",
    "DISPATCH",
    "in",
    "xor",
];
/// Those that are names, but for the start of a declaration.
const OUTERMOST: [&str; 18] = [
    "import",
    "using",
    "as",
    "use",
    "builtin",
    "override",
    "invariant",
    "weak",
    "strong",
    "hook",
    "sort",
    "links",
    "description",
    "good_description",
    "Sload",
    "Sstore",
    "Tload",
    "Tstore",
];

#[derive(Clone, Debug, PartialEq, Logos)]
#[logos(skip r"[ \t\r\n\f\\\u{feff}\u{200b}\u{a0}]+|//[^\n]*")]
pub enum Token<'t> {
    #[token("/*", skip_comment)]
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*")]
    Name(&'t str),
    #[regex("[0-9]+", |it| it.slice().parse().ok())]
    #[regex("0[xX][0-9a-fA-F]+", |it| IBig::from_str_radix(&it.slice()[2..], 16).ok())]
    Number(IBig),
    #[regex(r#""([^"\\]|\\.)*""#, |it| &it.slice()[1..it.slice().len() - 1])]
    Text(&'t str),
    #[regex(r"[(){}\[\],;.?:@=!~-]|=>|->|sig:")]
    Word(&'t str),
    #[token("<=>", |_| Binary::Iff)]
    #[token("||", |_| Binary::Or)]
    #[token("&&", |_| Binary::And)]
    #[token("|", |_| Binary::BitOr)]
    #[token("&", |_| Binary::BitAnd)]
    #[token("==", |_| Binary::Equal)]
    #[token("!=", |_| Binary::Unequal)]
    #[token("<", |_| Binary::Less)]
    #[token("<=", |_| Binary::AtMost)]
    #[token(">", |_| Binary::Greater)]
    #[token(">=", |_| Binary::AtLeast)]
    #[token("<<", |_| Binary::ShiftLeft)]
    #[token(">>", |_| Binary::ShiftSigned)]
    #[token(">>>", |_| Binary::ShiftRight)]
    #[token("+", |_| Binary::Add)]
    #[token("*", |_| Binary::Multiply)]
    #[token("/", |_| Binary::Divide)]
    #[token("%", |_| Binary::Remainder)]
    #[token("^", |_| Binary::Power)]
    Operator(Binary),
    Quantifier(Quantifier),
    /// A quantifier reaches as far as it can.
    EndOfQuantifier,
}

pub type Located<'t> = (usize, Token<'t>, usize);

#[derive(PartialEq)]
enum Open {
    Bracket,
    /// A quantifier's variables.
    Variables,
    Formula,
}

fn skip_comment<'t>(lexer: &mut Lexer<'t, Token<'t>>) -> FilterResult<&'t str, ()> {
    let Some(end) = lexer.remainder().find("*/") else { return FilterResult::Error(()) };
    lexer.bump(end + 2);
    FilterResult::Skip
}

pub fn tokens(file: FileId, text: &str) -> Result<Vec<Located<'_>>, Diagnostic> {
    let located = Token::lexer(text).spanned().map(|(token, range)| match token {
        Ok(token) => Ok((range.start, token, range.end)),
        Err(()) => Err(Diagnostic::error("this is no part of CVL").at(Span::new(file, range))),
    });
    let raw = located.collect::<Result<Vec<_>, _>>()?;
    let (mut tokens, mut open, mut run) = (Vec::with_capacity(raw.len()), Vec::new(), 0);
    for (index, &(start, _, end)) in raw.iter().enumerate() {
        let token = classified(&raw, index, open.is_empty());
        let word = if let Token::Word(word) = token { word } else { "" };
        if matches!(word, ")" | "]" | "}" | "{" | ";" | "," | ":" | "filtered") {
            while open.pop_if(|it| *it == Open::Formula).is_some() {
                let last = raw[index - 1].2;
                tokens.push((last, Token::EndOfQuantifier, last));
            }
        }
        match word {
            "(" | "[" | "{" | "?" => open.push(Open::Bracket),
            ")" | "]" | "}" | ":" => _ = open.pop(),
            "." if open.last() == Some(&Open::Variables) && matches!(raw[index - 2].1, Token::Name(_)) => {
                let is_after_type = !matches!(tokens[tokens.len() - 2], (_, Token::Quantifier(_), _));
                if is_after_type {
                    open.pop();
                    open.push(Open::Formula);
                }
            }
            _ if matches!(token, Token::Quantifier(_)) => open.push(Open::Variables),
            _ => {}
        }
        run = if matches!(word, ";" | "{" | "}") { 0 } else { run + 1 };
        if open.len() > DEEPEST || run > MOST_TOKENS {
            let message =
                format!("this is nested more than {DEEPEST} deep, or has more than {MOST_TOKENS} tokens");
            return Err(Diagnostic::error(message).at(Span::new(file, start..end)));
        }
        let is_named = matches!(tokens.last(), Some((_, Token::Word("invariant"), _)));
        tokens.push((start, token, end));
        // An invariant need not have parameters.
        if is_named && raw.get(index + 1).is_some_and(|next| next.1 != Token::Word("(")) && !is_used(&tokens)
        {
            tokens.extend(["(", ")"].map(|word| (end, Token::Word(word), end)));
        }
    }
    Ok(tokens)
}

/// Whether the last name follows `use invariant`.
fn is_used(tokens: &[Located]) -> bool {
    matches!(tokens, [.., (_, Token::Word("use"), _), _, _])
}

fn classified<'t>(raw: &[Located<'t>], index: usize, is_outermost: bool) -> Token<'t> {
    let Token::Name(name) = raw[index].1 else { return raw[index].1.clone() };
    let next = |ahead: usize| raw.get(index + ahead).map(|it| &it.1);
    let is_name = |ahead| matches!(next(ahead), Some(Token::Name(name)) if !RESERVED.contains(name));
    let previous = index.checked_sub(1).map(|before| &raw[before].1);
    let quantifier = match name {
        "forall" => Some(Quantifier::Forall),
        "exists" => Some(Quantifier::Exists),
        "sum" => Some(Quantifier::Sum),
        "usum" => Some(Quantifier::UnsignedSum),
        _ => None,
    };
    let is_keyword = RESERVED.contains(&name)
        || (is_outermost && OUTERMOST.contains(&name))
        || (name == "preserved" && matches!(previous, Some(Token::Word("{" | "}"))));
    match quantifier {
        Some(quantifier)
            if is_name(1) && (is_name(2) || (next(2) == Some(&Token::Word(".")) && is_name(4))) =>
        {
            Token::Quantifier(quantifier)
        }
        _ if is_keyword => Token::Word(name),
        _ => Token::Name(name),
    }
}
