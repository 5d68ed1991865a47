//! The form that all specification languages share: a property is a small program without loops, which chooses
//! values, calls contracts, assumes and asserts, with handlers that run when the contracts do certain things.

mod abi;
mod builder;
mod expression;
mod guesses;
mod monitor;
mod quantifiers;
mod routines;
mod scene;
mod storage;
mod sums;
mod value;
mod world;

use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::Bytes;
use kcore::Span;
use kite_solidity::Contract;

pub use self::builder::Builder;
pub use self::expression::{Expression, Operator, Variable, two_to};
pub use self::monitor::{Claim, Fact, Ghosts, Given, Hint, Monitor, OWN};
pub use self::routines::{Entered, Passed, Routine, Way, bare_type};
pub use self::scene::{Link, Linked, Member, Scene};
pub use self::storage::{Access, Pattern, Place};
pub use self::sums::Sums;
pub use self::value::{Type, Value};
pub use self::world::{BALANCES, CODE_SIZES, Environment, LINKED, Outgoing, Reply, SURROUNDINGS, Snapshot};

#[derive(Clone, Debug)]
pub struct Property {
    pub name: String,
    /// The first member of its scene, if that has any.
    pub contract: Option<Contract>,
    pub aim: Aim,
    pub body: Vec<Statement>,
    pub handlers: BTreeMap<Event, Vec<Statement>>,
    /// What its assertions and refusals say.
    pub notes: Vec<Note>,
    /// What a proof of it takes on trust, each as a clause.
    pub assumptions: BTreeSet<String>,
    /// Whether it supposes a formula, which a replay cannot check.
    pub has_quantifiers: bool,
    /// A clause that says why a run that is replayed may still be impossible. Such a run then decides nothing.
    pub doubt: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// No run fails an assertion, and some run reaches the end.
    Always,
    /// Some run fails the only assertion, whose note this is.
    Sometimes(usize),
}

#[derive(Clone, Debug)]
pub struct Note {
    pub text: String,
    pub span: Option<Span>,
}

/// The definition knows each by this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    /// In place of a call by code. See [`Outgoing`]. A property that runs code handles this or the next.
    Call,
    /// Code calls and creates by itself, and this must end the run if it moves wei or calls an unknown account.
    Stray,
    /// Under the last, after code has tried to create a contract.
    Creation,
    /// Before a load or a store. See [`Access`].
    Access,
    /// The same for transient storage, with no path.
    Transient,
    /// After an opcode that reads its surroundings or logs, and before a `REVERT`. The facts are the address, the
    /// opcode, its operands and its result.
    Opcode,
    /// Before a `JUMPDEST` at this position of any code. See [`Entered`].
    Jump(usize),
    /// Before code looks at its sender, transaction or block. The facts are its address, the opcode and its sender.
    Look,
    /// These four are a [`Monitor`]'s, and start with its [facts](Fact).
    Enter,
    Leave,
    Mark(usize),
    Examine,
}

/// The definition knows each by this name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Up to its operand, which fits a word.
    Unsigned,
    /// The same, shown as an address.
    Address,
    /// Between its operands, which fit a word.
    Signed,
    Integer,
    Bool,
    /// As many as its operand says.
    Bytes,
    Table,
    /// Whether a proof knows the value of its operand.
    Fixed,
    /// Whether a proof knows that its operand holds.
    Certain,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Assign(Variable, Expression),
    /// A report shows the value if there is a label.
    Havoc {
        target: Variable,
        label: String,
        domain: Domain,
        operands: Vec<Expression>,
    },
    Assume(Expression),
    /// That it holds whatever integers the local variables 60 to 63 are.
    Suppose(Expression),
    /// That the bytes have no bit outside the mask, repeated. Only a replay assumes it.
    Confirm(Expression, Bytes),
    /// Tells the handler of accesses that the items of an array follow the hash of this slot.
    Array(Expression),
    /// Ends a handler, and reverts the code that it runs for.
    Revert,
    /// Ends the handler of a jump, and returns from the function with so many words of arguments. The operands are the
    /// start of free memory, what to put there, and the results.
    Return(usize, Vec<Expression>),
    Assert(Expression, usize),
    /// Leaves the property unknown, if it is reached.
    Refuse(usize),
    If(Expression, Vec<Statement>, Vec<Statement>),
    Block(u32, Vec<Statement>),
    Exit(u32),
    SetCode {
        address: Expression,
        code: Expression,
    },
    SetStorage {
        address: Expression,
        slots: Expression,
    },
    /// The operands are the address of the code or init code itself, the address that it runs as, its sender, the
    /// value that it sees, whether it is static, and its input. It moves no wei.
    Call {
        succeeded: Variable,
        output: Variable,
        operands: [Expression; 6],
    },
    /// With a value for each of the [`SURROUNDINGS`].
    Surrounded(Vec<Expression>, Vec<Statement>),
    /// Runs and undoes a body with one call, and assigns the gas that this needs. A report shows that, unless a
    /// [`Statement::Ration`] follows. Both need [`Event::Stray`] and exact gas.
    Measure {
        needed: Variable,
        body: Vec<Statement>,
    },
    /// The same, where the call has just so much gas.
    Ration {
        gas: Expression,
        body: Vec<Statement>,
    },
    /// The last statement of the handler of calls.
    Reply {
        succeeded: Expression,
        output: Expression,
    },
}
