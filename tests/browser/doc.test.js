// Reads what `kite doc` makes as a person would: in a browser, from files and from `--serve`, and as a PDF.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { build, env, kite, root, scratch, withPage } from "./harness.js";

const PHONE = { viewport: { width: 375, height: 700 } };

const evm = build("evm", "evm");
const imp = build("imp", "examples/imp/imp.md", "--spec", "examples/imp/proofs/sum-spec.k");
const book = build("book", "tests/run/doc/book/book.md", "--coverage", "tests/run/doc/book/tests.lcov");
const hostile = build("hostile", "tests/run/doc/faulty/hostile.md");

/** Opens every drawer, and reports a page's anchors, its links, and whatever is wider than the window. */
function survey() {
  for (const drawer of document.querySelectorAll("details")) drawer.open = true;
  const sticksOut = (/** @type {Element} */ element) =>
    element.getBoundingClientRect().right > innerWidth && !element.parentElement?.closest(".wide, pre");
  return {
    anchors: [...document.querySelectorAll("[id]")].map((element) => element.id),
    links: [...document.querySelectorAll("a[href]")].map((link) => link.getAttribute("href") ?? ""),
    width: document.documentElement.scrollWidth,
    wide: [...document.querySelectorAll("main *, .bar *")].filter(sticksOut).map((part) => part.textContent),
  };
}

for (const [name, site] of Object.entries({ evm, imp })) {
  test(`no link of ${name} is dead, and no page is too wide for a phone`, () =>
    withPage(site, PHONE, async (page) => {
      const files = readdirSync(site).filter((file) => file.endsWith(".html"));
      const targets = new Set(files);
      const links = new Set();
      for (const file of files) {
        await page.goto(file);
        const found = await page.evaluate(survey);
        assert.deepEqual([file, found.width, found.wide], [file, PHONE.viewport.width, []]);
        assert.equal(new Set(found.anchors).size, found.anchors.length, `${file} repeats an anchor`);
        for (const anchor of found.anchors) targets.add(`${file}#${anchor}`);
        for (const link of found.links) links.add(link.startsWith("#") ? file + link : link);
      }
      const searched = await page.evaluate(() => Reflect.get(window, "kiteIndex"));
      for (const { address } of searched) links.add(address);
      assert.ok(links.size > 500);
      assert.deepEqual(
        [...links].filter((link) => !targets.has(link) && !link.startsWith("https:")),
        [],
      );
    }));
}

test("search finds SSTORE, from the keyboard", () =>
  withPage(evm, {}, async (page) => {
    await page.goto("index.html");
    await page.keyboard.press("/");
    await page.keyboard.type("sstore");
    assert.equal(await page.locator(".results b").first().innerText(), "SSTORE");
    await page.keyboard.press("Enter");
    await page.waitForURL("storage.html#symbol-SSTORE");
    assert.match(await page.locator(":target").innerText(), /Opcode\s+::=\s+SSTORE/);
  }));

test("search finds prose, and says when it finds nothing", () =>
  withPage(book, {}, async (page) => {
    await page.goto("index.html");
    await page.getByRole("searchbox").fill("declaration after prose");
    assert.equal(await page.locator(".results a").first().getAttribute("href"), "parts.html");
    await page.getByRole("searchbox").fill("<xyzzy>");
    assert.equal(await page.locator(".results").innerText(), "Nothing was found.");
  }));

test("a symbol in a rule leads to its declaration, and that to its rules", () =>
  withPage(imp, {}, async (page) => {
    await page.goto("index.html");
    await page.locator(".rule a", { hasText: "while" }).first().click();
    const declaration = page.locator(":target");
    assert.match(await declaration.innerText(), /while \( Exp \) Block/);
    const top = (await declaration.boundingBox())?.y ?? 0;
    assert.ok(top > 50 && top < 200, "it is in view, below the bar");

    await declaration.locator("summary").click();
    await declaration.locator(".drawer a").first().click();
    const source = page.locator(".rule:target pre");
    assert.equal(await source.isVisible(), false);
    await page.locator(".rule:target summary").click();
    assert.match(await source.innerText(), /^rule \[round\]: while \(C\) S\s+=>/);
  }));

test("links cross pages: to an opcode's price, and to a standard sort", () =>
  withPage(evm, {}, async (page) => {
    await page.goto("storage.html");
    await page.locator(".rule a", { hasText: "Gsload" }).first().click();
    await page.waitForURL("fees.html#symbol-Gsload");
    await page.locator(".grammar a", { hasText: /^Int$/ }).first().click();
    await page.waitForURL("builtin-int.html#sort-Int");
  }));

test("a cell lists the rules that write it and those that read it", () =>
  withPage(imp, {}, async (page) => {
    await page.goto("index.html#cell-vars");
    await page.locator(":target summary").click();
    const uses = await page.locator(":target .drawer > div").innerText();
    assert.match(uses, /<vars> is written by\s+\d+assign.*<vars> is read by\s+\d+read\s+\d+assign/s);
  }));

test("the theme follows the system until it is switched, and print is always light", () =>
  withPage(imp, { colorScheme: "dark" }, async (page) => {
    const isDark = () =>
      page.evaluate(() => /\(\d\d?,/.test(getComputedStyle(document.body).backgroundColor));
    await page.goto("index.html");
    assert.equal(await isDark(), true);
    await page.emulateMedia({ media: "print" });
    assert.deepEqual([await isDark(), await page.locator("nav").isVisible()], [false, false]);
    await page.emulateMedia({ media: "screen" });
    await page.getByRole("button", { name: "Light or dark" }).click();
    await page.goto("modules.html");
    assert.equal(await isDark(), false);
  }));

test("on a phone, the contents are behind a button", () =>
  withPage(book, PHONE, async (page) => {
    await page.goto("index.html");
    assert.equal(await page.locator("nav").isVisible(), false);
    await page.getByRole("button", { name: "Contents" }).click();
    await page.locator("nav a", { hasText: "Afterword" }).click();
    await page.waitForURL("afterword.html");
    assert.equal(await page.locator("math mfrac").count(), 2);
    assert.equal(await page.evaluate(() => document.images[0].naturalWidth), 12);
  }));

test("no script in a definition runs, even where the page's policy is not enforced", () =>
  withPage(hostile, { bypassCSP: true }, async (page) => {
    for (const file of ["index.html", "declarations.html", "modules.html"]) {
      await page.goto(file);
      await page.getByRole("searchbox").fill("script");
      assert.match(await page.locator(".results").innerText(), /<script>alert/);
      assert.equal(await page.locator("body script, [onerror], [onmouseover]").count(), 0);
    }
  }));

test("a served page follows its source, and shows errors until they are mended", async (context) => {
  const path = join(scratch, "bank.k");
  const original = readFileSync(join(root, "tests/run/doc/bank.k"), "utf8");
  writeFileSync(path, original);
  const server = spawn(kite, ["doc", path, "--serve", "--port", "0"], {
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  context.after(() => server.kill());
  const [announcement] = await once(createInterface(server.stdout), "line");
  const site = new URL(announcement.replace("serving ", ""));
  assert.equal(site.hostname, "127.0.0.1");

  await withPage(site, {}, async (page) => {
    await page.goto("/");
    await page.getByRole("heading", { name: "A bank" }).waitFor();
    writeFileSync(path, original.replace("N /Int 10", "N /Int"));
    assert.match(await page.getByRole("alert").innerText(), /error.*bank\.k:\d+/s);
    writeFileSync(path, original.replace("A bank", "A better bank"));
    await page.getByRole("heading", { name: "A better bank" }).waitFor();
    assert.equal(await page.getByRole("alert").count(), 0);
  });
  const status = async (/** @type {import("node:http").RequestOptions} */ options) =>
    (await once(get(site, { agent: false, ...options }), "response"))[0].resume().statusCode;
  assert.equal(await status({ path: "/bank.k" }), 404);
  assert.equal(await status({ headers: { host: "example.invalid" } }), 403);
});

/** @param {string} definition */
function printed(definition) {
  const pdf = fileURLToPath(new URL("specification.pdf", build("pdf", definition, "--format", "pdf")));
  const options = { encoding: /** @type {const} */ ("utf8"), stdio: /** @type {const} */ ("pipe") };
  return execFileSync("pdftotext", ["-layout", pdf, "-"], options).replaceAll("\u200b", "");
}

test("a PDF has the prose, the rules and the tables", () => {
  const text = printed("evm");
  assert.match(text, /The Ethereum Virtual Machine.*Contents.*Storage/s);
  assert.match(text, /0x55 +SSTORE +2 +0 .*Frontier/);
  assert.match(text, /cost\(_, ADD\) += +Gverylow/);
  assert.match(printed("tests/run/doc/bank.k"), /balance +18/);
  assert.match(printed("tests/run/doc/book/book.md"), /∑.*otherwise/s);
  assert.match(printed("tests/run/doc/faulty/hostile.md"), /#panic\("typst"\)/);
});
