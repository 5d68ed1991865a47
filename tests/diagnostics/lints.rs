//! On generated functions, the solver's lints find just what trying every argument finds.

use std::collections::BTreeSet;

use fastrand::Rng;
use itertools::iproduct;

use crate::load;

const FUNCTIONS: usize = 60;
const COLOURS: [&str; 3] = ["red", "green", "blue"];
/// Conditions compare with numbers that are smaller than this, so the arguments up to it stand for all.
const BOUND: i32 = 3;

type Comparison = (&'static str, fn(&i32, &i32) -> bool);
const COMPARISONS: [Comparison; 4] =
    [("<Int", i32::lt), (">=Int", i32::ge), ("==Int", i32::eq), ("=/=Int", i32::ne)];

struct Rule {
    colour: Option<&'static str>,
    conditions: Vec<(Comparison, i32)>,
    result: u8,
    priority: u32,
}

impl Rule {
    fn new(random: &mut Rng) -> Rule {
        let count = random.usize(..3);
        let conditions =
            (0..count).map(|_| (COMPARISONS[random.usize(..4)], random.i32(1 - BOUND..BOUND))).collect();
        let colour = COLOURS.get(random.usize(..6)).copied();
        Rule {
            colour,
            conditions,
            result: random.u8(..2),
            priority: [40, 50, 50, 50, 200][random.usize(..5)],
        }
    }

    fn takes(&self, (colour, number): (&str, i32)) -> bool {
        self.colour.is_none_or(|own| own == colour)
            && self.conditions.iter().all(|((_, holds), limit)| holds(&number, limit))
    }

    fn text(&self, function: usize) -> String {
        let conditions: String =
            self.conditions.iter().map(|((sign, _), limit)| format!(" andBool N {sign} {limit}")).collect();
        let (colour, Rule { result, priority, .. }) = (self.colour.unwrap_or("_"), self);
        format!(
            "rule f{function}({colour}, N) => {result} requires N ==Int N{conditions} [priority({priority})]"
        )
    }
}

/// For each finding, its kind and the position of its rule.
fn truth(rules: &[Rule]) -> Vec<(&'static str, Option<usize>)> {
    let arguments = || iproduct!(COLOURS, -BOUND..=BOUND);
    let taker =
        |at| (0..rules.len()).filter(|&rule| rules[rule].takes(at)).min_by_key(|&rule| rules[rule].priority);
    let mut findings = Vec::from_iter(arguments().any(|at| taker(at).is_none()).then_some(("missing", None)));
    for (position, rule) in rules.iter().enumerate() {
        let disagrees = |at| {
            let is_peer = |other: &Rule| other.priority == rule.priority && other.takes(at);
            rule.takes(at)
                && taker(at).is_some_and(|first| is_peer(&rules[first]))
                && rules[..position].iter().any(|other| is_peer(other) && other.result != rule.result)
        };
        if arguments().all(|at| taker(at) != Some(position)) {
            findings.push(("never", Some(position)));
        } else if arguments().any(disagrees) {
            findings.push(("overlap", Some(position)));
        }
    }
    findings
}

#[test]
fn the_lints_are_exact_on_small_functions() {
    let mut random = Rng::with_seed(6);
    let mut lines =
        vec![r#"module LINTED imports DOMAINS syntax Colour ::= "red" | "green" | "blue""#.to_owned()];
    let mut expected = BTreeSet::new();
    for function in 0..FUNCTIONS {
        let rules: Vec<_> = (0..random.usize(1..6)).map(|_| Rule::new(&mut random)).collect();
        let first = lines.len();
        expected.extend(
            truth(&rules).into_iter().map(|(kind, rule)| (first + rule.map_or(0, |rule| rule + 1), kind)),
        );
        lines.push(format!("syntax Int ::= f{function}(Colour, Int) [function, total]"));
        lines.extend(rules.iter().map(|rule| rule.text(function)));
    }
    let text = lines.join("\n") + "\nendmodule";
    let report = load("linted.k", &text).unwrap().lint();
    let found = report.diagnostics.iter().map(|finding| {
        let kind = ["missing", "never", "overlap"].into_iter().find(|kind| finding.message.contains(kind));
        (text[..finding.labels[0].span.start as usize].matches('\n').count(), kind.unwrap_or("other"))
    });
    let found: BTreeSet<_> = found.collect();
    let wrong: Vec<_> =
        found.symmetric_difference(&expected).map(|&(line, kind)| (kind, &lines[line])).collect();
    assert_eq!(wrong, []);
    for kind in ["missing", "never", "overlap"] {
        assert!(found.iter().filter(|(_, other)| *other == kind).count() >= 5, "too few of the kind {kind}");
    }
}
