"""Write one stage's arrays and graphs, and check them."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import SCALE, BilstmStage
from jiexi.errors import InputError
from jiexi.features.wordpieces import NO_PIECE, pad
from jiexi.text.files import StrPath
from jiexi_export.graphs.outline import outline_of
from jiexi_export.graphs.quantize import quantize, round_table, take_out
from jiexi_export.graphs.trace import trace
from jiexi_export.graphs.verify import EXACT, QUANTIZED, compare, verify
from jiexi_export.kinds.table import EXPORTERS
from jiexi_training.features.encoder import Encoder
from jiexi_training.fitting.restore import restore
from jiexi_training.systems.model import GraphSpec, Model

_ENCODER_TOLERANCE = 0.25  # its activations are rounded too, and random pieces are its worst case


def prepare(model: Model, quantized: bool, pruned: bool, n_rows: int | None) -> Model:
    """The model as it will be saved: without the heads that only helped to train it, and pruned."""
    exporter = EXPORTERS[type(model.config)]
    if model.config.other_heads:
        model, weights = model.rebuilt(other_heads={}), model.network.state_dict()
        model.adopt(weights)
    if pruned:
        model = exporter.prune(model, n_rows or exporter.edge_rows)
    model.network.config = replace(model.config, tables=exporter.tables(model, quantized))
    return model


def write(folder: Path, task: str, model: Model, quantized: bool, encoder: StrPath | None) -> None:
    arrays, tables = dict(model.arrays), model.config.tables
    for name in tables:
        weights = model.network.state_dict()[name].numpy()
        saved = weights, np.ones((), np.float32)
        if quantized:
            saved = round_table(weights, model.config.table_step)
        arrays[name], arrays[name + SCALE] = saved
    for name, array in arrays.items():
        np.save(folder / f"{task}.{name}.npy", array)
    for name, text in model.texts.items():
        (folder / f"{task}.{name}.json").write_text(text, "utf-8")
    for name, spec in model.network.graphs().items():
        path = folder / f"{task}.{name}.onnx"
        graph = _checked_graph(path, model.network, spec, quantized, tables)
        onnx.save(take_out(graph, tables), path)
    if isinstance(model.config, BilstmStage) and (facts := model.config.encoder):
        holder = nn.Module()  # names the weights encoder.*, as a fine-tuned network does
        if model.network.settings.fine_tune:
            holder.encoder = model.network.encoder
        else:
            holder.encoder = Encoder(os.fspath(encoder or facts.name), facts.n_layers)
            holder.encoder.require_checksum(facts.checksum)
        _write_encoder(folder, task, holder, quantized)


def check_and_add_integer_graphs(folder: Path) -> None:
    """The bundle must load into PyTorch, and that network must be the one that the graphs run.

    Integer graphs are made from it too, so that exporting a bundle again changes nothing.
    """
    bundle = Bundle(folder)
    for task, config in bundle.manifest.stages.items():
        model, stage = restore(bundle, task), bundle.stage(task, Hardware(threads=1))
        for name, spec in model.network.graphs().items():
            compare(stage.graphs[name], f"{task}.{name}.onnx", spec, EXACT)
        if bundle.manifest.precision == "int8":
            EXPORTERS[type(config)].integer(folder / f"{task}.integer.onnx", model, stage.arrays)


def remove_encoders(folder: Path, models: Mapping[str, Model]) -> None:
    for task, model in models.items():
        if isinstance(model.config, BilstmStage) and model.network.settings.fine_tune:
            raise InputError("a fine-tuned encoder cannot be left out: it exists nowhere else")
        for path in folder.glob(f"{task}.encoder.*"):
            path.unlink()


def _checked_graph(
    path: Path, network: nn.Module, spec: GraphSpec, quantized: bool, tables: tuple[str, ...]
) -> onnx.ModelProto:
    onnx.save(graph := trace(network, spec), path)
    verify(path, spec, EXACT)
    if quantized:
        onnx.save(graph := quantize(graph, tables=tables), path)
        verify(path, spec, QUANTIZED)
    return graph


def _write_encoder(folder: Path, task: str, holder: nn.Module, quantized: bool) -> None:
    """Write the graph and its outline, and check each graph that they make."""
    path, spec = folder / f"{task}.encoder.onnx", _encoder_spec(holder.encoder)
    saved = traced = _checked_graph(path, holder, spec, False, ())
    if quantized:
        saved = quantize(traced, integer_products=True)
    outline = outline_of(saved, traced, dict(holder.named_parameters()))
    outline.save(folder / f"{task}.outline.npz")
    if quantized:
        content = saved.SerializeToString()
        initializers = content[slice(*outline.plan.initializers)]
        for graph in [*(front + initializers for front in outline.fronts.values()), content]:
            path.write_bytes(graph)
            verify(path, spec, _ENCODER_TOLERANCE)


def _encoder_spec(encoder: Any) -> GraphSpec:
    def sample(size: int) -> tuple[torch.Tensor]:
        longest = min(size, encoder.max_chars)
        lengths = [longest // 2 + 1, longest, 1][: size % 3 + 1]
        texts = ["".join(map(chr, torch.randint(0x4E00, 0x4F00, (n,)))) for n in lengths]
        return (torch.tensor(pad([encoder.pieces.encode(t)[0] for t in texts], NO_PIECE)),)

    return GraphSpec(encoder.masked, {"pieces": [0, 1]}, ["vectors"], sample)
