//! Which contracts there are, and which variables point to which. That is known without a solver: a constructor
//! always gives its contract one shape, and each behaviour must keep it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::specification::Specification;
use super::syntax::Transition;
use super::{Checked, error};

pub const MOST_INSTANCES: usize = 32;
const MOST_ARRANGEMENTS: usize = 64;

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

/// The instances that there are when a transition starts.
pub struct Heap {
    pub instances: Vec<Instance>,
    /// Each gives every pointer of the transition an instance. In the first, each has one to itself.
    pub arrangements: Vec<Vec<usize>>,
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
    /// `own` and what the transition's pointers point to. A pointer may also be to any other instance of its contract.
    pub fn new(
        specification: &Specification,
        shapes: &[Shape],
        own: &Shape,
        transition: &Transition,
    ) -> Checked<Heap> {
        let (mut instances, mut roots) = (own.0.clone(), Vec::new());
        for (pointer, contract) in &transition.interface.pointers {
            let first = instances.len();
            for instance in &shapes[specification.contract(&contract.text, contract.span)?].0 {
                let links =
                    instance.links.iter().map(|(&variable, target)| (variable, first + target)).collect();
                let path = format!("{}.{}", pointer.text, instance.path).trim_end_matches('.').to_owned();
                instances.push(Instance { contract: instance.contract, links, path });
            }
            roots.push(first);
        }
        let targets = |&root: &usize| {
            let is_other = |&other: &usize| {
                instances[other].contract == instances[root].contract
                    && (other < root || !roots.contains(&other))
            };
            [root].into_iter().chain((0..instances.len()).filter(is_other)).collect_vec()
        };
        let arrangements =
            roots.iter().map(targets).multi_cartesian_product().take(MOST_ARRANGEMENTS + 1).collect_vec();
        if instances.len() > MOST_INSTANCES || arrangements.len() > MOST_ARRANGEMENTS {
            let message = format!(
                "this has more than {MOST_INSTANCES} contracts, or {MOST_ARRANGEMENTS} ways for its pointers to coincide"
            );
            return error(transition.name.span, message);
        }
        Ok(Heap { instances, arrangements })
    }
}

impl Specification {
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
