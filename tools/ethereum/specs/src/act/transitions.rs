//! Works out a constructor or a behaviour: when it succeeds, and the effect and the result of each case.

use std::mem;

use kcore::Span;

use super::expressions::{Frame, Sight, Term};
use super::shape::{Heap, Instance, MOST_INSTANCES, Shape};
use super::specification::Specification;
use super::state::{Effect, Location, Lowering};
use super::syntax::{self, CALLER, CALLVALUE, Case, ENVIRONMENT, Form, Initial, THIS, Time, Transition};
use super::{Checked, error};
use crate::form::{Builder, Expression, SURROUNDINGS, Type, Value};

/// One call of a transition, with arbitrary arguments.
pub struct Run<'a> {
    pub transition: &'a Transition,
    pub frame: Frame,
    /// Each formula of the `iff`, and all of them.
    pub conditions: Vec<Expression>,
    pub iff: Expression,
}

pub struct Outcome {
    pub condition: Expression,
    pub effect: Effect,
    pub result: Option<(Value, Span)>,
    pub span: Span,
}

impl<'a, 'b> Lowering<'a, 'b> {
    /// The instances are the members of the scene if it has any, and else at any addresses. A constructor's is the
    /// first.
    pub fn new(
        specification: &'a Specification,
        out: &'b mut Builder<'a>,
        heap: &Heap,
        transition: &Transition,
    ) -> Lowering<'a, 'b> {
        let (addresses, cells, effect) = Default::default();
        let (instances, old) =
            (heap.instances.clone(), transition.is_constructor().into()..heap.instances.len());
        let mut this = Lowering { specification, out, instances, addresses, old, cells, effect };
        for (index, instance) in heap.instances.iter().enumerate() {
            let is_unnamed = index == 0 && specification.environment.contains(&THIS);
            this.place_instance(if is_unnamed { "THIS" } else { &instance.path }, transition.name.span);
            if let Some(member) = this.out.scene.members.get(index) {
                let shown = mem::replace(&mut this.addresses[index], member.address.into());
                this.out.assume(shown.equals(member.address.into()));
            }
        }
        this
    }

    /// Where there is code, it is for the code to show that an address is new.
    fn place_instance(&mut self, label: &str, span: Span) {
        let address = self.out.arbitrary(label, &Type::Address, span).single();
        for other in self.addresses.iter().filter(|_| self.out.scene.members.is_empty()) {
            self.out.assume(address.clone().equals(other.clone()).negated());
        }
        self.addresses.push(address);
    }

    /// Any environment and any arguments, whose labels start with `prefix`. `targets` are those of the pointers.
    pub fn frame(&mut self, transition: &Transition, this: usize, targets: &[usize], prefix: &str) -> Frame {
        let (interface, span) = (&transition.interface, transition.name.span);
        let argument = |(kind, name): &(Type, syntax::Name)| {
            let term = match interface.pointers.iter().zip(targets).find(|it| it.0.0.text == name.text) {
                Some((_, &target)) => Term::Contract(target),
                None => Term::Value(self.out.arbitrary(&format!("{prefix}{}", name.text), kind, name.span)),
            };
            (name.text.clone(), term)
        };
        let arguments = interface.parameters.iter().map(argument).collect();
        let part = |(index, (name, kind, surrounding)): (usize, (&str, Type, Option<&str>))| {
            let (scene, is_mentioned) = (self.out.scene, self.specification.environment.contains(&index));
            if index == THIS || (scene.members.is_empty() && !is_mentioned) {
                return Expression::number(0);
            }
            let is_seen = SURROUNDINGS.iter().any(|it| Some(it.0) == surrounding && scene.has_opcode(it.2));
            let label = if is_mentioned || is_seen || index < THIS {
                format!("{prefix}{name}")
            } else {
                String::new()
            };
            self.out.arbitrary(&label, &kind, span).single()
        };
        let environment = ENVIRONMENT.into_iter().enumerate().map(part).collect();
        let sight = if transition.is_constructor() { Sight::Unborn } else { Sight::Fixed(Time::Before) };
        Frame { this, environment, arguments, sight }
    }

    pub fn run(&mut self, transition: &'a Transition, this: usize, targets: &[usize]) -> Checked<Run<'a>> {
        let frame = self.frame(transition, this, targets, "");
        let conditions: Vec<_> =
            transition.iff.iter().map(|it| self.formula(&frame, it)).collect::<Checked<_>>()?;
        let iff = self.out.keep(Expression::all(conditions.clone()));
        Ok(Run { transition, frame, conditions, iff })
    }

    pub fn outcomes(&mut self, Run { transition, frame, .. }: &Run) -> Checked<Vec<Outcome>> {
        if transition.is_constructor() {
            self.initialise(transition, frame)?;
            let (effect, span) = (mem::take(&mut self.effect), transition.name.span);
            return Ok(vec![Outcome { condition: Expression::Truth(true), effect, result: None, span }]);
        }
        let (mut outcomes, mut earlier) = (Vec::new(), Expression::Truth(false));
        for case in &transition.cases {
            let condition = match &case.condition {
                Some(condition) => self.formula(frame, condition)?,
                None => earlier.clone().negated(),
            };
            let (condition, result) = (self.out.keep(condition), self.apply(case, frame)?);
            earlier = self.out.keep(earlier.or(condition.clone()));
            outcomes.push(Outcome {
                condition,
                effect: mem::take(&mut self.effect),
                result,
                span: case.span,
            });
        }
        Ok(outcomes)
    }

    fn apply(&mut self, case: &Case, frame: &Frame) -> Checked<Option<(Value, Span)>> {
        for (place, value) in &case.updates {
            let location = self.place(frame, place)?;
            value.iter().try_for_each(|value| self.assign(frame, location.clone(), value))?;
        }
        let frame = frame.seeing(Sight::Timed(None));
        case.returns.as_ref().map(|result| Ok((self.value(&frame, result)?, result.span))).transpose()
    }

    fn initialise(&mut self, constructor: &Transition, frame: &Frame) -> Checked<()> {
        for (variable, declaration) in constructor.creates.iter().enumerate() {
            let (location, span) =
                (self.location(frame.this, variable, declaration.name.span), declaration.name.span);
            match (&declaration.initial, declaration.keys.len()) {
                (Initial::Value(value), 0) => self.assign(frame, location, value)?,
                (Initial::Value(value), _) => {
                    return error(value.span, "a mapping starts as `[key := value, ...]`");
                }
                (Initial::Entries(_), 0) => {
                    return error(span, format!("`{}` is no mapping", location.label));
                }
                (Initial::Entries(entries), 2..) if !entries.is_empty() => {
                    return error(span, "a mapping of mappings that does not start as `[]` is not supported");
                }
                (Initial::Entries(entries), _) => {
                    for (key, value) in entries {
                        let entry = self.with_key(frame, location.clone(), key)?;
                        self.assign(frame, entry, value)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn assign(&mut self, frame: &Frame, location: Location, value: &syntax::Expression) -> Checked<()> {
        let declared = self.declared(&location);
        let value = match declared.contract {
            Some(contract) => {
                let target = self.instance(frame, value, contract, &location.label)?;
                self.effect.links.push([location.instance, location.variable, target]);
                self.addresses[target].clone()
            }
            None => self.like(frame, value, &declared.kind)?.single(),
        };
        self.write(location, value)
    }

    /// One of this contract. If it is created, `path` names it.
    fn instance(
        &mut self,
        frame: &Frame,
        expression: &syntax::Expression,
        contract: usize,
        path: &str,
    ) -> Checked<usize> {
        let (name, span) = (&self.specification.contracts[contract].name.text, expression.span);
        let found = match &expression.form {
            Form::Create(created) if self.specification.contract(created, span)? == contract => {
                return self.create(frame, expression, contract, path);
            }
            Form::Create(_) => None,
            Form::If => return error(span, "an `if` between contracts is not supported"),
            _ => Some(self.term(frame, expression)?),
        };
        match found {
            Some(Term::Contract(instance)) if self.instances[instance].contract == contract => Ok(instance),
            _ => error(
                span,
                format!("expected a contract `{name}`: a variable, a pointer or `create {name}(...)`"),
            ),
        }
    }

    fn create(
        &mut self,
        frame: &Frame,
        call: &syntax::Expression,
        contract: usize,
        path: &str,
    ) -> Checked<usize> {
        let (specification, span, this) = (self.specification, call.span, self.instances.len());
        let name = &specification.contracts[contract].name.text;
        let Some(constructor) = &specification.contracts[contract].constructor else {
            return error(span, format!("`{name}` has no constructor"));
        };
        let syntax::Interface { parameters, pointers, .. } = &constructor.interface;
        if parameters.len() != call.operands.len() {
            return error(span, format!("`{name}` is created by `{}`", constructor.interface.signature()));
        } else if this == MOST_INSTANCES {
            return error(span, format!("this makes more than {MOST_INSTANCES} contracts"));
        }
        self.instances.push(Instance { path: path.to_owned(), ..Instance::alone(contract) });
        self.place_instance("", span);
        self.effect.created.push((this, span));
        let mut arguments = Vec::new();
        for ((kind, parameter), argument) in parameters.iter().zip(&call.operands) {
            let term = if let Some((_, it)) = pointers.iter().find(|it| it.0.text == parameter.text) {
                let contract = specification.contract(&it.text, it.span)?;
                Term::Contract(self.instance(
                    frame,
                    argument,
                    contract,
                    &format!("{path}.{}", parameter.text),
                )?)
            } else {
                let value = self.like(frame, argument, kind)?;
                self.must_fit(&value.single(), kind, "this argument", argument.span);
                Term::Value(self.out.keep_value(value))
            };
            arguments.push((parameter.text.clone(), term));
        }
        let mut inner =
            Frame { this, environment: frame.environment.clone(), arguments, sight: Sight::Unborn };
        inner.environment[CALLER] = self.addresses[frame.this].clone();
        inner.environment[CALLVALUE] = Expression::number(0);
        let iff = self.conjunction(&inner, &constructor.iff)?;
        self.effect.duties.push((
            iff,
            format!("the `iff` of the constructor of `{name}` does not hold"),
            span,
        ));
        self.initialise(constructor, &inner)?;
        Ok(this)
    }

    /// Asserts that the current effect makes sense, and leaves each contract that it reaches in its shape.
    pub fn assert_duties(&mut self, shapes: &[Shape], span: Span) {
        for (formula, complaint, span) in self.effect.duties.clone() {
            self.assert(formula, complaint, span);
        }
        let instances = self.instances_after();
        for root in (0..self.old.end).chain(self.effect.created.iter().map(|it| it.0)).collect::<Vec<_>>() {
            let is_kept =
                Shape::of(self.specification, &instances, root).is_like(&shapes[instances[root].contract]);
            let name = &self.contract(root).name.text;
            let complaint =
                format!("this changes which of the contracts that `{name}` points to are one and the same");
            self.assert(Expression::Truth(is_kept), complaint, span);
        }
    }
}
