"""The recipe behind `jiexi train --init MODEL`: go on training a bundle on a user's own corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import StageConfig
from jiexi.errors import InputError
from jiexi_training.corpora.data import Data
from jiexi_training.fitting.recipe import Recipe, make_recipe
from jiexi_training.scoring.tasks import TASKS
from jiexi_training.systems.table import SYSTEMS


def fine_tuning_recipe(
    model: str,
    folders: Sequence[Path],
    name: str,
    overrides: Sequence[str] = (),
    *,
    format: str | None = None,
    encoding: str = "utf-8",
) -> Recipe:
    """Train each stage that the corpus has labels for, and keep the others as they are.

    The corpus is the files named train*. Those named dev* or valid* choose the best epoch;
    without any, the last tenth of the corpus does.
    """
    stages = Bundle(model).manifest.stages
    if not _has(folders, "train*"):
        raise InputError(f"there is no file named train* in {' or '.join(map(str, folders))}")
    dev = [pattern for pattern in ("dev*", "valid*") if _has(folders, pattern)]
    both = {"format": format, "encoding": encoding}
    corpora = {
        "train": {"path": "train*", "part": [0, 1 if dev else 0.9], **both},
        "dev": ({"path": dev[0]} if dev else {"path": "train*", "part": [0.9, 1]}) | both,
    }
    # The overrides may say how the corpus is read, and the corpus says which stages are trained.
    copies = {task: {"kind": config.kind, "init": model} for task, config in stages.items()}
    draft = make_recipe({"name": name, "stages": copies, "corpora": corpora}, "--init", overrides)
    taught = _taught_tasks(Data(draft.corpora, folders), stages, model)
    plan: dict[str, dict[str, Any]] = {}
    for task, config in stages.items():
        plan[task] = {"kind": config.kind, "init": model}
        if task in taught:
            plan[task] |= {"train": ["train"], "dev": "dev"}
            plan[task] |= SYSTEMS[config.kind].settings.fine_tuning(config)
    if "relate" in plan:
        plan.pop("cut", None)  # make_recipe puts it back, unless --set names another segmenter
    if "cut" in taught:
        plan.pop("join", None)  # the new model follows the corpus, which has one grain
    table = {"name": name, "description": f"{Path(model).name}, fine-tuned.", "stages": plan}
    return make_recipe({**table, "corpora": corpora, "score_on": ["dev"]}, "--init", overrides)


def _has(folders: Sequence[Path], pattern: str) -> bool:
    return any(not path.is_dir() for folder in folders for path in folder.glob(pattern))


def _taught_tasks(data: Data, stages: Mapping[str, StageConfig], model: str) -> set[str]:
    if "relate" in stages:
        return {"relate"}
    held = data.annotations("train")
    taught = {task for task in stages if TASKS[task].learns_from in held}
    if not taught:
        raise InputError(f"{model} has no stage that learns from {data.describe('train')}")
    if "cut" in taught and stages["cut"].tags and "tags" not in held:
        raise InputError(
            f"{model} segments and tags at once, so it needs tags; it read {data.describe('train')}"
        )
    return taught
