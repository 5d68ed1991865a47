//! What a specialised function knows of the state at its start.

use kcore::{Literal, SymbolId};
use kite_runtime::{PartId, Place, Site};

use super::knowledge::Held;
use super::partial::{Depth, Form};
use super::speculation::Assumption;
use super::step::State;
use super::{Partial, Translator};
use crate::plan::{Control, Fetch};

/// The most items under a term that a point knows of.
const MOST_BELOW: usize = 8;

/// The state is complete in memory, whatever is known of it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Point {
    pub site: Site,
    /// The items under a term, from the top down. Only a point without any can be entered from general code.
    pub below: Vec<Item>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Item {
    Part(PartId),
    Literal(Literal),
    Node(SymbolId, Vec<Item>),
}

impl Point {
    pub fn at(site: Site) -> Point {
        Point { site, below: Vec::new() }
    }
}

impl Translator<'_> {
    pub fn know_position(&mut self, fetch: &Fetch, site: Site) {
        let counter = self.partial(Form::Literal(Literal::Int(site.counter.unwrap_or(0).into())));
        let (code, old, small) =
            (self.part(site.subject), self.partial(Form::Slot(fetch.counter)), self.boxed(counter));
        self.code = Some((code, site.subject));
        self.origins.extend([(fetch.code, code), (fetch.counter, counter)]);
        self.known.vars.insert((old, Held::Small), small);
    }

    pub fn know_items(&mut self, top: Depth, point: &Point) {
        for (depth, item) in [&Item::Part(point.site.subject)].into_iter().chain(&point.below).enumerate() {
            let (at, item) = (Depth { depth, ..top }, self.of_item(item));
            let (tail, stored) = (self.partial(Form::Tail(at)), self.partial(Form::Item(at)));
            self.known.unpack(tail, self.plan.heads.only(SymbolId::THEN));
            self.known.heads.insert(stored, self.heads(item));
            self.items.insert(at, item);
        }
        self.assume(top.stack, Assumption::Items(1 + point.below.len()));
    }

    pub fn point_of(&mut self, control: &Control, state: &State) -> Option<Point> {
        let list = self.content(state, &Place::Stack(control.stack))?;
        let (top, mut rest) = self.first_item(control.stack, list)?;
        let Form::Part(subject) = *self.form(top) else { return None };
        let mut point = Point::at(Site { subject, counter: None });
        while point.below.len() < MOST_BELOW
            && let Some((next, under)) = self.first_item(control.stack, rest)
            && let Some(item) = self.to_item(next, MOST_BELOW)
        {
            point.below.push(item);
            rest = under;
        }
        Some(point)
    }

    fn to_item(&self, partial: Partial, levels: usize) -> Option<Item> {
        Some(match self.form(partial) {
            Form::Part(id) => Item::Part(*id),
            Form::Literal(literal) => Item::Literal(literal.clone()),
            Form::Node(symbol, fields) => {
                let levels = levels.checked_sub(1)?;
                Item::Node(
                    *symbol,
                    fields.iter().map(|&field| self.to_item(field, levels)).collect::<Option<_>>()?,
                )
            }
            _ => return None,
        })
    }

    fn of_item(&mut self, item: &Item) -> Partial {
        match item {
            Item::Part(id) => self.part(*id),
            Item::Literal(literal) => self.partial(Form::Literal(literal.clone())),
            Item::Node(symbol, fields) => {
                let fields = fields.iter().map(|field| self.of_item(field)).collect();
                self.partial(Form::Node(*symbol, fields))
            }
        }
    }

    /// A known integer or machine integer that could be a position.
    pub fn as_number(&self, partial: Partial) -> Option<i64> {
        match self.form(partial) {
            Form::Literal(Literal::Int(number)) => i32::try_from(number).ok().map(i64::from),
            Form::Literal(Literal::MInt { bits, .. }) => i32::try_from(bits).ok().map(i64::from),
            _ => None,
        }
    }
}
