//! Each method for hard queries by itself, held to the builtins, and races against solvers that misbehave.

use std::time::{Duration, Instant};
use std::{fs, thread};

use fastrand::Rng;
use kcore::Hook::{self, *};
use kcore::{SortId, Value};

use super::examples::hard_condition;
use super::soundness::seeds;
use super::{Bench, sort};
use crate::condition::{Limits, Satisfiability};
use crate::smt::{Answer, Assertion, Assignment, Method};
use crate::term::Term;

const ARITHMETIC: &[Hook] =
    &[MintAdd, MintSub, MintMul, MintMul, MintUdiv, MintUdiv, MintUrem, MintSdiv, MintSrem];
const BITWISE: &[Hook] =
    &[MintAdd, MintSub, MintAnd, MintAnd, MintOr, MintXor, MintShl, MintLshr, MintAshr, MintPow];

/// Comparisons of terms over three bytes, each of which has at most four values. So every model can be tried.
struct Puzzle {
    variables: [Term; 3],
    assertions: Vec<Assertion>,
    is_satisfiable: bool,
}

impl Puzzle {
    fn new(bench: &Bench, seed: u64, hooks: &[Hook]) -> Puzzle {
        let (algebra, byte, mut random) = (&bench.algebra, sort("MInt{8}"), Rng::with_seed(seed));
        let variables = ["A", "B", "C"].map(|name| Term::variable(name, byte));
        let starts = [0; 3].map(|_| random.choice([0, 0, 0, 1, 4, 13, 126, 252]).unwrap());
        let mut formulas = Vec::new();
        for (variable, start) in variables.iter().zip(starts) {
            let number = algebra.plain().unsigned(variable);
            formulas.extend([
                algebra.at_most(&Term::int(start), &number),
                algebra.less(&number, &Term::int(start + 4)),
            ]);
        }
        let mut terms = variables.to_vec();
        for _ in 0..6 {
            let literal = algebra.word(byte, random.choice([1, 2, 3, 10, 0x55, 0xf0, 255]).unwrap().into());
            let [left, right] =
                [0; 2].map(|_| terms.get(random.usize(..=terms.len())).unwrap_or(&literal).clone());
            let result = algebra.plain().builtin(hooks[random.usize(..hooks.len())], byte, &[left, right]);
            terms.push(result.term);
            formulas.push(result.defined);
        }
        for last in terms.iter().rev().take(2) {
            let test = random.choice([MintUlt, MintUge, MintSlt, MintEq, MintNe]).unwrap();
            formulas.push(bench.apply(test, SortId::BOOL, &[last, &terms[random.usize(..terms.len())]]));
        }
        let assertions = formulas.into_iter().map(Assertion::Holds).collect();
        let puzzle = Puzzle { variables, assertions, is_satisfiable: false };
        let is_satisfiable = (0..64).any(|choice| {
            let value =
                |index: usize| algebra.word(byte, (starts[index] + (choice >> (2 * index)) % 4).into());
            let model =
                (0..3).map(|index| (puzzle.variables[index].clone(), value(index).to_value().unwrap()));
            puzzle.is_solved_by(bench, &model.collect())
        });
        Puzzle { is_satisfiable, ..puzzle }
    }

    fn is_solved_by(&self, bench: &Bench, model: &Assignment) -> bool {
        let mut interpret = |term: &Term, _: &[Value]| model.get(term).cloned();
        let mut formulas = self.assertions.iter().filter_map(Assertion::formula);
        formulas.all(|formula| bench.algebra.evaluate(formula, &mut interpret) == Some(true.into()))
    }

    /// Whether the answer, which must not be wrong, is a refutation and whether it is a model.
    fn mark(&self, bench: &Bench, answer: Answer, seed: u64) -> [usize; 2] {
        match answer {
            Answer::Unsat => assert!(!self.is_satisfiable, "seed {seed}: {:?}", self.assertions),
            Answer::Sat(ref model) => assert!(self.is_solved_by(bench, model), "seed {seed}: {model:?}"),
            Answer::Unknown => {}
        }
        [matches!(answer, Answer::Unsat), matches!(answer, Answer::Sat(_))].map(usize::from)
    }
}

/// It must refute, and solve, at least these percentages of the puzzles that can be.
fn hold_to_enumeration(method: Method, hooks: &[Hook], count: u64, percentages: [usize; 2]) {
    let (mut bench, mut possible, mut done) = (Bench::new(Limits::default()), [0; 2], [0; 2]);
    for seed in seeds(count) {
        let puzzle = Puzzle::new(&bench, seed, hooks);
        let answer =
            bench.solver.session().unwrap().check_alone(&puzzle.assertions, &puzzle.variables, method);
        let kind = usize::from(puzzle.is_satisfiable);
        possible[kind] += 1;
        done[kind] += puzzle.mark(&bench, answer, seed)[kind];
    }
    assert!(
        (0..2).all(|kind| done[kind] * 100 >= possible[kind] * percentages[kind]),
        "{method:?}: {done:?} of {possible:?}"
    );
}

#[test]
fn each_method_agrees_with_trying_every_value() {
    hold_to_enumeration(Method::Guess(20), ARITHMETIC, 100, [0, 90]);
    hold_to_enumeration(Method::Cases, ARITHMETIC, 300, [60, 0]);
    hold_to_enumeration(Method::Lanes, BITWISE, 600, [50, 0]);
    hold_to_enumeration(Method::Products, ARITHMETIC, 300, [80, 0]);
    hold_to_enumeration(Method::Polynomials, ARITHMETIC, 100, [95, 90]);
    hold_to_enumeration(Method::Polynomials, BITWISE, 200, [80, 50]);
    hold_to_enumeration(Method::Bits, ARITHMETIC, 150, [100, 90]);
    hold_to_enumeration(Method::Bits, BITWISE, 200, [90, 75]);
}

#[test]
fn installed_solvers_agree_with_trying_every_value() {
    let (mut bench, mut done) = (Bench::new(Limits::default()), [0; 2]);
    for seed in seeds(40) {
        let puzzle = Puzzle::new(&bench, seed, if seed % 2 == 0 { ARITHMETIC } else { BITWISE });
        for answer in bench.solver.session().unwrap().check_on_rivals(&puzzle.assertions, &puzzle.variables) {
            let [refuted, solved] = puzzle.mark(&bench, answer, seed);
            done = [done[0] + refuted, done[1] + solved];
        }
    }
    assert!(done.iter().all(|count| *count * 4 >= seeds(40).count()), "{done:?}");
}

#[test]
fn rounding_is_linear_in_the_monomials() {
    let mut bench = Bench::new(Limits::default());
    let algebra = &bench.algebra.clone();
    let [x, y, rate, divisor] = ["X", "Y", "R", "D"].map(|name| Term::variable(name, SortId::INT));
    let scaled = |number: &Term, times: &Term, by: &Term| {
        bench.apply(IntEdiv, SortId::INT, &[&algebra.multiply(number, times), by])
    };
    let [of_x, of_y] = [&x, &y].map(|number| scaled(number, &rate, &divisor));
    let laws = [
        (of_x.clone(), of_y.clone()),
        (algebra.add(&of_x, &of_y), scaled(&algebra.add(&x, &y), &rate, &divisor)),
        (scaled(&of_x, &divisor, &rate), x.clone()),
    ];
    let positive = [&x, &rate, &divisor].map(|number| algebra.less(&Term::int(0), number));
    for (lesser, greater) in laws {
        let mut refutes = |denial: Term| {
            let formulas = positive.iter().cloned().chain([algebra.at_most(&x, &y), denial]);
            let query: Vec<_> = formulas.map(Assertion::Holds).collect();
            matches!(
                bench.solver.session().unwrap().check_alone(&query, &[], Method::Products),
                Answer::Unsat
            )
        };
        assert!(refutes(algebra.less(&greater, &lesser)), "{lesser:?}");
        assert!(!refutes(algebra.at_most(&greater, &lesser)), "{lesser:?}");
    }
}

#[test]
fn lanes_add_up_the_bits_of_a_word() {
    let (mut bench, word) = (Bench::new(Limits::default()), sort("MInt{64}"));
    let (algebra, x) = (&bench.algebra.clone(), Term::variable("X", word));
    let with =
        |hook, left: &Term, right: u64| bench.apply(hook, word, &[left, &algebra.word(word, right.into())]);
    let add = |left: &Term, right: &Term| bench.apply(MintAdd, word, &[left, right]);
    let count = |x: Term| {
        (0..6).map(|level| 1 << level).fold(x, |lanes, width: u64| {
            let mask = u64::MAX / ((1 << width) + 1);
            add(&with(MintAnd, &lanes, mask), &with(MintAnd, &with(MintLshr, &lanes, width), mask))
        })
    };
    let bit = |place| with(MintAnd, &with(MintLshr, &x, place), 1);
    let differences = [64, 63].map(|bits| {
        let plain = (1..bits).fold(bit(0), |sum, place| add(&sum, &bit(place)));
        [Assertion::Holds(algebra.not(&algebra.equal(&count(x.clone()), &plain)))]
    });
    let answers =
        differences.map(|query| bench.solver.session().unwrap().check_alone(&query, &[], Method::Lanes));
    assert!(matches!(answers, [Answer::Unsat, Answer::Unknown]));
}

/// What a race on a query that Z3 cannot settle comes to, and its warnings.
fn race(commands: Vec<String>) -> (Satisfiability, Vec<String>) {
    let mut bench = Bench::new(Limits { resources: 20_000, ..Limits::default() });
    let condition = hard_condition(&bench);
    bench.solver.session().unwrap().race_against(commands);
    assert_eq!(bench.solver.satisfiable(&condition), Satisfiability::Unknown);
    bench.solver.round = 1;
    (bench.solver.satisfiable(&condition), bench.solver.warnings().iter().cloned().collect())
}

#[test]
fn a_solver_that_misbehaves_is_ignored() {
    let faults = [
        ("echo unsat; kill -s KILL $$", "crashed"),
        ("echo '(error no)'; echo unsat", "printed \"(error no)\""),
        ("exit 3", "printed no answer"),
        ("echo sat; echo '((x y))'", "printed \"((x y))\""),
        ("exec yes", "printed \"y\""),
    ];
    let wrong_model = "echo sat; echo '((x 1))'";
    let (answer, warnings) =
        race(faults.iter().map(|(command, _)| *command).chain([wrong_model]).map(str::to_owned).collect());
    assert_eq!((answer, warnings.len()), (Satisfiability::Unknown, faults.len()), "{warnings:?}");
    assert!(faults.iter().all(|(_, part)| warnings.iter().any(|it| it.contains(part))), "{warnings:?}");
}

#[test]
fn the_losers_are_killed_with_all_that_they_started() {
    let folder = tempfile::tempdir().unwrap();
    let commands = [
        "sleep 600 & echo $! > started; mv started child; wait",
        "until [ -e child ]; do sleep 0.01; done; echo unsat",
    ];
    let commands = commands.map(|command| format!("cd '{}' || exit; {command}", folder.path().display()));
    assert_eq!(race(commands.to_vec()), (Satisfiability::Unsat, Vec::new()));
    let child = fs::read_to_string(folder.path().join("child")).unwrap();
    let is_running =
        || fs::read(format!("/proc/{}/cmdline", child.trim())).is_ok_and(|line| !line.is_empty());
    let deadline = Instant::now() + Duration::from_secs(60);
    while is_running() {
        assert!(Instant::now() < deadline, "process {child} still runs");
        thread::sleep(Duration::from_millis(10));
    }
}
