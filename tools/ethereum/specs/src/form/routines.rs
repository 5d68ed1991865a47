//! Functions as their sources define them, and the way in which unoptimised code passes values to internal ones.

use alloy_primitives::hex;
use kcore::Span;
use kite_solidity::{Contract, Section, SourceRange};
use serde_json::Value as Json;

use super::{Builder, Expression, Scene, Statement, Type, Value, Variable, two_to};

/// Where memory holds the start of its free part.
const FREE_POINTER: usize = 64;
/// How many words of the stack a handler is told of.
const VISIBLE: usize = 17;

/// A function in a syntax tree.
pub(super) struct Definition {
    path: String,
    /// Its contract, unless it is free.
    owner: String,
    is_in_library: bool,
    node: Json,
}

pub struct Routine<'s> {
    pub owner: &'s str,
    pub is_in_library: bool,
    pub parameters: Vec<Passed>,
    pub results: Vec<Passed>,
    /// That of a public or external one.
    pub selector: Option<[u8; 4]>,
    pub path: &'s str,
    range: SourceRange,
}

/// A parameter or a result.
pub struct Passed {
    /// `None` if no specification has it.
    pub kind: Option<Type>,
    /// Its type as the source writes it, by [`bare_type`].
    pub written: String,
    pub way: Way,
    /// How many it takes on the stack.
    words: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Stack,
    Memory,
    Calldata,
    Storage,
}

/// The facts that the handler of a jump starts with. The stack follows, from its top.
#[derive(Clone, Copy)]
pub enum Entered {
    Account,
    Sender,
    Value,
    Memory,
    Input,
}

/// The name of a type without the words that solc adds to it, and without the contract that declares it.
pub fn bare_type(text: &str) -> String {
    const ADDED: [&str; 9] =
        ["struct", "contract", "enum", "payable", "storage", "pointer", "ref", "memory", "calldata"];
    let words = text.split(' ').filter(|word| !ADDED.contains(word));
    words.filter_map(|word| word.rsplit('.').next()).collect()
}

impl Entered {
    pub fn fact(self) -> Expression {
        Variable::Local(self as u32).into()
    }

    fn word(depth: usize) -> Expression {
        Variable::Local(Entered::Input as u32 + 1 + depth as u32).into()
    }
}

impl Definition {
    pub(super) fn all_in(path: &str, unit: &Json) -> Vec<Definition> {
        let children = |node| Json::as_array(node).into_iter().flatten();
        let owners = [unit].into_iter().chain(children(&unit["nodes"]));
        let members = owners.flat_map(|owner| children(&owner["nodes"]).map(move |node| (owner, node)));
        let definition = |(owner, node): (&Json, &Json)| {
            let heading = node.as_object().into_iter().flatten().filter(|(key, _)| *key != "body");
            Definition {
                path: path.to_owned(),
                owner: owner["name"].as_str().unwrap_or_default().to_owned(),
                is_in_library: owner["contractKind"] == "library",
                node: heading.map(|(key, value)| (key.clone(), value.clone())).collect(),
            }
        };
        members.filter(|(_, node)| node["nodeType"] == "FunctionDefinition").map(definition).collect()
    }
}

impl Scene<'_> {
    /// Without the syntax trees there are none.
    pub fn routines(&self, name: &str) -> Vec<Routine<'_>> {
        let list = |node: &Json| {
            node["parameters"].as_array().map(|all| all.iter().map(|it| self.passed(it)).collect())
        };
        let named = self.functions.iter().filter(|it| it.node["name"] == name);
        let routines = named.filter_map(|Definition { path, owner, is_in_library, node }| {
            Some(Routine {
                owner,
                is_in_library: *is_in_library,
                parameters: list(&node["parameters"])?,
                results: list(&node["returnParameters"])?,
                selector: node["functionSelector"].as_str().and_then(|it| hex::decode_to_array(it).ok()),
                path,
                range: SourceRange::parse(node["src"].as_str()?)?,
            })
        });
        routines.collect()
    }

    pub fn has_syntax_trees(&self) -> bool {
        !self.functions.is_empty()
    }

    pub fn is_library(&self, contract: &Contract) -> bool {
        self.functions
            .iter()
            .any(|it| it.is_in_library && it.owner == contract.name && it.path == contract.path)
    }

    fn passed(&self, node: &Json) -> Passed {
        let way = match node["storageLocation"].as_str() {
            Some("memory") => Way::Memory,
            Some("calldata") => Way::Calldata,
            Some("storage") => Way::Storage,
            _ => Way::Stack,
        };
        let (name, text) =
            (&node["typeName"], node["typeDescriptions"]["typeString"].as_str().unwrap_or_default());
        let has_length =
            way == Way::Calldata && (text.ends_with("[]") || ["bytes", "string"].contains(&text));
        let has_address = name["nodeType"] == "FunctionTypeName" && name["visibility"] == "external";
        Passed {
            written: bare_type(node["typeDescriptions"]["typeString"].as_str().unwrap_or_default()),
            kind: self.written(name, 0),
            way,
            words: 1 + usize::from(has_length || has_address),
        }
    }
}

impl Routine<'_> {
    /// Its position in some unoptimised code.
    pub fn entry(&self, contract: &Contract, section: Section) -> Option<usize> {
        contract.entry(section, self.path, self.range)
    }

    /// `None` if one is of a type that no specification has.
    pub fn result_type(&self) -> Option<Type> {
        self.results.iter().map(|it| it.kind.clone()).collect::<Option<Vec<_>>>().map(Type::tuple)
    }

    fn words(&self) -> usize {
        self.parameters.iter().map(|it| it.words).sum()
    }
}

impl Type {
    /// Whether a value lies in memory as the ABI encodes it.
    fn is_flat(&self) -> bool {
        let is_word = |kind: &Type| kind.is_number() || *kind == Type::Bool;
        match self {
            Type::Array(item) => is_word(item),
            _ => self.is_bytes() || self.parts().is_some_and(|parts| parts.iter().all(|it| is_word(it.1))),
        }
    }

    /// The value of a type of one word, which may have stray bits.
    pub fn from_word(&self, word: Expression) -> Expression {
        match *self {
            Type::FixedBytes(size) => word.over(two_to(8 * (32 - size))),
            Type::Address => word.modulo(two_to(160)),
            Type::Unsigned(bits @ ..256) => word.modulo(two_to(bits)),
            _ => self.read(word),
        }
    }
}

impl Builder<'_> {
    /// In the handler of a jump to it. `None` for one that cannot be read.
    pub fn routine_arguments(&mut self, routine: &Routine, span: Span) -> Vec<Option<Value>> {
        let mut depth = routine.words();
        let argument = |passed: &Passed| {
            depth -= passed.words;
            let kind = passed.kind.as_ref().filter(|_| depth + passed.words <= VISIBLE)?;
            let (top, input) = (Entered::word(depth), Entered::Input.fact());
            match (passed.way, kind) {
                (Way::Stack, _) => Some(Value::new(kind.clone(), kind.from_word(top))),
                (Way::Storage, _) => None,
                _ if !kind.is_flat() => None,
                (Way::Memory, _) => Some(self.decode(&Entered::Memory.fact(), top, kind, span)),
                (_, Type::Bytes | Type::Text | Type::Array(_)) => {
                    let size = top.times(if kind.is_bytes() { 1 } else { 32 });
                    Some(Value::new(kind.clone(), input.slice(Entered::word(depth + 1), size)))
                }
                _ => Some(self.decode(&input, top, kind, span)),
            }
        };
        routine.parameters.iter().map(argument).collect()
    }

    /// Ends the handler of a jump to it. The results are a tuple.
    pub fn routine_return(&mut self, routine: &Routine, results: &Value, span: Span) {
        let free = Entered::Memory.fact().number_at(Expression::number(FREE_POINTER), 32);
        let (mut data, mut words) = (Expression::NO_BYTES, Vec::new());
        for (passed, result) in routine.results.iter().zip(results.parts()) {
            match passed.way {
                Way::Stack => words.push(result.encoding().number_at(Expression::number(0), 32)),
                Way::Memory if result.kind.is_flat() => {
                    words.push(free.clone().plus(data.clone().length()));
                    data = data.followed_by(result.encoding());
                }
                _ => self.refuse(
                    &format!("a summary of an internal function that gives this `{}`", result.kind),
                    span,
                ),
            }
        }
        self.emit(Statement::Return(routine.words(), [vec![free, data], words].concat()));
    }
}
