"""What the training loop needs from each kind of model, and the parts that they share."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from torch import Tensor

from jiexi.errors import InputError
from jiexi_training.corpora.data import Data
from jiexi_training.fitting.recipe import StageRecipe, build
from jiexi_training.scoring import metrics
from jiexi_training.scoring.evaluation import score_corpus
from jiexi_training.systems.model import Model

_Config = TypeVar("_Config")


@dataclass(frozen=True)
class Job:
    """One stage to train."""

    task: str
    recipe: StageRecipe
    data: Data
    earlier: Mapping[str, Model]  # the stages trained before this one
    init: Model | None
    device: str = "cpu"

    def network_config(self, cls: type[_Config]) -> _Config:
        """The recipe's network settings, over those of the model that it starts from."""
        inherited = self.init.config["network"] if self.init else {}
        return build(cls, inherited | self.recipe.network, f"stages.{self.task}.network.")

    def fail(self, problem: str) -> InputError:
        return InputError(f"stages.{self.task}: {problem}")


class Minibatch(NamedTuple):
    head: str
    items: list[Any]


class Trainer:
    """Subclasses set `model` and `sources`, and define `loss`."""

    model: Model
    sources: list[list[Any]]  # the items of each of the recipe's sources
    sort_by_size = True

    def __init__(self, job: Job) -> None:
        self.job = job

    def loss(self, batch: Minibatch, rng: np.random.Generator) -> Tensor:
        raise NotImplementedError

    def start_from_init(self) -> None:
        """Take over the weights of the model that the recipe starts from, if it has one."""
        if self.job.init:
            weights = self.job.init.network.state_dict()
            if self.job.recipe.new_head:
                weights = {k: v for k, v in weights.items() if not k.startswith("heads.")}
            self.model.adopt(weights)

    def size(self, item: Any) -> int:
        """An item's share of `batch_size`."""
        return len(item.text)

    def dev_scores(self) -> dict[str, float]:
        """Scores through the runtime's own code. The last one selects the best epoch."""
        job = self.job
        stages = {task: m.stage() for task, m in {**job.earlier, job.task: self.model}.items()}
        scores = score_corpus(stages, job.data, str(job.recipe.dev))
        return {key: value for key, value in scores.items() if key in metrics.HEADLINES}

    def batches(self, rng: np.random.Generator) -> list[Minibatch]:
        """One epoch: each source's share, in batches of one head."""
        by_head: dict[str, list[Any]] = {}
        for source, items in zip(self.job.recipe.train, self.sources, strict=True):
            drawn = np.resize(rng.permutation(len(items)), round(len(items) * source.share))
            by_head.setdefault(source.head, []).extend(items[i] for i in drawn)
        batches = []
        for head, items in by_head.items():
            sizes = np.array([self.size(item) for item in items])
            order = rng.permutation(len(items))
            if self.sort_by_size:  # alike sizes waste no padding
                order = np.argsort(sizes * rng.uniform(0.95, 1.05, len(items)))
            cuts = np.diff(sizes[order].cumsum() // max(self.job.recipe.batch_size, 1)).nonzero()[0]
            groups = np.split(order, cuts + 1)
            batches += [Minibatch(head, [items[i] for i in g]) for g in groups if len(g)]
        return [batches[i] for i in rng.permutation(len(batches))]


def extended(known: Sequence[str], seen: set[str]) -> list[str]:
    """Labels keep their places when new ones are added, so that their weights carry over."""
    return [*known, *sorted(seen - set(known))]


def as_json(config: Any) -> dict[str, Any]:
    table = dataclasses.asdict(config)
    return {key: list(v) if isinstance(v, tuple) else v for key, v in table.items()}
