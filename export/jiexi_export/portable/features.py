"""Hashes, keys and rows in a graph, from the runtime's own function, constants and tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from jiexi.bundle.stages import FIRST_ROW
from jiexi.features import hashing
from jiexi.features.vocabulary import SLOT_BITS
from jiexi_export.portable.text import SEPARATOR, Text
from jiexi_export.portable.values import Builder, Value

_mix: Any = hashing.mix  # it is written in operators, which a Value has too
_FAR = 1 << 30  # longer than any text, and still an int32


def hashes_of(codes: Value, folds: np.ndarray) -> Value:
    """Each character's hash. That of a separator is that of a line break."""
    graph, folded = codes.builder, hashing.folded_codes(folds)
    moves = np.where(folded == np.arange(len(folded)), 0, folded)  # 0 where nothing is folded
    own, moved = graph.arange(graph.constant([len(folded)])), graph.paged(moves)
    table = _mix((moved > 0).apply("Where", moved, own, dtype=np.int32))
    table = graph.concatenate([table, table[ord("\n") : ord("\n") + 1]])
    return table.take(codes.minimum(len(folded) - 1) + codes.equals(SEPARATOR).astype(np.int32))


def ngram_keys(hashes: Value, orders: Sequence[int]) -> list[Value]:
    """For each order, the keys of the n-grams centred on all but the first and last `hashes`."""
    keys = [hashes[1:-1]]
    keys.append(keys[0] * hashing.BASE + hashes[2:])
    keys.append(hashes[:-2] * pow(int(hashing.BASE), 2, 1 << 32) + keys[1])
    return [keys[order - 1] for order in orders]


def word_keys(
    text: Text, folds: np.ndarray, starts: Value, ends: Value, templates: Sequence[str]
) -> list[Value]:
    """For each template, the words' keys, as `Hasher.word_keys` makes them."""
    graph, lengths = starts.builder, ends - starts
    weighted = hashes_of(text.codes, folds) * _powers(hashing.BASE, graph.arange(text.codes.size()))
    sums = graph.concatenate([graph.constant([0], np.int32), weighted.cumsum()])
    from_starts, from_ends, salts = hashing.template_arrays(tuple(templates))
    keys = []
    for index, template in enumerate(templates):
        from_start, from_end = (min(own[index, 0], _FAR) for own in (from_starts, from_ends))
        if template == "shape":
            kinds = graph.constant(hashing.KINDS).take(text.shapes.take(starts))
            key = kinds * lengths.minimum(hashing.LONGEST_SHAPE)
        elif template == "case":
            places = starts, (starts + 1).minimum(ends - 1), ends - 1
            cases = graph.constant(hashing.CASES)
            first, second, last = (cases.take(text.shapes.take(own)) for own in places)
            key = _mix((first << 4) + (second << 2) + last)
        else:
            firsts = ends - lengths.minimum(from_end) if from_end < _FAR else starts
            lasts = starts + lengths.minimum(from_start) if from_start < _FAR else ends
            key = (sums.take(lasts) - sums.take(firsts)) * _powers(hashing.INVERSE_BASE, firsts)
        keys.append(key + salts[index])
    return keys


def rows_of(keys: Value, known: np.ndarray) -> Value:
    """`Vocabulary(known).rows(keys)`. The file holds the keys, and loading puts them in slots."""
    graph, size = keys.builder, FIRST_ROW + len(known)
    stored, n_rows = graph.constant(known), graph.constant(size, np.int32)
    from_end = n_rows - FIRST_ROW - graph.arange(stored.size())
    slots = graph.full(graph.constant([1 << SLOT_BITS]), size)
    slots = slots.put(stored >> 32 - SLOT_BITS, (stored << SLOT_BITS) + from_end)
    found = slots.take(keys >> 32 - SLOT_BITS) ^ keys << SLOT_BITS
    return n_rows - found.unsigned("Min", size)


def _powers(base: Any, exponents: Value) -> Value:
    """`base` to each of these powers, as the product of one for each half of its bits."""
    low, high = (_power_table(exponents.builder, pow(int(base), n, 1 << 32)) for n in (1, 1 << 16))
    return low.take(exponents & 0xFFFF) * high.take(exponents >> 16)


def _power_table(graph: Builder, base: int) -> Value:
    """[65536] powers, stored as 256 times 256."""
    high, low = ([pow(base, step * n, 1 << 32) for n in range(256)] for step in (256, 1))
    return (graph.constant(high, np.uint32).column() * np.array(low, np.uint32)).reshape(-1)
