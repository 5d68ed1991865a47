//! What the cheatcodes need to know of a project, and the names of those that the definition lacks.

use std::sync::LazyLock;

use alloy_dyn_abi::{DynSolType, Specifier};
use alloy_json_abi::Function;
use alloy_primitives::{Bytes, Selector, keccak256};
use kcore::{CellId, Diagnostic, Value};
use kite_ethereum::terms;
use kite_solidity::{Contract, Project};
use regex::Regex;

use crate::abi::only_reads;
use crate::names::Names;
use crate::words::WORD;

/// One signature a line.
const UNSUPPORTED: &str = include_str!("../../../../semantics/evm/foundry/unsupported.txt");

static INLINE_INTERNAL_REVERTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"forge-config:\s*default\.allow[_-]internal[_-]expect[_-]revert\s*=\s*true")
        .expect("the pattern is valid")
});

pub struct Surroundings {
    /// Whether a test may meet `expectRevert` by reverting itself.
    internal_reverts: bool,
    /// Reading these is slow, so there are none unless the contract may call `createCalldata`.
    interfaces: Vec<Interface>,
}

struct Interface {
    contract: Contract,
    code: Bytes,
    immutables: Vec<usize>,
}

impl Surroundings {
    pub fn of(project: &Project, contract: &Contract) -> Result<Surroundings, Diagnostic> {
        let inline =
            || project.source(&contract.path).is_some_and(|it| INLINE_INTERNAL_REVERTS.is_match(&it.text));
        let wanted =
            if mentions_create_calldata(&contract.init_code()?) { &project.contracts[..] } else { &[] };
        Ok(Surroundings {
            internal_reverts: project.internal_reverts || inline(),
            interfaces: wanted.iter().map(Interface::of).collect::<Result<_, _>>()?,
        })
    }

    pub fn cells(&self, names: &Names) -> [(CellId, Value); 2] {
        [
            (names.internal_reverts, self.internal_reverts.into()),
            (names.interfaces, terms::list(&self.interfaces, |interface| interface.term(names))),
        ]
    }
}

impl Interface {
    fn of(contract: &Contract) -> Result<Interface, Diagnostic> {
        let places = contract.immutables()?.iter().flat_map(|immutable| &immutable.places);
        Ok(Interface {
            contract: contract.clone(),
            // One that cannot be linked can still be named.
            code: contract.runtime_code().unwrap_or_default(),
            immutables: places.map(|place| place.start).collect(),
        })
    }

    fn term(&self, names: &Names) -> Value {
        let Contract { name, path, abi, .. } = &self.contract;
        let file = path.rsplit('/').next().unwrap_or(path);
        Value::node(
            names.interface,
            [
                Value::bytes(file.as_bytes()),
                Value::bytes(name.as_bytes()),
                Value::bytes(&self.code),
                terms::list(&self.immutables, |&place| place.into()),
                terms::list(abi.functions(), |function| entry(names, function)),
            ],
        )
    }
}

fn entry(names: &Names, function: &Function) -> Value {
    let parts: Option<Vec<_>> =
        function.inputs.iter().map(|input| part(names, &input.resolve().ok()?)).collect();
    let parts = parts.unwrap_or_else(|| vec![(0, Value::constant(names.loose_part))]);
    let heads = parts.iter().map(|(head, _)| *head).fold(0, usize::saturating_add);
    let selector = Value::bytes(&function.selector()[..]);
    Value::node(
        names.entry,
        [selector, only_reads(function).into(), heads.into(), terms::list(parts, |(_, part)| part)],
    )
}

/// The size of an argument's head, and its part. `None` if it holds something of any length.
fn part(names: &Names, kind: &DynSolType) -> Option<(usize, Value)> {
    let size = |kind: &DynSolType| (!kind.is_dynamic()).then(|| kind.minimum_words().saturating_mul(WORD));
    let list = |unit: usize| (WORD, Value::node(names.list_part, [unit.into()]));
    match kind {
        DynSolType::Bytes | DynSolType::String => Some(list(1)),
        DynSolType::Array(item) => size(item).filter(|&unit| unit > 0).map(list),
        _ => size(kind).map(|size| (size, Value::node(names.fixed_part, [size.into()]))),
    }
}

fn selector(signature: &str) -> u32 {
    Selector::from_slice(&keccak256(signature)[..4]).into()
}

/// The optimiser pushes a selector without its trailing zeros, and shifts it into place.
fn mentions_create_calldata(code: &[u8]) -> bool {
    let overloads =
        ["address", "string", "string,string"].into_iter().flat_map(|it| [(it, ""), (it, ",bool")]);
    overloads.map(|(first, last)| selector(&format!("createCalldata({first}{last})"))).any(|selector| {
        [selector, selector >> selector.trailing_zeros()].into_iter().any(|pushed| {
            let bytes = &pushed.to_be_bytes()[pushed.leading_zeros() as usize / 8..];
            code.windows(bytes.len()).any(|window| window == bytes)
        })
    })
}

/// The predicate of a sentence about a path that ends in `unsupported(lack)`. `lack` is `None` if it is unknown.
pub fn unsupported(lack: Option<&Value>) -> String {
    if let Some(description) = lack.and_then(Value::as_str) {
        return format!("calls {description}");
    }
    let Some(wanted) = lack.and_then(terms::read_number::<u32>) else {
        return "calls a cheatcode whose selector is not known".to_owned();
    };
    match UNSUPPORTED.lines().find(|signature| selector(signature) == wanted) {
        Some(signature) => format!("calls the cheatcode `{signature}`, which is not supported"),
        None => format!("calls a cheatcode with the selector {wanted:#010x}, which is not supported"),
    }
}
