//! The parsing algorithm: Earley's, in its left-corner form, with one token of lookahead.
//!
//! Nothing is predicted item by item. A rule starts only once its first token or operand is there, and
//! only if a precomputed set says that something waiting at that position can begin with it.
//!
//! Right recursion would cost a chain of completions at every token. So when a long chain leads nowhere,
//! its links are remembered as dead for that lookahead, and the next chain stops at the first of them.

use std::collections::hash_map::Entry;

use kcore::Id;
use rustc_hash::{FxHashMap, FxHashSet};

use super::narrowing::Narrowing;
use super::scanner::{Token, TokenKind};
use super::tables::{RuleId, SlotId, Start, Symbol, Tables, WantId};

/// No item: what comes before the first operand that has text.
pub const NONE: u32 = u32::MAX;
/// In place of a child: the operand has no text.
pub const EMPTY: u32 = u32::MAX - 1;

/// The links that any text may use, and that each token adds. Only a very ambiguous text needs more.
pub const BASE_BUDGET: usize = 4_000_000;
const BUDGET_PER_TOKEN: usize = 32;

/// A text of more tokens than this gets predictions of its own. The unit tests' short texts try both ways.
const LONG_TEXT: usize = if cfg!(test) { 4 } else { 200 };

/// More completions than this at one token are searched for dead ones.
const LONG_CHAIN: usize = 4;

/// A rule, read up to `slot`, over the tokens from `origin` to `end`.
#[derive(Clone, Copy)]
pub struct Item {
    pub slot: SlotId,
    pub origin: u32,
    pub end: u32,
    link: Link,
}

/// One way to read an item's last operand so far: as `child`, after the item `previous`.
#[derive(Clone, Copy)]
pub struct Link {
    pub previous: u32,
    pub child: u32,
    /// The next way, in [`Chart::other_links`].
    other: u32,
}

const NO_LINK: Link = Link { previous: NONE, child: NONE, other: NONE };

#[derive(Default)]
pub struct Chart {
    pub items: Vec<Item>,
    other_links: Vec<Link>,
    /// The item that has read the whole text.
    pub root: u32,
}

impl Chart {
    pub fn links(&self, item: u32) -> impl Iterator<Item = Link> {
        let first = self.items.get(item as usize).map(|item| item.link).filter(|link| link.child != NONE);
        std::iter::successors(first, |link| self.other_links.get(link.other as usize).copied())
    }
}

pub enum Failure {
    Unexpected(usize),
    TooAmbiguous(usize),
}

struct Run<'t> {
    tables: &'t Tables,
    narrowing: Option<Narrowing<'t>>,
    chart: Chart,
    budget: usize,
    position: u32,
    lookahead: TokenKind,
    /// The items before an operand: those of each position together, and ordered by want.
    waiting: Vec<(WantId, u32)>,
    /// Where each position's part of `waiting` starts.
    waiting_starts: Vec<u32>,
    /// The items at this position that are still to be looked at.
    agenda: Vec<u32>,
    /// The items at this position that the lookahead continues.
    scanning: Vec<u32>,
    /// The items that an operand ending at this position has made.
    made: FxHashMap<(SlotId, u32), u32>,
    /// How many waiting items were completed at this position.
    completions: usize,
    /// Items that lead nowhere before a token.
    dead: FxHashSet<(SlotId, u32, TokenKind)>,
}

/// It may use `budget` links, and some more for each token.
pub fn parse(tables: &Tables, start: Start, tokens: &[Token], budget: usize) -> Result<Chart, Failure> {
    let attempt = |narrowing| {
        let mut run = Run { narrowing, ..Run::new(tables, start, tokens.len(), budget) };
        run.read(tokens.iter().map(|token| token.kind))?;
        run.chart.root = run.scanning[0];
        Ok(run.chart)
    };
    if tokens.len() <= LONG_TEXT {
        return attempt(None);
    }
    attempt(Some(Narrowing::new(tables, tokens))).map_err(|early| match early {
        // A rule whose last token is missing was not even begun, and the fault is further on.
        Failure::Unexpected(_) => {
            attempt(None).err().filter(|late| matches!(late, Failure::Unexpected(_))).unwrap_or(early)
        }
        Failure::TooAmbiguous(_) => early,
    })
}

/// The items with which parsing could go on after `tokens`.
pub fn continuations(tables: &Tables, start: Start, tokens: &[Token]) -> Vec<Item> {
    let mut run = Run::new(tables, start, tokens.len(), BASE_BUDGET);
    let _stops_at_any = run.read(tokens.iter().map(|token| token.kind).chain([TokenKind::ANY]));
    let last = run.waiting_starts.iter().rev().nth(1).map_or(0, |&start| start as usize);
    let items = run.waiting[last..].iter().map(|&(_, item)| item).chain(run.scanning.iter().copied());
    items.map(|item| run.chart.items[item as usize]).collect()
}

impl<'t> Run<'t> {
    fn new(tables: &'t Tables, start: Start, length: usize, budget: usize) -> Self {
        let items = vec![Item { slot: start.0, origin: 0, end: 0, link: NO_LINK }];
        Run {
            tables,
            narrowing: None,
            chart: Chart { items, ..Chart::default() },
            budget: (budget + BUDGET_PER_TOKEN * length).min(i32::MAX as usize),
            position: 0,
            lookahead: TokenKind::END,
            waiting: Vec::new(),
            waiting_starts: vec![0],
            agenda: vec![0],
            scanning: Vec::new(),
            made: FxHashMap::default(),
            completions: 0,
            dead: FxHashSet::default(),
        }
    }

    /// Reads up to the last token, and leaves in `scanning` the items that it continues.
    fn read(&mut self, kinds: impl Iterator<Item = TokenKind>) -> Result<(), Failure> {
        let mut kinds = kinds.peekable();
        while let Some(kind) = kinds.next() {
            self.lookahead = kind;
            self.close()?;
            let is_read = match kinds.peek() {
                Some(&following) => self.scan(following),
                None => !self.scanning.is_empty(),
            };
            if !is_read {
                return Err(Failure::Unexpected(self.position as usize));
            }
            self.position += 1;
        }
        Ok(())
    }

    /// Finds all the items that end at this position.
    fn close(&mut self) -> Result<(), Failure> {
        let (first_item, first_waiting) = (self.chart.items.len(), self.waiting.len());
        while let Some(id) = self.agenda.pop() {
            let Item { slot, origin, .. } = self.chart.items[id as usize];
            match self.tables.slots[slot].next {
                Symbol::Token(_) => self.scanning.push(id),
                Symbol::End => self.complete(id, self.tables.slots[slot].rule, origin),
                Symbol::Want(want) => {
                    self.waiting.push((want, id));
                    if !self.tables.wants[want].empty.is_empty() {
                        self.advance(slot, origin, id, EMPTY);
                    }
                }
            }
            if self.chart.items.len() + self.chart.other_links.len() > self.budget {
                return Err(Failure::TooAmbiguous(self.position as usize));
            }
        }
        self.waiting[first_waiting..].sort_unstable();
        self.waiting_starts.push(self.waiting.len() as u32);
        if std::mem::take(&mut self.completions) > LONG_CHAIN {
            self.remember_dead(first_item, first_waiting);
        }
        self.made.clear();
        if self.made.capacity() > 1024 {
            // Clearing takes time in proportion to the capacity.
            self.made = FxHashMap::default();
        }
        Ok(())
    }

    /// Offers the finished item `child` to all that can take it as an operand.
    fn complete(&mut self, child: u32, rule: RuleId, origin: u32) {
        let tables = self.tables;
        let mut range = self.waiting_range(origin);
        while let Some(index) = range.next() {
            let (want, parent) = self.waiting[index];
            if tables.wants[want].accepts.contains(rule.index()) {
                let Item { slot, origin, .. } = self.chart.items[parent as usize];
                self.completions += usize::from(matches!(tables.slots[slot.next()].next, Symbol::End));
                self.advance(slot, origin, parent, child);
            } else {
                range.start += self.waiting[range.clone()].partition_point(|&(other, _)| other == want);
            }
        }
        for &(want, slot) in tables.infix_entries[self.lookahead].iter().chain(&tables.open_entries) {
            if tables.wants[want].accepts.contains(rule.index()) && self.is_predicted(slot, origin) {
                self.advance(slot, origin, NONE, child);
            }
        }
    }

    /// Moves the dot at `slot` over the operand `child`.
    fn advance(&mut self, slot: SlotId, origin: u32, previous: u32, child: u32) {
        let slot = slot.next();
        let is_last = matches!(self.tables.slots[slot].next, Symbol::End);
        if !self.tables.can_continue(slot, self.lookahead)
            || (is_last && self.dead.contains(&(slot, origin, self.lookahead)))
        {
            return;
        }
        let Chart { items, other_links, .. } = &mut self.chart;
        match self.made.entry((slot, origin)) {
            Entry::Occupied(known) => {
                let first = &mut items[*known.get() as usize].link;
                let other = std::mem::replace(&mut first.other, other_links.len() as u32);
                other_links.push(Link { previous, child, other });
            }
            Entry::Vacant(vacant) => {
                self.agenda.push(*vacant.insert(items.len() as u32));
                items.push(Item {
                    slot,
                    origin,
                    end: self.position,
                    link: Link { previous, child, other: NONE },
                });
            }
        }
    }

    /// Moves items over the lookahead, and says whether there were any. Nothing points at an item that is
    /// before a token, so it moves in place.
    fn scan(&mut self, following: TokenKind) -> bool {
        let (tables, origin) = (self.tables, self.position);
        let mut is_read = !self.scanning.is_empty();
        for id in self.scanning.drain(..) {
            let item = &mut self.chart.items[id as usize];
            (item.slot, item.end) = (item.slot.next(), origin + 1);
            self.agenda.extend(tables.can_continue(item.slot, following).then_some(id));
        }
        for &slot in &tables.token_entries[self.lookahead] {
            if self.is_predicted(slot, origin) {
                is_read = true;
                if tables.can_continue(slot.next(), following) {
                    self.agenda.push(self.chart.items.len() as u32);
                    self.chart.items.push(Item { slot: slot.next(), origin, end: origin + 1, link: NO_LINK });
                }
            }
        }
        is_read
    }

    fn waiting_range(&self, position: u32) -> std::ops::Range<usize> {
        self.waiting_starts[position as usize] as usize..self.waiting_starts[position as usize + 1] as usize
    }

    fn is_predicted(&self, entry: SlotId, position: u32) -> bool {
        let rule = self.tables.slots[entry].rule.index();
        let mut waiting = &self.waiting[self.waiting_range(position)];
        while let [(want, _), rest @ ..] = waiting {
            let predicted = match &self.narrowing {
                Some(narrowing) => narrowing.prediction(*want),
                None => &self.tables.prediction(*want).rules,
            };
            if predicted.contains(rule) {
                return true;
            }
            waiting = &rest[rest.partition_point(|(other, _)| other == want)..];
        }
        false
    }

    /// Records the items of this position that no continuing item contains.
    fn remember_dead(&mut self, first_item: usize, first_waiting: usize) {
        let made = &self.chart.items[first_item..];
        let mut is_live = vec![false; made.len()];
        let waiting = self.waiting[first_waiting..].iter().map(|&(_, item)| item);
        self.agenda.extend(waiting.chain(self.scanning.iter().copied()));
        while let Some(id) = self.agenda.pop() {
            let mark = (id as usize).checked_sub(first_item).and_then(|index| is_live.get_mut(index));
            if mark.is_some_and(|mark| !std::mem::replace(mark, true)) {
                self.agenda.extend(self.chart.links(id).flat_map(|link| [link.previous, link.child]));
            }
        }
        let dead = made.iter().zip(is_live).filter(|(_, is_live)| !is_live);
        self.dead.extend(dead.map(|(item, _)| (item.slot, item.origin, self.lookahead)));
    }
}
