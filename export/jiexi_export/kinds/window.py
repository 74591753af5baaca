"""A window network's integer graph, and its pruning."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto

from jiexi.bundle.stages import EMBEDDINGS, FIRST_ROW, SCALE
from jiexi.tagging.scores import SCORE_STEP
from jiexi.tagging.window import integer_network
from jiexi_export.graphs import integer
from jiexi_export.graphs.quantize import SEVEN_BITS, has_one_scale, round_weights
from jiexi_export.graphs.verify import QUANTIZED, compare, open_graph
from jiexi_training.systems.model import Model

_CONSTANTS = np.array([255, 8])  # bytes
_ARGMAX_LANES = 64  # NumPy finds the largest of 64 scores twice as fast as that of 48


def tables(model: Model, quantized: bool) -> tuple[str, ...]:
    """The embeddings, if the network can run in integers, for which NumPy looks them up."""
    settings = model.network.settings
    fits = (
        settings.activation == "relu6"
        and settings.output in ("gaps", "tags")
        and not (settings.residual or settings.statistics)
        and has_one_scale(_array(model.network.embedding.weight))
    )
    return (EMBEDDINGS,) if quantized and fits else ()


def write_integer(path: Path, model: Model, arrays: Mapping[str, np.ndarray]) -> None:
    """Write the graph, and check it against the network, through the runtime's own lookup."""
    if not model.config.tables:
        return
    onnx.save(_integer_graph(model.network, arrays[EMBEDDINGS + SCALE]), path)
    graph = integer_network(arrays[EMBEDDINGS], open_graph(path))
    n_tags, limit = len(model.config.tags), 127.5 * SCORE_STEP
    step = _tag_head(model.network)[1] if n_tags else 1

    def found(rows: np.ndarray) -> list[np.ndarray]:
        scores = graph(rows)[0]
        return [_centred(scores[:, :n_tags] * step) if n_tags else scores]

    def expected(rows: torch.Tensor) -> torch.Tensor:
        scores = model.network(rows)
        return _centred(scores) if n_tags else scores[:, 0].clamp(-limit, limit)

    spec = model.network.graphs()["network"]
    compare(found, path.name, replace(spec, function=expected), QUANTIZED)


def prune(model: Model, n_rows: int) -> Model:
    """Keep the `n_rows` rows of the table that matter most; the rest are unknown.

    A row matters by how far it lies from the unknown row, and by how often training met it,
    which falls with its rank.
    """
    if model.network.settings.statistics or model.config.n_rows <= n_rows:
        return model
    weights = model.network.state_dict()
    table = weights[EMBEDDINGS]
    distances = (table[FIRST_ROW:] - table[0]).norm(dim=1).numpy()
    worth = distances**2 / np.arange(1, len(distances) + 1)
    kept = np.sort(np.argsort(-worth, kind="stable")[: max(n_rows - FIRST_ROW, 1)])
    size = FIRST_ROW + len(kept)
    pruned = model.rebuilt(n_rows=size, n_embedded=size)
    pruned.arrays["keys"] = model.arrays["keys"][kept]
    rows = torch.cat([table[:FIRST_ROW], table[FIRST_ROW:][torch.from_numpy(kept)]])
    pruned.network.load_state_dict({**weights, EMBEDDINGS: rows})
    return pruned


def _integer_graph(network: Any, table_step: np.ndarray) -> onnx.ModelProto:
    chain = integer.Chain()
    chain.then("Transpose", perm=[0, 2, 1])  # ONNX Runtime cancels the two transposes
    coding: integer.Coding = table_step, np.uint8(128)
    layers = [(_array(layer.weight).T, _array(layer.bias)) for layer in network.layers]
    if not (scores_gaps := network.settings.output == "gaps"):
        layers[-1] = _with_constants(*layers[-1])
    for weight, bias in layers:
        chain.convolve(weight, bias, coding, integer.ACTIVATIONS)
        coding = integer.ACTIVATIONS
    if scores_gaps:
        head = network.heads["main"]
        # Half a step makes rounding keep the sign. All the columns are alike.
        weight, bias = _array(head.weight)[:, :, None], _array(head.bias) - SCORE_STEP / 2
        wanted = np.float32(SCORE_STEP), np.uint8(128)
        chain.convolve(weight.repeat(integer.LANES, 0), bias.repeat(integer.LANES), coding, wanted)
    chain.then("Transpose", perm=[0, 2, 1])
    if not scores_gaps:  # of tags only the order matters, so their scores stay unscaled
        weights = _tag_head(network)[0]
        extra = [(0, len(layers[-1][1]) - len(weights)), (0, 0)]
        copies = weights[:, :1].repeat(-weights.shape[1] % _ARGMAX_LANES, 1)  # the first one wins
        chain.then("MatMulInteger", np.pad(np.hstack([weights, copies]), extra))
    return chain.graph(network.in_width, TensorProto.UINT8 if scores_gaps else TensorProto.INT32)


def _with_constants(weight: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A layer with more outputs: first the `_CONSTANTS`, and then zeros up to a fast width.

    They let the next product add its bias, which an operator of its own does twice as slowly.
    """
    bias = np.concatenate([bias, _CONSTANTS * integer.ACTIVATIONS[0]], dtype=np.float32)
    bias = np.pad(bias, (0, -len(bias) % integer.LANES))
    return np.pad(weight, [(0, len(bias) - len(weight)), (0, 0), (0, 0)]), bias


def _tag_head(network: Any) -> tuple[np.ndarray, np.ndarray]:
    """The last layer's int8 weights, and the score that one unit stands for.

    The last two rows, which multiply the `_CONSTANTS`, are the bias and what rounding left of it.
    """
    head, (large, small) = network.heads["main"], _CONSTANTS * integer.ACTIVATIONS[0]
    weight = np.vstack([_array(head.weight).T, _array(head.bias) / large])
    # Moving every tag's score alike changes no choice, and leaves a smaller range to round.
    weight = weight - (weight.max(1) + weight.min(1))[:, None] / 2
    weights, scale = round_weights(weight, (0, 1), SEVEN_BITS)
    rest = np.round((weight[-1:] / scale - weights[-1:]) * large / small).astype(np.int8)
    return np.vstack([weights, rest]), (scale * integer.ACTIVATIONS[0]).reshape(())


def _centred(scores: Any) -> Any:
    return scores - scores.mean(1)[:, None]


def _array(parameter: torch.Tensor) -> np.ndarray:
    return parameter.detach().numpy()
