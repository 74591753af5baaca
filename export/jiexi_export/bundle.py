"""Write a bundle from a checkpoint or from another bundle, whole or not at all."""

import dataclasses
import json
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn

import jiexi
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle, checksum
from jiexi.bundle.manifest import FORMAT_VERSION, MANIFEST
from jiexi.bundle.stages import BilstmStage
from jiexi.errors import InputError
from jiexi.text.files import StrPath
from jiexi_export import edge, integer
from jiexi_export.card import model_card
from jiexi_export.quantize import quantize
from jiexi_export.trace import trace
from jiexi_export.verify import EXACT, QUANTIZED, verify
from jiexi_training.corpora.data import Data
from jiexi_training.features.encoder import Encoder
from jiexi_training.fitting import checkpoint as checkpoints
from jiexi_training.fitting.provenance import data_terms
from jiexi_training.fitting.restore import restore
from jiexi_training.scoring.evaluation import score_corpus
from jiexi_training.systems.model import GraphSpec, Model

_ENCODER_TOLERANCE = 0.25  # its activations are rounded too, and random pieces are its worst case


def export(
    source: StrPath,
    output: StrPath,
    *,
    quantized: bool = True,
    tasks: Collection[str] | None = None,
    edge_rows: int | None = None,
    encoder: str | None = None,
    with_encoder: bool = True,
    data_folders: Sequence[Path] = (),
) -> dict[str, Any]:
    """Export a checkpoint, or export a bundle again, and return the new manifest.

    With `edge_rows`, tables are pruned to that many rows and graphs are in ORT format.
    `encoder` is a folder to take the pretrained encoder from, in place of its recorded name.
    """
    output = Path(output).resolve()
    _check_output(output)
    data = None
    manifest: dict[str, Any]
    if (Path(source) / checkpoints.INDEX).is_file():
        checkpoint = checkpoints.Checkpoint(Path(source))
        data = Data(checkpoint.recipe.corpora, data_folders or checkpoint.data_folders)
        models = {task: checkpoint.model(task) for task in _chosen(checkpoint.recipe.stages, tasks)}
        manifest = {
            "name": checkpoint.recipe.name,
            "recipe": checkpoint.record,
            "data": [
                *map(dataclasses.asdict, data_terms(checkpoint.recipe, data, models.values()))
            ],
        }
    else:
        bundle = Bundle(source)
        models = {task: restore(bundle, task) for task in _chosen(bundle.manifest.stages, tasks)}
        manifest = json.loads(bundle.manifest.dump())
    precision = "int8" if quantized else "float32"
    if data or tasks or edge_rows or precision != manifest["precision"]:
        manifest |= {"scores": {}, "float_scores": {}}  # those were another bundle's
    manifest = {
        **manifest,
        "format": FORMAT_VERSION,
        "jiexi": jiexi.__version__,
        "precision": precision,
        "tables": {},
    }
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{output.name}.", dir=output.parent) as scratch:
        (draft := Path(scratch, "new")).mkdir()
        models = {task: _main_head(model) for task, model in models.items()}
        if edge_rows:
            models = {task: edge.prune(model, edge_rows) for task, model in models.items()}
        manifest["stages"] = {task: model.config.to_json() for task, model in models.items()}
        for task, model in models.items():
            _write_stage(draft, task, model, quantized, encoder)
        _seal(draft, manifest)
        _verify_way_back(draft, models)
        tables = _write_integer_graphs(draft, models)
        if edge_rows:
            edge.convert_graphs(draft)
        for task, table in tables.items():
            manifest["tables"][task] = integer.locate(table, next(draft.glob(f"{task}.network.*")))
        _seal(draft, manifest)
        if data and not tasks:
            _score(draft, manifest, models, data)
        if not with_encoder:
            _remove_encoder(draft, models)
        _seal(draft, manifest)
        if output.exists():
            output.rename(Path(scratch, "old"))
        draft.rename(output)
    return manifest


def _check_output(output: Path) -> None:
    """Only an empty folder, or a bundle with nothing else in it, may be replaced."""
    if output.exists():
        own = {MANIFEST, "README.md"}
        try:
            own |= set(json.loads((output / MANIFEST).read_bytes())["files"])
        except (OSError, ValueError, KeyError, TypeError):
            own = set()
        if not output.is_dir() or {path.name for path in output.iterdir()} - own:
            raise InputError(f"{output} holds something other than a bundle: choose another folder")


def _chosen(stages: Collection[str], tasks: Collection[str] | None) -> list[str]:
    if tasks is None:
        return list(stages)
    if unknown := set(tasks) - set(stages):
        raise InputError(f"there is no stage {unknown.pop()!r}; there are {', '.join(stages)}")
    needed = {"cut", *tasks, *(["tag"] if "parse" in tasks else [])}
    return [task for task in stages if task in needed]


def _main_head(model: Model) -> Model:
    """The model without the heads that only helped to train it."""
    if not model.config.other_heads:
        return model
    single = model.rebuilt(other_heads={})
    single.adopt(model.network.state_dict())
    return single


def _write_stage(
    folder: Path, task: str, model: Model, quantized: bool, source: str | None
) -> None:
    for name, array in model.arrays.items():
        np.save(folder / f"{task}.{name}.npy", array)
    for name, text in model.texts.items():
        (folder / f"{task}.{name}.json").write_text(text, "utf-8")
    for name, spec in model.network.graphs().items():
        _write_graph(folder / f"{task}.{name}.onnx", model.network, spec, quantized)
    if isinstance(model.config, BilstmStage) and (facts := model.config.encoder):
        holder = nn.Module()  # names the weights encoder.*, as a fine-tuned network does
        if model.network.settings.fine_tune:
            holder.encoder = model.network.encoder
        else:
            holder.encoder = Encoder(source or facts.name, facts.n_layers)
            holder.encoder.require_checksum(facts.checksum)
        spec = _encoder_spec(holder.encoder)
        _write_graph(folder / f"{task}.encoder.onnx", holder, spec, quantized, is_encoder=True)


def _write_integer_graphs(folder: Path, models: dict[str, Model]) -> dict[str, np.ndarray]:
    """Add one to each stage that can have one, and return those stages' int8 tables."""
    tables = {}
    for task, model in models.items():
        if integer.fits(model) and (found := integer.int8_table(folder / f"{task}.network.onnx")):
            # From the weights as they were saved, so that exporting a bundle again changes nothing.
            integer.write(folder / f"{task}.integer.onnx", restore(Bundle(folder), task), *found)
            tables[task] = found[0]
    return tables


def _encoder_spec(encoder: Any) -> GraphSpec:
    def sample(size: int) -> tuple[torch.Tensor]:
        length = min(size, encoder.max_chars)
        texts = [
            "".join(map(chr, row)) for row in torch.randint(0x4E00, 0x4F00, (size % 3 + 1, length))
        ]
        pieces = [encoder.pieces.encode(text)[0] for text in texts]
        return (torch.tensor(np.stack([p for p in pieces if len(p) == len(pieces[0])])),)

    return GraphSpec(encoder.unpadded, {"pieces": [0, 1]}, ["vectors"], sample)


def _write_graph(
    path: Path, network: nn.Module, spec: GraphSpec, quantized: bool, *, is_encoder: bool = False
) -> None:
    graph = trace(network, spec)
    onnx.save(graph, path)
    verify(path, spec, EXACT)
    if quantized:
        onnx.save(quantize(graph, integer_products=is_encoder), path)
        verify(path, spec, _ENCODER_TOLERANCE if is_encoder else QUANTIZED)


def _seal(folder: Path, manifest: dict[str, Any]) -> None:
    parts = sorted(path for path in folder.iterdir() if path.name not in (MANIFEST, "README.md"))
    manifest["files"] = {path.name: checksum(path) for path in parts}
    (folder / MANIFEST).write_text(
        json.dumps(manifest, ensure_ascii=False, indent=1) + "\n", "utf-8"
    )
    (folder / "README.md").write_text(model_card(manifest), "utf-8")


def _verify_way_back(folder: Path, models: dict[str, Model]) -> None:
    """The bundle must load into PyTorch, and that network must be the one that the graphs run."""
    bundle = Bundle(folder)
    for task in models:
        for name, spec in restore(bundle, task).network.graphs().items():
            verify(folder / f"{task}.{name}.onnx", spec, EXACT)


def _score(folder: Path, manifest: dict[str, Any], models: dict[str, Model], data: Data) -> None:
    stages = Bundle(folder).stages(Hardware(threads=torch.get_num_threads()))
    names = manifest["recipe"]["score_on"]
    manifest["scores"] = {name: score_corpus(stages, data, name) for name in names}
    if manifest["precision"] == "int8":
        in_torch = {task: model.stage() for task, model in models.items()}
        manifest["float_scores"] = {name: score_corpus(in_torch, data, name) for name in names[:1]}


def _remove_encoder(folder: Path, models: dict[str, Model]) -> None:
    for task, model in models.items():
        if isinstance(model.config, BilstmStage) and model.network.settings.fine_tune:
            raise InputError("a fine-tuned encoder cannot be left out: it exists nowhere else")
        for path in folder.glob(f"{task}.encoder.*"):
            path.unlink()
