//! Makes a claim of each annotation, and the handlers that check them.

use std::collections::HashMap;

use itertools::Itertools;
use kcore::Diagnostic;

use super::Checked;
use super::annotations::{Annotation, Annotations, Kind, Watched};
use super::expressions::{Kept, Lowering, Scope, given, literal};
use super::locals::value_type;
use super::marks::{self, OWN_NUMBER};
use super::tree::{Node, Tree};
use crate::form::{
    Builder, Claim, Event, Expression, Fact, Ghosts, Hint, Monitor, OWN, Operator, Scene, Statement, Sums,
    Type, Variable,
};

struct Handlers<'t, 's> {
    lowering: Lowering<'t, 's>,
    /// How many watched functions of the running call are under way.
    open: Variable,
    /// 1 in a call from outside, until a watched function has started.
    is_fresh: Variable,
    /// What checks the annotations of each event.
    checks: HashMap<usize, Vec<Statement>>,
    claims: Vec<Claim>,
    hints: Vec<Hint>,
}

pub fn monitor<'t>(
    tree: &'t Tree,
    annotations: &'t Annotations,
    scene: &Scene,
    guesses: bool,
) -> Checked<Monitor> {
    let mut out = Builder::new(scene);
    let [stack, open, is_fresh] = [(); 3].map(|()| out.ghost());
    let lowering =
        Lowering { tree, annotations, out, stack, sums: Sums::default(), reads_code: false, parts: 0 };
    let (checks, claims, hints) = Default::default();
    let mut handlers = Handlers { lowering, open, is_fresh, checks, claims, hints };
    let is_compiled = |event| {
        let mark = marks::index(event, OWN_NUMBER);
        let mut codes = scene.libraries.values().chain([&scene.members[0].init_code]);
        codes.any(|code| code.windows(32).any(|word| *word == mark[..]))
    };
    for annotation in &annotations.all {
        let event = handlers.event_of(annotation);
        if tree.is_inherited(annotation.call) || is_compiled(event) {
            let check = handlers.check(annotation)?;
            handlers.checks.entry(event).or_default().extend(check);
        }
    }
    if handlers.claims.is_empty() {
        let message = format!("`{}` has no annotation and no `assert` to verify", tree.main.name());
        return Err(Diagnostic::error(message));
    }
    let guesses = if guesses { handlers.guesses() } else { Vec::new() };
    Ok(Monitor { guesses, ..handlers.finish() })
}

impl<'t> Handlers<'t, '_> {
    fn event_of(&self, annotation: &Annotation) -> usize {
        match self.lowering.annotations.watched.get(&annotation.function.id()) {
            Some(watched) if annotation.kind == Kind::Requires => watched.events[0],
            Some(watched) if annotation.kind.is_at_end() => watched.events[2],
            _ => annotation.event,
        }
    }

    /// Such as `Token.transfer.Ensures:12`.
    fn name(&self, &Annotation { kind, call, function, .. }: &Annotation<'t>) -> String {
        let tree = self.lowering.tree;
        let function = match (function.name(), function.word("kind")) {
            _ if kind == Kind::ContractInvariant => None,
            _ if function.is_constructor() => Some("constructor"),
            ("", "") => Some("fallback"),
            ("", name) | (name, _) => Some(name),
        };
        let owners = tree.contract_of(call).map(Node::name).into_iter().chain(function).join(".");
        let name = format!("{owners}.{}:{}", kind.word(), tree.line(call));
        match self.claims.iter().filter(|claim| claim.name.split('#').next() == Some(&name)).count() {
            0 => name,
            earlier => format!("{name}#{}", earlier + 1),
        }
    }

    fn check(&mut self, annotation: &Annotation<'t>) -> Checked<Vec<Statement>> {
        let (&Annotation { kind, call, function, .. }, name) = (annotation, self.name(annotation));
        let (tree, start) = (self.lowering.tree, self.lowering.out.mark());
        let text = match kind {
            Kind::Plain | Kind::Assert => "an `assert` fails",
            Kind::Requires => "a function is called without its precondition",
            Kind::Ensures => "a postcondition fails",
            Kind::Modifies => "an entry changes that `Modifies` does not list",
            Kind::Invariant => "the invariant of a loop fails",
            Kind::ContractInvariant => "the invariant of the contract fails",
        };
        let note = self.lowering.out.note(text.to_owned(), call.span());
        let mut claim = Claim { name, note, tested: None, invariant: None };
        if !tree.is_inherited(call) && kind != Kind::Plain && !self.is_borrowed(call) {
            return call.refuse("an annotation in another contract that this one creates");
        }
        (self.lowering.reads_code, self.lowering.parts) = (false, 0);
        let argument = call.list("arguments")[0];
        let formula = match kind {
            Kind::Plain => given(Fact::Given.fact(), OWN_NUMBER).is(0).negated(),
            Kind::Modifies => self.modifies(call)?,
            Kind::ContractInvariant => self.lowering.single(argument, &Scope::at_rest())?,
            _ => self.lowering.single(argument, &Scope::default())?,
        };
        let from_outside =
            if kind == Kind::Requires { self.is_from_outside(function)? } else { Expression::Truth(false) };
        let out = &mut self.lowering.out;
        if kind == Kind::ContractInvariant {
            self.claims.push(Claim { invariant: Some(formula), ..claim });
            return Ok(Vec::new());
        }
        if kind != Kind::Plain {
            let is_other = Fact::Account.fact().equals(OWN.into()).negated();
            out.when(is_other, |out| {
                out.refuse("an annotation in code that another account runs", call.span())
            });
        }
        if self.lowering.reads_code {
            let is_early = Operator::Code.of([OWN.into()]).length().is(0);
            out.when(is_early, |out| {
                out.refuse("an immutable in an annotation of the constructor", call.span())
            });
        }
        if kind.is_at_end() || kind == Kind::Invariant {
            let tested = *claim.tested.insert(out.note("no run gets there".to_owned(), call.span()));
            out.assert(Expression::Truth(false), tested);
        }
        if from_outside != Expression::Truth(false) {
            out.trust("every call from outside meets the `Requires` of its function");
        }
        out.branch(
            from_outside,
            vec![Statement::Assume(formula.clone())],
            vec![Statement::Assert(formula.clone(), note)],
        );
        if let (Kind::Invariant, Some(given)) =
            (kind, annotation.gifts.iter().map(|gift| gift.source).collect())
        {
            let written = tree.text(argument).split_whitespace().join(" ");
            let text = format!("{written} ({}:{})", tree.sources[call.file].name, tree.line(call));
            self.hints.push(Hint { text, formula, given });
        }
        self.claims.push(claim);
        Ok(out.since(start))
    }

    /// Whether it is in a library or a free function.
    fn is_borrowed(&self, node: Node) -> bool {
        self.lowering.tree.contract_of(node).is_none_or(|it| it.word("contractKind") == "library")
    }

    /// That any key is listed, or has its old value.
    fn modifies(&mut self, call: Node<'t>) -> Checked<Expression> {
        let (lowering, arguments, mut old) = (&mut self.lowering, call.list("arguments"), Scope::default());
        old.is_old = true;
        let mapping = lowering.place(arguments[0], &old)?;
        let (Some(kind), true) =
            (mapping.key_type(&lowering.out), arguments[1].json["isInlineArray"] == true)
        else {
            return call.refuse("`Modifies` with keys that are not written as `[a, b]`");
        };
        let key = lowering.out.arbitrary("", &kind, call.span());
        let entry = mapping.index(&key).and_then(|entry| Some((entry.value_type(&lowering.out)?, entry)));
        let Some((content, entry)) = entry.filter(|_| !kind.is_bytes()) else {
            return call.refuse("`Modifies` of such a mapping");
        };
        let [before, after] =
            [&old, &Scope::default()].map(|it| entry.read(&content, lowering.storage(it)).single());
        arguments[1].list("components").into_iter().try_fold(before.equals(after), |formula, listed| {
            Ok(formula.or(lowering.converted(listed, &kind, &old)?.single().equals(key.single())))
        })
    }

    /// At its start, whether somebody else's call has led straight to it.
    fn is_from_outside(&self, function: Node<'t>) -> Checked<Expression> {
        let (tree, is_fresh) = (self.lowering.tree, Expression::from(self.is_fresh).is(1));
        if !tree.is_inherited(function) || tree.dispatched(function).id() != function.id() {
            return Ok(Expression::Truth(false));
        }
        if function.is_constructor() {
            return Ok(Expression::Truth(tree.main.contains(function)));
        }
        let names = function.variables("parameters").into_iter().map(Node::name).collect_vec();
        let alike =
            self.lowering.out.scene.members[0].contract.abi.function(function.name()).into_iter().flatten();
        let alike = alike.filter(|it| match function.word("functionSelector") {
            "" => it.inputs.iter().map(|input| input.name.as_str()).eq(names.iter().copied()),
            selector => format!("{:x}", it.selector()) == selector,
        });
        match (function.word("visibility"), alike.exactly_one()) {
            ("external", _) => Ok(is_fresh),
            ("public", Ok(only)) => Ok(is_fresh.and(Fact::Input.fact().has_selector(only.selector().0))),
            ("public", _) => function.get("parameters").refuse("`Requires` in an overload with these names"),
            _ => Ok(Expression::Truth(false)),
        }
    }

    /// The conditions of `assert`s that are only about the state come first.
    fn guesses(&mut self) -> Vec<(String, Expression)> {
        let Lowering { tree, annotations, .. } = self.lowering;
        let asserted = annotations
            .all
            .iter()
            .filter(|it| tree.is_inherited(it.call) && it.kind != Kind::ContractInvariant);
        let mut guesses = Vec::new();
        for condition in asserted.map(|it| it.call.list("arguments")[0]).filter(|it| it.type_name() == "bool")
        {
            let text = tree.text(condition).split_whitespace().join(" ");
            guesses.extend(self.lowering.single(condition, &Scope::at_rest()).map(|formula| (text, formula)));
        }
        let is_comparison = |node: &&Node| {
            node.kind() == "BinaryOperation"
                && value_type(**node) == Some(Type::Bool)
                && tree.is_inherited(**node)
        };
        let numbers =
            tree.nodes.iter().filter(is_comparison).flat_map(|node| node.parts()).filter_map(literal);
        let Lowering { out, sums, .. } = &mut self.lowering;
        guesses.extend(out.guesses(Some(sums), &numbers.unique().collect_vec()));
        guesses
    }

    fn watch(&mut self, Watched { events: [start, returns, end], .. }: &Watched) {
        let (Lowering { out, stack, sums, .. }, open) = (&mut self.lowering, self.open);
        let (stack, mut checks) = (*stack, |event| self.checks.remove(event).unwrap_or_default());
        let with = |table, (position, (sum, _)): (usize, (Variable, _))| {
            Operator::WithEntry.of([table, Expression::number(position), sum.into()])
        };
        let totals = sums.ghosts().into_iter().enumerate().fold(Operator::Empty.of([]), with);
        let balance = Operator::Balance.of([OWN.into()]);
        let kept =
            vec![Operator::Empty.of([]), Fact::Given.fact(), Expression::own_storage(), balance, totals];
        let count =
            |change: i8| Statement::Assign(open, Expression::from(open).plus(Expression::number(change)));
        let push = vec![Statement::Assign(stack, Expression::stacked(kept, stack.into())), count(1)];
        let stale = vec![Statement::Assign(self.is_fresh, Expression::number(0))];
        out.handle(Event::Mark(*start), [push, checks(start), stale].concat());
        let results = Expression::stacked(vec![Fact::Given.fact()], Expression::from(stack).without(1));
        out.handle(Event::Mark(*returns), vec![Statement::Assign(stack, results)]);
        let pop = vec![Statement::Assign(stack, Expression::from(stack).without(Kept::COUNT)), count(-1)];
        out.handle(Event::Mark(*end), [checks(end), pop].concat());
    }

    fn finish(mut self) -> Monitor {
        let annotations = self.lowering.annotations;
        annotations.watched.values().for_each(|watched| self.watch(watched));
        let Handlers {
            lowering: Lowering { mut out, stack, sums, .. },
            open,
            is_fresh,
            checks,
            claims,
            hints,
        } = self;
        checks.into_iter().for_each(|(event, check)| out.handle(Event::Mark(event), check));
        let ghosts = Ghosts { balanced: vec![stack, open, is_fresh], sums: sums.finish(&mut out) };
        let enter = out.apart(|out| {
            out.assign(stack, Expression::stacked(vec![open.into(), is_fresh.into()], stack.into()));
            out.assign(open, Expression::number(0));
            out.assign(is_fresh, Fact::IsOwnCall.fact().negated().flag());
        });
        let leave = out.apart(|out| {
            let what =
                "an end by `selfdestruct` or assembly, within a function whose start or end is annotated,";
            out.when(Expression::from(open).is(0).negated(), |out| out.refuse(what, None));
            out.assign(open, Expression::from(stack).item(0));
            out.assign(is_fresh, Expression::from(stack).item(1));
            out.assign(stack, Expression::from(stack).without(2));
        });
        let ends = if annotations.watched.is_empty() { Default::default() } else { [enter, leave] };
        Monitor { hints, ..out.monitor(claims, ghosts, ends) }
    }
}
