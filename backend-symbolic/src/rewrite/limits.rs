//! The limits that make every proof end.

use std::fmt;
use std::time::{Duration, Instant};

use kcore::Hook;
use kcore::value::View;
use serde::{Deserialize, Serialize};

use super::{Halt, Halting, Rewriter};
use crate::term::Term;

/// What a term's node takes, with its share of the tables around it.
pub(super) const BYTES_PER_NODE: usize = 160;
/// The clock and the memory are looked at once in so many steps and calls.
const TICKS_PER_CHECK: u32 = 64;
/// They are looked at in every one on a term of more than this size.
const LARGE_TERM: u32 = 1 << 10;
/// The stack grows by a segment whenever less than the margin is left. The solver runs in the margin.
const STACK_MARGIN: usize = 1 << 20;
const STACK_SEGMENT: usize = 1 << 24;

/// The most bytes or items of a value, and the greatest [`size_operand`], after [`Rewriter::allow_calls`].
pub(crate) const SMALL: usize = 1024;

/// The position of the number in proportion to which a builtin's result grows.
pub(crate) fn size_operand(hook: Hook) -> Option<usize> {
    match hook {
        Hook::BytesInt2bytes | Hook::ListMake => Some(0),
        Hook::IntPow | Hook::IntShl | Hook::BytesPadLeft | Hook::BytesPadRight => Some(1),
        Hook::IntBitRange | Hook::IntSignExtendBitRange => Some(2),
        _ => None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// On all branches together.
    pub steps: u64,
    pub branches: u64,
    /// How often one path may split on a condition.
    pub depth: u32,
    /// How deeply calls may nest. A function may call itself last a hundred times as often.
    pub recursion: usize,
    pub time: Option<Duration>,
    /// In bytes, as estimated from the number of terms.
    pub memory: usize,
    /// How many races the solvers get on a question that decides the verdict.
    pub solver_rounds: u32,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            steps: 20_000_000,
            branches: 1_000_000,
            depth: 500,
            recursion: 100_000,
            time: Some(Duration::from_secs(300)),
            memory: 2 << 30,
            solver_rounds: 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Steps,
    Branches,
    Depth,
    Recursion,
    Time,
    Memory,
    Interrupted,
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Limit::Steps => "the limit on steps was reached",
            Limit::Branches => "the limit on branches was reached",
            Limit::Depth => "a path keeps splitting, as a loop without an invariant does",
            Limit::Recursion => "a function recurses too deeply, and may never end",
            Limit::Time => "the time limit was reached",
            Limit::Memory => "the memory limit was reached",
            Limit::Interrupted => "it was interrupted",
        })
    }
}

impl Rewriter<'_> {
    /// Counts a small piece of work.
    #[inline]
    pub(super) fn tick(&mut self) -> Halting<()> {
        self.ticks = self.ticks.wrapping_add(1);
        if self.ticks.is_multiple_of(TICKS_PER_CHECK) { self.check_limits() } else { Ok(()) }
    }

    /// Once [`Rewriter::allow_calls`] has set a budget of calls, no single one may take long.
    pub(super) fn check_size(&self, hook: Hook, arguments: &[Term]) -> Halting<()> {
        let is_large = |(position, argument): (usize, &Term)| match argument
            .as_literal()
            .map(|value| value.view(self.signature()))
        {
            Some(View::Int(number)) if size_operand(hook) == Some(position) => *number > SMALL.into(),
            Some(View::Int(number)) => size_of_val(number.as_sign_words().1) > SMALL,
            Some(View::String(text)) => text.len() > SMALL,
            Some(View::Bytes(bytes)) => bytes.len() > SMALL,
            _ => argument.as_items().is_some_and(|items| items.len() > SMALL),
        };
        match self.last_tick.is_some() && arguments.iter().enumerate().any(is_large) {
            true => Err(Halt::Limit(Limit::Memory)),
            false => Ok(()),
        }
    }

    /// Allows about so many more steps and calls, on small values.
    pub(crate) fn allow_calls(&mut self, count: u32) {
        (self.ticks, self.last_tick) = (0, Some(count));
    }

    /// A term that is large may be doubling with each step, so the limits cannot wait.
    #[inline]
    pub(super) fn check_growth(&self, term: &Term) -> Halting<()> {
        if term.size() > LARGE_TERM { self.check_limits() } else { Ok(()) }
    }

    /// Its limits, less the time that has gone by.
    pub fn remaining_limits(&self) -> Limits {
        Limits {
            time: self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())),
            ..self.limits
        }
    }

    pub fn check_limits(&self) -> Halting<()> {
        if self.last_tick.is_some_and(|last| self.ticks > last) {
            return Err(Halt::Limit(Limit::Steps));
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Halt::Limit(Limit::Time));
        }
        if self.solver.is_interrupted() {
            return Err(Halt::Limit(Limit::Interrupted));
        }
        if Term::live_nodes().saturating_mul(BYTES_PER_NODE) > self.limits.memory {
            return Err(Halt::Limit(Limit::Memory));
        }
        Ok(())
    }
}

/// Does `action` with room on the stack. Every recursion whose depth a term decides goes through it.
#[inline]
pub(crate) fn with_room<T>(action: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_MARGIN, STACK_SEGMENT, action)
}
