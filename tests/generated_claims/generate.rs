//! Random little programs over two integers and a map, each with a precondition and several guesses at a
//! postcondition. A program is a few rules of one definition.

use std::fmt::Write;

use fastrand::Rng;

pub const GUESSES: usize = 24;

const PRELUDE: &str = r#"module PROGRAMS
  imports INT imports BOOL imports MAP imports LIST imports BYTES imports MINT imports K-EQUAL
  syntax MInt{8}
  syntax KItem ::= check(Int, Int, Int) | at(Int, Int) | judge(Int, Int, Int) | "done"
  syntax MInt{8} ::= byte(Int) [function, total]
  rule byte(N) => Int2MInt(N)
  configuration <k> $PGM:KItem </k> <x> 0 </x> <y> 0 </y> <m> .Map </m> <held> .List </held>
"#;

/// `#` stands for an integer, and `c` in brackets for a constant that is not zero.
const OPERATIONS: [&str; 22] = [
    "(# +Int #)",
    "(# +Int #)",
    "(# -Int #)",
    "(# -Int #)",
    "(# *Int [c])",
    "(# /Int [c])",
    "(# divInt [c])",
    "(# %Int [c])",
    "(# modInt [c])",
    "((# /Int 2) *Int 2)",
    "((# *Int 3) /Int 3)",
    "minInt(#, #)",
    "maxInt(#, #)",
    "absInt(#)",
    "(# >>Int 1)",
    "(# <<Int 2)",
    "(# &Int 3)",
    "(~Int #)",
    "#if # <Int # #then # #else # #fi",
    "MInt2Unsigned(byte(#) +MInt byte(#))",
    "MInt2Signed(byte(#))",
    "Bytes2Int(Int2Bytes(1, #, BE), BE, Unsigned)",
];
/// Only a step uses these, since they read the map or may have no value.
const EFFECTS: [&str; 5] =
    ["{M[#] orDefault 0}:>Int", "{M[#] orDefault 1}:>Int", "(size(M) +Int #)", "(# /Int #)", "(# *Int #)"];
const COMPARISONS: [&str; 5] = ["<Int", "<=Int", "<=Int", "==Int", "=/=Int"];

/// Operators that agree on most values.
const TWINS: [(&str, &str); 4] =
    [("/Int", "divInt"), ("%Int", "modInt"), (">>Int 1", "/Int 2"), ("&Int 3", "%Int 4")];

pub struct Program {
    /// On `A` and `B`, the first values of `<x>` and `<y>`.
    precondition: String,
    /// On those, and on the last values `?X` and `?Y`.
    guesses: Vec<String>,
}

/// The definition, in which `check(PROGRAM, A, B)` runs a program if its precondition holds, and then lists in
/// `<held>` which of its guesses are right.
pub fn definition(seed: u64, count: usize) -> (String, Vec<Program>) {
    let mut generator = Generator { rng: Rng::with_seed(seed), text: PRELUDE.into() };
    let programs = (0..count).map(|number| generator.program(number)).collect();
    (generator.text + "endmodule\n", programs)
}

impl Program {
    pub fn claim(&self, number: usize, guess: usize) -> String {
        format!(
            "claim [p{number}-g{guess}]: <k> at({number}, 0) => done </k> <x> A => ?X </x> <y> B => ?Y </y> \
             <m> .Map => ?_ </m> requires {} ensures {}\n",
            self.precondition, self.guesses[guess]
        )
    }
}

struct Generator {
    rng: Rng,
    text: String,
}

impl Generator {
    fn pick<'c>(&mut self, choices: &[&'c str]) -> &'c str {
        choices[self.rng.usize(..choices.len())]
    }

    fn rule(&mut self, rule: String) {
        writeln!(self.text, "  rule {rule}").unwrap();
    }

    fn program(&mut self, number: usize) -> Program {
        let precondition = if self.rng.bool() { "true".into() } else { self.comparison(&["A", "B"], 1) };
        let steps = self.rng.usize(1..=3);
        let mut assigned = None;
        for step in 0..steps {
            let (here, next) = (format!("at({number}, {step})"), format!("at({number}, {})", step + 1));
            assigned = self.step(&here, if step + 1 == steps { "done" } else { &next });
        }
        let guesses: Vec<String> = (0..GUESSES).map(|_| self.guess(assigned.as_deref())).collect();
        let held: String =
            guesses.iter().map(|guess| format!("ListItem({}) ", guess.replace('?', ""))).collect();
        self.rule(format!(
            "<k> check({number}, A, B) => at({number}, 0) ~> judge({number}, A, B) </k> \
             <x> _ => A </x> <y> _ => B </y> requires {precondition}"
        ));
        self.rule(format!(
            "<k> done ~> judge({number}, A, B) => .K </k> <x> X </x> <y> Y </y> <held> _ => {held} </held>"
        ));
        Program { precondition, guesses }
    }

    /// Writes the rules of an assignment, a choice or a loop, and returns what it last puts in `<x>`, if a
    /// guess can say the same.
    fn step(&mut self, here: &str, next: &str) -> Option<String> {
        let kind = self.rng.u8(..10);
        if kind == 0 {
            let gain = self.rng.i8(-2..=2);
            self.rule(format!(
                "<k> {here} ... </k> <x> X => X -Int 1 </x> <y> Y => Y +Int {gain} </y> \
                 requires 0 <Int X andBool X <Int 4"
            ));
        } else if kind < 5 {
            let condition = self.comparison(&["X", "Y"], 1);
            self.assignment(here, next, &format!("requires {condition}"));
        }
        self.assignment(here, next, "[priority(60)]")
    }

    fn assignment(&mut self, here: &str, next: &str, ending: &str) -> Option<String> {
        let names = ["X", "Y"];
        let is_pure = self.rng.u8(..6) > 0;
        let x = if is_pure {
            self.operation(&OPERATIONS, &names, 2)
        } else {
            self.operation(&EFFECTS, &names, 1)
        };
        let (y, key, value) = (self.integer(&names, 1), self.integer(&names, 0), self.integer(&names, 1));
        self.rule(format!(
            "<k> {here} => {next} ... </k> <x> X => {x} </x> <y> Y => {y} </y> <m> M => M[{key} <- {value}] </m> {ending}"
        ));
        is_pure.then_some(x)
    }

    /// Some guesses restate the last assignment with a similar operator, which is the mistake to look for.
    fn guess(&mut self, assigned: Option<&str>) -> String {
        let names = ["A", "B", "?X", "?Y"];
        match self.rng.u8(..6) {
            0 if let Some(assigned) = assigned => {
                let (one, other) = TWINS[self.rng.usize(..TWINS.len())];
                let (from, to) = if self.rng.bool() { (one, other) } else { (other, one) };
                format!("?X ==Int {}", assigned.replace('X', "A").replace('Y', "B").replace(from, to))
            }
            0..=3 => {
                let sides = ["?X".to_owned(), self.integer(&["A", "B", "?Y"], 1)];
                let first = self.rng.usize(..2);
                format!("{} {} {}", sides[first], self.pick(&COMPARISONS), sides[1 - first])
            }
            _ => format!("({} orBool {})", self.comparison(&names, 1), self.comparison(&names, 1)),
        }
    }

    fn comparison(&mut self, names: &[&str], depth: usize) -> String {
        format!("{} {} {}", self.pick(names), self.pick(&COMPARISONS), self.integer(names, depth))
    }

    fn integer(&mut self, names: &[&str], depth: usize) -> String {
        match self.rng.u8(..10) {
            0..4 if depth > 0 => self.operation(&OPERATIONS, names, depth),
            0..8 => self.pick(names).to_owned(),
            _ => self.rng.i8(-1..=3).to_string(),
        }
    }

    fn operation(&mut self, templates: &[&str], names: &[&str], depth: usize) -> String {
        let template = self.pick(templates).replace("[c]", self.pick(&["2", "3", "4", "-2"]));
        let mut characters = template.chars().peekable();
        let mut text = String::new();
        while let Some(character) = characters.next() {
            match character {
                '#' if !characters.peek().is_some_and(char::is_ascii_lowercase) => {
                    text += &self.integer(names, depth - 1);
                }
                _ => text.push(character),
            }
        }
        text
    }
}
