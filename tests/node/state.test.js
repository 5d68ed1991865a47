// `--state` keeps the chain.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { alice, bob, deploy, hex, ROOT, scratch, start, word } from "./harness.js";

/** All that can be asked of a chain. @param {import("./harness.js").Node} node @param {string} contract */
async function everything({ rpc }, contract) {
  const answers = [await rpc("eth_chainId"), await rpc("txpool_content"), await rpc("eth_gasPrice")];
  for (let number = 0; number <= Number(await rpc("eth_blockNumber")); number++) {
    const at = hex(number);
    answers.push(await rpc("eth_getBlockByNumber", at, true), await rpc("eth_getBlockReceipts", at));
    answers.push(
      await rpc("eth_getAccountInfo", alice, at),
      await rpc("eth_getStorageAt", contract, "0x0", at),
    );
  }
  return answers;
}

test("a killed node comes back as it was, even under other rules", async (context) => {
  const folder = scratch(context);
  const [file, definition] = [join(folder, "chain"), join(folder, "frozen.k")];
  const node = await start(context, "--state", file, "--chain-id", "5", "--hardfork", "cancun");
  const probe = await deploy(node, "Probe");
  await node.send(probe("tour"));
  const snapshot = await node.rpc("evm_snapshot");
  await node.send(probe("store", 8));
  await node.rpc("evm_revert", snapshot);
  await node.rpc("anvil_setBalance", alice, hex(10n ** 19n));
  await node.send(probe("refuse"));
  await node.send({ to: bob, nonce: "0x4" });
  const before = await everything(node, probe("stored").to);
  await assert.rejects(start(context, "--state", file), /another node is using it/);
  await node.stop("SIGKILL");
  await assert.rejects(
    start(context, "--state", file, "--chain-id", "6"),
    /has the id 5 and the fork Cancun/,
  );

  writeFileSync(
    definition,
    'requires "evm.md"\nmodule FROZEN imports EVM\n  rule <k> #meter(SSTORE) => #halt(OutOfGas, .Bytes) ... </k> [priority(40)]\nendmodule\n',
  );
  const again = await start(
    context,
    "--state",
    file,
    "--definition",
    definition,
    "--syntax-module",
    "EVM-SYNTAX",
  );
  assert.deepEqual(await everything(again, probe("stored").to), before);
  assert.equal((await again.send(probe("store", 9))).status, "0x0");
  assert.equal(await again.rpc("eth_getTransactionCount", alice), "0x5");
});

test("a kill in the midst of sends loses none that was acknowledged", async (context) => {
  const file = join(scratch(context), "chain");
  /** @type {string[]} */
  const acknowledged = [];
  for (const goal of [20, 45, 70, 0]) {
    const node = await start(context, "--state", file);
    for (const hash of acknowledged)
      assert.equal((await node.rpc("eth_getTransactionReceipt", hash))?.status, "0x1");
    const sender = async () => {
      while (acknowledged.length < goal)
        acknowledged.push(await node.rpc("eth_sendTransaction", { from: alice, to: bob }));
    };
    const senders = [1, 2, 3, 4].map(sender);
    await Promise.race(senders);
    await node.stop("SIGKILL");
    await Promise.allSettled(senders);
  }
});

test("a file of version 1 still means what it did", async (context) => {
  const file = join(scratch(context), "chain");
  copyFileSync(join(ROOT, "tools/ethereum/node/tests/version-1.chain"), file);
  const node = await start(context, "--state", file);
  const contract = "0x5fbdb2315678afecb367f032d93f642f64180aa3";
  const expected = readFileSync(join(import.meta.dirname, "version-1.json"), "utf8");
  assert.deepEqual(await everything(node, contract), JSON.parse(expected));
  assert.equal(await node.rpc("eth_call", { to: contract }), word(6));
});

test("what was waiting is mined after a restart", { timeout: 120_000 }, async (context) => {
  const file = join(scratch(context), "chain");
  const node = await start(context, "--state", file, "--no-mining");
  const hash = await node.rpc("eth_sendTransaction", { from: alice, to: bob });
  await node.stop("SIGKILL");
  const again = await start(context, "--state", file);
  while ((await again.rpc("eth_getTransactionReceipt", hash)) === null);
  assert.equal(await again.rpc("eth_blockNumber"), "0x1");
});
