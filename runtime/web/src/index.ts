/** Chinese words and parts of speech, from a file that `jiexi export --target portable` wrote. */

import { InferenceSession } from "#onnxruntime";

import { layOut } from "./batch.js";
import { run } from "./graph.js";
import { type Credit, type Metadata, readMetadata } from "./metadata.js";
import { Patterns } from "./patterns.js";

export type { Credit, Pipeline };

/** A word and its place. Offsets count UTF-16 units, so `text.slice(start, end)` is the word. */
export interface Token {
  text: string;
  start: number;
  end: number;
}

/** A token with its part of speech. */
export interface TaggedToken extends Token {
  pos: string;
}

type Make<Item> = (text: string, start: number, end: number, pos: string) => Item;

const word: Make<string> = (text, start, end) => text.slice(start, end);
const token: Make<Token> = (text, start, end) => ({ text: text.slice(start, end), start, end });
const tagged: Make<TaggedToken> = (text, start, end, pos) => {
  return { text: text.slice(start, end), start, end, pos };
};

/**
 * Load a model from its bytes, or from a URL or (in Node) a path.
 *
 * `options` are passed to ONNX Runtime. It rejects if the file cannot be read, or is not a portable
 * jiexi model.
 *
 * @example
 * const nlp = await load("zh.onnx");
 * await nlp.cut("他喜欢音乐"); // ["他", "喜欢", "音乐"]
 */
export async function load(
  model: string | URL | Uint8Array | ArrayBuffer,
  options: InferenceSession.SessionOptions = {},
): Promise<Pipeline> {
  const file = await bytesOf(model);
  const metadata = readMetadata(file);
  return new Pipeline(await InferenceSession.create(file, options), metadata);
}

/** Finds words and tags. Get one from `load`. Whitespace is never part of a word. */
class Pipeline {
  /** The name of the model that the file was exported from. */
  readonly model: string;
  readonly grain: "coarse" | "fine";
  /** Every part of speech that `tag` can give. It is empty if the file has no tagger. */
  readonly tags: readonly string[];
  /** What the model learnt from, with the terms that its weights carry. */
  readonly data: readonly Credit[];
  readonly #session: InferenceSession;
  readonly #patterns: Patterns;
  readonly #margin: number;
  readonly #waiting = new Map<Make<unknown>, { texts: string[]; results: Promise<unknown[][]> }>();

  constructor(session: InferenceSession, metadata: Metadata) {
    ({ model: this.model, grain: this.grain, tags: this.tags, data: this.data } = metadata);
    this.#session = session;
    this.#patterns = new Patterns(metadata.patterns);
    this.#margin = metadata.margin;
  }

  /** The words of a text. */
  cut(text: string): Promise<string[]> {
    return this.#one(text, word);
  }

  /** `cut` for many texts, much faster than one by one. */
  cutBatch(texts: Iterable<string>): Promise<string[][]> {
    return this.#analyse(texts, word);
  }

  /** The words of a text, with their offsets. */
  tokens(text: string): Promise<Token[]> {
    return this.#one(text, token);
  }

  /** `tokens` for many texts. */
  tokensBatch(texts: Iterable<string>): Promise<Token[][]> {
    return this.#analyse(texts, token);
  }

  /** The words of a text, with their offsets and tags. It rejects if the file has no tagger. */
  tag(text: string): Promise<TaggedToken[]> {
    return this.#one(text, tagged);
  }

  /** `tag` for many texts. */
  tagBatch(texts: Iterable<string>): Promise<TaggedToken[][]> {
    return this.#analyse(texts, tagged);
  }

  /** Free the model's memory, which JavaScript's garbage collector cannot. */
  release(): Promise<void> {
    return this.#session.release();
  }

  /** Calls that are made together, as for `Promise.all`, share one batch. */
  async #one<Item>(text: string, make: Make<Item>): Promise<Item[]> {
    checkText(text);
    if (!this.#waiting.has(make)) {
      const texts: string[] = [];
      const results = Promise.resolve().then(() => {
        this.#waiting.delete(make);
        return this.#analyse(texts, make);
      });
      this.#waiting.set(make, { texts, results });
    }
    const { texts, results } = this.#waiting.get(make)!;
    const index = texts.push(text) - 1;
    return (await results)[index] as Item[];
  }

  async #analyse<Item>(given: Iterable<string>, make: Make<Item>): Promise<Item[][]> {
    const names = make === tagged ? this.tags : undefined;
    if (names?.length === 0) {
      throw new Error(`this file of ${this.model} has no tagger: export one with --tasks cut,tag`);
    }
    const texts = checkedList(given);
    const { codes, offsets, ends } = layOut(texts, this.#margin);
    this.#patterns.constrain(codes);
    const { starts, tags } = await run(this.#session, codes, this.#margin);
    let at = 0;
    return texts.map((text, index) => {
      const items: Item[] = [];
      for (const end = ends[index]; at < end; at += starts[at] || 1) {
        if (starts[at] === 0) continue;
        items.push(make(text, offsets[at], offsets[at + starts[at]], names ? names[tags[at]] : ""));
      }
      return items;
    });
  }
}

function checkedList(given: Iterable<string>): string[] {
  if (typeof given === "string") {
    throw new TypeError("expected an iterable of texts, not one string: pass [text]");
  }
  const texts = [...given];
  texts.forEach(checkText);
  return texts;
}

function checkText(text: unknown): void {
  if (typeof text !== "string") throw new TypeError(`text must be a string, not ${typeof text}`);
}

async function bytesOf(model: string | URL | Uint8Array | ArrayBuffer): Promise<Uint8Array> {
  if (model instanceof Uint8Array) return model;
  if (model instanceof ArrayBuffer) return new Uint8Array(model);
  if (typeof model !== "string" && !(model instanceof URL)) {
    throw new TypeError(`the model must be bytes, a URL or a path, not ${typeof model}`);
  }
  // Node's files are reached without an import, which a bundler would try to follow.
  const files = (globalThis as any).process?.getBuiltinModule?.("node:fs/promises");
  if (files && !/^(https?|data|blob):/i.test(String(model))) {
    return files.readFile(/^file:/i.test(String(model)) ? new URL(model) : model);
  }
  const response = await fetch(model);
  if (!response.ok) throw new Error(`the model ${model} could not be fetched: ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
