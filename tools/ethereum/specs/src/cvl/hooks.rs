//! Hooks on storage and on opcodes. No hook runs within another.

use kcore::Span;

use super::lowering::{Checked, Lowering, Term, error};
use super::syntax::{Hook, Name, Parameter, Step};
use crate::form::{Access, Event, Expression, Outgoing, Pattern, Place, Reply, Type, Value, Variable};

/// What the parameters of a hook stand for.
type Keys = Vec<(Parameter, Value)>;

/// The hooks that run before an access, each with whether that is a store.
const ACCESSES: [(&str, bool); 4] =
    [("Sload", false), ("Sstore", true), ("ALL_SLOAD", false), ("ALL_SSTORE", true)];
/// Those that run after a call.
const CALLS: [(&str, u8); 3] = [
    ("CALL", Outgoing::CALL),
    ("STATICCALL", Outgoing::STATICCALL),
    ("DELEGATECALL", Outgoing::DELEGATECALL),
];

impl Hook {
    pub fn is_on_store(&self) -> bool {
        self.among(&ACCESSES) == Some(true)
    }

    fn among<T: Copy>(&self, events: &[(&str, T)]) -> Option<T> {
        events.iter().find(|(name, _)| *name == self.event.text).map(|&(_, it)| it)
    }
}

impl<'a> Lowering<'a> {
    /// `is_running` says whether a hook is.
    pub fn handle_accesses(&mut self, is_running: Variable) -> Checked<()> {
        let mut handler = Vec::new();
        for hook in &self.specification.hooks {
            let Some(is_store) = hook.among(&ACCESSES) else {
                if hook.among(&CALLS).is_none() {
                    self.unsupported_hook(hook, &format!("a hook on `{}`", hook.event.text))?;
                }
                continue;
            };
            let applies = Access::IsStore.fact().equals(Expression::Truth(is_store));
            let applies = applies.and(Expression::from(is_running).negated());
            let contents = if is_store { vec![Access::New, Access::Old] } else { vec![Access::Old] };
            if hook.path.is_empty() {
                let facts = [Access::Slot, contents[0]].map(|fact| Value::new(Type::WORD, fact.fact()));
                let bindings = self.bindings(hook, facts.into())?;
                let run = |this: &mut Self| this.run_hook(hook, bindings, Access::Account.fact(), is_running);
                handler.extend(self.apart(|this| this.when(applies, run))?.0);
            } else if let Some((pattern, keys)) = self.pattern(hook)? {
                let write = |this: &mut Self| this.on_access(hook, &pattern, keys, &contents, is_running);
                let applies = applies.and(Access::Account.fact().equals(self.address(pattern.place.member)));
                handler.extend(self.apart(|this| this.when(applies, write))?.0);
            }
        }
        if !handler.is_empty() {
            self.out.handle(Event::Access, handler);
        }
        Ok(())
    }

    fn on_access(
        &mut self,
        hook: &Hook,
        pattern: &Pattern,
        mut bindings: Vec<(Parameter, Value)>,
        contents: &[Access],
        is_running: Variable,
    ) -> Checked<()> {
        let span = hook.event.span;
        for (parameter, content) in hook.parameters.iter().zip(contents) {
            let declared = self.kind(&parameter.kind)?;
            let Some(kind) = pattern.place.value_type(&self.out) else {
                return error(span, "a hook must be on a number, an address or a `bool`");
            };
            let kind = if kind == Type::WORD && declared == Type::FixedBytes(32) { declared } else { kind };
            bindings.push((parameter.clone(), pattern.place.value(&kind, content.fact())));
        }
        if pattern.is_hashed() {
            let what = "a hook on a mapping or an array, in code that reaches a slot in a way that cannot be followed,";
            self.out.when(Access::Hashes.fact().is(-1), |out| out.refuse(what, span));
        }
        let [first, second] = pattern.conditions();
        self.when(first, |this| {
            this.when(second, |this| this.run_hook(hook, bindings, Access::Account.fact(), is_running))
        })
    }

    /// With its keys. `None` if it is not supported.
    fn pattern(&mut self, hook: &Hook) -> Checked<Option<(Pattern<'a>, Keys)>> {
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
        let (mut pattern, mut keys) = (Pattern::new(origin), Vec::new());
        let absent = |name: &Name| error(name.span, format!("there is no `{}` here in storage", name.text));
        for (position, step) in steps.iter().enumerate() {
            let next: Option<Place> = match step {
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
            match next.filter(Place::is_alone) {
                Some(place) => pattern.place = place,
                None => {
                    let what =
                        "a hook on part of a slot, on an array of a fixed length or on keys of any length";
                    return self.unsupported_hook(hook, what).map(|()| None);
                }
            }
        }
        Ok(Some((pattern, keys)))
    }

    /// Its types are checked all the same.
    fn unsupported_hook(&mut self, hook: &Hook, what: &str) -> Checked<()> {
        self.out.refuse(what, hook.event.span);
        let keys =
            hook.path.iter().filter_map(|step| if let Step::Key(_, key) = step { Some(key) } else { None });
        let mut bindings = Vec::new();
        for parameter in keys.chain(&hook.parameters) {
            let kind = self.kind(&parameter.kind)?;
            bindings.push((parameter.clone(), self.variables(&kind)));
        }
        let is_running = self.out.local();
        self.apart(|this| this.run_hook(hook, bindings, Expression::number(0), is_running)).map(drop)
    }

    fn bindings(&self, hook: &Hook, facts: Vec<Value>) -> Checked<Vec<(Parameter, Value)>> {
        if hook.parameters.len() != facts.len() {
            return error(hook.event.span, format!("this hook binds {} values", facts.len()));
        }
        Ok(hook.parameters.iter().cloned().zip(facts).collect())
    }

    /// At the end of the handler of calls.
    pub fn after_call(&mut self, reply: Reply, is_running: Variable) -> Checked<()> {
        use Outgoing::*;
        for hook in &self.specification.hooks {
            let Some(opcode) = hook.among(&CALLS) else { continue };
            let word = |fact| self::Value::new(Type::WORD, fact);
            let mut facts = vec![word(Gas.fact()), self::Value::new(Type::Address, To.fact())];
            facts.extend((opcode == Outgoing::CALL).then(|| word(Amount.fact())));
            let result = Expression::from(reply.succeeded).flag();
            facts.extend(
                [InputOffset.fact(), Input.fact().length(), OutputOffset.fact(), OutputSize.fact(), result]
                    .map(word),
            );
            let (bindings, known) = (self.bindings(hook, facts)?, self.context.len());
            let is_long = Expression::number(4).at_most(Input.fact().length());
            let selector =
                is_long.choosing(Input.fact().number_at(Expression::number(0), 4), Expression::number(0));
            self.context
                .push(("selector".to_owned(), Term::Value(self::Value::new(Type::Unsigned(32), selector))));
            let applies = Opcode.fact().is(opcode).and(Expression::from(is_running).negated());
            self.when(applies, |this| this.run_hook(hook, bindings, Caller.fact(), is_running))?;
            self.context.truncate(known);
        }
        Ok(())
    }

    fn run_hook(
        &mut self,
        hook: &Hook,
        bindings: Vec<(Parameter, Value)>,
        account: Expression,
        is_running: Variable,
    ) -> Checked<()> {
        self.out.assign(is_running, Expression::Truth(true));
        self.context.push(("executingContract".to_owned(), Term::Value(Value::new(Type::Address, account))));
        self.body(|this| {
            for (parameter, value) in bindings {
                this.bind_value(&parameter, value, parameter.kind.span())?;
            }
            this.block(&hook.body)
        })?;
        self.context.pop();
        self.out.assign(is_running, Expression::Truth(false));
        Ok(())
    }

    pub fn bind_value(&mut self, parameter: &Parameter, value: Value, span: Span) -> Checked<()> {
        let term = self.passed(Term::Value(value), &parameter.kind, span)?;
        let term = self.copied(term);
        self.bind(parameter.name.as_ref(), term)
    }
}
