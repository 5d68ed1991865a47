//! Summaries of external calls, and what they share with those of internal functions.

use itertools::Itertools;
use kcore::Span;

use super::lowering::{Checked, Lowering, Term, error};
use super::methods::Method;
use super::routing::{Handler, Reach};
use super::syntax::{self, Effect, Entry, Form, Signature, Summary, Trait};
use crate::form::{Builder, Domain, Expression, Operator, Outgoing, SURROUNDINGS, Statement, Type, Value};

/// What an expression that stands for a call is told of it.
pub struct Site {
    pub called: Expression,
    pub executing: Expression,
    pub sender: Expression,
    pub value: Expression,
    /// With `None` for one that cannot be read.
    pub arguments: Vec<Option<Value>>,
}

/// The keyword of a summary such as `ALWAYS(1)`, with its arguments.
pub fn keyword(expression: &syntax::Expression) -> (&str, &[syntax::Expression]) {
    match &*expression.form {
        Form::Call { callee, arguments, .. } => (callee.as_name().unwrap_or_default(), arguments),
        _ => (expression.as_name().unwrap_or_default(), &[]),
    }
}

impl<'a> Lowering<'a> {
    /// Those of one kind that have summaries, from the most exact.
    pub fn summarised(&self, is_internal: bool) -> Vec<(&'a Entry, &'a Summary)> {
        let entries = self.specification.entries.iter().filter(|it| it.is_internal == is_internal);
        let entries = entries.filter_map(|entry| Some((entry, entry.summary.as_ref()?)));
        entries
            .sorted_by_key(|(it, _)| (it.signature.parameters.is_none(), it.signature.is_of_any_contract()))
            .collect()
    }

    /// What they add to the handler of calls. What they need at the start of the property is written there.
    pub fn external_summaries(&mut self, handler: &Handler) -> Checked<Vec<Statement>> {
        let mut statements = Vec::new();
        let scopes = self.specification.unresolved.iter();
        let running = (scopes.len() > 0).then(|| self.out.follow_calls());
        for (scope, summary) in
            scopes.sorted_by_key(|(it, _)| (it.parameters.is_none(), it.is_of_any_contract()))
        {
            let Some([code, input]) = running.map(|it| it.map(Expression::from)) else { continue };
            let within = self.covered(scope)?.into_iter().map(|method| {
                code.clone().equals(self.address(method.member)).and(self.leads_to(&input, method))
            });
            let is_anywhere = scope.is_of_any_contract() && scope.parameters.is_none();
            let is_within = Expression::any(within).or(Expression::Truth(is_anywhere));
            self.out.trust("calls with unknown selectors do what their summary says");
            let handler = Handler { span: summary.span, ..handler.clone() };
            let write = |this: &mut Self| {
                let is_precompile =
                    handler.is_resolved.clone().and(Outgoing::To.fact().below(Expression::number(1 << 16)));
                let has_none = Outgoing::Input.fact().length().below(Expression::number(4));
                let has_none = this.out.choose("", Domain::Certain, vec![has_none]);
                let is_known = is_precompile.or(handler.is_resolved.clone().and(has_none));
                let applies = handler.has_known_selector.clone().or(is_known).negated().and(is_within);
                this.when(applies, |this| match &summary.effect {
                    Effect::Expression(it) => this.by_keyword(it, None, &handler),
                    Effect::Dispatch { options, targets, otherwise } => {
                        this.by_list(options, targets, otherwise.as_ref(), &handler)
                    }
                })
            };
            statements.extend(self.apart(write)?.0);
        }
        for (entry, summary) in self.summarised(false) {
            let selector = self.selector(&entry.signature).ok();
            let handler = Handler { span: summary.span, selector, ..handler.clone() };
            statements.extend(self.external(entry, summary, &handler)?);
        }
        Ok(statements)
    }

    /// The methods that a signature stands for. Only a wildcard may stand for none.
    pub fn covered(&self, signature: &Signature) -> Checked<Vec<Method<'a>>> {
        let all = (0..self.out.scene.members.len()).flat_map(|member| Method::all_of(self.out.scene, member));
        let methods = all.filter(|&method| self.covers(signature, method)).collect_vec();
        let is_whole_contract = signature.name().text == "_" && self.owner(signature).is_some();
        if methods.is_empty() && !signature.is_of_any_contract() && !is_whole_contract {
            return error(syntax::span_of(&signature.path), "no contract has such a function");
        }
        Ok(methods)
    }

    /// Whether a call is of a function that the signature stands for. `None` if its contract has no code here.
    fn is_called(&self, signature: &Signature) -> Checked<Option<Expression>> {
        let (scene, input) = (self.out.scene, Outgoing::Input.fact());
        let owner = self.owner(signature).map(|member| &scene.members[member].contract.name);
        let owner =
            owner.or(signature.contract().map(|it| &it.text)).filter(|_| !signature.is_of_any_contract());
        let codes = scene.codes().into_iter().filter(|(it, _)| Some(&it.name) == owner).collect_vec();
        if owner.is_some() && codes.is_empty() {
            return Ok(None);
        }
        let is_to = codes.into_iter().map(|(_, address)| Outgoing::To.fact().equals(address.into()));
        let is_to = Expression::any(is_to).or(Expression::Truth(owner.is_none()));
        let Some(parameters) = &signature.parameters else { return Ok(Some(is_to)) };
        // The selector of a library's function has the names of its types.
        let routines = self.routines(signature).into_iter().filter(|it| it.is_in_library);
        let mut selectors = routines.filter_map(|it| it.selector).collect_vec();
        if parameters.iter().all(|it| !it.is_in_storage) {
            selectors.push(self.selector(signature)?);
        }
        let is_of = Expression::any(selectors.iter().unique().map(|&it| input.clone().has_selector(it)));
        Ok((!selectors.is_empty()).then(|| is_to.and(is_of)))
    }

    fn external(&mut self, entry: &Entry, summary: &Summary, handler: &Handler) -> Checked<Vec<Statement>> {
        let (signature, span) = (&entry.signature, summary.span);
        let only_unresolved = match summary.policy.as_ref().map(|it| it.text.as_str()) {
            None => signature.is_of_any_contract(),
            Some("UNRESOLVED") => true,
            Some("ALL" | "DELETE") => false,
            Some(_) => return error(span, "expected `ALL`, `UNRESOLVED` or `DELETE` after this"),
        };
        let Some(is_called) = self.is_called(signature)? else {
            self.out.refuse("a summary of a function whose code is not among the contracts", span);
            return Ok(Vec::new());
        };
        let is_called = is_called
            .and(handler.has_known_selector.clone().or(Expression::Truth(signature.parameters.is_none())));
        let applies =
            is_called.and(Expression::Truth(only_unresolved).and(handler.is_resolved.clone()).negated());
        let returns = self.stated_results(entry, summary)?;
        let steady = match &summary.effect {
            Effect::Expression(expression) => {
                let known = returns.clone().or_else(|| self.known_results(signature));
                let results =
                    self.steady(expression, known.as_ref().unwrap_or(&Type::WORD), Outgoing::To.fact());
                results.map(|it| known.map(|_| it))
            }
            Effect::Dispatch { .. } => None,
        };
        self.out.trust(format!("calls of `{}` do what their summary says", syntax::dotted(&signature.path)));
        let write = |this: &mut Self| match (&summary.effect, steady) {
            (_, Some(None)) => {
                this.out.refuse(
                    "a constant summary with no `expect`, for a function whose results are not known,",
                    span,
                );
                Ok(())
            }
            (_, Some(Some(results))) => {
                let output = this.output(&results, handler);
                this.answer(Expression::Truth(true), output, handler);
                Ok(())
            }
            (Effect::Dispatch { options, targets, otherwise }, _) => {
                this.by_list(options, targets, otherwise.as_ref(), handler)
            }
            (Effect::Expression(expression), _) => match keyword(expression) {
                ("DISPATCHER", options) => this.dispatcher(options, signature, handler),
                ("ALWAYS" | "NONDET" | "HAVOC" | "HAVOC_ALL" | "HAVOC_ECF" | "AUTO" | "ASSERT_FALSE", _) => {
                    this.by_keyword(expression, returns.as_ref(), handler)
                }
                _ => this.by_expression(entry, expression, returns, handler),
            },
        };
        Ok(self.apart(|this| this.when(applies, write))?.0)
    }

    pub fn stated_results(&self, entry: &Entry, summary: &Summary) -> Checked<Option<Type>> {
        summary.expected.as_ref().or(entry.returns.as_ref()).map(|it| self.kinds(it)).transpose()
    }

    /// At the start of a property: the result of a `CONSTANT` or a `PER_CALLEE_CONSTANT` summary.
    pub fn steady(
        &mut self,
        expression: &syntax::Expression,
        kind: &Type,
        callee: Expression,
    ) -> Option<Value> {
        let leaves = match expression.as_name()? {
            "CONSTANT" => {
                let leaves = self.out.arbitrary("", kind, expression.span).leaves.into_iter();
                leaves.map(|leaf| self.out.copy(leaf, Builder::lasting).into()).collect()
            }
            "PER_CALLEE_CONSTANT" if kind.is_dynamic() => {
                self.out.refuse("`PER_CALLEE_CONSTANT`, for a result of any length,", expression.span);
                self.out.arbitrary("", kind, expression.span).leaves
            }
            "PER_CALLEE_CONSTANT" => {
                let leaf = |(_, leaf): (_, &Type)| {
                    let table = self.out.lasting();
                    self.out.havoc(table, "", Domain::Table, Vec::new());
                    leaf.of_entry(Operator::Entry.of([table.into(), callee.clone()]))
                };
                kind.leaves().into_iter().map(leaf).collect()
            }
            _ => return None,
        };
        Some(Value { kind: kind.clone(), leaves })
    }

    pub fn by_keyword(
        &mut self,
        expression: &syntax::Expression,
        returns: Option<&Type>,
        handler: &Handler,
    ) -> Checked<()> {
        match keyword(expression) {
            ("ALWAYS", [value]) => {
                let results = Value::tuple(vec![self.value(value)?]);
                let output = self.output(&results, handler);
                self.answer(Expression::Truth(true), output, handler);
            }
            ("NONDET", []) => {
                let output = match returns {
                    Some(kind) => {
                        let results = self.out.arbitrary("the result of a summary", kind, handler.span);
                        self.output(&results, handler)
                    }
                    None => self.out.arbitrary_bytes("the output of a summary", 1),
                };
                self.answer(Expression::Truth(true), output, handler);
            }
            ("HAVOC_ALL", []) => self.unknown_code(Reach::Everybody, handler)?,
            ("HAVOC_ECF" | "HAVOC", []) => self.unknown_code(Reach::Others, handler)?,
            ("AUTO", []) => self.by_opcode(handler)?,
            ("ASSERT_FALSE", []) => self.forbid(handler.span),
            _ => {
                return error(
                    expression.span,
                    "expected a summary such as `NONDET`, `HAVOC_ECF` or `ALWAYS(1)`",
                );
            }
        }
        Ok(())
    }

    pub fn forbid(&mut self, span: Span) {
        self.assert(Expression::Truth(false), "a call that must not be made is made".to_owned(), span);
    }

    fn by_expression(
        &mut self,
        entry: &Entry,
        expression: &syntax::Expression,
        returns: Option<Type>,
        handler: &Handler,
    ) -> Checked<()> {
        let (reply, span) = (handler.reply, handler.span);
        if returns.is_none() && entry.signature.is_of_any_contract() {
            return error(span, "say what this summary returns, with `expect`");
        }
        let parameters = entry.signature.parameters.as_deref().unwrap_or_default();
        let kinds =
            parameters.iter().map(|it| if it.is_in_storage { Ok(Type::WORD) } else { self.kind(&it.kind) });
        let kinds = Type::tuple(kinds.collect::<Checked<Vec<_>>>()?);
        // What cannot be decoded is refused only if it is read.
        let mut arguments = Vec::new();
        self.out.apart(|out| {
            arguments = out.decode(&Outgoing::Input.fact(), Expression::number(4), &kinds, span).parts()
        });
        let is_readable = |value: &Value| {
            value
                .kind
                .leaves()
                .iter()
                .all(|(_, leaf)| !matches!(leaf, Type::Array(item) if item.is_dynamic()))
        };
        let arguments = arguments
            .into_iter()
            .zip(parameters)
            .map(|(it, parameter)| Some(it).filter(|it| is_readable(it) && !parameter.is_in_storage));
        let [called, executing, sender, value] =
            [Outgoing::Actor, Outgoing::Caller, Outgoing::Sender, Outgoing::Value].map(Outgoing::fact);
        let site = Site { called, executing, sender, value, arguments: arguments.collect() };
        let (succeeded, result) =
            self.evaluate_summary(entry, expression, site, &returns.unwrap_or(Type::tuple([])))?;
        self.out.answer(reply, false, Expression::NO_BYTES);
        self.when(succeeded, |this| {
            let output = this.output(&result, handler);
            this.out.answer(reply, true, output);
            Ok(())
        })?;
        self.out.emit(Statement::Exit(handler.label));
        Ok(())
    }

    /// Whether it succeeds, and if so its results.
    pub fn evaluate_summary(
        &mut self,
        entry: &Entry,
        expression: &syntax::Expression,
        site: Site,
        returns: &Type,
    ) -> Checked<(Expression, Value)> {
        let (known, span, result) = (self.context.len(), expression.span, self.variables(returns));
        if let Form::Call { callee, .. } = &*expression.form
            && let Form::Field(owner, _) = &*callee.form
            && self
                .out
                .scene
                .project
                .contracts
                .iter()
                .any(|it| Some(&*it.name) == owner.as_name() && self.out.scene.is_library(it))
        {
            self.out.refuse("a summary that calls a library", span);
            return Ok((Expression::Truth(true), result));
        }
        let address = |address| Value::new(Type::Address, address);
        self.context.push(("calledContract".to_owned(), Term::Value(address(site.called))));
        self.context.push(("executingContract".to_owned(), Term::Value(address(site.executing))));
        let mut succeeded = Expression::Truth(true);
        self.body(|this| {
            for (parameter, value) in entry.signature.parameters.iter().flatten().zip(site.arguments) {
                match (value, this.kind(&parameter.kind)) {
                    (Some(value), _) => this.bind_value(parameter, value, span)?,
                    (None, kind) => {
                        this.bind(parameter.name.as_ref(), Term::Unreadable(kind.unwrap_or(Type::WORD)))?
                    }
                }
            }
            if let Some(with) =
                entry.traits.iter().find_map(|it| if let Trait::With(with) = it { Some(with) } else { None })
            {
                let lazy = this.lazy("");
                this.fix_part(&lazy, "msg.sender", address(site.sender));
                this.fix_part(&lazy, "msg.value", Value::new(Type::WORD, site.value));
                for ((field, kind, _), variable) in SURROUNDINGS.into_iter().zip(this.surroundings.clone()) {
                    let value = this.out.keep(variable.into());
                    this.fix_part(&lazy, field, Value::new(kind, value));
                }
                this.bind(with.name.as_ref(), Term::Environment(lazy, String::new()))?;
            }
            succeeded = this.catching(|this| {
                let value = this.value(expression)?;
                this.results_from(value, returns, span).map(|value| this.store(&result, value))
            })?;
            Ok(())
        })?;
        self.context.truncate(known);
        Ok((succeeded, result))
    }

    /// As a tuple of this type.
    pub fn results_from(&mut self, value: Value, returns: &Type, span: Span) -> Checked<Value> {
        match &returns.parts().unwrap_or_default()[..] {
            [] => Ok(Value::tuple(Vec::new())),
            [(_, only)] => Ok(Value::tuple(vec![self.converted(value, only, span)?])),
            _ => self.converted(value, returns, span),
        }
    }
}
