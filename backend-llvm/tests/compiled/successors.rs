//! The code of a search against the reference, on definitions large enough to be cut into many functions, with
//! cuts inside loops and runs of tests on integers.

use fastrand::Rng;
use kcore::Value;
use kcore::builtin::World;

use crate::agreement::check_every_successor;
use crate::free_cells;
use crate::reference::Reference;

const COLOURS: usize = 30;

fn rule(random: &mut Rng) -> String {
    let [a, b] = [(); 2].map(|()| random.usize(..COLOURS));
    let [m, n] = [(); 2].map(|()| random.usize(..4));
    let body = match random.usize(..8) {
        0 => format!("<k> c{a} => c{b} </k> <x> {m} => {n} </x>"),
        1 => format!("<k> c{a} => c{b} </k> <y> {m} => {n} </y>"),
        2 => format!("<x> {m} </x> <y> {n} => {m} </y> <k> _ => c{b} </k>"),
        3 => format!("<table> ... I |-> (c{a} => c{b}) ... </table> <x> _ => I </x>"),
        4 => {
            format!("<table> ... I:Int |-> (C => c{b}) ... </table> <k> c{a} => C </k> requires I =/=Int {m}")
        }
        5 => format!("<x> I </x> <table> ... I |-> (c{a} => c{b}) ... </table> <y> _ => {n} </y>"),
        6 => format!("<table> ... _ |-> (c{a} => C) _ |-> (C:Colour => c{b}) ... </table>"),
        _ => format!(
            "<marks> ... SetItem(I:Int => (I +Int {m}) %Int 4) ... </marks> <table> ... I |-> c{a} ... </table>"
        ),
    };
    format!("rule {body} [priority({})]", [50, 50, 50, 50, 50, 70, 200][random.usize(..7)])
}

fn definition(random: &mut Rng) -> String {
    let colours: Vec<_> = (0..COLOURS).map(|colour| format!("\"c{colour}\"")).collect();
    let rules: Vec<_> = (0..160).map(|_| rule(random)).collect();
    format!(
        "module TEST imports INT imports MAP imports SET
            syntax Colour ::= {}
            configuration <k> c0 </k> <x> 0 </x> <y> 0 </y> <marks> SetItem(0) SetItem(2) </marks>
                <table> 0 |-> c0 1 |-> c1 2 |-> c2 3 |-> c3 </table>
            {}
        endmodule",
        colours.join(" | "),
        rules.join("\n")
    )
}

#[test]
fn a_large_definition_has_just_the_successors_of_the_reference() {
    for seed in 0..4 {
        let random = &mut Rng::with_seed(seed);
        let interpreter = crate::interpreter(&definition(random));
        let first = interpreter.start(Vec::new(), World::sealed()).unwrap().configuration().unwrap();
        if seed % 2 == 1 {
            interpreter.always_optimise();
        }
        let walk = |mut random: Rng| {
            let mut expander = interpreter.configurations(usize::MAX).expander().unwrap();
            let (mut state, mut choices) = (first.clone(), 0);
            for _ in 0..100 {
                let allowed: Vec<Option<Value>> = Reference(interpreter.theory()).successors(&state);
                check_every_successor(&mut expander, &state, &allowed);
                choices += allowed.len();
                state = random.choice(allowed).flatten().unwrap_or_else(|| first.clone());
            }
            assert!(choices > 150, "seed {seed} has hardly any choice");
        };
        walk(random.clone());
        let free = free_cells();
        walk(random.clone());
        assert!(free_cells() == free, "seed {seed} leaks");
    }
}

#[test]
fn a_test_of_an_integer_is_not_skipped_by_another_rule_that_leads_to_it() {
    let source = "module TEST imports INT
        syntax KItem ::= \"a\" | \"b\" | \"other\"
        configuration <k> a </k> <x> 2 </x> <y> 1 </y>
        rule <k> a => other </k> <y> 0 </y>
        rule <k> b => other </k> <x> 1 </x>
        rule <x> 2 => 7 </x> [owise]
    endmodule";
    let mut machine = crate::interpreter(source).start(Vec::new(), World::sealed()).unwrap();
    machine.run(None).unwrap();
    assert!(machine.configuration().unwrap().fields()[1].fields() == [7.into()]);
}
