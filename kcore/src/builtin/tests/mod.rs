//! A small signature in which to call builtins, and what must hold of all of them.

mod collections;
mod numbers;
mod substitution;
mod text;
mod world;

use dashu_int::IBig;

use super::*;
use crate::value::{List, Map, Set};
use crate::{Domain, Signature, SortId, Symbol, SymbolId, SymbolKind, Value};

const WIDTHS: [u32; 7] = [1, 8, 44, 45, 64, 100, 256];

fn signature() -> Signature {
    let mut signature = Signature::default();
    let words = WIDTHS.map(|width| (format!("MInt{{{width}}}"), Domain::MInt { width }));
    for (name, domain) in
        words.into_iter().chain([("KVar".into(), Domain::Token), ("Float".into(), Domain::Float)])
    {
        let sort = signature.add_sort(name);
        signature.add_domain(sort, domain);
    }
    let constants = "bigEndianBytes littleEndianBytes signedBytes unsignedBytes #EOF #EBADF #ENOENT #ESPIPE";
    let others =
        [("#unknownIOError", 1), ("#tempFile", 2), ("#systemResult", 3), ("apply", 2), ("lambda", 2)];
    for (name, arity) in constants.split(' ').map(|name| (name, 0)).chain(others) {
        let symbol = Symbol::new(name, SymbolKind::Constructor, vec![SortId::KITEM; arity], SortId::KITEM);
        signature.symbols.push(Symbol { binder: name == "lambda", ..symbol });
    }
    signature
}

struct Bench {
    signature: Signature,
    world: World,
}

impl Context for Bench {
    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn world(&mut self) -> &mut World {
        &mut self.world
    }

    /// Every `anywhere` symbol rewrites to its first argument.
    fn apply(&mut self, _symbol: SymbolId, arguments: Vec<Value>) -> Option<Value> {
        arguments.into_iter().next()
    }
}

impl Bench {
    fn new() -> Bench {
        Bench { signature: signature(), world: World::sealed() }
    }

    fn symbol(&self, name: &str) -> SymbolId {
        self.signature.find_symbol(name).unwrap()
    }

    fn node<const N: usize>(&self, name: &str, fields: [Value; N]) -> Value {
        Value::node(self.symbol(name), fields)
    }

    /// Calls a hook whose result has the sort named `sort`.
    fn call_for<const N: usize>(&mut self, sort: &str, hook: Hook, mut arguments: [Value; N]) -> Outcome {
        let symbol = self.symbol(sort);
        hook.call(self, symbol, &mut arguments)
    }

    fn call<const N: usize>(&mut self, hook: Hook, arguments: [Value; N]) -> Outcome {
        self.call_for("Int", hook, arguments)
    }
}

fn text(text: &str) -> Value {
    Value::string(text)
}

fn list(items: impl IntoIterator<Item = i32>) -> Value {
    List::from_items(SymbolId::LIST, items.into_iter().map(Value::from)).into()
}

fn set(elements: impl IntoIterator<Item = i32>) -> Value {
    Set::from_items(SymbolId::SET, elements.into_iter().map(Value::from)).into()
}

fn map(entries: impl IntoIterator<Item = (i32, i32)>) -> Value {
    Map::from_items(SymbolId::MAP, entries.into_iter().map(|(key, value)| (key.into(), value.into()))).into()
}

/// Awkward values, in groups of one sort.
fn samples(bench: &Bench) -> Vec<Vec<Value>> {
    let huge = IBig::ONE << 200;
    let ints = [0, 1, -1, 2, 8, 24, 255, 300, 1 << 40, i64::MAX, i64::MIN >> 1].map(Value::from);
    let word =
        |width, limb| Value::mint_from_limbs(bench.symbol(&format!("MInt{{{width}}}")), width, &[limb; 4]);
    let float = |text: &str| Value::float(bench.symbol("Float"), text.parse().unwrap());
    let name = Value::token(bench.symbol("KVar"), "x");
    vec![
        ints.into_iter().chain([(-&huge).into(), huge.into()]).collect(),
        vec![true.into(), false.into(), bench.node("bigEndianBytes", []), bench.node("signedBytes", [])],
        ["", "a", "é😊", "-12", "UTF-16BE", "1e9f"].map(text).into(),
        vec![Value::bytes(b""), Value::bytes(b"\xd8\x00\xff"), Value::bytes(&[0x80; 300])],
        vec![word(1, 1), word(8, 0), word(8, 0x80), word(256, 0), word(256, u64::MAX)],
        ["0", "-1e300", "NaN", "Infinityf"].map(float).into(),
        vec![map([]), map([(1, 2)]), map((0..30).map(|key| (key, key))), set([1]), set(0..30)],
        vec![list([]), list([1, 2]), list(0..100)],
        vec![Value::sequence([name.clone()]), bench.node("lambda", [name.clone(), name.clone()]), name],
    ]
}

#[test]
fn no_builtin_panics_and_each_keeps_its_word_about_its_arguments() {
    let mut bench = Bench::new();
    let samples = samples(&bench);
    let results = ["Int", "String", "Map", "Set", "List", "MInt{8}", "MInt{256}", "KVar", "Float", ".K"];
    let results = results.map(|sort| bench.symbol(sort));
    let mut random = fastrand::Rng::with_seed(1);
    for &hook in Hook::ALL {
        for _ in 0..1000 * hook.arity().max(1) {
            // Arguments tend to be integers, or of one sort.
            let favourite = random.usize(..samples.len());
            let pick = |_| {
                let group = &samples[[0, favourite, random.usize(..samples.len())][random.usize(..3)]];
                group[random.usize(..group.len())].clone()
            };
            let before: Vec<Value> = (0..hook.arity()).map(pick).collect();
            let mut after = before.clone();
            let result = hook.call(&mut bench, results[random.usize(..results.len())], &mut after);
            for ((before, after), passing) in before.iter().zip(&after).zip(hook.parameters()) {
                let is_taken = result.is_ok() && *passing == Passing::Take;
                assert_eq!(after.raw(), if is_taken { 0 } else { before.raw() }, "{hook:?}");
            }
        }
    }
    assert_eq!(samples, self::samples(&bench));
}

#[test]
fn names_lead_back_to_their_hooks() {
    for &hook in Hook::ALL {
        assert_eq!(Hook::from_name(hook.name()), Some(hook));
        assert_eq!(hook.name().replace(['.', '_'], "").to_lowercase(), format!("{hook:?}").to_lowercase());
    }
    assert!(Hook::IntAdd.is_pure() && !Hook::IoWrite.is_pure());
}
