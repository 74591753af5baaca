"""Find each sentence's best tree without crossing arcs, given a score for every arc.

Sentences are padded to one length. `scores[sentence, word, head]` counts from 0, and a root is its
own head.
"""

import numpy as np

LONGEST = 128  # words; time grows with the cube of this, and a split point must fit a byte

# A cell of the chart holds a score in its upper bits and a split point in its lowest byte, so that
# one maximum finds both.
_STEPS_A_UNIT, _WORST = 64, -32
_SPLIT_BITS, _SCORE_MASK = 8, np.array(-256, np.int32)
_SPLITS = np.arange(LONGEST, dtype=np.int32)[:, None, None]


def best_trees(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """[n_sentences, width] heads, for sentences that are padded to at most LONGEST words.

    Where every word's own best head already makes such a tree, no other tree scores higher. That
    holds for most sentences, which then need no search.
    """
    places, lasts = np.arange(scores.shape[1]), lengths[:, None] - 1
    heads = np.where(places > lasts, lasts, scores.argmax(2))  # padding hangs from the last word
    if len(broken := (~_are_trees(heads, lasts)).nonzero()[0]):
        width = lengths[broken].max()
        heads[broken, :width] = _eisner(scores[broken, :width, :width], lengths[broken].tolist())
    return heads


def _are_trees(heads: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """[n_sentences]: whether the heads make a tree with one root, in which no arc crosses."""
    width = heads.shape[1]
    places = np.arange(width)
    tops = heads + np.arange(0, heads.size, width)[:, None]
    for _ in range(width.bit_length()):  # the words of a cycle never reach the same ancestor
        tops = tops.take(tops)
    # [n_sentences, arc, word]: no word under an arc may be a root, or have its head outside it.
    low, high = np.minimum(heads, places)[:, :, None], np.maximum(heads, places)[:, :, None]
    others = np.where(heads == places, -1, heads)[:, None]
    crossing = (low < places) & (places < high) & ((others < low) | (others > high))
    return ((tops == tops[:, :1]) & (heads <= lasts)).all(1) & ~crossing.any((1, 2))


def _eisner(scores: np.ndarray, lengths: list[int]) -> list[list[int]]:
    """Eisner's algorithm (1996), for all the spans of one size at once."""
    n_sentences, width = scores.shape[:2]
    losses = np.fmax(scores - scores.max(2, keepdims=True), _WORST) * _STEPS_A_UNIT
    arcs = losses.transpose(1, 2, 0).astype(np.int32, order="C") << _SPLIT_BITS
    arcs = arcs.reshape(-1, n_sentences)  # [word * width + head, sentence]
    # chart[kind, size, first word, sentence], where a span's size is its last word less its first.
    # A half is a word with all that hangs from it on one side. An arc's span has its two words,
    # and their halves that face each other.
    chart = np.zeros((4, width, width, n_sentences), np.int32)
    right_arcs, left_arcs, right_halves, left_halves = chart
    by_last = _by_last_word(chart)
    _, left_arcs_to, right_halves_to, left_halves_to = by_last
    splits = np.zeros((3, width, width, n_sentences), np.int32)  # of arcs, then of the two halves
    for size in range(1, width):
        n_spans, points = width - size, _SPLITS[:size]
        own = splits[:, size, :n_spans]
        facing = right_halves[:size, :n_spans] + left_halves_to[size - 1 :: -1, size:]
        between = np.maximum.reduce(facing + points, out=own[0]) & _SCORE_MASK
        np.add(between, arcs[size * width :: width + 1][:n_spans], right_arcs[size, :n_spans])
        np.add(between, arcs[size :: width + 1][:n_spans], left_arcs[size, :n_spans])
        right = right_arcs[1 : size + 1, :n_spans] + right_halves_to[size - 1 :: -1, size:]
        left = left_halves[:size, :n_spans] + left_arcs_to[size:0:-1, size:]
        np.maximum.reduce(right + points, out=own[1])
        np.maximum.reduce(left + points, out=own[2])
        np.bitwise_and(own[1:], _SCORE_MASK, chart[2:, size, :n_spans])
    splits, trees = splits.astype(np.uint8), []
    for index, length in enumerate(lengths):
        sides = (
            left_halves[:length, 0, index] + right_halves_to[length - 1 :: -1, length - 1, index]
        )
        root = int((sides + arcs[:: width + 1][:length, index]).argmax())
        trees.append(_read_tree(splits[..., index].tobytes(), width, length, root))
    return trees


def _by_last_word(chart: np.ndarray) -> np.ndarray:
    """A view of the chart that has each span under its last word instead of its first."""
    kinds, sizes, words, sentences = chart.strides
    return np.ndarray(chart.shape, chart.dtype, chart, 0, (kinds, sizes - words, words, sentences))


def _read_tree(splits: bytes, width: int, length: int, root: int) -> list[int]:
    """Follow one sentence's [3, size, first word] split points down from its root."""
    heads, plane = [root] * width, width * width
    halves = [(root, 0), (root, length - 1)]  # each is a word, and the far end of its half
    for head, end in halves:
        if end > head:
            word = head + 1 + splits[plane + (end - head) * width + head]
            border = head + splits[(word - head) * width + head]
            halves += (word, end), (head, border), (word, border + 1)
            heads[word] = head
        elif end < head:
            word = end + splits[2 * plane + (head - end) * width + end]
            border = word + splits[(head - word) * width + word]
            halves += (word, end), (word, border), (head, border + 1)
            heads[word] = head
    return heads
