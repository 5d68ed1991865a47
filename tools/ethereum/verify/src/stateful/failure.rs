//! Finds the call that fails in the replay of a sequence.

use std::ptr;

use alloy_primitives::U256;
use kite_ethereum::Call;

use super::{CONSTRUCTOR, FALLBACK, Step};
use crate::names::Ending;
use crate::replay::Run;
use crate::report::panic_code;
use crate::{Kind, Test};

impl Run {
    pub fn fails(&self, test: &Test) -> bool {
        match test.kind {
            Kind::Assertions => self.failed_entry(test).is_some(),
            // It ends with a call to a target, which only an assertion fails.
            Kind::Invariant if self.witness.input.is_empty() => self.kind == Ending::Violated,
            kind => kind.is_failed_by(self.kind),
        }
    }

    /// The call of the last transaction in which an assertion of the function that is checked fails. It is the
    /// transaction's own, or one that an attacker makes.
    pub fn failed_entry(&self, test: &Test) -> Option<usize> {
        let calls = &self.transactions.last().filter(|_| test.kind == Kind::Assertions)?.calls;
        let is_attacker = |call: &Call| {
            self.witness
                .steps
                .iter()
                .any(|step| matches!(step, Step::Plant { address, .. } if *address == call.to))
        };
        let has_failed = |call: &Call| match call.parent {
            None => self.kind == Ending::Violated,
            Some(parent) => {
                let is_assertion = panic_code(&call.output) == Some(U256::ONE)
                    || call.status.as_deref() == Some("InvalidOpcode");
                is_attacker(&calls[parent]) && !call.is_success && is_assertion
            }
        };
        let is_checked = |call: &Call| {
            let named =
                test.contract.abi.functions().find(|it| call.input.starts_with(it.selector().as_slice()));
            ptr::eq(test.function, if call.is_creation { &*CONSTRUCTOR } else { named.unwrap_or(&FALLBACK) })
        };
        calls.iter().position(|call| has_failed(call) && is_checked(call))
    }
}
