//! Whether a caller can decode what a summary returns. If not, it would revert, and hide what follows the call.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::lowering::Lowering;
use super::routing::Handler;
use super::syntax::Signature;
use crate::form::{Expression, Outgoing, Type, Value};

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
        let is_misfit = |(selector, expected): &([u8; 4], Vec<Type>)| {
            handler.selector.is_none_or(|it| it == *selector)
                && !expected.iter().any(|it| decodes_as(results, it))
        };
        let misfits = self.results_by_selector().into_iter().filter(is_misfit);
        let is_of_misfit = Expression::any(misfits.map(|(selector, _)| input.clone().has_selector(selector)));
        let is_short = output.clone().length().below(Outgoing::OutputSize.fact());
        self.out.when(handler.has_known_selector.clone().and(is_of_misfit).or(is_short), |out| {
            out.refuse("a summary whose results are not those of its function", handler.span)
        });
        output
    }
}

/// A decoder ignores any further results.
fn decodes_as(results: &Value, expected: &Type) -> bool {
    if expected.is_dynamic() {
        let (given, expected) = (results.parts(), expected.parts().unwrap_or_default());
        let is_alike = |(given, (_, kind)): (&Value, &(String, &Type))| {
            if kind.is_dynamic() { given.fits(kind) } else { decodes_as(given, kind) }
        };
        return expected.len() <= given.len() && given.iter().zip(&expected).all(is_alike);
    }
    let (given, expected) = (results.kind.leaves(), expected.leaves());
    let is_alike = |((leaf, (_, own)), (_, kind)): ((&Expression, &(String, &Type)), &(String, &Type))| {
        let is_left_aligned = |kind: &Type| matches!(kind, Type::FixedBytes(..32));
        match leaf.as_number() {
            Some(number) if number.is_zero() => true,
            _ if own.is_dynamic() || is_left_aligned(own) != is_left_aligned(kind) => false,
            Some(_) if is_left_aligned(own) => own == kind,
            Some(number) => {
                kind.range().map_or(number.is_one(), |(least, most)| (least..=most).contains(number))
            }
            None => true,
        }
    };
    expected.len() <= given.len() && results.leaves.iter().zip(&given).zip(&expected).all(is_alike)
}
