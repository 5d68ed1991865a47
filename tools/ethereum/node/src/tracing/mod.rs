//! Runs a transaction again, on a copy of the definition that reports what it does.

mod accesses;
mod calls;
mod steps;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use alloy_eips::BlockId;
use alloy_primitives::Bytes;
use kcore::Value;
use kite_ethereum::{Draft, Engine, HISTORY_MODULE, Receipt, TRACE_MODULE, Transaction};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Node;
use crate::error::{Error, Result};
use crate::history::Block;
use crate::methods::Answer;
use crate::replica::Replica;
use crate::simulation::Question;
use crate::workers::Worker;

/// What a copy of the definition reports.
#[derive(Clone, Copy)]
pub enum Detail {
    Steps,
    Calls,
}

impl Detail {
    pub fn modules(self) -> &'static [&'static str] {
        match self {
            Detail::Steps => &[TRACE_MODULE, "evm/node/steps.md"],
            Detail::Calls => &[HISTORY_MODULE],
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    tracer: Option<String>,
    tracer_config: Option<calls::Options>,
    #[serde(flatten)]
    steps: steps::Options,
}

pub enum Subject {
    /// With its index in the block.
    Mined(Arc<Block>, usize),
    Call(Box<Question>, BlockId),
}

type Listener = Box<dyn FnMut(&Value)>;

pub struct Tracer<'n> {
    replica: Replica<'n>,
    /// There is none while the accounts are brought up to the transaction.
    listener: Rc<RefCell<Option<Listener>>>,
}

impl<'n> Tracer<'n> {
    fn start(node: &'n Node, detail: Detail) -> Result<Tracer<'n>> {
        let listener = Rc::new(RefCell::new(None::<Listener>));
        let heard = listener.clone();
        let evm = node.tracer(detail)?.start_observed(move |event| {
            heard.borrow_mut().iter_mut().for_each(|listener| listener(event))
        })?;
        Ok(Tracer { replica: Replica::new(evm, &node.fork, node.chain_id)?, listener })
    }

    fn engine(&self) -> &'n Engine {
        self.replica.evm.engine()
    }

    fn prepare(&mut self, node: &Node, subject: Subject) -> Result<(Draft, Transaction)> {
        match subject {
            Subject::Mined(block, index) => {
                let draft =
                    self.replica.replay(&node.version(block.header.parent_hash.into())?, &block, index)?;
                Ok((draft, block.transactions[index].signed.transaction()))
            }
            Subject::Call(question, id) => {
                let draft = self.replica.tip(&node.version(id)?)?.reopen();
                question.pose(node, &mut self.replica.evm, draft).map(|call| (call.draft, call.transaction))
            }
        }
    }

    fn run(&mut self, draft: &mut Draft, transaction: &Transaction, listener: Listener) -> Result<Receipt> {
        self.listener.replace(Some(listener));
        let applied = self.replica.evm.apply(draft, transaction, Bytes::new());
        self.listener.take();
        applied?.map(|inclusion| inclusion.receipt).map_err(Error::rejected)
    }
}

impl<'n> Worker<'n> {
    /// Traces the subject, and then each of the `later` transactions.
    pub fn trace(
        &mut self,
        subject: Subject,
        later: &[Transaction],
        options: &Options,
    ) -> Result<Vec<Box<RawValue>>> {
        let detail = match options.tracer.as_deref() {
            None | Some("" | "structLogger") => Detail::Steps,
            Some("callTracer") => Detail::Calls,
            Some(other) => {
                let other = other.escape_debug();
                return Err(Error::invalid(format!(
                    "there is no tracer `{other:.40}`: name `callTracer`, or none"
                )));
            }
        };
        let (node, tracer) = (self.node, self.tracer(detail)?);
        let (mut draft, first) = tracer.prepare(node, subject)?;
        let traces = std::iter::once(&first).chain(later).map(|transaction| match detail {
            Detail::Steps => steps::trace(tracer, &mut draft, transaction, options.steps),
            Detail::Calls => {
                calls::trace(tracer, &mut draft, transaction, options.tracer_config.unwrap_or_default())
            }
        });
        traces.collect()
    }

    pub fn access_list(&mut self, question: Question, id: BlockId) -> Answer {
        let (node, tracer) = (self.node, self.tracer(Detail::Steps)?);
        let (draft, transaction) = tracer.prepare(node, Subject::Call(Box::new(question), id))?;
        accesses::list(tracer, &draft, transaction)
    }

    fn tracer(&mut self, detail: Detail) -> Result<&mut Tracer<'n>> {
        let slot = &mut self.tracers[detail as usize];
        let tracer = slot.take().map_or_else(|| Tracer::start(self.node, detail), Ok)?;
        Ok(slot.insert(tracer))
    }
}
