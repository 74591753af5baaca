/** Lay texts end to end as code points, and remember where each one lies in its string. */

const SEPARATOR = 0x110000;

/** Texts with `margin` separators before, between and after them. */
export interface Batch {
  codes: Int32Array;
  /** For each code, its offset in its own text, in UTF-16 units. */
  offsets: Int32Array;
  /** For each text, the index in `codes` just past it. */
  ends: number[];
}

export function layOut(texts: readonly string[], margin: number): Batch {
  const most = texts.reduce((total, text) => total + text.length + margin, margin);
  const codes = new Int32Array(most).fill(SEPARATOR);
  const offsets = new Int32Array(most);
  const ends: number[] = [];
  let at = margin;
  for (const text of texts) {
    for (let offset = 0; offset < text.length; offset++, at++) {
      let code = text.charCodeAt(offset);
      offsets[at] = offset;
      if (code >> 10 === 0xd800 >> 10) {
        code = text.codePointAt(offset)!; // a lone surrogate stays as it is
        if (code > 0xffff) offset++;
      }
      codes[at] = code;
    }
    offsets[at] = text.length; // where the last word ends
    ends.push(at);
    at += margin;
  }
  return { codes: codes.subarray(0, at), offsets, ends };
}
