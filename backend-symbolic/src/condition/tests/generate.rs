//! Random terms, each built together with the value that the builtins give it under one assignment.

use dashu_int::IBig;
use fastrand::Rng;
use kcore::builtin::Undefined;
use kcore::value::{List, Map};
use kcore::{Domain, Hook, SortId, Value};

use super::{THEORY, function, sort, symbol};
use crate::algebra::Algebra;
use crate::smt::Assignment;
use crate::term::Term;

/// Each row is some hooks, the sorts of their arguments, and that of their result. `W` is the sort of the words,
/// `Small` an integer that is seldom far from zero, and `Any` a number, a tree or a byte string.
const OPERATORS: &[(&[Hook], &[&str], &str)] = {
    use Hook::*;
    &[
        (&[IntAdd, IntSub, IntMul, IntMin, IntMax], &["Int", "Int"], "Int"),
        (&[IntTdiv, IntTmod, IntEdiv, IntEmod], &["Int", "Int"], "Int"),
        (&[IntAnd, IntOr, IntXor], &["Int", "Int"], "Int"),
        (&[IntShl, IntShr, IntPow], &["Int", "Small"], "Int"),
        (&[IntAbs, IntNot, IntLog2], &["Int"], "Int"),
        (&[IntBitRange, IntSignExtendBitRange, IntPowmod], &["Int", "Small", "Small"], "Int"),
        (&[IntLt, IntLe, IntEq, IntDivides], &["Int", "Int"], "Bool"),
        (&[BoolAnd, BoolOr, BoolXor, BoolImplies], &["Bool", "Bool"], "Bool"),
        (&[KequalIte], &["Bool", "Int", "Int"], "Int"),
        (&[KequalIte], &["Bool", "W", "W"], "W"),
        (&[KequalIte], &["Bool", "Bytes", "Bytes"], "Bytes"),
        (&[KequalIte], &["Bool", "Map", "Map"], "Map"),
        (&[KequalIte], &["Bool", "Tree", "Leaf"], "Tree"),
        (&[MintUvalue, MintSvalue], &["W"], "Int"),
        (&[MintInteger], &["Int"], "W"),
        (&[MintRound, MintSext], &["MInt{8}"], "W"),
        (&[MintRound], &["MInt{256}"], "W"),
        (&[MintNot, MintNeg], &["W"], "W"),
        (&[MintAdd, MintSub, MintMul, MintPow], &["W", "W"], "W"),
        (&[MintUdiv, MintUrem, MintSdiv, MintSrem], &["W", "W"], "W"),
        (&[MintAnd, MintOr, MintXor, MintUmin, MintSmax], &["W", "W"], "W"),
        (&[MintShl, MintLshr, MintAshr], &["W", "W"], "W"),
        (&[MintUlt, MintUle, MintSlt, MintSge, MintEq], &["W", "W"], "Bool"),
        (&[MintMInt2bytes], &["W"], "Bytes"),
        (&[MintBytes2MInt], &["Bytes"], "W"),
        (&[BytesLength], &["Bytes"], "Int"),
        (&[BytesGet], &["Bytes", "Small"], "Int"),
        (&[BytesBytes2int], &["Bytes", "Endianness", "Signedness"], "Int"),
        (&[BytesInt2bytes], &["Small", "Int", "Endianness"], "Bytes"),
        (&[BytesConcat], &["Bytes", "Bytes"], "Bytes"),
        (&[BytesReverse, KryptoKeccak256raw, KryptoKeccak256raw], &["Bytes"], "Bytes"),
        (&[BytesSubstr, BytesUpdate, BytesPadLeft, BytesPadRight], &["Bytes", "Small", "Small"], "Bytes"),
        (&[BytesReplaceAt], &["Bytes", "Small", "Bytes"], "Bytes"),
        (&[KequalEq], &["Bytes", "Bytes"], "Bool"),
        (&[StringLength, StringOrd, StringString2int], &["String"], "Int"),
        (&[StringFind, StringRfind, StringFindChar], &["String", "String", "Small"], "Int"),
        (&[StringConcat], &["String", "String"], "String"),
        (&[StringSubstr], &["String", "Small", "Small"], "String"),
        (&[StringChr, StringInt2string], &["Int"], "String"),
        (&[StringLt, StringLe, StringGt, StringGe, StringEq], &["String", "String"], "Bool"),
        (&[MapElement], &["Any", "Any"], "Map"),
        (&[MapConcat, MapUpdateAll, MapDifference], &["Map", "Map"], "Map"),
        (&[MapUpdate], &["Map", "Any", "Any"], "Map"),
        (&[MapRemove], &["Map", "Any"], "Map"),
        (&[MapRemoveAll], &["Map", "Set"], "Map"),
        (&[MapLookup], &["Map", "Any"], "KItem"),
        (&[MapLookupOrDefault], &["Map", "Any", "Any"], "KItem"),
        (&[MapChoice], &["Map"], "KItem"),
        (&[MapInKeys], &["Any", "Map"], "Bool"),
        (&[MapInclusion, KequalEq], &["Map", "Map"], "Bool"),
        (&[MapSize], &["Map"], "Int"),
        (&[MapKeys], &["Map"], "Set"),
        (&[SetElement], &["Any"], "Set"),
        (&[SetUnion, SetIntersection, SetDifference], &["Set", "Set"], "Set"),
        (&[SetIn], &["Any", "Set"], "Bool"),
        (&[SetInclusion, KequalEq], &["Set", "Set"], "Bool"),
        (&[SetSize], &["Set"], "Int"),
        (&[ListElement], &["Any"], "List"),
        (&[ListConcat], &["List", "List"], "List"),
        (&[ListUpdate], &["List", "Small", "Any"], "List"),
        (&[ListUpdateAll], &["List", "Small", "List"], "List"),
        (&[ListRange], &["List", "Small", "Small"], "List"),
        (&[ListMake], &["Small", "Any"], "List"),
        (&[ListGet], &["List", "Small"], "KItem"),
        (&[ListIn], &["Any", "List"], "Bool"),
        (&[ListSize], &["List"], "Int"),
        (&[KequalEq], &["List", "List"], "Bool"),
        (&[KAppend], &["K", "K"], "K"),
        (&[KequalEq], &["K", "K"], "Bool"),
        (&[KequalEq], &["KItem", "Tree"], "Bool"),
    ]
};

pub const NUMBERS: &[&str] = &["Int", "Bool", "W"];
pub const SORTS: &[&str] =
    &["Int", "Bool", "W", "Bytes", "String", "Map", "Set", "List", "Tree", "Leaf", "KItem", "K"];

#[derive(Clone)]
pub struct Sample {
    pub term: Term,
    pub value: Value,
}

pub struct Generator<'g> {
    algebra: &'g Algebra,
    pub random: Rng,
    /// The only sorts that operators may take.
    sorts: &'static [&'static str],
    word: &'static str,
    pub assignment: Assignment,
    /// That the samples so far are defined. All are true under the assignment.
    pub domains: Vec<Term>,
    /// That applications which were thrown away are undefined, and things that are true of them anyway.
    pub failures: Vec<Term>,
}

impl<'g> Generator<'g> {
    pub fn new(algebra: &'g Algebra, seed: u64, sorts: &'static [&'static str]) -> Generator<'g> {
        let mut random = Rng::with_seed(seed);
        let word = ["MInt{8}", "MInt{8}", "MInt{64}", "MInt{256}"][random.usize(..4)];
        let (assignment, domains, failures) = Default::default();
        Generator { algebra, random, sorts, word, assignment, domains, failures }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn sort(&self, name: &str) -> SortId {
        sort(match name {
            "W" => self.word,
            "Small" => "Int",
            name => name,
        })
    }

    pub fn sample(&mut self, name: &'static str, depth: u32) -> Sample {
        let name =
            if name == "Any" { self.pick(&["Small", "Small", "Tree", "KItem", "Bytes"]) } else { name };
        let is_constant = matches!(name, "Endianness" | "Signedness");
        let compound =
            (depth > 0 && !is_constant).then(|| (0..8).find_map(|_| self.compound(name, depth - 1)));
        compound.flatten().unwrap_or_else(|| {
            let value = self.value(name, 2);
            if is_constant || self.random.usize(..3) == 0 {
                return Sample { term: self.algebra.value(&value), value };
            }
            let term = Term::variable(&format!("{name}{}", self.random.usize(..2)), self.sort(name));
            Sample { value: self.assignment.entry(term.clone()).or_insert(value).clone(), term }
        })
    }

    fn compound(&mut self, name: &'static str, depth: u32) -> Option<Sample> {
        if self.sorts.contains(&"Tree") && (name == "Tree" || self.random.usize(..6) == 0) {
            return self.structure(name, depth);
        }
        let is_allowed = |sort: &&str| self.sorts.contains(sort) || !SORTS.contains(sort) && *sort != "Any";
        let fits = |arguments: &[&str]| self.sorts == SORTS || arguments.iter().all(is_allowed);
        let rows: Vec<_> =
            OPERATORS.iter().filter(|(_, arguments, result)| *result == name && fits(arguments)).collect();
        let (hooks, arguments, _) = self.random.choice(rows)?;
        let (hook, sort) = (self.pick(hooks), self.sort(name));
        let mut argument = |name| {
            let depth = self.random.u32(..=depth);
            self.sample(name, depth)
        };
        let (terms, mut values): (Vec<_>, Vec<_>) =
            arguments.iter().map(|name| argument(name)).map(|sample| (sample.term, sample.value)).unzip();
        let partial = self.algebra.plain().builtin(hook, sort, &terms);
        match self.algebra.run_hook(hook, sort, &mut values) {
            Ok(value) => {
                self.domains.push(partial.defined);
                Some(Sample { term: partial.term, value })
            }
            Err(Undefined::IntTooLarge | Undefined::TooManyBytes | Undefined::ListTooLong) => None,
            Err(_) => {
                // The facts about an application must not rule out the arguments on which it has no value.
                let other = self.algebra.fresh("other", sort);
                let mention =
                    self.algebra.implies(&partial.defined, &self.algebra.equal(&partial.term, &other));
                self.failures.extend([mention, self.algebra.not(&partial.defined)]);
                None
            }
        }
    }

    /// A constructor, a field, a cast, a test or a call.
    fn structure(&mut self, name: &'static str, depth: u32) -> Option<Sample> {
        let (algebra, signature) = (self.algebra, &THEORY.signature);
        let (label, fields): (_, &[_]) = self.pick(&[
            ("wrap", &["Tree"][..]),
            ("pair", &["Tree", "Leaf"]),
            ("cell", &["Int", "Bool", "Leaf"]),
        ]);
        let (head, wanted) = (symbol(label), self.sort(name));
        if name == "Tree" && self.random.bool() {
            let (terms, values): (Vec<_>, Vec<_>) = fields
                .iter()
                .map(|name| self.sample(name, depth))
                .map(|field| (field.term, field.value))
                .unzip();
            return Some(Sample { term: algebra.construct(head, &terms), value: Value::node(head, values) });
        }
        let source = self.pick(&["Tree", "KItem"]);
        let Sample { term, value } = self.sample(source, depth);
        let has_sort = |sort| signature.is_subsort(signature.symbols[value.head()].sort, sort);
        let field = signature.symbols[head].arguments.iter().position(|sort| *sort == wanted);
        let (term, value) = match (name, self.random.usize(..3), field) {
            ("Bool", 0, _) => (algebra.has_head(&term, head), (value.head() == head).into()),
            ("Bool", 1, _) => (algebra.has_sort(&term, sort("Leaf")), has_sort(sort("Leaf")).into()),
            ("Int", 0, _) if source == "Tree" => {
                (algebra.call(symbol("weigh"), &[term]), function(symbol("weigh"), &[value])?)
            }
            (_, _, Some(index)) if value.head() == head => {
                self.domains.push(algebra.has_head(&term, head));
                (algebra.field(&term, head, index), value.fields()[index].clone())
            }
            _ if name != "Small" && has_sort(wanted) => {
                self.domains.push(algebra.has_sort(&term, wanted));
                (algebra.cast(&term, wanted), value)
            }
            _ => return None,
        };
        Some(Sample { term, value })
    }

    /// Mostly near zero or near a power of two.
    fn integer(&mut self) -> IBig {
        let near = match self.random.usize(..8) {
            0..4 => IBig::ZERO,
            4 => IBig::from(self.random.i16(..)),
            5 => -(IBig::ONE << self.pick(&[7, 8, 63])),
            _ => IBig::ONE << self.pick(&[3, 7, 8, 16, 63, 64, 255, 256]),
        };
        near + self.random.i8(-3..=3)
    }

    pub fn value(&mut self, name: &str, depth: u32) -> Value {
        let (length, head) = (self.random.u32(..=depth + 1), THEORY.signature.sorts[self.sort(name)].head);
        let items = |generator: &mut Self| {
            (0..length.min(depth * 3)).map(|_| generator.value("KItem", depth - 1)).collect::<Vec<_>>()
        };
        match (name, head, THEORY.signature.domain(self.sort(name))) {
            ("Small", ..) => Value::from(self.pick(&[-1, 0, 0, 1, 1, 2, 3, 8])),
            ("Int", ..) => self.integer().into(),
            ("Bool", ..) => self.random.bool().into(),
            ("Endianness", ..) => {
                Value::constant(symbol(self.pick(&["bigEndianBytes", "littleEndianBytes"])))
            }
            ("Signedness", ..) => Value::constant(symbol(self.pick(&["signedBytes", "unsignedBytes"]))),
            ("K", ..) => Value::sequence(items(self)),
            ("Bytes", ..) => {
                Value::bytes(&(0..length).map(|_| self.pick(&[0, 1, 127, 128, 255])).collect::<Vec<_>>())
            }
            ("String", ..) => {
                Value::string(&(0..length).map(|_| self.pick(&['\0', '1', 'a', '€'])).collect::<String>())
            }
            ("Map", Some(head), _) => {
                Map::from_items(head, items(self).into_iter().map(|key| (key, self.value("Small", 0)))).into()
            }
            ("Set", Some(head), _) => {
                Map::from_items(head, items(self).into_iter().map(|key| (key, 0.into()))).into()
            }
            ("List", Some(head), _) => List::from_items(head, items(self)).into(),
            ("Name", Some(head), _) => Value::token(head, self.pick(&["a1", "b2"])),
            (_, _, Some(Domain::MInt { .. })) => {
                let number = self.integer().into();
                self.algebra.run_hook(Hook::MintInteger, self.sort(name), &mut [number]).unwrap()
            }
            _ => self.tree(name, depth),
        }
    }

    fn tree(&mut self, name: &str, depth: u32) -> Value {
        let fields: &[_] = match (name, self.random.usize(..8)) {
            ("KItem", 0) => {
                let name = self.pick(&["Bool", "W", "Bytes", "String", "Map", "Set", "List"]);
                return self.value(name, depth);
            }
            ("Tree" | "KItem", 1) if depth > 0 => &["Tree"],
            ("Tree" | "KItem", 2) if depth > 0 => &["Tree", "Tree"],
            ("Tree" | "KItem", 3) if depth > 0 => &["Int", "Bool", "Leaf"],
            (_, 4) => return Value::constant(symbol(self.pick(&["nil", "void"]))),
            (_, 5) => return self.value("Name", 0),
            _ => return self.value("Small", 0),
        };
        let values: Vec<_> = fields.iter().map(|name| self.value(name, depth - 1)).collect();
        Value::node(symbol(["wrap", "pair", "cell"][fields.len() - 1]), values)
    }
}
