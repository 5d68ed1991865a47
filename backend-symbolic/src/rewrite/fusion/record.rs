//! Takes steps while noting what they do, by walking the decision trees over terms that are known in part.
//!
//! A test on what is known leaves no trace, and nor does a constructor that a later step takes apart. A function is
//! followed into the equation that applies, and a call on constants is worked out once.

use std::mem;
use std::rc::Rc;

use kcore::matching::{self, Occurrence, OccurrenceId, Test};
use kcore::{Id, RuleId, SymbolId, SymbolKind, VariableId};
use rustc_hash::FxHashMap;

use super::known::{Known, Node};
use super::{Answer, Dropped, Entry, Operand, Operation, Question, Register};
use crate::rewrite::Rewriter;
use crate::rewrite::build::is_strict;
use crate::rewrite::program::{Action, Program};
use crate::term::Term;

const MOST_STEPS: usize = 64;
/// How many calls one recording follows into.
const MOST_CALLS: usize = 96;

type Recorded<T> = Result<T, Dropped>;

pub struct Recorder<'a, 'r> {
    rewriter: &'a mut Rewriter<'r>,
    stops: &'a [&'r kcore::Term],
    pub(super) registers: Vec<Term>,
    pub(super) entries: Vec<Entry<'r>>,
    fields: FxHashMap<(Register, usize), Register>,
    heads: FxHashMap<Register, Answer>,
    values: FxHashMap<Register, Answer>,
    calls: usize,
}

/// Where the variables of a term get their values.
#[derive(Clone, Copy)]
enum Scope<'s, 'r> {
    Tree(&'r Program, &'s [Known]),
    Rule(&'s [Known]),
}

/// The rule that is sure to apply, and the values of its variables.
type Chosen<'r> = Option<(&'r Action, Vec<Known>)>;

impl<'a, 'r> Recorder<'a, 'r> {
    pub fn new(rewriter: &'a mut Rewriter<'r>, stops: &'a [&'r kcore::Term], configuration: &Term) -> Self {
        let (entries, fields, heads, values, calls) = Default::default();
        Recorder {
            rewriter,
            stops,
            registers: vec![configuration.clone()],
            entries,
            fields,
            heads,
            values,
            calls,
        }
    }

    /// It ends once the computation is again one that it knows nothing of, as after each instruction of a machine.
    pub(super) fn steps(&mut self, last_rules: &[RuleId]) -> Recorded<(Operand, Rc<[RuleId]>)> {
        let (rules, mut state, mut taken) = (self.rewriter.rules, Known::Register(0), Vec::new());
        while taken.len() < MOST_STEPS {
            let Some((action, values)) =
                self.choose(&rules.steps, std::slice::from_ref(&state), Question::Truth)?
            else {
                break;
            };
            state = self.evaluate(action.rule, &action.right, Scope::Rule(&values))?;
            taken.push(action.rule);
            let may_stop = self.stops.iter().any(|stop| state.may_match(&rules.theory.signature, stop));
            if may_stop
                || last_rules.contains(&action.rule)
                || self.computation(&state).is_none_or(|k| k.head().is_none())
            {
                break;
            }
        }
        Ok((self.operand(&state)?, taken.into()))
    }

    fn computation(&self, state: &Known) -> Option<Known> {
        let configuration = &self.rewriter.rules.theory.configuration;
        let places = std::iter::successors(configuration.parent(configuration.main?), |&(cell, _)| {
            configuration.parent(cell)
        });
        let indices: Vec<usize> = places.map(|(_, index)| index).collect();
        indices.into_iter().rev().chain([0]).try_fold(state.clone(), |cell, index| cell.field(index))
    }

    /// `None` unless one rule is sure to apply, before any other and with no more to it than its right side. An equation's
    /// rank is its own. `settle` is what is asked of a condition.
    fn choose(&mut self, program: &'r Program, subjects: &[Known], settle: Question) -> Recorded<Chosen<'r>> {
        let (scope, mut node, mut best) = (Scope::Tree(program, subjects), program.tree.root, None);
        let (mut limit, is_step) = (u32::MAX, matches!(settle, Question::Truth));
        while program.best_rank[node] < limit {
            node = match &program.tree.nodes[node] {
                matching::Node::Fail | matching::Node::Next(_) => break,
                matching::Node::Switch { on, cases, otherwise } => {
                    let Some(subject) = self.occurrence(program, subjects, *on)? else { return Ok(None) };
                    let Some(head) = self.head(&subject) else { return Ok(None) };
                    program.case(node, cases, head).unwrap_or(*otherwise)
                }
                matching::Node::Test { then, otherwise, .. } if program.best_rank[*then] >= limit => {
                    *otherwise
                }
                matching::Node::Test { test, then, otherwise } => match self.test(test, scope, settle)? {
                    Some(truth) => *(if truth { then } else { otherwise }),
                    None => return Ok(None),
                },
                matching::Node::Apply { rule, right, otherwise } => {
                    let action = program.action(*rule);
                    if action.rank < limit {
                        if action.rank + 1 == limit {
                            return Ok(None);
                        }
                        (best, limit) = (Some((action, right)), if is_step { action.rank + 1 } else { 0 });
                    }
                    *otherwise
                }
            };
        }
        let Some((action, kcore::Term::Apply(_, occurrences))) = best else { return Ok(None) };
        let hints = &self.rewriter.rules.theory.rules[action.rule].hints;
        let is_plain = action.unbound.is_empty() && action.open_condition.is_none() && !action.has_ensures;
        if !is_plain
            || !hints.concrete.is_empty()
            || !hints.symbolic.is_empty()
            || !self.can_reach(program, occurrences)
        {
            return Ok(None);
        }
        if hints.trusted {
            self.rewriter.lemmas.used.insert(action.rule);
        }
        let mut values = vec![Known::Register(0); action.variables.len()];
        for (variable, occurrence) in action.bound.iter().zip(occurrences) {
            values[variable.index()] = self.evaluate(action.rule, occurrence, scope)?;
        }
        Ok(Some((action, values)))
    }

    /// Whether only constructors lie above the occurrences in these terms.
    fn can_reach(&self, program: &Program, terms: &[kcore::Term]) -> bool {
        let is_plain = |occurrence| {
            let above = |&id: &OccurrenceId| match program.tree.occurrences[id] {
                Occurrence::Field { of, .. } => Some(of),
                _ => None,
            };
            let top = std::iter::successors(Some(occurrence), above).last().unwrap_or(occurrence);
            matches!(program.tree.occurrences[top], Occurrence::Subject(_))
        };
        terms.iter().flat_map(kcore::Term::variables).all(is_plain)
    }

    fn test(&mut self, test: &'r Test, scope: Scope<'_, 'r>, settle: Question) -> Recorded<Option<bool>> {
        let Scope::Tree(program, subjects) = scope else { return Ok(None) };
        let (formula, question) = match test {
            Test::Holds(rule, condition) if self.can_reach(program, std::slice::from_ref(condition)) => {
                (self.evaluate(*rule, condition, scope)?, settle)
            }
            Test::Equal(occurrence, expected) if self.can_reach(program, std::slice::from_ref(expected)) => {
                let Some(subject) = self.occurrence(program, subjects, *occurrence)? else { return Ok(None) };
                let (subject, expected) =
                    (self.promoted(subject), self.evaluate(RuleId::NONE, expected, scope)?);
                if let Some((subject, expected)) = subject.constant().zip(expected.constant()) {
                    return Ok(Some(subject == expected));
                }
                let operation = Operation::Equal(self.operand(&subject)?, self.operand(&expected)?);
                (self.emit(operation)?, Question::Quick)
            }
            _ => return Ok(None),
        };
        Ok(match formula {
            Known::Register(register) => match self.ask(question, register) {
                Answer::Value(truth) => truth.as_bool(),
                _ => None,
            },
            known => known.constant().and_then(Term::as_bool),
        })
    }

    /// `None` if it lies in a collection.
    fn occurrence(
        &mut self,
        program: &Program,
        subjects: &[Known],
        id: OccurrenceId,
    ) -> Recorded<Option<Known>> {
        let (of, index) = match program.tree.occurrences[id] {
            Occurrence::Subject(index) => return Ok(Some(self.latest(subjects[index].clone()))),
            Occurrence::Field { of, index, .. } => (of, index),
            _ => return Ok(None),
        };
        let field = match self.occurrence(program, subjects, of)? {
            None => return Ok(None),
            Some(Known::Register(parent)) => match self.fields.get(&(parent, index)) {
                Some(&field) => Known::Register(field),
                None => {
                    self.fields.insert((parent, index), self.registers.len());
                    self.emit(Operation::Field(parent, index))?
                }
            },
            Some(parent) => parent.field(index).ok_or(Dropped::Surprise)?,
        };
        Ok(Some(self.latest(field)))
    }

    fn evaluate(&mut self, rule: RuleId, term: &'r kcore::Term, scope: Scope<'_, 'r>) -> Recorded<Known> {
        let (symbol, arguments) = match term {
            kcore::Term::Variable(variable) | kcore::Term::As(_, variable) => {
                return self.variable(*variable, scope);
            }
            kcore::Term::Literal(literal) => {
                return Ok(Known::Constant(self.rewriter.algebra.literal(literal)));
            }
            kcore::Term::Apply(symbol, arguments) => (*symbol, arguments),
        };
        let declared = &self.rewriter.signature().symbols[symbol];
        if !is_strict(declared) {
            let mut bind = |variable| {
                let value = self.variable(variable, scope)?;
                Ok((variable, self.operand(&value)?))
            };
            let values = term.variables().into_iter().map(&mut bind).collect::<Recorded<Box<[_]>>>()?;
            let is_constant = values.iter().all(|(_, value)| matches!(value, Operand::Constant(_)));
            return self.fold_or_emit(is_constant, Operation::Build(rule, term, values));
        }
        let mut fields = arguments
            .iter()
            .map(|argument| self.evaluate(rule, argument, scope))
            .collect::<Recorded<Vec<_>>>()?;
        let is_function = matches!(declared.kind, SymbolKind::Function { .. });
        if is_function {
            let is_number = |index: usize| declared.arguments[index] == kcore::SortId::INT;
            let promote = |(index, field)| if is_number(index) { field } else { self.promoted(field) };
            fields = fields.into_iter().enumerate().map(promote).collect();
        }
        let is_constant = fields.iter().all(|field| field.constant().is_some());
        if declared.kind == SymbolKind::Constructor && !is_constant {
            return Ok(Known::Node(Rc::new(Node { symbol, fields, built: Default::default() })));
        }
        if is_function
            && !is_constant
            && let Some(result) = self.unfold(symbol, &fields)?
        {
            return Ok(result);
        }
        let operands = fields.iter().map(|field| self.operand(field)).collect::<Recorded<_>>()?;
        self.fold_or_emit(is_constant, Operation::Apply(rule, symbol, operands))
    }

    /// A recursion is followed only where a constant may bound it.
    fn unfold(&mut self, function: SymbolId, arguments: &[Known]) -> Recorded<Option<Known>> {
        let rules = self.rewriter.rules;
        let is_count = |argument: &Known| {
            argument.constant().is_some_and(|it| it.as_small_int().is_some_and(|it| it > 0))
        };
        if self.calls >= MOST_CALLS || rules.is_recursive(function) && !arguments.iter().any(is_count) {
            return Ok(None);
        }
        self.calls += 1;
        let program = rules.program(function).map_err(|_| Dropped::Surprise)?;
        let Some((action, values)) = self.choose(program, arguments, Question::Quick)? else {
            return Ok(None);
        };
        self.evaluate(action.rule, &action.right, Scope::Rule(&values)).map(Some)
    }

    fn variable(&mut self, variable: VariableId, scope: Scope) -> Recorded<Known> {
        match scope {
            Scope::Tree(program, subjects) => {
                self.occurrence(program, subjects, variable)?.ok_or(Dropped::Surprise)
            }
            Scope::Rule(values) => Ok(self.latest(values[variable.index()].clone())),
        }
    }

    fn head(&mut self, known: &Known) -> Option<SymbolId> {
        let Known::Register(register) = *known else { return known.head() };
        if !self.heads.contains_key(&register) {
            let answer = self.ask(Question::Head, register);
            self.heads.insert(register, answer);
        }
        if let Answer::Head(head) = self.heads[&register] { Some(head) } else { None }
    }

    /// A constant in place of a register, if its value is one of few. The recording is then for that value alone.
    fn promoted(&mut self, known: Known) -> Known {
        if let Known::Register(register) = known
            && !self.values.contains_key(&register)
        {
            let answer = self.ask(Question::Value, register);
            self.values.insert(register, answer);
        }
        self.latest(known)
    }

    fn latest(&self, known: Known) -> Known {
        match &known {
            Known::Register(register) if let Some(Answer::Value(value)) = self.values.get(register) => {
                Known::Constant(value.clone())
            }
            _ => known,
        }
    }

    fn operand(&mut self, known: &Known) -> Recorded<Operand> {
        let node = match known {
            Known::Register(register) => return Ok(Operand::Register(*register)),
            Known::Constant(term) => return Ok(Operand::Constant(term.clone())),
            Known::Node(node) => node,
        };
        if let Some(built) = node.built.get() {
            return Ok(built.clone());
        }
        let fields = node.fields.iter().map(|field| self.operand(field)).collect::<Recorded<_>>()?;
        let register = Operand::Register(self.registers.len());
        self.emit(Operation::Construct(node.symbol, fields))?;
        Ok(node.built.get_or_init(|| register).clone())
    }

    /// An operation on constants is left out if it gives a constant with no help from the path condition.
    fn fold_or_emit(&mut self, is_constant: bool, operation: Operation<'r>) -> Recorded<Known> {
        if is_constant {
            let path = mem::take(&mut self.rewriter.path);
            let result = self.rewriter.perform(&operation, &[]);
            self.rewriter.enter(&path);
            if let Some(constant) = result.ok().filter(Term::is_ground) {
                return Ok(Known::Constant(constant));
            }
        }
        self.emit(operation)
    }

    fn emit(&mut self, operation: Operation<'r>) -> Recorded<Known> {
        let result = self.rewriter.perform(&operation, &self.registers)?;
        self.registers.push(result);
        self.entries.push(Entry::Did(operation));
        Ok(Known::Register(self.registers.len() - 1))
    }

    fn ask(&mut self, question: Question, register: Register) -> Answer {
        let answer = self.rewriter.answer(question, &self.registers[register]);
        self.entries.push(Entry::Asked(question, register, answer.clone()));
        answer
    }
}
