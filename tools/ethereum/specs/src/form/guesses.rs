//! Simple formulas about a monitored contract's variables, among which a proof looks for the invariants that it needs.

use dashu_int::IBig;
use itertools::Itertools;

use super::{Builder, Expression, OWN, Operator, Sums, Type};

const MOST_GUESSES: usize = 300;
/// How many constants are tried as bounds, and among how many numbers sums of two are tried.
const MOST_CONSTANTS: usize = 6;
const MOST_ADDED: usize = 5;

/// With its text.
type Named = (String, Expression);

fn related((a, b): (&Named, &Named), sign: &str) -> Named {
    let (left, right) = (a.1.clone(), b.1.clone());
    let formula = match sign {
        "==" => left.equals(right),
        "!=" => left.equals(right).negated(),
        "<" => left.below(right),
        "<=" => left.at_most(right),
        _ => left.or(right),
    };
    (format!("{} {sign} {}", a.0, b.0), formula)
}

fn constant(number: impl Into<IBig>) -> Named {
    let number = number.into();
    (number.to_string(), Expression::Number(number))
}

impl<'s> Builder<'s> {
    /// The likelier come first. `constants` are those that the code compares with.
    pub fn guesses(&mut self, mut sums: Option<&mut Sums<'s>>, constants: &[IBig]) -> Vec<Named> {
        let variables = self.scene.members[0].contract.storage_layout().map_or(&[][..], |it| &it.variables);
        // Each case says that a flag or an enum does not have one of its values.
        let (mut numbers, mut addresses, mut cases) = (Vec::<Named>::new(), Vec::new(), Vec::new());
        for name in variables.iter().map(|it| &it.label).unique() {
            let Some(place) = self.variable(0, name) else { continue };
            let Some(kind) = place.value_type(self) else {
                if let Some(length) = place.field("length") {
                    numbers.push((
                        format!("{name}.length"),
                        length.read(&Type::WORD, Expression::own_storage()).single(),
                    ));
                } else if let Some(sums) = sums.as_deref_mut()
                    && let Some(position) = sums.follow(self, name, place)
                {
                    numbers.push((format!("SumMapping({name})"), sums.ghosts()[position].0.into()));
                }
                continue;
            };
            let variable = (name.clone(), place.read(&kind, Expression::own_storage()).single());
            match kind {
                Type::Bool => cases.extend([(format!("!{name}"), variable.1.clone().negated()), variable]),
                Type::Enum(members) => {
                    cases.extend((0..members).map(|it| related((&variable, &constant(it)), "!=")))
                }
                Type::Address => addresses.push(variable),
                Type::FixedBytes(_) => {}
                _ => numbers.push(variable),
            }
        }
        let (zero, balance) =
            (constant(0), ("address(this).balance".to_owned(), Operator::Balance.of([OWN.into()])));
        let bounds = [IBig::ZERO]
            .iter()
            .chain(constants)
            .unique()
            .take(MOST_CONSTANTS)
            .cloned()
            .map(constant)
            .collect_vec();
        let both = |pair: (&Named, &Named)| [related(pair, "=="), related(pair, "!=")];
        let ordered = |(a, b): (&Named, &Named)| [related((a, b), "<="), related((b, a), "<=")];
        let strictly = |(a, b): (&Named, &Named)| [related((a, b), "<"), related((b, a), "<")];
        let zeros = addresses.iter().chain(&numbers).flat_map(|it| both((it, &zero))).collect_vec();
        let added =
            numbers.iter().take(MOST_ADDED).permutations(3).filter(|it| it[0].0 < it[1].0).map(|it| {
                related(
                    (&(format!("{} + {}", it[0].0, it[1].0), it[0].1.clone().plus(it[1].1.clone())), it[2]),
                    "==",
                )
            });
        let all = (cases.iter().chain(&zeros).cloned())
            .chain(numbers.iter().tuple_combinations().map(|pair| related(pair, "==")))
            .chain(addresses.iter().tuple_combinations().flat_map(both))
            .chain(numbers.iter().chain([&balance]).tuple_combinations().flat_map(ordered))
            .chain(
                numbers
                    .iter()
                    .cartesian_product(&bounds)
                    .flat_map(|pair| [ordered(pair), strictly(pair)].concat()),
            )
            .chain(added)
            .chain(cases.iter().cartesian_product(&zeros).map(|pair| related(pair, "||")))
            .chain(cases.iter().tuple_combinations().map(|pair| related(pair, "||")));
        all.take(MOST_GUESSES).collect()
    }
}
