//! What to do about arguments of any length. They are first taken as they are. If that settles nothing, each short
//! length is tried by itself, which leaves only words unknown: that still finds a violation, or else gives a bound.

use std::time::Instant;

use kcore::Diagnostic;
use kite_symbolic::proof::Observer;
use kite_symbolic::rewrite::Limits;

use crate::abi::Type;
use crate::fixture::Fixture;
use crate::{Finding, Test, Verdict, Verifier};

/// The share of a test's time that lengths are left open for.
const OPEN_SHARE: f64 = 0.7;
/// The second attempt takes the first of these that gives no more shapes than the next.
const CHOICES: [Short; 5] =
    [Short::new(65, 4), Short::new(33, 3), Short::new(12, 2), Short::new(4, 2), Short::new(1, 1)];
const MOST_SHAPES: usize = 200;

/// The greatest lengths.
#[derive(Clone, Copy)]
pub struct Short {
    pub bytes: usize,
    pub items: usize,
}

impl Short {
    const fn new(bytes: usize, items: usize) -> Short {
        Short { bytes, items }
    }

    /// `None` if no argument of the test has a length, or too many have.
    fn of(test: &Test) -> Option<Short> {
        let arguments = Type::Tuple(Type::fields(&test.function.inputs, None).ok()?);
        CHOICES.into_iter().find(|&short| (2..=MOST_SHAPES).contains(&short.shapes(&arguments)))
    }

    fn shapes(self, kind: &Type) -> usize {
        let row =
            |item, length: usize| self.shapes(item).saturating_pow(length.try_into().unwrap_or(u32::MAX));
        match kind {
            Type::Word(_) => 1,
            Type::Bytes => self.bytes + 1,
            Type::Array(item) => {
                (0..=self.items).map(|length| row(item, length)).fold(0, usize::saturating_add)
            }
            Type::FixedArray(item, length) => row(item, *length),
            Type::Tuple(fields) => {
                fields.iter().map(|(_, field)| self.shapes(field)).fold(1, usize::saturating_mul)
            }
        }
    }

    pub fn bound(self) -> String {
        format!(
            "bytes and strings were given at most {} bytes, and arrays at most {} items",
            self.bytes, self.items
        )
    }
}

impl Verifier<'_> {
    pub(crate) fn prove_for_lengths(
        &self,
        fixture: &Fixture,
        test: &Test,
        observer: &mut dyn Observer,
    ) -> Result<Finding, Diagnostic> {
        let (start, limits, short) = (Instant::now(), self.settings.limits, Short::of(test));
        let share = if short.is_some() { OPEN_SHARE } else { 1.0 };
        let first = Limits { time: limits.time.map(|time| time.mul_f64(share)), ..limits };
        let open = self.prove(fixture, test, None, &first, observer)?.finding;
        if open.verdict != Verdict::Unknown || short.is_none() {
            return Ok(open);
        }
        let rest = Limits { time: limits.time.map(|time| time.saturating_sub(start.elapsed())), ..limits };
        let mut closed = self.prove(fixture, test, short, &rest, observer)?.finding;
        if let Some((bound, why)) = closed.reason.as_mut().zip(open.reason.as_ref()) {
            *bound = format!("{bound}; with any length, {why}");
        }
        Ok(if matches!(closed.verdict, Verdict::Violated | Verdict::Bounded) { closed } else { open })
    }
}
