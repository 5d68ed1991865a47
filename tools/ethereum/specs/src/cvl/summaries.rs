//! What becomes of a call that code makes: a summary, the code of a known contract, or anything that unknown code may do.

use kcore::Span;

use super::lowering::{Checked, Lowering, Term, error};
use super::syntax::{self, Entry, Form, Summary, Trait};
use crate::form::{
    BALANCES, Builder, Domain, Event, Expression, Outgoing, Reply, SURROUNDINGS, Statement, Type, Value,
    Variable,
};

/// The addresses of the precompiled contracts end here, but for one.
const LAST_PRECOMPILE: u32 = 0x11;
const LATE_PRECOMPILE: u32 = 0x100;

/// How many calls by code may be under way. A contract that may call itself would go on for ever.
const DEEPEST: u32 = 8;

/// Whose storage unknown code may change.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Nobody,
    Others,
    Everybody,
}

/// The handler that is being written.
#[derive(Clone, Copy)]
struct Handler {
    reply: Reply,
    /// The block to leave once the reply is filled.
    label: u32,
    span: Span,
}

impl<'a> Lowering<'a> {
    /// `stranger` is what unknown code does once it is paid, in place of anything at all.
    pub fn handle_calls(
        &mut self,
        is_in_hook: Variable,
        stranger: Option<Vec<Statement>>,
        span: Span,
    ) -> Checked<()> {
        let handler = Handler { reply: self.out.reply(), label: self.out.label(), span };
        let is_fixed = self.out.local();
        let mut body =
            self.out.apart(|out| out.havoc(is_fixed, "", Domain::Fixed, vec![Outgoing::To.fact()]));
        let mut entries: Vec<_> = self.specification.entries.iter().collect();
        entries.sort_by_key(|it| (self.owner(&it.signature).is_none(), it.signature.parameters.is_none()));
        for entry in entries {
            if let Some(summary) = &entry.summary {
                body.extend(self.summary(entry, summary, is_fixed, handler)?);
            }
        }
        body.extend(self.apart(|this| this.unsummarised(is_fixed, stranger, handler))?.0);
        let depth = self.out.copy(Expression::number(0), Builder::lasting);
        let (whole, ()) = self.apart(|this| {
            let what = format!("nesting calls more than {DEEPEST} deep");
            this.out.when(Expression::from(depth).is(DEEPEST), |out| out.refuse(&what, span));
            this.out.assign(depth, Expression::from(depth).plus(Expression::number(1)));
            this.out.emit(Statement::Block(handler.label, body));
            this.out.assign(depth, Expression::from(depth).minus(Expression::number(1)));
            this.after_call(handler.reply, is_in_hook)?;
            let Reply { succeeded, output } = handler.reply;
            this.out.emit(Statement::Reply { succeeded: succeeded.into(), output: output.into() });
            Ok(())
        })?;
        self.out.handle(Event::Call, whole);
        Ok(())
    }

    /// What it adds to the handler. What it needs at the start of the property is written there.
    fn summary(
        &mut self,
        entry: &Entry,
        summary: &Summary,
        is_fixed: Variable,
        handler: Handler,
    ) -> Checked<Vec<Statement>> {
        let (signature, handler) = (&entry.signature, Handler { span: summary.span, ..handler });
        let parameters = signature.parameters.as_deref().unwrap_or_default();
        let (owner, is_wildcard) =
            (self.owner(signature), signature.contract().is_some_and(|it| it.text == "_"));
        let policy = summary.policy.as_ref().map(|it| it.text.as_str());
        let has_named_types =
            parameters.iter().any(|it| matches!(&it.kind, syntax::TypeName::Named(path) if path.len() > 1));
        let is_of_library = has_named_types && !self.out.scene.libraries.is_empty();
        let in_storage = parameters.iter().any(|it| it.is_in_storage);
        let obstacle = match (&summary.expression, policy) {
            _ if entry.is_internal => Some("a summary of an internal function"),
            _ if in_storage || is_of_library || (owner.is_none() && !is_wildcard) => {
                Some("a summary of a library's function")
            }
            (None, _) => Some("a `DISPATCH` list"),
            (_, None | Some("ALL" | "UNRESOLVED")) => None,
            (_, Some("DELETE")) => Some("a `DELETE` summary"),
            (_, Some(_)) => {
                return error(summary.span, "expected `ALL`, `UNRESOLVED` or `DELETE` after this");
            }
        };
        obstacle.into_iter().for_each(|what| self.out.refuse(what, summary.span));
        let Some(expression) = summary.expression.as_ref().filter(|_| !in_storage) else {
            return Ok(Vec::new());
        };
        let selector = signature.parameters.as_ref().map(|_| self.selector(signature)).transpose()?;
        let only_unresolved = policy.map_or(is_wildcard, |policy| policy == "UNRESOLVED");
        let applies = Expression::all(
            (selector.map(|it| Outgoing::Input.fact().has_selector(it)).into_iter())
                .chain(owner.map(|member| Outgoing::To.fact().equals(self.address(member))))
                .chain(only_unresolved.then(|| Expression::from(is_fixed).negated())),
        );
        let returns =
            summary.expected.as_ref().or(entry.returns.as_ref()).map(|it| self.kinds(it)).transpose()?;
        let constant = (expression.as_name() == Some("CONSTANT")).then(|| {
            let value = self.out.arbitrary("", returns.as_ref().unwrap_or(&Type::WORD), summary.span);
            self.out.copy(value.encoding(), Builder::lasting)
        });
        let write = |this: &mut Self| match constant {
            Some(output) => {
                this.answer_with(output.into(), returns.is_some(), handler);
                Ok(())
            }
            None => this.summarise(entry, expression, selector, returns, handler),
        };
        self.out.trust(format!("calls of `{}` do what their summary says", syntax::dotted(&signature.path)));
        let (statements, ()) = self.apart(|this| this.when(applies, write))?;
        Ok(if obstacle.is_some() { Vec::new() } else { statements })
    }

    fn summarise(
        &mut self,
        entry: &Entry,
        expression: &syntax::Expression,
        selector: Option<[u8; 4]>,
        returns: Option<Type>,
        handler: Handler,
    ) -> Checked<()> {
        let (name, arguments) = match &*expression.form {
            Form::Call { callee, arguments, .. } => (callee.as_name(), &arguments[..]),
            _ => (expression.as_name(), &[][..]),
        };
        match (name.unwrap_or_default(), arguments) {
            ("ALWAYS", [value]) => {
                let output = self.value(value)?.encoding();
                self.answer_with(output, false, handler);
            }
            ("NONDET", []) => {
                let output = match &returns {
                    Some(kind) => self.out.arbitrary("", kind, handler.span).encoding(),
                    None => self.out.arbitrary_bytes("", 1),
                };
                self.answer_with(output, true, handler);
            }
            ("HAVOC_ALL", []) => self.unknown_code(Reach::Everybody, handler)?,
            ("HAVOC_ECF" | "HAVOC", []) => self.unknown_code(Reach::Others, handler)?,
            ("AUTO", []) => self.by_opcode(handler)?,
            ("ASSERT_FALSE", []) => {
                self.assert(
                    Expression::Truth(false),
                    "a call that must not be made is made".to_owned(),
                    handler.span,
                );
            }
            ("DISPATCHER", options) => self.dispatcher(options, selector, handler)?,
            ("PER_CALLEE_CONSTANT", []) => self.out.refuse("a `PER_CALLEE_CONSTANT` summary", handler.span),
            _ => self.by_expression(entry, expression, returns, handler)?,
        }
        Ok(())
    }

    /// Code that expects more than the one word of an untyped summary would revert, and hide what follows.
    fn answer_with(&mut self, output: Expression, is_typed: bool, handler: Handler) {
        if !is_typed {
            let is_short = output.clone().length().below(Outgoing::OutputSize.fact());
            self.out.when(is_short, |out| {
                out.refuse("this summary, for a function of several results,", handler.span)
            });
        }
        self.out.answer(handler.reply, true, output);
        self.out.emit(Statement::Exit(handler.label));
    }

    fn dispatcher(
        &mut self,
        options: &[syntax::Expression],
        selector: Option<[u8; 4]>,
        handler: Handler,
    ) -> Checked<()> {
        let mut is_optimistic = false;
        for option in options {
            let (name, value) = match &*option.form {
                Form::Named(name, value) => (name.text.as_str(), value),
                _ => ("optimistic", option),
            };
            match (name, self.formula(value)?) {
                ("optimistic", Expression::Truth(truth)) => is_optimistic = truth,
                ("use_fallback", Expression::Truth(false)) => {}
                ("use_fallback", Expression::Truth(true)) => self.out.refuse("`use_fallback`", option.span),
                _ => {
                    return error(
                        option.span,
                        "expected `true` or `false`, for `optimistic` or `use_fallback`",
                    );
                }
            }
        }
        for member in 0..self.out.scene.members.len() {
            if selector.is_none_or(|selector| self.method(member, selector).is_some()) {
                self.forward_to(self.address(member), handler);
            }
        }
        if is_optimistic {
            self.out.assume(Expression::Truth(false));
        }
        Ok(())
    }

    fn by_expression(
        &mut self,
        entry: &Entry,
        expression: &syntax::Expression,
        returns: Option<Type>,
        handler: Handler,
    ) -> Checked<()> {
        let (known, span) = (self.context.len(), handler.span);
        let address = |fact: Outgoing| Value::new(Type::Address, fact.fact());
        for (name, fact) in [("calledContract", Outgoing::Actor), ("executingContract", Outgoing::Caller)] {
            self.context.push((name.to_owned(), Term::Value(address(fact))));
        }
        let (reply, parameters) = (handler.reply, entry.signature.parameters.as_deref().unwrap_or_default());
        if returns.is_none() && self.owner(&entry.signature).is_none() {
            return error(span, "say what this summary returns, with `expect`");
        }
        self.out.assign(reply.output, Expression::NO_BYTES);
        self.body(|this| {
            let kinds = this.kinds(parameters)?;
            let arguments = this.out.decode(&Outgoing::Input.fact(), Expression::number(4), &kinds, span);
            for (parameter, value) in parameters.iter().zip(arguments.parts()) {
                this.bind_value(parameter, value, span)?;
            }
            for with in entry
                .traits
                .iter()
                .filter_map(|it| if let Trait::With(with) = it { Some(with) } else { None })
            {
                let lazy = this.lazy("");
                this.fix_part(&lazy, "msg.sender", address(Outgoing::Sender));
                this.fix_part(&lazy, "msg.value", Value::new(Type::WORD, Outgoing::Value.fact()));
                for ((field, kind, _), variable) in SURROUNDINGS.into_iter().zip(this.surroundings.clone()) {
                    let value = this.out.keep(variable.into());
                    this.fix_part(&lazy, field, Value::new(kind, value));
                }
                this.bind(with.name.as_ref(), Term::Environment(lazy, String::new()))?;
            }
            let succeeded = this.catching(|this| {
                let (value, returns) = (this.value(expression)?, returns.unwrap_or(Type::tuple([])));
                if let Some(parts @ [_, ..]) = returns.parts().as_deref() {
                    let value = if parts.len() == 1 {
                        Value::tuple(vec![this.converted(value, parts[0].1, span)?])
                    } else {
                        value
                    };
                    let output = this.converted(value, &returns, span)?.encoding();
                    this.out.assign(reply.output, output);
                }
                Ok(())
            })?;
            this.out.assign(reply.succeeded, succeeded);
            Ok(())
        })?;
        self.context.truncate(known);
        self.out.emit(Statement::Exit(handler.label));
        Ok(())
    }

    fn forward_to(&mut self, code: Expression, handler: Handler) {
        self.out.when(Outgoing::To.fact().equals(code.clone()), |out| {
            let payment = [Outgoing::Caller.fact(), code.clone(), Outgoing::Amount.fact()];
            out.paying(payment, handler.reply, vec![Builder::forward(code, handler.reply)]);
            out.emit(Statement::Exit(handler.label));
        });
    }

    fn unsummarised(
        &mut self,
        is_fixed: Variable,
        stranger: Option<Vec<Statement>>,
        handler: Handler,
    ) -> Checked<()> {
        let (scene, to) = (self.out.scene, Outgoing::To.fact());
        self.out.when(Outgoing::Opcode.fact().is(Outgoing::CALLCODE), |out| {
            out.refuse("`CALLCODE`", handler.span)
        });
        for address in
            scene.members.iter().map(|member| member.address).chain(scene.libraries.keys().copied())
        {
            self.forward_to(address.into(), handler);
        }
        let is_precompile =
            to.clone().within((1.into(), LAST_PRECOMPILE.into())).or(to.clone().is(LATE_PRECOMPILE));
        self.when(Expression::from(is_fixed).and(is_precompile), |this| {
            this.forward_to(to, handler);
            Ok(())
        })?;
        if let Some(stranger) = stranger {
            self.when(Outgoing::Opcode.fact().is(Outgoing::CALL), |this| {
                let succeeded = this.out.choose("", Domain::Bool, Vec::new());
                let work = vec![
                    Statement::Assign(handler.reply.succeeded, succeeded),
                    Statement::Assign(handler.reply.output, this.out.arbitrary_bytes("", 1)),
                ];
                this.pay([stranger, work].concat(), handler);
                Ok(())
            })?;
        }
        self.by_opcode(handler)
    }

    fn pay(&mut self, work: Vec<Statement>, handler: Handler) {
        self.out.paying(
            [Outgoing::Caller, Outgoing::To, Outgoing::Amount].map(Outgoing::fact),
            handler.reply,
            work,
        );
        self.out.emit(Statement::Exit(handler.label));
    }

    fn by_opcode(&mut self, handler: Handler) -> Checked<()> {
        let borrows = Outgoing::Opcode.fact().is(Outgoing::DELEGATECALL);
        self.out.when(borrows, |out| out.refuse("a `DELEGATECALL` to unknown code", handler.span));
        self.when(Outgoing::IsStatic.fact(), |this| this.unknown_code(Reach::Nobody, handler))?;
        self.unknown_code(Reach::Others, handler)
    }

    /// It fails or succeeds, with any output.
    fn unknown_code(&mut self, reach: Reach, handler: Handler) -> Checked<()> {
        let (work, ()) = self.apart(|this| {
            this.out.havoc(handler.reply.succeeded, "an unknown callee succeeds", Domain::Bool, Vec::new());
            let output = this.out.arbitrary_bytes("its output", 1);
            this.out.assign(handler.reply.output, output);
            if reach == Reach::Nobody {
                Ok(())
            } else {
                this.when(handler.reply.succeeded.into(), |this| this.havoc_world(reach))
            }
        })?;
        self.pay(work, handler);
        Ok(())
    }

    fn havoc_world(&mut self, reach: Reach) -> Checked<()> {
        let caller = Outgoing::Caller.fact();
        for member in 0..self.out.scene.members.len() {
            let is_other = caller.clone().equals(self.address(member)).negated();
            self.out.when(is_other.or(Expression::Truth(reach == Reach::Everybody)), |out| {
                out.havoc_storage(member)
            });
        }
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
