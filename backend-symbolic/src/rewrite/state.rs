//! A symbolic state, and what follows when its path condition grows: variables that it fixes are
//! substituted, and calls that had to wait are tried again.

use std::mem;
use std::rc::Rc;

use dashu_int::IBig;
use kcore::{Id, SortId, SymbolId, SymbolKind, Table, Variable, VariableId};
use rustc_hash::FxHashMap;

use super::limits::with_room;
use super::{Halting, Rewriter};
use crate::algebra::Substitution;
use crate::condition::PathCondition;
use crate::term::{Operator, Term};

/// How often what one assumption leads to is followed up.
const MOST_ROUNDS: usize = 64;

#[derive(Clone)]
pub struct State {
    pub term: Term,
    pub path: PathCondition,
    /// The conjuncts of `path` that hold calls, in the form that they were last simplified to.
    pub unsettled: im::Vector<Term>,
    /// What the variables of the claim, or of a run's input, have been narrowed to.
    pub values: Rc<[Term]>,
    /// Each substitution that has narrowed it, oldest first.
    pub narrowings: im::Vector<Rc<Substitution>>,
    /// States of one version differ in `term` at most.
    pub version: u64,
}

/// One pass of evaluating terms again.
#[derive(Default)]
struct Pass {
    /// What terms have become.
    done: FxHashMap<Term, Term>,
    substitution: Substitution,
    /// Whether builtins are tried again too, and not only calls.
    is_thorough: bool,
}

impl State {
    pub fn new(term: Term, values: Rc<[Term]>) -> State {
        let (path, unsettled, narrowings) = Default::default();
        State { term, path, unsettled, values, narrowings, version: 0 }
    }

    /// What the variables that `query` shares with the input stand for here.
    pub(super) fn inputs(&self, query: &kcore::Query) -> super::Bindings {
        let mut bindings = vec![None; query.variables.len()];
        for (own, input) in &query.inputs {
            bindings[own.index()] = Some(self.values[input.index()].clone());
        }
        bindings
    }
}

impl Rewriter<'_> {
    /// The path condition, after an equation for each of these variables that has been narrowed.
    pub(crate) fn path_condition(&self, state: &State, variables: &Table<VariableId, Variable>) -> Vec<Term> {
        let narrowed = variables.values().zip(state.values.iter()).filter_map(|(variable, value)| {
            let is_itself = value.as_variable().is_some_and(|name| *name.text == variable.name);
            (!is_itself).then(|| self.algebra.equal(&Term::variable(&variable.name, variable.sort), value))
        });
        // A loop leaves a trail of bounds, of which the last says all.
        let (mut later, mut conjuncts) = (PathCondition::default(), Vec::new());
        for conjunct in state.path.conjuncts().into_iter().rev() {
            if later.quick(&self.algebra, &conjunct) != Some(true) {
                later.assume(&self.algebra, &conjunct);
                conjuncts.push(conjunct);
            }
        }
        narrowed.chain(conjuncts.into_iter().rev()).collect()
    }

    /// Adds to the path condition, and does no more.
    pub fn restrict(&mut self, state: &mut State, formula: &Term) {
        state.path.assume(&self.algebra, formula);
        state.unsettled.extend(formula.conjuncts().iter().filter(|conjunct| conjunct.has_call()).cloned());
        self.version += 1;
        state.version = self.version;
    }

    /// Adds to the path condition, and simplifies the state under it. The obligations of what that
    /// evaluates are added to those that there are, which it keeps in step with the state.
    pub fn assume(&mut self, state: &mut State, formula: &Term) -> Halting<()> {
        let mut news = formula.clone();
        for _ in 0..MOST_ROUNDS {
            self.restrict(state, &news);
            if state.path.is_false() {
                return Ok(());
            }
            let substitution = self.solve(&news, |_| true);
            news = if substitution.is_empty() {
                self.retry(state)?
            } else {
                let waiting = self.left_unsolved(&news, &substitution);
                let changed = self.narrow(state, substitution)?;
                self.algebra.and(&changed, &waiting)
            };
            if news.is_true() {
                break;
            }
        }
        self.restrict(state, &news);
        self.path.clone_from(&state.path);
        let mut pass = Pass { is_thorough: self.lemmas.has_laws(), ..Pass::default() };
        state.term = self.again(&state.term, &mut pass)?;
        Ok(())
    }

    /// The conjuncts that have a solution which clashed with the substitution, and that this leaves as they are.
    fn left_unsolved(&self, formula: &Term, substitution: &Substitution) -> Term {
        let waits = |conjunct: &&Term| {
            self.algebra.plain().substitute(conjunct, substitution) == **conjunct
                && self.solution(conjunct, &|_: &Term| true).is_some()
        };
        self.algebra.all(formula.conjuncts().iter().filter(waits).cloned())
    }

    /// Substitutes the variables that the path condition fixes, and evaluates all of a state again, builtins included.
    pub(crate) fn refresh(&mut self, state: &mut State) -> Halting<()> {
        let equations = state
            .path
            .conjuncts()
            .into_iter()
            .filter(|conjunct| conjunct.operator() == Operator::Equal && !conjunct.has_call());
        self.assume(state, &self.algebra.all(equations))?;
        state.term = self.again(&state.term, &mut Pass { is_thorough: true, ..Pass::default() })?;
        Ok(())
    }

    /// Simplifies the conjuncts that hold calls, and returns those that changed. The old forms stay in the
    /// path condition, so one that is simplified by its own truth is not lost.
    fn retry(&mut self, state: &mut State) -> Halting<Term> {
        self.path.clone_from(&state.path);
        let (mut pass, mut changed) = (Pass::default(), Vec::new());
        for conjunct in mem::take(&mut state.unsettled) {
            match self.again(&conjunct, &mut pass)? {
                same if same == conjunct || same.is_true() => state.unsettled.push_back(conjunct),
                simpler => changed.push(simpler),
            }
        }
        Ok(self.algebra.all(changed))
    }

    /// Substitutes throughout a state, and returns the conjuncts that changed, which it takes out.
    pub(super) fn narrow(&mut self, state: &mut State, substitution: Substitution) -> Halting<Term> {
        let scope = self.algebra.plain();
        let substitute = |term: &Term| scope.substitute(term, &substitution);
        let (mut path, mut changed) = (PathCondition::default(), Vec::new());
        for conjunct in state.path.conjuncts() {
            match substitute(&conjunct) {
                same if same == conjunct => path.assume(&self.algebra, &same),
                other => changed.push(other),
            }
        }
        state.path = path;
        state.unsettled.retain(|conjunct| substitute(conjunct) == *conjunct);
        state.values = state.values.iter().map(substitute).collect();
        state.term = substitute(&state.term);
        for obligation in &mut self.obligations {
            obligation.condition = substitute(&obligation.condition);
            obligation.arguments = obligation.arguments.iter().map(substitute).collect();
        }
        let changed = self.algebra.all(changed);
        state.narrowings.push_back(Rc::new(substitution));
        // A conjunct that has become `true` gives no further round, and yet others may now go on.
        if changed.is_true() { self.retry(state) } else { Ok(changed) }
    }

    /// Values for variables that `is_free` allows, which lose none of the solutions of `formula`. No value
    /// mentions a variable that is given one.
    pub(super) fn solve(&self, formula: &Term, is_free: impl Fn(&Term) -> bool) -> Substitution {
        let mut substitution = Substitution::default();
        // A variable gets its shape before any other is set to a part of it.
        let is_shape = |conjunct: &&Term| matches!(conjunct.operator(), Operator::HasHead(_));
        let (shapes, others): (Vec<_>, Vec<_>) = formula.conjuncts().iter().partition(is_shape);
        for conjunct in shapes.into_iter().chain(others) {
            let Some((variable, value)) = self.solution(conjunct, &is_free) else { continue };
            let clashes = |(other, given): (&Term, &Term)| {
                *other == variable || value.contains(other) || given.contains(&variable)
            };
            if !substitution.iter().any(clashes) {
                substitution.insert(variable, value);
            }
        }
        substitution
    }

    fn solution(&self, conjunct: &Term, is_free: &impl Fn(&Term) -> bool) -> Option<(Term, Term)> {
        let (algebra, signature) = (&self.algebra, self.signature());
        let is_free = |term: &Term| term.as_variable().is_some() && is_free(term);

        let (atom, is_positive) = conjunct.polarity();
        let mut solutions: Vec<(&Term, Term)> = match (atom.operator(), atom.arguments()) {
            (Operator::Variable, _) => vec![(atom, is_positive.into())],
            (Operator::Equal, [term, constant] | [constant, term])
                if !is_positive
                    && is_free(term)
                    && constant.arguments().is_empty()
                    && let Operator::Constructor(excluded) = constant.operator() =>
            {
                let others = algebra.heads(term).difference(self.rules.heads.only(excluded));
                others.single().and_then(|head| Some((term, self.shape(term, head)?))).into_iter().collect()
            }
            _ if !is_positive => Vec::new(),
            (Operator::HasSort(sort), [term]) if is_free(term) => vec![(term, self.fresh_like(term, sort))],
            (Operator::HasHead(head), [term]) if is_free(term) => {
                Vec::from_iter(self.shape(term, head).map(|shape| (term, shape)))
            }
            (Operator::Equal, [left, right]) if left.sort() == SortId::INT && right.sort() == SortId::INT => {
                let excess = algebra.subtract(left, right);
                let units = left.summands().1.filter(|(factor, term)| {
                    (*factor == IBig::ONE || *factor == IBig::NEG_ONE) && is_free(term)
                });
                let isolate = |(factor, term)| {
                    (term, algebra.subtract(term, &algebra.multiply(&Term::int(factor), &excess)))
                };
                units.map(isolate).chain(algebra.word_solutions(left, right)).collect()
            }
            (Operator::Equal, [left, right]) => vec![(left, right.clone()), (right, left.clone())],
            _ => Vec::new(),
        };
        solutions.retain(|(variable, value)| {
            is_free(variable)
                && signature.is_subsort(value.sort(), variable.sort())
                && !value.contains(variable)
        });
        // The youngest variable goes, so that the user's own stay.
        let youngest =
            solutions.into_iter().max_by_key(|(term, _)| term.as_variable().map(|name| name.serial));
        youngest.map(|(variable, value)| (variable.clone(), value))
    }

    pub(super) fn fresh_like(&self, variable: &Term, sort: SortId) -> Term {
        self.algebra.fresh(variable.as_variable().map_or("_", |name| &name.text), sort)
    }

    /// A term in new unknowns whose values are those of `variable` that have this head.
    fn shape(&self, variable: &Term, head: SymbolId) -> Option<Term> {
        let symbol = &self.signature().symbols[head];
        let fields: Vec<Term> =
            symbol.arguments.iter().map(|&sort| self.fresh_like(variable, sort)).collect();
        match symbol.kind {
            SymbolKind::Constructor => Some(self.algebra.construct(head, &fields)),
            SymbolKind::Head(_) if self.rules.heads.of(symbol.sort).single() == Some(head) => {
                Some(self.fresh_like(variable, symbol.sort))
            }
            _ => None,
        }
    }

    /// Substitutes, and evaluates the calls that can now be.
    pub fn instantiate(&mut self, term: &Term, substitution: &Substitution) -> Halting<Term> {
        self.again(term, &mut Pass { substitution: substitution.clone(), ..Pass::default() })
    }

    fn again(&mut self, term: &Term, pass: &mut Pass) -> Halting<Term> {
        let may_change = term.has_call()
            || (term.has_variable() && !pass.substitution.is_empty())
            || (pass.is_thorough && !term.is_ground());
        if !may_change {
            return Ok(term.clone());
        }
        if let Some(known) = pass.substitution.get(term).or_else(|| pass.done.get(term)) {
            return Ok(known.clone());
        }
        self.tick()?;
        let result = with_room(|| self.root_again(term, pass))?;
        pass.done.insert(term.clone(), result.clone());
        Ok(result)
    }

    fn root_again(&mut self, term: &Term, pass: &mut Pass) -> Halting<Term> {
        if let Some([condition, then, otherwise]) = term.operands(Operator::If) {
            let condition = self.again(condition, pass)?;
            return match if term.has_call() { self.decide(&condition) } else { self.quick(&condition) } {
                Some(truth) => self.again(if truth { then } else { otherwise }, pass),
                None => self.choice(&condition, |this, truth| {
                    let (substitution, is_thorough) = (pass.substitution.clone(), pass.is_thorough);
                    let branch = if truth { then } else { otherwise };
                    this.again(branch, &mut Pass { substitution, is_thorough, ..Pass::default() })
                }),
            };
        }
        let start = self.obligations.len();
        let members = term.members().map(|member| self.again(member, pass)).collect::<Halting<Vec<_>>>()?;
        match term.operator() {
            Operator::Variable => return Ok(term.clone()),
            Operator::Call(symbol) => return self.call(symbol, &members),
            // The order of a conjunction is lost, and with it which of its calls a run would make.
            Operator::And => self.obligations.truncate(start),
            _ => {}
        }
        if !pass.is_thorough && members.iter().eq(term.members()) {
            return self.apply_lemmas(term.clone());
        }
        let rebuilt = self.algebra.under(&self.path.oracle(&self.algebra)).rebuild(term, &members);
        self.apply_lemmas(rebuilt)
    }
}
