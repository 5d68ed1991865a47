//! The functions that generated code calls. Each takes the state and then words, and returns a word.

use std::mem::ManuallyDrop;

use dashu_int::IBig;
use kcore::value::{Heap, List, Map, Set};
use kcore::{RuleId, SymbolId, Value};

use crate::stack::{self, Top};
use crate::state::Host;
use crate::{ABSENT, Cause, Failure, Register, Wide, wide};

/// A value that the code keeps its reference to.
type Borrowed = ManuallyDrop<Value>;

/// Where a builtin is called, and what it is to do beyond its own work.
#[derive(Clone, Copy)]
pub struct CallSite {
    pub symbol: SymbolId,
    pub rule: RuleId,
    /// A bit for each argument that the builtin only reads, and that is to be released afterwards.
    pub released: u16,
}

impl CallSite {
    const SYMBOL_BITS: u32 = SymbolId::LIMIT.ilog2();

    pub fn pack(self) -> u64 {
        u64::from(self.rule.0) << 32
            | u64::from(self.released) << CallSite::SYMBOL_BITS
            | u64::from(self.symbol.0)
    }

    fn unpack(word: u64) -> CallSite {
        let symbol = SymbolId(word as u32 % SymbolId::LIMIT as u32);
        CallSite {
            symbol,
            rule: RuleId((word >> 32) as u32),
            released: (word as u32 >> CallSite::SYMBOL_BITS) as u16,
        }
    }
}

/// What a routine can return.
trait Word {
    fn word(self) -> u64;
}

macro_rules! words {
    ($($type:ty: |$this:pat_param| $word:expr;)*) => {$(
        impl Word for $type {
            #[inline]
            fn word(self) -> u64 {
                let $this = self;
                $word
            }
        }
    )*};
}

words! {
    (): |()| 0;
    bool: |truth| truth.into();
    usize: |number| number as u64;
    Top: |address| address as u64;
    Value: |value| value.into_raw();
    Option<&Value>: |value| value.map_or(ABSENT, Value::raw);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trait {
    /// It need not be called if its result is not used.
    Pure,
    /// Its result is borrowed from its first argument.
    Lends,
    /// It reads items of a stack that the code has not loaded.
    ReadsStack,
    /// It frees values in the state that the code may have borrowed.
    DiscardsState,
}

/// Declares the routines. One consumes exactly its arguments of the type `Value`.
macro_rules! routines {
    ($host:ident; $($(#[$meta:meta])* $name:ident($($argument:ident: $type:ty),*) $($traits:ident)* => $body:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        pub enum Routine {
            $($(#[$meta])* $name,)*
        }

        impl Routine {
            pub fn name(self) -> &'static str {
                match self {
                    $(Routine::$name => concat!("kite.", stringify!($name)),)*
                }
            }

            pub fn consumes(self, index: usize) -> bool {
                let consumed: &[bool] = match self {
                    $(Routine::$name => &[$(std::mem::needs_drop::<$type>()),*],)*
                };
                consumed[index]
            }

            fn traits(self) -> &'static [Trait] {
                match self {
                    $(Routine::$name => &[$(Trait::$traits),*],)*
                }
            }
        }

        fn routine(name: &str) -> Option<*const ()> {
            $(if name == Routine::$name.name() {
                #[allow(non_snake_case, reason = "a profile shows the routine's name")]
                unsafe extern "C" fn $name(state: *mut u64, $($argument: $type),*) -> u64 {
                    // SAFETY: generated code passes its state, whose register points to the host, and
                    // arguments as each routine's description says.
                    unsafe {
                        let $host = &mut *(*state.add(Register::Host.offset()) as *mut Host);
                        let _ = &$host;
                        Word::word($body)
                    }
                }
                return Some($name as *const ());
            })*
            None
        }
    };
}

routines! { host;
    Allocate(words: usize) => Heap::allocate(words).cast::<u64>();
    Retain(value: Borrowed) => Value::clone(&value);
    Release(value: Value) => drop(value);
    Equal(a: Borrowed, b: Borrowed) Pure => a == b;
    Less(a: Borrowed, b: Borrowed) Pure => a.as_int() < b.as_int();
    /// Takes a packed [`CallSite`], and as many arguments as its symbol has.
    Builtin(site: u64, arguments: *mut Value) => {
        let CallSite { symbol, rule, mut released } = CallSite::unpack(site);
        let arity = host.theory.signature.symbols[symbol].arguments.len();
        let result = host.builtin(symbol, rule, std::slice::from_raw_parts_mut(arguments, arity));
        while released != 0 {
            arguments.add(released.trailing_zeros() as usize).drop_in_place();
            released &= released - 1;
        }
        result
    };
    /// This and the next never return.
    NoMatch(symbol: u32, arguments: *const Value) => fail(host, Cause::NoMatch, SymbolId(symbol), arguments);
    TooDeep(symbol: u32, arguments: *const Value) => fail(host, Cause::TooDeep, SymbolId(symbol), arguments);
    /// The address of better code for the function, or null.
    Upgrade(symbol: u32) => host.upgrade.as_mut().map_or(0, |upgrade| upgrade.address(SymbolId(symbol)));
    /// A poll has found no entrance. This gives the address of specialised code, or null.
    Visit(subject: u64, counter: u64) => {
        host.watcher.as_mut().map_or(0, |watcher| watcher.visit(&mut host.store, subject, counter))
    };
    /// This rule is about to apply.
    Observe(rule: u32) => host.observation.iter_mut().for_each(|seen| seen.record(&host.theory, RuleId(rule)));
    /// Whether a rule with a breakpoint has applied.
    HasHit() => host.observation.as_ref().is_some_and(|seen| seen.hit.is_some());
    Report(answer: Value) => host.answers.push(answer);
    Successor(rule: u32, configuration: Value) => host.successors.add(RuleId(rule), configuration, &mut host.world);
    CountSuccessors() => host.successors.found.len();

    Arithmetic256(operation: Wide, operands: *mut [[u64; 4]; 2]) => wide::apply::<256, 4>(operation, &mut *operands);
    Arithmetic512(operation: Wide, operands: *mut [[u64; 8]; 2]) => wide::apply::<512, 8>(operation, &mut *operands);
    Integer(word: u64, is_signed: u64) Pure => if is_signed == 0 { Value::from(IBig::from(word)) } else { IBig::from(word as i64).into() };
    /// The low bits of an integer, in two's complement.
    LowWord(integer: Borrowed) Pure => {
        integer.as_int().and_then(|integer| usize::try_from(&*integer & IBig::from(u64::MAX)).ok()).unwrap_or(0)
    };
    /// Gives the same byte string with one owner.
    Unshare(bytes: Value) Pure => edit(bytes, |bytes: &mut Value| _ = bytes.as_bytes_mut());
    /// This and the next two take byte strings, and ranges that the code has checked.
    Slice(bytes: Borrowed, start: usize, end: usize) Pure => Value::bytes(&bytes.as_bytes().unwrap_or_default()[start..end]);
    Pad(bytes: Value, length: usize, byte: usize) Pure => edit(bytes, |bytes: &mut Value| bytes.pad_bytes(length, byte as u8));
    Overwrite(bytes: Value, start: usize, source: Borrowed) Pure => edit(bytes, |bytes: &mut Value| {
        let source = source.as_bytes().unwrap_or_default();
        bytes.as_bytes_mut().unwrap_or_default()[start..][..source.len()].copy_from_slice(source);
    });

    /// In a map or a set. It gives [`ABSENT`] for a missing key.
    Lookup(map: Borrowed, key: Borrowed) Pure Lends => map.as_map().get(&key);
    Update(map: Value, key: Value, value: Value) Pure => edit(map, |map: &mut Map| drop(map.insert(key, value)));
    /// A set that has the element is left alone, since changing one that is shared would copy it.
    Insert(set: Value, element: Value) Pure => {
        if set.as_set().contains(&element) { set } else { edit(set, |set: &mut Set| _ = set.insert(element)) }
    };
    Remove(map: Value, key: Borrowed) Pure => edit(map, |map: &mut Map| drop(map.remove(&key)));
    MapSize(map: Borrowed) Pure => map.as_map().len();
    KeyAt(map: Borrowed, index: usize) Pure Lends => map.as_map().nth(index).map(|entry| entry.0);
    ValueAt(map: Borrowed, index: usize) Pure Lends => map.as_map().nth(index).map(|entry| entry.1);
    ListSize(list: Borrowed) Pure => list.as_list().len();
    /// A negative index counts from the end.
    ListItem(list: Borrowed, index: isize) Pure Lends => {
        list.as_list().get(if index < 0 { list.as_list().len().wrapping_add_signed(index) } else { index as usize })
    };
    /// The list is shorter than its limit.
    Push(list: Value, item: Value) Pure => edit(list, |list: &mut List| list.push_back(item));
    Trim(list: Value, front: usize, back: usize) Pure => edit(list, |list: &mut List| list.trim(front, back));

    BoxFrame(item: Top) Pure ReadsStack => stack::copy_item(item);
    DropFrame(item: Top) DiscardsState => stack::drop_item(item);
    Spread(item: Top, value: Borrowed) => stack::spread(item, &value);
    Capture(id: usize, top: Top) Pure ReadsStack => host.store.array_at(&host.code.layout, id).capture(top);
    /// This and the next two return the new top, with slack above it.
    Settle(id: usize, top: Top) => host.store.array_at(&host.code.layout, id).settle(top);
    Reset(id: usize, top: Top, list: Value) DiscardsState => host.store.array_at(&host.code.layout, id).reset(top, list);
    PushAll(id: usize, top: Top, items: Borrowed) => host.store.array_at(&host.code.layout, id).push_all(top, &items);
    /// This and the rest find and leave the tops in their registers.
    Refill() => host.code.layout.stacks.ids().for_each(|id| {
        let mut array = host.store.array(&host.code.layout, id);
        let top = array.refill(array.top());
        array.set(Register::Top, top);
    });
    /// Gives each stack the items and the room that speculative code assumes, and says whether any lacked them.
    Restock() => host.code.layout.stacks.ids().filter(|&id| host.store.array(&host.code.layout, id).restock()).count();
    Refocus(map: Value) DiscardsState => host.store.refocus(&host.code.layout, map);
    Schedule() => host.store.schedule(&host.code.layout);
    Rotate(priority: usize) => host.store.rotate(&host.code.layout, priority);
    /// A step has changed entries other than the focus.
    Forget() => host.store.schedule.forget();
}

/// # Safety
///
/// `arguments` has a value for each argument of `function`.
unsafe fn fail(host: &mut Host, cause: Cause, function: SymbolId, arguments: *const Value) {
    let (arity, rule) =
        (host.theory.signature.symbols[function].arguments.len(), *host.store.register(Register::Caller));
    // SAFETY: the caller vouches for the arguments.
    let call = Value::node(function, unsafe { std::slice::from_raw_parts(arguments, arity) }.iter().cloned());
    host.fail(Failure { call, cause, rule: RuleId(rule as u32) })
}

#[inline]
fn edit<C: From<Value> + Into<Value>>(value: Value, change: impl FnOnce(&mut C)) -> Value {
    let mut collection = C::from(value);
    change(&mut collection);
    collection.into()
}

impl Routine {
    pub fn is_pure(self) -> bool {
        self.traits().contains(&Trait::Pure)
    }

    pub fn lends(self) -> bool {
        self.traits().contains(&Trait::Lends)
    }

    pub fn reads_stack(self) -> bool {
        self.traits().contains(&Trait::ReadsStack)
    }

    pub fn discards_state(self) -> bool {
        self.traits().contains(&Trait::DiscardsState)
    }
}

/// The address of the function that compiled code knows by this name.
pub(crate) fn address(name: &str) -> Option<usize> {
    routine(name).map(|function| function as usize)
}
