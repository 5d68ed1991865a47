//! Summaries of internal functions. Only in unoptimised code is each call of one a jump to its start.

use std::collections::BTreeMap;

use itertools::Itertools;
use kite_solidity::Section;

use super::lowering::{Checked, Lowering, error};
use super::summaries::{Site, keyword};
use super::syntax::{self, Effect, Entry, Parameter, Signature, Summary};
use crate::form::{Entered, Event, Expression, Passed, Routine, Statement, Type, Value, Way, bare_type};

impl<'a> Lowering<'a> {
    /// The functions with this name and these parameters, in any contract. A type stands for all that the ABI
    /// takes for it, unless the contract has an overload with that very type.
    pub fn routines(&self, signature: &Signature) -> Vec<Routine<'a>> {
        let parameters = signature.parameters.as_deref().unwrap_or_default();
        let is_named =
            |passed: &Passed, written: &Parameter| passed.written == bare_type(&written.kind.text());
        let mut routines = self.out.scene.routines(&signature.name().text);
        routines.retain(|routine| {
            routine.parameters.len() == parameters.len()
                && routine.parameters.iter().zip(parameters).all(|(passed, written)| {
                    let kind = self.kind(&written.kind).ok();
                    (passed.way == Way::Storage) == written.is_in_storage
                        && (is_named(passed, written) || passed.kind.is_some() && passed.kind == kind)
                })
        });
        let is_exact = |it: &Routine| it.parameters.iter().zip(parameters).all(|(a, b)| is_named(a, b));
        let exact = routines.iter().filter(|it| is_exact(it)).map(|it| it.owner).collect_vec();
        routines.retain(|it| is_exact(it) || !exact.contains(&it.owner));
        routines
    }

    pub fn handle_internal(&mut self) -> Checked<()> {
        let mut handlers = BTreeMap::<_, Vec<_>>::new();
        for (entry, summary) in self.summarised(true) {
            let (signature, scene) = (&entry.signature, self.out.scene);
            let (codes, routines) = (scene.codes(), self.routines(signature));
            if !scene.has_syntax_trees() || codes.iter().any(|(contract, _)| !contract.is_unoptimised()) {
                let what = "a summary of an internal function, in code that may be optimised or has no AST,";
                self.out.refuse(what, summary.span);
            } else if routines.is_empty() && !signature.is_of_any_contract() {
                return error(syntax::span_of(&signature.path), "no contract has such a function");
            }
            self.out
                .trust(format!("calls of `{}` do what their summary says", syntax::dotted(&signature.path)));
            let [running, _] = self.out.follow_calls();
            let member = self.owner(signature).map(|member| scene.members[member].contract);
            let owner = member.map(|it| &it.name).or(signature.contract().map(|it| &it.text));
            let distance = |routine: &Routine| scene.distance(member?, routine.path, routine.owner);
            let nearest = routines.iter().filter_map(distance).min();
            // Functions of one signature that give the same share a constant.
            let mut steady = BTreeMap::new();
            for routine in &routines {
                let is_named =
                    signature.is_of_any_contract() || owner.is_some_and(|owner| owner == routine.owner);
                let mut sites = Vec::new();
                for &(contract, address) in &codes {
                    let address = Expression::from(address);
                    for (section, code) in [
                        (Section::Init, Expression::number(0).minus(address.clone())),
                        (Section::Runtime, address),
                    ] {
                        let is_meant = is_named
                            || member == Some(contract) && nearest.is_some() && distance(routine) == nearest;
                        sites.extend(
                            routine.entry(contract, section).filter(|_| is_meant).map(|pc| (pc, code)),
                        );
                    }
                }
                if is_named || !sites.is_empty() {
                    let statements = self.internal(entry, summary, routine, &mut steady)?;
                    for (pc, code) in sites {
                        let is_here = Expression::from(running).equals(code);
                        handlers.entry(pc).or_default().push(Statement::If(
                            is_here,
                            statements.clone(),
                            Vec::new(),
                        ));
                    }
                }
            }
        }
        handlers.into_iter().for_each(|(pc, handler)| self.out.handle(Event::Jump(pc), handler));
        Ok(())
    }

    /// What runs in place of the function.
    fn internal(
        &mut self,
        entry: &Entry,
        summary: &Summary,
        routine: &Routine,
        steady: &mut BTreeMap<String, Option<Value>>,
    ) -> Checked<Vec<Statement>> {
        let span = summary.span;
        let Effect::Expression(expression) = &summary.effect else {
            return error(span, "an internal function cannot be dispatched");
        };
        let Some(returns) = routine.result_type() else {
            return Ok(self.out.apart(|out| out.refuse("a summary of a function with such results", span)));
        };
        if let Some(stated) =
            self.stated_results(entry, summary)?.filter(|it| it.to_string() != returns.to_string())
        {
            return error(span, format!("this function returns `{returns}`, and not `{stated}`"));
        }
        let fresh = || self.steady(expression, &returns, Entered::Account.fact());
        let steady = steady.entry(returns.to_string()).or_insert_with(fresh).clone();
        let write = |this: &mut Self| {
            let results = match (steady, keyword(expression)) {
                (Some(results), _) => results,
                (_, ("ALWAYS", [value])) => {
                    let value = this.value(value)?;
                    this.results_from(value, &returns, span)?
                }
                (_, ("NONDET", [])) => this.out.arbitrary("the result of a summary", &returns, span),
                (_, (word @ ("ASSERT_FALSE" | "HAVOC_ALL" | "HAVOC_ECF" | "AUTO" | "DISPATCHER"), _)) => {
                    if word == "ASSERT_FALSE" {
                        this.forbid(span);
                    } else {
                        this.out.refuse(&format!("`{word}`, for an internal function,"), span);
                    }
                    return Ok(());
                }
                _ => this.in_place_of(entry, expression, routine, &returns)?,
            };
            this.out.routine_return(routine, &results, span);
            Ok(())
        };
        Ok(self.apart(write)?.0)
    }

    fn in_place_of(
        &mut self,
        entry: &Entry,
        expression: &syntax::Expression,
        routine: &Routine,
        returns: &Type,
    ) -> Checked<Value> {
        let [called, executing, sender, value] =
            [Entered::Account, Entered::Account, Entered::Sender, Entered::Value].map(Entered::fact);
        let site = Site {
            called,
            executing,
            sender,
            value,
            arguments: self.out.routine_arguments(routine, expression.span),
        };
        let (succeeded, results) =
            self.deeper(expression.span, |this| this.evaluate_summary(entry, expression, site, returns))?;
        self.out.when(succeeded.negated(), |out| out.emit(Statement::Revert));
        Ok(results)
    }
}
