//! The claims about bytecode: a call does what its transition says, reverts otherwise, and needs just so much gas.

use std::collections::BTreeMap;

use alloy_json_abi::Function;
use alloy_primitives::{Bytes, keccak256};
use itertools::Itertools;
use kcore::Span;
use kite_solidity::Contract;

use super::Checked;
use super::layout::Layout;
use super::shape::Shape;
use super::state::{Location, Lowering};
use super::syntax::{CALLER, CALLVALUE, ENVIRONMENT, Time};
use super::transitions::{Outcome, Run};
use crate::form::{
    BALANCES, Builder, Domain, Environment, Event, Expression, Operator, Reply, SURROUNDINGS, Statement,
    Type, Value,
};

/// What the specification says of a slot after the call.
struct Expected {
    location: Location,
    slot: Expression,
    word: Expression,
}

pub fn selector(signature: &str) -> [u8; 4] {
    let [a, b, c, d, ..] = keccak256(signature).0;
    [a, b, c, d]
}

impl Lowering<'_, '_> {
    /// Where the `iff` holds, the call succeeds, does what its case says, and changes nothing else.
    pub fn claim_success(&mut self, run: &Run, layouts: &[Layout], shapes: &[Shape]) -> Checked<()> {
        let outcomes = self.expectations(run, layouts)?;
        let environment = self.set_up(run, layouts)?;
        let before = (0..self.old.end).map(|it| self.out.keep(self.out.storage(it))).collect_vec();
        self.out.assume(run.iff.clone());
        let creations = self.out.copy(Expression::number(0), Builder::ghost);
        let count = Statement::Assign(creations, Expression::from(creations).plus(Expression::number(1)));
        self.out.handle(Event::Creation, vec![count]);
        let reply = self.send(run, environment);
        self.assert_success(run, reply);
        for (outcome, expected) in outcomes {
            self.effect = outcome.effect;
            let result = self.output(run, outcome.result);
            self.when(outcome.condition, |this| {
                this.assert_duties(shapes, outcome.span);
                let addresses = this.find_created(layouts);
                let is_all =
                    Expression::from(creations).at_most(Expression::number(this.effect.created.len()));
                this.assert(
                    is_all,
                    "the call creates a contract that is not mentioned".to_owned(),
                    outcome.span,
                );
                if run.transition.is_constructor() {
                    this.assert_code(
                        layouts[this.instances[0].contract].contract,
                        &addresses[&0],
                        outcome.span,
                    );
                } else {
                    let (output, span) = result.unwrap_or((Expression::NO_BYTES, outcome.span));
                    let is_right = Expression::from(reply.output).equals(output);
                    this.assert(is_right, "the call returns something else".to_owned(), span);
                }
                for (&instance, address) in &addresses {
                    let before = before.get(instance).cloned().unwrap_or(Operator::Empty.of([]));
                    let own = expected.iter().filter(|it| it.location.instance == instance).collect_vec();
                    this.assert_storage(
                        instance,
                        [before, Operator::Storage.of([address.clone()])],
                        &own,
                        outcome.span,
                    );
                }
            });
        }
        Ok(())
    }

    pub fn claim_revert(&mut self, run: &Run, layouts: &[Layout]) -> Checked<()> {
        let environment = self.set_up(run, layouts)?;
        self.when(run.iff.clone().negated(), |this| {
            let failed = Expression::from(this.send(run, environment).succeeded).negated();
            for (holds, formula) in run.conditions.iter().cloned().zip(&run.transition.iff) {
                let complaint = "the call succeeds, though this does not hold".to_owned();
                this.assert(failed.clone().or(holds), complaint, formula.span);
            }
        });
        Ok(())
    }

    /// One run with ample gas finds what the call needs, and another with any gas bears that out.
    pub fn claim_gas(&mut self, run: &Run, layouts: &[Layout]) -> Checked<()> {
        // The price of a store depends on what it overwrites, which so gets a name.
        self.expectations(run, layouts)?;
        let (environment, span) = (self.set_up(run, layouts)?, run.transition.name.span);
        self.out.assume(run.iff.clone());
        for other in &self.addresses[1..self.old.end] {
            self.out.assume(environment.sender.clone().equals(other.clone()).negated());
        }
        self.out.trust("gas is that of a transaction's own call, with only its sender and recipient warm, before refunds");
        let (tail, needed, mark) = (self.tail(run), self.out.local(), self.out.mark());
        let reply = self.send_with(run, environment, tail);
        let body = self.out.since(mark);
        self.out.emit(Statement::Measure { needed, body: body.clone() });
        self.assert_success(run, reply);
        let goes_on = self.out.choose("", Domain::Bool, Vec::new());
        self.when(goes_on, |this| {
            let gas = this.out.arbitrary("gas", &Type::Unsigned(64), span).single();
            this.out.emit(Statement::Ration { gas: gas.clone(), body });
            let (is_short, succeeded) = (gas.below(needed.into()), Expression::from(reply.succeeded));
            let complaint = "the call can succeed with less gas than it needs when it has plenty".to_owned();
            this.assert(is_short.clone().and(succeeded.clone()).negated(), complaint, span);
            let complaint = "the call can fail with as much gas as it needs when it has plenty".to_owned();
            this.assert(is_short.or(succeeded), complaint, span);
        });
        Ok(())
    }

    /// Every call of this function reverts. With none, every call that is of no function and no behaviour.
    pub fn claim_silence(
        &mut self,
        run: &Run,
        layouts: &[Layout],
        function: Option<&Function>,
    ) -> Checked<()> {
        let (environment, specified) = (self.set_up(run, layouts)?, self.contract(0));
        let rest = self.out.arbitrary_bytes(if function.is_some() { "arguments" } else { "input" }, 1);
        let (input, what) = match function {
            Some(it) => (
                Expression::Bytes(Bytes::from(it.selector())).followed_by(rest),
                format!("`{}`", it.signature()),
            ),
            None => {
                let functions = self.out.scene.members[0].contract.abi.functions().map(Function::signature);
                for signature in
                    functions.chain(specified.behaviours.iter().map(|it| it.interface.signature()))
                {
                    self.out.assume(rest.clone().has_selector(selector(&signature)).negated());
                }
                (rest, "a call of no function".to_owned())
            }
        };
        let failed = Expression::from(self.out.call(0, environment, input).succeeded).negated();
        self.assert(failed, format!("{what} can succeed, and no behaviour covers it"), specified.name.span);
        Ok(())
    }

    fn expectations(&mut self, run: &Run, layouts: &[Layout]) -> Checked<Vec<(Outcome, Vec<Expected>)>> {
        let mut outcomes = Vec::new();
        for outcome in self.outcomes(run)? {
            self.effect = outcome.effect.clone();
            let expected = outcome.effect.writes.iter().map(|write| {
                let (location, slot) = (write.location.clone(), self.slot(layouts, &write.location));
                self.word(layouts, &location, Time::After).map(|word| Expected { location, slot, word })
            });
            let expected = expected.try_collect()?;
            outcomes.push((outcome, expected));
        }
        Ok(outcomes)
    }

    /// Installs the contracts, and stores each link and all that has been read. The rest of storage is arbitrary.
    fn set_up(&mut self, run: &Run, layouts: &[Layout]) -> Checked<Environment> {
        let span = run.transition.name.span;
        self.out.start();
        self.out.trust("in a slot that the specification names, the bits that no variable has are zero");
        if self.old.end > 1 {
            self.out.trust(
                "contracts that are pointed to have the code, and the pointers, that their constructors give",
            );
        }
        let refusal = self
            .out
            .apart(|out| out.refuse("sending wei, or calling a contract that is not specified,", span));
        self.out.handle(Event::Stray, refusal);
        if run.transition.is_constructor() {
            self.out.set_storage(0, Operator::Empty.of([]));
        }
        let links =
            self.old.clone().flat_map(|it| self.instances[it].links.keys().map(move |&link| (it, link)));
        let links = links.map(|(holder, variable)| self.location(holder, variable, span));
        for location in links.chain(self.cells.iter().map(|it| it.location.clone())).collect_vec() {
            let (slot, word) = (self.slot(layouts, &location), self.word(layouts, &location, Time::Before)?);
            let slots = Operator::WithSlot.of([self.out.storage(location.instance), slot, word]);
            self.out.set_storage(location.instance, slots);
        }
        let given = &run.frame.environment;
        let surrounding = |(name, kind, opcode): (&str, Type, u8)| match ENVIRONMENT
            .iter()
            .position(|it| it.2 == Some(name))
        {
            Some(part) => given[part].clone(),
            None => {
                let label = if self.out.scene.has_opcode(opcode) { name } else { "" };
                self.out.arbitrary(label, &kind, span).single()
            }
        };
        let surroundings = SURROUNDINGS.map(surrounding).into();
        let (sender, value) = (given[CALLER].clone(), given[CALLVALUE].clone());
        self.out.assume(value.clone().at_most(Expression::from(BALANCES).slot(sender.clone())));
        Ok(Environment { sender, value, surroundings })
    }

    fn send(&mut self, run: &Run, environment: Environment) -> Reply {
        let tail = self.tail(run);
        self.send_with(run, environment, tail)
    }

    fn tail(&mut self, run: &Run) -> Expression {
        if run.transition.is_constructor() { Expression::NO_BYTES } else { self.out.arbitrary_tail() }
    }

    fn send_with(
        &mut self,
        Run { transition, frame, .. }: &Run,
        environment: Environment,
        tail: Expression,
    ) -> Reply {
        let arguments =
            Value::tuple(frame.arguments.iter().map(|it| self.plain(it.1.clone())).collect()).encoding();
        if transition.is_constructor() {
            return self.out.deploy(0, environment, arguments);
        }
        let selector = Expression::Bytes(Bytes::from(selector(&transition.interface.signature())));
        self.out.call(0, environment, selector.followed_by(arguments).followed_by(tail))
    }

    fn assert_success(&mut self, run: &Run, reply: Reply) {
        let complaint = "the call reverts, though its `iff` holds".to_owned();
        self.assert(reply.succeeded.into(), complaint, run.transition.name.span);
    }

    /// A number is encoded as the function's result is, and must fit that.
    fn output(&mut self, run: &Run, result: Option<(Value, Span)>) -> Option<(Expression, Span)> {
        let ((mut value, span), signature) = (result?, run.transition.interface.signature());
        if value.kind.is_number() {
            let function =
                self.out.scene.members[0].contract.abi.functions().find(|it| it.signature() == signature);
            let declared = function.and_then(|it| Type::elementary(&it.outputs.first()?.ty));
            value.kind = declared.filter(Type::is_number).unwrap_or(Type::WORD);
            self.must_fit(&value.single(), &value.kind, "the result", span);
        }
        Some((Value::tuple(vec![value]).encoding(), span))
    }

    /// The address of each instance after the call. One that is created is wherever the code has put it, which must be
    /// a place of its own with the right code.
    fn find_created(&mut self, layouts: &[Layout]) -> BTreeMap<usize, Expression> {
        let mut addresses: BTreeMap<_, _> =
            self.addresses[..self.old.end].iter().cloned().enumerate().collect();
        let (instances, mut waiting) = (self.instances_after(), self.effect.created.clone());
        while let Some((index, location)) =
            waiting.iter().enumerate().find_map(|(index, &(created, span))| {
                let mut links = addresses
                    .keys()
                    .flat_map(|&holder| instances[holder].links.iter().map(move |it| (holder, it)));
                let (holder, (&variable, _)) = links.find(|(_, link)| *link.1 == created)?;
                Some((index, self.location(holder, variable, span)))
            })
        {
            let (created, span) = waiting.remove(index);
            let storage = Operator::Storage.of([addresses[&location.instance].clone()]);
            let address = self.out.keep(self.stored_address(layouts, &location, storage));
            let is_taken = Expression::any(addresses.values().map(|it| it.clone().equals(address.clone())));
            self.assert(is_taken.negated(), format!("`{}` is no new contract", location.label), span);
            self.assert_code(layouts[instances[created].contract].contract, &address, span);
            self.out.assume(self.addresses[created].clone().equals(address.clone()));
            addresses.insert(created, address);
        }
        waiting
            .iter()
            .for_each(|&(_, span)| self.out.refuse("creating a contract that no variable points to", span));
        addresses
    }

    /// It has the code that the behaviours are proved of, but for the immutables.
    fn assert_code(&mut self, contract: &Contract, address: &Expression, span: Span) {
        let (code, actual) =
            (contract.runtime_code().unwrap_or_default(), Operator::Code.of([address.clone()]));
        let immutables = contract.immutables().unwrap_or_default().iter().flat_map(|it| &it.places);
        let complaint = format!("the new contract does not have the code of `{}`", contract.name);
        self.assert(actual.clone().length().is(code.len()), complaint.clone(), span);
        let mut start = 0;
        for end in immutables.map(|place| place.start).sorted().chain([code.len()]) {
            let part = actual.clone().slice(Expression::number(start), Expression::number(end - start));
            self.assert(part.equals(Expression::Bytes(code.slice(start..end))), complaint.clone(), span);
            start = end + 32;
        }
    }

    fn assert_storage(
        &mut self,
        instance: usize,
        [before, after]: [Expression; 2],
        expected: &[&Expected],
        span: Span,
    ) {
        let any = self.out.arbitrary("", &Type::WORD, span).single();
        let mut is_kept = after.clone().slot(any.clone()).equals(before.slot(any.clone()));
        for Expected { location, slot, word } in expected {
            let complaint = format!("the slot of `{}` comes to hold something else", location.label);
            self.assert(after.clone().slot(slot.clone()).equals(word.clone()), complaint, location.span);
            is_kept = self.out.keep(is_kept.or(any.clone().equals(slot.clone())));
        }
        let name = &self.contract(instance).name.text;
        self.assert(is_kept, format!("the call changes storage of `{name}` that is not mentioned"), span);
    }
}
