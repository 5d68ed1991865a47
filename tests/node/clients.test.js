// Real clients deploy a token, transfer, decode a revert and read events.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import * as ethers from "ethers";
import * as viem from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { foundry } from "viem/chains";
import { alice, bob, contract, ROOT, start, TOOLS, wallets } from "./harness.js";

const { abi, bytecode, creation } = contract("Token");
const run = promisify(execFile);

for (const transport of ["HTTP", "WebSocket"]) {
  test(`ethers over ${transport}`, async (context) => {
    const node = await start(context);
    const options = { cacheTimeout: -1, pollingInterval: 50 };
    const provider =
      transport === "HTTP"
        ? new ethers.JsonRpcProvider(node.url, undefined, options)
        : new ethers.WebSocketProvider(`ws://${node.address}`, undefined, options);
    try {
      /** @type {any} */
      const token = await new ethers.ContractFactory(abi, bytecode, wallets[0].connect(provider)).deploy(
        1000,
      );
      await token.waitForDeployment();
      assert.equal((await (await token.transfer(bob, 30)).wait()).status, 1);
      assert.equal(await token.balanceOf(bob), 30n);

      const asBob = token.connect(await provider.getSigner(1));
      await assert.rejects(asBob.transfer.staticCall(alice, 31), (/** @type {any} */ { revert }) => {
        return revert.name === "BalanceTooLow" && revert.args[0] === 30n;
      });
      await assert.rejects(asBob.approve(ethers.ZeroAddress, 1), { reason: "no spender" });
      await (await asBob.transfer(alice, 5)).wait();
      const events = await token.queryFilter(token.filters.Transfer(null, alice));
      assert.deepEqual(
        events.map((/** @type {any} */ event) => event.args.amount),
        [1000n, 5n],
      );

      const [domain, types, value] = [
        { name: "Kite", chainId: 31337 },
        { Note: [{ name: "text", type: "string" }] },
        { text: "hi" },
      ];
      assert.equal(
        await asBob.runner.signTypedData(domain, types, value),
        await wallets[1].signTypedData(domain, types, value),
      );
      assert.equal(await asBob.runner.signMessage("hi"), await wallets[1].signMessage("hi"));
      await assert.rejects(token.transfer(bob, 1, { nonce: 0 }), { code: "NONCE_EXPIRED" });
    } finally {
      await provider.destroy();
    }
  });
}

test("viem", async (context) => {
  const node = await start(context);
  const account = privateKeyToAccount(/** @type {viem.Hex} */ (wallets[0].privateKey));
  const client = viem
    .createTestClient({
      mode: "anvil",
      account,
      chain: foundry,
      transport: viem.http(node.url),
      pollingInterval: 50,
    })
    .extend(viem.publicActions)
    .extend(viem.walletActions);
  const hash = await client.deployContract({ abi, bytecode, args: [1000n] });
  const address = (await client.waitForTransactionReceipt({ hash })).contractAddress;
  assert(address);
  const token = { address, abi: /** @type {viem.Abi} */ (abi) };
  const balance = () => client.readContract({ ...token, functionName: "balanceOf", args: [bob] });

  const [id, filter] = [await client.snapshot(), await client.createContractEventFilter(token)];
  await client.writeContract({ ...token, functionName: "transfer", args: [bob, 30n] });
  assert.equal(await balance(), 30n);
  await assert.rejects(
    client.writeContract({ ...token, functionName: "transfer", args: [bob, 971n] }),
    /BalanceTooLow.*\(970\)/s,
  );
  await assert.rejects(
    client.simulateContract({ ...token, functionName: "approve", args: [viem.zeroAddress, 1n] }),
    /no spender/,
  );
  /** @param {any[]} events */
  const amounts = (events) => events.map((event) => event.args.amount);
  assert.deepEqual(amounts(await client.getContractEvents({ ...token, fromBlock: 0n })), [1000n, 30n]);
  assert.deepEqual(amounts(await client.getFilterChanges({ filter })), [30n]);
  await client.revert({ id });
  assert.equal(await balance(), 0n);
});

/** @param {string} url */
const withCast = (url) => ({
  env: {
    ...process.env,
    ETH_RPC_URL: url,
    PATH: `${join(TOOLS, "cast-linux-amd64/bin")}:${process.env.PATH}`,
  },
});

test("cast", async (context) => {
  const node = await start(context);
  /** @param {string[]} words */
  const cast = async (...words) => (await run("cast", words, withCast(node.url))).stdout.trim();
  /** @param {string[]} words */
  const send = async (...words) =>
    JSON.parse(await cast("send", "--json", "--private-key", wallets[0].privateKey, ...words));
  const token = (await send("--create", creation(1000))).contractAddress;
  assert.equal((await send(token, "transfer(address,uint256)", bob, "30")).status, "0x1");
  assert.equal(await cast("call", token, "balanceOf(address)(uint256)", bob), "30");
  await assert.rejects(send(token, "approve(address,uint256)", ethers.ZeroAddress, "1"), /no spender/);
  const event = "Transfer(address indexed, address indexed, uint256)";
  const logs = JSON.parse(await cast("logs", "--json", "--from-block", "0", event, alice));
  assert.deepEqual(
    logs.map((/** @type {any} */ log) => Number(log.data)),
    [30],
  );
});

test("the manual's session", async (context) => {
  const node = await start(context);
  const session = /```sh\n(\$ cast.*?)```/s.exec(readFileSync(join(ROOT, "docs/node.md"), "utf8"))?.[1] ?? "";
  const steps = session.split(/^\$ /m).slice(1);
  assert(steps.length > 0);
  for (const step of steps) {
    const [command, ...expected] = step.split("\n");
    const { stdout } = await run("bash", ["-c", `{ ${command}; } 2>&1 || true`], withCast(node.url));
    assert.equal(stdout, expected.join("\n"));
  }
});
