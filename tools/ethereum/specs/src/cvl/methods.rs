//! The functions of the contracts, and what the `methods` block declares of them.

use alloy_json_abi::{Function, StateMutability};
use alloy_primitives::keccak256;
use itertools::Itertools;
use kcore::{Diagnostic, Span};

use super::lowering::{Checked, Lowering, Term, error};
use super::specification::declared_twice;
use super::syntax::{Entry, Parameter, Signature, Trait, span_of};
use crate::form::{Expression, Scene, Type, Value};

#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub member: usize,
    /// `None` for all that no selector leads to: `fallback` and `receive`.
    pub function: Option<&'a Function>,
}

impl<'a> Method<'a> {
    pub fn all_of(scene: &'a Scene<'a>, member: usize) -> impl Iterator<Item = Method<'a>> {
        let abi = &scene.members[member].contract.abi;
        let fallback = (abi.fallback.is_some() || abi.receive.is_some()).then_some(None);
        abi.functions().map(Some).chain(fallback).map(move |function| Method { member, function })
    }

    pub fn selector(self) -> Option<[u8; 4]> {
        self.function.map(|function| function.selector().0)
    }

    fn is(self, mutability: StateMutability) -> bool {
        self.function.is_some_and(|function| function.state_mutability == mutability)
    }

    pub fn is_payable(self, scene: &Scene) -> bool {
        let abi = &scene.members[self.member].contract.abi;
        let falls_back = abi.fallback.is_some_and(|it| it.state_mutability == StateMutability::Payable);
        self.is(StateMutability::Payable) || self.function.is_none() && (falls_back || abi.receive.is_some())
    }

    /// Whether a configuration's `method` or `exclude_method` names it so.
    pub fn is_named(self, scene: &Scene, pattern: &str) -> bool {
        let (owner, name) = pattern.split_once('.').unwrap_or((&scene.members[0].contract.name, pattern));
        let is_it =
            |function: &Function| function.name == name || function.signature() == name.replace(' ', "");
        (owner == "_" || owner == scene.members[self.member].contract.name)
            && self.function.is_some_and(is_it)
    }

    pub fn only_reads(self) -> bool {
        self.is(StateMutability::View) || self.is(StateMutability::Pure)
    }

    /// With its contract's, unless that is the one that is verified.
    pub fn name(self, scene: &Scene) -> String {
        let signature = self.function.map_or_else(|| "fallback".to_owned(), Function::signature);
        if self.member == 0 {
            signature
        } else {
            format!("{}.{signature}", scene.members[self.member].contract.name)
        }
    }
}

impl<'a> Lowering<'a> {
    pub fn selector(&self, signature: &Signature) -> Checked<[u8; 4]> {
        let Some(parameters) = &signature.parameters else {
            return error(span_of(&signature.path), "expected the types of the parameters after this");
        };
        let [a, b, c, d, ..] = keccak256(format!("{}{}", signature.name().text, self.kinds(parameters)?)).0;
        Ok([a, b, c, d])
    }

    /// The member that a signature names, or else the one that is verified.
    pub fn owner(&self, signature: &Signature) -> Option<usize> {
        signature.contract().map_or(Some(0), |contract| self.member(&contract.text))
    }

    pub fn method(&self, member: usize, selector: [u8; 4]) -> Option<Method<'a>> {
        Method::all_of(self.out.scene, member).find(|method| method.selector() == Some(selector))
    }

    pub fn signature(&self, signature: &Signature) -> Checked<Term<'a>> {
        let selector = self.selector(signature)?;
        if let Some(method) = self.owner(signature).and_then(|member| self.method(member, selector)) {
            return Ok(Term::Method(method));
        }
        let mut functions =
            self.out.scene.project.contracts.iter().flat_map(|contract| contract.abi.functions());
        let is_declared =
            self.specification.entries.iter().any(|it| self.selector(&it.signature).ok() == Some(selector));
        if is_declared || functions.any(|function| function.selector().0 == selector) {
            return Ok(Term::Selector(selector));
        }
        error(span_of(&signature.path), "no contract has a function with this signature")
    }

    /// The selector of a fallback is one that no function has.
    pub fn method_field(&self, method: Method, field: &str) -> Option<Value> {
        let truth = |truth| Value::new(Type::Bool, Expression::Truth(truth));
        let unused =
            || (0..=u32::MAX).rev().find(|it| self.method(method.member, it.to_be_bytes()).is_none());
        Some(match field {
            "selector" => Value::new(
                Type::Unsigned(32),
                Expression::number(method.selector().map(u32::from_be_bytes).or_else(unused)?),
            ),
            "isView" => truth(method.is(StateMutability::View)),
            "isPure" => truth(method.is(StateMutability::Pure)),
            "isPayable" => truth(method.is_payable(self.out.scene)),
            "isFallback" => truth(method.function.is_none()),
            "numberOfArguments" => {
                Value::new(Type::WORD, Expression::number(method.function.map_or(0, |it| it.inputs.len())))
            }
            "contract" => Value::new(Type::Address, self.address(method.member)),
            _ => return None,
        })
    }

    /// The types of a function's parameters and of its results.
    pub fn types_of(&self, function: &Function, span: Span) -> Checked<[Type; 2]> {
        let [inputs, outputs] = [&function.inputs, &function.outputs].map(|it| self.out.scene.parameters(it));
        let unsupported =
            || Diagnostic::error(format!("the types of `{}` are not supported", function.name)).at(span);
        inputs.zip(outputs).map(Into::into).ok_or_else(unsupported)
    }

    /// Whether a signature stands for this, among others perhaps.
    pub fn covers(&self, signature: &Signature, method: Method) -> bool {
        let name = &signature.name().text;
        let is_function = |function: &Function| {
            function.name == *name && self.selector(signature).ok() == method.selector()
        };
        (signature.is_of_any_contract() || self.owner(signature) == Some(method.member))
            && (name == "_" || method.function.map_or(name == "fallback", is_function))
    }

    /// The entry that declares it `envfree`.
    pub fn envfree(&self, method: Method) -> Option<&'a Entry> {
        self.specification.entries.iter().find(|Entry { signature, traits, .. }| {
            traits.iter().any(|it| matches!(it, Trait::Envfree)) && self.covers(signature, method)
        })
    }

    pub fn is_deleted(&self, method: Method) -> bool {
        self.specification.entries.iter().any(|entry| {
            let policy = entry.summary.as_ref().and_then(|it| it.policy.as_ref());
            policy.is_some_and(|it| it.text == "DELETE") && self.covers(&entry.signature, method)
        })
    }

    /// Whether rules range over it, as far as the configuration and the summaries go.
    pub fn is_parametric(&self, method: Method) -> bool {
        let (scene, options) = (self.out.scene, &self.specification.options);
        let contract = scene.members[method.member].contract;
        let is_named = |pattern: &String| method.is_named(scene, pattern);
        (options.methods.is_empty() || options.methods.iter().any(is_named))
            && !options.excluded_methods.iter().any(is_named)
            && !self.is_deleted(method)
            && (method.member == 0 || !scene.is_library(contract))
    }

    /// Each summary and each function that an earlier one would hide.
    pub fn hidden(&self) -> Vec<Diagnostic> {
        let meaning =
            |it: &Parameter| self.kind(&it.kind).map_or_else(|_| it.kind.text(), |it| format!("{it:?}"));
        let subject = |Entry { signature, is_internal, .. }: &&Entry| {
            let owner = self.owner(signature).ok_or(signature.contract().map(|it| it.text.clone()));
            // Only internal functions can be overloaded on types that the ABI takes for one.
            let kind =
                |it: &Parameter| (if *is_internal { it.kind.text() } else { meaning(it) }, it.is_in_storage);
            let kinds = signature.parameters.iter().flatten().map(kind);
            (owner, signature.name().text.clone(), kinds.collect_vec(), *is_internal)
        };
        let entries =
            self.specification.entries.iter().filter(|it| it.summary.is_some()).duplicates_by(subject);
        let entries = entries
            .map(|it| Diagnostic::error("this function has two summaries").at(span_of(&it.signature.path)));
        let functions = self.specification.functions.iter();
        let functions =
            functions.duplicates_by(|it| (&it.name.text, it.parameters.iter().map(meaning).collect_vec()));
        entries.chain(functions.map(|it| declared_twice(&it.name))).collect()
    }

    /// That what it declares of an external function of a member is so.
    pub fn check_entry(&self, entry: &Entry) -> Checked<()> {
        let (signature, span) = (&entry.signature, span_of(&entry.signature.path));
        let contracts = &self.out.scene.project.contracts;
        let Some(member) = self.owner(signature) else {
            let is_known = |name: &str| name == "_" || contracts.iter().any(|contract| contract.name == name);
            let is_known = signature.contract().is_some_and(|contract| is_known(&contract.text));
            return if is_known { Ok(()) } else { error(span, "there is no such contract") };
        };
        if entry.is_internal
            || signature.name().text == "_"
            || self.out.scene.is_library(self.out.scene.members[member].contract)
        {
            return Ok(());
        }
        match (self.method(member, self.selector(signature)?).and_then(|it| it.function), &entry.returns) {
            (None, _)
                if entry.summary.is_some()
                    && self.out.scene.members[member].contract.abi.fallback.is_some()
                    || entry.traits.iter().any(|it| matches!(it, Trait::Optional)) =>
            {
                Ok(())
            }
            (None, _) => error(
                span,
                format!("`{}` has no such function", self.out.scene.members[member].contract.name),
            ),
            (Some(function), Some(returns)) => {
                let [_, outputs] = self.types_of(function, span)?;
                let is_same = outputs.to_string() == self.kinds(returns)?.to_string();
                if is_same { Ok(()) } else { error(span, format!("this function returns `{outputs}`")) }
            }
            (Some(_), None) => Ok(()),
        }
    }
}
