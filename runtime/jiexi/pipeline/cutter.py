"""The calls of a Pipeline that give words and tags as strings, and that change its dictionary."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from jiexi.bundle.stages import Stage
from jiexi.document.tagsets import COMMON_TAGS
from jiexi.errors import ModelError
from jiexi.pipeline import grains, portions
from jiexi.pipeline.analyser import Analyser, Words
from jiexi.pipeline.names import EntityFinder
from jiexi.pipeline.tagged import tagged_words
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


class Cutter:
    """The part of a Pipeline that holds the model and the dictionary, and that cuts and tags."""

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
        self.tasks = tuple(t for t in _TASKS if t in stages or (t == "tag" and joint))

    @property
    def grain(self) -> str:
        """How finely it cuts: "coarse" keeps names and compounds whole, and "fine" does not."""
        return self._grain

    @property
    def tagset(self) -> tuple[str, ...]:
        """The parts of speech that the model can give. There are none if it does not tag."""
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
        """Split a text into words. Whitespace separates words and is not returned.

        Raises TypeError if `text` is not a str.

        >>> import jiexi
        >>> jiexi.load("zh").cut("我们今天去图书馆。")
        ['我们', '今天', '去', '图书馆', '。']
        """
        return self._one(text, self._word_strings, "cut")

    def cut_batch(self, texts: Iterable[str]) -> list[list[str]]:
        """A list of words for each text, several times faster than `cut` on each short one.

        Raises TypeError if `texts` is one string, or holds anything but strings.

        >>> import jiexi
        >>> jiexi.load("zh").cut_batch(["他喜欢音乐", ""])
        [['他', '喜欢', '音乐'], []]
        """
        return self._many(texts, self._word_strings, "cut")

    def cut_spaced(self, texts: Iterable[str]) -> list[str]:
        """Each text's words joined by spaces, which is faster than joining those of `cut_batch`.

        Raises TypeError if `texts` is one string, or holds anything but strings.

        >>> import jiexi
        >>> jiexi.load("zh").cut_spaced(["他喜欢音乐", ""])
        ['他 喜欢 音乐', '']
        """
        self.require("cut")
        parts = self._portions(texts)
        batches = parts.map(lambda _, words: words.batch.lines(words.boundaries))
        lines = [line for own in batches for line in own]
        if parts.firsts:
            lines = ["".join(lines[a:b]) for a, b in pairwise(parts.firsts)]
        return [line[1:] for line in lines]

    def tag(self, text: str) -> list[tuple[str, str]]:
        """Split a text into (word, part of speech) pairs.

        A tag is one of `tagset`, or the one that the dictionary gives the word. Raises TypeError if
        `text` is not a str, and ModelError if the model gives no tags.

        >>> import jiexi
        >>> jiexi.load("zh").tag("他喜欢音乐")
        [('他', 'r'), ('喜欢', 'v'), ('音乐', 'n')]
        """
        return self._one(text, self._tagged_strings, "tag")

    def tag_batch(self, texts: Iterable[str]) -> list[list[tuple[str, str]]]:
        """A list of (word, tag) pairs for each text, several times faster than `tag` on each.

        Raises TypeError if `texts` is one string, and ModelError if the model gives no tags.

        >>> import jiexi
        >>> jiexi.load("zh").tag_batch(["喜欢音乐", ""])
        [[('喜欢', 'v'), ('音乐', 'n')], []]
        """
        return self._many(texts, self._tagged_strings, "tag")

    def add_word(self, word: str, *, freq: int | None = None, tag: str | None = None) -> None:
        """Add an entry to this pipeline's dictionary, in place of any for the same word.

        >>> import jiexi
        >>> nlp = jiexi.load("zh")
        >>> nlp.add_word("青禾面馆", tag="nt")
        >>> nlp.tag("去青禾面馆")
        [('去', 'v'), ('青禾面馆', 'nt')]

        Args:
            word: The word, which also matches in the other script, width or letter case.
            freq: 0 splits the word instead. Other numbers have no effect.
            tag: The word's part of speech, in place of the model's. It may be any of your own.

        Raises:
            InputError: The word is empty, has over 200 characters or holds a line break, the tag
                holds a space, or `freq` is no number.
        """
        portions.check_text(word)
        self._dictionary.add([self._entry_reader.entry(word.strip(), freq, tag)])

    def remove_word(self, word: str) -> None:
        """Remove a word's entry, so that the model decides again. Raises KeyError if it has none.

        To split a word that the model keeps whole, use `add_word(word, freq=0)`.

        >>> import jiexi
        >>> nlp = jiexi.load("zh", user_dict=["喜欢音乐"])
        >>> nlp.remove_word("喜欢音乐")
        >>> nlp.cut("喜欢音乐")
        ['喜欢', '音乐']
        """
        portions.check_text(word)
        self._dictionary.remove(word.strip())

    def load_user_dict(self, source: Source, *, encoding: str = "utf-8") -> None:
        """Add the entries of a dictionary: all of them or, after an error, none.

        >>> import jiexi
        >>> nlp = jiexi.load("zh")
        >>> nlp.load_user_dict(["青禾面馆 5 nt"])
        >>> nlp.tag("青禾面馆")
        [('青禾面馆', 'nt')]

        Args:
            source: A path, or an iterable of lines. A line is `word [frequency] [tag]`.
            encoding: That of the file, unless it has a byte-order mark.

        Raises:
            InputError: A line is malformed, or the file is not in that encoding.
            OSError: The file cannot be opened.
        """
        self._dictionary.add(self._entry_reader.read(source, encoding))

    def require(self, task: str) -> None:
        """Raise ModelError, naming a model that has the task, if this one lacks it.

        Raises ValueError unless `task` is "cut", "tag", "parse" or "entities".

        >>> import jiexi
        >>> jiexi.load("zh").require("parse")
        Traceback (most recent call last):
        jiexi.errors.ModelError: the model zh gives no dependency trees; use zh-ud
        """
        if task not in _TASKS:
            raise ValueError(f"unknown task {task!r}; the tasks are {', '.join(_TASKS)}")
        if task not in self.tasks:
            gives, model = _TASKS[task]
            hint = "" if "cut" in self.tasks else ", or pass words and tags to from_words"
            raise ModelError(f"the model {self.name} gives no {gives}; use {model}{hint}")

    @cached_property
    def _entry_reader(self) -> EntryReader:
        return EntryReader((*COMMON_TAGS, *self.tagset), self.entity_labels)

    def _portions(self, texts: Iterable[str]) -> portions.Portions:
        return portions.Portions(portions.checked_list(texts), self._analyser)

    def _word_strings(self, words: Words) -> list[str]:
        return words.batch.strings(words.boundaries)

    def _tagged_strings(self, words: Words) -> list[tuple[str, str]]:
        columns = self._analyser.annotate(words, ("tag",))
        assert columns.tags is not None
        return tagged_words(words, columns.tags, columns.tag_names)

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
        return parts.join(parts.map(lambda _, words: _by_text(render(words), words)))


def _by_text(items: list[_Item], words: Words) -> list[list[_Item]]:
    if len(words.batch.texts) == 1:
        return [items]
    return [items[a:b] for a, b in pairwise(words.batch.word_offsets(words.boundaries))]
