// Bad requests get the standard errors, pages of other origins get nothing, and the node goes on.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { test } from "node:test";
import { Signature, Transaction } from "ethers";
import { WebSocket } from "ws";
import { alice, bob, hex, start, wallets } from "./harness.js";

/** @param {string} method @param {unknown} [params] */
const message = (method, params = []) => ({ jsonrpc: "2.0", id: 1, method, params });

/** Asks for a block to be mined. @param {string} url @param {Record<string, string>} headers @returns {Promise<import("node:http").IncomingMessage>} */
async function mine(url, headers, method = "POST") {
  const sent = request(url, {
    method,
    headers: { "content-type": "application/json", ...headers },
    agent: false,
  });
  const [response] = await once(
    sent.end(method === "POST" ? JSON.stringify(message("evm_mine")) : ""),
    "response",
  );
  return response.resume();
}

/** @param {string} address @param {Record<string, string>} headers */
async function handshake(address, headers) {
  const socket = new WebSocket(`ws://${address}`, { headers });
  await once(socket, "open");
  socket.close();
}

test("only local programs are let in", async (context) => {
  const { address, url, rpc } = await start(context);
  assert.match(address, /^127\.0\.0\.1:/);
  const [port, name] = [address.split(":")[1], "page.invalid"];
  /** @type {Record<string, string>[]} */
  const foreign = [
    { origin: `http://${name}` },
    { origin: "http://localhost:3000" },
    { origin: "null" },
    { origin: `http://${name}`, "content-type": "text/plain" },
    { host: `${name}:${port}` },
    { host: `localhost.${name}:${port}` },
    { host: `${name}:${port}`, origin: `http://${name}:${port}` },
  ];
  for (const headers of foreign) {
    for (const method of ["POST", "OPTIONS"]) {
      const response = await mine(url, headers, method);
      assert.deepEqual(
        [response.statusCode, response.headers["access-control-allow-origin"]],
        [403, undefined],
      );
    }
    await assert.rejects(handshake(address, headers), /403/);
  }
  assert.equal((await mine(url, { "content-type": "text/plain" })).statusCode, 415);
  assert.equal(await rpc("eth_blockNumber"), "0x0");
  assert.equal((await mine(url, { host: `localhost:${port}` })).statusCode, 200);
  await handshake(address, { origin: url });
  assert.equal(await rpc("eth_blockNumber"), "0x1");
});

test("flags let an origin or a name in", async (context) => {
  const origin = "http://localhost:3000";
  const { address, url } = await start(context, "--allow-origin", origin, "--allow-host", "chain.invalid");
  const asking = {
    origin,
    "access-control-request-method": "POST",
    "access-control-request-headers": "content-type",
  };
  for (const response of [
    await mine(url, asking, "OPTIONS"),
    await mine(url, { origin, host: "chain.invalid" }),
  ]) {
    assert.deepEqual([response.statusCode, response.headers["access-control-allow-origin"]], [200, origin]);
  }
  await handshake(address, { origin });
  assert.equal((await mine(url, { origin: "http://localhost:3001" })).statusCode, 403);
});

test("malformed requests", async (context) => {
  const node = await start(context);
  const deep = "[".repeat(1e5) + "]".repeat(1e5);
  /** Each type has `width` fields of the next. @param {number} depth @param {number} width */
  const typed = (depth, width) => {
    const fields = (/** @type {number} */ level) => Array(width).fill({ name: "a", type: `T${level + 1}` });
    const types = Object.fromEntries(
      Array.from({ length: depth }, (_, level) => [`T${level}`, fields(level)]),
    );
    return message("eth_signTypedData_v4", [alice, { types, primaryType: "T0", domain: {}, message: {} }]);
  };
  /** @type {[unknown, number][]} */
  const cases = [
    ['{"jsonrpc": "2.0", "id": 1, "method"', -32700],
    ["hello", -32700],
    ["", -32700],
    [{ id: 1 }, -32600],
    [[], -32600],
    [message("eth_nothing"), -32601],
    [message("eth_getBalance"), -32602],
    [message("eth_getBalance", ["0x12"]), -32602],
    [message("eth_getBalance", { address: alice }), -32602],
    [message("eth_getBlockByNumber", ["newest"]), -32602],
    [message("eth_call", [{ to: alice, data: "0x1", value: "-1" }]), -32602],
    [`{"jsonrpc":"2.0","id":1,"method":"eth_call","params":[{"other":${deep}}]}`, -32602],
    [message("eth_sendRawTransaction", ["0x02c0"]), -32602],
    [message("eth_getLogs", [{ fromBlock: "0x1", toBlock: "0x0" }]), -32602],
    [message("eth_feeHistory", ["0x1", "latest", [60, 50]]), -32602],
    [message("eth_feeHistory", ["0x1", "0xffffffffffffffff"]), -32000],
    [message("anvil_mine", [1e6 + 1]), -32005],
    [typed(40, 1), -32005],
    [typed(30, 2), -32005],
    [Array(10001).fill(message("eth_chainId")), -32010],
  ];
  for (const [body, code] of cases) {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    assert.equal((await node.post(text)).error?.code, code, text.slice(0, 100));
  }
  const answers = await node.post(JSON.stringify([message("eth_chainId"), 5, message("eth_nothing")]));
  assert.deepEqual(
    answers.map((/** @type {any} */ it) => it.result ?? it.error.code),
    [hex(31337), -32600, -32601],
  );

  const large = request(node.url, {
    method: "POST",
    headers: { "content-type": "application/json", "content-length": 2 ** 24 + 1 },
  });
  large.write("{");
  assert.equal((await once(large, "response"))[0].statusCode, 413);
  large.on("error", () => {}).destroy();
});

test("invalid transactions are rejected, and leave no block", async (context) => {
  const node = await start(context);
  const valid = {
    type: 2,
    chainId: 31337,
    nonce: 1,
    to: bob,
    gasLimit: 21000,
    maxFeePerGas: 2e9,
    maxPriorityFeePerGas: 1,
  };
  /** @param {object} fields */
  const signed = (fields) => wallets[0].signTransaction({ ...valid, ...fields });
  await node.send({ to: bob });
  const unsound = Transaction.from(await signed({}));
  unsound.signature = Signature.from({ r: `0x${"ff".repeat(32)}`, s: `0x${"01".repeat(32)}`, v: 27 });
  /** @type {[string, RegExp][]} */
  const cases = [
    [unsound.serialized, /invalid sender/],
    [await signed({ nonce: 0 }), /nonce too low/],
    [await signed({ chainId: 1 }), /invalid chain id/],
    [await signed({ gasLimit: 20999 }), /intrinsic gas too low/],
    [await signed({ gasLimit: 3e7 + 1 }), /exceeds block gas limit/],
    [await signed({ maxFeePerGas: 1 }), /less than block base fee/],
    [await signed({ value: 10n ** 22n }), /insufficient funds/],
    [await signed({ value: 10n ** 22n, nonce: 9 }), /insufficient funds/],
  ];
  for (const [raw, message] of cases)
    await assert.rejects(node.rpc("eth_sendRawTransaction", raw), { code: -32003, message });
  assert.deepEqual(
    [await node.rpc("eth_blockNumber"), await node.rpc("txpool_status")],
    ["0x1", { pending: "0x0", queued: "0x0" }],
  );
});

test("endless calls come to an end, and others are served meanwhile", async (context) => {
  const node = await start(context, "--disable-block-gas-limit");
  const endless = { data: "0x5b5f56", gas: "0xffffffffffffffff" };
  await assert.rejects(node.rpc("eth_estimateGas", endless), /exceeds allowance \(1000000000\)/);
  let hasEnded = false;
  // This many outlast the test.
  node.post(JSON.stringify(Array(1000).fill(message("eth_call", [endless])))).then(
    () => {
      hasEnded = true;
    },
    () => {},
  );
  for (let round = 1; round <= 50; round++) {
    assert.equal((await node.send({ to: bob })).blockNumber, hex(round));
    assert.equal(await node.rpc("eth_getTransactionCount", alice), hex(round));
  }
  assert.equal(hasEnded, false);
  assert.equal(await node.stop("SIGINT"), 0);
});
