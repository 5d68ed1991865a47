//! Writes the runs of a test as a Foundry test file, which needs nothing but the test contract's own source.

mod case;
mod literals;
mod property;
mod transaction;

use alloy_primitives::{Address, Bytes, U256};
use itertools::Itertools;
use kcore::Diagnostic;
use kite_solidity::Project;

pub use self::case::Case;
use self::case::{Answers, Demand, Step};
use self::literals::{Structs, bytes};
pub(crate) use self::property::Enactment;
use crate::report::{SVM, VM, number, string};
use crate::{Finding, Kind, Test};

/// How the names of the contracts that are written start.
pub const PREFIX: &str = "Kite_";

const CHEATCODES: &str = "\
interface KiteVm {
    function chainId(uint256 id) external;
    function deal(address account, uint256 balance) external;
    function etch(address account, bytes calldata code) external;
    function getBlockNumber() external view returns (uint256);
    function getBlockTimestamp() external view returns (uint256);
    function mockCalls(address callee, bytes calldata input, bytes[] calldata outputs) external;
    function prank(address sender, address origin) external;
    function roll(uint256 number) external;
    function setNonceUnsafe(address account, uint64 nonce) external;
    function store(address account, bytes32 slot, bytes32 value) external;
    function warp(uint256 timestamp) external;
}";

fn cheatcodes() -> String {
    format!("{CHEATCODES}\n\nKiteVm constant KITE_VM = KiteVm({VM});")
}

pub struct TestFile {
    pub name: String,
    pub text: String,
    /// The names of its test functions.
    pub tests: Vec<String>,
}

fn block(heading: &str, lines: impl IntoIterator<Item = String>) -> Vec<String> {
    let indented = lines.into_iter().map(|line| if line.is_empty() { line } else { format!("    {line}") });
    [format!("{heading}{{")].into_iter().chain(indented).chain(["}".to_owned()]).collect()
}

/// The statements that have `callee` answer the expression `input` with each of these outputs in turn.
fn mock_calls<'b>(
    callee: Address,
    input: &str,
    outputs: impl ExactSizeIterator<Item = &'b Bytes>,
) -> Vec<String> {
    let mut lines = vec![format!("bytes[] memory outputs = new bytes[]({});", outputs.len())];
    lines.extend(outputs.enumerate().map(|(index, output)| format!("outputs[{index}] = {};", bytes(output))));
    lines.push(format!("KITE_VM.mockCalls({callee}, {input}, outputs);"));
    lines
}

/// Those of the test's own file, so that the same compiler takes both.
fn pragmas(project: &Project, test: &Test) -> String {
    let source = project.source(&test.contract.path);
    let lines =
        source.iter().flat_map(|source| source.text.lines()).filter(|line| line.starts_with("pragma "));
    let pragmas = lines.filter_map(|line| line.get(..=line.find(';')?)).join("\n");
    if pragmas.is_empty() { "pragma solidity >=0.8.0;".to_owned() } else { pragmas }
}

impl TestFile {
    /// How every file that is written starts.
    pub const OPENING: &str = "// Written by Kite.";

    fn heading() -> String {
        format!(
            "{} It is replaced unless this line is removed.\n// SPDX-License-Identifier: UNLICENSED",
            TestFile::OPENING
        )
    }

    /// `None` if the finding has no run. The error is a warning that forge cannot repeat one.
    pub fn of(project: &Project, test: &Test, finding: &Finding) -> Option<Result<TestFile, Diagnostic>> {
        let function = &test.function.name;
        let violation =
            finding.violation.iter().map(|violation| (format!("{function}_violation"), &violation.case));
        let paths =
            finding.samples.iter().zip(1..).map(|(case, number)| (format!("{function}_path{number}"), case));
        let cases = violation.chain(paths).collect_vec();
        // Overloads, and contracts of one name, are numbered.
        let namesakes = project.contracts.iter().filter(|contract| contract.name == test.contract.name);
        let mut overloads = namesakes.flat_map(|contract| contract.abi.function(function)).flatten();
        let stem = match overloads.position(|other| std::ptr::eq(other, test.function)) {
            Some(earlier @ 1..) => format!("{}.{}", test.name, earlier + 1),
            _ => test.name.clone(),
        };
        (!cases.is_empty()).then(|| TestFile::new(test, &pragmas(project, test), &stem, &cases))
    }

    /// `cases` have the names that their tests are to end in. `stem` tells the test from all others.
    fn new(
        test: &Test,
        pragmas: &str,
        stem: &str,
        cases: &[(String, &Case)],
    ) -> Result<TestFile, Diagnostic> {
        if test.kind == Kind::Assertions {
            return Err(Diagnostic::warning(format!("no test is written for `{}`", test.name))
                .note("there is no test contract for one to build on; `--json` has the sequence of calls"));
        }
        if let Some(cheatcode) = cases.iter().find_map(|(_, case)| case.obstacle.as_ref()) {
            return Err(Diagnostic::warning(format!("no test is written for `{}`", test.name))
                .note(format!("forge cannot be told what `vm.{cheatcode}` gives; take the value as a parameter, or from `svm`")));
        }
        let (contract, path) = (&test.contract.name, string(test.contract.path.as_bytes()));
        let mut parts =
            vec![format!("{}\n{pragmas}\n\nimport {{{contract}}} from {path};", TestFile::heading())];
        if cases.iter().any(|(_, case)| case.has_choices() || !case.steps.is_empty()) {
            parts.push(cheatcodes());
        }
        // `setUp` may make choices too, so a case that has some needs a contract of its own.
        let groups = cases.iter().chunk_by(|(name, case)| case.has_choices().then_some(name));
        for (own, group) in &groups {
            let suffix = own.and_then(|own| own.strip_prefix(&test.function.name)).unwrap_or_default();
            let name = format!("{PREFIX}{}{suffix}", stem.replace('.', "_"));
            let (group, mut bases) = (group.collect_vec(), contract.clone());
            if own.is_some() {
                parts.push(group[0].1.choices(&name).join("\n"));
                bases = format!("{name}_Choices, {bases}");
            }
            let mut structs = Structs::default();
            let functions =
                group.iter().map(|(name, case)| case.function(test, name, &mut structs)).collect_vec();
            let declarations = Some(structs.declarations().collect_vec()).filter(|it| !it.is_empty());
            let members =
                Itertools::intersperse(declarations.into_iter().chain(functions), vec![String::new()]);
            parts.push(block(&format!("contract {name} is {bases} "), members.flatten()).join("\n"));
        }
        let tests = cases.iter().map(|(name, _)| format!("test_{name}")).collect();
        Ok(TestFile { tests, name: format!("{stem}.t.sol"), text: parts.join("\n\n") + "\n" })
    }
}

impl Case {
    fn has_choices(&self) -> bool {
        !self.answers.is_empty() || self.fills_storage
    }

    /// A base that stands in for Halmos's cheatcodes, from before the test contract's own constructor.
    fn choices(&self, name: &str) -> Vec<String> {
        let stores = self.slots.iter().map(|(account, slot, content)| {
            let (slot, content) = (number(*slot), number(*content));
            format!("if (account == {account}) KITE_VM.store(account, bytes32(uint256({slot})), bytes32(uint256({content})));")
        });
        let storage = block("function enableSymbolicStorage(address account) external ", stores);
        let mut statements = vec![format!("KITE_VM.etch({SVM}, type({name}_Storage).runtimeCode);")];
        for Answers { function, input, outputs } in &self.answers {
            let (mut lines, input) = Structs::default().input(function.as_ref(), input);
            lines.extend(mock_calls(SVM, &input, outputs.iter()));
            statements.extend(block("", lines));
        }
        statements.push("return true;".to_owned());
        let mut members =
            vec!["bool private immutable kiteHasChosen = kiteChoose();".to_owned(), String::new()];
        members.extend(block("function kiteChoose() private returns (bool) ", statements));
        let contracts = [
            block(&format!("contract {name}_Storage "), storage),
            block(&format!("abstract contract {name}_Choices "), members),
        ];
        contracts.join(&String::new())
    }

    /// A delegate call keeps the sender, and reaches an external function too.
    fn function(&self, test: &Test, name: &str, structs: &mut Structs) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            lines.extend(
                step.description.iter().map(|description| format!("// {}", description.escape_default())),
            );
            let mut statements = step.statements(structs);
            // A call that a fix makes revert is passed over, as in a run of forge's.
            if step.description.is_some() && (index + 1 < self.steps.len() || !self.input.is_empty()) {
                statements.push("(kiteSuccess, kiteOutput);".to_owned());
                statements = block("", statements);
            }
            lines.extend(statements);
        }
        if !self.input.is_empty() {
            let (statements, input) = structs.input(Some(test.function), &self.input);
            lines.extend(statements);
            lines.push(format!(
                "(bool kiteSuccess, bytes memory kiteOutput) = address(this).delegatecall({input});"
            ));
        }
        let pass_on = "assembly { revert(add(kiteOutput, 32), mload(kiteOutput)) }";
        lines.extend(match &self.demand {
            Demand::Succeed => block("if (!kiteSuccess) ", [pass_on.to_owned()]),
            Demand::KeepAssertions => {
                let panic = "keccak256(abi.encodeWithSignature(\"Panic(uint256)\", 1))";
                block(
                    &format!("if (!kiteSuccess && keccak256(kiteOutput) == {panic}) "),
                    [pass_on.to_owned()],
                )
            }
            Demand::RevertWith(data) => vec![
                "require(!kiteSuccess, \"the call was to revert\");".to_owned(),
                format!(
                    "require(keccak256(kiteOutput) == keccak256({}), \"the call reverts with other data\");",
                    bytes(data)
                ),
            ],
        });
        block(&format!("function test_{name}() external "), lines)
    }
}

impl Step {
    fn statements(&self, structs: &mut Structs) -> Vec<String> {
        let give = |account, wei: &U256| {
            (!wei.is_zero())
                .then(|| format!("KITE_VM.deal({account}, address({account}).balance + {});", number(*wei)))
        };
        match &self.deed {
            crate::Step::Plant { address, code, wei } => {
                [format!("KITE_VM.etch({address}, {});", bytes(code))]
                    .into_iter()
                    .chain(give(address, wei))
                    .collect()
            }
            crate::Step::Wait { seconds, blocks } => vec![
                format!("KITE_VM.warp(KITE_VM.getBlockTimestamp() + {});", number(*seconds)),
                format!("KITE_VM.roll(KITE_VM.getBlockNumber() + {});", number(*blocks)),
            ],
            crate::Step::Call { from, origin, to, wei, input } => {
                let (mut lines, input) = structs.input(self.function.as_ref(), input);
                lines.extend(give(from, wei));
                lines.push(format!("KITE_VM.prank({from}, {origin});"));
                lines.push(format!(
                    "(bool kiteSuccess, bytes memory kiteOutput) = address({to}).call{{value: {}}}({input});",
                    number(*wei)
                ));
                lines
            }
            crate::Step::Deploy { .. } => Vec::new(),
        }
    }
}
