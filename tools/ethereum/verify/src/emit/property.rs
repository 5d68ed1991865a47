//! Writes the run that violates a property as a Foundry test.
//!
//! A specification cannot be evaluated there. So the test sets up the run's state, makes its calls, and fails if each
//! of them still gives the same output and stores the same.

use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{Address, B256, Bytes, U256};
use itertools::Itertools;
use kcore::Diagnostic;
use kite_ethereum::{Account, Accounts, Call};
use kite_solidity::{Project, Section};

use super::literals::{Structs, bytes};
use super::{PREFIX, TestFile, block, mock_calls};
use crate::Finding;
use crate::properties::{Journal, Message};
use crate::report::{Dictionary, VM, number, string};

const CHEATCODES: [&str; 16] = [
    "chainId(uint256) external",
    "clearMockedCalls() external",
    "coinbase(address) external",
    "deal(address, uint256) external",
    "etch(address, bytes calldata) external",
    "fee(uint256) external",
    "load(address, bytes32) external view returns (bytes32)",
    "mockCall(address, bytes calldata, bytes calldata) external",
    "mockCallRevert(address, bytes calldata, bytes calldata) external",
    "mockCalls(address, bytes calldata, bytes[] calldata) external",
    "prank(address, address) external",
    "prevrandao(uint256) external",
    "roll(uint256) external",
    "store(address, bytes32, bytes32) external",
    "txGasPrice(uint256) external",
    "warp(uint256) external",
];

/// What sets each of the surroundings, if anything does.
const SETTERS: [&str; 9] = ["", "txGasPrice", "coinbase", "warp", "roll", "prevrandao", "", "chainId", "fee"];

/// The run of a property, with the outermost calls of its history.
#[derive(Clone, Debug)]
pub struct Enactment {
    pub(crate) journal: Journal,
    pub(crate) calls: Vec<Call>,
}

struct Writer<'p> {
    project: &'p Project,
    imports: BTreeSet<String>,
    structs: Structs,
    /// As the test has left them so far.
    accounts: Accounts,
    surroundings: Vec<U256>,
}

/// The slots that differ, with what they hold in the second.
fn changes(old: Option<&Account>, new: &Account) -> BTreeMap<B256, B256> {
    let held = |account: Option<&Account>, slot| {
        account.and_then(|it| it.storage.get(slot).copied()).unwrap_or_default()
    };
    let slots = new.storage.keys().chain(old.into_iter().flat_map(|old| old.storage.keys()));
    let changed = slots.filter(|slot| held(old, *slot) != held(Some(new), *slot));
    changed.map(|slot| ((*slot).into(), held(Some(new), slot).into())).collect()
}

impl TestFile {
    /// `None` if the finding has no run. The error is a warning that forge cannot repeat one.
    pub fn of_property(project: &Project, finding: &Finding) -> Option<Result<TestFile, Diagnostic>> {
        let violation = finding.violation.as_ref()?;
        let warning = |note| {
            Some(Err(Diagnostic::warning(format!("no test is written for `{}`", finding.name)).note(note)))
        };
        let Some(Enactment { journal, calls }) = violation.case.enactment.as_deref() else {
            return warning("a test cannot observe what this is about; `--json` has the sequence of calls");
        };
        let mut replies = journal.messages.iter().flat_map(|message| message.replies.values());
        let is_mixed = replies.any(|all| !all.iter().all_equal() && all.iter().any(|it| !it.0));
        let obstacle =
            (journal.obstacle)
                .or(calls.is_empty().then_some("the run makes no call"))
                .or(is_mixed.then_some(
                    "unknown code fails one call, and treats the same call otherwise later or earlier",
                ));
        if let Some(obstacle) = obstacle {
            return warning(obstacle);
        }
        let (imports, structs, accounts, surroundings) = Default::default();
        let mut writer = Writer { project, imports, structs, accounts, surroundings };
        let mut lines = vec!["bool same = true;".to_owned()];
        for (message, call) in journal.messages.iter().zip(calls) {
            lines.extend(block("", writer.message(message, call)));
        }
        let place =
            violation.places.first().map(|at| format!("{}:{}: ", at.file, at.line)).unwrap_or_default();
        lines.push(format!("require(!same, {});", string(format!("{place}{}", violation.reason).as_bytes())));

        let name = finding.name.replace("[]", "s");
        let stem = name
            .split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
            .filter(|it| !it.is_empty())
            .join("_");
        let members =
            writer.structs.declarations().chain(block("function test_violation() external ", lines));
        let parts = [
            format!("{}\npragma solidity >=0.8.0;", TestFile::heading()),
            writer.imports.iter().join("\n"),
            block("interface KiteVm ", CHEATCODES.map(|it| format!("function {it};"))).join("\n"),
            format!("KiteVm constant KITE_VM = KiteVm({VM});"),
            format!(
                "// It fails for as long as the calls do what they did when `{}` was violated.",
                finding.name
            ) + "\n"
                + &block(&format!("contract {PREFIX}{stem} "), members).join("\n"),
        ];
        let text = parts.iter().filter(|part| !part.is_empty()).join("\n\n") + "\n";
        Some(Ok(TestFile { name: format!("{stem}.t.sol"), text, tests: vec!["test_violation".to_owned()] }))
    }
}

impl Writer<'_> {
    /// By the name of its contract, so that the test follows the source, unless that cannot give this code.
    fn code(&mut self, section: Section, code: &Bytes) -> String {
        let named = self.project.identify(section, code).and_then(|contract| {
            let rest = code.strip_prefix(&contract.code(section).ok()?[..])?;
            let source = std::fs::read_to_string(self.project.root.join(&contract.path)).ok()?;
            let is_recent =
                source.lines().any(|line| line.starts_with("pragma solidity") && line.contains("0.8"));
            let is_whole = section == Section::Init || contract.immutables().ok()?.is_empty();
            (is_recent && is_whole).then_some((contract, rest))
        });
        let Some((contract, rest)) = named else { return bytes(code) };
        let name = &contract.name;
        self.imports.insert(format!("import {{{name}}} from {};", string(contract.path.as_bytes())));
        match section {
            Section::Runtime => format!("type({name}).runtimeCode"),
            Section::Init => format!("abi.encodePacked(type({name}).creationCode, {})", bytes(rest)),
        }
    }

    fn state(&mut self, message: &Message) -> Vec<String> {
        let (mut lines, old) = (Vec::new(), std::mem::take(&mut self.accounts));
        for (address, account) in &message.before.0 {
            if !account.code.is_empty() && old.0.get(address).is_none_or(|old| old.code != account.code) {
                lines.push(format!(
                    "KITE_VM.etch({address}, {});",
                    self.code(Section::Runtime, &account.code)
                ));
            }
            let slots = changes(old.0.get(address), account).into_iter();
            lines
                .extend(slots.map(|(slot, content)| format!("KITE_VM.store({address}, {slot}, {content});")));
        }
        let mut balances: BTreeMap<_, _> = message
            .balances
            .iter()
            .filter(|it| it.0.bit_len() <= 160)
            .map(|(key, wei)| (Address::from_word((*key).into()), *wei))
            .collect();
        if message.from != message.to && !message.wei.is_zero() {
            *balances.entry(message.from).or_default() += message.wei;
            balances.entry(message.to).and_modify(|wei| *wei = wei.saturating_sub(message.wei));
        }
        lines.extend(
            balances.into_iter().map(|(address, wei)| format!("KITE_VM.deal({address}, {});", number(wei))),
        );
        for (index, (setter, &value)) in SETTERS.into_iter().zip(&message.surroundings).enumerate() {
            // What no code can see is 0, and forge's own values will do for that.
            let is_new = self
                .surroundings
                .get(index)
                .map_or(!value.is_zero() || ["warp", "roll"].contains(&setter), |old| *old != value);
            let value = if setter == "coinbase" {
                Address::from_word(value.into()).to_string()
            } else {
                number(value)
            };
            lines.extend((is_new && !setter.is_empty()).then(|| format!("KITE_VM.{setter}({value});")));
        }
        self.surroundings.clone_from(&message.surroundings);
        lines
    }

    fn message(&mut self, message: &Message, call: &Call) -> Vec<String> {
        let Message { from, to, wei, .. } = *message;
        let history = kite_ethereum::History { calls: vec![call.clone()], ..Default::default() };
        let dictionary = Dictionary::new(self.project, [&history]);
        let mut lines = vec![format!("// {}", dictionary.call(call).escape_default())];
        lines.extend(self.state(message));
        lines.extend(
            message.replies.iter().flat_map(|((callee, input), replies)| mock(*callee, input, replies)),
        );
        if let Some(code) = &message.init_code {
            lines.push(format!("KITE_VM.etch({to}, {});", self.code(Section::Init, code)));
        }
        let (statements, input) = self.structs.input(dictionary.function(call), &message.input);
        let origin = message.surroundings.first().map_or(from, |&origin| Address::from_word(origin.into()));
        lines.extend(statements);
        lines.push(format!("KITE_VM.prank({from}, {origin});"));
        lines.push(format!(
            "(bool success, bytes memory output) = address({to}).call{{value: {}}}({input});",
            number(wei)
        ));
        self.accounts = message.after.clone();
        if message.init_code.is_some() && call.is_success {
            lines.extend([format!("KITE_VM.etch({to}, output);"), "same = same && success;".to_owned()]);
            self.accounts.0.entry(to).or_default().code = call.output.clone();
        } else {
            let (success, output) =
                (if call.is_success { "success" } else { "!success" }, bytes(&call.output));
            lines.push(format!("same = same && {success} && keccak256(output) == keccak256({output});"));
        }
        for (address, account) in &message.after.0 {
            let slots = changes(message.before.0.get(address), account).into_iter();
            lines.extend(slots.map(|(slot, content)| {
                format!("same = same && KITE_VM.load({address}, {slot}) == {content};")
            }));
        }
        lines.extend((!message.replies.is_empty()).then(|| "KITE_VM.clearMockedCalls();".to_owned()));
        lines
    }
}

fn mock(callee: Address, input: &Bytes, replies: &[(bool, Bytes)]) -> Vec<String> {
    let input = bytes(input);
    if let Ok((succeeds, output)) = replies.iter().all_equal_value() {
        let cheatcode = if *succeeds { "mockCall" } else { "mockCallRevert" };
        return vec![format!("KITE_VM.{cheatcode}({callee}, {input}, {});", bytes(output))];
    }
    block("", mock_calls(callee, &input, replies.iter().map(|(_, output)| output)))
}
