"""The arc-standard transition system, for many sentences in lockstep.

Words are numbered through the whole batch. Action 0 shifts; with r relations, 1 to r are left
arcs and r + 1 to 2r right arcs. A sentence starts with its first word shifted, and the one word
left at the end is the root, so n words take 2n - 2 steps and always make a tree with one root.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from jiexi.bundle.stages import SLOTS

SHIFT = 0
NO_LABEL = 0  # a child's label is its relation plus one

N_CORE_SLOTS = SLOTS.index("s0.l1")  # the rest are children

# A word's record. FRONT, the buffer's first word, and the last arc made hold for the stack's top.
# IS_NULL and IS_WORD tell the two special nodes from words. The six children follow, in the order
# of SLOTS, and then their labels.
_WORD, _BELOW, _FRONT, _NEXT, _AFTER_NEXT, _IS_NULL, _IS_WORD, _DEPENDENT, _LABEL = range(9)
_CHILDREN, _CHILD_LABELS, _WIDTH = 9, 15, 21
# A state is three records side by side, which start in these columns.
_S0, _S1, _B0 = 0, _WIDTH, 2 * _WIDTH

# Where a state has the word of each of SLOTS, and the label of each child among them.
WORD_COLUMNS = np.array(
    [_S0, _S1, _S1 + _BELOW, _B0, _B0 + _NEXT, _B0 + _AFTER_NEXT]
    + [node + _CHILDREN + child for node in (_S0, _S1) for child in range(6)]
)
LABEL_COLUMNS = WORD_COLUMNS[N_CORE_SLOTS:] + _CHILD_LABELS - _CHILDREN

_SHIFT_CAPS = np.array([np.inf, -np.inf], np.float32)  # by whether the buffer is empty


@cache
def _moves(n_relations: int) -> tuple[np.ndarray, np.ndarray]:
    """Two [n_actions, _WIDTH] tables that give the record of the stack's next top.

    It is the state's columns that the first names, plus the second, which holds the new label.
    """
    columns = np.empty((1 + 2 * n_relations, _WIDTH), np.intp)
    labels = np.zeros_like(columns)
    columns[SHIFT] = _B0 + np.arange(_WIDTH)
    columns[SHIFT, [_BELOW, _FRONT]] = _S0, _B0 + _NEXT
    for side, (head, dependent) in enumerate([(_S0, _S1), (_S1, _S0)]):
        arcs = slice(1 + side * n_relations, 1 + (side + 1) * n_relations)
        own = head + np.arange(_WIDTH)
        own[[_BELOW, _FRONT, _DEPENDENT]] = _S1 + _BELOW, _S0 + _FRONT, dependent
        # A new child is the outermost on its side, and its own children are final.
        word, label = _CHILDREN + 3 * side, _CHILD_LABELS + 3 * side
        own[word : word + 3] = dependent, head + word, dependent + word
        own[label + 1 : label + 3] = head + label, dependent + label
        own[[_LABEL, label]] = head + _IS_NULL  # which is zero
        columns[arcs] = own
        labels[arcs, [_LABEL, label]] = np.arange(1, n_relations + 1)[:, None]
    return columns, labels


class ParserStates:
    """The stacks, buffers and arcs of a batch. `firsts` has each sentence's first word, then n.

    After the n words come the nodes `null` (for an empty slot) and `root`. Stacks and buffers are
    linked lists of records, and an action rewrites one record, so a step is a few array lookups.
    """

    def __init__(self, firsts: np.ndarray, n_relations: int) -> None:
        n_words = int(firsts[-1])
        self.null, self.root = n_words, n_words + 1
        self._firsts, lengths = firsts, firsts[1:] - firsts[:-1]
        # The longest sentence is first, so those still running are always a prefix.
        self.order = np.argsort(-lengths, kind="stable")
        n_steps = 2 * lengths[self.order] - 2
        self._n_running = np.searchsorted(-n_steps, -np.arange(n_steps.max(initial=0))).tolist()
        following = np.minimum(np.arange(1, n_words + 3), self.null)
        following[firsts[1:] - 1] = self.null
        self._records = records = np.full((n_words + 2, _WIDTH), self.null)
        records[:, _WORD] = np.arange(n_words + 2)
        records[firsts[:-1], _BELOW] = self.root
        records[:, _FRONT] = records[:, _NEXT] = following
        records[:, _AFTER_NEXT] = following[following]
        records[:, _IS_NULL] = records[:, _WORD] == self.null
        records[:, _IS_WORD] = records[:, _WORD] < self.null
        records[:, _LABEL] = records[:, _CHILD_LABELS:] = NO_LABEL
        self._tops = self._states = records[firsts[self.order]]
        self._row_starts = np.arange(0, 3 * self._tops.size, 3 * _WIDTH)[:, None]
        self._columns, self._labels = _moves(n_relations)
        self._history = [self._tops]

    def steps(self) -> Iterator[np.ndarray]:
        """Yield the running sentences' states, a row each, in `order`.

        The caller must `apply` an action to each before the next step.
        """
        for n_running in self._n_running:
            nodes = self._tops[:n_running, :_NEXT]  # the top, the word below it, the front
            self._states = self._records.take(nodes, 0).reshape(n_running, -1)
            yield self._states

    def choose(self, scores: np.ndarray) -> np.ndarray:
        """The best legal action for each row of [k, n_actions] scores, whatever they hold.

        The scores of illegal shifts are overwritten.
        """
        must_reduce, of_shift = self._states[:, _B0 + _IS_NULL], scores[:, SHIFT]
        np.minimum(of_shift, _SHIFT_CAPS.take(must_reduce), out=of_shift)
        return np.maximum(scores.argmax(1), must_reduce) * self._states[:, _S1 + _IS_WORD]

    def apply(self, actions: np.ndarray) -> None:
        places = self._columns.take(actions, 0) + self._row_starts[: len(actions)]
        self._tops = tops = self._states.take(places) + self._labels.take(actions, 0)
        self._records[tops[:, _WORD]] = tops
        self._history.append(tops)

    def arcs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each word's head as a CoNLL-U number, and its label. Both are 0 at a root."""
        made = np.concatenate(self._history)
        heads, labels = np.full(self.null + 1, self.root), np.zeros(self.null + 1, np.intp)
        heads[made[:, _DEPENDENT]] = made[:, _WORD]  # after a shift, the dependent is null
        labels[made[:, _DEPENDENT]] = made[:, _LABEL]
        before = self._firsts[:-1].repeat(self._firsts[1:] - self._firsts[:-1]) - 1
        return np.where(heads[:-1] == self.root, 0, heads[:-1] - before), labels[:-1]
