//! Finds the cause of a fault by trying small edits: a guess is reported only if the edited text parses.

use std::ops::Range;

use kcore::{Diagnostic, Span};

use super::scanner::{Terminal, TokenKind};
use super::{Failure, Forest, Parser, Start, chart};

/// The most edited texts that one search parses, and the most bytes that they may have together.
const TRIALS: usize = 200;
const TRIAL_BYTES: usize = 1 << 20;
/// The links that a trial may use, beyond those for each token.
const TRIAL_LINKS: usize = 30_000;

/// How many lexemes past the fault make an [`Evidence::Step`], and an [`Evidence::Stride`].
const STEP: usize = 3;
const STRIDE: usize = 10;

/// How far a text gets. Later is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It is too ambiguous to tell.
    Unknown,
    /// The token at this offset cannot be taken.
    Stopped(usize),
    /// It parses, but applies a name that is not declared.
    Parsed,
    /// It has readings, but none is well sorted.
    Read,
    Sound,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LexemeKind {
    Terminal,
    /// What a regular expression matches.
    Token,
    /// A character that nothing matches.
    Stray,
}

#[derive(Clone)]
pub struct Lexeme {
    pub range: Range<usize>,
    pub kind: LexemeKind,
}

/// A text with a fault in it.
pub struct Faulty<'t> {
    pub text: &'t str,
    pub span: Span,
    pub lexemes: Vec<Lexeme>,
    /// The index of the lexeme at the fault, or their number if it is at the end.
    pub fault: usize,
    pub reach: Reach,
    /// What is reported if no cause is found.
    pub error: Diagnostic,
}

pub struct Repair {
    /// In order, each with the text that takes its place.
    pub edits: Vec<(Range<usize>, String)>,
    /// What is reported if this is the cause.
    pub cause: Diagnostic,
    pub evidence: Evidence,
}

/// What the edited text must do for a repair to be believed, since it may have other faults.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// Get a little farther. It suits an edit that is likely in itself, such as that of a misspelling.
    Step,
    /// Get much farther, and stop at a fault that has nothing to do with this one.
    Stride,
    /// Have no fault.
    Cure,
}

/// The outcome of trying some repairs.
pub enum Found {
    /// It leaves no fault.
    Cure(Diagnostic),
    /// It gets well past this fault, but not past all.
    Progress(Diagnostic),
}

impl Found {
    pub fn cure(self) -> Option<Diagnostic> {
        if let Found::Cure(cause) = self { Some(cause) } else { None }
    }

    pub fn cause(self) -> Diagnostic {
        let (Found::Cure(cause) | Found::Progress(cause)) = self;
        cause
    }
}

impl<Action> Parser<Action> {
    /// Like [`Parser::parse`], but it gives up sooner, and only says how far it got.
    pub fn trial<'p>(&'p self, start: Start, text: &'p str, span: Span) -> Result<Forest<'p>, Reach> {
        let input = self.scanner.scan(text, span);
        match chart::parse(&self.tables, start, &input.tokens, TRIAL_LINKS) {
            Ok(chart) => Ok(Forest::new(&self.tables, chart, input)),
            Err(Failure::Unexpected(position)) => {
                Err(Reach::Stopped((input.span(position..position + 1).start - span.start) as usize))
            }
            Err(Failure::TooAmbiguous(_)) => Err(Reach::Unknown),
        }
    }

    /// The text of each terminal.
    pub fn terminals(&self) -> impl Iterator<Item = &str> {
        self.scanner.terminals.values().filter_map(|terminal| match terminal {
            Terminal::Literal(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// The scene of `error`. `None` if the text is too large or too ambiguous to try anything on.
    pub fn faulty<'t>(
        &self,
        text: &'t str,
        span: Span,
        error: &Diagnostic,
        judge: impl Fn(&str) -> Reach,
    ) -> Option<Faulty<'t>> {
        let reach =
            (text.len() <= TRIAL_BYTES).then(|| judge(text)).filter(|&reach| reach != Reach::Unknown)?;
        let offset = error.labels.first()?.span.start.checked_sub(span.start)? as usize;
        let lexemes = self.lexemes(text, span);
        let fault = lexemes.partition_point(|lexeme| lexeme.range.end <= offset);
        Some(Faulty { text, span, lexemes, fault, reach, error: error.clone() })
    }

    /// Scans all of `text`, also past a character that nothing matches.
    fn lexemes(&self, text: &str, span: Span) -> Vec<Lexeme> {
        let (mut lexemes, mut offset) = (Vec::new(), 0);
        loop {
            let input = self.scanner.scan(&text[offset..], Span::new(span.file, offset..text.len()));
            for (position, token) in input.tokens.iter().enumerate() {
                let kind = match (token.kind, &self.scanner.terminals[token.kind]) {
                    (TokenKind::END, _) => return lexemes,
                    (_, Terminal::Literal(_)) => LexemeKind::Terminal,
                    (_, Terminal::Pattern { .. }) => LexemeKind::Token,
                    (_, Terminal::Reserved) => LexemeKind::Stray,
                };
                let range = input.span(position..position + 1).range();
                offset = range.end;
                lexemes.push(Lexeme { range, kind });
            }
        }
    }
}

impl<'t> Faulty<'t> {
    /// The text of a lexeme. It is empty if there is none.
    pub fn word(&self, index: usize) -> &'t str {
        self.lexemes.get(index).map_or("", |lexeme| &self.text[lexeme.range.clone()])
    }

    /// Where the lexeme at the fault starts.
    pub fn offset(&self) -> usize {
        self.lexemes.get(self.fault).map_or(self.text.len(), |lexeme| lexeme.range.start)
    }

    /// The bytes of each run of up to `most` lexemes that starts at `index` and has no spaces, shortest first.
    pub fn runs(&self, index: usize, most: usize) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for Lexeme { range, .. } in self.lexemes.iter().skip(index).take(most) {
            match runs.last() {
                None => runs.push(range.clone()),
                Some(run) if run.end == range.start => runs.push(run.start..range.end),
                Some(_) => break,
            }
        }
        runs
    }

    /// `run`, and the later runs of lexemes that have the same text.
    pub fn repeats(&self, run: &Range<usize>) -> Vec<Range<usize>> {
        let later = self.occurrences(&self.text[run.clone()]).filter(|other| other.start >= run.end);
        [run.clone()].into_iter().chain(later).collect()
    }

    /// Where `text` stands, other than inside a word, a longer terminal, a string or a comment.
    pub fn occurrences(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.text.match_indices(text).map(|(start, text)| start..start + text.len()).filter(|range| {
            self.lexemes.binary_search_by_key(&range.start, |lexeme| lexeme.range.start).is_ok()
                && self.lexemes.binary_search_by_key(&range.end, |lexeme| lexeme.range.end).is_ok()
        })
    }

    pub fn starts_line(&self, index: usize) -> bool {
        let end = index.checked_sub(1).map_or(0, |previous| self.lexemes[previous].range.end);
        self.lexemes.get(index).is_some_and(|lexeme| self.text[end..lexeme.range.start].contains('\n'))
    }

    /// Where some bytes of the text are in its file.
    pub fn place(&self, range: &Range<usize>) -> Span {
        let start = self.span.start as usize;
        Span::new(self.span.file, start + range.start..start + range.end)
    }

    /// An error at `range`. If that is where the parser stopped, it says what the parser expected.
    pub fn blame(&self, range: &Range<usize>, message: impl Into<String>) -> Diagnostic {
        let is_here = matches!(self.reach, Reach::Stopped(offset) if offset == range.start);
        let expected = self.error.labels.first().filter(|_| is_here).map_or("", |label| &label.message);
        Diagnostic::error(message).label(self.place(range), expected)
    }

    /// The first of `repairs` that cures the text, or else the one that gets farthest.
    pub fn search(
        &self,
        repairs: impl IntoIterator<Item = Repair>,
        judge: impl Fn(&str) -> Reach,
    ) -> Option<Found> {
        let mut best: Option<(Reach, Diagnostic)> = None;
        for repair in repairs.into_iter().take(TRIALS.min(TRIAL_BYTES / self.text.len().max(1))) {
            let reach = match judge(&repair.apply(self.text)) {
                Reach::Sound => return Some(Found::Cure(repair.cause)),
                Reach::Stopped(offset) => Reach::Stopped(repair.original(offset)),
                reach => reach,
            };
            let goal =
                |lead: usize| self.lexemes.get(self.fault + lead).map(|at| Reach::Stopped(at.range.start));
            let is_far = match repair.evidence {
                Evidence::Step => reach >= goal(STEP).unwrap_or(Reach::Parsed) && reach > self.reach,
                Evidence::Stride => goal(STRIDE).is_some_and(|goal| (goal..Reach::Parsed).contains(&reach)),
                Evidence::Cure => false,
            };
            if is_far && best.as_ref().is_none_or(|(farthest, _)| reach > *farthest) {
                best = Some((reach, repair.cause));
            }
        }
        best.map(|(_, cause)| Found::Progress(cause))
    }
}

impl Repair {
    fn apply(&self, text: &str) -> String {
        let mut edited = text.to_owned();
        self.edits.iter().rev().for_each(|(range, new)| edited.replace_range(range.clone(), new));
        edited
    }

    /// The offset in the original text of one in the edited text.
    fn original(&self, mut offset: usize) -> usize {
        for (range, new) in &self.edits {
            if offset < range.start + new.len() {
                return offset.min(range.start);
            }
            offset = offset + range.len() - new.len();
        }
        offset
    }
}
