//! Where a running machine keeps each part of the configuration. Generated code and the runtime share it.

use kcore::{Id, SortId, SymbolId, Table, id};
use serde::{Deserialize, Serialize};

id!(pub StackId);

/// Each stack's top travels in a register, so there are only a few.
pub const MAX_STACKS: usize = 3;

/// Items that can be pushed after a check against a stack's limit.
pub const STACK_SLACK: usize = 64;

/// The most items of a stack that speculative code takes for granted.
pub const DEEPEST_ASSUMED: usize = 24;

/// The tag of the first word of a flat frame, which also holds its head and, as payload, its arity.
pub const FRAME_TAG: u64 = 0b011;

/// What a failed lookup gives. It is no value.
pub const ABSENT: u64 = FRAME_TAG;

/// How a variable, an argument, a slot or a stack's item holds its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Representation {
    Value,
    /// The bits of a machine integer.
    Bits {
        head: SymbolId,
        width: u32,
    },
    /// An address or a count.
    Raw,
}

impl Representation {
    pub fn words(self) -> usize {
        match self {
            Representation::Bits { width, .. } => width.div_ceil(64) as usize,
            Representation::Value | Representation::Raw => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slot {
    /// In words, from the start of the state.
    pub offset: usize,
    pub representation: Representation,
    pub sort: SortId,
}

/// A cons-list kept as an array whose last item is the list's first. What lies beyond the array is an
/// ordinary value, the stack's *base*, which is how a captured continuation is shared.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stack {
    pub cons: SymbolId,
    pub sort: SortId,
    pub item_sort: SortId,
    pub representation: Representation,
    /// Words for each item.
    pub stride: usize,
    /// How many items a step rule can need to know of, which is one more than it spells out. Refilling brings this many items into the array.
    pub depth: usize,
    /// The constructors that always lie in the array as flat frames: a header, then the fields. Sorted.
    pub flat: Vec<SymbolId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    Slot(Slot),
    Stack(StackId),
    /// A cell, which is never allocated. It has a place for each argument.
    Cell {
        symbol: SymbolId,
        arguments: Vec<Place>,
    },
    Focus(Box<Focus>),
}

/// A map or set of cells with one entry, typically the running thread, taken out and unpacked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Focus {
    /// False when the map is empty, and then `entry` holds nothing.
    pub present: Slot,
    pub entry: Place,
    pub others: Slot,
    /// A map's entry has the content of its first cell as its key. A set's is its own key, so a step can
    /// make it equal to one of the others.
    pub is_set: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    pub root: Place,
    pub stacks: Table<StackId, Stack>,
    /// The size of the state.
    pub words: usize,
}

impl Layout {
    pub fn focus(&self) -> Option<&Focus> {
        self.root.focus()
    }
}

impl Place {
    /// The place of the content of the leaf cell `leaf`, unless that is optional or repeated.
    pub(crate) fn content(&self, leaf: SymbolId) -> Option<&Place> {
        match self {
            Place::Cell { symbol, arguments } if *symbol == leaf => arguments.first(),
            Place::Cell { arguments, .. } => arguments.iter().find_map(|place| place.content(leaf)),
            Place::Slot(_) | Place::Stack(_) | Place::Focus(_) => None,
        }
    }

    fn focus(&self) -> Option<&Focus> {
        match self {
            Place::Focus(focus) => Some(focus),
            Place::Cell { arguments, .. } => arguments.iter().find_map(Place::focus),
            Place::Slot(_) | Place::Stack(_) => None,
        }
    }
}

/// The words that come before the slots in the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// The rest of the machine, which only the runtime reads.
    Host,
    Heap,
    /// Recursion is refused below this address.
    RecursionLimit,
    /// The rule that made the latest call.
    Caller,
    /// The steps left, when they are counted.
    Fuel,
    /// Whether a test since the focus last moved or stepped has read anything outside it.
    LookedOutside,
    /// The polls left until fused code next looks for specialised code.
    Countdown,
    /// The looks that have failed since the last that did not.
    Misses,
    /// The table that it looks in, or null.
    Entrances,
    /// Just past a stack's last item. It is up to date only outside generated code.
    Top(StackId),
    Bottom(StackId),
    /// Pushing past it calls [`Routine::Settle`](crate::Routine::Settle).
    Limit(StackId),
    Base(StackId),
}

impl Register {
    pub const COUNT: usize = 9 + 4 * MAX_STACKS;

    #[inline]
    pub fn offset(self) -> usize {
        match self {
            Register::Host => 0,
            Register::Heap => 1,
            Register::RecursionLimit => 2,
            Register::Caller => 3,
            Register::Fuel => 4,
            Register::LookedOutside => 5,
            Register::Countdown => 6,
            Register::Misses => 7,
            Register::Entrances => 8,
            Register::Top(stack) => 9 + 4 * stack.index(),
            Register::Bottom(stack) => 10 + 4 * stack.index(),
            Register::Limit(stack) => 11 + 4 * stack.index(),
            Register::Base(stack) => 12 + 4 * stack.index(),
        }
    }
}
