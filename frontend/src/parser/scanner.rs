//! Cuts text into tokens without asking the parser. The longest match wins. Of equally long ones, layout
//! goes first, then a literal, then the expression with the highest precedence.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::OnceLock;

use kcore::{Diagnostic, Span, Table, id};
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::pool::Pool;
use regex_automata::{Anchored, MatchKind};
use serde::{Deserialize, Serialize};

/// The most bytes that the automaton of a grammar's expressions may take.
const AUTOMATON_LIMIT: usize = 10 << 20;

id!(pub TokenKind);

impl TokenKind {
    pub const END: TokenKind = TokenKind(0);
    /// Text that nothing matches. Scanning stops there.
    pub const UNKNOWN: TokenKind = TokenKind(1);
    /// Matches every terminal, so that the parser shows what it would accept.
    pub const ANY: TokenKind = TokenKind(2);
    pub const RESERVED: usize = 3;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Terminal {
    Reserved,
    Literal(String),
    /// `name` is what messages call it.
    Pattern {
        pattern: String,
        precedence: i64,
        name: String,
    },
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: TokenKind,
    start: u32,
    end: u32,
}

/// A text and its tokens, of which the last is [`TokenKind::END`] or [`TokenKind::UNKNOWN`].
pub struct Input<'t> {
    text: &'t str,
    whole: Span,
    pub tokens: Vec<Token>,
}

impl<'t> Input<'t> {
    pub fn span(&self, tokens: Range<usize>) -> Span {
        let start = self.tokens[tokens.start].start;
        let end = if tokens.is_empty() { start } else { self.tokens[tokens.end - 1].end };
        Span { file: self.whole.file, start: self.whole.start + start, end: self.whole.start + end }
    }

    /// The token at `position`, with the letters and digits that follow if it is one.
    pub fn word_at(&self, position: usize) -> Span {
        let (span, rest) =
            (self.span(position..position + 1), &self.text[self.tokens[position].start as usize..]);
        let length = rest.find(|next: char| !next.is_alphanumeric()).unwrap_or(rest.len());
        Span { end: span.end.max(span.start + length as u32), ..span }
    }

    pub fn text(&self, span: Span) -> &'t str {
        let offset = self.whole.start as usize;
        self.text.get(span.start as usize - offset..span.end as usize - offset).unwrap_or_default()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Scanner {
    pub terminals: Table<TokenKind, Terminal>,
    /// For each first byte, the literals that start with it, the longest first.
    literals: Vec<Vec<TokenKind>>,
    layout: Vec<String>,
    /// The automaton's patterns after the layout, the highest precedence first.
    patterns: Vec<TokenKind>,
    #[serde(skip)]
    automaton: OnceLock<Option<Automaton>>,
}

type NewCache = Box<dyn Fn() -> Cache + Send + Sync>;

struct Automaton {
    dfa: DFA,
    caches: Pool<Cache, NewCache>,
}

impl std::fmt::Debug for Automaton {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.dfa.fmt(formatter)
    }
}

impl Scanner {
    pub fn new(terminals: Table<TokenKind, Terminal>, layout: Vec<String>) -> Result<Scanner, Diagnostic> {
        let (mut literals, mut patterns) = (Vec::new(), Vec::new());
        for (kind, terminal) in terminals.iter() {
            match terminal {
                Terminal::Literal(text) => literals.push((Reverse(text.len()), text.as_bytes()[0], kind)),
                Terminal::Pattern { precedence, .. } => patterns.push((Reverse(*precedence), kind)),
                Terminal::Reserved => {}
            }
        }
        literals.sort_unstable();
        patterns.sort_unstable();
        let mut by_first_byte = vec![Vec::new(); 256];
        for (_, first, kind) in literals {
            by_first_byte[usize::from(first)].push(kind);
        }
        let patterns = patterns.into_iter().map(|(_, kind)| kind).collect();
        let scanner =
            Scanner { terminals, literals: by_first_byte, layout, patterns, automaton: OnceLock::new() };
        if scanner.automaton().is_some() {
            return Ok(scanner);
        }
        let note =
            format!("their automaton may take {} MiB; use smaller repetition counts", AUTOMATON_LIMIT >> 20);
        Err(Diagnostic::error("the regular expressions of this grammar are too large").note(note))
    }

    fn automaton(&self) -> Option<&Automaton> {
        let patterns = self.patterns.iter().filter_map(|&kind| match &self.terminals[kind] {
            Terminal::Pattern { pattern, .. } => Some(pattern),
            _ => None,
        });
        self.automaton
            .get_or_init(|| Automaton::new(&self.layout.iter().chain(patterns).collect::<Vec<_>>()))
            .as_ref()
    }

    pub fn scan<'t>(&self, text: &'t str, whole: Span) -> Input<'t> {
        let mut automaton = self.automaton().map(|automaton| (automaton, automaton.caches.get()));
        let mut tokens: Vec<Token> = Vec::new();
        let mut position = text.len() - text.trim_start_matches('\u{feff}').len();
        let token =
            |kind, bytes: Range<usize>| Token { kind, start: bytes.start as u32, end: bytes.end as u32 };
        while let Some(next) = text[position..].chars().next() {
            let literal =
                self.longest_literal(&text[position..]).map(|(kind, length)| (kind, position + length));
            let pattern =
                automaton.as_mut().and_then(|(automaton, cache)| automaton.longest(cache, text, position));
            let literal_end = literal.map_or(position, |(_, end)| end);
            let (kind, end) = match (pattern, literal) {
                (Some((index, end)), _) if index < self.layout.len() && end >= literal_end => (None, end),
                (Some((index, end)), _) if end > literal_end => {
                    (Some(self.patterns[index - self.layout.len()]), end)
                }
                (_, Some((kind, end))) => (Some(kind), end),
                _ if text[position..].starts_with("\r\n") => (None, position + 1),
                _ => {
                    tokens.push(token(TokenKind::UNKNOWN, position..position + next.len_utf8()));
                    return Input { text, whole, tokens };
                }
            };
            tokens.extend(kind.map(|kind| token(kind, position..end)));
            position = end;
        }
        let last = tokens.last().map_or(0, |token| token.end as usize);
        tokens.push(token(TokenKind::END, last..last));
        Input { text, whole, tokens }
    }

    fn longest_literal(&self, rest: &str) -> Option<(TokenKind, usize)> {
        self.literals[usize::from(*rest.as_bytes().first()?)].iter().find_map(|&kind| {
            match &self.terminals[kind] {
                Terminal::Literal(text) if rest.starts_with(text.as_str()) => Some((kind, text.len())),
                _ => None,
            }
        })
    }
}

impl Automaton {
    fn new(patterns: &[&String]) -> Option<Automaton> {
        let dfa = DFA::builder()
            .configure(DFA::config().match_kind(MatchKind::All).skip_cache_capacity_check(true))
            .thompson(thompson::Config::new().nfa_size_limit(Some(AUTOMATON_LIMIT)))
            .build_many(patterns)
            .ok()?;
        let shared = dfa.clone();
        Some(Automaton { dfa, caches: Pool::new(Box::new(move || shared.create_cache())) })
    }

    /// The first pattern among those with the longest match at `start`, and where that ends. It is not empty.
    fn longest(&self, cache: &mut Cache, text: &str, start: usize) -> Option<(usize, usize)> {
        let first_pattern = |cache: &Cache, state: LazyStateID| {
            let matches = 0..self.dfa.match_len(cache, state);
            matches.map(|index| self.dfa.match_pattern(cache, state, index).as_usize()).min()
        };
        let input = regex_automata::Input::new(text).range(start..).anchored(Anchored::Yes);
        let mut state = self.dfa.start_state_forward(cache, &input).ok()?;
        let mut longest = None;
        // The automaton reports a match one byte after it ends.
        for end in start..=text.len() {
            state = match text.as_bytes().get(end) {
                Some(&byte) => self.dfa.next_state(cache, state, byte).ok()?,
                None => self.dfa.next_eoi_state(cache, state).ok()?,
            };
            if state.is_dead() {
                break;
            } else if state.is_match() && end > start {
                longest = first_pattern(cache, state).map(|pattern| (pattern, end));
            }
        }
        longest
    }
}
