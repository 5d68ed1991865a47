//! Every step of quick code is one that the reference allows, optimised code ends in the same place, and a run
//! gives back all its memory. The symbolic backend and the code of a search find just the steps that the
//! reference does. The backends share their decision trees, so the reference is what checks those.
//! `KITE_SEEDS=FROM..TO` tries other definitions.

use std::collections::HashSet;

use kcore::builtin::World;
use kcore::{Value, print};
use kite_llvm::{Expander, Interpreter, Observation, Specialising, Stop};
use kite_symbolic::rewrite::{Rules, successors};

use crate::reference::Reference;
use crate::{free_cells, generate};

/// Heating and cooling use no tick, so a run can be longer than its ticks.
const MOST_STEPS: u64 = 20 * generate::STEPS;

/// Some definitions double a term at each step, and are given up at this size.
const LARGEST: usize = 3000;

struct TooLarge;

fn check_size(configuration: &Value) -> Result<(), TooLarge> {
    let mut pending = vec![configuration];
    for _ in 0..LARGEST {
        let Some(value) = pending.pop() else { return Ok(()) };
        let entries = value.as_map().iter().flat_map(|(key, value)| [key, value]);
        pending.extend(value.fields().iter().chain(entries).chain(value.as_list().iter()));
    }
    Err(TooLarge)
}

/// The final configuration, or `None` if a rule fails. It counts the steps too.
fn checked_run(interpreter: &Interpreter, steps: &mut u64) -> Result<Option<Value>, TooLarge> {
    let (reference, signature) = (Reference(interpreter.theory()), &interpreter.theory().signature);
    let rules = Rules::new(interpreter.theory()).unwrap();
    let show = |value: &Option<Value>| value.as_ref().map(|value| print::brief(signature, value));
    let mut machine = interpreter.start(Vec::new(), World::sealed()).unwrap();
    let mut expander = interpreter.configurations(usize::MAX).expander().unwrap();
    for _ in 0..MOST_STEPS {
        let before = machine.configuration().unwrap();
        check_size(&before)?;
        let (allowed, stop) = (reference.successors(&before), machine.run(Some(1)));
        let found = successors(&rules, &before);
        for (these, those, fault) in [(&allowed, &found, "misses"), (&found, &allowed, "invents")] {
            if let Some(step) = these.iter().find(|step| !those.contains(step)) {
                panic!(
                    "the symbolic backend {fault} a step from {:?} to {:?}",
                    show(&Some(before)),
                    show(step)
                );
            }
        }
        check_every_successor(&mut expander, &before, &allowed);
        let after = machine.configuration().ok();
        if matches!(stop, Ok(Stop::Finished)) {
            assert!(
                allowed.is_empty() && after.as_ref() == Some(&before),
                "stuck at {}",
                print::brief(signature, &before)
            );
            return Ok(after);
        }
        assert!(allowed.contains(&after), "from {:?} to {:?}", show(&Some(before)), show(&after));
        if after.is_none() {
            return Ok(None);
        }
        *steps += 1;
    }
    panic!("the run does not end");
}

/// The code of a search finds just the steps that are allowed, and fails just if one of them does.
pub fn check_every_successor(expander: &mut Expander, configuration: &Value, allowed: &[Option<Value>]) {
    let (key, mut keys) = (expander.insert(configuration.clone()).unwrap(), Vec::new());
    let outcome = expander.successors(key, |_, successor| keys.push(successor));
    let found =
        outcome.ok().map(|()| keys.into_iter().map(|key| expander.value(key)).collect::<HashSet<_>>());
    assert_eq!(found, allowed.iter().cloned().collect(), "from {configuration:?}");
}

fn plain_run(interpreter: &Interpreter, depth: Option<u64>) -> Option<Value> {
    let mut machine = interpreter.start(Vec::new(), World::sealed()).unwrap();
    machine.run(depth).and_then(|_| machine.configuration()).ok()
}

#[test]
fn both_backends_agree_with_the_reference() {
    let (seeds, mut steps) = (crate::seeds(0..24), 0);
    for seed in seeds.clone() {
        let source = generate::definition(seed);
        println!("seed {seed}\n{source}");
        let interpreter = crate::interpreter(&source);
        let Ok(expected) = checked_run(&interpreter, &mut steps) else { continue };
        let (mut machine, mut seen) =
            (interpreter.start(Vec::new(), World::sealed()).unwrap(), Observation::new(interpreter.theory()));
        let observed = machine.observe(None, &mut seen).and_then(|_| machine.configuration()).ok();
        assert!(observed == expected, "seed {seed} ends elsewhere when it is observed");
        interpreter.always_optimise();
        for depth in [None, Some(MOST_STEPS)] {
            assert!(
                plain_run(&interpreter, depth) == expected,
                "seed {seed} ends elsewhere with depth {depth:?}"
            );
            let free = free_cells();
            let finished = plain_run(&interpreter, depth).is_some();
            assert!(!finished || free_cells() == free, "seed {seed} leaks with depth {depth:?}");
        }
        let specialising = crate::interpreter(&source);
        specialising.specialise(Specialising::Always);
        assert!(
            plain_run(&specialising, None) == expected,
            "seed {seed} ends elsewhere when it is specialised"
        );
    }
    assert!(steps > seeds.count() as u64 * generate::STEPS / 2, "the definitions hardly run");
}

#[test]
fn an_observer_counts_rules_and_stops_at_breakpoints() {
    let source = "module TEST imports BOOL imports INT
        configuration <k> 5 </k>
        syntax Int ::= one(Int) [function]
        rule [base]: one(0) => 1
        rule [down]: one(N) => one(N -Int 1) [owise]
        rule [big]: <k> N:Int => N -Int one(2) </k> requires N >Int 2
        rule [small]: <k> N:Int => N -Int 1 </k> requires N >Int 0 andBool N <=Int 2
    endmodule";
    let interpreter = crate::interpreter(source);
    let rules = &interpreter.theory().rules;
    let named =
        |name| rules.iter().find(|(_, rule)| rule.label.as_ref().is_some_and(|label| label.ends_with(name)));
    let [base, down, big, small] = ["base", "down", "big", "small"].map(|name| named(name).unwrap().0);
    let mut machine = interpreter.start(Vec::new(), World::sealed()).unwrap();
    let mut seen = Observation::new(interpreter.theory());
    seen.breakpoints[small] = true;
    assert_eq!(machine.observe(None, &mut seen).unwrap(), Stop::OutOfFuel);
    assert_eq!((seen.hit, seen.last, seen.steps), (Some(small), Some(small), 4));
    seen.breakpoints[small] = false;
    assert_eq!(machine.observe(None, &mut seen).unwrap(), Stop::Finished);
    assert_eq!([base, down, big, small].map(|rule| seen.counts[rule]), [3, 6, 3, 2]);
}

#[test]
fn a_host_reads_and_writes_single_cells() {
    let source = "module TEST imports INT
        configuration <top> <k> 3 </k> <sum> 0 </sum> </top>
        rule <k> N:Int => N -Int 1 </k> <sum> S => S +Int N </sum> requires N >Int 0
    endmodule";
    let interpreter = crate::interpreter(source);
    let cells = &interpreter.theory().configuration.cells;
    let [top, sum] = ["top", "sum"].map(|name| cells.iter().find(|(_, cell)| cell.name == name).unwrap().0);
    let mut machine = interpreter.start(Vec::new(), World::sealed()).unwrap();
    machine.set_cell(sum, 10.into()).unwrap();
    assert!(machine.set_cell(sum, true.into()).is_err() && machine.cell(top).is_err());
    machine.run(None).unwrap();
    assert!(machine.cell(sum).unwrap() == 16.into());
}

#[test]
fn a_snapshot_outlives_later_steps_and_a_failure() {
    let source = "module TEST imports INT imports MAP
        configuration <k> 3 </k> <seen> .Map </seen>
        rule <k> N:Int => N -Int 1 </k> <seen> M => M[N <- 6 /Int N] </seen>
    endmodule";
    let mut machine = crate::interpreter(source).start(Vec::new(), World::sealed()).unwrap();
    machine.run(Some(1)).unwrap();
    let snapshot = machine.snapshot().unwrap();
    machine.run(Some(2)).unwrap();
    let later = machine.configuration().unwrap();
    assert!(machine.run(None).is_err() && machine.configuration().is_err());

    machine.restore(&snapshot).unwrap();
    assert!(machine.configuration().unwrap() != later);
    machine.run(Some(2)).unwrap();
    assert!(machine.configuration().unwrap() == later);

    let mut stranger = crate::interpreter(source).start(Vec::new(), World::sealed()).unwrap();
    assert!(stranger.restore(&snapshot).is_err());
}
