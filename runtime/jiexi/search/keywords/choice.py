"""Choose each text's keywords from its scored candidates."""

from codecs import utf_32_le_decode
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise

import numpy as np

from jiexi.search.keywords.candidates import Candidates
from jiexi.search.keywords.keys import find

_AT_A_TIME = 32  # few of a text's candidates are ever looked at, so few become Python objects


def choose(
    candidates: Candidates, scores: np.ndarray, top: int | None
) -> list[list[tuple[str, float, str]]]:
    """Each text's `top` best, passing over any that holds, lies in or crosses a better one.

    The scores are float32 and not negative.
    """
    words, groups = candidates.words, candidates.groups
    # Such floats sort as their bits do. The sort is stable, so ties stay in the order of their
    # keys, which does not depend on the batch.
    order = ((groups.texts << 32) - scores.view(np.int32)).argsort(kind="stable")
    order = order.compress((find(words.stop_keys, groups.keys) < 0).take(order))
    bounds = groups.texts.take(order).searchsorted(np.arange(len(words.offsets))).tolist()
    first, last = candidates.ends(order)
    rows = np.array([words.starts.take(first), words.ends.take(last), words.tags.take(last)])
    scores = scores.take(order)
    folded = utf_32_le_decode(words.folded.astype("<u4").tobytes(), "surrogatepass")[0]
    taken = bytearray(len(folded))  # the characters of each chosen phrase's first occurrence

    def best(text: str, origin: int, begin: int, end: int) -> Iterator[tuple[str, float, str]]:
        chosen: set[str] = set()
        inside: set[str] = set()  # every part of a chosen phrase
        for at in range(begin, end, _AT_A_TIME):
            own = slice(at, min(at + _AT_A_TIME, end))
            for start, stop, tag, score in zip(
                *rows[:, own].tolist(), scores[own].tolist(), strict=True
            ):
                if taken[start] or taken[stop - 1] or (phrase := folded[start:stop]) in inside:
                    continue
                parts = list(map(phrase.__getitem__, _part_slices(stop - start)))
                if chosen.isdisjoint(parts):
                    yield text[start - origin : stop - origin], score, words.tag_names[tag]
                    chosen.add(phrase)
                    inside.update(parts)
                    taken[start:stop] = b"\1" * (stop - start)

    texts = zip(words.batch.texts, words.batch.offsets.tolist(), pairwise(bounds), strict=False)
    return [list(islice(best(text, origin, *own), top)) for text, origin, own in texts]


@lru_cache(maxsize=64)
def _part_slices(length: int) -> list[slice]:
    return [slice(start, end) for end in range(1, length + 1) for start in range(end)]
