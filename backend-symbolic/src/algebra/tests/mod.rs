//! A small signature to build terms over. [`soundness`] holds every normal form to the builtins themselves,
//! and the other files name what the normal forms are.

mod facts;
mod idioms;
mod lemmas;
mod memory;
mod operations;
mod soundness;
mod storage;

use std::rc::Rc;

use kcore::{
    Domain, Hook, Rule, RuleKind, Signature, SortId, Symbol, SymbolId, SymbolKind, Value, Variable,
    VariableId,
};

use super::{Algebra, Catalogue};
use crate::term::Term;

const INT: SortId = SortId::INT;
const BOOL: SortId = SortId::BOOL;
const STRING: SortId = SortId::STRING;
const BYTES: SortId = SortId::BYTES;
const MAP: SortId = SortId::MAP;
const SET: SortId = SortId::SET;
const LIST: SortId = SortId::LIST;
const ITEM: SortId = SortId::KITEM;
const K: SortId = SortId::K;
const BYTE: SortId = SortId(9);
const WORD: SortId = SortId(10);
const ODD_WORD: SortId = SortId(11);
const ENDIANNESS: SortId = SortId(12);
const SIGNEDNESS: SortId = SortId(13);
/// `Exp ::= Int | nil | pair(Exp, Exp) | box(Exp)`, and `Boxed ::= box(Int)` below it.
const EXP: SortId = SortId(14);
const BOXED: SortId = SortId(15);

fn algebra() -> Algebra {
    let mut signature = Signature::default();
    for width in [8, 16, 12] {
        let sort = signature.add_sort(format!("MInt{{{width}}}"));
        signature.add_domain(sort, Domain::MInt { width });
    }
    for name in ["Endianness", "Signedness", "Exp", "Boxed"] {
        signature.add_sort(name);
    }
    signature.add_subsort(INT, EXP);
    signature.add_subsort(BOXED, EXP);
    let (constructor, function) = (SymbolKind::Constructor, SymbolKind::Function { total: true });
    let mut declare = |name: &str, kind, arguments: &[SortId], sort| {
        signature.symbols.push(Symbol::new(name, kind, arguments.to_vec(), sort))
    };
    for (name, sort) in [
        ("bigEndianBytes", ENDIANNESS),
        ("littleEndianBytes", ENDIANNESS),
        ("signedBytes", SIGNEDNESS),
        ("unsignedBytes", SIGNEDNESS),
        ("nil", EXP),
    ] {
        declare(name, constructor, &[], sort);
    }
    declare("pair", constructor, &[EXP, EXP], EXP);
    declare("f", function, &[INT], INT);
    declare("weight", function, &[ITEM], INT);
    let hash = declare("hash", function, &[INT], INT);
    let lesser = declare("boxInt", constructor, &[INT], BOXED);
    let greater = declare("box", SymbolKind::Anywhere, &[EXP], EXP);
    signature.symbols[hash].hints.injective = true;
    signature.symbols[greater].overloads = vec![lesser];
    let applied = |symbol| kcore::Term::Apply(symbol, vec![kcore::Term::Variable(VariableId(0))]);
    let equation = Rule {
        kind: RuleKind::Equation(greater),
        left: applied(greater),
        requires: None,
        right: applied(lesser),
        ensures: None,
        variables: [Variable { name: "I".into(), sort: INT }].into_iter().collect(),
        priority: Rule::OWISE_PRIORITY,
        label: None,
        span: kcore::Span { file: kcore::FileId(0), start: 0, end: 0 },
        hints: Default::default(),
    };
    Algebra {
        catalogue: Rc::new(Catalogue::new(&signature, [&equation].into_iter())),
        inhabitants: Rc::default(),
    }
}

/// Short ways to write terms.
impl Algebra {
    fn symbol(&self, name: &str) -> SymbolId {
        self.signature().find_symbol(name).unwrap()
    }

    fn named<const N: usize>(&self, name: &str, arguments: [&Term; N]) -> Term {
        self.plain().apply(self.symbol(name), &arguments.map(Term::clone)).unwrap().term
    }

    fn hook<const N: usize>(&self, hook: Hook, sort: SortId, arguments: [&Term; N]) -> Term {
        self.plain().builtin(hook, sort, &arguments.map(Term::clone)).term
    }

    fn bytes(&self, bytes: &[u8]) -> Term {
        self.value(&Value::bytes(bytes))
    }
}

fn int(number: i64) -> Term {
    Term::int(number)
}

fn variables<const N: usize>(names: [&str; N], sort: SortId) -> [Term; N] {
    names.map(|name| Term::variable(name, sort))
}
