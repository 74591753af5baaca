// The package gives Python's answers, which `npm test` first writes to build/fixtures.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { load } from "jiexi";
import { InferenceSession, Tensor } from "onnxruntime-web";

const fixture = (name) => new URL(`../build/fixtures/${name}`, import.meta.url);
const answers = JSON.parse(readFileSync(fixture("answers.json"), "utf8"));
const tinyFile = readFileSync(fixture("zh-tiny.onnx"));
const [zh, tiny] = [await load(fixture("site/zh.onnx")), await load(tinyFile)];
const pairs = (tokens) => tokens.map(({ text, pos }) => [text, pos]);

test("words and tags are Python's, with patterns, hostile text and long text", async () => {
  const [tagged, words] = [await zh.tagBatch(answers.texts), await tiny.cutBatch(answers.texts)];
  assert.ok(answers.texts.length > 3000);
  answers.texts.forEach((_, index) => {
    assert.deepEqual(words[index], answers.tiny[index]);
    assert.deepEqual(pairs(tagged[index]), answers.tagged[index]);
  });
});

test("a text alone gives the same", async () => {
  for (const [index, text] of answers.texts.slice(0, 100).entries()) {
    assert.deepEqual(pairs(await zh.tag(text)), answers.tagged[index]);
  }
});

test("calls that are made together get their own results, even beside a mistake", async () => {
  const calls = [zh.cut("音乐"), zh.cut(5), zh.tag("他"), zh.cut("喜欢"), zh.cutBatch(["好"])];
  const results = (await Promise.allSettled(calls)).map((own) => own.value ?? own.reason.name);
  const tagged = [{ text: "他", start: 0, end: 1, pos: "r" }];
  assert.deepEqual(results, [["音乐"], "TypeError", tagged, ["喜欢"], [["好"]]]);
});

test("offsets count UTF-16 units", async () => {
  assert.deepEqual(await tiny.tokens(" 😀音乐\ud83d"), [
    { text: "😀", start: 1, end: 3 },
    { text: "音乐", start: 3, end: 5 },
    { text: "\ud83d", start: 5, end: 6 },
  ]);
  assert.deepEqual(await zh.tag("😀，音乐").then((tokens) => tokens.at(-1)), {
    text: "音乐",
    start: 3,
    end: 5,
    pos: "n",
  });
});

test("no text and empty texts have no words", async () => {
  assert.deepEqual(await zh.tagBatch([]), []);
  assert.deepEqual(await zh.cutBatch(new Set(["", " \n", "好"])), [[], [], ["好"]]);
});

test("a pipeline says what it is", () => {
  assert.deepEqual([zh.model, zh.grain, tiny.grain, tiny.tags], ["zh", "coarse", "fine", []]);
  assert.ok(zh.tags.includes("nr") && zh.data.length && zh.data.every(({ terms }) => terms));
});

test("mistakes are named", async () => {
  await assert.rejects(tiny.tag("好"), /no tagger.*--tasks cut,tag/);
  await assert.rejects(tiny.cut(null), /must be a string/);
  await assert.rejects(tiny.cutBatch("你好"), /pass \[text\]/);
  await assert.rejects(load(), /bytes, a URL or a path/);
  await assert.rejects(load("missing.onnx"), /ENOENT.*missing\.onnx/);
  const page = new TextEncoder().encode("<!doctype html><title>Not found</title>");
  for (const bytes of [new ArrayBuffer(0), page, tinyFile.subarray(0, -100)]) {
    await assert.rejects(load(bytes), /not a whole portable jiexi model/);
  }
  const newer = Buffer.from(tinyFile);
  newer.write("9", newer.indexOf("format\x12\x011") + 8);
  await assert.rejects(load(newer), /newer format 9/);
});

test("the test vectors hold in a bare session", async () => {
  const session = await InferenceSession.create(tinyFile);
  const vectors = JSON.parse(readFileSync(fixture("zh-tiny.vectors.json"), "utf8"));
  assert.ok(vectors.length > 10);
  for (const { codes, starts } of vectors) {
    const found = await session.run({ codes: new Tensor("int32", Int32Array.from(codes)) });
    assert.deepEqual([...found.starts.data], starts);
  }
});

test("the examples in the docs print what their comments say", async () => {
  const page = readFileSync(new URL("../../../docs/portable.md", import.meta.url), "utf8");
  const examples = [...page.matchAll(/^```js\n(.*?)^```/gms)];
  assert.equal(examples.length, 2);
  for (const [, example] of examples) {
    const source = example
      .replace(/from "(.*)"/g, (_, name) => `from "${import.meta.resolve(name)}"`)
      .replace('"zh.onnx"', JSON.stringify("build/fixtures/site/zh.onnx"))
      .replace(/console\.log\((.*)\); \/\/ (.*)/g, "assert.deepEqual($1, $2);");
    assert.match(source, /assert\.deepEqual/);
    const module = `import assert from "node:assert/strict";\n${source}`;
    await import(`data:text/javascript,${encodeURIComponent(module)}`);
  }
});
