//! Writes one transaction as a Foundry test, with the accounts that it reaches as they were on a chain.

use alloy_primitives::{B256, U256};
use itertools::Itertools;
use kite_ethereum::History;
use kite_solidity::Project;

use super::literals::{Structs, bytes};
use super::{PREFIX, TestFile, block, cheatcodes};
use crate::report::{Dictionary, number};
use crate::seek::Occasion;

impl TestFile {
    /// `history` is that of the occasion's call, and `stem` is an identifier. It comes with the call in words.
    pub fn of_transaction(
        project: &Project,
        stem: &str,
        occasion: &Occasion,
        history: &History,
    ) -> Option<(TestFile, String)> {
        let (dictionary, call) = (Dictionary::new(project, [history]), history.calls.first()?);
        let description = format!("{} from {}", dictionary.call(call), dictionary.account(call.from));
        let Occasion { block: header, accounts, .. } = occasion;
        let mut state =
            [("chainId", &header.chain_id), ("roll", &header.number), ("warp", &header.timestamp)]
                .map(|(cheatcode, value)| format!("KITE_VM.{cheatcode}({});", value.0))
                .to_vec();
        let reached = history.calls.iter().flat_map(|call| [call.from, call.to]).unique();
        for (address, account) in reached.filter_map(|address| Some((address, accounts.0.get(&address)?))) {
            state.push(format!("KITE_VM.deal({address}, {});", account.balance.0));
            if !account.code.is_empty() {
                state.push(format!("KITE_VM.etch({address}, {});", bytes(&account.code)));
                state.push(format!("KITE_VM.setNonceUnsafe({address}, {});", account.nonce.0));
            }
            let word = |word: &U256| B256::from(*word);
            state.extend(account.storage.iter().map(|(slot, content)| {
                format!("KITE_VM.store({address}, {}, {});", word(slot), word(content))
            }));
        }

        let mut structs = Structs::default();
        let (mut lines, input) = structs.input(dictionary.function(call), &call.input);
        let (sender, value, output) = (call.from, number(call.value), bytes(&call.output));
        lines.extend([
            format!("KITE_VM.prank({sender}, {sender});"),
            format!("(bool success, bytes memory output) = address({}).call{{value: {value}}}({input});", call.to),
            format!("require(success == {} && keccak256(output) == keccak256({output}), \"the outcome differs\");", call.is_success),
        ]);
        let test = format!("test_{stem}");
        let members = [
            structs.declarations().collect(),
            block("function setUp() external ", state),
            vec![String::new(), format!("// {}", description.escape_default())],
            block(&format!("function {test}() external "), lines),
        ];
        let contract = block(&format!("contract {PREFIX}{stem} "), members.concat()).join("\n");
        let text =
            format!("{}\npragma solidity >=0.8.0;\n\n{}\n\n{contract}\n", TestFile::heading(), cheatcodes());
        Some((TestFile { name: format!("{stem}.t.sol"), text, tests: vec![test] }, description))
    }
}
