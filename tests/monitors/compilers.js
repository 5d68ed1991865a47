// Usage: node compilers.js KITE quick|all
// Compiles the contracts here in several ways, and runs each of their cases under the monitors. The start of a
// function's name says what should come of it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** @typedef {{ optimizer?: object, viaIR?: boolean }} Settings */
/** @typedef {{ events: unknown[], eventCount: number, holds: boolean, culprit: { source: string, text: string } }} Verdict */
/** @typedef {(formula: string) => { status: string, monitors: Verdict }} Run */

const require = createRequire(import.meta.url);
const [kite, extent] = process.argv.slice(2);
/** @param {number} runs */
const optimised = (runs) => ({ optimizer: { enabled: true, runs } });
const everything = ["Casts", "Faults", "Language", "Tokens"];
/** @type {[compiler: string, settings: Settings, contracts: string[]][]} */
const builds = [
  ["solc", optimised(200), everything],
  ["solc", { ...optimised(200), viaIR: true }, everything],
  ["solc", {}, everything],
  ["solc", optimised(1), everything],
  ["solc", optimised(1000000), everything],
  ["solc", { ...optimised(1000000), viaIR: true }, everything],
  ["solc", { viaIR: true }, ["Faults", "Language"]],
  ["solc-older", {}, ["Faults", "Language"]],
  ["solc-older", optimised(200), ["Faults", "Language"]],
  ["solc-older", { ...optimised(200), viaIR: true }, ["Faults", "Language"]],
];

/** @param {string} path */
const read = (path) =>
  readFileSync(path.startsWith("@") ? require.resolve(path) : new URL(path, import.meta.url), "utf8");
/** @param {string} name */
const markedLine = (name) =>
  1 +
  read("Faults.sol")
    .split("\n")
    .findIndex((line) => line.endsWith(`// ${name}`));

const CAUGHT = "always (overflow -> eventually revert)";
/** @type {Record<string, (run: Run, name: string, settings: Settings) => void>} */
const cases = {
  silent(run) {
    const { status, monitors } = run("always not overflow");
    assert.deepEqual([status, monitors.events], ["Success", []]);
  },
  wraps(run, name, { viaIR, optimizer }) {
    const { status, monitors } = run(CAUGHT);
    assert.deepEqual([status, monitors.holds], ["Success", false]);
    // The optimiser of the IR keeps no place within a function that it inlines whole.
    const slack = viaIR && optimizer ? 1 : 0;
    const line = Number(monitors.culprit.source.split(":")[1]);
    assert.ok([line, line + slack].includes(markedLine(name)), monitors.culprit.text);
  },
  checks(run) {
    const { status, monitors } = run(CAUGHT);
    assert.deepEqual([status, monitors.holds], ["Reverted", true]);
  },
  asserts(run, name) {
    const { monitors } = run("always not assertion");
    assert.deepEqual([monitors.eventCount, monitors.holds], [1, false]);
    assert.equal(monitors.culprit.source, `Faults.sol:${markedLine(name)}`);
  },
};

/**
 * @param {string} compiler
 * @param {Settings} settings
 * @param {string[]} names
 */
function compile(compiler, settings, names) {
  const sources = Object.fromEntries(names.map((name) => [`${name}.sol`, { content: read(`${name}.sol`) }]));
  const parts = ["evm.bytecode.object", "evm.deployedBytecode.object", "evm.deployedBytecode.sourceMap"];
  const selection = { "*": ["abi", "evm.methodIdentifiers", ...parts] };
  const outputSelection = Object.fromEntries(Object.keys(sources).map((path) => [path, selection]));
  const input = { language: "Solidity", sources, settings: { ...settings, outputSelection } };
  /** @param {string} path */
  const fetch = (path) => ({ contents: read(path) });
  const output = JSON.parse(require(compiler).compile(JSON.stringify(input), { import: fetch }));
  /** @type {{ severity: string }[]} */
  const diagnostics = output.errors ?? [];
  assert.deepEqual(
    diagnostics.filter(({ severity }) => severity === "error"),
    [],
  );
  return { input, output };
}

const scratch = mkdtempSync(join(tmpdir(), "monitors-"));
const [record, code] = [join(scratch, "build.json"), join(scratch, "code.hex")];
for (const [compiler, settings, names] of builds.slice(0, extent === "quick" ? 1 : undefined)) {
  const build = compile(compiler, settings, names);
  writeFileSync(record, JSON.stringify(build));
  let passed = 0;
  for (const contract of names) {
    const { evm } = build.output.contracts[`${contract}.sol`][contract];
    writeFileSync(code, evm.deployedBytecode.object);
    for (const [signature, selector] of Object.entries(evm.methodIdentifiers)) {
      const [name, kind] = signature.match(/^(silent|wraps|checks|asserts)\w+/) ?? [];
      if (!name || !kind) continue;
      /** @type {Run} */
      const run = (formula) => {
        const options = ["--input", selector, "--ltl", formula, "--standard-json", record, "--json"];
        const { stdout, stderr } = spawnSync(kite, ["evm", "run", code, ...options], { encoding: "utf8" });
        assert.equal(stderr, "");
        return JSON.parse(stdout);
      };
      try {
        cases[kind](run, name, settings);
        passed += 1;
      } catch (error) {
        console.log(`${contract}.${name}: ${error}`);
        process.exitCode = 1;
      }
    }
  }
  assert.ok(passed > 0);
  console.log(`${require(compiler).version().split("+")[0]} ${JSON.stringify(settings)}: ${passed} passed`);
}
rmSync(scratch, { recursive: true });
