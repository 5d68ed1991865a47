// The clients that take long to install. Each project in frameworks/ is run on a copy, with the token as its contract.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { bob, contract, ROOT, scratch, start, wallets, word } from "./harness.js";

const FRAMEWORKS = join(import.meta.dirname, "frameworks");
const run = promisify(execFile);

/** @param {import("./harness.js").Context} context @param {string} name @param {string} program */
async function project(context, name, program) {
  const [node, cwd] = [await start(context), scratch(context)];
  cpSync(join(FRAMEWORKS, name), cwd, { recursive: true });
  cpSync(join(ROOT, "examples/evm-proofs/Token.sol"), join(cwd, "contracts/Token.sol"));
  for (const file of ["package.json", "node_modules"]) symlinkSync(join(FRAMEWORKS, file), join(cwd, file));
  const SOLJSON = join(import.meta.dirname, "node_modules/solc/soljson.js");
  const env = { ...process.env, CI: "true", HOME: cwd, ETH_RPC_URL: node.url, SOLJSON };
  /** @param {string[]} words */
  const command = (...words) =>
    run(program, words, { cwd, env }).then(
      ({ stdout }) => stdout,
      ({ stdout, stderr }) => Promise.reject(new Error(stdout + stderr)),
    );
  return { node, cwd, command };
}

test("web3.py", async (context) => {
  const [node, { abi, bytecode }] = [await start(context), contract("Token")];
  const running = run(process.env.PYTHON ?? "python3", [join(FRAMEWORKS, "web3_session.py"), node.url]);
  running.child.stdin?.end(JSON.stringify({ abi, bytecode }));
  await running;
  assert.equal(await node.rpc("eth_blockNumber"), "0x2");
});

test("forge script", async (context) => {
  const { node, cwd, command } = await project(context, "forge", "forge");
  const script = [
    "script",
    "script/Deploy.sol",
    "--broadcast",
    "--rpc-url",
    node.url,
    "--private-key",
    wallets[0].privateKey,
  ];
  await command(...script, "--sig", "run(address)", bob);
  const { receipts } = JSON.parse(
    readFileSync(join(cwd, "broadcast/Deploy.sol/31337/run-latest.json"), "utf8"),
  );
  assert.deepEqual(
    receipts.map((/** @type {any} */ receipt) => receipt.logs[0].data),
    [1000, 30, 5].map(word),
  );
  await assert.rejects(
    command(...script, "--sig", "overspend(address)", receipts[0].contractAddress),
    /BalanceTooLow\(970\)/,
  );
});

test("Hardhat", async (context) => {
  const { command } = await project(context, "hardhat", "node_modules/.bin/hardhat");
  assert.match(await command("test", "--network", "kite"), /3 passing/);
});

test("Truffle", async (context) => {
  const { command } = await project(context, "truffle", "node_modules/.bin/truffle");
  assert.match(await command("test", "--network", "kite"), /4 passing/);
});
