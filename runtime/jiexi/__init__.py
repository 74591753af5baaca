"""Chinese word segmentation, POS tagging and dependency parsing."""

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

__version__ = "0.1.0"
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
    """Load a shipped model by name, or a bundle from its folder.

    `grain` is "coarse", which keeps names and compounds whole, or "fine", which follows the
    model's annotation standard. The default is coarse if the model has it.

    `user_dict` is a path or an iterable of lines. Its entries win unless they cut through a word
    that the model is sure of. With `force_dict` they always win.

    `device` is "cpu", "gpu" (any GPU, with the `gpu` extra) or "cuda". `providers` names ONNX
    Runtime's providers instead. One that cannot be used raises ModelError here.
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
    """Load a shipped relation model by name, or a bundle from its folder."""
    bundle, hardware = Bundle(model), Hardware.choose(threads, device, providers)
    if "relate" not in bundle.manifest.stages:
        raise ModelError(f"{model} gives no relations; use en-relations or zh-relations")
    return RelationClassifier(str(model), bundle.stages(hardware), hardware)


_default = cache(load)


def cut(text: str) -> list[str]:
    """The words of a text, by the `zh` model."""
    return _default("zh").cut(text)


def tag(text: str) -> list[tuple[str, str]]:
    """The words of a text with their People's Daily tags, by the `zh` model."""
    return _default("zh").tag(text)


def keywords(text: str, *, top: int = 10) -> list[tuple[str, float]]:
    """Up to `top` phrases that say what a text is about, each with its score, by the `zh` model.

    >>> keywords("我们用卷积神经网络来做这件事。", top=1)[0][0]
    '卷积神经网络'
    """
    return _default("zh").keywords(text, top=top)


def parse(text: str) -> Doc:
    """The words, Universal tags and dependency trees of a text, by the `zh-ud` model."""
    return _default("zh-ud")(text)
