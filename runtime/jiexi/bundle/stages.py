"""Each kind of stage: its settings, and the files that it needs.

These types are the contract between training, export and the runtime.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Final, Generic, Literal, NamedTuple, TypeVar

import numpy as np

from jiexi.bundle import schema
from jiexi.bundle.sessions import Graph

FIRST_ROW = 2  # a table's rows for an unknown key and for padding come before those of its keys
SCALE = ".scale"  # a weight has its parameter's name, and this suffix names what multiplies it
EMBEDDINGS = "embedding.weight"  # a window network's table
WEIGHTS, CHARACTERS = "weights", "characters.weight"  # a cascade's tables
COARSE: Final = "coarse"
FINE: Final = "fine"
NAME_TABLES = ("characters.weight", "grams.weight", "marks.weight")  # a names network's

WORD_TEMPLATES = (
    *("word", "first", "last", "prefix2", "suffix2", "suffix3", "shape"),
    *("suffix4", "case"),
)
# The 18 words that Chen and Manning's parser looks at. s is the stack and b the buffer. l1 is the
# leftmost child, l2 the second leftmost and ll the leftmost child's leftmost child; likewise r.
SLOTS = (
    *("s0", "s1", "s2", "b0", "b1", "b2"),
    *(f"{s}.{child}" for s in ("s0", "s1") for child in ("l1", "l2", "ll", "r1", "r2", "rr")),
)


class Array(NamedTuple):
    """What an array must be. None stands for any size."""

    dtype: type
    shape: tuple[int | None, ...]

    def fits(self, dtype: np.dtype, shape: tuple[int, ...]) -> bool:
        return (
            np.issubdtype(dtype, self.dtype)
            and len(shape) == len(self.shape)
            and all(n in (None, size) for n, size in zip(self.shape, shape, strict=True))
        )


class Parts(NamedTuple):
    """The files of a stage, by name. Each must be there, unless it is in `optional`."""

    arrays: Mapping[str, Array]
    graphs: tuple[str, ...]
    texts: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    outlines: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class StageConfig:
    """What every kind of stage states."""

    kind: ClassVar[str]
    tasks: ClassVar[tuple[str, ...]]  # those that it can do
    cpu_graphs: ClassVar[tuple[str, ...]] = ()  # those that run on one thread, whatever the device
    table_step: ClassVar[float] = 0  # what one step of its int8 tables is worth, if that is fixed
    threaded: ClassVar[bool] = True  # whether its integer graph's calls are long enough to share
    sure: ClassVar[float] = 4  # the log-odds against a boundary that no dictionary entry overrules

    n_rows: int  # of its embedding table
    network: Mapping[str, Any]  # training rebuilds the network from this; the runtime never looks
    tags: tuple[str, ...] = ()
    # The weights that NumPy reads. Each is an array, with its scale, and is in no graph's file.
    tables: tuple[str, ...] = ()
    # The labels of heads that only help to train it. Export drops them.
    other_heads: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @staticmethod
    def from_json(table: Any, where: str = "stage") -> "StageConfig":
        """The type that the table's `kind` names, checked. Raises ValueError."""
        kind = table.get("kind") if isinstance(table, Mapping) else None
        if not isinstance(kind, str) or kind not in KINDS:
            raise ValueError(f"{where} has the kind {kind!r}; the kinds are {', '.join(KINDS)}")
        settings = {key: value for key, value in table.items() if key != "kind"}
        return schema.from_json(KINDS[kind], settings, where)

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, **dataclasses.asdict(self)}

    def parts(self, task: str) -> Parts:
        """The files that it has when it does this task. Raises ValueError if it cannot."""
        raise NotImplementedError

    def table_arrays(self) -> dict[str, Array]:
        """Each table, which is int8 unless the bundle is a float one, and its one scale."""
        values = dict.fromkeys(self.tables, Array(np.number, (None, None)))
        return values | {name + SCALE: Array(np.float32, ()) for name in self.tables}

    def usual_arrays(self, task: str) -> dict[str, Array]:
        """The arrays that turn text into rows, and the tables."""
        arrays = {"folds": Array(np.integer, (None, 2)), "keys": _keys(self.n_rows)}
        arrays |= self.table_arrays()
        return arrays | ({"lexicon": Array(np.uint32, (None,))} if task == "cut" else {})


@dataclass(frozen=True, kw_only=True)
class WindowStage(StageConfig):
    """A window network over characters, which reads `orders`, or over words (`templates`)."""

    kind = "window"
    tasks = ("cut", "tag", "entities")

    reach: tuple[int, int]  # how many rows it sees to the left, and to the right
    n_embedded: int  # the rows after these have only statistics
    orders: tuple[int, ...] = ()
    templates: tuple[str, ...] = ()
    language: Literal["zh", "en"] = "zh"  # whose rules a cut stage's words and sentences follow

    def __post_init__(self) -> None:
        if min(*self.reach, *self.orders) < 0:
            raise ValueError("reach and orders cannot be negative")
        _check_known("templates", self.templates, WORD_TEMPLATES)
        _check_known("tables", self.tables, (EMBEDDINGS,))

    def parts(self, task: str) -> Parts:
        if not (self.templates and self.tags if task == "tag" else self.orders):
            raise ValueError("it needs tags and templates" if task == "tag" else "it needs orders")
        return Parts(self.usual_arrays(task), ("network", "integer"), optional=("integer",))


@dataclass(frozen=True, kw_only=True)
class CascadeStage(StageConfig):
    """A linear scorer of gaps, and a network that corrects its close calls."""

    kind = "cascade"
    tasks = ("cut",)
    table_step = 1 / 16
    threaded = False
    sure = 2.5  # its scores are cautious: it errs as seldom beyond this as others do beyond 4

    orders: tuple[int, ...]
    # The grain of each column of scores. One without a name only informs the network.
    grains: tuple[Literal["coarse", "fine", ""], ...]
    reach: int  # how many characters the network sees on either side of a gap
    unsure: float  # the network corrects log-odds that are nearer to zero than this
    n_characters: int  # the rows that have an embedding; any later one takes the last

    def __post_init__(self) -> None:
        if self.grains not in ((COARSE, FINE), (FINE,), (FINE, ""), ("", FINE)):
            raise ValueError("grains must be coarse and fine, or fine alone")
        if self.orders not in ((1,), (1, 2), (1, 2, 3)) or self.reach < 2:
            raise ValueError("orders must count up from 1 to at most 3, and reach be at least 2")
        if self.tables != (WEIGHTS, CHARACTERS):
            raise ValueError(f"the tables must be {WEIGHTS} and {CHARACTERS}")

    def parts(self, task: str) -> Parts:
        arrays = self.usual_arrays(task) | {
            WEIGHTS: Array(np.number, (self.n_rows, 4 * len(self.grains))),
            "words": Array(np.uint8, (self.n_rows,)),
        }
        return Parts(arrays, ("network", "integer"), optional=("integer",))


@dataclass(frozen=True, kw_only=True)
class JoinerStage(StageConfig):
    """A lexicon of `n_rows` entries, which joins tagged fine words into coarse ones."""

    kind = "joiner"
    tasks = ("join",)

    def parts(self, task: str) -> Parts:
        arrays = dict.fromkeys(["lengths", "conditions", "tags"], Array(np.uint8, (self.n_rows,)))
        arrays["keys"] = Array(np.uint32, (self.n_rows,))
        arrays["surnames"] = Array(np.uint32, (None,))
        return Parts(arrays | {"folds": Array(np.integer, (None, 2))}, ())


@dataclass(frozen=True, kw_only=True)
class EncoderFacts:
    """What a manifest records of a pretrained encoder, in place of its weights."""

    name: str
    n_layers: int
    checksum: str
    width: int
    max_chars: int


@dataclass(frozen=True, kw_only=True)
class BilstmStage(StageConfig):
    """A BiLSTM-CRF over n-grams, over a pretrained encoder, or over both."""

    kind = "bilstm"
    tasks = ("cut", "entities")

    orders: tuple[int, ...]
    encoder: EncoderFacts | None
    # Whether its graphs take sentences of mixed lengths together. Those of format 1 do not.
    padded: bool = False

    def parts(self, task: str) -> Parts:
        if not self.encoder:
            return Parts(self.usual_arrays(task), ("network",))
        # A bundle may leave its encoder to be fetched.
        graphs, optional = ("network", "encoder"), ("encoder", "outline")
        return Parts(self.usual_arrays(task), graphs, ("tokenizer",), optional, ("outline",))


@dataclass(frozen=True, kw_only=True)
class NamesStage(StageConfig):
    """A finder of names, over characters, n-grams and word lists. Its first tag is OUTSIDE."""

    kind = "names"
    tasks = ("entities",)

    reach: int  # how many characters it sees on each side
    n_characters: int  # the rows of its table of characters; `n_rows` is that of its n-grams
    n_classes: int  # of the listed words
    vector_width: int  # of the vectors that it takes from the segmenter's encoder, or 0

    def __post_init__(self) -> None:
        if len(self.tags) < 2 or self.reach < 0 or self.tables not in ((), NAME_TABLES):
            raise ValueError("there must be labels, a reach, and all the tables or none")

    def parts(self, task: str) -> Parts:
        arrays = self.usual_arrays(task) | {
            "characters": _keys(self.n_characters),
            "words": Array(np.uint32, (None,)),
            "class_sizes": Array(np.uint32, (self.n_classes,)),
        }
        return Parts(arrays, ("network", "integer"), optional=("integer",))


@dataclass(frozen=True, kw_only=True)
class ParserStage(StageConfig):
    """A parser, by transitions or by a score for every arc. Its `tags` are those that it reads."""

    kind = "parser"
    tasks = ("parse",)
    # A step reads a few rows of a large table, which no device should be sent, and the fixed
    # tables are computed only once. Labelling is too little work to send.
    cpu_graphs = ("step", "tables", "labels")

    relations: tuple[str, ...]
    templates: tuple[str, ...]
    slots: tuple[str, ...]
    contextual: bool  # whether a word's rows depend on its sentence
    vector_width: int  # of the vectors that it takes from the segmenter's encoder, or 0
    decoder: Literal["transitions", "arcs"] = "transitions"

    def __post_init__(self) -> None:
        _check_known("templates", self.templates, WORD_TEMPLATES)
        _check_known("slots", self.slots, SLOTS)
        if not (self.tags and self.relations and self.templates and self.slots):
            raise ValueError("there must be tags, relations, templates and slots")

    def parts(self, task: str) -> Parts:
        graphs = ("arcs", "labels") if self.decoder == "arcs" else ("tables", "words", "step")
        return Parts(self.usual_arrays(task), graphs)


@dataclass(frozen=True, kw_only=True)
class RelationStage(StageConfig):
    """A classifier of the relation between two spans."""

    kind = "relations"
    tasks = ("relate",)

    labels: tuple[str, ...]
    null_label: str | None  # the one that says "there is no relation"
    directed: bool  # whether labels say a direction; the network then gets spans in text order
    segmenter: str  # the model that its words came from; empty if spaces and punctuation cut them
    inputs: tuple[Literal["word_lengths", "words", "char_lengths", "chars"], ...]
    n_chars: int  # the rows of its table of characters

    def __post_init__(self) -> None:
        if not self.labels or self.null_label not in (None, *self.labels):
            raise ValueError("there must be labels, and null_label must be one of them or null")

    def parts(self, task: str) -> Parts:
        return Parts({**self.usual_arrays(task), "chars": _keys(self.n_chars)}, ("network",))


@dataclass(frozen=True, kw_only=True)
class KeywordStage(StageConfig):
    """A ranker of keywords, and the document frequencies of common words and phrases."""

    kind = "keywords"
    tasks = ("keywords",)
    cpu_graphs = ("network",)  # it is too small to gain from a device

    n_counted: int  # `idfs` has one more item, which is for any other phrase

    def parts(self, task: str) -> Parts:
        arrays = {
            "keys": _keys(self.n_rows),
            "counted": Array(np.uint32, (self.n_counted,)),
            "idfs": Array(np.uint8, (self.n_counted + 1,)),
        }
        return Parts(arrays, ("network",))


@dataclass(frozen=True, kw_only=True)
class FactStage(StageConfig):
    """A network that finds its own spans, and gives each pair of them any number of relations."""

    kind = "facts"
    tasks = ("relate",)

    labels: tuple[str, ...]
    n_words: int  # how many listed words it knows the class of
    # For a label, a regular expression that nearly every sentence stating that relation matches.
    cues: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.labels or not set(self.cues) <= set(self.labels):
            raise ValueError("there must be labels, and each cue must be for one of them")

    def parts(self, task: str) -> Parts:
        words, classes = Array(np.uint32, (self.n_words,)), Array(np.uint8, (self.n_words,))
        arrays = {**self.usual_arrays(task), "words": words, "classes": classes}
        return Parts(arrays, ("spans", "pairs"))


KINDS: dict[str, type[StageConfig]] = {
    config.kind: config
    for config in (
        WindowStage,
        BilstmStage,
        NamesStage,
        ParserStage,
        RelationStage,
        KeywordStage,
        CascadeStage,
        JoinerStage,
        FactStage,
    )
}

_Config = TypeVar("_Config", bound=StageConfig, covariant=True)


@dataclass(frozen=True, eq=False)
class Stage(Generic[_Config]):
    """What one task needs to run. Training builds these too, with PyTorch networks for graphs."""

    config: _Config
    arrays: Mapping[str, np.ndarray]
    graphs: Mapping[str, Graph]
    texts: Mapping[str, str] = field(default_factory=dict)  # JSON, such as a tokenizer's
    call_size: int = 1  # how many times more work a graph call should get than on a CPU
    n_threads: int = 1  # how many it may use, if it runs on a CPU

    def fingerprint(self) -> str:
        """A digest of its settings and files. It is empty unless the stage came from a bundle."""
        return ""


def _check_known(key: str, values: tuple[str, ...], known: tuple[str, ...]) -> None:
    if unknown := set(values) - set(known):
        raise ValueError(f"{key} has the unknown {min(unknown)!r}")


def _keys(n_rows: int) -> Array:
    return Array(np.uint32, (n_rows - FIRST_ROW,))
