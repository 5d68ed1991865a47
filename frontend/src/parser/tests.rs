//! The parser against an exhaustive search, on grammars with every kind of recursion and empty rule.

use std::collections::BTreeSet;

use kcore::{FileId, Id, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const CLASSES: usize = 3;

#[derive(Clone, Copy, Debug)]
enum Symbol {
    Letter(u8),
    Class(usize),
}

type Rules = Vec<(usize, Vec<Symbol>)>;
/// A rule, and the text that it covers.
type Reading = (usize, usize, usize);

fn build(rules: &Rules) -> (Parser<usize>, Start) {
    let mut builder = Builder::default();
    for _ in 0..CLASSES {
        builder.class("a phrase");
    }
    for (number, (class, symbols)) in rules.iter().enumerate() {
        let part = |symbol: &Symbol| match *symbol {
            Symbol::Letter(letter) => builder.literal(&char::from(letter).to_string()),
            Symbol::Class(class) => Part::Operand(Class::new(class), Exclusion::None),
        };
        let parts = symbols.iter().map(part).collect();
        builder.rule(Draft::new(Class::new(*class), parts), number);
    }
    let start = builder.start(Class::new(0), usize::MAX);
    (builder.finish().unwrap(), start)
}

fn parse<'p>((parser, start): &'p (Parser<usize>, Start), text: &'p str) -> Option<Forest<'p>> {
    parser.parse(*start, text, Span::new(FileId(0), 0..text.len())).ok()
}

struct Search<'s> {
    rules: &'s Rules,
    text: &'s [u8],
    known: BTreeSet<Reading>,
}

impl Search<'_> {
    fn saturate(&mut self) {
        let spans = (0..=self.text.len()).flat_map(|end| (0..=end).rev().map(move |start| (start, end)));
        for (start, end) in spans {
            while let Some(rule) = (0..self.rules.len()).find(|&rule| {
                !self.known.contains(&(rule, start, end))
                    && !self.divisions(&self.rules[rule].1, start, end).is_empty()
            }) {
                self.known.insert((rule, start, end));
            }
        }
    }

    fn rivals(&self, class: usize, start: usize, end: usize) -> BTreeSet<Reading> {
        let rules = (0..self.rules.len()).filter(|&rule| self.rules[rule].0 == class);
        rules.map(|rule| (rule, start, end)).filter(|reading| self.known.contains(reading)).collect()
    }

    fn divisions(&self, symbols: &[Symbol], start: usize, end: usize) -> BTreeSet<Vec<BTreeSet<Reading>>> {
        match *symbols {
            [] => (start == end).then(Vec::new).into_iter().collect(),
            [Symbol::Letter(letter), ref rest @ ..] if start < end && self.text[start] == letter => {
                self.divisions(rest, start + 1, end)
            }
            [Symbol::Letter(_), ..] => BTreeSet::new(),
            [Symbol::Class(class), ref rest @ ..] => (start..=end)
                .map(|middle| (self.rivals(class, start, middle), middle))
                .filter(|(rivals, _)| !rivals.is_empty())
                .flat_map(|(rivals, middle)| {
                    self.divisions(rest, middle, end)
                        .into_iter()
                        .map(move |later| [vec![rivals.clone()], later].concat())
                })
                .collect(),
        }
    }
}

/// An empty reading is the same wherever it is.
fn placeless(rivals: impl IntoIterator<Item = Reading>) -> BTreeSet<Reading> {
    rivals
        .into_iter()
        .map(|(rule, start, end)| if start == end { (rule, 0, 0) } else { (rule, start, end) })
        .collect()
}

fn grammars() -> impl Strategy<Value = Rules> {
    let symbol = prop_oneof![(b'a'..=b'b').prop_map(Symbol::Letter), (0..CLASSES).prop_map(Symbol::Class)];
    prop::collection::vec((0..CLASSES, prop::collection::vec(symbol, 0..4)), 4..12)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_forest_holds_every_parse_and_no_other(rules in grammars(), text in "[ab]{0,5}|a{0,9}b?") {
        let mut search = Search { rules: &rules, text: text.as_bytes(), known: BTreeSet::new() };
        search.saturate();
        let built = build(&rules);
        let Some(forest) = parse(&built, &text) else {
            prop_assert!(search.rivals(0, 0, text.len()).is_empty());
            return Ok(());
        };
        let reading = |node: &Node| {
            let range = forest.span(*node).range();
            (*built.0.action(forest.rule(*node)), range.start, range.end)
        };
        prop_assert_eq!(placeless(forest.roots().iter().map(reading)), placeless(search.rivals(0, 0, text.len())));
        let (mut pending, mut seen) = (forest.roots().into_vec(), BTreeSet::new());
        while let Some(node) = pending.pop() {
            let (divisions, (rule, start, end)) = (forest.divisions(node, usize::MAX), reading(&node));
            let found: BTreeSet<Vec<_>> =
                divisions.iter().map(|division| division.iter().map(|nodes| placeless(nodes.iter().map(reading))).collect()).collect();
            let expected = search.divisions(&rules[rule].1, start, end).into_iter();
            let expected: BTreeSet<Vec<_>> = expected.map(|division| division.into_iter().map(placeless).collect()).collect();
            prop_assert_eq!(found, expected);
            pending.extend(divisions.into_iter().flatten().flatten().filter(|&child| seen.insert(child)));
        }
    }
}

/// Were every chain completed at every token, this would pass the parser's budget many times over.
#[test]
fn right_recursion_is_linear() {
    let (item, list) = (Symbol::Class(1), Symbol::Class(0));
    let letters = [b'a', b'b', b'c'].map(|letter| (1, vec![Symbol::Letter(letter)]));
    let rules = [(0, vec![item, list]), (0, vec![])].into_iter().chain(letters).collect();
    assert!(parse(&build(&rules), &"abacab".repeat(20_000)).is_some());
}
