//! Workflows in the JSON of Azure Blockchain Workbench: states, and who may go from one to which by what function.

use std::fs;
use std::path::Path;

use alloy_json_abi::{Function, StateMutability};
use itertools::Itertools;
use kcore::{Diagnostic, FileId, SourceFile, Sources, Span};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::form::{Builder, Claim, Expression, Fact, Ghosts, Monitor, Place, Scene, Type};

type Checked<T> = Result<T, Diagnostic>;
/// A string, of which the place in the file is known.
type Name<'j> = &'j RawValue;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Application<'j> {
    #[serde(borrow)]
    application_roles: Vec<Role<'j>>,
    workflows: Vec<Workflow<'j>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Role<'j> {
    #[serde(borrow)]
    name: Name<'j>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Workflow<'j> {
    #[serde(borrow)]
    name: Name<'j>,
    start_state: Name<'j>,
    properties: Vec<Property<'j>>,
    states: Vec<State<'j>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Property<'j> {
    #[serde(borrow)]
    name: Name<'j>,
    r#type: Role<'j>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct State<'j> {
    #[serde(borrow)]
    name: Name<'j>,
    transitions: Vec<Transition<'j>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Transition<'j> {
    #[serde(borrow)]
    function: Name<'j>,
    allowed_roles: Vec<Name<'j>>,
    allowed_instance_roles: Vec<Name<'j>>,
    next_states: Vec<Name<'j>>,
}

/// A file of workflows, of which one is chosen.
pub struct Specification {
    file: SourceFile,
    id: FileId,
    position: usize,
    /// That of its contract.
    pub name: String,
}

struct Lowering<'j, 's> {
    specification: &'j Specification,
    application: &'j Application<'j>,
    workflow: &'j Workflow<'j>,
    out: Builder<'s>,
    claims: Vec<Claim>,
    /// The storage with which the call started.
    before: Expression,
}

impl Specification {
    /// If the file has several, `contract` names the workflow.
    pub fn read(path: &Path, contract: Option<&str>, sources: &mut Sources) -> Checked<Specification> {
        let name = path.display().to_string();
        let text = fs::read_to_string(path)
            .map_err(|error| Diagnostic::error(format!("cannot read {name}: {error}")))?;
        let file = SourceFile { name, text: text.trim_start_matches('\u{feff}').into() };
        let id = sources.push(SourceFile { name: file.name.clone(), text: file.text.clone() });
        let whole = Specification { file, id, position: 0, name: String::new() };
        let names =
            whole.parse()?.workflows.iter().map(|it| whole.text(it.name)).collect::<Checked<Vec<_>>>()?;
        let named = names.iter().position(|name| Some(name.as_str()) == contract);
        let Some(position) = named.or((names.len() == 1).then_some(0)) else {
            return Err(Diagnostic::error(format!("{} has {} workflows", whole.file.name, names.len()))
                .note(format!("choose one of {names:?} with `--contract`")));
        };
        Ok(Specification { position, name: contract.unwrap_or(&names[position]).to_owned(), ..whole })
    }

    fn parse(&self) -> Checked<Application<'_>> {
        let text = &self.file.text;
        serde_json::from_str(text).map_err(|error| {
            let line: usize =
                text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let at = text.floor_char_boundary(line + error.column().saturating_sub(1));
            let message = error.to_string();
            let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
            Diagnostic::error(format!("this is no workflow: {message}")).at(Span::new(self.id, at..at))
        })
    }

    fn span(&self, name: Name) -> Span {
        let start = name.get().as_ptr().addr() - self.file.text.as_ptr().addr();
        Span::new(self.id, start..start + name.get().len())
    }

    fn text(&self, name: Name) -> Checked<String> {
        serde_json::from_str(name.get())
            .map_err(|_| Diagnostic::error("expected a string").at(self.span(name)))
    }

    /// The first member of the scene is its contract. The second monitor also guesses.
    pub fn monitors(&self, scene: &Scene) -> Checked<[Monitor; 2]> {
        let (application, mut out) = (self.parse()?, Builder::new(scene));
        let (workflow, stack) = (&application.workflows[self.position], out.ghost());
        let (claims, before) = (Vec::new(), Expression::from(stack).item(0));
        let mut lowering =
            Lowering { specification: self, application: &application, workflow, out, claims, before };
        lowering.check_calls()?;
        let Lowering { mut out, claims, .. } = lowering;
        out.assign(stack, Expression::from(stack).without(1));
        let leave = out.since(0);
        let enter = out.apart(|out| {
            out.assign(stack, Expression::stacked(vec![Expression::own_storage()], stack.into()))
        });
        let guesses = out.guesses(None, &[]);
        let plain = out.monitor(claims, Ghosts { balanced: vec![stack], sums: Vec::new() }, [enter, leave]);
        Ok([plain.clone(), Monitor { guesses, ..plain }])
    }
}

impl<'j, 's> Lowering<'j, 's> {
    fn error<T>(&self, name: Name, message: String) -> Checked<T> {
        Err(Diagnostic::error(message).at(self.specification.span(name)))
    }

    fn variable(&self, name: Name) -> Checked<(Place<'s>, Type)> {
        let (text, contract) = (self.specification.text(name)?, self.out.scene.members[0].contract);
        if contract.storage_layout().is_none() {
            return self.error(name, "the build has no storage layout".to_owned());
        }
        let is_one = self.out.scene.check_unique(0, &text).is_ok();
        let place = self.out.variable(0, &text).filter(|_| is_one);
        let typed = place.and_then(|place| Some((place.clone(), place.value_type(&self.out)?)));
        typed.map_or_else(
            || {
                self.error(
                    name,
                    format!("`{}` has no one simple variable `{text}` in storage", contract.name),
                )
            },
            Ok,
        )
    }

    /// That of the property whose type is `state`.
    fn state_variable(&self) -> Checked<(Place<'s>, Type)> {
        let states = self.workflow.properties.iter().filter(|it| it.r#type.name.get() == "\"state\"");
        match states.exactly_one() {
            Ok(property) => self.variable(property.name),
            Err(_) => self.error(self.workflow.name, "it needs one property of the type `state`".to_owned()),
        }
    }

    /// The member of the contract's enum that has its name.
    fn state(&self, name: Name) -> Checked<Expression> {
        let text = self.specification.text(name)?;
        if !self.workflow.states.iter().any(|state| state.name.get() == name.get()) {
            return self.error(name, format!("the workflow has no state `{text}`"));
        }
        let (place, _) = self.state_variable()?;
        let kind = place.label().strip_prefix("enum ").unwrap_or_default();
        match self.out.scene.enum_member(kind, &text) {
            Some((_, position)) => Ok(Expression::number(position)),
            None => self.error(name, format!("the build shows no member `{text}` of `{}`", place.label())),
        }
    }

    /// Whether the sender may take it. The chain does not know who has a role of the application.
    fn is_allowed(&mut self, transition: &Transition) -> Checked<Expression> {
        let mut allowed = Expression::Truth(!transition.allowed_roles.is_empty());
        for role in &transition.allowed_roles {
            if !self.application.application_roles.iter().any(|known| known.name.get() == role.get()) {
                return self.error(
                    role,
                    format!("the application has no role `{}`", self.specification.text(role)?),
                );
            }
            self.out.trust("anybody may have a role that is listed under `AllowedRoles`");
        }
        for role in &transition.allowed_instance_roles {
            let (place, Type::Address) = self.variable(role)? else {
                return self.error(role, "this role is not an address".to_owned());
            };
            allowed = allowed
                .or(place.read(&Type::Address, self.before.clone()).single().equals(Fact::Sender.fact()));
        }
        Ok(allowed)
    }

    fn claim(
        &mut self,
        name: String,
        (text, at): (String, Name),
        condition: Expression,
        conclusion: Expression,
    ) -> &mut Claim {
        let note = self.out.note(text, self.specification.span(at));
        self.out.assert(condition.implies(conclusion), note);
        let name = format!("{}.{name}", self.out.scene.members[0].contract.name);
        self.claims.push_mut(Claim { name, note, tested: None, invariant: None })
    }

    /// Writes what is checked when a call succeeds.
    fn check_calls(&mut self) -> Checked<()> {
        let (workflow, contract, (place, kind)) =
            (self.workflow, self.out.scene.members[0].contract, self.state_variable()?);
        let [old, new] =
            [self.before.clone(), Expression::own_storage()].map(|it| place.read(&kind, it).single());
        let (start, is_call) = (workflow.start_state, Fact::IsCreation.fact().negated());
        let text = format!("the constructor does not end in `{}`", self.specification.text(start)?);
        self.claim(
            "constructor".to_owned(),
            (text, start),
            Fact::IsCreation.fact(),
            new.clone().equals(self.state(start)?),
        );
        let is_to = |functions: &[Function]| {
            is_call.clone().and(Expression::any(
                functions.iter().map(|it| Fact::Input.fact().has_selector(it.selector().0)),
            ))
        };
        let mut listed = Vec::new();
        for state in &workflow.states {
            let (from, is_there) =
                (self.specification.text(state.name)?, old.clone().equals(self.state(state.name)?));
            if workflow.states.iter().filter(|other| other.name.get() == state.name.get()).count() > 1 {
                return self.error(state.name, format!("the workflow has the state `{from}` twice"));
            }
            for first in state.transitions.iter().unique_by(|it| it.function.get()) {
                let name = self.specification.text(first.function)?;
                let Some(functions) = contract.abi.function(&name) else {
                    return self.error(
                        first.function,
                        format!("`{}` has no public function `{name}`", contract.name),
                    );
                };
                let (mut allowed, mut arrives) = (Expression::Truth(false), Expression::Truth(false));
                for transition in
                    state.transitions.iter().filter(|it| it.function.get() == first.function.get())
                {
                    let next =
                        transition.next_states.iter().map(|it| Ok(new.clone().equals(self.state(it)?)));
                    let (next, may) =
                        (Expression::any(next.collect::<Checked<Vec<_>>>()?), self.is_allowed(transition)?);
                    (allowed, arrives) = (allowed.or(may.clone()), arrives.or(may.and(next)));
                }
                let is_taken = is_to(functions).and(is_there.clone()).and(allowed);
                let tested = self.out.note(
                    "no call that takes it succeeds".to_owned(),
                    self.specification.span(first.function),
                );
                self.out.assert(is_taken.clone().negated(), tested);
                let text =
                    format!("`{name}` leads from `{from}` to a state that is not among its `NextStates`");
                self.claim(format!("{name}[{from}]"), (text, first.function), is_taken.clone(), arrives)
                    .tested = Some(tested);
                listed.push((name, is_taken));
            }
        }
        let writes = |it: &Function| {
            matches!(it.state_mutability, StateMutability::NonPayable | StateMutability::Payable)
        };
        let named = contract
            .abi
            .functions
            .iter()
            .filter(|(name, all)| all.iter().any(writes) || listed.iter().any(|it| it.0 == **name));
        let mut entries = named.map(|(name, all)| (name.as_str(), is_to(all))).collect_vec();
        entries.push((
            "fallback",
            is_call.clone().and(Expression::any(entries.iter().map(|it| it.1.clone())).negated()),
        ));
        for (name, is_called) in entries {
            let is_listed = Expression::any(listed.iter().filter(|it| it.0 == name).map(|it| it.1.clone()));
            let text = format!(
                "`{name}` changes the state, though no transition allows that sender to call it there"
            );
            self.claim(
                format!("{name}[otherwise]"),
                (text, workflow.name),
                is_called,
                is_listed.or(new.clone().equals(old.clone())),
            );
        }
        Ok(())
    }
}
