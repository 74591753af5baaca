"""Split Chinese text into words, and find its tags, keywords, names, trees and relations."""

from collections.abc import Sequence
from functools import cache

from jiexi import compat
from jiexi.bundle.hardware import Hardware, Provider
from jiexi.bundle.loading import Bundle
from jiexi.document.columns import Columns
from jiexi.document.doc import Doc, Entity
from jiexi.document.tokens import Sentence, Token
from jiexi.errors import InputError, JiexiError, ModelError
from jiexi.pipeline.pipeline import Pipeline
from jiexi.relations.classifier import RelationClassifier
from jiexi.relations.relation import Relation
from jiexi.search.keywords.stop_words import STOP_WORDS
from jiexi.text.dictionary import Dictionary
from jiexi.text.entries import Source
from jiexi.text.files import StrPath

__version__ = "0.3.0"
__all__ = [
    "STOP_WORDS",
    "Columns",
    "Doc",
    "Entity",
    "InputError",
    "JiexiError",
    "ModelError",
    "Pipeline",
    "Relation",
    "RelationClassifier",
    "Sentence",
    "Token",
    "compat",
    "cut",
    "keywords",
    "load",
    "load_relations",
    "parse",
    "tag",
]


def load(
    model: StrPath = "zh",
    *,
    grain: str | None = None,
    user_dict: Source | None = None,
    force_dict: bool = False,
    threads: int | None = None,
    device: str = "cpu",
    providers: Sequence[Provider] | None = None,
) -> Pipeline:
    """Load a model that finds words, tags, names or trees. Do it once, and keep the result.

    >>> import jiexi
    >>> nlp = jiexi.load("zh", user_dict=["青禾面馆 nt"])
    >>> nlp.cut("我们去青禾面馆吃饭")
    ['我们', '去', '青禾面馆', '吃饭']

    Args:
        model: The name of a shipped model, which `jiexi info` lists, or a bundle's folder. A name
            wins over a folder of that name, so write "./zh" for the folder.
        grain: "coarse" keeps names and compounds whole, and "fine" follows the model's annotation
            standard. The default is coarse if the model has it.
        user_dict: Your own words, as a path or an iterable of `word [frequency] [tag]` lines. An
            entry wins unless it cuts through a word that the model is sure of.
        force_dict: Let the entries win even then.
        threads: How many threads a call may use. By default, as many as the process has cores.
        device: "cpu", "gpu" (any GPU, with the `gpu` extra) or "cuda".
        providers: ONNX Runtime's execution providers, in place of `device`.

    Returns:
        A Pipeline with a dictionary of its own.

    Raises:
        ModelError: The model is unknown or damaged, is a relation model, lacks the grain, or needs
            `jiexi fetch` first; or the device cannot be used.
        InputError: A line of the dictionary is malformed.
        OSError: The dictionary's file cannot be opened.
        ValueError: `grain`, `threads` or `device` has no such value.
    """
    stages = Bundle(model).stages(Hardware.choose(threads, device, providers))
    if "relate" in stages:
        raise ModelError(f"{model} is a relation model: load it with jiexi.load_relations")
    nlp = Pipeline(str(model), stages, Dictionary(force=force_dict), grain)
    if user_dict is not None:
        nlp.load_user_dict(user_dict)
    return nlp


def load_relations(
    model: StrPath = "en-relations",
    *,
    threads: int | None = None,
    device: str = "cpu",
    providers: Sequence[Provider] | None = None,
) -> RelationClassifier:
    """Load a model that finds the relations between the things that a text mentions.

    >>> import jiexi
    >>> rel = jiexi.load_relations("en-relations")
    >>> rel.classify("The fire was caused by a heater.", head=(4, 8), tail=(25, 31)).label
    'Cause-Effect(e2,e1)'

    Args:
        model: "zh-facts", "zh-relations", "en-relations", or a bundle's folder.
        threads: How many threads a network may use. By default, as many as the process has cores.
        device: "cpu", "gpu" (any GPU, with the `gpu` extra) or "cuda".
        providers: ONNX Runtime's execution providers, in place of `device`.

    Returns:
        A RelationClassifier, whose `extract` takes plain text.

    Raises:
        ModelError: The model is unknown, damaged or no relation model, or the device cannot be
            used.
        ValueError: `threads` or `device` has no such value.
    """
    bundle, hardware = Bundle(model), Hardware.choose(threads, device, providers)
    if "relate" not in bundle.manifest.stages:
        raise ModelError(f"{model} gives no relations; use zh-facts, zh-relations or en-relations")
    return RelationClassifier(str(model), bundle.stages(hardware), hardware)


_default = cache(load)


def cut(text: str) -> list[str]:
    """Split a text into words with the `zh` model, which the first call loads.

    Whitespace separates words and is not returned. Raises TypeError if `text` is not a str.
    For many texts, a dictionary or another model, use `jiexi.load`.

    >>> import jiexi
    >>> jiexi.cut("我们今天去图书馆。")
    ['我们', '今天', '去', '图书馆', '。']
    """
    return _default("zh").cut(text)


def tag(text: str) -> list[tuple[str, str]]:
    """Split a text into (word, part of speech) pairs with the `zh` model.

    The tags are those of the People's Daily corpus, such as "n" for a noun, "v" for a verb and "r"
    for a pronoun. Raises TypeError if `text` is not a str.

    >>> import jiexi
    >>> jiexi.tag("他喜欢音乐")
    [('他', 'r'), ('喜欢', 'v'), ('音乐', 'n')]
    """
    return _default("zh").tag(text)


def keywords(text: str, *, top: int = 10) -> list[tuple[str, float]]:
    """Find up to `top` phrases that say what a text is about, with the `zh` model.

    Returns (phrase, score) pairs, best first, with scores from 0 to 1. Raises TypeError if `text`
    is not a str, and ValueError if `top` is negative.

    >>> import jiexi
    >>> jiexi.keywords("我们用卷积神经网络来做这件事。", top=1)[0][0]
    '卷积神经网络'
    """
    return _default("zh").keywords(text, top=top)


def parse(text: str) -> Doc:
    """Find which word of each sentence depends on which, with the `zh-ud` model.

    Returns a Doc whose tokens have Universal tags, heads and relations. Its words can differ from
    those of `cut`, which follows another standard. Raises TypeError if `text` is not a str.

    >>> import jiexi
    >>> [(token.text, token.head, token.deprel) for token in jiexi.parse("他喜欢音乐")]
    [('他', Token('喜欢'), 'nsubj'), ('喜欢', None, 'root'), ('音乐', Token('喜欢'), 'obj')]
    """
    return _default("zh-ud")(text)
