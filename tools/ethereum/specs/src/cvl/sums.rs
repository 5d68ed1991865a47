//! Sums of the entries of a ghost mapping. Each starts as any number, and every write changes it by as much as its entry.
//!
//! A proof holds of all such numbers. A run, though, is real only if the entries that it leaves unread can make up the
//! rest of the sum: there must be plenty of them, and nothing else may be said of them.

use dashu_int::IBig;
use itertools::Itertools;
use kcore::Span;

use super::ghosts::Ghost;
use super::lowering::{Checked, Lowering, Term, error};
use super::syntax::{self, Binary, Form, Parameter, Quantifier};
use crate::form::{Builder, Domain, Expression, Operator, Type, Value, Variable};

/// With so many keys, a run is far too short to read half of them.
const PLENTY: u64 = 1 << 32;

/// A way in which a property speaks of all the entries of a ghost.
#[derive(PartialEq)]
pub enum Survey {
    Quantifier,
    /// For each key, whether it ranges over that.
    Sum(Vec<bool>),
}

/// Those that a specification takes of one ghost.
#[derive(Clone, Default)]
pub struct Sums {
    all: Vec<Sum>,
    /// If no entry is negative, a table of those that have been read.
    seen: Option<Variable>,
}

/// Its variables are tables, by the keys that it does not range over, unless there are none.
#[derive(Clone)]
struct Sum {
    /// For each key, whether it ranges over that.
    is_over: Vec<bool>,
    total: Variable,
    /// That of the entries that have been read, which the total is no less than.
    counted: Option<Variable>,
}

impl Sums {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn variables_mut(&mut self) -> impl Iterator<Item = &mut Variable> {
        self.all
            .iter_mut()
            .flat_map(|sum| [&mut sum.total].into_iter().chain(&mut sum.counted))
            .chain(&mut self.seen)
    }
}

impl Sum {
    fn key(&self, keys: &[Expression]) -> Option<Expression> {
        Expression::key(
            &keys.iter().zip(&self.is_over).filter(|it| !it.1).map(|it| it.0.clone()).collect_vec(),
        )
    }
}

fn entry(table: Variable, key: Option<Expression>) -> Expression {
    key.map_or(table.into(), |key| Operator::Entry.of([table.into(), key]))
}

fn increase(out: &mut Builder, table: Variable, key: Option<Expression>, amount: Expression) {
    let more = entry(table, key.clone()).plus(amount);
    out.assign(table, key.map_or(more.clone(), |key| Operator::WithEntry.of([table.into(), key, more])));
}

/// What is indexed, and each index with the variable that it is, if any.
fn summed<'e>(
    variables: &'e [Parameter],
    body: &'e syntax::Expression,
) -> (&'e syntax::Expression, Vec<(&'e syntax::Expression, Option<&'e Parameter>)>) {
    let (mut indices, mut owner) = (Vec::new(), body);
    while let Form::Index(inner, Some(index)) = &*owner.form {
        let is_it =
            |it: &&Parameter| it.name.as_ref().is_some_and(|name| Some(&*name.text) == index.as_name());
        indices.insert(0, (index, variables.iter().find(is_it)));
        owner = inner;
    }
    (owner, indices)
}

impl<'a> Lowering<'a> {
    pub fn declare_sums(
        &mut self,
        ghost: &str,
        keys: &[Type],
        kind: &Type,
        fresh: fn(&mut Builder<'a>) -> Variable,
    ) -> Sums {
        let (mut shapes, mut is_unsigned) = (Vec::new(), matches!(kind, Type::Unsigned(_)));
        for sum in self.specification.sums.iter().filter(|_| kind.is_integer()) {
            let Form::Quantified(quantifier, variables, body) = sum else { continue };
            let (owner, indices) = summed(variables, body);
            let owner = if let Form::Marked(inner, _) = &*owner.form { inner } else { owner };
            if owner.as_name() == Some(ghost) && indices.len() == keys.len() {
                shapes.push(indices.iter().map(|it| it.1.is_some()).collect_vec());
                is_unsigned |= *quantifier == Quantifier::UnsignedSum && *kind == Type::Integer;
            }
        }
        if is_unsigned && *kind == Type::Integer {
            self.out.trust(format!("no entry of `{ghost}` is negative, since it has a `usum`"));
        }
        let seen = (is_unsigned && !shapes.is_empty()).then(|| fresh(&mut self.out));
        let sum = |is_over| Sum {
            is_over,
            total: fresh(&mut self.out),
            counted: seen.map(|_| fresh(&mut self.out)),
        };
        Sums { all: shapes.into_iter().unique().map(sum).collect(), seen }
    }

    pub fn havoc_sums(&mut self, ghost: &Ghost, label: &str) {
        ghost.sums.seen.into_iter().for_each(|seen| self.out.assign(seen, Operator::Empty.of([])));
        for Sum { is_over, total, counted } in &ghost.sums.all {
            let nothing = if is_over.contains(&false) {
                self.out.havoc(*total, "", Domain::Table, Vec::new());
                Operator::Empty.of([])
            } else {
                let label = if label.is_empty() { String::new() } else { format!("the sum of {label}") };
                self.out.havoc(*total, &label, Domain::Integer, Vec::new());
                Expression::number(0)
            };
            counted.iter().for_each(|&counted| self.out.assign(counted, nothing.clone()));
        }
    }

    /// An entry with this value has been read.
    pub fn count_entry(&mut self, sums: &Sums, keys: &[Expression], value: &Expression) {
        let Some((seen, key)) = sums.seen.zip(Expression::key(keys)) else { return };
        self.out.assume(Expression::number(0).at_most(value.clone()));
        let unseen = entry(seen, Some(key.clone())).is(0).choosing(value.clone(), Expression::number(0));
        for sum in &sums.all {
            let Some(counted) = sum.counted else { continue };
            increase(&mut self.out, counted, sum.key(keys), unseen.clone());
            self.out.assume(entry(counted, sum.key(keys)).at_most(entry(sum.total, sum.key(keys))));
        }
        self.out.assign(seen, Operator::WithEntry.of([seen.into(), key, Expression::number(1)]));
    }

    /// An entry that has just been read is written.
    pub fn change_sums(
        &mut self,
        ghost: &Ghost,
        keys: &[Expression],
        [old, new]: [Expression; 2],
        span: Span,
    ) {
        if ghost.sums.seen.is_some() && ghost.kind == Type::Integer {
            let message = format!("`{}` has a `usum`, and gets a negative entry", ghost.name);
            self.assert(Expression::number(0).at_most(new.clone()), message, span);
        }
        for sum in &ghost.sums.all {
            for table in [sum.total].into_iter().chain(sum.counted) {
                increase(&mut self.out, table, sum.key(keys), new.clone().minus(old.clone()));
            }
        }
    }

    /// Two of different kinds may contradict each other unnoticed.
    pub fn survey(&mut self, ghost: &Ghost, survey: Survey) {
        if self.surveys.iter().any(|(name, other)| *name == ghost.name && *other != survey) {
            self.out.doubt(format!(
                "a sum of `{}` is not tied to what a quantifier or another sum says of its entries",
                ghost.name
            ));
        } else {
            self.surveys.push((ghost.name.clone(), survey));
        }
    }

    /// A formula that is to be assumed. If it says that every entry of a ghost is 0, it says so of their sum too.
    pub fn assumption(&mut self, written: &syntax::Expression) -> Checked<Expression> {
        let Some(ghost) = self.zeroed(written) else { return self.formula(written) };
        let surveys = std::mem::take(&mut self.surveys);
        let formula = self.formula(written)?;
        self.surveys = surveys;
        Ok(formula.and(Expression::all(ghost.sums.all.iter().map(|it| Expression::from(it.total).is(0)))))
    }

    /// The `g` of `forall ... . g[...] == 0`, if each of its sums ranges over all keys.
    fn zeroed(&mut self, mut formula: &syntax::Expression) -> Option<Ghost> {
        let mut variables = Vec::new();
        loop {
            formula = match &*formula.form {
                Form::Quantified(Quantifier::Forall, bound, body) => {
                    variables.extend_from_slice(bound);
                    body
                }
                Form::Tuple(items) if items.len() == 1 => &items[0],
                _ => break,
            };
        }
        let Form::Binary(Binary::Equal, entry, value) = &*formula.form else { return None };
        let (owner, indices) = summed(&variables, entry);
        let bound: Vec<_> = indices.iter().map(|it| it.1).collect::<Option<_>>()?;
        let kinds: Vec<_> = bound.iter().map(|it| self.kind(&it.kind).ok()).collect::<Option<_>>()?;
        let is_whole = |ghost: &Ghost| {
            ghost.keys == kinds && ghost.sums.all.iter().all(|sum| !sum.is_over.contains(&false))
        };
        let names = || variables.iter().filter_map(|it| Some(&it.name.as_ref()?.text));
        let is_plain = matches!(&*value.form, Form::Number(zero) if zero.is_zero())
            && !bound.is_empty()
            && names().all_unique()
            && indices.iter().map(|it| it.0.as_name()).all_unique();
        match self.named(owner.as_name().filter(|_| is_plain)?) {
            Term::Ghost(ghost, _) if is_whole(&ghost) => Some(ghost),
            _ => None,
        }
    }

    /// Lets a run count only if the entries that it does not read can make up this total.
    fn demand_room(&mut self, ghost: &Ghost, is_over: Vec<bool>, total: &Expression) {
        let size = |kind: &Type| match kind.range() {
            Some((least, most)) => most - least + 1,
            None => IBig::from(if *kind == Type::Bool { 2 } else { PLENTY }),
        };
        let entries: IBig = ghost.keys.iter().zip(&is_over).filter(|it| *it.1).map(|it| size(it.0)).product();
        self.survey(ghost, Survey::Sum(is_over));
        if self.is_quantified {
            self.survey(ghost, Survey::Quantifier);
        } else if entries < PLENTY.into() {
            self.out.doubt(format!("a sum of `{}` is not tied to its few entries", ghost.name));
        } else if let Some((least, most)) = ghost.kind.range() {
            let share = entries / 4;
            self.out.confirm(total.clone().within((least * &share, most * share)));
        }
    }

    pub fn sum(
        &mut self,
        quantifier: Quantifier,
        variables: &[Parameter],
        body: &syntax::Expression,
    ) -> Checked<Value> {
        let (owner, indices) = summed(variables, body);
        let is_over = indices.iter().map(|it| it.1.is_some()).collect_vec();
        let found = match self.term(owner)? {
            Term::Ghost(ghost, _) => {
                ghost.sums.all.iter().find(|it| it.is_over == is_over).cloned().zip(Some(ghost))
            }
            _ => None,
        };
        let Some((sum, ghost)) = found else {
            return error(body.span, "only the entries of a ghost mapping of integers can be summed");
        };
        if quantifier == Quantifier::UnsignedSum && sum.counted.is_none() {
            return error(body.span, "`usum` needs entries of an unsigned type, or `mathint`");
        }
        let used = indices.iter().filter_map(|it| it.1?.name.as_ref()).map(|it| &it.text).collect_vec();
        if used.len() != variables.len() || !used.iter().all_unique() {
            return error(body.span, "each variable of a sum must be one whole index");
        }
        let (known, mut keys) = (self.frame.names.len(), Vec::new());
        self.frame.names.extend(used.iter().map(|&name| (name.clone(), Term::Unreadable(Type::Integer))));
        for ((index, variable), kind) in indices.into_iter().zip(&ghost.keys) {
            keys.push(match variable {
                Some(variable) if self.kind(&variable.kind)? == *kind => Expression::number(0),
                Some(variable) => {
                    return error(variable.kind.span(), format!("expected `{kind}`, as the key is"));
                }
                None => self.value_as(index, kind)?.single(),
            });
        }
        self.frame.names.truncate(known);
        let total = entry(sum.total, sum.key(&keys));
        self.demand_room(&ghost, is_over, &total);
        if let (Some(counted), false) = (sum.counted, self.is_quantified) {
            self.out.assume(entry(counted, sum.key(&keys)).at_most(total.clone()));
        }
        Ok(self.now(Value::new(Type::Integer, total)))
    }
}
