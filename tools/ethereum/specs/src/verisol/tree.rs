//! solc's syntax trees, and the contract in them that is verified.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use itertools::Itertools;
use kcore::{Diagnostic, FileId, Sources, Span};
use serde_json::Value as Json;

use super::Checked;

/// The library whose functions are annotations.
const LIBRARY: &str = "VeriSol";

#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub json: &'t Json,
    pub file: FileId,
}

pub struct Tree<'t> {
    pub sources: &'t Sources,
    /// In the order of the sources, each before its parts.
    pub nodes: Vec<Node<'t>>,
    pub main: Node<'t>,
    by_id: HashMap<i64, Node<'t>>,
    /// By address, since the nodes of assembly have no ids.
    parents: HashMap<*const Json, Node<'t>>,
}

impl<'t> Node<'t> {
    pub fn get(self, field: &str) -> Node<'t> {
        Node { json: &self.json[field], ..self }
    }

    pub fn list(self, field: &str) -> Vec<Node<'t>> {
        self.json[field].as_array().into_iter().flatten().map(|json| Node { json, ..self }).collect()
    }

    pub fn word(self, field: &str) -> &'t str {
        self.json[field].as_str().unwrap_or_default()
    }

    pub fn exists(self) -> bool {
        !self.json.is_null()
    }

    pub fn kind(self) -> &'t str {
        self.word("nodeType")
    }

    pub fn name(self) -> &'t str {
        self.word("name")
    }

    pub fn id(self) -> i64 {
        self.json["id"].as_i64().unwrap_or(-1)
    }

    /// As the source would write it, with any location.
    pub fn type_name(self) -> &'t str {
        self.get("typeDescriptions").word("typeString")
    }

    pub fn type_id(self) -> &'t str {
        self.get("typeDescriptions").word("typeIdentifier")
    }

    pub fn range(self) -> Range<usize> {
        let mut numbers = self.word("src").split(':').map(|number| number.parse().unwrap_or(0));
        let (start, length): (usize, usize) = numbers.next_tuple().unwrap_or_default();
        start..start + length
    }

    pub fn span(self) -> Span {
        Span::new(self.file, self.range())
    }

    pub fn contains(self, other: Node) -> bool {
        let (own, others) = (self.range(), other.range());
        self.file == other.file && own.start <= others.start && others.end <= own.end
    }

    /// In the order of the source.
    pub fn parts(self) -> Vec<Node<'t>> {
        let fields = self.json.as_object().into_iter().flat_map(|fields| fields.values());
        let items =
            fields.flat_map(|field| field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice));
        let nodes = items.map(|json| Node { json, ..self }).filter(|node| !node.kind().is_empty());
        nodes.sorted_by_key(|node| node.range().start).collect()
    }

    /// It, and then all that it is made of.
    pub fn all(self) -> Vec<Node<'t>> {
        let (mut found, mut waiting) = (Vec::new(), vec![self]);
        while let Some(node) = waiting.pop() {
            found.push(node);
            waiting.extend(node.parts().into_iter().rev());
        }
        found
    }

    /// Those of a function, or with `returnParameters` its results.
    pub fn variables(self, field: &str) -> Vec<Node<'t>> {
        self.get(field).list("parameters")
    }

    pub fn is_constructor(self) -> bool {
        self.word("kind") == "constructor" || self.json["isConstructor"] == true
    }

    /// The name of the annotation that it calls, if it does.
    pub fn annotation(self) -> Option<&'t str> {
        let callee = self.get("expression");
        let owner = callee.get("expression").type_name().strip_prefix("type(library ")?;
        (self.kind() == "FunctionCall" && owner.strip_suffix(')') == Some(LIBRARY))
            .then(|| callee.word("memberName"))
    }

    pub fn error<T>(self, message: impl Into<String>) -> Checked<T> {
        Err(Diagnostic::error(message).at(self.span()))
    }

    /// `what` is the subject of "is not supported".
    pub fn refuse<T>(self, what: &str) -> Checked<T> {
        self.error(format!("{what} is not supported"))
    }
}

impl<'t> Tree<'t> {
    /// Without a `name`, `file` must have just one contract that can be deployed and is no base of another.
    pub fn new(
        units: Vec<(FileId, &'t Json)>,
        sources: &'t Sources,
        file: &Path,
        name: Option<&str>,
    ) -> Checked<Tree<'t>> {
        if units.iter().any(|(_, json)| json["nodeType"] != "SourceUnit") {
            return Err(Diagnostic::error("the compiler gave no syntax tree"));
        }
        let nodes = units.into_iter().flat_map(|(file, json)| Node { json, file }.all()).collect_vec();
        let by_id = nodes.iter().filter_map(|node| Some((node.json["id"].as_i64()?, *node))).collect();
        let children = |node: &Node<'t>| {
            node.parts().into_iter().map(|part| (std::ptr::from_ref(part.json), *node)).collect_vec()
        };
        let parents = nodes.iter().flat_map(children).collect();
        let whole = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let is_in_file = |node: &Node| whole.ends_with(&sources[node.file].name);
        let contracts =
            nodes.iter().copied().filter(|node| node.word("contractKind") == "contract").collect_vec();
        let is_base = |node: &Node| {
            let mut bases =
                contracts.iter().flat_map(|it| it.list("linearizedBaseContracts").into_iter().skip(1));
            bases.any(|base| *base.json == node.id())
        };
        let mut found = contracts.clone();
        found.retain(|node| match name {
            Some(name) => node.name() == name,
            None => is_in_file(node) && node.json["abstract"] != true && !is_base(node),
        });
        if found.len() > 1 {
            found.retain(is_in_file);
        }
        let names = found.iter().map(|node| format!("`{}`", node.name())).join(", ");
        match (&found[..], name) {
            (&[main], _) => Ok(Tree { sources, nodes, main, by_id, parents }),
            (_, Some(name)) => {
                Err(Diagnostic::error(format!("there is no one contract `{}`", name.escape_debug())))
            }
            ([], None) => Err(Diagnostic::error(format!("{} has no contract to deploy", file.display()))),
            (_, None) => Err(Diagnostic::error(format!("{} has several contracts", file.display()))
                .note(format!("choose one of {names} with `--contract`"))),
        }
    }

    pub fn text(&self, node: Node) -> &'t str {
        self.sources[node.file].text.get(node.range()).unwrap_or_default()
    }

    pub fn line(&self, node: Node) -> usize {
        self.sources[node.file].text.bytes().take(node.range().start).filter(|&byte| byte == b'\n').count()
            + 1
    }

    /// What a name or a member refers to.
    pub fn declaration(&self, node: Node) -> Option<Node<'t>> {
        self.by_id.get(&node.json["referencedDeclaration"].as_i64()?).copied()
    }

    /// Those that it is within, from the innermost.
    pub fn around(&self, node: Node) -> impl Iterator<Item = Node<'t>> {
        let parent = |node: &Node| self.parents.get(&std::ptr::from_ref(node.json)).copied();
        std::iter::successors(parent(&node), move |node| parent(node))
    }

    pub fn contract_of(&self, node: Node) -> Option<Node<'t>> {
        self.around(node).find(|it| it.kind() == "ContractDefinition")
    }

    pub fn is_in_library(&self, node: Node) -> bool {
        self.contract_of(node).is_some_and(|it| it.name() == LIBRARY && it.word("contractKind") == "library")
    }

    /// The verified contract, and then those that it inherits.
    pub fn bases(&self) -> Vec<Node<'t>> {
        let ids = self.main.list("linearizedBaseContracts");
        ids.iter().filter_map(|id| self.by_id.get(&id.json.as_i64()?).copied()).collect()
    }

    pub fn is_inherited(&self, node: Node) -> bool {
        self.bases().iter().any(|base| base.contains(node))
    }

    /// The function or public variable that overrides this one in the verified contract, or else itself.
    pub fn dispatched(&self, function: Node<'t>) -> Node<'t> {
        let types = |node: Node<'t>| {
            let plain = |it: Node| it.type_name().replace(" calldata", " memory");
            node.variables("parameters").into_iter().map(plain).collect_vec()
        };
        let overrides = |other: &Node<'t>| {
            other.name() == function.name()
                && other.word("kind") == function.word("kind")
                && types(*other) == types(function)
        };
        let is_virtual = self.is_inherited(function) && !function.is_constructor();
        let mut members = self.bases().into_iter().flat_map(|base| base.list("nodes"));
        members.find(overrides).filter(|_| is_virtual).unwrap_or(function)
    }
}
