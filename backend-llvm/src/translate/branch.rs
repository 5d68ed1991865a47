//! Tests. Each one forks only into the outcomes that what is known allows, and tells them what it showed.

use kcore::matching::Heads;
use kcore::{SymbolId, value::layout};
use kite_runtime::Representation;

use super::force::small_word;
use super::partial::Form;
use super::{Edge, Partial, Paths, Translator};
use crate::ir::{Case, Comparison, Constant, Exit, Op, Var};

/// The edges on which a test passed, and those on which it failed.
pub type Outcome = (Vec<Edge>, Vec<Edge>);

impl Translator<'_> {
    pub fn decided(&mut self, passed: bool) -> Outcome {
        let edge = vec![self.leave()];
        if passed { (edge, Vec::new()) } else { (Vec::new(), edge) }
    }

    pub fn compare(&mut self, comparison: Comparison, operands: [Var; 2]) -> Outcome {
        let (then, otherwise) = (self.fork(), self.fork());
        self.exit(Exit::If { comparison, operands, then: then.block, otherwise: otherwise.block });
        (vec![then], vec![otherwise])
    }

    /// Has `test` compare two values, unless this path has done so before.
    fn once(
        &mut self,
        comparison: Comparison,
        values: [Partial; 2],
        test: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        if let Some(&passed) = self.known.compared.get(&(comparison, values)) {
            return self.decided(passed);
        }
        let mut outcome = test(self);
        for (edges, passed) in [(&mut outcome.0, true), (&mut outcome.1, false)] {
            edges.iter_mut().for_each(|edge| _ = edge.known.compared.insert((comparison, values), passed));
        }
        outcome
    }

    pub fn less(&mut self, a: Partial, b: Partial) -> Outcome {
        self.once(Comparison::Less, [a, b], |this| {
            [a, b].into_iter().for_each(|operand| this.expect_small(operand));
            let operands = [this.boxed(a), this.boxed(b)];
            this.compare(Comparison::Less, operands)
        })
    }

    pub fn equal(&mut self, a: Partial, b: Partial) -> Outcome {
        self.once(Comparison::Equal, [a, b], |this| this.test_equality(a, b))
    }

    /// One edge or none for each of the disjoint `cases`, and then for the other heads.
    pub fn switch<'h>(
        &mut self,
        on: Partial,
        cases: impl IntoIterator<Item = &'h Heads>,
    ) -> Vec<Option<Edge>> {
        let possible = self.heads(on);
        let mut rest = possible.clone();
        let mut feasible: Vec<Option<Heads>> = Vec::new();
        for case in cases {
            feasible.push((!case.is_disjoint(&possible)).then(|| {
                rest = rest.difference(case);
                case.intersection(&possible)
            }));
        }
        feasible.push(Some(rest).filter(|rest| !rest.is_empty()));
        // The largest outcome is the one that is not tested for.
        let largest = (0..feasible.len()).max_by_key(|&index| feasible[index].as_ref().map(Heads::len));
        if feasible.iter().flatten().count() <= 1 {
            return feasible.iter().map(|heads| heads.as_ref().map(|_| self.leave())).collect();
        }
        let word = self.first_word(on);
        let (mut cases, mut otherwise, mut edges) = (Vec::new(), self.block, Vec::new());
        for (index, heads) in feasible.into_iter().enumerate() {
            edges.push(heads.map(|heads| {
                let mut edge = self.fork();
                if Some(index) == largest {
                    otherwise = edge.block;
                } else {
                    let constants_only = heads.is_subset(&self.plan.constants);
                    cases.push(Case { heads: heads.iter().collect(), constants_only, target: edge.block });
                }
                edge.known.heads.insert(on, heads);
                edge
            }));
        }
        self.exit(Exit::Switch {
            on: word,
            may_be_integer: possible.contains(SymbolId::INT),
            cases,
            otherwise,
        });
        edges
    }

    pub fn split(&mut self, on: Partial, heads: &Heads) -> Outcome {
        if let Form::Below { base, bound, holds } = *self.form(on)
            && let Some(truth @ (SymbolId::TRUE | SymbolId::FALSE)) = heads.single()
        {
            return self.test_below(base, bound, holds == (truth == SymbolId::TRUE));
        }
        let mut edges = self.switch(on, [heads]).into_iter().map(Vec::from_iter);
        (edges.next().unwrap_or_default(), edges.next().unwrap_or_default())
    }

    /// Sorts the paths of a Boolean term by its value.
    pub fn truth(&mut self, paths: Paths) -> Outcome {
        let mut outcome = Outcome::default();
        for (edge, value) in paths {
            self.enter(edge);
            let (passed, failed) = self.split(value, self.plan.heads.only(SymbolId::TRUE));
            outcome.0.extend(passed);
            outcome.1.extend(failed);
        }
        outcome
    }

    pub fn booleans(&mut self, (passed, failed): Outcome) -> Paths {
        let (yes, no) = (self.boolean(true), self.boolean(false));
        passed.into_iter().map(|edge| (edge, yes)).chain(failed.into_iter().map(|edge| (edge, no))).collect()
    }

    fn test_equality(&mut self, a: Partial, b: Partial) -> Outcome {
        let (heads_a, heads_b) = (self.heads(a), self.heads(b));
        let (is_ground_a, is_ground_b) = (self.ground(a).is_some(), self.ground(b).is_some());
        let are_parts = matches!((self.form(a), self.form(b)), (Form::Part(_), Form::Part(_)));
        if a == b || are_parts || heads_a.is_disjoint(&heads_b) {
            return self.decided(a == b);
        }
        for (known, other) in [(a, b), (b, a)] {
            if let Form::Node(symbol, fields) = self.form(known).clone()
                && (!fields.is_empty() || self.plan.constants.contains(symbol))
            {
                return self.equal_to_node(other, symbol, &fields);
            }
        }
        if is_ground_a && is_ground_b {
            return self.decided(self.ground(a) == self.ground(b));
        }
        let unboxed = [(a, is_ground_a), (b, is_ground_b)].into_iter().filter(|(_, ground)| !ground).map(
            |(side, _)| {
                let var = self.natural(side);
                self.function.vars[var].representation
            },
        );
        let unboxed = unboxed.max_by_key(|representation| *representation != Representation::Value);
        let representation = unboxed.filter(|_| heads_a == heads_b).unwrap_or(Representation::Value);
        let is_word = |side| {
            matches!(self.form(side), Form::Literal(literal) if small_word(literal).is_some())
                || self.as_constant(side).is_some()
                || self.heads(side).is_subset(&self.plan.immediate)
        };
        let by_word = representation != Representation::Value || is_word(a) || is_word(b);
        let operands = [self.force(a, representation), self.force(b, representation)];
        let by_word = by_word || operands.iter().any(|&operand| self.function.vars[operand].small);
        self.compare(if by_word { Comparison::Same } else { Comparison::Equal }, operands)
    }

    /// Compares part by part, so that the node need not be built.
    fn equal_to_node(&mut self, other: Partial, symbol: SymbolId, fields: &[Partial]) -> Outcome {
        let (mut passed, mut failed) = self.split(other, self.plan.heads.only(symbol));
        for (index, &field) in fields.iter().enumerate() {
            if self.merge(std::mem::take(&mut passed)).is_none() {
                break;
            }
            let theirs = self.fields(other, symbol)[index];
            let (same, different) = self.equal(field, theirs);
            passed = same;
            failed.extend(different);
        }
        (passed, failed)
    }

    pub fn is_empty(&mut self, collection: Partial) -> Outcome {
        if self.as_constant(collection).is_some() {
            return self.decided(true);
        }
        let head = self.heads(collection).iter().next().unwrap_or(SymbolId::MAP);
        let empty = Constant::Word(layout::word(layout::TAG_IMMEDIATE, head, 0));
        let operands = [self.boxed(collection), self.uncounted(Representation::Value, Op::Constant(empty))];
        self.compare(Comparison::Same, operands)
    }

    /// Carries on where `paths` meet, with their value.
    pub fn join(&mut self, paths: Paths, representation: Representation) -> Option<Partial> {
        let first = paths.first()?.1;
        if paths.iter().all(|(_, value)| *value == first) {
            self.merge(paths.into_iter().map(|(edge, _)| edge).collect())?;
            return Some(first);
        }
        let (mut edges, mut heads) = (Vec::new(), None::<Heads>);
        for (edge, value) in paths {
            self.enter(edge);
            heads = Some(heads.map_or_else(|| self.heads(value), |heads| heads.union(&self.heads(value))));
            let var = self.force(value, representation);
            edges.push((self.leave(), vec![var]));
        }
        let heads = heads?;
        let parameter = self.var(representation, &heads);
        let kinds = || edges.iter().map(|(_, arguments)| self.function.vars[arguments[0]]);
        let (counted, small) = (kinds().any(|kind| kind.counted), kinds().all(|kind| kind.small));
        self.function.vars[parameter].counted &= counted;
        self.function.vars[parameter].small = small;
        self.merge_with(edges, vec![parameter])?;
        Some(self.dynamic(parameter, &heads))
    }
}
