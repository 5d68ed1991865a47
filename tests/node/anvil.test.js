// One session gives the same receipts, logs, gas and traces here as on anvil.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { getCreateAddress, Transaction } from "ethers";
import { alice, bob, carol, contract, hex, start, startAnvil, wallets, word } from "./harness.js";

const [token, probe] = [0, 1].map((nonce) => getCreateAddress({ from: alice, nonce }));
const stranger = `0x${"57".repeat(20)}`;

/** A block's hash covers its randomness, and the system contracts that only one node has. */
const UNEQUAL = ["hash", "parentHash", "blockHash", "stateRoot", "mixHash", "blockTimestamp", "blobGasPrice"];

/** @param {import("./harness.js").Node} node @returns {Promise<[string, unknown][]>} */
async function session({ rpc }) {
  /** @type {[string, unknown][]} */
  const record = [];
  /** @param {string} name @param {unknown} value @param {string[]} [hidden] */
  const note = (name, value, hidden = []) => {
    const text = JSON.stringify(value, (key, part) =>
      [...UNEQUAL, ...hidden].includes(key) ? undefined : part,
    );
    record.push([name, JSON.parse(text)]);
  };
  /** @param {string} method @param {unknown[]} params */
  const ask = async (method, ...params) => {
    note(method, await rpc(method, ...params).catch(({ code, data }) => ({ code, data })));
  };
  /** anvil answers a send before it mines, and has a receipt before its pool is empty. @param {string} hash */
  const isMined = async (hash) =>
    (await rpc("eth_getTransactionReceipt", hash)) && (await rpc("txpool_status")).pending === "0x0";
  /** @param {string} hash */
  const settle = async (hash) => {
    for (let tries = 0; !(await isMined(hash)); tries++) {
      assert(tries < 2000, `${await rpc("web3_clientVersion")} has not mined ${hash}`);
      await setTimeout(10);
    }
    await ask("eth_getTransactionReceipt", hash);
    await ask("eth_getTransactionByHash", hash);
    return hash;
  };
  /** @param {object} fields */
  const send = async (fields) =>
    settle(await rpc("eth_sendTransaction", { from: alice, gas: hex(2e6), ...fields }));
  const [erc20, { creation, data }] = [contract("Token"), contract("Probe")];
  const transfer = { to: token, data: erc20.data("transfer", bob, 30) };

  await rpc("anvil_setBlockTimestampInterval", 12);
  await send({ data: erc20.creation(1000) });
  await send({ data: creation() });
  await send(transfer);
  await send({ ...transfer, gasPrice: hex(3e9) });
  await send({ ...transfer, gasPrice: hex(3e9), accessList: [{ address: token, storageKeys: [word(1)] }] });
  await send({ ...transfer, maxFeePerGas: hex(5e9), maxPriorityFeePerGas: hex(7) });
  await send({ ...transfer, from: carol });
  await send({ ...transfer, gas: hex(25000) });
  await send({ to: stranger, value: hex(12345) });
  const tour = await send({ to: probe, data: data("tour"), value: hex(9) });
  await send({ to: probe, data: data("store", 0) });

  const authorizationList = [await wallets[2].authorize({ address: probe, chainId: 31337, nonce: 1 })];
  const fees = { chainId: 31337, gasLimit: 200000, maxFeePerGas: 3e9, maxPriorityFeePerGas: 1e9 };
  const delegating = Transaction.from({
    ...fees,
    type: 4,
    to: carol,
    data: data("store", 5),
    authorizationList,
  });
  await settle(await rpc("eth_sendRawTransaction", await wallets[1].signTransaction(delegating)));

  await rpc("evm_setAutomine", false);
  const waiting = [];
  for (const [from, more] of [
    [alice, 2],
    [bob, 3],
    [alice, 1],
  ]) {
    const fields = {
      ...transfer,
      from,
      gas: hex(1e5),
      maxFeePerGas: hex(3e9 + Number(more)),
      maxPriorityFeePerGas: hex(2),
    };
    waiting.push(await rpc("eth_sendTransaction", fields));
  }
  await ask("txpool_status");
  await ask("eth_getTransactionCount", alice, "pending");
  await rpc("evm_mine");
  for (const hash of waiting) await settle(hash);

  const latest = Number(await rpc("eth_blockNumber"));
  for (let number = 1; number <= latest; number++) {
    // anvil's size leaves out the empty list of withdrawals.
    note("block", await rpc("eth_getBlockByNumber", hex(number), true), ["size"]);
    await ask("eth_call", { to: token, data: erc20.data("balanceOf", bob) }, hex(number));
    for (const address of [alice, bob, stranger, `0x${"00".repeat(20)}`])
      await ask("eth_getBalance", address, hex(number));
  }
  await ask("eth_getLogs", { fromBlock: "0x0" });
  await ask("eth_getLogs", {
    fromBlock: "0x2",
    toBlock: "0xa",
    address: [probe],
    topics: [null, [word(1), word(7)]],
  });
  for (const call of [
    transfer,
    { to: probe, data: data("tour") },
    { to: probe, data: data("refuse") },
    { data: creation() },
  ]) {
    await ask("eth_call", { from: alice, ...call }, "latest");
    await ask("eth_estimateGas", { from: alice, ...call });
  }
  await ask("eth_gasPrice");
  note("history", await rpc("eth_feeHistory", "0x8", "latest", [10, 90]), ["blobGasUsedRatio"]);
  note(
    "calls",
    await rpc("debug_traceTransaction", tour, { tracer: "callTracer", tracerConfig: { withLog: true } }),
    ["index"],
  );
  const steps = await rpc("debug_traceTransaction", tour, {});
  note("steps", steps, ["storage", "refund", "error"]);
  return record;
}

for (const fork of ["prague", "osaka"]) {
  test(`a session on ${fork}`, async (context) => {
    const flags = ["--hardfork", fork, "--timestamp", "1700000000", "--steps-tracing"];
    const [ours, theirs] = [await start(context, ...flags), await startAnvil(context, ...flags)];
    const [found, expected] = [await session(ours), await session(theirs)];
    assert.equal(found.length, expected.length);
    for (const [index, [name, value]] of expected.entries()) {
      assert.deepEqual(found[index], [name, value]);
    }
  });
}
