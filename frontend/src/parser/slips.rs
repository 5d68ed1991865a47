//! The slips that any text can have: a misspelt terminal, and one that is missing, extra or wrong.

use std::ops::Range;

use itertools::Itertools;
use kcore::{Diagnostic, Span};

use super::repair::{Evidence, Faulty, Found, LexemeKind, Reach, Repair};
use super::unexpected::{awaited, quote};
use super::{Parser, Start};
use crate::spelling;

/// How many lexemes before the fault may be the misspelt one. A keyword often passes for a name at first.
const LOOK_BACK: usize = 24;
/// How many lexemes the scanner may have cut a misspelt terminal into.
const PIECES: usize = 4;
const MISSPELLINGS: usize = 24;
const AWAITED: usize = 8;

impl<Action> Parser<Action> {
    /// `error`, which [`Parser::parse`] gave, with its cause if that is a slip.
    pub fn explain(&self, start: Start, text: &str, span: Span, error: Diagnostic) -> Diagnostic {
        let judge = |text: &str| self.trial(start, text, span).err().unwrap_or(Reach::Sound);
        let found = self.faulty(text, span, &error, judge).and_then(|faulty| {
            let repairs = self.signed_number(&faulty).into_iter().chain(self.misspellings(&faulty));
            faulty.search(repairs.chain(self.punctuation(start, &faulty)), judge)
        });
        found.map_or(error, Found::cause)
    }

    /// Parts the sign from the number at the fault, where it is an operator, as in `1+1`.
    pub fn signed_number(&self, faulty: &Faulty) -> Option<Repair> {
        let (word, lexeme) = (faulty.word(faulty.fault), faulty.lexemes.get(faulty.fault)?);
        let (sign, digits) = word.split_at_checked(1)?;
        let is_number =
            lexeme.kind == LexemeKind::Token && digits.starts_with(|it: char| it.is_ascii_digit());
        (is_number && ["+", "-"].contains(&sign) && self.terminals().contains(sign)).then(|| Repair {
            edits: vec![(lexeme.range.clone(), format!("{sign} {digits}"))],
            cause: (faulty
                .blame(&lexeme.range, format!("{} is read as one number, with its sign", quote(word))))
            .note(format!("for the operator, put a space after it: `{sign} {digits}`")),
            evidence: Evidence::Step,
        })
    }

    /// For the words at and before the fault, the terminals that they resemble, the likeliest first.
    pub fn misspellings(&self, faulty: &Faulty) -> Vec<Repair> {
        let mut near = Vec::new();
        for index in faulty.fault.saturating_sub(LOOK_BACK)..=faulty.fault {
            let is_close = index + PIECES > faulty.fault;
            for run in faulty.runs(index, if is_close { PIECES } else { 1 }) {
                let written = &faulty.text[run.clone()];
                let is_word = !written.contains(['(', ')', ',', ';', ':', '"']);
                if !is_word || self.terminals().contains(written) {
                    continue;
                }
                for terminal in self.terminals() {
                    let slips = spelling::distance(written, terminal);
                    near.extend(slips.map(|slips| (slips, faulty.fault - index, run.clone(), terminal)));
                }
            }
        }
        near.sort_by_key(|(slips, back, run, _)| (*slips, std::cmp::Reverse(run.len()), *back));
        let repair = |(.., run, terminal): (usize, usize, Range<usize>, &str)| {
            let written = &faulty.text[run.clone()];
            let cause = faulty.blame(&run, format!("{} seems to be misspelt", quote(written)));
            Repair {
                edits: faulty.repeats(&run).into_iter().map(|place| (place, terminal.to_owned())).collect(),
                cause: cause.note(format!("did you mean `{terminal}`?")),
                evidence: Evidence::Step,
            }
        };
        self.split_terminals(faulty).chain(near.into_iter().take(MISSPELLINGS).map(repair)).collect()
    }

    /// Joins two neighbours near the fault that would make one terminal.
    fn split_terminals(&self, faulty: &Faulty) -> impl Iterator<Item = Repair> {
        (faulty.fault.saturating_sub(PIECES)..=faulty.fault).filter_map(|index| {
            let [first, second] = faulty.lexemes.get(index..index + 2)? else { return None };
            let joined = [faulty.word(index), faulty.word(index + 1)].concat();
            let whole = first.range.start..second.range.end;
            self.terminals().contains(joined.as_str()).then(|| Repair {
                cause: faulty.blame(&whole, format!("`{joined}` is written without a space")),
                edits: vec![(whole, joined)],
                evidence: Evidence::Step,
            })
        })
    }

    /// Adds an awaited terminal before the fault, puts one in place of what is there, or takes that away.
    pub fn punctuation(&self, start: Start, faulty: &Faulty) -> Vec<Repair> {
        if !matches!(faulty.reach, Reach::Stopped(_)) {
            return Vec::new();
        }
        let mut awaited =
            awaited(&self.scanner, &self.tables, start, &faulty.text[..faulty.offset()], faulty.span);
        awaited.truncate(AWAITED);
        let mut repairs = awaited.iter().filter_map(|terminal| faulty.insertion(terminal)).collect_vec();
        let mut closings = faulty.closings();
        closings.extend(faulty.bracketings());
        let found = faulty.lexemes.get(faulty.fault).filter(|found| found.kind != LexemeKind::Token);
        let Some(found) = found else { return repairs.into_iter().chain(closings).collect() };
        let replace = |new: &str, advice: String| Repair {
            edits: vec![(found.range.clone(), format!(" {new} "))],
            cause: faulty.error.clone().note(advice),
            evidence: Evidence::Stride,
        };
        repairs
            .extend(awaited.iter().map(|terminal| replace(terminal, format!("did you mean `{terminal}`?"))));
        repairs.extend(closings);
        // Without its comma, a list of arguments often parses as something else.
        let extra = Some(faulty.word(faulty.fault))
            .filter(|&word| word != "," || faulty.word(faulty.fault + 1) == ")");
        repairs.extend(extra.map(|word| replace("", format!("it parses without this {}", quote(word)))));
        repairs
    }
}

/// What closes `terminal`, if it is a bracket or a tag.
fn closer(terminal: &str) -> Option<String> {
    match terminal {
        "(" => Some(")".into()),
        "[" => Some("]".into()),
        "{" => Some("}".into()),
        _ => {
            let name = terminal.strip_prefix('<')?.strip_suffix('>')?;
            name.starts_with(char::is_alphabetic).then(|| format!("</{name}>"))
        }
    }
}

impl Faulty<'_> {
    /// Puts parentheses around what starts at the fault, or else around what ends there, the most first.
    fn bracketings(&self) -> impl Iterator<Item = Repair> {
        let after =
            (self.fault..self.lexemes.len().min(self.fault + LOOK_BACK)).rev().map(|last| (self.fault, last));
        let before = (self.fault.saturating_sub(LOOK_BACK)..self.fault.saturating_sub(1))
            .rev()
            .map(|first| (first, self.fault - 1));
        after.chain(before).map(|(first, last)| {
            let (start, end) = (self.lexemes[first].range.start, self.lexemes[last].range.end);
            let cause =
                Diagnostic::error(format!("{} needs brackets around it here", quote(&self.text[start..end])));
            let cause = cause
                .at(self.place(&(start..end)))
                .note("without them, a production or its priority or associativity forbids it");
            Repair {
                edits: vec![(start..start, " ( ".into()), (end..end, " ) ".into())],
                cause,
                evidence: Evidence::Cure,
            }
        })
    }

    /// Closes a bracket that is opened more often than it is closed, at each place before the fault in turn.
    fn closings(&self) -> Vec<Repair> {
        let counts = (0..self.lexemes.len()).counts_by(|index| self.word(index));
        let is_unclosed = |&index: &usize| {
            let count = |word: &str| counts.get(word).copied();
            closer(self.word(index)).is_some_and(|closer| count(self.word(index)) > count(&closer))
        };
        let Some(first) = (0..self.fault).find(is_unclosed) else { return Vec::new() };
        let (opener, closer) = (self.word(first), closer(self.word(first)).unwrap_or_default());
        let repair = |index: usize| {
            let last = &self.lexemes[index].range;
            let mut level = 0;
            let open = (first..=index).rev().find(|&at| {
                level += i32::from(self.word(at) == opener) - i32::from(self.word(at) == closer);
                level > 0
            })?;
            let cause = Diagnostic::error(format!("a `{closer}` is missing"))
                .label(self.place(&self.lexemes[open].range), "this is not closed")
                .label(self.place(last), format!("it parses with `{closer}` after this"));
            Some(Repair {
                edits: vec![(last.end..last.end, format!(" {closer} "))],
                cause,
                evidence: Evidence::Cure,
            })
        };
        (first..self.fault).rev().take(2 * LOOK_BACK).filter_map(repair).collect()
    }

    /// Adds `terminal` after the lexeme before the fault.
    pub fn insertion(&self, terminal: &str) -> Option<Repair> {
        let previous = &self.lexemes[self.fault.checked_sub(1)?].range;
        let mut cause = self.error.clone();
        cause.message = format!("`{terminal}` is missing after {}", quote(&self.text[previous.clone()]));
        if self.starts_line(self.fault) {
            cause = cause.label(self.place(previous), format!("add `{terminal}` after this"));
        }
        Some(Repair {
            edits: vec![(previous.end..previous.end, format!(" {terminal} "))],
            cause,
            evidence: Evidence::Stride,
        })
    }
}
