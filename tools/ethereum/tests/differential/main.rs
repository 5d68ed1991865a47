//! The definition against revm, on generated programs and transactions, for every fork that revm has.
//! `KITE_SEEDS=FROM..TO` tries other seeds.

mod chain;
mod history;
mod precompile;
mod program;
mod reference;
mod scenario;

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use kite_ethereum::{Accounts, Bytes, Engine, Evm, Log, Quantity, Request};
use kite_frontend::{EVM, Options, compile};
use kite_llvm::{CodeCache, Compiler, Interpreter, Specialising};

use crate::scenario::Scenario;

const SEEDS: Range<u64> = 0..4000;

/// All that the two must agree on, for a transaction that is not rejected.
#[derive(Debug, PartialEq)]
struct Effects {
    is_success: bool,
    /// That of a creation is left out, since revm gives the new code there.
    output: Option<Bytes>,
    gas_used: Quantity,
    logs: Vec<Log>,
    accounts: Accounts,
}

struct NoCache;

impl CodeCache for NoCache {
    fn get(&self, _: &str) -> Option<Vec<u8>> {
        None
    }

    fn put(&self, _: &str, _: &[u8]) {}
}

fn engine(path: &Path) -> Engine {
    engine_with(path, &Options::default())
}

fn engine_with(path: &Path, options: &Options) -> Engine {
    Engine::new(interpreter(path, options)).unwrap()
}

fn interpreter(path: &Path, options: &Options) -> Interpreter {
    let compilation = compile(path, options, None);
    let compiled = compilation.compiled.unwrap_or_else(|| panic!("{:?}", compilation.diagnostics));
    Compiler::new(compiled.theory, "evm", Arc::new(NoCache)).interpreter()
}

fn effects(evm: &mut Evm, scenario: &Scenario) -> Option<Effects> {
    let Scenario { fork, block, accounts, transaction } = scenario;
    let (fork, scene) = (evm.engine().fork(fork.0).unwrap(), evm.load(block, accounts).unwrap());
    let outcome = evm.run(&scene, fork, Request::Transact, transaction).unwrap();
    let Ok(receipt) = outcome.receipt else {
        assert_eq!(outcome.accounts.root(), accounts.root(), "a rejected transaction changed the state");
        return None;
    };
    let mut accounts = outcome.accounts;
    accounts.0.values_mut().for_each(|account| account.storage.retain(|_, value| !value.is_zero()));
    let output = transaction.to.map(|_| receipt.output);
    Some(Effects {
        is_success: receipt.is_success,
        output,
        gas_used: receipt.gas_used,
        logs: receipt.logs,
        accounts,
    })
}

#[test]
fn the_definition_agrees_with_revm() {
    agrees_with_revm(&engine(Path::new(EVM)), SEEDS);
}

#[test]
fn specialised_code_agrees_with_revm() {
    let interpreter = interpreter(Path::new(EVM), &Options::default());
    interpreter.specialise(Specialising::Always);
    agrees_with_revm(&Engine::new(interpreter.clone()).unwrap(), 0..60);
    assert!(interpreter.specialised_bytes() > 0);
}

fn agrees_with_revm(engine: &Engine, usual: std::ops::Range<u64>) {
    let seeds = std::env::var("KITE_SEEDS").map_or(usual, |seeds| {
        let (from, to) = seeds.split_once("..").unwrap();
        from.parse().unwrap()..to.parse().unwrap()
    });
    let (mut evm, mut successes, mut seen) = (engine.start(None).unwrap(), 0, BTreeSet::new());
    for seed in seeds.clone() {
        let scenario = Scenario::generate(seed);
        let (ours, theirs) = (effects(&mut evm, &scenario), reference::effects(&scenario));
        let differences =
            theirs.iter().zip(&ours).flat_map(|(theirs, ours)| theirs.accounts.differences(&ours.accounts));
        let differences: Vec<_> = differences.collect();
        assert!(
            ours == theirs,
            "seed {seed} on {}: {:?}\n\nours: {ours:?}\n\nrevm: {theirs:?}\n\n{differences:#?}",
            scenario.fork.0,
            scenario.transaction
        );
        let ending = ours.map(|effects| effects.is_success);
        successes += usize::from(ending == Some(true));
        seen.insert((scenario.transaction.kind, ending));
    }
    if seeds == SEEDS {
        assert!(3 * successes > seeds.count(), "only {successes} transactions succeeded");
        assert_eq!(seen.len(), 5 * 3, "each type should succeed, fail and be rejected: {seen:?}");
    }
}

/// Each is a file of the definition, some text in it, and a mistake to put in its place.
const FAULTS: [(&str, &str, &str); 5] = [
    ("fees.md", "rule Gcopy          => 3", "rule Gcopy => 4"),
    ("opcodes/logs.md", "Topics ListItem(Topic)", "ListItem(Topic) Topics"),
    ("delegation.md", "Gnewaccount -Int Gauthorization", "Gnewaccount"),
    ("precompiles.md", "#then padded(32, 1)", "#then .Bytes"),
    (
        "precompiles.md",
        "requires inGroups(BLS12, Ps Qs)",
        "requires size(Ps) <Int 2 andBool inGroups(BLS12, Ps Qs)",
    ),
];

#[test]
fn planted_faults_are_caught() {
    for (file, right, wrong) in FAULTS {
        let folder = tempfile::tempdir().unwrap();
        copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../semantics/evm"), folder.path());
        let text = fs::read_to_string(folder.path().join(file)).unwrap();
        assert!(text.contains(right), "{file} no longer has `{right}`");
        fs::write(folder.path().join(file), text.replace(right, wrong)).unwrap();

        let engine = engine(&folder.path().join("evm.md"));
        let mut evm = engine.start(None).unwrap();
        let disagrees = |scenario: Scenario| effects(&mut evm, &scenario) != reference::effects(&scenario);
        assert!(SEEDS.map(Scenario::generate).any(disagrees), "`{wrong}` in {file} went unnoticed");
    }
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}
