"""Group short texts into batches and break long ones into portions, to keep memory bounded."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import reduce
from itertools import chain, islice, pairwise
from operator import iadd
from typing import TypeVar

import numpy as np

from jiexi.document.columns import Columns
from jiexi.pipeline.analyser import Analyser, Words
from jiexi.pipeline.sharing import in_two_threads
from jiexi.text.batch import TEXT_OVERHEAD, batch_slices
from jiexi.text.entries import LONGEST_ENTRY
from jiexi.text.rules import FORBIDDEN
from jiexi.text.sentences import sentence_ends

_Item = TypeVar("_Item")

_PROBE = 4 * LONGEST_ENTRY
_MANY_BATCHES = 8  # of strings; with fewer, a second thread costs as much as it saves

# Until glibc has freed one large block, it hands each batch's memory back to the system, and the
# page faults of taking it again cost `tag_batch` a fifth of its time. It is never touched.
np.empty(8 << 20, np.uint8)


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")


def check_not_text(texts: object) -> None:
    if isinstance(texts, str | bytes):
        raise TypeError("expected an iterable of texts, not one string: pass [text]")


def checked_list(texts: Iterable[str]) -> list[str]:
    check_not_text(texts)
    texts = list(texts)
    if set(map(type, texts)) != {str}:
        for text in texts:
            check_text(text)
    return texts


def lazy_batches(texts: Iterable[str], n_chars: int) -> Iterator[list[str]]:
    """Like `batch_slices`, reading no further ahead than one batch."""
    batch, size = [], 0
    for text in texts:
        check_text(text)
        batch.append(text)
        size += len(text) + TEXT_OVERHEAD
        if size >= n_chars - n_chars // 8:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Portions:
    """Texts broken into portions that each fit a batch, with the way to put them back together.

    Where a text breaks depends on that text alone.
    """

    def __init__(self, texts: list[str], analyser: Analyser) -> None:
        limit = analyser.segmenter.batch_chars
        self._analyser = analyser
        self.texts = texts
        self.shifts = [0] * len(texts)  # where each portion starts in its text
        self.firsts: list[int] = []  # each text's first portion, then their number; empty if whole
        if max(map(len, texts), default=0) > limit:
            self.texts, self.shifts, self.firsts = [], [], [0]
            for text in texts:
                cuts = [0]
                while len(text) - cuts[-1] > limit:
                    cuts.append(_find_break(text, cuts[-1] + limit, analyser))
                self.texts += [text[a:b] for a, b in pairwise([*cuts, len(text)])]
                self.shifts += cuts
                self.firsts.append(len(self.texts))

    def map(
        self,
        render: Callable[[slice, Words], _Item],
        *,
        fine: bool = False,
        many: int = _MANY_BATCHES,
    ) -> Iterable[_Item]:
        """Render each batch, given the portions that it holds and their words.

        From `many` batches on, a spare thread takes a share of them.
        """

        def work(run: slice) -> _Item:
            return render(run, self._analyser.segment(self.texts[run], fine=fine))

        runs = list(batch_slices(self.texts, self._analyser.segmenter.batch_chars))
        if len(runs) >= many and self._analyser.has_spare_thread:
            return in_two_threads(work, runs)
        return map(work, runs)

    def join(self, batches: Iterable[list[list[_Item]]]) -> list[list[_Item]]:
        """From a list for each portion of each batch to one for each text.

        Given lazily, a long text's items are moved while they are still in the processor's cache.
        """
        results = chain.from_iterable(batches)
        if not self.firsts:
            return list(results)
        return [reduce(iadd, islice(results, b - a)) for a, b in pairwise(self.firsts)]

    def analyse(self, tasks: Collection[str]) -> Columns:
        """The analysis of the whole texts."""
        parts = self.map(lambda _, words: self._analyser.annotate(words, tasks), many=2)
        columns = Columns.concatenate(list(parts))
        return columns.join_texts(self.shifts, self.firsts) if self.firsts else columns


def _find_break(text: str, near: int, analyser: Analyser) -> int:
    """A line's end before `near`, else a sentence's, else a word's. Protected spans stay whole."""
    limit = analyser.segmenter.batch_chars
    if (line_end := text.rfind("\n", near - limit // 2, near)) >= 0:
        return line_end + 1
    for start in range(near - _PROBE, len(text), _PROBE // 2):
        probe = text[start : start + _PROBE]
        words = analyser.segment([probe])
        # The probe's edges lack context, so only its middle is trusted.
        middle = np.arange(_PROBE // 4, min(_PROBE * 3 // 4, len(probe)))
        places = middle + words.batch.offsets[0]
        allowed = words.boundaries[places]
        if not allowed.any():  # the model sees one endless word, which the rules may not
            allowed = words.gaps[places] != FORBIDDEN
        if start < near + limit:  # ASCII may belong to a URL that began before the probe
            left = words.batch.codes[places - 1]
            allowed &= (left <= 0x20) | (left >= 0x7F)
        if len(breaks := middle[allowed]):
            ends = sentence_ends(probe)[:-1]
            if analyser.english:
                columns = analyser.annotate(words, ())
                ends = columns.starts[columns.sentence_starts].tolist()
            return start + int(max(set(breaks) & set(ends), default=breaks[-1]))
    return len(text)
