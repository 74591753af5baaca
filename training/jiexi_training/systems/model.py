"""A network together with its vocabularies: what a checkpoint or a bundle holds for one task."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from jiexi.bundle.sessions import Graph
from jiexi.bundle.stages import Stage, StageConfig
from jiexi.features.vocabulary import UNKNOWN

# For each kind of stage: its network, and what trains it.
_KINDS = {
    "window": ("window.network:WindowNetwork", "window.trainer:WindowTrainer"),
    "bilstm": ("bilstm.network:BilstmNetwork", "bilstm.trainer:BilstmTrainer"),
    "parser": ("parser.network:ParserNetwork", "parser.trainer:ParserTrainer"),
    "relations": ("relations.network:RelationNetwork", "relations.trainer:RelationTrainer"),
}


def _find(path: str) -> Any:
    module, name = path.split(":")
    return getattr(importlib.import_module(f"jiexi_training.systems.{module}"), name)


def trainer_class(kind: str) -> Any:
    return _find(_KINDS[kind][1])


@dataclass(frozen=True)
class GraphSpec:
    """How one of a network's methods becomes a graph."""

    function: Callable[..., Tensor | tuple[Tensor, ...]]
    inputs: dict[str, Sequence[int]]  # each input's name, and its axes that vary in size
    outputs: Sequence[str]
    sample: Callable[[int], tuple[Tensor, ...]]  # random inputs of about a given size


class Network(nn.Module):
    """Built from a stage's JSON configuration alone, so that a bundle can be loaded back."""

    def graphs(self) -> dict[str, GraphSpec]:
        raise NotImplementedError

    def extra_graphs(self) -> dict[str, Graph]:
        """Graphs that the runtime needs and that are not exported from `graphs`."""
        return {}

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.device)


@dataclass
class Model:
    config: dict[str, Any]
    arrays: dict[str, np.ndarray]
    texts: dict[str, str] = field(default_factory=dict)
    network: Any = field(init=False)

    def __post_init__(self) -> None:
        self.network = _find(_KINDS[self.config["kind"]][0])(self.config).eval()

    def stage(self) -> Stage:
        """A runtime stage whose graphs are the PyTorch network, in full precision."""
        graphs = {name: self._graph(spec) for name, spec in self.network.graphs().items()}
        config = StageConfig.from_json(self.config)
        return Stage(config, self.arrays, graphs | self.network.extra_graphs(), self.texts)

    def adopt(self, weights: dict[str, Tensor]) -> None:
        """Start from another network's weights.

        A feature added since starts as the unknown one that it used to be. A new label is fresh.
        """
        for name, own in self.network.state_dict().items():
            if name in weights:
                shared = tuple(map(slice, map(min, own.shape, weights[name].shape)))
                if name in ("embedding.weight", "words", "words.weight"):
                    own[:, shared[1]] = weights[name][UNKNOWN, shared[1]]
                own[shared] = weights[name][shared]

    def _graph(self, spec: GraphSpec) -> Graph:
        @torch.no_grad()
        def run(*arrays: np.ndarray) -> list[np.ndarray]:
            outputs = spec.function(*map(self.network.tensor, arrays))
            return [o.cpu().numpy() for o in (outputs if isinstance(outputs, tuple) else [outputs])]

        return run
