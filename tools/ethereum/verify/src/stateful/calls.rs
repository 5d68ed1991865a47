//! The calls of an entry, as requests with unknown senders, values and inputs.

use alloy_dyn_abi::Specifier;
use alloy_json_abi::{Function, StateMutability};
use kcore::Diagnostic;
use kite_symbolic::rewrite::State;
use kite_symbolic::term::Term;

use super::explorer::Explorer;
use super::targets::{Entry, Targets};
use crate::abi::{Range, SELECTOR};
use crate::arguments::{Encoder, Encoding};
use crate::words::{WORD, slice, to_bytes, two_to};

/// A function with more words of arguments than this takes them from unknown bytes.
const MOST_NAMED_WORDS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inputs {
    /// What the ABI allows.
    WellFormed,
    /// Any bytes after the selector, and any value.
    Any,
}

/// Who makes a call.
pub enum Caller {
    /// Any sender, in a transaction of its own.
    Sender,
    /// This stranger, or else any, while the state waits for one.
    Stranger(Option<Term>),
}

impl Explorer<'_, '_> {
    /// Requests that between them cover the calls, each with the state to make it in.
    pub fn calls(
        &mut self,
        state: &State,
        (targets, entry): (&Targets, &Entry),
        caller: &Caller,
        inputs: Inputs,
    ) -> Result<Vec<(State, Term)>, Diagnostic> {
        let (algebra, to) = (self.algebra(), self.address(&entry.to));
        let from = match caller {
            Caller::Stranger(Some(address)) => address.clone(),
            _ => self.fresh_address("msg.sender"),
        };
        let wei = match inputs == Inputs::Any || entry.is_payable() {
            true => self.fresh_word("msg.value"),
            false => self.word(Term::int(0)),
        };
        let mut allowed = self.may_send(targets, &from);
        if let Caller::Stranger(None) = caller {
            let known =
                self.accounts(&state.term)?.into_keys().map(|it| algebra.equal(&from, &self.address(&it)));
            allowed = algebra.and(&allowed, &algebra.not(&algebra.any(known)));
        }
        let origin = self.fresh_address("tx.origin");
        let encodings =
            self.inputs(entry, inputs)?.into_iter().map(|Encoding { bytes, condition, .. }| {
                let (from, to, wei) = (from.clone(), to.clone(), wei.clone());
                let request = match caller {
                    Caller::Sender => self
                        .performing(self.names.requests.call_target, &[from, origin.clone(), to, wei, bytes]),
                    Caller::Stranger(_) => self.performing(self.symbols.call_back, &[from, to, wei, bytes]),
                };
                (self.restricted(state, &algebra.and(&allowed, &condition)), request)
            });
        Ok(encodings.collect())
    }

    fn may_send(&self, targets: &Targets, from: &Term) -> Term {
        let algebra = self.algebra();
        let is_among = |some: &[_]| algebra.any(some.iter().map(|it| algebra.equal(from, &self.address(it))));
        let is_chosen = if targets.senders.is_empty() { Term::TRUE } else { is_among(&targets.senders) };
        algebra.and(&is_chosen, &algebra.not(&is_among(&targets.excluded_senders)))
    }

    fn inputs(&self, entry: &Entry, inputs: Inputs) -> Result<Vec<Encoding>, Diagnostic> {
        let mut encoder = self.verifier.encoder(&self.rewriter.algebra);
        let abi = entry.contract.map(|contract| &contract.abi);
        Ok(match (entry.function, inputs) {
            (Some(function), Inputs::WellFormed) => encoder.call(function).map_err(Diagnostic::error)?,
            (Some(function), Inputs::Any) => self.any_arguments(&encoder, function),
            (None, Inputs::WellFormed) if abi.is_some_and(|abi| abi.fallback.is_none()) => {
                Vec::from_iter(abi.and_then(|abi| abi.receive).map(|_| encoder.plain(self.bytes(&[]))))
            }
            (None, _) => self.other_inputs(&encoder, entry),
        })
    }

    /// Arguments of a fixed size are words of their own, which the prover can tell apart more easily.
    fn any_arguments(&self, encoder: &Encoder, function: &Function) -> Vec<Encoding> {
        let selector = encoder.plain(self.bytes(function.selector().as_slice()));
        let (length, rest, _) = encoder.unknown_bytes("input", 1);
        let Some(count) = fixed_words(function).filter(|&count| 0 < count && count <= MOST_NAMED_WORDS)
        else {
            return vec![encoder.joined([&selector, &rest])];
        };
        let words: Vec<_> =
            (0..count).map(|_| encoder.scalar("argument", &Range::Unsigned { bits: 256 })).collect();
        let whole = encoder.joined([&selector].into_iter().chain(&words).chain([&rest]));
        let is_short = encoder.algebra.less(&length, &Term::int(WORD * count));
        vec![whole, self.provided(encoder.joined([&selector, &rest]), &is_short)]
    }

    /// Those that have no selector, and those with one that the contract lacks.
    fn other_inputs(&self, encoder: &Encoder, entry: &Entry) -> Vec<Encoding> {
        let (algebra, (length, rest, _)) = (encoder.algebra, encoder.unknown_bytes("input", 1));
        let number = self.number(&self.fresh_word("selector"));
        let word = self.word(algebra.multiply(&number, &two_to(8 * (WORD - SELECTOR))));
        let selector = slice(algebra, &to_bytes(algebra, &word), 0..SELECTOR);
        let functions = entry.contract.into_iter().flat_map(|contract| contract.abi.functions());
        let known =
            functions.map(|it| algebra.equal(&number, &Term::int(u32::from_be_bytes(it.selector().0))));
        let is_other =
            algebra.and(&algebra.less(&number, &two_to(8 * SELECTOR)), &algebra.not(&algebra.any(known)));
        let is_short =
            algebra.and(&algebra.less(&Term::int(0), &length), &algebra.less(&length, &Term::int(SELECTOR)));
        vec![
            encoder.plain(self.bytes(&[])),
            self.provided(encoder.joined([&encoder.plain(selector), &rest]), &is_other),
            self.provided(rest, &is_short),
        ]
    }

    fn provided(&self, encoding: Encoding, condition: &Term) -> Encoding {
        Encoding { condition: self.rewriter.algebra.and(&encoding.condition, condition), ..encoding }
    }
}

impl Entry<'_> {
    fn is_payable(&self) -> bool {
        self.function.is_none_or(|function| function.state_mutability == StateMutability::Payable)
    }
}

/// How many words the arguments have, if that is always the same.
fn fixed_words(function: &Function) -> Option<usize> {
    let kinds = function.inputs.iter().map(|input| input.resolve().ok().filter(|kind| !kind.is_dynamic()));
    kinds.map(|kind| Some(kind?.minimum_words())).try_fold(0_usize, |sum, words| sum.checked_add(words?))
}
