//! Decides which properties a specification has, and writes each.

use itertools::Itertools;
use kcore::Diagnostic;
use kite_solidity::Project;

use super::layout::Layout;
use super::shape::{Heap, Shape};
use super::specification::Specification;
use super::state::Lowering;
use super::syntax::{Case, Expression, Interface, Name, Transition};
use super::transitions::Run;
use super::{Checked, error};
use crate::form::{self, Aim, Builder, Domain, Property, Scene};

/// How much is to be proved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Only what the specification says of itself.
    Consistency,
    Bytecode,
    /// The gas of each behaviour too. The definition must charge it.
    Gas,
}

struct Planner<'a> {
    specification: &'a Specification,
    project: &'a Project,
    /// By contract.
    shapes: Vec<Shape>,
    layouts: Vec<Layout<'a>>,
}

/// A transition of the instance `this` in the shape of a contract.
#[derive(Clone, Copy)]
struct Subject<'a> {
    contract: usize,
    this: usize,
    transition: &'a Transition,
    has_code: bool,
}

impl Specification {
    /// The first error of each transition is returned.
    pub fn properties(&self, project: &Project, scope: Scope) -> Result<Vec<Property>, Vec<Diagnostic>> {
        let shapes = (0..self.contracts.len()).map(Shape::alone).collect();
        let mut planner = Planner { specification: self, project, shapes, layouts: Vec::new() };
        planner.prepare(scope).map_err(|error| vec![error])?;
        let mut results = Vec::new();
        for (contract, specified) in self.contracts.iter().enumerate() {
            let subject = |transition| Subject { contract, this: 0, transition, has_code: false };
            results.extend(specified.transitions().map(|it| planner.of_transition(subject(it), scope)));
            results.push(planner.of_parts(contract));
            results.extend((scope != Scope::Consistency).then(|| planner.of_the_rest(contract)));
        }
        let (properties, errors): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
        if errors.is_empty() {
            return Ok(properties.concat());
        }
        Err(errors.into_iter().unique_by(|it| format!("{it:?}")).collect())
    }
}

impl<'a> Planner<'a> {
    fn prepare(&mut self, scope: Scope) -> Checked<()> {
        let specification = self.specification;
        for contract in specification.in_order()? {
            let Some(constructor) = &specification.contracts[contract].constructor else { continue };
            let (heap, scene) =
                (self.heaps(contract, constructor)?.remove(0), Scene::with_members(self.project, [])?);
            let mut out = Builder::new(&scene);
            let mut lowering = Lowering::new(specification, &mut out, &heap, constructor);
            let run = lowering.run(constructor, 0, &heap.targets)?;
            lowering.effect = lowering.outcomes(&run)?.remove(0).effect;
            self.shapes[contract] = Shape::of(specification, &lowering.instances_after(), 0);
        }
        for specified in specification.contracts.iter().filter(|_| scope != Scope::Consistency) {
            let contract =
                self.project.contract(&specified.name.text).map_err(|it| it.at(specified.name.span))?;
            self.layouts.push(Layout::new(specified, contract)?);
        }
        Ok(())
    }

    fn heaps(&self, contract: usize, transition: &Transition) -> Checked<Vec<Heap>> {
        let own = if transition.is_constructor() { &Shape::alone(contract) } else { &self.shapes[contract] };
        Heap::all(self.specification, &self.shapes, own, transition)
    }

    /// `write` is called once for each way that the pointers can coincide.
    fn property(
        &self,
        Subject { contract, this, transition, has_code }: Subject,
        name: &str,
        write: impl Fn(&mut Lowering, &Run) -> Checked<()>,
    ) -> Checked<Property> {
        let heaps = self.heaps(contract, transition)?;
        let members =
            heaps[0].instances.iter().filter(|_| has_code).map(|it| self.layouts[it.contract].contract);
        let scene = Scene::with_members(self.project, members)?;
        let (mut out, last) = (Builder::new(&scene), form::Expression::number(heaps.len() - 1));
        let label = "how the pointers coincide";
        let chosen = if heaps.len() == 1 { last } else { out.choose(label, Domain::Unsigned, vec![last]) };
        for (index, heap) in heaps.iter().enumerate() {
            let mark = out.mark();
            let mut lowering = Lowering::new(self.specification, &mut out, heap, transition);
            let run = lowering.run(transition, this, &heap.targets)?;
            write(&mut lowering, &run)?;
            let body = out.since(mark);
            out.branch(chosen.clone().is(index), body, Vec::new());
        }
        Ok(out.finish(format!("{}.{name}", self.specification.contracts[contract].name.text), Aim::Always))
    }

    fn of_transition(&self, subject: Subject, scope: Scope) -> Checked<Vec<Property>> {
        let (transition, layouts, shapes) = (subject.transition, &self.layouts, &self.shapes);
        let name = |claim| format!("{}.{claim}", transition.name.text);
        let mut properties = Vec::new();
        let updates = self.property(subject, &name("updates"), |it, run| it.check_updates(run, shapes))?;
        if transition.cases.iter().any(|case| case.condition.is_some()) {
            properties.push(self.property(subject, &name("cases"), |it, run| it.check_cases(run))?);
        }
        let coded = Subject { has_code: true, ..subject };
        if scope == Scope::Consistency {
            properties.push(updates);
        } else {
            self.check_interface(subject)?;
            properties.push(
                self.property(coded, &name("succeeds"), |it, run| it.claim_success(run, layouts, shapes))?,
            );
            if !transition.iff.is_empty() {
                properties
                    .push(self.property(coded, &name("reverts"), |it, run| it.claim_revert(run, layouts))?);
            }
        }
        if scope == Scope::Gas && !transition.is_constructor() {
            properties.push(self.property(coded, &name("gas"), |it, run| it.claim_gas(run, layouts))?);
        }
        if !transition.ensures.is_empty() {
            properties.push(self.property(subject, &name("ensures"), |it, run| it.check_ensures(run))?);
        }
        properties.extend(self.invariants(subject, &name("invariants"))?);
        Ok(properties)
    }

    fn invariants(&self, subject: Subject, name: &str) -> Checked<Option<Property>> {
        let matters = subject.transition.is_constructor() || subject.transition.has_updates();
        let constructor = self.specification.contracts[subject.contract].constructor.as_ref();
        let constructor = constructor.filter(|it| matters && !it.invariants.is_empty());
        constructor
            .map(|it| self.property(subject, name, |this, run| this.check_invariants(run, it)))
            .transpose()
    }

    /// Anybody can call the contracts that one points to, so invariants that look into them must survive that.
    fn of_parts(&self, contract: usize) -> Checked<Vec<Property>> {
        let contracts = &self.specification.contracts;
        let looks =
            contracts[contract].constructor.iter().flat_map(|it| &it.invariants).any(Expression::has_field);
        let mut properties = Vec::new();
        for (this, part) in self.shapes[contract].instances().iter().enumerate().skip(1).filter(|_| looks) {
            for transition in &contracts[part.contract].behaviours {
                let name = format!("{}.invariants", part.path_to(&transition.name.text));
                properties
                    .extend(self.invariants(Subject { contract, this, transition, has_code: false }, &name)?);
            }
        }
        Ok(properties)
    }

    /// The calls that no behaviour covers.
    fn of_the_rest(&self, contract: usize) -> Checked<Vec<Property>> {
        let (specified, abi) =
            (&self.specification.contracts[contract], &self.layouts[contract].contract.abi);
        let covered = specified.behaviours.iter().map(|it| it.interface.signature()).collect_vec();
        let transition = &any_call(&specified.name);
        let subject = Subject { contract, this: 0, transition, has_code: true };
        let functions = abi.functions().filter(|it| !covered.contains(&it.signature()));
        let property = |function: Option<&alloy_json_abi::Function>| {
            let name =
                format!("unspecified[{}]", function.map_or("fallback".to_owned(), |it| it.signature()));
            self.property(subject, &name, |it, run| it.claim_silence(run, &self.layouts, function))
        };
        functions.map(Some).chain([None]).map(property).collect()
    }

    fn check_interface(&self, Subject { contract, transition, .. }: Subject) -> Checked<()> {
        let (compiled, function) = (self.layouts[contract].contract, &transition.interface.function);
        let offered = if transition.is_constructor() {
            let inputs = compiled.abi.constructor.iter().flat_map(|it| &it.inputs);
            vec![format!("constructor({})", inputs.map(|it| it.selector_type()).join(","))]
        } else {
            compiled.abi.function(&function.text).into_iter().flatten().map(|it| it.signature()).collect()
        };
        let signature = transition.interface.signature();
        if offered.contains(&signature) || (compiled.abi.fallback.is_some() && !transition.is_constructor()) {
            return Ok(());
        }
        let others = offered.iter().map(|it| format!(", but has `{it}`")).next().unwrap_or_default();
        error(function.span, format!("the compiled `{}` has no `{signature}`{others}", compiled.name))
    }
}

/// A behaviour that says nothing.
fn any_call(Name { text, span }: &Name) -> Transition {
    let name = || Name { text: text.clone(), span: *span };
    let (parameters, pointers, iff, creates, ensures, invariants) = Default::default();
    let cases = vec![Case { condition: None, updates: Vec::new(), returns: None, span: *span }];
    let interface = Interface { function: name(), parameters, pointers };
    Transition { name: name(), contract: name(), interface, iff, creates, cases, ensures, invariants }
}
