//! `eth_subscribe`: sends a client each new header, log or transaction.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::Poll;

use alloy_rpc_types_eth::Filter;
use jsonrpsee::server::{IdProvider, PendingSubscriptionSink};
use jsonrpsee::types::{Params, SubscriptionId};

use crate::error::{Error, Result};
use crate::feeds::News;
use crate::methods::{Answer, Parameters, answer, views};
use crate::workers::Workers;

/// Clients expect an id to be a quantity.
#[derive(Debug, Default)]
pub struct Ids(AtomicU64);

impl IdProvider for Ids {
    fn next_id(&self) -> SubscriptionId<'static> {
        format!("{:#x}", (1 << 124) + u128::from(self.0.fetch_add(1, Ordering::Relaxed))).into()
    }
}

enum Topic {
    Headers,
    Logs(Box<Filter>),
    Hashes,
    Transactions,
}

impl Topic {
    fn parse(parameters: &Params) -> Result<Topic> {
        let mut parameters = Parameters::parse(parameters.as_str())?;
        match parameters.take::<String>()?.as_str() {
            "newHeads" => Ok(Topic::Headers),
            "logs" => Ok(Topic::Logs(parameters.take::<Option<_>>()?.unwrap_or_default())),
            "newPendingTransactions" if parameters.take::<Option<bool>>()? == Some(true) => {
                Ok(Topic::Transactions)
            }
            "newPendingTransactions" => Ok(Topic::Hashes),
            _ => Err(Error::invalid("subscribe to `newHeads`, `logs` or `newPendingTransactions`")),
        }
    }

    fn messages(&self, news: &News) -> Vec<Answer> {
        match (self, news) {
            (Topic::Headers, News::Block(block)) => vec![answer(views::header(block))],
            (Topic::Logs(filter), News::Block(block)) => views::logs(block, filter).map(answer).collect(),
            (Topic::Hashes, News::Pending(signed)) => vec![answer(signed.hash)],
            (Topic::Transactions, News::Pending(signed)) => vec![answer(views::pending(signed))],
            _ => Vec::new(),
        }
    }
}

pub async fn serve(
    parameters: Params<'static>,
    pending: PendingSubscriptionSink,
    workers: Arc<Workers>,
    _: jsonrpsee::Extensions,
) {
    let topic = match Topic::parse(&parameters) {
        Ok(topic) => topic,
        Err(error) => return pending.reject(error).await,
    };
    let mut feed = workers.node.feeds().subscribe();
    let Ok(sink) = pending.accept().await else { return };
    let mut closed = pin!(sink.closed());
    while let Some(news) = std::future::poll_fn(|context| match closed.as_mut().poll(context) {
        Poll::Ready(()) => Poll::Ready(None),
        Poll::Pending => feed.poll_recv(context),
    })
    .await
    {
        for message in topic.messages(&news).into_iter().flatten() {
            if sink.send(message).await.is_err() {
                return;
            }
        }
    }
}
