//! How overloads, `prefer` and `avoid` choose among parses of the same text.

use serde::{Deserialize, Serialize};

use crate::definition::{Definition, Key, Order, ProductionId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Bias {
    Avoid,
    #[default]
    Neutral,
    Prefer,
}

/// What counts about the root of a parse.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Rank {
    pub production: Option<ProductionId>,
    bias: Bias,
}

impl Rank {
    pub fn of(definition: &Definition, production: ProductionId) -> Rank {
        let attributes = &definition.productions[production].attributes;
        let bias = match (attributes.has(Key::Prefer), attributes.has(Key::Avoid)) {
            (true, _) => Bias::Prefer,
            (_, true) => Bias::Avoid,
            _ => Bias::Neutral,
        };
        Rank { production: Some(production), bias }
    }

    /// Keeps the least overloads among `candidates`, and of those the most preferred.
    pub fn narrow<T>(candidates: &mut Vec<T>, overloads: &Order, rank: impl Fn(&T) -> Rank) {
        let productions: Vec<ProductionId> =
            candidates.iter().filter_map(|each| rank(each).production).collect();
        let has_lesser = |greater| {
            productions
                .iter()
                .any(|&lesser| overloads.is_less(lesser, greater) && !overloads.is_less(greater, lesser))
        };
        candidates.retain(|each| !rank(each).production.is_some_and(has_lesser));
        let best = candidates.iter().map(|each| rank(each).bias).max();
        candidates.retain(|each| Some(rank(each).bias) == best);
    }
}
