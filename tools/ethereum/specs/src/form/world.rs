//! The state of the contracts, and calls to and from them.

use alloy_primitives::{Address, Bytes};
use dashu_int::IBig;

use super::{Builder, Domain, Expression, Link, Linked, Member, Operator, Statement, Type, Variable, two_to};

/// Tables of slots, by address, which the definition reads.
pub const BALANCES: Variable = Variable::Ghost(0);
pub const CODE_SIZES: Variable = Variable::Ghost(1);
const TRANSIENTS: Variable = Variable::Lasting(0);

/// What a proof with links assumes.
pub const LINKED: &str = "a linked variable starts as its link says, and unknown code does not change it";

/// What code can learn of its transaction and block, in the order that the definition takes, each with its opcode.
pub const SURROUNDINGS: [(&str, Type, u8); 9] = [
    ("tx.origin", Type::Address, 0x32),
    ("tx.gasprice", Type::WORD, 0x3a),
    ("block.coinbase", Type::Address, 0x41),
    ("block.timestamp", Type::WORD, 0x42),
    ("block.number", Type::WORD, 0x43),
    ("block.difficulty", Type::WORD, 0x44),
    ("block.gaslimit", Type::WORD, 0x45),
    ("block.chainid", Type::WORD, 0x46),
    ("block.basefee", Type::WORD, 0x48),
];

pub struct Environment {
    pub sender: Expression,
    pub value: Expression,
    pub surroundings: Vec<Expression>,
}

/// How a call has ended.
#[derive(Clone, Copy)]
pub struct Reply {
    pub succeeded: Variable,
    pub output: Variable,
}

/// The facts that the handler of calls starts with.
#[derive(Clone, Copy)]
pub enum Outgoing {
    /// The account whose code makes the call.
    Caller,
    Opcode,
    /// The account whose code is called.
    To,
    /// The wei that it moves.
    Amount,
    /// What the callee takes for its own address, its sender and its value.
    Actor,
    Sender,
    Value,
    IsStatic,
    Input,
    Gas,
    InputOffset,
    OutputOffset,
    OutputSize,
}

/// Storage, balances, sizes of code and ghosts, as they were.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// That of each member.
    pub storage: Vec<Variable>,
    /// Each with its copy. The first is the balances.
    pub ghosts: Vec<(Variable, Variable)>,
}

impl Outgoing {
    pub const CALL: u8 = 0xf1;
    pub const CALLCODE: u8 = 0xf2;
    pub const DELEGATECALL: u8 = 0xf4;
    pub const STATICCALL: u8 = 0xfa;

    pub fn fact(self) -> Expression {
        Variable::Local(self as u32).into()
    }
}

impl Builder<'_> {
    /// Gives each member its code, with any immutables, any storage, and each address any balance.
    pub fn start(&mut self) {
        let scene = self.scene;
        self.trust("the contracts are at fixed addresses, and no balance outgrows a word");
        self.havoc(CODE_SIZES, "", Domain::Table, Vec::new());
        self.havoc(BALANCES, "", Domain::Table, Vec::new());
        for (&address, code) in &scene.libraries {
            self.install(address, Expression::Bytes(code.clone()));
        }
        if scene.uses_transient_storage() {
            let mut numbers = Operator::Empty.of([]);
            for member in &scene.members {
                let number = self.label();
                self.ghosts.push(Variable::Ghost(number));
                self.transients.push(Variable::Ghost(number));
                numbers = Operator::WithSlot.of([numbers, member.address.into(), Expression::number(number)]);
            }
            self.assign(TRANSIENTS, numbers);
        }
        for (index, member) in scene.members.iter().enumerate() {
            let code = self.with_immutables(index);
            self.install(member.address, code);
            self.havoc_storage(index, Self::target);
        }
    }

    fn with_immutables(&mut self, index: usize) -> Expression {
        let (scene, mut places) = (self.scene, Vec::new());
        let member = &scene.members[index];
        for offsets in &member.immutables {
            let is_it = |link: &&Link| {
                link.holder == index && matches!(link.place, Linked::Immutable(at) if offsets.contains(&at))
            };
            let word = match scene.links.iter().find(is_it) {
                Some(link) => self.target(link),
                None => {
                    let greatest = offsets.first().and_then(|&at| scene.greatest_immutable(index, at));
                    self.choose(
                        "",
                        Domain::Unsigned,
                        vec![Expression::Number(greatest.unwrap_or(two_to(256) - 1))],
                    )
                }
            };
            let word = word.word();
            places.extend(offsets.iter().map(|&offset| (offset, word.clone())));
        }
        places.sort_by_key(|&(offset, _)| offset);
        let (mut code, mut done) = (Expression::NO_BYTES, 0);
        for (offset, word) in places {
            code = code.followed_by(Expression::Bytes(member.code.slice(done..offset))).followed_by(word);
            done = offset + 32;
        }
        code.followed_by(Expression::Bytes(member.code.slice(done..)))
    }

    fn install(&mut self, address: Address, code: Expression) {
        let code = self.keep(code);
        self.assign(
            CODE_SIZES,
            Operator::WithSlot.of([CODE_SIZES.into(), address.into(), code.clone().length()]),
        );
        self.emit(Statement::SetCode { address: address.into(), code });
    }

    /// Code may be deployed wherever there is none, but at the known contracts and at this address.
    pub fn havoc_code_sizes(&mut self, kept: Expression) {
        let any = self.choose("", Domain::Table, Vec::new());
        let known = self.scene.codes().into_iter().map(|it| Expression::from(it.1));
        let deployed = [kept]
            .into_iter()
            .chain(known)
            .fold(any, |sizes, address| Operator::WithSlot.of([sizes, address, Expression::number(0)]));
        self.assign(CODE_SIZES, Operator::Layers.of([CODE_SIZES.into(), deployed]));
    }

    pub fn storage(&self, member: usize) -> Expression {
        Operator::Storage.of([self.scene.members[member].address.into()])
    }

    pub fn set_storage(&mut self, member: usize, slots: Expression) {
        self.emit(Statement::SetStorage { address: self.scene.members[member].address.into(), slots });
    }

    /// The word of the immutable at this offset of a member's code.
    pub fn immutable(&self, member: usize, offset: usize) -> Expression {
        Operator::Code
            .of([self.scene.members[member].address.into()])
            .number_at(Expression::number(offset), 32)
    }

    pub fn transient(&self, member: usize) -> Option<Variable> {
        self.transients.get(member).copied()
    }

    /// As the end of a transaction does.
    pub fn clear_transient(&mut self, member: usize) {
        self.transient(member).into_iter().for_each(|slots| self.assign(slots, Operator::Empty.of([])));
    }

    /// And its transient storage. `held` gives the address that a stored link is to have.
    fn havoc_storage(&mut self, member: usize, held: impl Fn(&Self, &Link) -> Expression) {
        let (scene, mut slots, mut packed) =
            (self.scene, self.choose("", Domain::Table, Vec::new()), Vec::new());
        for link in scene.links.iter().filter(|link| link.holder == member) {
            self.trust(LINKED);
            let held = self.keep(held(self, link));
            match link.place {
                // A proof knows an address that is stored, and not one that is assumed.
                Linked::Stored { slot, is_alone: true, .. } => {
                    slots = Operator::WithSlot.of([slots, slot.into(), held])
                }
                _ => packed.push((link, held)),
            }
        }
        self.set_storage(member, slots);
        self.transient(member).into_iter().for_each(|slots| self.havoc(slots, "", Domain::Table, Vec::new()));
        packed.into_iter().for_each(|(link, held)| self.assume(self.linked(link).equals(held)));
    }

    /// All of a member's storage but its linked variables.
    pub fn havoc_unlinked(&mut self, member: usize) {
        self.havoc_storage(member, Self::linked);
    }

    /// What its variable holds now.
    fn linked(&self, link: &Link) -> Expression {
        let word = match link.place {
            Linked::Stored { slot, offset, .. } => {
                self.storage(link.holder).slot(slot.into()).over(two_to(8 * usize::from(offset)))
            }
            Linked::Immutable(offset) => self.immutable(link.holder, offset),
        };
        word.modulo(two_to(160))
    }

    fn target(&self, link: &Link) -> Expression {
        self.scene.members[link.target].address.into()
    }

    pub fn assume_links(&mut self, member: usize) {
        for link in self.scene.links.iter().filter(|link| link.holder == member) {
            self.assume(self.linked(link).equals(self.target(link)));
        }
    }

    /// `fresh` makes the variables for the copies: [`Builder::local`], or [`Builder::lasting`] for handlers to read.
    pub fn snapshot(&mut self, fresh: fn(&mut Self) -> Variable) -> Snapshot {
        let storage =
            (0..self.scene.members.len()).map(|member| self.copy(self.storage(member), fresh)).collect();
        let ghosts =
            self.ghosts.clone().into_iter().map(|ghost| (ghost, self.copy(ghost.into(), fresh))).collect();
        Snapshot { storage, ghosts }
    }

    pub fn copy(&mut self, value: Expression, fresh: fn(&mut Self) -> Variable) -> Variable {
        let copy = fresh(self);
        self.assign(copy, value);
        copy
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        snapshot
            .storage
            .iter()
            .enumerate()
            .for_each(|(member, &slots)| self.set_storage(member, slots.into()));
        snapshot.ghosts.iter().for_each(|&(ghost, copy)| self.assign(ghost, copy.into()));
    }

    pub fn reply(&mut self) -> Reply {
        Reply { succeeded: self.local(), output: self.local() }
    }

    pub fn answer(&mut self, reply: Reply, succeeded: bool, output: Expression) {
        self.assign(reply.succeeded, Expression::Truth(succeeded));
        self.assign(reply.output, output);
    }

    pub fn call(&mut self, member: usize, environment: Environment, input: Expression) -> Reply {
        let code = Expression::from(self.scene.members[member].address);
        self.running_as(code.clone(), input.clone(), |this| this.transact(member, code, environment, input))
    }

    /// Runs a constructor on the storage that there is, and installs the code if it succeeds.
    pub fn deploy(&mut self, member: usize, environment: Environment, arguments: Expression) -> Reply {
        let Member { address, init_code, .. } = &self.scene.members[member];
        self.install(*address, Expression::Bytes(Bytes::new()));
        let code = Expression::Bytes(init_code.clone()).followed_by(arguments);
        self.clear_transient(member);
        let name = Expression::number(0).minus((*address).into());
        let reply = self.running_as(name, Expression::NO_BYTES, |this| {
            this.transact(member, code, environment, Expression::NO_BYTES)
        });
        self.when(reply.succeeded.into(), |this| this.install(*address, reply.output.into()));
        reply
    }

    /// Gives two variables that tell, from now on, the address of the running code and its input. For init code,
    /// the address is negated.
    pub fn follow_calls(&mut self) -> [Variable; 2] {
        let fresh = |this: &mut Self| {
            [Expression::number(0), Expression::NO_BYTES].map(|it| this.copy(it, Builder::lasting))
        };
        let running = self.running.unwrap_or_else(|| fresh(self));
        *self.running.insert(running)
    }

    /// `write` writes a call of this code.
    pub fn running_as<T>(
        &mut self,
        code: Expression,
        input: Expression,
        write: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Some(running) = self.running else { return write(self) };
        let outer = running.map(|it| self.keep(it.into()));
        running.into_iter().zip([code, input]).for_each(|(it, inner)| self.assign(it, inner));
        let result = write(self);
        running.into_iter().zip(outer).for_each(|(it, outer)| self.assign(it, outer));
        result
    }

    fn transact(
        &mut self,
        member: usize,
        code: Expression,
        environment: Environment,
        input: Expression,
    ) -> Reply {
        let Environment { sender, value, surroundings } = environment;
        let (reply, to) = (self.reply(), Expression::from(self.scene.members[member].address));
        let operands = [code, to.clone(), sender.clone(), value.clone(), Expression::Truth(false), input];
        let call = Statement::Call { succeeded: reply.succeeded, output: reply.output, operands };
        self.paying([sender, to, value], reply, vec![Statement::Surrounded(surroundings, vec![call])]);
        reply
    }

    /// In the handler of calls: runs the code at a known address, as the caller meant to.
    pub fn forward(code: Expression, reply: Reply) -> Statement {
        use Outgoing::*;
        let borrows =
            Expression::any([Outgoing::DELEGATECALL, Outgoing::CALLCODE].map(|it| Opcode.fact().is(it)));
        // With a known address in place of an equal unknown, a proof knows whose storage the code has.
        let actor = borrows.choosing(Caller.fact(), code.clone());
        let operands = [code, actor, Sender.fact(), Value.fact(), IsStatic.fact(), Input.fact()];
        Statement::Call { succeeded: reply.succeeded, output: reply.output, operands }
    }

    /// Moves wei for `work`, which fills the reply, and moves them back if that fails.
    pub fn paying(&mut self, [from, to, amount]: [Expression; 3], reply: Reply, work: Vec<Statement>) {
        if amount.as_number() == Some(&IBig::ZERO) {
            return self.extend(work);
        }
        let (before, label) = (self.keep(BALANCES.into()), self.label());
        let balance = |holder: &Expression| Expression::from(BALANCES).slot(holder.clone());
        let set = |holder: &Expression, wei| Operator::WithSlot.of([BALANCES.into(), holder.clone(), wei]);
        let body = self.apart(|this| {
            this.when(amount.clone().is(0).negated(), |this| {
                this.when(balance(&from).below(amount.clone()), |this| {
                    this.answer(reply, false, Expression::NO_BYTES);
                    this.emit(Statement::Exit(label));
                });
                this.assign(BALANCES, set(&from, balance(&from).minus(amount.clone())));
                this.assume(balance(&to).plus(amount.clone()).below(Expression::Number(two_to(256))));
                this.assign(BALANCES, set(&to, balance(&to).plus(amount.clone())));
            });
            this.extend(work);
            this.when(Expression::from(reply.succeeded).negated(), |this| this.assign(BALANCES, before));
        });
        self.emit(Statement::Block(label, body));
    }
}
