//! Claims about generated loops, which are to be proved from inferred invariants.
//!
//! The interpreter tries each guess at a loop's result on a grid of inputs. The prover then gets guesses that never
//! failed, and those that failed only after the most rounds, which its first few rounds cannot show.

use std::fs;

use fastrand::Rng;
use itertools::{Itertools, iproduct};
use kite::prove::{Limits, Plan, Specification, Verdict};
use kite::{Cache, Definition, Options, Source, World};

use crate::seeds;

const DEFINITION: &str = "tests/generated_claims/loops.k";
const COUNTS: [u32; 8] = [0, 1, 2, 5, 8, 13, 40, 300];
const AMOUNTS: [u32; 4] = [0, 3, 250, 65535];
const INDICES: [u32; 5] = [0, 1, 7, 12, 39];

const STATEMENTS: [&str; 18] = [
    "set(a, add(a, 1))",
    "set(a, add(a, x))",
    "set(a, add(a, i))",
    "set(b, sub(b, x))",
    "set(b, add(b, 2))",
    "set(b, a)",
    "set(a, i)",
    "store(i, x)",
    "store(i, i)",
    "store(add(i, 1), load(i))",
    "store(400, add(load(400), 1))",
    "store(a, 1)",
    "put(i, x)",
    "put(12, add(get(12), 1))",
    "put(at, add(get(at), x))",
    "emit(i)",
    "set(i, add(i, 1))",
    "seq(set(b, 0), loop(less(b, at), seq(set(a, add(a, 1)), set(b, add(b, 1)))))",
];
const CONDITIONS: [&str; 6] =
    ["same(i, 7)", "no(same(i, 7))", "less(i, 12)", "less(11, i)", "less(i, x)", "same(a, 12)"];
const GUESSES: [&str; 17] = [
    "same(a, n)",
    "same(a, 0)",
    "same(b, 0)",
    "same(i, n)",
    "same(a, mul(n, x))",
    "same(a, mul(n, at))",
    "same(add(a, b), 0)",
    "same(b, mul(2, n))",
    "same(mul(2, a), mul(n, sub(n, 1)))",
    "no(less(n, a))",
    "same(load(400), n)",
    "same(get(12), n)",
    "same(load(at), 0)",
    "same(get(at), 0)",
    "either(no(less(at, n)), same(load(at), x))",
    "either(no(less(at, n)), same(load(at), at))",
    "either(no(less(at, n)), same(get(at), x))",
];

fn sequence(statements: impl IntoIterator<Item = String>) -> String {
    statements.into_iter().reduce(|first, next| format!("seq({first}, {next})")).unwrap()
}

fn looping(random: &mut Rng) -> String {
    let statement = |_| {
        let (statement, condition) = (random.choice(STATEMENTS).unwrap(), random.choice(CONDITIONS).unwrap());
        if random.u8(..5) < 2 { format!("when({condition}, {statement})") } else { statement.to_owned() }
    };
    let body = sequence((0..2).map(statement).chain(["set(i, add(i, 1))".to_owned()]));
    format!("loop(less(i, n), {body})")
}

fn program(inputs: [String; 3], looping: &str, guesses: &[&str]) -> String {
    let inputs =
        ["n", "x", "at"].into_iter().zip(inputs).map(|(name, value)| format!("input({name}, {value})"));
    sequence(inputs.chain([looping.to_owned()]).chain(guesses.iter().map(|guess| format!("note({guess})"))))
}

/// For each guess, the inputs with the least count for which it is wrong.
fn failures(definition: &Definition, looping: &str) -> [Option<[u32; 3]>; GUESSES.len()] {
    let mut failures = [None; GUESSES.len()];
    for inputs in iproduct!(COUNTS, AMOUNTS, INDICES).map(<[u32; 3]>::from) {
        let text = program(inputs.map(|input| input.to_string()), looping, &GUESSES);
        let mut run = definition.start([("PGM", Source::new("input", &text))], World::sealed()).unwrap();
        run.finish().unwrap();
        let held =
            run.cell("held").unwrap().as_list().iter().map(|item| item.as_bool().unwrap()).collect_vec();
        assert_eq!(held.len(), GUESSES.len(), "{text}");
        for (held, failure) in held.into_iter().zip(&mut failures) {
            *failure = failure.or((!held).then_some(inputs));
        }
    }
    failures
}

fn claim(looping: &str, guess: &str) -> String {
    format!(
        "claim <k> {} => .K </k> <vars> .Map => ?_ </vars> <memory> padRightBytes(.Bytes, 1024, 0) => ?_ </memory>
           <table> .Map => ?_ </table> <log> .List => ?_ </log> <held> .List => ListItem(?Held:Bool) </held>
           requires 0 <=Int N andBool N <=Int 300 andBool 0 <=Int X andBool X <Int 65536 andBool 0 <=Int At andBool At <Int 40
           ensures ?Held\n",
        program(["N", "X", "At"].map(str::to_owned), looping, &[guess]),
    )
}

#[test]
fn no_claim_that_is_proved_by_induction_fails_on_the_interpreter() {
    let definition = Definition::load(DEFINITION, &Options::default(), Cache::none()).unwrap();
    let mut claims = Vec::new();
    for seed in seeds(12) {
        let mut random = Rng::with_seed(seed);
        let looping = looping(&mut random);
        let mut guesses = GUESSES.into_iter().zip(failures(&definition, &looping)).collect_vec();
        random.shuffle(&mut guesses);
        guesses.sort_by_key(|(_, failure)| failure.map(|[count, ..]| u32::MAX - count));
        let (right, wrong): (Vec<_>, Vec<_>) =
            guesses.into_iter().partition(|(_, failure)| failure.is_none());
        let chosen = right.into_iter().take(2).chain(wrong.into_iter().take(2));
        claims.extend(chosen.map(|(guess, failure)| (claim(&looping, guess), failure)));
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("rounds-spec.k"), claims.iter().map(|(claim, _)| claim).join(""));
    let source = fs::canonicalize(DEFINITION).unwrap();
    fs::write(&path, format!("requires {source:?} module ROUNDS-SPEC imports LOOPS\n{text}endmodule"))
        .unwrap();

    let specification =
        Specification::load(&path, &source, &Options::default(), None, Cache::none()).unwrap();
    let limits = Limits { branches: 150, solver_rounds: 0, ..Limits::default() };
    let plan = Plan { loop_heads: vec!["head".to_owned()], limits, ..Plan::default() };
    let reports = specification.prove(&plan, &()).unwrap().claims;
    for (report, (claim, failure)) in reports.iter().zip(&claims) {
        let is_proved = matches!(report.verdict, Verdict::Proved | Verdict::Vacuous);
        assert!(failure.is_none() || !is_proved, "this fails for [N, X, At] = {failure:?}\n{claim}{report}");
    }
    let proved =
        reports.iter().filter(|it| it.verdict == Verdict::Proved && !it.invariants.is_empty()).count();
    let late = claims.iter().filter(|(_, failure)| failure.is_some_and(|[count, ..]| count > 5)).count();
    let right = claims.iter().filter(|(_, failure)| failure.is_none()).count();
    println!("{proved} of {right} right guesses are proved, and {late} wrong ones fail late");
    assert!(
        3 * proved >= 2 * right && 12 * late >= claims.len(),
        "{proved} of {right} are proved; {late} fail late"
    );
}
