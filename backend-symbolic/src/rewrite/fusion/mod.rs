//! Fused steps: runs of steps that are recorded once, and then taken without matching or building what lies between.
//!
//! A recording is a straight program over registers. It asks about the state only what the decision trees asked, so it
//! stands for the same steps wherever the answers are the same. Recordings share their beginnings, as a tree. Nothing is
//! changed before one ends, so on any surprise it is dropped, and the rules as written take the step.

mod known;
mod record;

use std::mem;
use std::rc::Rc;

use kcore::{RuleId, SymbolId, VariableId};
use rustc_hash::FxHashMap;

use super::build::{Environment, Terms};
use super::{Halt, Halting, Limit, Rewriter, State};
use crate::term::{Operator, Term};
use record::Recorder;

/// Beyond so many, nothing more is recorded.
const MOST_SEGMENTS: usize = 1 << 16;
/// The greatest integer that is worth a recording of its own, such as an opcode.
const GREATEST_TELLING: i64 = 255;

pub struct Fusion<'r> {
    /// The root is the first.
    segments: Vec<Segment<'r>>,
    /// No recording passes over a state that may match one of these.
    stops: Vec<&'r kcore::Term>,
    /// Nor over one that one of these rules gives.
    last_rules: Vec<RuleId>,
    /// The first holds the configuration, and each operation adds one.
    registers: Vec<Term>,
}

struct Segment<'r> {
    operations: Vec<Operation<'r>>,
    end: End,
}

enum End {
    Ask(Question, Register, FxHashMap<Answer, usize>),
    /// The new configuration, and the rules that gave it. There may be none.
    Done(Operand, Rc<[RuleId]>),
}

type Register = usize;

/// A new configuration, and the rules that gave it.
type Taken = (Term, Rc<[RuleId]>);

#[derive(Clone)]
enum Operand {
    Register(Register),
    Constant(Term),
}

enum Operation<'r> {
    Field(Register, usize),
    Construct(SymbolId, Box<[Operand]>),
    /// A call or a builtin, made by this rule.
    Apply(RuleId, SymbolId, Box<[Operand]>),
    /// A term that is not simply evaluated from the inside out.
    Build(RuleId, &'r kcore::Term, Box<[(VariableId, Operand)]>),
    Equal(Operand, Operand),
}

#[derive(Clone, Copy)]
enum Question {
    Head,
    /// Its value, if that is one of few: a constant, a small number, or a constructor over those.
    Value,
    /// The truth of a formula, if it is plain.
    Quick,
    /// Its truth, with the solver's help.
    Truth,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Answer {
    Head(SymbolId),
    Value(Term),
    Unknown,
}

/// What a recording is made of.
enum Entry<'r> {
    Did(Operation<'r>),
    Asked(Question, Register, Answer),
}

/// Why a recording cannot be made or followed.
enum Dropped {
    /// Something may have no value, or has another shape.
    Surprise,
    Halt(Halt),
}

impl From<Halt> for Dropped {
    /// The rules as written will meet any other fault themselves, and say where.
    fn from(halt: Halt) -> Dropped {
        match halt {
            Halt::Limit(Limit::Time | Limit::Memory | Limit::Interrupted) => Dropped::Halt(halt),
            _ => Dropped::Surprise,
        }
    }
}

impl<'r> Fusion<'r> {
    pub fn new(stops: Vec<&'r kcore::Term>, last_rules: Vec<RuleId>) -> Fusion<'r> {
        Fusion { segments: Vec::new(), stops, last_rules, registers: Vec::new() }
    }

    /// Takes some steps, each of which would be a [`Step::Moved`](super::Step::Moved), and gives their rules. With `None`,
    /// the state is as it was.
    pub fn advance(
        &mut self,
        rewriter: &mut Rewriter<'r>,
        state: &mut State,
    ) -> Halting<Option<Rc<[RuleId]>>> {
        rewriter.tick()?;
        rewriter.check_growth(&state.term)?;
        rewriter.enter(&state.path);
        let taken = match self.follow(rewriter, &state.term) {
            Ok(None) if self.segments.len() < MOST_SEGMENTS => self.record(rewriter, &state.term).map(Some),
            taken => taken,
        };
        self.registers.clear();
        match taken {
            Ok(Some((term, rules))) if !rules.is_empty() => {
                state.term = term;
                Ok(Some(rules))
            }
            Ok(_) | Err(Dropped::Surprise) => Ok(None),
            Err(Dropped::Halt(halt)) => Err(halt),
        }
    }

    /// `None` if no recording has had these answers.
    fn follow(&mut self, rewriter: &mut Rewriter<'r>, term: &Term) -> Result<Option<Taken>, Dropped> {
        let (registers, mut next) = (&mut self.registers, self.segments.first());
        registers.push(term.clone());
        while let Some(Segment { operations, end }) = next {
            for operation in operations {
                let result = rewriter.perform(operation, registers)?;
                registers.push(result);
            }
            match end {
                End::Ask(question, register, branches) => {
                    let answer = rewriter.answer(*question, &registers[*register]);
                    next = branches.get(&answer).map(|&index| &self.segments[index]);
                }
                End::Done(result, rules) => {
                    return Ok(Some((result.value(registers).clone(), rules.clone())));
                }
            }
        }
        Ok(None)
    }

    fn record(&mut self, rewriter: &mut Rewriter<'r>, term: &Term) -> Result<Taken, Dropped> {
        let mut recorder = Recorder::new(rewriter, &self.stops, term);
        let (result, rules) = recorder.steps(&self.last_rules)?;
        let term = result.value(&recorder.registers).clone();
        let (mut at, mut operations) = (0, Vec::new());
        for entry in recorder.entries {
            match entry {
                Entry::Did(operation) => operations.push(operation),
                Entry::Asked(question, register, answer) => {
                    let operations = mem::take(&mut operations);
                    if at == self.segments.len() {
                        self.segments.push(Segment {
                            operations,
                            end: End::Ask(question, register, FxHashMap::default()),
                        });
                    }
                    let unused = self.segments.len();
                    // What is asked next depends on the earlier answers alone.
                    let End::Ask(_, _, branches) = &mut self.segments[at].end else {
                        return Ok((term, rules));
                    };
                    at = *branches.entry(answer).or_insert(unused);
                }
            }
        }
        if at == self.segments.len() {
            self.segments.push(Segment { operations, end: End::Done(result, rules.clone()) });
        }
        Ok((term, rules))
    }
}

impl Operand {
    #[inline]
    fn value<'t>(&'t self, registers: &'t [Term]) -> &'t Term {
        match self {
            Operand::Register(register) => &registers[*register],
            Operand::Constant(term) => term,
        }
    }
}

struct Bound<'b>(&'b [(VariableId, Operand)], &'b [Term]);

impl Environment for Bound<'_> {
    fn value(&self, _: &Rewriter, variable: VariableId) -> Term {
        let found = self.0.iter().find(|(other, _)| *other == variable);
        found.map(|(_, operand)| operand.value(self.1).clone()).unwrap_or_default()
    }
}

impl Rewriter<'_> {
    #[inline]
    fn perform(&mut self, operation: &Operation, registers: &[Term]) -> Result<Term, Dropped> {
        let result = match operation {
            Operation::Field(of, index) => {
                return registers[*of].plain_field(*index).cloned().ok_or(Dropped::Surprise);
            }
            Operation::Construct(symbol, fields) => {
                return Ok(self.algebra.construct(*symbol, &self.operands(*symbol, fields, registers)));
            }
            Operation::Apply(rule, symbol, arguments) => {
                self.rule = *rule;
                self.apply(*symbol, &self.operands(*symbol, arguments, registers))?
            }
            Operation::Build(rule, term, values) => {
                self.rule = *rule;
                self.build(term, &Bound(values, registers))?
            }
            Operation::Equal(left, right) => {
                self.apply_lemmas(self.algebra.equal(left.value(registers), right.value(registers)))?
            }
        };
        while let Some(obligation) = self.obligations.pop() {
            if !self.entails(&obligation.condition) {
                return Err(Dropped::Surprise);
            }
        }
        Ok(result)
    }

    #[inline]
    fn operands(&self, symbol: SymbolId, operands: &[Operand], registers: &[Term]) -> Terms {
        let places = operands.iter().zip(&self.signature().symbols[symbol].arguments);
        places.map(|(operand, &sort)| self.narrowed(operand.value(registers).clone(), sort)).collect()
    }

    #[inline]
    fn answer(&mut self, question: Question, term: &Term) -> Answer {
        let is_atom = |term: &Term| match term.operator() {
            Operator::Constructor(_) => term.arguments().is_empty(),
            _ => term.as_small_int().is_some_and(|number| (0..=GREATEST_TELLING).contains(&number)),
        };
        let is_telling = || {
            is_atom(term)
                || matches!((term.operator(), term.arguments()), (Operator::Constructor(_), [only]) if is_atom(only))
        };
        match question {
            Question::Head => self.rules.head(term).map(Answer::Head),
            Question::Value => is_telling().then(|| Answer::Value(term.clone())),
            Question::Quick => self.quick(term).map(|truth| Answer::Value(truth.into())),
            Question::Truth => self.decide(term).map(|truth| Answer::Value(truth.into())),
        }
        .unwrap_or(Answer::Unknown)
    }
}
