// What the tests share: the `kite` that KITE names, a scratch folder, and Chromium with no network.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const kite = resolve(process.env.KITE ?? join(root, "target/debug/kite"));
export const scratch = mkdtempSync(join(tmpdir(), "kite-doc-"));
export const env = { ...process.env, KITE_CACHE: join(scratch, "cache") };

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
});

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/**
 * Documents a definition with no warning, and returns the address of its folder.
 * @param {string} name
 * @param {...string} options
 */
export function build(name, ...options) {
  const folder = join(scratch, name);
  execFileSync(kite, ["doc", ...options, "--out", folder, "--strict"], { cwd: root, env });
  return pathToFileURL(`${folder}/`);
}

/**
 * Lends out a page. It must end with no error in its console, no dialog, and no request outside `site`.
 * @param {URL} site
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: import("playwright-core").Page) => Promise<void>} use
 */
export async function withPage(site, options, use) {
  const page = await browser.newPage({ baseURL: site.href, ...options });
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(`${page.url()}: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`${page.url()}: ${error}`));
  page.on("dialog", (dialog) => {
    faults.push(`a script ran: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.route(
    (address) => !address.href.startsWith(site.href),
    (route) => {
      faults.push(`a request for ${route.request().url()}`);
      return route.abort();
    },
  );
  try {
    await use(page);
  } finally {
    await page.close();
  }
  assert.deepEqual(faults, []);
}
