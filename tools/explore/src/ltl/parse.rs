//! Reads a formula. Its propositions stay text, for the definition's own grammar to parse.

use std::ops::Range;

use kcore::{Diagnostic, FileId, Proposition, Span};

use super::formula::{Formula, Letter, Node, Pair};

const DEEPEST: usize = 200;
/// Each makes two obligations, and a set of those is one `u128`.
const MOST_TEMPORAL: usize = 62;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Prefix {
    Not,
    Next,
    Always,
    Eventually,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Infix {
    Iff,
    Implies,
    LeadsTo,
    Or,
    And,
    Until,
    Unless,
    Release,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    Prefix(Prefix),
    Infix(Infix),
    Constant(bool),
    Final,
    Open,
    Close,
    Pattern,
    Condition,
    End,
}

const SPELLINGS: [(Token, &[&str]); 17] = [
    (Token::Prefix(Prefix::Not), &["not", "!", "~"]),
    (Token::Prefix(Prefix::Next), &["next", "X", "O"]),
    (Token::Prefix(Prefix::Always), &["always", "[]", "G"]),
    (Token::Prefix(Prefix::Eventually), &["eventually", "<>", "F"]),
    (Token::Infix(Infix::Iff), &["iff", "<->"]),
    (Token::Infix(Infix::Implies), &["implies", "->"]),
    (Token::Infix(Infix::LeadsTo), &["leads-to", "|->"]),
    (Token::Infix(Infix::Or), &["or", "||", "\\/"]),
    (Token::Infix(Infix::And), &["and", "&&", "/\\"]),
    (Token::Infix(Infix::Until), &["until", "U"]),
    (Token::Infix(Infix::Unless), &["unless", "W"]),
    (Token::Infix(Infix::Release), &["release", "R"]),
    (Token::Constant(true), &["true"]),
    (Token::Constant(false), &["false"]),
    (Token::Final, &["final"]),
    (Token::Open, &["("]),
    (Token::Close, &[")"]),
];

impl Infix {
    /// A greater one binds more tightly.
    fn strength(self) -> u8 {
        match self {
            Infix::Iff => 0,
            Infix::Implies | Infix::LeadsTo => 1,
            Infix::Or => 2,
            Infix::And => 3,
            Infix::Until | Infix::Unless | Infix::Release => 4,
        }
    }
}

struct Parser<'t> {
    text: &'t str,
    file: FileId,
    /// The next token, and where it is.
    token: Token,
    place: Range<usize>,
    formula: Formula,
}

impl Formula {
    /// `text` is the whole of `file`.
    pub fn parse(text: &str, file: FileId) -> Result<Formula, Diagnostic> {
        let mut parser = Parser { text, file, token: Token::End, place: 0..0, formula: Formula::default() };
        parser.advance()?;
        parser.formula.root = parser.expression(0, 0)?;
        if parser.token != Token::End {
            return Err(parser.unexpected("an operator such as `and`, `->` or `until`"));
        }
        let is_temporal = |node: &&Node| matches!(node, Node::Next(_) | Node::Until(..) | Node::Release(..));
        if parser.formula.nodes.iter().filter(is_temporal).count() > 2 * MOST_TEMPORAL {
            let message = format!("a formula can have at most {MOST_TEMPORAL} temporal operators");
            return Err(Diagnostic::error(message).at(Span::new(file, 0..text.len())));
        }
        Ok(parser.formula)
    }
}

impl Parser<'_> {
    fn expression(&mut self, weakest: u8, depth: usize) -> Result<Pair, Diagnostic> {
        let mut left = self.operand(depth)?;
        while let Token::Infix(operator) = self.token
            && operator.strength() >= weakest
        {
            self.advance()?;
            let groups_left = matches!(operator, Infix::And | Infix::Or);
            let right = self.expression(operator.strength() + u8::from(groups_left), depth + 1)?;
            left = combine(&mut self.formula, operator, left, right);
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Pair, Diagnostic> {
        if depth > DEEPEST {
            return Err(self.error(format!("a formula can be nested at most {DEEPEST} deep")));
        }
        let text = &self.text[self.place.clone()];
        let operand = match self.token {
            Token::Prefix(operator) => {
                self.advance()?;
                let operand = self.operand(depth + 1)?;
                return Ok(match operator {
                    Prefix::Not => operand.negated(),
                    Prefix::Next => self.formula.next(operand),
                    Prefix::Always => self.formula.always(operand),
                    Prefix::Eventually => self.formula.eventually(operand),
                });
            }
            Token::Open => {
                self.advance()?;
                let inside = self.expression(0, depth + 1)?;
                if self.token != Token::Close {
                    return Err(self.unexpected("`)` or an operator"));
                }
                inside
            }
            Token::Constant(truth) => self.formula.constant(truth),
            Token::Final => self.formula.proposition(Letter::FINAL),
            Token::Pattern => {
                self.proposition(Proposition::Pattern(text[1..text.len() - 1].trim().into()))?
            }
            Token::Condition => self.proposition(Proposition::Condition(text.into()))?,
            Token::Infix(_) | Token::Close | Token::End => return Err(self.unexpected("a formula")),
        };
        self.advance()?;
        Ok(operand)
    }

    fn proposition(&mut self, proposition: Proposition) -> Result<Pair, Diagnostic> {
        let known = &mut self.formula.propositions;
        let bit = known.iter().position(|other| *other == proposition).unwrap_or_else(|| {
            known.push(proposition);
            known.len() - 1
        });
        if bit == Letter::FINAL {
            return Err(self.error(format!("a formula can have at most {bit} different propositions")));
        }
        Ok(self.formula.proposition(bit))
    }

    fn advance(&mut self) -> Result<(), Diagnostic> {
        let rest =
            self.text[self.place.end..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let (start, name) = (self.text.len() - rest.len(), &rest[..name_length(rest)]);
        let fits = |spelling: &&&str| {
            if name.is_empty() { rest.starts_with(**spelling) } else { name == **spelling }
        };
        let spelt = SPELLINGS.iter().find_map(|(token, all)| Some((*token, all.iter().find(fits)?.len())));
        self.place = start..start + rest.chars().next().map_or(0, char::len_utf8);
        let (token, length) = match spelt {
            Some(spelt) => spelt,
            None if rest.is_empty() => (Token::End, 0),
            None if rest.starts_with('{') => (Token::Pattern, self.bracketed(start, ['{', '}'])? - start),
            None if name.is_empty() => {
                return Err(self.error(format!("unexpected `{}` in the formula", &self.text[self.place.clone()])).note(
                    "a proposition is a Boolean function, as in `safe(1)`, or a pattern in braces, as in `{ <k> .K </k> }`",
                ));
            }
            None => match rest[name.len()..].trim_start() {
                after if after.starts_with('(') => {
                    (Token::Condition, self.bracketed(self.text.len() - after.len(), ['(', ')'])? - start)
                }
                _ => (Token::Condition, name.len()),
            },
        };
        (self.token, self.place) = (token, start..start + length);
        Ok(())
    }

    /// The end of what the bracket at `start` opens. Brackets in strings do not count.
    fn bracketed(&self, start: usize, [open, close]: [char; 2]) -> Result<usize, Diagnostic> {
        let (mut characters, mut depth, mut is_quoted) = (self.text[start..].char_indices(), 0, false);
        while let Some((offset, character)) = characters.next() {
            match character {
                '"' => is_quoted = !is_quoted,
                '\\' if is_quoted => _ = characters.next(),
                _ if is_quoted => {}
                _ if character == close && depth == 1 => return Ok(start + offset + 1),
                _ => depth += i32::from(character == open) - i32::from(character == close),
            }
        }
        Err(Diagnostic::error(format!("this `{open}` is never closed"))
            .at(Span::new(self.file, start..start + 1)))
    }

    fn unexpected(&self, expected: &str) -> Diagnostic {
        let found = match self.token {
            Token::End => "the end of the formula".to_owned(),
            _ => format!("`{}`", &self.text[self.place.clone()]),
        };
        self.error(format!("expected {expected}, found {found}"))
    }

    fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(message).at(Span::new(self.file, self.place.clone()))
    }
}

/// A hyphen is part of a name only between two other characters of it.
fn name_length(text: &str) -> usize {
    let is_inner = |c: char| c.is_alphanumeric() || "_#'".contains(c);
    let continues =
        |at: usize, c: char| is_inner(c) || (c == '-' && at > 0 && text[at + 1..].starts_with(is_inner));
    text.char_indices().find(|&(at, c)| !continues(at, c)).map_or(text.len(), |(at, _)| at)
}

fn combine(formula: &mut Formula, operator: Infix, a: Pair, b: Pair) -> Pair {
    match operator {
        Infix::And => formula.and(a, b),
        Infix::Or => formula.or(a, b),
        Infix::Implies => formula.or(a.negated(), b),
        Infix::Iff => {
            let (both, neither) = (formula.and(a, b), formula.and(a.negated(), b.negated()));
            formula.or(both, neither)
        }
        Infix::LeadsTo => {
            let response = formula.eventually(b);
            let answered = formula.or(a.negated(), response);
            formula.always(answered)
        }
        Infix::Until => formula.until(a, b),
        Infix::Release => formula.release(a, b),
        Infix::Unless => {
            let either = formula.or(a, b);
            formula.release(b, either)
        }
    }
}
