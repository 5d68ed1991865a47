//! How a builtin is called: what it may ask of its backend, and how values become its typed arguments.

use std::borrow::Cow;
use std::ops::Range;

use dashu_int::IBig;

use super::{Hook, Outcome, Undefined, World};
use crate::value::{List, Map, Set};
use crate::{Signature, SymbolId, Value};

/// What a backend offers to builtins.
pub trait Context {
    fn signature(&self) -> &Signature;

    fn world(&mut self) -> &mut World;

    /// Builds an application of an `anywhere` symbol, trying its equations. `None` if one of them fails.
    fn apply(&mut self, symbol: SymbolId, arguments: Vec<Value>) -> Option<Value>;
}

/// A context without a backend, in which no equation is tried.
pub struct Standalone<'s> {
    pub signature: &'s Signature,
    pub world: World,
}

impl Context for Standalone<'_> {
    fn signature(&self) -> &Signature {
        self.signature
    }

    fn world(&mut self) -> &mut World {
        &mut self.world
    }

    fn apply(&mut self, symbol: SymbolId, arguments: Vec<Value>) -> Option<Value> {
        Some(Value::node(symbol, arguments))
    }
}

/// How a builtin uses an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// It only borrows it.
    Read,
    /// It consumes it, if it succeeds, and leaves the integer 0 in its place.
    Take,
}

/// The entry of a builtin: see [`Hook::call`].
pub type Function = fn(&mut dyn Context, SymbolId, &mut [Value]) -> Result<Value, Undefined>;

impl Hook {
    pub const fn arity(self) -> usize {
        self.parameters().len()
    }

    /// Evaluates an application of `symbol`, whose hook this is. A failure leaves every argument intact.
    ///
    /// ```
    /// use kcore::builtin::{Standalone, Undefined, World};
    /// use kcore::{Hook, Signature, SymbolId, Value};
    ///
    /// let context = &mut Standalone { signature: &Signature::default(), world: World::sealed() };
    /// let mut divide = |a: i32, b: i32| Hook::IntTdiv.call(context, SymbolId::INT, &mut [a.into(), b.into()]);
    /// assert_eq!(divide(-7, 2), Ok(Value::from(-3)));
    /// assert_eq!(divide(1, 0), Err(Undefined::DivisionByZero));
    /// ```
    #[inline]
    pub fn call(self, context: &mut dyn Context, symbol: SymbolId, arguments: &mut [Value]) -> Outcome {
        self.function()(context, symbol, arguments)
    }
}

/// One application of a hooked symbol.
pub(super) struct Call<'c> {
    pub context: &'c mut dyn Context,
    pub symbol: SymbolId,
}

impl Call<'_> {
    /// The head of the builtin data of the symbol's sort.
    pub fn result_head(&self) -> Outcome<SymbolId> {
        let signature = self.context.signature();
        signature.sorts[signature.symbols[self.symbol].sort].head.ok_or(Undefined::IllSorted)
    }

    /// K's label for the head of `value`.
    pub fn label(&self, value: &Value) -> &str {
        &self.context.signature().symbols[value.head()].name
    }
}

/// A type in which a function can receive an argument that it only reads.
pub(super) trait Argument<'v>: Sized {
    fn read(value: &'v Value) -> Outcome<Self>;
}

macro_rules! arguments {
    ($($type:ty: |$value:ident| $read:expr;)*) => {$(
        impl<'v> Argument<'v> for $type {
            #[inline]
            fn read($value: &'v Value) -> Outcome<Self> {
                $read.ok_or(Undefined::IllSorted)
            }
        }
    )*};
}

arguments! {
    &'v Value: |value| Some(value);
    bool: |value| value.as_bool();
    Cow<'v, IBig>: |value| value.as_int();
    &'v str: |value| value.as_str();
    &'v [u8]: |value| value.as_bytes();
    &'v Map: |value| Some(value.as_map());
    &'v Set: |value| Some(value.as_set());
    &'v List: |value| Some(value.as_list());
}

/// An index or a length, given as an integer or an unsigned machine integer. One too large for memory is
/// `usize::MAX`.
impl Argument<'_> for usize {
    #[inline]
    fn read(value: &Value) -> Outcome<usize> {
        match value.as_small_int() {
            Some(number) => number.try_into().map_err(|_| Undefined::Negative),
            None => wide_index(value),
        }
    }
}

fn wide_index(value: &Value) -> Outcome<usize> {
    match value.as_int() {
        Some(number) if *number < IBig::ZERO => Err(Undefined::Negative),
        Some(_) => Ok(usize::MAX),
        None => Ok(value.mint_bits().try_into().unwrap_or(usize::MAX)),
    }
}

/// The `length` positions from `start` on, if they are all among the first `available`.
#[inline]
pub(super) fn span(start: usize, length: usize, available: usize) -> Outcome<Range<usize>> {
    let end = start.saturating_add(length);
    if end <= available { Ok(start..end) } else { Err(Undefined::IndexOutOfRange) }
}

/// What a function can return: anything that is a value, or that may be one.
pub(super) trait Answer {
    fn outcome(self) -> Outcome;
}

impl<T: Into<Value>> Answer for T {
    #[inline]
    fn outcome(self) -> Outcome {
        Ok(self.into())
    }
}

impl<T: Into<Value>> Answer for Outcome<T> {
    #[inline]
    fn outcome(self) -> Outcome {
        self.map(Into::into)
    }
}

/// Makes [`Hook`] from the rows of the table.
macro_rules! hooks {
    (@pass Read $argument:expr) => { super::call::Argument::read($argument)? };
    (@pass Take $argument:expr) => { $argument };
    (@function $($path:ident)::+ $([$call:ident])? ($($passing:ident),*)) => {
        |_context, _symbol, arguments| {
            const PARAMETERS: &[super::Passing] = &[$(super::Passing::$passing),*];
            super::require(arguments.len() == PARAMETERS.len(), super::Undefined::IllSorted)?;
            $(let $call = &mut super::Call { context: _context, symbol: _symbol };)?
            let mut _rest = arguments.iter_mut();
            let result = super::call::Answer::outcome(super::$($path)::+(
                $($call,)? $(hooks!(@pass $passing _rest.next().ok_or(super::Undefined::IllSorted)?)),*
            ))?;
            for (index, passing) in PARAMETERS.iter().enumerate() {
                if *passing == super::Passing::Take {
                    arguments[index] = crate::Value::default();
                }
            }
            Ok(result)
        }
    };
    ($(
        $variant:ident $name:literal $($path:ident)::+ $([$call:ident])? ($($passing:ident),*)
        $($impure:ident)?;
    )*) => {
        /// A builtin function.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum Hook {
            $($variant,)*
        }

        static FUNCTIONS: [super::Function; Hook::ALL.len()] =
            [$(hooks!(@function $($path)::+ $([$call])? ($($passing),*)),)*];

        impl Hook {
            pub const ALL: &[Hook] = &[$(Hook::$variant,)*];

            /// The builtin that `hook(name)` means.
            pub fn from_name(name: &str) -> Option<Hook> {
                match name {
                    $($name => Some(Hook::$variant),)*
                    _ => None,
                }
            }

            pub const fn name(self) -> &'static str {
                match self {
                    $(Hook::$variant => $name,)*
                }
            }

            /// How each argument is passed.
            pub const fn parameters(self) -> &'static [super::Passing] {
                match self {
                    $(Hook::$variant => &[$(super::Passing::$passing),*],)*
                }
            }

            /// Whether a call has no effect, and the same result whenever the arguments are the same.
            pub const fn is_pure(self) -> bool {
                match self {
                    $(Hook::$variant => <[&str]>::is_empty(&[$(stringify!($impure))?]),)*
                }
            }

            #[inline]
            pub fn function(self) -> super::Function {
                FUNCTIONS[self as usize]
            }
        }
    };
}

/// Defines the four order tests from one function that gives an `Ordering`, or an `Option` of one.
macro_rules! comparisons {
    ([$less:ident, $at_most:ident, $greater:ident, $at_least:ident] $parameters:tt => $order:expr) => {
        comparisons!($less $parameters $order, is_lt);
        comparisons!($at_most $parameters $order, is_le);
        comparisons!($greater $parameters $order, is_gt);
        comparisons!($at_least $parameters $order, is_ge);
    };
    ($name:ident $parameters:tt $order:expr, $test:ident) => {
        #[inline]
        pub fn $name $parameters -> super::Outcome<bool> {
            Ok(Option::<std::cmp::Ordering>::from($order).is_some_and(std::cmp::Ordering::$test))
        }
    };
}
