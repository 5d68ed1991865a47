//! The types of the contract ABI, as far as they decide which encodings are well formed.

use std::sync::LazyLock;

use alloy_dyn_abi::DynSolType;
use alloy_json_abi::{Function, Param, StateMutability};
use kite_solidity::Contract;
use regex::Regex;

/// The bytes at the start of an input that name its function.
pub const SELECTOR: usize = 4;

/// The declaration of an enum, once comments and strings are gone.
static ENUM: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\benum\s+([\w$]+)\s*\{([\w$\s,]*)\}"));
/// These are found in one pass, since each may hold what would open another.
static COMMENT_OR_STRING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)//[^\n\r]*|/\*.*?\*/|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"#));

pub enum Type {
    Word(Range),
    /// Or a string.
    Bytes,
    Array(Box<Type>),
    FixedArray(Box<Type>, usize),
    Tuple(Vec<(String, Type)>),
}

/// The values that a word can have.
#[derive(Clone, Copy)]
pub enum Range {
    Unsigned {
        bits: usize,
    },
    Signed {
        bits: usize,
    },
    Enum {
        members: usize,
    },
    /// So many bytes, and then zeros.
    Left {
        bytes: usize,
    },
}

impl Type {
    /// One with no name is given its number. The sizes of enums come from the sources of `declarations`.
    pub fn fields(
        parameters: &[Param],
        declarations: Option<&Contract>,
    ) -> Result<Vec<(String, Type)>, String> {
        let field = |(index, parameter): (usize, &Param)| {
            let name = if parameter.name.is_empty() { format!("_{index}") } else { parameter.name.clone() };
            let kind = DynSolType::parse(&parameter.selector_type()).map_err(|error| error.to_string())?;
            Ok((name, Type::of(&kind, parameter, declarations)?))
        };
        parameters.iter().enumerate().map(field).collect()
    }

    /// `kind` is that of the parameter, or of its items.
    fn of(kind: &DynSolType, parameter: &Param, declarations: Option<&Contract>) -> Result<Type, String> {
        let inner = |item| Type::of(item, parameter, declarations).map(Box::new);
        Ok(Type::Word(match *kind {
            DynSolType::Bytes | DynSolType::String => return Ok(Type::Bytes),
            DynSolType::Array(ref item) => return inner(item).map(Type::Array),
            DynSolType::FixedArray(ref item, length) => return Ok(Type::FixedArray(inner(item)?, length)),
            DynSolType::Tuple(_) | DynSolType::CustomStruct { .. } => {
                return Type::fields(&parameter.components, declarations).map(Type::Tuple);
            }
            DynSolType::Bool => Range::Unsigned { bits: 1 },
            DynSolType::Address => Range::Unsigned { bits: 160 },
            DynSolType::Uint(bits) => declarations
                .and_then(|contract| members(parameter, contract))
                .map_or(Range::Unsigned { bits }, |members| Range::Enum { members }),
            DynSolType::Int(bits) => Range::Signed { bits },
            DynSolType::FixedBytes(bytes) => Range::Left { bytes },
            DynSolType::Function => Range::Left { bytes: 24 },
        }))
    }

    /// The range of each word, if the size is fixed.
    pub fn words(&self) -> Option<Vec<Range>> {
        match self {
            Type::Word(range) => Some(vec![*range]),
            Type::Bytes | Type::Array(_) => None,
            Type::FixedArray(item, length) => Some(item.words()?.repeat(*length)),
            Type::Tuple(fields) => {
                Some(fields.iter().map(|(_, field)| field.words()).collect::<Option<Vec<_>>>()?.concat())
            }
        }
    }

    /// About how many words it has, if each array has so many items.
    pub fn size(&self, items: usize) -> usize {
        match self {
            Type::Word(_) | Type::Bytes => 1,
            Type::Array(item) => item.size(items).saturating_mul(items),
            Type::FixedArray(item, length) => item.size(items).saturating_mul(*length),
            Type::Tuple(fields) => {
                fields.iter().map(|(_, field)| field.size(items)).fold(0, usize::saturating_add)
            }
        }
    }
}

/// Whether it is declared `pure` or `view`.
pub fn only_reads(function: &Function) -> bool {
    matches!(function.state_mutability, StateMutability::Pure | StateMutability::View)
}

/// The size of the largest enum with the name of this parameter's type. It is looked for in the text of the sources,
/// since forge writes no syntax trees by default. They must all be there, or only a smaller namesake might be found.
fn members(parameter: &Param, contract: &Contract) -> Option<usize> {
    let name = parameter.internal_type.as_ref()?.as_enum()?.1.split('[').next()?;
    contract.complete_sources()?.iter().filter_map(|source| largest_enum(name, &source.text)).max()
}

fn largest_enum(name: &str, source: &str) -> Option<usize> {
    let code = COMMENT_OR_STRING.replace_all(source.contains(name).then_some(source)?, " ");
    let named = ENUM.captures_iter(&code).filter(|found| &found[1] == name);
    named.map(|found| found[2].split(',').count()).max()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is well formed")
}
