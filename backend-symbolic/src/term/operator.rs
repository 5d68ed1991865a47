//! What can stand at the root of a term, and the normal form of its arguments.

use kcore::{Hook, SortId, SymbolId};
use serde::{Deserialize, Serialize};

/// Outside its domain, a partial operator has a value about which nothing is known. Whoever builds one
/// keeps the condition under which that value is never looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    Variable,
    /// An integer, machine integer, float, string, byte string or token.
    Literal,
    /// Exactly this node: it is injective, and differs from every other. `true`, `false`, `.K` and `~>` are
    /// among these, and so is an `anywhere` symbol to which no equation applies.
    Constructor(SymbolId),
    /// A function, or an `anywhere` symbol to which an equation may yet apply.
    Call(SymbolId),
    /// Whether this function has a value on these arguments.
    Returns(SymbolId),
    /// A pure builtin that no other operator expresses. The term's sort tells its overloads apart.
    Builtin(Hook),
    /// Whether this builtin, at this result sort, has a value on these arguments.
    Defined(Hook, SortId),

    /// `[c, a1, m1, a2, m2, ...]` is `c + a1 m1 + a2 m2 + ...`, with literal `c` and `ai`, and monomials in
    /// ascending order. See [`Term::summands`](super::Term::summands).
    Sum,
    /// Two or more integer factors in ascending order. None is a literal, and one is a sum or a product only
    /// if multiplying out would give too much.
    Product,
    /// `[p, c]` is `p <= c`, for a literal `c`. `p` has no constant, its coefficients have no common factor,
    /// and the first is positive.
    AtMost,
    /// Two terms of any sorts. On integers it is `[p, c]`, as for [`Operator::AtMost`].
    Equal,
    /// Of anything but a constant or a negation. A disjunction is the negation of a conjunction.
    Not,
    /// Two or more formulas in ascending order, none of them a conjunction.
    And,
    /// `[condition, then, otherwise]`, of any sort but `Bool`. The condition is no negation.
    If,

    /// Whether the argument has this symbol, which has arguments or is the head of a domain, at its root.
    HasHead(SymbolId),
    /// Whether the argument is of this sort, or of one below it.
    HasSort(SortId),
    /// One field of the argument. Its domain is the values with this head.
    Field(SymbolId, u16),
    /// The argument itself. Its domain is the values of the term's sort.
    Cast,

    /// A map or set with this head, whose every entry is known. See [`Entries`](super::Entries).
    Entries(SymbolId),
    /// Two or more maps that share no key, or sets that may overlap. Only the first can be
    /// [`Operator::Entries`], and the others ascend.
    Union,
    /// A list with this head, whose every item is known.
    Items(SymbolId),
    /// Two or more lists, strings or byte strings. None is empty or a concatenation, and no two neighbours
    /// are both literals or both [`Operator::Items`].
    Concat,
}
