"""Read what is to be exported, from a checkpoint or from a bundle."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from jiexi.bundle.loading import Bundle
from jiexi.bundle.manifest import Credit, Scores
from jiexi.bundle.stages import RelationStage
from jiexi.errors import InputError
from jiexi.relations.pairs import named_segmenter
from jiexi.text.files import StrPath
from jiexi_export.scoring import Trial
from jiexi_training.corpora.catalogue import Corpus
from jiexi_training.corpora.data import Data
from jiexi_training.fitting.checkpoint import INDEX, Checkpoint
from jiexi_training.fitting.provenance import data_terms
from jiexi_training.fitting.restore import restore
from jiexi_training.systems.model import Model


@dataclass(frozen=True, kw_only=True)
class Source:
    """Networks, and what the new manifest will say of them."""

    name: str
    recipe: Mapping[str, Any]
    data: tuple[Credit, ...]
    models: Mapping[str, Model]
    precision: str
    trial: Trial | None  # None if the corpora are not at hand
    scores: Scores = field(default_factory=dict)  # known already, for these very stages
    float_scores: Scores = field(default_factory=dict)


def read_source(source: StrPath, tasks: Collection[str] | None, folders: Sequence[Path]) -> Source:
    read = _from_checkpoint if (Path(source) / INDEX).is_file() else _from_bundle
    return _with_segmenter(read(source, tasks, folders))


def _from_checkpoint(
    source: StrPath, tasks: Collection[str] | None, folders: Sequence[Path]
) -> Source:
    checkpoint = Checkpoint(Path(source))
    recipe = checkpoint.recipe
    data = Data(recipe.corpora, folders or checkpoint.data_folders)
    models = {task: checkpoint.model(task) for task in _chosen(recipe.stages, tasks)}
    return Source(
        name=recipe.name,
        recipe=checkpoint.record,
        data=data_terms(recipe, data, models.values()),
        models=models,
        precision="float32",
        trial=Trial(data, _corpora_to_score(checkpoint.record), all_tasks=tasks is None),
    )


def _from_bundle(source: StrPath, tasks: Collection[str] | None, folders: Sequence[Path]) -> Source:
    bundle = Bundle(source)
    manifest, trial = bundle.manifest, None
    if folders:
        corpora = {name: Corpus(**own) for name, own in manifest.recipe["corpora"].items()}
        names = _corpora_to_score(manifest.recipe)
        trial = Trial(Data(corpora, folders), names, all_tasks=tasks is None)
    return Source(
        name=manifest.name,
        recipe=manifest.recipe,
        data=manifest.data,
        models={task: restore(bundle, task) for task in _chosen(manifest.stages, tasks)},
        precision=manifest.precision,
        trial=trial,
        scores=manifest.scores if tasks is None else {},
        float_scores=manifest.float_scores if tasks is None else {},
    )


def _corpora_to_score(recipe: Mapping[str, Any]) -> list[str]:
    devs = (stage.get("dev") for stage in recipe["stages"].values())
    return list(dict.fromkeys(recipe["score_on"] or filter(None, devs)))


def _chosen(stages: Collection[str], tasks: Collection[str] | None) -> list[str]:
    if tasks is None:
        return list(stages)
    if unknown := set(tasks) - set(stages):
        raise InputError(f"there is no stage {unknown.pop()!r}; there are {', '.join(stages)}")
    needed = {"cut", "join", *tasks, *(["tag"] if {"parse", "keywords"} & set(tasks) else [])}
    return [task for task in stages if task in needed]


def _with_segmenter(source: Source) -> Source:
    """A relation model of format 1 only names its segmenter. From now on it carries it."""
    config = source.models["relate"].config if "relate" in source.models else None
    if not isinstance(config, RelationStage) or not config.segmenter or "cut" in source.models:
        return source
    segmenter = named_segmenter(config.segmenter)
    return replace(
        source,
        models={"cut": restore(segmenter, "cut"), **source.models},
        data=tuple(dict.fromkeys(source.data + segmenter.manifest.data)),
    )
