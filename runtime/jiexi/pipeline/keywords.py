"""Take texts from their tagged words to their keywords, a batch at a time."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache, partial
from numbers import Integral

import numpy as np

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import Stage
from jiexi.errors import InputError
from jiexi.pipeline.analyser import Analyser
from jiexi.pipeline.portions import Portions, check_not_text, checked_list, lazy_batches
from jiexi.search.keywords.candidates import MOST_WORDS, Candidates, propose
from jiexi.search.keywords.choice import choose
from jiexi.search.keywords.frequencies import Frequencies, count_documents
from jiexi.search.keywords.keys import Keys
from jiexi.search.keywords.ranking import Ranker
from jiexi.search.keywords.stop_words import STOP_WORDS
from jiexi.search.keywords.words import WordReader
from jiexi.text.batch import batch_slices

_BATCH_CHARS = 32768


class KeywordFinder:
    """The steps behind `Pipeline.keywords`, with the options that the jieba layer needs.

    A model that has no `keywords` stage, or no tags, borrows them from a shipped one.
    """

    def __init__(self, stages: Mapping[str, Stage], analyser: Analyser, grain: str) -> None:
        self._stages = stages
        # The lender is the open model, unless only `zh` knows these tags.
        self._lender = "zh" if "n" in analyser.model_tags else "zh-open"
        if not analyser.model_tags:
            lent = {**stages, "tag": _shipped_stage(self._lender, "tag")}
            analyser = Analyser(lent, analyser.dictionary, grain)
        self._analyser = analyser
        self.keys = Keys(stages["cut"].arrays["folds"])
        self._reader = lru_cache(maxsize=4)(partial(WordReader, self.keys))

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._stages.get("keywords") or _shipped_stage(self._lender, "keywords"))

    def find(
        self,
        texts: Iterable[str],
        top: int | None,
        *,
        stop_words: Iterable[str] = STOP_WORDS,
        tags: Collection[str] | None = None,
        most_words: int = MOST_WORDS,
        frequencies: Frequencies | None = None,
    ) -> list[list[tuple[str, float, str]]]:
        """Each text's best keywords as (phrase, score, the tag of its last word).

        A `top` of None gives them all. With `tags`, every word of a keyword has one of them. A
        keyword has at most `most_words` words. `frequencies`, from `count` or `table`, replace
        the model's.
        """
        if top is not None and (isinstance(top, bool) or not isinstance(top, Integral)):
            raise TypeError(f"top must be an int, not {type(top).__name__}")
        if top is not None and top < 0:
            raise ValueError(f"top cannot be negative, and it is {top}")
        results = []
        for candidates in self.candidates(texts, stop_words, tags, most_words):
            results += choose(candidates, self._ranker.scores(candidates, frequencies), top)
        return results

    def count(self, texts: Iterable[str]) -> Frequencies:
        """The document frequencies of a corpus, of which only a batch is in memory at a time."""
        keys, counts, n_texts = count_documents(self.candidates(texts))
        if not n_texts:
            raise InputError("fit_keywords needs at least one text with words in it")
        return self._ranker.frequencies.refitted(keys, counts, n_texts)

    def table(self, idfs: Mapping[str, float]) -> Frequencies:
        """From each word's inverse document frequency. As in jieba, others get the median."""
        if not idfs:
            raise InputError("the table of inverse document frequencies is empty")
        values = np.array(list(idfs.values()), np.float32)
        return Frequencies.of(self.keys.of_strings(idfs), values, float(np.median(values)))

    def candidates(
        self,
        texts: Iterable[str],
        stop_words: Iterable[str] = STOP_WORDS,
        tags: Collection[str] | None = None,
        most_words: int = MOST_WORDS,
    ) -> Iterator[Candidates]:
        """Read lazily. A long text is a batch by itself, since it is counted as a whole."""
        check_not_text(texts)
        if not isinstance(stop_words, frozenset):
            stop_words = frozenset(checked_list(stop_words))
        reader, analyser = self._reader(stop_words), self._analyser
        for some in lazy_batches(texts, _BATCH_CHARS):
            for run in batch_slices(some, 2 * _BATCH_CHARS):
                columns = Portions(some[run], analyser).analyse(("tag",))
                words = reader.read(some[run], columns, analyser.dictionary, tags, most_words > 1)
                yield propose(words, most_words)


@cache
def _shipped_stage(model: str, task: str) -> Stage:
    return Bundle(model).stage(task, Hardware(threads=1))
