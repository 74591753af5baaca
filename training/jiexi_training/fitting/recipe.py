"""Read a TOML recipe: which networks to train, on what, and how."""

import dataclasses
import sys
import types
import typing
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from jiexi.errors import InputError
from jiexi.text.files import StrPath, read_lines
from jiexi_training.corpora.catalogue import Corpus, catalogue

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_RECIPES = Path(__file__).parent.with_name("recipes")
_Config = TypeVar("_Config")


@dataclass(frozen=True, kw_only=True)
class Source:
    """A corpus as training data."""

    corpus: str
    head: str = "main"  # other heads only help to train the shared layers, and are not exported
    share: float = 1.0  # how much of the corpus an epoch draws; 2 is all of it twice


@dataclass(frozen=True, kw_only=True)
class StageRecipe:
    kind: Literal["window", "bilstm", "parser", "relations"] = "window"
    init: str | None = None  # a bundle to start from; without `train`, the stage is copied
    new_head: bool = False  # with `init`: keep the shared layers, and learn the labels afresh
    train: tuple[Source, ...] = ()
    dev: str | None = None
    unlabelled: tuple[str, ...] = ()
    vectors: str | None = None  # word vectors in GloVe's text format
    pretrain: bool = False  # start the embeddings from counts over `unlabelled`
    min_count: tuple[int, ...] = (1,)  # for each feature; the last holds for the rest
    max_rows: int = 200_000
    rows_by: Literal["count", "gain"] = "count"  # which n-grams get the rows, if not all fit
    lexicon_size: int = 40_000  # short words for search mode
    phrase_tags: tuple[str, ...] = ()  # each long word with one of these is added to the first
    phrase_copies: int = 4  # corpus this many times, in the places of other such words
    feature_dropout: float = 0.0
    rare_dropout: float = 0.0  # a feature seen c times is also dropped with chance a / (a + c)
    predicted_tags: bool = False
    tag_noise: float = 0.0  # a parser's training tags are swapped with this chance
    arc_loss: float = 0.0  # the weight of picking each word's head straight from a parser's BiLSTM
    loss: Literal["likelihood", "perceptron"] = "likelihood"
    boundary_weight: float = 1.0  # of a missed boundary against a false one, for output "gaps"
    epochs: int = 10
    batch_size: int = 2000  # in characters, words or examples
    optimizer: Literal["adamw", "adagrad", "sgd"] = "adamw"
    learning_rate: float = 0.003
    encoder_learning_rate: float = 2e-5
    decay: bool = True  # warm the rate up, then lower it linearly to zero
    weight_decay: float = 0.0  # L2 for adagrad and sgd
    clip: float = 0.0
    network: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str
    description: str = ""
    seed: int = 1
    stages: dict[str, StageRecipe]
    score_on: tuple[str, ...] = ()  # export scores these; the first also before quantization
    corpora: dict[str, Corpus] = field(default_factory=dict)

    def training_corpora(self) -> list[str]:
        names: list[str | None] = []
        for stage in self.stages.values():
            names += [*(source.corpus for source in stage.train), *stage.unlabelled, stage.vectors]
        return [name for name in dict.fromkeys(names) if name]


def recipe_names() -> list[str]:
    return sorted(path.stem for path in _RECIPES.glob("*.toml"))


def read_recipe(recipe: StrPath, overrides: Sequence[str] = ()) -> Recipe:
    """Read a built-in recipe or a file. Each override is a line of TOML, such as `seed=2`."""
    path = _RECIPES / f"{recipe}.toml" if recipe in recipe_names() else Path(recipe)
    if not path.is_file():
        raise InputError(
            f"unknown recipe {str(recipe)!r}: no such file exists, and the built-in recipes are "
            + ", ".join(recipe_names())
        )
    table = {"name": path.stem, **_parse("\n".join(read_lines(path)), str(path))}
    return make_recipe(table, str(path), overrides)


def make_recipe(table: dict[str, Any], name: str, overrides: Sequence[str] = ()) -> Recipe:
    """Check a recipe's table, and add the catalogue's entries for the corpora that it names."""
    for override in overrides:
        _merge(table, _parse(override, f"--set {override}"))
    try:
        parsed = build(Recipe, table)
        if unknown := set(parsed.stages) - {"cut", "tag", "parse", "entities", "relate"}:
            raise InputError(f"unknown key stages.{unknown.pop()}: it is not a task")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    used = [*parsed.training_corpora(), *parsed.score_on, *(s.dev for s in parsed.stages.values())]
    listed = {name: corpus for name, corpus in catalogue().items() if name in used}
    return dataclasses.replace(parsed, corpora=listed | parsed.corpora)


def _parse(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name}: not valid TOML: {error}") from None


def _merge(table: dict[str, Any], changes: dict[str, Any]) -> None:
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            _merge(table[key], value)
        else:
            table[key] = value


def build(cls: type[_Config], table: Any, prefix: str = "") -> _Config:
    """Make a dataclass from a table, naming any key that is unknown, missing or mistyped."""
    fields = {item.name: item for item in dataclasses.fields(cls)}  # type: ignore[arg-type]
    if cls is Source and isinstance(table, str):
        table = {"corpus": table}
    if not isinstance(table, dict):
        raise InputError(f"{prefix.rstrip('.')} must be a table")
    for key in table:
        if key not in fields:
            raise InputError(f"unknown key {prefix}{key}; the keys here are {', '.join(fields)}")
    for name, item in fields.items():
        if name not in table and item.default is item.default_factory is dataclasses.MISSING:
            raise InputError(f"the key {prefix}{name} is missing")
    hints = typing.get_type_hints(cls)
    return cls(**{key: _convert(hints[key], value, prefix + key) for key, value in table.items()})


def _convert(hint: Any, value: Any, key: str) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint is Any:
        return value
    if origin is types.UnionType:
        return None if value is None else _convert(arguments[0], value, key)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return build(hint, value, f"{key}.")
    if origin is tuple and isinstance(value, list | tuple):
        return tuple(_convert(arguments[0], item, key) for item in value)
    if origin is dict and isinstance(value, dict):
        return {k: _convert(arguments[1], item, f"{key}.{k}") for k, item in value.items()}
    if origin is Literal and value in arguments:
        return value
    if type(value) is hint or (hint is float and type(value) is int):
        if hint in (int, float) and value < 0:
            raise InputError(f"{key} cannot be negative")
        return hint(value)
    wanted = {Literal: f"one of {arguments}", tuple: "a list", dict: "a table"}.get(origin)
    raise InputError(f"{key} must be {wanted or f'of type {hint.__name__}'}, not {value!r}")
