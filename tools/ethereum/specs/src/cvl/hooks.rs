//! Hooks on storage, and the running of any hook. No hook runs within another.

use std::collections::{BTreeMap, BTreeSet};

use kcore::Span;

use super::lowering::{Checked, Lowering, Term, error};
use super::syntax::{Hook, Name, Parameter, Step};
use crate::form::{Access, Builder, Domain, Event, Expression, Pattern, Place, Statement, Type, Value};

/// What the parameters of a hook stand for.
pub type Keys = Vec<(Parameter, Value)>;

/// The hooks that run before an access, in their order, each with whether that is a store.
const ACCESSES: [(&str, Event, bool); 8] = [
    ("Sload", Event::Access, false),
    ("Sstore", Event::Access, true),
    ("ALL_SLOAD", Event::Access, false),
    ("ALL_SSTORE", Event::Access, true),
    ("Tload", Event::Transient, false),
    ("Tstore", Event::Transient, true),
    ("ALL_TLOAD", Event::Transient, false),
    ("ALL_TSTORE", Event::Transient, true),
];

impl Hook {
    pub fn is_on_access(&self) -> bool {
        ACCESSES.iter().any(|it| it.0 == self.event.text)
    }
}

impl<'a> Lowering<'a> {
    /// `is_wanted` is told whether a hook is on a store.
    pub fn handle_accesses(&mut self, is_wanted: fn(bool) -> bool) -> Checked<()> {
        let (mut handlers, mut hashing) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (name, event, is_store) in ACCESSES.into_iter().filter(|it| is_wanted(it.2)) {
            for hook in self.specification.hooks.iter().filter(|hook| hook.event.text == name) {
                let applies = Access::IsStore.fact().equals(Expression::Truth(is_store));
                let applies = applies.and(Expression::from(self.is_in_hook).negated());
                let contents = if is_store { vec![Access::New, Access::Old] } else { vec![Access::Old] };
                let (statements, ()) = if hook.path.is_empty() {
                    let facts = [Access::Slot, contents[0]].map(|fact| Value::new(Type::WORD, fact.fact()));
                    let bindings = self.bindings(hook, facts.into())?;
                    self.apart(|this| {
                        this.when(applies, |this| this.run_hook(hook, bindings, Access::Account.fact()))
                    })?
                } else if let Some((pattern, keys)) = self.pattern(hook, event == Event::Transient)? {
                    let applies =
                        applies.and(Access::Account.fact().equals(self.address(pattern.place.member)));
                    hashing.extend(pattern.is_hashed().then_some(pattern.place.member));
                    self.apart(|this| {
                        this.when(applies, |this| this.on_access(hook, &pattern, keys, &contents))
                    })?
                } else {
                    continue;
                };
                handlers.entry(event).or_default().extend(statements);
            }
        }
        for member in hashing {
            self.out.name_arrays(member);
            handlers
                .entry(Event::Access)
                .or_default()
                .extend(self.out.apart(|out| out.bound_strings(member)));
        }
        handlers.into_iter().for_each(|(event, handler)| self.out.handle(event, handler));
        Ok(())
    }

    fn on_access(
        &mut self,
        hook: &Hook,
        pattern: &Pattern,
        mut bindings: Keys,
        contents: &[Access],
    ) -> Checked<()> {
        let (span, place) = (hook.event.span, &pattern.place);
        for (parameter, content) in hook.parameters.iter().zip(contents) {
            let declared = self.kind(&parameter.kind)?;
            let Some(kind) = place.value_type(&self.out) else {
                return error(span, "a hook must be on a number, an address or a `bool`");
            };
            let kind = if kind == Type::WORD && declared == Type::FixedBytes(32) { declared } else { kind };
            bindings.push((parameter.clone(), place.value(&kind, content.fact())));
        }
        if pattern.is_hashed() {
            let what = "a hook on a mapping or an array, in code that reaches a slot in a way that cannot be followed,";
            self.out.when(Access::Hashes.fact().is(-1), |out| out.refuse(what, span));
        }
        let [first, second] = pattern.conditions();
        self.when(first, |this| {
            this.when(second, |this| {
                let mut runs = Expression::Truth(true);
                if !place.is_alone() {
                    this.out.trust("a hook on part of a slot is meant for each load of the slot, and each store that sets that part");
                    runs = if contents.len() > 1 { this.sets(place) } else { runs };
                }
                this.when(runs, |this| this.run_hook(hook, bindings, Access::Account.fact()))
            })
        })
    }

    /// Whether a store to its slot sets a variable that shares that. It does not if it is certain to keep the variable and
    /// may change another. If it is certain to keep all, it may have set any one of them.
    fn sets(&mut self, place: &Place) -> Expression {
        let [old, new] = [Access::Old, Access::New].map(Access::fact);
        let [keeps_own, keeps_all] =
            [place.within(new.clone()).equals(place.within(old.clone())), new.equals(old)]
                .map(|is_kept| self.out.choose("", Domain::Certain, vec![is_kept]));
        let sets = self.out.copy(keeps_own.negated(), Builder::local);
        self.out.when(keeps_all, |out| {
            out.havoc(sets, "a store that changes nothing is hooked", Domain::Bool, Vec::new())
        });
        sets.into()
    }

    /// With its keys. `None` if it is not supported.
    fn pattern(&mut self, hook: &Hook, is_transient: bool) -> Checked<Option<(Pattern<'a>, Keys)>> {
        let (member, steps) = match &hook.path[..] {
            [Step::Field(name), rest @ ..]
                if let (Some(member), [_, ..]) = (self.member(&name.text), rest) =>
            {
                (member, rest)
            }
            steps => (0, steps),
        };
        let Some(origin) = self.out.origin(member) else {
            return error(hook.event.span, "the build has no storage layout");
        };
        if let Some(Step::Field(name)) = steps.first() {
            self.out.scene.check_unique(member, &name.text).map_err(|error| error.at(name.span))?;
        }
        let (mut pattern, mut keys) = (Pattern::new(origin), Vec::new());
        let absent = |name: &Name| error(name.span, format!("there is no `{}` here in storage", name.text));
        for (position, step) in steps.iter().enumerate() {
            let next: Option<Place> = match step {
                Step::Field(name) if position == 0 && is_transient => {
                    match self.out.transient_variable(member, &name.text) {
                        None if self.out.scene.outside_storage(&name.text).is_some() => {
                            let what = "a hook on a transient variable, without `transientStorageLayout`,";
                            return self.unsupported_hook(hook, what).map(|()| None);
                        }
                        found => Some(found.map_or_else(|| absent(name), Ok)?),
                    }
                }
                Step::Key(..) if is_transient => None,
                Step::Field(name) if position == 0 => {
                    Some(self.out.variable(member, &name.text).map_or_else(|| absent(name), Ok)?)
                }
                Step::Field(name) => Some(pattern.place.field(&name.text).map_or_else(|| absent(name), Ok)?),
                Step::Number(word, number) => match (word.text.as_str(), position) {
                    ("slot", 0) => Some(pattern.place.word_after(Expression::Number(number.clone()))),
                    ("offset", 1..) => (number % 32_u8 == 0)
                        .then(|| pattern.place.word_after(Expression::Number(number / 32_u8))),
                    _ => return error(word.span, "expected `slot` at the start, or `offset` after it"),
                },
                Step::Key(word, parameter) => {
                    let kind = pattern
                        .place
                        .key_type(&self.out)
                        .filter(|_| ["KEY", "INDEX"].contains(&word.text.as_str()));
                    let Some(kind) = kind else {
                        return error(word.span, "expected `KEY` after a mapping, or `INDEX` after an array");
                    };
                    let key = pattern.descend(&kind);
                    keys.extend(key.clone().map(|key| (parameter.clone(), key)));
                    key.map(|_| pattern.place.clone())
                }
            };
            match next {
                Some(place) => pattern.place = place,
                None => {
                    let what = "a hook at an offset within a slot, on a packed array or one of a fixed length, or on keys of any length";
                    return self.unsupported_hook(hook, what).map(|()| None);
                }
            }
        }
        Ok(Some((pattern, keys)))
    }

    /// Its types are checked all the same.
    pub fn unsupported_hook(&mut self, hook: &Hook, what: &str) -> Checked<()> {
        self.out.refuse(what, hook.event.span);
        let keys =
            hook.path.iter().filter_map(|step| if let Step::Key(_, key) = step { Some(key) } else { None });
        let mut bindings = Vec::new();
        for parameter in keys.chain(&hook.parameters) {
            let kind = self.kind(&parameter.kind)?;
            bindings.push((parameter.clone(), self.variables(&kind)));
        }
        self.apart(|this| this.run_hook(hook, bindings, Expression::number(0))).map(drop)
    }

    pub fn bindings(&self, hook: &Hook, facts: Vec<Value>) -> Checked<Vec<(Parameter, Value)>> {
        if hook.parameters.len() != facts.len() {
            return error(hook.event.span, format!("this hook binds {} values", facts.len()));
        }
        Ok(hook.parameters.iter().cloned().zip(facts).collect())
    }

    /// Should it revert, so does the code that it runs for.
    pub fn run_hook(&mut self, hook: &Hook, bindings: Keys, account: Expression) -> Checked<()> {
        self.out.assign(self.is_in_hook, Expression::Truth(true));
        self.context.push(("executingContract".to_owned(), Term::Value(Value::new(Type::Address, account))));
        let mut succeeded = Expression::Truth(true);
        self.body(|this| {
            for (parameter, value) in bindings {
                this.bind_value(&parameter, value, parameter.kind.span())?;
            }
            succeeded = this.catching(|this| this.block(&hook.body))?;
            Ok(())
        })?;
        self.context.pop();
        self.out.assign(self.is_in_hook, Expression::Truth(false));
        self.out.when(succeeded.negated(), |out| out.emit(Statement::Revert));
        Ok(())
    }

    pub fn bind_value(&mut self, parameter: &Parameter, value: Value, span: Span) -> Checked<()> {
        let term = self.passed(Term::Value(value), &parameter.kind, span)?;
        let term = self.copied(term);
        self.bind(parameter.name.as_ref(), term)
    }
}
