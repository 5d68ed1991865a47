//! Values known in part. Making or taking apart one of these writes no code; see `force` for that.

use kcore::matching::Heads;
use kcore::{Literal, SortId, SymbolId, Table, Term, id};
use kite_runtime::{PartId, Slot, StackId};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::ir::Var;

id!(
    /// Two of these that are the same stand for equal values.
    pub Partial
);

/// A position in a stack, `depth` items below `top`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Depth {
    pub stack: StackId,
    pub top: Var,
    pub depth: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Dynamic(Var),
    Literal(Literal),
    /// A constructor's application, or an empty collection.
    Node(SymbolId, Vec<Partial>),
    Field {
        of: Partial,
        index: usize,
        arity: usize,
        sort: SortId,
    },
    Slot(Slot),
    /// The list in a stack from this depth on.
    Tail(Depth),
    Item(Depth),
    /// One sequence and then another.
    Append(Partial, Partial),
    /// A list's item, counted from the end when `index` is negative.
    Element {
        list: Partial,
        index: i32,
    },
    Middle {
        list: Partial,
        front: u32,
        back: u32,
    },
    /// What a map has under a key. Until a test shows otherwise, it may be absent.
    Lookup {
        map: Partial,
        key: Partial,
        sort: SortId,
    },
    /// A map or set less an entry that it has.
    Without {
        collection: Partial,
        key: Partial,
        value: Partial,
    },
    /// What the builtin `symbol` makes of a machine integer.
    BytesOf {
        symbol: SymbolId,
        bits: Partial,
        length: u32,
    },
    /// What the builtin `symbol` makes of a known length, an integer and a known order of bytes.
    Encoded {
        symbol: SymbolId,
        arguments: [Partial; 3],
        length: u32,
        is_big_endian: bool,
    },
    /// A part of the program that is neither a short literal nor a constant.
    Part(PartId),
    /// A map with a known key's entry replaced or added.
    Updated {
        map: Partial,
        key: Partial,
        value: Partial,
    },
    /// An integer cell plus a constant, which the builtin `symbol` can work out.
    Offset {
        symbol: SymbolId,
        base: Partial,
        amount: i64,
    },
    /// Whether an integer cell is less than `bound`, or the opposite unless it `holds`.
    Below {
        base: Partial,
        bound: i64,
        holds: bool,
    },
    /// See [`kite_runtime::Focus`].
    Focused {
        present: Partial,
        entry: Partial,
        others: Partial,
    },
}

#[derive(Default)]
pub struct Partials {
    /// With the heads that each can have before any test.
    forms: Table<Partial, (Form, Heads)>,
    ids: FxHashMap<Form, Partial>,
}

impl Translator<'_> {
    pub fn form(&self, partial: Partial) -> &Form {
        &self.partials.forms[partial].0
    }

    pub fn heads(&self, partial: Partial) -> Heads {
        match (self.known.heads.get(&partial), &self.partials.forms[partial]) {
            (Some(heads), _) => heads.clone(),
            (
                _,
                (
                    Form::Middle { list: whole, .. }
                    | Form::Without { collection: whole, .. }
                    | Form::Updated { map: whole, .. }
                    | Form::Focused { others: whole, .. },
                    _,
                ),
            ) => self.heads(*whole),
            (_, (_, heads)) => heads.clone(),
        }
    }

    pub fn partial(&mut self, form: Form) -> Partial {
        if let Some(&partial) = self.partials.ids.get(&form) {
            return partial;
        }
        let (heads, stacks) = (&self.plan.heads, &self.plan.layout.stacks);
        let heads = match form {
            Form::Literal(ref literal) => heads.only(literal.head()),
            Form::Node(symbol, _) => heads.only(symbol),
            Form::Field { sort, .. } | Form::Lookup { sort, .. } | Form::Slot(Slot { sort, .. }) => {
                heads.of(sort)
            }
            Form::Tail(at) => heads.of(stacks[at.stack].sort),
            Form::Item(at) => heads.of(stacks[at.stack].item_sort),
            Form::Append(..) => heads.of(SortId::K),
            Form::BytesOf { .. } | Form::Encoded { .. } => heads.only(SymbolId::BYTES),
            Form::Part(part) if let Some(program) = self.program => heads.only(program.parts[part].head()),
            Form::Offset { .. } => heads.only(SymbolId::INT),
            Form::Below { .. } => heads.of(SortId::BOOL),
            _ => heads.of(SortId::KITEM),
        };
        let partial = self.partials.forms.push((form.clone(), heads.clone()));
        self.partials.ids.insert(form, partial);
        partial
    }

    pub fn dynamic(&mut self, var: Var, heads: &Heads) -> Partial {
        self.partials.forms.push((Form::Dynamic(var), heads.clone()))
    }

    pub fn constant(&mut self, symbol: SymbolId) -> Partial {
        self.partial(Form::Node(symbol, Vec::new()))
    }

    pub fn boolean(&mut self, truth: bool) -> Partial {
        self.constant(if truth { SymbolId::TRUE } else { SymbolId::FALSE })
    }

    /// The constructor without arguments that `partial` is known to be.
    pub fn as_constant(&self, partial: Partial) -> Option<SymbolId> {
        match self.form(partial) {
            Form::Node(symbol, fields) => fields.is_empty().then_some(*symbol),
            _ => self.heads(partial).single().filter(|&symbol| self.plan.constants.contains(symbol)),
        }
    }

    /// The term for `partial`, if all of it is known.
    pub fn ground(&self, partial: Partial) -> Option<Term> {
        match self.form(partial) {
            Form::Literal(literal) => Some(Term::Literal(literal.clone())),
            Form::Node(symbol, fields) => Some(Term::Apply(
                *symbol,
                fields.iter().map(|&field| self.ground(field)).collect::<Option<_>>()?,
            )),
            _ => self.as_constant(partial).map(Term::constant),
        }
    }

    pub fn field(&mut self, of: Partial, index: usize, arity: usize, sort: SortId) -> Partial {
        let form = match *self.form(of) {
            Form::Node(_, ref fields) if fields.len() == arity => return fields[index],
            Form::Part(part)
                if let Some(members) = self.program.map(|program| program.parts[part].members())
                    && members.len() == arity =>
            {
                return self.part(members[index]);
            }
            Form::Tail(at) if self.known.unpacked.contains(&of) => match index {
                0 if let Some(&item) = self.items.get(&at) => return item,
                0 => Form::Item(at),
                _ => Form::Tail(Depth { depth: at.depth + 1, ..at }),
            },
            _ => Form::Field { of, index, arity, sort },
        };
        self.partial(form)
    }

    /// The fields of `of`, whose head is `symbol`.
    pub fn fields(&mut self, of: Partial, symbol: SymbolId) -> Vec<Partial> {
        let sorts = &self.plan.theory.signature.symbols[symbol].arguments;
        sorts.iter().enumerate().map(|(index, &sort)| self.field(of, index, sorts.len(), sort)).collect()
    }

    pub fn node(&mut self, symbol: SymbolId, fields: Vec<Partial>) -> Partial {
        let known = self.existing(symbol, &fields).or_else(|| self.part_with(symbol, &fields));
        known.unwrap_or_else(|| self.partial(Form::Node(symbol, fields)))
    }

    /// The value that was taken apart into exactly these fields, so that it need not be built again.
    pub fn existing(&mut self, symbol: SymbolId, fields: &[Partial]) -> Option<Partial> {
        let whole = match (self.form(*fields.first()?), self.form(*fields.last()?)) {
            (&Form::Field { of, .. }, _) => of,
            (&Form::Item(at), _) => self.partial(Form::Tail(at)),
            (_, &Form::Tail(at)) => self.partial(Form::Tail(Depth { depth: at.depth.checked_sub(1)?, ..at })),
            _ => return None,
        };
        if self.heads(whole).single() != Some(symbol) {
            return None;
        }
        let old = self.fields(whole, symbol);
        let is_same = |(&old, &new): (&Partial, &Partial)| {
            old == new
                || self.as_constant(new).is_some_and(|constant| self.as_constant(old) == Some(constant))
        };
        old.iter().zip(fields).all(is_same).then_some(whole)
    }

    pub fn append(&mut self, front: Partial, back: Partial) -> Partial {
        match self.form(front).clone() {
            _ if self.as_constant(front) == Some(SymbolId::EMPTY) => back,
            _ if self.as_constant(back) == Some(SymbolId::EMPTY) => front,
            Form::Node(SymbolId::THEN, fields) => {
                let rest = self.append(fields[1], back);
                self.node(SymbolId::THEN, vec![fields[0], rest])
            }
            Form::Append(first, second) => {
                let rest = self.append(second, back);
                self.partial(Form::Append(first, rest))
            }
            _ => self.partial(Form::Append(front, back)),
        }
    }

    pub fn focus_is_set(&self) -> bool {
        self.plan.layout.focus().is_some_and(|focus| focus.is_set)
    }

    /// The key of the entry that has the focus.
    pub fn key_of(&mut self, entry: Partial) -> Partial {
        (0..if self.focus_is_set() { 0 } else { 2 }).fold(entry, |cell, _| {
            let symbol = self.heads(cell).single().expect("a cell's sort has one constructor");
            self.fields(cell, symbol)[0]
        })
    }

    pub fn zero(&mut self) -> Partial {
        self.partial(Form::Literal(Literal::Int(0.into())))
    }
}
