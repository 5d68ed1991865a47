// Starts nodes on free ports of loopback, and speaks to them. KITE names the program.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HDNodeWallet, Interface } from "ethers";

/** @typedef {import("node:test").TestContext} Context */
/** @typedef {Awaited<ReturnType<typeof launch>>} Node */

export const KITE = process.env.KITE ?? "kite";
export const ROOT = join(import.meta.dirname, "../..");
export const TOOLS = join(import.meta.dirname, "node_modules/@foundry-rs");

const MNEMONIC = "test test test test test test test test test test test junk";
export const wallets = [0, 1, 2].map((index) =>
  HDNodeWallet.fromPhrase(MNEMONIC, "", `m/44'/60'/0'/0/${index}`),
);
export const [alice, bob, carol] = wallets.map((wallet) => wallet.address.toLowerCase());

/** @param {number | bigint} number */
export const hex = (number) => `0x${number.toString(16)}`;
/** @param {number | bigint} number */
export const word = (number) => `0x${number.toString(16).padStart(64, "0")}`;

/** @param {Context} context */
export function scratch(context) {
  const folder = mkdtempSync(join(tmpdir(), "kite-node-"));
  context.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** @param {Context} context @param {string[]} flags */
export const start = (context, ...flags) => launch(context, KITE, ["evm", "node", ...flags]);

/** @param {Context} context @param {string[]} flags */
export const startAnvil = (context, ...flags) =>
  launch(context, join(TOOLS, "anvil-linux-amd64/bin/anvil"), flags);

/** @param {Context} context @param {string} program @param {string[]} flags */
async function launch(context, program, flags) {
  const child = spawn(program, [...flags, "--port", "0"]);
  const ended = once(child, "close");
  /** @param {NodeJS.Signals} signal */
  const stop = async (signal) => {
    child.kill(signal);
    return (await ended)[0];
  };
  context.after(() => stop("SIGKILL"));
  let output = "";
  /** @type {string} */
  const address = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        output += text;
        const found = /Listening on (\S+)\n/.exec(output);
        if (found) resolve(found[1]);
      });
    }
    ended.then(([status]) => reject(new Error(`exit ${status}: ${output}`)), reject);
  });
  const url = `http://${address}`;

  /** @param {string} body @returns {Promise<any>} */
  const post = async (body) =>
    (await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body })).json();

  /** An error is thrown with its `code`, `message` and `data`. @param {string} method @param {unknown[]} params */
  const rpc = async (method, ...params) => {
    const { result, error } = await post(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
    if (error) throw Object.assign(new Error(), error);
    return result;
  };

  /** Gives the receipt, if there is one at once. @param {object} fields */
  const send = async (fields) =>
    rpc("eth_getTransactionReceipt", await rpc("eth_sendTransaction", { from: alice, ...fields }));

  return { address, url, post, rpc, send, stop, output: () => output };
}

/** @type {Record<string, any> | undefined} */
let compiled;

/** @param {"Token" | "Probe"} name */
export function contract(name) {
  if (!compiled) {
    const files = { Token: "examples/evm-proofs/Token.sol", Probe: "tests/node/contracts/Probe.sol" };
    const sources = Object.entries(files).map(([key, file]) => [
      key,
      { content: readFileSync(join(ROOT, file), "utf8") },
    ]);
    const settings = {
      evmVersion: "cancun",
      optimizer: { enabled: true },
      outputSelection: { "*": { "*": ["abi", "evm.bytecode.object"] } },
    };
    const input = JSON.stringify({ language: "Solidity", sources: Object.fromEntries(sources), settings });
    compiled = JSON.parse(createRequire(import.meta.url)("solc").compile(input)).contracts;
  }
  const { abi, evm } = compiled?.[name][name] ?? {};
  const coder = new Interface(abi);
  return {
    abi,
    bytecode: /** @type {`0x${string}`} */ (`0x${evm.bytecode.object}`),
    /** @param {unknown[]} values */
    creation: (...values) => `0x${evm.bytecode.object}${coder.encodeDeploy(values).slice(2)}`,
    /** @param {string} method @param {unknown[]} values */
    data: (method, ...values) => coder.encodeFunctionData(method, values),
  };
}

/** Gives the fields of a call to the new contract. @param {Node} node @param {"Token" | "Probe"} name @param {unknown[]} values */
export async function deploy(node, name, ...values) {
  const { creation, data } = contract(name);
  const to = (await node.send({ data: creation(...values) })).contractAddress;
  /** @param {string} method @param {unknown[]} values */
  return (method, ...values) => ({ to, data: data(method, ...values) });
}
