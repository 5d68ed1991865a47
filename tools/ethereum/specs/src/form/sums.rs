//! The sums of a monitored contract's mappings, as ghosts that each store keeps up to date.

use super::{Access, Builder, Event, Expression, OWN, Pattern, Place, Type, Variable};

#[derive(Default)]
pub struct Sums<'s>(Vec<Sum<'s>>);

struct Sum<'s> {
    name: String,
    entries: Pattern<'s>,
    kind: Type,
    ghost: Variable,
}

impl<'s> Sums<'s> {
    /// The position of a state variable's sum. `None` unless it maps words to integers.
    pub fn follow(&mut self, out: &mut Builder, name: &str, mapping: Place<'s>) -> Option<usize> {
        if let Some(known) = self.0.iter().position(|sum| sum.name == name) {
            return Some(known);
        }
        let (key, is_mapping) = (mapping.key_type(out)?, mapping.field("length").is_none());
        let mut entries = Pattern::new(mapping);
        entries.descend(&key).filter(|_| is_mapping)?;
        let kind =
            entries.place.value_type(out).filter(|it| matches!(it, Type::Unsigned(_) | Type::Signed(_)))?;
        self.0.push(Sum { name: name.to_owned(), entries, kind, ghost: out.ghost() });
        Some(self.0.len() - 1)
    }

    /// Each with whether it is never negative.
    pub fn ghosts(&self) -> Vec<(Variable, bool)> {
        self.0.iter().map(|sum| (sum.ghost, matches!(sum.kind, Type::Unsigned(_)))).collect()
    }

    /// Writes the handler. No unsigned entry is above its sum, which is all that a proof learns of the others.
    pub fn finish(self, out: &mut Builder) -> Vec<(Variable, bool)> {
        let handler = out.apart(|out| {
            out.when(Access::Account.fact().equals(OWN.into()), |out| {
                let what =
                    "the sum of a mapping, in code that stores to a slot in a way that cannot be followed,";
                out.when(Access::IsStore.fact().and(Access::Hashes.fact().is(-1)), |out| {
                    out.refuse(what, None)
                });
                for sum in &self.0 {
                    let [first, second] = sum.entries.conditions();
                    out.when(first, |out| out.when(second, |out| sum.on_access(out)));
                }
            });
        });
        if !self.0.is_empty() {
            out.handle(Event::Access, handler);
        }
        self.ghosts()
    }
}

impl Sum<'_> {
    fn on_access(&self, out: &mut Builder) {
        let [old, new] =
            [Access::Old, Access::New].map(|it| self.entries.place.value(&self.kind, it.fact()).single());
        if let Type::Unsigned(_) = self.kind {
            out.assume(old.clone().at_most(self.ghost.into()));
        }
        let changed = Expression::from(self.ghost).plus(new).minus(old);
        out.when(Access::IsStore.fact(), |out| out.assign(self.ghost, changed));
    }
}
