//! A checked expression, and its value in a symbolic state. Its numbers are integers of any size.

use std::sync::Arc;

use dashu_int::IBig;
use itertools::Itertools;
use kcore::{CellId, Hook, SortId};
use kite_specs::form::{Expression, Given, Hint};
use kite_symbolic::condition::PathCondition;
use kite_symbolic::rewrite::Rewriter;
use kite_symbolic::term::{Operator, Term};

use crate::loops::Machine;
use crate::stateful::Lens;
use crate::words::WORD;

/// How many ways are tried to find the variables of one formula on the stack.
const MOST_READINGS: usize = 4096;

pub struct Formula {
    pub(super) root: Node,
    pub(super) locals: Vec<Local>,
    /// As it was written, with its place.
    pub text: String,
}

/// A name that may stand for a word of the stack.
pub(super) struct Local {
    /// What it stands for unless the loop changes it, if it is a parameter.
    pub argument: Option<Node>,
}

#[derive(Clone)]
pub(super) enum Node {
    Constant(IBig),
    Truth(bool),
    Apply(Hook, Vec<Node>),
    Local(usize),
    Rounds,
    /// Its value at the first visit to the loop.
    Old(Box<Node>),
    /// The word at an offset of the function's input, or of memory.
    Input(Box<Node>),
    Memory(Box<Node>),
    /// A word that the function returns, by its index.
    Output(usize),
    /// The address whose code is running.
    Running,
    /// Of an account.
    Slot(Box<Node>, Box<Node>),
    /// The Keccak of some words.
    Hash(Vec<Node>),
    /// A formula of a monitor, with what it takes to be given.
    Stated(Arc<Lens>, Expression, Vec<Node>),
}

/// What a formula is about.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub machine: &'a Machine,
    pub input: &'a Term,
    pub outputs: &'a [Term],
    pub now: &'a Term,
    /// At the first visit to a loop, with the count of rounds since.
    pub first: Option<(&'a Term, &'a Term)>,
}

impl Node {
    pub fn number(number: impl Into<IBig>) -> Node {
        Node::Constant(number.into())
    }

    pub fn with(self, hook: Hook, number: impl Into<IBig>) -> Node {
        Node::Apply(hook, vec![self, Node::number(number)])
    }

    pub fn plus(self, other: Node) -> Node {
        Node::Apply(Hook::IntAdd, vec![self, other])
    }

    pub fn nonzero(self) -> Node {
        self.with(Hook::KequalNe, 0)
    }

    /// The number that its low bits stand for.
    pub fn cut(self, bits: usize, is_signed: bool) -> Node {
        let bias = if is_signed { IBig::ONE << (bits - 1) } else { IBig::ZERO };
        self.with(Hook::IntAdd, bias.clone()).with(Hook::IntEmod, IBig::ONE << bits).with(Hook::IntSub, bias)
    }
}

impl Formula {
    pub(crate) fn of_hint(hint: &Hint, lens: &Arc<Lens>) -> Formula {
        let given = hint.given.iter().enumerate().map(|(index, given)| match given {
            Given::Word => Node::Local(index),
            Given::Pointee => Node::Memory(Node::Local(index).into()),
        });
        let root = Node::Stated(lens.clone(), hint.formula.clone(), given.collect());
        let locals = hint.given.iter().map(|_| Local { argument: None }).collect();
        Formula { root, locals, text: hint.text.clone() }
    }

    /// Its value, if it has no local variable.
    pub fn value(&self, rewriter: &mut Rewriter, path: &PathCondition, scene: Scene) -> Option<Term> {
        Reading { rewriter, formula: self, depths: &[] }.value(&self.root, path, scene)
    }

    /// Its value for each way to take its local variables for different words of the stack. Optimised code does not
    /// say which is which, and the prover keeps only a reading that holds.
    pub fn readings(&self, rewriter: &mut Rewriter, path: &PathCondition, scene: Scene) -> Vec<Term> {
        let first = scene.first.map_or(scene.now, |(first, _)| first);
        let words =
            scene.machine.stack(rewriter, scene.now).zip(scene.machine.stack(rewriter, first)).enumerate();
        let (changing, fixed): (Vec<_>, Vec<_>) =
            words.unique_by(|(_, (now, _))| *now).partition(|(_, (now, first))| now != first);
        let choices = self.locals.iter().map(|local| {
            let changing = changing.iter().map(|(depth, _)| Some(*depth));
            match local.argument {
                Some(_) => [None].into_iter().chain(changing).collect_vec(),
                None => changing.chain(fixed.iter().map(|(depth, _)| Some(*depth))).collect_vec(),
            }
        });
        let ways = choices.multi_cartesian_product().take(16 * MOST_READINGS);
        let ways = ways.filter(|depths| depths.iter().flatten().all_unique()).take(MOST_READINGS);
        let read = |depths: Vec<_>| {
            Reading { rewriter, formula: self, depths: &depths }.value(&self.root, path, scene)
        };
        ways.filter_map(read).unique().collect()
    }
}

struct Reading<'a, 'r> {
    rewriter: &'a mut Rewriter<'r>,
    formula: &'a Formula,
    /// For each local variable, where it is on the stack.
    depths: &'a [Option<usize>],
}

impl Reading<'_, '_> {
    fn value(&mut self, node: &Node, path: &PathCondition, scene: Scene) -> Option<Term> {
        let (machine, algebra) = (scene.machine, self.rewriter.algebra.clone());
        let cell = |this: &Self, cell: CellId| this.rewriter.cell(scene.now, cell).cloned();
        Some(match node {
            Node::Constant(number) => Term::int(number.clone()),
            Node::Truth(truth) => Term::from(*truth),
            Node::Apply(hook, operands) => self.application(*hook, operands, path, scene)?,
            Node::Local(index) => match self.depths.get(*index)? {
                Some(depth) => self.unsigned(path, machine.stack(self.rewriter, scene.now).nth(*depth)?),
                None => self.value(self.formula.locals[*index].argument.as_ref()?, path, scene)?,
            },
            Node::Rounds => scene.first?.1.clone(),
            Node::Old(node) => self.value(node, path, Scene { now: scene.first?.0, ..scene })?,
            Node::Input(offset) | Node::Memory(offset) => {
                let bytes = if matches!(node, Node::Input(_)) {
                    scene.input.clone()
                } else {
                    cell(self, machine.memory)?
                };
                let start = self.value(offset, path, scene)?;
                let end = algebra.add(&start, &Term::int(WORD));
                let slice = self.apply(path, Hook::BytesSubstr, SortId::BYTES, &[bytes, start, end]);
                let word = self.apply(path, Hook::MintBytes2MInt, machine.word, &[slice]);
                self.apply(path, Hook::MintUvalue, SortId::INT, &[word])
            }
            Node::Output(index) => {
                self.apply(path, Hook::MintUvalue, SortId::INT, scene.outputs.get(*index..=*index)?)
            }
            Node::Running => self.unsigned(path, &cell(self, machine.address)?),
            Node::Slot(address, slot) => {
                let (address, slot) = (self.value(address, path, scene)?, self.value(slot, path, scene)?);
                let address = self.apply(path, Hook::MintInteger, machine.address_sort, &[address]);
                let account = algebra.plain().lookup(&cell(self, machine.accounts)?, &address);
                let storage = account.operands(Operator::Constructor(machine.account))?.last()?.clone();
                let [slot, zero] =
                    [slot, Term::int(0)].map(|it| self.apply(path, Hook::MintInteger, machine.word, &[it]));
                let item =
                    self.apply(path, Hook::MapLookupOrDefault, SortId::KITEM, &[storage, slot, zero.clone()]);
                let word = algebra.if_then_else(
                    &algebra.has_sort(&item, machine.word),
                    &algebra.cast(&item, machine.word),
                    &zero,
                );
                self.unsigned(path, &word)
            }
            Node::Stated(lens, formula, given) => {
                let given = given.iter().map(|it| self.value(it, path, scene)).collect::<Option<Vec<_>>>()?;
                self.rewriter.enter(path);
                lens.value(self.rewriter, scene.now, formula, &given).ok().filter(|it| !it.has_call())?
            }
            Node::Hash(words) => {
                let mut parts = Vec::new();
                for word in words {
                    let number = self.value(word, path, scene)?;
                    let word = self.apply(path, Hook::MintInteger, machine.word, &[number]);
                    parts.push(self.apply(path, Hook::MintMInt2bytes, SortId::BYTES, &[word]));
                }
                let input = algebra.plain().concatenate(SortId::BYTES, &parts);
                algebra.plain().big_endian(&self.apply(
                    path,
                    Hook::KryptoKeccak256raw,
                    SortId::BYTES,
                    &[input],
                ))?
            }
        })
    }

    fn application(
        &mut self,
        hook: Hook,
        operands: &[Node],
        path: &PathCondition,
        scene: Scene,
    ) -> Option<Term> {
        use Hook::*;
        let algebra = self.rewriter.algebra.clone();
        let mut values = vec![self.value(operands.first()?, path, scene)?];
        // What comes first says which item of an array the rest reads.
        let mut within = path.clone();
        if matches!(hook, BoolAnd | BoolImplies) {
            within.assume(&algebra, &values[0]);
        }
        for operand in &operands[1..] {
            values.push(self.value(operand, &within, scene)?);
        }
        let is_truth = matches!(
            hook,
            BoolNot | BoolAnd | BoolOr | BoolImplies | KequalEq | KequalNe | IntLt | IntLe | IntGt | IntGe
        );
        let sort = if is_truth { SortId::BOOL } else { values.last()?.sort() };
        let value = self.apply(path, hook, sort, &values);
        Some(match (hook, &values[..]) {
            (IntTdiv | IntTmod, [_, divisor]) => {
                algebra.if_then_else(&algebra.equal(divisor, &Term::int(0)), &Term::int(0), &value)
            }
            _ => value,
        })
    }

    /// For an invariant alone, which may say anything that holds. A word that a loop changes holds the low bits of a
    /// variable, and that this is in range is a guess of its own.
    fn unsigned(&mut self, path: &PathCondition, word: &Term) -> Term {
        match word.operands(Operator::Builtin(Hook::MintInteger)) {
            Some([number]) if number.as_variable().is_some() => number.clone(),
            _ => self.apply(path, Hook::MintUvalue, SortId::INT, std::slice::from_ref(word)),
        }
    }

    fn apply(&mut self, path: &PathCondition, hook: Hook, sort: SortId, arguments: &[Term]) -> Term {
        let algebra = &self.rewriter.algebra;
        algebra.under(&path.oracle(algebra)).builtin(hook, sort, arguments).term
    }
}
