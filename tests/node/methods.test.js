// What each group of methods does, where no client's own test shows it.

import assert from "node:assert/strict";
import { on, once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { keccak256, Transaction, Wallet } from "ethers";
import { WebSocket } from "ws";
import { alice, bob, carol, deploy, hex, scratch, start, wallets, word } from "./harness.js";

const stranger = `0x${"57".repeat(20)}`;

/** @param {import("./harness.js").Node} node */
const latest = (node) => node.rpc("eth_getBlockByNumber", "latest", false);

test("a revert has code 3, the reason and the bytes", async (context) => {
  const node = await start(context);
  const probe = await deploy(node, "Probe");
  for (const method of ["eth_call", "eth_estimateGas"]) {
    await assert.rejects(node.rpc(method, probe("refuse")), {
      code: 3,
      message: "execution reverted: not today",
      data: /^0x08c379a0/,
    });
    await assert.rejects(node.rpc(method, probe("divide", 0)), {
      code: 3,
      message: /division.*zero/,
      data: `0x4e487b71${word(0x12).slice(2)}`,
    });
    await assert.rejects(node.rpc(method, { data: "0x5f5ffd" }), {
      code: 3,
      message: "execution reverted",
      data: "0x",
    });
    await assert.rejects(node.rpc(method, { data: "0xfe" }), { code: -32000, message: "invalid opcode" });
  }
  assert.equal((await node.send(probe("refuse"))).status, "0x0");
});

test("an estimate is the least gas that is enough", async (context) => {
  const node = await start(context);
  const probe = await deploy(node, "Probe");
  for (const call of [probe("store", 1), probe("store", 1), probe("store", 0), probe("tour"), { to: bob }]) {
    const gas = Number(await node.rpc("eth_estimateGas", { from: alice, ...call }));
    await assert.rejects(node.rpc("eth_call", { from: alice, ...call, gas: hex(gas - 1) }, "pending"));
    assert.equal((await node.send({ ...call, gas: hex(gas) })).status, "0x1");
  }
});

test("overrides last for one call", async (context) => {
  const node = await start(context);
  const probe = await deploy(node, "Probe");
  const { to } = probe("stored");
  await node.send(probe("store", 5));
  /** @param {object} account */
  const stored = async (account) =>
    Number(await node.rpc("eth_call", probe("stored"), "latest", { [to]: account }));
  assert.equal(await stored({ stateDiff: { [word(0)]: word(6) } }), 6);
  assert.equal(await stored({ stateDiff: { [word(1)]: word(6) } }), 5);
  assert.equal(await stored({ state: { [word(1)]: word(6) } }), 0);
  assert.equal(await stored({ code: "0x475f5260205ff3", balance: "0x9" }), 9);
  assert.equal(await stored({}), 5);
  const seen = await node.rpc("eth_call", probe("surroundings"), "latest", null, {
    number: "0x63",
    time: "0x7",
  });
  assert.equal(seen.slice(0, 130), word(0x63) + word(7).slice(2));
});

test("every past block has its state, also after a revert to an earlier one", async (context) => {
  const node = await start(context);
  const probe = await deploy(node, "Probe");
  /** The value that was stored at each block. */
  const values = [0, 0];
  /** @param {number} rounds */
  const grow = async (rounds) => {
    for (let round = 0; round < rounds; round++) {
      const value = values.length * 1000 + rounds;
      await node.send(probe("store", value));
      await node.rpc("anvil_mine", 69);
      values.push(...Array(70).fill(value));
    }
  };
  await grow(6);
  const [snapshot, length] = [await node.rpc("evm_snapshot"), values.length];
  await grow(4);
  assert.equal(await node.rpc("evm_revert", snapshot), true);
  values.length = length;
  await grow(3);
  for (const number of [631, 2, 511, 512, 513, 71, 72, 421, 422, 491, 492, 1]) {
    assert.equal(Number(await node.rpc("eth_call", probe("stored"), hex(number))), values[number]);
    const block = await node.rpc("eth_getBlockByNumber", hex(number), false);
    const seen = await node.rpc("eth_call", probe("surroundings"), { blockHash: block.hash });
    assert.equal(seen, word(number) + word(Number(block.timestamp)).slice(2) + block.parentHash.slice(2));
  }
  await assert.rejects(node.rpc("eth_getBalance", alice, hex(632)), {
    code: -32000,
    message: "header not found",
  });
});

for (const prefix of ["evm", "anvil", "hardhat"]) {
  test(`the test methods under ${prefix}_`, async (context) => {
    const node = await start(context);
    /** @param {string} name @param {unknown[]} params */
    const rpc = (name, ...params) => node.rpc(`${prefix}_${name}`, ...params);
    const account = async () => [
      await node.rpc("eth_getAccountInfo", stranger),
      await node.rpc("eth_getStorageAt", stranger, "0x1"),
    ];
    const [blank, first] = [await account(), await rpc("snapshot")];
    await rpc("setBalance", stranger, hex(10n ** 18n));
    await rpc("setNonce", stranger, "0x7");
    await rpc("setCode", stranger, "0x00");
    await rpc("setStorageAt", stranger, "0x1", word(2));
    assert.deepEqual(await account(), [{ balance: hex(10n ** 18n), nonce: "0x7", code: "0x00" }, word(2)]);

    const [second, fromStranger] = [await rpc("snapshot"), { from: stranger, to: bob }];
    await assert.rejects(node.send(fromStranger), /unknown account/);
    await rpc("impersonateAccount", stranger);
    const { transactionHash, from } = await node.send(fromStranger);
    assert.equal(from, stranger);
    await rpc("stopImpersonatingAccount", stranger);
    await assert.rejects(node.send(fromStranger), /unknown account/);

    await rpc("setNextBlockTimestamp", 4e9);
    await rpc("setNextBlockBaseFeePerGas", "0x5");
    await rpc("setCoinbase", carol);
    await rpc("setBlockGasLimit", hex(1e6));
    await rpc("mine");
    const { timestamp, baseFeePerGas, miner, gasLimit } = await latest(node);
    assert.deepEqual([timestamp, baseFeePerGas, miner, gasLimit], [hex(4e9), "0x5", carol, hex(1e6)]);
    await assert.rejects(rpc("setNextBlockTimestamp", 4e9 - 1), { code: -32602 });
    assert.equal(await rpc("increaseTime", 1e6), 1e6);
    await rpc("mine");
    assert.equal(Math.floor(Number((await latest(node)).timestamp) / 1e6), 4001);

    assert.deepEqual(
      [await rpc("revert", first), await rpc("revert", second), await rpc("revert", first)],
      [true, false, false],
    );
    assert.deepEqual(await account(), blank);
    assert.equal(await node.rpc("eth_getTransactionReceipt", transactionHash), null);
    await rpc("mine");
    const after = await latest(node);
    assert.deepEqual([after.number, after.gasLimit, Number(after.timestamp) < 4e9], ["0x1", hex(3e7), true]);
    await rpc("reset");
    assert.equal(await node.rpc("eth_blockNumber"), "0x0");
  });
}

test("transactions wait for a gap to close, for room, and for a block", async (context) => {
  const node = await start(context, "--gasLimit", "50000");
  /** @param {number} nonce @param {number} [price] */
  const send = (nonce, price = 2e9) =>
    node.rpc("eth_sendTransaction", { from: alice, to: bob, nonce: hex(nonce), gasPrice: hex(price) });
  const hashes = [await send(2), await send(1)];
  assert.deepEqual(await node.rpc("txpool_status"), { pending: "0x0", queued: "0x2" });
  assert.equal((await node.rpc("eth_getTransactionByHash", hashes[0])).blockNumber, null);
  await assert.rejects(send(2), /already known/);
  await assert.rejects(send(2, 1.5e9), /replacement transaction underpriced/);
  const replacement = await send(2, 3e9);
  assert.equal(await node.rpc("eth_getTransactionByHash", hashes[0]), null);
  await send(0);
  assert.deepEqual([(await latest(node)).number, (await latest(node)).transactions], ["0x2", [replacement]]);

  await node.rpc("evm_setAutomine", false);
  const [kept, snapshot] = [await send(3), await node.rpc("evm_snapshot")];
  const dropped = await send(4);
  assert.deepEqual((await node.rpc("eth_getBlockByNumber", "pending", false)).transactions, [kept, dropped]);
  assert.equal(await node.rpc("anvil_dropTransaction", dropped), dropped);
  await node.rpc("evm_mine");
  assert.deepEqual((await latest(node)).transactions, [kept]);
  await node.rpc("evm_revert", snapshot);
  assert.equal((await node.rpc("txpool_content")).pending[alice][3].hash, kept);
  await node.rpc("evm_setAutomine", true);
  assert.deepEqual((await latest(node)).transactions, [kept]);
});

test("sends that come at once each get a nonce, a receipt and a time", async (context) => {
  const node = await start(context);
  const receipts = await Promise.all(
    Array.from({ length: 50 }, () => node.send({ to: stranger, value: "0x1" })),
  );
  assert.equal(new Set(receipts.map((receipt) => receipt.blockNumber)).size, 50);
  const blocks = await Promise.all(
    receipts.map(({ blockHash }) => node.rpc("eth_getBlockByHash", blockHash)),
  );
  assert.equal(new Set(blocks.map((block) => block.timestamp)).size, 50);
  assert.equal(await node.rpc("eth_getBalance", stranger), hex(50));
});

test("--block-time mines by itself", async (context) => {
  const node = await start(context, "--block-time", "0.05");
  const hash = await node.rpc("eth_sendTransaction", { from: alice, to: bob });
  while (!(await node.rpc("eth_getTransactionReceipt", hash)) || Number((await latest(node)).number) < 3)
    await setTimeout(20);
  assert.equal(await node.rpc("anvil_getAutomine"), false);
});

test("filters give each change once, also after a revert", async (context) => {
  const node = await start(context);
  const probe = await deploy(node, "Probe");
  const logs = await node.rpc("eth_newFilter", { topics: [null, [word(1), word(3)]] });
  const [blocks, pending] = [
    await node.rpc("eth_newBlockFilter"),
    await node.rpc("eth_newPendingTransactionFilter"),
  ];
  const changes = () =>
    Promise.all([logs, blocks, pending].map((id) => node.rpc("eth_getFilterChanges", id)));
  const snapshot = await node.rpc("evm_snapshot");
  const [one, two] = [await node.send(probe("store", 1)), await node.send(probe("store", 2))];
  assert.deepEqual(await changes(), [
    one.logs,
    [one.blockHash, two.blockHash],
    [one.transactionHash, two.transactionHash],
  ]);
  assert.deepEqual(await changes(), [[], [], []]);
  await node.rpc("evm_revert", snapshot);
  const three = await node.send(probe("store", 3));
  assert.deepEqual(await changes(), [three.logs, [three.blockHash], [three.transactionHash]]);
  assert.deepEqual(await node.rpc("eth_getFilterLogs", logs), three.logs);
  assert.equal(await node.rpc("eth_uninstallFilter", logs), true);
  await assert.rejects(node.rpc("eth_getFilterChanges", logs), /filter not found/);
});

test("subscriptions", async (context) => {
  const node = await start(context);
  const probe = await deploy(node, "Probe");
  const socket = new WebSocket(`ws://${node.address}`);
  const messages = on(socket, "message");
  const next = async () => JSON.parse((await messages.next()).value?.[0]);
  /** @param {string} method @param {unknown[]} params */
  const ask = async (method, ...params) => {
    socket.send(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
    return (await next()).result;
  };
  await once(socket, "open");
  /** @type {[unknown[], (result: any, receipt: any) => void][]} */
  const topics = [
    [["newHeads"], (header, receipt) => assert.equal(header.hash, receipt.blockHash)],
    [["logs", { address: probe("stored").to }], (log, receipt) => assert.deepEqual([log], receipt.logs)],
    [["newPendingTransactions"], (hash, receipt) => assert.equal(hash, receipt.transactionHash)],
  ];
  for (const [topic, check] of topics) {
    const id = await ask("eth_subscribe", ...topic);
    const receipt = await node.send(probe("store", 1));
    const { method, params } = await next();
    assert.deepEqual([method, params.subscription], ["eth_subscription", id]);
    check(params.result, receipt);
    assert.equal(await ask("eth_unsubscribe", id), true);
  }
  socket.close();
});

test("the struct tracer shows storage and memory, from the state within the block", async (context) => {
  const node = await start(context);
  await node.rpc("anvil_setCode", stranger, "0x5f54600101805f555f52");
  await node.rpc("evm_setAutomine", false);
  const call = { from: alice, to: stranger };
  const [, hash] = [await node.rpc("eth_sendTransaction", call), await node.rpc("eth_sendTransaction", call)];
  await node.rpc("evm_mine");
  const trace = await node.rpc("debug_traceTransaction", hash, { enableMemory: true });
  const stored = trace.structLogs.filter((/** @type {any} */ step) => step.storage);
  assert.deepEqual(
    stored.map((/** @type {any} */ step) => [step.op, step.storage[word(0)]]),
    [
      ["SLOAD", word(1)],
      ["SSTORE", word(2)],
    ],
  );
  assert.deepEqual(trace.structLogs.at(-1).memory, [word(2)]);
  assert.deepEqual((await node.rpc("debug_traceBlockByNumber", "latest", { enableMemory: true }))[1], {
    txHash: hash,
    result: trace,
  });
  const short = await node.rpc("debug_traceCall", call, "latest", { limit: 1, disableStack: true });
  assert.deepEqual(short.structLogs, [
    { pc: 0, op: "PUSH0", gas: 3e7 - 21000, gasCost: 2, depth: 1, refund: 0 },
  ]);

  await node.rpc("anvil_setCode", stranger, "0x60075460443160013160005ffd");
  const { accessList, error } = await node.rpc("eth_createAccessList", call);
  const cold = `0x${"44".padStart(40, "0")}`;
  assert.deepEqual(accessList, [
    { address: cold, storageKeys: [] },
    { address: stranger, storageKeys: [word(7)] },
  ]);
  assert.equal(error, "execution reverted");
});

test("a transaction with blobs pays for them", async (context) => {
  const node = await start(context);
  const fees = {
    chainId: 31337,
    gasLimit: 21000,
    maxFeePerGas: 3e9,
    maxPriorityFeePerGas: 1,
    maxFeePerBlobGas: 10,
  };
  const raw = await wallets[0].signTransaction(
    Transaction.from({ ...fees, type: 3, to: bob, blobVersionedHashes: [`0x01${"00".repeat(31)}`] }),
  );
  const receipt = await node.rpc("eth_getTransactionReceipt", await node.rpc("eth_sendRawTransaction", raw));
  assert.deepEqual(
    [receipt.transactionHash, receipt.blobGasUsed, receipt.blobGasPrice],
    [keccak256(raw), hex(131072), "0x1"],
  );
});

test("Ganache's flags", async (context) => {
  const wallet = new Wallet(word(77));
  const flags =
    "--chainId 1337 --networkId 5777 --gasLimit 0x6691b7 --gasPrice 20000000000 -k muirGlacier".split(" ");
  const node = await start(
    context,
    ...flags,
    `--account=${wallet.privateKey},0xde0b6b3a7640000`,
    "-u",
    stranger,
  );
  const from = wallet.address.toLowerCase();
  assert.deepEqual(await node.rpc("eth_accounts"), [from, stranger]);
  assert.deepEqual([await node.rpc("eth_chainId"), await node.rpc("net_version")], [hex(1337), "5777"]);
  const receipt = await node.send({ from, to: bob });
  assert.deepEqual(
    [receipt.type, await node.rpc("eth_getBalance", from)],
    ["0x0", hex(10n ** 18n - 21000n * 20_000_000_000n)],
  );
  assert.deepEqual(
    [(await latest(node)).gasLimit, (await latest(node)).baseFeePerGas],
    ["0x6691b7", undefined],
  );
  await assert.rejects(node.rpc("eth_call", { data: "0x5f" }), /invalid opcode/);

  const fixed = await start(context, "-d", "-a", "1", "-e", "3");
  assert.match(fixed.output(), /\(0\) 0x90F8bf6A479f320ead074411a4B0e7944Ea8c9C1 \(3 ETH\)\n\n/);
});

test("the limit on code can be lifted, and gas can be free", async (context) => {
  const large = { data: "0x6170005ff3", gas: hex(1e7) };
  assert.equal((await (await start(context)).send(large)).status, "0x0");
  const node = await start(context, "--allowUnlimitedContractSize", "--gas-price", "0", "--auto-impersonate");
  assert.equal((await node.send({ ...large, from: stranger })).status, "0x1");
});

test("an edited rule changes what the node does", async (context) => {
  const definition = join(scratch(context), "dear.k");
  writeFileSync(
    definition,
    'requires "evm.md"\nmodule DEAR imports EVM\n  rule <k> #meter(ADD) => #charge(1000) ... </k> [priority(40)]\nendmodule\n',
  );
  const [usual, dear] = [
    await start(context),
    await start(context, "--definition", definition, "--syntax-module", "EVM-SYNTAX"),
  ];
  const sum = { data: "0x5f5f01" };
  assert.equal(Number((await dear.send(sum)).gasUsed) - Number((await usual.send(sum)).gasUsed), 1000);
});

test("a call with no price sees an overridden base fee, and pays nothing", async (context) => {
  const node = await start(context);
  const [code, fee] = [{ [stranger]: { code: "0x485f5260205ff3" } }, { baseFeePerGas: "0x1000" }];
  assert.equal(await node.rpc("eth_call", { to: stranger }, "latest", code, fee), word(0x1000));
});

test("a reset goes back to the time that the node started at", async (context) => {
  const node = await start(context, "--timestamp", "1000000");
  await node.rpc("anvil_reset");
  await node.rpc("evm_mine");
  assert.ok(Number((await latest(node)).timestamp) < 1_100_000);
});
