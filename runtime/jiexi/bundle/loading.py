"""Find a bundle, check it, and hand out its stages."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import jiexi_models
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.sessions import Graph, OnnxGraph
from jiexi.errors import ModelError
from jiexi.text.files import StrPath

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

_SHIPPED = Path(jiexi_models.__file__).parent


@dataclass
class Stage:
    """What one task needs. Training builds these too, with PyTorch networks for graphs."""

    config: dict[str, Any]
    arrays: Mapping[str, np.ndarray]
    graphs: Mapping[str, Graph]
    texts: Mapping[str, str] = field(default_factory=dict)  # JSON, such as a tokenizer's
    call_size: int = 1  # how many times more work a graph call should get than on a CPU


class _SavedStage(Stage):
    """A stage from a folder, which pickles as the way to load it again."""

    origin: tuple[StrPath, str, Hardware]

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_stage, self.origin


def _load_stage(model: StrPath, task: str, hardware: Hardware) -> Stage:
    return Bundle(model).stages(hardware)[task]


def shipped_models() -> list[str]:
    return sorted(manifest.parent.name for manifest in _SHIPPED.glob(f"*/{MANIFEST}"))


def checksum(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(1 << 18):
            digest.update(block)
    return digest.hexdigest()


class Bundle:
    """A checked folder of graphs and arrays. A shipped model's name wins over a folder's."""

    def __init__(self, model: StrPath) -> None:
        self.name = os.fspath(model)
        shipped = isinstance(model, str) and model in shipped_models()
        self.folder = _SHIPPED / model if shipped else Path(model).absolute()
        self._address = model if shipped else self.folder  # a name holds on other machines too
        self.manifest = self._read_manifest()
        for name, expected in self.manifest["files"].items():
            if not (self.folder / name).is_file():
                raise ModelError(f"the bundle {self.name} is incomplete: {name} is missing")
            if checksum(self.folder / name) != expected:
                raise ModelError(f"the bundle {self.name} is corrupt: {name} fails its checksum")

    def stages(self, hardware: Hardware) -> dict[str, Stage]:
        """Each task's stage, ready to run."""
        if self.lacks_encoder:
            raise ModelError(
                f"{self.name} holds its trained parts without the pretrained encoder. Fetch that "
                f"once, with the 'train' extra installed:\n    jiexi export {self.name} -o DIR\n"
                "and then use jiexi.load(DIR), or -m DIR. Write ./DIR if it has a model's name"
            )
        encoded = any(config.get("encoder") for config in self.manifest["stages"].values())
        if encoded and self.manifest["precision"] == "int8" and not hardware.is_cpu:
            raise ModelError(
                f"the int8 encoder of {self.name} would fall back to the CPU. Export a float one: "
                f"jiexi export {self.manifest['name']} --float -o DIR"
            )
        return {task: self._stage(task, hardware) for task in self.manifest["stages"]}

    @property
    def lacks_encoder(self) -> bool:
        return any(
            config.get("encoder") and "encoder" not in self.files(task, (".onnx", ".ort"), str)
            for task, config in self.manifest["stages"].items()
        )

    def _stage(self, task: str, hardware: Hardware) -> Stage:
        def graph(path: Path) -> OnnxGraph:
            # A parser's step reads a few rows of a large table, which no device should be sent,
            # and its fixed tables are computed only once.
            on_cpu = path.stem in ("parse.step", "parse.tables")
            return OnnxGraph(path, Hardware(threads=1) if on_cpu else hardware)

        arrays = self.files(task, ".npy", np.load)
        # Other providers would hand the integer graph, which reads this table, back to the CPU.
        if hardware.is_cpu and (table := self.manifest.get("tables", {}).get(task)):
            path, shape = self.folder / table["file"], table["shape"]
            values = np.fromfile(path, np.int8, shape[0] * shape[1], offset=table["offset"])
            arrays["table"] = values.reshape(shape)
        stage = _SavedStage(
            self.manifest["stages"][task],
            arrays,
            self.files(task, (".onnx", ".ort"), graph),
            self.files(task, ".json", lambda path: path.read_text("utf-8")),
            1 if hardware.is_cpu else 16,
        )
        stage.origin = self._address, task, hardware
        return stage

    def files(
        self, task: str, suffix: str | tuple[str, ...], read: Callable[[Path], Any]
    ) -> dict[str, Any]:
        """Read a stage's files of one kind, which are named TASK.NAME.SUFFIX, by NAME."""
        return {
            name.split(".")[1]: read(self.folder / name)
            for name in self.manifest["files"]
            if name.startswith(f"{task}.") and name.endswith(suffix)
        }

    def _read_manifest(self) -> dict[str, Any]:
        if not self.folder.exists():
            raise ModelError(
                f"unknown model {self.name!r}: no such folder exists, and the shipped models are "
                + ", ".join(shipped_models())
            )
        if not (self.folder / MANIFEST).is_file():
            raise ModelError(
                f"{self.name} is not a bundle: {MANIFEST} is missing. "
                "A checkpoint becomes one with: jiexi export CHECKPOINT -o BUNDLE"
            )
        try:
            manifest = json.loads((self.folder / MANIFEST).read_bytes())
            newer = manifest["format"] > FORMAT_VERSION
            if not newer and not (dict(manifest["files"]) and dict(manifest["stages"])):
                raise ValueError("it lists no files or no stages")
        except (ValueError, KeyError, TypeError) as error:
            raise ModelError(
                f"the bundle {self.name} is corrupt: {MANIFEST} cannot be read ({error!r})"
            ) from error
        if newer:
            raise ModelError(
                f"the bundle {self.name} has the newer format {manifest['format']}, and this "
                f"jiexi reads formats up to {FORMAT_VERSION}: upgrade jiexi"
            )
        return manifest
