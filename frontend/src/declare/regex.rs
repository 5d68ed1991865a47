//! Translates K's regular expressions into the dialect of `regex-automata`, expanding `syntax lexical`.
//!
//! The result has no needless group or escape, so that two spellings of one expression are one token.

use kcore::{Diagnostic, Span};

use super::Declarer;
use crate::definition::{Lexical, Regex};
use crate::outer::ast;

/// How deep groups, repetitions and named expressions may nest.
const DEPTH_LIMIT: usize = 64;
/// The most bytes in an expression once its names are expanded.
const LENGTH_LIMIT: usize = 100_000;

const RESERVED: &str = "^$|?*+(){}[].\"";
const RESERVED_IN_CLASS: &str = "^-[]";

impl Declarer<'_> {
    pub(super) fn lexical(&mut self, name: &ast::Name, regex: &str, span: Span) {
        self.current().lexicals.push(Lexical { name: name.text.clone(), regex: regex.to_owned(), span });
    }

    pub(super) fn check_lexicals(&mut self) {
        for Lexical { name, span, .. } in &self.definition.modules[self.module].lexicals {
            let fault = self.regex(&format!("{{{name}}}")).err();
            self.diagnostics.extend(fault.map(|error| error.at(*span)));
        }
    }

    pub(super) fn regex(&self, written: &str) -> Result<Regex, Diagnostic> {
        let lexicals: Vec<&Lexical> = self.visible_modules().flat_map(|module| &module.lexicals).collect();
        let pattern = translate(written, &lexicals)
            .map_err(|reason| Diagnostic::error(format!("invalid regular expression: {reason}")))?;
        Ok(Regex { written: written.to_owned(), pattern })
    }
}

fn translate(written: &str, lexicals: &[&Lexical]) -> Result<String, String> {
    let mut reader = Reader { rest: written, lexicals, open: Vec::new(), depth: 0 };
    let at_start = reader.eat('^');
    let body = reader.alternation()?;
    let at_end = reader.eat('$');
    if let Some(next) = reader.rest.chars().next() {
        return Err(unescaped(if at_end { '$' } else { next }));
    }
    let anchor = |is_there: bool, anchor: &'static str| if is_there { anchor } else { "" };
    let level = if at_start || at_end { Level::Sequence } else { Level::Alternation };
    Ok([anchor(at_start, "(?m:^)"), &body.at(level), anchor(at_end, "(?Rm:$)")].concat())
}

/// How tightly a piece of a pattern binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Alternation,
    Sequence,
    Atom,
}

struct Piece(String, Level);

impl Piece {
    fn at(self, level: Level) -> String {
        if self.1 >= level { self.0 } else { format!("(?:{})", self.0) }
    }
}

struct Reader<'r> {
    rest: &'r str,
    lexicals: &'r [&'r Lexical],
    /// The names that are being expanded.
    open: Vec<&'r str>,
    depth: usize,
}

impl Reader<'_> {
    fn eat(&mut self, sign: char) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Result<char, String> {
        let next = self.rest.chars().next().ok_or("it ends too soon")?;
        self.rest = &self.rest[next.len_utf8()..];
        Ok(next)
    }

    fn alternation(&mut self) -> Result<Piece, String> {
        self.depth += 1;
        if self.depth > DEPTH_LIMIT {
            return Err(format!("it nests more than {DEPTH_LIMIT} deep"));
        }
        let mut piece = self.sequence()?;
        while self.eat('|') {
            piece = bounded(piece.0 + "|" + &self.sequence()?.0, Level::Alternation)?;
        }
        self.depth -= 1;
        Ok(piece)
    }

    fn sequence(&mut self) -> Result<Piece, String> {
        let mut piece = self.repetition()?;
        while !self.rest.is_empty() && !self.rest.starts_with([')', '|', '$']) {
            piece = bounded(
                piece.at(Level::Sequence) + &self.repetition()?.at(Level::Sequence),
                Level::Sequence,
            )?;
        }
        Ok(piece)
    }

    fn repetition(&mut self) -> Result<Piece, String> {
        let mut piece = self.atom()?;
        for _ in 0..DEPTH_LIMIT {
            let operator = match self.rest.as_bytes() {
                [b'?' | b'*' | b'+', ..] => self.next()?.to_string(),
                [b'{', b'0'..=b'9', ..] => self.count()?,
                _ => break,
            };
            piece = Piece(piece.at(Level::Atom) + &operator, Level::Sequence);
        }
        Ok(piece)
    }

    /// `{n}`, `{n,}` or `{n,m}`.
    fn count(&mut self) -> Result<String, String> {
        let (inside, rest) = self.rest[1..].split_once('}').ok_or("a `{` is never closed")?;
        self.rest = rest;
        let (least, most) =
            inside.split_once(',').filter(|(_, most)| !most.is_empty()).unwrap_or_else(|| {
                let only = inside.strip_suffix(',').unwrap_or(inside);
                (only, only)
            });
        match (least.parse::<u16>(), most.parse::<u16>()) {
            (Ok(least), Ok(most)) if least <= most => Ok(format!("{{{inside}}}")),
            _ => Err(format!(
                "`{{{inside}}}` is not a count, or a range of counts from the smaller to the larger"
            )),
        }
    }

    fn atom(&mut self) -> Result<Piece, String> {
        if self.eat('.') {
            Ok(Piece(".".to_owned(), Level::Atom))
        } else if self.eat('[') {
            self.class()
        } else if self.eat('{') {
            self.named()
        } else if self.eat('(') {
            let inside = self.alternation()?;
            if self.eat(')') { Ok(inside) } else { Err("a `(` is never closed".to_owned()) }
        } else {
            Ok(Piece(escape(self.character(RESERVED)?), Level::Atom))
        }
    }

    fn named(&mut self) -> Result<Piece, String> {
        let (name, rest) = self.rest.split_once('}').ok_or("a `{` is never closed")?;
        let Some(lexical) = self.lexicals.iter().find(|lexical| lexical.name == name) else {
            return Err(format!("no `syntax lexical` declares `{name}`"));
        };
        if self.open.contains(&name) {
            return Err(format!("`{name}` is defined in terms of itself"));
        }
        self.open.push(name);
        self.rest = &lexical.regex;
        let piece = self.alternation()?;
        if let Some(next) = self.rest.chars().next() {
            return Err(unescaped(next));
        }
        self.open.pop();
        self.rest = rest;
        Ok(piece)
    }

    fn class(&mut self) -> Result<Piece, String> {
        let is_negated = self.eat('^');
        let mut members = String::new();
        while members.is_empty() || !self.eat(']') {
            let first = self.character(RESERVED_IN_CLASS)?;
            let last = if self.eat('-') { Some(self.character(RESERVED_IN_CLASS)?) } else { None };
            let is_ascii = first.is_ascii() && last.is_none_or(|last| last.is_ascii());
            if !is_ascii && (is_negated || last.is_some()) {
                return Err("ranges and negated classes can hold only ASCII characters".to_owned());
            }
            members += &escape(first);
            match last {
                Some(last) if last < first => {
                    return Err(format!("the range `{first}-{last}` runs backwards"));
                }
                Some(last) => members += &format!("-{}", escape(last)),
                None => {}
            }
        }
        bounded(format!("[{}{members}]", if is_negated { "^" } else { "" }), Level::Atom)
    }

    fn character(&mut self, reserved: &str) -> Result<char, String> {
        match self.next()? {
            '\\' => Ok(match self.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                escaped => escaped,
            }),
            next if reserved.contains(next) => Err(unescaped(next)),
            next => Ok(next),
        }
    }
}

fn bounded(pattern: String, level: Level) -> Result<Piece, String> {
    if pattern.len() > LENGTH_LIMIT {
        return Err(format!("it is longer than {LENGTH_LIMIT} bytes"));
    }
    Ok(Piece(pattern, level))
}

fn unescaped(sign: char) -> String {
    format!("unexpected `{sign}`; to match that character, put `\\\\` before it")
}

fn escape(character: char) -> String {
    if character.is_alphanumeric() {
        character.to_string()
    } else {
        format!("\\x{{{:x}}}", u32::from(character))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_expression_agree() {
        let span = Span::new(kcore::FileId(0), 0..0);
        let digit = Lexical { name: "Digit".to_owned(), regex: "[0-9]".to_owned(), span };
        assert_eq!(translate(r"([\+\-])?({Digit})+", &[&digit]), translate(r"[+\-]?[0-9]+", &[]));
        assert_eq!(translate("^(a|b)c*?$", &[]).unwrap(), "(?m:^)(?:a|b)(?:c*)?(?Rm:$)");
    }

    #[test]
    fn faults_are_refused() {
        for text in ["", "a|", "(a", "a)", "[]", "[b-a]", "[^é]", "a{2,1}", "a$b", "{Missing}", "\\"] {
            assert!(translate(text, &[]).is_err(), "{text}");
        }
    }
}
