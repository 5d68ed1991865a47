//! Whether a caller can decode what a summary returns. If not, it would revert, and hide what follows the call.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::lowering::Lowering;
use super::routing::Handler;
use super::syntax::Signature;
use crate::form::{Expression, Outgoing, Type, Value, two_to};

impl Lowering<'_> {
    /// What each function returns, by its selector, in all the contracts and interfaces that have it.
    fn results_by_selector(&self) -> BTreeMap<[u8; 4], Vec<Type>> {
        let scene = self.out.scene;
        let functions = scene.project.contracts.iter().flat_map(|it| it.abi.functions());
        let results = functions.filter_map(|it| Some((it.selector().0, scene.parameters(&it.outputs)?)));
        results.into_group_map().into_iter().collect()
    }

    /// What a function returns, if they all agree.
    pub fn known_results(&self, signature: &Signature) -> Option<Type> {
        let results = self.results_by_selector().remove(&self.selector(signature).ok()?)?;
        results.into_iter().unique_by(Type::to_string).exactly_one().ok()
    }

    /// The encoding of a tuple of results. A call that expects others is refused.
    pub fn output(&mut self, results: &Value, handler: &Handler) -> Expression {
        let (input, output) = (Outgoing::Input.fact(), results.encoding());
        let is_misfit = |(selector, expected): ([u8; 4], Vec<Type>)| {
            let decodes = Expression::all(
                expected.iter().unique_by(|it| format!("{it:?}")).map(|it| decodes_as(results, it)),
            );
            decodes.negated().and(input.clone().has_selector(selector))
        };
        let is_meant = |(selector, _): &([u8; 4], _)| handler.selector.is_none_or(|it| it == *selector);
        let is_of_misfit =
            Expression::any(self.results_by_selector().into_iter().filter(is_meant).map(is_misfit));
        let is_short = output.clone().length().below(Outgoing::OutputSize.fact());
        self.out.when(handler.has_known_selector.clone().and(is_of_misfit).or(is_short), |out| {
            out.refuse("a summary whose results are not those of its function", handler.span)
        });
        output
    }
}

/// A decoder ignores any further results.
fn decodes_as(results: &Value, expected: &Type) -> Expression {
    match (results.kind.parts(), expected.parts()) {
        _ if expected.includes(&results.kind) => Expression::Truth(true),
        (Some(given), Some(kinds)) if expected.is_dynamic() && kinds.len() <= given.len() => {
            Expression::all(results.parts().iter().zip(kinds).map(|(part, (_, kind))| decodes_as(part, kind)))
        }
        _ if expected.is_dynamic() => Expression::Truth(false),
        _ => {
            let (given, kinds) = (results.kind.leaves(), expected.leaves());
            let is_valid = |((leaf, (_, own)), (_, kind)): ((&Expression, &(_, &Type)), &(_, &Type))| {
                if own.is_dynamic() {
                    return Expression::Truth(false);
                }
                is_word_of(
                    kind,
                    Value::new((*own).clone(), leaf.clone()).encoding().number_at(Expression::number(0), 32),
                )
            };
            let leaves = results.leaves.iter().zip(&given).zip(&kinds);
            Expression::Truth(kinds.len() <= given.len()).and(Expression::all(leaves.map(is_valid)))
        }
    }
}

/// Whether a word encodes a value of a type of one word.
fn is_word_of(kind: &Type, word: Expression) -> Expression {
    match *kind {
        Type::Unsigned(256) | Type::Signed(256) | Type::FixedBytes(32) => Expression::Truth(true),
        Type::FixedBytes(size) => word.modulo(two_to(256 - 8 * size)).is(0),
        Type::Signed(bits) => Type::Signed(256).read(word).within((-two_to(bits - 1), two_to(bits - 1) - 1)),
        _ => word.within(kind.range().unwrap_or((0.into(), 1.into()))),
    }
}
