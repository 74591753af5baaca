"""Choose each text's keywords from its scored candidates."""

from codecs import utf_32_le_decode
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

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
    order = _ranked(groups.texts, scores)
    order = order.compress((find(words.stop_keys, groups.keys) < 0).take(order))
    bounds = groups.texts.take(order).searchsorted(np.arange(len(words.offsets))).tolist()
    first, last = candidates.ends(order)
    rows = np.array([words.starts.take(first), words.ends.take(last), words.tags.take(last)])
    scores, shortest = scores.take(order), int((rows[1] - rows[0]).min(initial=2))
    folded = utf_32_le_decode(words.folded.astype("<u4").tobytes(), "surrogatepass")[0]
    taken = bytearray(len(folded))  # the characters of each chosen phrase's first occurrence
    tag_names = words.tag_names

    def best(text: str, origin: int, begin: int, end: int) -> list[tuple[str, float, str]]:
        found = []
        chosen: set[str] = set()
        inside: set[str] = set()  # every part of a chosen phrase
        for at in range(begin, end, _AT_A_TIME):
            own = slice(at, min(at + _AT_A_TIME, end))
            for start, stop, tag, score in zip(
                *rows[:, own].tolist(), scores[own].tolist(), strict=True
            ):
                if taken[start] or taken[stop - 1] or (phrase := folded[start:stop]) in inside:
                    continue
                if stop - start > shortest:
                    parts = _parts_getter(stop - start, shortest)(phrase)
                    if not chosen.isdisjoint(parts):
                        continue
                    inside.update(parts)
                found.append((text[start - origin : stop - origin], score, tag_names[tag]))
                if len(found) == top:
                    return found
                chosen.add(phrase)
                taken[start:stop] = b"\1" * (stop - start)
        return found

    texts = zip(words.batch.texts, words.batch.offsets.tolist(), pairwise(bounds), strict=False)
    return [best(text, origin, *own) if top != 0 else [] for text, origin, own in texts]


def _ranked(texts: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The candidates by text, then by falling score, then in their own order.

    Floats that are not negative sort as their 31 bits do, so one integer holds all three. A batch
    has either one text or fewer than 2^19 candidates, so they fit.
    """
    n_bits = len(scores).bit_length()
    labels = (((texts << 31) - scores.view(np.int32)) << n_bits) + np.arange(len(scores))
    labels.sort()
    return labels & ((1 << n_bits) - 1)


@lru_cache(maxsize=128)
def _parts_getter(length: int, shortest: int) -> Callable[[str], tuple[str, ...]]:
    """Gives a phrase's shorter parts, of at least `shortest` characters, in one call."""
    sizes = range(shortest, length)
    return itemgetter(*(slice(at, at + n) for n in sizes for at in range(length - n + 1)))
