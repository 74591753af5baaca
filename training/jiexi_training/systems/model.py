"""A network together with its vocabularies: what a checkpoint or a bundle holds for one task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from jiexi.bundle.sessions import Graph
from jiexi.bundle.stages import SCALE, Stage, StageConfig
from jiexi.features.vocabulary import UNKNOWN
from jiexi_training.systems.settings import NetworkSettings


@dataclass(frozen=True)
class GraphSpec:
    """How one of a network's methods becomes a graph."""

    function: Callable[..., Tensor | tuple[Tensor, ...]]
    inputs: dict[str, Sequence[int]]  # each input's name, and its axes that vary in size
    outputs: Sequence[str]
    sample: Callable[[int], tuple[Tensor, ...]]  # random inputs of about a given size


class Network(nn.Module):
    """A subclass is built from a stage's configuration alone, so that it can be loaded back."""

    tables: ClassVar[tuple[str, ...]] = ()  # the weights that have a row for each vocabulary key

    def __init__(self, config: StageConfig, settings: NetworkSettings) -> None:
        super().__init__()
        self.config, self.settings = config, settings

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
    network: Any  # a Network, whose layers each system reads by their own names
    arrays: dict[str, np.ndarray]
    texts: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.network.eval()

    @property
    def config(self) -> StageConfig:
        return self.network.config

    def rebuilt(self, **changes: Any) -> "Model":
        """A model of the same kind, with these changes to its configuration and fresh weights."""
        network = type(self.network)(replace(self.config, **changes))
        return Model(network, dict(self.arrays), self.texts)

    def stage(self) -> Stage:
        """A runtime stage whose graphs are the PyTorch network, in full precision."""
        graphs = {name: self._graph(spec) for name, spec in self.network.graphs().items()}
        arrays, weights = dict(self.arrays), self.network.state_dict()
        for name in self.config.tables:
            arrays |= {name: weights[name].cpu().numpy(), name + SCALE: np.ones((), np.float32)}
        return Stage(self.config, arrays, graphs | self.network.extra_graphs(), self.texts)

    def adopt(self, weights: dict[str, Tensor]) -> None:
        """Start from another network's weights.

        A feature added since starts as the unknown one that it used to be. A new label is fresh.
        """
        for name, own in self.network.state_dict().items():
            if name in weights:
                shared = tuple(map(slice, map(min, own.shape, weights[name].shape)))
                if name in self.network.tables:
                    own[:, shared[1]] = weights[name][UNKNOWN, shared[1]]
                own[shared] = weights[name][shared]

    def _graph(self, spec: GraphSpec) -> Graph:
        @torch.no_grad()
        def run(*arrays: np.ndarray) -> list[np.ndarray]:
            outputs = spec.function(*map(self.network.tensor, arrays))
            return [o.cpu().numpy() for o in (outputs if isinstance(outputs, tuple) else [outputs])]

        return run
