//! What is known while one property is written: the meanings of names, and of the names of types.

use std::collections::HashMap;
use std::mem;

use kcore::{Diagnostic, Span};

use super::ghosts::Ghost;
use super::invariants::Strong;
use super::methods::Method;
use super::specification::Specification;
use super::sums::Survey;
use super::syntax::{Name, Parameter, TypeName, dotted};
use crate::form::{
    self, Builder, Environment, Expression, Place, SURROUNDINGS, Snapshot, Statement, Type, Value, Variable,
};

pub type Checked<T> = Result<T, Diagnostic>;

pub type Names<'a> = Vec<(String, Term<'a>)>;

/// How deeply expressions, statements and the functions that they call may nest.
const DEEPEST: usize = 300;
/// How many of them one property may have, with its functions inlined.
const MOST_NODES: usize = 200_000;

/// What an expression stands for.
#[derive(Clone)]
pub enum Term<'a> {
    Value(Value),
    /// Its fields are chosen when they are first mentioned. The text is the start of one's name, such as `msg`.
    Environment(Lazy, String),
    /// Any arguments, which are chosen for each function that they are passed to.
    Arguments(Lazy),
    Method(Method<'a>),
    /// Of a function that no contract need have.
    Selector([u8; 4]),
    Storage(Snapshot),
    /// One of a snapshot's copies, to be compared.
    Part(Snapshot, Variable),
    Place(Place<'a>),
    /// With the keys that it has been given.
    Ghost(Ghost, Vec<Value>),
    /// The balances, or the sizes of code.
    ByAddress(Variable),
    /// Such as an argument in storage, of a function that is summarised.
    Unreadable(Type),
    /// The start of the name of an enum's member.
    Path(String),
}

#[derive(Clone)]
pub struct Lazy {
    number: u32,
    label: String,
}

/// That of the rule, hook or function that is being written.
#[derive(Default)]
pub struct Frame<'a> {
    pub names: Names<'a>,
    /// The block that `return` leaves, and the variables for the result.
    pub result: Option<(u32, Value)>,
}

pub struct Lowering<'a> {
    pub specification: &'a Specification,
    pub out: Builder<'a>,
    pub frame: Frame<'a>,
    /// What a handler has besides, such as `executingContract`.
    pub context: Names<'a>,
    pub ghosts: Vec<Ghost>,
    pub last_reverted: Variable,
    /// The state in which invariants are known to hold, with the persistent ghosts. None does before the constructor.
    pub initial: Option<Snapshot>,
    /// The surroundings of the running call, if a summary asks for them.
    pub surroundings: Vec<Variable>,
    /// The block that a revert leaves. With none, a revert discards the run.
    pub catcher: Option<Catcher>,
    /// Whether a hook is running, and how many calls by code are under way.
    pub is_in_hook: Variable,
    pub call_depth: Variable,
    /// The invariant that must hold whenever unknown code is called.
    pub strong: Option<Strong<'a>>,
    /// How many statements that change a ghost have been written.
    pub ghost_changes: usize,
    pub is_quantified: bool,
    /// Each with the name of its ghost.
    pub surveys: Vec<(String, Survey)>,
    pub goals: Goals,
    /// For each method that a variable calls, by its member and selector, whether some call can be on its own contract.
    pub received: HashMap<(usize, Option<[u8; 4]>), bool>,
    /// Those of the variables of type `method` that are still to be declared.
    pub methods: Vec<(String, Method<'a>)>,
    prologue: Vec<Statement>,
    chosen: HashMap<(u32, String), Value>,
    depth: usize,
    nodes: usize,
}

#[derive(Clone, Copy)]
pub struct Catcher {
    pub label: u32,
    pub is_used: bool,
}

#[derive(Default)]
pub struct Goals {
    /// Which `satisfy` this property is about. With none, it is about the assertions.
    pub wanted: Option<usize>,
    pub note: Option<usize>,
    pub satisfies: usize,
    pub has_assertions: bool,
}

pub fn error<T>(span: Span, message: impl Into<String>) -> Checked<T> {
    Err(Diagnostic::error(message).at(span))
}

impl<'a> Lowering<'a> {
    pub fn new(specification: &'a Specification, scene: &'a form::Scene<'a>) -> Lowering<'a> {
        let mut out = Builder::new(scene);
        let [last_reverted, is_in_hook, call_depth] = [(); 3].map(|()| out.lasting());
        let (frame, context, ghosts, initial, surroundings, catcher, goals, methods, prologue, chosen) =
            Default::default();
        Lowering {
            specification,
            out,
            frame,
            context,
            ghosts,
            last_reverted,
            initial,
            surroundings,
            catcher,
            is_in_hook,
            call_depth,
            strong: None,
            ghost_changes: 0,
            goals,
            methods,
            prologue,
            chosen,
            is_quantified: false,
            surveys: Vec::new(),
            received: HashMap::new(),
            depth: 0,
            nodes: 0,
        }
    }

    pub fn nested<T>(&mut self, span: Span, write: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.nodes += 1;
        if self.depth >= DEEPEST || self.nodes > MOST_NODES {
            return Err(Diagnostic::error("this is too deep or too large, once its functions are inlined").at(span).note(
                format!("the limits are {DEEPEST} levels and {MOST_NODES} expressions, and recursion is not supported"),
            ));
        }
        self.depth += 1;
        let result = write(self);
        self.depth -= 1;
        result
    }

    /// Definitions under a quantifier share their arguments, so that a formula can be far larger than its text.
    pub fn check_size(&mut self, formula: &Expression, span: Span) -> Checked<()> {
        if formula.is_within(&mut { MOST_NODES }) { Ok(()) } else { error(span, "this formula is too large") }
    }

    /// What `write` writes, as a block apart.
    pub fn apart<T>(&mut self, write: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<(Vec<Statement>, T)> {
        let mark = self.out.mark();
        let result = write(self)?;
        Ok((self.out.since(mark), result))
    }

    pub fn when(
        &mut self,
        condition: Expression,
        write: impl FnOnce(&mut Self) -> Checked<()>,
    ) -> Checked<()> {
        let (then, ()) = self.apart(write)?;
        self.out.branch(condition, then, Vec::new());
        Ok(())
    }

    pub fn in_frame<T>(
        &mut self,
        frame: Frame<'a>,
        write: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let outer = mem::replace(&mut self.frame, frame);
        let result = write(self);
        self.frame = outer;
        result
    }

    /// Writes a rule, a hook or a summary, after the choices that it turns out to need.
    pub fn body(&mut self, write: impl FnOnce(&mut Self) -> Checked<()>) -> Checked<()> {
        let outer = mem::take(&mut self.prologue);
        let (body, ()) = self.apart(|this| this.in_frame(Frame::default(), write))?;
        let prologue = mem::replace(&mut self.prologue, outer);
        self.out.extend(prologue);
        self.out.extend(body);
        Ok(())
    }

    pub fn lazy(&mut self, label: &str) -> Lazy {
        Lazy { number: self.out.label(), label: label.to_owned() }
    }

    /// The same each time for one key. `suffix` follows the variable's name in a report.
    pub fn part_of(&mut self, lazy: &Lazy, key: &str, suffix: &str, kind: &Type, span: Span) -> Value {
        let label = if lazy.label.is_empty() { String::new() } else { format!("{}{suffix}", lazy.label) };
        self.chosen_once(lazy, key, |out| out.arbitrary(&label, kind, span))
    }

    pub fn chosen_once(
        &mut self,
        lazy: &Lazy,
        key: &str,
        choose: impl FnOnce(&mut Builder) -> Value,
    ) -> Value {
        let value = self.chosen.entry((lazy.number, key.to_owned())).or_insert_with(|| {
            let mark = self.out.mark();
            let value = choose(&mut self.out);
            self.prologue.extend(self.out.since(mark));
            value
        });
        value.clone()
    }

    pub fn fix_part(&mut self, lazy: &Lazy, key: &str, value: Value) {
        self.chosen.insert((lazy.number, key.to_owned()), value);
    }

    pub fn environment_field(&mut self, lazy: &Lazy, field: &str, span: Span) -> Option<Value> {
        let own = [("msg.sender", Type::Address), ("msg.value", Type::WORD)];
        let (_, kind) =
            own.into_iter().chain(SURROUNDINGS.map(|it| (it.0, it.1))).find(|it| it.0 == field)?;
        Some(self.part_of(lazy, field, &format!(".{field}"), &kind, span))
    }

    /// The same, in variables that handlers can read.
    pub fn shared(&mut self, term: Term<'a>, span: Span) -> Term<'a> {
        let lasting = |this: &mut Self, value: Value| {
            let leaves = value.leaves.into_iter().map(|leaf| this.out.copy(leaf, Builder::lasting).into());
            Value { kind: value.kind, leaves: leaves.collect() }
        };
        match term {
            Term::Value(value) => Term::Value(lasting(self, value)),
            Term::Environment(lazy, part) => {
                for field in ["msg.sender", "msg.value"].into_iter().chain(SURROUNDINGS.map(|it| it.0)) {
                    let value = self.environment_field(&lazy, field, span).map(|value| lasting(self, value));
                    value.into_iter().for_each(|value| self.fix_part(&lazy, field, value));
                }
                Term::Environment(lazy, part)
            }
            Term::Arguments(_) => {
                self.out.refuse("a `calldataarg`, as a parameter of a strong invariant,", span);
                term
            }
            term => term,
        }
    }

    /// What no code and no summary can see is left at 0.
    pub fn environment(&mut self, lazy: &Lazy, span: Span) -> Environment {
        let is_seen = |opcode| !self.surroundings.is_empty() || self.out.scene.has_opcode(opcode);
        let seen = SURROUNDINGS.map(|(field, _, opcode)| if is_seen(opcode) { field } else { "" });
        let mut field =
            |name| self.environment_field(lazy, name, span).map_or(Expression::number(0), |it| it.single());
        Environment {
            sender: field("msg.sender"),
            value: field("msg.value"),
            surroundings: seen.map(field).into(),
        }
    }

    pub fn bind(&mut self, name: Option<&Name>, term: Term<'a>) -> Checked<()> {
        let Some(name) = name else { return Ok(()) };
        if self.frame.names.iter().any(|(other, _)| *other == name.text) {
            return error(name.span, format!("`{}` is declared twice", name.text));
        }
        self.frame.names.push((name.text.clone(), term));
        Ok(())
    }

    /// Binds a name to any value of its type.
    pub fn declare(&mut self, kind: &TypeName, name: Option<&Name>) -> Checked<Term<'a>> {
        let (label, span) = (name.map_or("", |name| &name.text), kind.span());
        let term = if kind.is("env") {
            Term::Environment(self.lazy(label), String::new())
        } else if kind.is("calldataarg") {
            Term::Arguments(self.lazy(label))
        } else if kind.is("storage") {
            self.out.refuse("a `storage` with no value", span);
            Term::Storage(self.out.snapshot(Builder::local))
        } else if kind.is("method") {
            match self.methods.iter().position(|(name, _)| name == label) {
                Some(index) => Term::Method(self.methods.remove(index).1),
                None => {
                    self.out
                        .refuse("a `method` that is declared outside the outermost block of a rule", span);
                    Term::Method(Method { member: 0, function: None })
                }
            }
        } else {
            let kind = self.kind(kind)?;
            Term::Value(self.out.arbitrary(label, &kind, span))
        };
        self.bind(name, term.clone())?;
        Ok(term)
    }

    /// `term` as a `kind`, which it must be.
    pub fn passed(&mut self, term: Term<'a>, kind: &TypeName, span: Span) -> Checked<Term<'a>> {
        let special = ["env", "calldataarg", "storage", "method"].into_iter().find(|name| kind.is(name));
        match (special, &term) {
            (Some("env"), Term::Environment(_, part)) if part.is_empty() => Ok(term),
            (Some("calldataarg"), Term::Arguments(_)) | (Some("storage"), Term::Storage(_)) => Ok(term),
            (Some("method"), Term::Method(_)) => Ok(term),
            (Some(name), _) => error(span, format!("expected a value of type `{name}`")),
            (None, _) => {
                let (value, kind) = (self.read(term, span)?, self.kind(kind)?);
                self.converted(value, &kind, span).map(Term::Value)
            }
        }
    }

    pub fn converted(&mut self, value: Value, kind: &Type, span: Span) -> Checked<Value> {
        if let (Type::Array(item), Type::FixedArray(_, length)) = (kind, &value.kind) {
            let items = self.converted(value.clone(), &Type::FixedArray(item.clone(), *length), span)?;
            if item.is_dynamic() {
                self.out.refuse(&format!("a value of type `{kind}`"), span);
            }
            return Ok(Value::new(kind.clone(), items.encoding()));
        }
        if value.fits(kind) {
            return Ok(Value { kind: kind.clone(), ..value });
        }
        let error =
            Diagnostic::error(format!("expected a value of type `{kind}`, and this is `{}`", value.kind))
                .at(span);
        let can_cast = value.kind.is_integer() && kind.is_integer();
        Err(if can_cast {
            error.note(format!("convert it with `assert_{kind}` or `require_{kind}`"))
        } else {
            error
        })
    }

    pub fn kind(&self, name: &TypeName) -> Checked<Type> {
        let kind = match name {
            _ if name.is("mathint") => Some(Type::Integer),
            TypeName::Named(path) => {
                let text = dotted(path);
                let unknown = || {
                    Diagnostic::error(format!("`{text}` names no type, or several that differ"))
                        .at(name.span())
                };
                Some(self.out.scene.named(&text).ok_or_else(unknown)?)
            }
            TypeName::Array(item, length) => {
                self.kind(item)?.array(length.as_ref().map(|length| length.try_into().unwrap_or(usize::MAX)))
            }
            TypeName::Mapping(..) => return error(name.span(), "only a ghost can be a mapping"),
        };
        kind.map_or_else(|| error(name.span(), "a value of this type would be empty or too large"), Ok)
    }

    pub fn kinds(&self, parameters: &[Parameter]) -> Checked<Type> {
        let kinds = parameters.iter().filter(|it| !it.kind.is("void")).map(|it| self.kind(&it.kind));
        Ok(Type::tuple(kinds.collect::<Checked<Vec<_>>>()?))
    }

    /// `currentContract`, the name of a contract, or another name for it.
    pub fn member(&self, name: &str) -> Option<usize> {
        let alias = self.specification.aliases.iter().find(|(_, alias)| alias.text == name);
        if name == "currentContract" {
            Some(0)
        } else {
            self.out.scene.member(alias.map_or(name, |it| &it.0.text))
        }
    }

    pub fn address(&self, member: usize) -> Expression {
        self.out.scene.members[member].address.into()
    }

    pub fn member_at(&self, address: &Value) -> Option<usize> {
        (0..self.out.scene.members.len())
            .find(|&it| address.kind == Type::Address && address.single() == self.address(it))
    }

    /// What may change is read at once, unless it depends on a quantifier's variable.
    pub fn now(&mut self, value: Value) -> Value {
        if self.is_quantified { value } else { self.out.keep_value(value) }
    }

    /// In a search for a run, an assertion only narrows it.
    pub fn assert(&mut self, formula: Expression, message: String, span: Span) {
        self.goals.has_assertions = true;
        if self.goals.wanted.is_some() {
            return self.out.assume(formula);
        }
        let note = self.out.note(message, span);
        self.out.assert(formula, note);
    }
}

/// The only field of a tuple that has one.
pub fn unwrapped(value: Value) -> Value {
    <[Value; 1]>::try_from(value.parts()).map_or(value, |[only]| only)
}
