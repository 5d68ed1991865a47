//! Writes the code that puts a partly known value into a variable, once on each path.

use kcore::matching::Heads;
use kcore::value::layout;
use kcore::{Hook, Literal, RuleId, SymbolId, Term};
use kite_runtime::{Representation, Routine};

use super::knowledge::Held;
use super::partial::{Depth, Form};
use super::{Partial, Translator};
use crate::ir::{Address, Constant, Op, Var};

impl Translator<'_> {
    pub fn boxed(&mut self, partial: Partial) -> Var {
        self.force(partial, Representation::Value)
    }

    pub fn force(&mut self, partial: Partial, wanted: Representation) -> Var {
        match self.as_literal(partial, wanted) {
            Some(word @ Constant::Word(_)) if matches!(self.form(partial), Form::Literal(_)) => {
                return self.small(Op::Constant(word));
            }
            Some(constant) => return self.uncounted(wanted, Op::Constant(constant)),
            None => {}
        }
        let var = self.natural(partial);
        if self.function.vars[var].representation == wanted {
            return var;
        }
        self.remember(partial, held(wanted), |this| {
            this.define(wanted, &this.heads(partial), Op::Convert(var))
        })
    }

    fn as_literal(&self, partial: Partial, wanted: Representation) -> Option<Constant> {
        let term = self.ground(partial)?;
        Some(match (&term, wanted) {
            (Term::Literal(Literal::MInt { bits, .. }), Representation::Bits { .. }) => {
                Constant::Bits(bits.clone())
            }
            (Term::Apply(symbol, fields), _) if fields.is_empty() => {
                Constant::Word(layout::word(layout::TAG_IMMEDIATE, *symbol, 0))
            }
            (Term::Literal(literal), _) if let Some(word) = small_word(literal) => Constant::Word(word),
            _ => Constant::Pooled(term),
        })
    }

    fn remember(&mut self, partial: Partial, held: Held, make: impl FnOnce(&mut Self) -> Var) -> Var {
        if let Some(&var) = self.known.vars.get(&(partial, held)) {
            return var;
        }
        let var = make(self);
        self.known.vars.insert((partial, held), var);
        var
    }

    /// The variable for `partial`, in whichever representation it comes.
    pub fn natural(&mut self, partial: Partial) -> Var {
        if let Some(&small) = self.known.vars.get(&(partial, Held::Small)) {
            return small;
        }
        let heads = self.heads(partial);
        match *self.form(partial) {
            Form::Dynamic(var) => var,
            Form::Slot(slot) => self.remember(partial, held(slot.representation), |this| {
                this.define(slot.representation, &heads, Op::Load(Address::State(slot.offset)))
            }),
            Form::Item(at) if self.plan.flat[at.stack].is_disjoint(&heads) => self.first_word(partial),
            _ => self.remember(partial, Held::Boxed, |this| this.build(partial, &heads)),
        }
    }

    /// A word with the head of `partial`, which for an item of a stack need not be a value.
    pub fn first_word(&mut self, partial: Partial) -> Var {
        let Form::Item(at) = *self.form(partial) else { return self.boxed(partial) };
        let representation = self.plan.layout.stacks[at.stack].representation;
        self.remember(partial, Held::FirstWord, |this| {
            this.define(representation, &this.heads(partial), Op::Load(this.address(at, 0)))
        })
    }

    fn address(&self, at: Depth, word: usize) -> Address {
        Address::Offset(
            at.top,
            word as isize - ((at.depth + 1) * self.plan.layout.stacks[at.stack].stride) as isize,
        )
    }

    /// `top` moved by so many items.
    pub fn moved(&mut self, stack: kite_runtime::StackId, top: Var, items: isize) -> Var {
        let bytes = items * (self.plan.layout.stacks[stack].stride * size_of::<u64>()) as isize;
        if bytes == 0 { top } else { self.raw(Op::Add(top, bytes as i64)) }
    }

    /// The constructor of `partial`, if that is one which lies flat in `stack`.
    pub fn flat_symbol(&self, partial: Partial, stack: kite_runtime::StackId) -> Option<SymbolId> {
        self.heads(partial).single().filter(|&symbol| self.plan.flat[stack].contains(symbol))
    }

    fn build(&mut self, partial: Partial, heads: &Heads) -> Var {
        let value = Representation::Value;
        match self.form(partial).clone() {
            Form::Dynamic(_) | Form::Slot(_) | Form::Literal(_) => self.boxed(partial),
            Form::Node(symbol, fields) => self.construct(symbol, &fields),
            Form::Part(part) => {
                self.escaped.push(part);
                self.uncounted(value, Op::Constant(Constant::Part(part)))
            }
            Form::Updated { map, key, value } => {
                let updated = self.update_now(map, key, value);
                self.boxed(updated)
            }
            Form::Offset { symbol, base, amount } => self.add_offset(symbol, base, amount),
            Form::Below { base, bound, holds } => {
                let outcome = self.test_below(base, bound, holds);
                let paths = self.booleans(outcome);
                let truth = self.join(paths, value).expect("a test passes or fails");
                self.boxed(truth)
            }
            Form::Field { of, index, arity, .. } => {
                let op = match *self.form(of) {
                    Form::Item(at) if self.flat_symbol(of, at.stack).is_some() => {
                        Op::Load(self.address(at, 1 + index))
                    }
                    _ => Op::Field { of: self.boxed(of), index, arity },
                };
                self.define(value, heads, op)
            }
            Form::Item(at) => match self.flat_symbol(partial, at.stack) {
                Some(symbol) => {
                    let fields = self.fields(partial, symbol);
                    self.construct(symbol, &fields)
                }
                None => {
                    let address = self.moved(at.stack, at.top, -1 - at.depth as isize);
                    self.routine(Routine::BoxFrame, &[address], heads)
                }
            },
            Form::Tail(at) => {
                self.known.captured = true;
                let arguments =
                    [self.number(at.stack.0.into()), self.moved(at.stack, at.top, -(at.depth as isize))];
                self.routine(Routine::Capture, &arguments, heads)
            }
            Form::Append(front, back) => {
                let arguments = vec![self.boxed(front), self.boxed(back)];
                self.define(value, heads, total(SymbolId::APPEND, Hook::KAppend, arguments))
            }
            Form::BytesOf { symbol, bits, .. } => {
                let arguments = self.pass(symbol, &[bits]);
                self.define(value, heads, total(symbol, Hook::MintMInt2bytes, arguments))
            }
            Form::Encoded { symbol, arguments, .. } => {
                let arguments = self.pass(symbol, &arguments);
                self.define(value, heads, total(symbol, Hook::BytesInt2bytes, arguments))
            }
            Form::Element { list, index } => {
                let arguments = [self.boxed(list), self.number(index.into())];
                self.routine(Routine::ListItem, &arguments, heads)
            }
            Form::Lookup { map, key, .. } => {
                let arguments = [self.boxed(map), self.boxed(key)];
                self.routine(Routine::Lookup, &arguments, heads)
            }
            Form::Middle { list, front, back } => {
                let arguments = [self.boxed(list), self.number(front.into()), self.number(back.into())];
                self.routine(Routine::Trim, &arguments, heads)
            }
            Form::Without { collection, key, .. } => match self.form(collection).clone() {
                Form::Focused { entry, others, .. } if self.key_of(entry) == key => self.boxed(others),
                _ => {
                    let arguments = [self.boxed(collection), self.boxed(key)];
                    self.routine(Routine::Remove, &arguments, heads)
                }
            },
            Form::Focused { present, entry, others } => {
                let (occupied, empty) = self.split(present, self.plan.heads.only(SymbolId::TRUE));
                let mut paths: super::Paths = empty.into_iter().map(|edge| (edge, others)).collect();
                if self.merge(occupied).is_some() {
                    let key = self.key_of(entry);
                    let value = if self.focus_is_set() { self.zero() } else { entry };
                    let whole = self.update(others, key, value);
                    paths.push((self.leave(), whole));
                }
                let whole = self.join(paths, value).expect("a flag is true or false");
                self.boxed(whole)
            }
        }
    }

    fn construct(&mut self, symbol: SymbolId, fields: &[Partial]) -> Var {
        let fields = fields.iter().map(|&field| self.boxed(field)).collect();
        self.define(
            Representation::Value,
            self.plan.heads.only(symbol),
            Op::Construct { symbol, fields, cell: None },
        )
    }
}

/// A call to a builtin that cannot fail, and so needs no rule to name.
fn total(symbol: SymbolId, hook: Hook, arguments: Vec<Var>) -> Op {
    Op::Builtin {
        symbol,
        hook,
        rule: RuleId::NONE,
        arguments,
        released: 0,
        speculative: false,
        on_bytes: false,
    }
}

fn held(representation: Representation) -> Held {
    if representation == Representation::Value { Held::Boxed } else { Held::Bits }
}

/// The word of a small integer.
pub fn small_word(literal: &Literal) -> Option<u64> {
    let Literal::Int(value) = literal else { return None };
    i64::try_from(value).ok()?.checked_mul(2).map(|word| word as u64)
}
