//! Summaries that send a call to the known contracts which have its function.

use itertools::Itertools;

use super::lowering::{Checked, Lowering, error};
use super::methods::Method;
use super::routing::Handler;
use super::syntax::{self, Form, Signature};
use crate::form::{Expression, Outgoing};

#[derive(Default)]
struct Dispatch {
    is_optimistic: bool,
    uses_fallback: bool,
}

impl Lowering<'_> {
    fn dispatch_options(&mut self, options: &[syntax::Expression]) -> Checked<Dispatch> {
        let mut dispatch = Dispatch::default();
        for option in options {
            let (name, value) = match &*option.form {
                Form::Named(name, value) => (name.text.as_str(), value),
                _ => ("optimistic", option),
            };
            match (name, self.formula(value)?) {
                ("optimistic", Expression::Truth(truth)) => dispatch.is_optimistic = truth,
                ("use_fallback", Expression::Truth(truth)) => dispatch.uses_fallback = truth,
                _ => {
                    return error(
                        option.span,
                        "expected `true` or `false`, for `optimistic` or `use_fallback`",
                    );
                }
            }
        }
        Ok(dispatch)
    }

    /// If the call is of one of these, it runs.
    fn forward_among(&mut self, methods: &[Method], handler: &Handler) -> Checked<()> {
        for (member, own) in &methods.iter().sorted_by_key(|it| it.member).chunk_by(|it| it.member) {
            let is_taken = Expression::any(own.map(|&method| self.leads_to(&Outgoing::Input.fact(), method)));
            self.when(is_taken, |this| {
                this.forward_to(this.address(member), handler);
                Ok(())
            })?;
        }
        Ok(())
    }

    pub fn dispatcher(
        &mut self,
        options: &[syntax::Expression],
        signature: &Signature,
        handler: &Handler,
    ) -> Checked<()> {
        let (dispatch, selector) = (self.dispatch_options(options)?, self.selector(signature).ok());
        let all = (0..self.out.scene.members.len()).flat_map(|member| Method::all_of(self.out.scene, member));
        let is_taken = |method: &Method| match method.selector() {
            Some(own) => selector.is_none_or(|selector| selector == own),
            None => dispatch.uses_fallback,
        };
        let methods = all.filter(is_taken).collect_vec();
        self.forward_among(&methods, handler)?;
        if dispatch.is_optimistic && methods.is_empty() {
            self.out.refuse(
                "an optimistic `DISPATCHER`, for a function that no known contract has,",
                handler.span,
            );
        } else if dispatch.is_optimistic {
            self.out.assume(Expression::Truth(false));
        }
        Ok(())
    }

    pub fn by_list(
        &mut self,
        options: &[syntax::Expression],
        targets: &[Signature],
        otherwise: Option<&syntax::Expression>,
        handler: &Handler,
    ) -> Checked<()> {
        let dispatch = self.dispatch_options(options)?;
        let methods = targets.iter().map(|it| self.covered(it)).collect::<Checked<Vec<_>>>()?.concat();
        self.forward_among(&methods, handler)?;
        let may_take = |method: &Method| method.selector().zip(handler.selector).is_none_or(|(a, b)| a == b);
        match (otherwise, dispatch.is_optimistic) {
            (Some(otherwise), false) => self.by_keyword(otherwise, None, handler)?,
            (None, true) if !methods.iter().any(may_take) => {
                self.out.refuse("an optimistic list, of which no function can take the call,", handler.span)
            }
            (None, true) => self.out.assume(Expression::Truth(false)),
            _ => return error(handler.span, "a list needs either `optimistic=true` or a `default`"),
        }
        Ok(())
    }

    /// As if each function of a known contract had `DISPATCHER(true)`.
    pub fn dispatch_by_itself(&mut self, handler: &Handler) -> Checked<()> {
        let (scene, input) = (self.out.scene, Outgoing::Input.fact());
        let takes = |member| {
            let selectors = Method::all_of(scene, member).filter_map(Method::selector);
            Expression::any(selectors.map(|it| input.clone().has_selector(it)))
        };
        self.out.trust("a call of a function that known contracts have is to one of those");
        let is_due = handler.has_known_selector.clone().and(handler.is_resolved.clone().negated());
        self.when(is_due.and(Expression::any((0..scene.members.len()).map(takes))), |this| {
            for member in 0..scene.members.len() {
                this.when(takes(member), |this| {
                    this.forward_to(this.address(member), handler);
                    Ok(())
                })?;
            }
            this.out.assume(Expression::Truth(false));
            Ok(())
        })
    }
}
