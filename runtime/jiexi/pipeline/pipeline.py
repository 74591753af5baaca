"""A loaded model: the calls for search, keywords and Docs, on top of those in cutter.py."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise, repeat, starmap
from typing import Any

import numpy as np

from jiexi.document.columns import Columns
from jiexi.document.doc import Doc
from jiexi.pipeline import given, indexing, portions
from jiexi.pipeline.analyser import Words
from jiexi.pipeline.cutter import Cutter
from jiexi.pipeline.keywords import KeywordFinder
from jiexi.pipeline.names import with_entities
from jiexi.search.keywords.frequencies import Frequencies
from jiexi.search.keywords.stop_words import STOP_WORDS
from jiexi.search.parts import Found, search
from jiexi.search.terms import Indexer
from jiexi.text.batch import batch_slices, totals


class Pipeline(Cutter):
    """A loaded model with a dictionary of its own. Get one from `jiexi.load`.

    Its methods give words, tags, search terms and keywords as plain lists, and calling it gives a
    Doc. It may be pickled, and shared between threads.

    Every call raises TypeError if a text is not a str, or if it takes many texts and is given one
    string. It raises ModelError if the model cannot give what is asked for.

    >>> import jiexi
    >>> nlp = jiexi.load("zh")
    >>> nlp.cut("他喜欢音乐")
    ['他', '喜欢', '音乐']
    >>> nlp.name, nlp.tasks
    ('zh', ('cut', 'tag', 'entities'))

    Attributes:
        name: The name or the folder that it was loaded from.
        tasks: Those of "cut", "tag", "parse" and "entities" that the model can do.
    """

    _frequencies: Frequencies | None = None  # those of `fit_keywords`

    def __getstate__(self) -> dict[str, Any]:
        """What it was made from. Sessions and tables are set up again on first use."""
        return {
            "name": self.name,
            "stages": self._stages,
            "dictionary": self._dictionary,
            "grain": self._grain,
            "frequencies": self._frequencies,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        frequencies = state.pop("frequencies", None)
        Pipeline.__init__(self, **state)
        self._frequencies = frequencies

    def __repr__(self) -> str:
        return f"<Pipeline {self.name}: {', '.join(self.tasks)}>"

    def search(self, text: str) -> list[tuple[str, int, int]]:
        """(word, start, end) for each word of a text and, before it, for each of its parts.

        This is like jieba's search mode. Each word is `text[start:end]`, so it suits highlighting.
        To fill an index, use `terms`.

        >>> import jiexi
        >>> jiexi.load("zh").search("图书馆")
        [('图书', 0, 2), ('图书馆', 0, 3)]
        """
        self.require("cut")
        if type(text) is str and len(text) <= self._analyser.segmenter.batch_chars:
            return self._with_parts(self._analyser.segment([text], fine=True), [0])[0]
        return self.search_batch([text])[0]

    def search_batch(self, texts: Iterable[str]) -> list[list[tuple[str, int, int]]]:
        """What `search` gives, for each of many texts.

        >>> import jiexi
        >>> jiexi.load("zh").search_batch(["音乐", ""])
        [[('音乐', 0, 2)], []]
        """
        self.require("cut")
        parts = self._portions(texts)
        found = parts.map(lambda run, words: self._with_parts(words, parts.shifts[run]), fine=True)
        return parts.join(found)

    def terms(self, text: str) -> list[str]:
        """The strings to put in a search index, for a document or a query.

        They are in text order, with repeats. They are folded for script, width and case, and hold
        no whitespace or punctuation.

        >>> import jiexi
        >>> jiexi.load("zh").terms("圖書館！")
        ['图', '图书', '书', '书馆', '馆']
        """
        self.require("cut")
        portions.check_text(text)
        return indexing.terms_of_one(text, self._analyser, self._indexer)

    def terms_batch(self, texts: Iterable[str]) -> list[list[str]]:
        """What `terms` gives, for each of many texts, much faster than one by one.

        >>> import jiexi
        >>> jiexi.load("zh").terms_batch(["音乐", ""])
        [['音', '音乐', '乐'], []]
        """
        self.require("cut")
        return indexing.terms_of(portions.checked_list(texts), self._analyser, self._indexer)

    @property
    def terms_id(self) -> str:
        """Changes when the terms of a text might. Store it beside an index, to compare later.

        >>> import jiexi
        >>> jiexi.load("zh").terms_id == jiexi.load("zh", user_dict=["云计算"]).terms_id
        False
        """
        self.require("cut")
        return indexing.terms_id(self._stages, self._dictionary, self._grain)

    def keywords(
        self, text: str, *, top: int = 10, stop_words: Iterable[str] = STOP_WORDS
    ) -> list[tuple[str, float]]:
        """Up to `top` phrases that say what a text is about, best first, with scores from 0 to 1.

        None of them is or holds one of the `stop_words`. Raises ValueError if `top` is negative.

        >>> import jiexi
        >>> jiexi.load().keywords("我们用卷积神经网络来做这件事。", top=1)[0][0]
        '卷积神经网络'
        """
        return self.keywords_batch([text], top=top, stop_words=stop_words)[0]

    def keywords_batch(
        self, texts: Iterable[str], *, top: int = 10, stop_words: Iterable[str] = STOP_WORDS
    ) -> list[list[tuple[str, float]]]:
        """`keywords` for many texts, much faster than one by one.

        >>> import jiexi
        >>> jiexi.load().keywords_batch(["", "这是我们的。"])
        [[], []]
        """
        find = self.keyword_finder.find
        found = find(texts, top, stop_words=stop_words, frequencies=self._frequencies)
        return [[keyword[:2] for keyword in own] for own in found]

    def fit_keywords(self, texts: Iterable[str]) -> None:
        """Judge from now on how common a phrase is by these texts, which are read once, lazily.

        What most of them hold is then no keyword. Raises InputError if none has any words.

        >>> import jiexi
        >>> nlp = jiexi.load()
        >>> nlp.fit_keywords(["这是青禾物业的通知。"] * 100)
        >>> nlp.keywords("这是青禾物业的电梯。", top=1)[0][0]
        '电梯'
        """
        self._frequencies = self.keyword_finder.count(texts)

    @cached_property
    def keyword_finder(self) -> KeywordFinder:
        """The steps behind `keywords`, which training and the jieba layer use too."""
        self.require("cut")
        return KeywordFinder(self._stages, self._analyser, self._grain)

    def __call__(self, text: str, *, tasks: Collection[str] | None = None) -> Doc:
        """Analyse a text, and return a Doc with its tokens and sentences.

        >>> import jiexi
        >>> [(token.text, token.start, token.upos) for token in jiexi.load("zh")("喜欢音乐")]
        [('喜欢', 0, 'VERB'), ('音乐', 2, 'NOUN')]

        Args:
            text: A string of any length.
            tasks: Any of "cut", "tag", "parse" and "entities". By default every task of the model
                runs except "entities", which waits until `doc.entities` is read.

        Raises:
            ModelError: The model lacks one of the tasks.
            ValueError: A task is unknown.
        """
        return next(self._docs([text], self._wanted(tasks)))

    def pipe(self, texts: Iterable[str], *, tasks: Collection[str] | None = None) -> Iterator[Doc]:
        """Yield a Doc for each text, in order, much faster than a call for each.

        The texts are read lazily, one batch ahead, so they may come from a file of any size.
        `tasks` and the errors are those of calling the pipeline on one text.

        >>> import jiexi
        >>> [doc.tokens for doc in jiexi.load("zh").pipe(["喜欢音乐", "好"], tasks=["cut"])]
        [[Token('喜欢'), Token('音乐')], [Token('好')]]
        """
        portions.check_not_text(texts)
        wanted = self._wanted(tasks)
        batches = portions.lazy_batches(texts, self._analyser.segmenter.batch_chars)
        return chain.from_iterable(self._docs(batch, wanted) for batch in batches)

    def columns(self, texts: Iterable[str], *, tasks: Collection[str] | None = None) -> Columns:
        """Analyse many texts into NumPy arrays, with no Python object for a token.

        `tasks` is any of "cut", "tag" and "parse", and by default all of them that the model has.
        Raises ValueError for any other task, and ModelError for one that the model lacks.

        >>> import jiexi
        >>> columns = jiexi.load("zh").columns(["喜欢音乐", "好"])
        >>> columns.offsets.tolist(), columns.starts.tolist(), columns.ends.tolist()
        ([0, 2, 3], [0, 2, 0], [2, 4, 1])
        """
        if "entities" in (wanted := self._wanted(tasks)):
            raise ValueError("columns holds tokens only; for names, use pipe and doc.entities")
        return self._portions(texts).analyse(wanted)

    def from_words(
        self,
        sentences: Iterable[Sequence[str]],
        *,
        tags: Iterable[Sequence[str]] | None = None,
        tasks: Collection[str] | None = None,
    ) -> Doc:
        """Tag and parse words that are already split, and keep them as they are.

        >>> import jiexi
        >>> [token.pos for token in jiexi.load("zh").from_words([["他", "喜欢", "音乐"]])]
        ['r', 'v', 'n']

        Args:
            sentences: A list of words for each sentence.
            tags: A list of tags for each sentence, from `tagset`, to use in place of the model's.
            tasks: As for calling the pipeline on a text.

        Returns:
            One Doc, whose text has a line for each sentence.

        Raises:
            TypeError: A sentence is not a list of str.
            ValueError: A sentence or a word is empty, a word is edged with whitespace or holds a
                line break, or there is not one tag for each word.
            InputError: A tag is not in `tagset`.
            ModelError: The model lacks one of the tasks.
        """
        wanted = self._wanted(tasks, "tag" if tags is None and "cut" not in self.tasks else None)
        texts, spans = given.lay_out(sentences)
        ids = None if tags is None else given.tag_ids(tags, spans, self.tagset)
        if ids is not None:
            wanted |= {"tag"}
        if not texts:
            nothing = np.zeros(0, np.int64)
            return Doc(
                "", Columns(np.zeros(2, np.int64), nothing, nothing), slice(0, 0), self._finder
            )
        parts = []
        for run in batch_slices(texts, given.BATCH_CHARS):
            own_ids = None if ids is None else np.concatenate(ids[run])
            words = self._analyser.accept(texts[run], spans[run], own_ids)
            parts.append(self._analyser.annotate(words, wanted))
        shifts = totals(texts, 1)[:-1].tolist()
        columns = Columns.concatenate(parts).join_texts(shifts, [0, len(texts)])
        doc = Doc("\n".join(texts), columns, slice(0, len(columns.starts)), self._finder)
        if "entities" in wanted and self._finder:
            (doc.entities,) = self._finder([doc.text], columns)
        return doc

    @cached_property
    def _indexer(self) -> Indexer:
        return Indexer(self._stages["cut"].arrays["folds"])

    def _wanted(self, tasks: Collection[str] | None, needed: str | None = "cut") -> set[str]:
        if isinstance(tasks, str):
            tasks = [tasks]
        wanted = set(self.tasks) - {"entities"} if tasks is None else set(tasks)
        for task in (needed, *sorted(wanted)):
            if task:
                self.require(task)
        return wanted

    def _docs(self, texts: list[str], tasks: set[str]) -> Iterator[Doc]:
        """Made one at a time: a Doc that its reader drops then dies young, which is cheap."""
        columns = self._portions(texts).analyse(tasks)
        owns = starmap(slice, pairwise(columns.offsets.tolist()))
        docs: Iterator[Doc] = map(Doc, texts, repeat(columns), owns, repeat(self._finder))
        if "entities" in tasks and self._finder:
            return map(with_entities, docs, self._finder(texts, columns))
        return docs

    def _with_parts(self, words: Words, shifts: list[int]) -> list[Found]:
        lexicon = self._analyser.lexicon
        return search(words.batch, words.boundaries, words.fine, lexicon, self._dictionary, shifts)
