"""The recipe keys of the networks that segment and tag."""

from typing import Literal

from jiexi_training.systems.settings import Count, Flag, HeadSettings, StageSettings

_BOTH = {"lexicon_size", "word_lists"}


class WordSettings(StageSettings):
    lexicon_size: Count = 40_000
    """How many short words a cut stage keeps for search mode."""
    word_lists: tuple[str, ...] = ()
    """Lists whose entries join the tagged words of `train` into a second, coarse grain."""

    def corpora(self) -> list[str]:
        return [*super().corpora(), *self.word_lists]


class TaggingSettings(WordSettings, HeadSettings):
    phrase_tags: tuple[str, ...] = ()
    """Each long word with one of these tags, such as an idiom, is also taught in others' places."""
    phrase_copies: Count = 4
    """How many times each of those words is added to the first corpus."""
    keep: Flag = True
    """With `init`, hold on to that model's tags which the corpora lack."""
    loss: Literal["likelihood", "perceptron"] = "likelihood"
    """How a lattice is trained."""

    @classmethod
    def idle_keys(cls, task: str) -> set[str]:
        return {"word_lists"} if task == "cut" else {"lexicon_size"} if task == "tag" else _BOTH
