"""What a jieba `Tokenizer` holds: the `zh` model, and the words that its user has given."""

from collections.abc import Sequence
from functools import cached_property

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.compat.jieba.known import KnownWords
from jiexi.document.tagsets import COMMON_TAGS
from jiexi.features.lexicon import Lexicon
from jiexi.pipeline.pipeline import Pipeline
from jiexi.text.dictionary import Dictionary
from jiexi.text.entries import Entry, EntryReader, Source


class _CountingReader(EntryReader):
    """Notes the frequencies, of which an entry keeps only whether they are 0."""

    def __init__(self, known_tags: Sequence[str]) -> None:
        super().__init__(known_tags)
        self.frequencies: dict[str, int] = {}

    def entry(self, word: str, frequency: float | str | None, tag: str | None) -> Entry:
        entry = super().entry(word, frequency, tag)
        if frequency is not None:
            self.frequencies[word] = int(frequency)
        return entry


class Model:
    """The words of a `main_dictionary` are entries too, and replace those that the model knows."""

    def __init__(self, main_dictionary: str | None = None) -> None:
        self.stages = Bundle("zh").stages(Hardware.choose(None, "cpu", None))
        self.dictionary = Dictionary()
        self.nlp = Pipeline("zh", self.stages, self.dictionary)
        self.frequencies: dict[str, int] = {}
        self._own_list = main_dictionary is not None
        if main_dictionary is not None:
            # A main dictionary lists every character, and each would split the words that hold it.
            self.load(main_dictionary, shortest=2)

    def load(self, source: Source, shortest: int = 1) -> None:
        """Add the entries of a file or of its lines: all of them or, after an error, none."""
        reader = _CountingReader((*COMMON_TAGS, *self.nlp.tagset))
        self.dictionary.add(entry for entry in reader.read(source) if len(entry[0]) >= shortest)
        self.frequencies.update(reader.frequencies)

    def add(self, word: str, frequency: int | None, tag: str | None) -> None:
        self.nlp.add_word(word, freq=frequency, tag=tag)
        if frequency is not None:
            self.frequencies[word] = frequency
        elif self.frequencies.get(word) == 0:  # it is no longer split
            del self.frequencies[word]

    def known_words(self, text: str) -> KnownWords:
        return KnownWords(text, self.dictionary, None if self._own_list else self._lexicon)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(self.stages["cut"])
