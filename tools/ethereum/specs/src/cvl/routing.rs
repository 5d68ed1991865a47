//! Where a call that code makes goes: to a summary, to the code of a known contract, or to unknown code.

use kcore::Span;

use super::lowering::{Checked, Lowering};
use super::methods::Method;
use crate::form::{BALANCES, Builder, CODE_SIZES, Domain, Event, Expression, Outgoing, Reply, Statement};

/// The addresses of the precompiled contracts end here, but for one.
const LAST_PRECOMPILE: u32 = 0x11;
const LATE_PRECOMPILE: u32 = 0x100;

/// How many calls by code may be under way. A contract that may call itself would go on for ever.
const DEEPEST: u32 = 8;

/// Whose storage unknown code may change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nobody,
    Others,
    Everybody,
}

/// The handler that is being written.
#[derive(Clone)]
pub struct Handler {
    pub reply: Reply,
    /// The block to leave once the reply is filled.
    pub label: u32,
    /// Whether the proof knows the address, and its code.
    pub is_resolved: Expression,
    /// Whether it knows which function the call is of.
    pub has_known_selector: Expression,
    /// That of the one function that it is being written for.
    pub selector: Option<[u8; 4]>,
    /// What unknown code does once it is paid, in place of anything at all.
    pub stranger: Option<Vec<Statement>>,
    pub span: Span,
}

fn is_precompile() -> Expression {
    let to = Outgoing::To.fact();
    to.clone().within((1.into(), LAST_PRECOMPILE.into())).or(to.is(LATE_PRECOMPILE))
}

impl<'a> Lowering<'a> {
    /// See [`Handler::stranger`].
    pub fn handle_calls(&mut self, stranger: Option<Vec<Statement>>, span: Span) -> Checked<()> {
        let (is_resolved, is_selected) = (self.out.local(), self.out.local());
        let (to, input) = (Outgoing::To.fact(), Outgoing::Input.fact());
        let handler = Handler {
            reply: self.out.reply(),
            label: self.out.label(),
            is_resolved: is_resolved.into(),
            has_known_selector: Expression::from(is_selected)
                .and(Expression::number(4).at_most(input.clone().length())),
            selector: None,
            stranger,
            span,
        };
        let mut body = self.out.apart(|out| {
            let is_known =
                Expression::any(out.scene.codes().into_iter().map(|it| to.clone().equals(it.1.into())));
            out.havoc(is_selected, "", Domain::Fixed, vec![input.number_at(Expression::number(0), 4)]);
            out.havoc(is_resolved, "", Domain::Fixed, vec![to]);
            out.when(is_resolved.into(), |out| out.assign(is_resolved, is_known.or(is_precompile())));
        });
        body.extend(self.external_summaries(&handler)?);
        body.extend(self.apart(|this| this.unsummarised(&handler))?.0);
        let (whole, ()) = self.apart(|this| {
            this.deeper(span, |this| {
                this.out.emit(Statement::Block(handler.label, body));
                Ok(())
            })?;
            this.after_call(handler.reply)?;
            let Reply { succeeded, output } = handler.reply;
            this.out.emit(Statement::Reply { succeeded: succeeded.into(), output: output.into() });
            Ok(())
        })?;
        self.out.handle(Event::Call, whole);
        Ok(())
    }

    /// What `write` writes may call code, which may come back to the handler that it is in.
    pub fn deeper<T>(&mut self, span: Span, write: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let (depth, what) =
            (Expression::from(self.call_depth), format!("nesting calls more than {DEEPEST} deep"));
        self.out.when(depth.clone().is(DEEPEST), |out| out.refuse(&what, span));
        self.out.assign(self.call_depth, depth.clone().plus(Expression::number(1)));
        let result = write(self)?;
        self.out.assign(self.call_depth, depth.minus(Expression::number(1)));
        Ok(result)
    }

    /// If the call is to this address, its code runs.
    pub fn forward_to(&mut self, code: Expression, handler: &Handler) {
        self.out.when(Outgoing::To.fact().equals(code.clone()), |out| {
            let payment = [Outgoing::Caller.fact(), code.clone(), Outgoing::Amount.fact()];
            let call = Builder::forward(code.clone(), handler.reply);
            let work = out.apart(|out| out.running_as(code, Outgoing::Input.fact(), |out| out.emit(call)));
            out.paying(payment, handler.reply, work);
            out.emit(Statement::Exit(handler.label));
        });
    }

    /// Whether a call with this input is one of this method.
    pub fn leads_to(&self, input: &Expression, method: Method) -> Expression {
        let selects = |selector| input.clone().has_selector(selector);
        let all = Method::all_of(self.out.scene, method.member).filter_map(Method::selector);
        method.selector().map_or_else(|| Expression::any(all.map(selects)).negated(), selects)
    }

    fn unsummarised(&mut self, handler: &Handler) -> Checked<()> {
        let (scene, options) = (self.out.scene, &self.specification.options);
        self.out.when(Outgoing::Opcode.fact().is(Outgoing::CALLCODE), |out| {
            out.refuse("`CALLCODE`", handler.span)
        });
        if options.auto_dispatcher {
            self.dispatch_by_itself(handler)?;
        }
        scene.codes().into_iter().for_each(|(_, address)| self.forward_to(address.into(), handler));
        self.when(handler.is_resolved.clone(), |this| {
            this.forward_to(Outgoing::To.fact(), handler);
            Ok(())
        })?;
        if options.optimistic_fallback && handler.stranger.is_none() {
            self.out.trust("unknown code fails when it is called with no input");
            let is_plain = Outgoing::Opcode.fact().is(Outgoing::CALL);
            self.when(is_plain.and(Outgoing::Input.fact().length().is(0)), |this| {
                let has_no_code = Expression::from(CODE_SIZES).slot(Outgoing::To.fact()).is(0);
                this.answer(has_no_code, Expression::NO_BYTES, handler);
                Ok(())
            })?;
        }
        self.by_opcode(handler)
    }

    /// Ends the call, which moves its wei if it succeeds.
    pub fn answer(&mut self, succeeded: Expression, output: Expression, handler: &Handler) {
        let Reply { succeeded: first, output: second } = handler.reply;
        self.pay(vec![Statement::Assign(first, succeeded), Statement::Assign(second, output)], handler);
    }

    fn pay(&mut self, work: Vec<Statement>, handler: &Handler) {
        let payment = [Outgoing::Caller, Outgoing::To, Outgoing::Amount].map(Outgoing::fact);
        self.out.paying(payment, handler.reply, work);
        self.out.emit(Statement::Exit(handler.label));
    }

    pub fn by_opcode(&mut self, handler: &Handler) -> Checked<()> {
        self.when(Outgoing::IsStatic.fact(), |this| this.unknown_code(Reach::Nobody, handler))?;
        let borrows = Outgoing::Opcode.fact().is(Outgoing::DELEGATECALL);
        self.when(borrows, |this| this.unknown_code(Reach::Everybody, handler))?;
        self.unknown_code(Reach::Others, handler)
    }

    /// It fails or succeeds, with any output, unless there is no code. It keeps a strong invariant, which must hold once
    /// it is paid, unless it runs as its caller.
    pub fn unknown_code(&mut self, reach: Reach, handler: &Handler) -> Checked<()> {
        let (Reply { succeeded, output }, is_borrowed) =
            (handler.reply, Outgoing::Opcode.fact().is(Outgoing::DELEGATECALL));
        let (work, ()) = self.apart(|this| {
            if let Some(stranger) = handler.stranger.clone() {
                this.out.when(is_borrowed.clone(), |out| {
                    out.refuse("a `DELEGATECALL` to unknown code, in this rule,", handler.span)
                });
                this.out.extend(stranger);
            } else if reach != Reach::Nobody {
                this.with_strong(|this, instance| {
                    this.assert_invariant(instance, "when unknown code is called")
                })?;
            }
            this.out.havoc(succeeded, "an unknown callee succeeds", Domain::Bool, Vec::new());
            let any = this.out.arbitrary_bytes("its output", 1);
            this.out.assign(output, any);
            let has_code = Expression::from(CODE_SIZES).slot(Outgoing::To.fact()).is(0).negated();
            let is_silent = Expression::from(succeeded).and(Expression::from(output).length().is(0));
            this.out.assume(has_code.clone().or(is_precompile()).or(is_silent));
            let may_act = Expression::Truth(reach != Reach::Nobody && handler.stranger.is_none());
            this.when(may_act.and(succeeded.into()).and(has_code), |this| {
                this.havoc_world(reach)?;
                this.when(is_borrowed.negated(), |this| this.with_strong(Self::assume_invariant))
            })
        })?;
        self.pay(work, handler);
        Ok(())
    }

    fn havoc_world(&mut self, reach: Reach) -> Checked<()> {
        let caller = Outgoing::Caller.fact();
        for member in 0..self.out.scene.members.len() {
            let is_other = caller.clone().equals(self.address(member)).negated();
            self.when(is_other.or(Expression::Truth(reach == Reach::Everybody)), |this| {
                this.body(|this| this.havoc_unlinked(member))
            })?;
        }
        self.out.havoc_code_sizes(Outgoing::To.fact());
        let balance = Expression::from(BALANCES).slot(caller);
        let before = self.out.keep(balance.clone());
        self.out.havoc(BALANCES, "", Domain::Table, Vec::new());
        if reach == Reach::Others {
            self.out.assume(before.at_most(balance));
            if self.out.scene.has_opcode(Outgoing::CALL) {
                self.out.trust(
                    "unknown code does not call its caller back, unless a hook or a summary has it do so",
                );
            }
        }
        for ghost in self.ghosts.clone().iter().filter(|ghost| !ghost.is_persistent()) {
            self.havoc_ghost(ghost, &format!("{}, after that call", ghost.name));
        }
        self.body(|this| this.assume_axioms(|ghost, axiom| !ghost.is_persistent && !axiom.is_initial))
    }
}
