//! Substitution against a reference on terms whose bound variables have no names.

use super::*;

#[derive(Clone, Debug, PartialEq)]
enum Nameless {
    Free(Value),
    /// How many binders out the variable's own is.
    Bound(usize),
    Lambda(Box<Nameless>),
    Apply(Vec<Nameless>),
}

impl Bench {
    fn variable(&self, name: &str) -> Value {
        Value::token(self.symbol("KVar"), name)
    }

    fn random_term(&self, random: &mut fastrand::Rng, depth: u32) -> Value {
        let variable = self.variable(["x", "y", "x0", "y0", "x00"][random.usize(..5)]);
        match random.u32(..=depth) {
            0 => variable,
            kind if kind % 2 == 1 => self.node("lambda", [variable, self.random_term(random, depth - 1)]),
            _ => self.node("apply", [(); 2].map(|()| self.random_term(random, depth - 1))),
        }
    }

    /// `term` without names, and with `replacements` put for its free variables.
    fn nameless(&self, term: &Value, bound: &[&Value], replacements: &Map) -> Nameless {
        match term.fields() {
            [] => match (bound.iter().position(|variable| *variable == term), replacements.get(term)) {
                (Some(index), _) => Nameless::Bound(index),
                (None, Some(replacement)) => self.nameless(replacement, &[], &Map::new(SymbolId::MAP)),
                (None, None) => Nameless::Free(term.clone()),
            },
            [variable, body] if term.head() == self.symbol("lambda") => {
                Nameless::Lambda(Box::new(self.nameless(body, &[&[variable], bound].concat(), replacements)))
            }
            fields => Nameless::Apply(
                fields.iter().map(|field| self.nameless(field, bound, replacements)).collect(),
            ),
        }
    }
}

#[test]
fn nothing_is_captured() {
    let (mut bench, mut random) = (Bench::new(), fastrand::Rng::with_seed(1));
    for _ in 0..5000 {
        let term = bench.random_term(&mut random, 6);
        let entries = ["x", "y0"].map(|name| (bench.variable(name), bench.random_term(&mut random, 2)));
        let replacements = Map::from_items(SymbolId::MAP, entries);
        let result =
            bench.call(Hook::SubstitutionSubstMany, [term.clone(), replacements.clone().into()]).unwrap();
        assert_eq!(
            bench.nameless(&result, &[], &Map::new(SymbolId::MAP)),
            bench.nameless(&term, &[], &replacements)
        );
    }
}

#[test]
fn only_a_variable_that_would_capture_is_renamed() {
    let mut bench = Bench::new();
    let [x, y, y0] = ["x", "y", "y0"].map(|name| bench.variable(name));
    let capturing = bench.node("lambda", [y.clone(), x.clone()]);
    let renamed = bench.node("lambda", [y0, y.clone()]);
    assert_eq!(bench.call(Hook::SubstitutionSubstOne, [capturing, y.clone(), x.clone()]), Ok(renamed));
    let harmless = bench.node("lambda", [y.clone(), y.clone()]);
    let result = bench.call(Hook::SubstitutionSubstOne, [harmless.clone(), y, x]).unwrap();
    assert_eq!(result.raw(), harmless.raw());
}

#[test]
fn collections_and_equations_are_rebuilt_at_any_depth() {
    let mut bench = Bench::new();
    let first = Symbol::new("first", SymbolKind::Anywhere, vec![SortId::KITEM; 2], SortId::KITEM);
    let (first, x) = (bench.signature.symbols.push(first), bench.variable("x"));
    let apply = bench.symbol("apply");
    let wrap = |core: Value| {
        let map = Map::from_items(SymbolId::MAP, [(core.clone(), core)]);
        let list = List::from_items(SymbolId::LIST, [map.into()]);
        (0..1_000_000).fold(Value::from(list), |inner, _| Value::node(apply, [inner, 0.into()]))
    };
    let term = wrap(Value::node(first, [x.clone(), 0.into()]));
    assert!(bench.call(Hook::SubstitutionSubstOne, [term, 7.into(), x]) == Ok(wrap(7.into())));
}
