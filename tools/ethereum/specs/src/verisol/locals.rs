//! The parts of an annotation that only the code can evaluate: parameters, local variables and what they point to.
//!
//! Evaluating one must never revert, or a mark would hide runs of the real code.

use super::Checked;
use super::annotations::{Annotation, Annotations, Kind};
use super::tree::{Node, Tree};
use crate::form::{Given, Type};

/// One more number is the mark's own.
pub const MOST_GIFTS: usize = 63;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    Return,
    /// Where the annotation is checked.
    Now,
}

/// A value that a mark gives, as Solidity.
#[derive(PartialEq)]
pub struct Gift {
    /// A `uint256`, or a `bool`.
    pub text: String,
    pub is_truth: bool,
    /// That its indices are in range. If not, it is 0.
    pub guards: Vec<String>,
    pub source: Option<Given>,
}

/// The type of an expression whose value fits a word. An enum is a small number.
pub fn value_type(node: Node) -> Option<Type> {
    match node.type_name().split_once(' ') {
        _ if node.type_name().contains(['[', '(']) => None,
        Some(("contract" | "address", _)) => Some(Type::Address),
        Some(("enum", _)) => Some(Type::Unsigned(8)),
        _ => Type::elementary(node.type_name()).filter(|kind| !kind.is_bytes()),
    }
}

/// The local variable that a chain of members and indices starts from.
fn root<'t>(tree: &Tree<'t>, node: Node<'t>) -> Option<Node<'t>> {
    match node.kind() {
        "Identifier" => tree
            .declaration(node)
            .filter(|it| it.kind() == "VariableDeclaration")
            .filter(|it| it.json["stateVariable"] != true && it.json["constant"] != true),
        "IndexAccess" => root(tree, node.get("baseExpression")),
        "MemberAccess" if value_type(node.get("expression")).is_none() => root(tree, node.get("expression")),
        _ => None,
    }
}

impl<'t> Annotations<'t> {
    pub(super) fn find_locals(&mut self, tree: &Tree<'t>, annotation: &mut Annotation<'t>) -> Checked<()> {
        let mut waiting: Vec<_> =
            annotation.call.list("arguments").into_iter().map(|it| (it, false)).collect();
        while let Some((node, is_old)) = waiting.pop() {
            if root(tree, node).is_none() {
                let is_old = is_old || node.annotation() == Some("Old");
                waiting.extend(node.parts().into_iter().rev().map(|part| (part, is_old)));
                continue;
            }
            let (moment, gift) = (moment(tree, annotation, node, is_old)?, gift(tree, node)?);
            let gifts = match (moment, self.watched.get_mut(&annotation.function.id())) {
                (Moment::Start, Some(watched)) => &mut watched.parameters,
                (Moment::Return, Some(watched)) => &mut watched.results,
                _ => &mut annotation.gifts,
            };
            let number = gifts.iter().position(|other| *other == gift).unwrap_or(gifts.len());
            gifts.extend((number == gifts.len()).then_some(gift));
            if number == MOST_GIFTS {
                return node.refuse(&format!("a use of more than {MOST_GIFTS} local values at once"));
            }
            self.given.insert(node.id(), (moment, number));
        }
        Ok(())
    }
}

/// When the code is to give it. All the variables in it must agree on that.
fn moment<'t>(tree: &Tree<'t>, annotation: &Annotation<'t>, node: Node<'t>, is_old: bool) -> Checked<Moment> {
    let &Annotation { kind, function, around, .. } = annotation;
    let (word, mut moments) = (kind.word(), Vec::new());
    for name in node.all().into_iter().filter(|part| part.kind() == "Identifier") {
        let Some(variable) = root(tree, name) else { continue };
        let (is_among, text) = (|field| function.get(field).contains(variable), name.name());
        let is_stored = name.type_id().contains("_storage") || name.type_id().starts_with("t_mapping");
        let is_shadowed = || {
            function
                .get("body")
                .all()
                .iter()
                .any(|it| it.kind() == "VariableDeclaration" && it.name() == text)
        };
        let is_key = || {
            let mut outer = tree.around(name).take_while(|it| it.annotation() != Some("Old"));
            outer.any(|it| it.kind() == "IndexAccess" && it.get("indexExpression").contains(name))
        };
        let is_given_to_modifier = || {
            let mut parts = function.list("modifiers").into_iter().flat_map(|it| it.all());
            parts.any(|it| tree.declaration(it).is_some_and(|it| it.id() == variable.id()))
        };
        moments.push(match kind {
            Kind::ContractInvariant => return name.error(format!("`{text}` is not a state variable")),
            _ if is_stored && (is_old || kind.is_at_end()) => {
                return name.refuse("a pointer to storage in `Old`, `Ensures` or `Modifies`");
            }
            _ if is_old && !is_among("parameters") && !is_key() => {
                return name.refuse("`Old` of a local variable or a result, but for an index,");
            }
            Kind::Requires | Kind::Ensures | Kind::Modifies if is_among("parameters") => Moment::Start,
            Kind::Ensures | Kind::Modifies if is_among("returnParameters") && is_given_to_modifier() => {
                return name.refuse("a result that the arguments of a modifier use");
            }
            Kind::Ensures | Kind::Modifies
                if is_among("returnParameters")
                    && name.type_id().contains("_memory")
                    && !function.list("modifiers").is_empty() =>
            {
                return name.refuse("a result in memory, which a modifier may still change,");
            }
            Kind::Ensures | Kind::Modifies if is_among("returnParameters") && !is_shadowed() => {
                Moment::Return
            }
            Kind::Requires | Kind::Ensures | Kind::Modifies => {
                return name.error(format!("`{word}` cannot use `{text}`, which is local to the body"));
            }
            _ if around.is_some_and(|it| it.get("body").contains(variable)) => {
                return name.error(format!("`{text}` does not exist at the head of the loop"));
            }
            _ if is_old && is_among("parameters") => Moment::Start,
            _ if is_old && value_type(name).is_none() => {
                return name.refuse("`Old` of a local array or struct");
            }
            _ => Moment::Now,
        });
    }
    match moments.iter().all(|moment| *moment == moments[0]) {
        true => Ok(moments[0]),
        false => node.refuse("an index that is not known when the array is"),
    }
}

fn gift<'t>(tree: &Tree<'t>, node: Node<'t>) -> Checked<Gift> {
    let written = |node| tree.text(node).to_owned();
    let Some(kind) = value_type(node) else {
        return node.refuse(&format!("a value of type `{}` in an annotation", node.type_name()));
    };
    let (mut guards, mut part) = (Vec::new(), node);
    while part.kind() != "Identifier" {
        let (index, is_index) = (part.get("indexExpression"), part.kind() == "IndexAccess");
        let whole = part.get(if is_index { "baseExpression" } else { "expression" });
        let is_word = matches!(kind, Type::Unsigned(256) | Type::Signed(256) | Type::FixedBytes(32));
        if whole.type_id().contains("_calldata") && !(is_word && whole.kind() == "Identifier") {
            return part.refuse("a part of calldata that its decoder may reject");
        }
        let is_plain =
            index.kind() == "Literal" || (index.kind() == "Identifier" && root(tree, index).is_some());
        if is_index && !is_plain && written(index) != "msg.sender" {
            return index.refuse("an index into a local variable, unless it is one itself or a number,");
        }
        if is_index && !whole.type_id().starts_with("t_mapping") {
            guards.insert(0, format!("{} < {}.length", written(index), written(whole)));
        }
        part = whole;
    }
    let (array, text) = (node.get("expression"), written(node));
    let is_length = node.word("memberName") == "length" && array.kind() == "Identifier";
    let source = match node.kind() {
        "Identifier" => Some(Given::Word),
        _ if is_length && array.type_id().contains("_calldata") => Some(Given::Word),
        _ => (is_length && array.type_id().contains("_memory")).then_some(Given::Pointee),
    };
    let text = match kind {
        Type::Bool => text,
        Type::Address => format!("uint256(uint160(address({text})))"),
        Type::Signed(_) => format!("uint256(int256({text}))"),
        Type::FixedBytes(size) => format!("uint256(uint{}({text}))", 8 * size),
        _ => format!("uint256({text})"),
    };
    Ok(Gift { text, is_truth: kind == Type::Bool, guards, source })
}
