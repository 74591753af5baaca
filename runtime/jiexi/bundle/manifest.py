"""A bundle's `manifest.json`: what it holds, and the migration of older formats."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Literal

from jiexi.bundle import schema
from jiexi.bundle.stages import StageConfig

FORMAT_VERSION = 2
MANIFEST, CARD = "manifest.json", "README.md"
OPERATORS = "required_operators.config"  # in an edge bundle

_ROLES = {"npy": "arrays", "onnx": "graphs", "ort": "graphs", "json": "texts", "npz": "outlines"}

Scores = Mapping[str, Mapping[str, float]]  # by corpus, then by measure


class NewerFormatError(ValueError):
    """The manifest was written by a later jiexi."""


@dataclass(frozen=True)
class Credit:
    """Something that a model learnt from, and the terms that it passes on."""

    credit: str
    terms: str


@dataclass(frozen=True)
class TablePlace:
    """Where format 1 keeps an int8 table: inside a graph's file."""

    file: str
    offset: int
    shape: tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """Making one checks that its stages and its files agree."""

    format: int = FORMAT_VERSION
    jiexi: str  # the version that wrote it
    name: str
    precision: Literal["int8", "float32"]
    stages: Mapping[str, StageConfig]  # by task
    files: Mapping[str, str]  # each file's SHA-256
    recipe: Mapping[str, Any]  # a record of how it was trained
    data: tuple[Credit, ...]
    scores: Scores = field(default_factory=dict)
    float_scores: Scores = field(default_factory=dict)  # before quantization
    table_places: Mapping[str, TablePlace] = field(default_factory=dict)  # only from format 1

    def __post_init__(self) -> None:
        if not self.stages:
            raise ValueError("there are no stages")
        if outside := [name for name in self.files if PurePath(name).name != name]:
            raise ValueError(f"the file {outside[0]} is not in the bundle's own folder")
        for task in self.stages:
            try:
                self._check_parts(task)
            except ValueError as error:
                raise ValueError(f"the {task} stage is wrong: {error}") from None
        owned = {n for t in self.stages for r in _ROLES.values() for n in self.parts(t, r).values()}
        if strays := self.files.keys() - owned - {OPERATORS}:
            raise ValueError(f"the file {min(strays)} belongs to no stage")
        for task, table in self.table_places.items():
            if table.file != self.parts(task, "graphs").get("network"):
                raise ValueError(f"the table of {task} is not in that stage's network")

    @classmethod
    def parse(cls, content: bytes) -> "Manifest":
        """Raises ValueError for anything but a manifest of this format or an older one."""
        table = json.loads(content)
        version = table.get("format") if isinstance(table, dict) else None
        if type(version) is not int or version < 1:
            raise ValueError("it states no format")
        if version > FORMAT_VERSION:
            raise NewerFormatError(version)
        if version == 1:
            return schema.from_json(cls, _from_format_1(table), "manifest")
        stated = table.pop("stages_checksum", None)
        manifest = schema.from_json(cls, table, "manifest")
        if stated != _checksum(table["stages"]):
            raise ValueError("its stages were edited, and fail their checksum")
        return manifest

    def dump(self) -> str:
        table = dataclasses.asdict(self)
        table["stages"] = {task: config.to_json() for task, config in self.stages.items()}
        table |= {"format": FORMAT_VERSION, "stages_checksum": _checksum(table["stages"])}
        if not self.table_places:
            del table["table_places"]
        return json.dumps(table, ensure_ascii=False, indent=1) + "\n"

    @property
    def description(self) -> str:
        return str(self.recipe.get("description", ""))

    def fingerprint(self, task: str) -> str:
        """Changes with a stage's settings or its files, and with nothing else."""
        files = {name: own for name, own in self.files.items() if name.startswith(f"{task}.")}
        return _checksum([self.stages[task].to_json(), files])

    def parts(self, task: str, role: str) -> dict[str, str]:
        """A stage's files of one role, such as "arrays": TASK.NAME.SUFFIX for each NAME."""
        found = {}
        for file in self.files:
            stem, _, suffix = file.rpartition(".")
            if stem.startswith(f"{task}.") and _ROLES.get(suffix) == role:
                found[stem.removeprefix(f"{task}.")] = file
        return found

    def _check_parts(self, task: str) -> None:
        config = self.stages[task]
        if task not in config.tasks:
            raise ValueError(f"a {config.kind} stage can only do {', '.join(config.tasks)}")
        needs = config.parts(task)
        for role in ("arrays", "graphs", "texts", "outlines"):
            present, known = self.parts(task, role).keys(), set(getattr(needs, role))
            if missing := known - present - set(needs.optional):
                raise ValueError(f"its {role} lack {min(missing)!r}")
            if unknown := present - known:
                raise ValueError(f"its {role} have the unknown {min(unknown)!r}")
        if "integer" in self.parts(task, "graphs") and not (
            config.tables or task in self.table_places
        ):
            raise ValueError("its integer graph has no table")


def _from_format_1(table: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has no checksum of its stages, and its `tables` lie inside graphs."""
    return {"table_places" if key == "tables" else key: value for key, value in table.items()}


def _checksum(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
