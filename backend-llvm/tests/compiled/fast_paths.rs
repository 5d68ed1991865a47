//! A function that only calls a builtin gives what the builtin gives, on the edges of every fast path.

use dashu_int::{IBig, UBig};
use itertools::Itertools;
use kcore::builtin::{Standalone, World};
use kcore::{Domain, Rule, Signature, SortId, Term, Value};

const INT: &[&str] = &["+", "-", "*", "/", "%", "div", "mod", "&", "|", "xor", ">>", "<<"];
const INT_TESTS: &[&str] = &["<", "<=", ">", ">=", "==", "=/="];
const MINT: &[&str] = &["+", "-", "*", "/u", "%u", "/s", "%s", "&", "|", "xor", "<<", ">>l", ">>a", "^"];
const MINT_TESTS: &[&str] = &["==", "=/=", "<u", "<=u", ">u", ">=u", "<s", "<=s", ">s", ">=s"];
const WIDTHS: [u32; 7] = [3, 44, 63, 64, 160, 256, 512];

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
    let powers = [0, 1, 3, 6, 31, 43, 61, 62, 63, 64, 159, 255, 511].map(|exponent| IBig::ONE << exponent);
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

#[test]
fn byte_strings_are_read_and_written_as_the_builtins_do() {
    let mut bodies = vec![
        ("Int", "lengthBytes(B)".to_owned()),
        ("Int", "B[I]".to_owned()),
        ("Bytes", "B[I <- J]".to_owned()),
        ("Bytes", "substrBytes(B, I, J)".to_owned()),
        ("Bytes", "padRightBytes(B, I, J)".to_owned()),
        ("Bytes", "replaceAtBytes(B, I, substrBytes(B, 0, J))".to_owned()),
        ("Bytes", "replaceAtBytes(B, I, B)".to_owned()),
    ];
    for sort in ["MInt{12}", "MInt{64}", "MInt{160}", "MInt{256}"] {
        bodies.push((sort, "Bytes2MInt(B)".to_owned()));
        bodies
            .extend([1, 3, 8, 20, 32].map(|n| (sort, format!("Bytes2MInt(substrBytes(B, I, I +Int {n}))"))));
        bodies
            .push(("Bytes", format!("replaceAtBytes(B, I, MInt2Bytes(Int2MInt(J *Int 7 ^Int 90)::{sort}))")));
    }
    let rules = bodies.iter().enumerate().map(|(index, (sort, body))| {
        format!("syntax {sort} ::= f{index}(Bytes, Int, Int) [function, symbol(tested{index})] rule f{index}(B, I, J) => {body}")
    });
    let source = format!(
        "module TEST imports INT imports BYTES imports MINT configuration <k> .K </k>
         syntax MInt{{12}} syntax MInt{{64}} syntax MInt{{160}} syntax MInt{{256}} {} endmodule",
        rules.format("\n")
    );
    let interpreter = crate::interpreter(&source);
    let (theory, signature) = (interpreter.theory(), &interpreter.theory().signature);
    let mut machine = interpreter.start(Vec::new(), World::sealed()).unwrap();
    let numbers = [-1, 0, 1, 8, 20, 32, 39, 40, 255, 256, i64::MAX].map(Value::from);
    let strings = [0, 2, 8, 20, 32, 40].map(|length| Value::bytes(&(201..201 + length).collect_vec()));
    for function in (0..bodies.len()).map(|index| signature.find_symbol(&format!("tested{index}")).unwrap()) {
        let rule = theory
            .rules
            .values()
            .find(|rule| matches!(rule.left, Term::Apply(head, _) if head == function))
            .unwrap();
        for (bytes, i, j) in itertools::iproduct!(&strings, &numbers, &numbers) {
            let arguments = [bytes.clone(), i.clone(), j.clone()];
            let actual =
                machine.evaluate(Value::node(function, arguments.clone()), signature.symbols[function].sort);
            assert_eq!(
                actual.ok(),
                by_builtins(signature, rule, &rule.right, &arguments),
                "{:?} on {arguments:?}",
                rule.right
            );
        }
    }
}

/// The value of a term in `rule`, whose left side has a variable for each of `arguments`.
fn by_builtins(signature: &Signature, rule: &Rule, term: &Term, arguments: &[Value]) -> Option<Value> {
    match (term, &rule.left) {
        (Term::Literal(literal), _) => Some(Value::from_literal(literal)),
        (Term::Apply(symbol, operands), _) => {
            let operands = operands.iter().map(|operand| by_builtins(signature, rule, operand, arguments));
            let context = &mut Standalone { signature, world: World::sealed() };
            signature.symbols[*symbol]
                .hook()
                .unwrap()
                .call(context, *symbol, &mut operands.collect::<Option<Vec<_>>>()?)
                .ok()
        }
        (variable, Term::Apply(_, parameters)) => {
            Some(arguments[parameters.iter().position(|p| p == variable).unwrap()].clone())
        }
        _ => panic!("an equation applies its function"),
    }
}
