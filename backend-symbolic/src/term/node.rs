//! How a term is stored: a word that is a small integer, a constant, or a counted pointer to a node that
//! the thread's table holds exactly once.
//!
//! ```text
//! small integer  | n: 63                     | 0 |     the same word as its Value
//! constant       | sort: 32 | symbol: 30 | 1 | 1 |
//! node           | address: 62           | 0 | 1 |
//! ```

use std::cell::{Cell, UnsafeCell};
use std::hash::{BuildHasher, Hash, Hasher};
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::ops::BitOr;
use std::ptr;

use kcore::{SortId, SymbolId, Value};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::collection::live_slots;
use super::{Entries, Items, Name, Operator};

const TAG_MASK: u64 = 0b11;
const TAG_NODE: u64 = 0b01;
const TAG_CONSTANT: u64 = 0b11;
const FEWEST_BUCKETS: usize = 1 << 10;

/// A symbolic term in normal form. A formula is a term of sort `Bool`. The default is the integer 0.
#[derive(Default, PartialEq, Eq)]
pub struct Term(u64, PhantomData<*const Node>);

/// What occurs anywhere in a term.
#[derive(Clone, Copy, Default)]
pub(crate) struct Flags(pub(super) u8);

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const SYMBOLIC: Flags = Flags(1);
    pub const VARIABLE: Flags = Flags(2);
    pub const CALL: Flags = Flags(4);
    pub const PARTIAL: Flags = Flags(8);
    pub(super) const COUNT: usize = 4;

    #[inline]
    pub fn has(self, flag: Flags) -> bool {
        self.0 & flag.0 != 0
    }
}

impl BitOr for Flags {
    type Output = Flags;

    #[inline]
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

#[derive(PartialEq)]
pub(super) enum Body {
    Arguments(SmallVec<[Term; 3]>),
    Literal(Value),
    Variable(Name),
    Entries(Box<Entries>),
    Items(Box<Items>),
}

/// What is known of a node without looking into its body.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub operator: Operator,
    pub sort: SortId,
    pub hash: u64,
    pub size: u32,
    pub flags: Flags,
}

struct Node {
    count: Cell<usize>,
    /// The next node in its bucket, or in the list of those to be freed.
    next: Cell<*const Node>,
    header: Header,
    body: Body,
    /// The value of a large ground term once that has been asked for, and otherwise 0.
    value: Cell<Value>,
}

/// Every live node of one thread, chained by hash.
struct Table {
    /// Empty, or a power of two long.
    buckets: Vec<Cell<*const Node>>,
    length: usize,
    /// Nodes that have left the table, and whose bodies are yet to be dropped.
    doomed: *const Node,
    is_freeing: bool,
}

thread_local! {
    /// It has no destructor, so that it outlives every term. It owns no memory while it is empty.
    static TABLE: UnsafeCell<ManuallyDrop<Table>> = const {
        UnsafeCell::new(ManuallyDrop::new(Table {
            buckets: Vec::new(),
            length: 0,
            doomed: ptr::null(),
            is_freeing: false,
        }))
    };
}

/// `action` must neither build nor free a term.
#[inline]
fn with_table<T>(action: impl FnOnce(&mut Table) -> T) -> T {
    // SAFETY: only this function borrows the table, and no `action` leads back here.
    TABLE.with(|table| action(unsafe { &mut *table.get() }))
}

#[inline]
pub(super) fn mix(state: u64, word: u64) -> u64 {
    let product = u128::from(state ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    ((product >> 64) as u64 ^ product as u64).wrapping_add(word)
}

impl Table {
    #[inline]
    fn bucket(&self, hash: u64) -> Option<&Cell<*const Node>> {
        self.buckets.get(hash as usize & self.buckets.len().wrapping_sub(1))
    }

    #[inline]
    fn follow(&self, link: &Cell<*const Node>) -> Option<&Node> {
        // SAFETY: a link is null or leads to a node in the table, and a node leaves before it is freed.
        unsafe { link.get().as_ref() }
    }

    #[inline]
    fn link(&self, node: &Node) {
        if let Some(bucket) = self.bucket(node.header.hash) {
            node.next.set(bucket.replace(node));
        }
    }

    #[inline]
    fn unlink(&mut self, node: &Node) {
        let mut link = self.bucket(node.header.hash);
        while let Some(before) = link.filter(|link| !ptr::eq(link.get(), node)) {
            link = self.follow(before).map(|other| &other.next);
        }
        link.inspect(|link| link.set(node.next.get()));
        self.length -= 1;
        if self.length == 0 {
            self.buckets = Vec::new();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let buckets = vec![Cell::new(ptr::null()); (4 * self.length).next_power_of_two().max(FEWEST_BUCKETS)];
        for chain in mem::replace(&mut self.buckets, buckets) {
            while let Some(node) = self.follow(&chain) {
                chain.set(node.next.get());
                self.link(node);
            }
        }
    }
}

impl Term {
    /// A constructor without arguments, of its own sort.
    #[inline]
    pub(crate) const fn constant(symbol: SymbolId, sort: SortId) -> Term {
        Term((sort.0 as u64) << 32 | (symbol.0 as u64) << 2 | TAG_CONSTANT, PhantomData)
    }

    /// `value` is neither a constructor nor a collection, and `sort` is its own.
    #[inline]
    pub(crate) fn literal(value: Value, sort: SortId) -> Term {
        if value.as_small_int().is_some() {
            return Term(value.raw(), PhantomData);
        }
        let hash = mix(value.hash_code(), 0);
        let header = Header { operator: Operator::Literal, sort, hash, size: 1, flags: Flags::NONE };
        Term::intern(header, Body::Literal(value))
    }

    pub(crate) fn named(name: Name, sort: SortId) -> Term {
        let hash = mix(FxBuildHasher.hash_one((&name, sort)), 0);
        let flags = Flags::SYMBOLIC | Flags::VARIABLE;
        Term::intern(
            Header { operator: Operator::Variable, sort, hash, size: 1, flags },
            Body::Variable(name),
        )
    }

    /// The arguments must be in the operator's normal form. `flags` are those of the root alone.
    #[inline]
    pub(crate) fn compound(operator: Operator, sort: SortId, mut flags: Flags, arguments: &[Term]) -> Term {
        let (mut hash, mut size) = (FxBuildHasher.hash_one((operator, sort)), 1_u32);
        for argument in arguments {
            hash = mix(hash, argument.hash_code());
            size = size.saturating_add(argument.size());
            flags = flags | argument.flags();
        }
        let header = Header { operator, sort, hash: mix(hash, 0), size, flags };
        Term::find(&header, |body| matches!(body, Body::Arguments(others) if **others == *arguments))
            .unwrap_or_else(|| {
                Term::insert(
                    header,
                    Body::Arguments(match arguments {
                        [a] => SmallVec::from_buf_and_len([a.clone(), Term::default(), Term::default()], 1),
                        [a, b] => SmallVec::from_buf_and_len([a.clone(), b.clone(), Term::default()], 2),
                        _ => arguments.into(),
                    }),
                )
            })
    }

    pub(super) fn intern(header: Header, body: Body) -> Term {
        Term::find(&header, |other| *other == body).unwrap_or_else(|| Term::insert(header, body))
    }

    #[inline]
    fn find(header: &Header, is_wanted: impl Fn(&Body) -> bool) -> Option<Term> {
        with_table(|table| {
            let mut node = table.follow(table.bucket(header.hash)?)?;
            let identity = |header: &Header| (header.hash, header.operator, header.sort);
            while identity(&node.header) != identity(header) || !is_wanted(&node.body) {
                node = table.follow(&node.next)?;
            }
            Some(Term::share(node))
        })
    }

    #[inline]
    fn insert(header: Header, body: Body) -> Term {
        let (count, next, value) = (Cell::new(0), Cell::new(ptr::null()), Cell::default());
        let node = Box::leak(Box::new(Node { count, next, header, body, value }));
        with_table(|table| {
            table.length += 1;
            if 2 * table.length > table.buckets.len() {
                table.grow();
            }
            table.link(node);
        });
        Term::share(node)
    }

    #[inline]
    fn share(node: &Node) -> Term {
        node.count.set(node.count.get() + 1);
        Term(ptr::from_ref(node).expose_provenance() as u64 | TAG_NODE, PhantomData)
    }

    #[inline]
    fn node(&self) -> Option<&Node> {
        // SAFETY: a word with this tag owns one count of the node at its address.
        (self.0 & TAG_MASK == TAG_NODE)
            .then(|| unsafe { &*ptr::with_exposed_provenance((self.0 - TAG_NODE) as usize) })
    }

    #[inline]
    pub(super) fn body(&self) -> Option<&Body> {
        self.node().map(|node| &node.body)
    }

    pub(super) fn kept_value(&self) -> Option<Value> {
        let kept = &self.node()?.value;
        let value = kept.take();
        kept.set(value.clone());
        value.as_small_int().is_none().then_some(value)
    }

    pub(super) fn keep_value(&self, value: &Value) {
        self.node().inspect(|node| node.value.set(value.clone()));
    }

    #[inline]
    pub fn operator(&self) -> Operator {
        match self.node() {
            Some(node) => node.header.operator,
            None if self.0 & 1 == 0 => Operator::Literal,
            None => Operator::Constructor(SymbolId(self.0 as u32 >> 2)),
        }
    }

    /// Every value of the term is of this sort, or of one below it.
    #[inline]
    pub fn sort(&self) -> SortId {
        match self.node() {
            Some(node) => node.header.sort,
            None if self.0 & 1 == 0 => SortId::INT,
            None => SortId((self.0 >> 32) as u32),
        }
    }

    #[inline]
    pub fn as_literal(&self) -> Option<&Value> {
        match self.body() {
            Some(Body::Literal(value)) => Some(value),
            // SAFETY: an even word is a small integer, which owns nothing.
            _ => (self.0 & 1 == 0).then(|| unsafe { Value::borrow_raw(&self.0) }),
        }
    }

    /// A hash of the structure, which is the same in every run.
    #[inline]
    pub fn hash_code(&self) -> u64 {
        self.node().map_or_else(|| mix(self.0, 0), |node| node.header.hash)
    }

    /// The number of nodes that it would have without sharing, or `u32::MAX`.
    #[inline]
    pub fn size(&self) -> u32 {
        self.node().map_or(1, |node| node.header.size)
    }

    #[inline]
    pub(crate) fn flags(&self) -> Flags {
        self.node().map_or(Flags::NONE, |node| node.header.flags)
    }

    /// How many nodes this thread holds, with each entry or item of a collection as one.
    pub fn live_nodes() -> usize {
        with_table(|table| table.length) + live_slots()
    }
}

impl Clone for Term {
    #[inline]
    fn clone(&self) -> Term {
        self.node().map_or_else(|| Term(self.0, PhantomData), Term::share)
    }
}

impl Hash for Term {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash_code());
    }
}

impl Drop for Term {
    #[inline]
    fn drop(&mut self) {
        if let Some(node) = self.node() {
            node.count.set(node.count.get() - 1);
            if node.count.get() == 0 {
                free(node);
            }
        }
    }
}

/// Frees a node that has lost its last count. Those that its body releases wait in a list, so that the
/// stack does not grow with the term.
#[inline(never)]
fn free(mut node: *const Node) {
    let is_nested = with_table(|table| {
        // SAFETY: the node is still in the table.
        let dying = unsafe { &*node };
        table.unlink(dying);
        if table.is_freeing {
            dying.next.set(mem::replace(&mut table.doomed, node));
        }
        mem::replace(&mut table.is_freeing, true)
    });
    while !is_nested && !node.is_null() {
        // SAFETY: the node came from a box, and neither a term nor the table leads to it any more.
        drop(unsafe { Box::from_raw(node.cast_mut()) });
        node = with_table(|table| {
            // SAFETY: a doomed node is alive until it is taken from the list.
            let next = unsafe { table.doomed.as_ref() }.map(|doomed| doomed.next.get());
            table.is_freeing = next.is_some();
            mem::replace(&mut table.doomed, next.unwrap_or(ptr::null()))
        });
    }
}
