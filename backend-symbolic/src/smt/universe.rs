//! How values are laid out in Z3.
//!
//! Integers and words are Z3's integers, and Booleans its Booleans. Every other sort lies in one datatype, in
//! which those are boxed too, so that subsorts need no injections. A token, float, string, byte string or
//! collection is an *atom*: a head and a code, where different values have different codes.

use std::rc::Rc;

use dashu_int::IBig;
use itertools::Itertools;
use kcore::{Domain, Id, Signature, SortId, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;
use z3::ast::{Ast, Bool, Dynamic, Int};
use z3::{DatatypeAccessor, DatatypeBuilder, DatatypeSort, FuncDecl, Sort};

use crate::term::Term;

/// The constructors of the datatype, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shape {
    /// `number(Int)`
    Number,
    /// `truth(Bool)`
    Truth,
    /// `constant(rank)`
    Constant,
    /// `atom(rank, code)`
    Atom,
    /// `node(rank, first, rest)`. The rest is the last field, or a node of no rank that holds more.
    Node,
}

const SHAPES: [Shape; 5] = [Shape::Number, Shape::Truth, Shape::Constant, Shape::Atom, Shape::Node];

thread_local! {
    /// A context has room for one datatype of a name.
    static DATATYPE: Rc<DatatypeSort> = {
        let int = || DatatypeAccessor::Sort(Sort::int());
        let value = || DatatypeAccessor::datatype("Value");
        let builder = DatatypeBuilder::new("Value")
            .variant("Number", vec![("integer", int())])
            .variant("Truth", vec![("boolean", DatatypeAccessor::Sort(Sort::bool()))])
            .variant("Constant", vec![("constant-rank", int())])
            .variant("Atom", vec![("atom-rank", int()), ("code", int())])
            .variant("Node", vec![("node-rank", int()), ("first", value()), ("rest", value())]);
        Rc::new(builder.finish())
    };
}

/// How the terms of a sort are represented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Truth,
    Number,
    Word { head: SymbolId, width: u32 },
    Boxed,
}

impl Kind {
    pub fn of(signature: &Signature, sort: SortId) -> Kind {
        match (sort, signature.sorts[sort].head, signature.domain(sort)) {
            (SortId::BOOL, ..) => Kind::Truth,
            (SortId::INT, ..) => Kind::Number,
            (_, Some(head), Some(Domain::MInt { width })) => Kind::Word { head, width },
            _ => Kind::Boxed,
        }
    }
}

/// Whether the values of a sort are Booleans, integers or words.
pub(crate) fn is_scalar(signature: &Signature, sort: SortId) -> bool {
    Kind::of(signature, sort) != Kind::Boxed
}

/// The value of an integer or word literal.
pub(super) fn constant(signature: &Signature, term: &Term) -> Option<IBig> {
    match Kind::of(signature, term.sort()) {
        Kind::Word { .. } => Some(term.as_literal()?.mint_bits().into()),
        _ => term.as_int(),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Head {
    shape: Shape,
    pub sort: SortId,
    /// A sort without heads is not taken to be empty: it gets one that no symbol names.
    pub symbol: Option<SymbolId>,
}

pub(super) struct Universe {
    datatype: Rc<DatatypeSort>,
    /// A head's rank is its position. They are sorted, so that a sort is a few ranges of ranks.
    heads: Vec<Head>,
    ranks: Vec<usize>,
    codes: FxHashMap<Term, usize>,
    coded: Vec<Term>,
}

impl Universe {
    pub fn new(signature: &Signature) -> Universe {
        let symbols = signature.symbols.iter().filter(|(_, symbol)| symbol.is_head());
        let head = |(id, symbol): (SymbolId, &kcore::Symbol)| {
            let shape = match (id, symbol.kind) {
                (SymbolId::INT, _) => Shape::Number,
                (SymbolId::TRUE | SymbolId::FALSE, _) => Shape::Truth,
                (_, SymbolKind::Head(_)) => Shape::Atom,
                _ if symbol.arguments.is_empty() => Shape::Constant,
                _ => Shape::Node,
            };
            Head { shape, sort: symbol.sort, symbol: Some(id) }
        };
        let mut heads: Vec<Head> = symbols.map(head).collect();
        let owners: Vec<SortId> = heads.iter().map(|head| head.sort).unique().collect();
        let is_empty = |sort: &SortId| !owners.iter().any(|owner| signature.is_subsort(*owner, *sort));
        heads.extend(signature.sorts.ids().filter(is_empty).map(|sort| Head {
            shape: Shape::Atom,
            sort,
            symbol: None,
        }));
        heads.sort();
        let mut ranks = vec![heads.len(); signature.symbols.len()];
        for (rank, symbol) in heads.iter().enumerate().filter_map(|(rank, head)| Some((rank, head.symbol?))) {
            ranks[symbol.index()] = rank;
        }
        Universe {
            datatype: DATATYPE.with(Rc::clone),
            heads,
            ranks,
            codes: FxHashMap::default(),
            coded: Vec::new(),
        }
    }

    pub fn sort(&self, kind: Kind) -> Sort {
        match kind {
            Kind::Truth => Sort::bool(),
            Kind::Number | Kind::Word { .. } => Sort::int(),
            Kind::Boxed => self.datatype.sort.clone(),
        }
    }

    /// A number that no other term has. It names variables, and is the code of a literal.
    pub fn code(&mut self, term: &Term) -> usize {
        *self.codes.entry(term.clone()).or_insert_with(|| {
            self.coded.push(term.clone());
            self.coded.len() - 1
        })
    }

    pub fn with_code(&self, code: usize) -> Option<&Term> {
        self.coded.get(code)
    }

    pub fn variable(&mut self, variable: &Term, kind: Kind) -> Dynamic {
        Dynamic::new_const(self.code(variable) as u32, &self.sort(kind))
    }

    pub fn rank(&self, head: SymbolId) -> Int {
        count(self.ranks[head.index()])
    }

    pub fn with_rank(&self, rank: usize, shape: Shape) -> Option<SymbolId> {
        self.heads.get(rank).filter(|head| head.shape == shape)?.symbol
    }

    pub fn make(&self, shape: Shape, parts: &[&dyn Ast]) -> Dynamic {
        self.datatype.variants[shape as usize].constructor.apply(parts)
    }

    /// It is unspecified for a value of another shape.
    pub fn part(&self, value: &Dynamic, shape: Shape, index: usize) -> Dynamic {
        self.datatype.variants[shape as usize].accessors[index].apply(&[value])
    }

    /// The shape of a value that a model gave.
    pub fn shape(&self, value: &Dynamic) -> Option<Shape> {
        let name = value.safe_decl().ok()?.name();
        SHAPES.into_iter().find(|shape| self.datatype.variants[*shape as usize].constructor.name() == name)
    }

    pub fn node(&self, rank: &Int, fields: &[Dynamic]) -> Dynamic {
        let none = Int::from(-1);
        match fields {
            [] => self.make(Shape::Constant, &[rank]),
            [only] => self.make(Shape::Node, &[rank, only, &self.node(&none, &[])]),
            [first, last] => self.make(Shape::Node, &[rank, first, last]),
            [first, rest @ ..] => self.make(Shape::Node, &[rank, first, &self.node(&none, rest)]),
        }
    }

    pub fn boxed(&self, value: &Dynamic, kind: Kind) -> Dynamic {
        match kind {
            Kind::Truth => self.make(Shape::Truth, &[value]),
            Kind::Number => self.make(Shape::Number, &[value]),
            Kind::Word { head, .. } => self.make(Shape::Atom, &[&self.rank(head), value]),
            Kind::Boxed => value.clone(),
        }
    }

    pub fn unboxed(&self, value: &Dynamic, kind: Kind) -> Dynamic {
        match kind {
            Kind::Truth => self.part(value, Shape::Truth, 0),
            Kind::Number => self.part(value, Shape::Number, 0),
            Kind::Word { .. } => self.part(value, Shape::Atom, 1),
            Kind::Boxed => value.clone(),
        }
    }

    /// Whether the head of `value` is one of those chosen. `true` and `false` are chosen together.
    pub fn has_head(&self, value: &Dynamic, is_chosen: impl Fn(&Head) -> bool) -> Bool {
        let runs = self.heads.iter().enumerate().chunk_by(|(_, head)| (head.shape, is_chosen(head)));
        let chosen = runs.into_iter().filter(|((_, chosen), _)| *chosen).map(|((shape, _), run)| {
            let has_shape = truth(&self.datatype.variants[shape as usize].tester.apply(&[value]));
            match run.map(|(rank, _)| rank).minmax().into_option() {
                Some((least, greatest)) if shape > Shape::Truth => {
                    let rank = integer(&self.part(value, shape, 0));
                    has_shape & rank.ge(count(least)) & rank.le(count(greatest))
                }
                _ => has_shape,
            }
        });
        Bool::or(&chosen.collect_vec())
    }

    /// Whether a map or set has a key. It has none that is not a value.
    pub fn has_key(&self, map: &Dynamic, key: &Dynamic) -> Bool {
        predicate("has", &[map, key])
    }

    pub fn lookup(&self, map: &Dynamic, key: &Dynamic) -> Dynamic {
        function("lookup", &[map, key], &self.datatype.sort)
    }

    /// A byte, a code point or an item of a list.
    pub fn item(&self, domain: Domain, sequence: &Dynamic, index: &Int) -> Dynamic {
        match domain {
            Domain::Bytes => function("byte", &[sequence, index], &Sort::int()),
            Domain::String => function("character", &[sequence, index], &Sort::int()),
            _ => function("item", &[sequence, index], &self.datatype.sort),
        }
    }
}

/// Of a string, byte string or collection.
pub(super) fn size(collection: &Dynamic) -> Int {
    measure("size", &[collection])
}

/// An application of the uninterpreted function that has this name and these sorts.
pub(super) fn function(name: &str, arguments: &[&dyn Ast], range: &Sort) -> Dynamic {
    let domain = arguments.iter().map(|argument| argument.get_sort()).collect_vec();
    FuncDecl::new(name, &domain.iter().collect_vec(), range).apply(arguments)
}

pub(super) fn predicate(name: &str, arguments: &[&dyn Ast]) -> Bool {
    truth(&function(name, arguments, &Sort::bool()))
}

pub(super) fn measure(name: &str, arguments: &[&dyn Ast]) -> Int {
    integer(&function(name, arguments, &Sort::int()))
}

/// Of an expression of another sort, nothing is known.
pub(super) fn integer(expression: &Dynamic) -> Int {
    expression.as_int().unwrap_or_else(|| measure("as-integer", &[expression]))
}

/// Of an expression of another sort, nothing is known.
pub(super) fn truth(expression: &Dynamic) -> Bool {
    expression.as_bool().unwrap_or_else(|| predicate("as-boolean", &[expression]))
}

pub(super) fn count(number: usize) -> Int {
    Int::from_u64(number as u64)
}

pub(super) fn numeral(number: &IBig) -> Int {
    match i64::try_from(number) {
        Ok(small) => Int::from_i64(small),
        Err(_) => number.to_string().parse().unwrap_or_else(|()| Int::fresh_const("numeral")),
    }
}

/// The number that a numeral of a model stands for.
pub(super) fn read_numeral(numeral: &Int) -> Option<IBig> {
    numeral
        .as_i64()
        .map(IBig::from)
        .or_else(|| numeral.to_string().replace(['(', ')', ' ', '\n'], "").parse().ok())
}
