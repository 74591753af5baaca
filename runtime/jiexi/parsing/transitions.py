"""The arc-standard transition system, for many sentences in lockstep.

Words are numbered through the whole batch. Action 0 shifts; with r relations, 1 to r are left
arcs and r + 1 to 2r right arcs. A sentence starts with its first word shifted, and the one word
left at the end is the root, so n words take 2n - 2 steps and always make a tree with one root.
"""

from collections.abc import Iterator

import numpy as np

SHIFT = 0
NO_LABEL = 0  # a child's label is its relation plus one

# The 18 words that Chen and Manning look at. s is the stack and b the buffer. l1 is the leftmost
# child, l2 the second leftmost and ll the leftmost child's leftmost child; likewise r.
SLOTS = (
    *("s0", "s1", "s2", "b0", "b1", "b2"),
    *(f"{s}.{child}" for s in ("s0", "s1") for child in ("l1", "l2", "ll", "r1", "r2", "rr")),
)
N_CORE_SLOTS = 6

_S0, _S1, _S2, _B0, _B1, _B2, _SPARE = range(7)
# For shift, left arc and right arc: the head, the dependent, the stack's new top, what is below
# that, and the buffer's new front. A shift writes its arc to a spare node that nothing reads.
_MOVES = np.array(
    [[_SPARE, _SPARE, _B0, _S0, _B1], [_S0, _S1, _S0, _S2, _B0], [_S1, _S0, _S1, _S2, _B0]]
)


class Parsers:
    """The stacks, buffers and arcs of a batch. `firsts` has each sentence's first word, then n.

    After the n words come the nodes `null` (for an empty slot) and `root`.
    """

    def __init__(self, firsts: np.ndarray, n_relations: int) -> None:
        n_words = int(firsts[-1])
        self.null, self.root, spare = n_words, n_words + 1, n_words + 2
        self._firsts, lengths = firsts, firsts[1:] - firsts[:-1]
        # The longest sentence is first, so those still running are always a prefix.
        self.order = np.argsort(-lengths, kind="stable")
        n_steps = 2 * lengths[self.order] - 2
        self._n_running = np.searchsorted(-n_steps, -np.arange(n_steps.max(initial=0))).tolist()
        following = np.append(np.arange(1, n_words + 1), self.null)
        following[firsts[1:] - 1] = self.null
        self._buffers = np.stack([np.arange(n_words + 1), following, following[following]], axis=1)
        self._below = np.full(n_words + 3, self.null)  # the stacks, as linked lists
        self._below[firsts[:-1]] = self.root
        # [node and side, (outermost child, second, outermost's outermost), (word, label)]
        self._children = np.tile([self.null, NO_LABEL], (2 * n_words + 6, 3, 1))
        self._heads = np.full(n_words + 3, self.root)
        self._labels = np.zeros(n_words + 3, np.intp)
        self._core = np.full((len(lengths), 7), spare)
        self._core[:, _S0] = firsts[self.order]
        self._core[:, _B0] = following[firsts[self.order]]
        self._row_starts = np.arange(0, self._core.size, 7)[:, None]
        kinds = np.repeat([0, 1, 2], [1, n_relations, n_relations])
        self._moves, self._sides = _MOVES[kinds], (kinds == 2).astype(np.intp)
        self._label_of = np.concatenate([[NO_LABEL], *[np.arange(1, n_relations + 1)] * 2])

    def steps(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the running sentences' words [k, 18] and child labels [k, 12], in `order`.

        The caller must `apply` an action to each before the next step.
        """
        by_node = self._children.reshape(-1, 6, 2)
        for n_running in self._n_running:
            core = self._core[:n_running]
            core[:, _S1] = second = self._below.take(core[:, _S0])
            core[:, _S2] = self._below.take(second)
            core[:, _B0:_SPARE] = self._buffers.take(core[:, _B0], axis=0)
            children = by_node.take(core[:, :_S2], axis=0).reshape(n_running, 12, 2)
            yield np.concatenate([core[:, :_SPARE], children[:, :, 0]], axis=1), children[:, :, 1]

    def choose(self, scores: np.ndarray) -> np.ndarray:
        """The best legal action for each row of [k, n_actions] scores, whatever they hold."""
        core = self._core[: len(scores)]
        must_reduce = (core[:, _B0] == self.null) | (scores.argmax(axis=1) != SHIFT)
        return (scores[:, 1:].argmax(axis=1) + 1) * (must_reduce & (core[:, _S1] != self.root))

    def apply(self, actions: np.ndarray) -> None:
        n_running = len(actions)
        picked = self._core.take(self._moves.take(actions, axis=0) + self._row_starts[:n_running])
        heads, dependents, tops, belows, fronts = picked.T
        self._core[:n_running, _S0], self._core[:n_running, _B0] = tops, fronts
        self._below[tops] = belows
        self._heads[dependents] = heads
        self._labels[dependents] = labels = self._label_of.take(actions)
        # A new child is the outermost on its side, and its own children are final.
        sides = self._sides.take(actions)
        own = 2 * heads + sides
        children = self._children.take(own, axis=0)
        children[:, 1] = children[:, 0]
        children[:, 0, 0], children[:, 0, 1] = dependents, labels
        children[:, 2] = self._children[2 * dependents + sides, 0]
        self._children[own] = children

    def arcs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's head as a CoNLL-U number, and its label. Both are 0 at a root."""
        heads = self._heads[: self.null]
        before = self._firsts[:-1].repeat(self._firsts[1:] - self._firsts[:-1]) - 1
        return np.where(heads == self.root, 0, heads - before), self._labels[: self.null]
