//! Writes the input of a call as Solidity statements that need no type from the project.

use alloy_dyn_abi::{DynSolType, DynSolValue, JsonAbiExt, Specifier};
use alloy_json_abi::{Function, Param};
use alloy_primitives::hex;
use itertools::Itertools;

use crate::report::{number, string};

/// Solidity's stack holds no more local variables beside those of an encoder.
const MOST_ARGUMENTS: usize = 7;
/// A longer input is written in hexadecimal.
const LONGEST_INPUT: usize = 4096;

/// The structs that some statements use. Each is named after its index.
#[derive(Default)]
pub struct Structs(Vec<String>);

impl Structs {
    pub fn declarations(&self) -> impl Iterator<Item = String> {
        self.0.iter().enumerate().map(|(index, members)| format!("struct KiteStruct{index} {{ {members} }}"))
    }

    /// The statements to run first, and an expression for the input.
    pub fn input(&mut self, function: Option<&Function>, input: &[u8]) -> (Vec<String>, String) {
        let typed = function
            .filter(|function| function.inputs.len() <= MOST_ARGUMENTS && input.len() <= LONGEST_INPUT);
        typed
            .and_then(|function| self.arguments(function, input))
            .unwrap_or_else(|| (Vec::new(), bytes(input)))
    }

    /// `None` unless `input` is just what Solidity would encode, which it is not with a string that is not UTF-8.
    fn arguments(&mut self, function: &Function, input: &[u8]) -> Option<(Vec<String>, String)> {
        let values = function.abi_decode_input(input.get(4..)?).ok()?;
        function
            .abi_encode_input(&values)
            .ok()
            .filter(|encoded| encoded == input && values.iter().all(fits))?;
        let (mut statements, mut arguments) = (Vec::new(), vec![string(function.signature().as_bytes())]);
        for ((parameter, name), value) in function.inputs.iter().zip(names(&function.inputs)).zip(&values) {
            let (kind, fields) = (parameter.resolve().ok()?, &parameter.components[..]);
            let place = if value.is_word() { "" } else { " memory" };
            let declaration = format!("{}{place} {name}", self.type_name(&kind, fields));
            statements.push(match self.expression(&kind, fields, value) {
                Some(expression) => format!("{declaration} = {expression};"),
                None => format!("{declaration};"),
            });
            self.fill(&name, &kind, fields, value, &mut statements);
            arguments.push(name);
        }
        Some((statements, format!("abi.encodeWithSignature({})", arguments.join(", "))))
    }

    fn type_name(&mut self, kind: &DynSolType, fields: &[Param]) -> String {
        match kind {
            DynSolType::Array(item) => format!("{}[]", self.type_name(item, fields)),
            DynSolType::FixedArray(item, length) => format!("{}[{length}]", self.type_name(item, fields)),
            DynSolType::Tuple(kinds) | DynSolType::CustomStruct { tuple: kinds, .. } => {
                let members = kinds.iter().zip(fields).zip(names(fields));
                let members = members
                    .map(|((kind, field), name)| {
                        format!("{} {name};", self.type_name(kind, &field.components))
                    })
                    .join(" ");
                let index = self.0.iter().position(|known| *known == members).unwrap_or(self.0.len());
                self.0.extend((index == self.0.len()).then_some(members));
                format!("KiteStruct{index}")
            }
            DynSolType::Function => "bytes24".to_owned(),
            _ => kind.sol_type_name().into_owned(),
        }
    }

    /// What a variable starts as, unless its default will do.
    fn expression(&mut self, kind: &DynSolType, fields: &[Param], value: &DynSolValue) -> Option<String> {
        Some(match value {
            DynSolValue::Bool(truth) => truth.to_string(),
            DynSolValue::Int(number, _) => number.to_string(),
            DynSolValue::Uint(value, _) => number(*value),
            DynSolValue::Address(address) => address.to_string(),
            DynSolValue::String(text) => string(text.as_bytes()),
            DynSolValue::Array(items) => format!("new {}({})", self.type_name(kind, fields), items.len()),
            _ if value.as_fixed_seq().is_some() => return None,
            _ => bytes(&value.abi_encode_packed()),
        })
    }

    /// Assigns the items or members of `target`.
    fn fill(
        &mut self,
        target: &str,
        kind: &DynSolType,
        fields: &[Param],
        value: &DynSolValue,
        out: &mut Vec<String>,
    ) {
        let parts = match kind {
            DynSolType::Array(item) | DynSolType::FixedArray(item, _) => {
                let count = value.as_fixed_seq().or(value.as_array()).map_or(0, <[_]>::len);
                (0..count).map(|index| (format!("{target}[{index}]"), &**item, fields)).collect_vec()
            }
            DynSolType::Tuple(kinds) | DynSolType::CustomStruct { tuple: kinds, .. } => {
                (kinds.iter().zip(fields).zip(names(fields)))
                    .map(|((kind, field), name)| (format!("{target}.{name}"), kind, &field.components[..]))
                    .collect()
            }
            _ => return,
        };
        for ((target, kind, fields), part) in
            parts.into_iter().zip(value.as_fixed_seq().or(value.as_array()).unwrap_or_default())
        {
            out.extend(
                self.expression(kind, fields, part).map(|expression| format!("{target} = {expression};")),
            );
            self.fill(&target, kind, fields, part, out);
        }
    }
}

/// The decoder keeps any stray bits of a word, which a literal cannot have.
fn fits(value: &DynSolValue) -> bool {
    match value {
        DynSolValue::Uint(number, bits) => number.bit_len() <= *bits,
        DynSolValue::Int(number, bits) => number.bits() as usize <= *bits,
        DynSolValue::FixedBytes(word, size) => word[*size..].iter().all(|&byte| byte == 0),
        _ => value.as_fixed_seq().or(value.as_array()).unwrap_or_default().iter().all(fits),
    }
}

/// Their own names, with a mark that keeps them from hiding anything in the test contract.
fn names(parameters: &[Param]) -> impl Iterator<Item = String> {
    parameters.iter().enumerate().map(|(index, Param { name, .. })| match name.is_empty() {
        true => format!("unnamed{index}"),
        false => format!("{name}_"),
    })
}

pub fn bytes(data: &[u8]) -> String {
    format!("hex\"{}\"", hex::encode(data))
}
