"""A cascade's integer graph, and its pruning."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto

from jiexi.bundle.stages import CHARACTERS, FIRST_ROW, WEIGHTS
from jiexi.features.vocabulary import UNKNOWN
from jiexi.tagging.cascade import STEP, ZERO
from jiexi.tagging.scores import BYTE_LOG_ODDS, SCORE_STEP
from jiexi_export.graphs import integer
from jiexi_export.graphs.verify import QUANTIZED, compare, open_graph
from jiexi_training.systems.cascade.network import CascadeNetwork
from jiexi_training.systems.model import Model


def write_integer(path: Path, model: Model, arrays: Mapping[str, np.ndarray]) -> None:
    """Write the graph, and check it against the network."""
    network = model.network
    onnx.save(_integer_graph(network), path)
    graph, n_grains = open_graph(path), len(network.config.grains)

    def found(evidence: np.ndarray) -> list[np.ndarray]:
        return [BYTE_LOG_ODDS.take(graph(evidence[None])[0][0, :, :n_grains])]

    def expected(evidence: torch.Tensor) -> torch.Tensor:
        return network(evidence).clamp(float(BYTE_LOG_ODDS[0]), float(BYTE_LOG_ODDS[-1]))

    compare(found, path.name, replace(network.graphs()["network"], function=expected), QUANTIZED)


def prune(model: Model, n_rows: int) -> Model:
    """Keep the `n_rows` rows that matter most, characters first; the rest are unknown.

    A row matters by how far it lies from the unknown row, and by how often training met it,
    which falls with its rank.
    """
    config = model.network.config
    if config.n_rows <= n_rows:
        return model
    state = model.network.state_dict()
    distances = (state[WEIGHTS] - state[WEIGHTS][UNKNOWN]).norm(dim=1).numpy()
    worth = distances**2 / np.arange(1, len(distances) + 1)
    worth[: config.n_characters - 1] = np.inf
    kept = np.sort(np.argsort(-worth, kind="stable")[: max(n_rows, FIRST_ROW + 1)])
    characters = np.append(kept[kept < config.n_characters - 1], config.n_characters - 1)
    pruned = model.rebuilt(n_rows=len(kept), n_characters=len(characters))
    pruned.arrays["keys"] = model.arrays["keys"][kept[FIRST_ROW:] - FIRST_ROW]
    pruned.arrays["words"] = model.arrays["words"][kept]
    tables = {WEIGHTS: state[WEIGHTS][kept], CHARACTERS: state[CHARACTERS][characters]}
    pruned.network.load_state_dict({**state, **tables})
    return pruned


def _integer_graph(network: CascadeNetwork) -> onnx.ModelProto:
    chain = integer.Chain()
    chain.then("Transpose", perm=[0, 2, 1])  # ONNX Runtime cancels the two transposes
    coding: integer.Coding = np.float32(STEP), np.uint8(ZERO)
    *layers, (weight, bias) = (
        tuple(parameter.detach().numpy() for parameter in layer.parameters())
        for layer in (*network.layers, network.head)
    )
    for own_weight, own_bias in layers:
        chain.convolve(own_weight[:, :, None], own_bias, coding, integer.ACTIVATIONS)
        coding = integer.ACTIVATIONS
    columns = np.arange(integer.LANES) % len(bias)  # the fast kernel needs this many
    wanted = np.float32(SCORE_STEP), np.uint8(128)
    chain.convolve(weight[columns, :, None], bias[columns] - SCORE_STEP / 2, coding, wanted)
    chain.then("Transpose", perm=[0, 2, 1])
    return chain.graph(network.in_width, TensorProto.UINT8)
