//! Warnings about what rules do together: cases that none covers, equations that disagree, and rules that never
//! apply.
//!
//! Each rule's decision tree gives the formula under which it applies, and Z3 is asked about those. What is not
//! certain is not reported: an example is confirmed by evaluating it, and "never" rests on `unsat`. The budgets
//! count work and not time, so that the findings do not depend on the machine.

mod examples;
mod fingerprint;
mod memory;
mod missing;
mod overlap;
mod unreachable;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Instant;

use kcore::{Diagnostic, Rule, RuleId, RuleKind, Span, SymbolId, SymbolKind, Theory};
use rustc_hash::FxHashMap;

use crate::condition::{self, PathCondition, Satisfiability, Solver};
use crate::rewrite::{Alone, Guarded, Halting, Limits, Rewriter, Rules, patterns};
use crate::term::Term;
use fingerprint::Fingerprints;
use memory::Findings;
pub use memory::Memory;

/// Z3's resources, of which each of its brief attempts gets a small share.
const RESOURCES: u32 = 400_000;
/// How many questions may be left unsettled.
const UNSETTLED: usize = 16;
/// The questions that may reach Z3 about one [`Unit`], and about the whole definition.
const QUERIES_PER_UNIT: u64 = 200;
const QUERIES: u64 = 4_000;
/// The calls that one evaluation may make, and how deeply they may nest.
const CALLS: u32 = 512;
const RECURSION: usize = 64;
/// The evaluations, and the pairs of left sides compared, in the whole definition.
const EVALUATIONS: usize = 50_000;
const PAIRS: usize = 4_000_000;
/// Room for the recursion on the most deeply nested rule.
const STACK_SIZE: usize = 256 << 20;

struct Linter<'r> {
    theory: &'r Theory,
    is_wanted: &'r dyn Fn(Span) -> bool,
    /// Its own solver answers nothing, so that only the questions asked here reach Z3.
    rewriter: Rewriter<'r>,
    solver: Solver,
    trees: FxHashMap<RuleId, Option<Rc<Alone>>>,
    /// No question is asked once the solver has had this many.
    last_query: u64,
    evaluations: usize,
}

/// All that one rule matches, as terms over its variables.
struct Instance {
    values: Vec<Term>,
    subjects: Vec<Term>,
    condition: PathCondition,
}

/// Rules that are judged together: the equations of one symbol, or one step.
struct Unit {
    /// In the order in which they are tried, each with its rivals: the rules before it that may match what it
    /// does. The rules that are not wanted are left out.
    rules: Vec<(RuleId, Vec<RuleId>)>,
    /// All the equations, if it is a symbol's.
    function: Option<(SymbolId, Vec<RuleId>)>,
}

/// The findings about the rules whose places are wanted. `memory` is what an earlier call left, for this theory or
/// another, and only what has changed since is judged again.
pub fn lint(theory: &Theory, is_wanted: &dyn Fn(Span) -> bool, memory: &mut Memory) -> Vec<Diagnostic> {
    stacker::grow(STACK_SIZE, || {
        let Ok(rules) = Rules::without_steps(theory) else { return Vec::new() };
        let (fingerprints, earlier) = (Fingerprints::new(theory), std::mem::take(memory));
        let (mut linter, mut all) = (None, Findings::default());
        for unit in units(theory, is_wanted) {
            let mentioned = unit.rules.iter().flat_map(|(rule, rivals)| [rule].into_iter().chain(rivals));
            let mentioned = Vec::from_iter(mentioned.copied().collect::<BTreeSet<_>>());
            let declaration =
                unit.function.as_ref().and_then(|(symbol, _)| theory.signature.symbols[*symbol].span);
            let places: Vec<_> =
                mentioned.iter().map(|&rule| theory.rules[rule].span).chain(declaration).collect();
            let fingerprint = fingerprints.of(&mentioned);
            let (findings, is_whole) =
                earlier.recall(fingerprint, &places).map(|known| (known, true)).unwrap_or_else(|| {
                    let linter = linter.get_or_insert_with(|| Linter::new(&rules, is_wanted));
                    (linter.check(&unit), !linter.is_spent())
                });
            if is_whole {
                memory.keep(fingerprint, places, findings.clone());
            }
            all.never.extend(findings.never);
            all.others.extend(findings.others);
        }
        [all.others, unreachable::of_whole_sentences(theory, all.never)].concat()
    })
}

/// Those in which there may be something to find.
fn units(theory: &Theory, is_wanted: &dyn Fn(Span) -> bool) -> Vec<Unit> {
    let mut groups: BTreeMap<Option<SymbolId>, Vec<RuleId>> = BTreeMap::new();
    for (id, rule) in theory.rules.iter() {
        match rule.kind {
            RuleKind::Equation(symbol) => groups.entry(Some(symbol)).or_default().push(id),
            RuleKind::Step => groups.entry(None).or_default().push(id),
            RuleKind::Simplification => {}
        }
    }
    let (mut units, mut pairs) = (Vec::new(), 0);
    for (symbol, mut group) in groups.into_iter().rev() {
        group.sort_by_key(|&rule| theory.rules[rule].priority);
        let wanted = (0..group.len()).filter(|&position| is_wanted(theory.rules[group[position]].span));
        let rules = wanted.map(|position| {
            (group[position], rivals(theory, group[position], &group[..position], &mut pairs))
        });
        let rules: Vec<_> = rules.collect();
        match symbol {
            Some(_) if rules.is_empty() => {}
            Some(symbol) => units.push(Unit { rules, function: Some((symbol, group)) }),
            None => {
                let doubtful = rules
                    .into_iter()
                    .filter(|(rule, rivals)| !rivals.is_empty() || theory.rules[*rule].requires.is_some());
                units.extend(doubtful.map(|step| Unit { rules: vec![step], function: None }));
            }
        }
    }
    units
}

/// Those of the `earlier` rules that go before `rule` and may match what it does. Of the steps of one priority,
/// none goes first.
fn rivals(theory: &Theory, rule: RuleId, earlier: &[RuleId], pairs: &mut usize) -> Vec<RuleId> {
    let rule = &theory.rules[rule];
    let goes_first =
        |&other: &RuleId| rule.kind != RuleKind::Step || theory.rules[other].priority < rule.priority;
    let earlier = &earlier[..earlier.partition_point(goes_first)];
    *pairs += earlier.len();
    let is_rival = |other: &&RuleId| {
        let mut pairs = patterns(rule).iter().zip(patterns(&theory.rules[**other]));
        pairs.all(|(first, second)| may_overlap(theory, first, second))
    };
    if *pairs > PAIRS { Vec::new() } else { earlier.iter().filter(is_rival).copied().collect() }
}

impl<'r> Linter<'r> {
    fn new(rules: &'r Rules<'r>, is_wanted: &'r dyn Fn(Span) -> bool) -> Self {
        let limits = Limits { recursion: RECURSION, time: None, memory: usize::MAX, ..Limits::default() };
        let mut rewriter = Rewriter::evaluator(rules, &limits);
        let expired = condition::Limits { deadline: Some(Instant::now()), ..Default::default() };
        rewriter.solver = Solver::new(&rewriter.algebra, expired);
        let solver =
            Solver::new(&rewriter.algebra, condition::Limits { resources: RESOURCES, ..Default::default() });
        let (theory, trees) = (rules.theory, FxHashMap::default());
        Linter { theory, is_wanted, rewriter, solver, trees, last_query: 0, evaluations: 0 }
    }

    fn check(&mut self, unit: &Unit) -> Findings {
        self.last_query = self.solver.queries() + QUERIES_PER_UNIT;
        let mut findings = Findings::default();
        findings
            .others
            .extend(unit.function.as_ref().and_then(|(symbol, rules)| self.missing_case(*symbol, rules)));
        for (rule, rivals) in &unit.rules {
            match self.unreachable(*rule, rivals) {
                Some(finding) => findings.never.push(finding),
                None => findings.others.extend(self.disagreement(*rule, rivals)),
            }
        }
        findings
    }

    /// Whether a budget for the whole definition is used up.
    fn is_spent(&self) -> bool {
        self.solver.queries() >= QUERIES
            || self.solver.unsettled() >= UNSETTLED
            || self.evaluations > EVALUATIONS
    }

    /// Does one evaluation where `condition` holds. `None` if it is refused, or runs out of budget.
    fn evaluate<T>(
        &mut self,
        condition: &PathCondition,
        action: impl FnOnce(&mut Rewriter<'r>) -> Halting<T>,
    ) -> Option<T> {
        self.evaluations += 1;
        self.rewriter.enter(condition);
        self.rewriter.allow_calls(CALLS);
        (self.evaluations <= EVALUATIONS).then(|| action(&mut self.rewriter).ok())?
    }

    /// The ways in which `rule` may match, and where its tests have values.
    fn guards(
        &mut self,
        rule: RuleId,
        subjects: &[Term],
        condition: &PathCondition,
    ) -> Option<(Vec<Guarded>, Term)> {
        let tree =
            self.trees.entry(rule).or_insert_with(|| self.rewriter.alone(rule).ok().map(Rc::new)).clone()?;
        is_determinate(&self.theory.rules[rule]).then_some(())?;
        self.evaluate(condition, |rewriter| rewriter.guards(&tree, subjects))
    }

    fn instance(&mut self, rule: RuleId) -> Option<Instance> {
        let rule = &self.theory.rules[rule];
        self.evaluate(&PathCondition::default(), |rewriter| {
            let mut values = rewriter.variables(&rule.variables).to_vec();
            let subjects = rewriter.with_domain(|this| this.subjects(rule, &mut values))?;
            let mut condition = PathCondition::default();
            condition.assume(&rewriter.algebra, &subjects.1);
            // Where the condition has no value, a run stops with an error: the rule is not to blame for that here.
            let (requires, _) = rewriter.with_domain(|this| match &rule.requires {
                Some(requires) => this.build(requires, &values[..]),
                None => Ok(Term::TRUE),
            })?;
            condition.assume(&rewriter.algebra, &requires);
            Ok(Instance { values, subjects: subjects.0, condition })
        })
    }

    fn satisfiable(&mut self, condition: &PathCondition) -> Satisfiability {
        match condition.is_false() || self.solver.queries() < self.last_query && !self.is_spent() {
            true => self.solver.satisfiable(condition),
            false => Satisfiability::Unknown,
        }
    }

    /// `condition`, where `formula` holds too.
    fn and(&self, condition: &PathCondition, formula: &Term) -> PathCondition {
        let mut both = condition.clone();
        both.assume(&self.rewriter.algebra, formula);
        both
    }

    /// That a rule does not match in any of these ways.
    fn none_of(&self, ways: &[Guarded]) -> Term {
        let algebra = &self.rewriter.algebra;
        algebra.not(&algebra.any(ways.iter().map(|way| way.coverage.clone())))
    }
}

/// Whether matching gives every variable of a rule its value, and the rule then applies.
fn is_determinate(rule: &Rule) -> bool {
    let matched = rule.left.variables();
    rule.ensures.is_none()
        && rule
            .requires
            .iter()
            .chain([&rule.right])
            .flat_map(kcore::Term::variables)
            .all(|id| matched.contains(&id))
}

/// False only if two patterns have different constructors or literals in one place.
fn may_overlap(theory: &Theory, first: &kcore::Term, second: &kcore::Term) -> bool {
    use kcore::Term::{Apply, As, Literal};
    let is_constructor = |symbol| theory.signature.symbols[symbol].kind == SymbolKind::Constructor;
    match (first, second) {
        (As(inner, _), other) | (other, As(inner, _)) => may_overlap(theory, inner, other),
        (Literal(first), Literal(second)) => first == second,
        (Literal(_), Apply(symbol, _)) | (Apply(symbol, _), Literal(_)) => !is_constructor(*symbol),
        (Apply(one, these), Apply(other, those)) if is_constructor(*one) && is_constructor(*other) => {
            one == other && these.iter().zip(those).all(|(this, that)| may_overlap(theory, this, that))
        }
        _ => true,
    }
}
