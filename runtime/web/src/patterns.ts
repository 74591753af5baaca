/**
 * Keep URLs, addresses and numbers whole, by constraining the gaps in and around them.
 *
 * The patterns come from the model file. They read each character's shape, and this file applies
 * their matches as jiexi/text/rules.py does.
 */

const FORCE = 1 << 24;
const FORBID = 2 << 24;
const PREFER = 3 << 24;

export interface PatternData {
  links: string;
  nameEnd: string;
  mailboxReversed: string;
  longestMailbox: number;
  // Each of these holds the shapes of one kind.
  marks: string;
  alnum: string;
  letters: string;
  digits: string;
  han: string;
  extender: string;
  // The shape of every code point, as runs.
  runLengths: number[];
  runShapes: number[];
}

export class Patterns {
  readonly #data: PatternData;
  readonly #table: Uint8Array;
  readonly #links: RegExp;
  readonly #nameEnd: RegExp;
  readonly #mailbox: RegExp;
  readonly #decoder = new TextDecoder("utf-16le");

  constructor(data: PatternData) {
    this.#data = data;
    this.#links = new RegExp(data.links, "g");
    this.#nameEnd = new RegExp(data.nameEnd, "g");
    this.#mailbox = new RegExp(data.mailboxReversed, "y");
    // One more than there are code points, since a separator has the shape of a space.
    this.#table = new Uint8Array(0x110001).fill(" ".charCodeAt(0));
    let at = 0;
    data.runLengths.forEach((n, run) => this.#table.fill(data.runShapes[run], at, (at += n)));
  }

  /** Add constraints to the codes of a batch. */
  constrain(codes: Int32Array): void {
    const table = this.#table;
    const units = new Uint16Array(codes.length);
    for (let at = 0; at < codes.length; at++) units[at] = table[codes[at]];
    const shapes = this.#decoder.decode(units);
    for (const name of shapes.matchAll(this.#nameEnd)) {
      set(codes, name.index + name[0].length, FORCE);
    }
    for (const link of shapes.matchAll(this.#links)) {
      this.#join(link, shapes, codes);
      this.#partFromHan(link.index, link.index + link[0].length, shapes, codes);
    }
  }

  #join(link: RegExpExecArray, shapes: string, codes: Int32Array): void {
    const { marks, extender, longestMailbox } = this.#data;
    const kinds = link.groups!; // the one that matched is an empty string
    const end = link.index + link[0].length;
    let start = link.index;
    if (kinds.email === "") {
      const before = shapes.slice(Math.max(start - longestMailbox, 0), start);
      this.#mailbox.lastIndex = 0;
      start -= this.#mailbox.exec([...before].reverse().join(""))![0].length;
    } else if (kinds.keycap === "") {
      start -= shapes[start - 1] === extender ? 2 : 1;
    } else if (kinds.date === "") {
      start -= 3;
      if (codes[start - 1] < FORCE) set(codes, start - 1, PREFER); // the year starts a word
    }
    if (kinds.email === "" || kinds.flag === "" || kinds.keycap === "") {
      if (shapes.slice(start, end).includes(" ") || `@${marks}`.includes(shapes[start])) return;
      set(codes, start++, FORCE);
    }
    if (Object.values(kinds).includes("") && !marks.includes(shapes[end])) set(codes, end, FORCE);
    for (let at = start; at < end; at++) set(codes, at, FORBID);
  }

  /** Letters that belong to an address, or to a name such as Node.js, never join Chinese. */
  #partFromHan(start: number, end: number, shapes: string, codes: Int32Array): void {
    const { alnum, letters, digits, han, longestMailbox } = this.#data;
    const earliest = start - longestMailbox;
    while (start > earliest && alnum.includes(shapes[start - 1])) start--;
    if (shapes[start - 1] === han && letters.includes(shapes[start])) set(codes, start, FORCE);
    while (alnum.includes(shapes[end])) end++;
    if (shapes[end] === han && !digits.includes(shapes[end - 1])) set(codes, end, FORCE);
  }
}

function set(codes: Int32Array, at: number, constraint: number): void {
  codes[at] = (codes[at] & (FORCE - 1)) | constraint;
}
