// The demonstration page, in the Chromium that CHROMIUM names or that is on the PATH.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { assemble, serve } from "../scripts/site.js";

const SITE = "build/fixtures/site";

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
assert.ok(executablePath, "install Chromium, or name a browser like it in CHROMIUM");
assemble(SITE);
const server = await serve(SITE, 0);
const address = `http://127.0.0.1:${server.address().port}/`;
const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
const browser = await chromium.launch({ executablePath, args, timeout: 300_000 });
after(() => browser.close().finally(() => server.close()));

async function newPage() {
  const page = await browser.newPage({ viewport: { width: 960, height: 620 } });
  page.setDefaultTimeout(300_000);
  return page;
}

test("typed text is shown as Python's tagged words, and stays text", async () => {
  const page = await newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
  const pairs = (words) => words.map((word) => [...word.children].map((own) => own.textContent));
  const shown = () => page.$$eval(".word", pairs);
  await page.goto(address);
  await page.locator("#status", { hasNotText: "Loading" }).waitFor();
  assert.match(await page.textContent("#status"), /^\d+ words$/);
  assert.ok((await shown()).some(([word]) => word === "https://example.com/menu"));
  assert.equal(await page.locator("#words p").count(), 2);
  await page.screenshot({ path: "build/page.png", fullPage: true });

  const { texts, tagged } = JSON.parse(readFileSync("build/fixtures/answers.json", "utf8"));
  for (const index of [0, 1, 2]) {
    await page.fill("#text", texts[index]);
    assert.deepEqual(await shown(), tagged[index]);
  }

  const markup = "<b>粗体</b>&amp;<i>斜体";
  await page.fill("#text", markup);
  assert.equal((await shown()).map(([word]) => word).join(""), markup);
  assert.equal(await page.locator("#words b, #words i").count(), 0);

  await page.fill("#text", "");
  assert.equal(await page.textContent("#status"), "0 words");
  assert.deepEqual(faults, []);
});

test("a missing model is reported on the page", async () => {
  const page = await newPage();
  await page.route("**/zh.onnx", (route) => route.fulfill({ status: 404 }));
  await page.goto(address);
  await page.locator("#status", { hasNotText: "Loading" }).waitFor();
  assert.match(await page.textContent("#status"), /did not load.*zh\.onnx.*404/);
});
