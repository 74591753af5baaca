/** Read a portable file's metadata, which onnxruntime-web does not hand out. */

import type { PatternData } from "./patterns.js";

const FORMAT = "1";
const METADATA_FIELD = 14; // of an ONNX model; each holds a key and then a value

/** Something that a model learnt from, and the terms that it passes on. */
export interface Credit {
  credit: string;
  terms: string;
}

export interface Metadata {
  model: string;
  grain: "coarse" | "fine";
  margin: number;
  tags: string[];
  data: Credit[];
  patterns: PatternData;
}

export function readMetadata(file: Uint8Array): Metadata {
  const found = new Map<string, string>();
  const decoder = new TextDecoder();
  for (const [number, entry] of fields(file)) {
    if (number !== METADATA_FIELD) continue;
    const [key, value] = Array.from(fields(entry), ([, bytes]) => decoder.decode(bytes));
    found.set(key, value);
  }
  const get = (key: string): string => {
    const value = found.get(key);
    if (value !== undefined) return value;
    throw new Error(
      "this is not a whole portable jiexi model. Write one with: " +
        "jiexi export zh --target portable -o zh.onnx",
    );
  };
  if (get("format") !== FORMAT) {
    throw new Error(`the model has the newer format ${get("format")}: upgrade this package`);
  }
  return {
    model: get("model"),
    grain: get("grain") as Metadata["grain"],
    margin: Number(get("margin")),
    tags: JSON.parse(get("tags")),
    data: JSON.parse(get("data")),
    patterns: JSON.parse(get("patterns")),
  };
}

/** The number and the bytes of each field of a Protocol Buffers message that has a length. */
function* fields(bytes: Uint8Array): Generator<[number, Uint8Array]> {
  let at = 0;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; at < bytes.length; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) break;
    }
    return value;
  };
  while (at < bytes.length) {
    const head = varint();
    const length = varint(); // or the value, if the field is a number
    if (head % 8 === 0) continue;
    if (head % 8 !== 2 || !(at + length <= bytes.length)) return;
    yield [Math.floor(head / 8), bytes.subarray(at, (at += length))];
  }
}
