//! Properties of every sequence of calls from a contract's deployment on: handlers that watch it, and invariants.

use super::{Aim, Builder, Event, Expression, Operator, Property, Statement, Variable};

/// The contract's address.
pub const OWN: Variable = Variable::Lasting(1);

#[derive(Clone, Debug)]
pub struct Monitor {
    /// Its handlers, notes and assumptions. It has no body.
    pub property: Property,
    pub claims: Vec<Claim>,
    /// Formulas that may be invariants, each as the source would write it. Those that are can help a proof.
    pub guesses: Vec<(String, Expression)>,
    pub hints: Vec<Hint>,
    pub ghosts: Ghosts,
}

/// One thing that gets a verdict.
#[derive(Clone, Debug)]
pub struct Claim {
    pub name: String,
    /// That of its assertions.
    pub note: usize,
    /// That of an assertion which fails whenever the claim is put to the test. Unless it can, the claim is vacuous.
    pub tested: Option<usize>,
    /// What holds between transactions, if it is not asserted by a handler. It may use the time and the block's number.
    pub invariant: Option<Expression>,
}

/// What may hold at the head of a loop.
#[derive(Clone, Debug)]
pub struct Hint {
    pub text: String,
    pub formula: Expression,
    /// How to find what the formula takes to be [given](Fact::Given).
    pub given: Vec<Given>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given {
    /// A word of the stack.
    Word,
    /// The word of memory that one points to.
    Pointee,
}

#[derive(Clone, Debug, Default)]
pub struct Ghosts {
    /// Those that a whole call leaves as it found them.
    pub balanced: Vec<Variable>,
    /// Integers that follow from storage, each with whether it is never negative.
    pub sums: Vec<(Variable, bool)>,
}

/// The facts that the handlers of a monitor's own events start with.
#[derive(Clone, Copy)]
pub enum Fact {
    /// The account whose code runs.
    Account,
    Sender,
    Value,
    Origin,
    Time,
    Number,
    /// A table of entries: the words that marks have given since the last event.
    Given,
    Input,
    IsCreation,
    /// On entry, whether the contract has made the call itself.
    IsOwnCall,
}

impl Fact {
    pub fn fact(self) -> Expression {
        Variable::Local(self as u32).into()
    }
}

impl Expression {
    pub fn own_storage() -> Expression {
        Operator::Storage.of([OWN.into()])
    }

    /// Items and a rest, as pairs within pairs.
    pub fn stacked(items: Vec<Expression>, rest: Expression) -> Expression {
        items.into_iter().rfold(rest, |rest, item| Operator::Pair.of([item, rest]))
    }

    pub fn without(self, items: usize) -> Expression {
        (0..items).fold(self, |rest, _| Operator::Second.of([rest]))
    }

    pub fn item(self, index: usize) -> Expression {
        Operator::First.of([self.without(index)])
    }
}

impl Builder<'_> {
    /// Every ghost starts as 0.
    pub fn monitor(
        mut self,
        claims: Vec<Claim>,
        ghosts: Ghosts,
        [enter, leave]: [Vec<Statement>; 2],
    ) -> Monitor {
        let enter = self.apart(|this| {
            this.when(Fact::IsCreation.fact(), |this| this.assign(OWN, Fact::Account.fact()));
            this.extend(enter);
        });
        let asserted = |claim: &Claim| Some(Statement::Assert(claim.invariant.clone()?, claim.note));
        self.handle(Event::Examine, claims.iter().filter_map(asserted).collect());
        self.handle(Event::Enter, enter);
        self.handle(Event::Leave, leave);
        let property = self.finish(String::new(), Aim::Always);
        Monitor { property, claims, guesses: Vec::new(), hints: Vec::new(), ghosts }
    }
}
