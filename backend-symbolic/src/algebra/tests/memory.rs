//! Byte strings used as memory is: words and copies written at unknown places, and read back from others.

use fastrand::Rng;
use kcore::Hook::*;

use super::soundness::Assignments;
use super::*;
use crate::algebra::Substitution;

const SIZE: i64 = 400;

/// A place or a size, from a constant and a multiple of an unknown that is at most 3.
fn place(a: &Algebra, random: &mut Rng, unknowns: &[Term], most: i64) -> Term {
    let (unit, unknown) = (random.choice([1, 32, 32]).unwrap(), random.choice(unknowns).unwrap());
    let stride = random.choice([0, 1, unit, unit]).unwrap();
    a.add(&int(random.i64(0..=most) / unit * unit), &a.multiply(&int(stride), unknown))
}

#[test]
fn what_is_read_at_unknown_places_is_what_the_builtins_read() {
    let (a, unknowns, [data]) = (&algebra(), variables(["I", "J", "N"], INT), variables(["DATA"], BYTES));
    let [word] = variables(["W"], INT);
    let [order, unsigned] = ["bigEndianBytes", "unsignedBytes"].map(|name| a.named(name, []));
    let (mut conditional, mut facts) = (0, 0);
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let values = (0..random.usize(1..5)).map(|_| {
            let mut values: Substitution =
                unknowns.iter().map(|it| (it.clone(), int(random.i64(0..4)))).collect();
            values.insert(data.clone(), a.bytes(&(0..SIZE).map(|_| random.u8(..)).collect::<Vec<_>>()));
            values.insert(word.clone(), Term::int(dashu_int::IBig::from(random.u128(..)).pow(2)));
            values
        });
        let assignments =
            Assignments { algebra: a, values: values.collect(), candour: [0, 2, 4][seed as usize % 3] };
        let scope = a.under(&assignments);
        // Each term goes with its value under each assignment, by the builtins alone.
        let plain = |term: &Term| {
            let values =
                (0..assignments.values.len()).map(|index| assignments.evaluate(index, term).unwrap());
            (term.clone(), values.collect::<Vec<_>>())
        };
        let apply = |hook, sort, arguments: &[&(Term, Vec<Value>)]| {
            let terms: Vec<_> = arguments.iter().map(|(term, _)| term.clone()).collect();
            let term = scope.builtin(hook, sort, &terms).term;
            let values = (0..assignments.values.len()).map(|index| {
                let mut inputs: Vec<_> = arguments.iter().map(|(_, values)| values[index].clone()).collect();
                let value = a.run_hook(hook, sort, &mut inputs).unwrap();
                assert_eq!(
                    assignments.evaluate(index, &term).as_ref(),
                    Some(&value),
                    "seed {seed}: {hook:?}{terms:?}"
                );
                value
            });
            (term.clone(), values.collect::<Vec<_>>())
        };
        let (mut memory, mut numbers) = (plain(&a.bytes(&[0; SIZE as usize])), Vec::new());
        for _ in 0..10 {
            let source = if random.u8(..3) == 0 { plain(&data) } else { memory.clone() };
            let start = place(a, &mut random, &unknowns, 128);
            let size = if random.bool() {
                int(random.choice([1, 4, 32, 32, 64]).unwrap())
            } else {
                place(a, &mut random, &unknowns, 32)
            };
            let slice = apply(BytesSubstr, BYTES, &[&source, &plain(&start), &plain(&a.add(&start, &size))]);
            let number = apply(BytesBytes2int, INT, &[&slice, &plain(&order), &plain(&unsigned)]);
            numbers.push(apply(IntEdiv, INT, &[&number, &plain(&Term::int(dashu_int::IBig::ONE << 248))]).0);
            conditional += usize::from(number.0.operator() == crate::term::Operator::If);
            numbers.push(number.0);
            let written = match random.bool() && slice.0.size() < 200 {
                true => slice,
                false => apply(BytesInt2bytes, BYTES, &[&plain(&int(32)), &plain(&word), &plain(&order)]),
            };
            memory = apply(
                BytesReplaceAt,
                BYTES,
                &[&memory, &plain(&place(a, &mut random, &unknowns, 128)), &written],
            );
        }
        for fact in a.overlap_facts(&numbers).iter().filter(|fact| !fact.is_true()) {
            assert_eq!(assignments.evaluate(0, fact), Some(true.into()), "seed {seed}: {fact:?}");
            facts += 1;
        }
    }
    assert!(conditional > 100 && facts > 100, "{conditional} conditional reads, {facts} facts");
}
