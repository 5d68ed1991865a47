//! The model checker against Maude's, on generated systems and formulas. Maude also confirms that each
//! counterexample violates its formula, and the monitor must agree wherever there is just one run.
//! `KITE_SEEDS=FROM..TO` tries other systems. Maude 3.2 is itself wrong on a few: where `p` holds only in the
//! first state, it says that `O p /\ (p U p)` holds, and that its negation does too.

mod generate;

use std::ops::ControlFlow;
use std::process::{Command, Stdio};

use fastrand::Rng;
use generate::{Node, PROPOSITIONS, System};
use kite::search::{self, Change, Counterexample, Formula, Resources, Sequel, Step, Verdict};
use kite::{Cache, Definition, Options, Source, World};

const FORMULAS_PER_SYSTEM: usize = 5;

/// A question for Maude, with the answer that Kite implies.
struct Question {
    script: String,
    holds: bool,
}

fn question(system: &System, formula: &str, holds: bool) -> Question {
    Question { script: format!("{}red modelCheck(s0, {formula}) .\n", system.maude_module()), holds }
}

/// It starts by mentioning every proposition, so that one loaded definition serves all formulas.
fn parse(text: &str) -> Formula {
    let all =
        PROPOSITIONS[..3].iter().map(|[proposition, _]| format!("{proposition} or ")).collect::<String>();
    search::formula(Source::new("formula", &format!("({all} true) and {text}"))).unwrap()
}

/// The system that has just this run, which must be one of `system`.
fn replay(system: &System, Counterexample { prefix, sequel }: &Counterexample) -> System {
    let mut visited = vec![0];
    let cycle: &[Step] = if let Sequel::Loop(steps) = sequel { steps } else { &[] };
    for step in prefix.iter().chain(cycle) {
        let from = visited[visited.len() - 1];
        let to = match &step.changes[..] {
            [Change::Now(line)] => line.trim_start_matches("<k> ").parse().unwrap(),
            _ => from,
        };
        assert!(system.0[from].successors.contains(&to), "there is no edge from {from} to {to}");
        visited.push(to);
    }
    let last = visited[visited.len() - 1];
    let node =
        |(index, &node): (usize, &usize)| Node { successors: vec![index + 1], ..system.0[node].clone() };
    let mut nodes: Vec<Node> = visited.iter().enumerate().map(node).collect();
    nodes[visited.len() - 1].successors = match sequel {
        // The formula must fail however the run goes on, so the whole system follows.
        Sequel::Anything => system.0[last].successors.iter().map(|node| node + visited.len()).collect(),
        Sequel::Rest => {
            assert!(system.0[last].successors.is_empty(), "{last} is not final");
            Vec::new()
        }
        Sequel::Loop(_) => {
            assert_eq!(last, visited[prefix.len()], "the loop does not close");
            vec![prefix.len() + 1]
        }
    };
    nodes.extend(system.0.iter().map(|node| Node {
        successors: node.successors.iter().map(|node| node + visited.len()).collect(),
        ..node.clone()
    }));
    System(nodes)
}

fn ask_maude(questions: &[Question]) -> Vec<bool> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let scripts: String = questions.iter().map(|question| question.script.as_str()).collect();
    std::fs::write(&file, format!("load model-checker\n{scripts}quit\n")).unwrap();
    let maude = Command::new("maude")
        .args(["-no-banner", "-no-advise"])
        .arg(file.path())
        .stdin(Stdio::null())
        .output();
    let maude = maude.expect("Maude is installed, as it is by scripts/test");
    assert_eq!(String::from_utf8_lossy(&maude.stderr), "");
    let output = String::from_utf8_lossy(&maude.stdout);
    let verdict = |line: &str| match line.split_once(':') {
        Some(("result Bool", " true")) => Some(true),
        Some(("result ModelCheckResult", _)) => Some(false),
        _ => None,
    };
    output.lines().filter_map(verdict).collect()
}

#[test]
fn verdicts_agree_with_maude() {
    let seeds = std::env::var("KITE_SEEDS").unwrap_or_else(|_| "0..120".into());
    let (from, to) = seeds.split_once("..").unwrap();
    let options = Options { propositions: parse("true").propositions().to_vec(), ..Options::default() };
    let definition = Definition::load("tests/temporal/graph.k", &options, Cache::none()).unwrap();
    // How often a formula held, how often a loop violated it, and how often the monitor settled it.
    let (mut questions, mut seen) = (Vec::new(), [0; 3]);
    for seed in from.parse::<u64>().unwrap()..to.parse().unwrap() {
        let (random, is_deterministic) = (&mut Rng::with_seed(seed), seed % 3 == 0);
        let system = System::generate(random, is_deterministic);
        let program = || [("PGM", Source::new("graph", &system.program()))];
        for depth in (2..5).cycle().take(FORMULAS_PER_SYSTEM) {
            let [ours, theirs] = generate::formula(random, depth);
            let (formula, watcher) = (parse(&ours), &mut |_| ControlFlow::Continue(()));
            let verdict = definition
                .model_check(program(), &formula, false, Resources::default(), watcher)
                .unwrap()
                .verdict;
            let holds = matches!(verdict, Verdict::Holds);
            questions.push(question(&system, &theirs, holds));
            match verdict {
                Verdict::Holds => seen[0] += 1,
                Verdict::Violated(counterexample) => {
                    seen[1] += usize::from(matches!(counterexample.sequel, Sequel::Loop(_)));
                    questions.push(question(&replay(&system, &counterexample), &format!("~ {theirs}"), true));
                }
                Verdict::Unknown(ending) => panic!("seed {seed} ends in {ending:?}"),
            }
            if is_deterministic {
                let mut run = definition.start(program(), World::sealed()).unwrap();
                let settled = run.monitor(&formula, Some(20)).unwrap().holds;
                assert!(
                    settled.is_none_or(|settled| settled == holds),
                    "the monitor differs on {ours}, with seed {seed}"
                );
                seen[2] += usize::from(settled.is_some());
            }
        }
    }
    let answers = ask_maude(&questions);
    assert_eq!(answers.len(), questions.len());
    let disputed = questions.iter().zip(answers).filter(|(question, answer)| question.holds != *answer);
    let disputed: Vec<_> =
        disputed.map(|(question, answer)| format!("{}Maude says {answer}", question.script)).collect();
    println!("{} questions; held, looped and monitored: {seen:?}", questions.len());
    assert!(disputed.is_empty(), "{}", disputed.join("\n\n"));
    assert!(seen.iter().all(|&count| count > questions.len() / 40), "some outcome is rare: {seen:?}");
}
