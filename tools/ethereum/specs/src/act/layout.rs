//! Where the variables of a specification lie in storage, and the words that they make there.

use alloy_primitives::U256;
use kite_solidity::{Contract, StorageLayout};

use super::specification::{self, Variable};
use super::state::{Location, Lowering};
use super::syntax::Time;
use super::{Checked, error};
use crate::form::{Expression, Operator, Type, Value, two_to};

const WORD: usize = 32;

/// A compiled contract, with the slot and the offset of each variable that is specified.
pub struct Layout<'p> {
    pub contract: &'p Contract,
    places: Vec<(U256, usize)>,
}

fn size(kind: &Type) -> usize {
    match *kind {
        Type::Bool => 1,
        Type::Address => 20,
        Type::Unsigned(bits) | Type::Signed(bits) => bits / 8,
        Type::FixedBytes(size) => size,
        _ => WORD,
    }
}

impl<'p> Layout<'p> {
    /// Any places that do not overlap would do for a proof. They are the compiler's if it gave a layout, and else those
    /// that Solidity gives to such declarations.
    pub fn new(specified: &specification::Contract, contract: &'p Contract) -> Checked<Layout<'p>> {
        let places = match contract.storage_layout() {
            Some(layout) => looked_up(specified, layout)?,
            None => packed(&specified.variables),
        };
        Ok(Layout { contract, places })
    }
}

/// By name, or in order if there are as many and the names differ.
fn looked_up(specified: &specification::Contract, layout: &StorageLayout) -> Checked<Vec<(U256, usize)>> {
    let named = |variable: &Variable| layout.variables.iter().find(|it| it.label == variable.name);
    let is_in_order = layout.variables.len() == specified.variables.len()
        && specified.variables.iter().any(|it| named(it).is_none());
    let place = |(index, variable): (usize, &Variable)| {
        let (name, contract) = (&variable.name, &specified.name.text);
        let Some(found) = (if is_in_order { layout.variables.get(index) } else { named(variable) }) else {
            return error(variable.span, format!("the compiled `{contract}` has no `{name}` in storage"));
        };
        let levels =
            std::iter::successors(layout.type_of(&found.type_id), |it| layout.type_of(it.value.as_ref()?));
        if let levels @ [outermost, ..] = &levels.take(variable.keys.len() + 2).collect::<Vec<_>>()[..]
            && (levels.len() != variable.keys.len() + 1
                || levels[variable.keys.len()].bytes != U256::from(size(&variable.kind)))
        {
            return error(
                variable.span,
                format!("the compiled `{contract}` has `{} {}`", outermost.label, found.label),
            );
        }
        Ok((found.slot, found.offset.into()))
    };
    specified.variables.iter().enumerate().map(place).collect()
}

fn packed(variables: &[Variable]) -> Vec<(U256, usize)> {
    let mut taken = 0_usize;
    let place = |variable: &Variable| {
        let size = if variable.keys.is_empty() { size(&variable.kind) } else { WORD };
        let start = if taken % WORD + size > WORD { taken.next_multiple_of(WORD) } else { taken };
        taken = start + size;
        (U256::from(start / WORD), start % WORD)
    };
    variables.iter().map(place).collect()
}

impl Lowering<'_, '_> {
    fn places<'l>(&self, layouts: &'l [Layout], location: &Location) -> &'l [(U256, usize)] {
        &layouts[self.instances[location.instance].contract].places
    }

    pub fn slot(&self, layouts: &[Layout], location: &Location) -> Expression {
        let first = self.places(layouts, location)[location.variable].0.into();
        location.keys.iter().zip(&self.declared(location).keys).fold(first, |slot, (key, kind)| {
            let key =
                if kind.is_bytes() { key.clone() } else { Value::new(kind.clone(), key.clone()).encoding() };
            Operator::Hash.of([key.followed_by(slot.word())])
        })
    }

    /// That of a location's slot, which has its neighbours too.
    pub fn word(&mut self, layouts: &[Layout], location: &Location, time: Time) -> Checked<Expression> {
        let (places, mut word) = (self.places(layouts, location), Expression::number(0));
        for (variable, &(_, offset)) in
            places.iter().enumerate().filter(|it| it.1.0 == places[location.variable].0)
        {
            let is_own = variable == location.variable;
            let part = if is_own {
                location.clone()
            } else {
                self.location(location.instance, variable, location.span)
            };
            let (kind, value) = (&self.declared(&part).kind, self.read(&part, time)?);
            let bits = match *kind {
                Type::Bool => value.flag(),
                Type::Signed(bits) => value.modulo(two_to(bits)),
                _ if kind.is_bytes() => {
                    self.out.refuse("a string in storage, in a claim about bytecode,", location.span);
                    Expression::number(0)
                }
                _ => value,
            };
            word = bits.times(two_to(8 * offset)).plus(word);
        }
        Ok(word)
    }

    /// The address that a variable holds in some storage.
    pub fn stored_address(&self, layouts: &[Layout], location: &Location, storage: Expression) -> Expression {
        let (slot, offset) = self.places(layouts, location)[location.variable];
        storage.slot(slot.into()).over(two_to(8 * offset)).modulo(two_to(160))
    }
}
