//! The time of the next block, which tests move at will.

use std::time::SystemTime;

use crate::error::{Error, Result};

/// In seconds since 1970. Each block is later than the last, unless a test says otherwise.
#[derive(Clone, Copy)]
pub struct Clock {
    /// How far ahead of the system's clock this one is.
    offset: i128,
    /// The part of that which tests have asked for, and not gained by mining quickly.
    added: u64,
    /// No block is earlier than this.
    floor: u64,
    next: Option<u64>,
    /// The time between any two blocks, in place of what has passed.
    pub interval: Option<u64>,
}

pub fn system_time() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs())
}

impl Clock {
    pub fn starting_at(time: u64) -> Clock {
        let mut clock = Clock { offset: 0, added: 0, floor: 0, next: None, interval: None };
        clock.set(time);
        clock
    }

    pub fn now(&self) -> u64 {
        (i128::from(system_time()) + self.offset).clamp(self.floor.into(), u64::MAX.into()) as u64
    }

    pub fn offset(&self) -> i128 {
        self.offset
    }

    pub fn next_block(&self) -> u64 {
        let regular = self.interval.map(|interval| self.floor.saturating_add(interval));
        self.next.or(regular).unwrap_or_else(|| self.now().max(self.floor.saturating_add(1)))
    }

    /// It may go back, even before the latest block.
    pub fn set(&mut self, time: u64) {
        self.offset = i128::from(time) - i128::from(system_time());
        (self.floor, self.next) = (time, None);
    }

    /// Goes on from a time that it showed earlier, as if none had passed since.
    pub fn resume(&mut self, time: u64) {
        self.offset = i128::from(time) - i128::from(system_time());
    }

    /// Gives all the seconds that have been added so far.
    pub fn advance(&mut self, seconds: u64) -> u64 {
        self.offset += i128::from(seconds);
        self.added = self.added.saturating_add(seconds);
        self.added
    }

    pub fn fix_next_block(&mut self, time: u64) -> Result<()> {
        if time < self.floor {
            let previous = self.floor;
            return Err(Error::invalid(format!(
                "{time} is lower than the previous block's timestamp, {previous}"
            )));
        }
        self.next = Some(time);
        Ok(())
    }

    /// After a block whose time was chosen, or is ahead, the clock goes on from there.
    pub fn note_block(&mut self, time: u64) {
        if self.next.is_some() || time > self.now() {
            self.set(time);
        }
        self.floor = time;
    }
}
