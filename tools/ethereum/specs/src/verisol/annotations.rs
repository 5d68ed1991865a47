//! Finds the annotations, and checks that each is where it can be.

use std::collections::{BTreeMap, HashMap};

use super::Checked;
use super::locals::{Gift, Moment};
use super::tree::{Node, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An `assert` that stays in the code.
    Plain,
    /// One that uses `Old` or `SumMapping`.
    Assert,
    Requires,
    Ensures,
    Modifies,
    Invariant,
    ContractInvariant,
}

pub struct Annotation<'t> {
    pub kind: Kind,
    pub call: Node<'t>,
    /// The function or modifier that it is in, or else the variable that it initialises.
    pub function: Node<'t>,
    /// The loop of an invariant.
    pub around: Option<Node<'t>>,
    /// The event at which it is checked, unless that is its function's start or end.
    pub event: usize,
    pub gifts: Vec<Gift>,
}

/// A function whose start and end are marked.
pub struct Watched<'t> {
    pub function: Node<'t>,
    /// Those of its start, of a return, and of its end after any modifiers.
    pub events: [usize; 3],
    pub parameters: Vec<Gift>,
    pub results: Vec<Gift>,
}

#[derive(Default)]
pub struct Annotations<'t> {
    pub all: Vec<Annotation<'t>>,
    /// By the function's id.
    pub watched: BTreeMap<i64, Watched<'t>>,
    /// By the id of an expression whose value the code gives, when it does, and under which number.
    pub given: HashMap<i64, (Moment, usize)>,
    events: usize,
}

impl Kind {
    pub fn word(self) -> String {
        match self {
            Kind::Plain | Kind::Assert => "assert".to_owned(),
            other => format!("{other:?}"),
        }
    }

    pub fn is_at_end(self) -> bool {
        matches!(self, Kind::Ensures | Kind::Modifies)
    }

    fn of(node: Node) -> Option<Kind> {
        if node.kind() == "FunctionCall" && node.get("expression").type_id().starts_with("t_function_assert")
        {
            let is_plain = node.all().iter().all(|part| part.annotation().is_none());
            return Some(if is_plain { Kind::Plain } else { Kind::Assert });
        }
        let (name, kinds) =
            (node.annotation()?, [Kind::Requires, Kind::Ensures, Kind::Modifies, Kind::Invariant]);
        kinds.into_iter().chain([Kind::ContractInvariant]).find(|kind| kind.word() == name)
    }
}

impl<'t> Annotations<'t> {
    pub fn find(tree: &Tree<'t>) -> Checked<Annotations<'t>> {
        let mut found = Annotations::default();
        for &node in tree.nodes.iter().filter(|node| !tree.is_in_library(**node)) {
            if let Some(kind) = Kind::of(node) {
                found.add(tree, kind, node)?;
            } else if matches!(node.kind(), "Identifier" | "MemberAccess") {
                check_use(tree, node)?;
            }
        }
        Ok(found)
    }

    fn event(&mut self) -> usize {
        self.events += 1;
        self.events
    }

    fn add(&mut self, tree: &Tree<'t>, kind: Kind, call: Node<'t>) -> Checked<()> {
        let (word, around) = (kind.word(), tree.around(call).collect::<Vec<_>>());
        let is_member = |node: &&Node| ["FunctionDefinition", "ModifierDefinition"].contains(&node.kind());
        let function = around.iter().find(is_member).copied().unwrap_or(around[0]);
        let owner = match around[..] {
            [statement, block, owner, ..] if statement.kind() == "ExpressionStatement" => {
                Some(if block.kind() == "Block" { owner } else { block })
            }
            _ => None,
        };
        let is_loop = |node: &Node| {
            ["WhileStatement", "DoWhileStatement", "ForStatement"].contains(&node.kind())
                && node.get("body").range().contains(&call.range().start)
        };
        match kind {
            Kind::Plain => {}
            Kind::Assert if around[0].kind() == "ExpressionStatement" => {}
            Kind::Invariant if owner.as_ref().is_some_and(is_loop) => {}
            Kind::Invariant => return call.error("`Invariant` must be a statement of the body of a loop"),
            _ if owner.is_some_and(|it| it.kind() == "FunctionDefinition") => {}
            _ => return call.error(format!("`{word}` must be a statement of the body of a function")),
        }
        if call.list("arguments").len() != 1 + usize::from(kind == Kind::Modifies) {
            return call.refuse(&format!("`{word}` with these arguments"));
        }
        let (around, event) = (owner.filter(|_| kind == Kind::Invariant), self.event());
        let mut annotation = Annotation { kind, call, function, around, event, gifts: Vec::new() };
        let has_old = call.all().into_iter().find(|part| part.annotation() == Some("Old"));
        match (kind, has_old) {
            (Kind::Requires | Kind::ContractInvariant, Some(old)) => {
                return old.error(format!("`Old` has no meaning in `{word}`"));
            }
            (Kind::Requires | Kind::Ensures | Kind::Modifies, _) | (_, Some(_)) => {
                self.watch(tree, &annotation)?
            }
            _ => {}
        }
        if kind != Kind::Plain {
            self.find_locals(tree, &mut annotation)?;
        }
        self.all.push(annotation);
        Ok(())
    }

    fn watch(&mut self, tree: &Tree<'t>, &Annotation { function, call, .. }: &Annotation<'t>) -> Checked<()> {
        if function.kind() != "FunctionDefinition" || tree.contract_of(function).is_none() {
            return call.refuse("a condition on the start or end of a modifier or a free function");
        }
        if !self.watched.contains_key(&function.id()) {
            let events = [(); 3].map(|()| self.event());
            let watched = Watched { function, events, parameters: Vec::new(), results: Vec::new() };
            self.watched.insert(function.id(), watched);
        }
        Ok(())
    }
}

/// A function of the library must not be left in the code.
fn check_use(tree: &Tree, node: Node) -> Checked<()> {
    let Some(function) = tree.declaration(node).filter(|it| tree.is_in_library(*it)) else { return Ok(()) };
    let is_called = tree.around(node).next().is_some_and(|call| call.annotation() == Some(function.name()));
    let name = format!("`VeriSol.{}`", function.name());
    match tree.around(node).any(|outer| Kind::of(outer).is_some_and(|kind| kind != Kind::Plain)) {
        true if is_called => Ok(()),
        false if is_called && ["Old", "SumMapping"].contains(&function.name()) => {
            node.error(format!("{name} can be used only in an annotation or an `assert`"))
        }
        _ => node.refuse(&format!("this use of {name}")),
    }
}
