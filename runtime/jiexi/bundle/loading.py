"""Find a bundle, check it, and hand out its stages."""

import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import jiexi_models
from jiexi.bundle.arrays import SavedArrays
from jiexi.bundle.encoders import FloatEncoder, cache_folder, cached, cached_path
from jiexi.bundle.hardware import Hardware, usable_cpus
from jiexi.bundle.holding import HeldFile, hold
from jiexi.bundle.manifest import FORMAT_VERSION, MANIFEST, Manifest, NewerFormatError, TablePlace
from jiexi.bundle.outline import Outline
from jiexi.bundle.sessions import Graph, IntegerGraph, OnnxGraph, by_size
from jiexi.bundle.stages import EMBEDDINGS, BilstmStage, Stage
from jiexi.errors import ModelError
from jiexi.text.files import StrPath

_SHIPPED = Path(jiexi_models.__file__).parent
_ONE_THREAD = Hardware(threads=1)
_NO_OUTLINE = "holds neither its pretrained encoder nor the outline that `jiexi fetch` needs"


class _SavedStage(Stage):
    """A stage from a folder, which pickles as the way to load it again."""

    origin: tuple[StrPath, str, Hardware, Manifest]

    def fingerprint(self) -> str:
        _, task, _, manifest = self.origin
        return manifest.fingerprint(task)

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_stage, (*self.origin[:3], self.fingerprint())


def _load_stage(model: StrPath, task: str, hardware: Hardware, fingerprint: str) -> Stage:
    bundle = Bundle(model)
    if task not in bundle.manifest.stages or bundle.manifest.fingerprint(task) != fingerprint:
        raise ModelError(
            f"{bundle.name} now holds another model than the one that was pickled: "
            "put that model back, or load this one and pickle it again"
        )
    return bundle.stage(task, hardware)


def _sized(make: Callable[[Hardware], Graph], hardware: Hardware) -> Graph:
    if hardware.is_cpu and hardware.threads != 1:
        return by_size(make(replace(hardware, threads=1)), make(hardware))
    return make(hardware)


def shipped_models() -> list[str]:
    return sorted(manifest.parent.name for manifest in _SHIPPED.glob(f"*/{MANIFEST}"))


class Bundle:
    """A checked folder of graphs and arrays. A shipped model's name wins over a folder's."""

    def __init__(self, model: StrPath) -> None:
        self.name = os.fspath(model)
        shipped = isinstance(model, str) and model in shipped_models()
        self.folder = _SHIPPED / model if shipped else Path(model).absolute()
        self._address = model if shipped else self.folder  # a name holds on other machines too
        self.manifest = self._read_manifest()
        self._files: dict[str, HeldFile] = {}
        for name, expected in self.manifest.files.items():
            if not (self.folder / name).is_file():
                raise ModelError(f"the bundle {self.name} is incomplete: {name} is missing")
            self._files[name] = hold(self.folder / name)
            if self._files[name].checksum != expected:
                raise self._corrupt(f"{name} fails its checksum")

    def stages(self, hardware: Hardware) -> dict[str, Stage]:
        """Each task's stage, ready to run."""
        return {task: self.stage(task, hardware) for task in self.manifest.stages}

    def absent_encoders(self) -> list[tuple[str, Outline]]:
        """The name and the outline of each pretrained encoder that is left to be fetched."""
        absent = []
        for task in self._encoded_tasks():
            config: Any = self.manifest.stages[task]
            if "encoder" not in self.graphs(task):
                if not (outline := self.outline(task)):
                    raise self._needs_export(_NO_OUTLINE)
                absent.append((config.encoder.name, outline))
        return absent

    def outline(self, task: str) -> Outline | None:
        """The outline of a stage's encoder. An edge bundle and one of format 1 have none."""
        file = self._parts(task, "outlines").get("outline")
        return Outline.parse(file.read()) if file else None

    def arrays(self, task: str) -> SavedArrays:
        """A stage's arrays, checked against its settings."""
        wanted = self.manifest.stages[task].parts(task).arrays
        try:
            return SavedArrays(self._parts(task, "arrays"), wanted)
        except ValueError as error:
            raise self._corrupt(str(error)) from None

    def texts(self, task: str) -> dict[str, str]:
        return {name: file.read().decode() for name, file in self._parts(task, "texts").items()}

    def graphs(self, task: str) -> dict[str, Path]:
        return {name: file.path for name, file in self._parts(task, "graphs").items()}

    def stage(self, task: str, hardware: Hardware) -> Stage:
        """One stage, ready to run."""
        config, saved = self.manifest.stages[task], self.arrays(task)
        arrays: Mapping[str, np.ndarray] = saved
        if place := self.manifest.table_places.get(task):
            arrays = {**saved, EMBEDDINGS: self._format_1_table(place)}
        tables, graphs = saved.only(config.tables), {}
        for name, file in self._parts(task, "graphs").items():
            if name == "integer":
                if hardware.is_cpu:  # other providers would hand it back to the CPU
                    own = hardware if config.threaded else _ONE_THREAD
                    graphs[name] = _sized(partial(IntegerGraph, file), own)
            elif name != "encoder":
                own = _ONE_THREAD if name in config.cpu_graphs else hardware
                graphs[name] = _sized(partial(OnnxGraph, file, tables=tables), own)
        if task in self._encoded_tasks():
            graphs["encoder"] = self._encoder(task, hardware)
        sizes = (1, hardware.threads or usable_cpus()) if hardware.is_cpu else (16, 1)
        stage = _SavedStage(config, arrays, graphs, self.texts(task), *sizes)
        stage.origin = self._address, task, hardware, self.manifest
        return stage

    def _parts(self, task: str, role: str) -> dict[str, HeldFile]:
        return {name: self._files[file] for name, file in self.manifest.parts(task, role).items()}

    def _encoded_tasks(self) -> list[str]:
        stages = self.manifest.stages.items()
        return [task for task, own in stages if isinstance(own, BilstmStage) and own.encoder]

    def _encoder(self, task: str, hardware: Hardware) -> OnnxGraph:
        file, outline = self._parts(task, "graphs").get("encoder"), self.outline(task)
        if file is None:
            if outline is None:
                raise self._needs_export(_NO_OUTLINE)
            if (file := cached(outline)) is None:
                state = "is damaged" if cached_path(outline).exists() else "is not there yet"
                raise ModelError(
                    f"{self.name} needs its pretrained encoder in {cache_folder()}, and it "
                    f"{state}. Download it once with:\n    jiexi fetch {shlex.quote(self.name)}"
                )
        if hardware.is_cpu or self.manifest.precision != "int8":
            return OnnxGraph(file, hardware)
        if outline is None:
            raise self._needs_export("has an int8 encoder that would fall back to the CPU")
        return FloatEncoder(file, hardware, outline)

    def _needs_export(self, reason: str) -> ModelError:
        return ModelError(
            f"{self.name} {reason}. With the 'train' extra, export it or its checkpoint again, "
            f"and then load DIR:\n    jiexi export {shlex.quote(self.name)} -o DIR"
        )

    def _format_1_table(self, place: TablePlace) -> np.ndarray:
        size = place.shape[0] * place.shape[1]
        values = self._files[place.file].read(place.offset, place.offset + size)
        if len(values) != size or min(place.offset, *place.shape) <= 0:
            raise self._corrupt(f"{place.file} has no table where {MANIFEST} says")
        return np.frombuffer(values, np.int8).reshape(place.shape)

    def _corrupt(self, reason: str) -> ModelError:
        return ModelError(f"the bundle {self.name} is corrupt: {reason}")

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
            raise self._corrupt(f"{MANIFEST} cannot be used: {error}") from error
