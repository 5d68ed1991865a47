//! Tells clients what is new: those who poll a filter, and those who have subscribed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use alloy_primitives::{B256, U256};
use alloy_rpc_types_eth::Filter;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::error::{Error, Result};
use crate::history::{Block, Signed};

const MOST_FILTERS: usize = 10_000;
/// A filter that is not polled for so long is removed.
const LIFETIME: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub enum News {
    Block(Arc<Block>),
    Pending(Signed),
}

#[derive(Clone)]
pub enum Interest {
    Blocks,
    Logs(Arc<Filter>),
    /// With those that have come since the last poll.
    Pending(Vec<B256>),
}

#[derive(Clone)]
pub struct Poll {
    pub interest: Interest,
    /// The first block that the client has not been told of.
    pub next_block: u64,
    last_used: Instant,
}

#[derive(Default)]
pub struct Feeds {
    filters: HashMap<U256, Poll>,
    installed: u64,
    /// What a slow one has yet to be sent is mostly references to blocks, which are kept anyway.
    subscribers: Vec<UnboundedSender<News>>,
}

impl Feeds {
    pub fn publish(&mut self, news: &News) {
        self.subscribers.retain(|subscriber| subscriber.send(news.clone()).is_ok());
        if let News::Pending(signed) = news {
            self.expire();
            for poll in self.filters.values_mut() {
                if let Interest::Pending(hashes) = &mut poll.interest {
                    hashes.push(signed.hash);
                }
            }
        }
    }

    /// The blocks after this one are gone, and those that take their numbers will be new.
    pub fn rewind(&mut self, height: u64) {
        self.filters.values_mut().for_each(|poll| poll.next_block = poll.next_block.min(height + 1));
    }

    pub fn subscribe(&mut self) -> UnboundedReceiver<News> {
        let (sender, receiver) = unbounded_channel();
        self.subscribers.retain(|subscriber| !subscriber.is_closed());
        self.subscribers.push(sender);
        receiver
    }

    pub fn install(&mut self, interest: Interest, next_block: u64) -> Result<U256> {
        self.expire();
        if self.filters.len() >= MOST_FILTERS {
            return Err(Error::over_limit(format!("there are already {MOST_FILTERS} filters")));
        }
        self.installed += 1;
        let id = U256::from(self.installed);
        self.filters.insert(id, Poll { interest, next_block, last_used: Instant::now() });
        Ok(id)
    }

    pub fn uninstall(&mut self, id: U256) -> bool {
        self.filters.remove(&id).is_some()
    }

    pub fn filter(&mut self, id: U256) -> Result<&mut Poll> {
        let poll = self.filters.get_mut(&id).ok_or_else(|| Error::refused("filter not found"))?;
        poll.last_used = Instant::now();
        Ok(poll)
    }

    fn expire(&mut self) {
        let now = Instant::now();
        self.filters.retain(|_, poll| now - poll.last_used < LIFETIME);
    }
}
