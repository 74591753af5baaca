"""Find a bundle, check it, and hand out its stages."""

import hashlib
import os
from pathlib import Path
from typing import Any

import numpy as np

import jiexi_models
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.manifest import FORMAT_VERSION, MANIFEST, Manifest, NewerFormatError
from jiexi.bundle.sessions import OnnxGraph
from jiexi.bundle.stages import BilstmStage, Stage
from jiexi.errors import ModelError
from jiexi.text.files import StrPath

_SHIPPED = Path(jiexi_models.__file__).parent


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
        for name, expected in self.manifest.files.items():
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
        if self._encoded_tasks() and self.manifest.precision == "int8" and not hardware.is_cpu:
            raise ModelError(
                f"the int8 encoder of {self.name} would fall back to the CPU. Export a float one: "
                f"jiexi export {self.manifest.name} --float -o DIR"
            )
        return {task: self._stage(task, hardware) for task in self.manifest.stages}

    @property
    def lacks_encoder(self) -> bool:
        return any("encoder" not in self.graphs(task) for task in self._encoded_tasks())

    def arrays(self, task: str) -> dict[str, np.ndarray]:
        """A stage's arrays, checked against its settings."""
        wanted, arrays = self.manifest.stages[task].parts(task).arrays, {}
        for name, file in self.manifest.parts(task, "arrays").items():
            arrays[name] = np.load(self.folder / file)
            if not wanted[name].fits(arrays[name]):
                raise ModelError(
                    f"the bundle {self.name} is corrupt: {file} does not fit {MANIFEST}"
                )
        return arrays

    def texts(self, task: str) -> dict[str, str]:
        files = self.manifest.parts(task, "texts")
        return {name: (self.folder / file).read_text("utf-8") for name, file in files.items()}

    def graphs(self, task: str) -> dict[str, Path]:
        files = self.manifest.parts(task, "graphs")
        return {name: self.folder / file for name, file in files.items()}

    def _encoded_tasks(self) -> list[str]:
        stages = self.manifest.stages.items()
        return [task for task, own in stages if isinstance(own, BilstmStage) and own.encoder]

    def _stage(self, task: str, hardware: Hardware) -> Stage:
        def graph(path: Path) -> OnnxGraph:
            # A parser's step reads a few rows of a large table, which no device should be sent,
            # and its fixed tables are computed only once.
            on_cpu = path.stem in ("parse.step", "parse.tables")
            return OnnxGraph(path, Hardware(threads=1) if on_cpu else hardware)

        arrays = self.arrays(task)
        # Other providers would hand the integer graph, which reads this table, back to the CPU.
        if hardware.is_cpu and (table := self.manifest.tables.get(task)):
            path, shape = self.folder / table.file, table.shape
            values = np.fromfile(path, np.int8, shape[0] * shape[1], offset=table.offset)
            arrays["table"] = values.reshape(shape)
        stage = _SavedStage(
            self.manifest.stages[task],
            arrays,
            {name: graph(path) for name, path in self.graphs(task).items()},
            self.texts(task),
            1 if hardware.is_cpu else 16,
        )
        stage.origin = self._address, task, hardware
        return stage

    def _read_manifest(self) -> Manifest:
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
            return Manifest.parse((self.folder / MANIFEST).read_bytes())
        except NewerFormatError as version:
            raise ModelError(
                f"the bundle {self.name} has the newer format {version}, and this "
                f"jiexi reads formats up to {FORMAT_VERSION}: upgrade jiexi"
            ) from None
        except ValueError as error:
            raise ModelError(
                f"the bundle {self.name} is corrupt: {MANIFEST} cannot be used: {error}"
            ) from error
