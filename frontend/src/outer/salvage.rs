//! Cuts the faulty productions and misspelt rules out of a file, so that its other sentences can still be read.

use std::ops::Range;

use kcore::{Diagnostic, FileId};

use super::lexer::{self, FAULT_LIMIT, Spanned, Token};
use super::{Entry, keyword_like, parse_tokens};

/// A file without its faults.
pub struct Salvage {
    pub entries: Vec<Entry>,
    /// The terminals of what was cut out. A sentence that has one may fail for that reason alone.
    pub words: Vec<String>,
}

/// `None` if a fault is elsewhere, or in what any sentence might need, such as a subsort or a token. The parser
/// passes over the rest of a faulty declaration, so cutting out one fault may add another to `faults`.
pub fn salvage(file: FileId, code: &str, faults: &mut Vec<Diagnostic>) -> Option<Salvage> {
    let tokens = lexer::tokenize(file, code, &mut Vec::new());
    let (mut is_cut, mut words, mut found) = (vec![false; tokens.len()], Vec::new(), faults.clone());
    let mut next = 0;
    while next < found.len() && found.len() < FAULT_LIMIT {
        for fault in &found[next..] {
            let offset = fault.labels.first()?.span.start as usize;
            let index = tokens.partition_point(|&(.., end)| end <= offset);
            is_cut[cut_for(code, &tokens, index, &mut words)?].fill(true);
        }
        next = found.len();
        let kept = tokens.iter().zip(&is_cut).filter(|(_, is_cut)| !**is_cut).map(|(token, _)| token.clone());
        let entries = parse_tokens(file, code, without_spare_separators(kept), &mut found);
        if found.len() == next {
            *faults = found;
            return Some(Salvage { entries, words });
        }
    }
    None
}

/// The tokens that go with a fault at `index`. Their terminals are added to `words`.
fn cut_for(code: &str, tokens: &[Spanned], index: usize, words: &mut Vec<String>) -> Option<Range<usize>> {
    let (start, token, end) = tokens.get(index)?;
    let text = &code[*start..*end];
    match (token, text.split_once(char::is_whitespace).and_then(|(first, _)| keyword_like(first))) {
        (Token::Fault, Some("rule" | "claim")) if !text.contains("::=") => Some(index..index + 1),
        (Token::Fault, Some(_)) | (Token::Upper(_), _) => None,
        _ => {
            let production = production_at(tokens, index)?;
            words.extend(terminals(code, &tokens[production.clone()])?);
            Some(production)
        }
    }
}

fn is_separator(token: &Token) -> bool {
    matches!(token, Token::Defines | Token::Bar | Token::Greater)
}

fn ends_production(token: &Token) -> bool {
    is_separator(token)
        || matches!(token, Token::Syntax | Token::Bubble(_) | Token::EndModule | Token::Module)
}

/// The tokens of the production that has the token at `index`, or that this cuts short.
fn production_at(tokens: &[Spanned], index: usize) -> Option<Range<usize>> {
    let before = tokens[..index].iter().rposition(|(_, token, _)| ends_production(token))?;
    let length = tokens[index..].iter().position(|(_, token, _)| ends_production(token))?;
    is_separator(&tokens[before].1).then_some(before + 1..index + length)
}

/// `None` unless the production has a terminal by which its uses can be recognised.
fn terminals(code: &str, production: &[Spanned]) -> Option<Vec<String>> {
    let mut words = Vec::new();
    for (start, token, end) in production {
        let text = &code[*start..*end];
        match token {
            Token::Regex(_) | Token::List | Token::NonEmptyList => return None,
            // The grouping of the productions that follow would go with it.
            Token::Left | Token::Right | Token::NonAssociative => return None,
            Token::Text(terminal) => words.push(terminal.clone()),
            Token::Lower(name) => words.push((*name).to_owned()),
            Token::Fault if text.starts_with('[') => {}
            // A word on its own may be meant for a sort.
            Token::Fault if production.len() == 1 || text.contains(['"', '\'']) => return None,
            Token::Fault | Token::Equals => words.push(text.to_owned()),
            _ => {}
        }
    }
    words.retain(|word| !["", "(", ")", ","].contains(&word.as_str()));
    Some(words).filter(|words| !words.is_empty())
}

/// Drops each separator that no production follows. Of two in a row the first stays, unless the second says more.
fn without_spare_separators<'s>(tokens: impl Iterator<Item = Spanned<'s>>) -> Vec<Spanned<'s>> {
    let mut kept: Vec<Spanned> = Vec::new();
    for next in tokens {
        match kept.last().map(|(_, last, _)| last) {
            Some(Token::Defines | Token::Greater) if is_separator(&next.1) => continue,
            Some(last) if is_separator(last) && ends_production(&next.1) => _ = kept.pop(),
            _ => {}
        }
        kept.push(next);
    }
    kept
}
