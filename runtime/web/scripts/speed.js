// node scripts/speed.js TEXTS.json MODEL.onnx ...
// Prints, as JSON, the characters a second of each model and of jieba-wasm, on one thread.
// TEXTS.json maps each kind of text to a list of texts.
import { readFileSync } from "node:fs";
import { basename } from "node:path";

import * as jieba from "jieba-wasm";
import { load } from "jiexi";
import { env } from "onnxruntime-web";

const ROUNDS = Number(process.env.ROUNDS ?? 9);
const SINGLE_CALLS = 300;

env.wasm.numThreads = 1;
const [textsPath, ...paths] = process.argv.slice(2);
const sides = { "jieba-wasm": { batch: (texts) => texts.map((text) => jieba.cut(text, true)) } };
for (const path of paths) {
  const nlp = await load(path);
  const [one, many] = nlp.tags.length ? [nlp.tag, nlp.tagBatch] : [nlp.cut, nlp.cutBatch];
  const single = async (texts) => {
    for (const text of texts) await one.call(nlp, text);
  };
  const together = (texts) => Promise.all(texts.map((text) => one.call(nlp, text)));
  sides[basename(path, ".onnx")] = { batch: many.bind(nlp), together, single };
}

const speeds = {};
for (const [kind, all] of Object.entries(JSON.parse(readFileSync(textsPath, "utf8")))) {
  speeds[kind] = {};
  for (let round = 0; round < ROUNDS; round++) {
    for (const [side, calls] of Object.entries(sides)) {
      for (const [name, call] of Object.entries(calls)) {
        const texts = name === "single" ? all.slice(0, SINGLE_CALLS) : all;
        const start = performance.now();
        await call(texts);
        const seconds = (performance.now() - start) / 1000;
        const own = (speeds[kind][side] ??= {});
        own[name] = Math.max(own[name] ?? 0, texts.join("").length / seconds);
      }
    }
  }
}
console.log(JSON.stringify(speeds));
