"""A loaded model: the calls that users make."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise, repeat, starmap
from typing import Any, TypeVar

import numpy as np

from jiexi.bundle.stages import Stage
from jiexi.document.columns import Columns
from jiexi.document.doc import Doc
from jiexi.document.tagsets import COMMON_TAGS
from jiexi.errors import ModelError
from jiexi.pipeline import given, grains, indexing, portions
from jiexi.pipeline.analyser import Analyser, Words
from jiexi.pipeline.keywords import KeywordFinder
from jiexi.pipeline.names import EntityFinder, with_entities
from jiexi.search.keywords.frequencies import Frequencies
from jiexi.search.keywords.stop_words import STOP_WORDS
from jiexi.search.parts import Found, search
from jiexi.search.terms import Indexer
from jiexi.text.batch import batch_slices, totals
from jiexi.text.dictionary import Dictionary
from jiexi.text.entries import EntryReader, Source

_Item = TypeVar("_Item")

# What each task gives, and a shipped model that has it.
_TASKS = {
    "cut": ("words", "zh"),
    "tag": ("tags", "zh"),
    "parse": ("dependency trees", "zh-ud"),
    "entities": ("names", "zh"),
}


class Pipeline:
    """Segments, tags and parses with one model and one dictionary. `jiexi.load` makes it."""

    def __init__(
        self,
        name: str,
        stages: Mapping[str, Stage],
        dictionary: Dictionary | None = None,
        grain: str | None = None,
    ) -> None:
        self.name = name
        self._grain = grains.choose_grain(name, stages, grain)
        self._stages = stages
        self._dictionary = Dictionary() if dictionary is None else dictionary
        self._analyser = Analyser(stages, self._dictionary, self._grain)
        self._finder = EntityFinder(stages, self._analyser) if "entities" in stages else None
        joint = "cut" in stages and stages["cut"].config.tags
        self._frequencies: Frequencies | None = None  # those of `fit_keywords`
        self.tasks = tuple(t for t in _TASKS if t in stages or (t == "tag" and joint))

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

    @property
    def grain(self) -> str:
        """How finely it cuts: "coarse" keeps names and compounds whole, and "fine" does not."""
        return self._grain

    @property
    def tagset(self) -> tuple[str, ...]:
        """The model's own tags."""
        return self._analyser.model_tags

    @property
    def entity_labels(self) -> tuple[str, ...]:
        """The labels that `doc.entities` may have. There are none if the model finds no names.

        >>> import jiexi
        >>> "PER" in jiexi.load("zh").entity_labels
        True
        """
        return self._finder.labels if self._finder else ()

    def cut(self, text: str) -> list[str]:
        """The words of a text. Whitespace separates words and is not returned."""
        return self._one(text, self._word_strings, "cut")

    def cut_batch(self, texts: Iterable[str]) -> list[list[str]]:
        """`cut` for many texts, much faster than one by one."""
        return self._many(texts, self._word_strings, "cut")

    def cut_spaced(self, texts: Iterable[str]) -> list[str]:
        """Each text's words joined by spaces, which is faster than joining those of `cut_batch`."""
        self.require("cut")
        parts = self._portions(texts)
        lines = [line for words in parts.segment() for line in words.batch.lines(words.boundaries)]
        if parts.firsts:
            lines = ["".join(lines[a:b]) for a, b in pairwise(parts.firsts)]
        return [line[1:] for line in lines]

    def tag(self, text: str) -> list[tuple[str, str]]:
        """The words of a text, each with its tag."""
        return self._one(text, self._tagged_strings, "tag")

    def tag_batch(self, texts: Iterable[str]) -> list[list[tuple[str, str]]]:
        """`tag` for many texts, much faster than one by one."""
        return self._many(texts, self._tagged_strings, "tag")

    def search(self, text: str) -> list[tuple[str, int, int]]:
        """(word, start, end) for each word of a text and, before it, for each of its parts.

        >>> jiexi.load().search("图书馆")
        [('图书', 0, 2), ('图书馆', 0, 3)]
        """
        self.require("cut")
        if type(text) is str and len(text) <= self._analyser.segmenter.batch_chars:
            return self._with_parts(self._analyser.segment([text], fine=True), [0])[0]
        return self.search_batch([text])[0]

    def search_batch(self, texts: Iterable[str]) -> list[list[tuple[str, int, int]]]:
        """`search` for many texts."""
        self.require("cut")
        parts = self._portions(texts)
        results: list[Found] = []
        for words in parts.segment(fine=True):
            shifts = parts.shifts[len(results) : len(results) + len(words.batch.texts)]
            results += self._with_parts(words, shifts)
        return parts.join(results)

    def terms(self, text: str) -> list[str]:
        """The strings to put in a search index, for a document or a query.

        They are folded for script, width and case, and hold no whitespace or punctuation.

        >>> jiexi.load().terms("圖書館！")
        ['图', '图书', '书', '书馆', '馆']
        """
        self.require("cut")
        portions.check_text(text)
        return indexing.terms_of_one(text, self._analyser, self._indexer)

    def terms_batch(self, texts: Iterable[str]) -> list[list[str]]:
        """`terms` for many texts, much faster than one by one."""
        self.require("cut")
        return indexing.terms_of(portions.checked_list(texts), self._analyser, self._indexer)

    @property
    def terms_id(self) -> str:
        """Changes when the terms of a text might. Store it beside an index, to compare later."""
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
        """Everything the model can give, unless `tasks` asks for less."""
        return next(self._docs([text], self._wanted(tasks)))

    def pipe(self, texts: Iterable[str], *, tasks: Collection[str] | None = None) -> Iterator[Doc]:
        """A Doc for each text, in order. Texts are read lazily, one batch ahead."""
        portions.check_not_text(texts)
        wanted = self._wanted(tasks)
        batches = portions.lazy_batches(texts, self._analyser.segmenter.batch_chars)
        return chain.from_iterable(self._docs(batch, wanted) for batch in batches)

    def columns(self, texts: Iterable[str], *, tasks: Collection[str] | None = None) -> Columns:
        """Offsets, tags and heads as NumPy arrays, which skips making any Python object."""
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
        """Tag and parse the caller's words, one list a sentence. Given `tags` are kept too."""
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

    def add_word(self, word: str, *, freq: int | None = None, tag: str | None = None) -> None:
        """Add an entry to this pipeline's dictionary. A `freq` of 0 forces a split instead."""
        portions.check_text(word)
        self._dictionary.add([self._entry_reader.entry(word.strip(), freq, tag)])

    def remove_word(self, word: str) -> None:
        """Leave a word to the model again. Raises KeyError if it has no entry."""
        portions.check_text(word)
        self._dictionary.remove(word.strip())

    def load_user_dict(self, source: Source, *, encoding: str = "utf-8") -> None:
        """Add the entries of a file, or of an iterable of lines."""
        self._dictionary.add(self._entry_reader.read(source, encoding))

    def require(self, task: str) -> None:
        """Raise ModelError, naming a model that has the task, if this one lacks it."""
        if task not in _TASKS:
            raise ValueError(f"unknown task {task!r}; the tasks are {', '.join(_TASKS)}")
        if task not in self.tasks:
            gives, model = _TASKS[task]
            hint = "" if "cut" in self.tasks else ", or pass words and tags to from_words"
            raise ModelError(f"the model {self.name} gives no {gives}; use {model}{hint}")

    @cached_property
    def _indexer(self) -> Indexer:
        return Indexer(self._stages["cut"].arrays["folds"])

    @cached_property
    def _entry_reader(self) -> EntryReader:
        return EntryReader((*COMMON_TAGS, *self.tagset), self.entity_labels)

    def _wanted(self, tasks: Collection[str] | None, needed: str | None = "cut") -> set[str]:
        if isinstance(tasks, str):
            tasks = [tasks]
        wanted = set(self.tasks) - {"entities"} if tasks is None else set(tasks)
        for task in (needed, *sorted(wanted)):
            if task:
                self.require(task)
        return wanted

    def _portions(self, texts: Iterable[str]) -> portions.Portions:
        return portions.Portions(portions.checked_list(texts), self._analyser)

    def _docs(self, texts: list[str], tasks: set[str]) -> Iterator[Doc]:
        """Made one at a time: a Doc that its reader drops then dies young, which is cheap."""
        columns = self._portions(texts).analyse(tasks)
        owns = starmap(slice, pairwise(columns.offsets.tolist()))
        docs: Iterator[Doc] = map(Doc, texts, repeat(columns), owns, repeat(self._finder))
        if "entities" in tasks and self._finder:
            return map(with_entities, docs, self._finder(texts, columns))
        return docs

    def _word_strings(self, words: Words) -> list[str]:
        return words.batch.strings(words.boundaries)

    def _with_parts(self, words: Words, shifts: list[int]) -> list[Found]:
        lexicon = self._analyser.lexicon
        return search(words.batch, words.boundaries, words.fine, lexicon, self._dictionary, shifts)

    def _tagged_strings(self, words: Words) -> list[tuple[str, str]]:
        columns = self._analyser.annotate(words, ("tag",))
        tags = np.array(columns.tag_names, object).take(columns.tags).tolist()  # type: ignore[arg-type]
        return list(zip(self._word_strings(words), tags, strict=True))

    def _one(self, text: str, render: Callable[[Words], list[_Item]], task: str) -> list[_Item]:
        analyser = self._analyser
        if type(text) is str and task in self.tasks and len(text) <= analyser.segmenter.batch_chars:
            return render(analyser.segment([text]))
        return self._many([text], render, task)[0]

    def _many(
        self, texts: Iterable[str], render: Callable[[Words], list[_Item]], task: str
    ) -> list[list[_Item]]:
        self.require(task)
        parts = self._portions(texts)
        results: list[list[_Item]] = []
        for words in parts.segment():
            items = render(words)
            results += [items[a:b] for a, b in pairwise(words.batch.word_offsets(words.boundaries))]
        return parts.join(results)
