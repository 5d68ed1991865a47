//! A function that only calls a builtin gives what the builtin gives, on the edges of every fast path.

use dashu_int::{IBig, UBig};
use itertools::Itertools;
use kcore::builtin::{Standalone, World};
use kcore::{Domain, Signature, SortId, Term, Value};

const INT: &[&str] = &["+", "-", "*", "/", "%", "div", "mod", "&", "|", "xor", ">>", "<<"];
const INT_TESTS: &[&str] = &["<", "<=", ">", ">=", "==", "=/="];
const MINT: &[&str] = &["+", "-", "*", "/u", "%u", "/s", "%s", "&", "|", "xor", "<<", ">>l", ">>a"];
const MINT_TESTS: &[&str] = &["==", "=/=", "<u", "<=u", ">u", ">=u", "<s", "<=s", ">s", ">=s"];
const WIDTHS: [u32; 6] = [3, 44, 63, 64, 160, 256];

/// The source, and the number of functions in it.
fn definition() -> (String, usize) {
    let mut functions: Vec<(String, String, String)> = Vec::new();
    let mut add =
        |result: &str, argument: &str, body: String| functions.push((result.into(), argument.into(), body));
    INT.iter().for_each(|op| add("Int", "Int", format!("A {op}Int B")));
    INT_TESTS.iter().for_each(|op| add("Bool", "Int", format!("A {op}Int B")));
    ["minInt(A, B)", "maxInt(A, B)", "~Int A"].iter().for_each(|body| add("Int", "Int", body.to_string()));
    for sort in WIDTHS.map(|width| format!("MInt{{{width}}}")) {
        MINT.iter().for_each(|op| add(&sort, &sort, format!("A {op}MInt B")));
        MINT_TESTS.iter().for_each(|op| add("Bool", &sort, format!("A {op}MInt B")));
        ["sMin", "sMax", "uMin", "uMax"].iter().for_each(|op| add(&sort, &sort, format!("{op}MInt(A, B)")));
        ["~MInt A", "--MInt A"].iter().for_each(|body| add(&sort, &sort, body.to_string()));
        ["MInt2Signed(A)", "MInt2Unsigned(A)"].iter().for_each(|body| add("Int", &sort, body.to_string()));
        ["roundMInt(A)", "signExtendMInt(A)"]
            .iter()
            .for_each(|body| add("MInt{64}", &sort, body.to_string()));
        add(&sort, "Int", "Int2MInt(A)".into());
    }
    let rules = functions.iter().enumerate().map(|(index, (result, argument, body))| {
        let (sorts, names) = if body.contains('B') { ([argument; 2].iter().join(", "), "A, B") } else { (argument.clone(), "A") };
        format!("syntax {result} ::= f{index}({sorts}) [function, symbol(tested{index})] rule f{index}({names}) => {body}")
    });
    let widths = WIDTHS.iter().map(|width| format!("syntax MInt{{{width}}}")).join("\n");
    let source = format!(
        "module TEST imports INT imports BOOL imports MINT configuration <k> .K </k>\n{widths}\n{}\nendmodule",
        rules.format("\n")
    );
    (source, functions.len())
}

fn samples(signature: &Signature, sort: SortId) -> Vec<Value> {
    let powers = [0, 1, 3, 6, 31, 43, 61, 62, 63, 64, 159, 255].map(|exponent| IBig::ONE << exponent);
    let numbers = powers.iter().flat_map(|power| [power - 1, power.clone(), -power, -power - 1]);
    match (signature.domain(sort), signature.sorts[sort].head) {
        (Some(Domain::MInt { width }), Some(head)) => {
            let bits = numbers
                .chain([width.into(), (width - 1).into()])
                .map(|number| number & ((IBig::ONE << width as usize) - 1));
            bits.map(|bits| Value::mint(head, width, &UBig::try_from(bits).unwrap())).collect()
        }
        _ => numbers.chain([62.into()]).map(Value::from).collect(),
    }
}

#[test]
fn fast_paths_equal_the_builtins() {
    let (source, count) = definition();
    let interpreter = crate::interpreter(&source);
    let (theory, signature) = (interpreter.theory(), &interpreter.theory().signature);
    let mut machine = interpreter.start(Vec::new(), World::sealed()).unwrap();
    let context = &mut Standalone { signature, world: World::sealed() };
    for function in (0..count).map(|index| signature.find_symbol(&format!("tested{index}")).unwrap()) {
        let rule =
            theory.rules.values().find(|rule| matches!(rule.left, Term::Apply(head, _) if head == function));
        let Term::Apply(builtin, _) = rule.unwrap().right else { panic!("the right side is a call") };
        let (declared, hook) = (&signature.symbols[function], signature.symbols[builtin].hook().unwrap());
        for arguments in
            declared.arguments.iter().map(|&sort| samples(signature, sort)).multi_cartesian_product()
        {
            // A shift by two billion is slow, and no fast path comes near it.
            if hook == kcore::Hook::IntShl
                && arguments[1].as_small_int().is_some_and(|amount| amount > 1 << 20)
            {
                continue;
            }
            let actual = machine.evaluate(Value::node(function, arguments.clone()), declared.sort).ok();
            let expected = hook.call(context, builtin, &mut arguments.clone()).ok();
            assert_eq!(actual, expected, "{hook:?} of {arguments:?}");
        }
    }
}
