//! Which contracts there are, and which variables point to which. That is known without a solver: a constructor
//! always gives its contract one shape, and each behaviour must keep it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::specification::Specification;
use super::syntax::{Expression, Form, Initial, Transition};
use super::{Checked, error};

pub const MOST_INSTANCES: usize = 32;
const MOST_HEAPS: usize = 64;

/// One deployed contract.
#[derive(Clone)]
pub struct Instance {
    pub contract: usize,
    /// The instance that each of its variables of a contract's type points to.
    pub links: BTreeMap<usize, usize>,
    /// How the first instance reaches it, as in `pool.token`.
    pub path: String,
}

/// The instances that the first can reach, breadth first.
#[derive(Clone, Default)]
pub struct Shape(Vec<Instance>);

/// The instances that there are when a transition starts. Some may be out of reach.
#[derive(Clone)]
pub struct Heap {
    pub instances: Vec<Instance>,
    /// That of each pointer of the transition.
    pub targets: Vec<usize>,
    /// Those that are in reach.
    live: Vec<usize>,
}

impl Instance {
    pub fn alone(contract: usize) -> Instance {
        Instance { contract, links: BTreeMap::new(), path: String::new() }
    }

    pub fn path_to(&self, variable: &str) -> String {
        if self.path.is_empty() { variable.to_owned() } else { format!("{}.{variable}", self.path) }
    }
}

impl Shape {
    pub fn of(specification: &Specification, instances: &[Instance], root: usize) -> Shape {
        let (mut found, mut shape) = (vec![root], vec![Instance::alone(instances[root].contract)]);
        let mut next = 0;
        while let Some(&holder) = found.get(next) {
            for (&variable, &target) in &instances[holder].links {
                let place = found.iter().position(|&it| it == target).unwrap_or(found.len());
                if place == found.len() {
                    let name = &specification.contracts[instances[holder].contract].variables[variable].name;
                    found.push(target);
                    shape.push(Instance {
                        path: shape[next].path_to(name),
                        ..Instance::alone(instances[target].contract)
                    });
                }
                shape[next].links.insert(variable, place);
            }
            next += 1;
        }
        Shape(shape)
    }

    pub fn alone(contract: usize) -> Shape {
        Shape(vec![Instance::alone(contract)])
    }

    pub fn instances(&self) -> &[Instance] {
        &self.0
    }

    pub fn is_like(&self, other: &Shape) -> bool {
        self.0.iter().map(|it| &it.links).eq(other.0.iter().map(|it| &it.links))
    }
}

impl Heap {
    /// `own` and what the transition's pointers reach, in every way that those can coincide. All have the same
    /// instances but for their links, and in the first, none coincide.
    pub fn all(
        specification: &Specification,
        shapes: &[Shape],
        own: &Shape,
        transition: &Transition,
    ) -> Checked<Vec<Heap>> {
        let live = (0..own.0.len()).collect();
        let mut heaps = vec![Heap { instances: own.0.clone(), targets: Vec::new(), live }];
        for (pointer, contract) in &transition.interface.pointers {
            let shape = &shapes[specification.contract(&contract.text, contract.span)?];
            let extensions = |heap: &Heap| {
                let placings = heap.placings(shape, Vec::new());
                let extended = placings.iter().map(|places| heap.with(&pointer.text, shape, places));
                extended.filter(|heap| heap.has_one_creator_each(specification)).collect_vec()
            };
            heaps = heaps.iter().flat_map(extensions).take(MOST_HEAPS + 1).collect();
            if heaps[0].instances.len() > MOST_INSTANCES || heaps.len() > MOST_HEAPS {
                let message = format!(
                    "this has more than {MOST_INSTANCES} contracts, or {MOST_HEAPS} ways for its pointers to coincide"
                );
                return error(transition.name.span, message);
            }
        }
        Ok(heaps)
    }

    /// The ways to go on from `places`, which say for the first instances of a shape which ones they are here: a new
    /// one, or one in reach that has the same links. It may stop once there are too many.
    fn placings(&self, shape: &Shape, places: Vec<usize>) -> Vec<Vec<usize>> {
        let agrees = |(instance, &place): (&Instance, &usize)| {
            self.instances.get(place).is_none_or(|old| {
                let is_same = |(variable, &target)| {
                    places.get(target).is_none_or(|it| old.links.get(variable) == Some(it))
                };
                old.contract == instance.contract && instance.links.iter().all(is_same)
            })
        };
        if !places.iter().all_unique() || !shape.0.iter().zip(&places).all(agrees) {
            return Vec::new();
        } else if places.len() == shape.0.len() {
            return vec![places];
        }
        let choices = [self.instances.len() + places.len()].into_iter().chain(self.live.iter().copied());
        choices
            .flat_map(|place| self.placings(shape, [&places[..], &[place]].concat()))
            .take(MOST_HEAPS + 1)
            .collect()
    }

    fn has_one_creator_each(&self, specification: &Specification) -> bool {
        let holders = self.live.iter().map(|&it| &self.instances[it]);
        let links =
            holders.flat_map(|it| it.links.iter().map(|(&variable, target)| (it.contract, variable, target)));
        links
            .filter(|&(contract, variable, _)| specification.only_creates(contract, variable))
            .map(|it| it.2)
            .all_unique()
    }

    fn with(&self, pointer: &str, shape: &Shape, places: &[usize]) -> Heap {
        let mut heap = self.clone();
        heap.instances.extend(shape.0.iter().map(|instance| Instance {
            contract: instance.contract,
            links: instance.links.iter().map(|(&variable, &target)| (variable, places[target])).collect(),
            path: format!("{pointer}.{}", instance.path).trim_end_matches('.').to_owned(),
        }));
        heap.targets.push(places[0]);
        heap.live.extend(places.iter().filter(|&&place| place >= self.instances.len()));
        heap
    }
}

impl Specification {
    /// Whether a variable only ever gets a contract that is created for it.
    fn only_creates(&self, contract: usize, variable: usize) -> bool {
        let is_new = |value: &Expression| matches!(value.form, Form::Create(_));
        let Some(declared) = self.contracts[contract].constructor.as_ref().map(|it| &it.creates[variable])
        else {
            return false;
        };
        let cases = self.contracts.iter().flat_map(|it| &it.behaviours).flat_map(|it| &it.cases);
        let is_kept_new = |(place, value): &(Expression, Option<Expression>)| {
            matches!(&place.form, Form::Name(name) | Form::Field(name) if *name != declared.name.text)
                || matches!(place.form, Form::Index)
                || value.as_ref().is_none_or(is_new)
        };
        matches!(&declared.initial, Initial::Value(value) if is_new(value))
            && cases.flat_map(|it| &it.updates).all(is_kept_new)
    }

    /// Each contract comes after those that its constructor creates or is given.
    pub(super) fn in_order(&self) -> Checked<Vec<usize>> {
        let parts = |index: usize| {
            let contract = &self.contracts[index];
            let pointers = contract.constructor.iter().flat_map(|it| &it.interface.pointers);
            (pointers.filter_map(|(_, it)| self.contract(&it.text, it.span).ok()))
                .chain(contract.variables.iter().filter_map(|it| it.contract))
        };
        let (mut order, mut is_placed) = (Vec::new(), vec![false; self.contracts.len()]);
        while let Some(mut next) = is_placed.iter().position(|it| !it) {
            let mut route = Vec::new();
            while let Some(part) = parts(next).find(|&it| !is_placed[it]) {
                if route.contains(&next) {
                    let name = &self.contracts[next].name;
                    return error(name.span, format!("to construct `{}` takes another `{0}`", name.text));
                }
                route.push(next);
                next = part;
            }
            is_placed[next] = true;
            order.push(next);
        }
        Ok(order)
    }
}
