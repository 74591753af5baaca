/** Run a portable graph over any number of codes, in calls of a bounded size. */

import { type InferenceSession, Tensor } from "#onnxruntime";

const CALL_CODES = 8192; // enough to hide a call's overhead, and few enough to stay in the cache

/** For each code: the length of the word that starts there, or 0, and that word's tag. */
export interface Outputs {
  starts: Int32Array;
  tags: Int32Array;
}

/**
 * A word and its tag depend only on the `margin` words and then `margin` characters on either
 * side. So calls that overlap by that much give just what one call on everything would.
 */
export async function run(
  session: InferenceSession,
  codes: Int32Array,
  margin: number,
): Promise<Outputs> {
  if (codes.length <= CALL_CODES) return call(session, codes);
  const whole = { starts: new Int32Array(codes.length), tags: new Int32Array(codes.length) };
  // The outputs before `done` are final. A call starts at `from`, some words before it.
  for (let from = 0, done = 0, size = CALL_CODES; done < codes.length; ) {
    const { starts, tags } = await call(session, codes.subarray(from, from + size));
    const last = from + size >= codes.length;
    const sure = last ? starts.length : wordsBack(starts, starts.length, 2 * margin + 1);
    if (from + sure <= done) {
      size *= 2; // the words are too long, or too far apart, for a call of this size
      continue;
    }
    whole.starts.set(starts.subarray(done - from, sure), done);
    whole.tags.set(tags.subarray(done - from, sure), done);
    done = from + sure;
    from += wordsBack(starts, sure, 2 * margin + 1);
    size = CALL_CODES;
  }
  return whole;
}

async function call(session: InferenceSession, codes: Int32Array): Promise<Outputs> {
  const { starts, tags } = await session.run({ codes: new Tensor("int32", codes) });
  return { starts: starts.data, tags: tags?.data ?? new Int32Array() } as Outputs;
}

/** Where the word `nWords` before the index `at` starts, or 0. */
function wordsBack(starts: Int32Array, at: number, nWords: number): number {
  while (at > 0 && nWords > 0) if (starts[--at]) nWords--;
  return at;
}
