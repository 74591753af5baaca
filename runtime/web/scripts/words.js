// node scripts/words.js TEXTS.json MODEL.onnx ...
// Prints, as JSON, each model's words for each kind of text, with their tags if it has a tagger.
import { readFileSync } from "node:fs";
import { basename } from "node:path";

import { load } from "jiexi";

const [textsPath, ...paths] = process.argv.slice(2);
const kinds = Object.entries(JSON.parse(readFileSync(textsPath, "utf8")));
const found = {};
for (const path of paths) {
  const nlp = await load(path);
  const own = (found[basename(path, ".onnx")] = {});
  for (const [kind, texts] of kinds) {
    own[kind] = nlp.tags.length
      ? (await nlp.tagBatch(texts)).map((tokens) => tokens.map(({ text, pos }) => [text, pos]))
      : await nlp.cutBatch(texts);
  }
}
console.log(JSON.stringify(found));
