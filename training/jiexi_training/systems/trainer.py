"""What the training loop needs from each kind of model, and the parts that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from torch import Tensor

from jiexi.bundle.stages import StageConfig
from jiexi.errors import InputError
from jiexi_training.corpora.data import Data
from jiexi_training.features.folding import english_folds, script_folds
from jiexi_training.features.vocabulary import FeatureDropout
from jiexi_training.scoring.evaluation import score_corpus
from jiexi_training.scoring.tasks import HEADLINES
from jiexi_training.systems.model import Model
from jiexi_training.systems.settings import NetworkSettings, StageSettings, checked

_Config = TypeVar("_Config", bound=StageConfig)
_Network = TypeVar("_Network", bound=NetworkSettings)
_Recipe = TypeVar("_Recipe", bound=StageSettings, covariant=True)


@dataclass(frozen=True)
class Job(Generic[_Recipe]):
    """One stage to train."""

    task: str
    recipe: _Recipe
    data: Data
    earlier: Mapping[str, Model]  # the stages trained before this one
    init: Model | None
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.init and self.recipe.train and (kind := self.init.config.kind) != self.recipe.kind:
            raise self.fail(f'it starts from a {kind} stage, so it needs kind = "{kind}"')

    def init_config(self, cls: type[_Config]) -> _Config | None:
        """The configuration of the stage that this one starts from, if there is one."""
        return self.init.config if self.init and isinstance(self.init.config, cls) else None

    def network_settings(self, own: _Network) -> _Network:
        """The recipe's own network settings, over those of the model that it starts from."""
        inherited = self.init.config.network if self.init else {}
        return checked(type(own), {**inherited, **own.given()}, "stages", self.task, "network")

    def folds(self, language: str = "zh") -> np.ndarray:
        """The folds of the model that it starts from. English ones pass on to later stages."""
        if self.init:
            return self.init.arrays["folds"]
        if cut := self.earlier.get("cut"):
            language = getattr(cut.config, "language", language)
        return english_folds() if language == "en" else script_folds()

    def fail(self, problem: str) -> InputError:
        return InputError(f"stages.{self.task}: {problem}")


class Minibatch(NamedTuple):
    head: str
    items: list[Any]


class Trainer:
    """Subclasses set `model` and `sources`, and define `loss`."""

    job: Job[StageSettings]
    model: Model
    sources: list[list[Any]]  # the items of each of the recipe's sources
    sort_by_size = True

    def __init__(self, job: Job[Any]) -> None:
        self.job = job

    def loss(self, batch: Minibatch, rng: np.random.Generator) -> Tensor:
        raise NotImplementedError

    def start_from_init(self) -> None:
        """Take over the weights of the model that the recipe starts from, if it has one."""
        if self.job.init:
            weights = self.job.init.network.state_dict()
            if not self.job.recipe.keeps_labels:
                weights = {k: v for k, v in weights.items() if not k.startswith("heads.")}
            self.model.adopt(weights)

    def feature_dropout(self, rows: np.ndarray, n_rows: int) -> FeatureDropout:
        """The recipe's dropout, for a table whose rows the training data uses as in `rows`."""
        recipe = self.job.recipe
        return FeatureDropout(rows, n_rows, recipe.feature_dropout, recipe.rare_dropout)

    def size(self, item: Any) -> int:
        """An item's share of `batch_size`."""
        return len(item.text)

    def dev_scores(self) -> dict[str, float]:
        """Scores through the runtime's own code. The task's measure picks the best epoch."""
        return self.scores_on(str(self.job.recipe.dev))

    def scores_on(self, corpus: str) -> dict[str, float]:
        job = self.job
        stages = {task: m.stage() for task, m in {**job.earlier, job.task: self.model}.items()}
        scores = score_corpus(stages, job.data, corpus)
        return {key: value for key, value in scores.items() if key in HEADLINES}

    def drawn(self, rng: np.random.Generator) -> dict[str, list[Any]]:
        """The items of one epoch, by head: each source's share."""
        by_head: dict[str, list[Any]] = {}
        for source, items in zip(self.job.recipe.train, self.sources, strict=True):
            drawn = np.resize(rng.permutation(len(items)), round(len(items) * source.share))
            by_head.setdefault(source.head, []).extend(items[i] for i in drawn)
        return by_head

    def batches(self, rng: np.random.Generator) -> list[Minibatch]:
        """One epoch, in batches of one head."""
        batches = []
        for head, items in self.drawn(rng).items():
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
