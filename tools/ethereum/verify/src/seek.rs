//! Asks the prover for the inputs that take a deployed function along each of its paths.

use std::ops::ControlFlow;
use std::rc::Rc;

use alloy_json_abi::{Function, StateMutability};
use kcore::{Diagnostic, Value};
use kite_ethereum::{Accounts, Block, Fork, Transaction, terms};
use kite_symbolic::proof::{self, Judge};
use kite_symbolic::rewrite::{Halting, Instances, Limits, Rewriter, Rules, State};

use crate::arguments::Encoder;
use crate::fixture::requesting;
use crate::names::Names;
use crate::words::unsigned;

/// The places of the value and the data among the fields of a transaction.
const VALUE: usize = 5;
const DATA: usize = 6;

/// A moment at which to make a call. The call gives the sender, the recipient and the gas.
pub struct Occasion<'a> {
    pub fork: &'a Fork,
    pub block: &'a Block,
    pub accounts: &'a Accounts,
    pub call: Transaction,
}

/// A state's values are its input and the wei that it sends.
struct Sampler<'a> {
    call: &'a Transaction,
    found: &'a mut dyn FnMut(Transaction) -> ControlFlow<()>,
    is_done: bool,
}

impl Judge for Sampler<'_> {
    fn accepts(&mut self, rewriter: &mut Rewriter, state: &State) -> Halting<bool> {
        let model =
            Instances::new(state.path.clone(), state.values.to_vec()).next(rewriter).and_then(Result::ok);
        let call = model.and_then(|model| {
            let [data, value] = &model[..] else { return None };
            let (data, value) =
                (terms::read_bytes(&data.to_value()?)?, terms::read_quantity(&value.to_value()?)?);
            Some(Transaction { data, value, ..self.call.clone() })
        });
        self.is_done = call.is_some_and(|call| (self.found)(call).is_break());
        Ok(!self.is_done)
    }

    fn refutes(&mut self, _: &mut Rewriter, _: &State) -> Halting<bool> {
        Ok(self.is_done)
    }
}

/// `rules` are as for a [`Verifier`](crate::Verifier). What is found is only a candidate, which should be run.
pub fn seek(
    (rules, limits): (&Rules, &Limits),
    Occasion { fork, block, accounts, call }: &Occasion,
    function: &Function,
    found: &mut dyn FnMut(Transaction) -> ControlFlow<()>,
) -> Result<(), Diagnostic> {
    let (names, mut rewriter) = (Names::of(rules.theory)?, Rewriter::for_proof(rules, None, limits));
    let unexpected =
        || Diagnostic::error("the definition's first configuration is not one that calls can start from");
    let mut entries = Vec::new();
    for (address, account) in &accounts.0 {
        let account =
            rewriter.evaluate_value(&names.evm.account(account))?.to_value().ok_or_else(unexpected)?;
        entries.push((names.evm.address(address), account));
    }
    let fork = names.fork(&fork.name)?;
    let mut term =
        rewriter.evaluate_value(&Value::node(rules.theory.configuration.initializer, [names.call(&[])]))?;
    for (cell, content) in
        names.evm.block(block).into_iter().chain([(names.evm.accounts, terms::map(entries)), fork])
    {
        term = rewriter.with_cell(&term, cell, rewriter.algebra.value(&content)).ok_or_else(unexpected)?;
    }

    let algebra = rewriter.algebra.clone();
    let mut fields: Vec<_> =
        names.evm.transaction(call).fields().iter().map(|field| algebra.value(field)).collect();
    fields[VALUE] = match function.state_mutability {
        StateMutability::Payable => unsigned(&algebra, &algebra.fresh("value", names.word)),
        _ => algebra.value(&0_usize.into()),
    };
    let mut encoder = Encoder {
        algebra: &algebra,
        word: names.word,
        declarations: None,
        longest: 1,
        short: None,
        is_bounded: false,
    };
    let mut starts = Vec::new();
    for input in encoder.call(function).map_err(Diagnostic::error)? {
        fields[DATA] = input.bytes.clone();
        let request =
            algebra.construct(names.evm.trial, &[algebra.construct(names.evm.transaction, &fields)]);
        let first = State::new(term.clone(), Rc::new([input.bytes, fields[VALUE].clone()]));
        let mut start = requesting(&rewriter, &names, &first, &request);
        rewriter.restrict(&mut start, &input.condition);
        starts.push(start);
    }
    proof::prove_from(rewriter, starts, &mut Sampler { call, found, is_done: false }, None, &mut ());
    Ok(())
}
