//! Names the accounts, functions, errors and events of a run, from the project's code and ABIs.

use std::cell::RefCell;
use std::collections::HashMap;

use alloy_dyn_abi::{DynSolType, DynSolValue, EventExt, FunctionExt, JsonAbiExt};
use alloy_json_abi::{Function, JsonAbi, Param};
use alloy_primitives::{Address, Bytes, U256, address, hex, keccak256};
use itertools::Itertools;
use kite_ethereum::{Call, History, Log};
use kite_solidity::{Contract, Project, Section};

use super::values::{self, shortened};
use crate::Step;

pub const VM: Address = address!("0x7109709ECfa91a80626fF3989D68f67F5b1DD12D");
pub const SVM: Address = address!("0xF3993A62377BCd56AE39D773740A5390411E8BC9");
const CONSOLE: Address = address!("0x000000000000000000636F6e736F6c652e6c6f67");

/// Errors that no ABI declares.
const BUILT_IN: [&str; 2] = ["Error(string)", "CheatcodeError(string)"];

/// The precompiled contracts from address 1 on that Solidity has a name for.
const PRECOMPILES: [&str; 3] = ["ecrecover", "sha256", "ripemd160"];

const PANICS: [(u8, &str); 9] = [
    (0x01, "assertion failed"),
    (0x11, "arithmetic overflow or underflow"),
    (0x12, "division by zero"),
    (0x21, "no such member of an enum"),
    (0x22, "malformed bytes in storage"),
    (0x31, "pop from an empty array"),
    (0x32, "index out of bounds"),
    (0x41, "too much memory"),
    (0x51, "call of an unset function"),
];

pub struct Dictionary<'p> {
    project: &'p Project,
    names: HashMap<Address, String>,
    contracts: RefCell<HashMap<Bytes, Option<&'p Contract>>>,
    functions: RefCell<HashMap<[u8; 4], Option<&'p Function>>>,
}

pub fn section(call: &Call) -> Section {
    if call.is_creation { Section::Init } else { Section::Runtime }
}

impl<'p> Dictionary<'p> {
    /// An account is named after the first code that runs there. The second of a name is `Name#2`.
    pub fn new<'h>(project: &'p Project, histories: impl IntoIterator<Item = &'h History>) -> Dictionary<'p> {
        let names =
            [(VM, "vm"), (SVM, "svm"), (CONSOLE, "console")].map(|(at, name)| (at, name.to_owned())).into();
        let mut dictionary =
            Dictionary { project, names, contracts: RefCell::default(), functions: RefCell::default() };
        let mut counts = HashMap::new();
        for call in histories.into_iter().flat_map(|history| &history.calls) {
            if !dictionary.names.contains_key(&call.to)
                && let Some(Contract { name, .. }) = dictionary.contract(call)
            {
                let count = counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
                dictionary
                    .names
                    .insert(call.to, if *count == 1 { name.clone() } else { format!("{name}#{count}") });
            }
        }
        dictionary
    }

    /// Also names the accounts that a replay has given code of its own making.
    pub fn with_attackers(mut self, steps: &[Step]) -> Dictionary<'p> {
        let planted = steps.iter().filter_map(|step| match step {
            Step::Plant { address, code, .. } if self.project.identify(Section::Runtime, code).is_none() => {
                Some(*address)
            }
            _ => None,
        });
        for (address, count) in planted.zip(1..) {
            self.names.insert(
                address,
                if count == 1 { "attacker".to_owned() } else { format!("attacker#{count}") },
            );
        }
        self
    }

    pub fn name(&self, address: Address) -> Option<&str> {
        self.names.get(&address).map(String::as_str)
    }

    pub fn account(&self, address: Address) -> String {
        let number = U256::from_be_slice(address.as_slice());
        match self.name(address) {
            Some(name) => name.to_owned(),
            None if number.bit_len() <= 96 => format!("address({number:#x})"),
            None => address.to_string(),
        }
    }

    /// The one whose code the call runs.
    pub fn contract(&self, call: &Call) -> Option<&'p Contract> {
        let mut contracts = self.contracts.borrow_mut();
        *contracts
            .entry(call.code.clone())
            .or_insert_with(|| self.project.identify(section(call), &call.code))
    }

    /// That of `first`, and then all of them.
    fn abis(&self, first: Option<&'p Contract>) -> impl Iterator<Item = &'p JsonAbi> {
        first.into_iter().chain(&self.project.contracts).map(|contract| &contract.abi)
    }

    pub fn function(&self, call: &Call) -> Option<&'p Function> {
        let selector = *call.input.first_chunk::<4>().filter(|_| !call.is_creation)?;
        let find = |abi: &'p JsonAbi| abi.functions().find(|function| function.selector() == selector);
        self.contract(call).and_then(|contract| find(&contract.abi)).or_else(|| {
            *self.functions.borrow_mut().entry(selector).or_insert_with(|| self.abis(None).find_map(find))
        })
    }

    /// As the source would write it.
    pub fn call(&self, call: &Call) -> String {
        let sends = !call.value.is_zero() && call.opcode != "DELEGATECALL";
        let value = if sends { format!("{{value: {}}}", values::number(call.value)) } else { String::new() };
        let callee = self.account(call.to);
        if call.is_creation {
            return format!("new {callee}{value}({})", self.constructor_arguments(call).unwrap_or_default());
        }
        if let Some((name, _)) =
            PRECOMPILES.iter().zip(1..).find(|(_, last)| call.to == Address::with_last_byte(*last))
        {
            return format!("{name}{value}({})", data(&call.input));
        }
        let decoded = self.function(call).and_then(|function| {
            let arguments = function.abi_decode_input(&call.input[4..]).ok()?;
            if let (VM, "expectRevert", [DynSolValue::Bytes(data)]) =
                (call.to, function.name.as_str(), &arguments[..])
            {
                return Some(("expectRevert", self.error(data, None)));
            }
            let parameters = if [VM, SVM].contains(&call.to) { &[] } else { &function.inputs[..] };
            let rest = call
                .input
                .get(function.abi_encode_input(&arguments).ok()?.len()..)
                .filter(|rest| !rest.is_empty());
            let parts = [
                self.list(&arguments, parameters),
                rest.map(|rest| format!("and {}", data(rest))).unwrap_or_default(),
            ];
            Some((
                function.name.as_str(),
                parts.iter().filter(|part| !part.is_empty()).join(", ").trim_start_matches("and ").to_owned(),
            ))
        });
        let logged = || Some(("log", self.list(&console_arguments(call)?, &[])));
        let (name, arguments) = decoded.or_else(logged).unwrap_or_else(|| ("call", data(&call.input)));
        format!("{callee}.{name}{value}({arguments})")
    }

    fn constructor_arguments(&self, call: &Call) -> Option<String> {
        let contract = self.contract(call)?;
        let (constructor, start) = (contract.abi.constructor()?, contract.init_code().ok()?.len());
        Some(self.list(&constructor.abi_decode_input(call.input.get(start..)?).ok()?, &constructor.inputs))
    }

    pub fn result(&self, call: &Call) -> String {
        let decoded = self.function(call).and_then(|function| {
            let values = function.abi_decode_output(&call.output).ok().filter(|values| !values.is_empty())?;
            Some(match &values[..] {
                [value] => self.in_brief(value, &function.outputs[0].components),
                _ => format!("({})", self.list(&values, &function.outputs)),
            })
        });
        decoded.unwrap_or_else(|| data(&call.output))
    }

    /// The data of a revert.
    pub fn error(&self, output: &[u8], source: Option<&'p Contract>) -> String {
        // `expectRevert` takes a message without its `Error(string)`.
        if output.len() != 4 && !output.is_empty() && output.iter().all(|byte| (b' '..=b'~').contains(byte)) {
            return shortened(values::string(output));
        }
        let Some((selector, arguments)) = output.split_first_chunk::<4>() else {
            return if output.is_empty() { "no data".to_owned() } else { data(output) };
        };
        if let Some(code) = panic_code(output) {
            let meaning = PANICS.iter().find(|(known, _)| U256::from(*known) == code);
            return format!(
                "Panic({code:#04x}){}",
                meaning.map(|(_, text)| format!(": {text}")).unwrap_or_default()
            );
        }
        let text = BUILT_IN.iter().find(|signature| keccak256(signature).starts_with(selector));
        let text = text.and_then(|_| DynSolType::String.abi_decode(arguments).ok());
        let declared = || {
            let error =
                self.abis(source).flat_map(JsonAbi::errors).find(|error| error.selector() == *selector)?;
            Some(format!(
                "{}({})",
                error.name,
                self.list(&error.abi_decode_input(arguments).ok()?, &error.inputs)
            ))
        };
        text.map(|text| self.in_brief(&text, &[])).or_else(declared).unwrap_or_else(|| data(output))
    }

    pub fn event(&self, log: &Log, source: Option<&'p Contract>) -> String {
        let mut events = self.abis(source).flat_map(JsonAbi::events);
        let decoded = events.find_map(|event| {
            log.topics.first().filter(|topic| **topic == event.selector())?;
            let parts = event.decode_log_parts(log.topics.iter().copied(), &log.data).ok()?;
            let (mut indexed, mut body) = (parts.indexed.into_iter(), parts.body.into_iter());
            let values =
                event.inputs.iter().map(|input| if input.indexed { indexed.next() } else { body.next() });
            let parameters = event.inputs.iter().map(|input| Param {
                name: input.name.clone(),
                components: input.components.clone(),
                ..Param::default()
            });
            Some(format!(
                "{}({})",
                event.name,
                self.list(&values.collect::<Option<Vec<_>>>()?, &parameters.collect_vec())
            ))
        });
        decoded
            .unwrap_or_else(|| format!("topics [{}], data {}", log.topics.iter().join(", "), data(&log.data)))
    }
}

fn data(bytes: &[u8]) -> String {
    if bytes.is_empty() { "\"\"".to_owned() } else { shortened(hex::encode_prefixed(bytes)) }
}

pub fn panic_code(output: &[u8]) -> Option<U256> {
    let code = output.strip_prefix(&keccak256("Panic(uint256)")[..4])?;
    U256::try_from_be_slice(code).filter(|_| code.len() == 32)
}

/// The console is a library of internal functions, so no ABI has its signatures.
fn console_arguments(call: &Call) -> Option<Vec<DynSolValue>> {
    let (selector, arguments) = call.input.split_first_chunk::<4>().filter(|_| call.to == CONSOLE)?;
    let usual = ["uint256", "string", "bool", "address"];
    let lists = (1..=4).flat_map(|count| vec![usual; count].into_iter().multi_cartesian_product());
    let types = (lists.map(|types| types.join(",")))
        .chain(["int256", "string,int256", "bytes", "bytes32"].map(str::to_owned))
        .find(|types| keccak256(format!("log({types})")).starts_with(selector))?;
    let values = DynSolType::parse(&format!("({types})")).ok()?.abi_decode_params(arguments).ok()?;
    Some(values.as_tuple()?.to_vec())
}
