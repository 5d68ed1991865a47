//! Small systems and formulas, each written both for Kite and for Maude.

use fastrand::Rng;
use itertools::Itertools;

/// For Kite and for Maude. The last is true where no rule applies.
pub const PROPOSITIONS: [[&str; 2]; 4] = [
    ["has(0)", "p0"],
    ["has(1)", "p1"],
    ["{ <k> N:Int </k> <facts> ... SetItem(label(2, N)) ... </facts> }", "p2"],
    ["final", "p3"],
];

/// Maude's spelling, which Kite takes too, and then Kite's others.
const PREFIXES: [&[&str]; 4] =
    [&["~", "not", "!"], &["O", "next", "X"], &["[]", "always", "G"], &["<>", "eventually", "F"]];
const INFIXES: [&[&str]; 8] = [
    &["/\\", "and", "&&"],
    &["\\/", "or", "||"],
    &["->", "implies"],
    &["<->", "iff"],
    &["U", "until"],
    &["R", "release"],
    &["W", "unless"],
    &["|->", "leads-to"],
];

#[derive(Clone)]
pub struct Node {
    pub successors: Vec<usize>,
    pub labels: [bool; 4],
}

/// Runs start at node 0.
pub struct System(pub Vec<Node>);

impl System {
    pub fn generate(random: &mut Rng, is_deterministic: bool) -> System {
        let size = random.usize(1..=7);
        let node = |_| {
            let degree = [0, 1, 1, 1, 1, 2, 2, 3][random.usize(..if is_deterministic { 5 } else { 8 })];
            let successors = (0..degree).map(|_| random.usize(..size)).collect();
            Node { successors, labels: [random.bool(), random.bool(), random.bool(), degree == 0] }
        };
        System((0..size).map(node).collect())
    }

    pub fn program(&self) -> String {
        let labels = self.labels().map(|(label, node)| format!("label({label}, {node})"));
        self.edges().map(|(from, to)| format!("edge({from}, {to})")).chain(labels).join("; ")
    }

    pub fn maude_module(&self) -> String {
        let states = (0..self.0.len()).map(|node| format!("s{node}")).join(" ");
        let rules = self.edges().map(|(from, to)| format!("rl s{from} => s{to} .")).join(" ");
        let labels = self.labels().map(|(label, node)| format!("eq s{node} |= p{label} = true .")).join(" ");
        format!(
            "mod M is including MODEL-CHECKER . ops {states} : -> State . ops p0 p1 p2 p3 : -> Prop .\n{rules}\n{labels}\nendm\n"
        )
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().enumerate().flat_map(|(from, node)| node.successors.iter().map(move |&to| (from, to)))
    }

    fn labels(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..PROPOSITIONS.len())
            .cartesian_product(0..self.0.len())
            .filter(|&(label, node)| self.0[node].labels[label])
    }
}

/// For Kite and for Maude.
pub fn formula(random: &mut Rng, depth: usize) -> [String; 2] {
    let spell = |random: &mut Rng, all: &[&[&'static str]]| {
        let spellings = all[random.usize(..all.len())];
        [spellings[random.usize(..spellings.len())], spellings[0]]
    };
    match random.usize(..20) {
        0 => [["true", "True"], ["false", "False"]][random.usize(..2)].map(String::from),
        choice if depth == 0 || choice == 1 => {
            PROPOSITIONS[random.usize(..PROPOSITIONS.len())].map(String::from)
        }
        2..12 => {
            let (operator, operand) = (spell(random, &PREFIXES), formula(random, depth - 1));
            [0, 1].map(|tool| format!("({} {})", operator[tool], operand[tool]))
        }
        _ => {
            let (operator, left, right) =
                (spell(random, &INFIXES), formula(random, depth - 1), formula(random, depth - 1));
            [0, 1].map(|tool| format!("({} {} {})", left[tool], operator[tool], right[tool]))
        }
    }
}
