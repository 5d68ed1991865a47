//! Claims about generated programs on integers.
//!
//! The interpreter first tries each guess at a program's postcondition on a grid of inputs. The prover then
//! gets a guess that never failed, and the one that failed least often, which is the likeliest to fool it.

use std::fs;

use itertools::Itertools;
use kite::prove::{Limits, Plan, Specification, Verdict};
use kite::{Cache, Definition, Options, Source, World};

use crate::generate::{self, GUESSES};
use crate::seeds;

const PROGRAMS: usize = 40;
const GRID: [i64; 13] = [-257, -7, -4, -3, -2, -1, 0, 1, 2, 3, 5, 128, 300];

/// For each guess, the inputs that meet the precondition and for which it is wrong, or the run fails.
fn failures(definition: &Definition, program: usize) -> Vec<Vec<(i64, i64)>> {
    let mut failures = vec![Vec::new(); GUESSES];
    for (a, b) in GRID.into_iter().cartesian_product(GRID) {
        let input = Source::new("input", &format!("check({program}, {a}, {b})"));
        let mut run = definition.start([("PGM", input)], World::sealed()).unwrap();
        let held: Vec<bool> = match run.finish() {
            Ok(()) => {
                run.cell("held").unwrap().as_list().iter().map(|item| item.as_bool().unwrap()).collect()
            }
            Err(_) => vec![false; GUESSES],
        };
        held.iter()
            .zip(&mut failures)
            .filter(|(held, _)| !**held)
            .for_each(|(_, inputs)| inputs.push((a, b)));
    }
    failures
}

fn verdicts(seed: u64) -> Vec<Verdict> {
    let folder = tempfile::tempdir().unwrap();
    let (path, spec) = (folder.path().join("programs.k"), folder.path().join("programs-spec.k"));
    let (source, programs) = generate::definition(seed, PROGRAMS);
    fs::write(&path, &source).unwrap();
    let definition = match Definition::load(&path, &Options::default(), Cache::none()) {
        // A rule that divides one constant by zero is refused before anything runs.
        Err(report) if report.to_string().contains("this has no value: division by zero") => {
            return Vec::new();
        }
        loaded => loaded.unwrap(),
    };

    let mut claims = Vec::new();
    for (number, program) in programs.iter().enumerate() {
        let (right, wrong): (Vec<_>, Vec<_>) =
            failures(&definition, number).into_iter().enumerate().partition(|(_, inputs)| inputs.is_empty());
        let nearly_right = wrong.into_iter().min_by_key(|(_, inputs)| inputs.len());
        let chosen = right.into_iter().take(1).chain(nearly_right);
        claims.extend(chosen.map(|(guess, inputs)| (program.claim(number, guess), inputs)));
    }
    let text = claims.iter().map(|(claim, _)| claim).join("");
    fs::write(
        &spec,
        format!("requires \"programs.k\" module PROGRAMS-SPEC imports PROGRAMS\n{text}endmodule"),
    )
    .unwrap();

    let specification = Specification::load(&spec, &path, &Options::default(), None, Cache::none()).unwrap();
    let plan = Plan { limits: Limits { branches: 200, ..Limits::default() }, ..Plan::default() };
    let proofs = specification.prove(&plan, &()).unwrap();
    assert_eq!(proofs.claims.len(), claims.len());
    for (report, (claim, inputs)) in proofs.claims.iter().zip(&claims) {
        assert!(
            inputs.is_empty() || !matches!(report.verdict, Verdict::Proved | Verdict::Vacuous),
            "{source}\nseed {seed}: this is {}, but fails for (A, B) = {:?}\n{claim}",
            report.verdict,
            inputs[0],
        );
    }
    proofs.claims.iter().map(|report| report.verdict).collect()
}

#[test]
fn no_proved_claim_fails_on_the_interpreter() {
    let verdicts: Vec<Verdict> = seeds(3).flat_map(verdicts).collect();
    let tally = verdicts.iter().sorted().dedup_with_count().collect_vec();
    println!("{tally:?}");
    assert!(!verdicts.is_empty());
    for wanted in [Verdict::Proved, Verdict::Refuted] {
        let count = verdicts.iter().filter(|&&verdict| verdict == wanted).count();
        assert!(3 * count >= verdicts.len(), "too few claims are {wanted}: {tally:?}");
    }
}
