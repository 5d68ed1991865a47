//! Repairs for habits from other languages: `+` for `+Int`, `->` for `=>`, and variables in lower case.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::SentenceParser;
use crate::parser::{Evidence, Faulty, LexemeKind, Repair, quote};
use crate::spelling::capitalised;

/// How others write an operator, and how K does before it adds a sort.
const STEMS: [(&str, &str); 11] = [
    ("!=", "=/="),
    ("/=", "=/="),
    ("<>", "=/="),
    ("=", "=="),
    ("=<", "<="),
    ("&&", "and"),
    ("||", "or"),
    ("!", "not"),
    ("**", "^"),
    ("++", "+"),
    ("len", "length"),
];

/// How others write a part of K's notation.
const NOTATION: [(&str, &[&str]); 16] = [
    ("->", &["=>", "|->", "~>"]),
    ("-->", &["=>"]),
    ("==>", &["=>"]),
    ("=", &["=>", "<-"]),
    ("→", &["=>"]),
    ("⇒", &["=>"]),
    ("↦", &["|->"]),
    (":=", &["<-"]),
    ("..", &["..."]),
    ("…", &["..."]),
    ("{}", &[".Map", ".Set"]),
    ("[]", &[".List"]),
    ("if", &["requires"]),
    ("when", &["requires"]),
    ("where", &["requires"]),
    (";", &["~>"]),
];

/// The sorts that are tried first as the suffix of an operator.
const SUFFIXES: [&str; 4] = ["Int", "K", "String", "Bool"];
/// How many of the operators nearest to the fault are suspected, and how many suffixes each is tried with.
const OPERATORS: usize = 8;
const VARIANTS: usize = 6;
/// How many lexemes from the fault a foreign sign is looked for.
const NEAR: usize = 8;

/// For an operator without its sort, such as `+`, the terminals that it starts.
type Families<'g> = FxHashMap<&'g str, Vec<&'g str>>;

/// A terminal such as `+Int`, in its two parts.
fn split(terminal: &str) -> Option<(&str, &str)> {
    let (stem, suffix) = terminal.split_at(terminal.find(char::is_uppercase)?);
    let is_operator = !matches!(stem, "" | "#" | "is" | "project:") && !stem.starts_with(':');
    (is_operator && suffix.chars().all(char::is_alphanumeric)).then_some((stem, suffix))
}

/// What K would call an operator, but for its sort.
pub fn stem(written: &str) -> &str {
    STEMS.iter().find(|(foreign, _)| *foreign == written).map_or(written, |(_, stem)| stem)
}

impl SentenceParser<'_> {
    fn families(&self) -> Families<'_> {
        let is_sorted = |&(stem, suffix): &(&str, &str)| {
            !stem.contains(char::is_alphanumeric) || self.definition.sorts.find(suffix).is_some()
        };
        let rank =
            |suffix: &str| SUFFIXES.iter().position(|&known| known == suffix).unwrap_or(SUFFIXES.len());
        let terminals = self.grammar.parser.terminals();
        let operators = terminals.filter_map(|terminal| Some((split(terminal).filter(is_sorted)?, terminal)));
        let mut families = Families::default();
        for ((stem, _), terminal) in operators.sorted_by_key(|((_, suffix), _)| rank(suffix)) {
            families.entry(stem).or_default().push(terminal);
        }
        families
    }

    /// Gives a sort to each stretch of neighbouring operators that have none, the shortest stretches first.
    pub(super) fn unsorted_operators(&self, faulty: &Faulty) -> Vec<Repair> {
        let mut families = self.families();
        families.remove(".");
        let mut operators: Vec<(Range<usize>, &[&str])> = Vec::new();
        for (index, lexeme) in faulty.lexemes.iter().enumerate() {
            let family =
                |range: Range<usize>| Some((range.clone(), &families.get(stem(&faulty.text[range]))?[..]));
            // The scanner takes the `-1` of `N -1` for a number.
            let is_signed = lexeme.kind == LexemeKind::Token && faulty.word(index).starts_with(['-', '+']);
            let sign = is_signed.then(|| lexeme.range.start..lexeme.range.start + 1);
            if operators.last().is_none_or(|(last, _)| last.end <= lexeme.range.start) {
                operators.extend(faulty.runs(index, 3).into_iter().rev().chain(sign).find_map(family));
            }
        }
        let before = operators.partition_point(|(range, _)| range.start <= faulty.offset());
        let nearest =
            &operators[before.saturating_sub(OPERATORS / 2).min(operators.len().saturating_sub(OPERATORS))..];
        let nearest = &nearest[..nearest.len().min(OPERATORS)];
        let mut repairs = Vec::new();
        for stretch in (1..=nearest.len()).flat_map(|length| nearest.windows(length).rev()) {
            let suffix = |terminal: &&'_ str| split(terminal).map(|(_, suffix)| suffix.to_owned());
            for wanted in stretch.iter().flat_map(|(_, family)| *family).map(suffix).unique().take(VARIANTS) {
                let choose = |(range, family): &(Range<usize>, &[&str])| {
                    let terminal =
                        family.iter().find(|terminal| suffix(terminal) == wanted).unwrap_or(&family[0]);
                    (range.clone(), (*terminal).to_owned())
                };
                repairs.push(sorted_operators(faulty, stretch.iter().map(choose).collect()));
            }
        }
        repairs
    }

    /// Changes the sort of one operator, as from `+Int` to `+String`. Each cause has just a note.
    pub(super) fn missorted_operators(&self, faulty: &Faulty) -> Vec<Repair> {
        let (families, mut repairs) = (self.families(), Vec::new());
        for index in
            (0..faulty.lexemes.len()).sorted_by_key(|index| index.abs_diff(faulty.fault)).take(OPERATORS)
        {
            let (written, range) = (faulty.word(index), &faulty.lexemes[index].range);
            let family = split(written)
                .map(|(stem, _)| stem)
                .or((written == ".").then_some("."))
                .and_then(|stem| families.get(stem));
            for terminal in family.into_iter().flatten().filter(|&&other| other != written).take(VARIANTS) {
                let cause =
                    faulty.blame(range, "").note(format!("`{terminal}` would fit in place of `{written}`"));
                repairs.push(Repair {
                    edits: vec![(range.clone(), (*terminal).to_owned())],
                    cause,
                    evidence: Evidence::Cure,
                });
            }
        }
        repairs
    }

    pub(super) fn foreign_notation(&self, faulty: &Faulty) -> Vec<Repair> {
        let mut repairs = Vec::new();
        for run in (faulty.fault.saturating_sub(NEAR)..faulty.fault + NEAR)
            .sorted_by_key(|index| index.abs_diff(faulty.fault))
            .flat_map(|index| faulty.runs(index, 3))
        {
            let written = &faulty.text[run.clone()];
            let meant = NOTATION.iter().filter(|(foreign, _)| *foreign == written).flat_map(|(_, own)| *own);
            // Where there is a `=>` already, another is the last guess.
            let is_late = |own: &str| own == "=>" && !lacks_rewrite(faulty.text, run.start);
            let meant = meant.filter(|own| !is_late(own) || written != "=").sorted_by_key(|own| is_late(own));
            let is_at_fault = (run.start..=run.end + 1).contains(&faulty.offset());
            let places = if written == ".." { faulty.repeats(&run) } else { vec![run.clone()] };
            repairs.extend(meant.map(|own| Repair {
                edits: places.iter().map(|place| (place.clone(), format!(" {own} "))).collect(),
                cause: faulty.blame(&run, format!("K writes `{own}` here, not `{written}`")),
                evidence: if is_at_fault { Evidence::Step } else { Evidence::Cure },
            }));
        }
        repairs
    }

    /// Adds the `...` with which a record pattern starts.
    pub(super) fn undotted_record(&self, faulty: &Faulty) -> Option<Repair> {
        let is_field = |&index: &usize| faulty.word(index) == "(" && faulty.word(index + 2).starts_with(':');
        let open = &faulty.lexemes[(faulty.fault.saturating_sub(2)..faulty.fault).find(is_field)?].range;
        let cause = faulty
            .blame(open, "`...` is missing after `(`")
            .note("arguments are named as in `pair(... first: X)`");
        Some(Repair { edits: vec![(open.end..open.end, " ... ".into())], cause, evidence: Evidence::Step })
    }

    /// Capitalises the words that are used as variables are: more than once, or with a sort.
    pub(super) fn lower_case_variables(&self, faulty: &Faulty) -> Vec<Repair> {
        let is_bare = |&index: &usize| {
            let word = faulty.word(index);
            word.starts_with(|first: char| first.is_ascii_lowercase())
                && word.chars().all(|next| next.is_ascii_alphanumeric())
                && !matches!(faulty.word(index + 1), "(" | ":")
                && !faulty.text[..faulty.lexemes[index].range.start].ends_with([':', '.', '<', '/'])
        };
        let bare = (0..faulty.lexemes.len()).filter(is_bare).collect_vec();
        let counts = bare.iter().counts_by(|&index| faulty.word(index));
        let is_variable =
            |index: usize| counts[faulty.word(index)] > 1 || faulty.word(index + 1).starts_with(':');
        let is_unknown = |index: usize| faulty.lexemes[index].kind == LexemeKind::Token;
        // A variable may also have the name of a terminal.
        let at_fault = [faulty.word(faulty.fault), faulty.word(faulty.fault.saturating_sub(1))];
        let repair = |also: &str| {
            let words = bare.iter().copied().filter(|&index| is_unknown(index) || faulty.word(index) == also);
            let words = words.collect_vec();
            let first = words.iter().copied().find(|&index| is_variable(index))?;
            let advice = words.iter().map(|&index| faulty.word(index)).unique().take(OPERATORS);
            let advice = advice.map(|word| format!("`{}` for `{word}`", capitalised(word))).join(", ");
            let cause =
                faulty.blame(&faulty.lexemes[first].range, "a variable must start with a capital letter");
            let edit =
                |&index: &usize| (faulty.lexemes[index].range.clone(), capitalised(faulty.word(index)));
            Some(Repair {
                edits: words.iter().map(edit).collect(),
                cause: cause.note(format!("write {advice}")),
                evidence: Evidence::Step,
            })
        };
        [""].into_iter().chain(at_fault).filter_map(repair).collect()
    }
}

/// Whether `offset` is in the body of a rule, and the innermost cell around it, or else the body, has no `=>`.
fn lacks_rewrite(text: &str, offset: usize) -> bool {
    let (before, after) = text.split_at(offset);
    let (inside_before, inside_after) = (before.rsplit("</").next(), after.split("</").next());
    !before.contains("requires")
        && !inside_before.into_iter().chain(inside_after).any(|part| part.contains("=>"))
}

fn sorted_operators(faulty: &Faulty, terminals: Vec<(Range<usize>, String)>) -> Repair {
    let written = |range: &Range<usize>| quote(&faulty.text[range.clone()]);
    let (range, terminal) = &terminals[0];
    let mut cause = faulty.blame(range, format!("{} is written where `{terminal}` is meant", written(range)));
    for (range, terminal) in &terminals[1..] {
        cause = cause.label(faulty.place(range), format!("and `{terminal}` here"));
    }
    Repair {
        edits: terminals.into_iter().map(|(range, terminal)| (range, format!(" {terminal} "))).collect(),
        cause: cause.note("a builtin has its sort in its name, which leaves the plain one to your language"),
        evidence: Evidence::Step,
    }
}
