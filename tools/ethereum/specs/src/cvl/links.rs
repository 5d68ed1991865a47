//! `links` blocks, which say what contracts some variables hold.

use super::lowering::{Checked, Lowering, Term, error};
use super::syntax::{self, Binary, Form};
use crate::form::{Expression, LINKED, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linking {
    /// Storage is arbitrary, and a link to one contract is written there, so that a proof knows the address.
    Store,
    Assume,
}

/// The contract that a path starts from, and whether some index on it is `_`.
fn root(path: &syntax::Expression) -> (Option<&str>, bool) {
    match &*path.form {
        Form::Field(owner, _) => root(owner),
        Form::Index(owner, index) => {
            let (name, is_wild) = root(owner);
            (name, is_wild || index.as_ref().is_some_and(|it| it.as_name() == Some("_")))
        }
        _ => (path.as_name(), false),
    }
}

impl<'a> Lowering<'a> {
    /// Those of one member's variables, each with the contract or the list that it may hold.
    fn links_of(&mut self, member: usize) -> Checked<Vec<[&'a syntax::Expression; 2]>> {
        let mut links = Vec::new();
        for link in &self.specification.links {
            let Form::Binary(Binary::Implies, path, targets) = &*link.form else {
                return error(link.span, "expected `contract.variable => contract`");
            };
            let (holder, is_wild) = root(path);
            let Some(holder) = holder.and_then(|name| self.member(name)) else {
                return error(path.span, "expected a variable of a contract");
            };
            if is_wild {
                self.out.refuse("a link for every index", path.span);
            } else if holder == member {
                links.push([path, targets]);
            }
        }
        Ok(links)
    }

    pub fn link(&mut self, member: usize, linking: Linking) -> Checked<()> {
        self.links_of(member)?
            .into_iter()
            .try_for_each(|[path, targets]| self.link_path(path, targets, linking))
    }

    /// All of a member's storage but its linked variables, which code may have changed since the start.
    pub fn havoc_unlinked(&mut self, member: usize) -> Checked<()> {
        let mut kept = Vec::new();
        for [path, _] in self.links_of(member)? {
            if let Term::Place(place) = self.term(path)? {
                let held = self.value_as(path, &Type::Address)?;
                kept.push((place, self.out.keep_value(held)));
            }
        }
        self.out.havoc_unlinked(member);
        kept.iter().for_each(|(place, held)| self.out.write(place, held));
        Ok(())
    }

    fn link_path(
        &mut self,
        path: &syntax::Expression,
        targets: &syntax::Expression,
        linking: Linking,
    ) -> Checked<()> {
        let targets =
            if let Form::List(items) = &*targets.form { items } else { std::slice::from_ref(targets) };
        let address = |target: &syntax::Expression| match target.as_name().and_then(|name| self.member(name))
        {
            Some(member) => Ok(self.address(member)),
            None => error(target.span, "expected a contract"),
        };
        let targets = targets.iter().map(address).collect::<Checked<Vec<_>>>()?;
        if let (Term::Place(place), [only], Linking::Store) = (self.term(path)?, &targets[..], linking) {
            self.out.write(&place, &Value::new(Type::Address, only.clone()));
        }
        self.out.trust(LINKED);
        let held = self.value_as(path, &Type::Address)?.single();
        self.out.assume(Expression::any(targets.into_iter().map(|it| it.equals(held.clone()))));
        Ok(())
    }
}
