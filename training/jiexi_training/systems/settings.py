"""The recipe keys that every stage has, and how a table of keys is checked.

The sentence under each key is its description, which the manual lists.
"""

from collections.abc import Collection
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    ValidationError,
    field_serializer,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from jiexi.bundle.stages import StageConfig
from jiexi.errors import InputError, ModelError

Flag = StrictBool
Count = Annotated[int, Field(strict=True, ge=0)]
Size = Annotated[int, Field(strict=True, ge=1)]
Amount = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]
Chance = Annotated[Amount, Field(le=1)]
Dropout = Annotated[Amount, Field(lt=1)]

# pydantic names Python's types, and a recipe has TOML's.
_EXPECTED = {
    "int_type": "be of type int",
    "tuple_type": "be a list",
    "too_short": "have at least one item",
    **dict.fromkeys(["dict_type", "model_type", "dataclass_type"], "be a table"),
}


def with_known_keys(table: Any, keys: Collection[str]) -> Any:
    """A validator that refuses a table with any other key, and lists the ones allowed."""
    for key in table if isinstance(table, dict) else ():
        if key not in keys:
            raise PydanticCustomError("unknown_key", "", {"key": key, "keys": ", ".join(keys)})
    return table


class Settings(BaseModel):
    """A table of a recipe."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, table: Any) -> Any:
        return with_known_keys(table, cls.model_fields)

    def given(self) -> dict[str, Any]:
        """The keys that were set, as JSON."""
        return self.model_dump(mode="json", exclude_unset=True)


_Settings = TypeVar("_Settings", bound=Settings)


def checked(cls: type[_Settings], table: object, *path: str) -> _Settings:
    """Read the table found at `path`, naming any key that is unknown, missing or wrong."""
    try:
        return cls.model_validate(table)
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0], path)) from None


def _explain(error: ErrorDetails, path: tuple[str, ...]) -> str:
    parts = [*path, *(part for part in error["loc"] if isinstance(part, str))]
    key, context = ".".join(parts), error.get("ctx", {})
    if error["type"] == "unknown_key":
        key = ".".join([*parts, context["key"]])
        return f"unknown key {key}; the keys here are {context['keys']}"
    if error["type"] == "missing":
        return f"the key {key} is missing"
    expected = _EXPECTED.get(error["type"], error["msg"].removeprefix("Input should "))
    if error["type"] == "literal_error":
        expected = f"be one of {context['expected']}"
    return f"{key} must {expected}, not {error['input']!r}"


class Source(Settings):
    """A corpus as training data. A name alone stands for `{ corpus = NAME }`."""

    corpus: str
    """A path under the data folder, or a name from `[corpora]` or the catalogue."""
    head: str = "main"
    """The output layer that it trains; any but `main` only helps the shared layers to learn."""
    share: Amount = 1.0
    """How much of the corpus an epoch draws, where 2 is all of it twice."""


def _source_table(source: object) -> object:
    return {"corpus": source} if isinstance(source, str) else source


class NetworkSettings(Settings):
    """A stage's `network` table, which is saved with the weights so that they can be loaded."""

    @classmethod
    def saved_in(cls: type[_Settings], config: StageConfig) -> _Settings:
        """The settings that a trained stage records."""
        try:
            return checked(cls, dict(config.network), "network")
        except InputError as error:
            raise ModelError(f"the saved {config.kind} stage cannot be rebuilt: {error}") from None

    def pretrained_encoder(self) -> str:
        """The name of the encoder that the network learns from, if it has one."""
        return ""


class StageSettings(Settings):
    """The keys of every kind of stage. Each system adds its own, and its type of `network`."""

    kind: str = "window"
    """The system that makes this stage, which with `init` is that of the starting model."""
    init: str | None = None
    """A bundle to start from, whose stage is copied as it is when `train` is empty."""
    train: tuple[Annotated[Source, BeforeValidator(_source_table)], ...] = ()
    """The training corpora, each a name or a table with `corpus`, `head` and `share`."""
    dev: str | None = None
    """The corpus that picks the best epoch."""
    min_count: tuple[Count, ...] = Field(default=(1,), min_length=1)
    """How often each feature must occur to get a row, where the last number holds for the rest."""
    max_rows: Count = 200_000
    """The most rows that the embedding table may grow to."""
    feature_dropout: Chance = 0.0
    """The chance that a feature is read as unknown in training."""
    rare_dropout: Amount = 0.0
    """With the value a, a feature seen c times is also read as unknown with chance a / (a + c)."""
    epochs: Count = 10
    """The number of passes over the training data."""
    stop_after: Count = 0
    """Above 0, stop after so many epochs, though the learning rate falls over all of `epochs`."""
    batch_size: Count = 2000
    """The size of a batch, in characters for a segmenter or tagger and otherwise in words."""
    optimizer: Literal["adamw", "adagrad"] = "adamw"
    """The method that updates the weights."""
    learning_rate: Amount = 0.003
    """The highest rate, which is reached after a short warm-up and then falls to zero."""
    weight_decay: Amount = 0.0
    """AdamW's weight decay, or the L2 penalty for AdaGrad."""
    clip: Amount = 0.0
    """The largest norm of a gradient, or 0 for no limit."""
    bfloat16: Flag = False
    """Train with 16-bit products, which is faster where the processor has them."""
    network: NetworkSettings = Field(default_factory=NetworkSettings)

    @classmethod
    def fine_tuning(cls, config: StageConfig) -> dict[str, Any]:
        """The keys that `jiexi train --init` sets, to go on training this stage of a bundle.

        The batches are small, so that a few hundred sentences give enough steps.
        """
        return {"max_rows": config.n_rows + 50_000, "feature_dropout": 0.05, "batch_size": 500}

    @classmethod
    def idle_keys(cls, task: str) -> set[str]:
        """The system's keys that do not apply to this task, such as `network.orders`."""
        return set()

    @property
    def last_epoch(self) -> int:
        return min(self.stop_after or self.epochs, self.epochs)

    @property
    def keeps_labels(self) -> bool:
        """Whether the stage starts from `init` with its output layer."""
        return bool(self.init)

    def corpora(self) -> list[str]:
        """The names of all that the stage learns from."""
        return [source.corpus for source in self.train]

    def dev_corpora(self) -> list[str]:
        """The names of those that pick its best epoch."""
        return [self.dev] if self.dev else []

    def scoring_corpora(self) -> list[str]:
        """The names of all that it reads and does not learn from."""
        return self.dev_corpora()

    @field_serializer("network")
    def _given_keys(self, network: NetworkSettings) -> dict[str, Any]:
        """A key that is left out takes its value from `init`, so it must stay left out."""
        return network.given()


class HeadSettings(StageSettings):
    """A stage whose output layer can be replaced."""

    new_head: Flag = False
    """With `init`, keep the shared layers and learn the labels afresh."""

    @property
    def keeps_labels(self) -> bool:
        return bool(self.init) and not self.new_head
