"""jieba's two keyword extractors. Both ask jiexi's ranker, unless the user brings the weights."""

import os
import re
from collections.abc import Collection
from math import inf
from typing import Any

import numpy as np

from jiexi.compat.jieba import posseg
from jiexi.compat.jieba.tokenizer import Tokenizer, as_text, shared
from jiexi.errors import InputError
from jiexi.search.keywords.candidates import MOST_WORDS
from jiexi.search.keywords.choice import choose
from jiexi.search.keywords.frequencies import Frequencies
from jiexi.search.keywords.stop_words import STOP_WORDS
from jiexi.text.files import StrPath, read_lines

_Keywords = list[tuple[str, float, str]]

_EXTRA_COLUMN = re.compile(r"\t|[^\0-\x7f] +[\d.]+$")  # a word may hold a space, as iPhone 15 does


class KeywordExtractor:
    """What the two share. Set `tokenizer` and `postokenizer` to use another dictionary."""

    STOP_WORDS = STOP_WORDS

    def __init__(self) -> None:
        self.tokenizer: Tokenizer | posseg.POSTokenizer = shared
        self.postokenizer = posseg.dt
        self.stop_words = set(self.STOP_WORDS)

    def set_stop_words(self, stop_words_path: StrPath) -> None:
        """Add the words of a file, one a line, to `stop_words`."""
        self.stop_words.update(list(filter(None, map(str.strip, read_lines(stop_words_path)))))

    def _options(self, tokenizer: Any, flags: Collection[str] | None) -> dict[str, Any]:
        """With `flags`, keywords are single words, since only those have a tag."""
        tags = None
        if flags:
            flags = {flags} if isinstance(flags, str) else set(flags)
            tags = flags | {tag for tag in tokenizer.nlp.tagset if posseg.flag_of(tag) in flags}
        most_words = 1 if flags else MOST_WORDS
        return {"stop_words": self.stop_words, "tags": tags, "most_words": most_words}


class TFIDF(KeywordExtractor):
    """Gives jiexi's keywords or, with a file of your own weights, the words of highest TF-IDF.

    >>> TFIDF().extract_tags("我们用卷积神经网络来做这件事。", topK=1)
    ['卷积神经网络']
    """

    def __init__(self, idf_path: StrPath | None = None) -> None:
        super().__init__()
        self._idfs: Frequencies | None = None
        if idf_path:
            self.set_idf_path(idf_path)

    def set_idf_path(self, idf_path: StrPath) -> None:
        """Read a word and its inverse document frequency from each line. Others get the median.

        Raises `jiexi.InputError`, with the file and line, for anything else.
        """
        self._idfs = self.tokenizer.nlp.keyword_finder.table(_read_idfs(idf_path))

    def extract_tags(
        self,
        sentence: str | bytes,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Collection[str] | None = (),
        withFlag: bool = False,
    ) -> list[Any]:
        """The `topK` best keywords, or all of them if it is None or 0.

        `allowPOS` limits them to words with these tags, and `withFlag` then makes each a `pair`.
        `withWeight` gives (keyword, weight).
        """
        tokenizer = self.postokenizer if allowPOS else self.tokenizer
        finder, options = tokenizer.nlp.keyword_finder, self._options(tokenizer, allowPOS)
        texts, top = [as_text(sentence)], topK or None
        if self._idfs is None:
            (found,) = finder.find(texts, top, **options)
        else:
            (words,) = finder.candidates(texts, self.stop_words, options["tags"], 1)
            counts = words.groups.counts
            weights = counts / max(counts.sum(), 1) * self._idfs.idf(words.groups.keys).clip(0)
            (found,) = choose(words, weights.astype(np.float32), top)
        return _shaped(found, withWeight, withFlag and bool(allowPOS))


class TextRank(KeywordExtractor):
    """Gives jiexi's keywords, by default single nouns and verbs. The best has the weight 1.

    >>> TextRank().textrank("图书馆很大，我们都喜欢图书馆。", topK=1, withWeight=True)
    [('图书馆', 1.0)]
    """

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = self.postokenizer

    def textrank(
        self,
        sentence: str | bytes,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Collection[str] | None = ("ns", "n", "vn", "v"),
        withFlag: bool = False,
    ) -> list[Any]:
        """The arguments are those of `TFIDF.extract_tags`."""
        finder, options = self.tokenizer.nlp.keyword_finder, self._options(self.tokenizer, allowPOS)
        (found,) = finder.find([as_text(sentence)], topK or None, **options)
        scaled = [(word, score / found[0][1], tag) for word, score, tag in found]
        return _shaped(scaled, withWeight, withFlag and bool(allowPOS))

    extract_tags = textrank


def _shaped(found: _Keywords, with_weights: bool, with_flags: bool) -> list[Any]:
    keywords = [posseg.pair(w, posseg.flag_of(tag)) if with_flags else w for w, _, tag in found]
    if with_weights:
        return [(keyword, weight) for keyword, (_, weight, _) in zip(keywords, found, strict=True)]
    return keywords


def _read_idfs(path: StrPath) -> dict[str, float]:
    idfs = {}
    for number, line in enumerate(read_lines(path), 1):
        if not (fields := line.strip().rsplit(None, 1)):
            continue
        try:
            word, idf = fields[0].strip('"'), float(fields[1].strip('"'))
        except (IndexError, ValueError):
            idf = inf
        if not abs(idf) < inf or _EXTRA_COLUMN.search(word):
            problem = f"expected a word, a space and a number, not {line.strip()!r}"
            raise InputError(f"{os.fspath(path)}, line {number}: {problem}")
        idfs[word] = idf
    if not idfs:
        raise InputError(f"{os.fspath(path)} holds no words")
    return idfs
